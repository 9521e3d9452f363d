"""Rows that need not fit in memory: those of a mapped file, and those of a stream."""

import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from lowdim import _core
from lowdim._arrays import Data, Stored, gpu_of, handle, row_ranges, score_type

_MOST_HELD_BYTES = 32 << 20


class Source(Stored):
    """Rows that the library asks for a block at a time, in each sweep. `read` gives a range of them as an array."""

    def __init__(self, shape: tuple[int, int], dtype: DTypeLike, read: Callable[[slice], Data]) -> None:
        def fill(first: int, block: Data) -> None:
            block[:] = read(slice(first, first + len(block)))

        self.shape, self.dtype = shape, np.dtype(dtype)
        self.samples = _core.source_samples(*shape, self.dtype == np.float32, fill)


def is_mapped(x: Data) -> bool:
    while isinstance(x, np.ndarray) and not isinstance(x, np.memmap):
        x = x.base
    return isinstance(x, np.memmap)


def is_on_disk(x: Data) -> bool:
    return isinstance(x, Source) or is_mapped(x)


def host_block(x: Data, rows: slice) -> Data:
    """Some rows of any kind, as a NumPy array."""
    if isinstance(x, np.ndarray):
        return x[rows]
    block = np.empty((rows.stop - rows.start, x.shape[1]), score_type(x))
    _core.choose_device("auto", 0, gpu_of(x)).copy(handle(x[rows]), block)
    return block


def host_blocks(x: Data) -> Iterator[tuple[slice, Data]]:
    return ((rows, host_block(x, rows)) for rows in row_ranges(x))


def spooled(blocks: Iterable[Data], columns: int, dtype: DTypeLike) -> Data:
    """All the blocks' rows, for fits that sweep them several times. Unless they are few, a nameless file has them."""
    folder = os.environ.get("TMPDIR") or "/var/tmp"  # since /tmp is often memory
    file: Any = tempfile.SpooledTemporaryFile(_MOST_HELD_BYTES, dir=folder)  # noqa: SIM115
    row_bytes, turn = columns * np.dtype(dtype).itemsize, threading.Lock()

    def read(rows: slice) -> Data:
        block = np.empty((rows.stop - rows.start, columns), dtype)
        with turn:
            file.seek(rows.start * row_bytes)
            file.readinto(block)
        return block

    weakref.finalize(read, file.close)
    for block in blocks:
        file.write(np.ascontiguousarray(block, dtype))
    count = file.tell() // row_bytes
    return read(slice(0, count)) if file.tell() <= _MOST_HELD_BYTES else Source((count, columns), dtype, read)
