; The high half is loaded before a store that the low half must see, so its load cannot take the low half in.
; gfx1030: 0 _d16_hi

target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(ptr addrspace(3) %p, half %x) {
  %b = load half, ptr addrspace(3) %p
  store half %x, ptr addrspace(3) %p
  %a = load volatile half, ptr addrspace(3) %p
  %v = insertelement <2 x half> poison, half %a, i32 0
  %r = insertelement <2 x half> %v, half %b, i32 1
  ret <2 x half> %r
}
