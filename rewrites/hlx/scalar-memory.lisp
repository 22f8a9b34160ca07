(version 1)

;;; Scalar loads extend what they read, and every scalar access must be aligned to its size.

(macro (is-plain-scalar bits) (if (= (space ?m) {SCALARS}) (= (size ?m) {bits}) (plain ?m)))

(for (op term bits) ((load (zext:32 (load:16 ?p ?m)) 16) (sload (sext:32 (load:16 ?p ?m)) 16)
                     (load (zext:32 (and (anyext:16 (load:8 ?p ?m)) 0xff)) 8)
                     (sload (sext:32 (sext-inreg (anyext:16 (load:8 ?p ?m)) 8)) 8))
  (legalize extending-load {term} => ({op}:32 ?p ?m) (is-plain-scalar {bits})))
(for (op term) ((load (and (anyext:16 (load:8 ?p ?m)) 0xff)) (sload (sext-inreg (anyext:16 (load:8 ?p ?m)) 8)))
  (legalize byte-to-halfword-load {term} => (lo ({op}:32 ?p ?m)) (is-plain-scalar 8)))

(for (w half bytes) ((16 8 1) (32 16 2) (64 32 4))
  (for misaligned ((if (= (space ?m) {SCALARS}) (= (size ?m) {w}) (<= (align ?m) {bytes}) (not (atomic ?m))))
    (expand misaligned-load (load:{w} ?p ?m)
      => (concat (load:{half} ?p (part ?m 0 {half})) (load:{half} (add ?p {bytes}) (part ?m {bytes} {half})))
      {misaligned})
    (expand misaligned-store (store ?x:{w} ?p ?m)
      => (seq (store (lo ?x) ?p (part ?m 0 {half})) (store (hi ?x) (add ?p {bytes}) (part ?m {bytes} {half})))
      {misaligned})))
