(version 1)

;;; Operators that the generic ones cannot express, or that stand for an intrinsic.
;;; Those with no `meaning` here read other lanes or memory, or have a model in src/arch/amdgpu/models.rs.

;;; Floats.

(denormals f32-denormals 32)
(denormals f64-f16-denormals 16 64)

;; Approximations, good to 1 ulp. At 32 bits they flush denormals in every mode.
;; exp2 and log2 are base 2; sin and cos take an angle in turns, so that 1.0 is 2 pi.
(for (name intrinsic) ((rcp rcp) (rsq rsq) (sqrt sqrt) (exp2 exp2) (log2 log) (sin sin) (cos cos))
  (operator amdgcn.{name} (a) a quiet (intrinsic llvm.amdgcn.{intrinsic})))
(operator amdgcn.rcp.iflag (32) 32 quiet)

;; x - floor x, capped below 1.
(operator amdgcn.fract (a) a quiet (intrinsic llvm.amdgcn.fract))
(for (w below-1) ((16 0x3bff) (32 0x3f7fffff) (64 0x3fefffffffffffff))
  (meaning fract (amdgcn.fract:{w} ?x) => (fminimum (fsub ?x (ffloor ?x)) {below-1})))
(operator amdgcn.trig.preop (64 32) 64 (intrinsic llvm.amdgcn.trig.preop))

;; The hardware's minimum and maximum. If one operand is a quiet NaN the result is the other, and -0 is less than +0.
;; In IEEE mode, which gfx12 lacks, a signalling NaN gives a NaN. LLVM's minnum and maxnum allow that, unlike
;; minimumnum and maximumnum.
(operator amdgcn.fmin (a a) a commutative quiet (intrinsic G_FMINNUM))
(operator amdgcn.fmax (a a) a commutative quiet (intrinsic G_FMAXNUM))
(for (op number) ((fmin fminnum) (fmax fmaxnum))
  (unless gfx12-plus
    (meaning {op} (amdgcn.{op} ?x ?y) => (select (or (fclass ?x 1) (fclass ?y 1)) (fminimum ?x ?y) ({number} ?x ?y))
      (if (mode ieee))))
  (meaning {op} (amdgcn.{op} ?x ?y) => ({number} ?x ?y)))
;; The median, or the minimum of all three if one is a NaN.
(operator amdgcn.fmed3 (a a a) a (floats 1) (intrinsic llvm.amdgcn.fmed3))
(meaning fmed3 (amdgcn.fmed3 ?x ?y ?z)
  => (select (or (funo ?x ?y) (funo ?z ?z))
       (amdgcn.fmin (amdgcn.fmin ?x ?y) ?z)
       (let ((?most (fmaxnum (fmaxnum ?x ?y) ?z)))
         (select (foeq ?most ?x) (fmaxnum ?y ?z) (select (foeq ?most ?y) (fmaxnum ?x ?z) (fmaxnum ?x ?y))))))
;; Clamps to [+0, 1]. In the mode dx10-clamp, a NaN gives +0.
(operator amdgcn.clamp (a) a quiet)
(for w (16 32 64)
  (meaning clamp (amdgcn.clamp:{w} ?x) => (fminnum (fmaxnum ?x 0) 1.0) (if (mode dx10-clamp)))
  (meaning clamp (amdgcn.clamp:{w} ?x) => (fminimum (fmaximum ?x 0) 1.0)))

;; The steps of a division. The first two take the denominator, then the numerator.
(operator amdgcn.div.scale.denominator (a a) a (floats 1))
(operator amdgcn.div.scale.numerator (a a) a (floats 1))
(operator amdgcn.div.scale.flag (a a) 1)
(operator amdgcn.div.fmas (a a a 1) a commutative quiet (intrinsic llvm.amdgcn.div.fmas))
(operator amdgcn.div.scale (a a 1) a (floats 1) (intrinsic llvm.amdgcn.div.scale))
(operator amdgcn.div.scale.second (a a 1) 1 (intrinsic llvm.amdgcn.div.scale/1))
(derived div.scale (amdgcn.div.scale ?n ?d ?which)
  (select ?which (amdgcn.div.scale.numerator ?d ?n) (amdgcn.div.scale.denominator ?d ?n)))
(derived div.scale.second (amdgcn.div.scale.second ?n ?d ?which) (amdgcn.div.scale.flag ?d ?n))
(operator amdgcn.div.fixup (a a a) a quiet (intrinsic llvm.amdgcn.div.fixup))

