#!/usr/bin/env bash
# Builds lowdim, and runs it with these arguments, by default `analyze`.
set -euo pipefail
root=$(dirname "$0")/..

# The CUDA module takes as long again, so it waits until there is a GPU, or the arguments ask for one.
targets=(lowdim_cli lowdim_formats)
if command -v nvidia-smi >/dev/null || [[ $* == *cuda* || -f $root/build/lib/liblowdim-cuda.so ]]; then
    targets+=(lowdim_modules)
fi
"$root/scripts/build.sh" "${targets[@]}"
exec "$root/build/bin/lowdim" "${@:-analyze}"
