from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from lowdim import _core
from lowdim._arrays import Data, Floats, csr_like, handle, score_type
from lowdim._base import Component
from lowdim._errors import FLAG, warn


def _read_only(values: Any) -> NDArray[Any]:
    array = np.array(values)
    array.flags.writeable = False
    return array


class Steps(OneToOneFeatureMixin, TransformerMixin, Component):
    """What counts go through before a method sees them, in this order. The result is sparse, and on the host.

    `normalize` scales each row to that total, and `log1p` takes ln(1 + x). `top_variable` keeps so many columns, which
    vary most for their mean, and any that tie with the last. `tfidf` weighs each column by its rarity, and scales each
    row to length 1.
    """

    _kinds = {"normalize": (Real, None), "log1p": FLAG, "top_variable": (Integral, None), "tfidf": FLAG}

    def __init__(
        self,
        *,
        normalize: float | None = None,
        log1p: bool = False,
        top_variable: int | None = None,
        tfidf: bool = False,
        device: str = "auto",
    ) -> None:
        self.normalize = normalize
        self.log1p = log1p
        self.top_variable = top_variable
        self.tfidf = tfidf
        self.device = device

    @property
    def kept_columns_(self) -> NDArray[np.intp]:
        return _read_only(self._steps.kept or range(self.n_features_in_))

    @property
    def idf_(self) -> Floats:
        """It is empty without `tfidf`."""
        return _read_only(self._steps.idf)

    def fit(self, X: Data, y: object = None) -> Self:
        """Finds the columns and the weights. `y` is ignored."""
        self.__dict__.pop("_steps", None)
        with self._given(X, reset=True) as rows:
            self._fit(rows.x)
        return self

    def fit_transform(self, X: Data, y: object = None) -> Data:
        self.__dict__.pop("_steps", None)
        with self._given(X, reset=True) as rows:
            self._fit(rows.x)
            return self._apply(rows.x)

    def transform(self, X: Data) -> Data:
        check_is_fitted(self)
        with self._given(X) as rows:
            return self._apply(rows.x)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_steps")

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return super().get_feature_names_out(input_features)[self.kept_columns_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _fit(self, x: Data) -> None:
        total = None if self.normalize is None else float(self.normalize)
        count = None if self.top_variable is None else int(self.top_variable)
        self._steps = _core.fit_steps(self._device(x), handle(x), total, bool(self.log1p), count, bool(self.tfidf))
        warn(self._steps.warnings)

    def _apply(self, x: Data) -> Data:
        arrays = self._steps.apply(self._device(x), handle(x))
        return csr_like(x)(arrays, shape=(x.shape[0], len(self.kept_columns_)), dtype=score_type(x))
