(version 1)

;;; The same operation on both halves of a register is one packed operation. Its operands are then pairs too, so a
;;; whole chain of operations gets packed. These are `legalize` rules, which run as each node is added, since a long
;;; chain needs more steps than saturation has rounds.

;; `(concat low high)`. It also adds `lo` and `hi` of the pair to the e-graph, so that other users can read each
;; half from the pair.
(macro (pair low high) (let ((?pair (concat {low} {high}))) (concat (lo ?pair) (hi ?pair))))

(for (name op) ((pack-add add) (pack-sub sub) (pack-mul mul)
                (pack-smin smin) (pack-smax smax) (pack-umin umin) (pack-umax umax)
                (pack-shl shl) (pack-lshr lshr) (pack-ashr ashr)
                (pack-uaddsat uaddsat) (pack-usubsat usubsat) (pack-saddsat saddsat) (pack-ssubsat ssubsat)
                (pack-fadd fadd) (pack-fmul fmul)
                (when gfx12-plus (pack-fminimum fminimum) (pack-fmaximum fmaximum)))
  (legalize {name} (concat ({op}:16 ?a ?b) ({op}:16 ?c ?d)) => (packed.{op} (pair ?a ?c) (pair ?b ?d))))
(for (name op packed) ((pack-fmin amdgcn.fmin packed.fmin) (pack-fmax amdgcn.fmax packed.fmax))
  (legalize {name} (concat ({op}:16 ?a ?b) ({op}:16 ?c ?d)) => ({packed} (pair ?a ?c) (pair ?b ?d))))
