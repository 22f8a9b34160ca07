; LLVM 22.1.8's SelectionDAG drops the negation of elements 0 and 1, and computes x q (1 + q) there.
target triple = "amdgcn-amd-amdhsa"

define <3 x float> @negated_select_of_vector(<3 x i32> %a, <3 x float> %x) {
  %large = icmp ugt <3 x i32> %a, splat (i32 1061683200)
  %bits = select <3 x i1> %large, <3 x i32> splat (i32 1049624576), <3 x i32> %a
  %q = bitcast <3 x i32> %bits to <3 x float>
  %rest = fsub <3 x float> splat (float 1.0), %q
  %negated = fneg <3 x float> %q
  %scaled = fmul <3 x float> %x, %negated
  %r = fmul <3 x float> %scaled, %rest
  ret <3 x float> %r
}
