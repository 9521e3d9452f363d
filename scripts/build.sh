#!/usr/bin/env bash
# Installs what is missing, and builds the named CMake targets, by default all, into build/. It prints to stderr alone.
set -euo pipefail
cd "$(dirname "$0")/.."
exec >&2

if [[ ! -f build/build.ninja ]]; then
    scripts/packages.sh g++ cmake ninja-build libopenblas-openmp-dev librandom123-dev zlib1g-dev libcsv-dev libfast-float-dev \
        nlohmann-json3-dev libcli11-dev libfmt-dev libnanoflann-dev libeigen3-dev libsuitesparse-dev catch2
    cmake --preset default
fi
cmake --build build --parallel "$(nproc)" --target "${@:-all}"
