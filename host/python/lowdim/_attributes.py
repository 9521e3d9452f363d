"""Fitted attributes that can be assigned to and written into, though the model behind them is immutable."""

import json
import os
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from lowdim import _core

Value = TypeVar("Value")
Reals: TypeAlias = NDArray[np.floating[Any]]

_lending = threading.Lock()  # or one thread could end a loan that another has just renewed
os.register_at_fork(before=_lending.acquire, after_in_parent=_lending.release, after_in_child=_lending.release)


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
        with _lending:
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
        name = self._name
        with _lending:
            if loan := estimator._lent.get(name):
                return cast(Value, loan.lend())
            is_assigned = name in estimator._assigned
        value = estimator._assigned[name] if is_assigned else self.original(estimator)
        if not isinstance(value, np.ndarray):
            return cast(Value, value)
        if not self._is_lent:
            value.flags.writeable = False
            return cast(Value, value)
        with _lending:
            loan = estimator._lent.get(name) or _Loan(estimator._assigned.get(name, value))
            estimator._lent = {**estimator._lent, name: loan}
            return cast(Value, loan.lend())

    def __set__(self, estimator: Any, value: Any) -> None:
        if issparse(value):
            value = value.tocsr(copy=True)
            value.data.flags.writeable = False
        elif np.ndim(value) > 0:
            value = np.array(value)
            value = value if value.dtype.kind in "iuf" else value.astype(np.float64)
        with _lending:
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
