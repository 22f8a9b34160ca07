(version 1)

;;; The opcodes and operand orders of the image instructions. src/arch/amdgpu/lowering/images.rs builds them.

;; For each dimension: its `dim` field, the number of gradients in each direction, and whether it counts as an array.
(for (name number gradients array) ((1d 0 1 0) (2d 1 2 0) (3d 2 3 0) (cube 3 2 1) (1darray 4 1 1) (2darray 5 2 1)
                                    (2dmsaa 6 2 0) (2darraymsaa 7 2 1))
  (table image.dimension.{name} {number} {gradients} {array}))

;; For each intrinsic: its opcode, and its traits. It takes a `sampler`; it allows `halves`, that is D16 data; it
;; always returns `four` channels; its data is a `pair`.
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
;; An atomic whose result is unused has an opcode that returns nothing.
(when gfx10-plus (table image.silent-atomics yes))

;; A D16 gather writes two registers, but hardware with this bug counts four, so four are reserved.
(when image-gather4-d16-bug (table image.gathers-reserve-four yes))
(table image.half-gradients (pick gfx10-plus _G16 ""))

;; The most separate registers that an address may take in the NSA (non-sequential address) encoding. With
;; `joins-the-rest`, the last of them is a tuple of all that are left. Then the suffixes of the encodings.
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
