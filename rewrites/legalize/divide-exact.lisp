(version 1)

;;; Division that the input promises to leave no remainder.

;; An exact quotient is a product with the inverse of the divisor's odd part, modulo 2^w.
(for (op shift read) ((udiv lshr unsigned) (sdiv ashr signed))
  (expand exact-{op} ({op}:w ?x #d) => (mul ({shift} ?x (ctz #d)) inverse)
    (where (inverse-of-odd (>> ({read} #d) (ctz #d))))
    (if (flag exact) (!= #d 0) (<= (/ {WORD} 4) w 64) (power-of-2 w)) refines))
