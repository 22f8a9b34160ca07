(version 1)

;;; What the instructions compute beyond the generic operators. `.s` reads signed and `.u` unsigned.

(define DOUBLE (where (double (* 2 w))))
(macro (clamp.s x bits) (smin (smax {x} (- (sign-bit {bits}))) (mask (- {bits} 1))))
(macro (clamp.u x bits) (smin (smax {x} 0) (mask {bits})))

;;; Shifts. The amount is signed, and negative means left.

(operator shift.s (a 16) a)
(meaning shift.s (shift.s:w ?x ?n)
  => (select (slt ?n 0)
       (select (slt (- w) ?n) (shl ?x (zext (neg ?n))) 0)
       (ashr ?x (zext (umin ?n (- w 1)))))
  (if (>= w 16)))
(operator shift.u (a 16) a)
(meaning shift.u (shift.u:w ?x ?n)
  => (select (slt ?n 0) (shift.s ?x ?n) (select (slt ?n w) (lshr ?x (zext ?n)) 0))
  (if (>= w 16)))

;; LLVM's shifts by an amount that differs by lane. Out of range they are poison, and import picks this value.
(for (op hardware amount) ((shl shift.s (neg (trunc:16 ?n))) (lshr shift.u (trunc:16 ?n)) (ashr shift.s (trunc:16 ?n)))
  (operator {op}.open (a a) a)
  (meaning {op}.open ({op}.open:w ?x ?n) => ({hardware} ?x {amount}) (if (>= w 16))))

;; The same for scalars, whose shifts read seven bits of the amount.
(for (op hardware amount) ((shl shift.s (neg ?k)) (lshr shift.u ?k) (ashr shift.s ?k))
  (operator {op}.scalar (a 32) a)
  (meaning {op}.scalar ({op}.scalar:w ?x ?n) => (let ((?k (sext-inreg (lo ?n) 7))) ({hardware} ?x {amount}))
    (if (>= w 32))))

;; How many bits are set, as a word.
(operator count-ones (64) 32)
(meaning count-ones (count-ones ?x) => (add (ctpop (lo ?x)) (ctpop (hi ?x))))

;; A right shift that rounds to the nearest, with ties upwards. Adding the rounding constant does not wrap.
(for (sign extend right) ((s sext ashr) (u zext lshr))
  (operator round.{sign} (32 32) 32)
  (meaning round.{sign} (round.{sign} ?x ?n) => (lo ({right} (add ({extend}:64 ?x) (lshr (shl 1 ?n) 1)) ?n))))

;; A right shift that narrows a word to a halfword. `wrap` truncates and the others saturate. Their two letters say
;; whether the source and the result are signed or unsigned.
(operator narrow.wrap (32 16) 16)
(meaning narrow.wrap (narrow.wrap ?x ?n) => (lo (ashr ?x (zext (and ?n 15)))))
(for (signs extend shifted limited) ((ss sext shift.s (clamp.s ?y 16)) (su sext shift.s (clamp.u ?y 16))
                                     (uu zext shift.u (umin ?y 0xffff)))
  (operator narrow.{signs} (32 16) 16)
  (meaning narrow.{signs} (narrow.{signs} ?x ?n)
    => (let ((?y ({shifted} ({extend}:64 ?x) (smax ?n -32)))) (trunc:16 {limited})))
  (operator narrow.{signs}.round (32 16) 16)
  (meaning narrow.{signs}.round (narrow.{signs}.round ?x ?n)
    => (let ((?y (ashr (add ({shifted} ({extend}:64 ?x) (sub ?n 1)) 1) 1)))
         (select (slt 0 ?n) (trunc:16 {limited}) (narrow.{signs} ?x ?n)))))

(for (sign signs extend opcode) ((s ss sext G_SSHLSAT) (u uu zext G_USHLSAT))
  (operator shlsat.{sign} (a a) a (intrinsic {opcode}))
  (meaning shlsat.{sign} (shlsat.{sign}:16 ?x ?n) => (narrow.{signs} ({extend} ?x) (neg ?n))))

