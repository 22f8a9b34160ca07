(version 1)

;; A VALU instruction reads SGPRs and literals over the constant bus.
(resources bus literal)

(define SGPR32 sreg_32_xm0_xexec)
(define SGPR64 sreg_64_xexec_xnull)
(define MASK_CLASS (pick wave64 {SGPR64} {SGPR32}))
(define ALIGN (pick aligned-vgprs _align2 ""))
(define TUPLES 160 192 224 256 288 320 352 384 512 1024)

;; In a register wider than the value, the high bits are unspecified.
(location s uniform phi (uses bus) (holds low-bits)
  (classes (16 {SGPR32}) (32 {SGPR32}) (64 {SGPR64}) (for w (96 128 {TUPLES}) ({w} sgpr_{w}))))
(location v phi (holds low-bits)
  (classes (16 vgpr_32) (32 vgpr_32) (for w (64 96 128 {TUPLES}) ({w} vreg_{w}{ALIGN}))))
(when true16
  (location h (holds low-bits) (classes (16 vgpr_16))))

;; Where 16-bit VALU instructions find and leave their values.
(define V16 (pick true16 h v))
;; Before gfx10, those without op_sel clear the high half. Only LLVM relies on that.
(define V16_OP_SEL {V16})
(when (and simulation (not gfx10-plus))
  (location vz (holds zero-extended) (classes (16 vgpr_32)))
  (define V16 vz))

(location scc uniform (flag "$scc") (holds low-bits) (classes (1 none)))
;; 0 or 1 in a whole register.
(location sbool uniform phi (uses bus) (holds zero-extended) (classes (1 {SGPR32})))
(location vbool (holds zero-extended) (classes (1 vgpr_32)))
;; A bit for each lane. Inactive lanes are unspecified in `mask` and 0 in `maskz`,
;; which stops being so when EXEC changes.
(location mask phi (uses bus) (holds lane-bit) (classes (1 {MASK_CLASS})))
(location maskz local (uses bus) (holds active-lane-bit) (classes (1 {MASK_CLASS})))

(register exec (pick wave64 "$exec" "$exec_lo"))
(define VCC (pick wave64 "$vcc" "$vcc_lo"))
