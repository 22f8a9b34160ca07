(version 1)

;;; 16-bit values in 32-bit registers.

(legalize high-half-by-shift (extract:16 ?x:32 16) => (trunc (lshr ?x 16)))
(for (extend shift) ((zext lshr) (sext ashr))
  (simplify {extend}-of-high-half ({extend}:32 (hi ?x:32)) => ({shift} ?x 16)))
(for (kind shift) ((rule lshr) (simplify ashr))
  ({kind} shift-is-high-half (trunc:16 ({shift}:32 ?x 16)) => (hi ?x)))

(operand scalar16 (?x "?x" small s literal))
(tile join-scalar-halves (concat:32 ?low:16 ?high) => (S_PACK_LL_B32_B16 (in scalar16 ?low) (in scalar16 ?high)))
(for bank (s v)
  (tile join-with-undefined (concat:32 ?low:16 (undef)) => (in {bank} (in {bank} ?low))))

(for (overflows op saturating) ((saddo add saddsat) (ssubo sub ssubsat))
  (expand {overflows}-of-halves ({overflows} ?x:16 ?y) => (ne ({op} ?x ?y) ({saturating} ?x ?y))))
(simplify abs-in-word (abs:16 (lo ?x:32)) => (lo (abs ?x)) (if (fits-signed ?x 16)))
(expand abs-of-half (abs:16 ?x) => (smax ?x (neg ?x)))
(simplify half-is-zero (select:16 (eq ?x:16 0) 1 0) => (usubsat 1 ?x))
(simplify half-is-nonzero (select:16 (ne ?x:16 0) 1 0) => (umin ?x 1))

(unless gfx10-plus
  (tile already-extended (zext:32 ?x:16) => (in v (in vz ?x))))

(unless true16
  (tile join-by-bytes (concat:32 ?low:16 ?high) => (V_PERM_B32 (in v ?high) (in v ?low) 0x05040100))
  (tile join-floats (concat:32 ?low:16 ?high) => (V_PACK_B32_F16 ?low ?high)
    (if (quiet ?low) (quiet ?high) (mode ieee) (mode f64-f16-denormals))))

(tile extend-sign (sext:32 ?x:16) => (V_BFE_I32 (in v ?x) 0 16))
(when gfx10-plus
  (tile extend-by-zeros (zext:32 ?x:16) => (V_AND_B32 (in v ?x) 0xffff)))

;; An operation on halves of words is a half of the operation on the words, which the other half can then share.
(for op (and or xor)
  (for half (lo hi)
    (simplify {op}-of-halves ({op} ({half} ?x:32) ({half} ?y:32)) => ({half} ({op} ?x ?y)))))
(for op (and or xor add)
  (legalize {op}-in-word ({op} (lo ?x:32) ?y) => (lo ({op} ?x (anyext ?y)))))
(for (term yes no) (((select ?c (lo ?x:32) (lo ?y:32)) ?x ?y) ((select ?c (lo ?x:32) ?y) ?x (anyext ?y))
                    ((select ?c ?x (lo ?y:32)) (anyext ?x) ?y))
  (legalize select-in-word {term} => (lo (select ?c {yes} {no}))))

;; C promotes 16-bit averages and absolute differences to int. In 16 bits, packed instructions can do them.
(for (shift fits least most) ((lshr fits-unsigned umin umax) (ashr fits-signed smin smax))
  (for guard ((if ({fits} ?x 16) ({fits} ?y 16) (not (constant ?y))))
    (legalize mean-of-halves (trunc:16 (lshr (add:32 ?x ?y) 1))
      => (add (and (lo ?x) (lo ?y)) ({shift} (xor (lo ?x) (lo ?y)) 1)) {guard})
    (for sum ((add (add:32 ?x ?y) 1) (add (add:32 ?x 1) ?y))
      (legalize rounded-mean-of-halves (trunc:16 (lshr {sum} 1))
        => (sub (or (lo ?x) (lo ?y)) ({shift} (xor (lo ?x) (lo ?y)) 1)) {guard}))
    (for difference ((abs (sub:32 ?x ?y)) (sub:32 ({most} ?x ?y) ({least} ?x ?y)))
      (legalize distance-of-halves (trunc:16 {difference})
        => (sub ({most} (lo ?x) (lo ?y)) ({least} (lo ?x) (lo ?y))) {guard}))))

(when true16
  (legalize class-of-half (fclass ?x:16 ?classes) => (amdgcn.class.half ?x (lo ?classes))))

;; A multiply-add by 1 extends either half of a register.
(for (extend type) ((when true16 (zext U) (sext I)))
  (tile extend-either-half ({extend}:32 ?x:16) => (V_MAD_{type}32_{type}16 ?x 1 0) (cost 4)))

(simplify reversed-halves (concat (for x (?x ?y) (lo (lshr:32 (bitreverse {x}) 16))))
  => (let ((?reversed (bitreverse (concat (lo:16 ?x) (lo ?y))))) (fshr ?reversed ?reversed 16)))
