(version 1)

;;; Scratch memory through the SCRATCH instructions, whose base is in a VGPR or (SADDR) an SGPR.
;;;
;;; The hardware checks the base before it adds the offset. So an offset folds only if the base is not negative, or
;;; if `amdgcn.inside` says that it points into the same object as the sum.

(immediate scratch-offset #c:32 (if (< #c {REACH})))
(operand scratch-base (?x "?x" s) ((frame ?x) "?x" symbol))

(macro (is-scratch bits) (and (= (space ?m) {SCRATCH}) (= (size ?m) {bits})))
(define OFFSET_FOLDS (or (= #offset 0) (>= (smin ?p) 0)))

(macro (scratch-load opcode base op bits)
  (instruction {opcode} (operands (?p:32 {base}) (#offset:32 scratch-offset) (?m access))
    (result v ({op} (add ?p #offset) ?m)) (if (is-scratch {bits}) {OFFSET_FOLDS})
    (mir "{opcode} ?p, #offset, 0, implicit $exec, implicit $flat_scr") (cost {MEMORY}))
  (unless simulation
    (instruction {opcode}.inside (operands (?p:32 {base}) (#offset:32 scratch-offset) (?m access))
      (result v ({op} (amdgcn.inside ?p #offset) ?m)) (if (is-scratch {bits}))
      (mir "{opcode} ?p, #offset, 0, implicit $exec, implicit $flat_scr") (cost {MEMORY})))
  (tile scratch-address ({op} ?p ?m) => ({opcode} ?p 0 ?m) (if (is-scratch {bits}))))

(macro (scratch-store opcode base data bits)
  (instruction {opcode} (operands (?p:32 {base}) (#offset:32 scratch-offset) (?m access) (?x:{data} v))
    (result effect (store ?x:{data} (add ?p #offset) ?m)) (if (is-scratch {bits}) {OFFSET_FOLDS})
    (mir "{opcode} ?x, ?p, #offset, 0, implicit $exec, implicit $flat_scr") (cost {MEMORY}))
  (unless simulation
    (instruction {opcode}.inside (operands (?p:32 {base}) (#offset:32 scratch-offset) (?m access) (?x:{data} v))
      (result effect (store ?x:{data} (amdgcn.inside ?p #offset) ?m)) (if (is-scratch {bits}))
      (mir "{opcode} ?x, ?p, #offset, 0, implicit $exec, implicit $flat_scr") (cost {MEMORY})))
  (tile scratch-address (store ?x:{data} ?p ?m) => ({opcode} ?p 0 ?m ?x) (if (is-scratch {bits}))))

(for (op bits opcode)
     ((load:32 8 SCRATCH_LOAD_UBYTE) (sload:32 8 SCRATCH_LOAD_SBYTE)
      (load:32 16 SCRATCH_LOAD_USHORT) (sload:32 16 SCRATCH_LOAD_SSHORT)
      (load:32 32 SCRATCH_LOAD_DWORD) (load:64 64 SCRATCH_LOAD_DWORDX2)
      (load:96 96 SCRATCH_LOAD_DWORDX3) (load:128 128 SCRATCH_LOAD_DWORDX4))
  (scratch-load {opcode} v {op} {bits})
  (scratch-load {opcode}_SADDR scratch-base {op} {bits}))

(for (data bits opcode)
     ((32 8 SCRATCH_STORE_BYTE) (32 16 SCRATCH_STORE_SHORT) (32 32 SCRATCH_STORE_DWORD)
      (64 64 SCRATCH_STORE_DWORDX2) (96 96 SCRATCH_STORE_DWORDX3) (128 128 SCRATCH_STORE_DWORDX4))
  (scratch-store {opcode} v {data} {bits})
  (scratch-store {opcode}_SADDR scratch-base {data} {bits}))
