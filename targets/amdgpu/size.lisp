(version 1)

;;; The costs for `--cost size`: 4 for each byte, so that a 4-byte instruction costs what it does for speed.
;;; Later lines override earlier ones, and sequences of several instructions keep their own costs.
;;; llc picks the 4-byte VALU encoding where the operands allow it; these costs assume that they do.

(loop-weight 1)
(table occupancy-steps)
(extra-cost (literal float-literal) 16)

;; Scalar instructions cost 1 less, since they save VGPRs.
(cost S_* 15)
(cost (S_LOAD_* S_BUFFER_LOAD_*) 31)
(cost S_MOV_B32.twice 62)
(cost DS_* 32)
(cost (GLOBAL_* FLAT_* SCRATCH_* BUFFER_*) (pick gfx12-plus 48 32))

(cost V_* 32)
(cost (V_MOV_B32 V_MOV_B64 V_NOT_B32 V_BFREV_B32 V_FFB* V_READFIRSTLANE_B32 V_CNDMASK_B32 V_CMP_* *.literal
       V_AND_B32 V_OR_B32 V_XOR_B32 V_XNOR_B32 V_LSHLREV_B32 V_LSHRREV_B32 V_ASHRREV_I32
       V_ADD_U32 V_SUB_U32 V_ADDC_U32 V_SUBB_U32 V_MIN_[IU]32 V_MAX_[IU]32 V_MUL_*[IU]24
       V_ADD_F32 V_SUB_F32 V_MUL_F32 V_MIN_F32 V_MAX_F32 V_FMAC_* V_FMA[AM]K_*
       V_ADD_F16 V_SUB_F16 V_MUL_F16 V_MIN_F16 V_MAX_F16 V_LDEXP_F16
       V_CVT_[FIU]* V_CEIL_* V_FLOOR_* V_TRUNC_* V_RNDNE_* V_FRACT_* V_FREXP_*
       V_RCP_* V_RSQ_* V_SQRT_* V_EXP_* V_LOG_* V_SIN_* V_COS_*)
  16)
(unless gfx10-plus
  (cost (V_ADD_CO_U32 V_SUB_CO_U32 V_ADD_U16 V_SUB_U16 V_MUL_LO_U16 V_M??_[IU]16 V_*REV_[BI]16) 16))
(when sdwa (cost *.sdwa* 32))
(cost *.clamp 32)
(cost (V_MOV_B64_PSEUDO V_DIV_REFINE_*) 64)
