(version 1)

;;; The two registers of a pair, called its planes. Reading one and joining two have a cost, since the back end needs a
;;; copy to store a plane, and may need one to join them.

(for (whole half w low high) ((ll l 32 vsub_lo vsub_hi) (quad ll 64 wsub_lo wsub_hi) (rr r 64 isub_lo isub_hi))
  (for (part index) ((lo {low}) (hi {high}))
    (instruction {part}.{whole} (operands (?x:{w} {whole}))
      (result {half} ({part} ?x)) (mir "COPY ?x.{index}") (cost 1)))
  (for bits ((pick (= {w} 32) 16 32))
    (instruction JOIN.{whole} (operands (?a:{bits} {half}) (?b:{bits} {half})) (result {whole} (concat ?a ?b)) (cost 8)
      (mir "REG_SEQUENCE ?a, %subreg.{low}, ?b, %subreg.{high}"))))

(instruction IN_LOW_PLANE (operands (?x:16 l))
  (result ll (anyext:32 ?x)) (mir "REG_SEQUENCE ?x, %subreg.vsub_lo") (cost 2))
(tile any-high-plane (anyext:32 (lo ?x:32)) => (in ll (in ll ?x)))

;; The high bits of a narrow value's register are unspecified, so these need no instruction.
(for (bank wide narrow) ((l 16 8) (r 16 8) (r 32 16))
  (tile truncate (trunc:{narrow} ?x:{wide}) => (in {bank} (in {bank} ?x)))
  (tile any-extend (anyext:{wide} ?x:{narrow}) => (in {bank} (in {bank} ?x))))

(for bank (l ll quad sign r rr)
  (instruction IMPLICIT_DEF.{bank} (result {bank} (undef)) (mir "IMPLICIT_DEF") (cost 0)))
(for bank (l ll quad mask r rr p)
  (tile freeze (freeze ?x) => (in {bank} (in {bank} ?x))))

;;; Constants and splats.

(for w (8 16)
  (tile narrow-constant #c:{w} => (in r (A2_tfrsi (signed #c)))))
(tile long-constant #c:64 => (A2_combinew (>> #c 32) #c))

(copy splat ?x:16 => (LX_assign_r ?x))
(copy splat ?x:8 => (in l (LX_assign_r (in r ?x))))
(copy splat ?x:32 => (LX_assign_rw ?x))
