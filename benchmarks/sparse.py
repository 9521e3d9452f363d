"""Times lowdim on sparse data beside scanpy and scikit-learn, and holds it to its targets.

It needs the Python package, GNU time, and LOWDIM_DATA_DIR for the real data. It takes about ten minutes, and 2 GB in
TMPDIR. It exits with 1 if a target is missed at full size.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scanpy
from scipy import io
from sklearn import decomposition

import lowdim
from peer import cells

REPEATS = 5
ENOUGH_SECONDS = 20


class Result(NamedTuple):
    seconds: float
    error: float  # the largest relative one among the variances or the singular values


Side = Callable[[], Any]  # which gives those


def race(title: str, sides: Mapping[str, Side], truth: Any) -> dict[str, Result]:
    """The sides take turns, so that a busy spell of the machine meets them all. Each one's best time counts."""
    times: dict[str, list[float]] = {name: [] for name in sides}
    errors = {}
    for _ in range(REPEATS):
        for name, side in sides.items():
            if sum(times[name]) < ENOUGH_SECONDS:
                start = time.perf_counter()
                values = side()
                times[name].append(time.perf_counter() - start)
                errors[name] = float(np.abs(np.asarray(values) / truth - 1).max())
    print(f"\n{title}")
    for name in sides:
        print(f"  {name:<44}{min(times[name]):>8.2f} s   error {errors[name]:.0e}", flush=True)
    return {name: Result(min(times[name]), errors[name]) for name in sides}


def meets(what: str, holds: bool) -> bool:
    print(f"  {what}{'' if holds else '  MISSED'}", flush=True)
    return holds


def leads(results: Mapping[str, Result], peers: list[str], target: float) -> bool:
    """Errors at the rounding of the data's own precision count as equal."""
    ours, name = results["lowdim"], min(peers, key=lambda peer: results[peer].seconds)
    ratio = results[name].seconds / ours.seconds
    is_accurate = ours.error <= max(results[name].error, 1e-6)
    return meets(f"{ratio:.1f}x {name}, for a target of {target:g}x", ratio >= target and is_accurate)


def fitted(estimator: Any, x: Any, attribute: str = "explained_variance_") -> Any:
    estimator.fit_transform(x)
    return getattr(estimator, attribute)


def in_scanpy(x: Any, solver: str) -> Any:
    return scanpy.pp.pca(x, 50, svd_solver=solver, return_info=True)[3]


def exact_variances(x: Any) -> Any:
    return decomposition.PCA(50, svd_solver="arpack").fit(x.astype(np.float64)).explained_variance_


