#!/usr/bin/env python3
"""Measures how much wrong assembly `eggsel check` catches.

It takes SelectionDAG's assembly for each file of a corpus that passes, and damages it in two ways: it deletes the waits,
and it changes one opcode, register or constant on a line that the trials reach. Needs llc-22 and llvm-mc-22.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

WAIT = re.compile(r"^\s+s_wait(cnt|_\w+cnt)\b.*\n", re.MULTILINE)
LOAD = re.compile(r"^\s+(s_load|(global|flat|buffer|scratch)_load|ds_(read|load))", re.MULTILINE)
# These have no result, and only say when other instructions run.
TIMING = re.compile(r"s_(wait|nop|delay|clause|setprio|sleep|set_inst|sendmsg|endpgm|code_end)")
REGISTER = re.compile(r"\b([sv])(\d+)\b|\b([sv])\[(\d+):(\d+)\]")
CONSTANT = re.compile(r"(?:(?<=, )|(?<=offset:))-?(?:0x[0-9a-f]+|\d+)(?![.\w])")
SIMILAR = [
    "add,sub", "and,or,xor", "min,max", "lshl,lshr", "lshlrev,lshrrev", "mul,add", "eq,ne", "eq,lg", "lt,ge", "gt,le",
    "scc0,scc1", "vccz,vccnz", "hi,lo", "rcp,sqrt", "exp,log", "floor,ceil",
]


@dataclass(frozen=True)
class Checker:
    eggsel: str
    cpu: str

    def verdict(self, ir: Path, assembly: str) -> str:
        with tempfile.NamedTemporaryFile("w", suffix=".s") as file:
            file.write(assembly)
            file.flush()
            command = [self.eggsel, "check", str(ir), "--cpu", self.cpu, "--selected", file.name, "--jobs=1"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        return "passed" if done.returncode == 0 else "mismatch" if "mismatch:" in done.stdout else "not checked"

    def passing_assembly(self, ir: Path) -> str | None:
        done = subprocess.run(["llc-22", f"-mcpu={self.cpu}", ir, "-o", "-"], capture_output=True, text=True, check=False)
        return done.stdout if done.returncode == 0 and self.verdict(ir, done.stdout) == "passed" else None

    def assembles(self, line: str) -> bool:
        command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={self.cpu}"]
        return subprocess.run(command, input=line, capture_output=True, text=True, check=False).returncode == 0


def changed(line: str, kind: str, generator: random.Random) -> str:
    """`line` with one change of this kind, or as it is if it has nothing to change."""
    if kind == "opcode":
        mnemonic = line.split()[0]
        groups = [group.split(",") for group in SIMILAR]
        swaps = [(old, new) for group in groups for old in group for new in group if old != new and old in mnemonic.split("_")]
        before, after = generator.choice(swaps) if swaps else ("", "")
        return line.replace(f"_{before}", f"_{after}", 1)
    matches = list((REGISTER if kind == "register" else CONSTANT).finditer(line))
    if not matches:
        return line
    found = generator.choice(matches)
    if kind == "constant":
        new = str(int(found[0], 0) ^ 1 << generator.randrange(4))
    elif found[1]:
        new = f"{found[1]}{int(found[2]) ^ 1 << generator.randrange(3)}"
    else:
        first = int(found[4]) ^ 4
        new = f"{found[3]}[{first}:{first + int(found[5]) - int(found[4])}]"
    return line[: found.start()] + new + line[found.end() :]


def mutant(checker: Checker, passing: list[tuple[Path, str]], seed: int) -> tuple[str, str, str]:
    """The kind of one change, the verdict on it, and what it was."""
    generator = random.Random(seed)
    kind = ("opcode", "register", "constant")[seed % 3]
    while True:
        ir, assembly = generator.choice(passing)
        lines = assembly.split("\n")
        at = generator.choice([at for at, line in enumerate(lines) if re.match(r"\t[a-z]", line)])
        old = lines[at].split(";")[0]
        new = changed(old, kind, generator)
        if new == old or TIMING.search(old) or not checker.assembles(new):
            continue
        trapping, mutated = ("\n".join([*lines[:at], line, *lines[at + 1 :]]) for line in ("\ts_trap 2", new))
        if checker.verdict(ir, trapping) == "mismatch":
            return kind, checker.verdict(ir, mutated), f"{ir}:{at + 1}: `{old.strip()}` to `{new.strip()}`"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eggsel", help="the program to run")
    parser.add_argument("corpus", type=Path, help="a folder of LLVM IR")
    parser.add_argument("--cpu", required=True)
    parser.add_argument("--sample", type=int, help="how many files to take [default: all]")
    parser.add_argument("--changes", type=int, default=300)
    arguments = parser.parse_args()
    checker = Checker(arguments.eggsel, arguments.cpu)
    files = sorted(arguments.corpus.rglob("*.ll"))
    files = sorted(random.Random(0).sample(files, min(arguments.sample or len(files), len(files))))
    with ThreadPoolExecutor(2) as pool:
        passing = [(ir, text) for ir, text in zip(files, pool.map(checker.passing_assembly, files), strict=True) if text]
        loading = [(ir, WAIT.sub("", text)) for ir, text in passing if LOAD.search(text)]
        missed = [ir for (ir, _), verdict in zip(loading, pool.map(lambda pair: checker.verdict(*pair), loading), strict=True) if verdict != "mismatch"]
        print(f"without waits: {len(loading) - len(missed)} of {len(loading)} fail", *missed, sep="\n  ")
        mutants = list(pool.map(lambda seed: mutant(checker, passing, seed), range(arguments.changes)))
    for _, verdict, change in mutants:
        if verdict != "mismatch":
            print(f"{verdict}: {change}")
    caught = Counter(kind for kind, verdict, _ in mutants if verdict == "mismatch")
    print(f"one line changed: {caught.total()} of {len(mutants)} caught", dict(sorted(caught.items())))


if __name__ == "__main__":
    main()
