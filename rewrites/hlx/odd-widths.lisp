(version 1)

;;; Widths other than 8, 16, 32 and 64, which clang makes for a switch or a trip count. They are computed at the next
;;; power of two, and truncated.

(macro (odd w) (and (< 1 {w} 64) (not (= {w} 8 16 32))))
(define WIDE (where (wide (max 16 (round-up w)))))

(for extend (zext sext anyext)
  (expand {extend}-to-odd ({extend}:w ?x) => (trunc:w ({extend}:wide ?x)) {WIDE} (if (odd w))))
(expand odd-cut (trunc:w ?x:n) => (trunc:w (zext:wide ?x)) (where (wide (max 16 (round-up n)))) (if (odd n)))
(expand anyext-of-odd (anyext:to (trunc:w ?x:n)) => (trunc:to (zext:64 ?x)) (if (odd w) (<= n 64) (<= to 64)) refines)
(expand zext-of-odd (zext:to (trunc:w ?x:n))
  => (and (trunc:to (zext:64 ?x)) (mask w)) (if (odd w) (<= n 64) (<= to 64)))
(expand sext-of-odd (sext:to (trunc:w ?x:n))
  => (sext-inreg (trunc:to (zext:64 ?x)) w) (if (odd w) (<= n 64) (<= to 64)))

(for (op extend) ((for op (add sub mul and or xor umin umax) ({op} zext)) (smin sext) (smax sext))
  (expand odd-{op} ({op}:w ?x ?y) => (trunc:w ({op} ({extend}:wide ?x) ({extend} ?y))) {WIDE} (if (odd w))))
(for (op extend) ((shl zext) (lshr zext) (ashr sext))
  (expand odd-{op} ({op}:w ?x #n) => (trunc:w ({op} ({extend}:wide ?x) #n)) {WIDE} (if (odd w) (< #n w))))
(for (op extend) ((eq zext) (ne zext) (ult zext) (ule zext) (slt sext) (sle sext))
  (expand odd-{op} ({op} ?x:w ?y) => ({op} ({extend}:wide ?x) ({extend} ?y)) {WIDE} (if (odd w))))
(expand odd-select (select:w ?c ?x ?y) => (trunc:w (select ?c (zext:wide ?x) (zext ?y))) {WIDE} (if (odd w)))
(for (op left) ((fshl (% #n w)) (fshr (- w (% #n w))))
  (expand odd-{op} ({op}:w ?x ?y #n) => (trunc:w (or (shl (zext:wide ?x) k) (lshr (zext ?y) (- w k))))
    {WIDE} (where (k {left})) (if (odd w) (< 0 k w))))
