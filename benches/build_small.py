#!/usr/bin/env python3
"""Generate small functions that cross every common operation with every common type and bank.

Writes OUT/<family>/<name>.ll: one to three operations each, after InstCombine, for any processor.
The same seed gives the same files. Try other seeds, to see whether a rule is general.
"""

import argparse
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

FLOATS = {16: "half", 32: "float", 64: "double"}
INTEGER_OPERATORS = ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"]
INTEGER_CALLS = ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"]
FLOAT_CALLS = ["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum", "copysign"]
FLOAT_FUNCTIONS = ["fabs", "floor", "ceil", "trunc", "rint", "round", "sqrt", "canonicalize"]
TRANSCENDENTALS = ["exp2", "log2", "exp", "log"]  # LLVM has none for double
FLAGS = ["", "", "", "contract", "contract", "nnan nsz", "arcp contract afn", "fast"]
FLOAT_CONSTANTS = ["0.0", "-0.0", "0.5", "1.0", "-1.0", "2.0", "4.0", "3.0", "0.25", "255.0", "-16.0"]
SPACES = {"global": 1, "lds": 3, "constant": 4, "scratch": 5, "flat": 0}
OFFSETS = (0, 16, 64, 2048, 4096, 8192, 65536, 1 << 20)


@dataclass(frozen=True)
class Type:
    bits: int
    count: int = 1
    is_float: bool = False

    def __str__(self) -> str:
        return self.element if self.count == 1 else f"<{self.count} x {self.element}>"

    @property
    def element(self) -> str:
        return FLOATS[self.bits] if self.is_float else f"i{self.bits}"

    @property
    def suffix(self) -> str:
        return f"{f'v{self.count}' if self.count > 1 else ''}{'f' if self.is_float else 'i'}{self.bits}"


FAMILIES = {
    "integer": [Type(bits) for bits in (8, 16, 32, 32, 32, 64, 64)],
    "float": [Type(bits, 1, True) for bits in (16, 32, 32, 64)],
    "integer-vector": [Type(8, 2), Type(8, 4), Type(16, 2), Type(16, 4), Type(32, 2), Type(64, 2)],
    "float-vector": [Type(16, 2, True), Type(16, 4, True), Type(32, 2, True), Type(32, 4, True)],
}


