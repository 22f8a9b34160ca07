(version 1)

;; Operators that the generic ones cannot express, or that stand for an intrinsic.

;; Approximations, good to 1 ulp. At 32 bits they flush denormals in every mode.
;; exp2 and log2 are base 2; sin and cos take turns.
(for (name intrinsic) ((rcp rcp) (rsq rsq) (sqrt sqrt) (exp2 exp2) (log2 log) (sin sin) (cos cos))
  (operator amdgcn.{name} (a) a quiet (intrinsic llvm.amdgcn.{intrinsic})))
(operator amdgcn.rcp.iflag (32) 32 quiet)

;; x - floor x, capped below 1.
(operator amdgcn.fract (a) a quiet (intrinsic llvm.amdgcn.fract))
(operator amdgcn.trig.preop (64 32) 64 (intrinsic llvm.amdgcn.trig.preop))

;; A number beats a quiet NaN, and -0 is below +0. In IEEE mode a signalling NaN gives a NaN.
(operator amdgcn.fmin (a a) a commutative quiet)
(operator amdgcn.fmax (a a) a commutative quiet)
;; The median, or the minimum of all three if one is a NaN.
(operator amdgcn.fmed3 (a a a) a (intrinsic llvm.amdgcn.fmed3))
;; To [+0, 1]; a NaN gives +0 in the mode dx10-clamp.
(operator amdgcn.clamp (a) a quiet)

;; The steps of a division. The first two take the denominator, then the numerator.
(operator amdgcn.div.scale.denominator (a a) a)
(operator amdgcn.div.scale.numerator (a a) a)
(operator amdgcn.div.scale.flag (a a) 1)
(operator amdgcn.div.fmas (a a a 1) a quiet (intrinsic llvm.amdgcn.div.fmas))
(operator amdgcn.div.fixup (a a a) a quiet (intrinsic llvm.amdgcn.div.fixup))

;; Leading zeros, trailing zeros, and leading bits that equal the sign; -1 if no bit differs.
(operator amdgcn.ffbh (32) 32)
(operator amdgcn.ffbl (32) 32)
(operator amdgcn.sffbh (32) 32 (intrinsic llvm.amdgcn.sffbh))

;; The low word of the product of the operands' low 24 bits.
(operator amdgcn.umul24 (32 32) 32 commutative)
(operator amdgcn.smul24 (32 32) 32 commutative)

;; Byte i of the third operand picks byte i of the result from the other two.
(operator amdgcn.perm (32 32 32) 32 (intrinsic llvm.amdgcn.perm))

;; `fshr` by the low bits of a 16-bit amount.
(operator amdgcn.alignbit (32 32 16) 32)

;; The operation on each half of the operands.
(for op (add mul smin smax umin umax fadd fmul fmin fmax)
  (operator packed.{op} (a a) a commutative))
(operator packed.sub (a a) a)
(operator packed.fma (a a a) a commutative)

;; Compare and swap, with the new value in the low half of the data and the expected one above it.
(operator amdgcn.cmpswap (a b 127) c anchored divergent)

(operator amdgcn.readfirstlane (a) a anchored uniform (intrinsic llvm.amdgcn.readfirstlane))
(operator amdgcn.readlane (a 32) a anchored uniform (intrinsic llvm.amdgcn.readlane))
(operator amdgcn.writelane (a 32 a) a anchored divergent (intrinsic llvm.amdgcn.writelane))
(operator amdgcn.mbcnt.lo (32 32) 32 divergent (intrinsic llvm.amdgcn.mbcnt.lo))
(operator amdgcn.mbcnt.hi (32 32) 32 divergent (intrinsic llvm.amdgcn.mbcnt.hi))
;; The mask, with the active lanes added for which the condition holds.
(operator amdgcn.if.break (1 a) a anchored uniform wave (intrinsic llvm.amdgcn.if.break))

;; These are only imported; rules turn each into other operators at once.
(operator amdgcn.ballot (1) a anchored uniform (intrinsic llvm.amdgcn.ballot))
(operator amdgcn.mul.u24 (32 32) a (intrinsic llvm.amdgcn.mul.u24))
(operator amdgcn.mul.i24 (32 32) a (intrinsic llvm.amdgcn.mul.i24))
(operator amdgcn.frexp.mant (a) a (intrinsic llvm.amdgcn.frexp.mant))
(operator amdgcn.frexp.exp (a) b (intrinsic llvm.amdgcn.frexp.exp))
(operator amdgcn.class (a 32) 1 (intrinsic llvm.amdgcn.class))
(operator amdgcn.flat-to-segment (64) 32)
(operator amdgcn.segment-to-flat (32 32) 64)
