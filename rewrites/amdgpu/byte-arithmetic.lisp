(version 1)

;;; Arithmetic on each byte.

(for (op join odd) ((add and 0) (sub or {EACH_BYTE}))
  (tile byte-mean ({op}:32 ({join} ?x ?y) (and (lshr (xor ?x ?y) 1) 0x7f7f7f7f)) => (V_LERP_U8 ?x ?y {odd})))
(simplify saturate-two-bytes (concat (clamped-to-byte ?x:16) (clamped-to-byte ?y:16)) => (amdgcn.sat.pk.u8 (concat ?x ?y)))

(macro (unsigned-byte x at)
  (pick (= {at} 0) (and:32 {x} 255) (pick (= {at} 24) (lshr:32 {x} 24) (and:32 (lshr {x} {at}) 255))))
(macro (signed-byte x at)
  (pick (= {at} 0) (sext-inreg:32 {x} 8) (pick (= {at} 24) (ashr:32 {x} 24) (sext-inreg:32 (lshr {x} {at}) 8))))

;;; A packed instruction computes the high byte of each half, if the low bytes cannot carry into it. A second one
;;; computes the other two.

(macro (low-bytes-up x) (packed.shl {x} 0x00080008))
(macro (by-halves op left) (amdgcn.perm (packed.{op} {left} ?y) (packed.{op} (low-bytes-up ?x) (low-bytes-up ?y)) 0x07030501))
(macro (even-and-odd even odd) (or (and {even} 0x00ff00ff) (and {odd} 0xff00ff00)))
(define NO_CARRY (and ?x 0xff00ff00))
(define NO_BORROW (or ?x 0x00ff00ff))

(for (op term) ((for op (and or xor) ({op} ({op} ?x ?y)))
                (for (op left) ((add {NO_CARRY}) (sub {NO_BORROW})) ({op} (even-and-odd (packed.{op} ?x ?y) (packed.{op} {left} ?y))))
                (mul (even-and-odd (packed.mul ?x ?y) (packed.mul {NO_CARRY} (packed.lshr ?y 0x00080008))))
                (for (op left) ((umin ?x) (umax ?x) (smin ?x) (smax ?x) (uaddsat {NO_CARRY}) (saddsat {NO_CARRY})
                                (usubsat {NO_BORROW}) (ssubsat {NO_BORROW}))
                  ({op} (by-halves {op} {left}))))
  (expand bytes.{op} (bytes.{op} ?x ?y) => {term}))
(for (op term) ((shl (and (shl ?x n) (* (& (<< 255 n) 255) {EACH_BYTE})))
                (lshr (and (lshr ?x n) (* (>> 255 n) {EACH_BYTE})))
                (ashr (amdgcn.perm (packed.ashr ?x (* n 0x10001)) (packed.ashr (low-bytes-up ?x) (* n 0x10001)) 0x07030501)))
  (expand bytes.{op} (bytes.{op} ?x #n) => {term} (where (n (& #n 7))) (if (= #n (* n {EACH_BYTE})))))
(simplify low-bytes-of-constant (low-bytes-up #c) => (& (<< #c 8) 0xff00ff00))

;;; A sum over bytes grows from two of them, in a row or in a tree, with the rest masked off.

(macro (byte-mask at...) (| 0 (for each ({at...}) (<< 255 {each}))))
(macro (sum-over-bytes name term sum rest...)
  (for (first second) ((0 8) (16 24) (0 16) (8 24))
    (simplify two-{name} (add ({term} {first} {rest...}) ({term} {second} {rest...})) => ({sum} (byte-mask {first} {second}) {rest...})))
  (for (at below) ((16 0xffff) (24 0xffffff))
    (simplify more-{name} (add ({sum} {below} {rest...}) ({term} {at} {rest...})) => ({sum} (| {below} (byte-mask {at})) {rest...})))
  (for (some others) ((0xffff 0xffff0000) (0x00ff00ff 0xff00ff00))
    (simplify all-{name} (add ({sum} {some} {rest...}) ({sum} {others} {rest...})) => ({sum} -1 {rest...}))))

(macro (byte-distance at unused...) (abs (sub (unsigned-byte ?x {at}) (unsigned-byte ?y {at}))))
(macro (distances bytes unused...) (amdgcn.sad.u8 (and ?x {bytes}) (and ?y {bytes}) 0))
(sum-over-bytes distances byte-distance distances)
(for (first second third) ((8 16 24) (16 8 24))
  (rule sum-of-bytes (add (add (unsigned-byte ?x 0) (unsigned-byte ?x {first})) (add (unsigned-byte ?x {second}) (unsigned-byte ?x {third})))
    => (amdgcn.sad.u8 ?x 0 0)))
(rule sum-of-bytes (add (add (add (unsigned-byte ?x 0) (unsigned-byte ?x 8)) (unsigned-byte ?x 16)) (unsigned-byte ?x 24))
  => (amdgcn.sad.u8 ?x 0 0))
(simplify two-half-distances (add (abs:32 (sub (and ?x 0xffff) (and ?y 0xffff))) (abs (sub (lshr ?x 16) (lshr ?y 16))))
  => (amdgcn.sad.u16 ?x ?y 0))
(tile add-distances (add (amdgcn.sad.u16 ?x ?y 0) ?z) => (V_SAD_U16 ?x ?y ?z))
(tile add-distances (add (amdgcn.sad.u8 ?x ?y 0) ?z) => (V_SAD_U8 ?x ?y ?z))

(macro (byte-product at first second how) (mul ({first}-byte ?x {at}) ({second}-byte ?y {at})))
(macro (products bytes first second how) (amdgcn.dot4 (and ?x {bytes}) ?y 0 {how}))
(when fused
  (sum-over-bytes products byte-product products unsigned unsigned 0)
  (sum-over-bytes products byte-product products signed signed 3)
  (when gfx11-plus (sum-over-bytes products byte-product products unsigned signed 2))
  (rule add-products (add (amdgcn.dot4 ?x ?y 0 #how) ?z) => (amdgcn.dot4 ?x ?y ?z #how) (if (< #how 4))))
