(version 1)

;;; A value of two or more words is computed in halves. Some operators have two-word instructions, so at that width
;;; their rules are `legalize` and keep the whole form too.

(macro (double-word w) (= {w} (* 2 {WORD})))
(macro (beyond-double w) (and (> {w} (* 2 {WORD})) (power-of-2 {w})))
(macro (multiword w) (and (> {w} {WORD}) (power-of-2 {w})))
(define HALF (where (half (/ w 2))))
(macro (sign-of x w) (ashr {x} (- {w} 1)))

(expand split-zext (zext:w ?x:n) => (concat (zext:half ?x) 0) {HALF} (if (multiword w) (<= n half)))
(expand split-sext (sext:w ?x:n) => (let ((?low (sext:half ?x))) (concat ?low (sign-of ?low half)))
  {HALF} (if (multiword w) (<= n half)))
(expand split-anyext (anyext:w ?x:n) => (concat (anyext:half ?x) 0) {HALF} (if (multiword w) (<= n half)) refines)
(expand split-sext-inreg-low (sext-inreg:w ?x #n)
  => (let ((?low (sext-inreg (lo ?x) #n))) (concat ?low (sign-of ?low half)))
  {HALF} (if (multiword w) (<= #n half)))
(expand split-sext-inreg-high (sext-inreg:w ?x #n) => (concat (lo ?x) (sext-inreg (hi ?x) (- #n half)))
  {HALF} (if (multiword w) (> #n half)))

;; A shift by half the width or more reads one half.
(for (op term) ((shl (concat 0 (shl (lo ?x) (- #n half))))
                (lshr (concat (lshr (hi ?x) (- #n half)) 0))
                (ashr (concat (ashr (hi ?x) (- #n half)) (sign-of (hi ?x) half))))
  (expand split-long-{op} ({op}:w ?x #n) => {term} {HALF} (if (multiword w) (<= half #n) (< #n w))))

;; Each rule is declared twice: as a `legalize` for two words, and as an `expand` for more.
(for (kind wide) ((legalize double-word) (expand beyond-double))
  (for op (and or xor)
    ({kind} split-{op} ({op}:w ?x ?y) => (concat ({op} (lo ?x) (lo ?y)) ({op} (hi ?x) (hi ?y))) (if ({wide} w))))
  ({kind} split-select (select:w ?c ?x ?y) => (concat (select ?c (lo ?x) (lo ?y)) (select ?c (hi ?x) (hi ?y)))
    (if ({wide} w)))

  ({kind} split-add (add:w ?x ?y) => (concat (add (lo ?x) (lo ?y)) (addc (hi ?x) (hi ?y) (carry (lo ?x) (lo ?y))))
    (if ({wide} w)))
  ({kind} split-sub (sub:w ?x ?y) => (concat (sub (lo ?x) (lo ?y)) (subb (hi ?x) (hi ?y) (ult (lo ?x) (lo ?y))))
    (if ({wide} w)))

  ({kind} split-ult (ult ?x:w ?y) => (borrow3 (hi ?x) (hi ?y) (ult (lo ?x) (lo ?y))) (if ({wide} w)))

  (for (op term) ((shl (concat (shl (lo ?x) #n) (fshr (hi ?x) (lo ?x) (- half #n))))
                  (lshr (concat (fshr (hi ?x) (lo ?x) #n) (lshr (hi ?x) #n)))
                  (ashr (concat (fshr (hi ?x) (lo ?x) #n) (ashr (hi ?x) #n))))
    ({kind} split-short-{op} ({op}:w ?x #n) => {term} {HALF} (if ({wide} w) (< 0 #n half))))

  ({kind} split-bitreverse (bitreverse:w ?x) => (concat (bitreverse (hi ?x)) (bitreverse (lo ?x))) (if ({wide} w))))

;; A shift by a variable: compute the halves both for n < w/2 and for n >= w/2, and select on that bit of n.
(for (op moved other far)
     ((shl (shl (lo ?x) ?n) (fshl (hi ?x) (lo ?x) ?n) 0)
      (lshr (lshr (hi ?x) ?n) (fshr (hi ?x) (lo ?x) ?n) 0)
      (ashr (ashr (hi ?x) ?n) (fshr (hi ?x) (lo ?x) ?n) (sign-of (hi ?x) half)))
  (expand split-{op} ({op}:w ?x ?n:32)
    => (let ((?is-long (ne (and ?n half) 0))
             (?moved {moved})
             (?emptied (select ?is-long {far} ?moved))
             (?filled (select ?is-long ?moved {other})))
         (pick (= {op} shl) (concat ?emptied ?filled) (concat ?filled ?emptied)))
    {HALF} (if (beyond-double w))))

(for (op near far) ((ctlz hi lo) (cttz lo hi))
  (expand split-{op} ({op}:w ?x)
    => (zext:w (select (eq ({near} ?x) 0) (add (trunc:{WORD} ({op} ({far} ?x))) half) (trunc ({op} ({near} ?x)))))
    {HALF} (if (beyond-double w)))
  (expand wide-{op}.nonzero ({op}.nonzero:w ?x) => ({op} ?x) (if (beyond-double w)) refines))

(expand split-carry (carry ?x:w ?y) => (carry3 (hi ?x) (hi ?y) (carry (lo ?x) (lo ?y))) (if (multiword w)))
(for (value flag) ((addc carry3) (subb borrow3))
  (expand split-{value} ({value}:w ?x ?y ?c)
    => (concat ({value} (lo ?x) (lo ?y) ?c) ({value} (hi ?x) (hi ?y) ({flag} (lo ?x) (lo ?y) ?c))) (if (multiword w)))
  (expand split-{flag} ({flag} ?x:w ?y ?c) => ({flag} (hi ?x) (hi ?y) ({flag} (lo ?x) (lo ?y) ?c)) (if (multiword w))))

(expand split-eq (eq ?x:w ?y) => (and (eq (lo ?x) (lo ?y)) (eq (hi ?x) (hi ?y))) (if (beyond-double w)))
(expand split-ne (ne ?x:w ?y) => (or (ne (lo ?x) (lo ?y)) (ne (hi ?x) (hi ?y))) (if (beyond-double w)))
(expand wide-ule (ule ?x:w ?y) => (not (borrow3 (hi ?y) (hi ?x) (ult (lo ?y) (lo ?x)))) (if (beyond-double w)))
(expand sign-of-wide (slt ?x:w 0) => (slt (hi ?x) 0) (if (beyond-double w)))
(for (op low) ((slt ult) (sle ule))
  (expand split-{op} ({op} ?x:w ?y) => (or (slt (hi ?x) (hi ?y)) (and (eq (hi ?x) (hi ?y)) ({low} (lo ?x) (lo ?y))))
    (if (beyond-double w))))

(expand split-fshr-short (fshr:w ?x ?y #n) => (concat (fshr (hi ?y) (lo ?y) #n) (fshr (lo ?x) (hi ?y) #n))
  {HALF} (if (multiword w) (< #n half)))
(expand split-fshr-long (fshr:w ?x ?y #n)
  => (concat (fshr (lo ?x) (hi ?y) (- #n half)) (fshr (hi ?x) (lo ?x) (- #n half)))
  {HALF} (if (multiword w) (<= half #n) (< #n w)))
(expand split-bswap (bswap:w ?x) => (concat (bswap (hi ?x)) (bswap (lo ?x))) (if (multiword w)))
(expand split-ctpop (ctpop:w ?x)
  => (zext:w (add (trunc:{WORD} (ctpop (lo ?x))) (trunc (ctpop (hi ?x))))) (if (multiword w)))

;;; Products.

(expand mul-of-zero-extended (mul:w ?x ?y) => (umul.wide (lo ?x) (lo ?y))
  {HALF} (if (multiword w) (<= w 128) (fits-unsigned ?x half) (fits-unsigned ?y half)))
(expand mul-of-sign-extended (mul:w ?x ?y) => (smul.wide (lo ?x) (lo ?y))
  {HALF} (if (double-word w) (fits-signed ?x half) (fits-signed ?y half)))
(expand split-mul (mul:w ?x ?y)
  => (let ((?low (umul.wide (lo ?x) (lo ?y))))
       (concat (lo ?low) (add (add (hi ?low) (mul (lo ?x) (hi ?y))) (mul (hi ?x) (lo ?y)))))
  (if (multiword w)))

(for (op high) ((umul.wide umulh) (smul.wide smulh))
  (legalize split-{op} ({op} ?x:{WORD} ?y) => (concat (mul ?x ?y) ({high} ?x ?y))))

;; Long multiplication on halves. No sum can overflow: (2^n - 1)^2 + 2 (2^n - 1) < 2^2n.
(expand long-multiplication (umul.wide ?x:w ?y)
  => (let ((?low (umul.wide (lo ?x) (lo ?y)))
           (?first (add (umul.wide (hi ?x) (lo ?y)) (zext (hi ?low))))
           (?second (add (umul.wide (lo ?x) (hi ?y)) (zext (lo ?first)))))
       (concat (concat (lo ?low) (lo ?second))
               (add (umul.wide (hi ?x) (hi ?y)) (add (zext (hi ?first)) (zext (hi ?second))))))
  (if (multiword w)))
(expand wide-umulh (umulh:w ?x ?y) => (hi (umul.wide ?x ?y)) (if (multiword w)))
;; Reading a negative operand as unsigned adds the other one to the high half.
(expand wide-smulh (smulh:w ?x ?y) => (sub (sub (umulh ?x ?y) (and (sign-of ?x w) ?y)) (and (sign-of ?y w) ?x))
  (if (multiword w)))