;;; Averages and differences, whose intermediate result needs one more bit.

(for (sign extend least most less floor ceiling difference)
     ((s sext smin smax slt G_SAVGFLOOR G_SAVGCEIL G_ABDS) (u zext umin umax ult G_UAVGFLOOR G_UAVGCEIL G_ABDU))
  (operator avg.{sign} (a a) a commutative (intrinsic {floor}))
  (meaning avg.{sign} (avg.{sign}:w ?x ?y) => (lo (ashr (add ({extend}:double ?x) ({extend} ?y)) 1)) {DOUBLE})
  (operator avg.{sign}.round (a a) a commutative (intrinsic {ceiling}))
  (meaning avg.{sign}.round (avg.{sign}.round:w ?x ?y)
    => (lo (ashr (add (add ({extend}:double ?x) ({extend} ?y)) 1) 1)) {DOUBLE})
  (operator navg.{sign} (a a) a)
  (meaning navg.{sign} (navg.{sign}:w ?x ?y) => (lo (ashr (sub ({extend}:double ?x) ({extend} ?y)) 1)) {DOUBLE})
  (operator absdiff.{sign} (a a) a commutative (intrinsic {difference}))
  (meaning absdiff.{sign} (absdiff.{sign} ?x ?y) => (sub ({most} ?x ?y) ({least} ?x ?y)))
  (operator greater.{sign} (a a) a)
  (meaning greater.{sign} (greater.{sign} ?x ?y) => (select ({less} ?y ?x) -1 0)))

;; Signed operands, and an unsigned result.
(for op (add sub)
  (operator {op}sat.su (a a) a)
  (meaning {op}sat.su ({op}sat.su:w ?x ?y) => (lo (clamp.u ({op} (sext:double ?x) (sext ?y)) w)) {DOUBLE}))

(operator abs.sat (a) a)
(meaning abs.sat (abs.sat:w ?x) => (umin (abs ?x) (mask (- w 1))))

(operator sumul.wide (16 16) 32)
(meaning sumul.wide (sumul.wide ?x ?y) => (mul (sext:32 ?x) (zext ?y)))

;; The top two bits pick one of four halfwords.
(operator lut4 (16 64) 16)
(meaning lut4 (lut4 ?x ?table) => (trunc:16 (lshr ?table (shl (zext:32 (lshr ?x 14)) 4))))

;;; `both.OP` is OP on each of the two halfwords of a pair.

(for op (add sub saddsat ssubsat uaddsat usubsat addsat.su subsat.su smin smax umin umax greater.s greater.u)
  (operator both.{op} (32 32) 32)
  (meaning both.{op} (both.{op} ?x ?y) => (concat ({op} (lo ?x) (lo ?y)) ({op} (hi ?x) (hi ?y)))))
(for op (abs abs.sat)
  (operator both.{op} (32) 32)
  (meaning both.{op} (both.{op} ?x) => (concat ({op} (lo ?x)) ({op} (hi ?x)))))

;; Each byte in a halfword of its own: at the bottom, or at the top.
(operator bytes.low (16) 32)
(meaning bytes.low (bytes.low ?x) => (concat (and ?x 0xff) (lshr ?x 8)))
(operator bytes.high (16) 32)
(meaning bytes.high (bytes.high ?x) => (concat (shl ?x 8) (and ?x 0xff00)))

;; A pair in memory is two blocks, the low register first. Each block has an access of its own.
(operator load.pair (127 32 127) 32 anchored divergent)
(meaning load.pair (load.pair ?low ?p ?high) => (concat (load:16 ?p ?low) (load:16 (add ?p 2048) ?high)))
(operator store.pair (32 127 32 127) 0 anchored)
(meaning store.pair (store.pair ?x ?low ?p ?high) => (seq (store (lo ?x) ?p ?low) (store (hi ?x) (add ?p 2048) ?high)))
