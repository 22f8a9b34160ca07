(version 1)

;;; Multiply-adds that differ from fma: unfused ones, and those whose sources may be halves.

(for (w source place) ((when gfx900 (32 fsrc v)) (unless gfx10-plus (16 fsrc16 {V16_OP_SEL})))
  (three-floats V_MAD_F{w} V_MAD_F{w} {w} {source} {place} "0, 0" (amdgcn.fmad ?a ?b ?c) {VOP3}))

;; In the modifiers, 8 makes the source a half, and then 4 picks the high one. An inline constant is a half.
(immediate half-of-float #c:32 free (written (| (& (>> #c 16) 0x8000) 0x3c00))
  (if (= #c 0x3f800000 0xbf800000)))
(immediate negated-zero #c:32 free (written 0) (if (= #c 0x80000000)))
(operand mixed
  (for (term plain negated absolute both) ((?x 0 1 2 3) ((fpext:32 ?x:16) 8 9 10 11) ((fpext:32 (hi ?x:32)) 12 13 14 15))
    ({term} "{plain}, ?x" v s) ((fneg {term}) "{negated}, ?x" v s)
    (when simulation ((fabs {term}) "{absolute}, ?x" v s) ((fneg (fabs {term})) "{both}, ?x" v s)))
  (unless simulation ((fabs ?x) "2, ?x" v s) ((fpext:32 (fneg ?x:16)) "9, ?x" v s) ((fpext:32 (fabs ?x:16)) "10, ?x" v s))
  (?x "8, ?x" half-of-float)
  (?x "1, ?x" negated-zero))
(define MIXED (operands (?a:32 mixed) (?b:32 mixed) (?c:32 mixed)))
(define MIXED_HALF (fptrunc:16 (amdgcn.fma.mix ?a ?b ?c)))

(when fused
  (valu-float V_FMA_MIX_F32 V_FMA_MIX_F32 {MIXED} "?a, ?b, ?c, 0, 0, 0" (result v (amdgcn.fma.mix ?a ?b ?c)) (cost 18))
  (pick true16
    (valu-float V_FMA_MIX_F16 V_FMA_MIX_F16_t16 {MIXED} "?a, ?b, ?c, 0, 0, 0" (result {V16} {MIXED_HALF}) (cost 18))
    (instruction V_FMA_MIX_F16 {MIXED} (temporaries ?old) (result v {MIXED_HALF}) (cost 18) (limit bus {BUS})
      (mir "?old:vgpr_32 = IMPLICIT_DEF"
           "nofpexcept V_FMA_MIXLO_F16 ?a, ?b, ?c, 0, ?old, 0, 0, implicit $mode, implicit $exec"))))
