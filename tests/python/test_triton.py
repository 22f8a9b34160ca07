"""The Triton hook of the installed wheel. `.ci/wheel` runs this; it needs Triton 3.6 and llc-22."""

import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import eggsel
import eggsel.triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def blend(x, y):
    offsets = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(y + offsets, (tl.load(x + offsets) * 3.0 + tl.load(y + offsets)).to(tl.float16))


def build(cpu="gfx942", **options):
    target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
    return triton.compile(ASTSource(blend, {"x": "*fp16", "y": "*fp16"}), target=target, options=options)


class Hook(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a project")
        self.addCleanup(folder.cleanup)
        self.addCleanup(eggsel.triton.uninstall)
        self.folder = Path(folder.name)
        triton.knobs.cache.dir = str(self.folder / "cache")

    def test_the_code_is_eggsels_with_tritons_settings(self):
        eggsel.triton.install()
        for cpu, own in [("gfx942", []), ("gfx1100", ["--mattr=-real-true16"])]:
            kernel = build(cpu)
            expected = eggsel.compile_ir(kernel.asm["llir"], cpu, ["-O3", "--fp-contract=fast", *own])
            self.assertEqual(kernel.asm["amdgcn"], expected)
            self.assertEqual((kernel.name, kernel.asm["hsaco"][:4]), ("blend", b"\x7fELF"))
        self.assertIn("fma", build().asm["amdgcn"])
        self.assertNotIn("fma", build(enable_fp_fusion=False).asm["amdgcn"])

    def test_a_cached_kernel_is_reused_only_with_the_same_selector(self):
        rules = self.folder / "my rules.lisp"
        rules.write_text("(version 1)")
        plain = build()
        keys = [plain.hash]
        for options in ([], ["--effort", "fast"], [f"--rules={rules}"]):
            blend.device_caches[0] = "compiled earlier"
            eggsel.triton.install(options=options)
            self.assertEqual(dict(blend.device_caches), {})
            keys.append(build().hash)
        rules.write_text("(version 1) ; changed")
        keys.append(build().hash)
        self.assertEqual(len(set(keys)), 5)
        with mock.patch("subprocess.run", side_effect=AssertionError("compiled again")):
            self.assertNotEqual(build().asm["amdgcn"], plain.asm["amdgcn"])
        eggsel.triton.uninstall()
        self.assertEqual(build().hash, plain.hash)

    def test_a_refusal_raises_and_a_fallback_warns_even_from_the_cache(self):
        eggsel.triton.install()
        with self.assertRaisesRegex(eggsel.CompileError, r"(?s)`blend`.*gfx1010.*fallback=True"):
            build("gfx1010")
        eggsel.triton.install(fallback=True)
        for _ in range(2):
            with self.assertWarnsRegex(eggsel.FallbackWarning, "`blend` fell back"):
                build("gfx1010")
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            build()

    def test_recorded_kernels_can_be_checked_even_if_they_were_cached(self):
        eggsel.triton.install()
        build()
        eggsel.triton.install(record=self.folder / "ir")
        build()
        command = [eggsel.executable(), "check", self.folder / "ir", "--fp-contract=fast", "--trials=2"]
        self.assertIn("1 passed", subprocess.run(command, check=True, capture_output=True, text=True).stdout)

    def test_another_hook_still_runs(self):
        other = mock.Mock()
        with mock.patch.object(triton.knobs.runtime, "add_stages_inspection_hook", other):
            eggsel.triton.install()
            build()
            eggsel.triton.uninstall()
        other.assert_called_once()

    def test_another_version_is_named(self):
        with mock.patch.object(triton, "__version__", "3.60.1"), self.assertRaisesRegex(ImportError, "3.6, and.*3.60.1"):
            eggsel.triton.install()
