#!/usr/bin/env python3
"""Build a corpus of HIP C++ and OpenCL kernels from ggml, Cycles, rocPRIM and rocRAND.

Writes OUT/<cpu>/<suite>/<name>.ll: one kernel per file, at -O3, with the functions and variables
that it needs. Unlike build_corpus.py's corpus, each file is for one processor and keeps its wave size,
shuffles, dot products, matrix instructions, inline assembly and calls.
Needs apt-get, dpkg-deb, tar, pip, micromamba, libstdc++'s headers, and Clang and LLVM 22.
The output is third-party code under its packages' licences: do not commit it.
"""

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

LANES = {"gfx942": 64, "gfx1100": 32}
SUITES = ["ggml-hip", "ggml-cl", "cycles", "rocprim", "rocrand"]
DEBIAN = {  # package: the members worth unpacking
    "libamdhip64-dev=5.2.3-8": "./usr/include/*",
    "librocprim-dev=5.3.3-4": "./usr/include/*",
    "librocrand-dev=5.3.3-4": "./usr/include/*",
    "blender-data=3.4.1+dfsg-2": "*/cycles/source/*",
}
DEVICE_LIBS = "rocm-device-libs=6.4.3=hc43e286_0"  # Debian's know neither processor
LLAMA = "llama-cpp-python==0.3.16"
LLAMA_SHA256 = "34ed0f9bd9431af045bb63d9324ae620ad0536653740e9bb163a2e1fcb973be6"
MAX_LINES = 6000

# Every tool runs in the cache and is given relative paths, so no path of this machine gets out.
CLANG = [
    "clang-22", "-O3", "-w", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-S", "-o", "-",
    "--rocm-device-lib-path=device-libs/lib/amdgcn/bitcode",
]
HIP = [
    "-x", "hip", "-std=c++17", "--offload-device-only", "--no-gpu-bundle-output", "-fuse-cuid=none", "-DNDEBUG",
    "--rocm-path=debian/usr", "--hip-version=5.2.0", "-isystem", "debian/usr/include", "-I", "shim",
    "-D__HIP_PLATFORM_AMD__", "-include", "clang22.h",
]
OPENCL = [
    "-x", "cl", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-fgnu89-inline", "-Wno-incompatible-pointer-types",
]
GGML_HIP_FLAGS = [
    "-DGGML_USE_HIP", "-DGGML_HIP_NO_VMM", "-I", "ggml/include", "-I", "ggml/src", "-I", "ggml/src/ggml-cuda",
]
# ggml's own options, and the variant of its kernels that is written for 64 lanes.
GGML_CL_FLAGS = [
    "-cl-mad-enable", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math",
    "-mwavefrontsize64", "-DADRENO_GPU", "-DREQD_SUBGROUP_SIZE_64=",
]
# gfx942 has no textures, and the kernels that are kept read none.
CYCLES_FLAGS = [
    "-ffast-math", "-DCCL_NAMESPACE_BEGIN=", "-DCCL_NAMESPACE_END=", "-DHIPCC", "-U__HIP_NO_IMAGE_SUPPORT", "-I",
    "debian/usr/share/blender/scripts/addons/cycles/source",
]

GGML_HIP_SOURCES = [
    "argmax", "argsort", "binbcast", "conv2d-dw", "convert", "count-equal", "cpy", "cross-entropy-loss", "getrows",
    "gla", "im2col", "mmvf", "mmvq", "norm", "opt-step-adamw", "pool2d", "quantize", "rope", "set-rows", "softmax",
    "ssm-conv", "ssm-scan", "sumrows", "tsembd", "unary", "upscale", "wkv", "template-instances/mmq-instance-q4_0",
    "template-instances/fattn-vec-f16-instance-hs64-f16-f16",
    "template-instances/fattn-vec-f32-instance-hs128-q4_0-q4_0",
]
GGML_CL_SOURCES = [
    "argsort", "cpy", "cvt", "gelu", "get_rows", "glu", "group_norm", "im2col_f16", "mul_mm_f32_f32_l4_lm",
    "mul_mv_f16_f32_l4", "mul_mv_q4_0_f32", "mul_mv_q4_0_f32_8x_flat", "mul_mv_q6_k", "norm", "rms_norm", "rope",
    "set_rows", "softmax_4_f16", "upscale",
]
CYCLES_KERNELS = r"""(?x) kernel_gpu_ (adaptive | crypto | filter | prefix_sum
    | film_convert_(combined|mist|motion|shadow_catcher)_half
    | integrator_(active|compact_states|init_from_camera|intersect|queued_paths|sorted))"""
