(version 1)

;;; Arithmetic on each byte.

(for (op join odd) ((add and 0) (sub or {EACH_BYTE}))
  (tile byte-mean ({op}:32 ({join} ?x ?y) (and (lshr (xor ?x ?y) 1) 0x7f7f7f7f)) => (V_LERP_U8 ?x ?y {odd})))
(simplify saturate-two-bytes (concat (clamped-to-byte ?x:16) (clamped-to-byte ?y:16)) => (amdgcn.sat.pk.u8 (concat ?x ?y)))

(macro (unsigned-byte x at)
  (pick (= {at} 0) (and:32 {x} 255) (pick (= {at} 24) (lshr:32 {x} 24) (and:32 (lshr {x} {at}) 255))))
(macro (signed-byte x at)
  (pick (= {at} 0) (sext-inreg:32 {x} 8) (pick (= {at} 24) (ashr:32 {x} 24) (sext-inreg:32 (lshr {x} {at}) 8))))

;; A byte in a word whose other bits do not matter.
(macro (loose-byte x at) (pick (= {at} 0) {x} (lshr:32 {x} {at})))
(macro (top-byte x at) (pick (= {at} 24) (and:32 {x} 0xff000000) (shl:32 (loose-byte {x} {at}) 24)))

;;; A packed instruction computes the high byte of each half, if the low bytes cannot carry into it. A second one
;;; computes the other two. Each rule sees two bytes, and both pairs of a word lead to the same value.

(macro (by-halves op left) (amdgcn.perm (packed.{op} {left} ?y) (packed.{op} (shl-halves ?x) (shl-halves ?y)) 0x07030501))
(macro (shl-halves x) (packed.shl {x} 0x00080008))
(macro (on-each-byte name byte result)
  (for (half first second) ((lo 0 8) (hi 16 24))
    (simplify {name}-bytes (concat (trunc:8 ({byte} {name} {first})) (trunc:8 ({byte} {name} {second}))) => ({half} {result}))))

(macro (of-loose op at) ({op}:32 (loose-byte ?x {at}) (loose-byte ?y {at})))
(macro (of-unsigned op at) ({op} (unsigned-byte ?x {at}) (unsigned-byte ?y {at})))
(macro (of-signed op at) ({op} (signed-byte ?x {at}) (signed-byte ?y {at})))
(macro (of-top op at) ((pick (= {op} uaddsat) lshr ashr) ({op} (top-byte ?x {at}) (top-byte ?y {at})) 24))
(define NO_CARRY (and ?x 0xff00ff00))
(define NO_BORROW (or ?x 0x00ff00ff))

(for op (and or xor)
  (on-each-byte {op} of-loose ({op} ?x ?y)))
(for (op left) ((add {NO_CARRY}) (sub {NO_BORROW}))
  (on-each-byte {op} of-loose (or (and (packed.{op} ?x ?y) 0x00ff00ff) (and (packed.{op} {left} ?y) 0xff00ff00))))
(for (op byte left) ((umin of-unsigned ?x) (umax of-unsigned ?x) (smin of-signed ?x) (smax of-signed ?x)
                     (usubsat of-unsigned {NO_BORROW})
                     (uaddsat of-top {NO_CARRY}) (saddsat of-top {NO_CARRY}) (ssubsat of-top {NO_BORROW}))
  (on-each-byte {op} {byte} (by-halves {op} {left})))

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
(tile add-distances (add (amdgcn.sad.u8 ?x ?y 0) ?z) => (V_SAD_U8 ?x ?y ?z))

(macro (byte-product at first second how) (mul ({first}-byte ?x {at}) ({second}-byte ?y {at})))
(macro (products bytes first second how) (amdgcn.dot4 (and ?x {bytes}) ?y 0 {how}))
(when fused
  (sum-over-bytes products byte-product products unsigned unsigned 0)
  (sum-over-bytes products byte-product products signed signed 3)
  (when gfx11-plus (sum-over-bytes products byte-product products unsigned signed 2))
  (rule add-products (add (amdgcn.dot4 ?x ?y 0 #how) ?z) => (amdgcn.dot4 ?x ?y ?z #how) (if (< #how 4))))
