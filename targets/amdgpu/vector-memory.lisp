(version 1)

;;; Loads, stores and atomics in global, flat and LDS memory. addressing.lisp has the macros.

(for (op bits global flat lds)
     ((load:32  8   GLOBAL_LOAD_UBYTE   FLAT_LOAD_UBYTE   DS_READ_U8)
      (sload:32 8   GLOBAL_LOAD_SBYTE   FLAT_LOAD_SBYTE   DS_READ_I8)
      (load:32  16  GLOBAL_LOAD_USHORT  FLAT_LOAD_USHORT  DS_READ_U16)
      (sload:32 16  GLOBAL_LOAD_SSHORT  FLAT_LOAD_SSHORT  DS_READ_I16)
      (load:32  32  GLOBAL_LOAD_DWORD   FLAT_LOAD_DWORD   DS_READ_B32)
      (load:64  64  GLOBAL_LOAD_DWORDX2 FLAT_LOAD_DWORDX2 DS_READ_B64)
      (load:96  96  GLOBAL_LOAD_DWORDX3 FLAT_LOAD_DWORDX3 DS_READ_B96)
      (load:128 128 GLOBAL_LOAD_DWORDX4 FLAT_LOAD_DWORDX4 DS_READ_B128))
  (global-load {global} {op} {bits})
  (flat-load {flat} {op} {bits})
  (lds-load {lds} {op} {bits}))

(for (data bits global flat lds)
     ((32  8   GLOBAL_STORE_BYTE    FLAT_STORE_BYTE    DS_WRITE_B8)
      (32  16  GLOBAL_STORE_SHORT   FLAT_STORE_SHORT   DS_WRITE_B16)
      (32  32  GLOBAL_STORE_DWORD   FLAT_STORE_DWORD   DS_WRITE_B32)
      (64  64  GLOBAL_STORE_DWORDX2 FLAT_STORE_DWORDX2 DS_WRITE_B64)
      (96  96  GLOBAL_STORE_DWORDX3 FLAT_STORE_DWORDX3 DS_WRITE_B96)
      (128 128 GLOBAL_STORE_DWORDX4 FLAT_STORE_DWORDX4 DS_WRITE_B128))
  (global-write {global} "" itself store {data} {bits} effect 0)
  (flat-write {flat} itself store {data} {bits} effect 0)
  (lds-write {lds} itself store {data} {bits} effect))

;;; D16: accesses to one half of a register.

(for (bits name) ((unless simulation (8 BYTE) (16 SHORT)))
  (global-write GLOBAL_STORE_{name}_D16_HI "" itself store-high-half 32 {bits} effect 0)
  (flat-write FLAT_STORE_{name}_D16_HI itself store-high-half 32 {bits} effect 0)
  (lds-write DS_WRITE_B{bits}_D16_HI itself store-high-half 32 {bits} effect)
  (when true16
    (global-write GLOBAL_STORE_{name} _t16 itself store-half 16 {bits} effect 0)
    (lds-write DS_WRITE_B{bits}_t16 itself store-half 16 {bits} effect)))

(for (bits global lds) ((when (and true16 (not simulation)) (8 UBYTE U8) (16 SHORT U16)))
  (global-load GLOBAL_LOAD_{global}_D16 load-half {bits})
  (lds-load DS_READ_{lds}_t16 load-half {bits}))

