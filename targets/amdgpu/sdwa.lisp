(version 1)

;;; SDWA: the encoding in which an operand is a byte or a half of its register, and the result may go into one.
;;; A selector is 0 to 3 for a byte, 4 or 5 for a half, and 6 for the whole word. llc allows no constant operand.

;;; Operands. A form's `field` is its selector. The modifier 16 sign-extends the part, and only an integer source has
;;; it. A `part` kind must be a byte or a half; an `sdwa` kind may also be the whole register.

;; Each row: the term, the modifiers and the selector.
(define UNSIGNED_BYTES
  ((and ?x:32 255) 0 0) ((and (lshr ?x:32 8) 255) 0 1) ((and (lshr ?x:32 16) 255) 0 2) ((lshr ?x:32 24) 0 3))
(define SIGNED_BYTES
  ((sext-inreg ?x:32 8) 16 0) ((ashr ?x:32 24) 16 3)
  (for shift (lshr ashr) ((sext-inreg ({shift} ?x:32 8) 8) 16 1) ((sext-inreg ({shift} ?x:32 16) 8) 16 2)))
(macro (sdwa-part term modifiers selector) ({term} "{modifiers}, ?x" v s (field {selector})))
(define WHOLE_WORD (sdwa-part ?x 0 6))

;; The `unsigned-` kinds are for a source that LLVM gives the modifiers of a float. It drops a sign extension there.
(for (kind signed) (("" yes) (unsigned- no))
  (for name (part sdwa)
    (operand {kind}{name}32
      (when (= {name} sdwa) {WHOLE_WORD})
      (for (term modifiers selector) ({UNSIGNED_BYTES} (when (= {signed} yes) {SIGNED_BYTES}))
        (sdwa-part {term} {modifiers} {selector}))
      (sdwa-part (and ?x:32 0xffff) 0 4) (sdwa-part (lshr ?x:32 16) 0 5)
      (when (= {signed} yes) (sdwa-part (sext-inreg ?x:32 16) 16 4) (sdwa-part (ashr ?x:32 16) 16 5)))
    (operand {kind}{name}16
      (when (= {name} sdwa) {WHOLE_WORD})
      (for (term modifiers selector) ({UNSIGNED_BYTES} (when (= {signed} yes) {SIGNED_BYTES}))
        (sdwa-part (trunc:16 {term}) {modifiers} {selector}))
      (sdwa-part (hi ?x:32) 0 5)
      (sdwa-part (and ?x:16 255) 0 0) (sdwa-part (lshr ?x:16 8) 0 1)
      (when (= {signed} yes) (sdwa-part (ashr ?x:16 8) 16 1))
      (sdwa-part (and (hi ?x:32) 255) 0 2) (sdwa-part (lshr (hi ?x:32) 8) 0 3)
      (when (= {signed} yes) (sdwa-part (ashr (hi ?x:32) 8) 16 3)))))

(define WHOLE_FLOAT
  {WHOLE_WORD} (sdwa-part (fneg ?x) 1 6) (sdwa-part (fabs ?x) 2 6) (sdwa-part (fneg (fabs ?x)) 3 6))
(define HIGH_FLOAT
  (sdwa-part (hi ?x:32) 0 5) (sdwa-part (fneg (hi ?x:32)) 1 5)
  (sdwa-part (fabs (hi ?x:32)) 2 5) (sdwa-part (fneg (fabs (hi ?x:32))) 3 5))
(operand part-f16 {HIGH_FLOAT})
(operand sdwa-f16 {WHOLE_FLOAT} {HIGH_FLOAT})
(operand sdwa-f32 {WHOLE_FLOAT})

;;; Results. Each macro lists the parts of a register that a result x can be written to. A row has the end of the
;;; instruction's name; the fields dst_sel and dst_unused (0 clears the other bits, 2 keeps those of ?old); the
;;; location; and the value that the register then holds.

