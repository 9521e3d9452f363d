#!/usr/bin/env bash
# Installs what every build needs, and any more packages that are named.
exec "$(dirname "$0")/packages.sh" g++ cmake ninja-build libopenblas-openmp-dev liblapacke-dev librandom123-dev \
    libisal-dev libcsv-dev libfast-float-dev nlohmann-json3-dev libcli11-dev libfmt-dev libnanoflann-dev libeigen3-dev \
    libsuitesparse-dev libmetis-dev libhdf5-dev libzip-dev libdeflate-dev liblzf-dev libarchive-dev libexpat1-dev "$@"
