(version 1)

;;; Minimum, maximum, clamping and exponents.

(macro (keeps-denormals w) (? (= {w} 32) (mode f32-denormals) (mode f64-f16-denormals)))

(simplify already-canonical (fcanonicalize:w ?x) => ?x (if (quiet ?x) (mode ieee) (keeps-denormals w)) refines)
(for w (16 32 64)
  (tile canonicalize (fcanonicalize:{w} ?x) => (V_MUL_F{w} 1.0 ?x)))
;; Arithmetic has flushed its result already.
(for result ((fadd ?a ?b) (fmul ?a ?b) (fma ?a ?b ?c) (amdgcn.fmin ?a ?b) (amdgcn.fmax ?a ?b))
  (simplify canonical-result (fcanonicalize (as ?x {result})) => ?x (if (mode ieee)) refines))
(for op (ffloor fceil ftrunc frint fpext)
  (simplify rounding-of-canonical ({op}:w (fcanonicalize ?x:from)) => ({op}:w ?x) (if (keeps-denormals from))))
(for inner (ffloor fceil ftrunc frint)
  (for whole (({inner} ?y) (fneg ({inner} ?y)))
    (for op (ffloor fceil ftrunc frint)
      (simplify already-whole ({op} (as ?x {whole})) => ?x (if (mode ieee)) refines))))
