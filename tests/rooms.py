"""Includes point one way, as docs/architecture.md draws them, and no folder has more than 30 files."""

import re
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
CLIENT = {"lowdim", "core/wording.hpp"}
ENGINE = {"lowdim", "core", "backend"}

# Besides itself, each room may include these rooms and headers.
ALLOWED = {
    "lowdim": set(),
    "core": {"lowdim"},
    "io": {"lowdim", "core"},
    "backend": {"lowdim", "core"},
    "cpu": ENGINE,
    "cuda": ENGINE,
    "linalg": ENGINE,
    "graph": ENGINE | {"linalg"},
    "distributed": ENGINE | {"linalg"},
    "methods": ENGINE | {"linalg", "graph", "distributed"},
    "report": CLIENT,
    "cli": CLIENT | {"report"},
    "python": CLIENT | {"report"},
}
FILE_HEADERS = {"lowdim/io.hpp", "lowdim/output.hpp", "lowdim/model_file.hpp", "lowdim/lowdim.hpp"}
KNOW_OF_FILES = {"lowdim", "io", "report", "cli", "python"}


def faults():
    sources = [p for top in ("include", "host", "cuda", "tests") for p in (ROOT / top).rglob("*.[ch][pu]*")]
    for folder, count in Counter(path.parent for path in sources).items():
        if count > 30:
            yield f"{folder.relative_to(ROOT)} has {count} files"
    for path in (source.relative_to(ROOT) for source in sources if not source.is_relative_to(ROOT / "tests")):
        room = path.parts[0] if path.parts[0] == "cuda" else path.parts[1]
        text = (ROOT / path).read_text()
        for header in re.findall(r'#include "(.*)"', text):
            is_allowed = {header, header.split("/")[0]} & (ALLOWED[room] | {room})
            if not is_allowed or (header in FILE_HEADERS and room not in KNOW_OF_FILES):
                yield f"{path} includes {header}"
        if room == "lowdim" and path.name != "mpi.hpp":
            yield from (f"{path} includes {header}" for header in re.findall(r"#include <(.*[./].*)>", text))


sys.exit("\n".join(faults()) or 0)