;; These load the high half and keep the low one. With SRAM ECC they would clear it.
(for (opcode guard operands text address shorter)
     ((unless (or true16 sramecc-support simulation)
        (DS_READ_U16_D16_HI (is-lds 16) (operands (?p:32 v) (#offset:32 lds-offset)) "?p" (add ?p #offset) ?p)
        (GLOBAL_LOAD_SHORT_D16_HI (is-global 16) (operands (?p:64 v) (#offset:64 global-offset)) "?p"
          (add ?p #offset) ?p)))
  (instruction {opcode} {operands} (operands (?m access) (?old:16 v)) (if {guard} (plain ?m))
    (result v (concat ?old (load-half {address} ?m)))
    (mir "{opcode} {text}, #offset, 0, ?old, implicit $exec") (cost {MEMORY}))
  (tile load-high-half (concat ?old:16 (load-half {shorter} ?m)) => ({opcode} ?p 0 ?m ?old) (if {guard} (plain ?m))))

;;; Atomics. The `_RTN` forms return the old value.

(for (w x2 pair) ((32 "" 64) (64 _X2 128))
  (for (op name lds-name lds-type)
       ((atomic.xchg SWAP WRXCHG B) (atomic.add ADD ADD U) (atomic.sub SUB SUB U)
        (atomic.and AND AND B) (atomic.or OR OR B) (atomic.xor XOR XOR B)
        (atomic.smin SMIN MIN I) (atomic.smax SMAX MAX I) (atomic.umin UMIN MIN U) (atomic.umax UMAX MAX U)
        (atomic.inc INC INC U) (atomic.dec DEC DEC U))
    (global-write GLOBAL_ATOMIC_{name}{x2} _RTN itself {op} {w} {w} v 1)
    (global-write GLOBAL_ATOMIC_{name}{x2} "" discard {op} {w} {w} effect 0)
    (flat-write FLAT_ATOMIC_{name}{x2}_RTN itself {op} {w} {w} v 1)
    (flat-write FLAT_ATOMIC_{name}{x2} discard {op} {w} {w} effect 0)
    (lds-write DS_{lds-name}_RTN_{lds-type}{w} itself {op} {w} {w} v)
    (unless (= {op} atomic.xchg) (lds-write DS_{lds-name}_{lds-type}{w} discard {op} {w} {w} effect)))

  (global-write GLOBAL_ATOMIC_CMPSWAP{x2} _RTN itself amdgcn.cmpswap:{w} {pair} {w} v 1)
  (flat-write FLAT_ATOMIC_CMPSWAP{x2}_RTN itself amdgcn.cmpswap:{w} {pair} {w} v 1)
  ;; gfx11 renamed the opcode and swapped its two data operands.
  (valu-named DS_CMPST_RTN_B{w} (pick gfx11-plus DS_CMPSTORE_RTN_B{w}_gfx9 DS_CMPST_RTN_B{w}_gfx9)
    (operands (?p:32 v) (?expected:{w} v) (?new:{w} v) (?m access))
    (pick gfx11-plus "?p, ?new, ?expected, 0, 0" "?p, ?expected, ?new, 0, 0")
    (result v (atomic.cmpxchg ?expected ?new ?p ?m)) (if (= (space ?m) {LDS})) (cost {MEMORY})))

;; llc has already expanded each float atomic for which these instructions would be wrong, so they need no guard.
;; Each row: the operator and its width; the end of the opcode; whether global memory has it with a result and without;
;; and whether flat memory has it.
(for (op w name returning discarding flat)
     ((unless simulation
        (atomic.fadd 32 ADD_F32 atomic-fadd-rtn-insts atomic-fadd-no-rtn-insts flat-atomic-fadd-f32-inst)
        (for has (flat-buffer-global-fadd-f64-inst) (atomic.fadd 64 ADD_F64 {has} {has} {has}))
        (atomic.packed.fadd 32 PK_ADD_F16 atomic-buffer-global-pk-add-f16-insts
          (or atomic-buffer-global-pk-add-f16-insts atomic-buffer-global-pk-add-f16-no-rtn-insts)
          atomic-flat-pk-add-16-insts)
        (atomic.bf16.packed.fadd 32 PK_ADD_BF16 atomic-global-pk-add-bf16-inst atomic-global-pk-add-bf16-inst
          atomic-flat-pk-add-16-insts)
        (for (op name) ((atomic.fminnum MIN) (atomic.fmaxnum MAX))
          ({op} 32 F{name} gfx10-plus gfx10-plus gfx10-plus)
          ({op} 64 {name}_F64 atomic-fmin-fmax-global-f64 atomic-fmin-fmax-global-f64 atomic-fmin-fmax-flat-f64))))
  (when {returning} (global-write GLOBAL_ATOMIC_{name} _RTN itself {op} {w} {w} v 1))
  (when {discarding} (global-write GLOBAL_ATOMIC_{name} "" discard {op} {w} {w} effect 0))
  (when {flat}
    (flat-write FLAT_ATOMIC_{name}_RTN itself {op} {w} {w} v 1)
    (flat-write FLAT_ATOMIC_{name} discard {op} {w} {w} effect 0)))

(for (op w name type)
     ((atomic.fadd 32 ADD F32)
      (unless simulation
        (when gfx90a-insts (atomic.fadd 64 ADD F64))
        (for w (32 64) (atomic.fminnum {w} MIN F{w}) (atomic.fmaxnum {w} MAX F{w}))
        (when atomic-ds-pk-add-16-insts (atomic.packed.fadd 32 PK_ADD F16) (atomic.bf16.packed.fadd 32 PK_ADD BF16))))
  (lds-write DS_{name}_{type} discard {op} {w} {w} effect)
  (lds-write DS_{name}_RTN_{type} itself {op} {w} {w} v))

;;; Effects that emit nothing themselves: two effects in order, and an access that must happen even if it is unused.

(instruction BOTH (operands (?first effect) (?second effect)) (result effect (seq ?first ?second)) (cost 0))
(for op (keep discard)
  (tile {op} ({op} ?x) => (in effect (in v ?x))))
