(version 1)

;;; Scratch memory through a swizzled buffer, which interleaves the lanes' words. So no access is wider than a word.
;;; The last operand tells llc that the buffer is swizzled, or it would merge adjacent accesses into wider ones.
;;; src/arch/amdgpu/lowering/registers.rs defines %scratch, the buffer's resource.
;;;
;;; The hardware checks the base before it adds the offset. So an offset folds only if the base is not negative, or
;;; if `amdgcn.inside` says that it points into the same object as the sum.

(immediate scratch-offset #c:32 (if (<= #c 4095)))
(operand scratch-base (?x "?x" v) ((frame ?x) "?x" symbol))

(macro (is-scratch bits) (and (= (space ?m) {SCRATCH}) (= (size ?m) {bits})))
(define OFFSET_FOLDS (or (= #offset 0) (>= (smin ?p) 0)))

(macro (scratch-load opcode op bits)
  (instruction {opcode} (operands (?p:32 scratch-base) (#offset:32 scratch-offset) (?m access))
    (result v ({op} (add ?p #offset) ?m)) (if (is-scratch {bits}) {OFFSET_FOLDS})
    (mir "{opcode}_OFFEN ?p, %scratch, 0, #offset, 0, 1, implicit $exec") (cost {MEMORY}) {VALU_LIMITS})
  (unless simulation
    (instruction {opcode}.inside (operands (?p:32 scratch-base) (#offset:32 scratch-offset) (?m access))
      (result v ({op} (amdgcn.inside ?p #offset) ?m)) (if (is-scratch {bits}))
      (mir "{opcode}_OFFEN ?p, %scratch, 0, #offset, 0, 1, implicit $exec") (cost {MEMORY}) {VALU_LIMITS}))
  (tile scratch-address ({op} ?p ?m) => ({opcode} ?p 0 ?m) (if (is-scratch {bits}))))

(macro (scratch-store opcode bits)
  (instruction {opcode} (operands (?p:32 scratch-base) (#offset:32 scratch-offset) (?m access) (?x:32 v))
    (result effect (store ?x:32 (add ?p #offset) ?m)) (if (is-scratch {bits}) {OFFSET_FOLDS})
    (mir "{opcode}_OFFEN ?x, ?p, %scratch, 0, #offset, 0, 1, implicit $exec") (cost {MEMORY}) {VALU_LIMITS})
  (unless simulation
    (instruction {opcode}.inside (operands (?p:32 scratch-base) (#offset:32 scratch-offset) (?m access) (?x:32 v))
      (result effect (store ?x:32 (amdgcn.inside ?p #offset) ?m)) (if (is-scratch {bits}))
      (mir "{opcode}_OFFEN ?x, ?p, %scratch, 0, #offset, 0, 1, implicit $exec") (cost {MEMORY}) {VALU_LIMITS}))
  (tile scratch-address (store ?x:32 ?p ?m) => ({opcode} ?p 0 ?m ?x) (if (is-scratch {bits}))))

(for (op bits opcode)
     ((load:32 8 BUFFER_LOAD_UBYTE) (sload:32 8 BUFFER_LOAD_SBYTE)
      (load:32 16 BUFFER_LOAD_USHORT) (sload:32 16 BUFFER_LOAD_SSHORT) (load:32 32 BUFFER_LOAD_DWORD))
  (scratch-load {opcode} {op} {bits}))

(for (bits opcode) ((8 BUFFER_STORE_BYTE) (16 BUFFER_STORE_SHORT) (32 BUFFER_STORE_DWORD))
  (scratch-store {opcode} {bits}))
