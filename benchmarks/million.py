"""Embeds a noise-free swiss roll of a million points with the lowdim command, on two threads.

It exits with 1 unless that takes under 2 minutes and 8 GB, and an axis follows the roll with a Spearman above 0.99.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build/bin", help="lowdim's programs")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:

        def lowdim(arguments: str) -> None:
            settings = ["--device=cpu", "--threads=2", f"--seed={options.seed}"]
            subprocess.run([options.bin.resolve() / "lowdim", *arguments.split(), *settings], cwd=folder, check=True)

        lowdim("generate swiss-roll --rows 1000000 -o roll.npy --positions along.npy")
        start = time.perf_counter()
        lowdim("fit lle roll.npy -o flat.npy")
        seconds = time.perf_counter() - start
        columns = np.hstack([np.load(Path(folder) / name) for name in ["along.npy", "flat.npy"]])

    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    spearman = np.abs(np.atleast_2d(np.corrcoef(columns.argsort(axis=0).argsort(axis=0).T))[0, 1:]).max()
    reached = seconds < 120 and gigabytes < 8 and spearman > 0.99
    print(f"\n{seconds:.1f} s, {gigabytes:.2f} GB, Spearman {spearman:.5f}: {'reached' if reached else 'MISSED'}")
    return 0 if reached else 1


if __name__ == "__main__":
    sys.exit(main())
