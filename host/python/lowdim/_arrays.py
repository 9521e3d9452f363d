"""Arrays on the host or a GPU, in the form that the library takes."""

import copy
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix, issparse, sparray
from sklearn import get_config

from lowdim import _core

Floats: TypeAlias = NDArray[np.float64]
Data: TypeAlias = Any  # what scikit-learn takes, a tensor, an Arrow stream, or a CUDA array with DLPack

_CUDA_MEMORY = (2, 13)  # DLPack's numbers for device and managed memory
_LEGACY_DEFAULT_STREAM = 1


def is_sparse(x: Data) -> bool:
    """Whether it is SciPy's, or CuPy's."""
    return bool(issparse(x)) or (hasattr(x, "tocsr") and hasattr(x, "nnz") and gpu_of(x.data) is not None)


class Stored:
    """Rows that are no dense array, as the library's `samples`."""

    shape: tuple[int, int]
    dtype: np.dtype[Any]
    samples: _core.Samples
    first_row = 0  # of a slice

    def __getitem__(self, rows: slice) -> Self:
        first, end, _ = rows.indices(self.shape[0])
        part = copy.copy(self)
        part.shape, part.first_row = (end - first, self.shape[1]), self.first_row + first
        part.samples = self.samples.slice_rows(first, end - first)
        return part


class Sparse(Stored):
    """A CSR or CSC matrix, whose arrays the library has checked."""

    def __init__(self, matrix: Data) -> None:
        self.matrix, self.shape, self.dtype = matrix, matrix.shape, matrix.dtype
        arrays = (matrix.indptr, matrix.indices, matrix.data)
        starts, indices, values = (handle(np.require(a, None, ["C", "A"]) if gpu_of(a) is None else a) for a in arrays)
        rows, columns = matrix.shape
        self.samples = _core.sparse_samples(rows, columns, matrix.format == "csr", starts, indices, values)


def csr_like(x: Data) -> Data:
    """SciPy's CSR class of the family that x is of, or that scikit-learn is set to give."""
    is_array = isinstance(x, Sparse) and isinstance(x.matrix, sparray)
    return csr_array if is_array or get_config().get("sparse_interface") == "sparray" else csr_matrix


def row_ranges(x: Data, values: int = 1 << 18) -> Iterator[slice]:
    """Of blocks with about so many values."""
    length = 1 + values // max(x.shape[1], 1)
    return (slice(first, min(first + length, x.shape[0])) for first in range(0, x.shape[0], length))


def is_tensor(x: Data) -> bool:
    return "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor)


def gpu_of(x: Data) -> int | None:
    if isinstance(x, Sparse):
        x = x.matrix.data
    kind, index = x.__dlpack_device__() if hasattr(x, "__dlpack_device__") else (None, None)
    return index if kind in _CUDA_MEMORY else None


def _on_its_gpu(x: Data) -> AbstractContextManager[object]:
    """Makes x's GPU the current one of its library, which exports and allocates only there."""
    if (index := gpu_of(x)) is None:
        return nullcontext()
    if is_tensor(x):
        return cast(AbstractContextManager[object], sys.modules["torch"].cuda.device(index))
    device = getattr(x, "device", None)
    return device if isinstance(device, AbstractContextManager) else nullcontext()


def unmasked(x: Data) -> Data:
    """A masked array's masked cells are missing, which scikit-learn's checks would ignore."""
    if not np.ma.is_masked(x):
        return x
    return x.astype(score_type(x)).filled(np.nan)


def score_type(x: Data) -> type[np.floating[Any]]:
    return np.float32 if str(x.dtype).endswith("float32") else np.float64


def empty_beside(x: Data, columns: int) -> Data:
    """For x's scores. It is from x's own library, so that its rules for streams govern when the memory is reused."""
    shape = (x.shape[0], columns)
    if isinstance(x, Sparse):
        x = x.matrix.data
    if gpu_of(x) is None:
        return np.empty(shape, score_type(x))
    if is_tensor(x):
        return (x if score_type(x) is np.float32 else x.new_empty(0).double()).new_empty(shape)
    with _on_its_gpu(x):
        return np.empty_like(x, shape=shape, order="C", dtype=score_type(x))


def aligned(x: Data) -> Data:
    """The array itself, whatever its strides, unless it is packed, as a field of a structured array may be."""
    is_packed = not x.flags.aligned or any(step % x.itemsize for step in x.strides)
    return x.copy() if is_packed else x


def check_out(out: Data) -> None:
    """The library checks its extents and its precision."""
    if gpu_of(out) is None:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out is a {type(out).__name__}, but must be a NumPy array, a tensor, or an array on a GPU")
        if out.dtype not in (np.float32, np.float64):
            raise ValueError(f"out holds {out.dtype}, but must hold float32 or float64")
        if not out.flags.writeable or aligned(out) is not out:
            raise ValueError("out must be writable and aligned")
    if len(out.shape) != 2:
        raise ValueError(f"out has the shape {tuple(out.shape)}, but must have two axes")


def handle(x: Data) -> Data:
    """Naming our stream makes it wait for the work that is queued on the array's. Our calls return with theirs done."""
    if isinstance(x, Stored):
        return x.samples
    if gpu_of(x) is None:
        return x
    with _on_its_gpu(x):
        return x.__dlpack__(stream=_LEGACY_DEFAULT_STREAM)
