#!/usr/bin/env bash
# Installs what is missing, and builds the named CMake targets, by default all, into build/. It prints to stderr alone.
set -euo pipefail
cd "$(dirname "$0")/.."
exec >&2

[[ build/build.ninja -nt scripts/build-packages.sh ]] || scripts/build-packages.sh catch2 zlib1g-dev
[[ -d build-arrow ]] || scripts/arrow.sh || echo "warning: Arrow could not be fetched, so this build has no Parquet"
[[ -f build/build.ninja ]] || cmake --preset default
cmake --build build --parallel "$(nproc)" --target "${@:-all}"
