(version 1)

;;; From RDNA 3 on, a wave of 32 lanes issues two of these at once if their registers allow. llc makes the pairs, and
;;; finds a partner for too few to count on it. So they only win a tie.

;; Moves, selects and integer instructions pair too, but a lower cost for those takes more VGPRs and saves no slots.
(cost (V_ADD_F32 V_SUB_F32 V_MUL_F32 V_MIN_F32 V_MAX_F32) 15)
