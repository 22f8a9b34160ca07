; LLVM 22.1.8's SelectionDAG joins the bytes without masking them, so an element that is out of range
; overwrites the next one.
target triple = "amdgcn-amd-amdhsa"

define <4 x i8> @poison_byte_beside_a_good_one(<4 x float> %x) {
  %r = fptoui <4 x float> %x to <4 x i8>
  ret <4 x i8> %r
}
