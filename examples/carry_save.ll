target triple = "amdgcn-amd-amdhsa"

; Adds the bits of x and y without carries, and then adds the carries.
define i32 @carry_save(i32 %x, i32 %y) "target-cpu"="gfx1100" {
  %sum = xor i32 %x, %y
  %both = and i32 %x, %y
  %carries = shl i32 %both, 1
  %total = add i32 %sum, %carries
  ret i32 %total
}
