#!/usr/bin/env bash
# Builds a wheel for any x86-64 Linux with glibc 2.34, on Debian 12. It carries its libraries and their notices, but for
# NVIDIA's, which `pip install lowdim[cuda]` takes from their own packages.
#
# usage: scripts/wheel.sh [FOLDER]    by default dist
#   PYTHON    the wheel is for this interpreter, and if that is 3.12 or later, for all from 3.12 on
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
folder=${1:-$root/dist}
work=$root/build-manylinux
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1

# The packages of all that is compiled in, linked in, or copied in by auditwheel.
bundled=(libaec0 libamd2 libarchive-dev libbz2-1.0 libcli11-dev libcsv3 libdeflate0 libexpat1 libfast-float-dev libfmt9
    libgomp1 libhdf5-dev libisal2 liblzf1 liblzma5 libmetis5 libnanoflann-dev libopenblas-openmp-dev
    librandom123-dev libssl3 libsuitesparseconfig5 libsz2 libzip4 libzstd1 nlohmann-json3-dev)
"$root/scripts/build-packages.sh" libbz2-dev liblzma-dev libzstd-dev patchelf python3-dev python3-venv
rm -rf "$work"/{notices,plain,tools}
for package in "${bundled[@]}"; do
    install -D -m 644 "/usr/share/doc/$package/copyright" "$work/notices/$package.txt"
done
cp -L /usr/share/common-licenses/{Apache-2.0,GPL-3,LGPL-2.1} "$work/notices"  # to which those refer

"${PYTHON:-python3}" -m venv "$work/tools"
"$work/tools/bin/pip" install --no-compile 'auditwheel>=6.5,<6.8'  # later ones need a newer patchelf than Debian 12's
"$work/tools/bin/pip" wheel "$root" --no-deps --wheel-dir "$work/plain" -C build-dir="$work" \
    -C cmake.define.LOWDIM_NOTICES="$work/notices" -C cmake.define.LOWDIM_MANYLINUX=ON \
    -C cmake.define.LOWDIM_CUDA_PORTABLE=ON
"$work/tools/bin/auditwheel" repair "$work"/plain/*.whl --plat manylinux_2_34_x86_64 --wheel-dir "$folder" \
    --exclude='libcu'{dart,blas,solver,sparse}'.so.*'