(macro (placed32 x)
  (word0 "4, 0" v (and {x} 0xffff)) (word1 "5, 0" v (shl {x} 16))
  (byte0 "0, 0" v (and {x} 255)) (byte3 "3, 0" v (shl {x} 24))
  (byte1 "1, 0" v (shl (and {x} 255) 8)) (byte1-masked "1, 0" v (and (shl {x} 8) 0xff00))
  (byte2 "2, 0" v (shl (and {x} 255) 16)) (byte2-masked "2, 0" v (and (shl {x} 16) 0xff0000))
  (insert "5, 2" v (concat ?old:16 (lo {x}))))
(macro (placed16 x)
  (word1 "5, 0" v (shl:32 (anyext {x}) 16)) (insert "5, 2" v (concat ?old:16 {x}))
  (when gfx10-plus (word0 "4, 0" v (zext:32 {x}))))
;; A 16-bit integer may go into a byte too.
(macro (placed-bytes x)
  (placed16 {x}) (byte0 "0, 0" v (and:32 (anyext {x}) 255)) (byte1 "1, 0" {V16} (shl {x} 8)))
(macro (unplaced x))

;;; The macros that declare instructions. SDWA is of use only if an operand or the result is a part, so each
;;; instruction has a part as a source or as its destination.
;;;
;;;   part, any    the operand kind of a source that must be a part, and of one that need not be
;;;   fields       the clamp field, and omod if the result is a float
;;;   mode         {MODE} if the instruction reads the float mode, and otherwise ""
;;;   place        the location of a whole result
;;;   placements   one of the four macros above

(define MODE ", implicit $mode")

;; One instruction. The destination "5, 2" keeps the low half of ?old, so ?old is tied to the result.
(macro (sdwa name opcode operands sources fields selectors mode destination place term clauses...)
  (instruction {name} {operands} (result {place} {term}) {VALU_LIMITS}
    (unless (= {destination} "5, 2")
      (mir "{opcode}_sdwa {sources}, {fields}, {destination}, {selectors}{mode}, implicit $exec") (cost 18))
    (when (= {destination} "5, 2")
      (operands (?old:16 v)) (cost 19)
      (mir "{opcode}_sdwa {sources}, {fields}, 5, 2, {selectors}{mode}, implicit $exec, implicit ?old(tied-def 0)"))
    {clauses...}))

;; NAME.sdwa reads a part, unless `part` is `none`. NAME.sdwa-word1 and the like write one.
(macro (sdwa-unary name opcode w part any fields mode place term placements clauses...)
  (unless (= {part} none)
    (sdwa {name}.sdwa {opcode} (operands (?a:{w} {part})) "?a" {fields} "?a!" {mode}
      "6, 0" {place} {term} {clauses...}))
  (for (variant destination location value) (({placements} {term}))
    (sdwa {name}.sdwa-{variant} {opcode} (operands (?a:{w} {any})) "?a" {fields} "?a!" {mode}
      {destination} {location} {value} {clauses...})))

;; NAME.sdwa has a part as its first source, and NAME.sdwa-second as its second. A commutative operator matches
;; both ways round, so it needs only the first.
(define COMMUTATIVE
  add mul and or xor smin smax umin umax amdgcn.umul24 amdgcn.smul24 fadd fmul amdgcn.fmin amdgcn.fmax
  eq ne foeq fone fueq fune ford funo)

(macro (sdwa-binary name opcode op w part any fields mode place term placements)
  (sdwa {name}.sdwa {opcode} (operands (?a:{w} {part}) (?b:{w} {any})) "?a, ?b" {fields} "?a!, ?b!" {mode}
    "6, 0" {place} {term})
  (unless (= {op} {COMMUTATIVE})
    (sdwa {name}.sdwa-second {opcode} (operands (?a:{w} {any}) (?b:{w} {part})) "?a, ?b" {fields} "?a!, ?b!" {mode}
      "6, 0" {place} {term}))
  (for (variant destination location value) (({placements} {term}))
    (sdwa {name}.sdwa-{variant} {opcode} (operands (?a:{w} {any}) (?b:{w} {any})) "?a, ?b" {fields} "?a!, ?b!" {mode}
      {destination} {location} {value})))

