"""Compiles every source file by itself, which shows the missing includes that a unity build hides.

usage: separate_files.py BUILD CLANG    BUILD has a compile_commands.json and no unity files

It makes no code, and each target's largest third-party headers are precompiled: parsing those is most of the time.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD, CLANG = Path(sys.argv[1]).resolve(), sys.argv[2]
HEAVY = ["algorithm", "chrono", "cmath", "filesystem", "functional", "random", "fmt/ranges.h"]
HEAVY_IN = {"cli": ["CLI/CLI.hpp", "nlohmann/json.hpp"], "tests": ["support/catch.hpp", "nlohmann/json.hpp"]}


def compile_with(options, *arguments):
    return subprocess.run([CLANG, "-w", *options, *map(str, arguments)], cwd=BUILD, check=False).returncode


sources = defaultdict(list)
for entry in json.loads((BUILD / "compile_commands.json").read_text()):
    if entry["file"].endswith(".cpp"):
        options = shlex.split(re.sub(r" -o \S+ -c .*| -O\S| -ffp-contract=\w+", "", entry["command"]))[1:]
        sources[tuple(options)].append(entry["file"])

jobs = []
with ThreadPoolExecutor(os.cpu_count()) as pool:
    preparing = []
    for number, (options, files) in enumerate(sources.items()):
        header = BUILD / f"heavy{number}.hpp"
        names = HEAVY + [name for room, own in HEAVY_IN.items() if f"/{room}/" in files[0] for name in own]
        header.write_text("".join(f"#include <{name}>\n" for name in names if len(files) > 2))
        preparing.append(
            pool.submit(compile_with, options, "-fpch-instantiate-templates", header, "-o", f"{header}.pch")
        )
        jobs += [(options, "-fsyntax-only", "-include-pch", f"{header}.pch", file) for file in files]
    failures = sum(step.result() for step in preparing) or sum(pool.map(lambda job: compile_with(*job), jobs))
print(f"{len(jobs)} files were compiled one by one")
sys.exit(bool(failures) or not jobs)
