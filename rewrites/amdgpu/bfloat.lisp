(version 1)

;;; bfloat is computed in floats. Where the mode may flush those, it is computed in doubles.

(expand bfloat-to-float (bf16.fpext:32 ?x:16) => (bfloat-as-float ?x))
(expand bfloat-to-double (bf16.fpext:64 ?x:16) => (fpext (bfloat-as-float ?x)) (if (mode f32-denormals)))
(expand bfloat-to-double-flushing (bf16.fpext:64 ?x:16) => (bfloat-as-double ?x))

(expand float-to-bfloat (bf16.fptrunc:16 ?x:32) => (bf16.round ?x) (if (mode f32-denormals)))
(expand float-to-bfloat-flushing (bf16.fptrunc:16 ?x:32) => (bf16.round (fcanonicalize ?x)))
(expand double-to-bfloat (bf16.fptrunc:16 ?x:64) => (bf16.round (rounded-to-odd ?x)) (if (mode f32-denormals)))
(expand double-to-bfloat-flushing (bf16.fptrunc:16 ?x:64) => (double-as-bfloat ?x))

(for (op opcode) ({BFLOAT_ARITHMETIC})
  (expand bfloat-{op} (bf16.{op}:16 ?x ?y) => (in-format 32 {op}) (if (mode f32-denormals)))
  (expand bfloat-{op}-flushing (bf16.{op}:16 ?x ?y) => (in-format 64 {op})))
(expand bfloat-root (bf16.fsqrt:16 ?x) => (bf16.fptrunc (fsqrt (bf16.fpext:32 ?x))) (if (mode f32-denormals)))
(expand bfloat-root-flushing (bf16.fsqrt:16 ?x) => (bf16.fptrunc (fsqrt (bf16.fpext:64 ?x))))

;; An integer is no NaN, and no denormal.
(macro (integer-as-bfloat float) (let ((?float {float})) (hi (rounded-in-high-half ?float))))
(for (op extend magnitude) ((sitofp sext (abs ?wide)) (uitofp zext ?wide))
  (expand short-to-bfloat (bf16.{op}:16 ?x:w) => (integer-as-bfloat ({op}:32 ?x)) (if (<= w 24)))
  (expand word-to-bfloat (bf16.{op}:16 ?x:w)
    => (let ((?wide ({extend}:32 ?x))) (integer-as-bfloat ({op}:32 (with-sticky-bit ?wide {magnitude} 24 8))))
    (if (<= w 32)))
  (expand wide-to-bfloat (bf16.{op}:16 ?x:w)
    => (let ((?wide ({extend}:64 ?x))) (bf16.fptrunc ({op}:64 (with-sticky-bit ?wide {magnitude} 53 11))))
    (if (<= w 64))))

(unless bf16-cvt-insts
  (expand round-to-bfloat (bf16.round ?x) => (hi (select (funo ?x ?x) (<< {BFLOAT_NAN} 16) (rounded-in-high-half ?x)))))
(when bf16-cvt-insts
  (tile round-to-bfloat (bf16.round ?x) => (in v (V_CVT_PK_BF16_F32 ?x 0)))
  (tile round-to-high-bfloat (concat 0:16 (bf16.round ?x)) => (V_CVT_PK_BF16_F32 0 ?x)))
