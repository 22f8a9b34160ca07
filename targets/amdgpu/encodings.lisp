(version 1)

;;; Costs. An instruction is about 16, and each 4 bytes beyond the first add 1. A slower one costs
;;; more, but less than two: the count of instructions matters most. The scalar unit is a little
;;; cheaper, since it spares VGPRs.

(define SALU 15)
(define VALU 16)
(define VOP3 17)
(define HALF_RATE (pick full-rate 17 22))
(define QUARTER_RATE (pick full-rate 17 29))
(define TRANSCENDENTAL 30)
(define MEMORY 40)
;; Joining registers is free unless the allocator has to move one.
(define JOIN 2)

(define BUS (pick gfx10-plus 2 1))

;;; The shapes that most instructions have.

(macro (salu opcode operands text result clauses...)
  (instruction {opcode} {operands} (result s {result}) (mir "{opcode} {text}")
    (cost {SALU}) (limit literal 1) {clauses...}))

(macro (valu-line name line operands clauses...)
  (instruction {name} {operands} (mir {line}) (cost {VALU}) (limit bus {BUS}) (limit literal 1) {clauses...}))

(macro (valu-named name opcode operands text clauses...)
  (valu-line {name} "{opcode} {text}, implicit $exec" {operands} {clauses...}))

;; For an instruction that writes a lane mask, whose bits depend on which lanes are active. llc merges, hoists and
;; sinks a VALU instruction across changes of EXEC, since it overlooks the usual operand, but not past this second one.
(macro (valu-masking name opcode operands text clauses...)
  (valu-line {name} "{opcode} {text}, implicit $exec, implicit $exec_lo" {operands} {clauses...}))

(macro (valu opcode operands text result clauses...)
  (valu-named {opcode} {opcode}_e64 {operands} {text} (result v {result}) {clauses...}))

;; Reads the rounding and denormal modes.
(macro (valu-float name opcode operands text clauses...)
  (valu-named {name} "nofpexcept {opcode}" {operands} "{text}, implicit $mode" {clauses...}))

;; The 4-byte encoding, where only that one takes a literal.
(macro (with-literal opcode tail result)
  (unless gfx10-plus
    (valu-named {opcode}.literal {opcode}_e32 (operands (?a:32 literal) (?b:32 v)) "?a, ?b{tail}"
      (result v {result}))))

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
