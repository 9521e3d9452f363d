"""Fitted attributes that can be assigned to and written into, though the model behind them is immutable."""

import json
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from lowdim import _core

Value = TypeVar("Value")
Reals: TypeAlias = NDArray[np.floating[Any]]


def field(model: _core.Model, name: str) -> Any:
    return json.loads(model.field(name))


class _Loan:
    """A writable copy of an array, and the bytes that it had when it was last looked at."""

    def __init__(self, array: Reals) -> None:
        self._shape, self._dtype = array.shape, array.dtype
        self._seen = array.tobytes()
        self._bytes = bytearray(self._seen)
        self._borrowed: Callable[[], Reals | None] = lambda: None

    def lend(self) -> Reals:
        if (flat := self._borrowed()) is None:
            flat = np.frombuffer(self._bytes, self._dtype)  # which every view of it keeps alive
            self._borrowed = weakref.ref(flat)
        return flat.reshape(self._shape)

    def is_out(self) -> bool:
        return self._borrowed() is not None

    def changed(self) -> Reals | None:
        if self._bytes == self._seen:
            return None
        self._seen = bytes(self._bytes)
        return np.frombuffer(self._seen, self._dtype).reshape(self._shape)


class Editable:
    """Both mappings are replaced and never changed, so copies of an estimator may share them."""

    _assigned: Mapping[str, Any] = {}
    _lent: Mapping[str, _Loan] = {}
    _precision: type[np.floating[Any]] = np.float64  # of the fit's rows, and so of the attributes

    def _edits(self) -> Mapping[str, Any]:
        """What has been assigned or written into. The loan of an array that nobody holds any more ends here."""
        for name, loan in self._lent.items():
            is_out = loan.is_out()
            if (array := loan.changed()) is not None:
                self._assigned = {**self._assigned, name: array}
            if not is_out:
                self._end_loan(name)
        return self._assigned

    def _end_loan(self, name: str) -> None:
        self._lent = {other: loan for other, loan in self._lent.items() if other != name}

    def _drop_edits(self) -> None:
        for name in ("_assigned", "_lent"):
            self.__dict__.pop(name, None)


class Fitted(Generic[Value]):
    """An attribute that is read from the fitted model until it is assigned to.

    `source` is the name of one of the model's arrays, or a function of the estimator. An array that is too large to
    copy is not `lent`, and so is read-only.
    """

    def __init__(self, source: str | Callable[[Any], Any], doc: str | None = None, *, lent: bool = True) -> None:
        self.part = source if isinstance(source, str) else None
        self._source, self._is_lent, self.__doc__ = source, lent, doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, estimator: Any, owner: object = None) -> Value:
        if estimator is None:
            return cast(Value, self)
        if loan := estimator._lent.get(self._name):
            return cast(Value, loan.lend())
        value = estimator._assigned[self._name] if self._name in estimator._assigned else self.original(estimator)
        if isinstance(value, np.ndarray) and self._is_lent:
            estimator._lent = {**estimator._lent, self._name: (loan := _Loan(value))}
            return cast(Value, loan.lend())
        if isinstance(value, np.ndarray):
            value.flags.writeable = False
        return cast(Value, value)

    def __set__(self, estimator: Any, value: Any) -> None:
        if np.ndim(value) > 0 and not hasattr(value, "toarray"):
            value = np.array(value)
            value = value if value.dtype.kind in "iuf" else value.astype(np.float64)
        estimator._end_loan(self._name)
        estimator._assigned = {**estimator._assigned, self._name: value}

    def original(self, estimator: Any) -> Any:
        value = estimator._unedited.array(self._source) if isinstance(self._source, str) else self._source(estimator)
        is_real = getattr(value, "dtype", None) == np.float64
        return value.astype(estimator._precision, copy=False) if is_real else value


Array: TypeAlias = Fitted[Reals]


def number(name: str) -> Fitted[Any]:
    """One of the model's fields."""
    return Fitted(lambda estimator: field(estimator._unedited, name))


def component_count() -> Fitted[int]:
    return Fitted(lambda estimator: estimator._unedited.n_components)
