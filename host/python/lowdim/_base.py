"""What the estimators share. Each keeps one immutable model, of which its fitted attributes are views."""

import copy
import inspect
import json
import math
import numbers
import os
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, ClassVar, Generic, Never, Self, TypeAlias, TypeVar, cast

import numpy as np
from joblib import effective_n_jobs
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import validate_data

from lowdim import _core
from lowdim._arrays import (
    Data,
    Floats,
    Sparse,
    aligned,
    check_out,
    empty_beside,
    gpu_of,
    handle,
    is_sparse,
    score_type,
    unmasked,
)

RandomState: TypeAlias = int | np.random.RandomState | None
Kinds: TypeAlias = tuple[object, ...]
Model = TypeVar("Model", bound=_core.Model)
Value = TypeVar("Value")

FLAG: Kinds = (bool, np.bool_)
_TYPES = [np.float64, np.float32, np.float16, np.uint8, np.int8]  # any other becomes the first
_CHECKS: dict[str, Any] = {"dtype": _TYPES, "ensure_all_finite": False}  # the library checks that


class LowdimWarning(UserWarning):
    """Something about the data or the fit that may make the result other than expected."""


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
        ours = takewhile(lambda name: name.startswith(("lowdim.", "sklearn.")), modules)
        warnings.warn(_core.in_python_terms(message), LowdimWarning, stacklevel=1 + len(list(ours)))


@contextmanager
def pointing_to_gaps(missing: str) -> Iterator[None]:
    """Adds the way out to the error for a NaN, in a fit that could take it for a gap."""
    try:
        yield
    except ValueError as error:
        if missing != "fit" and str(error).endswith("is NaN or infinite"):
            error.args = (f'{error}; with missing="fit", NaN is a gap',)
        raise


def seed_of(random_state: RandomState) -> int:
    """An integer is the command's --seed. Anything else is drawn from, as in scikit-learn."""
    if not isinstance(random_state, numbers.Integral):
        return int(check_random_state(random_state).randint(2**63 - 1, dtype=np.int64))
    if not 0 <= int(random_state) < 2**64:
        raise ValueError(f"random_state is {random_state}, but must be from 0 to 2**64 - 1")
    return int(random_state)


def _is_of(value: object, kind: object) -> bool:
    if not isinstance(kind, type):
        return isinstance(value, type(kind)) and value == kind
    return isinstance(value, kind) and (kind in FLAG or not isinstance(value, bool))


def check_kind(name: str, value: object, kinds: Kinds) -> None:
    if not any(_is_of(value, kind) for kind in kinds):
        words = dict.fromkeys(kind.__name__.lower() if isinstance(kind, type) else repr(kind) for kind in kinds)
        raise ValueError(f"{name} is {value!r}, but must be {' or '.join(words)}")


def threads_for(n_jobs: int | None) -> int:
    return 0 if n_jobs is None else int(effective_n_jobs(n_jobs))


def field(model: _core.Model, name: str) -> Any:
    return json.loads(model.field(name))


class Fitted(Generic[Value]):
    """A read-only attribute that is a part of the model: an array, or with `is_field` a number."""

    def __init__(self, part: str, doc: str | None = None, *, is_field: bool = False) -> None:
        self._part, self._is_field, self.__doc__ = part, is_field, doc

    def __get__(self, estimator: Any, owner: object = None) -> Value:
        if estimator is None:
            return cast(Value, self)
        model = estimator._model
        return cast(Value, field(model, self._part) if self._is_field else model.array(self._part))

    def __set__(self, estimator: object, value: Never) -> None:
        raise AttributeError("a fitted attribute is read-only")


Array: TypeAlias = Fitted[Floats]


