#!/usr/bin/env bash
# Builds lowdim, and runs it with these arguments, by default `analyze`.
set -euo pipefail
root=$(dirname "$0")/..

"$root/scripts/build.sh" lowdim_cli
exec "$root/build/bin/lowdim" "${@:-analyze}"
