(version 1)

;;; The registers that a function preserves, by calling convention. Each item is a range of SGPRs, VGPRs or AGPRs.
;;; s32 is the stack pointer. Every function also preserves EXEC, MODE, and the inactive lanes of all VGPRs.

(table preserved.default
  s32-39 s48-55 s64-71 s80-87 s96-105
  v40-47 v56-63 v72-79 v88-95 v104-111 v120-127 v136-143 v152-159 v168-175 v184-191 v200-207 v216-223 v232-239 v248-255
  (when gfx90a-insts a32-255))

;; `amdgpu_gfx`. Its results may fill the VGPRs below these.
(table preserved.graphics
  s4-29 s32-33 s64-105
  v136-143 v152-159 v168-175 v184-191 v200-207 v216-223 v232-239 v248-255)

;; A function that only its own module can call may overwrite more, since llc tells its callers what.
(table preserved.local s32-32)
