#!/usr/bin/env bash
# On a machine with a GPU: runs the CUDA tests, compute-sanitizer, the benchmark driver and the GPU's targets beside
# the peers, and writes all that they print to one file, with JSON beside it. PYTHON names the peers' interpreter.
# The steps' time limits add up to under 8 minutes.
#
# usage: scripts/gpu-check.sh [RESULTS]    by default gpu-check.txt
set -uo pipefail
root=$(dirname "$0")/..
results=${1:-gpu-check.txt}

if [[ -f $root/CMakeLists.txt ]]; then
    "$root/scripts/build.sh" || exit
    bin=$root/build/bin
else  # in a bundle
    bin=$root/bin
    [[ ! -d $root/data ]] || export LOWDIM_DATA_DIR=${LOWDIM_DATA_DIR:-$root/data}
fi
export LOWDIM_TEST_DEVICE=cuda
PATH=$PATH:/usr/local/cuda/bin
summary=()
failed=0

# step NAME SECONDS COMMAND...
step() {
    local name=$1 limit=$2 start=$SECONDS verdict=passed
    shift 2
    printf '\n==== %s\n' "$name"
    timeout --kill-after=2 "$limit" "$@"
    case $? in
        0) ;;
        124 | 137) verdict="FAILED: out of time" failed=1 ;;
        *) verdict=FAILED failed=1 ;;
    esac
    summary+=("$name: $verdict, $((SECONDS - start)) s")
}

sanitize() {
    if ! command -v compute-sanitizer >/dev/null; then
        summary+=("compute-sanitizer: skipped, since it is not installed")
        return
    fi
    local small=("$bin/lowdim-bench" --suite small --device cuda --repeats 1)
    if [[ $(timeout 15 compute-sanitizer "${small[@]}" zscale 2>&1) == *"not supported"* ]]; then
        summary+=("compute-sanitizer: skipped, since it does not support this device")
        return
    fi
    for tool in memcheck racecheck synccheck; do
        step "compute-sanitizer $tool" 25 compute-sanitizer --tool "$tool" --error-exitcode 1 \
            --kernel-name kns=lowdim "${small[@]}" zscale pca conjugate sgd projection lle
    done
    step "compute-sanitizer memcheck, streamed" 25 compute-sanitizer --error-exitcode 1 --report-api-errors no \
        --kernel-name kns=lowdim "$bin/lowdim-tests" '[streamed]'
}

measure_targets() {
    local python=${PYTHON:-python3}
    local large=(zscale pca-scaled conjugate sgd sgd-617 gaussian sparse neighbors --suite large --repeats 3
        -o "${results%.*}-large.json")
    if "$python" -c 'import numpy' 2>/dev/null; then
        step "targets, beside the peers" 190 "$python" "$root/benchmarks/peers.py" "${large[@]}" --gpu-only --bin "$bin"
    else
        summary+=("peers: skipped, since $python has no NumPy")
        step "the targets' workloads" 190 "$bin/lowdim-bench" "${large[@]}"
    fi
}

check() {
    date --utc
    "$bin/lowdim" --version
    "$bin/lowdim" devices
    if [[ $("$bin/lowdim" devices) != *$'\ncuda:0 '* ]]; then
        echo "error: there is no GPU to check"
        return 1
    fi

    step "tests" 95 "$bin/lowdim-tests" '~[isolet]~[mnist]~[fashion]~[datasets]~[kept]~[bench]~[.]'
    if [[ -n ${LOWDIM_DATA_DIR:-} ]]; then
        step "ISOLET" 15 "$bin/lowdim-tests" '[isolet]'
    else
        summary+=("ISOLET: skipped, since LOWDIM_DATA_DIR is unset")
    fi
    sanitize
    step "benchmarks" 55 "$bin/lowdim-bench" --repeats 3 --stages -o "${results%.*}-quick.json"
    measure_targets

    printf '\n==== summary\n'
    printf '%s\n' "${summary[@]}"
    return "$failed"
}

check 2>&1 | tee "$results"
