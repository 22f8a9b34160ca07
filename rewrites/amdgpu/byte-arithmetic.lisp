(version 1)

;;; Arithmetic on each byte.

(for (op join odd) ((add and 0) (sub or {EACH_BYTE}))
  (tile byte-mean ({op}:32 ({join} ?x ?y) (and (lshr (xor ?x ?y) 1) 0x7f7f7f7f)) => (V_LERP_U8 ?x ?y {odd})))
(simplify saturate-two-bytes (concat (clamped-to-byte ?x:16) (clamped-to-byte ?y:16))
  => (amdgcn.sat.pk.u8 (concat ?x ?y)))

;; The byte of x at this bit offset, extended to a word, in the form that `simplify` leaves it in.
(macro (unsigned-byte x at)
  (pick (= {at} 0) (and:32 {x} 255) (pick (= {at} 24) (lshr:32 {x} 24) (and:32 (lshr {x} {at}) 255))))
(macro (signed-byte x at)
  (pick (= {at} 0) (sext-inreg:32 {x} 8) (pick (= {at} 24) (ashr:32 {x} 24) (sext-inreg:32 (lshr {x} {at}) 8))))

;;; A packed 16-bit instruction computes the high byte of each half, as long as the low bytes cannot carry or borrow
;;; into it. A second instruction computes the low bytes.

(macro (low-bytes-up x) (packed.shl {x} 0x00080008))
(macro (even-and-odd even odd) (or (and {even} 0x00ff00ff) (and {odd} 0xff00ff00)))
(define NO_CARRY (and ?x 0xff00ff00))
(define NO_BORROW (or ?x 0x00ff00ff))

(for (name op) ((bytes.and and) (bytes.or or) (bytes.xor xor))
  (expand {name} ({name} ?x ?y) => ({op} ?x ?y)))
(for (name packed left) ((bytes.add packed.add {NO_CARRY}) (bytes.sub packed.sub {NO_BORROW}))
  (expand {name} ({name} ?x ?y) => (even-and-odd ({packed} ?x ?y) ({packed} {left} ?y))))
(expand bytes.mul (bytes.mul ?x ?y)
  => (even-and-odd (packed.mul ?x ?y) (packed.mul {NO_CARRY} (packed.lshr ?y 0x00080008))))
;; These work only at the top of a half, so the low bytes move up, and a permute collects the four results.
(for (name packed left)
     ((bytes.umin packed.umin ?x) (bytes.umax packed.umax ?x) (bytes.smin packed.smin ?x) (bytes.smax packed.smax ?x)
      (bytes.uaddsat packed.uaddsat {NO_CARRY}) (bytes.saddsat packed.saddsat {NO_CARRY})
      (bytes.usubsat packed.usubsat {NO_BORROW}) (bytes.ssubsat packed.ssubsat {NO_BORROW}))
  (expand {name} ({name} ?x ?y)
    => (amdgcn.perm ({packed} {left} ?y) ({packed} (low-bytes-up ?x) (low-bytes-up ?y)) 0x07030501)))
;; Shifts of every byte by the same constant.
(for (name term)
     ((bytes.shl (and (shl ?x n) (* (& (<< 255 n) 255) {EACH_BYTE})))
      (bytes.lshr (and (lshr ?x n) (* (>> 255 n) {EACH_BYTE})))
      (bytes.ashr
        (amdgcn.perm (packed.ashr ?x (* n 0x10001)) (packed.ashr (low-bytes-up ?x) (* n 0x10001)) 0x07030501)))
  (expand {name} ({name} ?x #n) => {term} (where (n (& #n 7))) (if (= #n (* n {EACH_BYTE})))))
(simplify low-bytes-of-constant (low-bytes-up #c) => (& (<< #c 8) 0xff00ff00))

;;; Sums over the four bytes of a word: of absolute differences (V_SAD_U8), and of products (V_DOT4).
;;; A sum of two terms becomes the instruction, with the other two bytes masked off. It then takes in one more term
;;; at a time, or another such sum, so that both a chain and a tree of additions end as one instruction.

(macro (byte-mask at...) (| 0 (for each ({at...}) (<< 255 {each}))))
;; The bit offsets of two bytes.
(define TWO_BYTES (0 8) (16 24) (0 16) (8 24))
;; The bit offset of a byte, and the mask of those below it.
(define NEXT_BYTE (16 0xffff) (24 0xffffff))
;; Two masks that make a whole word.
(define ALL_BYTES (0xffff 0xffff0000) (0x00ff00ff 0xff00ff00))

(macro (byte-distance at) (abs (sub (unsigned-byte ?x {at}) (unsigned-byte ?y {at}))))
(macro (distances bytes) (amdgcn.sad.u8 (and ?x {bytes}) (and ?y {bytes}) 0))
(for (first second) ({TWO_BYTES})
  (simplify two-distances (add (byte-distance {first}) (byte-distance {second}))
    => (distances (byte-mask {first} {second}))))
(for (at below) ({NEXT_BYTE})
  (simplify more-distances (add (distances {below}) (byte-distance {at})) => (distances (| {below} (byte-mask {at})))))
(for (some others) ({ALL_BYTES})
  (simplify all-distances (add (distances {some}) (distances {others})) => (distances -1)))

(for (first second third) ((8 16 24) (16 8 24))
  (rule sum-of-bytes (add (add (unsigned-byte ?x 0) (unsigned-byte ?x {first}))
                          (add (unsigned-byte ?x {second}) (unsigned-byte ?x {third})))
    => (amdgcn.sad.u8 ?x 0 0)))
(rule sum-of-bytes
  (add (add (add (unsigned-byte ?x 0) (unsigned-byte ?x 8)) (unsigned-byte ?x 16)) (unsigned-byte ?x 24))
  => (amdgcn.sad.u8 ?x 0 0))
(simplify two-half-distances (add (abs:32 (sub (and ?x 0xffff) (and ?y 0xffff))) (abs (sub (lshr ?x 16) (lshr ?y 16))))
  => (amdgcn.sad.u16 ?x ?y 0))
(tile add-distances (add (amdgcn.sad.u16 ?x ?y 0) ?z) => (V_SAD_U16 ?x ?y ?z))
(tile add-distances (add (amdgcn.sad.u8 ?x ?y 0) ?z) => (V_SAD_U8 ?x ?y ?z))

;; `how` says which operands are signed; see `amdgcn.dot4`.
(macro (products bytes how) (amdgcn.dot4 (and ?x {bytes}) ?y 0 {how}))
(when fused
  (for (how x-byte y-byte)
       ((0 unsigned-byte unsigned-byte) (3 signed-byte signed-byte) (when gfx11-plus (2 unsigned-byte signed-byte)))
    (for (first second) ({TWO_BYTES})
      (simplify two-products
        (add (mul ({x-byte} ?x {first}) ({y-byte} ?y {first})) (mul ({x-byte} ?x {second}) ({y-byte} ?y {second})))
        => (products (byte-mask {first} {second}) {how})))
    (for (at below) ({NEXT_BYTE})
      (simplify more-products (add (products {below} {how}) (mul ({x-byte} ?x {at}) ({y-byte} ?y {at})))
        => (products (| {below} (byte-mask {at})) {how})))
    (for (some others) ({ALL_BYTES})
      (simplify all-products (add (products {some} {how}) (products {others} {how})) => (products -1 {how}))))
  (rule add-products (add (amdgcn.dot4 ?x ?y 0 #how) ?z) => (amdgcn.dot4 ?x ?y ?z #how) (if (< #how 4))))
