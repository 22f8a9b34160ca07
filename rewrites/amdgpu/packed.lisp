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
(legalize pack-fcanonicalize (concat (fcanonicalize:16 ?a) (fcanonicalize:16 ?b)) => (packed.fmul (pair ?a ?b) 0x3c003c00))

;; Bits do not care where the halves meet.
(for op (and or xor)
  (pack {op} {op} 16 {op}))
(for op (and or xor)
  (legalize pack-{op}-of-words (concat (lo ({op}:32 ?a ?b)) (lo ({op}:32 ?c ?d)))
    => ({op} (pair (lo ?a) (lo ?c)) (pair (lo ?b) (lo ?d)))))
(legalize pack-select (concat (select:16 ?if ?a ?b) (select:16 ?if ?c ?d)) => (select ?if (pair ?a ?c) (pair ?b ?d)))

;; These have no packed form, but what they read may have one.
(for op (amdgcn.sqrt amdgcn.rcp amdgcn.rsq amdgcn.exp2 amdgcn.log2 frint ffloor ftrunc fceil frexp.mant)
  (legalize pair-under-{op} (concat ({op}:16 ?a) ({op}:16 ?b))
    => (let ((?pair (concat ?a ?b))) (concat ({op} (lo ?pair)) ({op} (hi ?pair))))))
(macro (choices yes no) (concat (select ?if (lo {yes}) (lo {no})) (select ?else (hi {yes}) (hi {no}))))
(legalize pairs-under-select (concat (select:16 ?if ?a ?b) (select:16 ?else ?c ?d))
  => (let ((?yes (concat ?a ?c)) (?no (concat ?b ?d))) (choices ?yes ?no)))
(unless true16
  (legalize pairs-under-select (concat (lo (select:32 ?if ?a ?b)) (lo (select:32 ?else ?c ?d)))
    => (let ((?yes (concat (lo ?a) (lo ?c))) (?no (concat (lo ?b) (lo ?d)))) (choices ?yes ?no))))

(legalize join-halves (concat:32 ?low:16 ?high) => (or (zext ?low) (shl (anyext ?high) 16)))

(tile packed-shift-and-add (packed.add (packed.shl ?x #n) ?y)
  => (V_PK_MAD_U16 ?x (| (<< 1 (& #n 15)) (<< 0x10000 (& (>> #n 16) 15))) ?y))
