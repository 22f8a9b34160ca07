(version 1)

;;; Conversions at the widths that have no instruction.

(expand half-to-double (fpext:64 ?x:16) => (fpext (fpext:32 ?x)))

;; Rounding twice would be wrong. So the low word shrinks to a sticky bit, and what is left fits a float.
(expand double-to-half (fptrunc:16 ?x:64)
  => (let ((?sticky (umin (lo ?x) 1))) (fptrunc (fptrunc:32 (concat ?sticky (or (hi ?x) ?sticky))))))

(expand round-to-nearest (fptrunc.round:w ?x:from 1) => (fptrunc:w ?x) (if (< w from)))
;; Rounding twice in the same direction equals rounding once.
(for way (0 2 3)
  (expand round-double-to-half (fptrunc.round:16 ?x:64 {way}) => (fptrunc.round (fptrunc.round:32 ?x {way}) {way})
    (if (or (and (mode f32-denormals) (mode f64-f16-denormals)) (= {way} 0)))))
(rule round-half-to-zero (fptrunc.round:16 ?x:32 0) => (lo (amdgcn.cvt.pkrtz ?x 0)))

;;; From integers.

(simplify non-negative-to-float (sitofp:w ?x) => (uitofp:w ?x) (if (non-negative ?x)))
(for (op extend fits) ((uitofp zext fits-unsigned) (sitofp sext fits-signed))
  (expand small-64-to-float ({op}:w ?x:64) => ({op}:w (lo ?x)) (if ({fits} ?x 32)))
  (expand byte-to-half ({op}:16 ?x:n) => ({op} ({extend}:16 ?x)) (if (< 1 n 16)))
  (expand narrow-to-float ({op}:w ?x:n) => ({op}:w ({extend}:32 ?x)) (if (< 1 n 32) (> w 16)))
  ;; Beyond a word, any large number overflows alike.
  (expand 64-to-half ({op}:16 ?x:64)
    => (let ((?beyond (pick (= {op} uitofp) (hi ?x) (ssubsat (hi ?x) (ashr (lo ?x) 31)))))
         (fptrunc (fma ({op}:32 ?beyond) 4294967296.0 ({op} (lo ?x))))))
  ;; This does not round twice: an integer that an f32 cannot hold exactly overflows an f16 anyway.
  (expand wide-to-half ({op}:16 ?x:n) => (fptrunc ({op}:32 ?x)) (if (> n 16)))
  (expand odd-to-float ({op}:w ?x:n) => ({op}:w ({extend}:64 ?x)) (if (< 32 n 64)))
  (expand 64-to-double ({op}:64 ?x:64)
    => (pick gfx10-plus (fma ({op} (hi ?x)) 4294967296.0 (uitofp (lo ?x)))
                        (fadd (fldexp ({op} (hi ?x)) 32:32) (uitofp (lo ?x))))))
(for (op fits) ((uitofp fits-unsigned) (sitofp fits-signed))
  (rule short-to-half (fptrunc:16 ({op}:32 ?x:32)) => ({op}:16 (lo:16 ?x)) (if ({fits} ?x 16))))
(tile sixteenths (fmul:32 (sitofp (sext-inreg:32 ?x 4)) 0.0625) => (V_CVT_OFF_F32_I4 ?x))
(for n (1 2)
  (tile top-byte-to-float (uitofp:32 (lshr:32 ?x (* 8 {n}))) => (V_CVT_F32_UBYTE{n} ?x)
    (if (fits-unsigned ?x (+ 8 (* 8 {n}))))))

;; Shift the significant bits into the high word, and convert that. The low word matters only as a sticky bit.
(macro (normalized-to-float op x shift)
  (let ((?shift {shift}) (?moved (shl {x} ?shift)))
    (fldexp ({op} (or (hi ?moved) (umin (lo ?moved) 1))) (sub 32 ?shift))))
(expand unsigned-64-to-float (uitofp:32 ?x:64) => (normalized-to-float uitofp ?x (umin (amdgcn.ffbh (hi ?x)) 32)))
;; One sign bit must stay, so shift to the first bit that differs from the next.
(expand signed-64-to-float (sitofp:32 ?x:64)
  => (normalized-to-float sitofp ?x (umin (amdgcn.ffbh (xor (hi ?x) (fshr (hi ?x) (lo ?x) 31))) 32)))

;;; To integers. Out of range the result is poison, so a saturating instruction will do.

