(version 1)

;;; The register banks, and the ways in which a boolean is held.

;; A VALU instruction reads SGPRs and literals over the constant bus.
(resources bus literal)

(define SGPR32 sreg_32_xm0_xexec)
;; With 32 lanes a pair stays out of VCC, since tools take a mention of `vcc` for a sign of 64 lanes.
(define SGPR64 (pick wave64 sreg_64_xexec_xnull sgpr_64))
(define MASK_CLASS (pick wave64 {SGPR64} {SGPR32}))
(define ALIGN (pick aligned-vgprs _align2 ""))
(define TUPLES 160 192 224 256 288 320 352 384 512 1024)

;; In a register wider than the value, the high bits are unspecified.
(location s uniform phi (uses bus) (holds low-bits)
  (classes (16 {SGPR32}) (32 {SGPR32}) (64 {SGPR64}) (for w (96 128 {TUPLES}) ({w} sgpr_{w}))))
(location v phi (holds low-bits)
  (classes (16 vgpr_32) (32 vgpr_32) (for w (64 96 128 {TUPLES}) ({w} vreg_{w}{ALIGN}))))
(when sums-in-agprs
  (location a phi (holds low-bits) (classes (32 agpr_32) (for w (64 128 256 512 1024) ({w} areg_{w})))))
;; 16-bit registers. A value in `h` may be a subregister of a 32-bit value, and so be fixed to the low or the high half.
;; One in `either-half` is a fresh result, which the register allocator can put in either.
(when true16
  (location h (holds low-bits) (classes (16 vgpr_16)))
  (location either-half (holds low-bits) (classes (16 vgpr_16))))
;; Before gfx10, the 16-bit instructions without op_sel clear the high half, so their results are zero-extended.
(unless gfx10-plus
  (location vz (holds zero-extended) (classes (16 vgpr_32))))

;; The low word of a register pair. A packed f32 instruction can use it for both halves of a source.
(when packed-f32
  (location s-low uniform (uses bus) (holds low-bits) (classes (32 {SGPR64})))
  (location v-low (holds low-bits) (classes (32 vreg_64{ALIGN}))))

;; The locations of a 16-bit VALU instruction's sources, and of its result with and without op_sel.
(define SOURCE16 (pick true16 h v))
(define V16_OP_SEL (pick true16 either-half v))
(define V16 (pick gfx10-plus {V16_OP_SEL} vz))

(location scc uniform (flag "$scc") (holds low-bits) (classes (1 none)))
;; 0 or 1 in a whole register.
(location sbool uniform phi (uses bus) (holds zero-extended) (classes (1 {SGPR32})))
(location vbool (holds zero-extended) (classes (1 vgpr_32)))
;; Lane masks. The bits of inactive lanes are unspecified in `mask`, and 0 in `maskz`. That holds only until EXEC
;; changes, so `maskz` is local to a block.
(location mask phi (uses bus) (holds lane-bit) (classes (1 {MASK_CLASS})))
(location maskz local (uses bus) (holds active-lane-bit) (classes (1 {MASK_CLASS})))

(register exec (pick wave64 "$exec" "$exec_lo"))
(define VCC (pick wave64 "$vcc" "$vcc_lo"))

;; The most VGPRs with which each number of waves fits a SIMD, from the most waves down. RDNA's are those of its
;; processors with the most registers, for 32 lanes. Twice the lanes take twice the room.
(table occupancy-steps
  (when gfx90a-insts 64 72 80 96 128 168 256)
  (unless (or gfx90a-insts gfx10-plus) 24 28 32 36 40 48 64 84 128 256)
  (when (and gfx10-only wave64) 32 40 48 56 64 72 80 96 128 168 256)
  (when (and gfx10-only (not wave64)) 64 80 96 112 128 144 160 192 256)
  (when (and gfx11-plus wave64) 48 60 72 84 96 108 120 144 192 252)
  (when (and gfx11-plus (not wave64)) 96 120 144 168 192 216 240 256))
