(version 1)

;;; Opcodes of llc's later passes that no operator can express, each with the generic MIR that replaces it before
;;; import. operators-late.lisp has the others. `?r` is the result and `?type` its type, `?0` the first operand,
;;; `?memory` the memory operand, and `~name` a new register.

(macro (raise opcode lines...) (table raise.{opcode} {lines...}))

(raise G_AMDGPU_ATOMIC_CMPXCHG
  "~new:_(?type), ~old:_(?type) = G_UNMERGE_VALUES ?1"
  "?r = G_ATOMIC_CMPXCHG ?0, ~old, ~new :: ?memory")

(for opcode (V_READFIRSTLANE_B32 G_AMDGPU_READANYLANE)
  (raise {opcode} "?r = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), ?0"))
(raise G_AMDGPU_COPY_VCC_SCC "?r = G_TRUNC ?0")
(raise G_AMDGPU_COPY_SCC_VCC "?r = G_ZEXT ?0")

;; One half is loaded, and the other kept from the second operand.
(for (suffix load) (("" G_LOAD) (_U8 G_ZEXTLOAD) (_I8 G_SEXTLOAD))
  (for (half halves) ((LO "~loaded, ~high") (HI "~low, ~loaded"))
    (raise G_AMDGPU_LOAD_D16_{half}{suffix}
      "~loaded:_(s16) = {load} ?0 :: ?memory"
      "~low:_(s16), ~high:_(s16) = G_UNMERGE_VALUES ?1"
      "?r = G_MERGE_VALUES {halves}")))

(define SCALAR_BUFFER_LOAD "G_INTRINSIC intrinsic(@llvm.amdgcn.s.buffer.load), ?0, ?1, ?2")
(raise G_AMDGPU_S_BUFFER_LOAD "?r = {SCALAR_BUFFER_LOAD}")
(for (suffix type extension) ((UBYTE s8 G_ZEXT) (SBYTE s8 G_SEXT) (USHORT s16 G_ZEXT) (SSHORT s16 G_SEXT))
  (raise G_AMDGPU_S_BUFFER_LOAD_{suffix} "~narrow:_({type}) = {SCALAR_BUFFER_LOAD}" "?r = {extension} ~narrow"))

;; The registers in which the calling convention passes these to a function that is not an entry point. They apply if
;; it has no `argumentInfo`.
(for (axis at) ((x 0) (y 10) (z 20))
  (raise llvm.amdgcn.workitem.id.{axis}
    "~all:_(s32) = COPY $vgpr31" "~id:_(s10) = G_EXTRACT ~all, {at}" "?r = G_ZEXT ~id"))
(for (name register)
     ((dispatch.ptr sgpr4_sgpr5) (queue.ptr sgpr6_sgpr7) (implicitarg.ptr sgpr8_sgpr9)
      (dispatch.id sgpr10_sgpr11)
      (unless architected-sgprs (workgroup.id.x sgpr12) (workgroup.id.y sgpr13) (workgroup.id.z sgpr14)))
  (raise llvm.amdgcn.{name} "?r = COPY ${register}"))
