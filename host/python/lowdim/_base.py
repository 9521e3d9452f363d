"""What the estimators share. Each keeps one immutable model."""

import copy
import inspect
import math
import numbers
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np
from joblib import effective_n_jobs
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from lowdim import _core
from lowdim._arrays import Data, Floats, Sparse, empty_beside, gpu_of, handle, is_tensor, score_type
from lowdim._attributes import Editable
from lowdim._errors import Kinds, LowdimWarning, check_kind, is_about_nan, warn
from lowdim._gaps import drop_incomplete, filled, gaps_by_row, means_of
from lowdim._report import Report, captions_for
from lowdim._rows import Rows

Model = TypeVar("Model", bound=_core.Model)


def threads_for(n_jobs: int | None) -> int:
    return 0 if n_jobs is None else int(effective_n_jobs(n_jobs))


class Component(BaseEstimator):
    """The checks of parameters and rows, and the choice of a device."""

    device: str = "auto"
    missing: str = "error"
    n_features_in_: int

    # The types or values that a parameter may have. The library checks their ranges.
    _kinds: ClassVar[Mapping[str, Kinds]] = {}
    _fill_values: Sequence[float] = ()

    def _check_parameters(self) -> None:
        for name, kinds in self._kinds.items():
            check_kind(name, getattr(self, name), kinds)

    def _default(self, name: str) -> object:
        return inspect.signature(type(self)).parameters[name].default

    @contextmanager
    def _given(
        self, X: Data, *, reset: bool = False, fewest: int = 1, drops: bool = True, sample_weight: Data = None
    ) -> Iterator[Rows]:
        """X's rows, with their columns' count and names noted or checked. Errors within get X's own labels."""
        rows = Rows(X)
        x = rows.convert(self, fewest)
        if isinstance(x, Sparse) and not getattr(vars(self).get("_fitted"), "steps", None):
            self._check_takes_sparse()
        validate_data(self, x if rows.header is None else rows.header, reset=reset, skip_check_array=True)
        try:
            if reset:
                self._check_parameters()
            if reset and self.missing == "mean":
                self._fill_values = means_of(self._device(x), x, rows.weights(sample_weight))
            rows.x = filled(rows, self._fill_values)
            if drops and self.missing == "drop":
                drop_incomplete(rows)
            if reset and rows.places is not None and len(rows.places) < fewest:
                raise ValueError(f"only {len(rows.places)} of the rows have no missing value, and a fit needs {fewest}")
            yield rows
        except ValueError as error:
            advice = self._advice_on_gaps() if reset and is_about_nan(error) else ""
            rows.reword(error, getattr(self, "feature_names_in_", None))
            error.args = (f"{error}{advice}",) if advice else error.args
            raise

    def _advice_on_gaps(self) -> str:
        ways = " or ".join(map(repr, self._kinds.get("missing", ())[1:]))
        return f"; for NaN, set missing to {ways}" if ways and self.missing == "error" else ""

    def _check_takes_sparse(self) -> None:
        if not self.__sklearn_tags__().input_tags.sparse:
            name = type(self).__name__
            raise TypeError(f"{name} needs dense rows, but X is sparse: reduce it with TruncatedSVD first")

    def _device(self, x: Data = None, operations: float = 0, *, unshared: bool = False) -> _core.Device:
        """The CPU is opened anew each time, so that it follows threadpoolctl."""
        device = _core.choose_device(str(self.device), operations, gpu_of(x), self._threads(), unshared)
        warn(device.warnings)
        return device

    def _threads(self) -> int:
        return 0


