(version 1)

;;; Operators on the halves, bytes or nibbles of a register.

;; The operation on each half of the operands.
(for (name op traits)
     ((for op (add mul smin smax umin umax uaddsat saddsat) ({op} {op} commutative))
      (for op (sub usubsat ssubsat shl lshr ashr) ({op} {op} (floats 0))))
  (operator packed.{name} (32 32) 32 {traits})
  (meaning packed.{name} (packed.{name} ?x ?y) => (concat ({op} (lo ?x) (lo ?y)) ({op} (hi ?x) (hi ?y)))))
(for (name op) ((fadd fadd) (fmul fmul) (fmin amdgcn.fmin) (fmax amdgcn.fmax) (fminimum fminimum) (fmaximum fmaximum))
  (operator packed.{name} (a a) a commutative (floats 2))
  (meaning packed.{name} (packed.{name} ?x ?y) => (concat ({op} (lo ?x) (lo ?y)) ({op} (hi ?x) (hi ?y)))))
(operator packed.fma (a a a) a commutative (floats 2))
(meaning packed.fma (packed.fma ?x ?y ?z) => (concat (fma (lo ?x) (lo ?y) (lo ?z)) (fma (hi ?x) (hi ?y) (hi ?z))))
(operator packed.fneg (a) a)
(meaning packed.fneg (packed.fneg ?x) => (concat (fneg (lo ?x)) (fneg (hi ?x))))
;; x in both words. A `concat` of two constants would be folded into one, and this is not.
(operator packed.twice (32) 64)
(meaning packed.twice (packed.twice ?x) => (concat ?x ?x))
;; The high word of x in both. `hi` of a part of a wider value would become a part of that value, and this does not.
(operator packed.high-twice (64) 64)
(meaning packed.high-twice (packed.high-twice ?x) => (concat (hi ?x) (hi ?x)))

;; The operation on each byte.
(macro (on-byte op at) ({op} (extract:8 ?x {at}) (extract:8 ?y {at})))
(for op (and or xor add sub mul umin umax smin smax uaddsat usubsat saddsat ssubsat shl lshr ashr)
  (operator bytes.{op} (32 32) 32)
  (meaning bytes.{op} (bytes.{op} ?x ?y)
    => (concat (concat (on-byte {op} 0) (on-byte {op} 8)) (concat (on-byte {op} 16) (on-byte {op} 24)))))

(macro (clamped-to-byte x) (trunc:8 (smin (smax {x} 0) 255)))
(operator amdgcn.sat.pk.u8 (32) 16)
(meaning sat.pk.u8 (amdgcn.sat.pk.u8 ?x) => (concat (clamped-to-byte (lo ?x)) (clamped-to-byte (hi ?x))))

;;; Sums of absolute differences (SAD), added to the third operand.
;;; The masked ones skip the bytes of y that are 0.

(macro (distance x y bits at)
  (let ((?a (zext:32 (extract:{bits} {x} {at}))) (?b (zext:32 (extract:{bits} {y} {at}))))
    (sub (umax ?a ?b) (umin ?a ?b))))
(macro (masked-distance x y bits at) (select (eq (extract:{bits} {y} {at}) 0) 0 (distance {x} {y} {bits} {at})))
(macro (sum-of-four sum a b c d) (add (add (add (add {sum} {a}) {b}) {c}) {d}))

(for name (sad.u8 msad.u8 sad.hi.u8 sad.u16)
  (operator amdgcn.{name} (32 32 32) 32 (unless (= {name} msad.u8) commutative) (intrinsic llvm.amdgcn.{name})))
(for (name each) ((sad.u8 distance) (msad.u8 masked-distance))
  (meaning {name} (amdgcn.{name} ?x ?y ?z) => (sum-of-four ?z (for at (0 8 16 24) ({each} ?x ?y 8 {at})))))
(meaning sad.hi.u8 (amdgcn.sad.hi.u8 ?x ?y ?z) => (add (shl (amdgcn.sad.u8 ?x ?y 0) 16) ?z))
(meaning sad.u16 (amdgcn.sad.u16 ?x ?y ?z) => (add (add ?z (distance ?x ?y 16 0)) (distance ?x ?y 16 16)))

;; Four SADs of y with a window of four bytes of x, which moves up by one byte each time.
(macro (window op bits n)
  (trunc:{bits} (amdgcn.{op} (extract:32 ?x (* 8 {n})) ?y (zext (extract:{bits} ?z (* {bits} {n}))))))
(for (name op bits w) ((qsad.pk.u16.u8 sad.u8 16 64) (mqsad.pk.u16.u8 msad.u8 16 64) (mqsad.u32.u8 msad.u8 32 128))
  (operator amdgcn.{name} (64 32 {w}) {w} (intrinsic llvm.amdgcn.{name}))
  (meaning {name} (amdgcn.{name} ?x ?y ?z)
    => (concat (concat (window {op} {bits} 0) (window {op} {bits} 1))
               (concat (window {op} {bits} 2) (window {op} {bits} 3)))))

