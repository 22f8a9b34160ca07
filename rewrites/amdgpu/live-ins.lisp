(version 1)

;;; Definitions that a block may want to see, though another block makes them.

(foldable
  ;; Source modifiers, and parts of registers.
  (fneg ?x) (fabs ?x) (concat ?low ?high) (extract ?x:64 #at) (anyext ?x) (trunc:16 ?x)
  ;; Addresses.
  (add:64 ?p ?q) (add:32 ?p #offset) (frame ?object)
  ;; A condition is cheaper to repeat than to keep in an SGPR and test again.
  (not:1 ?c) (for op (eq ne ult ule slt sle) ({op} ?x:32 ?y)))
