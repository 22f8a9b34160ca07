(version 1)

;;; The same operation on both halves of a register is one packed operation. Its operands are pairs in
;;; turn, so this climbs up whole chains.

(for op (add sub mul smin smax umin umax)
  (rule pack-{op} (concat ({op}:16 ?a ?b) ({op}:16 ?c ?d)) => (packed.{op} (concat ?a ?c) (concat ?b ?d))))
(for (op packed) ((amdgcn.fmin fmin) (amdgcn.fmax fmax))
  (rule pack-{packed} (concat ({op}:16 ?a ?b) ({op}:16 ?c ?d)) => (packed.{packed} (concat ?a ?c) (concat ?b ?d))))

(for w (16 (when packed-f32 32))
  (for op (fadd fmul)
    (rule pack-{op} (concat ({op}:{w} ?a ?b) ({op}:{w} ?c ?d)) => (packed.{op} (concat ?a ?c) (concat ?b ?d))))
  (rule pack-fma (concat (fma:{w} ?a ?b ?c) (fma:{w} ?d ?e ?f)) => (packed.fma (concat ?a ?d) (concat ?b ?e) (concat ?c ?f))))
(rule pack-fcanonicalize (concat (fcanonicalize:16 ?a) (fcanonicalize:16 ?b)) => (packed.fmul (concat ?a ?b) 0x3c003c00))

;; Bits do not care where the halves meet.
(for op (and or xor)
  (rule pack-{op} (concat ({op}:16 ?a ?b) ({op}:16 ?c ?d)) => ({op} (concat ?a ?c) (concat ?b ?d))))
(rule pack-select (concat (select:16 ?if ?a ?b) (select:16 ?if ?c ?d)) => (select ?if (concat ?a ?c) (concat ?b ?d)))
