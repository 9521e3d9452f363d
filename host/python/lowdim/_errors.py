"""Warnings, and the checks of parameters."""

import numbers
import sys
import traceback
import warnings
from collections.abc import Iterable
from itertools import takewhile
from typing import TypeAlias

import numpy as np
from sklearn.utils import check_random_state

from lowdim import _core
from lowdim._arrays import Data

RandomState: TypeAlias = int | np.random.RandomState | None
Kinds: TypeAlias = tuple[object, ...]

FLAG: Kinds = (bool, np.bool_)


class LowdimWarning(UserWarning):
    """Something about the data or the fit that may make the result other than expected."""


def warn(messages: Iterable[str], kind: type[LowdimWarning] = LowdimWarning) -> None:
    for message in messages:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
        ours = takewhile(lambda name: name.startswith(("lowdim.", "sklearn.", "contextlib")), modules)
        warnings.warn(_core.in_python_terms(message), kind, stacklevel=1 + len(list(ours)))


def is_about_nan(error: ValueError) -> bool:
    """Or about an infinite value, which the library's sweeps do not tell from NaN."""
    return str(error).endswith("is NaN or infinite")


def refuse_infinite(values: Data, first_row: int = 0) -> None:
    """As the library would, for a block that may have gaps."""
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise cell_error(first_row + row, column, "is infinite")


def data_error(message: str, row: int | None, column: int) -> ValueError:
    """With the attributes that the library's errors have."""
    error = ValueError(message)
    vars(error).update(argument=None, row=row, column=column)
    return error


def cell_error(row: int, column: int, problem: str) -> ValueError:
    return data_error(f"row {row + 1}, column {column + 1} (counting from 1) {problem}", int(row), int(column))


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
