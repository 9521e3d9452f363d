"""Compiles every source file by itself, which shows the missing includes that a unity build hides.

usage: separate_files.py BUILD CLANG    BUILD has a compile_commands.json and no unity files

It makes no code. Parsing headers is most of the time, so a header that many files include anyway is precompiled.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

BUILD, CLANG = Path(sys.argv[1]).resolve(), sys.argv[2]
ROOTS = [Path(__file__).resolve().parents[1] / name for name in ("include", "host", "tests", "benchmarks", ".")]
WORTH_PRECOMPILING = 5  # files


@cache
def headers_of(file):
    """The project's headers that a file includes, directly or not."""
    names = re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)
    direct = {root / name for name in names for root in ROOTS if (root / name).exists()}
    return direct.union(*map(headers_of, direct))


@cache
def cost_of(header):
    """Roughly the time to parse it. The largest libraries count as many of the project's headers."""
    texts = [each.read_text() for each in {header, *headers_of(header)}]
    return len(texts) + 20 * len(set(re.findall(r"#include <(CLI|nlohmann|catch2)/", "".join(texts))))


def by_shared_header(files):
    """Groups of files, each with the header that spares them the most parsing, or with None."""
    while files:
        users = Counter(header for file in files for header in headers_of(file))
        shared = sorted(header for header, count in users.items() if count >= WORTH_PRECOMPILING)
        header = max(shared, key=lambda each: cost_of(each) ** 3 * users[each], default=None)
        group = {file for file in files if header is None or header in headers_of(file)}
        yield header, sorted(group)
        files = files - group


def compile_group(number, options, header, files):
    def fails(*arguments):
        return subprocess.run([CLANG, "-w", *options, *arguments], cwd=BUILD, check=False).returncode != 0

    precompiled = []
    if header:
        wrapper = BUILD / f"shared{number}.hpp"
        wrapper.write_text(f'#include "{header}"\n')
        if fails("-fpch-instantiate-templates", wrapper, "-o", f"{wrapper}.pch"):
            return True
        precompiled = ["-include-pch", f"{wrapper}.pch"]
    return fails("-fsyntax-only", *precompiled, *files)


sources = defaultdict(set)
for entry in json.loads((BUILD / "compile_commands.json").read_text()):
    if entry["file"].endswith(".cpp"):
        options = shlex.split(re.sub(r" -o \S+ -c .*| -O\S| -ffp-contract=\w+", "", entry["command"]))[1:]
        sources[tuple(options)].add(Path(entry["file"]))

groups = [(options, *group) for options, files in sources.items() for group in by_shared_header(files)]
groups.sort(key=lambda group: -len(group[2]))
with ThreadPoolExecutor(os.cpu_count()) as pool:
    failures = sum(pool.map(lambda number: compile_group(number, *groups[number]), range(len(groups))))
print(f"{sum(map(len, sources.values()))} files were compiled one by one")
sys.exit(bool(failures) or not groups)
