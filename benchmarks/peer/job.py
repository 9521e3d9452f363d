"""What the peers are given, and what they give back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from peer.checks import Centred
from peer.common import Array, Record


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

    @property
    def calls(self) -> int:
        """How often a run does the work."""
        return int(self.result["calls"])

    @cached_property
    def x(self) -> Array:
        x = np.asarray(np.load(self.input_file))
        if self.workload != "pca-bytes":
            return x
        least, most = float(x.min()), float(x.max())
        return np.asarray(np.floor(255 * (x.astype(np.float64) - least) / (most - least) + 0.5), np.uint8)

    @cached_property
    def truth(self) -> Centred:
        return Centred(self.x, standardize=self.workload in ("zscale", "pca-scaled"))


@dataclass
class Peer:
    """One way to do a job. `run` returns with its work finished."""

    library: str
    settings: str
    run: Callable[[], Any]
    error_of: Callable[[Any], float]
    within_eps: Callable[[Any], float] | None = None  # for a projection, the share of the pairs


def guarded(library: str, peers: Iterator[Peer]) -> Iterator[Peer]:
    """The same peers. A failure to set one up becomes a last peer that fails, so that the next library has its turn."""
    try:
        yield from peers
    except Exception as error:

        def fail(failure: Exception = error) -> None:
            raise failure

        yield Peer(library, "setting up", fail, float)
