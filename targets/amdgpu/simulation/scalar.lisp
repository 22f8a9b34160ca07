(version 1)

;;; Scalar instructions that only LLVM selects.

(instruction S_MOV_B64_IMM_PSEUDO.any (operands (#c:64 any))
  (result s #c) (mir "S_MOV_B64_IMM_PSEUDO #c") (cost {SALU}))

(for (name op) ((GT_U ult) (GE_U ule) (GT_I slt) (GE_I sle))
  (scalar-compare S_CMP_{name}32 32 ({op} ?b ?a)))
(for (type extend less at-most) ((unless gfx12-plus (I sext slt sle) (U zext ult ule)))
  (for (name term) ((EQ (eq ?a ({extend} ?k))) (LG (ne ?a ({extend} ?k)))
                    (LT ({less} ?a ({extend} ?k))) (LE ({at-most} ?a ({extend} ?k)))
                    (GT ({less} ({extend} ?k) ?a)) (GE ({at-most} ({extend} ?k) ?a)))
    (instruction S_CMPK_{name}_{type}32 (operands (?a:32 s) (?k:16 any)) (result scc {term})
      (mir "S_CMPK_{name}_{type}32 ?a, ?k") (cost {SALU}))))
(when salu-float
  (for (name op) ((GT folt) (GE fole) (NLE fult) (NLT fule))
    (for w (16 32) (scalar-float-compare S_CMP_{name}_F{w} {w} ({op} ?b ?a))))
  (salu-float S_FMAMK_F32 (operands (?a:32 ssrc) (?k:32 any) (?c:32 ssrc)) "?a, ?k, ?c" (fma ?a ?k ?c)))
(for (opcode op) ((S_BITCMP0_B64 eq) (S_BITCMP1_B64 ne))
  (instruction {opcode} (operands (?a:64 ssrc) (?n:32 ssrc)) (result scc ({op} (and (lshr ?a ?n) 1) 0))
    (mir "{opcode} ?a, ?n") (cost {SALU})))

(define FIELD64 (operands (?a:64 ssrc) (?f:32 ssrc)))
(salu-testing S_BFE_U64 {FIELD64} "?a, ?f" (and (lshr ?a ?f) (not (shl -1 (lshr ?f 16)))))
(salu-testing S_BFE_I64 {FIELD64} "?a, ?f"
  (select (eq (and ?f 0x3f0000) 0) 0 (ashr (shl (ashr ?a ?f) (neg (lshr ?f 16))) (neg (lshr ?f 16)))))
(salu S_BFM_B64 {S2} "?a, ?b" (shl:64 (not (shl -1 ?a)) ?b))
(salu-testing S_BCNT0_I32_B32 {S1} "?a" (ctpop (not ?a)))

;; These have a constant of 16 bits.
(define K (operands (#k:16 any)))
(salu S_MOVK_I32 {K} "#k" (sext:32 #k))
(salu S_ADDK_I32 {K} "?a, #k" (add ?a (sext #k)) (operands (?a:32 s)) (result scc (saddo ?a (sext #k))))
(salu S_MULK_I32 {K} "?a, #k" (mul ?a (sext #k)) (operands (?a:32 s)))

(for (opcode term) ((S_BITSET0_B64 (and ?a (not (shl 1 ?n)))) (S_BITSET1_B64 (or ?a (shl 1 ?n))))
  (salu {opcode} (operands (?a:64 s) (?n:32 ssrc)) "?n, ?a" {term}))

(define SCALAR_LOADS
  (for (w name) ((32 DWORD) (64 DWORDX2) (96 DWORDX3) (128 DWORDX4) (256 DWORDX8) (512 DWORDX16)) (load:{w} {w} {name}))
  (when gfx12-plus (load:32 8 U8) (sload:32 8 I8) (load:32 16 U16) (sload:32 16 I16)))

;; Each load with and without `_ec` (early clobber), which keeps its result from overlapping its address.
(for (op bits name) ({SCALAR_LOADS})
  (for suffix ("" _ec)
    (for (mode operands text address)
         ((IMM (operands (#offset:64 any)) "#offset" (add ?base #offset))
          (SGPR (operands (?index:32 s)) "?index" (add ?base (zext ?index)))
          (SGPR_IMM (operands (?index:32 s) (#offset:64 any))
            "?index, #offset" (add (add ?base (zext ?index)) #offset)))
      (instruction S_LOAD_{name}_{mode}{suffix}.any (operands (?base:64 s) (?m access)) {operands}
        (result s ({op} {address} ?m)) (if (= (space ?m) {GLOBAL}) (= (size ?m) {bits}))
        (mir "S_LOAD_{name}_{mode}{suffix} ?base, {text}, 0") (cost {MEMORY})))))
