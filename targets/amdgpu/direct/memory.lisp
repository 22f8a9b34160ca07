(version 1)

;;; The accesses that have no tiles: the rarer atomics, GDS, and loads that write straight into LDS.

;; `source` is the generic opcode or the intrinsic, and `w` the width of its data.
(macro (global-atomic source w opcode)
  (direct {source} divergent (operands (?p:p{GLOBAL} v) (?x:{w} v)) (results ({w} v))
    (mir "{opcode} ?p, ?x, 0, 1, {EXEC}")))
(macro (flat-atomic source w opcode)
  (direct {source} divergent (operands (?p:p{FLAT} v) (?x:{w} v)) (results ({w} v))
    (mir "{opcode} ?p, ?x, 0, 1, {EXEC}, implicit $flat_scr")))
(macro (lds-atomic source w opcode)
  (direct {source} divergent (operands (?p:p{LDS} v) (?x:{w} v)) (results ({w} v))
    (mir "{opcode} ?p, ?x, 0, 0, {EXEC}")))

(for (op name) ((when gfx12-plus (fmin MIN) (fmax MAX)))
  (global-atomic llvm.amdgcn.global.atomic.{op}.num 32 GLOBAL_ATOMIC_F{name}_RTN)
  (flat-atomic llvm.amdgcn.flat.atomic.{op}.num 32 FLAT_ATOMIC_F{name}_RTN))

(when gfx10-plus (global-atomic G_ATOMICRMW_USUB_SAT 32 GLOBAL_ATOMIC_CSUB_RTN))
(when gfx12-plus
  (flat-atomic G_ATOMICRMW_USUB_SAT 32 FLAT_ATOMIC_CSUB_U32_RTN)
  (lds-atomic G_ATOMICRMW_USUB_SAT 32 DS_SUB_CLAMP_RTN_U32)
  (global-atomic G_ATOMICRMW_USUB_COND 32 GLOBAL_ATOMIC_COND_SUB_U32_RTN)
  (flat-atomic G_ATOMICRMW_USUB_COND 32 FLAT_ATOMIC_COND_SUB_U32_RTN)
  (lds-atomic G_ATOMICRMW_USUB_COND 32 DS_COND_SUB_RTN_U32)
  (global-atomic llvm.amdgcn.global.atomic.ordered.add.b64 64 GLOBAL_ATOMIC_ORDERED_ADD_B64_RTN))

;;; GDS. M0 holds its size.

(macro (gds source operands text clauses...)
  (direct {source} {operands} {clauses...} (mir "$m0 = S_MOV_B32 ?gds" "DS_{text}, 0, -1, implicit $m0, {EXEC}")))

(when gds
  (for (w load) ((8 U8) (16 U16) (32 B32) (64 B64) (96 B96) (128 B128))
    (gds G_LOAD (operands (?p:p2 v)) "READ_{load} ?p" pure (results ({w} v)))
    (gds G_STORE (operands (?x:{w} v) (?p:p2 v)) "WRITE_B{w} ?p, ?x"))
  (for w (32 64)
    (for (op name type)
         ((XCHG WRXCHG B) (ADD ADD U) (SUB SUB U) (AND AND B) (OR OR B) (XOR XOR B) (MIN MIN I) (MAX MAX I)
          (UMIN MIN U) (UMAX MAX U) (UINC_WRAP INC U) (UDEC_WRAP DEC U) (FMIN MIN F) (FMAX MAX F)
          (when (= {w} 32) (FADD ADD F)))
      (gds G_ATOMICRMW_{op} (operands (?p:p2 v) (?x:{w} v))
        "{name}_RTN_{type}{w} ?p, ?x" divergent (results ({w} v))))))

(for (name opcode) ((append APPEND) (consume CONSUME))
  (for (space in-gds) ((p3 0) (when gds (p2 -1)))
    (direct llvm.amdgcn.ds.{name} (operands (?p:{space} s) _) (results (32 v))
      (mir "$m0 = COPY ?p" "DS_{opcode} 0, {in-gds}, implicit $m0, {EXEC}"))))

;; The global wave sync unit takes its resource from bits 21:16 of M0.
(unless gfx12-plus
  (for (name opcode has-data) ((init INIT yes) (barrier BARRIER yes) (sema.br SEMA_BR yes) (sema.p SEMA_P no)
                               (sema.v SEMA_V no) (sema.release.all SEMA_RELEASE_ALL no))
    (direct llvm.amdgcn.ds.gws.{name} (operands (when (= {has-data} yes) (?count:32 v)) (?resource:32 s))
      (when (and aligned-vgprs (= {has-data} yes)) (join ?count v (?count 0 32) (?count 0 32)))
      (mir "?shifted:{SGPR32} = S_LSHL_B32 ?resource, 16, {SCC}" "$m0 = COPY ?shifted"
           (for data ((pick (= {has-data} yes) "?count, " "")) "DS_GWS_{opcode} {data}0, implicit $m0, {EXEC}")))))

(when (and gds gfx11-plus)
  (for (name opcode) ((add ADD) (sub SUB))
    (for (w part) ((32 ".sub0") (64 ""))
      (direct llvm.amdgcn.ds.{name}.gs.reg.rtn divergent (operands (?x:32 v) #offset) (results ({w} v))
        (mir "?old:vreg_64 = DS_{opcode}_GS_REG_RTN ?x, #offset, implicit $m0, {EXEC}" "COPY ?old{part}")))))

(unless gfx11-plus
  (for (bytes size) ((1 UBYTE) (2 USHORT) (4 DWORD))
    (table global.load.lds.{bytes} GLOBAL_LOAD_LDS_{size})))

(when gfx12-plus
  (for w (64 128)
    (direct llvm.amdgcn.global.load.tr.b{w} pure divergent (operands (?p:p1 v)) (results (any v))
      (mir "GLOBAL_LOAD_TR_B{w}_w{WAVE} ?p, 0, 0, {EXEC}"))))

(for (element w) ((when gfx950-insts (4 64) (6 96) (8 64) (16 64)))
  (direct llvm.amdgcn.ds.read.tr{element}.b{w} pure divergent (operands (?p:p{LDS} v)) (results ({w} v))
    (mir "DS_READ_B{w}_TR_B{element} ?p, 0, 0, {EXEC}")))
