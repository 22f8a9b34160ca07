; Halves are loaded and stored in place.
; gfx1100: 1 ds_load_u16_d16_hi; 1 ds_store_b16_d16_hi; 0 v_perm; 0 v_mov_b16
; gfx1030: 1 ds_read_u16_d16_hi; 1 ds_write_b16_d16_hi; 0 v_perm
; gfx942: 0 ds_read_u16_d16_hi; 1 ds_write_b16_d16_hi

target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(ptr addrspace(3) %p, ptr addrspace(3) %q, <2 x half> %x) {
  %a = load half, ptr addrspace(3) %p
  %b = load half, ptr addrspace(3) %q
  %high = extractelement <2 x half> %x, i32 1
  store half %high, ptr addrspace(3) %p
  %v = insertelement <2 x half> poison, half %a, i32 0
  %r = insertelement <2 x half> %v, half %b, i32 1
  ret <2 x half> %r
}