class Estimator(TransformerMixin, Component, Editable, Generic[Model]):
    _fewest_rows: ClassVar = 2
    _edited: tuple[object, object, Any] = (None, None, None)  # some edits and switches, and their model

    # Whether scikit-learn's `fit_transform` calls a subclass's own `fit` and `transform`.
    _composes: ClassVar = False

    def fit(self, X: Data, y: object = None) -> Self:
        """Fits the model to the rows of X. `y` is ignored."""
        with self._training(X) as rows:
            self._fit_rows(rows)
        return self

    def fit_transform(self, X: Data, y: object = None) -> Data:
        """Fits the model, and gives the scores of the same rows."""
        if self._is_overridden():
            return self.fit(X, y).transform(X)
        with self._training(X) as rows:
            return self._fit_and_map(rows)

    def transform(self, X: Data) -> Data:
        """The scores, in float32 if X is and else in float64. A tensor's, or a GPU array's, are of its own kind."""
        model = self._model
        with self._given(X) as rows:
            return self._returned(rows, self._map(model, rows.x))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, which `lowdim.load`, the command and C++ all read."""
        self._model.save(path, list(getattr(self, "feature_names_in_", [])), list(self._fill_values))

    def truncated(self, n_components: int) -> Self:
        """A fitted copy with only the first components: of a PCA, an SVD, a network or a standard LLE."""
        check_kind("n_components", n_components, (numbers.Integral,))
        shorter = self._with(self._model.truncated(int(n_components)), n_components=n_components)
        if "recall" in vars(self):
            shorter.__dict__.update(recall=None)
            shorter.__dict__.pop("_size_choice", None)
        return shorter

    def after(self, steps: Any) -> Self:
        """A fitted copy that puts rows through these fitted `Steps` first, and saves them in its file."""
        check_is_fitted(steps)
        if self._fill_values:
            raise ValueError("the steps need whole rows, so a model that fills gaps cannot follow them")
        joined = self._with(self._model.after(steps._steps), n_features_in_=steps.n_features_in_)
        joined.__dict__.pop("feature_names_in_", None)
        if hasattr(steps, "feature_names_in_"):
            joined.feature_names_in_ = steps.feature_names_in_
        return joined

    def report(
        self, X: Data, *, labels: Data = None, image: Sequence[int] | None = None, sample_weight: Data = None
    ) -> Report:
        """A page about the model and the rows that it was fitted on.

        `labels` colour the rows. `image` has the height, the width and any channels of rows that are pictures.
        """
        model = self._model
        if model.steps or model.kind == "linear":
            raise ValueError("a report needs the model as it was fitted: before `after`, and with its own weights")
        with self._given(X) as rows:
            if model.kind == "zscale":  # which passes NaN on
                drop_incomplete(rows)
            captions = captions_for(rows, f"lowdim.{self!r}", labels, image, rows.weights(sample_weight))
            has_gaps = self.missing == "fit" and bool(gaps_by_row(rows.x).any())
            device = self._device(rows.x, model.operations(rows.x.shape[0], False))
            remarks, choice = rows.remarks + self._labelled(model.warnings, rows), vars(self).get("_size_choice")
            return Report(_core.page_of_model(model, device, handle(rows.x), captions(), remarks, has_gaps, choice))

    def __sklearn_is_fitted__(self) -> bool:
        return self._has_fit()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.allow_nan = self.missing != "error"
        return tags

    def __getstate__(self) -> dict[str, Any]:
        self._edits()
        return {name: value for name, value in super().__getstate__().items() if name not in ("_lent", "_edited")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A parameter that is newer than the pickle takes its default."""
        parameters = inspect.signature(type(self)).parameters.values()
        defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
        super().__setstate__({name: value for name, value in defaults.items() if not hasattr(self, name)} | state)

    def _has_fit(self) -> bool:
        return "_fitted" in vars(self)

    @property
    def _unedited(self) -> Model:
        if not self._has_fit():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")
        return self._current_model()

    def _current_model(self) -> Model:
        return self._fitted

    @property
    def _model(self) -> Model:
        """That of the fit, with any edits of the attributes, and any switches that have been set since."""
        edits, switches = self._edits() if self._lent else self._assigned, self._changed_switches()
        if not edits and switches is None:
            return self._unedited
        edited = self._edited
        if edited[0] is not edits or edited[1] != switches:
            edited = self._edited = edits, switches, self._model_with(edits)
        return cast(Model, edited[2])

    def _changed_switches(self) -> object:
        """The parameters that scikit-learn reads in each transform, or None if they are those of the fit."""
        return None

    def _is_overridden(self) -> bool:
        methods = (type(self).fit, type(self).transform)
        return self._composes and not all(method.__module__.startswith("lowdim.") for method in methods)

    def _model_with(self, edits: Mapping[str, Any]) -> _core.Model:
        return cast(_core.Model, self._unedited.with_parts({}, self._parts_of(edits)))

    def _parts_of(self, edits: Mapping[str, Any]) -> dict[str, Floats]:
        """Those that are arrays of the model, under its names."""
        parts = {getattr(type(self), name).part: value for name, value in edits.items()}
        parts = {part: np.ascontiguousarray(value, np.float64) for part, value in parts.items() if part}
        return parts | ({"mean_remainder": np.zeros_like(parts["mean"])} if "mean" in parts else {})

    @property
    def _n_features_out(self) -> int:
        return self._model.n_components

    def _with(self, model: object, **attributes: object) -> Self:
        other = copy.copy(self)
        other._drop_edits()
        other.__dict__.update(_fitted=model, **attributes)
        return other

    def _fit(self, x: Data) -> Model:
        raise NotImplementedError

    def _fit_operations(self, x: Data) -> float:
        return 0

    def _training(self, X: Data, sample_weight: Data = None) -> Any:
        self._forget()  # or a fit that fails would leave the old model under new names
        return self._given(X, reset=True, fewest=self._fewest_rows, sample_weight=sample_weight)

    def _fit_rows(self, rows: Rows, **weights: Floats | None) -> None:
        self._fitted = self._fit(rows.x, **weights)
        self._precision = score_type(rows.x)
        warn(self._labelled(self._model.warnings, rows), self._warning_kind())

    def _fit_and_map(self, rows: Rows, **weights: Floats | None) -> Data:
        device = self._device(rows.x, self._fit_operations(rows.x))
        _held = device.hold(handle(rows.x))  # so that a GPU gets the rows once
        self._fit_rows(rows, **weights)
        return self._returned(rows, self._map(self._model, rows.x, device=None if device.id == "cpu" else device))

    def _labelled(self, warnings: list[str], rows: Rows, model: _core.Model | None = None) -> list[str]:
        """With the columns' names, and the rows' numbers among the caller's."""
        model = model or self._model
        numbers = [rows.place_of(row) + 1 for row in model.outlier_rows if row < rows.x.shape[0]]
        names = list(getattr(self, "feature_names_in_", []))
        return _core.relabeled(model, warnings, names, numbers if len(numbers) == len(model.outlier_rows) else [])

    def _warning_kind(self) -> type[LowdimWarning]:
        return LowdimWarning

    def _forget(self) -> None:
        self._drop_edits()
        for name in ("_fitted", "_fill_values", "_edited"):
            self.__dict__.pop(name, None)

    def _arguments(self, x: Data, options: Any) -> tuple[_core.Device, Data, Any]:
        """Those of a fit with these options."""
        return self._device(x, options.operations(handle(x))), handle(x), options

    def _has_default_output(self) -> bool:
        own = getattr(self, "_sklearn_output_config", None)
        return bool((own["transform"] if own else get_config()["transform_output"]) == "default")

    def _returned(self, rows: Rows, scores: Data) -> Data:
        scores = rows.spread(scores)
        as_tensor = is_tensor(rows.given) and isinstance(scores, np.ndarray) and self._has_default_output()
        return sys.modules["torch"].from_numpy(scores) if as_tensor else scores

    def _map(self, model: Model, x: Data, *, inverse: bool = False, device: _core.Device | None = None) -> Data:
        out = empty_beside(x, model.columns_after_steps if inverse else model.n_components)
        return self._map_into(out, model, x, inverse, device)

    def _map_into(
        self, out: Data, model: Model, x: Data, inverse: bool = False, device: _core.Device | None = None
    ) -> Data:
        density = x.matrix.nnz / max(math.prod(x.matrix.shape), 1) if isinstance(x, Sparse) else 1
        on_gpu = out if gpu_of(x) is None else x
        device = device or self._device(on_gpu, density * model.operations(x.shape[0], inverse))
        model.map(device, handle(x), handle(out), inverse, getattr(x, "first_row", 0))
        return out
