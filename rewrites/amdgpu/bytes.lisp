(version 1)

;;; Moving bytes. A permute starts from two values that share no byte, and then takes in the shifts and
;;; masks behind them.

(define EACH_BYTE 0x01010101)
;; 1 in each byte of x that is known to be 0.
(macro (zero-bytes x) (| (for at (0 8 16 24) (<< (= (& (>> (zeros {x}) {at}) 255) 255) {at}))))
(rule permute (or:32 ?x ?y) => (amdgcn.perm ?x ?y (| (* both 12) (& (| 0x03020100 (* in-x 4)) (~ (* both 255)))))
  (where (in-x (zero-bytes ?y)) (both (& in-x (zero-bytes ?x))))
  (if (not (constant ?x)) (not (constant ?y)) (not (and (uniform ?x) (uniform ?y))) (= (| in-x (zero-bytes ?x)) {EACH_BYTE})))
(rule copies-of-byte (mul:32 ?x #c) => (amdgcn.perm 0 ?x (* (^ #c {EACH_BYTE}) 12))
  (if (fits-unsigned ?x 8) (= (& #c (~ {EACH_BYTE})) 0)))

;; `picked` has 1 in each byte that comes from this operand. No byte may copy a sign.
(macro (only-bytes s) (= (| (& {s} 0xf0f0f0f0) (& (>> {s} 3) (~ (>> {s} 2)) {EACH_BYTE})) 0))
(macro (permuting-high x s) (amdgcn.perm {x} ?other {s}))
(macro (permuting-low x s) (amdgcn.perm ?other {x} {s}))
(for (side bit) ((high #s) (low (~ #s)))
  (for picked ((& (>> {bit} 2) (~ (>> #s 3)) {EACH_BYTE}))
    (for (shift step) ((shl -) (lshr +) (ashr +))
      (simplify permute-of-{shift} (permuting-{side} ({shift} ?x #n) #s) => (permuting-{side} ?x moved)
        (where (moved ({step} #s (* {picked} (/ #n 8)))))
        (if (= #n 8 16 24) (only-bytes #s) (= (& (^ moved #s) 0xfcfcfcfc) 0))))
    (for (op kept) ((and #m) (sext-inreg (mask #m)))
      (simplify permute-of-{op} (permuting-{side} ({op} ?x #m) #s) => (permuting-{side} ?x #s)
        (if (only-bytes #s)
            (for at (0 8 16 24)
              (or (= (& (>> {picked} {at}) 1) 0) (= (& (>> {kept} (* 8 (& (>> #s {at}) 3))) 255) 255))))))))

(tile byte-swap (bswap:32 ?x) => (V_PERM_B32 0 ?x 0x00010203))
(expand byte-swap-of-half (bswap:16 ?x) => (lo (amdgcn.perm 0 (anyext ?x) 0x0c0c0001)))
;; One permute does the work of two that each make a half.
(simplify two-half-permutes (concat (lo (amdgcn.perm 0 ?x #s)) (lo (amdgcn.perm 0 ?y #t)))
  => (amdgcn.perm ?y ?x (| (& #s 0xffff) (<< (| (& #t 0xffff) 0x0404) 16))) (if (= (& (| #s #t) 0xfcfc) 0)))
(when true16
  (expand alignbyte-by-half (amdgcn.alignbyte ?x ?y ?n:32) => (amdgcn.alignbyte ?x ?y (lo ?n))))
