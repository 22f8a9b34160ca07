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

;; These store from the high half of the register.
(macro (store-high-half x address m) (store (lshr {x} 16) {address} {m}))
(for (bits opcode) ((unless simulation (8 GLOBAL_STORE_BYTE_D16_HI) (16 GLOBAL_STORE_SHORT_D16_HI)))
  (global-write {opcode} "" itself store-high-half 32 {bits} effect 0))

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
(when atomic-fadd-rtn-insts (global-write GLOBAL_ATOMIC_ADD_F32 _RTN itself atomic.fadd 32 32 v 1))
(when atomic-fadd-no-rtn-insts (global-write GLOBAL_ATOMIC_ADD_F32 "" discard atomic.fadd 32 32 effect 0))
(when flat-atomic-fadd-f32-inst
  (flat-write FLAT_ATOMIC_ADD_F32_RTN itself atomic.fadd 32 32 v 1)
  (flat-write FLAT_ATOMIC_ADD_F32 discard atomic.fadd 32 32 effect 0))
(lds-write DS_ADD_F32 discard atomic.fadd 32 32 effect)
(lds-write DS_ADD_RTN_F32 itself atomic.fadd 32 32 v)

;;; Effects that emit nothing themselves: two effects in order, and an access that must happen even if it is unused.

(instruction BOTH (operands (?first effect) (?second effect)) (result effect (seq ?first ?second)) (cost 0))
(for op (keep discard)
  (tile {op} ({op} ?x) => (in effect (in v ?x))))
