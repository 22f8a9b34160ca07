(version 1)

;;; Multiply-adds that round twice, and those that convert a source from f16 or the result to it.

(for (w mode) ((when mad-mac-f32-insts (32 f32-denormals)) (unless gfx10-plus (16 f64-f16-denormals)))
  (tile unfused-mad (fadd:{w} (fmul ?x ?y) ?z) => (V_MAD_F{w} ?x ?y ?z) (if (not (mode {mode})))))

;; A product is an fma with -0, which leaves the sign of a zero alone; a sum is one with a factor of 1.
(when fma-mix-insts
  (for half ((as ?x (fpext:32 ?half:16)))
    (for (term a b c) (((fma {half} ?y ?z) ?x ?y ?z) ((fma ?y ?z {half}) ?y ?z ?x)
                       ((fma (as ?x (fneg (fpext:32 ?half:16))) ?y ?z) ?x ?y ?z)
                       ((fmul {half} ?y) ?x ?y 0x80000000) ((fadd {half} ?y) ?x 1.0 ?y))
      (for (variant result) (("" {term}) (.clamp (amdgcn.clamp {term})))
        (tile from-half {result} => (V_FMA_MIX_F32{variant} {a} {b} {c}) (if (mode f64-f16-denormals))))))
  (for (term a b c) (((fma ?x ?y ?z) ?x ?y ?z) ((fmul ?x ?y) ?x ?y 0x80000000) ((fadd ?x ?y) ?x 1.0 ?y))
    (for (variant result) (("" (fptrunc:16 {term})) (.clamp (amdgcn.clamp (fptrunc:16 {term}))))
      (tile to-half {result} => (V_FMA_MIX_F16{variant} {a} {b} {c}) (if (mode f64-f16-denormals))))))
