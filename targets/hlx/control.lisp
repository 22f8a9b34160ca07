(version 1)

;;; Jumps, and the stack frame in vector memory. Those with `(if 0)` are never selected; the back end emits them.

(for (opcode condition negation bit) ((J2_jumpt ?u "" 0) (J2_jumpf (not ?u) ! 1))
  (scalar {opcode} (operands (?u:1 p) (?i symbol)) "?u, ?i, implicit-def dead $pc" effect (branch {condition} ?i)
    (written "if ({negation}Pu) jump:nt #r15:2" 01011100ii{bit}iiiiiPPi000uuiiiiiii0) (notes (slots 2 3) (role jump))))
(scalar J2_jump (operands (?i symbol)) "?i" effect (branch 1 ?i) (if 0)
  (written "jump #r22:2" 0101100iiiiiiiiiPPiiiiiiiiiiiii0) (notes (slots 2 3) (role jump)))
(scalar J2_jumpr (operands (?s:32 r)) "?s" effect (branch 1 ?s) (if 0)
  (written "jumpr Rs" 01010010100sssssPP00000000000000) (notes (slots 2) (role jump)))

;; No source gives the encodings or the slots of these, nor the number of `vsp`. Each gets a packet of its own.
(for (opcode mnemonic effect) ((V2_vallocframe_imm vallocframe reserve) (V2_vdeallocframe_imm vdeallocframe release))
  (scalar {opcode} (operands (#i:32 any)) "#i" effect (keep #i) (if 0)
    (notes (syntax "{mnemonic}(#u20)") (role {effect}))))
(scalar A2_tfrcrr (operands) "$vsp" r (undef:32) (if 0) (notes (syntax "Rd = vsp") (role frame)))
