#!/usr/bin/env bash
# Builds the tests and runs them. Arguments go to ctest, such as `-R cpu`.
set -euo pipefail
root=$(dirname "$0")/..

"$root/scripts/build.sh"
if [[ -n ${LOWDIM_DATA_DIR:-} ]]; then
    LOWDIM_DATA_DIR=$(realpath "$LOWDIM_DATA_DIR")
else
    echo "LOWDIM_DATA_DIR is unset, so the tests on real data are skipped." >&2
fi
exec ctest --test-dir "$root/build" --output-on-failure "$@"
