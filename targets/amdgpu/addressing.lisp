(version 1)

;;; The addressing modes of global, flat and LDS memory. vector-memory.lisp applies them to each opcode.
;;;
;;; Each macro declares an instruction for each mode, and tiles for the addresses that leave part of a mode unused.
;;; A `-load` macro is for loads. A `-write` macro is for stores and atomics, which have a data operand ?x.
;;;
;;;   opcode, suffix  the opcode before and after the place where `_SADDR` goes
;;;   op              the operator, such as `load:32`, `store` or `atomic.add`
;;;   bits            the size of the access
;;;   data            the width of ?x
;;;   wrap            `discard` for an atomic that returns nothing, and otherwise `itself`
;;;   place           the location of the result: `v`, or `effect` if there is none
;;;   policy          the cache policy field: 1 for an atomic that returns the old value

(macro (itself term) {term})

;; Three more values for `op`. The first two have 16-bit registers, and the last stores from the high half of a word.
(macro (load-half address m) (lo (load:32 {address} {m})))
(macro (store-half x address m) (store (anyext:32 {x}) {address} {m}))
(macro (store-high-half x address m) (store (lshr {x} 16) {address} {m}))
(macro (loaded-to op) (pick (= {op} load-half) either-half v))
(macro (stored-from op) (pick (= {op} store-half) h v))
;; Another tile may load the whole word too, and only a plain access may be repeated.
(macro (may-load op) (when (= {op} load-half) (plain ?m)))

