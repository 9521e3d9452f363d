"""What the estimators share. Each keeps one immutable model, of which its fitted attributes are views."""

import inspect
import numbers
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from itertools import takewhile
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import validate_data

from lowdim import _core, _devices
from lowdim._arrays import Data, empty_beside, gpu_of, handle, unmasked, with_contiguous_rows

RandomState: TypeAlias = int | np.random.RandomState | None
Kinds: TypeAlias = tuple[object, ...]
Model = TypeVar("Model", bound=_core.LinearModel | _core.Lle)
Linear = TypeVar("Linear", bound=_core.LinearModel)

FLAG: Kinds = (bool, np.bool_)
_CHECKS: dict[str, Any] = {"dtype": [np.float64, np.float32], "ensure_all_finite": False}  # the library checks that


class LowdimWarning(UserWarning):
    """Something about the data or the fit that may make the result other than expected."""


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
        ours = takewhile(lambda name: name.startswith(("lowdim.", "sklearn.")), modules)
        warnings.warn(_core.in_python_terms(message), LowdimWarning, stacklevel=1 + len(list(ours)))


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


class Estimator(TransformerMixin, BaseEstimator, Generic[Model]):
    device: str
    n_features_in_: int

    # The types or values that a parameter may have. The library checks their ranges.
    _kinds: ClassVar[Mapping[str, Kinds]] = {}

    # scikit-learn's parameters that must keep their defaults, and why.
    _lacking: ClassVar[Mapping[str, str]] = {}

    def fit(self, X: Data, y: object = None) -> Self:
        """Fits the model to the rows of X. `y` is ignored."""
        self._fit_rows(X)
        return self

    def fit_transform(self, X: Data, y: object = None) -> Data:
        """Fits the model, and gives the scores of the same rows."""
        return self._training_scores(self._fit_rows(X))

    def transform(self, X: Data) -> Data:
        """The scores, in X's precision, and in its library if it is on a GPU."""
        model = self._model
        return self._map(model.transform, self._rows(X, reset=False), model.n_components)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file, which `lowdim.load`, the command and C++ all read."""
        self._model.save(path, list(getattr(self, "feature_names_in_", [])), getattr(self, "_fill_values", []))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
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

    def _fit_rows(self, X: Data) -> Data:
        self._forget()  # or a fit that fails would leave the old model under new names
        x = self._rows(X, reset=True, fewest=2)
        self._check_parameters()
        self._fitted = self._fit(x)
        warn(getattr(self._model, "warnings", []))
        return x

    def _forget(self) -> None:
        for name in ("_fitted", "_fill_values"):
            self.__dict__.pop(name, None)

    def _training_scores(self, x: Data) -> Data:
        return self._map(self._model.transform, x, self._model.n_components)

    def _check_parameters(self) -> None:
        for name, kinds in self._kinds.items():
            if not any(_is_of(getattr(self, name), kind) for kind in kinds):
                words = dict.fromkeys(kind.__name__.lower() if isinstance(kind, type) else repr(kind) for kind in kinds)
                raise ValueError(f"{name} is {getattr(self, name)!r}, but must be {' or '.join(words)}")
        for name, why in self._lacking.items():
            if getattr(self, name) != (default := inspect.signature(type(self)).parameters[name].default):
                raise ValueError(f"{name} is {getattr(self, name)!r}, but lowdim has only {default!r}: {why}")

    def _rows(self, X: Data, *, reset: bool, fewest: int = 1) -> Data:
        """As an array, with the columns' count and names noted or checked."""
        if gpu_of(X) is None:
            x = validate_data(self, unmasked(X), reset=reset, ensure_min_samples=fewest, **_CHECKS)
            return with_contiguous_rows(self._filled(x))
        return validate_data(self, self._array(X), reset=reset, skip_check_array=True)

    def _filled(self, x: Data) -> Data:
        """As the command does, for a model that it fitted with --missing mean."""
        if not (values := getattr(self, "_fill_values", None)) or not (missing := np.isnan(x)).any():
            return x
        warn([f"filled {missing.sum()} of the values with the means of the fit"])
        return np.where(missing, np.asarray(values, x.dtype), x)

    @staticmethod
    def _array(X: Data, fewest_columns: int = 1) -> Data:
        if gpu_of(X) is None:
            return with_contiguous_rows(check_array(unmasked(X), ensure_min_features=fewest_columns, **_CHECKS))
        if len(X.shape) != 2:
            raise ValueError(f"the data has the shape {tuple(X.shape)}, but must have two axes")
        return with_contiguous_rows(X)

    def _device(self, x: Data = None, operations_per_value: float = 0) -> _core.Device:
        values = 0 if x is None else x.shape[0] * x.shape[1]
        device = _devices.choose(self.device, gpu_of(x), values * operations_per_value, self._threads())
        warn(device.warnings)
        return device

    def _threads(self) -> int:
        return 0

    def _map_operations(self, columns: int) -> float:
        """For each value that goes in."""
        return 2 * columns

    def _map(self, apply: Callable[[_core.Device, object, object], None], x: Data, columns: int) -> Data:
        out = empty_beside(x, columns)
        apply(self._device(x, self._map_operations(columns)), handle(x), handle(out))
        return out


class LinearEstimator(Estimator[Linear]):
    def inverse_transform(self, X: Data) -> Data:
        """Turns scores back into data, in its own units."""
        model = self._model
        return self._map(model.inverse_transform, self._array(X, min(model.n_components, 1)), model.columns)
