(version 1)

;;; Division by a variable, after Rodeheffer, "Software integer division" (2008).
;;;
;;; RECIPROCAL32 and RECIPROCAL64 underestimate 2^w / d: a float reciprocal, scaled by just under 2^w, then one step
;;; of Newton's method for each word. The quotient that they give is at most 2 too small, and is then corrected.

(macro (closer z) (let ((?rough {z})) (add ?rough (umulh ?rough (mul (neg ?d) ?rough)))))
(define RECIPROCAL32 (closer (fptoui.sat:32 (fmul (amdgcn.rcp.iflag (uitofp ?d)) 0x4f7ffffe))))
(define RECIPROCAL64
  (let ((?scaled (fmul (amdgcn.rcp (fma (uitofp:32 (hi ?d)) 4294967296.0 (uitofp (lo ?d)))) 0x5f7ffffa))
        (?high (ftrunc (fmul ?scaled 0x2f800000))))
    (closer (closer (concat (fptoui.sat:32 (fma ?high -4294967296.0 ?scaled)) (fptoui.sat:32 ?high))))))

(for (w reciprocal) ((32 {RECIPROCAL32}) (64 {RECIPROCAL64}))
  (for (op result) ((udiv (select (ult ?r0 ?d) ?q (addc ?q 1 (ule ?d ?r1))))
                    (urem (let ((?r (umin ?r0 ?r1))) (umin ?r (sub ?r ?d)))))
    (expand {op} ({op}:{w} ?n ?d)
      => (let ((?q (umulh ?n {reciprocal})) (?r0 (sub ?n (mul ?q ?d))) (?r1 (sub ?r0 ?d)))
           {result})
      refines)))