;; `div.refine` computes the quotient from the scaled operands and an estimate of 1 / d. Its steps are
;; `fma.unflushed`, which keeps denormals in any mode.
(operator amdgcn.fma.unflushed (32 32 32) 32 quiet)
(operator amdgcn.div.refine (32 32 32 1) 32 quiet)
(meaning div.refine (amdgcn.div.refine ?n ?d ?estimate ?flag)
  => (let ((?r (amdgcn.fma.unflushed (amdgcn.fma.unflushed (fneg ?d) ?estimate 1.0) ?estimate ?estimate))
           (?first (amdgcn.fma.unflushed ?n ?r 0x80000000))
           (?q (amdgcn.fma.unflushed (amdgcn.fma.unflushed (fneg ?d) ?first ?n) ?r ?first)))
       (amdgcn.div.fmas (amdgcn.fma.unflushed (fneg ?d) ?q ?n) ?r ?q ?flag)))

;; A huge denominator is scaled down, or its reciprocal would be flushed.
(operator amdgcn.fdiv.fast (32 32) 32 quiet (intrinsic llvm.amdgcn.fdiv.fast))
(derived fdiv.fast (amdgcn.fdiv.fast ?n ?d)
  (let ((?scale (select (folt 0x6f800000 (fabs ?d)) 0x2f800000 1.0)))
    (fmul ?scale (fmul ?n (amdgcn.rcp (fmul ?d ?scale))))))
(operator amdgcn.rsq.clamp (a) a quiet (intrinsic llvm.amdgcn.rsq.clamp))
(for (w largest) ((32 0x7f7fffff) (64 0x7fefffffffffffff))
  (derived rsq.clamp (amdgcn.rsq.clamp:{w} ?x) (amdgcn.fmax (amdgcn.fmin (amdgcn.rsq ?x) {largest}) (fneg {largest}))))

;; A multiply and an add that each round, and flush denormals in every mode.
(define DENORMAL 0x90)
(macro (flushed x) (let ((?exact {x})) (select (fclass ?exact {DENORMAL}) (and ?exact (sign-bit w)) ?exact)))
(operator amdgcn.fmad (a a a) a commutative quiet (intrinsic llvm.amdgcn.fmad.ftz))
(meaning fmad (amdgcn.fmad:w ?x ?y ?z) => (flushed (fadd (flushed (fmul (flushed ?x) (flushed ?y))) (flushed ?z))))
;; The meaning of V_FMA_MIX. If that were plain `fma`, the instruction would be a tile for every fma. As it is, only
;; the tiles in rewrites/amdgpu/float-mixed.lisp select it, where a source or the result is an f16.
(operator amdgcn.fma.mix (32 32 32) 32 quiet)
(meaning fma.mix (amdgcn.fma.mix ?x ?y ?z) => (fma ?x ?y ?z))

;; exp2 with denormal results. `tiny` is 1 below -126, where the result is made 2^24 too large and then scaled down.
;; Otherwise it is 0.
(define SCALED_EXP2
  (let ((?tiny (amdgcn.clamp (fma ?x -131072.0 -16515072.0))))
    (fmul (amdgcn.exp2 (fma ?tiny 24.0 ?x)) (fma ?tiny 0xbf7fffff 1.0))))
(operator amdgcn.exp2.denormal (32) 32 quiet)
(meaning exp2.denormal (amdgcn.exp2.denormal ?x) => {SCALED_EXP2})

;; What a NaN gives is not known, and no rule depends on it.
(operator amdgcn.floor-to-integer (32) 32)
(meaning floor-to-integer (amdgcn.floor-to-integer ?x) => (select (funo ?x ?x) 0x7fffffff (fptosi.sat (ffloor ?x))))

;;; Integers.

;; Leading zeros, trailing zeros, and leading bits that equal the sign; -1 if no bit differs.
(operator amdgcn.ffbh (32) 32)
(operator amdgcn.ffbl (32) 32)
(operator amdgcn.sffbh (32) 32 (intrinsic llvm.amdgcn.sffbh))
(meaning ffbh (amdgcn.ffbh ?x) => (select (eq ?x 0) -1 (ctlz ?x)))
(meaning ffbl (amdgcn.ffbl ?x) => (select (eq ?x 0) -1 (cttz ?x)))
;; The count over two words, starting in `near`. The `or` adds 32 to the count of the far word, and leaves -1 as it is.
(macro (find-in-two find near far) (umin ({find} {near}) (or ({find} {far}) 32)))
(for (name term) ((ffbh (find-in-two amdgcn.ffbh (hi ?x) (lo ?x))) (ffbl (find-in-two amdgcn.ffbl (lo ?x) (hi ?x)))
                  (ctpop (add (ctpop (lo ?x)) (ctpop (hi ?x)))))
  (operator amdgcn.{name}64 (64) 32)
  (meaning {name}64 (amdgcn.{name}64 ?x) => {term}))
