(version 1)

;;; Moving values between lanes, and changing which lanes run.

;; An instruction that is repeated for each word of a wider value.
(macro (per-word intrinsic operands text clauses...)
  (direct {intrinsic} pure (results (word v)) {operands} (mir "{text}, {EXEC}") {clauses...}))

(define DPP #control #rows #banks #bound)
(per-word llvm.amdgcn.update.dpp (operands (?old:word v) (?x:word v) {DPP})
  "V_MOV_B32_dpp ?old, ?x, #control, #rows, #banks, #bound" divergent)
(per-word llvm.amdgcn.mov.dpp (operands (?x:word v) {DPP})
  "V_MOV_B32_dpp ?x, ?x, #control, #rows, #banks, #bound" divergent)

(when gfx10-plus
  (per-word llvm.amdgcn.mov.dpp8 (operands (?x:word v) #lanes) "V_MOV_B32_dpp8_{GFX} ?x, ?x, #lanes, 233" divergent)
  (for (name opcode) ((permlane16 PERMLANE16) (permlanex16 PERMLANEX16))
    (for (inactive first) ({OP_SEL_BITS})
      (for (bound second) ({OP_SEL_BITS})
        (per-word llvm.amdgcn.{name} (operands (?old:word v) (?x:word v) (?low:32 s) (?high:32 s) {inactive} {bound})
          "V_{opcode}_B32_e64 {first}, ?x, {second}, ?low, 0, ?high, ?old, 0" divergent)
        (when gfx12-plus
          (per-word llvm.amdgcn.{name}.var (operands (?old:word v) (?x:word v) (?lane:32 v) {inactive} {bound})
            "V_{opcode}_VAR_B32_e64 {first}, ?x, {second}, ?lane, ?old, 0" divergent))))))
(when gfx11-plus (per-word llvm.amdgcn.permlane64 (operands (?x:word v)) "V_PERMLANE64_B32 ?x"))

(for lanes ((when gfx950-insts 16 32))
  (for (inactive fetches) ((0 0) (-1 1))
    (direct llvm.amdgcn.permlane{lanes}.swap pure divergent (operands (?x:32 v) (?y:32 v) {inactive} #bound)
      (results (32 v) (32 v)) (mir "V_PERMLANE{lanes}_SWAP_B32_e64 ?x, ?y, {fetches}, #bound, {EXEC}"))))

(per-word llvm.amdgcn.ds.swizzle (operands (?x:word v) #pattern) "DS_SWIZZLE_B32 ?x, #pattern, 0" divergent)
(per-word llvm.amdgcn.ds.permute (operands (?to:32 v) (?x:word v)) "DS_PERMUTE_B32 ?to, ?x, 0" divergent)
(per-word llvm.amdgcn.ds.bpermute (operands (?from:32 v) (?x:word v)) "DS_BPERMUTE_B32 ?from, ?x, 0")
(when gfx12-plus
  (per-word llvm.amdgcn.ds.bpermute.fi.b32 (operands (?from:32 v) (?x:word v))
    "DS_BPERMUTE_FI_B32 ?from, ?x, 0, implicit $m0"))

;; For a permute whose pattern is fixed; see src/arch/amdgpu/lowering/lane_moves.rs. Each table has the DPP control that
;; flips these bits of the lane's number.
(direct lane-move.dpp pure divergent (operands (?x:32 v) #control) (results (32 v))
  (mir "?old:vgpr_32 = IMPLICIT_DEF" "V_MOV_B32_dpp ?old, ?x, #control, 15, 15, 1, {EXEC}"))
(for (bits control) ((7 321) (8 296) (15 320)
                     (when gfx10-plus (4 356) (5 357) (6 358) (9 361) (10 362) (11 363) (12 364) (13 365) (14 366)))
  (table lane-move.xor.{bits} {control}))

;; On gfx10 and gfx11, bpermute stays within each half of a wave of 64.
(define BYTE_OF_LANE "?from:vgpr_32 = V_LSHLREV_B32_e64 2, ?lane, {EXEC}")
(when (or (not wave64) (not gfx10-plus) gfx12-plus)
  (direct llvm.amdgcn.wave.shuffle pure (operands (?x:word v) (?lane:32 v)) (results (word v))
    (mir {BYTE_OF_LANE} "DS_BPERMUTE_B32 ?from, ?x, 0, {EXEC}")))
(when (and wave64 gfx11-only)
  (direct llvm.amdgcn.wave.shuffle pure (operands (?x:word v) (?lane:32 v)) (results (word v))
    (mir {BYTE_OF_LANE} "?active:{MASK_CLASS} = IMPLICIT_DEF"
         (for value (?x ?from) "{value}s:vgpr_32 = V_SET_INACTIVE_B32 0, {value}, 0, 0, ?active, {EXEC}")
         "?swapped:vgpr_32 = V_PERMLANE64_B32 ?xs, {EXEC}"
         "?near:vgpr_32 = DS_BPERMUTE_B32 ?froms, ?xs, 0, {EXEC}"
         "?far:vgpr_32 = DS_BPERMUTE_B32 ?froms, ?swapped, 0, {EXEC}"
         "?everywhere:vgpr_32 = STRICT_WWM ?far, {EXEC}"
         "?below:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0, {EXEC}"
         "?apart:vgpr_32 = V_XOR_B32_e64 ?below, ?lane, {EXEC}"
         "?half:vgpr_32 = V_AND_B32_e64 32, ?apart, {EXEC}"
         "?crosses:{MASK_CLASS} = V_CMP_NE_U32_e64 0, ?half, {EXEC}"
         "V_CNDMASK_B32_e64 0, ?near, 0, ?everywhere, ?crosses, {EXEC}")))

;;; Masks.

(for w (32 64)
  (for (name opcode) ((s.wqm S_WQM) (s.quadmask S_QUADMASK))
    (direct llvm.amdgcn.{name} pure uniform (operands (?x:{w} s)) (results ({w} s)) (mir "{opcode}_B{w} ?x, {SCC}"))))
(direct llvm.amdgcn.s.bitreplicate pure uniform (operands (?x:32 s)) (results (64 s)) (mir "S_BITREPLICATE_B64_B32 ?x"))
(direct llvm.amdgcn.wqm.vote pure (operands (?c:1 maskz)) (results (1 mask)) (mir "S_WQM_B{WAVE} ?c, {SCC}"))
(direct llvm.amdgcn.inverse.ballot pure divergent (operands (?bits:{WAVE} s)) (results (1 mask)) (mir "COPY ?bits"))

;;; Reductions. llc makes a loop over the lanes, or for a uniform value a few scalar instructions.

(for (name opcode narrow wide)
     ((add ADD I32 U64) (sub SUB I32 U64) (min MIN I32 I64) (max MAX I32 I64) (umin UMIN U32 U64)
      (umax UMAX U32 U64) (and AND B32 B64) (or OR B32 B64) (xor XOR B32 B64)
      (fadd FADD F32 none) (fsub FSUB F32 none) (fmin FMIN F32 none) (fmax FMAX F32 none))
  (for (w type) ((32 {narrow}) (unless (= {wide} none) (64 {wide})))
    (for source ((?x:{w} s if-uniform) (?x:{w} v))
      (direct llvm.amdgcn.wave.reduce.{name} pure uniform (operands {source} #strategy) (results ({w} s))
        (mir "?total:sgpr_{w} = WAVE_REDUCE_{opcode}_PSEUDO_{type} ?x, #strategy, {EXEC}" "COPY ?total")))))

;;; Whole-quad and whole-wave modes. llc enables the extra lanes for every instruction that these values depend on.

(for (name opcode) ((wqm WQM) (softwqm SOFT_WQM) (strict.wqm STRICT_WQM) (strict.wwm STRICT_WWM) (wwm STRICT_WWM))
  (per-word llvm.amdgcn.{name} (operands (?x:word v)) "{opcode} ?x"))
(for name (set.inactive set.inactive.chain.arg)
  (direct llvm.amdgcn.{name} pure divergent (operands (?x:word v) (?inactive:word v)) (results (word v))
    (mir "?active:{MASK_CLASS} = IMPLICIT_DEF" "V_SET_INACTIVE_B32 0, ?x, 0, ?inactive, ?active, {EXEC}")))

(for (name opcode) ((kill SI_KILL_I1_PSEUDO) (wqm.demote SI_DEMOTE_I1))
  (direct llvm.amdgcn.{name} (operands (?lives:1 mask))
    (mir "{opcode} ?lives, 0, implicit-def dead $exec, {SCC}, {EXEC}")))
(direct llvm.amdgcn.ps.live pure divergent (results (1 mask)) (mir "SI_PS_LIVE"))
(direct llvm.amdgcn.live.mask pure divergent (results (1 mask)) (mir "SI_LIVE_MASK {EXEC}"))

;; llc moves these to the start of the function.
(direct llvm.amdgcn.init.exec (operands #lanes) (mir "SI_INIT_EXEC #lanes, implicit-def dead $exec"))
(direct llvm.amdgcn.init.exec.from.input (operands (?counts:32 s) #at)
  (mir "SI_INIT_EXEC_FROM_INPUT ?counts, #at, implicit-def dead $exec"))
(direct llvm.amdgcn.init.whole.wave divergent (results (1 mask))
  (mir "SI_INIT_WHOLE_WAVE implicit-def dead $exec, {EXEC}"))
(direct G_AMDGPU_WHOLE_WAVE_FUNC_SETUP divergent (results (1 mask))
  (mir "SI_WHOLE_WAVE_FUNC_SETUP implicit-def dead $exec, {EXEC}"))
(direct llvm.amdgcn.dead pure divergent (results (any v)) (mir "IMPLICIT_DEF"))
