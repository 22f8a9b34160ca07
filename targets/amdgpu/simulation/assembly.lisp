(version 1)

;;; How assembly spells instructions. A mnemonic is usually the opcode, in lower case and without its suffixes.

;; `old` is the mnemonic that the opcode is named after.
(macro (renamed new old) (table assembly.renamed.{new} {old}))
;; The instruction does what these lines do together. They all read their operands first. `$0` is its first operand.
(macro (same-as mnemonic lines...) (table assembly.lines.{mnemonic} {lines...}))

;;; These change no value in a wave that has the memory to itself until its next barrier.

(table assembly.ignored
  s_nop s_sleep s_sleep_var s_setprio s_clause s_delay_alu s_inst_prefetch s_code_end s_incperflevel s_decperflevel
  s_waitcnt_depctr s_waitcnt_vscnt s_waitcnt_expcnt s_wait_storecnt s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt
  s_prefetch_data s_prefetch_inst s_dcache_inv s_dcache_inv_vol s_dcache_wb s_icache_inv s_gl1_inv v_nop
  buffer_gl0_inv buffer_gl1_inv buffer_wbinvl1 buffer_wbinvl1_vol buffer_inv buffer_invl2 global_wb)
;; Nor do these, but they count as vector loads.
(table assembly.counted buffer_wbl2 global_inv)

;;; Scalar instructions.

(for (new old)
     ((set_inst_prefetch_distance inst_prefetch) (wait_alu waitcnt_depctr)
      (add_co_u32 add_u32) (add_co_i32 add_i32) (add_co_ci_u32 addc_u32) (add_nc_u64 add_u64) (addk_co_i32 addk_i32)
      (sub_co_u32 sub_u32) (sub_co_i32 sub_i32) (sub_co_ci_u32 subb_u32) (sub_nc_u64 sub_u64)
      (cls_i32 flbit_i32) (cls_i32_i64 flbit_i32_i64)
      (for w (16 32) (min_num_f{w} min_f{w}) (max_num_f{w} max_f{w}))
      (for w (32 64)
        (clz_i32_u{w} flbit_i32_b{w}) (ctz_i32_b{w} ff1_i32_b{w})
        (for op (and or)
          ({op}_not1_b{w} {op}n2_b{w})
          (for form (saveexec wrexec)
            ({op}_not0_{form}_b{w} {op}n1_{form}_b{w}) ({op}_not1_{form}_b{w} {op}n2_{form}_b{w})))))
  (renamed s_{new} s_{old}))

(for (w exec) ((32 exec_lo) (64 exec))
  (for (name op operands)
       ((for op (and or xor nand nor xnor andn2 orn2) ({op} {op} "$1, {exec}"))
        (andn1 andn2 "{exec}, $1") (orn1 orn2 "{exec}, $1"))
    (same-as s_{name}_saveexec_b{w} "s_mov_b{w} $0, {exec}" "s_{op}_b{w} {exec}, {operands}")
    (same-as s_{name}_wrexec_b{w} "s_{op}_b{w} $0, {operands}" "s_{op}_b{w} {exec}, {operands}"))
  (same-as s_cmov_b{w} "s_cselect_b{w} $0, $1, $0"))

;;; Vector instructions.

(for (new old)
     ((for op (add sub subrev) (for type (u32 i32 i16) ({op}_nc_{type} {op}_{type})))
      (add_co_ci_u32 addc_u32) (sub_co_ci_u32 subb_u32) (subrev_co_ci_u32 subbrev_u32)
      (addc_co_u32 addc_u32) (subb_co_u32 subb_u32) (subbrev_co_u32 subbrev_u32)
      (mad_co_u64_u32 mad_u64_u32) (mad_co_i64_i32 mad_i64_i32)
      (cls_i32 ffbh_i32) (clz_i32_u32 ffbh_u32) (ctz_i32_b32 ffbl_b32)
      (cvt_floor_i32_f32 cvt_flr_i32_f32) (cvt_pk_rtz_f16_f32 cvt_pkrtz_f16_f32)
      (cvt_pk_norm_i16_f32 cvt_pknorm_i16_f32) (cvt_pk_norm_u16_f32 cvt_pknorm_u16_f32)
      (mul_dx9_zero_f32 mul_legacy_f32) (fma_dx9_zero_f32 fma_legacy_f32)
      (fmac_dx9_zero_f32 fma_legacy_f32) (fmac_legacy_f32 fma_legacy_f32)
      (for op (min max min3 max3 med3 minmax maxmin) (for w (16 32) ({op}_num_f{w} {op}_f{w})))
      (pk_min_num_f16 pk_min_f16) (pk_max_num_f16 pk_max_f16)
      (for op (read write mov) (accvgpr_{op}_b32 mov_b32))
      ;; These add to their destination, as do all that have one source too few.
      (pk_fmac_f16 pk_fma_f16) (dot2c_f32_f16 dot2_f32_f16) (dot2acc_f32_f16 dot2_f32_f16)
      (dot2acc_f32_bf16 dot2_f32_bf16) (dot2c_f32_bf16 dot2_f32_bf16)
      (dot2c_i32_i16 dot2_i32_i16) (dot4c_i32_i8 dot4_i32_i8) (dot8c_i32_i4 dot8_i32_i4))
  (renamed v_{new} v_{old}))

