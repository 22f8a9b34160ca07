(version 1)

;;; Comparisons.

(for (op result) ((eq 1) (ne 0) (ult 0) (ule 1) (slt 0) (sle 1))
  (simplify {op}-self ({op} ?x ?x) => {result}))

;; A comparison of a select between two constants is the select's condition, or its negation.
(for (op same opposite) ((eq ?c (not ?c)) (ne (not ?c) ?c))
  (simplify {op}-of-first-choice ({op} (select ?c #yes #no) #yes) => {same} (if (!= #yes #no)))
  (simplify {op}-of-second-choice ({op} (select ?c #yes #no) #no) => {opposite} (if (!= #yes #no))))

;; Both forms stay: the comparison itself may be needed too.
(for (op opposite) ((eq ne) (ne eq) (foeq fune) (fune foeq) (fone fueq) (fueq fone) (ford funo) (funo ford))
  (legalize not-{op} (not ({op} ?x ?y)) => ({opposite} ?x ?y)))
(for (op opposite) ((ult ule) (ule ult) (slt sle) (sle slt) (folt fule) (fule folt) (fole fult) (fult fole))
  (legalize not-{op} (not ({op} ?x ?y)) => ({opposite} ?y ?x)))

;; 64-bit comparisons whose result depends on only one word of each operand.
(for (op half) ((eq eq) (ne ne) (ult ult) (ule ule) (slt ult) (sle ule))
  (simplify {op}-of-small-values ({op} ?x:64 ?y) => ({half} (lo ?x) (lo ?y))
    (if (fits-unsigned ?x 32) (fits-unsigned ?y 32))))
(for op (eq ne slt sle ult ule)
  (simplify {op}-of-sign-extended ({op} ?x:64 ?y) => ({op} (lo ?x) (lo ?y))
    (if (fits-signed ?x 32) (fits-signed ?y 32))))
(for op (eq ne slt sle ult ule)
  (simplify {op}-of-high-halves ({op} ?x:64 ?y) => ({op} (hi ?x) (hi ?y))
    (if (multiple-of ?x (<< 1 32)) (multiple-of ?y (<< 1 32)))))
(for op (ult slt)
  (simplify {op}-round-bound ({op} ?x:64 #c) => ({op} (hi ?x) (>> #c 32)) (if (= (& #c (mask 32)) 0)))
  (simplify {op}-from-round-bound ({op} #c ?x:64) => ({op} (>> #c 32) (hi ?x)) (if (= (& #c (mask 32)) (mask 32)))))
(for op (ule sle)
  (simplify {op}-round-bound ({op} ?x:64 #c) => ({op} (hi ?x) (>> #c 32)) (if (= (& #c (mask 32)) (mask 32))))
  (simplify {op}-from-round-bound ({op} #c ?x:64) => ({op} (>> #c 32) (hi ?x)) (if (= (& #c (mask 32)) 0))))

;;; Alternatives.

(rule sum-wrapped (ult (add:w ?x ?y) ?x) => (carry ?x ?y) (if (= w {WORD} (* 2 {WORD}))))
(for op (eq ne)
  (rule {op}-of-difference ({op} (sub ?x ?y) 0) => ({op} ?x ?y))
  (rule {op}-of-xor ({op} (xor ?x ?y) 0) => ({op} ?x ?y))
  (rule {op}-of-offset ({op} (add ?x #a) #b) => ({op} ?x (- #b #a))))
(rule both-ordered (and (ford ?x:w 0) (ford ?y:w 0)) => (ford ?x ?y))
(rule either-unordered (or (funo ?x:w 0) (funo ?y:w 0)) => (funo ?x ?y))
