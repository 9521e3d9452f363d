"""The estimators whose scores are a product: they take sparse rows, serve a few rows quickly, and have an inverse."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.metadata_routing import UNUSED

from lowdim import _core
from lowdim._arrays import Data, Floats, check_out, handle
from lowdim._base import Estimator, Model
from lowdim._gaps import drop_incomplete, filled
from lowdim._rows import Rows, from_tensor


# scikit-learn's wrapper for `set_output` takes longer than a row's scores, so it stays around `Estimator.transform`.
class LinearEstimator(Estimator[Model], auto_wrap_output_keys=None):  # type: ignore[call-arg]
    __metadata_request__transform: ClassVar = {"out": UNUSED}

    # Assigning to one of these makes a model of an estimator that has had no fit.
    _enough: ClassVar[set[str]] = {"components_"}

    def transform(self, X: Data, *, out: Data = None) -> Data:
        """The scores, in float32 if X is and else in float64. A tensor's, or a GPU array's, are of its own kind.

        With `out`, they are written into that array, which is returned. A few rows in a NumPy array take microseconds.
        """
        model = self._model
        is_array = type(X) is np.ndarray
        is_plain = is_array and self.device in ("auto", "cpu") and (out is not None or self._gives_plain_arrays())
        if is_plain and (scores := model.serve(X, out)) is not None:
            return scores
        if out is None:
            return super().transform(X)
        check_out(target := from_tensor(out, converts=False))
        if is_array and self.missing != "drop":  # its columns are taken by position
            (rows := Rows(X)).convert()
            self._map_into(target, model, filled(rows, self._fill_values))
            return out
        with self._given(X) as rows:
            if rows.places is None:
                self._map_into(target, model, rows.x)
            else:
                np.copyto(target, rows.spread(self._map(model, rows.x)), "safe")
        return out

    def inverse_transform(self, X: Data) -> Data:
        """Turns scores back into data, in its own units."""
        model, rows = self._model, Rows(X)
        rows.convert(self, fewest_columns=min(model.n_components, 1))
        try:
            if self.missing == "drop":
                drop_incomplete(rows)
            return self._returned(rows, self._map(model, rows.x, inverse=True))
        except ValueError as error:
            rows.reword(error)
            raise

    def reconstruction_error(self, X: Data) -> Floats:
        """Each row's squared distance from what its scores give back, in scaled units, on the host."""
        model = self._model
        with self._given(X) as rows:
            errors: Floats = rows.spread(model.errors(self._sweeping(rows.x), handle(rows.x)))
            return errors

    def __sklearn_is_fitted__(self) -> bool:
        return self._has_fit() or not self._enough.isdisjoint(self._assigned)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _gives_plain_arrays(self) -> bool:
        """Whether there are no names to check, and no data frame to make."""
        return self._has_default_output() and not hasattr(self, "feature_names_in_")

    def _sweeping(self, x: Data) -> _core.Device:
        """A device for a few sweeps of these rows."""
        return self._device(x, 3 * self._model.operations(x.shape[0], False))

    def _model_with(self, edits: Mapping[str, Any]) -> _core.Model:
        """One of its own kind if the attributes still make one, and else one that only has their weights."""
        if not self.__sklearn_is_fitted__():
            return self._unedited  # which raises
        with suppress(ValueError):  # which `NotFittedError` is too
            return self._own_kind_with(edits)
        encoder, decoder = (np.ascontiguousarray(np.atleast_2d(matrix), np.float64) for matrix in self._weights())
        mean, scale = (
            np.full(encoder.shape[1], usual) if values is None else np.ascontiguousarray(values, np.float64)
            for usual, values in zip((0.0, 1.0), self._scaling(), strict=True)
        )
        return _core.linear_of(mean, scale, encoder, decoder, self._unedited.steps if self._has_fit() else None)

    def _own_kind_with(self, edits: Mapping[str, Any]) -> _core.Model:
        """The first few components, whatever their signs, keep their own variances."""
        model, parts = self._unedited, self._parts_of(edits)
        if "components" in parts:
            edited, fitted = np.atleast_2d(parts["components"]), model.array("components")
            if not np.allclose(edited @ edited.T, np.eye(len(edited)), atol=1e-5):
                raise ValueError("the components are not orthonormal")
            if np.allclose(abs(edited @ fitted.T), np.eye(len(edited), len(fitted)), atol=1e-5):
                names = ("explained_variance", "explained_variance_ratio", "singular_values")
                parts = {name: model.array(name)[: len(edited)] for name in names} | parts
        return cast(_core.Model, model.with_parts(self._fields_with(edits), parts))

    def _fields_with(self, edits: Mapping[str, Any]) -> dict[str, str]:
        """Those of the model that are to be replaced, as JSON."""
        return {}

    def _scaling(self) -> tuple[Data, Data]:
        return getattr(self, "mean_", None), getattr(self, "scale_", None)

    def _weights(self) -> tuple[Data, Data]:
        """The encoder and the decoder, as the attributes have them."""
        return self.components_, self.components_


class WeightedEstimator(LinearEstimator[Model]):
    """One whose `_fit` takes `weights`."""

    def fit(self, X: Data, y: object = None, sample_weight: Data = None) -> Self:
        """Fits the model to the rows of X. A whole-number weight counts as so many copies. `y` is ignored."""
        with self._training(X, sample_weight) as rows:
            self._fit_rows(rows, weights=rows.weights(sample_weight))
        return self

    def fit_transform(self, X: Data, y: object = None, sample_weight: Data = None) -> Data:
        """Fits the model, and gives the scores of the same rows."""
        if self._is_overridden():
            return self.fit(X, y, **({} if sample_weight is None else {"sample_weight": sample_weight})).transform(X)
        with self._training(X, sample_weight) as rows:
            return self._fit_and_map(rows, weights=rows.weights(sample_weight))
