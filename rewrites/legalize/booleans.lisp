(version 1)

;;; Every operation on one-bit values becomes and, or and xor.

(for (op logic) ((add xor) (sub xor) (mul and) (umin and) (umax or) (smin or) (smax and) (uaddsat or) (saddsat or))
  (expand boolean-{op} ({op}:1 ?x ?y) => ({logic} ?x ?y)))

;; Only a shift by 0 and a division by 1 are defined.
(for (op term) ((for op (shl lshr ashr udiv sdiv) ({op} ?x)) (for op (urem srem umulh smulh) ({op} 0))
                (for op (usubsat ssubsat) ({op} (and ?x (not ?y)))))
  (expand boolean-{op} ({op}:1 ?x ?y) => {term} (when (= {op} udiv sdiv urem srem) refines)))
(for (op term)
     ((for op (abs ctpop bitreverse) ({op} ?x)) (for op (ctlz cttz ctlz.nonzero cttz.nonzero) ({op} (not ?x))))
  (expand boolean-{op} ({op}:1 ?x) => {term} (when (= {op} ctlz.nonzero cttz.nonzero) refines)))
(expand boolean-fshl (fshl:1 ?x ?y ?n) => ?x)
(expand boolean-fshr (fshr:1 ?x ?y ?n) => ?y)

;; Read as signed, true is -1.
(for (op logic) ((eq (not (xor ?x ?y))) (ne (xor ?x ?y))
                 (ult (and (not ?x) ?y)) (ule (or (not ?x) ?y))
                 (slt (and ?x (not ?y))) (sle (or ?x (not ?y))))
  (expand boolean-{op} ({op} ?x:1 ?y) => {logic}))

(expand boolean-select-or-true (select:1 ?c ?x 1) => (or (not ?c) ?x))
(expand boolean-select-true-or (select:1 ?c 1 ?y) => (or ?c ?y))
(expand boolean-select (select:1 ?c ?x ?y) => (or (and ?c ?x) (and (not ?c) ?y)))

(expand zext-boolean (zext ?c:1) => (select ?c 1 0))
(expand sext-boolean (sext ?c:1) => (select ?c -1 0))
(expand anyext-boolean (anyext ?c:1) => (select ?c 1 0) refines)
(expand bit-as-boolean (extract:1 ?x:w #at) => (ne (and (anyext:{WORD} ?x) (<< 1 #at)) 0) (if (<= w {WORD})))

(for (op true) ((uitofp 1.0) (sitofp -1.0))
  (for w (16 32 64)
    (expand {op}-boolean ({op}:{w} ?c:1) => (select ?c {true} 0))))
