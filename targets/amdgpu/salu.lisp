(version 1)

;;; The scalar unit's arithmetic. Its comparisons are in compare.lisp.

(define S1 (operands (?a:32 ssrc)))
(define S2 (operands (?a:32 ssrc) (?b:32 ssrc)))

;; These also set SCC if the result is not 0. The selector treats that as a clobber; LLVM's own code reads it.
(macro (salu-testing opcode operands text result)
  (instruction {opcode} {operands} (result s {result}) (pick simulation (result scc (ne {result} 0)) (clobbers scc))
    (mir "{opcode} {text}") (cost {SALU}) (limit literal 1)))

;; SCC is the signed overflow of the I32 forms, and the carry or borrow of the U32 forms.
(salu S_ADD_I32 {S2} "?a, ?b" (add ?a ?b) (result scc (saddo ?a ?b)))
(salu S_SUB_I32 {S2} "?a, ?b" (sub ?a ?b) (result scc (ssubo ?a ?b)))
(salu S_ADD_U32 {S2} "?a, ?b" (add ?a ?b) (result scc (carry ?a ?b)))
(salu S_SUB_U32 {S2} "?a, ?b" (sub ?a ?b) (result scc (ult ?a ?b)) (cost 16))
(for (opcode value flag) ((S_ADDC_U32 addc carry3) (S_SUBB_U32 subb borrow3))
  (salu {opcode} (operands (?a:32 ssrc) (?b:32 ssrc) (?c scc)) "?a, ?b" ({value} ?a ?b ?c)
    (result scc ({flag} ?a ?b ?c))))
(for n (1 2 3 4)
  (salu S_LSHL{n}_ADD_U32 {S2} "?a, ?b" (add (shl ?a {n}) ?b) (clobbers scc)))

(when gfx12-plus
  (for (opcode op) ((S_ADD_U64 add) (S_SUB_U64 sub) (S_MUL_U64 amdgcn.mul64))
    (salu {opcode} (operands (?a:64 ssrc) (?b:64 ssrc)) "?a, ?b" ({op} ?a ?b))))

(for (opcode op) ((S_MUL_I32 mul) (S_MUL_HI_U32 umulh) (S_MUL_HI_I32 smulh))
  (salu {opcode} {S2} "?a, ?b" ({op} ?a ?b)))
(for (opcode op) ((S_MIN_I32 smin) (S_MAX_I32 smax) (S_MIN_U32 umin) (S_MAX_U32 umax))
  (salu {opcode} {S2} "?a, ?b" ({op} ?a ?b) (clobbers scc)))
(salu-testing S_ABS_I32 {S1} "?a" (abs ?a))
(salu-testing S_ABSDIFF_I32 {S2} "?a, ?b" (abs (sub ?a ?b)))

(for w (32 64)
  (for (opcode term) ((AND (and ?a ?b)) (OR (or ?a ?b)) (XOR (xor ?a ?b))
                      (ANDN2 (and ?a (not ?b))) (ORN2 (or ?a (not ?b)))
                      (NAND (not (and ?a ?b))) (NOR (not (or ?a ?b))) (XNOR (not (xor ?a ?b))))
    (salu S_{opcode}_B{w} (operands (?a:{w} ssrc) (?b:{w} ssrc)) "?a, ?b" {term} (result scc (ne {term} 0))))
  (salu-testing S_NOT_B{w} (operands (?a:{w} ssrc)) "?a" (not ?a))
  (for (opcode op) ((S_LSHL_B shl) (S_LSHR_B lshr) (S_ASHR_I ashr))
    (salu-testing {opcode}{w} (operands (?a:{w} ssrc) (?n:32 ssrc)) "?a, ?n" ({op} ?a ?n)))
  (salu S_CSELECT_B{w} (operands (?a:{w} ssrc) (?b:{w} ssrc) (?c scc)) "?a, ?b" (select ?c ?a ?b))
  (salu S_BREV_B{w} (operands (?a:{w} ssrc)) "?a" (bitreverse ?a)))

;; The field's offset is in the low bits of ?f, and its width, which must be below 32, from bit 16.
(macro (field-width f) (and (lshr {f} 16) 31))
(salu-testing S_BFE_U32 (operands (?a:32 ssrc) (?f:32 constant)) "?a, ?f"
  (and (lshr ?a ?f) (not (shl -1 (field-width ?f)))))
(salu-testing S_BFE_I32 (operands (?a:32 ssrc) (?f:32 constant)) "?a, ?f"
  (select (eq (and ?f 0x1f0000) 0) 0
    (ashr (shl (ashr ?a ?f) (neg (lshr ?f 16))) (neg (lshr ?f 16)))))
(salu S_BFM_B32 {S2} "?a, ?b" (shl:32 (not (shl -1 ?a)) ?b))
(for (opcode term) ((S_BITSET0_B32 (and ?a (not (shl 1 ?n)))) (S_BITSET1_B32 (or ?a (shl 1 ?n))))
  (salu {opcode} (operands (?a:32 s) (?n:32 ssrc)) "?n, ?a" {term} (cost 16)))
(for n (8 16)
  (salu S_SEXT_I32_I{n} {S1} "?a" (sext-inreg ?a {n})))

(salu-testing S_BCNT1_I32_B32 {S1} "?a" (ctpop ?a))
(salu-testing S_BCNT1_I32_B64 (operands (?a:64 ssrc)) "?a" (amdgcn.ctpop64 ?a))
(for (opcode op) ((S_FLBIT_I32_B32 ffbh) (S_FF1_I32_B32 ffbl) (S_FLBIT_I32 sffbh))
  (salu {opcode} {S1} "?a" (amdgcn.{op} ?a)))
(for (opcode op) ((S_FLBIT_I32_B64 ffbh64) (S_FF1_I32_B64 ffbl64))
  (salu {opcode} (operands (?a:64 ssrc)) "?a" (amdgcn.{op} ?a)))

(for (halves low high) ((LL lo lo) (LH lo hi) (HH hi hi) (when gfx11-plus (HL hi lo)))
  (salu S_PACK_{halves}_B32_B16 {S2} "?a, ?b" (concat ({low} ?a) ({high} ?b))))

;;; Branches.

(for (opcode condition) ((S_CBRANCH_SCC1 ?c) (S_CBRANCH_SCC0 (not ?c)))
  (instruction {opcode} (operands (?c scc) (?label symbol)) (result effect (branch {condition} ?label))
    (mir "{opcode} ?label") (cost {SALU})))
;; llc's MIR parser requires `implicit $vcc` here, even in wave32.
(for (opcode condition) ((S_CBRANCH_VCCNZ ?c) (S_CBRANCH_VCCZ (not ?c)))
  (instruction {opcode} (operands (?c maskz) (?label symbol)) (result effect (branch {condition} ?label))
    (mir "{VCC} = COPY ?c" "{opcode} ?label, implicit $vcc") (cost {VALU})))