;; The average of each pair of bytes, rounded up where that byte of z is odd.
(macro (mean at) (trunc:8 (lshr (addc (zext:16 (extract:8 ?x {at})) (zext (extract:8 ?y {at})) (extract:1 ?z {at})) 1)))
(operator amdgcn.lerp (32 32 32) 32 commutative (intrinsic llvm.amdgcn.lerp))
(meaning lerp (amdgcn.lerp ?x ?y ?z) => (concat (concat (mean 0) (mean 8)) (concat (mean 16) (mean 24))))

;;; Dot products, added to the third operand. In the fourth operand, ?how, bit 0 says that x is signed, bit 1 that y
;;; is, and bit 2 that the sum saturates. It saturates as an unsigned number only if x and y are both unsigned.

(macro (element x bits at is-signed)
  (let ((?part (extract:{bits} {x} {at}))) (select (extract:1 ?how {is-signed}) (sext:64 ?part) (zext ?part))))
(macro (product bits at) (mul (element ?x {bits} {at} 0) (element ?y {bits} {at} 1)))
(macro (sum-of-two sum a b) (add (add {sum} {a}) {b}))
(for (count sum)
     ((2 (sum-of-two ?addend (product 16 0) (product 16 16)))
      (4 (sum-of-four ?addend (for at (0 8 16 24) (product 8 {at}))))
      (8 (sum-of-four (sum-of-four ?addend (for at (0 4 8 12) (product 4 {at})))
           (for at (16 20 24 28) (product 4 {at})))))
  (when fused
    (operator amdgcn.dot{count} (32 32 32 3) 32
      (unless (= {count} 2) (when gfx11-plus (intrinsic llvm.amdgcn.sudot{count}))))
    (meaning dot{count} (amdgcn.dot{count} ?x ?y ?z ?how)
      => (let ((?unsigned (eq ?how 4)) (?addend (select ?unsigned (zext:64 ?z) (sext ?z))) (?sum {sum}))
           (lo (select (extract:1 ?how 2)
                 (select ?unsigned (umin ?sum 0xffffffff) (smin (smax ?sum -0x80000000) 0x7fffffff))
                 ?sum))))
    (for (sign bits) ((u 0) (s 3))
      (operator amdgcn.{sign}dot{count} (32 32 32 1) 32 (intrinsic llvm.amdgcn.{sign}dot{count}))
      (derived {sign}dot{count} (amdgcn.{sign}dot{count} ?x ?y ?z ?clamp)
        (amdgcn.dot{count} ?x ?y ?z (select ?clamp (+ 4 {bits}) {bits}))))))

;; How these round is not documented. They are selected only for their intrinsics.
(macro (two-products widen sum)
  (fma ({widen} (hi ?x)) ({widen} (hi ?y)) (fma ({widen} (lo ?x)) ({widen} (lo ?y)) {sum})))
(macro (bfloat-as-float x) (concat 0:16 {x}))
(for (name widen alike) ((fdot2 fpext:32 fdot2) (fdot2.f32.bf16 bfloat-as-float fdot2c.f32.bf16))
  (operator amdgcn.{name} (32 32 32 1) 32 quiet (intrinsic llvm.amdgcn.{name} llvm.amdgcn.{alike}))
  (meaning {name} (amdgcn.{name} ?x ?y ?z ?clamp)
    => (let ((?sum (two-products {widen} ?z))) (select ?clamp (amdgcn.clamp ?sum) ?sum))))
(operator amdgcn.fdot2.f16.f16 (32 32 16) 16 quiet (intrinsic llvm.amdgcn.fdot2.f16.f16))
(meaning fdot2.f16.f16 (amdgcn.fdot2.f16.f16 ?x ?y ?z) => (fptrunc (two-products fpext:32 (fpext ?z))))

(operator packed.clamp (32) 32 (floats 2))
(meaning packed.clamp (packed.clamp ?x) => (concat (amdgcn.clamp (lo ?x)) (amdgcn.clamp (hi ?x))))

;; Dot products of four 8-bit floats. They have models.
(for types ((when dot11-insts fp8.fp8 fp8.bf8 bf8.fp8 bf8.bf8))
  (operator amdgcn.dot4.f32.{types} (32 32 32) 32 quiet (intrinsic llvm.amdgcn.dot4.f32.{types})))

;; Two words, shifted right and saturated to a byte each.
(for (type least most) ((when gfx950-insts (i8 -128 127) (u8 0 255)))
  (operator amdgcn.ashr.pk.{type} (32 32 32) 16 (intrinsic llvm.amdgcn.ashr.pk.{type}.i32))
  (meaning ashr.pk.{type} (amdgcn.ashr.pk.{type} ?x ?y ?n)
    => (concat (for word (?x ?y) (trunc:8 (smin (smax (ashr {word} ?n) {least}) {most}))))))

;; From a float to a 16-bit integer. It saturates, and a NaN gives 0.
(for op ((when gfx11-plus fptosi fptoui))
  (operator amdgcn.{op}.half (32) 16)
  (meaning {op}.half (amdgcn.{op}.half ?x) => ({op}.sat ?x)))
