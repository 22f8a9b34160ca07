(version 1)

;;; `float` and `double`, which only the scalar unit has.

(for (op term) ((fone (or (folt ?x ?y) (folt ?y ?x))) (fueq (or (foeq ?x ?y) (funo ?x ?y))) (ford (not (funo ?x ?y)))
                (fune (not (foeq ?x ?y))) (fult (not (fole ?y ?x))) (fule (not (folt ?y ?x))))
  (expand {op}-by-others ({op} ?x ?y) => {term}))

(for w (32 64)
  (expand fneg-by-xor (fneg:{w} ?x) => (xor ?x (sign-bit {w})))
  (expand fabs-by-and (fabs:{w} ?x) => (and ?x (mask (- {w} 1))))
  (expand copysign-by-logic (fcopysign:{w} ?x ?sign:{w})
    => (or (and ?x (mask (- {w} 1))) (and ?sign (sign-bit {w})))))

(for (to from sign extend) ((fptosi sitofp s sext) (fptoui uitofp u zext))
  (expand {to}-by-chop ({to}:w ?x) => (chop.{sign}:w ?x) (if (= w 32 64)) refines)
  (expand narrow-{to} ({to}:w ?x) => (trunc:w (chop.s:32 ?x)) (if (= w 1 8 16)) refines)
  (expand narrow-{from} ({from}:w ?x:n) => ({from}:w ({extend}:32 ?x)) (if (< 1 n 32))))
