(version 1)

;;; Division by a variable, where the operands are known to be short.

;; q = trunc(n * (1 / d)) in floats, which hold a numerator of 21 bits exactly. Adding 2 ulps to the estimate of 1 / d
;; makes sure that it is not too small, so an exact multiple of d reaches its quotient. The product is then at most 3.5
;; parts in 2^23 too large: not enough to reach the next integer. A divisor of more than 24 bits gives q = 0, so the
;; remainder needs only a 24-bit product.
(for (divide remainder fits bits to-float to-integer multiply)
     ((udiv urem fits-unsigned 21 uitofp fptoui.sat amdgcn.umul24)
      (sdiv srem fits-signed 22 sitofp fptosi.sat amdgcn.smul24))
  (for quotient (({to-integer}:32 (fmul ({to-float}:32 ?n) (add (amdgcn.rcp.iflag ({to-float} ?d)) 2))))
    (for (op result) (({divide} {quotient}) ({remainder} (sub ?n ({multiply} {quotient} ?d))))
      (expand short-{op} ({op}:32 ?n ?d) => {result} (if ({fits} ?n {bits}) (not (constant ?d))) refines))))

;; With a numerator of 31 bits, the 32-bit division cannot overflow.
(for op (sdiv srem)
  (expand {op}-of-short-values ({op}:64 ?n ?d)
    => (sext ({op} (lo ?n) (lo ?d))) (if (fits-signed ?n 31) (fits-signed ?d 32)) refines))
;; With 32 bits it can, for -2^31 / -1. So divide the magnitudes as unsigned words, and restore the sign in 64 bits.
(for (op unsigned sign) ((sdiv udiv (xor (lo ?n) (lo ?d))) (srem urem (lo ?n)))
  (expand {op}-of-words ({op}:64 ?n ?d)
    => (let ((?sign (sext:64 (ashr {sign} 31))))
         (sub (xor (zext:64 ({unsigned} (abs (lo ?n)) (abs (lo ?d)))) ?sign) ?sign))
    (if (fits-signed ?n 32) (fits-signed ?d 32) (not (and (non-negative ?n) (non-negative ?d)))) refines))
