(version 1)

;;; Loads, stores and atomics in global, flat and LDS memory, with their addressing modes.
;;;
;;; Each macro takes the opcode before and after the mode's part of its name, then: `wrap`, a macro or
;;; an operator around the access; `op`; the width of the data, or `none`; the bits accessed; where the
;;; result goes; and the cache policy, 1 for an atomic that returns the old value.

(define REACH (pick gfx12-plus 0x800000 (pick flat-offset-12-bits 2048 4096)))
(immediate global-offset #c:64 (if (<= (- {REACH}) (signed #c)) (< (signed #c) {REACH})))
(immediate lds-offset #c:32 (if (<= #c 65535)))

(macro (itself term) {term})
(macro (with-data data forms...) (unless (= {data} none) {forms...}))
(macro (accessing wrap op data address) ({wrap} ({op} (with-data {data} ?x:{data}) {address} ?m)))

(macro (global name suffix wrap op data bits place policy)
  (for (guard x) (((and (= (size ?m) {bits}) (= (space ?m) {GLOBAL} {CONSTANT})) (pick (= {data} none) "" "?x, ")))
    (valu-named GLOBAL_{name}{suffix} GLOBAL_{name}{suffix}
      (operands (?p:64 v) (#offset:64 global-offset) (?m access) (with-data {data} (?x:{data} v)))
      "?p, {x}#offset, {policy}"
      (result {place} (accessing {wrap} {op} {data} (add ?p #offset))) (if {guard}) (cost {MEMORY}))
    (tile global-address (accessing {wrap} {op} {data} ?p)
      => (GLOBAL_{name}{suffix} ?p 0 ?m (with-data {data} ?x)) (if {guard}))

    ;; The lane's index is unsigned, and the three are added in 64 bits.
    (valu-named GLOBAL_{name}_SADDR{suffix} GLOBAL_{name}_SADDR{suffix}
      (operands (?base:64 s) (?index:32 v) (#offset:64 global-offset) (?m access) (with-data {data} (?x:{data} v)))
      (pick (= {data} none) "?base, ?index, #offset, {policy}" "?index, ?x, ?base, #offset, {policy}")
      (result {place} (accessing {wrap} {op} {data} (add (add ?base (concat ?index 0)) #offset)))
      (if {guard}) (cost {MEMORY}))
    (for (address index offset) (((add ?base (concat ?index 0)) ?index 0) ((add ?base #offset) 0 #offset) (?base 0 0))
      (tile global-scalar-base (accessing {wrap} {op} {data} {address})
        => (GLOBAL_{name}_SADDR{suffix} ?base {index} {offset} ?m (with-data {data} ?x)) (if (uniform ?base) {guard})))))

;; The hardware picks the memory before it adds the offset.
(immediate flat-offset #c:64 (if (< #c {REACH})))
(macro (flat name suffix wrap op data bits place policy)
  (for (variant address offset operand)
       (("" ?p 0 (operands))
        (unless simulation (when (= {op} load:32 sload:32 load:64 load:96 load:128 store)
          (.inside (amdgcn.inside ?p #offset) #offset (operands (#offset:64 flat-offset))))))
    (instruction FLAT_{name}{suffix}{variant} (operands (?p:64 v) (?m access) (with-data {data} (?x:{data} v))) {operand}
      (result {place} (accessing {wrap} {op} {data} {address})) (if (= (space ?m) {FLAT}) (= (size ?m) {bits})) (cost {MEMORY})
      (mir (for x ((pick (= {data} none) "" "?x, "))
             "FLAT_{name}{suffix} ?p, {x}{offset}, {policy}, implicit $exec, implicit $flat_scr")))))

(macro (lds name wrap op data bits place)
  (for (guard x) (((and (= (space ?m) {LDS}) (= (size ?m) {bits})) (pick (= {data} none) "" "?x, ")))
    (valu-named DS_{name} DS_{name}_gfx9
      (operands (?p:32 v) (#offset:32 lds-offset) (?m access) (with-data {data} (?x:{data} v))) "?p, {x}#offset, 0"
      (result {place} (accessing {wrap} {op} {data} (add ?p #offset))) (if {guard}) (cost {MEMORY}))
    (for (address base offset) ((?p ?p 0) (#offset 0 #offset))
      (tile lds-address (accessing {wrap} {op} {data} {address})
        => (DS_{name} {base} {offset} ?m (with-data {data} ?x)) (if {guard})))))

(define NARROW_LOADS (load:32 8 UBYTE U8) (sload:32 8 SBYTE I8) (load:32 16 USHORT U16) (sload:32 16 SSHORT I16) (load:32 32 DWORD B32))
(define LOADS {NARROW_LOADS} (load:64 64 DWORDX2 B64) (load:96 96 DWORDX3 B96) (load:128 128 DWORDX4 B128))
(define NARROW_STORES (32 8 BYTE) (32 16 SHORT) (32 32 DWORD))
(define STORES {NARROW_STORES} (64 64 DWORDX2) (96 96 DWORDX3) (128 128 DWORDX4))

(for (op bits name lds-name) ({LOADS})
  (global LOAD_{name} "" itself {op} none {bits} v 0)
  (flat LOAD_{name} "" itself {op} none {bits} v 0)
  (lds READ_{lds-name} itself {op} none {bits} v))

(for (data bits name) ({STORES})
  (global STORE_{name} "" itself store {data} {bits} effect 0)
  (flat STORE_{name} "" itself store {data} {bits} effect 0)
  (lds WRITE_B{bits} itself store {data} {bits} effect))

(macro (store-high-half x address m) (store (lshr {x} 16) {address} {m}))
(for (bits name) ((unless simulation (8 BYTE) (16 SHORT)))
  (global STORE_{name}_D16_HI "" itself store-high-half 32 {bits} effect 0))

(for (w x2 pair) ((32 "" 64) (64 _X2 128))
  (for (op name lds-name lds-type) ((xchg SWAP WRXCHG B) (add ADD ADD U) (sub SUB SUB U) (and AND AND B) (or OR OR B)
                                    (xor XOR XOR B) (smin SMIN MIN I) (smax SMAX MAX I) (umin UMIN MIN U)
                                    (umax UMAX MAX U) (inc INC INC U) (dec DEC DEC U))
    (for space (global flat)
      ({space} ATOMIC_{name}{x2} _RTN itself atomic.{op} {w} {w} v 1)
      ({space} ATOMIC_{name}{x2} "" discard atomic.{op} {w} {w} effect 0))
    (lds {lds-name}_RTN_{lds-type}{w} itself atomic.{op} {w} {w} v)
    (unless (= {op} xchg) (lds {lds-name}_{lds-type}{w} discard atomic.{op} {w} {w} effect)))

  (for space (global flat)
    ({space} ATOMIC_CMPSWAP{x2} _RTN itself amdgcn.cmpswap:{w} {pair} {w} v 1))
  ;; gfx11 renamed it and swapped its data.
  (valu-named DS_CMPST_RTN_B{w} (pick gfx11-plus DS_CMPSTORE_RTN_B{w}_gfx9 DS_CMPST_RTN_B{w}_gfx9)
    (operands (?p:32 v) (?expected:{w} v) (?new:{w} v) (?m access))
    (pick gfx11-plus "?p, ?new, ?expected, 0, 0" "?p, ?expected, ?new, 0, 0")
    (result v (atomic.cmpxchg ?expected ?new ?p ?m)) (if (= (space ?m) {LDS})) (cost {MEMORY})))

;; llc leaves a float atomic in the IR only where these do what the program asked.
(when atomic-fadd-rtn-insts (global ATOMIC_ADD_F32 _RTN itself atomic.fadd 32 32 v 1))
(when atomic-fadd-no-rtn-insts (global ATOMIC_ADD_F32 "" discard atomic.fadd 32 32 effect 0))
(when flat-atomic-fadd-f32-inst
  (flat ATOMIC_ADD_F32 _RTN itself atomic.fadd 32 32 v 1)
  (flat ATOMIC_ADD_F32 "" discard atomic.fadd 32 32 effect 0))
(lds ADD_F32 discard atomic.fadd 32 32 effect)
(lds ADD_RTN_F32 itself atomic.fadd 32 32 v)

;;; Effects that are made of others.

(instruction BOTH (operands (?first effect) (?second effect)) (result effect (seq ?first ?second)) (cost 0))
(for op (keep discard)
  (tile {op} ({op} ?x) => (in effect (in v ?x))))
