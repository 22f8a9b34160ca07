(version 1)

;;; Byte permutes (V_PERM_B32). An `or` of two values that have no nonzero byte in common becomes a permute, which
;;; then absorbs the shifts and masks that made its operands. operators.lisp explains the selector of `amdgcn.perm`.

(define EACH_BYTE 0x01010101)

;; The byte of x at this bit offset, extended to a word, in the form that `simplify` leaves it in.
(macro (unsigned-byte x at)
  (pick (= {at} 0) (and:32 {x} 255) (pick (= {at} 24) (lshr:32 {x} 24) (and:32 (lshr {x} {at}) 255))))
(macro (signed-byte x at)
  (pick (= {at} 0) (sext-inreg:32 {x} 8) (pick (= {at} 24) (ashr:32 {x} 24) (sext-inreg:32 (lshr {x} {at}) 8))))
;; 1 in each byte of x that is known to be 0.
(macro (zero-bytes x) (| (for at (0 8 16 24) (<< (= (& (>> (zeros {x}) {at}) 255) 255) {at}))))
(rule permute (or:32 ?x ?y) => (amdgcn.perm ?x ?y (| (* both 12) (& (| 0x03020100 (* in-x 4)) (~ (* both 255)))))
  (where (in-x (zero-bytes ?y)) (both (& in-x (zero-bytes ?x))))
  (if (not (constant ?x)) (not (constant ?y)) (not (and (uniform ?x) (uniform ?y)))
      (= (| in-x (zero-bytes ?x)) {EACH_BYTE})))
