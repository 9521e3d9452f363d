#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing. Where there is no apt, it only names them.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
    echo "There is no apt here, so make sure that you have the equivalents of: $*" >&2
    exit 0
fi

missing=()
for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
((EUID == 0)) || apt=(sudo "${apt[@]}")
if ! { "${apt[@]}" update; "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"; } >/dev/null; then
    echo "error: that failed. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
fi
