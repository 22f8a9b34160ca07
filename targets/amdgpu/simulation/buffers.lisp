(version 1)

;;; Buffers, scratch memory among them. src/arch/amdgpu/wave/buffers.rs has the bounds check.

;; Where an access goes: the resource, the index if there is one, the offset, and the scalar offset.
(operator amdgcn.raw-buffer (128 32 32) 32)
(operator amdgcn.indexed-buffer (128 32 32 32) 32)

(define BUFFER 8)
(define IN_BUFFER (operands (?resource:128 s) (?scalar:32 s) (#offset:32 any)))
(define VBUFFER (pick gfx12-plus _VBUFFER ""))

(for (mode operands text address)
     ((OFFSET (operands) "" (amdgcn.raw-buffer ?resource #offset ?scalar))
      (OFFEN (operands (?p:32 v)) "?p, " (amdgcn.raw-buffer ?resource (add ?p #offset) ?scalar))
      (IDXEN (operands (?p:32 v)) "?p, " (amdgcn.indexed-buffer ?resource ?p #offset ?scalar))
      (BOTHEN (operands (?p:64 v)) "?p, " (amdgcn.indexed-buffer ?resource (lo ?p) (add (hi ?p) #offset) ?scalar)))
  (for (op bits name) ({LOADS})
    (memory BUFFER_LOAD_{name}{VBUFFER}_{mode} {BUFFER} {bits} "{text}?resource, ?scalar, #offset, #policy, #swizzled"
      {IN_BUFFER} {operands} (operands (#policy:32 any) (#swizzled:32 any)) (result v ({op} {address} ?m))))
  (for (data value bits name)
       ((for (data bits name) ({STORES}) ({data} ?x {bits} {name}))
        (32 (hi ?x) 8 BYTE_D16_HI) (32 (hi ?x) 16 SHORT_D16_HI))
    (memory BUFFER_STORE_{name}{VBUFFER}_{mode} {BUFFER} {bits}
      "?x, {text}?resource, ?scalar, #offset, #policy, #swizzled" {IN_BUFFER} {operands}
      (operands (#policy:32 any) (#swizzled:32 any) (?x:{data} v)) (result effect (store {value} {address} ?m))))
  (for (op bits name) ((load:16 8 UBYTE) (sload:16 8 SBYTE) (load:16 16 SHORT))
    (for (half value) (("" (concat ({op} {address} ?m) (hi ?old))) (_HI (concat (lo ?old) ({op} {address} ?m))))
      (memory BUFFER_LOAD_{name}_D16{half}{VBUFFER}_{mode} {BUFFER} {bits}
        "{text}?resource, ?scalar, #offset, #policy, #swizzled, ?old" {IN_BUFFER} {operands}
        (operands (#policy:32 any) (#swizzled:32 any) (?old:32 v)) (result v {value}))))
  (for (name op data bits) ({INTEGER_ATOMICS} {OTHER_ATOMICS})
    (for (returns place wrap) ((_RTN v itself) ("" effect discard))
      (memory BUFFER_ATOMIC_{name}{VBUFFER}_{mode}{returns} {BUFFER} {bits}
        "?x, {text}?resource, ?scalar, #offset, #policy" {IN_BUFFER} {operands}
        (operands (#policy:32 any) (?x:{data} v)) (result {place} ({wrap} ({op} ?x {address} ?m)))))))

(for (op bits name) ({SCALAR_LOADS})
  (for (mode operands text offset)
       ((IMM (operands) "#offset" #offset)
        (SGPR_IMM (operands (?index:32 s)) "?index, #offset" (add ?index #offset)))
    (memory S_BUFFER_LOAD_{name}_{mode} {BUFFER} {bits} "?resource, {text}, 0"
      (operands (?resource:128 s) (#offset:32 any)) {operands}
      (result s ({op} (amdgcn.raw-buffer ?resource {offset} 0) ?m)))))
