(version 1)

;;; How image instructions are written. src/arch/amdgpu/lowering/images.rs puts them together.

;; The number, the gradients in each direction, and whether it counts as an array.
(for (name number gradients array) ((1d 0 1 0) (2d 1 2 0) (3d 2 3 0) (cube 3 2 1) (1darray 4 1 1) (2darray 5 2 1)
                                    (2dmsaa 6 2 0) (2darraymsaa 7 2 1))
  (table image.dimension.{name} {number} {gradients} {array}))

;; The opcode, and what it has: a `sampler`; `halves`, 16-bit data; always `four` channels; a `pair` of data.
(table image.sample SAMPLE sampler halves)
(table image.gather4 GATHER4 sampler halves four)
(table image.getlod GET_LOD sampler)
(table image.getresinfo GET_RESINFO)
(table image.load LOAD halves)
(table image.load.mip LOAD_MIP halves)
(table image.store STORE store halves)
(table image.store.mip STORE_MIP store halves)
(when gfx10-only (table image.msaa.load.x MSAA_LOAD_X halves))
(when gfx11-plus (table image.msaa.load MSAA_LOAD halves four))
(table image.atomic.cmpswap ATOMIC_CMPSWAP atomic pair)
(for (operation name) ((swap SWAP) (add ADD) (sub SUB) (smin SMIN) (umin UMIN) (smax SMAX) (umax UMAX) (and AND)
                       (or OR) (xor XOR) (inc INC) (dec DEC) (when gfx10-only (fmin FMIN) (fmax FMAX))
                       (when gfx12-plus (add.flt ADD_FLT) (min.flt MIN_FLT) (max.flt MAX_FLT) (pk.add.f16 PK_ADD_F16)))
  (table image.atomic.{operation} ATOMIC_{name} atomic))
(when gfx11-plus
  (for modifiers (b.o b.cl.o cl.o l.o c.o c.b.o c.b.cl.o c.cl.o c.l.o) (table image.lacks.gather4.{modifiers} yes))
  (for modifiers (cd cd.o cd.cl cd.cl.o c.cd c.cd.o c.cd.cl c.cd.cl.o) (table image.lacks.sample.{modifiers} yes)))
(when gfx10-plus (table image.silent-atomics yes))

;; A gather of halves fills two registers, but hardware with this bug tracks four as written.
(when image-gather4-d16-bug (table image.gathers-reserve-four yes))
(table image.half-gradients (pick gfx10-plus _G16 ""))

;; The most operands that an address may be scattered over, and the suffixes of the encodings.
(table image.operands (pick gfx11-plus 5 (pick gfx10-plus 13 1)))
(table image.sampling-operands (pick gfx12-plus 4 (pick gfx11-plus 5 (pick gfx10-plus 13 1))))
(when gfx11-plus (table image.joins-the-rest yes))
(table image.encoding (pick gfx10-plus _{GFX} ""))
(table image.atomic-encoding (pick gfx10-plus _{GFX} _vi))
(table image.scattered-encoding (pick gfx12-plus _gfx12 _nsa_{GFX}))

(define FIELDS
  data address resource sampler channels
  (unless gfx10-plus in-texels policy half-address fault lod-warning array)
  (when gfx10-plus dimension in-texels policy 0 half-address fault lod-warning)
  half-data)
(table image.sampling-fields {FIELDS})
(table image.fields {FIELDS})
(when gfx12-plus (table image.fields data address resource channels dimension policy 0 half-address fault half-data))

;;; Ray tracing.

(macro (ray bits opcode direction address clauses...)
  (direct llvm.amdgcn.image.bvh.intersect.ray pure (results (128 v)) {clauses...}
    (operands (?node:{bits} v) (?extent:32 v) (?origin:96 v) (?to:{direction} v) (?inverse:{direction} v) (?tree:128 s waterfall))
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
      (operands (?node:64 v) (?extent:32 v) (?instances:8 v) (?origin:96 v) (?to:96 v) (?offsets:{bits} v) (?tree:128 s waterfall))
      (mir "?pair:vreg_64 = REG_SEQUENCE ?extent, %subreg.sub0, ?instances, %subreg.sub1"
           "IMAGE_{opcode}_INTERSECT_RAY_gfx12 ?node, ?pair, ?origin, ?to, ?offsets, ?tree, {EXEC}"))))

(for (name opcode popped pushed)
     ((when gfx11-plus (rtn RTN_B32 32 128))
      (when gfx12-plus (push4.pop1.rtn RTN_B32 32 128) (push8.pop1.rtn PUSH8_POP1_RTN_B32 32 256)
                       (push8.pop2.rtn PUSH8_POP2_RTN_B64 64 256)))
  (direct llvm.amdgcn.ds.bvh.stack.{name} divergent (operands (?top:32 v) (?last:32 v) (?nodes:{pushed} v) #size)
    (results ({popped} v) (32 v)) (mir "DS_BVH_STACK_{opcode} ?top, ?last, ?nodes, #size, implicit $m0, {EXEC}")))
