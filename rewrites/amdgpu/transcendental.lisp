(version 1)

;;; Exponentials, logarithms, sine and cosine. The 32-bit instructions flush denormals, so where the mode
;;; keeps those, the argument is scaled around them.

(define LEAST_NORMAL 0x00800000)

(for op (exp2 log2)
  (expand {op}-16 (f{op}:16 ?x) => (amdgcn.{op} ?x) (inexact 1))
  (expand {op}-flushing (f{op}:32 ?x) => (amdgcn.{op} ?x) (if (not (mode f32-denormals))) (inexact 1)))

(expand exp2 (fexp2:32 ?x) => (amdgcn.exp2.denormal ?x) (inexact 1))
(legalize scaled-exp2 (amdgcn.exp2.denormal ?x) => {SCALED_EXP2})
;; A denormal is lost in such a sum, and in an f16.
(rule exp2-in-sum (fadd (amdgcn.exp2.denormal ?x) #c) => (fadd (amdgcn.exp2 ?x) #c) (if (at-least-power #c -100)))
(rule exp2-to-half (fptrunc:16 (amdgcn.exp2.denormal ?x)) => (fptrunc (amdgcn.exp2 ?x)))
;; Adding 0 changes only the sign of a zero.
(for op (amdgcn.exp2 amdgcn.exp2.denormal)
  (simplify exponent-plus-zero ({op}:32 (fmul (fadd ?x 0) #c)) => ({op} (fmul ?x #c))))

(macro (scale-if tiny) (select:32 {tiny} 32 0))
(macro (log2-of-scaled x tiny) (amdgcn.log2 (fldexp {x} (scale-if {tiny}))))
;; y - 32, if x was tiny. The low half of the scale, read as an f16, is then 2^-19, and V_FMA_MIX can multiply that.
(macro (unscaled-by-select y tiny) (fsub {y} (select {tiny} 32.0 0)))
(macro (unscaled-by-half y tiny) (fma (fpext (lo (scale-if {tiny}))) -16777216.0 {y}))
(define UNSCALINGS (when fma-mix-insts ((mode f64-f16-denormals) unscaled-by-half)) (1 unscaled-by-select))
;; Before gfx10 a select takes no literal, so converting the scale saves a move.
(unless gfx10-plus
  (rule scale-as-float (select:32 ?tiny 32.0 0) => (uitofp (scale-if ?tiny))))

(for (term guard) ({NEVER_TINY})
  (expand log2-of-moderate (flog2:32 (as ?x {term})) => (amdgcn.log2 ?x) (if {guard}) (inexact 1)))
;; One factor, 2^32 or 0, scales both x and the result. Beside x 2^32, x itself is lost.
(when gfx10-plus
  (expand log2-by-factor (flog2:32 ?x)
    => (let ((?factor (select:32 (folt ?x {LEAST_NORMAL}) 0x4f800000 0)))
         (fma ?factor 0xb2000000 (amdgcn.log2 (amdgcn.fma.legacy ?x ?factor ?x))))
    (if (mode f32-denormals)) (inexact 1)))
(for (guard unscaled) ({UNSCALINGS})
  (expand log2 (flog2:32 ?x)
    => (let ((?tiny (folt ?x {LEAST_NORMAL}))) ({unscaled} (log2-of-scaled ?x ?tiny) ?tiny))
    (if {guard}) (inexact 1)))

;; Each row: the logarithm of 2 in that base, and the same as head + tail, for more precision than one float has.
(for (op factor head tail)
     ((flog 0.6931471805599453 0x3f317217 0x3377d1cf) (flog10 0.3010299956639812 0x3e9a209a 0x3284fbcf))
  (expand {op}-16 ({op}:16 ?x) => (fmul (amdgcn.log2 ?x) {factor}) (inexact 3))
  (expand approximate-{op} ({op}:32 ?x) => (fmul (flog2 ?x) {factor}) (if (flag afn)) (inexact 2))
  (expand {op} ({op}:32 ?x) => (let ((?y (flog2 ?x))) (fma ?y {head} (fmul ?y {tail}))) (inexact 3)))

(define LOG2_E 0x3fb8aa3b)
(expand approximate-exp-16 (fexp:16 ?x) => (amdgcn.exp2 (fmul ?x 0x3dc5)) (if (flag afn)) (inexact 16))
(expand approximate-exp (fexp:32 ?x) => (fexp2 (fmul ?x {LOG2_E})) (if (flag afn)) (inexact 128))
;; log2 10 is split in two. The first part has few significant bits, so its product with x rounds less.
(expand approximate-exp10 (fexp10:32 ?x) => (fmul (fexp2 (fmul ?x 0x40549000)) (amdgcn.exp2 (fmul ?x 0x3a2784bc)))
  (if (flag afn)) (inexact 128))

;; Each row: log2 of the base as the sum of two floats.
(for (name head tail) ((exp {LOG2_E} 0x32a5705f) (exp10 0x40549a78 0x33979a37))
  (expand {name}-16 (f{name}:16 ?x) => (fptrunc (amdgcn.exp2 (fmul (fpext:32 ?x) {head}))) (inexact 1))
  ;; The product is split into an integer, which ldexp applies exactly, and a small rest. Where the integer is
  ;; clamped, the rest is large and has its sign, so the result is still 0 or infinite.
  (expand {name} (f{name}:32 ?x)
    => (let ((?whole (frint (amdgcn.fmin (amdgcn.fmax (fmul ?x {head}) -160.0) 160.0)))
             (?rest (fma ?x {tail} (fma ?x {head} (fneg ?whole)))))
         (fldexp (amdgcn.exp2 ?rest) (fptosi.sat:32 ?whole)))
    (inexact 2)))

;; The legacy product makes 0 times anything 0, so x^0 and 1^y are 1.
(macro (half-power x y) (fptrunc:16 (amdgcn.exp2 (amdgcn.fmul.legacy (fpext {y}) (amdgcn.log2 (fpext {x}))))))
(macro (float-power x y) (fexp2 (amdgcn.fmul.legacy {y} (flog2 {x}))))
(for (w power ulps nan) ((16 half-power 1 0x7e00) (32 float-power 200 0x7fc00000))
  (expand pow-of-positive (fpow:{w} ?x ?y) => ({power} ?x ?y) (if (non-negative ?x)) (inexact {ulps}))
  (expand approximate-pow (fpow:{w} ?x ?y) => ({power} ?x ?y) (if (flag afn)) (inexact {ulps}) (bounded-if (sle 0 ?x)))
  ;; An odd power keeps the sign. A negative base with a fractional exponent gives a NaN.
  (expand pow (fpow:{w} ?x ?y)
    => (let ((?has-fraction (fune (ftrunc ?y) ?y))
             (?is-odd (foeq (amdgcn.fract (fmul (fabs ?y) 0.5)) 0.5))
             (?signed (fcopysign ({power} (fabs ?x) ?y) (select ?is-odd ?x 0))))
         (select (and ?has-fraction (and (folt ?x 0) (fone ?x -inf))) {nan} ?signed))
    (inexact {ulps})))

;; The instructions take turns, not radians. That conversion rounds, so the error grows with x.
(for (w turns-per-radian) ((16 0x3118) (32 0x3e22f983))
  (for op (sin cos)
    (expand {op} (f{op}:{w} ?x) => (amdgcn.{op} (fmul ?x {turns-per-radian}))
      (inexact 3) (ulps-of (fmaxnum (fabs ?x) 1.0)))))
