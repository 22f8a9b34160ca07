(version 1)

;;; The opcodes that llc's combiners, legalizer and register bank selection introduce. MIR straight from the IR
;;; translator has none of them, so these rules fire only on MIR from a later stage.

;;; Integers.

;; Bit-field extracts. They assume that the field lies inside the value and has at least one bit.
(operator late.ubfx (a 32 32) a (intrinsic G_UBFX))
(operator late.sbfx (a 32 32) a (intrinsic G_SBFX))
(derived late.ubfx (late.ubfx:w ?x ?at ?bits) (and (lshr ?x ?at) (lshr -1 (neg ?bits))) (if (= w 32 64)))
(derived late.sbfx (late.sbfx:w ?x ?at ?bits) (ashr (shl ?x (neg (add ?at ?bits))) (neg ?bits)) (if (= w 32 64)))

;; The same with the offset in the low half of one operand, and the width in its high half.
(for (name op opcodes)
     ((ubfe late.ubfx (intrinsic S_BFE_U32 S_BFE_U64)) (sbfe late.sbfx (intrinsic S_BFE_I32 S_BFE_I64)))
  (operator late.{name} (a 32) a {opcodes})
  (derived late.{name} (late.{name}:w ?x ?field)
    (let ((?at (and ?field (- w 1))) (?bits (umin (and (lshr ?field 16) 127) (sub w ?at))))
      (select (eq ?bits 0) 0 ({op} ?x ?at ?bits)))
    (if (= w 32 64))))

(for (name opcode count) ((ffbh G_AMDGPU_FFBH_U32 ctlz) (ffbl G_AMDGPU_FFBL_B32 cttz))
  (operator late.{name} (a) 32 (intrinsic {opcode}))
  (derived late.{name} (late.{name} ?x:32) (amdgcn.{name} ?x))
  (derived late.{name}-64 (late.{name} ?x:64) (select (eq ?x 0) -1 (lo ({count} ?x)))))

(for (name opcode least most) ((smed3 G_AMDGPU_SMED3 smin smax) (umed3 G_AMDGPU_UMED3 umin umax))
  (operator late.{name} (a a a) a (intrinsic {opcode}))
  (derived late.{name} (late.{name} ?x ?y ?z) ({most} ({least} ?x ({most} ?y ?z)) ({least} ?y ?z))))

(operator late.pack-saturated (32 32) 32 (intrinsic G_AMDGPU_CVT_PK_I16_I32))
(macro (saturated-half x) (trunc:16 (smin (smax {x} -32768) 32767)))
(derived late.pack-saturated (late.pack-saturated ?x ?y) (concat (saturated-half ?x) (saturated-half ?y)))

;; The second result is bit 64 of the sum.
(for (sign suffix extend top) ((u U64_U32 zext (carry ?product ?z))
                               (s I64_I32 sext (xor (slt (xor ?product ?z) 0) (carry ?product ?z))))
  (operator late.{sign}mad (32 32 64) 64 (intrinsic G_AMDGPU_MAD_{suffix}))
  (operator late.{sign}mad.top (32 32 64) 1 (intrinsic G_AMDGPU_MAD_{suffix}/1))
  (derived late.{sign}mad (late.{sign}mad ?x ?y ?z) (add (mul ({extend}:64 ?x) ({extend} ?y)) ?z))
  (derived late.{sign}mad.top (late.{sign}mad.top ?x ?y ?z)
    (let ((?product (mul ({extend}:64 ?x) ({extend} ?y)))) {top}))
  (operator late.{sign}mul (64 64) 64 (intrinsic G_AMDGPU_S_MUL_{suffix}))
  (derived late.{sign}mul (late.{sign}mul ?x ?y) (mul ({extend}:64 (lo ?x)) ({extend} (lo ?y)))))

(operator late.mul64 (64 64) 64 (intrinsic S_MUL_U64))
(derived late.mul64 (late.mul64 ?x ?y) (mul ?x ?y))

