(version 1)

;;; The intrinsics that shaders use.

;; In the legacy (DX9) multiplies, zero times anything is zero, even an infinity or a NaN.
(macro (either-zero x y) (or (foeq {x} 0) (foeq {y} 0)))
(operator amdgcn.fmul.legacy (32 32) 32 commutative quiet (intrinsic llvm.amdgcn.fmul.legacy))
(operator amdgcn.fma.legacy (32 32 32) 32 commutative quiet (intrinsic llvm.amdgcn.fma.legacy))
(meaning fmul.legacy (amdgcn.fmul.legacy ?x ?y) => (select (either-zero ?x ?y) 0 (fmul ?x ?y)))
(meaning fma.legacy (amdgcn.fma.legacy ?x ?y ?z) => (select (either-zero ?x ?y) (fadd ?z 0) (fma ?x ?y ?z)))

;; The face of a cube that a vector points at, the two coordinates on it, and twice the major axis. Each row
;; gives the result where z is that axis, where y is, and where x is.
(macro (by-sign x negative positive) (select (folt {x} 0) {negative} {positive}))
(for (name z-major y-major x-major)
     ((cubeid (by-sign ?z 5.0 4.0) (by-sign ?y 3.0 2.0) (by-sign ?x 1.0 0))
      (cubesc (by-sign ?z (fneg ?x) ?x) ?x (by-sign ?x ?z (fneg ?z)))
      (cubetc (fneg ?y) (by-sign ?y (fneg ?z) ?z) (fneg ?y))
      (cubema (fmul ?z 2.0) (fmul ?y 2.0) (fmul ?x 2.0)))
  (operator amdgcn.{name} (32 32 32) 32 (floats 1) (intrinsic llvm.amdgcn.{name}))
  (meaning {name} (amdgcn.{name} ?x ?y ?z)
    => (select (and (fole (fabs ?x) (fabs ?z)) (fole (fabs ?y) (fabs ?z))) {z-major}
         (select (fole (fabs ?x) (fabs ?y)) {y-major} {x-major}))))

;;; Conversions of two values to 16 bits each, packed into a word with x in the low half.

(macro (towards-zero x) (fptrunc.round:16 {x} 0))
(macro (to-u16 x) (trunc:16 (umin {x} 0xffff)))
(macro (to-i16 x) (trunc:16 (smin (smax {x} -0x8000) 0x7fff)))
(macro (scaled x factor) (frint (fmul (fpext:64 {x}) {factor})))
(macro (to-unorm x) (fptoui.sat:16 (scaled {x} 65535.0)))
(macro (to-snorm x) (smax (fptosi.sat:16 (scaled {x} 32767.0)) -0x7fff))
(for (name convert floats) ((pkrtz towards-zero 2) (pk.u16 to-u16 0) (pk.i16 to-i16 0)
                            (pknorm.u16 to-unorm 0) (pknorm.i16 to-snorm 0))
  (operator amdgcn.cvt.{name} (32 32) 32 (floats {floats}) (intrinsic llvm.amdgcn.cvt.{name}))
  (meaning cvt.{name} (amdgcn.cvt.{name} ?x ?y) => (concat ({convert} ?x) ({convert} ?y))))

;; Puts x, rounded and saturated, in place of one byte of the word.
(operator amdgcn.cvt.pk.u8.f32 (32 32 32) 32 (intrinsic llvm.amdgcn.cvt.pk.u8.f32))
(meaning cvt.pk.u8.f32 (amdgcn.cvt.pk.u8.f32 ?x ?byte ?word)
  => (let ((?at (shl ?byte 3))) (or (and ?word (not (shl 255 ?at))) (shl (zext (fptoui.sat:8 (frint ?x))) ?at))))
;; A signed nibble, in sixteenths.
(operator amdgcn.cvt.off.f32.i4 (32) 32 quiet (intrinsic llvm.amdgcn.cvt.off.f32.i4))
(meaning cvt.off.f32.i4 (amdgcn.cvt.off.f32.i4 ?x) => (fmul (sitofp (sext-inreg ?x 4)) 0.0625))

;;; The mask of the lanes in which a comparison holds. The third operand is LLVM's number for the predicate.

(macro (by-bit n if-set if-clear) (select (ne (and ?predicate (<< 1 {n})) 0) {if-set} {if-clear}))
(macro (lanes-where condition) (zext:w (ballot:{WAVE} {condition})))
(for name (icmp fcmp)
  (operator amdgcn.{name} (a a 32) b anchored uniform (intrinsic llvm.amdgcn.{name})))
;; The predicates count from 32: eq, ne, ugt, uge, ult, ule, sgt, sge, slt, sle.
(derived icmp (amdgcn.icmp:w ?x ?y ?predicate)
  (lanes-where
    (by-bit 3 (by-bit 0 (sle ?x ?y) (slt ?x ?y))
      (by-bit 2 (by-bit 1 (by-bit 0 (sle ?y ?x) (slt ?y ?x)) (by-bit 0 (ule ?x ?y) (ult ?x ?y)))
                (by-bit 1 (by-bit 0 (ule ?y ?x) (ult ?y ?x)) (by-bit 0 (ne ?x ?y) (eq ?x ?y))))))
  (if (>= w {WAVE})))
;; Bits 0 to 3 of the predicate stand for equal, greater, less and unordered.
(derived fcmp (amdgcn.fcmp:w ?x ?y ?predicate)
  (lanes-where
    (by-bit 3
      (by-bit 2 (by-bit 1 (by-bit 0 1 (fune ?x ?y)) (by-bit 0 (fule ?x ?y) (fult ?x ?y)))
                (by-bit 1 (by-bit 0 (fule ?y ?x) (fult ?y ?x)) (by-bit 0 (fueq ?x ?y) (funo ?x ?y))))
      (by-bit 2 (by-bit 1 (by-bit 0 (ford ?x ?y) (fone ?x ?y)) (by-bit 0 (fole ?x ?y) (folt ?x ?y)))
                (by-bit 1 (by-bit 0 (fole ?y ?x) (folt ?y ?x)) (by-bit 0 (foeq ?x ?y) 0)))))
  (if (>= w {WAVE})))
