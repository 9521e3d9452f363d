#!/usr/bin/env bash
# Installs what is missing, and builds the named CMake targets, by default all, into build/. It prints to stderr alone.
set -euo pipefail
cd "$(dirname "$0")/.."
exec >&2

if [[ ! -f build/build.ninja ]]; then
    scripts/build-packages.sh catch2
    cmake --preset default
fi
cmake --build build --parallel "$(nproc)" --target "${@:-all}"
