#!/usr/bin/env bash
# Packs gpu-check.sh, the programs and their libraries for a GPU machine that has no network and no BLAS. That machine
# needs this CUDA major version, and a C and C++ runtime at least as new as this one's.
# With LOWDIM_DATA_DIR set, ISOLET goes along.
#
# usage: scripts/bundle.sh [ARCHIVE]    by default build/lowdim-bundle.tar.gz
set -euo pipefail
root=$(dirname "$0")/..
archive=${1:-$root/build/lowdim-bundle.tar.gz}

"$root/scripts/packages.sh" patchelf
"$root/scripts/build.sh"
if [[ ! -f $root/build/lib/liblowdim-cuda.so ]]; then
    echo "error: this build has no CUDA module; 'build/bin/lowdim devices' says why" >&2
    exit 1
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
bundle=$stage/lowdim-bundle
install -D -t "$bundle/bin" "$root"/build/bin/lowdim{,-bench,-tests,-cuda-caller}
install -D -t "$bundle/lib" "$root"/build/lib/liblowdim-{cuda,containers}.so
install -D -t "$bundle/scripts" "$root/scripts/gpu-check.sh"
install -D -m 644 -t "$bundle/benchmarks" "$root"/benchmarks/*.py
install -D -m 644 -t "$bundle/benchmarks/peer" "$root"/benchmarks/peer/*.py
[[ -z ${LOWDIM_DATA_DIR:-} ]] || install -D -m 644 -t "$bundle/data" "$LOWDIM_DATA_DIR/isolet.data.gz"

ldd "$root"/build/bin/lowdim{,-bench,-tests} "$root/build/lib/liblowdim-containers.so" |
    sed -n 's/.* => \(.*\) (0x.*/\1/p' | xargs -d '\n' realpath --no-symlinks | sort -u |
    grep -vE '/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so' | xargs -d '\n' install -t "$bundle/lib"
patchelf --set-rpath "\$ORIGIN/../lib:/usr/local/cuda/lib64" "$bundle"/bin/* "$bundle"/lib/*

tar --create --gzip --file "$archive" --directory "$stage" lowdim-bundle
echo "$archive ($(du -m "$archive" | cut -f1) MB): unpack it, and run lowdim-bundle/scripts/gpu-check.sh"
