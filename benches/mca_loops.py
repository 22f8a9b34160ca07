"""Hold the issue slots of hot loops against llvm-mca's cycles, as a second opinion on the cost model.

    eggsel compare hip/gfx1100 --out results
    python3 benches/mca_loops.py results/results.jsonl

For each function it takes the hottest loop of eggsel's code and of SelectionDAG's, leaves out the waits, and has
llvm-mca-22 run each as straight-line code. It prints the geometric mean of the ratios in both measures, and how often
they name opposite winners.
"""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any

# Memory latency is unknown to llvm-mca, and branches are not followed.
LEFT_OUT = re.compile(r"\s*(\.|s_wait|s_delay|s_nop|s_clause|s_barrier|s_c?branch|s_sleep|s_set_inst)")
VARIANTS = ("egraph", "selectiondag")
# A smaller difference counts as a tie.
TIE = 0.02


def cycles(row: dict[str, Any]) -> float | None:
    """The cycles for each turn that the busiest unit needs, or None if llvm-mca cannot read the loop."""
    lines = row["assembly"].splitlines()
    loop = [line for span in row["hottest_loop"] for line in lines[span["start"] : span["end"]]]
    code = "\n".join(line for line in loop if not LEFT_OUT.match(line))
    features = ["+wavefrontsize64"] if re.search(r"\b(vcc|exec)\b", code) else []
    if row["cpu"].startswith("gfx11"):
        features.append("+real-true16" if re.search(r"v\d+\.[lh]\b", code) else "-real-true16")
    command = ["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={row['cpu']}", f"-mattr={','.join(features)}"]
    done = subprocess.run([*command, "-iterations=1"], input=code, capture_output=True, text=True, check=False)
    found = re.search(r"Block RThroughput: ([\d.]+)", done.stdout)
    return float(found[1]) if found and "error" not in done.stderr else None


def verdict(ratio: float) -> int:
    return (ratio > 1 + TIE) - (ratio < 1 - TIE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, help="the results.jsonl of `eggsel compare`")
    functions: dict[tuple[str, str, str], dict[str, dict[str, Any]]] = defaultdict(dict)
    for line in parser.parse_args().results.read_text(encoding="utf-8-sig").splitlines():
        row = json.loads(line)
        if row.get("hottest_loop") and row["variant"] in VARIANTS:
            functions[row["cpu"], row["file"], row["function"]][row["variant"]] = row

    ratios: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for (cpu, _, _), rows in sorted(functions.items()):
        if len(rows) == len(VARIANTS):
            ours, theirs = (rows[variant] for variant in VARIANTS)
            if (own_cycles := cycles(ours)) and (their_cycles := cycles(theirs)):
                ratios[cpu].append((ours["loops"] / theirs["loops"], own_cycles / their_cycles))
    for cpu, pairs in ratios.items():
        slots, modelled = (geometric_mean(column) for column in zip(*pairs, strict=True))
        opposed = sum(verdict(first) * verdict(second) < 0 for first, second in pairs)
        print(f"{cpu}: {len(pairs)} loops, slots {slots:.3f}, llvm-mca {modelled:.3f}, opposite verdicts {opposed}")


if __name__ == "__main__":
    main()