(rule copies-of-byte (mul:32 ?x #c) => (amdgcn.perm 0 ?x (* (^ #c {EACH_BYTE}) 12))
  (if (fits-unsigned ?x 8) (= (& #c (~ {EACH_BYTE})) 0)))

;; Each byte of the selector s picks a byte or is 12, for zero. None copies a sign or gives all ones.
(macro (only-bytes s) (= (| (& {s} 0xf0f0f0f0) (& (>> {s} 3) (~ (>> {s} 2)) {EACH_BYTE})) 0))

;; These rules apply to either operand. `picked` has 1 in each byte that comes from that operand.
(macro (permuting-high x s) (amdgcn.perm {x} ?other {s}))
(macro (permuting-low x s) (amdgcn.perm ?other {x} {s}))
(for (picked permuting) (((& (>> #s 2) (~ (>> #s 3)) {EACH_BYTE}) permuting-high)
                         ((& (>> (~ #s) 2) (~ (>> #s 3)) {EACH_BYTE}) permuting-low))
  (for (name shift step) ((permute-of-shl shl -) (permute-of-lshr lshr +) (permute-of-ashr ashr +))
    (simplify {name} ({permuting} ({shift} ?x #n) #s) => ({permuting} ?x moved)
      (where (moved ({step} #s (* {picked} (/ #n 8)))))
      (if (= #n 8 16 24) (only-bytes #s) (= (& (^ moved #s) 0xfcfcfcfc) 0))))
  (for (half skipped) ((lo 0) (hi 2))
    (simplify permute-of-half ({permuting} (anyext ({half} ?x:32)) #s)
      => ({permuting} ?x (+ #s (* {picked} {skipped})))
      (if (only-bytes #s) (= (& #s (* {picked} 2)) 0))))
  ;; The operation leaves alone every byte that is picked.
  (for (name op kept) ((permute-of-and and #m) (permute-of-sext-inreg sext-inreg (mask #m)))
    (simplify {name} ({permuting} ({op} ?x #m) #s) => ({permuting} ?x #s)
      (if (only-bytes #s)
          (for at (0 8 16 24)
            (or (= (& (>> {picked} {at}) 1) 0) (= (& (>> {kept} (* 8 (& (>> #s {at}) 3))) 255) 255)))))))

;; Composes selectors: s picks from two words that the selectors `high` and `low` have made.
(macro (routed s high low)
  (| (for at (0 8 16 24)
       (<< (? (& (>> {s} {at}) 8)
              (& (>> {s} {at}) 255)
              (& (>> (| {low} (<< {high} 32)) (* 8 (& (>> {s} {at}) 7))) 255))
           {at}))))
;; 4 in each byte of s that picks a byte.
(macro (side-bits s) (& (>> (~ {s}) 1) 0x04040404))
;; The selectors that pass one operand through.
(define HIGH_WORD 0x07060504)
(define LOW_WORD 0x03020100)
;; A permute of permutes that reads only two values in all is one permute. Each row: the outer operands; the two
;; values; the selectors that make each outer operand from those; and a guard.
(for (high low first second from-high from-low guard)
     (((amdgcn.perm ?a ?a #s) ?b ?a ?b (| #s 0x04040404) {LOW_WORD} 1)
      (?a (amdgcn.perm ?b ?b #s) ?a ?b {HIGH_WORD} (& #s (~ (side-bits #s))) 1)
      (for (other word) ((?a {HIGH_WORD}) (?b {LOW_WORD}))
        ((amdgcn.perm ?a ?b #s) {other} ?a ?b #s {word} 1)
        ({other} (amdgcn.perm ?a ?b #s) ?a ?b {word} #s 1))
      ((amdgcn.perm ?a ?b #s) (amdgcn.perm ?a ?b #t) ?a ?b #s #t (only-bytes #t))
      ((amdgcn.perm ?a ?b #s) (amdgcn.perm ?b ?a #t) ?a ?b #s (^ #t (side-bits #t)) (only-bytes #t)))
  (simplify permute-of-permute (amdgcn.perm {high} {low} #u)
    => (amdgcn.perm {first} {second} (routed #u {from-high} {from-low}))
    (if (only-bytes #u) (only-bytes #s) {guard})))
;; A transpose pairs each byte of a with the same byte of b. One permute makes two such pairs.
(for (at interleaving) ((0 0x05010400) (8 0x05010400) (16 0x07030602) (24 0x07030602))
  (rule interleaved-bytes (lo (or (unsigned-byte ?a {at}) (shl (unsigned-byte ?b {at}) 8)))
    => (extract:16 (amdgcn.perm ?b ?a {interleaving}) (* 2 (& {at} 8)))))
(for (low high selector) ((lo lo 0x05040100) (lo hi 0x07060100) (hi lo 0x05040302) (hi hi 0x07060302))
  (tile halves-of-two-words (concat ({low} ?x:32) ({high} ?y:32)) => (V_PERM_B32 ?y ?x {selector})))
(simplify permute-of-low-word (amdgcn.perm ?x ?y {LOW_WORD}) => ?y)
(simplify permute-of-high-word (amdgcn.perm ?x ?y {HIGH_WORD}) => ?x)

(rule masked-permute (and (amdgcn.perm ?x ?y #s) #m) => (amdgcn.perm ?x ?y (| (& #s #m) (& 0x0c0c0c0c (~ #m))))
  (if (= #m (* (& #m {EACH_BYTE}) 255))))

(tile byte-swap (bswap:32 ?x) => (V_PERM_B32 0 ?x 0x00010203))
(expand byte-swap-of-half (bswap:16 ?x) => (lo (amdgcn.perm 0 (anyext ?x) 0x0c0c0001)))
;; Two permutes that each make one half of a word are one permute.
(simplify two-half-permutes (concat (lo (amdgcn.perm 0 ?x #s)) (lo (amdgcn.perm 0 ?y #t)))
  => (amdgcn.perm ?y ?x (| (& #s 0xffff) (<< (| (& #t 0xffff) 0x0404) 16))) (if (= (& (| #s #t) 0xfcfc) 0)))
(rule permute-of-pair (amdgcn.perm (anyext ?high:16) (anyext ?low:16) #s)
  => (amdgcn.perm 0 (concat ?low ?high) (- #s (>> (& #s 0x04040404) 1))) (if (= (& #s 0xfafafafa) 0)))
(when true16
  (expand alignbyte-by-half (amdgcn.alignbyte ?x ?y ?n:32) => (amdgcn.alignbyte ?x ?y (lo ?n))))

;; A word that is filled with copies of x rotates as x does.
(for (w copies) ((8 0) (16 0x01000100))
  (for op (fshl fshr)
    (expand rotate-copies ({op}:{w} ?x ?x ?n)
      => (let ((?copies (amdgcn.perm 0 (anyext ?x) {copies}))) (trunc:{w} ({op} ?copies ?copies (anyext:32 ?n))))
      (if (not (constant ?n)) (not (and (uniform ?x) (uniform ?n)))))))