class Component(BaseEstimator):
    """The checks of parameters and rows, and the choice of a device."""

    device: str
    n_features_in_: int

    # The types or values that a parameter may have. The library checks their ranges.
    _kinds: ClassVar[Mapping[str, Kinds]] = {}

    # scikit-learn's parameters that must keep their defaults, and why.
    _lacking: ClassVar[Mapping[str, str]] = {}

    def _check_parameters(self) -> None:
        for name, kinds in self._kinds.items():
            check_kind(name, getattr(self, name), kinds)
        for name, why in self._lacking.items():
            if getattr(self, name) != self._default(name):
                raise ValueError(
                    f"{name} is {getattr(self, name)!r}, but lowdim has only {self._default(name)!r}: {why}"
                )

    def _default(self, name: str) -> object:
        return inspect.signature(type(self)).parameters[name].default

    def _rows(self, X: Data, *, reset: bool, fewest: int = 1) -> Data:
        """As an array, with the columns' count and names noted or checked."""
        if is_sparse(X):
            x = self._sparse(X, fewest)
            validate_data(self, x, reset=reset, skip_check_array=True)
            return Sparse(self._sparse_filled(x))
        if gpu_of(X) is None:
            x = validate_data(self, unmasked(X), reset=reset, ensure_min_samples=fewest, **_CHECKS)
            return aligned(self._filled(x))
        return validate_data(self, self._array(X), reset=reset, skip_check_array=True)

    def _sparse(self, X: Data, fewest: int = 1) -> Data:
        """CSR and CSC stay as they are, but for values of a type that the library lacks."""
        if not self.__sklearn_tags__().input_tags.sparse:
            raise TypeError(
                f"{type(self).__name__} needs dense rows, but X is sparse: reduce it with TruncatedSVD first"
            )
        if len(X.shape) != 2 or X.dtype.kind == "c" or X.shape[0] < fewest or X.shape[1] == 0:
            check_array(X, accept_sparse=True, ensure_min_samples=fewest)  # for its errors
        x = X if X.format in ("csr", "csc") else X.tocsr()
        if x.dtype not in _TYPES:
            x = copy.copy(x)
            x.data = x.data.astype(np.float64)
        return x

    def _filled(self, x: Data) -> Data:
        """As the command does, for a model that it fitted with --missing mean."""
        if not (values := getattr(self, "_fill_values", None)) or not (missing := np.isnan(x)).any():
            return x
        warn([f"filled {missing.sum()} of the values with the means of the fit"])
        return np.where(missing, np.asarray(values, score_type(x)), x)

    def _sparse_filled(self, x: Data) -> Data:
        if not (values := getattr(self, "_fill_values", None)) or not np.isnan(x.data).any():
            return x
        x = x.tocsr(copy=True)
        missing = np.isnan(x.data)
        warn([f"filled {missing.sum()} of the values with the means of the fit"])
        x.data[missing] = np.asarray(values)[x.indices[missing]]
        return x

    @staticmethod
    def _array(X: Data, fewest_columns: int = 1) -> Data:
        if gpu_of(X) is None:
            return aligned(check_array(unmasked(X), ensure_min_features=fewest_columns, **_CHECKS))
        if len(X.shape) != 2:
            raise ValueError(f"the data has the shape {tuple(X.shape)}, but must have two axes")
        return X

    def _device(self, x: Data = None, operations: float = 0, *, unshared: bool = False) -> _core.Device:
        """The CPU is opened anew each time, so that it follows threadpoolctl."""
        device = _core.choose_device(str(self.device), operations, gpu_of(x), self._threads(), unshared)
        warn(device.warnings)
        return device

    def _threads(self) -> int:
        return 0


