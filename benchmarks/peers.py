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
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection
from threadpoolctl import threadpool_limits

Array = NDArray[np.floating[Any]]
Result = TypeVar("Result")

LEARNING_RATE = 1e-6
BATCH_SIZE = 4096


@dataclass
class Peer:
    """What one of lowdim's workloads is held against."""

    name: str
    seconds: float
    error: float | None
    target: float | None  # the least that the peer's time over lowdim's may be


@dataclass
class Job:
    """A workload that lowdim has just run."""

    ours: dict[str, Any]
    folder: Path  # of its input
    programs: Path
    repeats: int
    threads: int

    def load(self, name: str) -> Array:
        return np.asarray(np.load(self.folder / f"{name}.npy"))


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


def zscale_peer(job: Job) -> Iterator[Peer]:
    x = job.load("tall")
    seconds, scaled = timed(lambda: StandardScaler().fit_transform(x), job.repeats)
    yield Peer("StandardScaler", seconds, np.abs(scaled - z_scores(x)).max(), 4)


def spectrum_peers(job: Job) -> Iterator[Peer]:
    x = job.load("tall")
    z = z_scores(x)
    exact = np.linalg.eigvalsh(z.T @ z / (len(z) - 1))[::-1]
    seconds, pca = timed(lambda: PCA(64).fit(StandardScaler().fit_transform(x)), job.repeats)
    error = np.abs(pca.explained_variance_ - exact[:64]).max() / exact[0]
    yield Peer("StandardScaler + PCA(64)", seconds, error, 2.5)
    yield Peer("bare SYRK + dsyevd", job.ours["bare_seconds"], None, 1 / 1.25)


def conjugate_peer(job: Job) -> Iterator[Peer]:
    yield Peer("bare dsyevd", job.ours["bare_seconds"], None, 1 / 5)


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


def pca_peer(name: str, estimator: PCA | IncrementalPCA, target: float | None, data: str, job: Job) -> Iterator[Peer]:
    x = job.load(data)
    seconds, model = timed(partial(estimator.fit, x), job.repeats)
    centred = x - x.mean(axis=0, dtype=np.float64)
    variances = true_variances(centred, 100 if data == "wide" else None)
    yield Peer(name, seconds, pca_error(model, centred, variances), target)


def projection_peer(
    estimator: GaussianRandomProjection | SparseRandomProjection, target: float, job: Job
) -> Iterator[Peer]:
    """The error is as in projection_workloads.cpp, against the peer's own matrix."""
    x = job.load("wide")
    seconds, scores = timed(partial(estimator.fit_transform, x), job.repeats)
    sample = np.arange(20) * (len(x) - 1) // 19
    expected = x[sample].astype(np.float64) @ estimator.components_.T.astype(np.float64)
    error = float(np.linalg.norm(scores[sample] - expected) / np.linalg.norm(expected))
    yield Peer(type(estimator).__name__, seconds, error, target)


def lle_peer(data: str, target: float, job: Job) -> Iterator[Peer]:
    """As in lle_reference.hpp, the error is that of the eigenvalues, against weights in float64."""
    x = job.load(data)
    estimator = LocallyLinearEmbedding(n_neighbors=10, random_state=0, n_jobs=job.threads)
    seconds, model = timed(partial(estimator.fit, x), job.repeats)
    exact = x.astype(np.float64)
    neighbors = NearestNeighbors(n_neighbors=10).fit(exact).kneighbors(return_distance=False)
    steps = exact[neighbors] - exact[:, None]
    gram = steps @ steps.transpose(0, 2, 1)
    gram += 1e-3 * np.trace(gram, axis1=1, axis2=2)[:, None, None] * np.eye(10)
    weights = np.linalg.solve(gram, np.ones(10))
    rebuilt = np.einsum("ik,ikj->ij", weights / weights.sum(axis=1, keepdims=True), model.embedding_[neighbors])
    error = abs(model.reconstruction_error_ / np.square(model.embedding_ - rebuilt).sum() - 1)
    yield Peer("LocallyLinearEmbedding", seconds, float(error), target)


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


