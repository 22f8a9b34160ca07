(version 1)

;;; The operations on bfloat that round, and its conversions. They keep denormals in every mode.
;;; src/compile/stand_in/ makes their opcodes, and puts the other operations in terms of these.

(define BFLOAT_NAN 0x7fc0)
;; 2^133 turns the least bfloat into 1.
(define BFLOAT_SHIFT 133)

;; Rounds the bits of a float to nearest even, in any mode.
(operator bf16.round (32) 16)
(macro (rounded-in-high-half x) (add (add {x} (and (lshr {x} 16) 1)) 0x7fff))
(meaning bf16.round (bf16.round ?x) => (select (funo ?x ?x) {BFLOAT_NAN} (hi (rounded-in-high-half ?x))))

;; An inexact float that is even moves to its neighbour on the side of x. Rounding that again equals rounding x once.
(macro (rounded-to-odd x)
  (let ((?near (fptrunc:32 {x}))
        (?back (fpext:64 ?near))
        (?towards-zero (select (folt (fabs {x}) (fabs ?back)) (add ?near -1) ?near)))
    (select (fone {x} ?back) (or ?towards-zero 1) ?near)))

;; A denormal goes to and from a double by way of an integer, since the mode may flush it as a float.
(macro (bfloat-as-double x)
  (select (eq (and {x} 0x7f80) 0)
    (fcopysign (fldexp (uitofp:64 (zext:32 (and {x} 0x7f))) (const:32 (- {BFLOAT_SHIFT}))) (bfloat-as-float {x}))
    (fpext:64 (bfloat-as-float {x}))))
(macro (double-as-bfloat x)
  (select (folt (fabs {x}) 0x3810000000000000)
    (or (lo (fptoui.sat:32 (frint (fldexp (fabs {x}) {BFLOAT_SHIFT}:32)))) (and (hi (hi {x})) 0x8000))
    (bf16.round (rounded-to-odd {x}))))

(operator bf16.fpext (a) b (intrinsic G_FPEXT_BF16))
(meaning bf16.fpext (bf16.fpext:32 ?x:16) => (bfloat-as-float ?x))
(meaning bf16.fpext (bf16.fpext:64 ?x:16) => (bfloat-as-double ?x))
(operator bf16.fptrunc (a) b (intrinsic G_FPTRUNC_BF16))
(meaning bf16.fptrunc (bf16.fptrunc:16 ?x:32) => (bf16.round (fcanonicalize ?x)))
(meaning bf16.fptrunc (bf16.fptrunc:16 ?x:64) => (double-as-bfloat ?x))

;; A float or a double has more than twice the precision, so rounding to it first changes nothing.
(define BFLOAT_ARITHMETIC (fadd FADD) (fsub FSUB) (fmul FMUL) (fdiv FDIV))
(macro (in-format w op) (bf16.fptrunc:16 ({op} (bf16.fpext:{w} ?x) (bf16.fpext:{w} ?y))))
(for (op opcode) ({BFLOAT_ARITHMETIC})
  (operator bf16.{op} (a a) a (intrinsic G_{opcode}_BF16))
  (meaning bf16.{op} (bf16.{op}:16 ?x ?y) => (in-format 64 {op})))
(operator bf16.fsqrt (a) a (intrinsic G_FSQRT_BF16))
(meaning bf16.fsqrt (bf16.fsqrt:16 ?x) => (bf16.fptrunc (fsqrt (bf16.fpext:64 ?x))))

;; The product is exact, and may be a tie. An addend that is too small to change the double must still break that tie,
;; so the sum then moves towards it by one part in 2^30.
(operator bf16.fma (a a a) a (intrinsic G_FMA_BF16))
(derived bf16.fma (bf16.fma:16 ?x ?y ?z)
  (let ((?product (fmul (bf16.fpext:64 ?x) (bf16.fpext:64 ?y)))
        (?addend (bf16.fpext:64 ?z))
        (?sum (fadd ?product ?addend))
        (?nudge (select (slt (xor (hi ?product) (hi ?addend)) 0) 0x3fefffffff800000 0x3ff0000000400000)))
    (bf16.fptrunc (select (and (foeq ?sum ?product) (fone ?addend 0)) (fmul ?sum ?nudge) ?sum))))

;; x with its `bits` lowest bits replaced by one sticky bit above them, if it is too large for `precision` bits.
(macro (with-sticky-bit x magnitude precision bits)
  (select (ult {magnitude} (<< 1 {precision})) {x}
    (and (or {x} (add (and {x} (mask {bits})) (mask {bits}))) (~ (mask {bits})))))
(for (op opcode extend magnitude) ((sitofp SITOFP sext (abs ?wide)) (uitofp UITOFP zext ?wide))
  (operator bf16.{op} (a) b (intrinsic G_{opcode}_BF16))
  (meaning bf16.{op} (bf16.{op}:16 ?x:w)
    => (let ((?wide ({extend}:64 ?x))) (bf16.fptrunc ({op}:64 (with-sticky-bit ?wide {magnitude} 53 11))))
    (if (<= w 64))))

(operator bf16.packed.fadd (32 32) 32)
(meaning bf16.packed.fadd (bf16.packed.fadd ?x ?y) => (concat (bf16.fadd (lo ?x) (lo ?y)) (bf16.fadd (hi ?x) (hi ?y))))

;; How this rounds is not documented. It is selected only for its intrinsic.
(operator bf16.fdot2 (32 32 16) 16 (intrinsic llvm.amdgcn.fdot2.bf16.bf16))
(meaning bf16.fdot2 (bf16.fdot2 ?x ?y ?z) => (bf16.round (two-products bfloat-as-float (bfloat-as-float ?z))))
