(version 1)

;;; Loads and stores of scalars. An address is a base plus an offset (`io`), a base plus a scaled index (`rr`), or a
;;; base that then advances (`pi`).
;;;
;;; Those with `(if 0)` are never selected. The back end finds them by the notes of the others: `advancing` names the
;;; form with a post-increment, `guarded` that with a predicate, and `new` that which reads its own packet's result.

(macro (is-scalar-access bits) (if (= (space ?m) {SCALARS}) (= (size ?m) {bits}) (>= (* 8 (align ?m)) {bits})))
(define BASE_OFFSET (add ?s #i))
(define BASE_INDEX (add ?s (shl ?u #i)))

(for (bits bytes) ((8 1) (16 2) (32 4) (64 8))
  (immediate offset{bits} #c:32 (if (= (% #c {bytes}) 0) (<= (* -1024 {bytes}) (signed #c) (* 1023 {bytes}))))
  (immediate short-offset{bits} #c:32 (if (= (% #c {bytes}) 0) (< #c (* 64 {bytes})))))

(for (name mnemonic op bits bytes scale code width bank result d)
     ((rb memb sload 8 1 0 000 32 r Rd ddddd) (rub memub load 8 1 0 001 32 r Rd ddddd)
      (rh memh sload 16 2 1 010 32 r Rd ddddd) (ruh memuh load 16 2 1 011 32 r Rd ddddd)
      (ri memw load 32 4 2 100 32 r Rd ddddd) (rd memd load 64 8 3 110 64 rr Rdd dddd0))
  (for load ((notes (slots 0 1) (role load {bytes})))
    (scalar L2_load{name}_io (operands (?s:32 r) (#i:32 offset{bits}) (?m access)) "?s, #i"
      {bank} ({op}:{width} {BASE_OFFSET} ?m) (is-scalar-access {bits}) {EXTENDABLE} {load}
      (notes (advancing L2_load{name}_pi) (guarded L2_pload{name}t_io))
      (written "{result} = {mnemonic}(Rs+#s11:{scale})" 10010ii1{code}sssssPPiiiiiiiii{d}))
    (scalar L4_load{name}_rr (operands (?s:32 r) (?u:32 r) (#i:32 u2) (?m access)) "?s, ?u, #i"
      {bank} ({op}:{width} {BASE_INDEX} ?m) (is-scalar-access {bits}) {load}
      (written "{result} = {mnemonic}(Rs+Ru<<#u2)" 00111010{code}sssssPPiuuuuui00{d}))
    (instruction L2_load{name}_pi (operands (?x:32 r) (#i:32 any) (?m access)) (if 0) (cost {SCALAR})
      (result {bank} ({op}:{width} ?x ?m)) (result r (add ?x #i)) {load}
      (written "{result} = {mnemonic}(Rx++#s4:{scale})" 10011011{code}xxxxxPP00000iiii{d}))
    (for (new dot bit) (("" "" 0) (new .new 1))
      (instruction L2_pload{name}t{new}_io (operands (?t:1 p) (?s:32 r) (#i:32 any) (?m access)) (if 0) (cost {SCALAR})
        (result {bank} ({op}:{width} {BASE_OFFSET} ?m)) {EXTENDABLE} {load}
        (notes (advancing L2_pload{name}t_pi) (new L2_pload{name}tnew_io))
        (written "if (Pt{dot}) {result} = {mnemonic}(Rs+#u6:{scale})" 010000{bit}1{code}sssssPP0ttiiiiii{d}))
      (instruction L2_pload{name}t{new}_pi (operands (?t:1 p) (?x:32 r) (#i:32 any) (?m access)) (if 0) (cost {SCALAR})
        (result {bank} ({op}:{width} ?x ?m)) (result r (add ?x #i)) {load} (notes (new L2_pload{name}tnew_pi))
        (written "if (Pt{dot}) {result} = {mnemonic}(Rx++#s4:{scale})" 10011011{code}xxxxxPP1{bit}0ttiiii{d}))))
  (for w ({width} (when (and (= {op} load) (= {bits} 8 16)) {bits}))
    (for (address opcode first second)
         ((?p L2_load{name}_io ?p 0) ((add ?p #i) L2_load{name}_io ?p #i))
      (tile scalar-load ({op}:{w} {address} ?m) => (in {bank} ({opcode} {first} {second} ?m))
        (is-scalar-access {bits})))
    (for (address shift) (((add ?p ?q) 0) ((add ?p (shl ?q #n)) #n))
      (tile indexed-load ({op}:{w} {address} ?m) => (in {bank} (L4_load{name}_rr ?p ?q {shift} ?m))
        (is-scalar-access {bits})))))

(for (name mnemonic bits bytes scale code size-code bank source t)
     ((rb memb 8 1 0 000 00 r Rt ttttt) (rh memh 16 2 1 010 01 r Rt ttttt)
      (ri memw 32 4 2 100 10 r Rt ttttt) (rd memd 64 8 3 110 - rr Rtt tttt0))
  ;; A new value is encoded as the distance to the instruction that computes it.
  (for (new dot kind field slots is-selected)
       (("" "" {code} {t} (slots 0 1) 1) (unless (= {bits} 64) (new .new 101 {size-code}ttt (slots 0) 0)))
    (for store ((notes {slots} (role store {bytes})))
      (scalar S2_store{name}{new}_io (operands (?s:32 r) (#i:32 offset{bits}) (?t:{bits} {bank}) (?m access))
        "?s, #i, ?t" effect (store ?t {BASE_OFFSET} ?m) (is-scalar-access {bits}) (if {is-selected}) {EXTENDABLE}
        {store} (notes (advancing S2_store{name}_pi) (new S2_store{name}new_io))
        (written "{mnemonic}(Rs+#s11:{scale}) = {source}{dot}" 10100ii1{kind}sssssPPi{field}iiiiiiii))
      (scalar S4_store{name}{new}_rr (operands (?s:32 r) (?u:32 r) (#i:32 u2) (?t:{bits} {bank}) (?m access))
        "?s, ?u, #i, ?t" effect (store ?t {BASE_INDEX} ?m) (is-scalar-access {bits}) (if {is-selected}) {store}
        (notes (new S4_store{name}new_rr))
        (written "{mnemonic}(Rs+Ru<<#u2) = {source}{dot}" 00111011{kind}sssssPPiuuuuui00{field}))
      (instruction S2_store{name}{new}_pi (operands (?x:32 r) (#i:32 any) (?t:{bits} {bank}) (?m access)) (if 0)
        (result effect (store ?t ?x ?m)) (result r (add ?x #i)) (cost {SCALAR}) {store}
        (notes (new S2_store{name}new_pi))
        (written "{mnemonic}(Rx++#s4:{scale}) = {source}{dot}" 10101011{kind}xxxxxPP0{field}0iiii000))))
  (tile scalar-store (store ?x ?p ?m) => (S2_store{name}_io ?p 0 ?x ?m) (is-scalar-access {bits}))
  (tile indexed-store (store ?x (add ?p ?q) ?m) => (S4_store{name}_rr ?p ?q 0 ?x ?m) (is-scalar-access {bits}))
  (unless (= {bits} 64)
    (scalar S4_storei{name}_io (operands (?s:32 r) (#j:32 short-offset{bits}) (#i:{bits} s8) (?m access)) "?s, #j, #i"
      effect (store #i (add ?s #j) ?m) (is-scalar-access {bits}) (notes (slots 0 1) (role store {bytes}))
      (written "{mnemonic}(Rs+#U6:{scale}) = #s8" 001111000{size-code}sssssPPijjjjjjiiiiiii))
    (tile constant-store (store #c ?p ?m) => (S4_storei{name}_io ?p 0 #c ?m) (is-scalar-access {bits}))))
