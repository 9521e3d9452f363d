"""Times scikit-learn and NumPy beside lowdim: the same data and threads, in one run.

It needs the packages of benchmarks/requirements.txt, and exits with 1 if a target is missed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

Array = NDArray[np.floating[Any]]
Result = TypeVar("Result")

WORKLOADS = ["zscale", "spectrum", "conjugate", "sgd", "pca", "svd", "randomized", "incremental", "wide"]
LEARNING_RATE = 1e-6
BATCH_SIZE = 4096


@dataclass
class Peer:
    """What lowdim's workload of this name is held against."""

    workload: str
    name: str
    seconds: float
    error: float | None
    target: float | None  # the least that the peer's time over lowdim's may be


def timed(work: Callable[[], Result], repeats: int) -> tuple[float, Result]:
    """The median time after a warm-up, and the result."""
    result = work()
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def z_scores(x: Array) -> Array:
    centred = x - x.mean(axis=0, dtype=np.float64)
    return np.asarray(centred / centred.std(axis=0))


def scikit_learn(x: Array, repeats: int) -> Iterator[Peer]:
    z = z_scores(x)
    seconds, scaled = timed(lambda: StandardScaler().fit_transform(x), repeats)
    yield Peer("zscale", "StandardScaler", seconds, np.abs(scaled - z).max(), 4)

    exact = np.linalg.eigvalsh(z.T @ z / (len(z) - 1))[::-1]
    seconds, pca = timed(lambda: PCA(64).fit(StandardScaler().fit_transform(x)), repeats)
    error = np.abs(pca.explained_variance_ - exact[:64]).max() / exact[0]
    yield Peer("spectrum", "StandardScaler + PCA(64)", seconds, error, 2.5)


def true_variances(centred: Array, rank: int | None) -> Array:
    """All of them, or by subspace iteration the first `rank`, after which they are far smaller."""
    if rank is not None:
        basis = centred[: rank + 10].T
        for _ in range(3):
            basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
        centred = centred @ basis
    return np.asarray(np.linalg.eigvalsh(centred.T @ centred / (len(centred) - 1))[::-1])


def pca_error(model: PCA | IncrementalPCA, centred: Array, variances: Array) -> float:
    """As in pca_reference.hpp: the worst variance's error, or the share of the variance that is missed."""
    best = variances[: model.n_components_]
    basis = np.linalg.qr(model.components_.T.astype(np.float64))[0]
    held = np.square(centred @ basis).sum() / (len(centred) - 1)
    return float(max(np.abs(model.explained_variance_ - best).max() / best[0], 1 - held / best.sum()))


def pca_peers(
    x: Array, rank: int | None, rows: list[tuple[str, str, Any, float | None]], repeats: int
) -> Iterator[Peer]:
    centred = x - x.mean(axis=0, dtype=np.float64)
    variances = true_variances(centred, rank)
    for workload, name, estimator, target in rows:
        seconds, model = timed(partial(estimator.fit, x), repeats)
        yield Peer(workload, name, seconds, pca_error(model, centred, variances), target)


