(version 1)

;;; Costs, and the macros that declare most instructions.
;;;
;;; An issue slot costs about 16, and each word of the encoding after the first adds 1. The rates are those of LLVM's
;;; scheduling models. A slow instruction costs a little less than as many fast ones, since it is shorter. Scalar ones
;;; are a little cheaper, as they save VGPRs.

(define SALU 15)
(define VALU 16)
(define VOP3 17)
(define HALF_RATE (pick full-rate 17 28))
(define QUARTER_RATE (pick full-rate 17 60))
(define TRANSCENDENTAL 60)
(define MEMORY 40)
;; A REG_SEQUENCE is free unless the register allocator has to move a part.
(define JOIN 2)

;; How many SGPRs and literals one VALU instruction may read over the constant bus.
(define BUS (pick gfx10-plus 2 1))
(define VALU_LIMITS (limit bus {BUS}) (limit literal 1))

;;; Each macro declares one instruction. `name` is what cost files and --disable call it, `opcode` is LLVM's opcode,
;;; and `text` is the MIR operands. The clauses at the end of a call add to the macro's, or override its cost.

(macro (salu opcode operands text result clauses...)
  (instruction {opcode} {operands} (result s {result}) (mir "{opcode} {text}")
    (cost {SALU}) (limit literal 1) {clauses...}))

;; The VOP3 (_e64) form of `opcode`, with its result in a VGPR. llc shrinks it to 4 bytes where it can.
(macro (valu opcode operands text result clauses...)
  (instruction {opcode} {operands} (result v {result}) (mir "{opcode}_e64 {text}, implicit $exec")
    (cost {VALU}) {VALU_LIMITS} {clauses...}))

;; Any VALU instruction. The call gives the whole opcode and the results.
(macro (valu-named name opcode operands text clauses...)
  (instruction {name} {operands} (mir "{opcode} {text}, implicit $exec")
    (cost {VALU}) {VALU_LIMITS} {clauses...}))

;; The same for one that reads the rounding and denormal modes.
(macro (valu-float name opcode operands text clauses...)
  (instruction {name} {operands} (mir "nofpexcept {opcode} {text}, implicit $mode, implicit $exec")
    (cost {VALU}) {VALU_LIMITS} {clauses...}))

;; The same for one that writes a lane mask, whose bits depend on which lanes are active. llc ignores the usual
;; `implicit $exec` when it merges, hoists or sinks a VALU instruction. The second use of EXEC stops it from moving
;; this one across a change of EXEC.
(macro (valu-masking name opcode operands text clauses...)
  (instruction {name} {operands} (mir "{opcode} {text}, implicit $exec, implicit $exec_lo")
    (cost {VALU}) {VALU_LIMITS} {clauses...}))

;; Before gfx10 only the 4-byte (_e32) form takes a literal, so it is an instruction of its own.
(macro (with-literal opcode tail result)
  (for flags ((unless gfx10-plus (pick (= {tail} "") "" "nofpexcept ")))
    (instruction {opcode}.literal (operands (?a:32 literal) (?b:32 v)) (result v {result})
      (mir "{flags}{opcode}_e32 ?a, ?b{tail}, implicit $exec") (cost {VALU}) {VALU_LIMITS})))

;; The suffix of a 16-bit opcode, and the op_sel field that comes with it.
(define T16 (pick true16 _t16 (pick fake16 _fake16 "")))
(define OP_SEL (pick true16 ", 0" ""))

;; gfx12 has new encodings for a few 64-bit opcodes.
(define PSEUDO (pick gfx12-plus _pseudo ""))

;; For each float width: the width, the opcode's suffix, the source, the result's location,
;; the fields after the sources, and the cost.
(define F16 (16 F16{T16} fsrc16 {V16} "0, 0{OP_SEL}" {VALU}))
(define F32 (32 F32 fsrc v "0, 0" {VALU}))
(define F64 (64 F64 fsrc v "0, 0" {QUARTER_RATE}))
