"""The errors of results against float64, by the same measures as in benchmarks/checks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from peer.common import Array, to_numpy

BLOCK_ROWS = 4096


def spread_rows(x: Array, count: int) -> Array:
    return np.arange(count) * (len(x) - 1) // (count - 1)


class Centred:
    """Z: the rows of x, centred and perhaps z-scaled. Tall data is never held whole in float64."""

    def __init__(self, x: Array, standardize: bool) -> None:
        self.x = x
        self.mean = self.over_blocks(lambda block: block.sum(axis=0, dtype=np.float64)) / len(x)
        self.scale = np.ones(x.shape[1])
        if standardize:
            deviations = np.sqrt(self.over_blocks(lambda block: np.square(block - self.mean).sum(axis=0)) / len(x))
            self.scale = np.where(deviations > 0, deviations, 1)

    def blocks(self) -> list[Array]:
        return np.split(self.x, range(BLOCK_ROWS, len(self.x), BLOCK_ROWS))

    def over_blocks(self, term: Callable[[Array], Array]) -> Array:
        with ThreadPoolExecutor(8) as pool:
            return sum(pool.map(term, self.blocks()), np.zeros(()))

    def z(self, rows: Array) -> Array:
        return np.asarray((rows - self.mean) / self.scale)

    @cached_property
    def gram(self) -> Array:
        """The covariance matrix, or the Gram matrix of wide data, with the divisor N - 1."""
        if self.x.shape[1] > len(self.x):
            z = self.z(self.x)
            return np.asarray(z @ z.T / (len(z) - 1))
        return np.asarray(sum(z.T @ z for z in map(self.z, self.blocks())) / (len(self.x) - 1))

    @cached_property
    def variances(self) -> Array:
        return np.asarray(np.linalg.eigvalsh(self.gram)[::-1])

    def score_error(self, scores: Any) -> float:
        """On up to 20,000 evenly spaced rows."""
        rows = slice(None, None, -(-len(self.x) // 20_000))
        z = self.z(self.x[rows])
        return float((abs(to_numpy(scores[rows]) - z) / np.maximum(1, abs(z))).max())

    def pca_error(self, components: Any, variances: Any) -> float:
        """The worst variance's error, or the share of the variance that is missed."""
        basis = np.linalg.qr(to_numpy(components).T.astype(np.float64))[0]
        best = self.variances[: basis.shape[1]]
        if self.x.shape[1] > len(self.x):
            held = np.square(self.z(self.x) @ basis).sum() / (len(self.x) - 1)
        else:
            held = np.trace(basis.T @ self.gram @ basis)
        return float(max(abs(to_numpy(variances) - best).max() / best[0], 1 - held / best.sum()))


def projection_error(x: Array, scores: Any, matrix: Any, mean: Any = 0) -> float:
    """On 20 rows, against the peer's own matrix and mean."""
    sample = spread_rows(x, 20)
    expected = (x[sample].astype(np.float64) - to_numpy(mean)) @ to_numpy(matrix).T.astype(np.float64)
    return float(np.linalg.norm(to_numpy(scores)[sample] - expected) / np.linalg.norm(expected))


def share_within_eps(x: Array, scores: Any, eps: float = 0.1) -> float:
    """Of all the pairs among 500 rows: those whose squared distance changed by no more than eps."""

    def squared_distances(rows: Array) -> Array:
        gram = rows.astype(np.float64) @ rows.T.astype(np.float64)
        return np.asarray((gram.diagonal()[:, None] + gram.diagonal() - 2 * gram)[np.triu_indices(len(rows), 1)])

    sample = spread_rows(x, min(len(x), 500))
    return float(np.mean(abs(squared_distances(to_numpy(scores)[sample]) / squared_distances(x[sample]) - 1) <= eps))


def neighbor_error(x: Array, lists: Any) -> float:
    """The share of 50 rows whose lists are wrong. Each list starts with its own row."""
    sample = spread_rows(x, 50)
    z = x - x.mean(axis=0, dtype=np.float64)
    norms = np.einsum("ij,ij->i", z, z)
    squares = norms - 2 * z[sample] @ z.T
    found = np.take_along_axis(squares, to_numpy(lists)[sample], axis=1)
    wrong = abs(found - np.sort(squares)[:, : found.shape[1]]) > 1e-12 * norms.mean()
    return float(wrong.any(axis=1).mean())


def embedding_error(x: Array, neighbors: Array, embedding: Array, reported: float) -> float:
    """The relative error of the reported sum of the eigenvalues, against weights in float64."""
    count = neighbors.shape[1]
    steps = x[neighbors].astype(np.float64) - x[:, None]
    gram = steps @ steps.transpose(0, 2, 1)
    gram += 1e-3 * np.trace(gram, axis1=1, axis2=2)[:, None, None] * np.eye(count)
    weights = np.linalg.solve(gram, np.ones((len(x), count, 1)))
    rebuilt = (weights * embedding[neighbors]).sum(axis=1) / weights.sum(axis=1)
    return float(abs(reported / np.square(embedding - rebuilt).sum() - 1))
