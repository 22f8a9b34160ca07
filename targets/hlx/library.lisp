(version 1)

;;; Functions of the ABI's run-time library and of the C library, whose results are exactly defined. Each is selected
;;; like an instruction, the back end makes a call of it, and the simulator computes it from its meaning.

(macro (unary name width bank source result result-bank meaning clauses...)
  (instruction CALL_{name} (operands (?s:{width} {bank})) (result {result-bank} {meaning}) (mir "CALL_{name} ?s")
    (cost 64) (notes (syntax "{result} = {name}({source})") (role library)) {clauses...}))
(macro (binary name width bank sources result meaning)
  (instruction CALL_{name} (operands (?s:{width} {bank}) (?t:{width} {bank})) (result {bank} {meaning})
    (mir "CALL_{name} ?s, ?t") (cost 64) (notes (syntax "{result} = {name}({sources})") (role library))))

;; C leaves a division by 0 undefined, and the most negative number by -1 too. These operators give them a value, so
;; that they can enter an e-graph; no rule relies on it.
(for op (udiv urem)
  (operator {op}.total (a a) a)
  (meaning {op}.total ({op}.total ?x ?y) => ({op} ?x (umax ?y 1))))
(macro (negate-by sign x) (sub (xor {x} {sign}) {sign}))
(for (op unsigned sign) ((sdiv udiv (xor ?x ?y)) (srem urem ?x))
  (operator {op}.total (a a) a)
  (meaning {op}.total ({op}.total:w ?x ?y)
    => (negate-by (ashr {sign} (- w 1)) ({unsigned}.total (abs ?x) (abs ?y)))))

(for (width bank source sources result mode float suffix)
     ((32 r Rs "Rs,Rt" Rd si sf f) (64 rr Rss "Rss,Rtt" Rdd di df ""))
  (for (name op) ((div sdiv) (udiv udiv) (mod srem) (umod urem))
    (binary __hexagon_{name}{mode}3 {width} {bank} {sources} {result} ({op}.total ?s ?t)))
  (binary __hexagon_div{float}3 {width} {bank} {sources} {result} (fdiv ?s ?t))
  (for name (sqrt floor ceil trunc rint round)
    (unary {name}{suffix} {width} {bank} {source} {result} {bank} (f{name} ?s)))
  ;; Programs call these by name.
  (for name (rint round)
    (unary l{name}{suffix} {width} {bank} {source} Rd r (chop.s:32 (f{name} ?s)) (if 0))))
(binary __hexagon_muldf3 64 rr "Rss,Rtt" Rdd (fmul ?s ?t))
