(version 1)

;;; Definitions that the files of this folder share.

(define EXEC "implicit $exec")
(define MODE_AND_EXEC "implicit $mode, implicit $exec")
(define SCC "implicit-def dead $scc")
(define GFX (pick gfx12-plus gfx12 (pick gfx11-plus gfx11 gfx10)))

;; An intrinsic's `i1` immediate is 0 or -1. Each row: that value, and the source modifiers that it becomes.
(define OP_SEL_BITS (0 0) (-1 4))
(define SIGNEDNESS (0 8) (-1 9))

;; The mask of the bits of an intrinsic's cache policy that go into the instruction.
(table policy-bits (pick gfx12-plus 31 23))
