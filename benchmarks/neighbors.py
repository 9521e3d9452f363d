"""Measures what keeps neighbours, beside umap-learn and scikit-learn, each of which is warm.

It needs the Python package and those two, and MNIST's two training files in LOWDIM_DATA_DIR. The part `recall` needs
sentence-transformers, and fetches all-MiniLM-L6-v2. It exits with 1 unless every target is reached.
"""

import argparse
import gzip
import importlib
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import subspace_angles
from sklearn import datasets, manifold
from sklearn.neighbors import KNeighborsClassifier

import lowdim
from peer.common import Array

Verdicts = Iterator[tuple[str, bool]]


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least time, and the result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def mnist() -> tuple[Array, Array]:
    def values(name: str, header: int) -> Array:
        with gzip.open(Path(os.environ["LOWDIM_DATA_DIR"]) / f"mnist-train-{name}-ubyte.gz") as file:
            return np.frombuffer(file.read(), np.uint8, offset=header)

    return values("images-idx3", 16).reshape(-1, 784).astype(np.float32), values("labels-idx1", 8)


def pictures() -> Verdicts:
    """Means over the runs. A row has no vote on itself, and the trustworthiness is that of 5,000 rows among all."""
    from umap.umap_ import UMAP

    images, digits = mnist()
    makers: dict[str, Any] = {
        "lowdim": partial(lowdim.UMAP, device="cpu"),
        "umap-learn": partial(UMAP, compatibility_layout=True),
        "umap-learn's next default": partial(UMAP, compatibility_layout=False),
    }
    for make in makers.values():
        make(n_epochs=11).fit(images[:5000])  # for Numba
    for rows in 10_000, 60_000:
        x, labels = images[:rows], digits[:rows]
        times = []
        for name, make in makers.items():
            # A seed would hold umap-learn to one thread, and without one each of its runs is another.
            seeds = range(5 if rows < 60_000 else 2)
            runs = [timed(partial(make(random_state=s if name == "lowdim" else None).fit_transform, x)) for s in seeds]
            times.append(min(seconds for seconds, _ in runs))
            votes = [(KNeighborsClassifier(10).fit(y, labels).predict(None) == labels).mean() for _, y in runs]
            vote = float(np.mean(votes))
            trust = float(np.mean([lowdim.score_neighbors(y, x, sample=5000).trustworthiness for _, y in runs]))
            ratio = times[-1] / times[0]
            text = f"MNIST {rows:,}, {name}: {times[-1]:.2f} s ({ratio:.1f}x), trustworthiness {trust:.4f}"
            text += f", vote {vote:.2%} ({min(votes):.2%} to {max(votes):.2%})"
            yield text, (vote >= 0.94 and trust >= 0.96) if name == "lowdim" else (rows < 60_000 or ratio >= 3)


def million() -> Verdicts:
    """By the command, whose memory is its own. The cloud has 50 dimensions of its own, which is the worst case."""
    random = np.random.default_rng(0)
    command = Path(lowdim.__file__).parent / "bin/lowdim"
    for name, clusters in ("20 clusters", 20), ("one cloud", 1):
        x = random.standard_normal((1_000_000, 50), np.float32)
        x += 3 * random.standard_normal((clusters, 50), np.float32)[random.integers(clusters, size=len(x))]
        with tempfile.TemporaryDirectory() as folder:
            np.save(f"{folder}/x.npy", x)
            words = [str(command), "fit", "umap", f"{folder}/x.npy", "-o", f"{folder}/y.npy", "--device=cpu", "-q"]
            start = time.perf_counter()
            _, status, usage = os.wait4(os.posix_spawn(command, words, os.environ), 0)
        seconds, gigabytes = time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9
        yield (
            f"1,000,000 x 50, {name}: {seconds:.0f} s, {gigabytes:.2f} GB",
            not status and seconds < 600 and gigabytes < 4,
        )