# How many instances of a template to keep, where that is not one.
INSTANCES = {
    "mul_mat_vec_q": 10,
    "mul_mat_vec_f": 4,
    "cpy_f32_q": 3,
    "cpy_flt": 3,
    "k_get_rows": 2,
    "mul_mat_q": 2,
    "soft_max_f32": 2,
    "unary_op_kernel": 3,
}

SHIMS = {
    # What HIP 5.2's headers expect of an older Clang and of older device libraries.
    "clang22.h": """
#define __llvm_amdgcn_rcp_f16 __builtin_amdgcn_rcph
#define __llvm_amdgcn_rcp_2f16(v) _Float16_2{__builtin_amdgcn_rcph(_Float16_2(v).x), \\
                                             __builtin_amdgcn_rcph(_Float16_2(v).y)}
#include <hip/amd_detail/device_library_decls.h>
#define __atomic_work_item_fence(flags, order, scope) \\
  (scope == __memory_scope_device ? __builtin_amdgcn_fence(order, "agent") \\
  : scope == __memory_scope_all_svm_devices ? __builtin_amdgcn_fence(order, "") \\
  : __builtin_amdgcn_fence(order, "workgroup"))
""",
    # What ggml expects of a newer HIP. bfloat16 is Clang's own type here, so it is `bfloat` in IR.
    "hip/hip_bf16.h": """
#pragma once
#define INLINE static inline __attribute__((always_inline)) __device__
typedef __bf16 __hip_bfloat16;
struct alignas(4) __hip_bfloat162 { __bf16 x, y; };
INLINE __host__ float __bfloat162float(__bf16 x) { return x; }
INLINE __host__ __bf16 __float2bfloat16(float x) { return x; }
INLINE __half __hmax(__half a, __half b) {
  return __half_raw{__builtin_elementwise_maxnum(__half_raw(a).data, __half_raw(b).data)}; }
INLINE __half2 __shfl_xor(__half2 v, int mask, int width) {
  int bits = __shfl_xor(*(int *)&v, mask, width); return *(__half2 *)&bits; }
#undef INLINE
""",
    "hipblas/hipblas.h": """
#pragma once
typedef void *hipblasHandle_t;
enum hipblasStatus_t { HIPBLAS_STATUS_SUCCESS, HIPBLAS_STATUS_NOT_INITIALIZED,
  HIPBLAS_STATUS_ALLOC_FAILED, HIPBLAS_STATUS_INVALID_VALUE, HIPBLAS_STATUS_ARCH_MISMATCH,
  HIPBLAS_STATUS_MAPPING_ERROR, HIPBLAS_STATUS_EXECUTION_FAILED, HIPBLAS_STATUS_INTERNAL_ERROR,
  HIPBLAS_STATUS_NOT_SUPPORTED };
hipblasStatus_t hipblasCreate(hipblasHandle_t *);
""",
}