;; The bound on the signed offset of a global, flat or scratch access.
(define REACH (pick gfx12-plus 0x800000 (pick flat-offset-12-bits 2048 4096)))
(immediate global-offset #c:64 (if (<= (- {REACH}) (signed #c)) (< (signed #c) {REACH})))
(immediate lds-offset #c:32 (if (<= #c 65535)))
(immediate flat-offset #c:64 (if (< #c {REACH})))

;;; Global memory: a 64-bit address in VGPRs, or (SADDR) a base in SGPRs and an unsigned 32-bit index in a VGPR.
;;; Base, index and offset are added in 64 bits.

(macro (is-global bits) (and (= (size ?m) {bits}) (= (space ?m) {GLOBAL} {CONSTANT})))

;; Each row: an address, the index and the offset with which SADDR reaches it, and a guard.
(define SHORTER_SADDR
  ((add ?base (concat ?index 0)) ?index 0 1) ((add ?base #offset) 0 #offset 1) (?base 0 0 1)
  ((add ?base #far) (& #far (- {REACH})) (% #far {REACH}) (<= {REACH} #far 0xffffffff)))

(macro (global-load opcode op bits)
  (for (suffix guard) (((pick (= {op} load-half) _t16 "") (if (is-global {bits}) (may-load {op}))))
    (instruction {opcode}{suffix} (operands (?p:64 v) (#offset:64 global-offset) (?m access))
      (result (loaded-to {op}) ({op} (add ?p #offset) ?m)) {guard}
      (mir "{opcode}{suffix} ?p, #offset, 0, implicit $exec") (cost {MEMORY}) {VALU_LIMITS})
    (tile global-address ({op} ?p ?m) => ({opcode}{suffix} ?p 0 ?m) {guard})

    (instruction {opcode}_SADDR{suffix} (operands (?base:64 s) (?index:32 v) (#offset:64 global-offset) (?m access))
      (result (loaded-to {op}) ({op} (add (add ?base (concat ?index 0)) #offset) ?m)) {guard}
      (mir "{opcode}_SADDR{suffix} ?base, ?index, #offset, 0, implicit $exec") (cost {MEMORY}) {VALU_LIMITS})
    (for (address index offset reaches) ({SHORTER_SADDR})
      (tile global-scalar-base ({op} {address} ?m) => ({opcode}_SADDR{suffix} ?base {index} {offset} ?m)
        (if (uniform ?base) {reaches}) {guard}))))

(macro (global-write opcode suffix wrap op data bits place policy)
  (instruction {opcode}{suffix}
    (operands (?p:64 v) (#offset:64 global-offset) (?m access) (?x:{data} (stored-from {op})))
    (result {place} ({wrap} ({op} ?x:{data} (add ?p #offset) ?m))) (if (is-global {bits}))
    (mir "{opcode}{suffix} ?p, ?x, #offset, {policy}, implicit $exec") (cost {MEMORY}) {VALU_LIMITS})
  (tile global-address ({wrap} ({op} ?x:{data} ?p ?m)) => ({opcode}{suffix} ?p 0 ?m ?x) (if (is-global {bits})))

  (instruction {opcode}_SADDR{suffix}
    (operands (?base:64 s) (?index:32 v) (#offset:64 global-offset) (?m access) (?x:{data} (stored-from {op})))
    (result {place} ({wrap} ({op} ?x:{data} (add (add ?base (concat ?index 0)) #offset) ?m))) (if (is-global {bits}))
    (mir "{opcode}_SADDR{suffix} ?index, ?x, ?base, #offset, {policy}, implicit $exec") (cost {MEMORY}) {VALU_LIMITS})
  (for (address index offset reaches) ({SHORTER_SADDR})
    (tile global-scalar-base ({wrap} ({op} ?x:{data} {address} ?m))
      => ({opcode}_SADDR{suffix} ?base {index} {offset} ?m ?x) (if (uniform ?base) {reaches} (is-global {bits})))))

;;; Flat memory. The hardware picks global, LDS or scratch from the base alone, before it adds the offset. So an
;;; offset folds only where `amdgcn.inside` says that the base and the sum point into the same object.

(macro (if-flat bits) (if (= (space ?m) {FLAT}) (= (size ?m) {bits})))

(macro (flat-load opcode op bits)
  (instruction {opcode} (operands (?p:64 v) (?m access))
    (result v ({op} ?p ?m)) (if-flat {bits})
    (mir "{opcode} ?p, 0, 0, implicit $exec, implicit $flat_scr") (cost {MEMORY}))
  (unless simulation
    (instruction {opcode}.inside (operands (?p:64 v) (?m access) (#offset:64 flat-offset))
      (result v ({op} (amdgcn.inside ?p #offset) ?m)) (if-flat {bits})
      (mir "{opcode} ?p, #offset, 0, implicit $exec, implicit $flat_scr") (cost {MEMORY}))))

(macro (flat-write opcode wrap op data bits place policy)
  (instruction {opcode} (operands (?p:64 v) (?m access) (?x:{data} v))
    (result {place} ({wrap} ({op} ?x:{data} ?p ?m))) (if-flat {bits})
    (mir "{opcode} ?p, ?x, 0, {policy}, implicit $exec, implicit $flat_scr") (cost {MEMORY}))
  (when (and (= {op} store store-high-half) (not simulation))
    (instruction {opcode}.inside (operands (?p:64 v) (?m access) (?x:{data} v) (#offset:64 flat-offset))
      (result effect ({op} ?x:{data} (amdgcn.inside ?p #offset) ?m)) (if-flat {bits})
      (mir "{opcode} ?p, ?x, #offset, {policy}, implicit $exec, implicit $flat_scr") (cost {MEMORY}))))

;;; LDS: a 32-bit address and an unsigned 16-bit offset. The `_gfx9` opcodes do not read M0.

(macro (is-lds bits) (and (= (space ?m) {LDS}) (= (size ?m) {bits})))

;; The newer instructions never read M0, and have no suffix.
(define NEWER_LDS load-half store-half store-high-half atomic.packed.fadd atomic.bf16.packed.fadd)
(macro (lds-suffix op bits) (pick (or (= {op} {NEWER_LDS}) (and (= {op} atomic.fadd) (= {bits} 64))) "" _gfx9))

(macro (lds-load opcode op bits)
  (for (suffix guard) (((lds-suffix {op} {bits}) (if (is-lds {bits}) (may-load {op}))))
    (instruction {opcode} (operands (?p:32 v) (#offset:32 lds-offset) (?m access))
      (result (loaded-to {op}) ({op} (add ?p #offset) ?m)) {guard}
      (mir "{opcode}{suffix} ?p, #offset, 0, implicit $exec") (cost {MEMORY}) {VALU_LIMITS})
    (tile lds-address ({op} ?p ?m) => ({opcode} ?p 0 ?m) {guard})
    (tile lds-address ({op} #offset ?m) => ({opcode} 0 #offset ?m) {guard})))

(macro (lds-write opcode wrap op data bits place)
  (for suffix ((lds-suffix {op} {bits}))
    (instruction {opcode} (operands (?p:32 v) (#offset:32 lds-offset) (?m access) (?x:{data} (stored-from {op})))
      (result {place} ({wrap} ({op} ?x:{data} (add ?p #offset) ?m))) (if (is-lds {bits}))
      (mir "{opcode}{suffix} ?p, ?x, #offset, 0, implicit $exec") (cost {MEMORY}) {VALU_LIMITS}))
  (tile lds-address ({wrap} ({op} ?x:{data} ?p ?m)) => ({opcode} ?p 0 ?m ?x) (if (is-lds {bits})))
  (tile lds-address ({wrap} ({op} ?x:{data} #offset ?m)) => ({opcode} 0 #offset ?m ?x) (if (is-lds {bits}))))
