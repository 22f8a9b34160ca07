(version 1)

;;; Multiply-adds other than a plain fma: V_MAD, which rounds the product, and V_FMA_MIX, whose sources may be f16.

(for (w source place) ((when mad-mac-f32-insts (32 fsrc v)) (unless gfx10-plus (16 fsrc16 {V16_OP_SEL})))
  (three-floats V_MAD_F{w} V_MAD_F{w} {w} {source} {place} "0, 0" (amdgcn.fmad ?a ?b ?c) {VOP3}))

;; In the modifiers, 8 reads the source as an f16, and 4 then takes it from the high half of the register.
;; An inline constant is read as an f16.
(immediate half-of-float #c:32 free (written (| (& (>> #c 16) 0x8000) 0x3c00))
  (if (= #c 0x3f800000 0xbf800000)))
(immediate negated-zero #c:32 free (written 0) (if (= #c 0x80000000)))
(operand mixed
  (for (term plain negated absolute both)
       ((?x 0 1 2 3) ((fpext:32 ?x:16) 8 9 10 11) ((fpext:32 (hi ?x:32)) 12 13 14 15))
    ({term} "{plain}, ?x" v s) ((fneg {term}) "{negated}, ?x" v s)
    (when simulation ((fabs {term}) "{absolute}, ?x" v s) ((fneg (fabs {term})) "{both}, ?x" v s)))
  (unless simulation
    ((fabs ?x) "2, ?x" v s) ((fpext:32 (fneg ?x:16)) "9, ?x" v s) ((fpext:32 (fabs ?x:16)) "10, ?x" v s))
  (?x "8, ?x" half-of-float)
  (?x "1, ?x" negated-zero))
(define MIXED (operands (?a:32 mixed) (?b:32 mixed) (?c:32 mixed)))
(define MIXED_FLOAT (amdgcn.fma.mix ?a ?b ?c))
(define MIXED_HALF (fptrunc:16 {MIXED_FLOAT}))

;; Each row: the end of the name, the clamp field, and the result as an f32 and as an f16.
(for (variant clamp whole half)
     ((when fma-mix-insts
        ("" 0 {MIXED_FLOAT} {MIXED_HALF})
        (unless simulation (.clamp 1 (amdgcn.clamp {MIXED_FLOAT}) (amdgcn.clamp {MIXED_HALF})))))
  (valu-float V_FMA_MIX_F32{variant} V_FMA_MIX_F32 {MIXED} "?a, ?b, ?c, {clamp}, 0, 0" (result v {whole}) (cost 18))
  (pick true16
    (valu-float V_FMA_MIX_F16{variant} V_FMA_MIX_F16_t16 {MIXED}
      "?a, ?b, ?c, {clamp}, 0, 0" (result {V16} {half}) (cost 18))
    (instruction V_FMA_MIX_F16{variant} {MIXED} (temporaries ?old) (result v {half}) (cost 18) (limit bus {BUS})
      (mir "?old:vgpr_32 = IMPLICIT_DEF"
           "nofpexcept V_FMA_MIXLO_F16 ?a, ?b, ?c, {clamp}, ?old, 0, 0, implicit $mode, implicit $exec"))))
