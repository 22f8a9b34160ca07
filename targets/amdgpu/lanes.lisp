(version 1)

;;; Instructions that look at other lanes.

;; Reading a lane costs more than other VALU instructions, since the scalar unit has to wait for the result.
(define READ_LANE 20)

(valu-named V_READFIRSTLANE_B32 V_READFIRSTLANE_B32 (operands (?x:32 v)) "?x"
  (result s (amdgcn.readfirstlane ?x)) (cost {READ_LANE}))
(instruction V_READFIRSTLANE_B32.twice (operands (?x:64 v)) (temporaries ?low ?high)
  (result s (amdgcn.readfirstlane ?x)) (cost 42)
  (mir "?low:{SGPR32} = V_READFIRSTLANE_B32 ?x.sub0, implicit $exec"
       "?high:{SGPR32} = V_READFIRSTLANE_B32 ?x.sub1, implicit $exec"
       "REG_SEQUENCE ?low, %subreg.sub0, ?high, %subreg.sub1"))

(instruction V_READFIRSTLANE_B32.four-times (operands (?x:128 v)) (temporaries ?a ?b ?c ?d)
  (result s (amdgcn.readfirstlane ?x)) (cost 84)
  (mir (for (word n) ((?a 0) (?b 1) (?c 2) (?d 3)) "{word}:{SGPR32} = V_READFIRSTLANE_B32 ?x.sub{n}, implicit $exec")
       "REG_SEQUENCE ?a, %subreg.sub0, ?b, %subreg.sub1, ?c, %subreg.sub2, ?d, %subreg.sub3"))

;; These two ignore EXEC.
(instruction V_READLANE_B32 (operands (?x:32 v) (?lane:32 slane)) (result s (amdgcn.readlane ?x ?lane))
  (mir "V_READLANE_B32 ?x, ?lane") (cost {READ_LANE}))
(instruction V_WRITELANE_B32 (operands (?x:32 slane) (?lane:32 slane) (?old:32 v))
  (result v (amdgcn.writelane ?x ?lane ?old)) (mir "V_WRITELANE_B32 ?x, ?lane, ?old") (cost {VOP3}) (limit bus {BUS}))
;; M0 does not count against the constant bus here.
(unless gfx10-plus
  (instruction V_WRITELANE_B32.m0 (operands (?x:32 s) (?lane:32 s) (?old:32 v))
    (result v (amdgcn.writelane ?x ?lane ?old)) (mir "$m0 = COPY ?lane" "V_WRITELANE_B32 ?x, $m0, ?old") (cost 32)))

;; The intrinsics require these operands to be uniform. If the analysis cannot prove that, read the first lane.
(macro (first-lane to from) "{to}:{SGPR32} = V_READFIRSTLANE_B32 {from}, implicit $exec")
(instruction V_READLANE_B32.promised (operands (?x:32 v) (?lane:32 v)) (temporaries ?which)
  (result s (amdgcn.readlane ?x ?lane)) (mir (first-lane ?which ?lane) "V_READLANE_B32 ?x, ?which") (cost 41))
(instruction V_WRITELANE_B32.promised (operands (?x:32 v) (?lane:32 v) (?old:32 v)) (temporaries ?what ?which)
  (result v (amdgcn.writelane ?x ?lane ?old)) (cost 73)
  (mir (first-lane ?what ?x) (first-lane ?which ?lane) "$m0 = COPY ?which" "V_WRITELANE_B32 ?what, $m0, ?old"))

;; A ballot of true is EXEC, which these read directly.
(for (name half lanes)
     ((unless simulation
        (LO lo (pick wave64 (lo (ballot:64 1)) (ballot:32 1)))
        (when wave64 (HI hi (hi (ballot:64 1))))))
  (valu-named V_MBCNT_{name}_U32_B32.exec V_MBCNT_{name}_U32_B32_e64 (operands (?b:32 vconst)) "$exec_{half}, ?b"
    (result v (amdgcn.mbcnt.{half} {lanes} ?b)) (cost {VOP3})))
(valu V_MBCNT_LO_U32_B32 {V2} "?a, ?b" (amdgcn.mbcnt.lo ?a ?b) (cost {VOP3}))
(valu V_MBCNT_HI_U32_B32 {V2} "?a, ?b" (amdgcn.mbcnt.hi ?a ?b) (cost {VOP3}))
