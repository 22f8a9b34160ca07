(version 1)

;;; Float operators in terms of others, and of bits.

(expand fsub (fsub ?x ?y) => (fadd ?x (fneg ?y)))

;; Both forms stay, since an instruction may take these as source modifiers.
(for w (16 32)
  (legalize negative-fabs-by-or (fneg:{w} (fabs ?x)) => (or ?x (sign-bit {w})))
  (legalize fneg-by-xor (fneg:{w} ?x) => (xor ?x (sign-bit {w})))
  (legalize fabs-by-and (fabs:{w} ?x) => (and ?x (- (sign-bit {w}) 1))))
(for op (fneg fabs)
  (legalize {op}-of-high-word ({op}:64 ?x) => (concat (lo ?x) ({op} (hi ?x)))))

(expand copysign-from-double (fcopysign ?x ?sign:64) => (fcopysign ?x (hi ?sign)))
(expand copysign-of-double (fcopysign:64 ?x ?sign:n) => (concat (lo ?x) (fcopysign (hi ?x) ?sign)) (if (<= n 64)))
(expand copysign-from-float (fcopysign:16 ?x ?sign:32) => (fcopysign ?x (hi ?sign)))
(expand copysign-from-half (fcopysign:32 ?x ?sign:16) => (fcopysign ?x (shl (anyext:32 ?sign) 16)))
(expand copysign (fcopysign:32 ?x ?sign:32) => (or (and ?x 0x7fffffff) (and ?sign 0x80000000)))
(expand copysign-of-half (fcopysign:16 ?x ?sign:16) => (trunc:16 (or (and (anyext:32 ?x) 0x7fff) (and (anyext ?sign) -0x8000))))

;; Halves go away from zero. The difference from the truncation is exact.
(for w (16 32 64)
  (expand round (fround:{w} ?x)
    => (let ((?whole (ftrunc ?x)))
         (fadd ?whole (fcopysign (select (fole 0.5 (fabs (fsub ?x ?whole))) 1.0 0) ?x)))))
