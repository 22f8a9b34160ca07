(version 1)

;;; Moves, constants, and the parts of register tuples.

(immediate any #c)
(operand constant (?x "?x" inline literal))
(operand constant16 (?x "0, ?x" small literal))

;; llc folds a move of an inline double into an instruction on a pair of floats, which then reads other bits: the pair
;; (0, 2.0) becomes (0, 0). It leaves a constant alone that is built from its words.
(define NO_INLINE_DOUBLE (when (and packed-f32 (not simulation)) (if (not (inline-double #c)))))

(salu S_MOV_B32 (operands (#c:32 constant)) "#c" #c)
(salu S_MOV_B64 (operands (#c:64 constant)) "#c" #c {NO_INLINE_DOUBLE})
(valu-named V_MOV_B32 V_MOV_B32_e32 (operands (#c:32 constant)) "#c" (result v #c))

;; Not S_MOV_B64_IMM_PSEUDO: llc 22 takes its value for an inline constant and folds it into V_FMAC_F64,
;; and can turn a negative one into an S_MOV_B64 that zero-extends.
(instruction S_MOV_B32.twice (operands (#low:32 any) (#high:32 any)) (temporaries ?first ?second)
  (result s (concat #low #high)) (cost 32)
  (mir "?first:{SGPR32} = S_MOV_B32 #low" "?second:{SGPR32} = S_MOV_B32 #high"
       "REG_SEQUENCE ?first, %subreg.sub0, ?second, %subreg.sub1"))
(tile scalar-constant-64 #c:64 => (S_MOV_B32.twice #c (>> #c 32)))
(valu-named V_MOV_B64_PSEUDO V_MOV_B64_PSEUDO (operands (#c:64 any)) "#c" (result v #c) (cost 38)
  {NO_INLINE_DOUBLE})
(when mov-b64
  (valu-named V_MOV_B64 V_MOV_B64_PSEUDO (operands (#c:64 constant)) "#c" (result v #c) {NO_INLINE_DOUBLE}))

(tile scalar-constant-16 #c:16 => (in s (S_MOV_B32 (signed #c))))
(tile vector-constant-16 #c:16 => (in v (V_MOV_B32 (signed #c))))

;; `implicit $exec` stops llc from propagating the copy. That would be wrong for a use after a divergent loop: the SGPR
;; then holds the value of the last iteration, not of the one in which the lane left.
(for (w cost) ((32 16) (64 (pick mov-b64 18 32)) (96 48) (128 64) (256 128) (512 256))
  (instruction COPY_TO_VGPR{w} (operands (?x:{w} s)) (result v ?x) (mir "COPY ?x, implicit $exec") (cost {cost})))

;; A bit offset, which MIR writes as the subregister index that starts there.
(immediate subregister32 #c:32 (if (= (% #c 32) 0))
  (spelt (for (at n) ((0 0) (32 1) (64 2) (96 3) (128 4) (160 5) (192 6) (224 7) (256 8) (288 9) (320 10)
                      (352 11) (384 12) (416 13) (448 14) (480 15) (512 16) (544 17) (576 18) (608 19) (640 20) (672 21)
                      (704 22) (736 23) (768 24) (800 25) (832 26) (864 27) (896 28) (928 29) (960 30) (992 31))
           ({at} sub{n}))))
(immediate subregister64 #c:32 (if (= (% #c 64) 0))
  (spelt (0 sub0_sub1) (64 sub2_sub3) (128 sub4_sub5) (192 sub6_sub7)
         (256 sub8_sub9) (320 sub10_sub11) (384 sub12_sub13) (448 sub14_sub15)
         (512 sub16_sub17) (576 sub18_sub19) (640 sub20_sub21) (704 sub22_sub23)
         (768 sub24_sub25) (832 sub26_sub27) (896 sub28_sub29) (960 sub30_sub31)))
(immediate subregister128 #c:32 (if (= (% #c 128) 0))
  (spelt (0 sub0_sub1_sub2_sub3) (128 sub4_sub5_sub6_sub7)
         (256 sub8_sub9_sub10_sub11) (384 sub12_sub13_sub14_sub15)
         (512 sub16_sub17_sub18_sub19) (640 sub20_sub21_sub22_sub23)
         (768 sub24_sub25_sub26_sub27) (896 sub28_sub29_sub30_sub31)))

(operand joined-s (?x "?x" s))
(operand joined-v (?x "?x" v (move-cost 10)))
(when sums-in-agprs (operand joined-a (?x "?x" a)))

(for bank (s v (when sums-in-agprs a))
  (for w (32 64 128)
    (instruction PART{w}.{bank} (operands (?x {bank}) (#at subregister{w}))
      (result {bank} (extract:{w} ?x #at)) (mir "COPY ?x.#at") (cost 0) (if (> (width ?x) {w}))))

  (for (low high low-part high-part)
       ((32 32 sub0 sub1) (unless (= {bank} a) (64 32 sub0_sub1 sub2)) (64 64 sub0_sub1 sub2_sub3)
        (128 128 sub0_sub1_sub2_sub3 sub4_sub5_sub6_sub7)
        (256 256 sub0_sub1_sub2_sub3_sub4_sub5_sub6_sub7 sub8_sub9_sub10_sub11_sub12_sub13_sub14_sub15))
    (instruction JOIN{low}+{high}.{bank} (operands (?a:{low} joined-{bank}) (?b:{high} joined-{bank}))
      (result {bank} (concat ?a ?b)) (cost {JOIN})
      (mir "REG_SEQUENCE ?a, %subreg.{low-part}, ?b, %subreg.{high-part}"))))

(for bank (s v)
  (for (w low high) ((96 64 32) (128 64 64))
    (tile constant-in-parts #c:{w} => (JOIN{low}+{high}.{bank} #c (>> #c {low})) (cost 4)))

  (instruction IMPLICIT_DEF.{bank} (result {bank} (undef)) (mir "IMPLICIT_DEF") (cost 0))

  ;; The high bits of a narrow value's register are unspecified, so these need no instruction.
  (tile truncate (trunc:16 ?x:32) => (in {bank} (in {bank} ?x)))
  (tile any-extend (anyext:32 ?x:16) => (in {bank} (in {bank} ?x))))

(for bank ((when packed-f32 s v))
  (instruction IN_LOW_WORD.{bank} (operands (?x:32 {bank}))
    (result {bank}-low ?x) (mir "REG_SEQUENCE ?x, %subreg.sub0") (cost (pick (= {bank} s) 0 3))))

(for bank (s v sbool mask)
  (tile freeze (freeze ?x) => (in {bank} (in {bank} ?x))))
(tile undefined-boolean (undef:1) => (in mask (IMPLICIT_DEF.s)))
;; Users of `sbool` rely on 0 or 1, even for an undefined value.
(tile undefined-boolean (undef:1) => (in sbool (S_MOV_B32 0)))

(when true16
  (valu-named V_MOV_B16 V_MOV_B16_t16_e64 (operands (?x:16 isrc16)) "?x, 0" (result either-half ?x))
  (tile half-constant #c:16 => (V_MOV_B16 (in constant16 #c:16)))
  (instruction LOW_HALF (operands (?x:32 v)) (result h (lo ?x)) (mir "COPY ?x.lo16") (cost 0))
  ;; Not for a uniform value: llc would propagate its SGPR into this copy, and cannot lower a copy of an SGPR's hi16.
  (instruction HIGH_HALF (operands (?x:32 v)) (result h (hi ?x)) (mir "COPY ?x.hi16") (cost 1) (if (not (uniform ?x))))
  (instruction IN_LOW_HALF (operands (?x:16 either-half)) (result v ?x) (mir "REG_SEQUENCE ?x, %subreg.lo16") (cost 3))
  (instruction MOVED_HALF (operands (?x:16 h)) (result either-half ?x) (mir "COPY ?x") (cost {VALU}))
  (operand low-half (?x "?x" either-half) (?x "?x.lo16" v (cost 2)))
  (instruction JOIN16+16 (operands (?a:16 low-half) (?b:16 either-half)) (result v (concat ?a ?b)) (cost {JOIN})
    (mir "REG_SEQUENCE ?a, %subreg.lo16, ?b, %subreg.hi16"))
  (instruction IMPLICIT_DEF.h (result either-half (undef:16)) (mir "IMPLICIT_DEF") (cost 0)))

;;; Addresses of symbols.

(salu SI_PC_ADD_REL_OFFSET (operands (?global symbol))
  "target-flags(amdgpu-rel32-lo) ?global, target-flags(amdgpu-rel32-hi) ?global"
  (address:64 ?global) (clobbers scc) (cost 47))
(instruction FRAME.s (operands (?object symbol)) (result s (frame:32 ?object)) (mir "S_MOV_B32 ?object") (cost {SALU}))
(valu-named FRAME.v V_MOV_B32_e32 (operands (?object symbol)) "?object" (result v (frame:32 ?object)))
