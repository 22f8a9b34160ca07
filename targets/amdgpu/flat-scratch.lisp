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

(macro (scratch-write opcode base op data bits)
  (instruction {opcode} (operands (?p:32 {base}) (#offset:32 scratch-offset) (?m access) (?x:{data} v))
    (result effect ({op} ?x:{data} (add ?p #offset) ?m)) (if (is-scratch {bits}) {OFFSET_FOLDS})
    (mir "{opcode} ?x, ?p, #offset, 0, implicit $exec, implicit $flat_scr") (cost {MEMORY}))
  (unless simulation
    (instruction {opcode}.inside (operands (?p:32 {base}) (#offset:32 scratch-offset) (?m access) (?x:{data} v))
      (result effect ({op} ?x:{data} (amdgcn.inside ?p #offset) ?m)) (if (is-scratch {bits}))
      (mir "{opcode} ?x, ?p, #offset, 0, implicit $exec, implicit $flat_scr") (cost {MEMORY})))
  (tile scratch-address ({op} ?x:{data} ?p ?m) => ({opcode} ?p 0 ?m ?x) (if (is-scratch {bits}))))

(for (op bits opcode)
     ((load:32 8 SCRATCH_LOAD_UBYTE) (sload:32 8 SCRATCH_LOAD_SBYTE)
      (load:32 16 SCRATCH_LOAD_USHORT) (sload:32 16 SCRATCH_LOAD_SSHORT)
      (load:32 32 SCRATCH_LOAD_DWORD) (load:64 64 SCRATCH_LOAD_DWORDX2)
      (load:96 96 SCRATCH_LOAD_DWORDX3) (load:128 128 SCRATCH_LOAD_DWORDX4))
  (scratch-load {opcode} v {op} {bits})
  (scratch-load {opcode}_SADDR scratch-base {op} {bits}))

(for (data op bits name)
     ((32 store 8 BYTE) (32 store 16 SHORT) (32 store 32 DWORD)
      (64 store 64 DWORDX2) (96 store 96 DWORDX3) (128 store 128 DWORDX4)
      (unless simulation (32 store-high-half 8 BYTE_D16_HI) (32 store-high-half 16 SHORT_D16_HI)))
  (scratch-write SCRATCH_STORE_{name} v {op} {data} {bits})
  (scratch-write SCRATCH_STORE_{name}_SADDR scratch-base {op} {data} {bits}))