def scikit_learn_pca(images: Array, wide: Array, repeats: int) -> Iterator[Peer]:
    on_images = [
        ("pca", "PCA(0.95)", PCA(0.95), 1),
        ("svd", "PCA(154), full", PCA(154, svd_solver="full"), None),
        ("randomized", "PCA(154), randomized", PCA(154, svd_solver="randomized", random_state=0), 2),
        ("incremental", "IncrementalPCA(154)", IncrementalPCA(154, batch_size=len(images) // 100), 40),
    ]
    yield from pca_peers(images, None, on_images, repeats)
    yield from pca_peers(wide, 100, [("wide", "PCA(50)", PCA(50, random_state=0), 2)], repeats)


def literal_step(x: Array, left: Array, u: Array, v: Array) -> None:
    """Backpropagation on one batch, where `left` is what the frozen nodes leave of `x`."""
    h = x @ u
    error = left - np.outer(h, v)
    u += LEARNING_RATE * ((error @ v) @ x)
    v += LEARNING_RATE * (h @ error)


def rearranged_step(x: Array, left: Array, u: Array, v: Array) -> None:
    """The same step without forming the error, which is the fastest that we found for NumPy."""
    h = x @ u
    u += LEARNING_RATE * ((left @ v - (v @ v) * h) @ x)
    v += LEARNING_RATE * (h @ left - (h @ h) * v)


def train(x: Array, epochs: list[int], step: Callable[[Array, Array, Array, Array], None]) -> None:
    """Grows a network for as many epochs as lowdim took, so no time goes to a stop rule."""
    random = np.random.default_rng(0)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    left = z.copy()
    for node_epochs in epochs:
        u, v = random.normal(0, 0.01, (2, z.shape[1])).astype(z.dtype)
        for _ in range(node_epochs):
            for first in range(0, len(z), BATCH_SIZE):
                step(z[first : first + BATCH_SIZE], left[first : first + BATCH_SIZE], u, v)
        left -= np.outer(z @ u, v)


def numpy_sgd(x: Array, analysis: dict[str, Any], repeats: int) -> Iterator[Peer]:
    training = x[: analysis["split"]["training"]]
    for name, step, target in [
        ("the same loop in NumPy", literal_step, 10),
        ("NumPy, rearranged", rearranged_step, None),
    ]:
        seconds, _ = timed(partial(train, training, analysis["epochs"], step), repeats)
        yield Peer("sgd", name, seconds, None, target)


def bare(workloads: dict[str, Any]) -> Iterator[Peer]:
    for workload, name, most in [("spectrum", "bare SYRK + dsyevd", 1.25), ("conjugate", "bare dsyevd", 5)]:
        yield Peer(workload, name, workloads[workload]["bare_seconds"], None, 1 / most)


def print_row(peer: Peer, ours: dict[str, float]) -> bool:
    """Returns whether the target, if there is one, is reached at no loss of accuracy."""
    ratio = peer.seconds / ours["seconds"]
    as_accurate = peer.error is None or ours["error"] <= peer.error
    reached = peer.target is None or (ratio >= peer.target and as_accurate)
    verdict = "" if peer.target is None else f"{peer.target:g} {'reached' if reached else 'MISSED'}"
    error = "-" if peer.error is None else f"{peer.error:.0e}"
    print(
        f"{peer.workload:<12}{1000 * ours['seconds']:>9.1f}{ours['error']:>7.0e}   "
        f"{peer.name:<26}{1000 * peer.seconds:>9.1f}{error:>7}{ratio:>13.2f}   {verdict}",
        flush=True,
    )
    return reached


def run_json(*command: str | Path) -> dict[str, Any]:
    finished = subprocess.run([*command, "--json", "--device", "cpu"], stdout=subprocess.PIPE, check=True)
    return dict(json.loads(finished.stdout))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build/bin", help="lowdim's programs")
    parser.add_argument("--threads", type=int, default=0, help="0 is one per core")
    parser.add_argument("--repeats", type=int, default=7, help="timed runs of each")
    options = parser.parse_args()
    if not (options.bin / "lowdim-bench").exists():
        parser.error(f"there is no lowdim-bench in {options.bin}: run scripts/build.sh, or give --bin")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = [f"--threads={options.threads}", f"--repeats={options.repeats}", f"--save-inputs={folder}"]
        ours = run_json(options.bin / "lowdim-bench", *WORKLOADS, *settings)
        analysis = run_json(options.bin / "lowdim", "analyze", folder / "example.npy", "--optimizer", "sgd")
        tall, example, images, wide = (
            np.load(folder / f"{name}.npy") for name in ["tall", "example", "images", "wide"]
        )

    cpu, workloads = ours["cpu"], ours["workloads"]
    print(f"{cpu['name']}; threads: {cpu['cores']}; the median of {options.repeats} after a warm-up")
    print(f"lowdim {ours['version']} ({cpu['libraries']}), scikit-learn {sklearn.__version__}, NumPy {np.__version__}")
    print(f"conjugate runs on {workloads['conjugate']['data']}, and pca on {workloads['pca']['data']}\n")
    print(f"{'workload':<12}{'lowdim ms':>9}{'error':>7}   {'peer':<26}{'ms':>9}{'error':>7}  peer/lowdim   target")
    with threadpool_limits(cpu["cores"]):
        groups = [
            scikit_learn(tall, options.repeats),
            bare(workloads),
            numpy_sgd(example, analysis, options.repeats),
            scikit_learn_pca(images, wide, options.repeats),
        ]
        reached = [print_row(peer, workloads[peer.workload]["cpu"]) for group in groups for peer in group]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
