"""Generated single-cell counts, of any size."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

TYPES = 30
BLOCK = 10_000


def count_blocks(cells: int, genes: int, density: float) -> Iterator[Any]:
    """Blocks of CSR rows. Genes differ widely in abundance, as real ones do, and cells in depth.

    Each cell mixes two of 30 types, so 29 components stand out, and the rest of 50 lie in the noise.
    """
    random = np.random.default_rng(0)
    rates = random.lognormal(0, 1.5, genes) * random.lognormal(0, 0.7, (TYPES, genes))
    rates /= rates.sum(axis=1, keepdims=True)
    depths = np.geomspace(1, 10 * genes, 400)
    depth = np.interp(density, [-np.expm1(-each * rates).mean() for each in depths], depths)
    pools = np.stack([random.choice(genes, 1 << 20, p=own).astype(np.int32) for own in rates])
    for first in range(0, cells, BLOCK):
        rows = min(BLOCK, cells - first)
        reads = (depth * random.lognormal(0, 0.25, rows)).astype(np.int64)
        cell = np.repeat(np.arange(rows, dtype=np.int32), reads)
        second = random.random(cell.size, dtype=np.float32) < random.beta(1, 3, rows)[cell]
        kind = random.integers(TYPES, size=(rows, 2))[cell, second.astype(np.int8)]
        gene = pools[kind, random.integers(pools.shape[1], size=cell.size, dtype=np.int32)]
        yield sparse.csr_matrix((np.ones(cell.size, np.float32), (cell, gene)), shape=(rows, genes))


def log_normalized(cells: int, genes: int, density: float) -> Any:
    x = sparse.vstack(list(count_blocks(cells, genes, density)), format="csr")
    x.data = np.log1p(x.data * np.repeat(1e4 / x.sum(axis=1).A1, np.diff(x.indptr)), dtype=np.float32)
    return x


def write_h5ad(path: Path, cells: int, genes: int, density: float) -> int:
    """Writes the counts a block at a time, with gzip, and returns how many are not 0."""
    with h5py.File(path, "w") as file:
        x = file.create_group("X")
        x.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (cells, genes)})
        arrays = {
            name: x.create_dataset(name, (0,), kind, maxshape=(None,), chunks=(1 << 16,), compression=1)
            for name, kind in (("data", "f4"), ("indices", "i4"))
        }
        lengths = [np.zeros(1, np.int64)]
        for block in count_blocks(cells, genes, density):
            for name, array in arrays.items():
                array.resize((len(array) + block.nnz,))
                array[-block.nnz :] = getattr(block, name)
            lengths.append(np.diff(block.indptr))
        x["indptr"] = np.cumsum(np.concatenate(lengths))
        for name, noun, count in (("obs", "cell", cells), ("var", "gene", genes)):
            frame = file.create_group(name)
            frame.attrs.update({"encoding-type": "dataframe", "encoding-version": "0.2.0", "_index": "_index"})
            frame.attrs["column-order"] = np.zeros(0)
            frame["_index"] = np.array([f"{noun}{i}" for i in range(count)], dtype=h5py.string_dtype())
        return len(arrays["data"])
