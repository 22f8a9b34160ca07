"""Makes Triton 3.6 generate AMD code through eggsel.

    import eggsel.triton
    eggsel.triton.install()
"""

import contextlib
import functools
import gc
import hashlib
import os
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eggsel import CompileError, FallbackWarning, _compile, executable

__all__ = ["install", "uninstall"]

TRITON_VERSION = "3.6"
# Triton's cache keeps a kernel's metadata, so under this key a later process warns too.
_FALLBACKS = "eggsel_fallbacks"

_restore = contextlib.ExitStack()


def install(
    *, options: Sequence[str] = (), fallback: bool = False, record: str | os.PathLike[str] | None = None
) -> None:
    """Have eggsel select every AMD kernel that Triton compiles from now on. A second call replaces the first.

    `options` are more of `eggsel compile`'s, such as `["--effort", "fast"]`. A kernel that eggsel cannot select raises
    CompileError; with `fallback`, LLVM selects it, with a FallbackWarning. `record` names a folder that keeps each
    kernel's IR, for `eggsel check` and `eggsel compare`.
    """
    if isinstance(options, str):
        raise TypeError(f"`options` is a list of words, such as {options.split()}")
    _require_triton()
    from triton import knobs
    from triton.backends.amd.compiler import HIPBackend

    uninstall()
    hook = _Hook(
        options=(*options, *["--fallback"] * fallback),
        record=None if record is None else Path(record).absolute(),
        earlier_hook=knobs.runtime.add_stages_inspection_hook,
        earlier_listener=knobs.compilation.listener,
    )
    plain_hash = HIPBackend.hash
    _replace(knobs.runtime, "add_stages_inspection_hook", hook.replace_stage)
    _replace(knobs.compilation, "listener", hook.warn_of_fallbacks)
    # The hook is no part of Triton's cache key, and the back end's hash is.
    _replace(HIPBackend, "hash", lambda backend: f"{plain_hash(backend)}-eggsel-{hook.digest()}")
    if record is not None:
        _replace(knobs.compilation, "always_compile", True)
    _forget_compiled_kernels()
    _restore.callback(_forget_compiled_kernels)


def uninstall() -> None:
    """Give selection back to Triton's own LLVM."""
    _restore.close()


@dataclass(frozen=True)
class _Hook:
    options: tuple[str, ...]
    record: Path | None
    earlier_hook: Callable[..., None] | None
    earlier_listener: Callable[..., None] | None

    def digest(self) -> str:
        """Of eggsel itself, its options, and the files that they name."""
        digest = hashlib.sha256(repr(self.options).encode())
        values = [option.partition("=")[2] for option in self.options]
        for path in (str(executable()), *self.options, *values):
            if os.path.isfile(path):
                status = os.stat(path)
                digest.update(_contents_digest(os.path.abspath(path), status.st_size, status.st_mtime_ns))
        return digest.hexdigest()

    def replace_stage(self, backend: Any, stages: dict[str, Any], settings: Any, *others: Any) -> None:
        if "amdgcn" in stages:
            stages["amdgcn"] = functools.partial(self.make_assembly, settings)
        if self.earlier_hook:
            self.earlier_hook(backend, stages, settings, *others)

    def make_assembly(self, settings: Any, ir: str, metadata: dict[str, Any]) -> str:
        from triton import knobs

        (name,) = re.findall(r"define amdgpu_kernel void @(\w+)", ir)
        if self.record is not None:
            _record(self.record / settings.arch, name, f"; cpu: {settings.arch}\n{ir}")
        try:
            assembly, fallbacks = _compile(ir, settings.arch, [*_options_of(settings, self.options), *self.options])
        except CompileError as error:
            advice = "" if "--fallback" in self.options else "\n`install(fallback=True)` leaves such a kernel to LLVM."
            raise CompileError(f"eggsel cannot compile the kernel `{name}`:\n{error}{advice}") from None
        metadata.update({"name": name, _FALLBACKS: fallbacks})
        if knobs.amd.dump_amdgcn:
            print(assembly)
        return assembly

    def warn_of_fallbacks(self, **event: Any) -> None:
        if fallbacks := event["metadata"].get(_FALLBACKS):
            warnings.warn(fallbacks, FallbackWarning, stacklevel=3)
        if self.earlier_listener:
            self.earlier_listener(**event)


def _options_of(settings: Any, overriding: Sequence[str]) -> list[str]:
    """The settings with which Triton runs its own code generator, but for those that the user overrides."""
    disabled = os.environ.get("DISABLE_LLVM_OPT", "")
    is_unoptimized = disabled.lower() in ("1", "on", "true")
    options = ["--llc-arg=-trap-unreachable"]
    # Any other value lists LLVM's options to turn on.
    if disabled.lower() not in ("", "0", "off", "false") and not is_unoptimized:
        options += [f"--llc-arg=-{flag}" for flag in disabled.split(",")]
    if not any(option.startswith("-O") for option in overriding):
        options.append("-O0" if is_unoptimized else "-O3")
    if settings.enable_fp_fusion and not any(option.startswith("--fp-contract") for option in overriding):
        options.append("--fp-contract=fast")
    if "gfx11" in settings.arch:
        options.append("--mattr=-real-true16")
    return options


def _record(folder: Path, name: str, text: str) -> None:
    """Whole or not at all, since several processes may compile one kernel."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name[:150]}.{hashlib.sha256(text.encode()).hexdigest()[:8]}.ll"
    partial = path.with_suffix(f".{os.urandom(4).hex()}")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


@functools.cache
def _contents_digest(path: str, _size: int, _modified: int) -> bytes:
    """The last two arguments make a changed file miss the cache."""
    return hashlib.sha256(Path(path).read_bytes()).digest()


def _require_triton() -> None:
    advice = f"run `pip install 'triton=={TRITON_VERSION}.*'`"
    try:
        import triton
    except ModuleNotFoundError as error:
        raise ImportError(f"eggsel.triton needs Triton {TRITON_VERSION}; {advice}") from error
    if triton.__version__.split(".")[:2] != TRITON_VERSION.split("."):
        raise ImportError(f"eggsel.triton needs Triton {TRITON_VERSION}, and this is {triton.__version__}; {advice}")


def _replace(owner: object, name: str, value: object) -> None:
    _restore.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _forget_compiled_kernels() -> None:
    """Each `@triton.jit` function also keeps its kernels in memory, and nothing lists those functions."""
    from triton.runtime import JITFunction

    for function in gc.get_objects():
        # `isinstance` would wake lazy objects, by asking for their class.
        if issubclass(type(function), JITFunction):
            function.device_caches.clear()
