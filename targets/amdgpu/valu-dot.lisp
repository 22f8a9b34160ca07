(version 1)

;;; Dot products of packed integers and floats.
;;; The source modifiers 8 give the plain value. From gfx11 on, 9 makes its elements signed.

(operand dot (?x "8, ?x" small v s {LITERAL}))
(operand dot-pair (?x "8, ?x" v s))
(operand dot-signed (?x "9, ?x" small v s {LITERAL}))
;; Each row: the opcode, the elements in a word, the kinds of the two sources, and the last operand of `amdgcn.dot4`
;; and its like, without and with the clamp bit.
(for (opcode count first second wrapping saturating)
     ((when fused (V_DOT4_U32_U8 4 dot dot 0 4) (V_DOT8_U32_U4 8 dot dot 0 4))
      (when dot2-insts (V_DOT2_U32_U16 2 dot-pair dot-pair 0 4) (V_DOT2_I32_I16 2 dot-pair dot-pair 3 7))
      (when dot1-insts (V_DOT4_I32_I8 4 dot dot 3 7) (V_DOT8_I32_I4 8 dot dot 3 7))
      (for (opcode count) ((when gfx11-plus (V_DOT4_I32_IU8 4) (V_DOT8_I32_IU4 8)))
        ({opcode} {count} dot-signed dot 1 5)
        ({opcode} {count} dot dot-signed 2 6)
        ({opcode} {count} dot-signed dot-signed 3 7)))
  (for (clamp how) ((0 {wrapping}) (1 {saturating}))
    (valu-named {opcode}.{how} {opcode} (operands (?a:32 {first}) (?b:32 {second}) (?c:32 dot))
      (pick (= {count} 2) "?a, ?b, ?c, {clamp}, 0, 0, 0, 0" "?a, ?b, ?c, {clamp}, 0, 0")
      (result v (amdgcn.dot{count} ?a ?b ?c {how})) (cost {VOP3}))))

(for (opcode op) ((when fused (V_DOT2_F32_F16 fdot2)) (when dot12-insts (V_DOT2_F32_BF16 fdot2.f32.bf16)))
  (for clamp (0 1)
    (valu-float {opcode}.{clamp} {opcode} (operands (?a:32 dot-pair) (?b:32 dot-pair) (?c:32 dot))
      "?a, ?b, ?c, {clamp}, 0, 0, 0, 0" (result v (amdgcn.{op} ?a ?b ?c {clamp})) (cost {VOP3}))))
(when gfx11-plus
  (valu-float V_DOT2_F16_F16 V_DOT2_F16_F16{T16}_e64 (operands (?a:32 v0) (?b:32 v0) (?c:16 fsrc16)) "?a, ?b, ?c, 0"
    (result {V16} (amdgcn.fdot2.f16.f16 ?a ?b ?c)) (cost {VOP3}))
  ;; An inline constant would be read as a bfloat, so the addend is in a register.
  (valu-float V_DOT2_BF16_BF16 V_DOT2_BF16_BF16{T16}_e64 (operands (?a:32 v0) (?b:32 v0) (?c:16 register16))
    "?a, ?b, ?c, 0" (result {V16} (bf16.fdot2 ?a ?b ?c)) (cost {VOP3})))

(for (types names) ((when dot11-insts (fp8.fp8 FP8_FP8) (fp8.bf8 FP8_BF8) (bf8.fp8 BF8_FP8) (bf8.bf8 BF8_BF8)))
  (valu-float V_DOT4_F32_{names} V_DOT4_F32_{names} (operands (?a:32 v) (?b:32 v) (?c:32 dot)) "?a, ?b, ?c, 0, 0"
    (result v (amdgcn.dot4.f32.{types} ?a ?b ?c)) (cost {VOP3})))
