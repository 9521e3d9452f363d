from numbers import Integral, Real
from typing import Literal

from lowdim import _core
from lowdim._arrays import Data
from lowdim._attributes import Fitted
from lowdim._embedding import Embedding
from lowdim._errors import RandomState, seed_of
from lowdim._gaps import Missing
from lowdim._neighbors import ALGORITHMS, Algorithm, NearestNeighbors


class LocallyLinearEmbedding(Embedding[_core.Lle]):
    """Unrolls curved data, by keeping the weights that rebuild each row from its neighbours.

    The parameters are scikit-learn's, with `standardize`, `missing` and `device` as for `PCA`, and `search` as for
    `UMAP`. `n_jobs` counts threads, and is one for each core if it is None. Its search is exact and its solver
    converges, whatever `neighbors_algorithm`, `eigen_solver`, `max_iter` and the tolerances are. Neighbours that form
    several closed groups get a warning.
    """

    _kinds = {
        **Embedding._kinds,
        **dict.fromkeys(["reg", "tol", "hessian_tol", "modified_tol"], (Real,)),
        "method": (*_core.LleVariant.__members__,),
        "eigen_solver": ("auto", "arpack", "dense"),
        "max_iter": (Integral,),
        "neighbors_algorithm": ALGORITHMS,
    }

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        n_components: int = 2,
        reg: float = 1e-3,
        eigen_solver: Literal["auto", "arpack", "dense"] = "auto",
        tol: float = 1e-6,
        max_iter: int = 100,
        method: Literal["standard", "modified", "hessian", "ltsa"] = "standard",
        hessian_tol: float = 1e-4,
        modified_tol: float = 1e-12,
        neighbors_algorithm: Algorithm = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        search: Literal["exact", "approximate", "auto"] = "exact",
        standardize: bool = False,
        missing: Missing = "error",
        device: str = "auto",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_components = n_components
        self.reg = reg
        self.eigen_solver = eigen_solver
        self.tol = tol
        self.max_iter = max_iter
        self.method = method
        self.hessian_tol = hessian_tol
        self.modified_tol = modified_tol
        self.neighbors_algorithm = neighbors_algorithm
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.search = search
        self.standardize = standardize
        self.missing = missing
        self.device = device

    reconstruction_error_ = Fitted[float](lambda self: float(self._unedited.array("eigenvalues").sum()))

    @property
    def nbrs_(self) -> NearestNeighbors:
        """A search among the training rows, or their z-scores. It is made anew each time that it is read."""
        points = self._unedited.array("points")
        if len(points) < len(self._unedited.array("embedding")):
            raise AttributeError(
                "the model keeps no copies of rows, so it has no nbrs_: fit a NearestNeighbors on them"
            )
        return NearestNeighbors(self.n_neighbors, n_jobs=self.n_jobs, device=self.device).fit(points)

    def _fit(self, x: Data) -> _core.Lle:
        options = _core.LleOptions(
            n_neighbors=int(self.n_neighbors),
            keep=int(self.n_components),
            reg=float(self.reg),
            standardize=bool(self.standardize),
            allow_disconnected=True,
            seed=seed_of(self.random_state or 0),
        )
        options.variant, options.search = _core.LleVariant[self.method], _core.Search[self.search]
        return _core.fit_lle(*self._arguments(x, options))
