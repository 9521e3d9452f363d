"""The two simple things to do with a gap: leave its row out, or fill it with its column's mean."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from lowdim import _core
from lowdim._arrays import Data, Floats, Sparse, gpu_of, score_type
from lowdim._errors import data_error, warn
from lowdim._moments import measure
from lowdim._rows import Rows
from lowdim._sources import Source, host_block, host_blocks, is_on_disk, spooled

Missing: TypeAlias = Literal["error", "drop", "mean"]
MISSING = ("error", "drop", "mean")


def gaps_by_row(x: Data) -> Data:
    if isinstance(x, Sparse) and gpu_of(x) is None:
        cells = x.matrix.tocoo()
        return np.bincount(cells.row[np.isnan(cells.data)], minlength=x.shape[0])
    return np.concatenate([np.isnan(block).sum(axis=1) for _, block in host_blocks(x)])


def means_of(device: _core.Device, x: Data, weights: Floats | None) -> list[float]:
    moments, _ = measure(device, x, weights)
    for j in np.flatnonzero(moments.seen == 0)[:1]:
        raise data_error(f"column {j + 1} has no values, and so no mean to fill its gaps with", None, int(j))
    return list(moments.mean)


def _remark(rows: Rows, message: str) -> None:
    rows.remarks.append(message)
    warn([message])


def filled(rows: Rows, values: Sequence[float]) -> Data:
    """Rows on a GPU stay as they are, so a gap in them is an error."""
    x = rows.x
    if not values or gpu_of(x) is not None or (gaps := gaps_by_row(x).sum()) == 0:
        return x
    _remark(rows, f"filled {gaps} of the values with the means of the fit")
    means = np.asarray(values, score_type(x))
    if isinstance(x, Sparse):
        matrix = x.matrix.tocsr().astype(means.dtype)
        matrix.data = np.where(np.isnan(matrix.data), means[matrix.indices], matrix.data)
        return Sparse(matrix)

    def read(part: slice) -> Data:
        block = host_block(x, part)
        return np.where(np.isnan(block), means, block)

    return Source(x.shape, means.dtype, read) if is_on_disk(x) else read(slice(None))


def drop_incomplete(rows: Rows) -> None:
    """As for `filled`, rows on a GPU stay."""
    x = rows.x
    if gpu_of(x) is not None or (whole := gaps_by_row(x) == 0).all():
        return
    _remark(rows, f"left out {np.count_nonzero(~whole)} of the {len(whole)} rows, which have missing values")
    rows.places = np.flatnonzero(whole)
    if is_on_disk(x):
        rows.x = spooled((block[whole[part]] for part, block in host_blocks(x)), x.shape[1], x.dtype)
    else:
        rows.x = Sparse(x.matrix[rows.places]) if isinstance(x, Sparse) else x[whole]
