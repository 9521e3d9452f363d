import sys
from collections.abc import Mapping
from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import Tags

from lowdim import _core
from lowdim._arrays import Data, Floats, Sparse, gpu_of, handle, is_tensor, row_ranges, score_type
from lowdim._attributes import Fitted
from lowdim._errors import FLAG, cell_error, is_about_nan, warn
from lowdim._linear import WeightedEstimator
from lowdim._moments import Moments, measure
from lowdim._rows import Rows
from lowdim._sources import Source, host_block


def _scale_of(deviation: Floats) -> Floats:
    return np.where(deviation > 0, deviation, 1)


def _model_of(moments: Moments, with_mean: bool, scale: Floats | None, base: _core.Model | None = None) -> Any:
    zeros = np.zeros_like(moments.mean)
    arrays = {"mean": moments.mean, "mean_remainder": moments.remainder, "deviation": moments.deviation}
    if not with_mean:
        arrays |= {"mean": zeros, "mean_remainder": zeros, "data_mean": moments.mean}
    arrays["scale"] = zeros + 1 if scale is None else scale
    model: Any = _core.zscale_of({name: np.ascontiguousarray(array, np.float64) for name, array in arrays.items()})
    return model.after(base.steps) if base and base.steps else model


class _InPlace(WeightedEstimator[_core.ZScale], auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Transforms that overwrite their input, if they are asked to and it is an array that can hold the result."""

    copy: bool

    def transform(self, X: Data, copy: bool | None = None, *, out: Data = None) -> Data:
        """The scaled rows, in which NaN stays NaN. `copy` overrules the parameter, and `out` is as for `PCA`."""
        if out is None and self._overwrites(X, copy):
            return self._overwrite(X, super().transform)
        return super().transform(X, out=out)

    def inverse_transform(self, X: Data, copy: bool | None = None) -> Data:
        """Turns scaled rows back into data."""
        undo = super().inverse_transform
        return self._overwrite(X, undo) if self._overwrites(X, copy) else undo(X)

    def _fit_and_map(self, rows: Rows, **weights: Floats | None) -> Data:
        if not self._overwrites(rows.given, None):
            return super()._fit_and_map(rows, **weights)
        self._fit_rows(rows, **weights)
        return self.transform(rows.given)

    def _overwrites(self, X: Data, copy: bool | None) -> bool:
        if self.copy if copy is None else copy:
            return False
        is_room = type(X) in (np.ndarray, np.memmap) and X.ndim == 2 and X.size > 0 and X.flags.writeable
        keeps_shape = not (self._has_fit() and self._unedited.steps)
        return is_room and X.dtype in (np.float32, np.float64) and keeps_shape and self._has_default_output()

    def _overwrite(self, X: Data, function: Any) -> Data:
        """A first pass writes nothing, so that an error leaves X as it was."""
        try:
            for rows in row_ranges(X):
                function(X[rows])
        except ValueError:
            function(X)  # for an error that counts from the first row
            raise
        for rows in row_ranges(X):
            X[rows] = function(X[rows])
        return X


class StandardScaler(OneToOneFeatureMixin, _InPlace):
    """Gives every column mean 0 and variance 1. A constant column becomes exactly 0, and NaN stays NaN.

    With `with_mean=False` it only scales, and sparse rows stay sparse.

    The parameters are scikit-learn's, and `device` is "auto", "cpu", "cuda" or "cuda:N".
    """

    _kinds = {"copy": FLAG, "with_mean": FLAG, "with_std": FLAG}
    _fewest_rows = 1
    _composes = True
    _is_scaled = True  # whether the fit was `with_std`
    _enough: ClassVar = {"mean_", "scale_"}

    def __init__(
        self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True, device: str = "auto"
    ) -> None:
        self.copy = copy
        self.with_mean = with_mean
        self.with_std = with_std
        self.device = device

    mean_ = Fitted[Any](lambda self: self._part("mean", self.with_mean or self.with_std))
    scale_ = Fitted[Any](lambda self: self._part("scale", self.with_std))
    var_ = Fitted[Any](lambda self: self._part("deviation", True) ** 2 if self.with_std else None)
    n_samples_seen_: Any  # the rows, or their weight; an array if gaps have left the columns with different counts

    def partial_fit(self, X: Data, y: object = None, sample_weight: Data = None) -> Self:
        """Adds any number of rows. If it raises, none of them was added."""
        if not self.__sklearn_is_fitted__():
            return super().fit(X, y, sample_weight)
        self._check_parameters()
        before = self._moments_so_far()
        with self._given(X) as rows:
            weights = rows.weights(sample_weight)
            if weights is None or weights.any():
                more, _ = measure(self._device(rows.x), rows.x, weights)
                self._fitted = self._take(before.joined(more), is_exact=False)
                self._drop_edits()
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Those of the input, less any that its steps leave out."""
        names, steps = super().get_feature_names_out(input_features), self._model.steps
        return names[steps.kept] if steps and steps.kept else names

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.allow_nan = not self.with_mean, True
        return tags

    def _part(self, name: str, is_wanted: bool) -> Floats | None:
        model = self._unedited
        if not is_wanted:
            return None
        if name == "scale" and not self._is_scaled:
            return _scale_of(model.array("deviation"))
        return cast(Floats, model.array("data_mean" if name == "mean" and not model.centred else name))

    def _changed_switches(self) -> object:
        switches = self.with_mean, self.with_std
        return None if self._has_fit() and (self._fitted.centred, self._is_scaled) == switches else switches

    def _check_takes_sparse(self) -> None:
        if self.with_mean:
            raise ValueError("centring would make the sparse rows dense: set with_mean=False")

    def _fit_rows(self, rows: Rows, **weights: Floats | None) -> None:
        """The attributes are float64 for any rows."""
        moments, model = measure(self._device(rows.x), rows.x, **weights)
        self._fitted = self._take(moments, is_exact=model is not None)
        warn(self._labelled(model.warnings, rows, model) if model else [])
        if empty := np.count_nonzero(moments.seen == 0):
            warn([f"{empty} of the columns have no values, and will be left as they are"])

    def _take(self, moments: Moments, *, is_exact: bool) -> _core.ZScale:
        deviation = moments.deviation if is_exact else moments.meant_deviation()
        scale = _scale_of(deviation) if self.with_std else None
        model: _core.ZScale = _model_of(moments._replace(deviation=deviation), self.with_mean, scale)
        counts = moments.seen.astype(np.int64) if moments.seen.max() < 2**62 else moments.seen
        seen = counts if np.array_equal(counts, moments.seen) else moments.seen
        self._moments, self.n_samples_seen_ = moments, seen[0] if np.ptp(seen) == 0 else seen
        self._is_scaled = bool(self.with_std)
        return model

    def _moments_so_far(self) -> Moments:
        if not hasattr(self, "n_samples_seen_") or self._model.steps:
            raise ValueError("partial_fit needs n_samples_seen_, which a model file lacks: assign it first")
        moments = self._moments if "_moments" in vars(self) and not self._edits() else self._edited_moments()
        return moments._replace(seen=np.zeros_like(moments.mean) + self.n_samples_seen_)

    def _edited_moments(self) -> Moments:
        variance: Any
        mean, variance, scale = (getattr(self, name, None) for name in ("mean_", "var_", "scale_"))
        shapes = {np.shape(part) for part in (mean, scale) if part is not None} - {()}
        shapes = shapes or {(getattr(self, "n_features_in_", 0),)}
        if len(shapes) > 1 or len(shape := shapes.pop()) > 1 or shape == (0,):
            raise ValueError("mean_ and scale_ must each have one value for each column")
        zeros = np.zeros(shape)
        has_variance = variance is not None and np.shape(variance) in (shape, ())
        deviation = np.sqrt(variance) if has_variance else 0 if scale is None else scale
        return Moments(zeros, zeros + (0 if mean is None else mean), zeros, zeros + deviation)

    def _model_with(self, edits: Mapping[str, Any]) -> _core.Model:
        if self._enough.isdisjoint(edits) and (not self._has_fit() or self._changed_switches() is None):
            return self._unedited
        if self.with_mean and self.mean_ is None:
            raise ValueError("with_mean is True, but mean_ is None")
        moments = self._edited_moments()
        scale = moments.seen + self.scale_ if self.with_std else None
        if not np.isfinite(moments.mean).all() or (scale is not None and not (np.isfinite(scale) & (scale > 0)).all()):
            raise ValueError("mean_ and scale_ must be finite, and scale_ above 0")
        model: _core.Model = _model_of(moments, self.with_mean, scale, self._unedited if self._has_fit() else None)
        return model

    def _forget(self) -> None:
        super()._forget()
        for name in ("_moments", "n_samples_seen_"):
            self.__dict__.pop(name, None)

    def _map(self, model: _core.ZScale, x: Data, *, inverse: bool = False, device: _core.Device | None = None) -> Data:
        if isinstance(x, Sparse) and not model.centred:
            return self._map_sparse(model, x, inverse)
        if isinstance(x, np.ndarray) and x.dtype == np.float16:
            return super()._map(model, x.astype(np.float32), inverse=inverse, device=device).astype(np.float16)
        return super()._map(model, x, inverse=inverse, device=device)

    def _map_into(
        self, out: Data, model: _core.ZScale, x: Data, inverse: bool = False, device: _core.Device | None = None
    ) -> Data:
        """The library takes no NaN, so it is given 0 in its place."""
        try:
            return super()._map_into(out, model, x, inverse, device)
        except ValueError as error:
            if not is_about_nan(error) or model.steps or isinstance(x, Sparse):
                raise
        for rows in row_ranges(x):
            block = (
                host_block(x, rows) if isinstance(x, Source) else x[rows].clone() if is_tensor(x) else x[rows].copy()
            )
            gaps = block != block
            block[gaps] = 0
            model.map(
                self._device(out if gpu_of(x) is None else x), handle(block), handle(out[rows]), inverse, rows.start
            )
            out[rows][gaps] = np.nan
        return out

    def _map_sparse(self, model: _core.ZScale, x: Sparse, inverse: bool) -> Data:
        beside = np.asarray if gpu_of(x) is None else sys.modules["cupy"].asarray
        rows = x.matrix.tocsr()
        if model.steps and not inverse:
            arrays: Any = tuple(map(beside, model.transform_sparse(self._device(x), handle(x))))
        else:
            if x.shape[1] != model.n_components:
                raise ValueError(f"the input has {x.shape[1]} columns, but the model takes {model.n_components}")
            with np.errstate(over="ignore"):
                scales = beside(model.array("scale"))[rows.indices]
                values = (rows.data * scales if inverse else rows.data / scales).astype(score_type(x), copy=False)
            for at in np.isinf(values).nonzero()[0][:1].tolist():
                row = int((rows.indptr <= at).sum()) - 1
                raise cell_error(row, int(rows.indices[at]), "is infinite, or so large that its result overflows")
            arrays = values, rows.indices.copy(), rows.indptr.copy()
        return type(rows)(arrays, shape=(x.shape[0], model.n_components), dtype=score_type(x)).asformat(x.matrix.format)
