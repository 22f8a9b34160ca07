(version 1)

;;; An operation on a register pair can be one instruction, or one for each plane (each register of the pair). Both
;;; forms stay, and cost decides.

;; Bitwise operations work on each plane alone. So must a select, since there is no mux for pairs.
(for w (32 64)
  (for op (and or xor)
    (legalize split-{op} ({op}:{w} ?x ?y) => (concat ({op} (lo ?x) (lo ?y)) ({op} (hi ?x) (hi ?y)))
      (if (or (= {w} 64) (not (scalars ?x ?y))))))
  (legalize split-select (select:{w} ?c ?x ?y) => (concat (select ?c (lo ?x) (lo ?y)) (select ?c (hi ?x) (hi ?y)))))

;;; Import separates the even and the odd elements of a <2048 x i16> into two planes. An operation on one plane is
;;; rewritten as that plane of the pair operation, which the other plane then shares. A scalar is splat into both.

(macro (twice s) (concat {s} {s}))

(unless upstream
  (rule join-not (concat (not:16 ?a) (not:16 ?b)) => (not (concat ?a ?b))))

(for half (lo hi)
  (for (op paired) ((for op (and or xor) ({op} {op}))
                    (for op (add sub saddsat ssubsat uaddsat usubsat smin smax umin umax) ({op} both.{op})))
    (legalize pair-{op} ({op}:16 ({half} ?x:32) ({half} ?y:32)) => ({half} ({paired} ?x ?y))
      (if (varies ?x) (varies ?y)))
    (legalize pair-{op}-scalar ({op}:16 ({half} ?x:32) ?s) => ({half} ({paired} ?x (twice ?s)))
      (if (varies ?x) (uniform ?s))))
  (for op (sub ssubsat usubsat)
    (legalize pair-scalar-{op} ({op}:16 ?s ({half} ?y:32)) => ({half} (both.{op} (twice ?s) ?y))
      (if (varies ?y) (uniform ?s))))
  (legalize pair-abs (abs:16 ({half} ?x:32)) => ({half} (both.abs ?x)) (if (varies ?x)))

  (for (less sign) ((slt s) (ult u))
    (legalize pair-{less} ({less} ({half} ?x:32) ({half} ?y:32)) => (slt ({half} (both.greater.{sign} ?y ?x)) 0)
      (if (varies ?x) (varies ?y)))
    (legalize pair-{less}-scalar ({less} ({half} ?x:32) ?s) => (slt ({half} (both.greater.{sign} (twice ?s) ?x)) 0)
      (if (varies ?x) (uniform ?s) (> (umax ?s) 0)))
    (legalize pair-scalar-{less} ({less} ?s ({half} ?y:32)) => (slt ({half} (both.greater.{sign} ?y (twice ?s))) 0)
      (if (varies ?y) (uniform ?s)))))

;; Two equal operations whose results are joined into a pair, or packed into bytes, can be one pair operation.
(for op (add sub saddsat ssubsat uaddsat usubsat smin smax umin umax)
  (rule join-{op} (concat ({op}:16 ?a ?b) ({op}:16 ?c ?d)) => (both.{op} (concat ?a ?c) (concat ?b ?d)))
  (for half (lo hi)
    (rule pack-{op} (concat ({half} ({op}:16 ?a ?b)) ({half} ({op}:16 ?c ?d)))
      => (let ((?pair (both.{op} (concat ?a ?c) (concat ?b ?d)))) (concat ({half} (lo ?pair)) ({half} (hi ?pair)))))
    (rule plane-of-{op} ({half} (both.{op} ?x ?y)) => ({op} ({half} ?x) ({half} ?y)))))
