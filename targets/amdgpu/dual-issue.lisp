(version 1)

;;; From RDNA 3 on, a wave of 32 lanes issues two of these at once if their registers allow. llc makes the pairs, and
;;; finds a partner for too few to count on it. So they only win a tie.

(cost (V_MOV_B32 V_CNDMASK_B32 V_ADD_U32 V_LSHLREV_B32 V_AND_B32 V_ADD_F32 V_SUB_F32 V_MUL_F32 V_MIN_F32 V_MAX_F32
       V_FMAC_F32 V_FMAAK_F32 V_FMAMK_F32)
  15)