(operator late.sadde (a a 1) a (intrinsic G_SADDE))
(operator late.ssube (a a 1) a (intrinsic G_SSUBE))
(operator late.sadde.overflow (a a 1) 1 (intrinsic G_SADDE/1))
(operator late.ssube.overflow (a a 1) 1 (intrinsic G_SSUBE/1))
(derived late.sadde (late.sadde ?x ?y ?c) (addc ?x ?y ?c))
(derived late.ssube (late.ssube ?x ?y ?c) (subb ?x ?y ?c))
(derived late.sadde.overflow (late.sadde.overflow ?x ?y ?c) (slt (and (not (xor ?x ?y)) (xor ?x (addc ?x ?y ?c))) 0))
(derived late.ssube.overflow (late.ssube.overflow ?x ?y ?c) (slt (and (xor ?x ?y) (xor ?x (subb ?x ?y ?c))) 0))

;;; Floats.

(for (name opcode) ((fmin G_FMINNUM_IEEE) (fmax G_FMAXNUM_IEEE))
  (operator late.{name} (a a) a quiet (intrinsic {opcode}))
  (derived late.{name} (late.{name} ?x ?y) (amdgcn.{name} ?x ?y)))

(operator late.fmad (a a a) a quiet (intrinsic G_FMAD))
(derived late.fmad (late.fmad ?x ?y ?z) (fadd (fmul ?x ?y) ?z))

(operator late.fmed3 (a a a) a (floats 1) (intrinsic G_AMDGPU_FMED3))
(derived late.fmed3 (late.fmed3 ?x ?y ?z) (amdgcn.fmed3 ?x ?y ?z))

;; Only floats of 32 bits have an instruction that clamps.
(operator late.clamp (a) a quiet (intrinsic G_AMDGPU_CLAMP))
(derived late.clamp (late.clamp:32 ?x) (amdgcn.clamp ?x))
(for w (16 64)
  (derived late.clamp-to-zero (late.clamp:{w} ?x) (fminnum (fmaxnum ?x 0) 1.0) (if (mode dx10-clamp)))
  (derived late.clamp-to-nan (late.clamp:{w} ?x) (fminimum (fmaximum ?x 0) 1.0) (if (not (mode dx10-clamp)))))

(operator late.rcp.iflag (32) 32 quiet (intrinsic G_AMDGPU_RCP_IFLAG))
(derived late.rcp.iflag (late.rcp.iflag ?x) (amdgcn.rcp.iflag ?x))

(for (byte at) ((0 0) (1 8) (2 16) (3 24))
  (operator late.byte{byte} (32) 32 quiet (intrinsic G_AMDGPU_CVT_F32_UBYTE{byte}))
  (derived late.byte{byte} (late.byte{byte} ?x) (uitofp:32 (and (lshr ?x {at}) 255))))

;; llc's legalizer turns denormals on around the middle steps of a division, and eggsel renames those steps to the two
;; opcodes below when it reads the MIR. No instruction does one such step alone, so `late.div.refine` must match the
;; whole sequence.
(operator late.fma.unflushed (32 32 32) 32 quiet (intrinsic G_FMA_UNFLUSHED))
(operator late.fmul.unflushed (32 32) 32 quiet (intrinsic G_FMUL_UNFLUSHED))
(derived late.fma.unflushed (late.fma.unflushed ?x ?y ?z) (amdgcn.fma.unflushed ?x ?y ?z))
(derived late.fmul.unflushed (late.fmul.unflushed ?x ?y) (amdgcn.fma.unflushed ?x ?y 0x80000000))
(unless simulation
  (simplify late.div.refine
    (amdgcn.div.fmas:32
      (amdgcn.fma.unflushed (as ?minus-d (fneg ?d)) ?q ?n)
      (as ?r (amdgcn.fma.unflushed (amdgcn.fma.unflushed ?minus-d ?estimate 1.0) ?estimate ?estimate))
      (as ?q
        (amdgcn.fma.unflushed (amdgcn.fma.unflushed ?minus-d ?first ?n) ?r
          (as ?first (amdgcn.fma.unflushed ?n ?r 0x80000000))))
      ?flag)
    => (amdgcn.div.refine ?n ?d ?estimate ?flag)))
