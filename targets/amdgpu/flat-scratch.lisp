(version 1)

;;; Scratch memory, by instructions of its own.

(immediate scratch-offset #c:32 (if (< #c {REACH})))
(operand scratch-base (?x "?x" s) ((frame ?x) "?x" symbol))

;; The base is checked by itself, so it must not be negative.
(macro (scratch name op data bits place)
  (for (guard x) (((and (= (space ?m) {SCRATCH}) (= (size ?m) {bits})) (pick (= {data} none) "" "?x, ")))
    (for (mode base) (("" v) (_SADDR scratch-base))
      (instruction SCRATCH_{name}{mode}
        (operands (?p:32 {base}) (#offset:32 scratch-offset) (?m access) (with-data {data} (?x:{data} v)))
        (result {place} (accessing itself {op} {data} (add ?p #offset))) (cost {MEMORY})
        (if {guard} (or (= #offset 0) (>= (smin ?p) 0)))
        (mir "SCRATCH_{name}{mode} {x}?p, #offset, 0, implicit $exec, implicit $flat_scr"))
      (unless simulation
        (instruction SCRATCH_{name}{mode}.inside
          (operands (?p:32 {base}) (#offset:32 scratch-offset) (?m access) (with-data {data} (?x:{data} v)))
          (result {place} (accessing itself {op} {data} (amdgcn.inside ?p #offset))) (cost {MEMORY}) (if {guard})
          (mir "SCRATCH_{name}{mode} {x}?p, #offset, 0, implicit $exec, implicit $flat_scr")))
      (tile scratch-address (accessing itself {op} {data} ?p)
        => (SCRATCH_{name}{mode} ?p 0 ?m (with-data {data} ?x)) (if {guard})))))

(for (op bits name lds-name) ({LOADS}) (scratch LOAD_{name} {op} none {bits} v))
(for (data bits name) ({STORES}) (scratch STORE_{name} store {data} {bits} effect))