(macro (sdwa-compare name opcode op w part any mode)
  (for (variant first second) ((.sdwa {part} {any}) (unless (= {op} {COMMUTATIVE}) (.sdwa-second {any} {part})))
    (valu-masking {name}{variant} {opcode}_sdwa (operands (?a:{w} {first}) (?b:{w} {second}))
      "?a, ?b, 0, ?a!, ?b!{mode}" (result maskz ({op} ?a ?b)) (cost {VOP3}))))

;;; Integers. On gfx10 the 16-bit ones are VOP3 only, and VOP3 has no SDWA form.

(for (opcode op) ((V_ADD_U32 add) (V_SUB_U32 sub) (V_AND_B32 and) (V_OR_B32 or) (V_XOR_B32 xor)
                  (V_MIN_I32 smin) (V_MAX_I32 smax) (V_MIN_U32 umin) (V_MAX_U32 umax)
                  (V_MUL_U32_U24 amdgcn.umul24) (V_MUL_I32_I24 amdgcn.smul24))
  (sdwa-binary {opcode} {opcode} {op} 32 part32 sdwa32 0 "" v ({op} ?a ?b) placed32))
(for (opcode op) ((unless gfx10-plus (V_ADD_U16 add) (V_SUB_U16 sub) (V_MUL_LO_U16 mul)
                                     (V_MIN_I16 smin) (V_MAX_I16 smax) (V_MIN_U16 umin) (V_MAX_U16 umax)))
  (sdwa-binary {opcode} {opcode} {op} 16 part16 sdwa16 0 "" {V16} ({op} ?a ?b) placed-bytes))
;; The shift amount is the first operand.
(for (opcode op) ((V_LSHLREV_B shl) (V_LSHRREV_B lshr) (V_ASHRREV_I ashr))
  (sdwa-binary {opcode}32 {opcode}32 {op} 32 part32 sdwa32 0 "" v ({op} ?b ?a) placed32)
  (unless gfx10-plus
    (sdwa-binary {opcode}16 {opcode}16 {op} 16 part16 sdwa16 0 "" {V16} ({op} ?b ?a) placed-bytes)))

(for (opcode term) ((V_NOT_B32 (not ?a)) (V_FFBH_U32 (amdgcn.ffbh ?a)) (V_FFBL_B32 (amdgcn.ffbl ?a))
                    (V_FFBH_I32 (amdgcn.sffbh ?a)) (V_BFREV_B32 (bitreverse ?a)))
  (sdwa-unary {opcode} {opcode} 32 part32 sdwa32 0 "" v {term} unplaced))
(sdwa V_MOV_B32.sdwa-insert V_MOV_B32 (operands (?a:16 sdwa16)) "?a" 0 "?a!" "" "5, 2" v (concat ?old:16 ?a))

;; The mask can only be in VCC. llc's MIR parser requires `implicit $vcc`, even in wave32.
(for (w part any) ((32 unsigned-part32 unsigned-sdwa32) (16 unsigned-part16 unsigned-sdwa16))
  (for (variant first second) ((.sdwa {part} {any}) (.sdwa-second {any} {part}))
    (instruction V_CNDMASK_B32{variant}{w} (operands (?no:{w} {first}) (?yes:{w} {second}) (?c mask))
      (result v (select ?c ?yes ?no)) (cost 34) (limit bus {BUS})
      (mir "{VCC} = COPY ?c" "V_CNDMASK_B32_sdwa ?no, ?yes, 0, 6, 0, ?no!, ?yes!, implicit $vcc, implicit $exec"))))
(instruction V_CNDMASK_B32.sdwa-insert
  (operands (?no:16 unsigned-sdwa16) (?yes:16 unsigned-sdwa16) (?c mask) (?old:16 v))
  (result v (concat ?old (select ?c ?yes ?no))) (cost 26) (limit bus {BUS})
  (mir "{VCC} = COPY ?c"
       "V_CNDMASK_B32_sdwa ?no, ?yes, 0, 5, 2, ?no!, ?yes!, implicit $vcc, implicit $exec, implicit ?old(tied-def 0)"))

