(version 1)

;;; Generic operators that are defined in terms of the built-in ones.

;; Declares the term both as the operator's meaning, and as an `expand` rule that replaces the operator.
(macro (derived name pattern term clauses...)
  (meaning {name} {pattern} => {term} {clauses...})
  (unless simulation (expand {name} {pattern} => {term} {clauses...})))

(for (name opcode less) ((scmp G_SCMP slt) (ucmp G_UCMP ult))
  (operator {name} (a a) b (intrinsic {opcode}))
  (derived {name} ({name}:w ?x ?y) (select ({less} ?x ?y) -1 (select ({less} ?y ?x) 1 0))))

;; Saturating shifts, by less than the width. Shifting back shows whether a bit was lost.
(for (name opcode back limit) ((ushlsat G_USHLSAT lshr -1) (sshlsat G_SSHLSAT ashr (xor (ashr ?x (- w 1)) (lshr -1 1))))
  (operator {name} (a b) a (intrinsic {opcode}))
  (derived {name} ({name}:w ?x ?n:w)
    (let ((?amount (trunc:bits ?n)) (?moved (shl ?x ?amount))) (select (eq ({back} ?moved ?amount) ?x) ?moved {limit}))
    (where (bits (min w 32)))))

;; Fixed-point products, rounded down. The third operand counts the bits of the fraction.
(for (name opcode extend shift clamped)
     ((umulfix G_UMULFIX zext lshr (umin ?scaled (mask w)))
      (smulfix G_SMULFIX sext ashr (smin (smax ?scaled (- (sign-bit w))) (mask (- w 1)))))
  (for (suffix opcode-suffix result) (("" "" ?scaled) (.sat SAT {clamped}))
    (operator {name}{suffix} (a a 32) a (intrinsic {opcode}{opcode-suffix}))
    (derived {name}{suffix} ({name}{suffix}:w ?x ?y ?scale)
      (let ((?scaled ({shift} (mul ({extend}:double ?x) ({extend} ?y)) ?scale))) (trunc:w {result}))
      (where (double (max 32 (round-up (* 2 w))))) (if (<= w 64)))))

;;; Floats.

(for (name round opcodes) ((lround fround (intrinsic G_LROUND G_LLROUND))
                           (lrint frint (intrinsic G_INTRINSIC_LRINT G_INTRINSIC_LLRINT)))
  (operator {name} (a) b {opcodes})
  (derived {name} ({name}:w ?x) (fptosi:w ({round} ?x))))

(operator modf.fraction (a) a (floats 1) (intrinsic G_FMODF))
(operator modf.whole (a) a quiet (intrinsic G_FMODF/1))
(derived modf.fraction (modf.fraction ?x) (fcopysign (select (fclass ?x 0x204) 0 (fsub ?x (ftrunc ?x))) ?x))
(derived modf.whole (modf.whole ?x) (ftrunc ?x))

;; x^n as |x|^n, with the sign of x if n is odd.
(operator fpowi (a b) a (floats 1) (intrinsic G_FPOWI))
(macro (signed-power x n) (fcopysign (fpow (fabs {x}) (sitofp {n})) (select (trunc:1 {n}) {x} 0)))
(meaning fpowi (fpowi:16 ?x ?n) => (let ((?wide (fpext:32 ?x))) (fptrunc (signed-power ?wide ?n))))
(meaning fpowi (fpowi ?x ?n) => (signed-power ?x ?n))

;; Truncates with a rounding mode: towards zero (0), to the nearest (1), up (2) or down (3). The meaning rounds to the
;; nearest, and then steps by one ulp if that went the wrong way.
(operator fptrunc.round (a 32) b quiet (intrinsic G_INTRINSIC_FPTRUNC_ROUND))
(meaning fptrunc.round (fptrunc.round:w ?x:from ?way)
  => (let ((?near (fptrunc:w ?x))
           (?back (fabs (fpext:from ?near)))
           (?outwards (eq ?way (select (slt ?x 0) 3 2))))
       (fcanonicalize
         (select (eq ?way 1) ?near
           (select ?outwards (add ?near (zext (folt ?back (fabs ?x)))) (sub ?near (zext (folt (fabs ?x) ?back)))))))
  (if (< w from)))
