(version 1)

;;; Scalar loads. Their cache does not see vector stores, and they ignore the low two address bits.
;;; They cost far less than vector loads, which have several times the latency and need VGPRs.

(macro (scalar-loadable m)
  (and (read-only {m}) (plain {m}) (>= (align {m}) 4) (= (space {m}) {GLOBAL} {CONSTANT})))

(immediate scalar-offset #c:64 (if (< #c 0x100000) (= (% #c 4) 0)))

(macro (is-scalar-load bits) (and (= (size ?m) {bits}) (scalar-loadable ?m)))

;; `_ec` (early clobber) keeps the result of a load that may be replayed from overwriting its address.
(define EC (pick replayed-loads _ec ""))

;; A wider load costs more because it needs more registers.
(for (w opcode suffix cost)
     ((32 S_LOAD_DWORD "" 16) (64 S_LOAD_DWORDX2 {EC} 17) (when gfx12-plus (96 S_LOAD_DWORDX3 {EC} 19))
      (128 S_LOAD_DWORDX4 {EC} 19) (256 S_LOAD_DWORDX8 {EC} 19) (512 S_LOAD_DWORDX16 {EC} 19))
  (instruction {opcode}_IMM (operands (?base:64 s) (#offset:64 scalar-offset) (?m access))
    (result s (load:{w} (add ?base #offset) ?m)) (if (is-scalar-load {w}))
    (mir "{opcode}_IMM{suffix} ?base, #offset, 0") (cost {cost}))
  (tile scalar-load (load:{w} ?p ?m) => ({opcode}_IMM ?p 0 ?m) (if (is-scalar-load {w})))
  (table scalar-load.{w} {opcode}_IMM{suffix})

  (instruction {opcode}_SGPR_IMM (operands (?base:64 s) (?index:32 s) (#offset:64 scalar-offset) (?m access))
    (result s (load:{w} (add (add ?base (concat ?index 0)) #offset) ?m))
    (if (is-scalar-load {w}) (multiple-of ?index 4))
    (mir "{opcode}_SGPR_IMM{suffix} ?base, ?index, #offset, 0") (cost {cost}))
  (tile scalar-load-indexed (load:{w} (add ?base (concat ?index 0)) ?m) => ({opcode}_SGPR_IMM ?base ?index 0 ?m)
    (if (is-scalar-load {w}) (multiple-of ?index 4))))

(when gfx12-plus
  (immediate byte-offset #c:64 (if (< #c 0x800000)))
  (for (op bits name) ((load 8 U8) (sload 8 I8) (load 16 U16) (sload 16 I16))
    (for guard ((and (= (size ?m) {bits}) (read-only ?m) (plain ?m) (>= (align ?m) (/ {bits} 8))
                     (= (space ?m) {GLOBAL} {CONSTANT})))
      (instruction S_LOAD_{name}_IMM (operands (?base:64 s) (#offset:64 byte-offset) (?m access))
        (result s ({op}:32 (add ?base #offset) ?m)) (if {guard} (or (= {bits} 8) (= (% #offset 2) 0)))
        (mir "S_LOAD_{name}_IMM ?base, #offset, 0") (cost 16))
      (tile scalar-load ({op}:32 ?p ?m) => (S_LOAD_{name}_IMM ?p 0 ?m) (if {guard})))))
