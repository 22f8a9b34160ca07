(version 1)

;;; Integer operators in terms of simpler ones.

;; max(x, 0) needs only the sign bit of x, not a whole comparison.
(expand non-negative-part (smax:w ?x 0) => (select (slt ?x 0) 0 ?x) (if (multiword w)))
(for (op less) ((smin (slt ?x ?y)) (smax (slt ?y ?x)) (umin (ult ?x ?y)) (umax (ult ?y ?x)))
  (expand {op}-by-select ({op}:w ?x ?y) => (select {less} ?x ?y) (if (multiword w))))

(legalize abs-by-max (abs:{WORD} ?x) => (smax ?x (neg ?x)))
(expand abs-by-sign (abs:w ?x) => (let ((?sign (sign-of ?x w))) (sub (xor ?x ?sign) ?sign)) (if (multiword w)))

;; Without overflow, x + y < x exactly when y < 0.
(expand saddo-by-order (saddo ?x:w ?y) => (xor (slt (add ?x ?y) ?x) (slt ?y 0)) (if (double-word w)))
(expand ssubo-by-order (ssubo ?x:w ?y) => (xor (slt (sub ?x ?y) 0) (slt ?x ?y)) (if (double-word w)))
;; The sum overflows when its sign differs from that of both operands. For a word, an instruction may give
;; this flag, so there the rules are `legalize`; at any other width they are `expand`.
(for (kind test) ((legalize =) (expand !=))
  ({kind} saddo (saddo ?x:w ?y)
    => (let ((?sum (add ?x ?y))) (slt (and (xor ?sum ?x) (xor ?sum ?y)) 0)) (if ({test} w {WORD})))
  ({kind} ssubo (ssubo ?x:w ?y) => (slt (and (xor ?x ?y) (xor ?x (sub ?x ?y))) 0) (if ({test} w {WORD}))))
(expand narrow-umulo (umulo ?x:w ?y) => (ult (mask w) (mul (zext:{WORD} ?x) (zext ?y))) (if (<= (* 2 w) {WORD})))
(expand narrow-smulo (smulo ?x:w ?y)
  => (let ((?whole (mul (sext:{WORD} ?x) (sext ?y)))) (ne ?whole (sext-inreg ?whole w)))
  (if (<= (* 2 w) {WORD})))
(expand umulo (umulo ?x ?y) => (ne (umulh ?x ?y) 0))
(expand smulo (smulo ?x:w ?y) => (ne (smulh ?x ?y) (sign-of (mul ?x ?y) w)))
(expand narrow-carry (carry ?x:w ?y) => (ult (add ?x ?y) ?x) (if (or (odd-or-half w) (= w 1))))

(expand uaddsat-by-select (uaddsat:w ?x ?y) => (select (carry ?x ?y) -1 (add ?x ?y)) (if (multiword w)))
;; A difference with a constant becomes a sum, whose carry then says that nothing was borrowed.
(expand usubsat-of-constant (usubsat:w ?x #c) => (select (carry ?x (- #c)) (add ?x (- #c)) 0)
  (if (double-word w) (!= #c 0)))
(expand usubsat-by-select (usubsat:w ?x ?y) => (select (ult ?x ?y) 0 (sub ?x ?y)) (if (multiword w)))
;; A constant can only push the sum over one end.
(for (sign wrapped bound) ((> (slt ?sum ?x) (mask (- w 1))) (< (slt ?x ?sum) (- (sign-bit w))))
  (expand saddsat-of-constant (saddsat:w ?x #c) => (let ((?sum (add ?x #c))) (select {wrapped} {bound} ?sum))
    (if (double-word w) ({sign} (signed #c) 0))))
(for (op overflows wrapping) ((saddsat saddo add) (ssubsat ssubo sub))
  (expand {op}-by-select ({op}:w ?x ?y)
    => (let ((?wrapped ({wrapping} ?x ?y)))
         (select ({overflows} ?x ?y) (xor (sign-of ?wrapped w) (shl 1 (- w 1))) ?wrapped))
    (if (multiword w))))

;; Shifting by one and then by (not n) is a shift by w - n, even when n is 0.
(expand rotate-left (fshl:{WORD} ?x ?x ?n) => (fshr ?x ?x (neg ?n)))
(expand fshl-by-fshr (fshl:{WORD} ?x ?y ?n) => (fshr (lshr ?x 1) (fshr ?x ?y 1) (not ?n)))
(for (op near far) ((fshl shl lshr) (fshr lshr shl))
  (expand rotate-by-shifts ({op}:w ?x ?x ?n)
    => (or ({near} ?x ?n) ({far} ?x (neg ?n))) (if (power-of-2 w) (!= w {WORD}))))
(expand fshl-by-shifts (fshl:w ?x ?y ?n) => (or (shl ?x ?n) (lshr (lshr ?y 1) (not ?n))) (if (power-of-2 w) (> w 1)))
(expand fshr-by-shifts (fshr:w ?x ?y ?n) => (or (shl (shl ?x 1) (not ?n)) (lshr ?y ?n))
  (if (power-of-2 w) (> w 1) (!= w {WORD})))
(for (op term) ((fshl (or (shl ?x ?k) (lshr (lshr ?y 1) ?rest))) (fshr (or (shl (shl ?x 1) ?rest) (lshr ?y ?k))))
  (expand odd-{op} ({op}:w ?x ?y ?n)
    => (let ((?k (urem ?n w)) (?rest (sub (- w 1) ?k))) {term}) (if (not (power-of-2 w)))))
