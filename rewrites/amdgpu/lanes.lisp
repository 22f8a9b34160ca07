(version 1)

;;; Conversions between booleans and lane masks as integers, and reading other lanes.

(expand ballot (amdgcn.ballot:w ?c) => (zext:w (ballot:{WAVE} ?c)) (if (>= w {WAVE})))
(simplify ballot-of-false (ballot 0) => 0)
(tile ballot (ballot:{WAVE} ?c) => (in s (in maskz ?c)))

(simplify loose-constant (lanes.loose #c) => (- #c) refines)
(simplify loose-of-bit (lanes.loose:w (lanes.bit ?m:w)) => ?m refines)
(tile loose-mask (lanes.loose:{WAVE} ?c) => (in s (in mask ?c)))
(tile bit-of-mask (lanes.bit ?m:{WAVE}) => (in mask (in s ?m)))

;; The active lanes take their bits from c, and the others keep theirs.
(legalize merge-lanes (lanes.merge ?m ?c) => (or (lanes.merge ?m 0) (ballot ?c)) (if (not (constant ?c))))
(simplify merge-false-into-nothing (lanes.merge 0 0) => 0)
(simplify merge-true-into-everything (lanes.merge -1 1) => -1)
(tile merge-false (lanes.merge ?m 0) => (S_ANDN2_B{WAVE} ?m exec))
(tile merge-true (lanes.merge ?m 1) => (S_OR_B{WAVE} ?m exec) (cost 1))
(tile merge-into-everything (lanes.merge -1 ?c) => (S_ORN2_B{WAVE} (in mask ?c) exec))

(tile break (amdgcn.if.break ?c ?m) => (S_OR_B{WAVE} (in maskz ?c) ?m))
(for term ((amdgcn.if.break:{WAVE} 1 0) (lanes.merge:{WAVE} 0 1))
  (tile only-active-lanes {term} => (S_MOV.mask exec)))

(legalize first-lane-of-uniform (amdgcn.readfirstlane ?x) => ?x (if (uniform ?x)))
(expand first-lane-of-narrow (amdgcn.readfirstlane:w ?x)
  => (trunc:w (amdgcn.readfirstlane (anyext:32 ?x))) (if (< w 32)))
(expand lane-of-narrow (amdgcn.readlane:w ?x ?lane) => (trunc:w (amdgcn.readlane (anyext:32 ?x) ?lane)) (if (< w 32)))
(expand write-lane-of-narrow (amdgcn.writelane:w ?x ?lane ?old)
  => (trunc:w (amdgcn.writelane (anyext:32 ?x) ?lane (anyext:32 ?old))) (if (< w 32)))
(expand lane-of-halves (amdgcn.readlane:64 ?x ?lane)
  => (concat (amdgcn.readlane (lo ?x) ?lane) (amdgcn.readlane (hi ?x) ?lane)))
(expand write-lane-of-halves (amdgcn.writelane:64 ?x ?lane ?old)
  => (concat (amdgcn.writelane (lo ?x) ?lane (lo ?old)) (amdgcn.writelane (hi ?x) ?lane (hi ?old))))
