(version 1)

;;; Conditions and numbers that many rules share.

(macro (power-of-2 n) (= (popcount {n}) 1))
;; 1, 3, 7 and so on.
(macro (low-mask n) (and (!= {n} 0) (= (& {n} (+ {n} 1)) 0)))
;; The least power of two that is at least n, and its exponent.
(macro (ceil-log2 n) (+ (log2 (- {n} 1)) 1))
(macro (round-up n) (<< 1 (ceil-log2 {n})))
(macro (sign-bit w) (<< 1 (- {w} 1)))

(macro (fits-unsigned x bits) (< (umax {x}) (<< 1 {bits})))
(macro (fits-signed x bits) (> (sign-bits {x}) (- (width {x}) {bits})))
(macro (non-negative x) (>= (smin {x}) 0))
(macro (multiple-of x n) (= (& (zeros {x}) (- {n} 1)) (- {n} 1)))
;; No bit can be set in both.
(macro (disjoint x y) (= (| (zeros {x}) (zeros {y})) (mask (width {x}))))
