(version 1)

(processor hexagonv85
  hlx
  ranges               ; import tracks the least and the greatest value of each integer
  standalone           ; no llc comes before or after selection
  vectors-span-lanes)  ; a vector is one value that differs by lane, and a scalar is a uniform one

;; `greedy` is on for that selector, and `loops` for a function that has one.
(variants greedy loops)
(feature upstream greedy)

(define WORD 16)
(layout (word {WORD}) (widest-phi 32) (lanes 1024))

;; There is one memory. An access to a block, in which each lane has its own halfword, counts as a space.
(define SCALARS 0)
(define BLOCKS 1)
(address-space {SCALARS} 32)
(address-space {BLOCKS} 32 per-lane)

(include
  "rewrites/guards.lisp"
  "targets/hlx/operators.lisp"
  "targets/hlx/locations.lisp"
  "targets/hlx/shapes.lisp"
  "targets/hlx/alu.lisp"
  "targets/hlx/mpy.lisp"
  "targets/hlx/shift.lisp"
  "targets/hlx/pair.lisp"
  "targets/hlx/scalar.lisp"
  "targets/hlx/memory.lisp"
  "targets/hlx/control.lisp"
  "targets/hlx/registers.lisp")

;; Within each kind of rule the first match wins, so the particular comes before the general.
(include "rewrites/hlx/averages.lisp" "rewrites/hlx/parts.lisp")
(unless upstream (include "rewrites/hlx/narrowing.lisp"))
(include
  "rewrites/combine/arithmetic.lisp"
  "rewrites/combine/bitwise.lisp"
  "rewrites/combine/shift.lisp"
  "rewrites/combine/select.lisp"
  "rewrites/legalize/booleans.lisp"

  "rewrites/hlx/scalars.lisp"
  "rewrites/hlx/bytes.lisp"
  "rewrites/hlx/masks.lisp"
  "rewrites/hlx/pairs.lisp"
  "rewrites/hlx/shifts.lisp"
  "rewrites/hlx/multiply.lisp"
  "rewrites/hlx/bits.lisp"
  "rewrites/hlx/other-widths.lisp"

  "rewrites/combine/compare.lisp"
  "rewrites/legalize/divide.lisp")
