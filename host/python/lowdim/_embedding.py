from numbers import Integral
from typing import TypeVar

from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lowdim import _core
from lowdim._arrays import Data, gpu_of, score_type
from lowdim._base import FLAG, Array, Estimator, threads_for

Embedded = TypeVar("Embedded", _core.Lle, _core.Umap)


class Embedding(ClassNamePrefixFeaturesOutMixin, Estimator[Embedded]):
    """What LLE and UMAP share."""

    n_jobs: int | None

    _kinds = {
        "n_neighbors": (Integral,),
        "n_components": (Integral,),
        "n_jobs": (Integral, None),
        "standardize": FLAG,
        "search": (*_core.Search.__members__,),
    }

    embedding_ = Array("embedding")

    @property
    def search_recall_(self) -> float | None:
        """The measured share of the true neighbours that the fit found, or None if its search was exact."""
        return self._model.search_recall

    def fit_transform(self, X: Data, y: object = None) -> Data:
        """Fits the model, and gives its embedding of the same rows. `y` is ignored."""
        x = self._training_rows(X)
        self._fit_rows(x)
        return self.embedding_.astype(score_type(x)) if gpu_of(x) is None else self._map(self._model, x)

    def _threads(self) -> int:
        return threads_for(self.n_jobs)
