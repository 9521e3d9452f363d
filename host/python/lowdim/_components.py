"""What PCA and IncrementalPCA share: the components, and what they say of columns and rows."""

import json
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lowdim import _core
from lowdim._arrays import Data, Floats, empty_beside, handle
from lowdim._attributes import Array, Reals, component_count, field, number
from lowdim._errors import FLAG
from lowdim._linear import LinearEstimator

Count: TypeAlias = int | float | Literal["auto", "mle"] | None


class Outliers(NamedTuple):
    t2: Floats  # Hotelling's T²: how far each row lies along the components
    q: Floats  # its squared distance from them, in scaled units
    t2_limit: float
    q_limit: float

    @property
    def outside(self) -> NDArray[np.bool_]:
        """Whether each row exceeds either limit."""
        return (self.t2 > self.t2_limit) | (self.q > self.q_limit)


class OutlierCauses(NamedTuple):
    """Each column's part in each row's T² and Q, to which they sum."""

    t2: Floats
    q: Floats


class RowShares(NamedTuple):
    contributions: Floats  # the share of each component that one such row has
    cos2: Floats  # each component's share of the row's squared distance from the mean


def _column_share(place: int, doc: str) -> Any:
    return property(lambda self: self._pca.column_shares()[place].astype(self._precision), doc=doc)


class Components(ClassNamePrefixFeaturesOutMixin, LinearEstimator[_core.Pca]):
    n_components: Count
    whiten: bool

    _kinds = {"n_components": (Real, "auto", "mle", None), "copy": FLAG, "whiten": FLAG, "standardize": FLAG}

    components_ = Array("components")
    explained_variance_ = Array("explained_variance")
    explained_variance_ratio_ = Array("explained_variance_ratio")
    singular_values_ = Array("singular_values")
    mean_ = Array("mean")
    scale_ = Array("scale", "What the centred columns are divided by, which is 1 without `standardize`.")
    n_components_ = component_count()
    noise_variance_ = number("noise_variance")

    loadings_: Reals = _column_share(0, "The components times their scores' deviations.")
    correlations_: Reals = _column_share(1, "Of each score with each column.")
    contributions_: Reals = _column_share(2, "Each column's share of each component.")
    cos2_: Reals = _column_share(3, "Each component's share of each column's variance.")

    def fill(self, X: Data) -> Data:
        """A copy of X with each NaN at its expected value, given the cells that its row has."""
        model = self._pca
        with self._given(X, drops=False) as rows:
            model.fill(self._sweeping(rows.x), handle(rows.x), handle(filled := empty_beside(rows.x, rows.x.shape[1])))
            return self._returned(rows, filled)

    def row_shares(self, X: Data) -> RowShares:
        """For each row and component, on the host."""
        return RowShares(*self._for_each_row(X, self._pca.row_shares))

    def outliers(self, X: Data, *, confidence: float = 0.99, fitted: bool = False) -> Outliers:
        """Each row's T² and Q, with the limits for new rows, or for those that were `fitted`."""
        found = Outliers(*self._for_each_row(X, self._pca.outliers, confidence, fitted))
        if found.q_limit is None:
            raise ValueError("this fit did not measure what the limit of Q needs: fit a PCA with limits=True")
        return found

    def outlier_causes(self, X: Data) -> OutlierCauses:
        """The columns that put each row where it is."""
        return OutlierCauses(*self._for_each_row(X, self._pca.outlier_causes))

    def get_covariance(self) -> Reals:
        """That of probabilistic PCA."""
        return self._pca.covariance(self._device()).astype(self._precision, copy=False)

    def get_precision(self) -> Reals:
        """The inverse of `get_covariance`."""
        return self._pca.precision(self._device()).astype(self._precision, copy=False)

    @property
    def _pca(self) -> _core.Pca:
        if not isinstance(model := self._model, _core.Pca):
            raise ValueError("the attributes that were assigned are those of no PCA, so only the transforms can serve")
        return model

    def _for_each_row(self, X: Data, work: Callable[..., Any], *options: object) -> list[Any]:
        with self._given(X) as rows:
            found = work(self._sweeping(rows.x), handle(rows.x), *options)
        parts = found if isinstance(found, tuple) else [found]
        return [rows.spread(part) if isinstance(part, np.ndarray) else part for part in parts]

    def _is_rotated(self) -> bool:
        return self._has_fit() and self._unedited.rotation != "none"

    def _own_kind_with(self, edits: Mapping[str, Any]) -> _core.Model:
        if self._is_rotated() and edits.keys() & {"components_", "explained_variance_", "singular_values_"}:
            raise ValueError("a rotated model also holds the components that it was turned from")
        return super()._own_kind_with(edits)

    def _fields_with(self, edits: Mapping[str, Any]) -> dict[str, str]:
        noise = edits.get("noise_variance_", field(self._unedited, "noise_variance"))
        return {"noise_variance": json.dumps(float(noise)), "whiten": json.dumps(bool(self.whiten))}

    def _changed_switches(self) -> object:
        return None if self._has_fit() and self._current_model().whitened == self.whiten else self.whiten

    def _weights(self) -> tuple[Data, Data]:
        decoder = np.atleast_2d(np.asarray(self.components_, np.float64))
        encoder = np.linalg.pinv(decoder).T if self._is_rotated() else decoder
        if not self.whiten:
            return encoder, decoder
        deviations = np.sqrt(np.asarray(self.explained_variance_, np.float64))[:, None]
        if len(deviations) != len(decoder):
            raise ValueError(f"whitening {len(decoder)} components needs as many values in explained_variance_")
        return encoder / np.where(deviations > 0, deviations, np.inf), decoder * deviations

    def _keep(self) -> int | float | str | None:
        count = self.n_components
        if isinstance(count, Real) and not isinstance(count, Integral) and not 0 < float(count) <= 1:
            raise ValueError(f"n_components is {count}, but must be an integer, or a share above 0 and at most 1")
        return int(count) if isinstance(count, Integral) else float(count) if isinstance(count, Real) else count
