(version 1)

;;; Interpolating a pixel's inputs, and exporting results.

;; These read the primitive's attributes from LDS, at the place that M0 gives.
(macro (interpolate intrinsic w operands text)
  (direct {intrinsic} pure divergent {operands} (operands (?primitive:32 s)) (results ({w} v))
    (mir "$m0 = COPY ?primitive" {text})))

(unless gfx11-plus
  (define READS "implicit $mode, implicit $m0, {EXEC}")
  (interpolate llvm.amdgcn.interp.mov 32 (operands #vertex #channel #input)
    "V_INTERP_MOV_F32 #vertex, #input, #channel, {READS}")
  (interpolate llvm.amdgcn.interp.p1 32 (operands (?i:32 v) #channel #input)
    "V_INTERP_P1_F32 ?i, #input, #channel, {READS}")
  (interpolate llvm.amdgcn.interp.p2 32 (operands (?p:32 v) (?j:32 v) #channel #input)
    "V_INTERP_P2_F32 ?p, ?j, #input, #channel, {READS}")
  (interpolate llvm.amdgcn.interp.p1.f16 32 (operands (?i:32 v) #channel #input #high)
    "V_INTERP_P1LL_F16 0, ?i, #input, #channel, #high, 0, 0, {READS}")
  (interpolate llvm.amdgcn.interp.p2.f16 16 (operands (?p:32 v) (?j:32 v) #channel #input #high)
    "V_INTERP_P2_F16 0, ?j, #input, #channel, 0, ?p, #high, 0, {READS}"))

(when gfx11-plus
  (for (unit waits) ((pick gfx12-plus (DS "0, 1") (LDS "0")))
    (interpolate llvm.amdgcn.lds.param.load 32 (operands #channel #input)
      "{unit}_PARAM_LOAD #input, #channel, {waits}, implicit $m0, {EXEC}")
    (interpolate llvm.amdgcn.lds.direct.load 32 (operands) "{unit}_DIRECT_LOAD {waits}, implicit $m0, {EXEC}"))

  (for (step name) ((p10 P10) (p2 P2))
    (direct llvm.amdgcn.interp.inreg.{step} pure divergent (operands (?a:32 v) (?b:32 v) (?c:32 v)) (results (32 v))
      (mir "V_INTERP_{name}_F32_inreg 0, ?a, 0, ?b, 0, ?c, 0, 7, implicit $m0, {EXEC}, implicit $mode")))

  ;; P10 reads a 16-bit float from ?a and from ?c. P2 reads one only from ?a, and its result has 16 bits too.
  (for (name opcode w mode) ((inreg.p10 P10 32 ", implicit $mode") (inreg.p2 P2 16 ", implicit $mode")
                             (p10.rtz P10_RTZ 32 "") (p2.rtz P2_RTZ 16 ""))
    (for (high bits at) ((0 0 0) (-1 4 16))
      (direct llvm.amdgcn.interp.{name}.f16 pure divergent (operands (?a:32 v) (?b:32 v) (?c:32 v) {high})
        (results ({w} (pick (= {w} 16) {V16} v)))
        (when true16 (join ?a h (?a {at} 16)) (when (= {w} 32) (join ?c h (?c {at} 16))))
        (for (form a c) ((pick true16 (t16 0 0) (fake16 {bits} (pick (= {w} 32) {bits} 0))))
          (for sources ("{a}, ?a, 0, ?b, {c}, ?c")
            (mir "V_INTERP_{opcode}_F16_F32_inreg_{form} {sources}, 0, 0, 7, implicit $m0, {EXEC}{mode}")))))))

(for (done suffix) ((0 "") (-1 _DONE))
  (direct llvm.amdgcn.exp (operands #target #channels (?x:32 v) (?y:32 v) (?z:32 v) (?w:32 v) {done} #valid)
    (mir "EXP{suffix} #target, ?x, ?y, ?z, ?w, #valid, 0, #channels, {EXEC}"))
  (unless gfx11-plus
    (direct llvm.amdgcn.exp.compr (operands #target #channels (?x:32 v) (?y:32 v) {done} #valid)
      (mir "?none:vgpr_32 = IMPLICIT_DEF" "EXP{suffix} #target, ?x, ?y, ?none, ?none, #valid, -1, #channels, {EXEC}")))
  (when gfx11-plus
    (direct llvm.amdgcn.exp.row (operands #target #channels (?x:32 v) (?y:32 v) (?z:32 v) (?w:32 v) {done} (?row:32 s))
      (mir "$m0 = COPY ?row" "EXP_ROW{suffix} #target, ?x, ?y, ?z, ?w, 0, 0, #channels, {EXEC}, implicit $m0"))))
(when gfx11-plus
  (direct llvm.amdgcn.s.wait.event.export.ready (mir (pick gfx12-plus "S_WAIT_EVENT 2" "S_WAIT_EVENT 0"))))
