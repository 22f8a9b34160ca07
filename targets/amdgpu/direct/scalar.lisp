(version 1)

;;; Barriers, messages, counters and traps.

(for (name text)
     ((wave.barrier WAVE_BARRIER) (s.dcache.inv S_DCACHE_INV) (endpgm ENDPGM_TRAP) (unreachable SI_MASKED_UNREACHABLE)
      (unless gfx12-plus (s.barrier S_BARRIER))
      (unless gfx10-plus
        (s.dcache.inv.vol S_DCACHE_INV_VOL) (s.dcache.wb S_DCACHE_WB) (s.dcache.wb.vol S_DCACHE_WB_VOL))
      (when wbinvl1 (buffer.wbinvl1 "BUFFER_WBINVL1 {EXEC}") (buffer.wbinvl1.vol "BUFFER_WBINVL1_VOL {EXEC}")))
  (direct llvm.amdgcn.{name} (mir {text})))

(for (name opcode)
     ((s.sleep S_SLEEP) (s.sethalt S_SETHALT) (s.incperflevel S_INCPERFLEVEL) (s.decperflevel S_DECPERFLEVEL)
      (s.setprio S_SETPRIO) (s.nop S_NOP) (sched.barrier SCHED_BARRIER) (iglp.opt IGLP_OPT)
      (unless gfx12-plus (s.waitcnt S_WAITCNT))
      (when gfx10-plus (s.ttracedata.imm S_TTRACEDATA_IMM))
      (when gfx12-plus
        (s.barrier.signal S_BARRIER_SIGNAL_IMM) (s.barrier.wait S_BARRIER_WAIT)
        (for (counter name) ((bvh BVH) (ds DS) (exp EXP) (km KM) (load LOAD) (sample SAMPLE) (store STORE))
          (s.wait.{counter}cnt S_WAIT_{name}CNT))))
  (direct llvm.amdgcn.{name} (operands #n) (mir "{opcode} #n")))
;; The synchronization scopes, in the order in which llc numbers those that a module does not mention.
(table sync-scopes agent workgroup wavefront cluster
  one-as agent-one-as workgroup-one-as wavefront-one-as singlethread-one-as cluster-one-as)
(direct llvm.amdgcn.sched.group.barrier (operands #kinds #size #id) (mir "SCHED_GROUP_BARRIER #kinds, #size, #id"))

(when gfx12-plus
  (direct llvm.amdgcn.s.barrier (mir "S_BARRIER_SIGNAL_IMM -1" "S_BARRIER_WAIT -1"))
  ;; SCC is set first, because the instruction leaves it unchanged if the wave is alone in its workgroup.
  (direct llvm.amdgcn.s.barrier.signal.isfirst uniform (operands #id) (results (1 sbool))
    (mir "S_CMP_EQ_U32 0, 0, implicit-def $scc" "S_BARRIER_SIGNAL_ISFIRST_IMM #id, implicit-def $scc, implicit $scc"
         "S_CSELECT_B32 1, 0, implicit $scc"))
  (direct llvm.amdgcn.s.get.barrier.state uniform (operands #id) (results (32 s)) (mir "S_GET_BARRIER_STATE_IMM #id"))
  (direct llvm.amdgcn.s.sleep.var (operands (?n:32 s)) (mir "S_SLEEP_VAR ?n"))
  (direct llvm.amdgcn.s.prefetch.data (operands (?p:64 s) (?length:32 s)) (mir "S_PREFETCH_DATA ?p, 0, ?length, 0"))
  (direct G_PREFETCH (operands (?p:p4 s if-uniform) _ _ 1) (mir "S_PREFETCH_DATA ?p, 0, $sgpr_null, 0")))
;; Any other prefetch is dropped: it is only a hint.
(direct G_PREFETCH (operands _ _ _ _))

(for (name opcode) ((s.sendmsg S_SENDMSG) (s.sendmsghalt S_SENDMSGHALT))
  (direct llvm.amdgcn.{name} (operands #message (?data:32 s))
    (mir "$m0 = COPY ?data" "{opcode} #message, {EXEC}, implicit $m0")))
(direct llvm.amdgcn.s.ttracedata (operands (?data:32 s)) (mir "$m0 = COPY ?data" "S_TTRACEDATA implicit $m0"))
(when gfx11-plus
  (for w (32 64)
    (direct llvm.amdgcn.s.sendmsg.rtn uniform (operands #message) (results ({w} s))
      (mir "S_SENDMSG_RTN_B{w} #message"))))

;;; Hardware registers. From its low end, `#field` holds the register (6 bits), the offset (5) and the width - 1 (5).

(define SETS_MODE "implicit-def $mode, implicit $mode")
(direct llvm.amdgcn.s.getreg uniform (operands #field) (results (32 s)) (mir "S_GETREG_B32 #field, implicit $mode"))
(direct llvm.amdgcn.s.setreg (operands #field:16 (?x:32 s)) (mir "S_SETREG_B32 ?x, #field, {SETS_MODE}"))
(direct llvm.amdgcn.s.getpc pure uniform (results (64 s)) (mir "S_GETPC_B64_pseudo"))

;; The float environment is 23 bits of MODE and 5 of TRAPSTS.
(direct G_GET_FPENV uniform (results (64 s))
  (mir "?mode:{SGPR32} = S_GETREG_B32 45057, implicit $mode" "?traps:{SGPR32} = S_GETREG_B32 8195, implicit $mode"
       "REG_SEQUENCE ?mode, %subreg.sub0, ?traps, %subreg.sub1"))
(direct G_SET_FPENV (operands (?x:64 s))
  (mir "S_SETREG_B32 ?x.sub0, -20479, {SETS_MODE}" "S_SETREG_B32 ?x.sub1, 8195, {SETS_MODE}"))

(macro (clock source lines...) (direct {source} uniform (results (64 s)) (mir {lines...})))
(unless gfx11-plus
  (for (source opcode) ((llvm.amdgcn.s.memtime S_MEMTIME) (G_READCYCLECOUNTER S_MEMTIME)
                        (llvm.amdgcn.s.memrealtime S_MEMREALTIME) (G_READSTEADYCOUNTER S_MEMREALTIME))
    (clock {source} {opcode})))
(when gfx11-plus (clock G_READSTEADYCOUNTER "S_SENDMSG_RTN_B64 131"))
(when (and gfx11-plus shader-cycles-register)
  (clock G_READCYCLECOUNTER "?low:{SGPR32} = S_GETREG_B32 38941, implicit $mode" "?high:{SGPR32} = S_MOV_B32 0"
    "REG_SEQUENCE ?low, %subreg.sub0, ?high, %subreg.sub1"))
(when gfx12-plus (clock G_READCYCLECOUNTER "GET_SHADERCYCLESHILO {SCC}"))

;;; Traps. Without HSA's trap handler the wave just ends.
;;; Some processors ignore `s_trap 2` in privileged mode, so there llc simulates the trap.

(for (source operands) ((G_TRAP (operands)) (G_UBSANTRAP (operands _)))
  (direct {source}.hsa {operands} (mir (pick priv-enabled-trap2-nop-bug "SIMULATED_TRAP" "S_TRAP 2")))
  (direct {source} {operands} (mir "ENDPGM_TRAP")))
(direct G_DEBUGTRAP.hsa (mir "S_TRAP 3"))
(direct G_DEBUGTRAP)

;;; Named barriers. Bits 9:4 of the address are the barrier's number, which M0 holds below the count of its members.

(define BARRIER_NUMBER "?number:{SGPR32} = S_BFE_U32 ?barrier, 393220, {SCC}")
(when gfx12-plus
  (for (name opcode) ((init INIT) (signal.var SIGNAL))
    (direct llvm.amdgcn.s.barrier.{name} (operands (?barrier:p{LDS} s) (?members:32 s))
      (mir {BARRIER_NUMBER} "?count:{SGPR32} = S_AND_B32 ?members, 63, {SCC}"
           "?both:{SGPR32} = S_PACK_LL_B32_B16 ?number, ?count" "$m0 = COPY ?both"
           "S_BARRIER_{opcode}_M0 implicit $m0")))
  (direct llvm.amdgcn.s.barrier.leave (operands _) (mir "S_BARRIER_LEAVE {SCC}"))
  (direct llvm.amdgcn.s.barrier.join (operands (?barrier:p{LDS} s))
    (mir {BARRIER_NUMBER} "$m0 = COPY ?number" "S_BARRIER_JOIN_M0 implicit $m0"))
  (direct llvm.amdgcn.s.get.named.barrier.state uniform (operands (?barrier:p{LDS} s)) (results (32 s))
    (mir {BARRIER_NUMBER} "$m0 = COPY ?number" "S_GET_BARRIER_STATE_M0 implicit $m0")))
