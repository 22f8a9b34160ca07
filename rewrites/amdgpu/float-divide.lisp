(version 1)

;;; Division and square root: an estimate from the hardware, refined by Newton's method until the
;;; result is correctly rounded.
;;; The exact rules are `refines`: they give the correctly rounded number, or some NaN for a NaN.

(for (w least) ((16 0x0400) (32 0x00800000))
  (expand approximate-reciprocal-root (fdiv:{w} 1.0 (amdgcn.sqrt ?x)) => (amdgcn.rsq ?x) (if (flag afn))
    (inexact 3) (bounded-if (fole {least} ?x))))

(expand contracted-reciprocal-root (fdiv:16 1.0 (as ?root (amdgcn.sqrt ?x))) => (amdgcn.rsq ?x)
  (if (flag contract) (flag contract ?root)) (inexact 3))
(expand quotient-by-power (fdiv:32 ?n (uitofp (shl:32 1 ?k))) => (fldexp ?n (neg (and ?k 31))) refines)

;; These meet their error bounds only where d and its reciprocal are both normal.
(for (w least most allowed) ((16 0x0400 0x7400 (or (flag afn) (flag arcp))) (32 0x00800000 0x7e800000 (flag afn)))
  (for moderate ((bounded-if (and (fole {least} (fabs ?d)) (fole (fabs ?d) {most}))))
    (expand approximate-reciprocal (fdiv:{w} 1.0 ?d) => (amdgcn.rcp ?d) (if {allowed}) (inexact 1) {moderate})
    (expand approximate-negated-reciprocal (fdiv:{w} -1.0 ?d)
      => (amdgcn.rcp (fneg ?d)) (if {allowed}) (inexact 1) {moderate})
    (expand approximate-quotient (fdiv:{w} ?n ?d) => (fmul ?n (amdgcn.rcp ?d)) (if {allowed}) (inexact 3) {moderate})))
;; With `arcp` a quotient is a product with the reciprocal. Quotients share that, and loops hoist it.
(for (w least most) ((32 0x00800000 0x7e800000) (64 0x0010000000000000 0x7fd0000000000000))
  (expand product-with-reciprocal (fdiv:{w} ?n ?d) => (fmul ?n (fdiv 1.0 ?d))
    (if (flag arcp) (not (flag afn)) (not (constant ?n)))
    (inexact 2) (bounded-if (and (fole {least} (fabs ?d)) (fole (fabs ?d) {most})))))
(expand approximate-root (fsqrt:32 ?x) => (amdgcn.sqrt ?x) (if (flag afn))
  (inexact 1) (bounded-if (not (fclass ?x {DENORMAL}))))

;; r + r (1 - d r) doubles the correct bits of r = 1 / d.
(macro (better-reciprocal r d) (fma (fma (fneg {d}) {r} 1.0) {r} {r}))
(macro (remainder n d q) (fma (fneg {d}) {q} {n}))

(macro (moderate-double x) (and (fole 1.0e-100 (fabs {x})) (fole (fabs {x}) 1.0e100)))
(expand approximate-quotient-64 (fdiv:64 ?n ?d)
  => (let ((?estimate (amdgcn.rcp ?d))
           (?closer (better-reciprocal ?estimate ?d))
           (?r (better-reciprocal ?closer ?d))
           (?q (fmul ?n ?r)))
       (fma (remainder ?n ?d ?q) ?r ?q))
  (if (flag afn)) (inexact 1) (bounded-if (and (moderate-double ?n) (moderate-double ?d))))

