(version 1)

;;; Logic on booleans, in each location that can hold one; see targets/amdgpu/locations.lisp.

(instruction S_MOV.mask (operands (?x:{WAVE} ssrc)) (result s ?x) (mir "S_MOV_B{WAVE} ?x") (cost {SALU}))
;; llc folds a branch on a constant mask, but not one on a constant 0 or 1, so the latter costs more.
(tile constant-in-sgpr #c:1 => (in sbool (S_MOV_B32 #c)) (cost 4))
(tile constant-mask #c:1 => (in mask (S_MOV_B{WAVE} (- #c))))
(tile no-lanes 0:1 => (in maskz (S_MOV_B{WAVE} 0)))
(tile active-lanes 1:1 => (in maskz (S_MOV.mask exec)))

;; Each row ends in the locations of the result and of the two operands. The result is in `maskz` only if the operation
;; gives 0 for the inactive lanes.
(for (opcode term result first second)
     ((AND (and ?a ?b) mask mask mask) (AND (and ?a ?b) maskz maskz mask)
      (OR (or ?a ?b) mask mask mask) (OR (or ?a ?b) maskz maskz maskz)
      (XOR (xor ?a ?b) mask mask mask) (XOR (xor ?a ?b) maskz maskz maskz)
      (ANDN2 (and ?a (not ?b)) mask mask mask) (ANDN2 (and ?a (not ?b)) maskz maskz mask)
      (ORN2 (or ?a (not ?b)) mask mask mask)
      (NAND (not (and ?a ?b)) mask mask mask) (NOR (not (or ?a ?b)) mask mask mask)
      (XNOR (not (xor ?a ?b)) mask mask mask))
  (tile mask-logic {term} => (in {result} (S_{opcode}_B{WAVE} (in {first} ?a:1) (in {second} ?b)))))
(tile mask-not (not:1 ?a) => (in maskz (S_ANDN2_B{WAVE} exec (in mask ?a))))

;; On operands that are 0 or 1 these give 0 or 1, and leave the same boolean in SCC.
(for (opcode term) ((AND (and ?a ?b)) (OR (or ?a ?b)) (XOR (xor ?a ?b)) (ANDN2 (and ?a (not ?b))))
  (for result (sbool scc)
    (tile scalar-logic {term} => (in {result} (S_{opcode}_B32 (in sbool ?a:1) (in sbool ?b))))))
(for (opcode op) ((V_AND_B32 and) (V_OR_B32 or) (V_XOR_B32 xor))
  (tile vector-logic ({op} ?a ?b) => (in vbool ({opcode} (in vbool ?a:1) (in vbool ?b)))))
(tile scalar-not (not:1 ?a) => (in sbool (S_XOR_B32 (in sbool ?a) 1)))
(tile scalar-not (not:1 ?a) => (S_CMP_EQ_U32 (in sbool ?a) 0))
(tile scalar-and-of-flag (and ?a ?b) => (in sbool (S_CSELECT_B32 (in sbool ?a) 0 ?b)))
(tile scalar-or-of-flag (or ?a ?b) => (in sbool (S_CSELECT_B32 1 (in sbool ?a) ?b)))

(for (word bit) ((s sbool) (v vbool))
  (tile boolean-as-word (select:32 ?c 1 0) => (in {word} (in {bit} ?c)))
  (tile word-as-boolean (ne ?x:32 0) => (in {bit} (in {word} ?x)) (if (fits-unsigned ?x 1))))

(for (opcode op) ((S_BITCMP0_B32 eq) (S_BITCMP1_B32 ne))
  (tile test-one-bit ({op} (and:32 ?x #bit) 0) => ({opcode} ?x (log2 #bit)) (if (power-of-2 #bit))))

;; These set SCC if their result is not 0, so x == 0 as not (x != 0) needs no comparison.
(for op (and or xor)
  (rule zero-by-flag (eq (as ?x ({op}:w ?a ?b)) 0) => (not (ne ?x 0)) (if (uniform ?x) (= w 32 64))))
