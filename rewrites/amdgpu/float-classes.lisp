(version 1)

;;; Comparisons that only ask for the class of a float.

(for w (16 32 64)
  (for (op classes) ((foeq 0x204) (fueq 0x207) (fone 0x1f8) (folt 0x1f8) (fune 0x1fb))
    (rule infinity-is-a-class ({op} (fabs:{w} ?x) +inf) => (fclass ?x {classes}))))
(rule other-classes (not (fclass ?x #c)) => (fclass ?x (& (~ #c) 0x3ff)))
(for (op join) ((or |) (and &))
  (rule joined-classes ({op} (fclass ?x #a) (fclass ?x #b)) => (fclass ?x ({join} #a #b))))
;; Before gfx10 a class test takes no literal. The classes of -|x| are the low six bits, which make an inline constant.
;; Bits 2 to 5 are the negative classes, and bits 9 to 6 their positive twins.
(macro (twins-agree c bit) (= (& (>> {c} {bit}) 1) (& (>> {c} (- 11 {bit})) 1)))
(unless gfx10-plus
  (rule classes-of-either-sign (fclass ?x #c) => (fclass (fneg (fabs ?x)) (& #c 63))
    (if (> #c 64) (for bit (2 3 4 5) (twins-agree #c {bit})))))

;; A NaN test can compare x with itself. The short encodings that read a high half allow no constant operand there.
(for op (ford funo)
  (rule {op}-with-itself ({op} ?x:16 0) => ({op} ?x ?x)))

;; The f32 constant c is finite, and its magnitude is at least 2^n.
(macro (at-least-power c n) (< (+ 126 {n}) (& (>> {c} 23) 255) 255))
;; Terms of 32 bits that are 0 or at least 2^-64 in magnitude, each with a guard. They need no scaling. Where a sum
;; cancels, what remains is a multiple of the last place of its terms.
(define NEVER_TINY
  ((fpext ?half:16) 1) ((fabs (fpext ?half:16)) 1) ((uitofp ?n:32) 1) ((sitofp ?n:32) 1)
  ((fadd ?a #c) (at-least-power #c -38))
  ((fma ?a ?b #c) (at-least-power #c -14))
  ((amdgcn.fmax ?a #c) (and (at-least-power #c -64) (> (signed #c) 0))))
