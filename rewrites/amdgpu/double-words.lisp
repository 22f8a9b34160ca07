(version 1)

;;; 64-bit operations that can be done on single words, and 32-bit operations that are part of a 64-bit one.

(simplify add-to-high-word (add:64 ?x ?y) => (concat (lo ?x) (add (hi ?x) (hi ?y)))
  (if (multiple-of ?y (<< 1 32)) (not (constant ?y))))
(for op (add sub)
  (rule small-{op} ({op}:64 ?x ?y) => (sext ({op} (lo ?x) (lo ?y))) (if (fits-signed ?x 31) (fits-signed ?y 31))))

(for (shift extend) ((lshr zext) (ashr sext))
  (rule scaled-index (concat (shl:32 ?x #n) ({shift} ?x (- 32 #n))) => (shl ({extend}:64 ?x) #n) (if (< 0 #n 32))))

(rule word-of-pair (lo (lshr:64 ?x ?n)) => (fshr (hi ?x) (lo ?x) ?n) (if (fits-unsigned ?n 5) (not (constant ?n))))

;; The average of x and y is their 33-bit sum shifted right, with the carry as its top bit.
(rule mean-by-carry (add:32 (and ?x ?y) (lshr (xor ?x ?y) 1)) => (fshr (select (carry ?x ?y) 1 0) (add ?x ?y) 1))

;;; V_MAD_U64_U32 has a 64-bit addend, so it can absorb an add with its carry.

;; A step of long multiplication. The `concat` adds both halves of the sum to the e-graph, for other users.
(rule product-with-carry (addc (umulh:32 ?x ?y) 0 (carry (mul ?x ?y) ?z))
  => (let ((?sum (add (umul.wide ?x ?y) (zext ?z)))) (hi (concat (lo ?sum) (hi ?sum)))))
(for (high more)
     (((add (hi ?product) ?a) (add (hi ?sum) ?a)) ((add (add (hi ?product) ?a) ?b) (add (add (hi ?sum) ?a) ?b)))
  (rule addend-first (add:64 (concat (lo (as ?product (umul.wide ?x ?y))) {high}) ?z)
    => (let ((?sum (add ?product ?z))) (concat (lo ?sum) {more}))))
;; At import, before the carry is split into words.
(simplify carry-of-product (carry (as ?product (umul.wide:64 ?x ?y)) ?z) => (ult (add ?product ?z) ?z) refines)
(rule wrapped-below-addend (ult (as ?sum (add:64 ?product ?z)) (as ?product (umul.wide ?x ?y)))
  => (ult ?sum ?z))

;; A sum that is clamped in 64 bits.
(simplify clamped-wide-sum (select (ult (add:64 (concat ?x:32 0) (concat ?y:32 0)) 0xffffffff) (add ?x ?y) -1)
  => (uaddsat ?x ?y))

;;; Limbs that are added in 64 bits, with the carry taken from the high word, are a chain of carries.

(macro (limb x) (concat {x} 0:32))
(simplify carry-of-limbs (hi (add:64 (limb ?x) (limb ?y))) => (select (carry ?x ?y) 1 0))
(for bit ((limb (select ?c 1 0)) (select:64 ?c 1 0))
  (for sum ((add (add (limb ?x) (limb ?y)) {bit}) (add (add (limb ?x) {bit}) (limb ?y)))
    (simplify limbs-and-carry {sum} => (concat (addc ?x ?y ?c) (select (carry3 ?x ?y ?c) 1 0)))))
