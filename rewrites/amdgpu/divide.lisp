(version 1)

;;; 32-bit division by a variable, after Rodeheffer, "Software integer division" (2008).
;;;
;;; z underestimates 2^32 / d: a float reciprocal, scaled by just under 2^32, and one step of Newton's
;;; method. The quotient that it gives is at most two too small.

(for (op result) ((udiv (select ?again (add ?q1 1) ?q1)) (urem (select ?again (sub ?r1 ?d) ?r1)))
  (expand {op} ({op}:32 ?n ?d)
    => (let ((?z0 (fptoui.sat:32 (fmul (amdgcn.rcp.iflag (uitofp ?d)) 0x4f7ffffe)))
             (?z (add ?z0 (umulh ?z0 (mul (neg ?d) ?z0))))
             (?q0 (umulh ?n ?z))
             (?r0 (sub ?n (mul ?q0 ?d)))
             (?once (ule ?d ?r0))
             (?q1 (select ?once (add ?q0 1) ?q0))
             (?r1 (select ?once (sub ?r0 ?d) ?r0))
             (?again (ule ?d ?r1)))
         {result})
    refines))
