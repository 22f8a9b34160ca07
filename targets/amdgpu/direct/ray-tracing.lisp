(version 1)

;;; Ray tracing: intersecting a ray with a node of a bounding volume hierarchy (BVH), and the traversal stack in LDS.

(macro (ray bits opcode direction address clauses...)
  (direct llvm.amdgcn.image.bvh.intersect.ray pure (results (128 v)) {clauses...}
    (operands (?node:{bits} v) (?extent:32 v) (?origin:96 v) (?to:{direction} v) (?inverse:{direction} v)
              (?tree:128 s waterfall))
    (mir (for halves ((pick (= {direction} 48) -1 0)) "IMAGE_{opcode} {address}, ?tree, {halves}, {EXEC}"))))

(for (bits name node) ((32 BVH "?node") (64 BVH64 "?node.sub0, ?node.sub1"))
  (when gfx10-only
    (for start ("{node}, ?extent, ?origin.sub0, ?origin.sub1, ?origin.sub2")
      (ray {bits} {name}_INTERSECT_RAY_nsa_gfx10 96
        "{start}, ?to.sub0, ?to.sub1, ?to.sub2, ?inverse.sub0, ?inverse.sub1, ?inverse.sub2")
      (ray {bits} {name}_INTERSECT_RAY_a16_nsa_gfx10 48 "{start}, ?a, ?b, ?c"
        (join ?a v (?to 0 32)) (join ?b v (?to 32 16) (?inverse 0 16)) (join ?c v (?inverse 16 32)))))
  (when gfx11-plus
    (for encoding ((pick gfx12-plus gfx12 nsa_gfx11))
      (ray {bits} {name}_INTERSECT_RAY_{encoding} 96 "?node, ?extent, ?origin, ?to, ?inverse")
      (ray {bits} {name}_INTERSECT_RAY_a16_{encoding} 48 "?node, ?extent, ?origin, ?both"
        (join ?both v (for at (0 16 32) (?to {at} 16) (?inverse {at} 16)))))))

(when gfx12-plus
  (for (name opcode bits) ((bvh8 BVH8 32) (bvh.dual BVH_DUAL 64))
    (direct llvm.amdgcn.image.{name}.intersect.ray pure (results (320 v) (96 v) (96 v))
      (operands (?node:64 v) (?extent:32 v) (?instances:8 v) (?origin:96 v) (?to:96 v) (?offsets:{bits} v)
                (?tree:128 s waterfall))
      (mir "?pair:vreg_64 = REG_SEQUENCE ?extent, %subreg.sub0, ?instances, %subreg.sub1"
           "IMAGE_{opcode}_INTERSECT_RAY_gfx12 ?node, ?pair, ?origin, ?to, ?offsets, ?tree, {EXEC}"))))

(for (name opcode popped pushed)
     ((when gfx11-plus (rtn RTN_B32 32 128))
      (when gfx12-plus (push4.pop1.rtn RTN_B32 32 128) (push8.pop1.rtn PUSH8_POP1_RTN_B32 32 256)
                       (push8.pop2.rtn PUSH8_POP2_RTN_B64 64 256)))
  (direct llvm.amdgcn.ds.bvh.stack.{name} divergent (operands (?top:32 v) (?last:32 v) (?nodes:{pushed} v) #size)
    (results ({popped} v) (32 v)) (mir "DS_BVH_STACK_{opcode} ?top, ?last, ?nodes, #size, implicit $m0, {EXEC}")))
