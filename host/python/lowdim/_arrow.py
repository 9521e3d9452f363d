"""Arrow's streams of record batches, as rows. A null is NaN, and a list of numbers is a column for each."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from lowdim._arrays import Data
from lowdim._sources import spooled

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def is_stream(X: Data) -> bool:
    """Data frames can pass for streams too, but are in memory already. Only Polars' lists need that way."""
    kind = type(X)
    if hasattr(kind, "collect_schema") and hasattr(kind, "collect"):
        raise TypeError(f"X is a {kind.__name__}: give what its `collect` returns")
    if hasattr(kind, "__arrow_c_stream__") and hasattr(kind, "to_numpy"):
        return hasattr(kind, "collect_schema") and any(dtype.is_nested() for dtype in X.dtypes)
    return isinstance(X, Iterator) or any(
        hasattr(kind, way) for way in ("__arrow_c_stream__", "iter_batches", "to_batches")
    )


def _batches(pa: Any, X: Data) -> Iterator[Any]:
    """Those that have rows, without the index that pandas stores as columns."""
    if hasattr(type(X), "__arrow_c_stream__"):
        batches = pa.RecordBatchReader.from_stream(X)
    else:  # a Parquet file, a data set, or what they give
        batches = X if isinstance(X, Iterator) else X.iter_batches() if hasattr(X, "iter_batches") else X.to_batches()
    for batch in batches:
        if not isinstance(batch, pa.RecordBatch | pa.Table):
            raise TypeError(f"X gives a {type(batch).__name__}, but a stream must give Arrow's record batches")
        table = pa.table(batch)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        features = [
            j for j, name in enumerate(table.column_names) if name not in index and not _UNNAMED_INDEX.fullmatch(name)
        ]
        yield from (part for part in table.select(features).to_batches() if part.num_rows > 0)


class _Column:
    """A field of the stream. A list has the length of the first that is not null."""

    def __init__(self, pa: Any, name: str, first: Any) -> None:
        types, self.name = pa.types, name
        self.is_list = isinstance(first.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
        kind = getattr(first.type, "value_type", first.type)
        if not any(test(kind) for test in (types.is_floating, types.is_integer, types.is_boolean, types.is_decimal)):
            raise ValueError(f"column {name!r} holds {first.type}, and not numbers: leave it out of the stream")
        self.is_float32 = types.is_float32(kind)
        self.width = max(map(len, first.drop_null()[:1].to_pylist()), default=0) if self.is_list else 1
        if self.width == 0:
            raise ValueError(f"column {name!r} starts with an empty list, or has none in its first batch")
        self.names = [f"{name}[{j}]" for j in range(self.width)] if self.is_list else [name]

    def read(self, values: Any, first_row: int, out: Data) -> None:
        def numbers(array: Any) -> Data:
            return array.cast(out.dtype.name, safe=False).to_numpy(zero_copy_only=False)

        if not self.is_list:
            out[:, 0] = numbers(values)
            return
        lengths = values.value_lengths().fill_null(self.width).to_numpy()
        if (odd := np.flatnonzero(lengths != self.width)).size:
            raise ValueError(
                f"row {first_row + odd[0] + 1} (counting from 1) has {lengths[odd[0]]} values in column {self.name!r}, "
                f"but the first has {self.width}"
            )
        present = values.is_valid().to_numpy(zero_copy_only=False)
        out[~present] = np.nan
        out[present] = numbers(values.flatten()).reshape(-1, self.width)


def read_stream(X: Data) -> tuple[Data, Data]:
    """The rows, and an empty table with their columns' names. One batch is in memory at a time."""
    try:
        import pyarrow as pa
    except ImportError as error:
        raise ImportError("an Arrow stream needs pyarrow: pip install pyarrow") from error

    batches = _batches(pa, X)
    if (first := next(batches, None)) is None or first.num_columns == 0:
        raise ValueError("the stream has no rows or no columns; a reader can be read only once")
    schema = first.schema
    columns = [_Column(pa, name, values) for name, values in zip(schema.names, first.columns, strict=True)]
    names = [name for column in columns for name in column.names]
    dtype = np.float32 if all(column.is_float32 for column in columns) else np.float64

    def blocks() -> Iterator[Data]:
        done = 0
        for batch in chain([first], batches):
            if batch.schema.names != schema.names or batch.schema.types != schema.types:
                raise ValueError(f"the stream's columns change at row {done + 1} (counting from 1)")
            length = 1 + (1 << 20) // len(names)
            for part in (batch.slice(start, length) for start in range(0, batch.num_rows, length)):
                block = np.empty((part.num_rows, len(names)), dtype)
                parts = np.split(block, np.cumsum([column.width for column in columns[:-1]], dtype=int), axis=1)
                for column, values, out in zip(columns, part.columns, parts, strict=True):
                    column.read(values, done, out)
                done += part.num_rows
                yield block

    return spooled(blocks(), len(names), dtype), pa.table([pa.array([], pa.float64())] * len(names), names=names)
