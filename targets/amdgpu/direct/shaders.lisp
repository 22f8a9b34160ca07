(version 1)

;;; Interpolating a pixel's inputs, and exporting results.

(macro (interpolate name w operands text)
  (amdgcn {name} pure divergent {operands} (operands (?primitive:32 s)) (results ({w} v)) (mir "$m0 = COPY ?primitive" {text})))

(unless gfx11-plus
  (for tail ("implicit $mode, implicit $m0, {EXEC}")
    (interpolate interp.mov 32 (operands #vertex #channel #input) "V_INTERP_MOV_F32 #vertex, #input, #channel, {tail}")
    (interpolate interp.p1 32 (operands (?i:32 v) #channel #input) "V_INTERP_P1_F32 ?i, #input, #channel, {tail}")
    (interpolate interp.p2 32 (operands (?p:32 v) (?j:32 v) #channel #input) "V_INTERP_P2_F32 ?p, ?j, #input, #channel, {tail}")
    (interpolate interp.p1.f16 32 (operands (?i:32 v) #channel #input #high)
      "V_INTERP_P1LL_F16 0, ?i, #input, #channel, #high, 0, 0, {tail}")
    (interpolate interp.p2.f16 16 (operands (?p:32 v) (?j:32 v) #channel #input #high)
      "V_INTERP_P2_F16 0, ?j, #input, #channel, 0, ?p, #high, 0, {tail}")))

(when gfx11-plus
  (for (unit waits) ((pick gfx12-plus (DS "0, 1") (LDS "0")))
    (interpolate lds.param.load 32 (operands #channel #input) "{unit}_PARAM_LOAD #input, #channel, {waits}, implicit $m0, {EXEC}")
    (interpolate lds.direct.load 32 (operands) "{unit}_DIRECT_LOAD {waits}, implicit $m0, {EXEC}"))

  (for (step name) ((p10 P10) (p2 P2))
    (amdgcn interp.inreg.{step} pure divergent (operands (?a:32 v) (?b:32 v) (?c:32 v)) (results (32 v))
      (mir "V_INTERP_{name}_F32_inreg 0, ?a, 0, ?b, 0, ?c, 0, 7, implicit $m0, {EXEC}, implicit $mode")))

  ;; The first step reads halves from its first and last operand; the second only from its first, and gives one.
  (for (name opcode w mode) ((inreg.p10 P10 32 ", implicit $mode") (inreg.p2 P2 16 ", implicit $mode")
                             (p10.rtz P10_RTZ 32 "") (p2.rtz P2_RTZ 16 ""))
    (for (high bits at) ((0 0 0) (-1 4 16))
      (amdgcn interp.{name}.f16 pure divergent (operands (?a:32 v) (?b:32 v) (?c:32 v) {high})
        (results ({w} (pick (= {w} 16) {V16} v)))
        (when true16 (join ?a h (?a {at} 16)) (when (= {w} 32) (join ?c h (?c {at} 16))))
        (for (form first last) ((pick true16 (t16 0 0) (fake16 {bits} (pick (= {w} 32) {bits} 0))))
          (mir "V_INTERP_{opcode}_F16_F32_inreg_{form} {first}, ?a, 0, ?b, {last}, ?c, 0, 0, 7, implicit $m0, {EXEC}{mode}"))))))

(for (done suffix) ((0 "") (-1 _DONE))
  (amdgcn exp (operands #target #channels (?x:32 v) (?y:32 v) (?z:32 v) (?w:32 v) {done} #valid)
    (mir "EXP{suffix} #target, ?x, ?y, ?z, ?w, #valid, 0, #channels, {EXEC}"))
  (unless gfx11-plus
    (amdgcn exp.compr (operands #target #channels (?x:32 v) (?y:32 v) {done} #valid)
      (mir "?none:vgpr_32 = IMPLICIT_DEF" "EXP{suffix} #target, ?x, ?y, ?none, ?none, #valid, -1, #channels, {EXEC}")))
  (when gfx11-plus
    (amdgcn exp.row (operands #target #channels (?x:32 v) (?y:32 v) (?z:32 v) (?w:32 v) {done} (?row:32 s))
      (mir "$m0 = COPY ?row" "EXP_ROW{suffix} #target, ?x, ?y, ?z, ?w, 0, 0, #channels, {EXEC}, implicit $m0"))))
(when gfx11-plus (amdgcn s.wait.event.export.ready (mir (pick gfx12-plus "S_WAIT_EVENT 2" "S_WAIT_EVENT 0"))))
