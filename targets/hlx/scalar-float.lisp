(version 1)

;;; The scalar instructions on `float` and `double`. They keep denormals, and round to the nearest.

(for (name op single double)
     ((add fadd (000 000) 000) (sub fsub (000 001) 100) (min fminnum (100 001) 110) (max fmaxnum (100 000) 001))
  (for (high low) ({single})
    (xtype F2_sf{name} (operands (?s:32 r) (?t:32 r)) "?s, ?t" r ({op} ?s ?t) (when (= {name} min max) {SLOT_3})
      (written "Rd = sf{name}(Rs,Rt)" 11101011{high}sssssPP0ttttt{low}ddddd)))
  (xtype F2_df{name} {TWO_PAIRS} "?s, ?t" rr ({op} ?s ?t) (when (= {name} min max) {SLOT_3})
    (written "Rdd = df{name}(Rss,Rtt)" 11101000{double}ssss0PP0tttt0011dddd0)))
(xtype F2_sfmpy (operands (?s:32 r) (?t:32 r)) "?s, ?t" r (fmul ?s ?t)
  (written "Rd = sfmpy(Rs,Rt)" 11101011010sssssPP0ttttt000ddddd))
(xtype F2_sffma {X_S_T} "?x, ?s, ?t" r (fma ?s ?t ?x)
  (written "Rx += sfmpy(Rs,Rt)" 11101111000sssssPP0ttttt100xxxxx))

(for (test meaning single double)
     ((eq (foeq ?s ?t) 011 00) (gt (folt ?t ?s) 100 01) (ge (fole ?t ?s) 000 10) (uo (funo ?s ?t) 001 11))
  (xtype F2_sfcmp{test} (operands (?s:32 r) (?t:32 r)) "?s, ?t" p {meaning}
    (written "Pd = sfcmp.{test}(Rs,Rt)" 11000111111sssssPP0ttttt{single}000dd))
  (xtype F2_dfcmp{test} {TWO_PAIRS} "?s, ?t" p {meaning}
    (written "Pd = dfcmp.{test}(Rss,Rtt)" 11010010111ssss0PP0tttt00{double}000dd)))

;; A conversion to an integer saturates, and gives all ones for a NaN.
(for (sign saturating) ((s fptosi.sat) (u fptoui.sat))
  (operator chop.{sign} (a) b)
  (meaning chop.{sign} (chop.{sign}:w ?x) => (select (funo ?x ?x) -1 ({saturating}:w ?x))))

(macro (convert name from source-bank source to bank result op mode encoding)
  (xtype F2_conv_{name} (operands (?s:{from} {source-bank})) "?s" {bank} ({op}:{to} ?s)
    (written "{result} = convert_{name}({source}){mode}" {encoding})))
(for (name op mode high low) ((w2sf sitofp "" 010 0) (uw2sf uitofp "" 001 0)
                              (sf2w chop.s :chop 100 1) (sf2uw chop.u :chop 011 1))
  (convert {name} 32 r Rs 32 r Rd {op} {mode} 10001011{high}sssssPP00000000{low}ddddd))
(for (name op mode code) ((sf2df fpext "" 000) (w2df sitofp "" 010) (uw2df uitofp "" 001)
                          (sf2d chop.s :chop 110) (sf2ud chop.u :chop 101))
  (convert {name} 32 r Rs 64 rr Rdd {op} {mode} 10000100100sssssPP000000{code}dddd0))
(for (name op mode code) ((df2sf fptrunc "" 000) (d2sf sitofp "" 010) (ud2sf uitofp "" 001)
                          (df2w chop.s :chop 111) (df2uw chop.u :chop 101))
  (convert {name} 64 rr Rss 32 r Rd {op} {mode} 10001000{code}ssss0PP000000001ddddd))
(for (name op mode code) ((d2df sitofp "" 011) (ud2df uitofp "" 010) (df2d chop.s :chop 110) (df2ud chop.u :chop 111))
  (convert {name} 64 rr Rss 64 rr Rdd {op} {mode} 10000000111ssss0PP000000{code}dddd0))
