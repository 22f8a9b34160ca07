(version 1)

;;; Instructions that work on both halves of their operands.
;;;
;;; In the modifiers, 4 gives the low result the source's high half, and 8 gives the high result the
;;; source's high half; 1 and 2 negate the two. The fields after the sources stay 0.

;; A constant fills the low half only, so it serves where both halves are equal.
(immediate repeated-small #c:w free (written (>> #c (/ w 2)))
  (if (= (>> #c (/ w 2)) (& #c (mask (/ w 2)))) (<= (>> #c (/ w 2)) 64)))
(immediate repeated-float #c:w free (written (>> #c (/ w 2)))
  (where (magnitude (& #c (mask (- (/ w 2) 1)))))
  (if (= (>> #c (/ w 2)) (& #c (mask (/ w 2))))
      (? (= w 32) (= magnitude 0x3800 0x3c00 0x4000 0x4400) (= magnitude 0x3f000000 0x3f800000 0x40000000 0x40800000))))

(macro (packed-forms)
  ((concat (lo ?x) (lo ?x)) "0, ?x" v s)
  ((concat (hi ?x) (hi ?x)) "12, ?x" v s)
  ((concat (hi ?x) (lo ?x)) "4, ?x" v s))
(operand packed (?x "8, ?x" v s {LITERAL}) (?x "0, ?x" repeated-small) (packed-forms)
  ((concat ?x:16 ?x) "0, ?x" v s))
(operand packed-float (?x "8, ?x" v s {LITERAL}) (?x "0, ?x" repeated-small repeated-float) (packed-forms)
  ((concat ?x:16 ?x) "0, ?x" v s)
  ((concat (fneg (lo ?x)) (fneg (hi ?x))) "11, ?x" v s)
  (when simulation
    (for (low high low-negated high-negated negated)
         ((lo lo 1 2 3) (hi lo 5 6 7) (lo hi 9 10 11) (hi hi 13 14 15))
      ((concat (fneg ({low} ?x)) ({high} ?x)) "{low-negated}, ?x" v s)
      ((concat ({low} ?x) (fneg ({high} ?x))) "{high-negated}, ?x" v s)
      ((concat (fneg ({low} ?x)) (fneg ({high} ?x))) "{negated}, ?x" v s))))

(for (name op) ((ADD_U16 add) (SUB_I16 sub) (MUL_LO_U16 mul) (MIN_I16 smin) (MAX_I16 smax) (MIN_U16 umin) (MAX_U16 umax))
  (valu-named V_PK_{name} V_PK_{name} (operands (?a:32 packed) (?b:32 packed)) "?a, ?b, 0, 0, 0, 0, 0"
    (result v (packed.{op} ?a ?b)) (cost {VOP3})))

(for (type w) ((F16 32) (when packed-f32 (F32 64)))
  (for (name op) ((ADD fadd) (MUL fmul) (when (= {w} 32) (MIN fmin) (MAX fmax)))
    (valu-float V_PK_{name}_{type} V_PK_{name}_{type} (operands (?a:{w} packed-float) (?b:{w} packed-float))
      "?a, ?b, 0, 0, 0, 0, 0" (result v (packed.{op} ?a ?b)) (cost {VOP3})))
  (valu-float V_PK_FMA_{type} V_PK_FMA_{type} (operands (?a:{w} packed-float) (?b:{w} packed-float) (?c:{w} packed-float))
    "?a, ?b, ?c, 0, 0, 0, 0, 0" (result v (packed.fma ?a ?b ?c)) (cost {VOP3})))
