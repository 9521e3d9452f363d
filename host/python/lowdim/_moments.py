"""Each column's own count, mean and deviation, of rows that may have gaps and may come in batches."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from lowdim import _core
from lowdim._arrays import Data, Floats, Sparse, gpu_of, handle
from lowdim._errors import cell_error, is_about_nan, refuse_infinite
from lowdim._sources import host_blocks


class Moments(NamedTuple):
    seen: Floats  # the weight of the cells that are there; the rest is 0 where this is
    mean: Floats
    remainder: Floats  # what rounding took from the mean
    deviation: Floats

    def joined(self, other: "Moments") -> "Moments":
        """By the update of Chan, Golub and LeVeque, with no square that could overflow."""
        seen = self.seen + other.seen
        ours, theirs = _over(self.seen, seen), _over(other.seen, seen)
        step = (other.mean - self.mean) + (other.remainder - self.remainder)
        within = np.hypot(np.sqrt(ours) * self.deviation, np.sqrt(theirs) * other.deviation)
        deviation = np.hypot(within, np.sqrt(ours * theirs) * step)
        return _around(seen, self.mean, self.remainder + theirs * step, deviation)

    def meant_deviation(self) -> Floats:
        """0 where only the last bits vary, unless those could be whole numbers."""
        ulp = np.spacing(abs(self.mean))
        return np.where((self.deviation <= 8 * ulp) & (ulp < 1 / 16), 0, self.deviation)


def _over(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, 1)


def _around(seen: Floats, origin: Floats, offset: Floats, deviation: Floats) -> Moments:
    mean = origin + offset
    return Moments(seen, mean, (origin - mean) + offset, deviation)


def _of_block(block: Data, weights: Floats, first_row: int) -> Moments:
    refuse_infinite(block, first_row)
    cells = block[weights > 0].astype(np.float64, copy=False)
    weights, gaps = weights[weights > 0], np.isnan(cells)
    seen = weights @ ~gaps
    origin = np.nan_to_num(np.fmin.reduce(cells, initial=np.nan))
    cells -= origin
    cells[gaps] = 0
    reach = cells.max(axis=0, initial=0)
    cells /= np.where(reach > 0, reach, 1)
    offset = _over(weights @ cells, seen)
    cells -= offset
    cells[gaps] = 0
    return _around(seen, origin, reach * offset, reach * np.sqrt(_over(weights @ cells**2, seen)))


def _of_sparse(matrix: Data, weights: Floats) -> Moments:
    cells = matrix.astype(np.float64).tocoo()
    cells.sum_duplicates()
    for at in np.flatnonzero(np.isinf(cells.data))[:1]:
        raise cell_error(cells.row[at], cells.col[at], "is infinite")

    def sums(terms: Data) -> Floats:
        return np.bincount(cells.col, weights[cells.row] * terms, matrix.shape[1]).astype(np.float64)

    present, values = ~np.isnan(cells.data) & (weights[cells.row] > 0), np.nan_to_num(cells.data)
    stored = np.bincount(cells.col, weights[cells.row] > 0, matrix.shape[1])
    zeros = np.where(stored < np.count_nonzero(weights), weights.sum() - sums(1), 0)
    seen = sums(present) + zeros
    origin = _over(sums(values), seen)
    offset = _over(sums(present * (values - origin[cells.col])) - zeros * origin, seen)
    steps = present * (values - origin[cells.col] - offset[cells.col])
    reach = _over(sums(abs(steps)) + zeros * abs(origin), seen)
    squares = sums(_over(steps, reach[cells.col]) ** 2) + _over(np.sqrt(zeros) * origin, reach) ** 2
    return _around(seen, origin, offset, reach * np.sqrt(_over(squares, seen)))


def measure(device: _core.Device, x: Data, weights: Floats | None = None) -> tuple[Moments, _core.ZScale | None]:
    """The library sweeps whole rows, and its model comes along. NumPy takes one row, and rows with gaps."""
    each = np.broadcast_to(1.0, x.shape[0]) if weights is None else weights
    if weights is not None and not (np.isfinite(each).all() and each.min() >= 0 and each.max() > 0):
        raise ValueError("sample_weight must be finite and not negative, and not all zero")
    if np.count_nonzero(each) > 1:
        try:
            model = _core.fit_zscale(device, handle(x), weights)
            parts = map(model.array, ("mean", "mean_remainder", "deviation"))
            return Moments(np.full(x.shape[1], each.sum()), *map(np.array, parts)), model
        except ValueError as error:
            if not is_about_nan(error):
                raise
    if isinstance(x, Sparse) and gpu_of(x) is None:
        return _of_sparse(x.matrix, each), None
    return reduce(Moments.joined, (_of_block(block, each[rows], rows.start) for rows, block in host_blocks(x))), None
