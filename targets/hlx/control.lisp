(version 1)

;;; Jumps, calls, hardware loops and stack frames. Those with `(if 0)` are never selected; the back end emits them.

;; `:t` and `:nt` say whether the jump is likely to be taken.
(for (sense condition negation bit) ((t ?u "" 0) (f (not ?u) ! 1))
  (for (new dot new-bit) (("" "" 0) (new .new 1))
    (for (likely hint hint-bit) (("" nt 0) (pt t 1))
      (scalar J2_jump{sense}{new}{likely} (operands (?u:1 p) (?i symbol)) "?u, ?i, implicit-def dead $pc"
        effect (branch {condition} ?i) (if (= {new-bit} 0) (= {hint-bit} 0))
        (notes (slots 2 3) (role jump) (new J2_jump{sense}new{likely}))
        (written "if ({negation}Pu{dot}) jump:{hint} #r15:2" 01011100ii{bit}iiiiiPPi{hint-bit}{new-bit}0uuiiiiiii0)))
    (scalar J2_jumpr{sense}{new} (operands (?u:1 p) (?s:32 r)) "?u, ?s" effect (branch {condition} ?s) (if 0)
      (notes (slots 2) (role jump) (new J2_jumpr{sense}new))
      (written "if ({negation}Pu{dot}) jumpr:nt Rs" 0101001101{bit}sssssPP00{new-bit}0uu00000000))))
(scalar J2_jump (operands (?i symbol)) "?i" effect (branch 1 ?i) (if 0)
  (written "jump #r22:2" 0101100iiiiiiiiiPPiiiiiiiiiiiii0) (notes (slots 2 3) (role jump)))
(scalar J2_jumpr (operands (?s:32 r)) "?s" effect (branch 1 ?s) (if 0)
  (written "jumpr Rs" 01010010100sssssPP00000000000000) (notes (slots 2) (role jump)))

;; A call takes effect after the rest of its packet, and leaves the address of the next one in r31.
(scalar J2_call (operands (?i symbol)) "?i" effect (branch 1 ?i) (if 0) {SLOT_3}
  (written "call #r22:2" 0101101iiiiiiiiiPPiiiiiiiiiiiii0) (notes (slots 2 3) (role call) (writes 31)))
(scalar J2_callr (operands (?s:32 r)) "?s" effect (branch 1 ?s) (if 0)
  (written "callr Rs" 01010000101sssssPP00000000000000) (notes (slots 2) (role call) (writes 31)))

;; These set the start and the count of a hardware loop. A packet that is marked as the end of that loop goes back to
;; the start if the count is above 1, and takes 1 from it.
(for level (0 1)
  (scalar J2_loop{level}r (operands (?i symbol) (?s:32 r)) "?i, ?s" effect (keep ?s) (if 0)
    (written "loop{level}(#r7:2,Rs)" 0110000000{level}sssssPP0iiiii000ii000) (notes (slots 3) (role loop {level})))
  (scalar J2_loop{level}i (operands (?i symbol) (#j:32 any)) "?i, #j" effect (keep #j) (if 0)
    (written "loop{level}(#r7:2,#U10)" 0110100100{level}jjjjjPP0iiiiijjjii0jj) (notes (slots 3) (role loop {level}))))
(scalar A2_nop (operands) "" effect (keep 0:32) (if 0)
  (written "nop" 0111111100000000PP00000000000000) (notes (slots 0 1 2 3) (role nothing)))

;; The first pushes r31 and r30, points r30 at them, and takes so many more bytes. The second undoes that, and returns.
(scalar S2_allocframe (operands (#i:32 any)) "#i" effect (keep #i) (if 0)
  (written "allocframe(#u11:3)" 1010000010011101PP000iiiiiiiiiii)
  (notes (slots 0) (role enter) (reads 29 30 31) (writes 29 30)))
(scalar L4_return (operands) "" effect (keep 0:32) (if 0)
  (written "dealloc_return" 1001011000011110PP00000000011110)
  (notes (slots 0) (role leave) (reads 30) (writes 29 30 31)))

;; The frame in vector memory. No source gives the encodings or the slots of these, nor the number of `vsp`, so each
;; gets a packet of its own.
(for (opcode mnemonic effect) ((V2_vallocframe_imm vallocframe reserve) (V2_vdeallocframe_imm vdeallocframe release))
  (scalar {opcode} (operands (#i:32 any)) "#i" effect (keep #i) (if 0)
    (notes (syntax "{mnemonic}(#u20)") (role {effect}))))
(scalar A2_tfrcrr (operands) "$vsp" r (undef:32) (if 0) (notes (syntax "Rd = vsp") (role frame)))
