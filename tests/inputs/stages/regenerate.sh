#!/bin/sh
# Writes mixed.ll as each stage of llc leaves it, and names.ll as the first does, so that the tests need no compiler.
set -eu
cd "$(dirname "$0")"
llc-22 -global-isel -stop-after=irtranslator mixed.ll -o whole.mir
llc-19 -global-isel -stop-after=irtranslator mixed.ll -o llvm-19.mir
for stage in irtranslator amdgpu-prelegalizer-combiner legalizer amdgpu-postlegalizer-combiner regbankselect amdgpu-regbank-combiner; do
    llc-22 -global-isel -stop-after=$stage -simplify-mir mixed.ll -o "${stage#amdgpu-}.mir"
done
llc-22 -stop-after=finalize-isel -simplify-mir mixed.ll -o selectiondag.mir
llc-22 -global-isel -stop-after=irtranslator -simplify-mir names.ll -o names.mir
