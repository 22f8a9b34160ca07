(version 1)

;;; Comparisons that only ask for the class of a float.

(for w (16 32 64)
  (for (op classes) ((foeq 0x204) (fueq 0x207) (fone 0x1f8) (folt 0x1f8) (fune 0x1fb))
    (rule infinity-is-a-class ({op} (fabs:{w} ?x) +inf) => (fclass ?x {classes}))))
(rule other-classes (not (fclass ?x #c)) => (fclass ?x (& (~ #c) 0x3ff)))
(for (op join) ((or |) (and &))
  (rule joined-classes ({op} (fclass ?x #a) (fclass ?x #b)) => (fclass ?x ({join} #a #b))))

;; A NaN test can compare x with itself. The short encodings that read a high half allow no constant operand there.
(for op (ford funo)
  (rule {op}-with-itself ({op} ?x:16 0) => ({op} ?x ?x)))
