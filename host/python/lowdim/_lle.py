from numbers import Integral, Real
from typing import Literal

from joblib import effective_n_jobs
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lowdim import _core
from lowdim._arrays import Data, gpu_of, score_type
from lowdim._base import FLAG, Array, Estimator, RandomState, seed_of


class LocallyLinearEmbedding(ClassNamePrefixFeaturesOutMixin, Estimator[_core.Lle]):
    """Unrolls curved data, by keeping the weights that rebuild each row from its neighbours.

    The parameters are scikit-learn's, with `standardize` and `device` as for `PCA`. `n_jobs` counts threads, and is
    one for each core if it is None. Neighbours that form several closed groups get a warning.
    """

    _kinds = {
        "n_neighbors": (Integral,),
        "n_components": (Integral,),
        "reg": (Real,),
        "n_jobs": (Integral, None),
        "standardize": FLAG,
    }
    _lacking = {
        **dict.fromkeys(["method", "hessian_tol", "modified_tol"], "it has no Hessian, modified or LTSA variant"),
        **dict.fromkeys(["eigen_solver", "tol", "max_iter"], "its one solver runs until it has converged"),
        "neighbors_algorithm": "its search is exact, and chooses its own way",
    }

    def __init__(
        self,
        *,
        n_neighbors: int = 5,
        n_components: int = 2,
        reg: float = 1e-3,
        eigen_solver: Literal["auto"] = "auto",
        tol: float = 1e-6,
        max_iter: int = 100,
        method: Literal["standard"] = "standard",
        hessian_tol: float = 1e-4,
        modified_tol: float = 1e-12,
        neighbors_algorithm: Literal["auto"] = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        standardize: bool = False,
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
        self.standardize = standardize
        self.device = device

    embedding_ = Array("embedding")

    @property
    def reconstruction_error_(self) -> float:
        return float(self._model.array("eigenvalues").sum())

    def fit_transform(self, X: Data, y: object = None) -> Data:
        """Fits the model, and gives its embedding of the same rows."""
        x = self._training_rows(X)
        self._fit_rows(x)
        return self.embedding_.astype(score_type(x)) if gpu_of(x) is None else self._map(self._model, x)

    def _fit(self, x: Data) -> _core.Lle:
        options = _core.LleOptions(
            n_neighbors=int(self.n_neighbors),
            keep=int(self.n_components),
            reg=float(self.reg),
            standardize=bool(self.standardize),
            allow_disconnected=True,
            seed=seed_of(self.random_state or 0),
        )
        return _core.fit_lle(*self._arguments(x, options))

    def _threads(self) -> int:
        return 0 if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))
