(version 1)

;;; The stack pointer and dynamic allocas. The stack grows upwards.
;;; With buffer scratch, ?sp counts the bytes of the whole wave, so a lane's address is ?sp divided by the wave size.

(define SCALE (pick buffer-scratch (pick wave64 6 5) 0))
(define PER_LANE (results (32 s)) uniform (at-most 0xffffff))
(macro (stack-top result)
  (when buffer-scratch "?lanes:{SGPR32} = COPY ?sp" "{result}S_LSHR_B32 ?lanes, {SCALE}, {SCC}")
  (unless buffer-scratch "{result}COPY ?sp"))
(direct G_AMDGPU_WAVE_ADDRESS pure (operands _) {PER_LANE} (mir (stack-top "")))
(direct G_STACKSAVE pure {PER_LANE} (mir (stack-top "")))
(macro (set-stack-top top)
  (when buffer-scratch "?scaled:{SGPR32} = S_LSHL_B32 {top}, {SCALE}, {SCC}" "?sp = COPY ?scaled")
  (unless buffer-scratch "?sp = COPY {top}"))
(direct G_STACKRESTORE (operands (?top:32 s)) (mir (set-stack-top ?top)))

;; Every lane gets the largest size that any lane asks for. An alignment of 1 means that the stack's own is enough.
(for (size most) (((?size:32 s if-uniform) "COPY ?size") ((?size:32 v) "WAVE_REDUCE_UMAX_PSEUDO_U32 ?size, 0, {EXEC}"))
  (for align (1 #align)
    (direct G_DYN_STACKALLOC (operands {size} {align}) {PER_LANE}
      (mir "?most:sgpr_32 = {most}"
           (stack-top "?start:{SGPR32} = ")
           (unless (= {align} 1)
             "?below:{SGPR32} = S_ADD_I32 #align, -1, {SCC}" "?beyond:{SGPR32} = S_ADD_I32 ?start, ?below, {SCC}"
             "?start:{SGPR32} = S_ANDN2_B32 ?beyond, ?below, {SCC}")
           "?end:{SGPR32} = S_ADD_I32 ?start, ?most, {SCC}" (set-stack-top ?end) "COPY ?start"))))
