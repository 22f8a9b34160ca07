(version 1)

;;; Uniform values in the scalar unit, which has only words.

(macro (scalars x y) (and (uniform {x}) (uniform {y})))

(for (opcode op) ((A2_add add) (A2_sub sub) (M2_mpyi mul) (A2_and and) (A2_or or) (A2_xor xor))
  (tile narrow-{op} ({op}:16 ?x ?y) => (in r ({opcode} (in r ?x) (in r ?y)))))
(tile narrow-add-constant (add:16 ?x #c) => (in r (A2_addi (in r ?x) (signed #c))))
(tile narrow-and-constant (and:16 ?x #c) => (in r (A2_andir (in r ?x) (signed #c))))
(tile narrow-sub-from-constant (sub:16 #c ?x) => (in r (A2_subri (signed #c) (in r ?x))))
(tile narrow-shl (shl:16 ?x #n) => (in r (S2_asl_i_r (in r ?x) (& #n 15))))
(tile narrow-select (select:16 ?c ?x ?y) => (in r (C2_mux ?c (in r ?x) (in r ?y))))
(tile narrow-choice (select:16 ?c #yes #no) => (in r (C2_muxii ?c (signed #yes) (signed #no))))
(tile narrow-sext (sext-inreg:16 ?x 8) => (in r (A2_sxtb (in r ?x))))
(tile high-halfword (hi ?x:32) => (in r (S2_lsr_i_r ?x 16)))
(tile complement (not:32 ?x) => (A2_subri -1 ?x))
(tile byte-twice (concat ?x:8 ?x) => (in r (S2_vsplatrb ?x)))

(tile narrow-mul-by-constant (mul:16 ?x #c) => (in r (M2_mpysip (in r ?x) #c)))
(tile byte-to-word (sext:32 (sext-inreg:16 ?x 8)) => (A2_sxtb (in r ?x)))
(tile unsigned-byte-to-word (zext:32 (and:16 ?x #c)) => (A2_andir (in r ?x) #c))
(tile bit-field (and:32 (lshr ?x #n) #m) => (S2_extractu ?x (popcount #m) #n)
  (if (power-of-2 (+ #m 1)) (< #m 0xffffffff)))
(for (opcode bottom top) ((A2_sath -32768 32767) (A2_satub 0 255))
  (tile saturate (smax:32 (smin ?x {top}) {bottom}) => ({opcode} ?x)))

;; The amount is a signed number of seven bits.
(for (opcode op) ((S2_asr_r_r shift.s) (S2_lsr_r_r shift.u))
  (tile scalar-{op} ({op}:32 ?x ?n) => ({opcode} ?x ?n) (if (fits-signed ?n 7))))
(for (op name) ((shl asl) (lshr lsr) (ashr asr))
  (for (w suffix) ((32 r) (64 p))
    (tile scalar-{op} ({op}.scalar:{w} ?x ?n) => (S2_{name}_r_{suffix} ?x (in r ?n)))
    (tile scalar-{op}-in-range ({op}:{w} ?x ?n:32) => (S2_{name}_r_{suffix} ?x (in r ?n)) (if (< (umax ?n) {w})))))

(for (op extend) ((smin sext) (smax sext) (umin zext) (umax zext))
  (legalize scalar-{op} ({op}:16 ?x ?y) => (lo ({op} ({extend}:32 ?x) ({extend} ?y))) (if (scalars ?x ?y))))
(for (op extend) ((shift.s sext) (shift.u zext))
  (legalize scalar-{op} ({op}:16 ?x ?n) => (lo ({op} ({extend}:32 ?x) ?n)) (if (scalars ?x ?n))))
(for (op extend) ((eq zext) (ult zext) (slt sext))
  (legalize scalar-{op} ({op} ?x:16 ?y) => ({op} ({extend}:32 ?x) ({extend} ?y)) (if (scalars ?x ?y))))
(for (op first second) ((umul zext zext) (smul sext sext) (sumul sext zext))
  (legalize scalar-{op} ({op}.wide:32 ?x:16 ?y) => (mul ({first}:32 ?x) ({second} ?y)) (if (scalars ?x ?y))))
(legalize scalar-abs (abs:16 ?x) => (lo (abs (sext:32 ?x))) (if (uniform ?x)))
(legalize scalar-ctlz (ctlz:16 ?x) => (sub (lo (ctlz (zext:32 ?x))) 16) (if (uniform ?x)))
(legalize scalar-bytes (concat ?low:8 ?high:8) => (or (zext:16 ?low) (shl (zext ?high) 8)) (if (scalars ?low ?high)))

(for w (16 32)
  (legalize scalar-ne (ne ?x:{w} ?y) => (not (eq ?x ?y)) (if (scalars ?x ?y)))
  (legalize scalar-uaddsat (uaddsat:{w} ?x ?y) => (add (umin ?x (not ?y)) ?y) (if (scalars ?x ?y)))
  (legalize scalar-usubsat (usubsat:{w} ?x ?y) => (sub (umax ?x ?y) ?y) (if (scalars ?x ?y)))
  ;; Clamp y to the range in which the result cannot overflow.
  (for (top bottom) (((mask (- {w} 1)) (sign-bit {w})))
    (legalize scalar-saddsat (saddsat:{w} ?x ?y)
      => (add ?x (smin (smax ?y (sub {bottom} (smin ?x 0))) (sub {top} (smax ?x 0)))) (if (scalars ?x ?y)))
    (legalize scalar-ssubsat (ssubsat:{w} ?x ?y)
      => (sub ?x (smin (smax ?y (sub (smax ?x -1) {top})) (sub (smin ?x -1) {bottom}))) (if (scalars ?x ?y)))))

;; A scalar byte is computed at the bottom of its register.
(for op (add sub and or xor)
  (expand scalar-byte-{op} ({op}:8 ?x ?y) => (lo ({op} (anyext:16 ?x) (anyext ?y))) (if (scalars ?x ?y))))
(for (op extend) ((eq zext) (ne zext) (ult zext) (slt sext))
  (expand scalar-byte-{op} ({op} ?x:8 ?y) => ({op} ({extend}:16 ?x) ({extend} ?y)) (if (scalars ?x ?y))))

;;; Booleans.

(tile constant-boolean #c:1 => (in rmask (A2_tfrsi (- #c))))
(tile undefined-boolean (undef:1) => (in rmask (A2_tfrsi 0)))
(copy predicate-to-word ?c:1 => (in rmask (C2_muxii ?c -1 0)))
(instruction TEST (operands (?s:16 r)) (result p (ne ?s 0)) (temporaries ?low) (cost 4)
  (mir "?low:intregs = A2_zxth ?s" "C2_cmpgtui ?low, 0"))
(copy word-to-predicate ?c:1 => (TEST (in rmask ?c)))

;;; Three-way comparisons, which clang makes of `(x > y) - (x < y)`.

(for (name opcode less) ((scmp G_SCMP slt) (ucmp G_UCMP ult))
  (operator {name} (a a) b (intrinsic {opcode}))
  (for kind (meaning expand)
    ({kind} {name} ({name}:w ?x ?y) => (select ({less} ?x ?y) -1 (select ({less} ?y ?x) 1 0)))))
