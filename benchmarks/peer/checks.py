"""The errors of results against float64, by the same measures as in benchmarks/checks."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from peer.job import Array, to_numpy

BLOCK_ROWS = 4096


def spread_rows(x: Array, count: int) -> Array:
    return np.arange(count) * (len(x) - 1) // (count - 1)


class Centred:
    """Z: the rows of x, centred and perhaps z-scaled, a block at a time."""

    def __init__(self, x: Array, standardize: bool) -> None:
        self.x = x
        self.mean = x.mean(axis=0, dtype=np.float64)
        self.scale = np.ones(x.shape[1])
        if standardize:
            deviations = np.sqrt(sum(np.square(z).sum(axis=0) for _, z in self.blocks()) / len(x))
            self.scale = np.where(deviations > 0, deviations, 1)

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        for first in range(0, len(self.x), BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            yield rows, (self.x[rows] - self.mean) / self.scale

    @cached_property
    def variances(self) -> Array:
        """Along the principal axes, largest first, with the divisor N - 1."""
        if self.x.shape[1] > len(self.x):
            z = (self.x - self.mean) / self.scale
            core = z @ z.T
        else:
            core = sum((z.T @ z for _, z in self.blocks()), np.zeros(()))
        return np.asarray(np.linalg.eigvalsh(core)[::-1] / (len(self.x) - 1))

    def score_error(self, scores: Any) -> float:
        return max(float((abs(to_numpy(scores[rows]) - z) / np.maximum(1, abs(z))).max()) for rows, z in self.blocks())

    def pca_error(self, components: Any, variances: Any) -> float:
        """The worst variance's error, or the share of the variance that is missed."""
        basis = np.linalg.qr(to_numpy(components).T.astype(np.float64))[0]
        best = self.variances[: basis.shape[1]]
        held = sum(np.square(z @ basis).sum() for _, z in self.blocks()) / (len(self.x) - 1)
        return float(max(abs(to_numpy(variances) - best).max() / best[0], 1 - held / best.sum()))


def projection_error(x: Array, scores: Any, matrix: Any) -> float:
    """On 20 rows, against the peer's own matrix."""
    sample = spread_rows(x, 20)
    expected = x[sample].astype(np.float64) @ to_numpy(matrix).T.astype(np.float64)
    return float(np.linalg.norm(to_numpy(scores)[sample] - expected) / np.linalg.norm(expected))


def neighbor_error(x: Array, lists: Any) -> float:
    """The share of 50 rows whose lists are wrong. Each list starts with its own row."""
    sample = spread_rows(x, 50)
    wrong = 0
    for row, found in zip(sample, to_numpy(lists)[sample], strict=True):
        squares = np.square(x - x[row].astype(np.float64)).sum(axis=1)
        wrong += not np.allclose(squares[found], np.sort(squares)[: len(found)], rtol=1e-13, atol=0)
    return wrong / len(sample)


def embedding_error(x: Array, neighbors: Array, embedding: Array, reported: float) -> float:
    """The relative error of the reported sum of the eigenvalues, against weights in float64."""
    count = neighbors.shape[1]
    steps = x[neighbors].astype(np.float64) - x[:, None]
    gram = steps @ steps.transpose(0, 2, 1)
    gram += 1e-3 * np.trace(gram, axis1=1, axis2=2)[:, None, None] * np.eye(count)
    weights = np.linalg.solve(gram, np.ones((len(x), count, 1)))
    rebuilt = (weights * embedding[neighbors]).sum(axis=1) / weights.sum(axis=1)
    return float(abs(reported / np.square(embedding - rebuilt).sum() - 1))
