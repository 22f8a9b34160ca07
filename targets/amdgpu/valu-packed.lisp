(version 1)

;;; Packed (VOP3P) instructions, which work on both halves of their operands at once.
;;;
;;; In a source's modifiers, 4 (op_sel) makes the low result read the source's high half, and 8 (op_sel_hi) makes the
;;; high result read it. So 8 is the plain value. 1 and 2 negate the low and the high input. The fields after the
;;; sources stay 0.

;; An inline constant fills only the low half. With modifiers 0 both results read that, so it can stand for a constant
;; whose halves are equal.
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
  ((packed.fneg ?x) "11, ?x" v s)
  (unless simulation
    ((packed.fneg (concat ?x:16 ?x)) "3, ?x" v s)
    (when packed-f32
      ((concat ?x:32 ?x) "0, ?x" v-low s-low) ((packed.twice ?x) "0, ?x" v-low s-low)
      ((packed.high-twice ?x) "12, ?x" v s)
      ((packed.fneg (concat ?x:32 ?x)) "3, ?x" v-low s-low)))
  ((concat (fneg (lo ?x)) (hi ?x)) "9, ?x" v s)
  ((concat (lo ?x) (fneg (hi ?x))) "10, ?x" v s)
  (when simulation
    (for (low high low-negated high-negated negated) ((lo lo 1 2 3) (hi lo 5 6 7) (hi hi 13 14 15))
      ((concat (fneg ({low} ?x)) ({high} ?x)) "{low-negated}, ?x" v s)
      ((concat ({low} ?x) (fneg ({high} ?x))) "{high-negated}, ?x" v s)
      ((concat (fneg ({low} ?x)) (fneg ({high} ?x))) "{negated}, ?x" v s))))

(define P2 (operands (?a:32 packed) (?b:32 packed)))
(for (name op)
     ((ADD_U16 add) (SUB_I16 sub) (MUL_LO_U16 mul) (MIN_I16 smin) (MAX_I16 smax) (MIN_U16 umin) (MAX_U16 umax))
  (valu-named V_PK_{name} V_PK_{name} {P2} "?a, ?b, 0, 0, 0, 0, 0" (result v (packed.{op} ?a ?b)) (cost {VOP3})))
(for (name op) ((ADD_U16 uaddsat) (SUB_U16 usubsat) (ADD_I16 saddsat) (SUB_I16 ssubsat))
  (valu-named V_PK_{name}.clamp V_PK_{name} {P2} "?a, ?b, 1, 0, 0, 0, 0" (result v (packed.{op} ?a ?b)) (cost {VOP3})))
(for (name op) ((LSHLREV_B16 shl) (LSHRREV_B16 lshr) (ASHRREV_I16 ashr))
  (valu-named V_PK_{name} V_PK_{name} {P2} "?b, ?a, 0, 0, 0, 0, 0" (result v (packed.{op} ?a ?b)) (cost {VOP3})))
(valu-named V_PK_MAD_U16 V_PK_MAD_U16 {P2} "?a, ?b, ?c, 0, 0, 0, 0, 0"
  (operands (?c:32 packed)) (result v (packed.add (packed.mul ?a ?b) ?c)) (cost {VOP3}))

(for (name op) ((when gfx12-plus (MINIMUM fminimum) (MAXIMUM fmaximum)))
  (valu-named V_PK_{name}_F16 V_PK_{name}_F16 (operands (?a:32 packed-float) (?b:32 packed-float))
    "?a, ?b, 0, 0, 0, 0, 0" (result v (packed.{op} ?a ?b)) (cost {VOP3})))
(for (type w) ((F16 32) (when packed-f32 (F32 64)))
  (for (name op) ((ADD fadd) (MUL fmul) (when (= {w} 32) (MIN fmin) (MAX fmax)))
    (valu-float V_PK_{name}_{type} V_PK_{name}_{type} (operands (?a:{w} packed-float) (?b:{w} packed-float))
      "?a, ?b, 0, 0, 0, 0, 0" (result v (packed.{op} ?a ?b)) (cost {VOP3})))
  (valu-float V_PK_FMA_{type} V_PK_FMA_{type}
    (operands (?a:{w} packed-float) (?b:{w} packed-float) (?c:{w} packed-float))
    "?a, ?b, ?c, 0, 0, 0, 0, 0" (result v (packed.fma ?a ?b ?c)) (cost {VOP3})))
