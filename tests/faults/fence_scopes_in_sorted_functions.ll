; cpu: gfx942
; must: (?s)\ncallee:.*buffer_wbl2 sc1.*\ncaller:
; must-not: (?s)\ncaller:.*buffer_wbl2
; why: Putting the callee first changes which scope llc meets first.

target triple = "amdgcn-amd-amdhsa"

define void @caller(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  fence syncscope("workgroup") release
  call void @callee(ptr addrspace(1) %p)
  ret void
}

define internal void @callee(ptr addrspace(1) %p) noinline {
  store i32 2, ptr addrspace(1) %p
  fence syncscope("agent") release
  ret void
}
