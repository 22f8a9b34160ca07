(version 1)

;;; V_BITOP3_B32 computes any function of three bits. Bit 4 x + 2 y + z of its table is the result.

(macro (table-entry number x y z) (and (sext (extract:1 ?table {number})) (and (and {x} {y}) {z})))
(macro (table-half first second third fourth x)
  (or (or (table-entry {first} {x} (not ?y) (not ?z)) (table-entry {second} {x} (not ?y) ?z))
      (or (table-entry {third} {x} ?y (not ?z)) (table-entry {fourth} {x} ?y ?z))))
(operator amdgcn.bitop3 (a a a 32) a (intrinsic llvm.amdgcn.bitop3))
(meaning bitop3 (amdgcn.bitop3 ?x ?y ?z ?table) => (or (table-half 0 1 2 3 (not ?x)) (table-half 4 5 6 7 ?x)))

(immediate truth-table #table:32 free (if (< #table 256)))
(valu V_BITOP3_B32 (operands (?a:32 vsrc) (?b:32 vsrc) (?c:32 vsrc) (#table:32 truth-table)) "?a, ?b, ?c, #table"
  (amdgcn.bitop3 ?a ?b ?c #table) (cost {VOP3}))

(unless simulation
  (expand short-bitop3 (amdgcn.bitop3:16 ?x ?y ?z #table)
    => (lo (amdgcn.bitop3:32 (anyext ?x) (anyext ?y) (anyext ?z) #table)))
  ;; The tables of x, y and z alone are 0xf0, 0xcc and 0xaa.
  (define BITWISE (and &) (or |) (xor ^))
  (for (outer on-outer) ({BITWISE})
    (for (inner on-inner) ({BITWISE})
      (for (pair of-pair) ((({inner} ?x ?y) ({on-inner} 0xf0 0xcc))
                           (({inner} ?x (not ?y)) ({on-inner} 0xf0 0x33))
                           ((not ({inner} ?x ?y)) (^ ({on-inner} 0xf0 0xcc) 0xff)))
        (for (third of-third) ((?z 0xaa) ((not ?z) 0x55))
          (tile truth-table ({outer}:32 {pair} {third})
            => (V_BITOP3_B32 ?x ?y ?z ({on-outer} {of-pair} {of-third}))))))))
(when simulation
  (valu-named V_BITOP3_B16 V_BITOP3_B16_e64 (operands (?a:16 vsrc0) (?b:16 vsrc0) (?c:16 vsrc0) (#table:32 any))
    "?a, ?b, ?c, #table, 0" (result v (amdgcn.bitop3 ?a ?b ?c #table))))
