from numbers import Integral
from typing import TypeVar

from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lowdim import _core
from lowdim._arrays import Data, Floats, gpu_of, score_type
from lowdim._attributes import Array
from lowdim._base import Estimator, threads_for
from lowdim._errors import FLAG
from lowdim._gaps import MISSING
from lowdim._rows import Rows

Embedded = TypeVar("Embedded", _core.Lle, _core.Umap)


class Embedding(ClassNamePrefixFeaturesOutMixin, Estimator[Embedded]):
    """What LLE and UMAP share."""

    n_jobs: int | None

    _kinds = {
        "n_neighbors": (Integral,),
        "n_components": (Integral,),
        "n_jobs": (Integral, None),
        "standardize": FLAG,
        "missing": MISSING,
        "search": (*_core.Search.__members__,),
    }

    embedding_ = Array("embedding")

    @property
    def search_recall_(self) -> float | None:
        """The measured share of the true neighbours that the fit found, or None if its search was exact."""
        return self._model.search_recall

    def _fit_and_map(self, rows: Rows, **weights: Floats | None) -> Data:
        """The scores are the embedding itself."""
        self._fit_rows(rows)
        if gpu_of(rows.x) is not None:
            return self._map(self._model, rows.x)
        return self._returned(rows, self._model.array("embedding").astype(score_type(rows.x)))

    def _threads(self) -> int:
        return threads_for(self.n_jobs)
