#!/usr/bin/env bash
# Checks the format of all code, and runs clang-tidy, ruff, mypy and shellcheck.
set -euo pipefail
cd "$(dirname "$0")/.."

# clang-tidy 22 skips system headers, which makes it four times as fast as Debian's default one.
scripts/packages.sh clang-format clang-tidy-22 libomp-22-dev shellcheck python3-dev python3-venv
[[ -f build/build.ninja ]] || scripts/build.sh  # for the packages
cmake --preset lint -DCMAKE_UNITY_BUILD=ON --log-level=WARNING  # so that headers are parsed once for each target
python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --no-compile ruff==0.17.8 mypy==2.5.0 nanobind -r benchmarks/requirements.txt

find cmake include host cuda tests benchmarks examples -regextype egrep -regex '.*\.(cpp|hpp|cu|cuh)' -print0 |
    xargs -0 clang-format --dry-run --Werror
shellcheck scripts/*.sh .ci/*
.venv/bin/ruff check --quiet
.venv/bin/ruff format --quiet --check
stub=build-manylinux/host/python/_core.pyi  # which a wheel's build generates
[[ $stub -nt build-wheel/host/python/_core.pyi ]] || stub=build-wheel/host/python/_core.pyi
if [[ ! -f $stub || -n $(find host/python -name '*pp' -newer "$stub") ]]; then
    .venv/bin/pip wheel --quiet --no-deps -w build-wheel .
    stub=build-wheel/host/python/_core.pyi
fi
cp "$stub" host/python/lowdim
.venv/bin/mypy

# clang-tidy cannot parse this toolkit's CUDA, so .cu files answer to nvcc's warnings alone.
# Catch2's macros use __COUNTER__, which clang calls an extension.
clang-tidy-22 --quiet examples/host/main.cpp -- -std=c++20 -Iinclude
[[ ! -d /usr/local/cuda ]] || clang-tidy-22 --quiet examples/device/main.cpp -- -std=c++20 -Iinclude -isystem/usr/local/cuda/include
mapfile -t headers < <(.venv/bin/python -c \
    'import nanobind, sysconfig; print(nanobind.include_dir(), sysconfig.get_path("include"), sep="\n")')
printf '#include "%s"  // NOLINT(bugprone-suspicious-include)\n' "$PWD"/host/python/*.cpp >build-lint/python.cpp
clang-tidy-22 --quiet build-lint/python.cpp cmake/*.cpp -- -std=c++20 -Iinclude -Ihost "${headers[@]/#/-isystem}"
run-clang-tidy-22 -p build-lint -quiet -extra-arg=-Wno-c2y-extensions '\.c(pp|xx)$' >build-lint/clang-tidy.log 2>&1 || {
    grep -vE '^(\[ *[0-9]+/|[0-9]+ warnings? generated|$)' build-lint/clang-tidy.log
    exit 1
}