class Estimator(TransformerMixin, Component, Generic[Model]):
    def fit(self, X: Data, y: object = None) -> Self:
        """Fits the model to the rows of X. `y` is ignored."""
        self._fit_rows(self._training_rows(X))
        return self

    def fit_transform(self, X: Data, y: object = None) -> Data:
        """Fits the model, and gives the scores of the same rows."""
        return self._fit_and_map(self._training_rows(X))

    def _fit_and_map(self, x: Data, **weights: Floats | None) -> Data:
        device = self._device(x, self._fit_operations(x))
        _held = device.hold(handle(x))  # so that a GPU gets the rows once
        self._fit_rows(x, **weights)
        return self._map(self._model, x, device=None if device.id == "cpu" else device)

    def transform(self, X: Data) -> Data:
        """The scores, in float32 if X is and else in float64, and in X's library if it is on a GPU."""
        return self._map(self._model, self._rows(X, reset=False))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, which `lowdim.load`, the command and C++ all read."""
        self._model.save(path, list(getattr(self, "feature_names_in_", [])), getattr(self, "_fill_values", []))

    def truncated(self, n_components: int) -> Self:
        """A fitted copy with only the first components: of a PCA, an SVD, a network or a standard LLE."""
        check_kind("n_components", n_components, (numbers.Integral,))
        shorter = copy.copy(self)
        shorter.__dict__.update(_fitted=self._model.truncated(int(n_components)), n_components=n_components)
        if "recall" in vars(self):
            shorter.__dict__.update(recall=None)
            shorter.__dict__.pop("recall_curve_", None)
        return shorter

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.sparse = isinstance(self, LinearEstimator)
        return tags

    @property
    def _model(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")
        return self._current_model()

    @property
    def _n_features_out(self) -> int:
        return self._model.n_components

    def _current_model(self) -> Model:
        return self._fitted

    def _fit(self, x: Data) -> Model:
        raise NotImplementedError

    def _fit_operations(self, x: Data) -> float:
        return 0

    def _training_rows(self, X: Data) -> Data:
        self._forget()  # or a fit that fails would leave the old model under new names
        x = self._rows(X, reset=True, fewest=2)
        self._check_parameters()
        return x

    def _fit_rows(self, x: Data, **weights: Floats | None) -> None:
        self._fitted = self._fit(x, **weights)
        warn(self._model.warnings)

    def _forget(self) -> None:
        for name in ("_fitted", "_fill_values"):
            self.__dict__.pop(name, None)

    def _arguments(self, x: Data, options: Any) -> tuple[_core.Device, Data, Any]:
        """Those of a fit with these options."""
        return self._device(x, options.operations(handle(x))), handle(x), options

    def _map(self, model: Model, x: Data, *, inverse: bool = False, device: _core.Device | None = None) -> Data:
        out = empty_beside(x, model.columns_after_steps if inverse else model.n_components)
        return self._map_into(out, model, x, inverse, device)

    def _map_into(
        self, out: Data, model: Model, x: Data, inverse: bool = False, device: _core.Device | None = None
    ) -> Data:
        density, first_row = (
            (x.matrix.nnz / math.prod(x.matrix.shape), x.first_row) if isinstance(x, Sparse) else (1, 0)
        )
        on_gpu = out if gpu_of(x) is None else x
        device = device or self._device(on_gpu, density * model.operations(x.shape[0], inverse))
        model.map(device, handle(x), handle(out), inverse, first_row)
        return out


# scikit-learn's wrapper for `set_output` takes longer than a row's scores, so it stays around `Estimator.transform`.
class LinearEstimator(Estimator[Model], auto_wrap_output_keys=None):  # type: ignore[call-arg]
    __metadata_request__transform: ClassVar = {"out": UNUSED}

    def transform(self, X: Data, *, out: Data = None) -> Data:
        """The scores, in float32 if X is and else in float64, and in X's library if it is on a GPU.

        With `out`, they are written into that array, which is returned. A few rows in a NumPy array take microseconds.
        """
        model = self._model
        is_array = type(X) is np.ndarray
        is_plain = is_array and self.device in ("auto", "cpu") and (out is not None or self._gives_plain_arrays())
        if is_plain and (scores := model.serve(X, out)) is not None:
            return scores
        if out is None:
            return super().transform(X)
        check_out(out)
        return self._map_into(out, model, self._filled(self._array(X)) if is_array else self._rows(X, reset=False))

    def _gives_plain_arrays(self) -> bool:
        """Whether there are no names to check, and no data frame to make."""
        own = getattr(self, "_sklearn_output_config", None)
        output = own["transform"] if own else get_config()["transform_output"]
        return bool(output == "default") and not hasattr(self, "feature_names_in_")

    def inverse_transform(self, X: Data) -> Data:
        """Turns scores back into data, in its own units."""
        model = self._model
        scores = Sparse(self._sparse(X)) if is_sparse(X) else self._array(X, min(model.n_components, 1))
        return self._map(model, scores, inverse=True)


def weights_of(sample_weight: Data, rows: int) -> Floats | None:
    """On the host. One number stands for every row's. The library checks their values."""
    if sample_weight is None:
        return None
    if gpu_of(sample_weight) is not None:
        sample_weight = sample_weight.cpu() if hasattr(sample_weight, "cpu") else sample_weight.get()
    weights = np.asarray(unmasked(sample_weight), np.float64)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but must have {(rows,)}")
    return np.ascontiguousarray(np.broadcast_to(weights, rows))


class WeightedEstimator(LinearEstimator[Model]):
    """One whose `_fit` takes `weights`."""

    def fit(self, X: Data, y: object = None, sample_weight: Data = None) -> Self:
        """Fits the model to the rows of X. A whole-number weight counts as so many copies. `y` is ignored."""
        x = self._training_rows(X)
        self._fit_rows(x, weights=weights_of(sample_weight, x.shape[0]))
        return self

    def fit_transform(self, X: Data, y: object = None, sample_weight: Data = None) -> Data:
        """Fits the model, and gives the scores of the same rows."""
        x = self._training_rows(X)
        return self._fit_and_map(x, weights=weights_of(sample_weight, x.shape[0]))
