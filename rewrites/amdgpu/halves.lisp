(version 1)

;;; 16-bit values in 32-bit registers.

(legalize high-half-by-shift (extract:16 ?x:32 16) => (trunc (lshr ?x 16)))
(rule shift-is-high-half (trunc:16 (lshr:32 ?x 16)) => (hi ?x))

(legalize join-halves (concat:32 ?low:16 ?high) => (or (zext ?low) (shl (anyext ?high) 16)))
(operand scalar16 (?x "?x" small s literal))
(tile join-scalar-halves (concat:32 ?low:16 ?high) => (S_PACK_LL_B32_B16 (in scalar16 ?low) (in scalar16 ?high)))
(for bank (s v)
  (tile join-with-undefined (concat:32 ?low:16 (undef)) => (in {bank} (in {bank} ?low))))

(unless true16
  (tile join-by-bytes (concat:32 ?low:16 ?high) => (V_PERM_B32 (in v ?high) (in v ?low) 0x05040100))

  ;; No 16-bit form of these exists, so the 32-bit one replaces it and can join its neighbours.
  (for op (and or xor)
    (expand {op}-in-word ({op}:16 ?x ?y) => (trunc ({op} (anyext:32 ?x) (anyext ?y)))))
  (expand select-in-word (select:16 ?c ?x ?y) => (trunc (select ?c (anyext:32 ?x) (anyext ?y)))))

(when true16
  (tile class-of-half (fclass ?x:16 #classes) => (V_CMP_CLASS_F16 ?x #classes)))
