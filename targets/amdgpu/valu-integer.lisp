(version 1)

;;; The vector unit's 32-bit and 64-bit integer instructions.

(define V1 (operands (?a:32 vsrc)))
(define V2 (operands (?a:32 vsrc) (?b:32 vsrc)))
(define V3 (operands (?a:32 vsrc) (?b:32 vsrc) (?c:32 vsrc)))

(for (opcode op clamp) ((V_ADD_U32 add ", 0") (V_SUB_U32 sub ", 0")
                        (V_MUL_U32_U24 amdgcn.umul24 ", 0") (V_MUL_I32_I24 amdgcn.smul24 ", 0")
                        (V_AND_B32 and "") (V_OR_B32 or "") (V_XOR_B32 xor "")
                        (V_MIN_I32 smin "") (V_MAX_I32 smax "") (V_MIN_U32 umin "") (V_MAX_U32 umax ""))
  (valu {opcode} {V2} "?a, ?b{clamp}" ({op} ?a ?b))
  (with-literal {opcode} "" ({op} ?a ?b)))
(valu V_NOT_B32 {V1} "?a" (not ?a))
(when fused (valu V_XNOR_B32 {V2} "?a, ?b" (not (xor ?a ?b))))

;; With clamp, the opcode's signedness decides where the result saturates.
(for (opcode op) ((V_ADD_U32 uaddsat) (V_SUB_U32 usubsat) (V_ADD_I32 saddsat) (V_SUB_I32 ssubsat))
  (valu-named {opcode}.clamp {opcode}_e64 {V2} "?a, ?b, 1" (result v ({op} ?a ?b)) (cost {VOP3})))

(for (opcode value flag) ((V_ADD_CO_U32 add carry) (V_SUB_CO_U32 sub ult))
  (valu-masking {opcode} {opcode}_e64 {V2} "?a, ?b, 0"
    (result v ({value} ?a ?b)) (result maskz ({flag} ?a ?b)) (cost 18)))
(for (opcode value flag) ((V_ADDC_U32 addc carry3) (V_SUBB_U32 subb borrow3))
  (valu-masking {opcode} {opcode}_e64 (operands (?a:32 vsrc) (?b:32 vsrc) (?c mask)) "?a, ?b, ?c, 0"
    (result v ({value} ?a ?b ?c)) (result maskz ({flag} ?a ?b ?c)) (cost {VOP3})))

