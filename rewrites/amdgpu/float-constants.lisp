(version 1)

;;; Float arithmetic with a constant operand.

(macro (exponent-field c fraction w) (>> (& {c} (mask (- {w} 1))) {fraction}))

(simplify extended-constant (fpext:32 #c:16)
  => (const:32 (| (<< (& #c 0x8000) 16) (+ (<< (& #c 0x7fff) 13) (<< 112 23)))) (if (< 0 (exponent-field #c 10 16) 31)))

;; Folds to the nearest float, which is within the instruction's error of 1 ulp.
(simplify reciprocal-of-constant (amdgcn.rcp:32 #c)
  => (const:32 (| (& #c 0x80000000) (+ (<< (- 252 e) 23) (>> (+ (/ (<< 1 48) (| (& #c (mask 23)) (<< 1 23))) 1) 1))))
  (where (e (exponent-field #c 23 32))) (if (<= 1 e 252)) (inexact 1))

;; The 4-byte encodings take a literal but no source modifiers, so move the negation into the constant.
(rule negation-into-factor (fmul:32 (fneg ?x) #c) => (fmul ?x (^ #c 0x80000000)))
(rule negation-into-factor (fma:32 (fneg ?x) #c ?z) => (fma ?x (^ #c 0x80000000) ?z))
;; V_FMA_F32 cannot have a literal factor beside an inline addend. This one can, and differs only in a zero's sign.
(when gfx10-plus
  (tile literal-factor (fma:32 ?x #factor #addend) => (V_FMA_LEGACY_F32 ?x #factor #addend)
    (if (for c (#factor #addend) (< 0 (exponent-field {c} 23 32) 255)))))

;; x 2^n is ldexp(x, n), and n is more often an inline constant than 2^n is.
(macro (is-power c fraction w)
  (and (= (& {c} (mask {fraction})) 0) (< 0 (>> {c} {fraction}) (mask (- {w} {fraction} 1)))))
(macro (exponent c fraction w) (- (>> {c} {fraction}) (mask (- {w} {fraction} 2))))
(unless gfx10-plus
  (rule product-by-power (fmul:64 ?x #c) => (fldexp ?x (const:32 (exponent #c 52 64))) (if (is-power #c 52 64)))
  (rule product-by-negative-power (fmul:64 ?x #c) => (fldexp (fneg ?x) (const:32 (exponent magnitude 52 64)))
    (where (magnitude (^ #c (sign-bit 64)))) (if (is-power magnitude 52 64))))
(for (w fraction) ((32 23) (64 52))
  (rule product-by-either-power (fmul:{w} ?x (select ?c #yes #no))
    => (fldexp ?x (select:32 ?c (exponent #yes {fraction} {w}) (exponent #no {fraction} {w})))
    (if (is-power #yes {fraction} {w}) (is-power #no {fraction} {w}))))

;;; `x > c ? x : c` and its like are a maximum or a minimum, if a NaN in x gives c. A zero is not allowed as c where
;;; x could be the zero of the other sign, since the select and the instruction might then pick differently.

(macro (is-number c fraction w) (<= (& {c} (mask (- {w} 1))) (<< (mask (- {w} {fraction} 1)) {fraction})))
(for (w fraction) ((16 10) (32 23) (64 52))
  (for (op term zero) ((fmax (select (folt #c ?x) ?x #c) 0) (fmax (select (fule ?x #c) #c ?x) 0)
                       (fmax (select (fole #c ?x) ?x #c) 1) (fmax (select (fult ?x #c) #c ?x) 1)
                       (for term ((select (folt ?x #c) ?x #c) (select (fule #c ?x) #c ?x)
                                  (select (fole ?x #c) ?x #c) (select (fult #c ?x) #c ?x))
                         (fmin {term} 1)))
    (rule bounded-by-constant {term} => (amdgcn.{op} (fcanonicalize ?x) #c)
      (if (= (width ?x) {w}) (keeps-denormals {w}) (is-number #c {fraction} {w})
          (or (= #c {zero}) (!= (& #c (mask (- {w} 1))) 0))))))
