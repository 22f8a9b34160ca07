(version 1)

;;; Products. The hardware multiplies halfwords into a word.

(legalize low-product (mul:16 ?x ?y) => (lo (smul.wide ?x ?y)))
(expand high-product (umulh:16 ?x ?y) => (hi (umul.wide ?x ?y)))
(expand signed-high-product (smulh:16 ?x ?y) => (hi (smul.wide ?x ?y)))

(define SIGNS (smul fits-signed fits-signed) (umul fits-unsigned fits-unsigned) (sumul fits-signed fits-unsigned))
(for (op first second) ({SIGNS})
  (legalize {op}-of-halfwords (mul:32 ?x ?y) => ({op}.wide (lo ?x) (lo ?y)) (if ({first} ?x 16) ({second} ?y 16))))
;; Only the second operand can be a scalar.
(rule sumul-of-small-value (sumul.wide ?s ?x) => (smul.wide ?x ?s) (if (non-negative ?x)))

;; A 32-bit product is the wide product of the low halves, with the cross terms added to its high half.
(macro (plus-high product term) (let ((?low {product})) (concat (lo ?low) (add (hi ?low) {term}))))
(for (op fits) ((umul fits-unsigned) (sumul fits-signed))
  (legalize halfword-by-word.{op} (mul:32 ?x ?y)
    => (plus-high ({op}.wide (lo ?x) (lo ?y)) (lo (umul.wide (lo ?x) (hi ?y))))
    (if ({fits} ?x 16) (not (scalars ?x ?y)))))
(legalize word-by-word (mul:32 ?x ?y)
  => (plus-high (umul.wide (lo ?x) (lo ?y)) (lo (add (umul.wide:32 (lo ?x) (hi ?y)) (umul.wide (hi ?x) (lo ?y)))))
  (if (not (scalars ?x ?y))))

;; No sum can overflow: (2^16 - 1)^2 + 2 (2^16 - 1) < 2^32.
(legalize long-multiplication (umulh:32 ?x ?y)
  => (let ((?first (add (umul.wide:32 (hi ?x) (lo ?y)) (zext (hi (umul.wide:32 (lo ?x) (lo ?y))))))
           (?second (add (umul.wide:32 (lo ?x) (hi ?y)) (zext (lo ?first)))))
       (add (add (umul.wide (hi ?x) (hi ?y)) (zext (hi ?second))) (zext (hi ?first))))
  (if (not (scalars ?x ?y))))
;; Reading a negative operand as unsigned adds the other one to the high half.
(legalize signed-long-multiplication (smulh:32 ?x ?y)
  => (sub (sub (umulh ?x ?y) (and (ashr ?x 31) ?y)) (and (ashr ?y 31) ?x)) (if (not (scalars ?x ?y))))

;;; Alternatives.

;; Only the low half of the sum is used, so the accumulator's high half may be anything. Not for a uniform addend: the
;; instruction would overwrite its splat, which would need a copy.
(rule multiply-add-halfwords (add:16 ?c (lo (smul.wide ?x:16 ?y))) => (lo (add (anyext:32 ?c) (smul.wide ?x ?y)))
  (if (varies ?c)))

;; As a product, a left shift of a halfword also widens it, and can become a multiply-add.
(rule shift-is-product (shl:32 ?x #n) => (sumul.wide (lo ?x) (<< 1 #n)) (if (fits-signed ?x 16) (< #n 16)))
(rule shift-is-product (shl:32 ?x #n) => (umul.wide (lo ?x) (<< 1 #n)) (if (fits-unsigned ?x 16) (< #n 16)))
(rule subtract-product (sub:32 ?c (smul.wide ?x:16 #k)) => (add ?c (smul.wide ?x (- #k))) (if (!= #k 0x8000)))
(rule subtract-shifted (sub:32 ?c (shl ?x #n)) => (add ?c (smul.wide (lo ?x) (- (<< 1 #n))))
  (if (fits-signed ?x 16) (< #n 16)))

;; Reassociate a sum of products, so that each is a multiply-add into one accumulator.
(for op (smul umul sumul)
  (rule chain-{op} (add:32 ?c (add ?d (as ?product ({op}.wide ?x:16 ?y)))) => (add (add ?c ?d) ?product)
    (if (not (constant ?c)) (not (constant ?d)))))

;; Clang turns x k + y k into (x + y) k, and the sum no longer fits a halfword. Distribute it again.
(macro (halfword x) (or (fits-signed {x} 16) (fits-unsigned {x} 16)))
(rule product-of-sum (mul:32 (add ?x ?y) ?k)
  => (add (mul ?x ?k) (mul ?y ?k)) (if (halfword ?y) (halfword ?k) (varies ?y)))
(rule product-of-difference (mul:32 (sub ?x ?y) ?k) => (add (mul ?x ?k) (mul ?y (neg ?k)))
  (if (halfword ?y) (uniform ?k) (halfword ?k) (varies ?y)))
(rule subtract-scaled (sub:32 ?c (mul ?x ?k)) => (add ?c (mul ?x (neg ?k))) (if (uniform ?k) (fits-signed ?k 15)))

;; Division by a constant has extra steps where its multiplier needs one more bit. The mixed-sign product and the
;; average have that bit, so each does those steps in one.
(rule unsigned-multiplier (add:16 (hi (smul.wide ?x #m)) ?x) => (hi (sumul.wide ?x #m)) (if (< (signed #m) 0)))
(rule halfway-to-product (add:16 (lshr (sub ?x ?high) 1) (as ?high (hi (umul.wide ?x #m)))) => (avg.u ?x ?high))
