#!/usr/bin/env python3
"""Runs Triton's own assembly for a matrix product, a softmax and attention in eggsel's simulator.

Each result is compared with NumPy's. Neither eggsel's selector nor its interpreter takes part, so agreement is evidence
that the simulator's meanings are the hardware's. Needs `pip install triton==3.6.0 numpy`, and no GPU.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

LANES = {"gfx90a": 64, "gfx942": 64, "gfx950": 64, "gfx1100": 32, "gfx1200": 32}
WAVES = 4
ELEMENTS = {"float16": "*fp16", "float32": "*fp32", "int8": "*i8", "int32": "*i32", "uint8": "*u8"}


@triton.jit
def product(a: tl.tensor, b: tl.tensor, out: tl.tensor, depth: tl.tensor, SIZE: tl.constexpr, SUM: tl.constexpr) -> None:
    lines, steps = tl.arange(0, SIZE), tl.arange(0, 32)
    total = tl.zeros((SIZE, SIZE), SUM)
    for start in range(0, depth, 32):
        left = tl.load(a + lines[:, None] * depth + start + steps[None, :])
        right = tl.load(b + (start + steps[:, None]) * SIZE + lines[None, :])
        total = tl.dot(left, right, total, input_precision="ieee", out_dtype=SUM)
    tl.store(out + lines[:, None] * SIZE + lines[None, :], total)


@triton.jit
def scaled_product(
    a: tl.tensor, a_scales: tl.tensor, b: tl.tensor, b_scales: tl.tensor, out: tl.tensor, depth: tl.tensor,
    SIZE: tl.constexpr, PER_BYTE: tl.constexpr, FORMAT: tl.constexpr,
) -> None:
    """A has the given format, and B has 8 bits. Each run of 32 elements has its own scale."""
    lines, steps, runs = tl.arange(0, SIZE), tl.arange(0, 128), tl.arange(0, 4)
    total = tl.zeros((SIZE, SIZE), tl.float32)
    for start in range(0, depth, 128):
        left = tl.load(a + (lines[:, None] * depth + start) // PER_BYTE + tl.arange(0, 128 // PER_BYTE)[None, :])
        right = tl.load(b + (start + steps[:, None]) * SIZE + lines[None, :])
        scales = (lines[:, None] * depth + start) // 32 + runs[None, :]
        total = tl.dot_scaled(left, tl.load(a_scales + scales), FORMAT, right, tl.load(b_scales + scales), "e4m3", total)
    tl.store(out + lines[:, None] * SIZE + lines[None, :], total)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, width: tl.tensor, SIZE: tl.constexpr) -> None:
    columns = tl.arange(0, SIZE)
    places = tl.program_id(0) * width + columns
    row = tl.load(x + places, mask=columns < width, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + places, powers / tl.sum(powers, 0), mask=columns < width)


@triton.jit
def attention(q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, length: tl.tensor, SIZE: tl.constexpr) -> None:
    lines = tl.arange(0, SIZE)
    tile = lines[:, None] * SIZE + lines[None, :]
    queries = tl.load(q + tile)
    most = tl.full((SIZE,), -float("inf"), tl.float32)
    weight = tl.zeros((SIZE,), tl.float32)
    total = tl.zeros((SIZE, SIZE), tl.float32)
    for start in range(0, length, SIZE):
        scores = tl.dot(queries, tl.trans(tl.load(k + start * SIZE + tile))) / 8
        new_most = tl.maximum(most, tl.max(scores, 1))
        powers, decay = tl.exp(scores - new_most[:, None]), tl.exp(most - new_most)
        weight = weight * decay + tl.sum(powers, 1)
        total = tl.dot(powers.to(tl.float16), tl.load(v + start * SIZE + tile), total * decay[:, None])
        most = new_most
    tl.store(out + tile, total / weight[:, None])


@dataclass
class Case:
    name: str
    kernel: Any
    inputs: list[Any]
    expected: Any
    count: int
    constants: dict[str, Any]
    tolerance: float
    groups: int = 1


def normalized_powers(scores: Any) -> Any:
    powers = np.exp(scores - scores.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def small_floats(bits: Any, exponent_bits: int, fraction_bits: int) -> Any:
    exponent = (bits >> fraction_bits) % 2**exponent_bits
    mantissa = bits % 2**fraction_bits / 2**fraction_bits + (exponent > 0)
    sign = (-1.0) ** (bits >> exponent_bits + fraction_bits)
    return sign * mantissa * 2.0 ** (np.maximum(exponent, 1) - (2 ** (exponent_bits - 1) - 1))


def scaled_cases(random: Any) -> Iterator[Case]:
    for size, name, per_byte in ((16, "e4m3", 1), (64, "e4m3", 1), (16, "e2m1", 2), (64, "e2m1", 2)):
        # Without its lowest bit a byte is no NaN.
        a, b = (random.integers(0, 128, shape) * 2 for shape in ((size, 256 // per_byte), (256, size)))
        a_scales, b_scales = (random.integers(125, 130, (size, 8)) for _ in range(2))
        left = small_floats(a, 4, 3) if per_byte == 1 else small_floats(np.stack([a % 16, a // 16], 2).reshape(size, 256), 2, 1)
        left = left * 2.0 ** (a_scales - 127).repeat(32, 1)
        right = small_floats(b, 4, 3) * 2.0 ** (b_scales - 127).repeat(32, 1).T
        inputs = [array.astype("uint8") for array in (a, a_scales, b, b_scales)]
        constants = {"SIZE": size, "PER_BYTE": per_byte, "FORMAT": name}
        yield Case(f"scaled {name} product of size {size}", scaled_product, inputs, (left @ right).astype("float32"), 256, constants, 1e-5)


def cases(cpu: str) -> Iterator[Case]:
    random = np.random.default_rng(1)
    if cpu == "gfx950":
        yield from scaled_cases(random)
    for size in (16, 64):
        for element, total, kind in (("float16", "float32", tl.float32), ("float32", "float32", tl.float32), ("int8", "int32", tl.int32)):
            scale = 30 if element == "int8" else 1
            a, b = ((scale * random.normal(size=shape)).astype(element) for shape in ((size, 96), (96, size)))
            expected = (a.astype("float64") @ b.astype("float64")).astype(total)
            yield Case(f"{element} product of size {size}", product, [a, b], expected, 96, {"SIZE": size, "SUM": kind}, 1e-5)
    x = random.normal(size=(3, 1008)).astype("float32")
    yield Case("softmax", softmax, [x], normalized_powers(x), 1008, {"SIZE": 1024}, 1e-5, groups=3)
    q, k, v = (random.normal(size=(rows, 64)).astype("float16") for rows in (64, 192, 192))
    weights = normalized_powers(q.astype("float32") @ k.astype("float32").T / 8)
    yield Case("attention", attention, [q, k, v], weights @ v.astype("float32"), 192, {"SIZE": 64}, 1e-3)


def assembly(case: Case, cpu: str) -> str:
    """Specialized as Triton's launcher does for aligned tensors below 2 GiB, which it reaches through buffers."""
    types = [ELEMENTS[str(array.dtype)] for array in (*case.inputs, case.expected)]
    signature = dict(zip(case.kernel.arg_names, [*types, "i32"], strict=False)) | dict.fromkeys(case.constants, "constexpr")
    facts = {(index,): [["tt.divisibility", 16], ["tt.pointer_range", 32]] for index in range(len(types))}
    facts[len(types),] = [["tt.divisibility", 16]]
    source = ASTSource(case.kernel, signature, case.constants, facts)
    return str(triton.compile(source, GPUTarget("hip", cpu, LANES[cpu]), {"num_warps": WAVES}).asm["amdgcn"])