def generated(genes: int, density: float, solvers: list[str], target: float, options: argparse.Namespace) -> bool:
    x = cells.log_normalized(100_000 // options.shrink, genes, density)
    peers: dict[str, Side] = {}
    for solver in solvers:
        peers[f"scikit-learn, {solver}"] = partial(fitted, decomposition.PCA(50, svd_solver=solver), x)
        peers[f"scanpy, {solver}"] = partial(in_scanpy, x, solver)
    title = f"PCA(50) of {x.shape[0]:,} x {genes:,}, {x.nnz / np.prod(x.shape):.1%} nonzero"
    ours = partial(fitted, lowdim.PCA(50, device=options.device), x)
    return leads(race(title, {"lowdim": ours, **peers}, exact_variances(x)), list(peers), target)


def newsgroups(options: argparse.Namespace) -> bool:
    x = io.mmread(options.data / "sparse/20news-train.mtx.gz").tocsr().astype(np.float64)
    estimators = {
        "lowdim": lowdim.TruncatedSVD(100, device=options.device),
        "scikit-learn, arpack": decomposition.TruncatedSVD(100, algorithm="arpack"),
        "scikit-learn's default": decomposition.TruncatedSVD(100),
    }
    sides = {name: partial(fitted, estimator, x, "singular_values_") for name, estimator in estimators.items()}
    results = race("Truncated SVD(100) of 20 Newsgroups", sides, sides["scikit-learn, arpack"]())
    ours, default = results["lowdim"], results["scikit-learn's default"]
    is_better = ours.seconds < default.seconds and ours.error < default.error
    return leads(results, ["scikit-learn, arpack"], 3) & meets("faster and more accurate than the default", is_better)


def counts_to_scores(path: Path, options: argparse.Namespace, *more: str) -> dict[str, Any]:
    line = [options.bin / "lowdim", "fit", "pca", path, "--normalize=10000", "--log1p", "-k", "50", "-o", "pcs.h5ad"]
    timer = ["/usr/bin/time", "--format=%M", "--output=peak"]
    output = subprocess.check_output(
        [*timer, *line, *more, "--json", "-q", "--device", options.device], cwd=options.folder
    )
    return dict(json.loads(output), peak=1024 * int((options.folder / "peak").read_text()))


SCANPY_STEPS = """
import scanpy
data = scanpy.read_h5ad(path)
scanpy.pp.normalize_total(data, target_sum=1e4)
scanpy.pp.log1p(data)
scanpy.pp.pca(data, 50)
x, data.X = data.X, None
data.write_h5ad(folder + "/scanpy.h5ad")
"""


def pbmc(options: argparse.Namespace) -> bool:
    path = options.data / "single-cell/pbmc3k_raw.h5ad"
    names: dict[str, Any] = {"path": str(path), "folder": str(options.folder)}
    script = f"globals().update({names}){SCANPY_STEPS}print(data.uns['pca']['variance'].tolist())"

    def warm() -> Any:
        exec(SCANPY_STEPS, names)
        return names["data"].uns["pca"]["variance"]

    warm()
    sides: dict[str, Side] = {
        "lowdim": lambda: counts_to_scores(path, options, "--report=pcs.html")["explained_variance"],
        "scanpy, as a script": lambda: json.loads(subprocess.check_output([sys.executable, "-c", script])),
        "scanpy, already imported and warm": warm,
    }
    results = race("PBMC 3k, from its file to scores; lowdim writes a report too", sides, exact_variances(names["x"]))
    return all([leads(results, [peer], 5) for peer in list(sides)[1:]])


def large_file(options: argparse.Namespace) -> bool:
    path, rows = options.folder / "cells.h5ad", 1_000_000 // options.shrink
    nonzeros = cells.write_h5ad(path, rows, 30_000, 1 / 60)
    start = time.perf_counter()
    peak = counts_to_scores(path, options, "--top-variable=2000")["peak"]
    seconds = time.perf_counter() - start
    print(f"\n{rows:,} x 30,000 with {nonzeros:,} nonzeros, from a gzipped .h5ad, with --top-variable 2000")
    return meets(f"{seconds:.0f} s, for 120", seconds < 120) & meets(f"{peak / 1e9:.2f} GB, for 1", peak < 1e9)


WORKLOADS: dict[str, Callable[[argparse.Namespace], bool]] = {
    "narrow": partial(generated, 2_000, 0.1, ["arpack", "covariance_eigh"], 5),
    "wide": partial(generated, 30_000, 0.03, ["arpack"], 3),
    "newsgroups": newsgroups,
    "pbmc": pbmc,
    "file": large_file,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build/bin", help="lowdim's programs")
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--shrink", type=int, default=1, help="divides the generated cells, to try the script")
    options = parser.parse_args()
    options.bin, options.data = options.bin.resolve(), Path(os.environ.get("LOWDIM_DATA_DIR", ".")).resolve()
    if "LOWDIM_DATA_DIR" not in os.environ and {"newsgroups", "pbmc"} & set(options.only):
        print("LOWDIM_DATA_DIR is unset, so the real data is skipped.")
        options.only = [name for name in options.only if name not in ("newsgroups", "pbmc")]
    with tempfile.TemporaryDirectory() as folder:
        options.folder = Path(folder)
        reached = [WORKLOADS[name](options) for name in options.only]
    return 0 if all(reached) or options.shrink > 1 else 1


if __name__ == "__main__":
    sys.exit(main())
