(version 1)

;;; 64 bits are two words. Both forms stay, so that import still sees what was written.

(legalize long-zext (zext:64 ?x:32) => (concat ?x 0))
(legalize long-sext (sext:64 ?x:32) => (concat ?x (ashr ?x 31)))
(expand long-anyext (anyext:64 ?x:32) => (zext ?x) refines)
(legalize long-sext-inreg (sext-inreg:64 ?x #n) => (concat (lo ?x) (sext-inreg (hi ?x) (- #n 32))) (if (> #n 32)))

(legalize long-add (add:64 ?x ?y)
  => (let ((?low (add (lo ?x) (lo ?y)))) (concat ?low (sub (add (hi ?x) (hi ?y)) (sext (ult ?low (lo ?x)))))))
(legalize long-sub (sub:64 ?x ?y)
  => (concat (sub (lo ?x) (lo ?y)) (add (sub (hi ?x) (hi ?y)) (sext (ult (lo ?x) (lo ?y))))))

(legalize long-signed-product (mul:64 ?x ?y) => (concat (mul (lo ?x) (lo ?y)) (smulh (lo ?x) (lo ?y)))
  (if (fits-signed ?x 32) (fits-signed ?y 32) (not (and (non-negative ?x) (non-negative ?y)))))
(legalize long-product (mul:64 ?x ?y)
  => (concat (mul (lo ?x) (lo ?y)) (add (add (umulh (lo ?x) (lo ?y)) (mul (lo ?x) (hi ?y))) (mul (hi ?x) (lo ?y)))))

(for (op near far) ((shl (concat (shl (lo ?x) #n) (fshr (hi ?x) (lo ?x) (- 32 #n))) (concat 0 (shl (lo ?x) (- #n 32))))
                    (lshr (concat (fshr (hi ?x) (lo ?x) #n) (lshr (hi ?x) #n)) (concat (lshr (hi ?x) (- #n 32)) 0))
                    (ashr (concat (fshr (hi ?x) (lo ?x) #n) (ashr (hi ?x) #n))
                          (concat (ashr (hi ?x) (- #n 32)) (ashr (hi ?x) 31))))
  (legalize long-near-{op} ({op}:64 ?x #n) => {near} (if (< 0 #n 32)))
  (legalize long-far-{op} ({op}:64 ?x #n) => {far} (if (<= 32 #n 63))))
(for (op near far) ((shl (concat (shl (lo ?x) ?n) (fshl (hi ?x) (lo ?x) ?n)) (concat 0 (shl (lo ?x) ?n)))
                    (lshr (concat (fshr (hi ?x) (lo ?x) ?n) (lshr (hi ?x) ?n)) (concat (lshr (hi ?x) ?n) 0))
                    (ashr (concat (fshr (hi ?x) (lo ?x) ?n) (ashr (hi ?x) ?n)) (concat (ashr (hi ?x) ?n) (ashr (hi ?x) 31))))
  (legalize long-{op} ({op}:64 ?x ?n) => (select (eq (and ?n 32) 0) {near} {far})))

(for less (ult slt)
  (legalize long-{less} ({less} ?x:64 ?y) => (select (eq (hi ?x) (hi ?y)) (ult (lo ?x) (lo ?y)) ({less} (hi ?x) (hi ?y)))))
(for (op less) ((smin (slt ?x ?y)) (smax (slt ?y ?x)) (umin (ult ?x ?y)) (umax (ult ?y ?x)))
  (legalize long-{op} ({op}:64 ?x ?y) => (select {less} ?x ?y)))
(legalize long-abs (abs:64 ?x) => (select (slt (hi ?x) 0) (neg ?x) ?x))

;;; An odd width, which clang makes for a switch or a loop's count, is the low bits of the next even one.

(macro (odd w) (and (< 1 {w} 64) (not (= {w} 8 16 32))))
(define WIDE (where (wide (max 16 (round-up w)))))

(for extend (zext sext anyext)
  (expand {extend}-to-odd ({extend}:w ?x) => (trunc:w ({extend}:wide ?x)) {WIDE} (if (odd w))))
(expand odd-cut (trunc:w ?x:n) => (trunc:w (zext:wide ?x)) (where (wide (max 16 (round-up n)))) (if (odd n)))
(expand anyext-of-odd (anyext:to (trunc:w ?x:n)) => (trunc:to (zext:64 ?x)) (if (odd w) (<= n 64) (<= to 64)) refines)
(expand zext-of-odd (zext:to (trunc:w ?x:n)) => (and (trunc:to (zext:64 ?x)) (mask w)) (if (odd w) (<= n 64) (<= to 64)))
(expand sext-of-odd (sext:to (trunc:w ?x:n)) => (sext-inreg (trunc:to (zext:64 ?x)) w) (if (odd w) (<= n 64) (<= to 64)))

(for (op extend) ((for op (add sub mul and or xor umin umax) ({op} zext)) (smin sext) (smax sext))
  (expand odd-{op} ({op}:w ?x ?y) => (trunc:w ({op} ({extend}:wide ?x) ({extend} ?y))) {WIDE} (if (odd w))))
(for (op extend) ((shl zext) (lshr zext) (ashr sext))
  (expand odd-{op} ({op}:w ?x #n) => (trunc:w ({op} ({extend}:wide ?x) #n)) {WIDE} (if (odd w) (< #n w))))
(for (op extend) ((eq zext) (ne zext) (ult zext) (ule zext) (slt sext) (sle sext))
  (expand odd-{op} ({op} ?x:w ?y) => ({op} ({extend}:wide ?x) ({extend} ?y)) {WIDE} (if (odd w))))
(expand odd-select (select:w ?c ?x ?y) => (trunc:w (select ?c (zext:wide ?x) (zext ?y))) {WIDE} (if (odd w)))