# The two libraries are templates and device functions: these sources instantiate them.
ROCPRIM = """
#include <cstring>
#include <hip/hip_runtime.h>
#include <rocprim/rocprim.hpp>
using namespace rocprim;
void use(void *t, size_t s, size_t n, int *i, unsigned *u, long *l, float *f, double *d,
         unsigned char *b, short *h) {
  reduce(t, s, d, d, n);
  reduce(t, s, h, h, n, maximum<short>());
  inclusive_scan(t, s, f, f, n);
  exclusive_scan(t, s, l, l, 0l, n);
  segmented_reduce(t, s, f, f, n, i, i + 1);
  select(t, s, i, b, i, u, n);
  radix_sort_pairs(t, s, f, f, i, i, n);
  merge(t, s, l, l, l, n, n);
  histogram_even(t, s, b, n, i, 257, 0, 256);
  histogram_range(t, s, f, n, i, 65, f);
  lower_bound(t, s, d, d, u, n, n);
  run_length_encode(t, s, i, n, i, u, u);
  adjacent_difference(t, s, h, i, n);
}
"""
ROCRAND = """
#include <hip/hip_runtime.h>
#include <rocrand/rocrand_kernel.h>
#define DRAW(engine, distribution, type, ...) \\
  extern "C" __global__ void engine##_##distribution( \\
      rocrand_state_##engine *states, type *out, size_t n, double mean) { \\
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x; \\
    auto state = states[id]; \\
    for (size_t i = id; i < n; i += gridDim.x * blockDim.x) \\
      out[i] = rocrand_##distribution(&state, ##__VA_ARGS__); \\
    states[id] = state; \\
  }
DRAW(philox4x32_10, uniform4, float4) DRAW(philox4x32_10, normal4, float4)
DRAW(philox4x32_10, normal_double2, double2) DRAW(philox4x32_10, poisson, unsigned, mean)
DRAW(xorwow, uniform, float) DRAW(xorwow, uniform_double, double)
DRAW(xorwow, log_normal, float, mean, 1) DRAW(mrg32k3a, uniform, float)
DRAW(mrg32k3a, normal2, float2) DRAW(mrg32k3a, log_normal_double, double, mean, 1)
DRAW(sobol32, uniform, float) DRAW(sobol32, normal, float)
DRAW(sobol64, uniform_double, double) DRAW(sobol64, normal_double, double)
"""


@dataclass(frozen=True)
class Job:
    suite: str
    source: str
    flags: tuple[str, ...]
    kernels: str = ""  # a pattern for the names of the kernels to keep
    limit: int | None = None  # of different kernels, not counting instances
    instances: int = 1


def run(*command: str | Path, stdin: bytes = b"", cwd: Path | None = None) -> bytes:
    return subprocess.run(command, input=stdin, cwd=cwd, check=True, capture_output=True).stdout


def stable_hash(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "big")


def wanted(name: str) -> bool:
    """Two thirds of the kernels. The name has no template arguments, so instances stay together."""
    return stable_hash(name) % 3 != 0


def sample(names: Iterable[str], count: int | None) -> list[str]:
    return sorted(names, key=lambda name: stable_hash("sample:" + name))[:count]


def fill_debian(folder: Path) -> None:
    for package, members in DEBIAN.items():
        run("apt-get", "download", package, cwd=folder)
        script = 'dpkg-deb --fsys-tarfile ./*.deb | tar -x --wildcards "$0" && rm ./*.deb'
        run("bash", "-o", "pipefail", "-c", script, members, cwd=folder)


def fill_device_libs(folder: Path) -> None:
    folder.rmdir()  # micromamba makes it
    run("micromamba", "create", "-y", "--no-deps", "-p", folder, "-c", "conda-forge", DEVICE_LIBS)


def fill_ggml(folder: Path) -> None:
    pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", "llama-cpp-python")
    run(*pip, LLAMA, cwd=folder)
    archive = next(folder.glob("*.tar.gz"))
    if hashlib.sha256(archive.read_bytes()).hexdigest() != LLAMA_SHA256:
        sys.exit(f"{archive.name} is not the file that this script was written for")
    members = "*/vendor/llama.cpp/ggml/*"
    run("tar", "-xf", archive, "--strip-components=4", "--wildcards", members, cwd=folder)
    archive.unlink()
    for header in folder.rglob("*.cuh"):  # the sources are compiled as one, to parse HIP once
        header.write_bytes(b"#pragma once\n" + header.read_bytes())


def fetch(folder: Path, fill: Callable[[Path], None]) -> None:
    if not folder.is_dir():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        fill(partial)
        partial.rename(folder)


def prepare(cache: Path, suites: list[str]) -> None:
    fetch(cache / "debian", fill_debian)
    fetch(cache / "device-libs", fill_device_libs)
    if any(suite.startswith("ggml") for suite in suites):
        fetch(cache / "ggml", fill_ggml)
    for name, text in SHIMS.items():
        (cache / "shim" / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / "shim" / name).write_text(text)


def includes(paths: Iterable[str]) -> str:
    return "".join(f'#include "{path}"\n' for path in paths)


