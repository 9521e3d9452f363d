#!/usr/bin/env python3
"""Times commands on a busy machine: two at once, and beside programs that keep the cores occupied."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMANDS = ("analyze", "fit pca", "fit pca --solver svd", "fit pca --solver randomized -k 10", "fit lle")
TWO_AT_ONCE_TARGET = 3
LOADED_TARGET = 2


def seconds(command: list[str], copies: int = 1) -> float:
    """The median of five runs."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in range(copies)]
        if any([run.wait() for run in runs]):
            raise SystemExit(f"{' '.join(command)} failed")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@contextmanager
def load(loops: int) -> Iterator[None]:
    busy = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(loops)]
    try:
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lowdim", default=str(Path(__file__).parents[1] / "build/bin/lowdim"))
    parser.add_argument("--data", help="a data file; by default a generated one of 8,000 x 600")
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder:
        data = options.data or f"{folder}/x.npy"
        if not options.data:
            shape = ["--rows", "8000", "--columns", "600", "--rank", "20"]
            subprocess.run([options.lowdim, "generate", "low-rank", *shape, "--quiet", "-o", data], check=True)
        print(f"| Command | Alone | Two at once (target {TWO_AT_ONCE_TARGET}) | Loaded (target {LOADED_TARGET}) |")
        for words in COMMANDS:
            command = [options.lowdim, *words.split(), data, "--device", "cpu"]
            alone = seconds(command)
            two = seconds(command, 2) / alone
            loaded = []
            for loops in (max(cores // 2, 1), cores, 3 * cores):
                with load(loops):
                    loaded.append(seconds(command) / seconds([*command, "--threads", "1"]))
            print(f"| `{words}` | {alone:.2f} s | {two:.1f} | {max(loaded):.1f} |", flush=True)


if __name__ == "__main__":
    main()