(simplify canonical-constant (fcanonicalize:32 #c) => #c (if (or (= #c 0) (< 0 (& (>> #c 23) 255) 255))))

;; In IEEE mode the instruction gives a NaN for a signalling NaN, so the operands are quieted first.
(for (op instruction) ((fminnum amdgcn.fmin) (fmaxnum amdgcn.fmax))
  (unless gfx12-plus
    (expand {op}-of-signalling ({op} ?x ?y) => ({instruction} (fcanonicalize ?x) (fcanonicalize ?y))
      (if (mode ieee) (not (flag nnan))) refines))
  (expand {op} ({op} ?x ?y)
    => ({instruction} ?x ?y) (unless gfx12-plus (if (or (flag nnan) (not (mode ieee))))) refines))
(for (op instruction) ((unless gfx12-plus (fminimum amdgcn.fmin) (fmaximum amdgcn.fmax)))
  (expand {op}-without-nans ({op} ?x ?y) => ({instruction} ?x ?y) (if (flag nnan)) refines)
  (for convert (sitofp uitofp)
    (expand {op}-of-integer ({op}:w (as ?x ({convert} ?n)) #c) => ({instruction} ?x #c)
      (if (<= (& #c (mask (- w 1))) (? (= w 16) 0x7c00 (? (= w 32) 0x7f800000 (<< 0x7ff 52))))) refines))
  ;; A quiet NaN passes through. The two comparisons differ only where x is one zero and c the other.
  (for (w infinity) ((16 0x7c00) (32 0x7f800000) (64 0x7ff0000000000000))
    (for (test is) ((folt !=) (fole =))
      (expand {op}-with-constant ({op}:{w} ?x #c)
        => (select (pick (= {op} fminimum) ({test} #c ?x) ({test} ?x #c)) #c ?x)
        (if ({is} #c (pick (= {op} fminimum) (sign-bit {w}) 0)) (<= (& #c (mask (- {w} 1))) {infinity})
            (quiet ?x) (keeps-denormals {w})) refines)))
  (for (w nan) ((16 0x7e00) (32 0x7fc00000) (64 0x7ff8000000000000))
    (expand {op} ({op}:{w} ?x ?y) => (select (funo ?x ?y) {nan} ({instruction} ?x ?y)) refines)))

;; Without NaNs, a select on x < y is a minimum or a maximum, unless it is between +0 and -0.
(for (op term) ((fmin (select (as ?c (folt ?x ?y)) ?x ?y)) (fmax (select (as ?c (folt ?y ?x)) ?x ?y)))
  (simplify choice-is-{op} {term} => (amdgcn.{op} ?x ?y) (where (w (width ?x)))
    (if (flag nnan ?c) (keeps-denormals w) (or (flag nsz) (and (non-negative ?x) (non-negative ?y)))) refines))
(simplify choice-of-maxima (select (as ?c (folt ?y ?x)) (as ?x (amdgcn.fmax:w ?a ?b)) (as ?y (amdgcn.fmax ?d ?e)))
  => (amdgcn.fmax ?x ?y)
  (if (flag nnan ?c) (keeps-denormals w) (for each (?a ?b ?d ?e) (non-negative {each}))) refines)

(for op ((unless gfx12-plus amdgcn.fmin amdgcn.fmax))
  (rule quiet-operand ({op}:w (fcanonicalize ?x) ?y) => ({op} ?x ?y) (if (quiet ?x) (mode ieee) (keeps-denormals w)))
  ;; The select discards the result if an operand is a NaN, so there is no need to quiet them.
  (for term ((select (ford ?x ?y) ({op}:w (fcanonicalize ?x) (fcanonicalize ?y)) ?z)
             (select (funo ?x ?y) ?z ({op}:w (fcanonicalize ?x) (fcanonicalize ?y))))
    (rule ordered-operands {term} => (select (ford ?x ?y) ({op} ?x ?y) ?z))))

;; An operand can be negated for free, and a result cannot.
(for (op opposite) ((amdgcn.fmin amdgcn.fmax) (amdgcn.fmax amdgcn.fmin))
  (rule fneg-into-bound (fneg ({op} ?x ?y)) => ({opposite} (fneg ?x) (fneg ?y))))
(rule fneg-into-select (fneg:32 (select ?c ?x ?y)) => (select ?c (fneg ?x) (fneg ?y)) (if (not (uniform ?c))))

;; min3(x, x, y) quiets x in its first step, so it needs no separate canonicalize.
(for (opcode op) ((unless gfx12-plus (V_MIN3 amdgcn.fmin) (V_MAX3 amdgcn.fmax)))
  (for w (16 32)
    (tile quiet-on-the-way ({op}:{w} (fcanonicalize ?x) ?y) => ({opcode}_F{w} ?x ?x ?y))))
;; Maps the bits of an f32 to an integer with the same order.
(macro (float-order c) (? (< (signed {c}) 0) (- -1 (& {c} 0x7fffffff)) {c}))
(tile clamp-by-median (amdgcn.fmin:32 (amdgcn.fmax ?x #low) #high) => (V_MED3_F32 ?x #low #high)
  (if (mode f32-denormals) (< -0x7f800001 (float-order #low) (float-order #high) 0x7f800000)
      (!= (& #low 0x7fffffff) 0) (!= (& #high 0x7fffffff) 0)))

;; For a quiet NaN, max(x, 0) is 0, and in the mode dx10-clamp so is the clamp.
(for w (16 32 64)
  (for term ((amdgcn.fmin:{w} (amdgcn.fmax ?x 0) 1.0) (unless (= {w} 64) (amdgcn.fmed3:{w} ?x 0 1.0)))
    (rule clamp-to-unit {term} => (amdgcn.clamp ?x) (if (quiet ?x) (mode dx10-clamp) (mode ieee))))
  (tile clamp (amdgcn.clamp:{w} ?x) => (V_MAX_F{w}.clamp ?x ?x)))

(expand frexp.mant (amdgcn.frexp.mant ?x) => (frexp.mant ?x))
(expand frexp.exp (amdgcn.frexp.exp:w ?x) => (frexp.exp:w ?x))
(expand class (amdgcn.class ?x ?classes) => (fclass ?x ?classes))
(for (from own) ((16 16) (32 32) (64 32))
  (expand wider-exponent (frexp.exp:w ?x:{from}) => (sext (frexp.exp:{own} ?x)) (if (> w {own})))
  (expand narrower-exponent (frexp.exp:w ?x:{from}) => (trunc (frexp.exp:{own} ?x)) (if (< w {own}))))

;; Saturating the exponent to 16 bits changes nothing: at that size, the result has already overflowed or underflowed.
(expand ldexp-of-half (fldexp:16 ?x ?n:32) => (fldexp ?x (trunc:16 (smin (smax ?n -0x8000) 0x7fff))))
(expand ldexp-by-narrow (fldexp:w ?x ?n:bits) => (fldexp ?x (sext:32 ?n)) (if (< bits 32) (or (!= w 16) (!= bits 16))))
(expand ldexp-by-wide (fldexp ?x ?n:bits)
  => (fldexp ?x (trunc:32 (smin (smax ?n -0x8000) 0x7fff))) (if (< 32 bits 129)))
;; As `round` in legalize/float.lisp, on the magnitude: the sum takes that and a literal together.
(for (w almost-half) ((when gfx10-plus (16 0x37ff) (32 0x3effffff)))
  (expand round-magnitude (fround:{w} ?x) => (fcopysign (ftrunc (fadd (fabs ?x) {almost-half})) ?x) refines))
