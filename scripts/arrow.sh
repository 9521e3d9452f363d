#!/usr/bin/env bash
# Puts Apache Arrow's C++ libraries and headers, for Parquet, into build-arrow/. They come from its own pyarrow wheel.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh python3-pip
echo "Fetching Apache Arrow into build-arrow/" >&2
python3 -m pip install --quiet --disable-pip-version-check --root-user-action=ignore --no-deps --no-compile \
    --only-binary=:all: --target build-arrow 'pyarrow>=27,<28'
