(version 1)

;;; Counting bits. The instructions give -1 for 0, which an unsigned minimum turns into the width.

(tile count-ones (ctpop:32 ?x) => (V_BCNT_U32_B32 ?x 0))

(for (op find near far) ((ctlz amdgcn.ffbh hi lo) (cttz amdgcn.ffbl lo hi))
  (expand {op}-of-nonzero ({op}:32 ?x) => ({find} ?x) (if (!= (ones ?x) 0)))
  (expand {op} ({op}:32 ?x) => (umin ({find} ?x) 32))
  (expand {op}.nonzero ({op}.nonzero:32 ?x) => ({find} ?x) refines)
  ;; Setting bit 5 adds 32 to a count, and leaves -1 as it is.
  (for found ((umin ({find} ({near} ?x)) (or ({find} ({far} ?x)) 32)))
    (expand {op}-64 ({op}:64 ?x) => (zext (umin {found} 64)))
    (expand {op}.nonzero-64 ({op}.nonzero:64 ?x) => (zext {found}) refines)))
