(version 1)

;;; The same operation on both halves of a register is one packed operation. Its operands are pairs in
;;; turn, so this climbs up whole chains. That takes more steps than saturation has rounds.

;; Taking the pair apart and joining it again shows that each half can be read from it.
(macro (pair low high) (let ((?pair (concat {low} {high}))) (concat (lo ?pair) (hi ?pair))))
(macro (pack name op w packed)
  (legalize pack-{name} (concat ({op}:{w} ?a ?b) ({op}:{w} ?c ?d)) => ({packed} (pair ?a ?c) (pair ?b ?d))))

(for op (add sub mul smin smax umin umax shl lshr ashr uaddsat usubsat saddsat ssubsat fadd fmul
         (when gfx12-plus fminimum fmaximum))
  (pack {op} {op} 16 packed.{op}))
(for op (fmin fmax)
  (pack {op} amdgcn.{op} 16 packed.{op}))
(when packed-f32
  (for op (fadd fmul) (pack {op} {op} 32 packed.{op})))
(for w (16 (when packed-f32 32))
  (legalize pack-fma (concat (fma:{w} ?a ?b ?c) (fma:{w} ?d ?e ?f)) => (packed.fma (pair ?a ?d) (pair ?b ?e) (pair ?c ?f))))
(for w (16 (when packed-f32 32))
  (legalize pack-fneg (concat (fneg:{w} ?a) (fneg:{w} ?b)) => (packed.fneg (pair ?a ?b))))
(legalize pack-fabs (concat (fabs:16 ?a) (fabs:16 ?b)) => (and (pair ?a ?b) 0x7fff7fff))
(legalize fneg-of-halves (packed.fneg:32 ?x) => (xor ?x 0x80008000))
(legalize pack-fcanonicalize (concat (fcanonicalize:16 ?a) (fcanonicalize:16 ?b)) => (packed.fmul (pair ?a ?b) 0x3c003c00))

;; Bits do not care where the halves meet.
(for op (and or xor)
  (pack {op} {op} 16 {op}))
(for op (and or xor)
  (legalize pack-{op}-of-words (concat (lo ({op}:32 ?a ?b)) (lo ({op}:32 ?c ?d)))
    => ({op} (pair (lo ?a) (lo ?c)) (pair (lo ?b) (lo ?d)))))
(legalize pack-select (concat (select:16 ?if ?a ?b) (select:16 ?if ?c ?d)) => (select ?if (pair ?a ?c) (pair ?b ?d)))

;; There is no packed comparison, but arithmetic can fill each half with the answer.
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

(legalize join-halves (concat:32 ?low:16 ?high) => (or (zext ?low) (shl (anyext ?high) 16)))

(tile packed-shift-and-add (packed.add (packed.shl ?x #n) ?y)
  => (V_PK_MAD_U16 ?x (| (<< 1 (& #n 15)) (<< 0x10000 (& (>> #n 16) 15))) ?y))

;; One register holds a constant for both words.
(when packed-f32
  (macro (repeats-literal c)
    (and (= (>> {c} 32) (& {c} (mask 32))) (> (& {c} (mask 32)) 64)
         (not (= (& {c} (mask 31)) 0x3f000000 0x3f800000 0x40000000 0x40800000))))
  (for (term result) ((for op (fadd fmul) ((packed.{op}:64 ?x #c) (packed.{op} ?x ?both)))
                      ((packed.fma:64 ?x #c ?z) (packed.fma ?x ?both ?z)) ((packed.fma:64 ?x ?y #c) (packed.fma ?x ?y ?both)))
    (simplify repeated-constant {term} => (let ((?both (packed.twice (const:32 #c)))) {result}) (if (repeats-literal #c)))))

(rule pack-clamp (concat (amdgcn.clamp:16 ?a) (amdgcn.clamp:16 ?b)) => (packed.clamp (pair ?a ?b)))
(tile packed-clamp (packed.clamp ?x) => (V_PK_MAX_F16.clamp ?x ?x))