;; `minimum` and `maximum` put a select after each half.
(for op ((unless gfx12-plus amdgcn.fmin amdgcn.fmax))
  (legalize pack-before-selects
    (concat (select:16 ?c #nan (as ?low ({op} ?a ?b))) (select:16 ?d #nan (as ?high ({op} ?e ?f))))
    => (let ((?pair (pair ?low ?high))) (concat (select ?c #nan (lo ?pair)) (select ?d #nan (hi ?pair))))))
(for (name op) ((when packed-f32 (pack-fadd fadd) (pack-fmul fmul)))
  (legalize {name} (concat ({op}:32 ?a ?b) ({op}:32 ?c ?d)) => (packed.{op} (pair ?a ?c) (pair ?b ?d))))
(for w (16 (when packed-f32 32))
  (legalize pack-fma (concat (fma:{w} ?a ?b ?c) (fma:{w} ?d ?e ?f))
    => (packed.fma (pair ?a ?d) (pair ?b ?e) (pair ?c ?f))))
(for w (16 (when packed-f32 32))
  (legalize pack-fneg (concat (fneg:{w} ?a) (fneg:{w} ?b)) => (packed.fneg (pair ?a ?b))))
(legalize pack-fabs (concat (fabs:16 ?a) (fabs:16 ?b)) => (and (pair ?a ?b) 0x7fff7fff))
(legalize fneg-of-halves (packed.fneg:32 ?x) => (xor ?x 0x80008000))
(legalize pack-fcanonicalize (concat (fcanonicalize:16 ?a) (fcanonicalize:16 ?b))
  => (packed.fmul (pair ?a ?b) 0x3c003c00))

;; A bitwise operation on both halves is the ordinary one on the word.
(for (name op) ((pack-and and) (pack-or or) (pack-xor xor))
  (legalize {name} (concat ({op}:16 ?a ?b) ({op}:16 ?c ?d)) => ({op} (pair ?a ?c) (pair ?b ?d))))
(for op (and or xor)
  (legalize pack-{op}-of-words (concat (lo ({op}:32 ?a ?b)) (lo ({op}:32 ?c ?d)))
    => ({op} (pair (lo ?a) (lo ?c)) (pair (lo ?b) (lo ?d)))))
(legalize pack-select (concat (select:16 ?if ?a ?b) (select:16 ?if ?c ?d)) => (select ?if (pair ?a ?c) (pair ?b ?d)))

;; There is no packed comparison, but arithmetic can set each half to all ones or to 0, as a mask for a bitwise select.
;; All ones in each half of x that is not 0.
(macro (unless-zero x) (packed.sub 0 (packed.umin {x} 0x00010001)))
(for (op swapped answer)
     ((slt sle (packed.ashr (packed.ssubsat ?left ?right) 0x000f000f))
      (ult ule (unless-zero (packed.usubsat ?right ?left)))
      (ne eq (unless-zero (xor ?left ?right))))
  (for (low high) (((select:16 ({op} ?a:16 ?b) ?p ?q) (select:16 ({op} ?c:16 ?d) ?r ?s))
                   ((select:16 ({swapped} ?b:16 ?a) ?q ?p) (select:16 ({swapped} ?d:16 ?c) ?s ?r)))
    (legalize pack-choice (concat {low} {high})
      => (let ((?left (pair ?a ?c)) (?right (pair ?b ?d)) (?mask {answer}))
           (or (and ?mask (pair ?p ?r)) (and (not ?mask) (pair ?q ?s)))))))
(for op (ssubsat usubsat)
  (simplify packed-{op}-of-zero (packed.{op} ?x 0) => ?x))

(legalize pack-saturated (concat (for x (?x ?y) (lo (smin:32 (smax {x} -0x8000) 0x7fff)))) => (amdgcn.cvt.pk.i16 ?x ?y))
(legalize pack-saturated (concat (for x (?x ?y) (lo (umin:32 {x} 0xffff)))) => (amdgcn.cvt.pk.u16 ?x ?y))

(when gfx11-plus
  (for (sign op) ((I amdgcn.fptosi.half) (U amdgcn.fptoui.half))
    (tile convert-one ({op} ?x) => (in v (V_CVT_PK_{sign}16_F32 ?x 0)))))

(legalize join-halves (concat:32 ?low:16 ?high) => (or (zext ?low) (shl (anyext ?high) 16)))

(tile packed-shift-and-add (packed.add (packed.shl ?x #n) ?y)
  => (V_PK_MAD_U16 ?x (| (<< 1 (& #n 15)) (<< 0x10000 (& (>> #n 16) 15))) ?y))
;; The two parts of a rotation share no bit, so they can be added.
(rule packed-rotation (or (as ?up (packed.shl ?x #n)) (as ?down (packed.lshr ?y #m))) => (packed.add ?up ?down)
  (if (= (& (| #n #m) 0xfff0fff0) 0) (= (+ #n #m) 0x00100010)))

(when packed-f32
  (rule high-word-twice (concat (as ?word (extract:32 ?x:w #at)) ?word)
    => (packed.high-twice (extract:64 ?x (- #at 32))) (if (= (% #at 64) 32) (> w 64))))

;; A constant that is the same in both words needs one register, not a pair. Inline constants need none.
(when packed-f32
  (macro (repeats-literal c)
    (and (= (>> {c} 32) (& {c} (mask 32))) (> (& {c} (mask 32)) 64)
         (not (= (& {c} (mask 31)) 0x3f000000 0x3f800000 0x40000000 0x40800000))))
  (for (term result)
       ((for op (fadd fmul) ((packed.{op}:64 ?x #c) (packed.{op} ?x ?both)))
        ((packed.fma:64 ?x #c ?z) (packed.fma ?x ?both ?z)) ((packed.fma:64 ?x ?y #c) (packed.fma ?x ?y ?both)))
    (simplify repeated-constant {term}
      => (let ((?both (packed.twice (const:32 #c)))) {result}) (if (repeats-literal #c)))))

(rule pack-clamp (concat (amdgcn.clamp:16 ?a) (amdgcn.clamp:16 ?b)) => (packed.clamp (pair ?a ?b)))
(tile packed-clamp (packed.clamp ?x) => (V_PK_MAX_F16.clamp ?x ?x))