(for (name op) ((EQ_U eq) (NE_U ne) (LT_U ult) (LE_U ule) (LT_I slt) (LE_I sle))
  (for w (16 32)
    (sdwa-compare V_CMP_{name}{w} V_CMP_{name}{w} {op} {w} part{w} sdwa{w} "")))

;;; 16-bit floats.

(for (name op) ((ADD fadd) (MUL fmul) (MIN amdgcn.fmin) (MAX amdgcn.fmax))
  (sdwa-binary V_{name}_F16 "nofpexcept V_{name}_F16" {op} 16 part-f16 sdwa-f16 "0, 0" {MODE}
    {V16} ({op} ?a ?b) placed16))
(for (name op cost)
     ((FLOOR ffloor 18) (CEIL fceil 18) (TRUNC ftrunc 18) (RNDNE frint 18) (FRACT amdgcn.fract 18)
      (FREXP_MANT frexp.mant 18)
      (RCP amdgcn.rcp 62) (RSQ amdgcn.rsq 62) (SQRT amdgcn.sqrt 62) (EXP amdgcn.exp2 62) (LOG amdgcn.log2 62)
      (SIN amdgcn.sin 62) (COS amdgcn.cos 62))
  (sdwa-unary V_{name}_F16 "nofpexcept V_{name}_F16" 16 part-f16 sdwa-f16 "0, 0" {MODE}
    {V16} ({op} ?a) placed16 (cost {cost})))
(operand sdwa-exponent {WHOLE_WORD} (sdwa-part (hi ?x:32) 0 5))
(for (variant source destination place term)
     (("" part-f16 "6, 0" {V16} (fldexp ?a ?n)) (-insert sdwa-f16 "5, 2" v (concat ?old:16 (fldexp ?a ?n))))
  (sdwa V_LDEXP_F16.sdwa{variant} "nofpexcept V_LDEXP_F16" (operands (?a:16 {source}) (?n:16 sdwa-exponent))
    "?a, ?n" "0, 0" "?a!, ?n!" {MODE} {destination} {place} {term}))

(for (name op) ({FLOAT_COMPARISONS})
  (sdwa-compare V_CMP_{name}_F16 "nofpexcept V_CMP_{name}_F16" {op} 16 part-f16 sdwa-f16 {MODE}))
;; LLVM describes this one as writing VCC besides its result.
(valu-masking V_CMP_CLASS_F16.sdwa V_CMP_CLASS_F16_sdwa (operands (?a:16 part-f16) (?classes:32 sdwa32))
  "?a, ?classes, 0, ?a!, ?classes!, implicit-def dead $vcc" (result maskz (fclass ?a ?classes)) (cost {VOP3}))

;;; Conversions.

(for (name op w part any fields place placements)
     ((V_CVT_F32_F16 fpext:32 16 part-f16 sdwa-f16 "0, 0" v unplaced)
      (V_CVT_F16_F32 fptrunc:16 32 none sdwa-f32 "0, 0" {V16} placed16)
      (V_FREXP_EXP_I16_F16 frexp.exp:16 16 part-f16 sdwa-f16 "0" {V16} placed16)
      (for (sign to-float to-integer) ((I sitofp fptosi.sat) (U uitofp fptoui.sat))
        (V_CVT_F16_{sign}16 {to-float}:16 16 part16 sdwa16 "0, 0" {V16} placed16)
        (V_CVT_F32_{sign}32 {to-float}:32 32 part32 sdwa32 "0, 0" v unplaced)
        (V_CVT_{sign}16_F16 {to-integer}:16 16 part-f16 sdwa-f16 "0" {V16} placed-bytes)
        (V_CVT_{sign}32_F32 {to-integer}:32 32 none sdwa-f32 "0" v placed32)))
  (sdwa-unary {name} "nofpexcept {name}" {w} {part} {any} {fields} {MODE} {place} ({op} ?a) {placements}))
