(version 1)

;;; The opcodes of the buffer intrinsics, by operation and type.
;;; src/arch/amdgpu/lowering/buffers.rs adds the addressing mode.

(table buffer.encoding (pick gfx12-plus _VBUFFER ""))
(table buffer.no-offset (pick gfx12-plus "$sgpr_null" 0))
(table buffer.largest-offset (pick gfx12-plus 8388607 4095))
(table buffer.swizzle-bit (pick gfx12-plus 6 3))

(for (bits load store) ((8 UBYTE BYTE) (16 USHORT SHORT) (32 DWORD DWORD) (64 DWORDX2 DWORDX2)
                        (96 DWORDX3 DWORDX3) (128 DWORDX4 DWORDX4))
  (table buffer.load.{bits} BUFFER_LOAD_{load})
  (table buffer.store.{bits} BUFFER_STORE_{store}))
(table buffer.load.48 BUFFER_LOAD_DWORDX2)
(table buffer.store.high-half BUFFER_STORE_SHORT_D16_HI)

(for (count channels) ((1 X) (2 XY) (3 XYZ) (4 XYZW))
  (for (bits halves) ((32 "") (16 D16_))
    (for (operation name) ((load LOAD) (store STORE))
      (table buffer.{operation}.format.{count}x{bits} BUFFER_{name}_FORMAT_{halves}{channels})
      (table tbuffer.{operation}.{count}x{bits} TBUFFER_{name}_FORMAT_{halves}{channels}))))

(unless gfx11-plus
  (for (bytes name) ((1 UBYTE) (2 USHORT) (4 DWORD))
    (table buffer.load.lds.{bytes} BUFFER_LOAD_{name}_LDS)))

;; The key ends in the type of the data: 2x16 is two elements of 16 bits.
(for (operation name) ((swap SWAP) (add ADD) (sub SUB) (smin SMIN) (umin UMIN) (smax SMAX) (umax UMAX) (and AND)
                       (or OR) (xor XOR) (inc INC) (dec DEC) (cmpswap CMPSWAP))
  (table buffer.atomic.{operation}.1x32 BUFFER_ATOMIC_{name})
  (table buffer.atomic.{operation}.1x64 BUFFER_ATOMIC_{name}_X2))
(when atomic-fadd-no-rtn-insts (table buffer.atomic.fadd.1x32 BUFFER_ATOMIC_ADD_F32))
(when (or atomic-buffer-global-pk-add-f16-insts atomic-buffer-global-pk-add-f16-no-rtn-insts)
  (table buffer.atomic.fadd.2x16 BUFFER_ATOMIC_PK_ADD_F16))
(when atomic-buffer-pk-add-bf16-inst (table buffer.atomic.fadd.bf16.2x16 BUFFER_ATOMIC_PK_ADD_BF16))
(when flat-buffer-global-fadd-f64-inst (table buffer.atomic.fadd.1x64 BUFFER_ATOMIC_ADD_F64))
(for (operation name) ((fmin MIN) (fmax MAX))
  (when gfx10-plus (table buffer.atomic.{operation}.1x32 BUFFER_ATOMIC_F{name}))
  (when atomic-fmin-fmax-global-f64 (table buffer.atomic.{operation}.1x64 BUFFER_ATOMIC_{name}_F64)))
(when gfx10-plus (table buffer.atomic.sub.clamp.u32.1x32 BUFFER_ATOMIC_CSUB))
(when gfx12-plus (table buffer.atomic.cond.sub.u32.1x32 BUFFER_ATOMIC_COND_SUB_U32))

(table scalar-buffer.largest-offset (pick gfx12-plus 8388607 1048575))
;; For each result width: the scalar opcode, the opcode for a divergent offset, and the bits that are really loaded.
(for (wanted scalar vector bits)
     ((32 DWORD DWORD 32) (64 DWORDX2 DWORDX2 64) (128 DWORDX4 DWORDX4 128) (256 DWORDX8 DWORDX4 256)
      (512 DWORDX16 DWORDX4 512) (pick gfx12-plus (96 DWORDX3 DWORDX3 96) (96 DWORDX4 DWORDX4 128))
      (when gfx12-plus (8 U8 UBYTE 8) (16 U16 USHORT 16)))
  (table scalar-buffer.{wanted} S_BUFFER_LOAD_{scalar} BUFFER_LOAD_{vector} {bits}))

(when gfx12-plus
  (direct llvm.amdgcn.s.buffer.prefetch.data (operands (?resource:128 s) #offset (?length:32 s))
    (mir "S_BUFFER_PREFETCH_DATA ?resource, #offset, ?length, 0")))
