(version 1)

;;; Counting bits. The instructions give -1 for 0, which an unsigned minimum turns into the width.

(tile count-ones (ctpop:32 ?x) => (V_BCNT_U32_B32 ?x 0))

(for (op find near far) ((ctlz amdgcn.ffbh hi lo) (cttz amdgcn.ffbl lo hi))
  (expand {op}-of-nonzero ({op}:32 ?x) => ({find} ?x) (if (!= (ones ?x) 0)))
  (expand {op} ({op}:32 ?x) => (umin ({find} ?x) 32))
  (expand {op}.nonzero ({op}.nonzero:32 ?x) => ({find} ?x) refines)
  (for found ((find-in-two {find} ({near} ?x) ({far} ?x)))
    (expand {op}-64 ({op}:64 ?x) => (zext (umin {found} 64)))
    (expand {op}.nonzero-64 ({op}.nonzero:64 ?x) => (zext {found}) refines)))

(for find (amdgcn.ffbh amdgcn.ffbl)
  (for (found none) ((({find} ?x) -1) ((add ({find} ?x) #c) (- #c 1)))
    (simplify nothing-found (select (eq ?x 0) #none (as ?found {found})) => ?found (if (= #none (& {none} (mask 32)))))
    (simplify nothing-found (select (ne ?x 0) (as ?found {found}) #none)
      => ?found (if (= #none (& {none} (mask 32)))))))
(for find (amdgcn.ffbh amdgcn.ffbl)
  (simplify nothing-counted (select (eq ?x 0) -1 (umin (as ?found ({find} ?x)) 32)) => ?found))

;; Shift x to the top of a word, and set the bit below it so that the count stops at w.
(expand narrow-ctlz (ctlz:w ?x) => (trunc:w (ctlz (or (shl (anyext:32 ?x) (- 32 w)) (<< 1 (- 31 w))))) (if (< 1 w 32)))

(rule count-sign-bits (amdgcn.ffbh (xor ?x (ashr ?x 31))) => (amdgcn.sffbh ?x))
(for (name term) ((ffbh (find-in-two amdgcn.ffbh ?high ?low)) (ffbl (find-in-two amdgcn.ffbl ?low ?high))
                  (ctpop (add:32 (ctpop ?low) (ctpop ?high))))
  (rule scalar-{name} {term} => (amdgcn.{name}64 (concat ?low ?high)) (if (uniform ?low) (uniform ?high))))
