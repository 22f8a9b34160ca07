(version 1)

;;; What the files of this folder share.

(define EXEC "implicit $exec")
(define SCC "implicit-def dead $scc")
(define GFX (pick gfx12-plus gfx12 (pick gfx11-plus gfx11 gfx10)))

;; A boolean immediate is 0 or -1. Each row has one, and the modifier bit that it stands for.
(define OP_SEL_BITS (0 0) (-1 4))
(define SIGNEDNESS (0 8) (-1 9))

(macro (amdgcn name clauses...) (direct llvm.amdgcn.{name} {clauses...}))

;; The bits of an intrinsic's cache policy that an instruction takes.
(table policy-bits (pick gfx12-plus 31 23))
