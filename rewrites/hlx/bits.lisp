(version 1)

;;; Counting and reversing bits.

;; ilog2(x) - 15 = -ctlz(x), or with 31 for a word. So ctlz(x) is the absolute value of one instruction's result.
(legalize ctlz-by-log (ctlz:16 ?x) => (abs (neg (ctlz ?x))))
(legalize word-ctlz-by-log (ctlz:32 ?x) => (zext (abs (neg (lo (ctlz ?x))))) (if (varies ?x)))
(tile log (sub:16 #c (ctlz ?x)) => (LX_sub_ilog2_uh ?x (- 15 #c)) (if (< #c 16)))
(tile word-log (sub:16 #c (lo (ctlz:32 ?x))) => (LX_sub_ilog2_uw ?x (- 31 #c)) (if (< #c 32)))
(tile signed-log (sub:16 #c (ctlz (xor ?x (ashr ?x 15)))) => (LX_sub_ilog2_h ?x (- 15 #c)) (if (< #c 16)))
(tile signed-word-log (sub:16 #c (lo (ctlz:32 (xor ?x (ashr ?x 31))))) => (LX_sub_ilog2_w ?x (- 31 #c)) (if (< #c 32)))
;; n + c = ~(~c - n), and `log` computes that difference.
(rule ctlz-less-constant (add:16 (ctlz ?x) #c) => (not (sub (~ #c) (ctlz ?x))) (if (<= -16 (signed #c) -1)))

(for (w kind) ((8 expand) (16 expand) (32 legalize))
  ({kind} cttz-by-ctlz (cttz:{w} ?x) => (sub {w} (ctlz (and (not ?x) (add ?x -1))))))
(for (op near far) ((ctlz hi lo) (cttz lo hi))
  (expand {op}-of-any ({op}.nonzero:w ?x) => ({op} ?x) (if (= w 8 16 32 64)) refines)
  (expand long-{op} ({op}:64 ?x) => (zext (select (eq ({near} ?x) 0) (add ({op} ({far} ?x)) 32) ({op} ({near} ?x))))))

(expand scalar-ctpop (ctpop:w ?x) => (trunc:w (count-ones (zext:64 ?x))) (if (= w 16 32) (uniform ?x)))
(expand long-ctpop (ctpop:64 ?x) => (zext (count-ones ?x)) (if (uniform ?x)))
(expand ctpop-by-sums (ctpop:16 ?x)
  => (let ((?twos (sub ?x (and (lshr ?x 1) 0x5555)))
           (?fours (add (and ?twos 0x3333) (and (lshr ?twos 2) 0x3333)))
           (?eights (and (add ?fours (lshr ?fours 4)) 0x0f0f)))
       (add (and ?eights 0xff) (lshr ?eights 8))))
(expand ctpop-of-planes (ctpop:32 ?x) => (zext (add (ctpop (lo ?x)) (ctpop (hi ?x)))))

(expand swap-bytes (bswap:16 ?x) => (concat (hi ?x) (lo ?x)))
(macro (swap-fields x bits fields) (or (and (lshr {x} {bits}) {fields}) (shl (and {x} {fields}) {bits})))
(expand reverse-by-swaps (bitreverse:16 ?x)
  => (let ((?ones (swap-fields ?x 1 0x5555)) (?twos (swap-fields ?ones 2 0x3333)))
       (bswap (swap-fields ?twos 4 0x0f0f))))
(expand reverse-byte (bitreverse:8 ?x) => (hi (bitreverse (zext:16 ?x))))
(for op (bswap bitreverse)
  (expand {op}-of-halves ({op}:w ?x) => (concat ({op} (hi ?x)) ({op} (lo ?x)))
    (if (or (= w 64) (and (= w 32) (varies ?x))))))

(rule disjoint-words (or:32 ?x ?y) => (add ?x ?y) (if (disjoint ?x ?y)))