(expand floor-to-integer (fptosi:32 (ffloor ?x:32)) => (amdgcn.floor-to-integer ?x) refines)
(for (op extend) ((fptosi sext) (fptoui zext))
  (when gfx11-plus
    (expand {op}-to-half-word ({op}:16 ?x:32) => (amdgcn.{op}.half ?x)
      (when salu-float (if (not (uniform ?x)))) refines))
  (expand {op}-from-half ({op}:w ?x:16) => (trunc:w ({op}.sat:16 ?x)) (if (<= w 16)) refines)
  (expand {op}-64-from-half ({op}:w ?x:16) => ({extend} ({op}.sat:32 (fpext:32 ?x))) (if (> w 32)) refines)
  (expand {op}-32-from-half ({op}:w ?x:16) => ({op}:w (fpext:32 ?x)) refines)
  (expand {op} ({op}:w ?x) => (trunc:w ({op}.sat:32 ?x)) (if (<= w 32)) refines)
  (expand {op}-odd ({op}:w ?x) => (trunc:w ({op}:64 ?x)) (if (< w 64)) refines)
  (expand {op}.sat-from-half ({op}.sat:w ?x:16) => ({op}.sat (fpext:32 ?x)) (if (!= w 16))))

(for (op clamped) ((fptosi.sat (smin (smax ?wide (- (sign-bit w))) (mask (- w 1)))) (fptoui.sat (umin ?wide (mask w))))
  (expand {op}-odd ({op}:w ?x:from) => (let ((?wide ({op}:bits ?x))) (trunc:w {clamped}))
    (where (bits (max 32 (round-up w)))) (if (< w bits) (<= w 64) (> from 16))))
(for w (32 64)
  (expand fptosi.sat-64 (fptosi.sat:64 ?x:{w})
    => (select (folt (fabs ?x) 9223372036854775808.0) (fptosi ?x)
         (select (ford ?x ?x) (xor (sext (slt ?x 0)) 0x7fffffffffffffff) 0)))
  (expand fptoui.sat-64 (fptoui.sat:64 ?x:{w})
    => (select (fole 18446744073709551616.0 ?x) -1 (select (fole 0 ?x) (fptoui ?x) 0))))

;; The high word is x / 2^32, rounded, and what remains is exact.
(macro (in-two-words x round to-high)
  (let ((?x {x}) (?high ({round} (fmul ?x 0.00000000023283064365386962890625))))
    (concat (fptoui.sat:32 (fma ?high -4294967296.0 ?x)) ({to-high}:32 ?high))))
(expand double-to-signed-64 (fptosi:64 ?x:64) => (in-two-words (ftrunc ?x) ffloor fptosi.sat) refines)
(for w (32 64)
  (expand to-unsigned-64 (fptoui:64 ?x:{w}) => (in-two-words ?x ftrunc fptoui.sat) refines))
;; For a negative f32 that low word would not be exact, so convert the magnitude and then negate.
(expand float-to-signed-64 (fptosi:64 ?x:32)
  => (let ((?sign (sext:64 (ashr ?x 31)))) (sub (xor (fptoui (fabs ?x)) ?sign) ?sign)) refines)

;;; The instructions saturate, so a clamp to the range of the result is not needed.

(for op (fptosi.sat fptoui.sat)
  (simplify no-truncation ({op}:w (ftrunc ?x)) => ({op}:w ?x) (if (<= w 32))))

;; The unsigned conversion gives 0 for what is negative.
(for op (umin smin)
  (rule clamped-from-zero ({op}:32 (smax (fptosi.sat ?x) 0) #most) => (umin (fptoui.sat ?x) #most)
    (if (< #most 0x80000000))))
(when gfx11-plus
  (tile saturate-to-half-word (umin:32 (fptoui.sat ?x:32) 0xffff) => (in v (V_CVT_PK_U16_F32 ?x 0))))

(macro (at-least-float x bound) (select (fole {x} {bound}) {bound} {x}))
(for (w least-signed most-signed most-unsigned) ((32 0xcf000000 0x4f000000 0x4f800000)
                                                 (64 0xc1e0000000000000 0x41dfffffffc00000 0x41efffffffe00000))
  (for (op least most limit) ((fptosi.sat {least-signed} {most-signed} 0x7fffffff) (fptoui.sat 0 {most-unsigned} -1))
    (simplify no-lower-clamp ({op}:32 (at-least-float ?x:{w} {least})) => ({op} ?x))
    (for test (folt fole)
      (simplify no-upper-clamp (select ({test} {most} ?x:{w}) {limit} (as ?whole ({op}:32 ?x))) => ?whole))))
