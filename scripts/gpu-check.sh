#!/usr/bin/env bash
# On a machine with a GPU: runs the CUDA tests, compute-sanitizer, the benchmark driver and the GPU's targets beside
# the peers, within 8 minutes. It writes all that they print to one file, with JSON beside it, and ends with a summary
# in Markdown for a bug report.
#
# usage: scripts/gpu-check.sh [RESULTS]    by default gpu-check.txt
#   PYTHON             the peers' interpreter
#   GPU_CHECK_SUITE    small or quick: the sizes of both timed steps, with no targets
#   GPU_CHECK_MINUTES  in place of 8; every step's limit follows
set -uo pipefail
root=$(dirname "$0")/..
results=${1:-gpu-check.txt}
table=${results%.*}-large.md
suite=${GPU_CHECK_SUITE:-}
minutes=${GPU_CHECK_MINUTES:-8}
if [[ ! $suite =~ ^(small|quick|)$ || ! $minutes =~ ^[1-9][0-9]*$ ]]; then
    echo "error: GPU_CHECK_SUITE must be small or quick, and GPU_CHECK_MINUTES a whole number above 0" >&2
    exit 2
fi

if [[ -f $root/CMakeLists.txt ]]; then
    "$root/scripts/build.sh" || exit
    bin=$root/build/bin
else  # in a bundle
    bin=$root/bin
    [[ ! -d $root/data ]] || export LOWDIM_DATA_DIR=${LOWDIM_DATA_DIR:-$root/data}
fi
bin=$(realpath "$bin")
export bin LOWDIM_TEST_DEVICE=cuda
PATH=$PATH:/usr/local/cuda/bin
summary=()
failed=0
SECONDS=0

# step NAME SECONDS COMMAND...    The seconds are out of 8 minutes, and no step runs past the end of those.
step() {
    local name=$1 limit=$(($2 * minutes / 8)) left=$((60 * minutes - 5 - SECONDS)) start=$SECONDS verdict=passed
    ((limit <= left)) || limit=$((left > 0 ? left : 1))
    shift 2
    printf '\n==== %s\n' "$name"
    timeout --kill-after=2 "$limit" "$@"
    case $? in
        0) ;;
        124 | 137) verdict="FAILED: out of time" failed=1 ;;
        *) verdict=FAILED failed=1 ;;
    esac
    summary+=("$name | $verdict, $((SECONDS - start)) s")
}

# The scenes of tests/programs/cuda_caller.cpp that need no simulator.
as_a_caller() {
    local folder
    folder=$(mktemp -d)
    # shellcheck disable=SC2064  # the folder is known now
    trap "rm -rf '$folder'" EXIT
    set -e
    cd "$folder"
    "$bin/lowdim" generate low-rank --rows 200 --quiet -o x.npy
    "$bin/lowdim-cuda-caller" serve 1000
    "$bin/lowdim-cuda-caller" graph 32
    "$bin/lowdim-cuda-caller" graph 100
    [[ $("$bin/lowdim" devices) != *$'\ncuda:1 '* ]] || "$bin/lowdim-cuda-caller" current 0
}
export -f as_a_caller

sanitize() {
    if ! command -v compute-sanitizer >/dev/null; then
        summary+=("compute-sanitizer | skipped, since it is not installed")
        return
    fi
    local small=("$bin/lowdim-bench" --suite small --device cuda --repeats 1)
    if [[ $(timeout 15 compute-sanitizer "${small[@]}" zscale 2>&1) == *"not supported"* ]]; then
        summary+=("compute-sanitizer | skipped, since it does not support this device")
        return
    fi
    for tool in memcheck racecheck synccheck; do
        step "compute-sanitizer $tool" 25 compute-sanitizer --tool "$tool" --error-exitcode 1 \
            --kernel-name kns=lowdim "${small[@]}" zscale moments pca serving conjugate sgd projection lle
    done
    step "compute-sanitizer memcheck, streamed" 25 compute-sanitizer --error-exitcode 1 --report-api-errors no \
        --kernel-name kns=lowdim "$bin/lowdim-tests" '[streamed]'
}

# This step has all the time that is left. The workloads that matter most come first, in case that runs out.
measure_targets() {
    local python=${PYTHON:-python3} all=480
    local large=(pca-scaled serving neighbors pca-{variance,covariance,auto,randomized,wide,gram,svd,incremental}
        conjugate sgd sgd-617 gaussian sparse hadamard zscale moments-{narrow,f64,u8}
        --suite "${suite:-large}" --repeats 3 -o "${results%.*}-large.json")
    rm -f "$table"
    if "$python" -c 'import numpy' 2>/dev/null; then
        step "targets, beside the peers" $all "$python" "$root/benchmarks/peers.py" "${large[@]}" \
            --gpu-only --bin "$bin" --markdown "$table"
    else
        summary+=("peers and targets | skipped, since there is no $python with NumPy")
        step "the targets' workloads" $all "$bin/lowdim-bench" "${large[@]}" --device cuda -o "$table"
    fi
}

summarize() {
    local driver
    driver=$(timeout 2 nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || driver=unknown
    printf '\n==== summary, for a bug report\n\n'
    echo "- $(head -n 1 <<<"$version"); driver ${driver%%$'\n'*}"
    awk '/^(cpu|cuda:[0-9]+) / { $1 = $1; print "- " $0 }' <<<"$devices"
    printf '\n| Step | Verdict |\n|---|---|\n'
    printf '| %s |\n' "${summary[@]}"
    [[ ! -f $table ]] || { echo && cat "$table"; }
}

check() {
    date --utc
    version=$("$bin/lowdim" --version)
    devices=$("$bin/lowdim" devices)
    printf '%s\n' "$version" "$devices"
    if [[ $devices != *$'\ncuda:0 '* ]]; then
        echo "error: there is no GPU to check"
        return 1
    fi

    local with_data='~[isolet]~[mnist]~[mnist_picture]~[fashion]~[datasets]~[cells]~[pbmc]~[newsgroups]~[formats]~[tables]~[metabolites]'
    step "tests" 95 "$bin/lowdim-tests" "$with_data~[kept]~[bench]~[.]"
    step "accuracy under NVIDIA_TF32_OVERRIDE=1" 10 env NVIDIA_TF32_OVERRIDE=1 "$bin/lowdim-tests" '[moments]'
    step "graphs, queued transforms and the current device" 20 bash -c as_a_caller
    if [[ -n ${LOWDIM_DATA_DIR:-} ]]; then
        step "ISOLET" 15 "$bin/lowdim-tests" '[isolet]'
    else
        summary+=("ISOLET | skipped, since LOWDIM_DATA_DIR is unset")
    fi
    sanitize
    step "benchmarks" 55 "$bin/lowdim-bench" --suite "${suite:-quick}" --repeats 3 --stages -o "${results%.*}-quick.json"
    measure_targets
    summarize
    return "$failed"
}

check 2>&1 | tee "$results"
