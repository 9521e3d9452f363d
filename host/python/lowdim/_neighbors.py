from contextlib import nullcontext
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from lowdim import _core
from lowdim._arrays import Data, handle
from lowdim._base import Component, threads_for
from lowdim._errors import check_kind
from lowdim._rows import Rows
from lowdim._score import MetricName

Algorithm: TypeAlias = Literal["auto", "brute", "kd_tree", "ball_tree"]
ALGORITHMS = get_args(Algorithm)


class NearestNeighbors(Component):
    """Finds the rows that are nearest to others, by scikit-learn's names. It keeps a copy of them.

    A "cosine" distance is 1 - cos, and a "dot" one is the negated product. `search` is "exact", "approximate", or
    "auto" for whichever costs less. After an approximate search, `recall_` is the measured share of the true neighbours
    that it found, and otherwise None. Results are on the host. `algorithm` and `leaf_size` change nothing, and
    "minkowski" needs a `p` of 2.
    """

    _kinds = {
        "n_neighbors": (Integral,),
        "metric": (*_core.Metric.__members__, "minkowski", "l2"),
        "p": (2, 2.0),
        "algorithm": ALGORITHMS,
        "leaf_size": (Integral,),
        "search": (*_core.Search.__members__,),
        "n_jobs": (Integral, None),
    }

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        algorithm: Algorithm = "auto",
        leaf_size: int = 30,
        metric: MetricName | Literal["minkowski", "l2"] = "euclidean",
        p: float = 2,
        search: Literal["exact", "approximate", "auto"] = "exact",
        n_jobs: int | None = None,
        device: str = "auto",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.search = search
        self.n_jobs = n_jobs
        self.device = device

    def fit(self, X: Data, y: object = None) -> Self:
        """Takes the rows among which neighbours are sought. `y` is ignored."""
        self.__dict__.pop("n_samples_fit_", None)
        with self._given(X, reset=True) as rows:
            metric = _core.Metric.__members__.get(self.metric, _core.Metric.euclidean)
            self._search = _core.NeighborSearch(self._device(rows.x), handle(rows.x), metric, _core.Search[self.search])
        self.n_samples_fit_: int = rows.count
        return self

    def kneighbors(self, X: Data = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and indices of each row's neighbours, nearest first. With no X, each fitted row's others."""
        check_is_fitted(self, "n_samples_fit_")
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        check_kind("n_neighbors", count, (Integral,))
        with nullcontext(Rows(None)) if X is None else self._given(X) as given:
            device = self._device(given.x, self._search.operations(given.count or self.n_samples_fit_))
            distances, rows, self.recall_ = self._search.find(device, handle(given.x), int(count))
        return (distances.reshape(-1, count), rows.reshape(-1, count)) if return_distance else rows.reshape(-1, count)

    def kneighbors_graph(
        self, X: Data = None, n_neighbors: int | None = None, mode: Literal["connectivity", "distance"] = "connectivity"
    ) -> Any:
        """The same as a CSR matrix, of ones or of distances."""
        check_kind("mode", mode, ("connectivity", "distance"))
        distances, rows = self.kneighbors(X, n_neighbors)
        values = distances if mode == "distance" else np.ones_like(distances)
        starts = np.arange(len(rows) + 1) * rows.shape[1]
        return csr_matrix((values.ravel(), rows.ravel(), starts), shape=(len(rows), self.n_samples_fit_))

    def _threads(self) -> int:
        return threads_for(self.n_jobs)
