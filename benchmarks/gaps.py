"""Times a PCA of rows with gaps beside statsmodels' `fill-em`, and holds each against the complete rows' variances.

It needs the Python package and statsmodels. It exits with 1 unless lowdim is within 1%, at 20 times the speed of
statsmodels' default method. That library's fastest method is timed too.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from statsmodels.multivariate.pca import PCA as StatsmodelsPca

import lowdim

COLUMNS, COMPONENTS, MISSING = 200, 10, 0.2
MOST_ERROR, LEAST_RATIO = 0.01, 20

Floats = NDArray[np.float64]


def by_lowdim(x: Floats) -> Floats:
    pca = lowdim.PCA(COMPONENTS, missing="fit", device="cpu")
    pca.fit_transform(x)
    return np.asarray(pca.explained_variance_, np.float64)


def by_statsmodels(x: Floats, method: str) -> Floats:
    pca = StatsmodelsPca(x, COMPONENTS, standardize=False, normalize=False, method=method, missing="fill-em")
    return np.asarray(pca.eigenvals[:COMPONENTS] / (len(x) - 1))


def measure(fit: Callable[[Floats], Floats], x: Floats, expected: Floats, repeats: int) -> tuple[float, float]:
    """The least time, and the largest relative error of a variance."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        variances = fit(x)
        seconds.append(time.perf_counter() - start)
    return min(seconds), float(np.abs(variances / expected - 1).max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=100_000)
    rows = parser.parse_args().rows
    random = np.random.default_rng(0)
    signal = random.normal(size=(rows, COMPONENTS)) @ random.normal(size=(COMPONENTS, COLUMNS))
    noises = {"even noise": np.ones(COLUMNS), "uneven noise": np.exp(random.uniform(-1, 1, COLUMNS))}

    reached = True
    for name, noise in noises.items():
        whole = signal + noise * random.normal(size=signal.shape)
        expected = np.linalg.eigvalsh(np.cov(whole.T))[::-1][:COMPONENTS]
        x = np.where(random.random(whole.shape) < MISSING, np.nan, whole)
        ours, our_error = measure(by_lowdim, x, expected, repeats=3)
        print(f"{rows:,} x {COLUMNS}, {MISSING:.0%} missing, {name}")
        print(f"  {'lowdim':<18}{ours:>7.2f} s{our_error:>8.2%}{'' if our_error <= MOST_ERROR else '  MISSED'}")
        reached &= our_error <= MOST_ERROR
        for method, target in ("svd", LEAST_RATIO), ("eig", 1):
            theirs, error = measure(partial(by_statsmodels, method=method), x, expected, repeats=1)
            met = theirs / ours >= target
            verdict = f"{theirs / ours:>7.1f}x{'' if met else '  MISSED'}"
            print(f"  statsmodels, {method:<5}{theirs:>7.2f} s{error:>8.2%}{verdict}")
            reached &= met
    return 0 if reached else 1


if __name__ == "__main__":
    sys.exit(main())
