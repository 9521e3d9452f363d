from numbers import Integral, Real
from typing import Literal

from lowdim import _core
from lowdim._arrays import Data
from lowdim._embedding import Embedding
from lowdim._errors import RandomState, seed_of
from lowdim._gaps import Missing


class UMAP(Embedding[_core.Umap]):
    """Draws a picture of the rows that keeps neighbours together.

    The parameters are umap-learn's, with `standardize`, `missing` and `device` as for `PCA`. A `random_state` gives the
    same picture whatever `n_jobs` is, and None is 0. `search` is "exact", "approximate", or "auto" for whichever costs
    less.
    """

    _kinds = {
        **Embedding._kinds,
        **dict.fromkeys(["min_dist", "spread", "learning_rate", "repulsion_strength"], (Real,)),
        "metric": ("euclidean", "cosine"),
        "n_epochs": (Integral, None),
        "init": (*_core.UmapInit.__members__,),
        "negative_sample_rate": (Integral,),
    }

    def __init__(
        self,
        n_neighbors: int = 15,
        n_components: int = 2,
        metric: Literal["euclidean", "cosine"] = "euclidean",
        *,
        n_epochs: int | None = None,
        learning_rate: float = 1.0,
        init: Literal["spectral", "random"] = "spectral",
        min_dist: float = 0.1,
        spread: float = 1.0,
        repulsion_strength: float = 1.0,
        negative_sample_rate: int = 5,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        search: Literal["auto", "exact", "approximate"] = "auto",
        standardize: bool = False,
        missing: Missing = "error",
        device: str = "auto",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.metric = metric
        self.n_epochs = n_epochs
        self.learning_rate = learning_rate
        self.init = init
        self.min_dist = min_dist
        self.spread = spread
        self.repulsion_strength = repulsion_strength
        self.negative_sample_rate = negative_sample_rate
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.search = search
        self.standardize = standardize
        self.missing = missing
        self.device = device

    def _fit(self, x: Data) -> _core.Umap:
        options = _core.UmapOptions(
            n_neighbors=int(self.n_neighbors),
            keep=int(self.n_components),
            metric=_core.Metric[self.metric],
            min_dist=float(self.min_dist),
            spread=float(self.spread),
            n_epochs=None if self.n_epochs is None else int(self.n_epochs),
            learning_rate=float(self.learning_rate),
            repulsion_strength=float(self.repulsion_strength),
            negative_sample_rate=int(self.negative_sample_rate),
            init=_core.UmapInit[self.init],
            standardize=bool(self.standardize),
            search=_core.Search[self.search],
            seed=seed_of(self.random_state or 0),
        )
        return _core.fit_umap(*self._arguments(x, options))
