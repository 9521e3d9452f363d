"""Arrays on the host or a GPU, in the form that the library takes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Data: TypeAlias = Any  # what scikit-learn takes, or a CUDA array with DLPack

_CUDA_MEMORY = (2, 13)  # DLPack's numbers for device and managed memory
_LEGACY_DEFAULT_STREAM = 1


def gpu_of(x: Data) -> int | None:
    kind, index = x.__dlpack_device__() if hasattr(x, "__dlpack_device__") else (None, None)
    return index if kind in _CUDA_MEMORY else None


def unmasked(x: Data) -> Data:
    """A masked array's masked cells are missing, which scikit-learn's checks would ignore."""
    if not np.ma.is_masked(x):
        return x
    return x.astype(np.float32 if x.dtype == np.float32 else np.float64).filled(np.nan)


def empty_beside(x: Data, columns: int) -> Data:
    """From the array's own library, so that its rules for streams govern when the memory is reused."""
    shape = (x.shape[0], columns)
    return x.new_empty(shape) if hasattr(x, "new_empty") else np.empty_like(x, shape=shape, order="C")


def with_contiguous_rows(x: Data) -> Data:
    """The array itself, if its rows are contiguous and in order. There may be gaps between them."""
    steps, unit = (x.stride(), 1) if hasattr(x, "stride") else (x.strides, x.itemsize)
    aligned = steps[0] % unit == 0 and (not isinstance(x, np.ndarray) or x.flags.aligned)
    if aligned and (steps[1] == unit or x.shape[1] == 1) and steps[0] >= x.shape[1] * unit:
        return x
    copy = empty_beside(x, x.shape[1])
    copy[...] = x
    return copy


def handle(x: Data) -> object:
    """Naming our stream makes it wait for the work that is queued on the array's. Our calls return with theirs done."""
    return x if gpu_of(x) is None else x.__dlpack__(stream=_LEGACY_DEFAULT_STREAM)
