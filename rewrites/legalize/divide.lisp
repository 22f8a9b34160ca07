(version 1)

;;; Division by constants, after Granlund and Montgomery, "Division by invariant integers using
;;; multiplication" (1994); and signed division in terms of unsigned.

(expand udiv-by-power-of-2 (udiv ?x #d) => (lshr ?x (log2 #d)) (if (power-of-2 #d)))
(expand urem-by-power-of-2 (urem ?x #d) => (and ?x (- #d 1)) (if (power-of-2 #d)))

(macro (divisible-here w d) (and (<= {WORD} {w} 64) (power-of-2 {w}) (< 1 {d} (<< 1 62))))

;; Where x is small, its product with 2^s / d fits in the word.
(macro (short-multiplier most) (s (+ (- {WORD} (log2 {most}) 1) (log2 #d))) (m (+ (/ (<< 1 s) #d) 1)))
(macro (short-enough most)
  (and (< 0 {most} (<< 1 (/ {WORD} 2))) (< s {WORD}) (< 2 #d) (not (power-of-2 #d))
       (< (* (- (* m #d) (<< 1 s)) {most}) (<< 1 s))))
(expand small-udiv-by-multiplying (udiv:{WORD} ?x #d) => (lshr (mul ?x m) s)
  (where (short-multiplier (umax ?x))) (if (short-enough (umax ?x))))

;; m is 2^(w + s) / d, rounded up. It is good enough if its error, times any x, stays below 2^(w + s).
(expand udiv-by-multiplying (udiv:w ?x #d) => (lshr (umulh ?x m) s)
  (where (s (log2 #d)) (scale (<< 1 (+ w s))) (m (+ (/ scale #d) 1)))
  (if (divisible-here w #d) (not (power-of-2 #d)) (< (* (- (* m #d) scale) (umax ?x)) scale)))
;; Otherwise the multiplier needs one more bit, which is added in without overflow.
(expand udiv-by-multiplying-and-adding (udiv:w ?x #d)
  => (let ((?high (umulh ?x m))) (lshr (add (lshr (sub ?x ?high) 1) ?high) (- l 1)))
  (where (l (ceil-log2 #d)) (m (+ (/ (<< (- (<< 1 l) #d) w) #d) 1)))
  (if (divisible-here w #d)))
(expand urem-by-constant (urem:w ?x #d) => (sub ?x (mul (udiv ?x #d) #d)) (if (divisible-here w #d)))

(for (signed unsigned) ((sdiv udiv) (srem urem))
  (expand {signed}-of-non-negative ({signed} ?x ?y)
    => ({unsigned} ?x ?y) (if (non-negative ?x) (non-negative ?y)) refines))

(expand sdiv-by-negative (sdiv:w ?x #d)
  => (neg (sdiv ?x (- #d))) (if (< (- (sign-bit w)) (signed #d) 0) (<= w 64)) refines)
(expand sdiv-by-one (sdiv:w ?x 1) => ?x (if (> w 1)))
;; A negative x gets d - 1 added, so that the shift rounds towards zero.
(expand sdiv-by-power-of-2 (sdiv:w ?x #d) => (ashr (add ?x (lshr (ashr ?x (- w 1)) (- w (log2 #d)))) (log2 #d))
  (if (power-of-2 #d) (> (signed #d) 1)))
(for shift ((/ {WORD} 2) (+ (/ {WORD} 2) -1 (ceil-log2 #d)))
  (expand small-sdiv-by-multiplying (sdiv:{WORD} ?x #d) => (sub (ashr (mul ?x m) s) (ashr ?x (- {WORD} 1)))
    (where (s {shift}) (m (+ (/ (<< 1 s) #d) 1)))
    (if (fits-signed ?x (/ {WORD} 2)) (< 2 #d (<< 1 (/ {WORD} 2))) (not (power-of-2 #d))
        (<= (<< (- (* m #d) (<< 1 s)) (- (/ {WORD} 2) 1)) (<< 1 s)))))
;; With a smaller shift m fits as a signed number, and x need not be added in. The error must then be small enough.
(for shift (0 (- (ceil-log2 #d) 2))
  (expand sdiv-by-short-multiplier (sdiv:w ?x #d) => (add (ashr (smulh ?x m) s) (lshr ?x (- w 1)))
    (where (s {shift}) (scale (<< 1 (+ w s))) (m (+ (/ scale #d) 1)))
    (if (divisible-here w (signed #d)) (< 2 #d) (<= (- (* m #d) scale) (<< 2 s)))))
(expand sdiv-by-multiplying (sdiv:w ?x #d) => (add (ashr (add (smulh ?x m) ?x) (- l 1)) (lshr ?x (- w 1)))
  (where (l (ceil-log2 #d)) (m (+ (/ (<< 1 (+ w l -1)) #d) 1)))
  (if (divisible-here w (signed #d))))
(expand srem-by-power-of-2 (srem:w ?x #d)
  => (sub ?x (and (add ?x (lshr (ashr ?x (- w 1)) (- w (log2 #d)))) (- #d)))
  (if (power-of-2 #d) (> (signed #d) 1) (<= (/ {WORD} 2) w 64) (power-of-2 w)))
(expand srem-by-constant (srem:w ?x #d) => (sub ?x (mul (sdiv ?x #d) #d)) (if (divisible-here w (signed #d))))

(macro (negate-if sign x) (sub (xor {x} {sign}) {sign}))
(expand sdiv-by-udiv (sdiv:w ?x ?y)
  => (let ((?sign (ashr (xor ?x ?y) (- w 1)))) (negate-if ?sign (udiv (abs ?x) (abs ?y))))
  (if (>= w {WORD}) (power-of-2 w)) refines)
(expand srem-by-urem (srem:w ?x ?y) => (let ((?sign (ashr ?x (- w 1)))) (negate-if ?sign (urem (abs ?x) (abs ?y))))
  (if (>= w {WORD}) (power-of-2 w)) refines)

(for op (udiv urem)
  (expand {op}-of-small-values ({op}:64 ?x ?y) => (zext ({op} (lo ?x) (lo ?y)))
    (if (fits-unsigned ?x 32) (fits-unsigned ?y 32)) refines))
