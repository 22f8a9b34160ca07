(version 1)

;;; Scalar instructions that do two operations. One that overwrites an operand may need a copy first, and costs more.

(macro (accumulate opcode inputs text meaning syntax encoding)
  (xtype {opcode} {inputs} {text} r {meaning} (cost 3) {SLOT_3} (written {syntax} {encoding})))
(define X_S_T (operands (?x:32 r) (?s:32 r) (?t:32 r)))

(xtype S2_addasl_rrri (operands (?s:32 r) (?t:32 r) (#i:32 u3)) "?s, ?t, #i" r (add ?s (shl ?t #i))
  {SLOT_3} (written "Rd = addasl(Rs,Rt,#u3)" 11000100000tttttPP0sssssiiiddddd))
(for (shift op shift-code) ((asr ashr 00) (lsr lshr 01) (asl shl 10))
  (for (name sign combine high low) ((acc + add 000 1) (nac - sub 000 0) (and & and 010 0) (or | or 010 1))
    (accumulate S2_{shift}_i_r_{name} (operands (?x:32 r) (?s:32 r) (#i:32 u5)) "?x, ?s, #i" ({combine} ?x ({op} ?s #i))
      "Rx {sign}= {shift}(Rs,#u5)" 10001110{high}sssssPP0iiiii{low}{shift-code}xxxxx)))
(for (shift op code) ((lsr lshr 01) (asl shl 10))
  (accumulate S2_{shift}_i_r_xacc (operands (?x:32 r) (?s:32 r) (#i:32 u5)) "?x, ?s, #i" (xor ?x ({op} ?s #i))
    "Rx ^= {shift}(Rs,#u5)" 10001110100sssssPP0iiiii0{code}xxxxx))

(accumulate M2_acci {X_S_T} "?x, ?s, ?t" (add ?x (add ?s ?t)) "Rx += add(Rs,Rt)" 11101111000sssssPP0ttttt001xxxxx)
(accumulate M2_xor_xacc {X_S_T} "?x, ?s, ?t" (xor ?x (xor ?s ?t)) "Rx ^= xor(Rs,Rt)" 11101111100sssssPP0ttttt011xxxxx)
(xtype S4_addaddi (operands (?s:32 r) (?u:32 r) (#i:32 s6)) "?s, ?u, #i" r (add (add ?s ?u) #i) (cost 3)
  {SLOT_3} (written "Rd = add(Rs,add(Ru,#s6))" 110110110iisssssPPidddddiiiuuuuu))

;;; Products.

(xtype M2_mpysip (operands (?s:32 r) (#i:32 u8)) "?s, #i" r (mul ?s #i)
  {SLOT_3} (written "Rd = +mpyi(Rs,#u8)" 11100000000sssssPP0iiiiiiiiddddd))
(for (by-register by-constant sign op bit) ((M2_maci M2_macsip + add 0) (M2_mnaci M2_macsin - sub 1))
  (accumulate {by-register} {X_S_T} "?x, ?s, ?t" ({op} ?x (mul ?s ?t))
    "Rx {sign}= mpyi(Rs,Rt)" 11101111{bit}00sssssPP0ttttt000xxxxx)
  (accumulate {by-constant} (operands (?x:32 r) (?s:32 r) (#i:32 u8)) "?x, ?s, #i" ({op} ?x (mul ?s #i))
    "Rx {sign}= mpyi(Rs,#u8)" 11100001{bit}00sssssPP0iiiiiiiixxxxx))
(xtype M4_mpyrr_addi (operands (#i:32 any) (?s:32 r) (?t:32 r)) "#i, ?s, ?t" r (add (mul ?s ?t) #i)
  (cost 3) {EXTENDABLE} {SLOT_3} (written "Rd = add(#u6,mpyi(Rs,Rt))" 110101110iisssssPPitttttiiiddddd))
(xtype M4_mpyri_addi (operands (#i:32 any) (?s:32 r) (#j:32 u6)) "#i, ?s, #j" r (add (mul ?s #j) #i)
  (cost 3) {EXTENDABLE} {SLOT_3} (written "Rd = add(#u6,mpyi(Rs,#U6))" 11011000jiisssssPPidddddiiijjjjj))
(xtype M2_mpy_ll_s0 (operands (?s:16 r) (?t:16 r)) "?s, ?t" r (smul.wide ?s ?t)
  {SLOT_3} (written "Rd = mpy(Rs.l,Rt.l)" 11101100000sssssPP0ttttt000ddddd))
(accumulate M2_mpy_acc_ll_s0 (operands (?x:32 r) (?s:16 r) (?t:16 r)) "?x, ?s, ?t" (add ?x (smul.wide ?s ?t))
  "Rx += mpy(Rs.l,Rt.l)" 11101110000sssssPP0ttttt000xxxxx)