(meaning sffbh (amdgcn.sffbh ?x) => (amdgcn.ffbh (xor ?x (ashr ?x 31))))

;; The low word of the product of the operands' low 24 bits.
(operator amdgcn.umul24 (32 32) 32 commutative)
(operator amdgcn.smul24 (32 32) 32 commutative)
(meaning umul24 (amdgcn.umul24 ?x ?y) => (mul (and ?x 0xffffff) (and ?y 0xffffff)))
(meaning smul24 (amdgcn.smul24 ?x ?y) => (mul (sext-inreg ?x 24) (sext-inreg ?y 24)))

;; The 32-bit product of two 16-bit values.
(for (name extend) ((umul16 zext) (smul16 sext))
  (operator amdgcn.{name} (16 16) 32 commutative)
  (meaning {name} (amdgcn.{name} ?x ?y) => (mul ({extend} ?x) ({extend} ?y))))
;; A 64-bit product that is not split into words at import, so that S_MUL_U64 can still match it.
(operator amdgcn.mul64 (64 64) 64 commutative)
(meaning mul64 (amdgcn.mul64 ?x ?y) => (mul ?x ?y))
(for (name op cut bits) ((mulhi.u24 umulh and 0xffffff) (mulhi.i24 smulh sext-inreg 24))
  (operator amdgcn.{name} (32 32) 32 (intrinsic llvm.amdgcn.{name}))
  (derived {name} (amdgcn.{name} ?x ?y) ({op} ({cut} ?x {bits}) ({cut} ?y {bits}))))

;; The offset and the width of a field count modulo the width of the value.
(macro (unsigned-field x at bits) (and (lshr {x} {at}) (not (shl -1 {bits}))))
(macro (signed-field x at bits w)
  (select (eq (and {bits} (- {w} 1)) 0) 0 (ashr (shl (ashr {x} {at}) (neg {bits})) (neg {bits}))))
(operator amdgcn.ubfe (a 32 32) a (intrinsic llvm.amdgcn.ubfe))
(operator amdgcn.sbfe (a 32 32) a (intrinsic llvm.amdgcn.sbfe))
(derived ubfe (amdgcn.ubfe:w ?x ?at ?bits) (unsigned-field ?x ?at ?bits) (if (= w 32 64)))
(derived sbfe (amdgcn.sbfe:w ?x ?at ?bits) (signed-field ?x ?at ?bits w) (if (= w 32 64)))

;; Byte i of the third operand picks byte i of the result from the other two: 0 to 7 a byte,
;; 8 to 11 the sign of a half, 12 zeros, and more than that ones.
(operator amdgcn.perm (32 32 32) 32 (intrinsic llvm.amdgcn.perm))
(macro (picked-byte bytes selectors at)
  (let ((?pick (and (lshr {selectors} {at}) 255)))
    (select (ult ?pick 8) (trunc:8 (lshr {bytes} (shl ?pick 3)))
      (select (ult ?pick 12) (sext (trunc:1 (lshr {bytes} (add (shl ?pick 4) 15))))
        (sext (ne ?pick 12))))))
(meaning perm (amdgcn.perm ?high ?low ?picks)
  => (let ((?bytes (concat ?low ?high)))
       (concat (concat (picked-byte ?bytes ?picks 0) (picked-byte ?bytes ?picks 8))
               (concat (picked-byte ?bytes ?picks 16) (picked-byte ?bytes ?picks 24)))))

;; `fclass` with a 16-bit set of classes.
(operator amdgcn.class.half (16 16) 1)
(meaning class.half (amdgcn.class.half ?x ?classes) => (fclass ?x (zext ?classes)))

;; `fshr` by the low bits of a 16-bit amount.
(operator amdgcn.alignbit (32 32 16) 32)
(meaning alignbit (amdgcn.alignbit ?x ?y ?n) => (fshr ?x ?y (zext ?n)))
(operator amdgcn.alignbyte (32 32 a) 32 (intrinsic llvm.amdgcn.alignbyte))
(meaning alignbyte (amdgcn.alignbyte ?x ?y ?n:w) => (fshr ?x ?y (shl (zext ?n) 3)) (if (= w 16 32)))

;; The next state of a linear-feedback shift register.
(when gfx950-insts
  (operator amdgcn.prng (32) 32 (intrinsic llvm.amdgcn.prng.b32))
  (meaning prng (amdgcn.prng ?x) => (xor (shl ?x 1) (and (ashr ?x 31) 197))))

;;; Memory and other lanes.