def sgd_peers(job: Job) -> Iterator[Peer]:
    analysis = run_json(job.programs / "lowdim", "analyze", job.folder / "example.npy", "--optimizer", "sgd", "--quiet")
    training = job.load("example")[: analysis["split"]["training"]]
    for name, step, target in [
        ("the same loop in NumPy", literal_step, 10),
        ("NumPy, rearranged", rearranged_step, None),
    ]:
        seconds, _ = timed(partial(train, training, analysis["epochs"], step), job.repeats)
        yield Peer(name, seconds, None, target)


PEERS: dict[str, Callable[[Job], Iterator[Peer]]] = {
    "zscale": zscale_peer,
    "spectrum": spectrum_peers,
    "conjugate": conjugate_peer,
    "sgd": sgd_peers,
    "pca": partial(pca_peer, "PCA(0.95)", PCA(0.95), 1, "images"),
    "svd": partial(pca_peer, "PCA(154), full", PCA(154, svd_solver="full"), None, "images"),
    "randomized": partial(
        pca_peer, "PCA(154), randomized", PCA(154, svd_solver="randomized", random_state=0), 2, "images"
    ),
    "incremental": partial(pca_peer, "IncrementalPCA(154)", IncrementalPCA(154, batch_size=600), 40, "images"),
    "wide": partial(pca_peer, "PCA(50)", PCA(50, random_state=0), 2, "wide"),
    "gaussian": partial(projection_peer, GaussianRandomProjection(eps=0.1, random_state=0), 1.25),
    "sparse": partial(projection_peer, SparseRandomProjection(eps=0.1, random_state=0), 10),
    "lle": partial(lle_peer, "roll", 10),
    "lle-images": partial(lle_peer, "few_images", 3),
}


def print_row(workload: str, peer: Peer, ours: dict[str, float]) -> bool:
    """Returns whether the target, if there is one, is reached at no loss of accuracy."""
    ratio = peer.seconds / ours["seconds"]
    as_accurate = peer.error is None or ours["error"] <= peer.error
    reached = peer.target is None or (ratio >= peer.target and as_accurate)
    verdict = "" if peer.target is None else f"{peer.target:g} {'reached' if reached else 'MISSED'}"
    error = "-" if peer.error is None else f"{peer.error:.1e}"
    print(
        f"{workload:<12}{1000 * ours['seconds']:>9.1f}{ours['error']:>9.1e}   "
        f"{peer.name:<26}{1000 * peer.seconds:>9.1f}{error:>9}{ratio:>13.2f}   {verdict}",
        flush=True,
    )
    return reached


def run_json(*command: str | Path) -> dict[str, Any]:
    finished = subprocess.run([*command, "--json", "--device", "cpu"], stdout=subprocess.PIPE, check=True)
    return dict(json.loads(finished.stdout))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"by default all: {', '.join(PEERS)}")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build/bin", help="lowdim's programs")
    parser.add_argument("--threads", type=int, default=0, help="0 is one per core")
    parser.add_argument("--repeats", type=int, default=7, help="timed runs of each")
    options = parser.parse_args()
    if not (options.bin / "lowdim-bench").exists():
        parser.error(f"there is no lowdim-bench in {options.bin}: run scripts/build.sh, or give --bin")

    if unknown := set(options.workloads) - set(PEERS):
        parser.error(f"there is no workload called {unknown.pop()}")

    cpu = run_json(options.bin / "lowdim", "devices", f"--threads={options.threads}")["devices"][0]
    print(f"{cpu['name']}; threads: {cpu['cores']}; the median of {options.repeats} after a warm-up")
    print(f"lowdim with {cpu['libraries']}; scikit-learn {sklearn.__version__}, NumPy {np.__version__}\n")
    print(f"{'workload':<12}{'lowdim ms':>9}{'error':>9}   {'peer':<26}{'ms':>9}{'error':>9}  peer/lowdim   target")
    reached = []
    inputs = {}
    for workload in options.workloads or PEERS:
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(cpu["cores"]):
            settings = [f"--threads={options.threads}", f"--repeats={options.repeats}", f"--save-inputs={folder}"]
            ours = run_json(options.bin / "lowdim-bench", workload, *settings)["workloads"][workload]
            inputs[workload] = ours["data"]
            peers = PEERS[workload](Job(ours, Path(folder), options.bin, options.repeats, cpu["cores"]))
            reached += [print_row(workload, peer, ours["cpu"]) for peer in peers]
    print("", *(f"{workload:<12}{data}" for workload, data in inputs.items()), sep="\n")
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