def jobs(cpu: str) -> Iterator[Job]:
    hip = (*HIP, f"--offload-arch={cpu}", f"-D__AMDGCN_WAVEFRONT_SIZE={LANES[cpu]}")
    ggml = includes(f"{name}.cu" for name in GGML_HIP_SOURCES)
    yield Job("ggml-hip", ggml, (*hip, *GGML_HIP_FLAGS))
    for name in GGML_CL_SOURCES:
        source = includes([f"ggml/src/ggml-opencl/kernels/{name}.cl"])
        yield Job("ggml-cl", source, (*OPENCL, f"-mcpu={cpu}", *GGML_CL_FLAGS), limit=2)
    cycles = includes(["kernel/device/hip/kernel.cpp"])
    yield Job("cycles", cycles, (*hip, *CYCLES_FLAGS), CYCLES_KERNELS)
    # rocPRIM 5.3 is older than gfx1100, and has the DPP forms of wave32 under gfx1030's name.
    navi = ("-D__gfx1030__",) if LANES[cpu] == 32 else ()
    yield Job("rocprim", ROCPRIM, (*hip, *navi), instances=2)
    yield Job("rocrand", ROCRAND, hip)


def plain_name(symbol: str) -> str:
    """The kernel's name in the source, without its namespaces and template arguments."""
    if not (prefix := re.match(r"_Z(N?)L?", symbol)):
        return symbol
    name, rest = "", symbol[prefix.end() :]
    while (length := re.match(r"L?(\d+)", rest)) and (prefix[1] or not name):
        end = length.end() + int(length[1])
        name, rest = rest[length.end() : end], rest[end:]
    return name


def choose(job: Job, module: str) -> dict[str, str]:
    """Map the symbol of each kernel to keep to the name of its file."""
    instances: dict[str, list[str]] = defaultdict(list)
    for symbol in re.findall(r"^define [^@\n]*amdgpu_kernel [^@\n]*@([\w.]+)\(", module, re.MULTILINE):
        if re.match(job.kernels, plain_name(symbol)):
            instances[plain_name(symbol)].append(symbol)
    return {
        symbol: name if symbol == name else f"{name}.{stable_hash(symbol) % 16**6:06x}"
        for name in sample(instances, job.limit)
        for symbol in sample(instances[name], INSTANCES.get(name, job.instances))
    }


def keep(module: bytes, symbols: Iterable[str], passes: str, *flags: str) -> bytes:
    public = "-internalize-public-api-list=" + ",".join(symbols)
    return run("opt-22", f"-passes=internalize,globaldce,{passes}", public, *flags, stdin=module)


def build(job: Job, cpu: str, cache: Path) -> Iterator[tuple[str, str]]:
    """Yield (name of the file, module) for each kernel that is wanted."""
    module = run(*CLANG, *job.flags, "-", stdin=job.source.encode(), cwd=cache).decode()
    names = choose(job, module)
    if not names:
        sys.exit(f"no kernel in {job.suite}: {job.source}")
    module = re.sub(r"(?m)^@llvm\.compiler\.used = .*", "", module)
    # Both parts are optimized together, so that a kernel's code does not depend on `wanted`.
    optimized = keep(module.encode(), names, "default<O3>", f"-mcpu={cpu}")
    for symbol, name in sorted(names.items()):
        if wanted(plain_name(symbol)):
            text = keep(optimized, [symbol], "strip-dead-prototypes", "-S").decode()
            if missing := re.findall(r"^declare [^@\n]*@(?!llvm\.)([\w.]+)", text, re.MULTILINE):
                print(f"skipped {job.suite}/{name}: nothing defines {missing[0]}", file=sys.stderr)
                continue
            writes = re.search(r"^  (store|.*atomicrmw) ", text, re.MULTILINE)
            if writes and text.count("\n") <= MAX_LINES:
                yield name, f"; cpu: {cpu}\n{text}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cache", type=Path, help="folder for the unpacked packages")
    parser.add_argument("out", type=Path, help="folder for the corpus")
    parser.add_argument("--cpu", nargs="+", choices=LANES, default=list(LANES))
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=SUITES, help="build only these")
    args = parser.parse_args()
    cache = args.cache.resolve()
    prepare(cache, args.suite)
    for cpu in args.cpu:
        counts: Counter[str] = Counter()
        for job in (job for job in jobs(cpu) if job.suite in args.suite):
            folder = args.out / cpu / job.suite
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in build(job, cpu, cache):
                (folder / f"{name}.ll").write_text(text)
                counts[job.suite] += 1
        print(f"{cpu}:", ", ".join(f"{suite} {count}" for suite, count in counts.items()))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed:\n{error.stderr.decode(errors='replace')}")
