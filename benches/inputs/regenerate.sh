#!/bin/sh
# Writes the IR and the generic MIR of each kernel, so that benchmarks and tests need no compiler.
set -eu
cd "$(dirname "$0")"
for kernel in *.cl; do
    name=${kernel%.cl}
    clang-22 -x cl -target amdgcn-amd-amdhsa -nogpulib -O2 -fno-ident -S -emit-llvm "$kernel" -o - |
        opt-22 -S -passes=internalize,globaldce -internalize-public-api-list="$name" >"$name.ll"
    llc-22 -mcpu=gfx1100 -global-isel -stop-after=irtranslator -simplify-mir "$name.ll" -o "$name.mir"
done
for kernel in hlx/*.c; do
    clang-22 --target=hexagon -O2 -fno-ident -fno-unroll-loops -S -emit-llvm "$kernel" -o "${kernel%.c}.ll"
done
