(version 1)

;;; The register banks, and the ways in which a boolean is held. `l` is a vector register and `ll` a pair; `r` is a
;;; scalar register, `rr` a pair and `p` a predicate.

(location l phi (holds low-bits) (classes (8 hlxlr) (16 hlxlr)))
(location ll phi (holds low-bits) (classes (32 hlxllr)))
;; Two pairs. No instruction takes them; they only carry 64-bit lanes from one block to another.
(location quad (holds low-bits) (classes (64 hlxquad)))
;; A compare writes all ones or all zeros, and a mux reads only the sign.
(location mask phi (holds sign-extended) (classes (1 hlxlr)))
(location sign (holds sign-bit) (classes (1 hlxlr)))

(location r uniform phi (holds low-bits) (classes (8 intregs) (16 intregs) (32 intregs)))
(location rr uniform (holds low-bits) (classes (64 doubleregs)))
(location p uniform (holds low-bits) (classes (1 predregs)))
;; -1 or 0 in the low halfword, so that a splat makes it a vector mask.
(location rmask uniform phi (holds sign-extended) (classes (1 intregs)))

(immediate any #c)
(for bits (2 3 4 5 6 8 9)
  (immediate u{bits} #c (if (< #c (<< 1 {bits})))))
(for bits (5 6 8 10)
  (immediate s{bits} #c (if (<= (- (sign-bit {bits})) (signed #c) (mask (- {bits} 1))))))
