(version 1)

;;; 16-bit values in 32-bit registers.

(legalize high-half-by-shift (extract:16 ?x:32 16) => (trunc (lshr ?x 16)))
(for (extend shift) ((zext lshr) (sext ashr))
  (simplify {extend}-of-high-half ({extend}:32 (hi ?x:32)) => ({shift} ?x 16)))
(for shift (lshr ashr)
  (rule shift-is-high-half (trunc:16 ({shift}:32 ?x 16)) => (hi ?x)))

(operand scalar16 (?x "?x" small s literal))
(tile join-scalar-halves (concat:32 ?low:16 ?high) => (S_PACK_LL_B32_B16 (in scalar16 ?low) (in scalar16 ?high)))
(for bank (s v)
  (tile join-with-undefined (concat:32 ?low:16 (undef)) => (in {bank} (in {bank} ?low))))

(for (overflows op saturating) ((saddo add saddsat) (ssubo sub ssubsat))
  (expand {overflows}-of-halves ({overflows} ?x:16 ?y) => (ne ({op} ?x ?y) ({saturating} ?x ?y))))
(expand abs-of-half (abs:16 ?x) => (smax ?x (neg ?x)))
(simplify half-is-nonzero (select:16 (ne ?x:16 0) 1 0) => (umin ?x 1))

(unless gfx10-plus
  (tile already-extended (zext:32 ?x:16) => (in v (in vz ?x))))

(unless true16
  (tile join-by-bytes (concat:32 ?low:16 ?high) => (V_PERM_B32 (in v ?high) (in v ?low) 0x05040100))

  ;; No 16-bit form of these exists, so the 32-bit one replaces it and can join its neighbours.
  (for op (and or xor)
    (expand {op}-in-word ({op}:16 ?x ?y) => (trunc ({op} (anyext:32 ?x) (anyext ?y)))))
  (expand select-in-word (select:16 ?c ?x ?y) => (trunc (select ?c (anyext:32 ?x) (anyext ?y)))))

(when true16
  (legalize class-of-half (fclass ?x:16 ?classes) => (amdgcn.class.half ?x (lo ?classes))))
