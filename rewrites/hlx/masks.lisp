(version 1)

;;; Comparisons and their masks. The hardware has only greater-than, so the others are built from it.

(for w (16 32 64)
  (for (or-equal less top bottom) ((ule ult (mask {w}) 0) (sle slt (mask (- {w} 1)) (sign-bit {w})))
    (simplify {or-equal}-constant ({or-equal} ?x:{w} #c) => ({less} ?x (+ #c 1)) (if (!= #c {top})))
    (simplify constant-{or-equal} ({or-equal} #c ?x:{w}) => ({less} (- #c 1) ?x) (if (!= #c {bottom})))
    (legalize {or-equal}-is-not-greater ({or-equal} ?x:{w} ?y) => (not ({less} ?y ?x)))))

(legalize differs (ne ?x:16 ?y) => (ult 0 (xor ?x ?y)))
(legalize does-not-differ (eq ?x:16 ?y) => (ult (xor ?x ?y) 1))
(for op (eq ne)
  (for w (32 64)
    (legalize {op}-of-planes ({op} ?x:{w} ?y) => (let ((?d (xor ?x ?y))) ({op} (or (lo ?d) (hi ?d)) 0))
      (if (or (= {w} 64) (not (scalars ?x ?y)))))))

(for w (16 32)
  (legalize is-not-negative (slt -1 ?x:{w}) => (not (slt ?x 0)) (if (varies ?x))))
(legalize sign-of-word (slt ?x:32 0) => (slt (hi ?x) 0) (if (varies ?x)))

(for (less sign unsigned) ((slt s "") (ult u u))
  (tile compare.{sign} ({less} ?x:16 ?y) => (in mask (LX_cmp_gt_{unsigned}h ?y ?x)))
  (tile word-mask.{sign} (select:32 ({less} ?x:32 ?y) -1 0) => (LX_cmp_gt_{unsigned}w ?y ?x))
  ;; A word compare writes the same mask to both registers of its result, so the low one will do.
  (legalize compare-words.{sign} ({less} ?x:32 ?y) => (slt (lo (greater.{sign} ?y ?x)) 0) (if (not (scalars ?x ?y))))
  (for plane ((lo (greater.{sign}:32 ?x ?y)) (for half (lo hi) ({half} (both.greater.{sign} ?x ?y))))
    (tile plane-is-mask (slt (as ?m {plane}) 0) => (in mask (in l ?m)))
    (legalize plane-is-number (select:16 (slt (as ?m {plane}) 0) -1 0) => ?m)))
(unless upstream
  (rule opposite-mask (select:16 (not ?c) -1 0) => (not (select ?c -1 0))))

(tile sign-is-condition (slt ?x:16 0) => (in sign (in l ?x)))
(tile mask-is-number (select:16 ?c -1 0) => (in l (in mask ?c)))
(copy mask-has-sign ?c:1 => (in sign (in mask ?c)))
(copy sign-to-mask ?c:1 => (in mask (LX_cmp_gt_h 0 (in sign ?c))))
;; One splat serves every select on a scalar condition, and both planes of each.
(copy splat-condition ?c:1 => (in mask (LX_assign_r (in rmask ?c))))

(tile mux (select:16 ?c ?x ?y) => (LX_mux_h ?y ?x (in sign ?c)))

(for bank (mask sign)
  (for (opcode term) ((and (and ?a ?b)) (or (or ?a ?b)) (xor (xor ?a ?b))
                      (unless upstream (andn (and ?a (not ?b))) (orn (or ?a (not ?b)))))
    (tile mask-{opcode} {term} => (in {bank} (LX_{opcode} (in {bank} ?a:1) (in {bank} ?b)))))
  (unless upstream
    (tile mask-not (not:1 ?a) => (in {bank} (LX_not (in {bank} ?a))))))

;;; A select with 0 or -1 as an arm is a bitwise operation on the mask. Unlike a mux, that overwrites no operand.

(unless upstream
  (tile select-or-zero (select:16 ?c ?x 0) => (LX_and ?x (in mask ?c)))
  (tile zero-or-select (select:16 ?c 0 ?x) => (LX_andn ?x (in mask ?c)))
  (tile ones-or-select (select:16 ?c -1 ?x) => (LX_or ?x (in mask ?c)))
  (tile select-or-ones (select:16 ?c ?x -1) => (LX_orn ?x (in mask ?c))))

(rule count-by-mask (add:16 ?x (select ?c 1 0)) => (sub ?x (select ?c -1 0)))
(rule discount-by-mask (sub:16 ?x (select ?c 1 0)) => (add ?x (select ?c -1 0)))
(rule count-words-by-mask (add:32 ?x (select ?c 1 0)) => (sub ?x (sext (select:16 ?c -1 0))))

;; C has no `?:` on vectors, so people write (m & x) | (~m & y), and clang simplifies each side separately.
(for w (16 32)
  (for op (or xor add)
    (rule blend-by-{op} ({op}:{w} (select ?c ?x 0) (select ?c 0 ?y)) => (select ?c ?x ?y)))
  (rule blend-negative (or:{w} (select (as ?c (slt ?x 0)) ?y 0) (smax ?x 0)) => (select ?c ?y ?x))
  (rule blend-not-negative (or:{w} (select (as ?c (slt ?x 0)) 0 ?y) (smin ?x 0)) => (select ?c ?x ?y))
  (rule blend-positive (or:{w} (select (as ?c (slt 0 ?x)) 0 ?y) (smax ?x 0)) => (select ?c ?x ?y))
  (rule blend-not-positive (or:{w} (select (as ?c (slt 0 ?x)) ?y 0) (smin ?x 0)) => (select ?c ?y ?x))
  (rule blend-by-difference (xor:{w} (select ?c (xor ?x ?y) 0) ?y) => (select ?c ?x ?y))
  (rule blend-by-sign (and:{w} (ashr ?x (- {w} 1)) ?y) => (select (slt ?x 0) ?y 0))

  ;; c ? op(x, k) : x = op(x, c ? k : identity). With c and k uniform, the select moves to the scalar unit.
  (for (op neutral)
       ((smax (sign-bit {w})) (smin (mask (- {w} 1))) (umax 0) (umin -1) (add 0) (sub 0) (and -1) (or 0) (xor 0)
        (saddsat 0) (ssubsat 0) (uaddsat 0) (usubsat 0) (shl 0) (lshr 0) (ashr 0))
    (rule optional-{op} (select:{w} ?c ({op} ?x ?k) ?x) => ({op} ?x (select ?c ?k {neutral})) (if (scalars ?c ?k)))
    (rule optional-{op} (select:{w} ?c ?x ({op} ?x ?k)) => ({op} ?x (select ?c {neutral} ?k)) (if (scalars ?c ?k)))))
