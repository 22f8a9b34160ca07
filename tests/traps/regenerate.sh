#!/bin/sh
# Writes the generic MIR of each case, so that the snapshot tests need no llc.
set -eu
cd "$(dirname "$0")"
for case in *.ll; do
    llc-22 -mcpu=gfx1100 -global-isel -stop-after=irtranslator -simplify-mir "$case" -o "${case%.ll}.mir"
done
