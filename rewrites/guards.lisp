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

;; For `where`: defines `inverse`, that of an odd n modulo 2^64. Each step of Newton's method doubles its correct bits.
(macro (better-inverse next last) ({next} (* {last} (- 2 (* odd-part {last})))))
(macro (inverse-of-odd n)
  (odd-part {n}) (five (^ (* 3 odd-part) 2)) (better-inverse ten five) (better-inverse twenty ten)
  (better-inverse forty twenty) (better-inverse inverse forty))
