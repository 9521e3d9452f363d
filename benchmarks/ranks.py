"""Times `lowdim-mpi fit pca --scale -k 64` on one file with more and more ranks, each of one thread."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build/bin", help="lowdim's programs")
    parser.add_argument("--ranks", default="1,2", help="counts, with commas between [1,2]")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=617)
    options = parser.parse_args()
    launcher = ["mpirun", "--oversubscribe", *(["--allow-run-as-root"] if os.getuid() == 0 else [])]

    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "x.npy"
        shape = [f"--rows={options.rows}", f"--columns={options.columns}", "--rank=100"]
        subprocess.run([options.bin / "lowdim", "generate", "low-rank", *shape, "-o", data, "--quiet"], check=True)
        fit = ["fit", "pca", str(data), "--scale", "-k64", "--threads=1", "--device=cpu", "--json", "--quiet"]
        expected = json.loads(subprocess.check_output([options.bin / "lowdim", *fit]))["explained_variance"]
        print(f"{'ranks':>5}{'read':>9}{'fit':>9}{'bytes sent':>13}{'from one process':>18}   (the best of 3)")
        for ranks in options.ranks.split(","):
            line = [*launcher, "-n", ranks, str(options.bin / "lowdim-mpi"), *fit]
            runs = [json.loads(subprocess.check_output(line)) for _ in range(3)]
            best = min(runs, key=lambda run: sum(run["seconds"].values()))
            error = np.abs(np.divide(best["explained_variance"], expected) - 1).max()
            times = f"{best['seconds']['read']:>7.2f} s{best['seconds']['fit']:>7.2f} s"
            print(f"{ranks:>5}{times}{best['bytes_sent']:>13,}{error:>18.1e}", flush=True)


if __name__ == "__main__":
    main()
