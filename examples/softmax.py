#!/usr/bin/env python3
"""Compiles a Triton kernel through eggsel, with no GPU. Writes softmax.hsaco, and the IR below recorded/."""

from pathlib import Path

import eggsel.triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, columns: tl.tensor, BLOCK: tl.constexpr) -> None:
    inside = tl.arange(0, BLOCK) < columns
    offsets = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    row = tl.load(x + offsets, mask=inside, other=float("-inf"))
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + offsets, powers / tl.sum(powers, axis=0), mask=inside)


eggsel.triton.install(record="recorded")
# With a GPU, launch the kernel as usual instead: `softmax[(rows,)](x, out, columns, BLOCK=1024)`.
source = ASTSource(softmax, {"x": "*fp32", "out": "*fp32", "columns": "i32", "BLOCK": "constexpr"}, {"BLOCK": 1024})
kernel = triton.compile(source, target=GPUTarget("hip", "gfx942", 64))
Path("softmax.hsaco").write_bytes(kernel.asm["hsaco"])