;; Compare and swap, with the new value in the low half of the data and the expected one above it.
(operator amdgcn.cmpswap (a b 127) c anchored divergent)
(meaning cmpswap (amdgcn.cmpswap:w ?data ?p ?m) => (atomic.cmpxchg:w (hi ?data) (lo ?data) ?p ?m))
;; Float atomics beyond the generic sum. The checkers find the arithmetic of `atomic.OP` by the name OP.
(for (op opcode) ((fminnum FMIN) (fmaxnum FMAX) (packed.fadd FADD.packed) (bf16.packed.fadd FADD_BF16.packed))
  (operator atomic.{op} (a b 127) a anchored divergent (intrinsic G_ATOMICRMW_{opcode})))

(operator amdgcn.readfirstlane (a) a anchored uniform bitwise (intrinsic llvm.amdgcn.readfirstlane))
(operator amdgcn.readlane (a 32) a anchored uniform bitwise (intrinsic llvm.amdgcn.readlane))
(operator amdgcn.writelane (a 32 a) a anchored divergent bitwise (intrinsic llvm.amdgcn.writelane))
(operator amdgcn.mbcnt.lo (32 32) 32 divergent (intrinsic llvm.amdgcn.mbcnt.lo))
(operator amdgcn.mbcnt.hi (32 32) 32 divergent (intrinsic llvm.amdgcn.mbcnt.hi))
;; The mask, with the active lanes added for which the condition holds.
(operator amdgcn.if.break (1 a) a anchored uniform wave (intrinsic llvm.amdgcn.if.break))
(meaning if.break (amdgcn.if.break ?c ?m) => (or ?m (ballot ?c)))

;;; These exist only for import: an `expand` rule replaces each at once.

(operator amdgcn.ballot (1) a anchored uniform (intrinsic llvm.amdgcn.ballot))
(operator amdgcn.mul.u24 (32 32) a (intrinsic llvm.amdgcn.mul.u24))
(operator amdgcn.mul.i24 (32 32) a (intrinsic llvm.amdgcn.mul.i24))
(operator amdgcn.frexp.mant (a) a (floats 1) (intrinsic llvm.amdgcn.frexp.mant))
(operator amdgcn.frexp.exp (a) b (intrinsic llvm.amdgcn.frexp.exp))
(operator amdgcn.class (a 32) 1 (intrinsic llvm.amdgcn.class))
(operator amdgcn.flat-to-segment (64) 32)
(operator amdgcn.segment-to-flat (32 32) 64)

(meaning ballot (amdgcn.ballot:w ?c) => (zext:w (ballot:{WAVE} ?c)) (if (>= w {WAVE})))
(meaning mul.u24 (amdgcn.mul.u24:w ?x ?y) => (trunc:w (umul.wide (and ?x 0xffffff) (and ?y 0xffffff))) (if (<= w 64)))
(meaning mul.i24 (amdgcn.mul.i24:w ?x ?y) => (trunc:w (smul.wide (sext-inreg ?x 24) (sext-inreg ?y 24))) (if (<= w 64)))
(meaning frexp.mant (amdgcn.frexp.mant ?x) => (frexp.mant ?x))
(meaning frexp.exp (amdgcn.frexp.exp:w ?x) => (frexp.exp:w ?x))
(meaning class (amdgcn.class ?x ?classes) => (fclass ?x ?classes))
(meaning flat-to-segment (amdgcn.flat-to-segment ?p) => (select (eq ?p 0) -1 (lo ?p)))
(meaning segment-to-flat (amdgcn.segment-to-flat ?p ?aperture) => (select (eq ?p -1) 0 (concat ?p ?aperture)))

;; A buffer resource: 48 bits of address, the stride, the size and the flags.
(operator amdgcn.buffer.resource (64 16 64 32) 128 (intrinsic llvm.amdgcn.make.buffer.rsrc))
(define BUFFER_RESOURCE (concat (concat (lo ?base) (concat (extract:16 ?base 32) ?stride)) (concat (lo ?size) ?flags)))
(meaning buffer.resource (amdgcn.buffer.resource ?base ?stride ?size ?flags) => {BUFFER_RESOURCE})

;; base + offset, where both the base and the sum point into the same object. Flat and scratch instructions check the
;; base before they add their offset, so only such a sum can fold into them.
(operator amdgcn.inside (a a) a)
(meaning inside (amdgcn.inside ?p ?offset) => (add ?p ?offset))

;; A sum of an address and a constant that stays apart from further constants, so that several accesses can share it.
(operator amdgcn.rebased (a a) a)
(meaning rebased (amdgcn.rebased ?p ?offset) => (add ?p ?offset))
