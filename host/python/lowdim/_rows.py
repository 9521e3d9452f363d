"""The rows of one call: from whatever the caller has to what the library takes, and back."""

import copy
import re
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse
from sklearn.utils import check_array

from lowdim._arrays import Data, Floats, Sparse, aligned, gpu_of, is_sparse, is_tensor, unmasked
from lowdim._arrow import is_stream, read_stream
from lowdim._errors import data_error
from lowdim._sources import Source, is_mapped

_TYPES = [np.float64, np.float32, np.float16, np.uint8, np.int8]  # any other becomes the first


def from_tensor(X: Data, *, converts: bool = True) -> Data:
    """A tensor on the CPU as NumPy's or SciPy's view of it. Anything else stays what it is."""
    if not is_tensor(X):
        return X
    torch, x = sys.modules["torch"], X.detach()
    if converts and x.dtype == torch.bfloat16:
        x = x.float()
    if x.device.type != "cpu":
        is_taken = str(x.dtype).removeprefix("torch.") in (np.dtype(kind).name for kind in _TYPES)
        return x if is_taken or x.is_complex() or not converts else x.double()
    if x.layout == torch.strided:
        return x.numpy()
    x = x.to_sparse_csr()
    return csr_array((x.values().numpy(), x.col_indices().numpy(), x.crow_indices().numpy()), x.shape)


def _sparse(X: Data, **least: int) -> Sparse:
    """CSR and CSC stay as they are, but for values of a type that the library lacks."""
    if len(X.shape) != 2 or X.dtype.kind == "c" or X.shape[0] < least["ensure_min_samples"] or X.shape[1] == 0:
        check_array(X, accept_sparse=True, **least)  # for its errors
    x = X if X.format in ("csr", "csc") else X.tocsr()
    if x.dtype not in _TYPES:
        x = copy.copy(x)
        x.data = x.data.astype(np.float64)
    return Sparse(x)


def _shown(text: object) -> str:
    """`repr` escapes what a terminal would obey."""
    quoted = repr(text.item() if isinstance(text, np.generic) else text)
    return quoted if len(quoted) <= 80 else quoted[:77] + "..."


class Rows:
    """`x` is for the library. If it lacks some of the caller's rows, `places` has those that are left."""

    def __init__(self, X: Data) -> None:
        self.given = self.x = X
        self.header: Data = None  # what scikit-learn can read the columns' names from
        self.places: NDArray[np.intp] | None = None
        self.count = 0
        self.remarks: list[str] = []  # on what was done about gaps

    def convert(self, estimator: object = None, fewest_rows: int = 1, fewest_columns: int = 1) -> Data:
        """Sets `x`. It copies nothing that the library takes as it is, and never the whole of a mapped file."""
        x, least = from_tensor(self.given), {"ensure_min_samples": fewest_rows, "ensure_min_features": fewest_columns}
        if is_stream(x):
            x, self.header = read_stream(x)
        elif hasattr(x, "columns"):
            self.header = x

        if is_sparse(x):
            x = _sparse(x, **least)
        elif gpu_of(x) is not None:
            if len(x.shape) != 2:
                raise ValueError(f"the data has the shape {tuple(x.shape)}, but must have two axes")
        elif is_mapped(x) and x.ndim == 2 and x.size > x.shape[1] and x.dtype.kind in "biuf" and x.dtype not in _TYPES:
            x = Source(x.shape, np.float64, x.__getitem__)
        elif not isinstance(x, Source):
            try:  # the library checks that they are finite
                x = check_array(
                    unmasked(x), ("csr", "csc"), dtype=_TYPES, ensure_all_finite=False, estimator=estimator, **least
                )
            except (TypeError, ValueError):
                self._refuse_text()
                raise
            x = _sparse(x, **least) if issparse(x) else aligned(x)  # a frame may be sparse
        self.x, self.count = x, x.shape[0]
        return x

    @property
    def columns(self) -> list[Any] | None:
        if self.header is None:
            return None
        return list(self.header.columns if self.header is self.given else self.header.column_names)

    @property
    def labels(self) -> Data:
        """The index of a pandas frame."""
        return self.given.index if hasattr(type(self.given), "iloc") else None

    def place_of(self, row: int) -> int:
        return row if self.places is None else int(self.places[row])

    def kept(self, values: Data) -> Data:
        """Of one value for each of the caller's rows, those for `x`."""
        return values if self.places is None or values is None else values[self.places]

    def weights(self, sample_weight: Data) -> Floats | None:
        """On the host. One number stands for every row's."""
        if sample_weight is None:
            return None
        if gpu_of(sample_weight) is not None:
            sample_weight = sample_weight.cpu() if is_tensor(sample_weight) else sample_weight.get()
        weights = np.asarray(unmasked(from_tensor(sample_weight)), np.float64)
        if weights.shape not in ((), (self.count,)):
            raise ValueError(f"sample_weight has the shape {weights.shape}, but must have {(self.count,)}")
        return np.ascontiguousarray(self.kept(np.broadcast_to(weights, self.count)))

    def spread(self, results: Data) -> Data:
        """A row of results for each of the caller's rows. Those that were left out get NaN."""
        if self.places is None:
            return results
        every = np.full((self.count, *results.shape[1:]), np.nan, results.dtype)
        every[self.places] = results.toarray() if issparse(results) else results
        return type(results)(every) if issparse(results) else every

    def reword(self, error: ValueError, names: Data = None) -> None:
        """Puts the library's numbers for rows and columns into the caller's own terms."""
        if not hasattr(error, "row"):
            return
        columns = self.columns if self.header is not None else names

        def row_name(row: int) -> str:
            place = self.place_of(row)
            return str(place + 1) if self.labels is None else f"labelled {_shown(self.labels[place])}"

        def column_name(j: int) -> str:
            if columns is None or j >= len(columns):
                return str(j + 1)
            return _shown(columns[j]) if isinstance(columns[j], str) else f"labelled {_shown(columns[j])}"

        def named(found: re.Match[str]) -> str:
            return f"{found[1]} {(row_name if found[1] == 'row' else column_name)(int(found[2]) - 1)}"

        if worded := vars(error).pop("_worded", None):
            message = worded(row_name, column_name).replace(", labelled ", ", ")
        else:
            message = str(error) if self.labels is None else str(error).replace(" (counting from 1)", "")
            message = re.sub(r"\b(row|column) (\d+)\b", named, message)
        error.args = (message,)
        error.row = None if error.row is None else self.place_of(error.row)

    def _refuse_text(self) -> None:
        """Raises for the first cell of a data frame that is no number."""
        for j, name in enumerate(self.columns or []) if self.header is self.given else []:
            cells = np.asarray(self.given[:, j] if self.labels is None else self.given.iloc[:, j])
            for i, cell in enumerate(cells if cells.dtype.kind not in "biufc" else []):
                try:
                    float("nan" if cell is None else str(cell) if cells.dtype.kind in "mM" else cell)
                except (TypeError, ValueError):
                    row = f"{i + 1} (counting from 1)" if self.labels is None else f"labelled {_shown(self.labels[i])}"
                    message = f"row {row}, column {_shown(name)} is {_shown(cell)}, which is no number"
                    raise data_error(message, i, j) from None