;; Before gfx10, only a carry chain through VCC takes a literal.
(unless (or gfx10-plus simulation)
  (instruction V_ADD_CO_U32.literal (operands (?low:32 v) (?high:32 v) (#c:32 literal)) (temporaries ?first ?second)
    (result v (concat (add ?low #c) (addc ?high 0 (carry ?low #c)))) (cost 33)
    (mir "?first:vgpr_32 = V_ADD_CO_U32_e32 #c, ?low, implicit-def $vcc, implicit $exec"
         "?second:vgpr_32 = V_ADDC_U32_e32 0, ?high, implicit-def dead $vcc, implicit $vcc, implicit $exec"
         "REG_SEQUENCE ?first, %subreg.sub0, ?second, %subreg.sub1")))

;; The shift amount is the first operand. On every processor, a 64-bit shift may use the constant bus only once.
(for (opcode op) ((V_LSHLREV_B shl) (V_LSHRREV_B lshr) (V_ASHRREV_I ashr))
  (valu {opcode}32 {V2} "?b, ?a" ({op} ?a ?b))
  (valu-named {opcode}64 (pick (= {op} shl) {opcode}64{PSEUDO}_e64 {opcode}64_e64) (operands (?a:64 vsrc) (?n:32 vsrc))
    "?n, ?a" (result v ({op} ?a ?n)) (limit bus 1) (cost {HALF_RATE})))

(for (opcode term) ((V_ADD3_U32 (add (add ?a ?b) ?c))
                    (V_LSHL_ADD_U32 (add (shl ?a ?b) ?c))
                    (V_ADD_LSHL_U32 (shl (add ?a ?b) ?c))
                    (V_LSHL_OR_B32 (or (shl ?a ?b) ?c))
                    (V_AND_OR_B32 (or (and ?a ?b) ?c))
                    (V_OR3_B32 (or (or ?a ?b) ?c))
                    (V_XAD_U32 (add (xor ?a ?b) ?c))
                    (V_BFI_B32 (or (and ?a ?b) (and (not ?a) ?c)))
                    (when gfx10-plus (V_XOR3_B32 (xor (xor ?a ?b) ?c))))
  (valu {opcode} {V3} "?a, ?b, ?c" {term} (cost {VOP3})))
(for (opcode term) ((V_BFE_U32 (unsigned-field ?a ?b ?c)) (V_BFE_I32 (signed-field ?a ?b ?c 32)))
  (valu {opcode} {V3} "?a, ?b, ?c" {term} (cost {VOP3})))
(valu V_BFM_B32 {V2} "?a, ?b" (shl:32 (not (shl -1 ?a)) ?b) (cost {VOP3}))

(for (type min max) ((I32 smin smax) (U32 umin umax))
  (for (opcode term) ((MIN3 ({min} ({min} ?a ?b) ?c))
                      (MAX3 ({max} ({max} ?a ?b) ?c))
                      (MED3 ({max} ({min} ?a ?b) ({min} ({max} ?a ?b) ?c)))
                      (when gfx11-plus (MINMAX ({max} ({min} ?a ?b) ?c)) (MAXMIN ({min} ({max} ?a ?b) ?c))))
    (valu V_{opcode}_{type} {V3} "?a, ?b, ?c" {term} (cost {VOP3}))))
(valu V_SAD_U32 {V3} "?a, ?b, ?c, 0" (add (sub (umax ?a ?b) (umin ?a ?b)) ?c) (cost {VOP3}))

;; Each byte of ?c picks a byte of ?b (0 to 3) or ?a (4 to 7), or gives 0 (12).
(valu V_PERM_B32 {V3} "?a, ?b, ?c" (amdgcn.perm ?a ?b ?c) (cost {VOP3}))

;; The suffix of V_ALIGNBIT_B32 and V_ALIGNBYTE_B32, the funnel shifts.
(define ALIGN_FORM (pick gfx11-plus {T16} _opsel))
(unless true16
  (valu-named V_ALIGNBIT_B32 V_ALIGNBIT_B32{ALIGN_FORM}_e64 (operands (?a:32 vsrc0) (?b:32 vsrc0) (?n:32 vsrc0))
    "?a, ?b, ?n, 0, 0" (result v (fshr ?a ?b ?n)) (cost {VOP3})))
(when true16
  (valu-named V_ALIGNBIT_B32 V_ALIGNBIT_B32_t16_e64 (operands (?a:32 vsrc0) (?b:32 vsrc0) (?n:16 isrc16))
    "?a, ?b, ?n, 0, 0" (result v (fshr ?a ?b (zext ?n))) (cost {VOP3})))

(valu V_CNDMASK_B32 (operands (?no:32 fsrc) (?yes:32 fsrc) (?c mask)) "?no, ?yes, ?c" (select ?c ?yes ?no))

(for (opcode op) ((V_FFBH_U32 amdgcn.ffbh) (V_FFBL_B32 amdgcn.ffbl) (V_FFBH_I32 amdgcn.sffbh) (V_BFREV_B32 bitreverse))
  (valu {opcode} {V1} "?a" ({op} ?a)))
(valu V_BCNT_U32_B32 {V2} "?a, ?b" (add (ctpop ?a) ?b) (cost {VOP3}))

;;; Multiplies.

(for (opcode op) ((V_MUL_LO_U32 mul) (V_MUL_HI_U32 umulh) (V_MUL_HI_I32 smulh))
  (valu {opcode} {V2} "?a, ?b" ({op} ?a ?b) (cost {QUARTER_RATE})))
(valu V_MAD_U32_U24 {V3} "?a, ?b, ?c, 0" (add (amdgcn.umul24 ?a ?b) ?c) (cost {VOP3}))
(valu V_MAD_I32_I24 {V3} "?a, ?b, ?c, 0" (add (amdgcn.smul24 ?a ?b) ?c) (cost {VOP3}))
(valu V_MUL_HI_U32_U24 {V2} "?a, ?b" (umulh (and ?a 0xffffff) (and ?b 0xffffff)))
(valu V_MUL_HI_I32_I24 {V2} "?a, ?b" (smulh (sext-inreg ?a 24) (sext-inreg ?b 24)))

;; These also write a carry mask. Only V_MAD_U64_U32.carry, which llc may not move across a change of EXEC, gives it.
(define WIDE_SUM (add (umul.wide ?a ?b) ?c))
(define MAD64 (pick mad-intra-fwd-bug _gfx11_e64 _e64))
(for (opcode op) ((V_MAD_U64_U32 umul.wide) (V_MAD_I64_I32 smul.wide))
  (valu-named {opcode} {opcode}{MAD64} (operands (?a:32 vsrc) (?b:32 vsrc) (?c:64 vsrc)) "?a, ?b, ?c, 0"
    (result v (add ({op} ?a ?b) ?c)) (cost {QUARTER_RATE})
    (result mask (pick (and simulation (= {op} umul.wide)) (ult {WIDE_SUM} ?c) (undef:1)))))
(unless simulation
  (valu-masking V_MAD_U64_U32.carry V_MAD_U64_U32{MAD64} (operands (?a:32 vsrc) (?b:32 vsrc) (?c:64 vsrc))
    "?a, ?b, ?c, 0" (result v {WIDE_SUM}) (result maskz (ult {WIDE_SUM} ?c)) (cost (pick full-rate 18 61))))

;; A 32-bit multiply-add: the low word of the 64-bit one, which does not depend on the addend's high word.
(instruction V_MAD_U64_U32.low (operands (?a:32 vsrc) (?b:32 vsrc) (?c:32 v)) (temporaries ?wide ?sum ?carry)
  (result v (add (mul ?a ?b) ?c)) (cost (pick full-rate 26 69)) (limit bus {BUS}) (limit literal 1)
  (mir "?wide:vreg_64{ALIGN} = REG_SEQUENCE ?c, %subreg.sub0"
       "?sum:vreg_64{ALIGN}, ?carry:{MASK_CLASS} = V_MAD_U64_U32{MAD64} ?a, ?b, ?wide, 0, implicit $exec"
       "COPY ?sum.sub0"))

(when lshl-add-u64
  (immediate up-to-4 #c free (if (<= #c 4)))
  (valu V_LSHL_ADD_U64 (operands (?a:64 vsrc) (#n:32 up-to-4) (?b:64 vsrc)) "?a, #n, ?b"
    (add (shl ?a #n) ?b) (cost {VOP3})))

(when gfx950-insts
  (for (type name) ((i8 I8) (u8 U8))
    (valu V_ASHR_PK_{name}_I32 (operands (?a:32 vsrc0) (?b:32 vsrc0) (?n:32 vsrc0)) "?a, ?b, ?n, 0"
      (amdgcn.ashr.pk.{type} ?a ?b ?n) (cost {VOP3})))
  (valu V_PRNG_B32 {V1} "?a" (amdgcn.prng ?a)))