;; A quotient by a short odd integer is never close to a tie, and its remainder is exact, so one correction will do.
(for (w fraction bias) ((32 23 127) (64 52 1023))
  (expand divide-by-odd-integer (fdiv:{w} ?n #d)
    => (let ((?q (fmul ?n r))) (amdgcn.div.fixup (fma (fma ?q (^ #d (sign-bit {w})) ?n) r ?q) #d ?n))
    (where (e (- (exponent-field #d {fraction} {w}) {bias}))
           (significand (| (& #d (mask {fraction})) (<< 1 {fraction})))
           (r (+ (& #d (sign-bit {w})) (<< (- {bias} e 2) {fraction})
                 (>> (+ (/ (<< 4 (* 2 {fraction})) significand) 1) 1))))
    (if (< 0 e 16) (= (ctz significand) (- {fraction} e)) (keeps-denormals {w})) refines))

;; Where doubles are fast, they need no scaling, and quotients with one denominator share most of the work. The estimate
;; r has 23 correct bits, so r + r (e + e^2) has 69. Then a quotient that lies half-way between two floats is exact as a
;; double, and any other is too far from such a point for the second rounding to matter.
(macro (in-doubles quotient n)
  (let ((?wide-d (fpext:64 ?d))
        (?r (amdgcn.rcp ?wide-d))
        (?e (fma (fneg ?wide-d) ?r 1.0))
        (?series (fma ?e ?e ?e)))
    (amdgcn.div.fixup (fptrunc {quotient}) ?d {n})))
(when full-rate
  (expand reciprocal-in-doubles (fdiv:32 1.0 ?d) => (in-doubles (fma ?r ?series ?r) 1.0) refines)
  (expand divide-in-doubles (fdiv:32 ?n ?d)
    => (let ((?wide-n (fpext:64 ?n))) (in-doubles (fma ?wide-n ?r (fmul ?wide-n (fmul ?r ?series))) ?n)) refines))

(expand divide-32 (fdiv:32 ?n ?d)
  => (let ((?scaled-d (amdgcn.div.scale.denominator ?d ?n))
           (?scaled-n (amdgcn.div.scale.numerator ?d ?n))
           (?estimate (amdgcn.rcp ?scaled-d))
           (?r (better-reciprocal ?estimate ?scaled-d))
           (?first (fmul ?scaled-n ?r))
           (?q (fma (remainder ?scaled-n ?scaled-d ?first) ?r ?first)))
       (amdgcn.div.fixup (amdgcn.div.fmas (remainder ?scaled-n ?scaled-d ?q) ?r ?q (amdgcn.div.scale.flag ?d ?n))
         ?d ?n))
  (if (mode f32-denormals)) refines)
(expand divide-32-flushing (fdiv:32 ?n ?d)
  => (let ((?scaled-d (amdgcn.div.scale.denominator ?d ?n)) (?scaled-n (amdgcn.div.scale.numerator ?d ?n)))
       (amdgcn.div.fixup (amdgcn.div.refine ?scaled-n ?scaled-d (amdgcn.rcp ?scaled-d) (amdgcn.div.scale.flag ?d ?n))
         ?d ?n))
  refines)

(macro (quotient-64 n d)
  (let ((?scaled-d (amdgcn.div.scale.denominator {d} {n}))
        (?scaled-n (amdgcn.div.scale.numerator {d} {n}))
        (?estimate (amdgcn.rcp ?scaled-d))
        (?closer (better-reciprocal ?estimate ?scaled-d))
        (?r (better-reciprocal ?closer ?scaled-d))
        (?q (fmul ?scaled-n ?r)))
    (amdgcn.div.fixup (amdgcn.div.fmas (remainder ?scaled-n ?scaled-d ?q) ?r ?q (amdgcn.div.scale.flag {d} {n}))
      {d} {n})))
(expand divide-64 (fdiv:64 ?n ?d) => (quotient-64 ?n ?d) (if (mode f64-f16-denormals)) refines)
;; The hardware's scaling lets the remainder of a tiny n be denormal, so scale both up first. If d then
;; overflows, the quotient is 0 either way.
(expand divide-64-flushing (fdiv:64 ?n ?d)
  => (let ((?up (select:32 (folt (fabs ?n) 0x1000000000000000) 256 0))
           (?larger-n (fldexp ?n ?up))
           (?larger-d (fldexp ?d ?up)))
       (quotient-64 ?larger-n ?larger-d))
  refines)

;; An f16 division is done in f32, where nothing overflows. A quotient that lies half-way between two halves is exact
;; as a float, and any other is too far from such a point for the second rounding to matter.
(expand reciprocal-16 (fdiv:16 1.0 ?d) => (fptrunc (amdgcn.rcp (fpext:32 ?d))) refines)
;; 1 / d as the sum of two floats with its sign.
(expand divide-16-by-constant (fdiv:16 ?n #d)
  => (let ((?wide (fpext:32 ?n))) (fptrunc (fma ?wide (| sign head) (fmul ?wide (| sign tail)))))
  (where (sign (<< (& #d 0x8000) 16)) (e (exponent-field #d 10 16)) (significand (| (& #d 1023) 1024))
         (head (+ (<< (- 140 e) 23) (/ (<< 1 34) significand)))
         (rest (/ (<< (% (<< 1 34) significand) 34) significand))
         (tail (+ (<< (- (+ 83 (log2 rest)) e) 23) (>> rest (- (log2 rest) 23)))))
  (if (< 0 e 31) (> significand 1024)) refines)
(expand divide-16 (fdiv:16 ?n ?d)
  => (let ((?wide-n (fpext:32 ?n)) (?wide-d (fpext:32 ?d)) (?r (amdgcn.rcp ?wide-d)) (?first (fmul ?wide-n ?r)))
       (amdgcn.div.fixup (fptrunc (fma (remainder ?wide-n ?wide-d ?first) ?r ?first)) ?d ?n))
  refines)

(expand root-16 (fsqrt:16 ?x) => (amdgcn.sqrt ?x) (inexact 1))

;; The estimate is within 1 ulp, so the root is the estimate or a neighbour; the signs of two remainders say which.
(macro (root-of x)
  (let ((?estimate (amdgcn.sqrt {x}))
        (?below (add ?estimate -1))
        (?above (add ?estimate 1))
        (?not-above (select (fole (remainder {x} ?below ?estimate) 0) ?below ?estimate)))
    (select (folt 0 (remainder {x} ?above ?estimate)) ?above ?not-above)))
(for (term guard) ({NEVER_TINY})
  (expand root-of-moderate (fsqrt:32 (as ?x {term})) => (root-of ?x) (if {guard}) refines))
;; A tiny x is scaled up first, so that no remainder is flushed.
;; The last row is for an unknown mode, in which x may be denormal and a remainder may still be flushed.
(for (keeps least up down)
     (((mode f32-denormals) 0x0f800000 32 -16) ((not (mode f32-denormals)) 0x1f800000 64 -32) (1 0x1f800000 96 -48))
  (expand root-32 (fsqrt:32 ?x)
    => (let ((?tiny (folt ?x {least})) (?scaled (fldexp ?x (select:32 ?tiny {up} 0))))
         (fldexp (root-of ?scaled) (select:32 ?tiny {down} 0)))
    (if {keeps}) refines))

;; The classes that are their own square root: both zeros and +infinity.
(define OWN_ROOT 0x260)
;; Goldschmidt's iteration: g tends to the root, and h to half its reciprocal.
(expand root-64 (fsqrt:64 ?x)
  => (let ((?tiny (folt ?x 0x1000000000000000))
           (?scaled (fldexp ?x (select:32 ?tiny 256 0)))
           (?estimate (amdgcn.rsq ?scaled))
           (?g0 (fmul ?scaled ?estimate))
           (?h0 (fmul ?estimate 0.5))
           (?error (remainder 0.5 ?h0 ?g0))
           (?g1 (fma ?g0 ?error ?g0))
           (?h (fma ?h0 ?error ?h0))
           (?g2 (fma (remainder ?scaled ?g1 ?g1) ?h ?g1))
           (?g (fma (remainder ?scaled ?g2 ?g2) ?h ?g2)))
       (select (fclass ?scaled {OWN_ROOT}) ?scaled (fldexp ?g (select:32 ?tiny -128 0))))
  refines)
