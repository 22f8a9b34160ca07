(version 1)

;;; AGPRs, where the sums of an MFMA must be in them. Nothing else computes there, so values only move in and out.
;;; Later processors take sums in VGPRs too, and llc's register allocator moves them to AGPRs when those run out.

(for (w cost) ((32 17) (128 68))
  (for (name from to) ((WRITE v a) (READ a v))
    (instruction ACCVGPR_{name}{w} (operands (?x:{w} {from})) (result {to} ?x)
      (mir "COPY ?x, implicit $exec") (cost {cost}))))
(valu-named V_ACCVGPR_WRITE_B32 V_ACCVGPR_WRITE_B32_e64 (operands (#c:32 inline)) "#c" (result a #c) (cost {VOP3}))
