(version 1)

;;; Scalar loads. Their cache does not see vector stores, and they ignore the low two address bits.
;;; They cost far less than vector loads, which wait several times as long and fill VGPRs.

(macro (scalar-loadable m)
  (and (read-only {m}) (plain {m}) (>= (align {m}) 4) (= (space {m}) {GLOBAL} {CONSTANT})))

(immediate scalar-offset #c:64 (if (< #c 0x100000) (= (% #c 4) 0)))

(for (w name) ((32 DWORD) (64 DWORDX2) (when gfx12-plus (96 DWORDX3)) (128 DWORDX4) (256 DWORDX8) (512 DWORDX16))
  (for (suffix guard cost) (((pick (and replayed-loads (not (= {w} 32))) _ec "")
                             (and (= (size ?m) {w}) (scalar-loadable ?m))
                             ;; A wider load needs more registers.
                             (pick (= {w} 32) 16 (pick (= {w} 64) 17 19))))
    (instruction S_LOAD_{name}_IMM (operands (?base:64 s) (#offset:64 scalar-offset) (?m access))
      (result s (load:{w} (add ?base #offset) ?m)) (if {guard})
      (mir "S_LOAD_{name}_IMM{suffix} ?base, #offset, 0") (cost {cost}))
    (tile scalar-load (load:{w} ?p ?m) => (S_LOAD_{name}_IMM ?p 0 ?m) (if {guard}))

    (instruction S_LOAD_{name}_SGPR_IMM (operands (?base:64 s) (?index:32 s) (#offset:64 scalar-offset) (?m access))
      (result s (load:{w} (add (add ?base (concat ?index 0)) #offset) ?m)) (if {guard} (multiple-of ?index 4))
      (mir "S_LOAD_{name}_SGPR_IMM{suffix} ?base, ?index, #offset, 0") (cost {cost}))
    (tile scalar-load-indexed (load:{w} (add ?base (concat ?index 0)) ?m) => (S_LOAD_{name}_SGPR_IMM ?base ?index 0 ?m)
      (if {guard} (multiple-of ?index 4)))))

(when gfx12-plus
  (immediate byte-offset #c:64 (if (< #c 0x800000)))
  (for (op bits name) ((load 8 U8) (sload 8 I8) (load 16 U16) (sload 16 I16))
    (for guard ((and (= (size ?m) {bits}) (read-only ?m) (plain ?m) (>= (align ?m) (/ {bits} 8)) (= (space ?m) {GLOBAL} {CONSTANT})))
      (instruction S_LOAD_{name}_IMM (operands (?base:64 s) (#offset:64 byte-offset) (?m access))
        (result s ({op}:32 (add ?base #offset) ?m)) (if {guard} (or (= {bits} 8) (= (% #offset 2) 0)))
        (mir "S_LOAD_{name}_IMM ?base, #offset, 0") (cost 16))
      (tile scalar-load ({op}:32 ?p ?m) => (S_LOAD_{name}_IMM ?p 0 ?m) (if {guard})))))
