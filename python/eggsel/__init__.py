"""An e-graph instruction selector for AMDGPU. This package runs the `eggsel` command that comes with it.

`eggsel.triton.install()` makes Triton use it.
"""

import functools
import importlib.metadata
import subprocess
import warnings
from collections.abc import Sequence
from pathlib import Path

__all__ = ["CompileError", "FallbackWarning", "compile_ir", "executable"]


class CompileError(RuntimeError):
    """eggsel refused the input or an option. The message is the command's own."""


class FallbackWarning(UserWarning):
    """LLVM selected a function in eggsel's place."""


@functools.cache
def executable() -> Path:
    """The `eggsel` command of this installation, whatever is on the PATH."""
    for file in importlib.metadata.files("eggsel") or ():
        if file.name in ("eggsel", "eggsel.exe"):
            return Path(str(file.locate())).resolve()
    raise CompileError("this installation has no `eggsel` command; install the wheel again")


def compile_ir(ir: str, cpu: str, options: Sequence[str] = (), *, fallback: bool = False) -> str:
    """Compile LLVM IR to assembly. `options` are those of `eggsel compile`.

    Raises CompileError for a function that eggsel cannot select. With `fallback`, LLVM selects it, with a FallbackWarning.
    """
    assembly, fallbacks = _compile(ir, cpu, [*options, *["--fallback"] * fallback])
    if fallbacks:
        warnings.warn(fallbacks, FallbackWarning, stacklevel=2)
    return assembly


def _compile(ir: str, cpu: str, options: Sequence[str]) -> tuple[str, str]:
    """The assembly, and eggsel's notes on the functions that it left to LLVM."""
    command = [str(executable()), "compile", "-", f"--cpu={cpu}", *options]
    done = subprocess.run(command, input=ir, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode != 0:
        raise CompileError(done.stderr.strip() or f"eggsel ended with status {done.returncode}")
    said = done.stderr.splitlines()
    fallbacks = [line for line in said if line.startswith("note: ") and " fell back to " in line]
    if others := [line for line in said if line not in fallbacks]:
        warnings.warn("\n".join(others), stacklevel=3)
    return done.stdout, "\n".join(line.removeprefix("note: ") for line in fallbacks)
