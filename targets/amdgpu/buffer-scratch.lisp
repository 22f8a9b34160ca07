(version 1)

;;; Scratch memory, as a buffer that interleaves the lanes' words. So no access is wider than a word.
;;; The last operand tells llc that the buffer is swizzled, or it would merge neighbours into wider ones.
;;; src/arch/amdgpu/lowering/registers.rs defines %scratch.

(immediate scratch-offset #c:32 (if (<= #c 4095)))
(operand scratch-base (?x "?x" v) ((frame ?x) "?x" symbol))

;; As with the other instructions for scratch, the base must not be negative.
(macro (scratch name op data bits place)
  (for (guard x) (((and (= (space ?m) {SCRATCH}) (= (size ?m) {bits})) (pick (= {data} none) "" "?x, ")))
    (valu-named BUFFER_{name} BUFFER_{name}_OFFEN
      (operands (?p:32 scratch-base) (#offset:32 scratch-offset) (?m access) (with-data {data} (?x:{data} v)))
      "{x}?p, %scratch, 0, #offset, 0, 1" (cost {MEMORY})
      (result {place} (accessing itself {op} {data} (add ?p #offset))) (if {guard} (or (= #offset 0) (>= (smin ?p) 0))))
    (unless simulation
      (valu-named BUFFER_{name}.inside BUFFER_{name}_OFFEN
        (operands (?p:32 scratch-base) (#offset:32 scratch-offset) (?m access) (with-data {data} (?x:{data} v)))
        "{x}?p, %scratch, 0, #offset, 0, 1" (cost {MEMORY})
        (result {place} (accessing itself {op} {data} (amdgcn.inside ?p #offset))) (if {guard})))
    (tile scratch-address (accessing itself {op} {data} ?p) => (BUFFER_{name} ?p 0 ?m (with-data {data} ?x)) (if {guard}))))

(for (op bits name lds-name) ({NARROW_LOADS}) (scratch LOAD_{name} {op} none {bits} v))
(for (data bits name) ({NARROW_STORES}) (scratch STORE_{name} store {data} {bits} effect))
