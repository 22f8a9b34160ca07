; cpu: gfx1100
; why: Integers may have any width.

target triple = "amdgcn-amd-amdhsa"

define void @f65(ptr addrspace(1) %p) {
  %a = load volatile i65, ptr addrspace(1) %p
  %b = load volatile i65, ptr addrspace(1) %p
  %r = mul i65 %a, %b
  store i65 %r, ptr addrspace(1) %p
  ret void
}

define void @f160(ptr addrspace(1) %p) {
  %a = load volatile i160, ptr addrspace(1) %p
  %b = load volatile i160, ptr addrspace(1) %p
  %r = mul i160 %a, %b
  store i160 %r, ptr addrspace(1) %p
  ret void
}

define void @f256(ptr addrspace(1) %p) {
  %a = load volatile i256, ptr addrspace(1) %p
  %b = load volatile i256, ptr addrspace(1) %p
  %r = mul i256 %a, %b
  store i256 %r, ptr addrspace(1) %p
  ret void
}

define void @f300(ptr addrspace(1) %p) {
  %a = load volatile i300, ptr addrspace(1) %p
  %b = load volatile i300, ptr addrspace(1) %p
  %r = mul i300 %a, %b
  store i300 %r, ptr addrspace(1) %p
  ret void
}

define void @f1024(ptr addrspace(1) %p) {
  %a = load volatile i1024, ptr addrspace(1) %p
  %b = load volatile i1024, ptr addrspace(1) %p
  %r = mul i1024 %a, %b
  store i1024 %r, ptr addrspace(1) %p
  ret void
}