(for (mnemonic opcode)
     ((mov_b64 MOV_B64_PSEUDO)
      (mad_legacy_u16 MAD_U16_e64) (mad_legacy_i16 MAD_U16_e64) (mad_legacy_f16 MAD_F16_e64)
      (fma_legacy_f16 FMA_F16_e64) (div_fixup_legacy_f16 DIV_FIXUP_F16_e64))
  (table assembly.opcode.v_{mnemonic} V_{opcode}))

(for w (16 32) (same-as v_swap_b{w} "v_mov_b{w} $0, $1" "v_mov_b{w} $1, $0"))

;;; Memory. gfx11 names the sizes in bits.

(for (new old) ((b32 dword) (b64 dwordx2) (b96 dwordx3) (b128 dwordx4) (b256 dwordx8) (b512 dwordx16))
  (for family (s_load s_buffer_load) (renamed {family}_{new} {family}_{old})))

(for family (global flat scratch buffer)
  (for (new old)
       ((for op (load store)
          ({op}_b32 {op}_dword) ({op}_b64 {op}_dwordx2) ({op}_b96 {op}_dwordx3) ({op}_b128 {op}_dwordx4))
        (load_u8 load_ubyte) (load_i8 load_sbyte) (load_u16 load_ushort) (load_i16 load_sshort)
        (for half (d16 d16_hi)
          (load_{half}_u8 load_ubyte_{half}) (load_{half}_i8 load_sbyte_{half}) (load_{half}_b16 load_short_{half}))
        (store_b8 store_byte) (store_b16 store_short)
        (store_d16_hi_b8 store_byte_d16_hi) (store_d16_hi_b16 store_short_d16_hi)
        (for (w x2) ((32 "") (64 _x2))
          (for (op type name)
               ((swap b swap) (cmpswap b cmpswap) (add u add) (sub u sub) (and b and) (or b or) (xor b xor)
                (min i smin) (max i smax) (min u umin) (max u umax) (inc u inc) (dec u dec))
            (atomic_{op}_{type}{w} atomic_{name}{x2})))
        (for op (min max)
          (atomic_{op}_f32 atomic_f{op}) (atomic_{op}_num_f32 atomic_f{op}) (atomic_f{op}_x2 atomic_{op}_f64))
        (atomic_csub_u32 atomic_csub) (atomic_sub_clamp_u32 atomic_csub))
    (renamed {family}_{new} {family}_{old})))

(for (new old)
     ((for size (b32 b64 b96 b128 u8 i8 u16 i16 (for part (u8 i8 u16) {part}_d16 {part}_d16_hi))
        (load_{size} read_{size}))
      (for size (b8 b16 b32 b64 b96 b128 b8_d16_hi b16_d16_hi) (store_{size} write_{size}))
      (for w (32 64)
        (for (op name) ((load read) (store write))
          ({op}_2addr_b{w} {name}2_b{w}) ({op}_2addr_stride64_b{w} {name}2st64_b{w}))
        (storexchg_rtn_b{w} wrxchg_rtn_b{w})
        (for op (min max) ({op}_num_f{w} {op}_f{w}) ({op}_num_rtn_f{w} {op}_rtn_f{w}))))
  (renamed ds_{new} ds_{old}))
