(version 1)

;;; Constants. They are bit patterns, never converted. An inline constant is part of the encoding and is free; a
;;; literal takes an extra word.

(immediate small #c free (if (<= -16 (signed #c) 64)))

(macro (inline-double c)
  (or (= (& {c} (mask 63)) (<< 0x3fe 52) (<< 0x3ff 52) (<< 0x400 52) (<< 0x401 52)) (= {c} 0x3fc45f306dc9c882)))
;; The small integers, +-0.5, +-1, +-2, +-4 and 1/(2 pi), as floats of the operand's width.
(immediate inline #c:w free
  (where (magnitude (& #c (mask (- w 1)))))
  (if (or (<= -16 (signed #c) 64)
          (? (= w 32) (or (= magnitude 0x3f000000 0x3f800000 0x40000000 0x40800000) (= #c 0x3e22f983))
          (? (= w 64) (inline-double #c)
                      (or (= magnitude 0x3800 0x3c00 0x4000 0x4400) (= #c 0x3118)))))))

;; A literal has 32 bits. 64-bit integer instructions disagree on how to extend it,
;; and in a double it is the high word. Assembly shows only that word, so a small one reads back as an inline constant.
(immediate literal #c:w (cost 1) (uses bus literal) (if (or (<= w 32) (< #c 0x80000000))))
(immediate float-literal #c:w (cost 1) (uses bus literal)
  (if (or (<= w 32) (and (= (& #c 0xffffffff) 0) (not (<= 1 (>> #c 32) 64))))))

;; Before gfx10, only the 4-byte VALU encodings take a literal.
(define LITERAL (when gfx10-plus literal))
(define FLOAT_LITERAL (when gfx10-plus float-literal))

;;; Sources.

(operand ssrc (?x "?x" inline s literal))
(operand vsrc (?x "?x" inline v s {LITERAL}))
(operand slane (?x "?x" small s))
;; For a source that has a modifiers field, which stays 0.
(operand vsrc0 (?x "0, ?x" inline v s {LITERAL}))
(operand v0 (?x "0, ?x" v))
(operand register16 (?x "0, ?x" {SOURCE16}))
(operand unmodified (?x "?x" inline v s {FLOAT_LITERAL}))
(operand vconst (?x "?x" inline v))

;; Source modifiers act on the sign bit: abs first, then neg. They force the 8-byte encoding.
(macro (signed-forms register)
  (?x "0, ?x" inline {register} s {FLOAT_LITERAL})
  (for (term bits) (((fneg ?x) 1) ((fabs ?x) 2) ((fneg (fabs ?x)) 3))
    ({term} "{bits}, ?x" {register} s (cost 1))))
(operand fsrc (signed-forms v))
;; With true16 any source can be a high half. Otherwise the opcode needs op_sel, which is 4 in the modifiers.
(define HIGH_REGISTER (when true16 ((hi ?x:32) "0, ?x.hi16" v (cost 2))))
(define HIGH_HALF {HIGH_REGISTER} (unless true16 ((hi ?x:32) "4, ?x" v s)))
(operand fsrc16 (signed-forms {SOURCE16}) {HIGH_REGISTER})
(operand fsrc16-either (signed-forms {SOURCE16}) {HIGH_HALF} (unless true16 ((fneg (hi ?x:32)) "5, ?x" v s)))

;; 16-bit integer instructions have no inline floats.
(operand isrc16 (?x (pick true16 "0, ?x" "?x") small {SOURCE16} s {LITERAL}) {HIGH_REGISTER})
(operand isrc16-0 (?x "0, ?x" small {SOURCE16} s {LITERAL}))
(operand isrc16-either (?x "0, ?x" small {SOURCE16} s {LITERAL}) {HIGH_HALF})