class Function:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.uniform_share = rng.choice([0, 0, 0.4, 1])
        self.flags = rng.choice(FLAGS)
        self.parameters: list[str] = []
        self.lines: list[str] = []

    def parameter(self, kind: Type | str) -> str:
        name = f"%a{len(self.parameters)}"
        self.parameters.append(f"{kind}{' inreg' if self.rng.random() < self.uniform_share else ''} {name}")
        return name

    def emit(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, kind: Type, choices: list[str] | list[int]) -> str:
        value = choices[self.rng.randrange(len(choices))]
        return str(value) if kind.count == 1 else f"splat ({kind.element} {value})"

    def operand(self, kind: Type) -> str:
        if self.rng.random() < 0.6:
            return self.parameter(kind)
        half = 1 << kind.bits // 2
        integers = [1, -1, 2, 3, 7, 8, 15, 100, -16, half, half - 1, -half, -(1 << kind.bits - 1)]
        return self.constant(kind, FLOAT_CONSTANTS if kind.is_float else integers)

    def call(self, name: str, kind: Type, *operands: str, tail: str = "") -> str:
        arguments = ", ".join(f"{kind} {operand}" for operand in operands)
        flags = self.flags if kind.is_float else ""
        return self.emit(f"call {flags} {kind} @llvm.{name}.{kind.suffix}({arguments}{tail})")

    def choose(self, kind: Type, x: str) -> str:
        y = self.operand(kind)
        if kind.is_float:
            test = f"fcmp {self.flags} {self.rng.choice(['olt', 'oge', 'oeq', 'une', 'uno'])}"
        else:
            test = f"icmp {self.rng.choice(['eq', 'ne', 'slt', 'sgt', 'ult', 'ugt'])}"
        condition = self.emit(f"{test} {kind} {x}, {y}")
        arms = self.rng.sample([x, y, self.operand(kind), self.operand(kind)], 2)
        return self.emit(f"select {Type(1, kind.count)} {condition}, {kind} {arms[0]}, {kind} {arms[1]}")

    def integer_step(self, kind: Type, x: str) -> str:
        rng, roll = self.rng, self.rng.random()
        if roll < 0.55:
            operator = rng.choice(INTEGER_OPERATORS)
            amounts = [1, 2, 4, kind.bits // 2, kind.bits - 1]
            is_fixed_shift = "sh" in operator and rng.random() < 0.7
            y = self.constant(kind, amounts) if is_fixed_shift else self.operand(kind)
            return self.emit(f"{operator} {kind} {x}, {y}")
        if roll < 0.75:
            return self.call(rng.choice(INTEGER_CALLS), kind, x, self.operand(kind))
        if roll < 0.85:
            operator = rng.choice(["udiv", "sdiv", "urem", "srem", "sdiv exact", "udiv exact"])
            return self.emit(f"{operator} {kind} {x}, {self.constant(kind, [2, 3, 8, 10, 12, 64])}")
        if roll < 0.9:
            return self.call(rng.choice(["fshl", "fshr"]), kind, x, x, self.operand(kind))
        name = rng.choice(["abs", "ctlz", "cttz", "ctpop", "bitreverse"] + ["bswap"] * (kind.bits > 8))
        return self.call(name, kind, x, tail=", i1 false" * (name in ("abs", "ctlz", "cttz")))

    def float_step(self, kind: Type, x: str) -> str:
        rng, roll = self.rng, self.rng.random()
        if roll < 0.45:
            first, second = rng.sample([x, self.operand(kind)], 2)
            operator = rng.choice(["fadd", "fadd", "fsub", "fmul", "fmul", "fdiv"])
            return self.emit(f"{operator} {self.flags} {kind} {first}, {second}")
        if roll < 0.55:
            return self.call(rng.choice(["fma", "fmuladd"]), kind, x, self.operand(kind), self.operand(kind))
        if roll < 0.72:
            return self.call(rng.choice(FLOAT_CALLS), kind, x, self.operand(kind))
        if roll < 0.78:
            return self.emit(f"fneg {self.flags} {kind} {x}")
        return self.call(rng.choice(FLOAT_FUNCTIONS + TRANSCENDENTALS * (kind.bits < 64)), kind, x)

    def convert(self, kind: Type, x: str) -> tuple[Type, str]:
        rng = self.rng
        is_float = kind.is_float != (rng.random() < 0.4)
        widths = [bits for bits in (8, 16, 32, 64) if bits >= 16 or not is_float]
        target = rng.choice([t for bits in widths if (t := Type(bits, kind.count, is_float)) != kind])
        if kind.is_float != is_float:
            cast = rng.choice(["sitofp", "uitofp"] if is_float else ["fptosi", "fptoui"])
        elif is_float:
            cast = "fpext" if target.bits > kind.bits else "fptrunc"
        else:
            cast = rng.choice(["zext", "sext"]) if target.bits > kind.bits else "trunc"
        return target, self.emit(f"{cast} {kind} {x} to {target}")

    def step(self, kind: Type, x: str) -> tuple[Type, str]:
        roll = self.rng.random()
        if roll < 0.15:
            return self.convert(kind, x)
        if roll < 0.28:
            return kind, self.choose(kind, x)
        if roll < 0.38 and kind.count > 1:
            lanes = ", ".join(f"i32 {self.rng.randrange(2 * kind.count)}" for _ in range(kind.count))
            operands = f"{kind} {x}, {kind} {self.parameter(kind)}"
            return kind, self.emit(f"shufflevector {operands}, {Type(32, kind.count)} <{lanes}>")
        return kind, self.float_step(kind, x) if kind.is_float else self.integer_step(kind, x)

    def address(self, kind: Type, space: int) -> str:
        pointer = f"ptr addrspace({space})"
        base = self.parameter(pointer)
        if self.rng.random() < 0.6:
            index = self.emit(f"and i32 {self.parameter('i32')}, {self.rng.choice([1023, -1])}")
            base = self.emit(f"getelementptr inbounds {kind}, {pointer} {base}, i32 {index}")
        offset = self.rng.choice(OFFSETS[:5] if space in (3, 5) else OFFSETS)
        return f"{pointer} {self.emit(f'getelementptr inbounds i8, {pointer} {base}, i32 {offset}')}"

    def text(self, name: str, kind: Type) -> str:
        rng = self.rng
        if rng.random() < 0.2:
            x = self.emit(f"load {kind}, {self.address(kind, rng.choice(list(SPACES.values())))}")
        else:
            x = self.parameter(kind)
        for _ in range(rng.randint(1, 3)):
            kind, x = self.step(kind, x)
        result, end = str(kind), f"ret {kind} {x}"
        if rng.random() < 0.2:
            place = self.address(kind, rng.choice([1, 1, 3, 5]))
            result, end = "void", f"store {kind} {x}, {place}\nret void"
        return "\n".join([f"define {result} @{name}({', '.join(self.parameters)}) {{", *self.lines, end, "}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    args = parser.parse_args()
    triple = 'target triple = "amdgcn-amd-amdhsa"\n'
    for family, kinds in FAMILIES.items():
        rng = random.Random(f"{args.seed} {family}")
        names = [f"{family.replace('-', '_')}_{args.seed}_{n}" for n in range(args.count // len(FAMILIES))]
        module = triple + "\n".join(Function(rng).text(name, rng.choice(kinds)) for name in names)
        command = ["opt-22", "-S", "-mcpu=gfx900", "-passes=function(instcombine<no-verify-fixpoint>,early-cse)"]
        optimized = subprocess.run(command, input=module, stdout=subprocess.PIPE, text=True, check=True).stdout
        (args.out / family).mkdir(parents=True, exist_ok=True)
        for name, body in zip(names, re.findall(r"^define .*?^}\n", optimized, re.MULTILINE | re.DOTALL), strict=True):
            (args.out / family / f"{name}.ll").write_text(triple + re.sub(r" #\d+", "", body))


if __name__ == "__main__":
    main()
