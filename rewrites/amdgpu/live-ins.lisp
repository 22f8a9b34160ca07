(version 1)

;;; Definitions that other blocks may look through, to fold them into an instruction or to rematerialize them.

(foldable
  ;; Source modifiers, and parts of registers.
  (fneg ?x) (fabs ?x) (concat ?low ?high) (extract ?x:64 #at) (anyext ?x) (trunc:16 ?x)
  ;; Addresses.
  (add:64 ?p ?q) (add:32 ?p #offset) (frame ?object)
  ;; A comparison is cheaper to recompute than to keep in an SGPR and test again.
  (not:1 ?c) (for op (eq ne ult ule slt sle) ({op} ?x:32 ?y)))