def kinds_of_lle() -> Verdicts:
    cases = [(method, 20_000, 12, 10) for method in ("modified", "hessian", "ltsa")] + [("standard", 2000, 500, 1)]
    for method, rows, neighbors, target in cases:
        x, _ = datasets.make_swiss_roll(rows, random_state=0)
        both: dict[str, Any] = {"n_neighbors": neighbors, "method": method, "random_state": 0}
        ours, y = timed(partial(lowdim.LocallyLinearEmbedding(**both, device="cpu").fit_transform, x), repeats=3)
        theirs, their_y = timed(partial(manifold.LocallyLinearEmbedding(**both, n_jobs=-1).fit_transform, x))
        sine = np.sin(subspace_angles(y, their_y).max())
        text = f"{method} LLE, {rows:,} rows, {neighbors} neighbours: {ours:.2f} s against {theirs:.2f} s"
        yield f"{text}, {theirs / ours:.1f}x, subspaces {sine:.0e} apart", theirs / ours >= target and sine < 1e-2


def scores() -> Verdicts:
    x = mnist()[0][:10_000]
    pca = lowdim.PCA(2, device="cpu").fit(x)
    ours, score = timed(partial(lowdim.score_neighbors, pca, x, device="cpu"))
    theirs, trust = timed(partial(manifold.trustworthiness, x, pca.transform(x), n_neighbors=10))
    text = f"trustworthiness {score.trustworthiness:.4f} ± {score.trustworthiness_error:.4f} in {ours:.2f} s"
    yield (
        f"{text}, against {trust:.4f} in {theirs:.2f} s",
        abs(score.trustworthiness - trust) <= score.trustworthiness_error,
    )


def sentences(count: int) -> list[str]:
    """From the docstrings of some of the peers."""
    found = set()
    for package in "sklearn", "scipy", "pandas", "numpy", "statsmodels":
        for path in Path(importlib.import_module(package).__path__[0]).rglob("*.py"):
            for docstring in re.findall(r'"""(.*?)"""', path.read_text(errors="ignore"), re.DOTALL):
                prose = (" ".join(part.split()) for part in docstring.split("\n\n") if not re.search(">>>|--", part))
                found |= {
                    s for text in prose for s in re.split(r"(?<=\.) ", text) if 40 < len(s) < 160 and s[0].isupper()
                }
    return list(map(str, np.random.default_rng(0).choice(sorted(found), count, replace=False)))


def recall() -> Verdicts:
    """Fresh rows seek their neighbours among the fitted ones, and among themselves, by brute force."""
    from sentence_transformers import SentenceTransformer

    def nearest(queries: Array, points: Array, metric: str) -> Array:
        keys = -queries @ points.T
        keys = keys + (points**2).sum(1) / 2 if metric == "euclidean" else keys
        keys = keys / np.linalg.norm(points, axis=1) if metric == "cosine" else keys
        if queries is points:
            np.fill_diagonal(keys, np.inf)
        return np.argpartition(keys, 10)[:, :10]

    def share_kept(true: Array, found: Array) -> float:
        return float((true[:, :, None] == found[:, None, :]).any(2).mean())

    vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(sentences(24_000))
    x, fresh = vectors[:16_000], vectors[16_000:]
    kinds: dict[str, Any] = {"euclidean": lowdim.PCA, "cosine": lowdim.TruncatedSVD, "dot": lowdim.TruncatedSVD}
    for metric, kind in kinds.items():
        seconds, model = timed(partial(kind(recall=0.9, metric=metric, device="cpu").fit, x))
        y, fresh_y = model.transform(x), model.transform(fresh)
        among_fitted = share_kept(nearest(fresh, x, metric), nearest(fresh_y, y, metric))
        among_fresh = share_kept(nearest(fresh, fresh, metric), nearest(fresh_y, fresh_y, metric))
        text = f"{kind.__name__}, {metric}: {model.n_components_} components in {seconds:.2f} s"
        yield (
            f"{text}, recall {among_fitted:.3f} and {among_fresh:.3f}",
            max(abs(among_fitted - 0.9), abs(among_fresh - 0.9)) <= 0.01,
        )


def main() -> int:
    parts = {"umap": pictures, "million": million, "lle": kinds_of_lle, "score": scores, "recall": recall}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    reached = True
    for part in parser.parse_args().only:
        for text, met in parts[part]():
            print(text + ("" if met else "  MISSED"), flush=True)
            reached &= met
    return 0 if reached else 1


if __name__ == "__main__":
    sys.exit(main())
