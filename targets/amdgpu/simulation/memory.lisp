(version 1)

;;; Accesses and addressing modes that only LLVM selects.

(macro (memory opcode space bits text clauses...)
  (instruction {opcode}.any (operands (?m access)) (mir "{opcode} {text}") (cost {MEMORY})
    (if (= (space ?m) {space}) (= (size ?m) {bits})) {clauses...}))

(define ADDRESS64 (operands (?p:64 v) (#offset:64 any)))
(define ADDRESS32 (operands (?p:32 v) (#offset:32 any)))

;; Each row is an addressing mode: the opcode's prefix and suffix, the address space, the operands, their MIR in a
;; load and in a store, and the address. First come the modes that the selector does not use in full.
(define NEW_MODES
  (FLAT "" {FLAT} {ADDRESS64} "?p" "?p, ?x" (add ?p #offset))
  (SCRATCH _SVS {SCRATCH} (operands (?p:32 v) (?q:32 s) (#offset:32 any))
    "?p, ?q" "?x, ?p, ?q" (add (add ?p ?q) #offset)))
(define GLOBAL_MODES
  (GLOBAL "" {GLOBAL} {ADDRESS64} "?p" "?p, ?x" (add ?p #offset))
  (GLOBAL _SADDR {GLOBAL} (operands (?q:64 s) (?p:32 v) (#offset:64 any)) "?q, ?p" "?p, ?x, ?q"
    (add (add ?q (zext ?p)) #offset)))
(define MODES
  {NEW_MODES}
  {GLOBAL_MODES}
  (SCRATCH "" {SCRATCH} {ADDRESS32} "?p" "?x, ?p" (add ?p #offset))
  (SCRATCH _SADDR {SCRATCH} {ADDRESS32} "?p" "?x, ?p" (add ?p #offset)))

(define LOADS
  (load:32 8 UBYTE) (sload:32 8 SBYTE) (load:32 16 USHORT) (sload:32 16 SSHORT)
  (load:32 32 DWORD) (load:64 64 DWORDX2) (load:96 96 DWORDX3) (load:128 128 DWORDX4))
(define STORES (32 8 BYTE) (32 16 SHORT) (32 32 DWORD) (64 64 DWORDX2) (96 96 DWORDX3) (128 128 DWORDX4))

(for (prefix mode space operands load-text store-text address) ({NEW_MODES})
  (for (op bits name) ({LOADS})
    (memory {prefix}_LOAD_{name}{mode} {space} {bits}
      "{load-text}, #offset, 0" {operands} (result v ({op} {address} ?m))))
  (for (data bits name) ({STORES})
    (memory {prefix}_STORE_{name}{mode} {space} {bits} "{store-text}, #offset, 0" {operands} (operands (?x:{data} v))
      (result effect (store ?x {address} ?m)))))

;;; D16: loads into one half of a register, which keep the other half, and stores from the high half.

(macro (d16-load before after space bits text operands value)
  (memory {before}_D16{after} {space} {bits} "{text}, #offset, 0, ?old" {operands} (operands (?old:32 v))
    (result v (concat {value} (hi ?old))))
  (memory {before}_D16_HI{after} {space} {bits} "{text}, #offset, 0, ?old" {operands} (operands (?old:32 v))
    (result v (concat (lo ?old) {value}))))
(macro (d16-store before after space bits text operands address)
  (memory {before}_D16_HI{after} {space} {bits} "{text}, #offset, 0" {operands} (operands (?x:32 v))
    (result effect (store (hi ?x) {address} ?m)))
  (when true16
    (memory {before}{after}_t16 {space} {bits} "{text}, #offset, 0" {operands} (operands (?x:16 h))
      (result effect (store ?x {address} ?m)))))

(for (op bits name lds-name) ((load:16 8 UBYTE U8) (sload:16 8 SBYTE I8) (load:16 16 SHORT U16))
  (for (prefix mode space operands load-text store-text address) ({MODES})
    (d16-load {prefix}_LOAD_{name} {mode} {space} {bits} {load-text} {operands} ({op} {address} ?m))
    (when true16
      (memory {prefix}_LOAD_{name}_D16{mode}_t16 {space} {bits} "{load-text}, #offset, 0" {operands}
        (result h ({op} {address} ?m)))))
  (d16-load DS_READ_{lds-name} "" {LDS} {bits} "?p" {ADDRESS32} ({op} (add ?p #offset) ?m))
  (when true16
    (memory DS_READ_{lds-name}_t16 {LDS} {bits} "?p, #offset, 0" {ADDRESS32} (result h ({op} (add ?p #offset) ?m)))))

(for (bits name) ((8 BYTE) (16 SHORT))
  (for (prefix mode space operands load-text store-text address) ({MODES})
    (d16-store {prefix}_STORE_{name} {mode} {space} {bits} {store-text} {operands} {address}))
  (d16-store DS_WRITE_B{bits} "" {LDS} {bits} "?p, ?x" {ADDRESS32} (add ?p #offset)))

;;; DS_READ2 and DS_WRITE2 access two places in LDS. Their offsets count elements, or with ST64, runs of 64 elements.

(for (w name stride) ((32 2 4) (64 2 8) (32 2ST64 256) (64 2ST64 512))
  (memory DS_READ{name}_B{w}_gfx9 {LDS} {w} "?p, #i, #j, 0" (operands (?p:32 v) (#i:32 any) (#j:32 any))
    (result v (concat (load:{w} (add ?p (mul #i {stride})) ?m) (load:{w} (add ?p (mul #j {stride})) ?m))))
  (memory DS_WRITE{name}_B{w}_gfx9 {LDS} {w} "?p, ?x, ?y, #i, #j, 0"
    (operands (?p:32 v) (#i:32 any) (#j:32 any) (?x:{w} v) (?y:{w} v))
    (result effect (seq (store ?x (add ?p (mul #i {stride})) ?m) (store ?y (add ?p (mul #j {stride})) ?m)))))

;;; Atomics. The simulator finds the arithmetic of `atomic.OP` by the name OP.

(operator atomic.usubsat (a b 127) a anchored divergent)

;; Each row: the opcode's name, the operator, and the widths of the data and of the access.
(define INTEGER_ATOMICS
  (for (w x2 pair) ((32 "" 64) (64 _X2 128))
    (for (op name) ((xchg SWAP) (add ADD) (sub SUB) (and AND) (or OR) (xor XOR) (smin SMIN) (smax SMAX) (umin UMIN)
                    (umax UMAX) (inc INC) (dec DEC))
      ({name}{x2} atomic.{op} {w} {w}))
    (CMPSWAP{x2} amdgcn.cmpswap:{w} {pair} {w})))
(define OTHER_ATOMICS
  (ADD_F32 atomic.fadd 32 32) (ADD_F64 atomic.fadd 64 64) (PK_ADD_F16 atomic.packed.fadd 32 32)
  (FMIN atomic.fminnum 32 32) (FMAX atomic.fmaxnum 32 32) (MIN_F64 atomic.fminnum 64 64) (MAX_F64 atomic.fmaxnum 64 64)
  (PK_ADD_BF16 atomic.bf16.packed.fadd 32 32) (CSUB atomic.usubsat 32 32))

(for (returns place wrap policy) ((_RTN v itself 1) ("" effect discard 0))
  (for (name op data bits) ({INTEGER_ATOMICS} {OTHER_ATOMICS})
    (memory FLAT_ATOMIC_{name}{returns} {FLAT} {bits} "?p, ?x, #offset, {policy}" {ADDRESS64} (operands (?x:{data} v))
      (result {place} ({wrap} ({op} ?x (add ?p #offset) ?m)))))
  (for (name op data bits) ({OTHER_ATOMICS} (CMPSWAP amdgcn.cmpswap:32 64 32) (CMPSWAP_X2 amdgcn.cmpswap:64 128 64))
    (for (prefix mode space operands load-text store-text address) ({GLOBAL_MODES})
      (memory GLOBAL_ATOMIC_{name}{mode}{returns} {GLOBAL} {bits} "{store-text}, #offset, {policy}" {operands}
        (operands (?x:{data} v)) (result {place} ({wrap} ({op} ?x {address} ?m))))))
  (for w (32 64)
    (for (name text)
         ((pick gfx11-plus (CMPSTORE "?p, ?new, ?expected, #offset, 0") (CMPST "?p, ?expected, ?new, #offset, 0")))
      (memory DS_{name}{returns}_B{w}_gfx9 {LDS} {w} {text} {ADDRESS32} (operands (?expected:{w} v) (?new:{w} v))
        (result {place} ({wrap} (atomic.cmpxchg ?expected ?new (add ?p #offset) ?m))))))
  (for (name type op w)
       ((for w (32 64) (MIN F{w}_gfx9 fminnum {w}) (MAX F{w}_gfx9 fmaxnum {w}))
        (ADD F64 fadd 64) (PK_ADD F16 packed.fadd 32) (PK_ADD BF16 bf16.packed.fadd 32) (SUB_CLAMP U32 usubsat 32))
    (memory DS_{name}{returns}_{type} {LDS} {w} "?p, ?x, #offset, 0" {ADDRESS32} (operands (?x:{w} v))
      (result {place} ({wrap} (atomic.{op} ?x (add ?p #offset) ?m))))))
