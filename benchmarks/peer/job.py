"""What the peers are given, and what they give back."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Record = dict[str, Any]


@dataclass
class Job:
    """A workload that lowdim has just run."""

    result: Record  # one of lowdim-bench's
    input_file: Path
    programs: Path
    threads: int

    @property
    def workload(self) -> str:
        return str(self.result["workload"])

    @property
    def k(self) -> int:
        return int(self.result["count"] or 0)

    @cached_property
    def x(self) -> Array:
        return np.asarray(np.load(self.input_file))


@dataclass
class Peer:
    """One way to do a job. `run` returns with its work finished."""

    library: str
    settings: str
    run: Callable[[], Any]
    error_of: Callable[[Any], float] | None = None


@cache
def installed(name: str) -> Any:
    """The module, or None."""
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def to_numpy(array: Any) -> Array:
    """From any of the peers' arrays, on either device."""
    if hasattr(array, "toarray"):
        array = array.toarray()
    if hasattr(array, "cpu"):
        return np.asarray(array.cpu().to_dense().numpy())
    return np.asarray(array.get() if hasattr(array, "get") else array)