def error(eggsel: str, case: Case, cpu: str, folder: Path) -> float:
    """The largest error, as a share of the largest result."""
    (folder / "kernel.s").write_text(assembly(case, cpu))
    command = [eggsel, "run", str(folder / "kernel.s"), f"--grid={case.groups}", f"--block={WAVES * LANES[cpu]}"]
    for position, array in enumerate((*case.inputs, np.zeros_like(case.expected))):
        array.tofile(folder / str(position))
        command.append(f"--arg={position}=@{folder / str(position)}")
    # Triton adds two pointers that these kernels do not use.
    out = len(case.inputs)
    command += [f"--arg={out + 1}={case.count}", f"--arg={out + 2}=0", f"--arg={out + 3}=0", f"--save={out}={folder / 'out'}"]
    subprocess.run(command, check=True)
    found = np.fromfile(folder / "out", case.expected.dtype).reshape(case.expected.shape)
    return float(np.abs(found - case.expected).max() / np.abs(case.expected).max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eggsel", help="the program to run")
    parser.add_argument("--cpu", nargs="+", choices=LANES, default=list(LANES))
    arguments = parser.parse_args()
    all_agree = True
    with tempfile.TemporaryDirectory() as folder:
        for cpu in arguments.cpu:
            for case in cases(cpu):
                found = error(arguments.eggsel, case, cpu, Path(folder))
                all_agree &= found <= case.tolerance
                print(f"{cpu} {case.name}: error {found:.1e}, {'agrees' if found <= case.tolerance else 'DIFFERS'}")
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
