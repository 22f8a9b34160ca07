(version 1)

;;; Division by a small constant, without the slow 32-bit multiplies. Remainders follow Lemire, Kaser and Kurz, "Faster
;;; remainder by direct computation" (2019): the fraction of x / d, times d.

(macro (small-divisor d most) (and (< 2 {d} {most}) (not (power-of-2 {d}))))
;; 2^bits / d, rounded up. It gives the right quotient and fraction for each x that its error cannot carry past a whole.
(macro (reciprocal bits) (+ (/ (<< 1 {bits}) #d) 1))
(macro (precise-to most bits) (< (* (- (* (reciprocal {bits}) #d) (<< 1 {bits})) {most}) (<< 1 {bits})))
(macro (remainder-of-24-bits x) (umulh (and (amdgcn.umul24 {x} (reciprocal 24)) 0xffffff) (<< #d 8)))
(define VARYING (not (uniform ?x)))

;;; Bytes and halves.

;; Only the sign bit is needed to round towards zero, and a multiply-add scales it.
(define ROUNDED_UP (add (mul (lshr ?x (- w 1)) (- #d 1)) ?x))
(for (op result) ((sdiv (ashr {ROUNDED_UP} (log2 #d))) (srem (sub ?x (and {ROUNDED_UP} (- #d)))))
  (expand narrow-{op}-by-power-of-2 ({op}:w ?x #d) => {result} (if (= w 8 16) (power-of-2 #d) (> (signed #d) 1))))

;; A 24-bit multiply ignores what lies above a byte that is shifted to its top.
(define BYTE_ON_TOP (shl (anyext:32 ?x) 16))
(expand udiv-of-byte (udiv:8 ?x #d) => (trunc (umulh (and {BYTE_ON_TOP} 0xffffff) (reciprocal 16)))
  (if {VARYING} (small-divisor #d 256)))
(expand sdiv-of-byte (sdiv:8 ?x #d) => (add (trunc (smulh (sext-inreg {BYTE_ON_TOP} 24) (reciprocal 16))) (lshr ?x 7))
  (if {VARYING} (small-divisor #d 128)))

;; All but the product stays in 16 bits, where two elements share an instruction.
(for shift (0 (log2 #d))
  (expand udiv-of-half (udiv:16 ?x #d) => (lshr (hi (mul (zext:32 ?x) (reciprocal (+ 16 {shift})))) {shift})
    (if {VARYING} (small-divisor #d 0x8000) (precise-to (umax ?x) (+ 16 {shift})))))
(for shift (0 (- (log2 #d) 1))
  (expand sdiv-of-half (sdiv:16 ?x #d)
    => (add (ashr (hi (mul (sext:32 ?x) (reciprocal (+ 16 {shift})))) {shift}) (lshr ?x 15))
    (if {VARYING} (small-divisor #d 0x4000) (precise-to 0x7fff (+ 16 {shift})))))
(for (remainder quotient widths) ((urem udiv (= w 16)) (srem sdiv (= w 8 16)))
  (expand narrow-{remainder} ({remainder}:w ?x #d) => (add (mul ({quotient} ?x #d) (- #d)) ?x)
    (if {widths} {VARYING} (small-divisor #d (sign-bit w)))))

;;; Words.

;; The scalar unit's multiplies are all fast.
(for (op result) ((udiv (umulh ?x (reciprocal 32))) (urem (umulh (mul ?x (reciprocal 32)) #d)))
  (expand scalar-{op}-of-short ({op}:32 ?x #d) => {result}
    (if (uniform ?x) (small-divisor #d 0x10000) (precise-to (umax ?x) 32))))
(expand scalar-sdiv-of-short (sdiv:32 ?x #d) => (add (smulh ?x (reciprocal 32)) (lshr ?x 31))
  (if (uniform ?x) (small-divisor #d 0x10000) (fits-signed ?x 16)))
(expand urem-of-short (urem:32 ?x #d) => (remainder-of-24-bits ?x)
  (if (small-divisor #d 0x10000) (precise-to (umax ?x) 24)))

(rule bias-by-multiplying (add:32 ?x (lshr (ashr ?y 31) #n)) => (add (amdgcn.umul24 (lshr ?y 31) (mask (- 32 #n))) ?x)
  (if (<= 8 #n 30) {VARYING}))
;; x, clamped to [-1, 1] if it is odd, and to 0 if not.
(expand srem-by-two (srem:32 ?x 2)
  => (let ((?least (sext-inreg ?x 1)) (?most (and ?x 1))) (smin (smax ?least ?most) (smax (smin ?least ?most) ?x)))
  (if {VARYING} (< (smin ?x) 0)))
(expand wide-srem-by-power-of-2 (srem:64 ?x #d)
  => (sext (sub (lo ?x) (and (add (lo ?x) (lshr (ashr (hi ?x) 31) (- 32 (log2 #d)))) (- #d))))
  (if (power-of-2 #d) (< 1 #d (<< 1 31)) (< (smin ?x) 0)))

;;; A dot product weighs each byte of x by its place modulo d. The sum is short, and has the same remainder.

(macro (weights first) (| (for at (0 8 16 24) (<< (% (<< 1 (+ {first} {at})) #d) {at}))))
(macro (weighted-bytes w start)
  (pick (= {w} 32) (amdgcn.dot4 ?x (weights 0) {start} 0)
                   (amdgcn.dot4 (hi ?x) (weights 32) (amdgcn.dot4 (lo ?x) (weights 0) {start} 0) 0)))
(macro (weighable w) (and {VARYING} (small-divisor #d 256) (precise-to (* (+ (* {w} 32) 1) #d) 24)))
(for w ((when fused 32 64))
  (expand urem-by-weights (urem:{w} ?x #d) => (zext:{w} (remainder-of-24-bits (weighted-bytes {w} 0)))
    (if (weighable {w})))
  ;; For a negative x the remainder is that of x - 1, less d - 1. Its bytes stand for x + 2^w.
  (expand srem-by-weights (srem:{w} ?x #d)
    => (let ((?negative (trunc:32 (lshr ?x (- {w} 1))))
             (?start (amdgcn.umul24 ?negative (- #d 1 (% (<< 1 {w}) #d)))))
         (sext:{w} (add (amdgcn.smul24 ?negative (- 1 #d)) (remainder-of-24-bits (weighted-bytes {w} ?start)))))
    (if (weighable {w}) (< (smin ?x) 0))))

;; Without its remainder, x divides exactly: by a product with the inverse of d, if that is odd.
(when (and fused (not full-rate))
  (expand wide-udiv-by-even (udiv:64 ?x #d) => (udiv (lshr ?x (ctz #d)) (>> #d (ctz #d)))
    (if (weighable 64) (= (& #d 1) 0)))
  (expand wide-udiv-by-odd (udiv:64 ?x #d) => (concat (mul (sub (lo ?x) (lo (urem ?x #d))) inverse) (udiv (hi ?x) #d))
    (where (inverse-of-odd #d)) (if (weighable 64) (= (& #d 1) 1) (not (fits-unsigned ?x 32)))))
