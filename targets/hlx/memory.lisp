(version 1)

;;; Loads and stores of vectors. Selection uses the two pseudos. The back end replaces each by the real instruction,
;;; in a packet with one that uses the loaded value or computes the stored one.

(define IS_BLOCK (if (= (space ?m) {BLOCKS}) (= (size ?m) 16)))

(instruction LX_L16b_pseudo (operands (?s:32 r) (?m access)) (result l (load:16 ?s ?m)) {IS_BLOCK}
  (mir "LX_L16b_pseudo ?s") (cost 16))
(instruction LX_S16b_pseudo (operands (?s:32 r) (?u:16 l) (?m access)) (result effect (store ?u ?s ?m)) {IS_BLOCK}
  (mir "LX_S16b_pseudo ?s, ?u") (cost 16))

;; A load writes no register: the rest of its packet reads the block in place of Ld. A store reads none: it
;; takes what its packet writes to Lu. The predicated forms do nothing unless Pv holds.
(for (suffix condition load store)
     (("" "" 1001100----sssssPP-10----000dddd 1010-1001--sssssPP000----000uuuu)
      (_p "if (Pv) " 1001100----sssssPP-10vv--100dddd 1010-1001--sssssPP000vv--100uuuu))
  (instruction LX_L16b{suffix}_tmp (operands (when (= {suffix} _p) (?v:1 p)) (?s:32 r) (?m access))
    (result l (load:16 ?s ?m)) (if 0) (cost 16)
    (written "{condition}Ld.tmp = mem(Rs)" {load}) (notes (slots 1) (role load 2048)))
  (instruction LX_S16b{suffix}_new (operands (when (= {suffix} _p) (?v:1 p)) (?s:32 r) (?u:16 l) (?m access))
    (result effect (store ?u ?s ?m)) (if 0) (cost 16)
    (written "{condition}mem(Rs) = Lu.new" {store}) (notes (slots 0) (role store 2048))))

;;; Addresses, and effects that emit nothing themselves.

(instruction ADDRESS (operands (?global symbol))
  (result r (address:32 ?global)) (mir "A2_tfrsi ?global") (cost {SCALAR}))
(instruction PS_fi (operands (?object symbol)) (result r (frame:32 ?object)) (mir "PS_fi ?object, 0") (cost {SCALAR}))

(instruction BOTH (operands (?first effect) (?second effect)) (result effect (seq ?first ?second)) (cost 0))
(for bank (r rr l)
  (tile keep (keep ?x) => (in effect (in {bank} ?x))))
