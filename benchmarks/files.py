"""Times the lowdim command's CSV reader beside its peers', and fits a file four times the size of a cap on its memory.

It exits with 1 unless lowdim reads every table as fast as the fastest of pandas, pyarrow and Polars, and the capped fit
agrees with NumPy's. It needs 4 GB of disk in TMPDIR.
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

CAP = 768 << 20
REPEATS = 9
THREADS = 2


def lowdim(program: Path, arguments: list[str | Path], cap: int | None = None) -> dict[str, Any]:
    line = [program, *arguments, "--device=cpu", "--json", "--quiet"]
    limit = ["prlimit", f"--data={cap}"] if cap else []
    environment = os.environ | {"OMP_NUM_THREADS": str(THREADS)}
    return dict(json.loads(subprocess.check_output([*limit, *line], env=environment)))


def tables(folder: Path) -> Iterator[tuple[str, Path, str]]:
    """Each with its decimal mark. A comma goes with semicolons."""
    random = np.random.default_rng(0)
    path = folder / "table.csv"
    normal = pd.DataFrame(random.normal(size=(100_000, 50))).add_prefix("x")
    normal.to_csv(path, index=False)
    yield "100,000 x 50, 17 digits", path, "."
    normal.round(4).to_csv(path, index=False, sep=";", decimal=",")
    yield "100,000 x 50, 4 decimals after a comma", path, ","
    normal.round(4).to_csv(path, index=False)
    yield "100,000 x 50, 4 decimals", path, "."
    with path.open("rb") as plain, gzip.open(folder / "table.csv.gz", "wb", compresslevel=6) as packed:
        shutil.copyfileobj(plain, packed)
    yield "the same, gzipped", folder / "table.csv.gz", "."
    pixels = random.integers(256, size=(20_000, 784)) * (random.random((20_000, 784)) < 0.2)
    pd.DataFrame(pixels).add_prefix("x").to_csv(path, index=False)
    yield "20,000 x 784 pixels, mostly 0", path, "."
    mixed = pd.DataFrame(random.normal(size=(1_000_000, 4)).round(3)).add_prefix("x")
    mixed["kind"] = random.choice(["Adelie", "Gentoo", "Chinstrap, young"], len(mixed))
    mixed.to_csv(path, index=False)
    yield "1,000,000 x 4, and a column of text", path, "."


def readers(path: Path, decimal: str) -> dict[str, Callable[[], Any]]:
    os.environ["POLARS_MAX_THREADS"] = str(THREADS)  # which its import reads
    import polars
    import pyarrow.csv

    pyarrow.set_cpu_count(THREADS)
    delimiter = ";" if decimal == "," else ","
    parsing = pyarrow.csv.ParseOptions(delimiter=delimiter)
    converting = pyarrow.csv.ConvertOptions(decimal_point=decimal)
    return {
        "pandas": lambda: pd.read_csv(path, sep=delimiter, decimal=decimal),
        "pyarrow": lambda: pyarrow.csv.read_csv(path, parse_options=parsing, convert_options=converting),
        "Polars": lambda: polars.read_csv(path, separator=delimiter, decimal_comma=decimal == ","),
    }


def compare_readers(program: Path, folder: Path) -> bool:
    """The readers take turns. Each must give the same means."""
    reached = True
    print(f"{f'ms, the least of {REPEATS}':<42}{'lowdim':>9}{'pandas':>9}{'pyarrow':>9}{'Polars':>9}")
    for name, path, decimal in tables(folder):
        peers = readers(path, decimal)
        ours, theirs = float("inf"), dict.fromkeys(peers, float("inf"))
        for _ in range(REPEATS):
            result = lowdim(program, ["fit", "zscale", path])
            ours = min(ours, result["seconds"]["read"])
            for peer, read in peers.items():
                start = time.perf_counter()
                table = read()
                theirs[peer] = min(theirs[peer], time.perf_counter() - start)
                frame = table if peer == "pandas" else table.to_pandas()
                np.testing.assert_allclose(result["mean"], frame.mean(numeric_only=True), atol=1e-10)
                del table, frame
        ratio = min(theirs.values()) / ours
        times = "".join(f"{1000 * seconds:>9.0f}" for seconds in (ours, *theirs.values()))
        print(f"{name:<42}{times}{ratio:>7.2f}x{'' if ratio >= 1 else '  MISSED'}")
        reached &= ratio >= 1
    return reached


def fit_under_cap(program: Path, folder: Path) -> bool:
    random = np.random.default_rng(0)
    block_rows, columns = 50_000, 200
    rows = block_rows * (4 * CAP // (4 * block_rows * columns) + 1)
    mixing = random.normal(size=(columns, columns)) / np.arange(1, columns + 1)[:, None]
    path = folder / "large.npy"
    sums, products = np.zeros(columns), np.zeros((columns, columns))
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (rows, columns)})
        for _ in range(rows // block_rows):
            block = (random.normal(size=(block_rows, columns)) @ mixing).astype("<f4")
            block.tofile(file)
            sums += block.sum(axis=0, dtype=np.float64)
            products += block.T.astype(np.float64) @ block
    expected = np.linalg.eigvalsh((products - np.outer(sums, sums) / rows) / (rows - 1))[::-1][:10]

    print(f"\n{path.stat().st_size / 2**20:.0f} MB of float32, under a cap of {CAP >> 20} MB")
    model = folder / "model"
    results = {}
    commands: dict[str, list[str | Path]] = {
        "analyze": ["analyze", path],
        "fit pca -k 10": ["fit", "pca", path, "-k", "10", "-m", model],
        "transform": ["transform", model, path, "-o", folder / "scores.npy"],
    }
    for name, arguments in commands.items():
        start = time.perf_counter()
        results[name] = lowdim(program, arguments, CAP)
        print(f"{name:<42}{time.perf_counter() - start:>7.1f} s")
    scores = np.load(folder / "scores.npy")
    found = [results["fit pca -k 10"]["explained_variance"], scores.var(axis=0, ddof=1, dtype=np.float64)]
    error = float(np.abs(found / expected - 1).max())
    print(f"The variances are within {error:.1e} of NumPy's in float64.{'' if error < 1e-5 else '  MISSED'}")
    return error < 1e-5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build/bin", help="lowdim's programs")
    parser.add_argument("--only", choices=["readers", "cap"])
    options = parser.parse_args()
    parts = {"readers": compare_readers, "cap": fit_under_cap}
    with tempfile.TemporaryDirectory() as folder:
        reached = [
            part(options.bin / "lowdim", Path(folder)) for name, part in parts.items() if options.only in (None, name)
        ]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
