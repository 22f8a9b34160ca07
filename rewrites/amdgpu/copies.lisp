(version 1)

;;; Copies between register banks. A location marked `uniform` accepts only uniform values, so a copy into one needs
;;; no other guard.

(for w (32 64 96 128 256 512)
  (copy sgpr-to-vgpr ?x:{w} => (COPY_TO_VGPR{w} ?x)))
(copy sgpr-to-vgpr ?x:16 => (in v (COPY_TO_VGPR32 (in s ?x))))

;; Every active lane holds the value, so the first will do.
(copy readanylane ?x:16 => (in s (V_READFIRSTLANE_B32 (in v ?x))) (if (uniform ?x)))
(copy readanylane ?x:32 => (V_READFIRSTLANE_B32 ?x) (if (uniform ?x) (not (constant ?x))))
(copy readanylane ?x:64 => (V_READFIRSTLANE_B32.twice ?x) (if (uniform ?x)))
(copy readanylane ?x:128 => (V_READFIRSTLANE_B32.four-times ?x) (if (uniform ?x)))

(for w ((when sums-in-agprs 32 128))
  (copy vgpr-to-agpr ?x:{w} => (ACCVGPR_WRITE{w} ?x))
  (copy agpr-to-vgpr ?x:{w} => (ACCVGPR_READ{w} ?x)))

(for bank ((when packed-f32 s v))
  (copy into-low-word ?x:32 => (IN_LOW_WORD.{bank} ?x)))

(when true16
  (copy vgpr-to-half ?x:16 => (LOW_HALF (in v ?x)))
  (copy half-to-vgpr ?x:16 => (IN_LOW_HALF ?x))
  (copy tie-half ?x:16 => (in h (in either-half ?x)))
  (copy move-half ?x:16 => (MOVED_HALF ?x)))
(unless gfx10-plus
  (copy forget-high-half ?x:16 => (in v (in vz ?x))))

;;; Booleans.

(copy COPY_VCC_SCC ?c:1 => (in maskz (S_CSELECT_B{WAVE} exec 0 ?c)))
(copy COPY_VCC_SCC.any-inactive ?c:1 => (in mask (S_CSELECT_B{WAVE} -1 0 ?c)))
;; The `and` with EXEC drops the bits of inactive lanes, which are unspecified.
(copy COPY_SCC_VCC ?c:1 => (in scc (S_AND_B{WAVE} (in mask ?c) exec)) (if (uniform ?c)))

(copy scc-to-sgpr ?c:1 => (in sbool (S_CSELECT_B32 1 0 ?c)))
(copy sgpr-to-scc ?c:1 => (S_CMP_LG_U32 (in sbool ?c) 0))

(copy lane-mask-to-vgpr ?c:1 => (in vbool (V_CNDMASK_B32 0 1 ?c)))
(copy vgpr-to-lane-mask ?c:1 => (V_CMP_NE_U32 (in vbool ?c) 0))

(copy forget-inactive-lanes ?c:1 => (in mask (in maskz ?c)))
(copy clear-inactive-lanes ?c:1 => (in maskz (S_AND_B{WAVE} (in mask ?c) exec)))
