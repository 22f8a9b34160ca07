(version 1)

;;; The scalar instructions on 64-bit integers, each in a pair of registers.

(define TWO_PAIRS (operands (?s:64 rr) (?t:64 rr)))

(xtype A2_addp {TWO_PAIRS} "?s, ?t" rr (add ?s ?t)
  (written "Rdd = add(Rss,Rtt)" 11010011000ssss0PP0tttt0111dddd0))
(xtype A2_subp {TWO_PAIRS} "?s, ?t" rr (sub ?s ?t)
  (written "Rdd = sub(Rss,Rtt)" 11010011001tttt0PP0ssss0111dddd0))
(xtype A2_sxtw (operands (?s:32 r)) "?s" rr (sext:64 ?s)
  (written "Rdd = sxtw(Rs)" 10000100010sssssPP000000000dddd0))
(xtype S5_popcountp (operands (?s:64 rr)) "?s" r (count-ones ?s)
  {SLOT_3} (written "Rd = popcount(Rss)" 10001000011ssss0PP000000011ddddd))

(for (name op by-register constant-code register-code)
     ((asr ashr (shift.s ?s (sext-inreg ?t 7)) 00 00) (lsr lshr (shift.u ?s (sext-inreg ?t 7)) 01 01)
      (asl shl (shift.s ?s (neg (sext-inreg ?t 7))) 10 10))
  (xtype S2_{name}_i_p (operands (?s:64 rr) (#i:32 u6)) "?s, #i" rr ({op} ?s #i)
    (written "Rdd = {name}(Rss,#u6)" 10000000000ssss0PPiiiiii0{constant-code}dddd0))
  (xtype S2_{name}_r_p (operands (?s:64 rr) (?t:16 r)) "?s, ?t" rr {by-register}
    (written "Rdd = {name}(Rss,Rt)" 11000011100ssss0PP0ttttt{register-code}0dddd0)))

(for (signs mnemonic extend bit) ((ss mpy sext 0) (uu mpyu zext 1))
  (xtype M2_dpmpy{signs}_s0 (operands (?s:32 r) (?t:32 r)) "?s, ?t" rr (mul ({extend}:64 ?s) ({extend} ?t))
    {SLOT_3} (written "Rdd = {mnemonic}(Rs,Rt)" 111001010{bit}0sssssPP0ttttt000dddd0))
  (xtype M2_dpmpy{signs}_acc_s0 (operands (?x:64 rr) (?s:32 r) (?t:32 r)) "?x, ?s, ?t"
    rr (add ?x (mul ({extend}:64 ?s) ({extend} ?t))) (cost 3)
    {SLOT_3} (written "Rxx += {mnemonic}(Rs,Rt)" 111001110{bit}0sssssPP0ttttt000xxxx0)))

(for (test meaning code) ((eq (eq ?s ?t) 00) (gt (slt ?t ?s) 01) (gtu (ult ?t ?s) 10))
  (xtype C2_cmp{test}p {TWO_PAIRS} "?s, ?t" p {meaning}
    (written "Pd = cmp.{test}(Rss,Rtt)" 11010010100ssss0PP0tttt0{code}0000dd)))
