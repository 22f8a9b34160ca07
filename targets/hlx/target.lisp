(version 1)

(processor hexagonv85
  hlx
  ranges               ; import tracks the least and the greatest value of each integer
  standalone           ; no llc comes before or after selection
  vectors-span-lanes)  ; a vector is one value that differs by lane, and a scalar is a uniform one

;; `greedy` is on for that selector, and `loops` for a function that has one.
(variants greedy loops)
;; The greedy selector is the baseline, so it gets only the patterns of LLVM's unreleased HLX support.
(feature upstream greedy)

(define WORD 16)
(layout (word {WORD}) (widest-phi 32) (lanes 1024))

;; The hardware has one address space. A vector access moves a block of 2048 bytes, one halfword for each lane; it is
;; modelled as a 16-bit access in a per-lane space of its own.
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
  "targets/hlx/scalar-compound.lisp"
  "targets/hlx/scalar-pair.lisp"
  "targets/hlx/scalar-float.lisp"
  "targets/hlx/scalar-memory.lisp"
  "targets/hlx/library.lisp"
  "targets/hlx/memory.lisp"
  "targets/hlx/control.lisp"
  "targets/hlx/registers.lisp"
  "targets/hlx/refusals.lisp")

;; Within each kind of rule the first match wins, so special cases come before general ones.
(include "rewrites/hlx/averages.lisp" "rewrites/hlx/parts.lisp")
(unless upstream (include "rewrites/hlx/narrowing.lisp"))
(include
  "rewrites/combine/arithmetic.lisp"
  "rewrites/combine/bitwise.lisp"
  "rewrites/combine/shift.lisp"
  "rewrites/combine/select.lisp"
  "rewrites/legalize/booleans.lisp"

  "rewrites/hlx/scalars.lisp"
  "rewrites/hlx/scalar-memory.lisp"
  "rewrites/hlx/scalar-floats.lisp"
  "rewrites/hlx/bytes.lisp"
  "rewrites/hlx/masks.lisp"
  "rewrites/hlx/pairs.lisp"
  "rewrites/hlx/shifts.lisp"
  "rewrites/hlx/multiply.lisp"
  "rewrites/hlx/bits.lisp"
  "rewrites/hlx/64-bit.lisp"
  "rewrites/hlx/odd-widths.lisp"

  "rewrites/combine/compare.lisp"
  "rewrites/legalize/divide-exact.lisp"
  "rewrites/hlx/divide.lisp")
