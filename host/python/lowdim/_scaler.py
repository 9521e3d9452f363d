import sys
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import Tags

from lowdim import _core
from lowdim._arrays import Data, Floats, Sparse, gpu_of, handle, score_type
from lowdim._base import FLAG, Array, WeightedEstimator


class StandardScaler(OneToOneFeatureMixin, WeightedEstimator[_core.ZScale]):
    """Gives every column mean 0 and variance 1. A constant column becomes exactly 0.

    With `with_mean=False` it only scales, and sparse rows stay sparse.

    The parameters are scikit-learn's, and `device` is "auto", "cpu", "cuda" or "cuda:N".
    """

    _kinds = {"copy": FLAG, "with_mean": FLAG}
    _lacking = {"with_std": "it always scales"}

    def __init__(
        self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True, device: str = "auto"
    ) -> None:
        self.copy = copy
        self.with_mean = with_mean
        self.with_std = with_std
        self.device = device

    scale_ = Array("scale")

    @property
    def mean_(self) -> Floats:
        return self._model.array("mean" if self._model.centred else "data_mean")

    @property
    def var_(self) -> Floats:
        return self._model.array("deviation") ** 2

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Those of the input, less any that the steps of a loaded model leave out."""
        names = super().get_feature_names_out(input_features)
        return names[kept] if (kept := self._model.kept_columns) else names

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self.with_mean
        return tags

    def _sparse(self, X: Data, fewest: int = 1) -> Data:
        if self.with_mean:
            raise ValueError("centring would make the sparse rows dense: set with_mean=False")
        return super()._sparse(X, fewest)

    def _map(self, model: _core.ZScale, x: Data, *, inverse: bool = False, device: _core.Device | None = None) -> Data:
        if not isinstance(x, Sparse) or model.centred:
            return super()._map(model, x, inverse=inverse, device=device)
        beside = np.asarray if gpu_of(x) is None else sys.modules["cupy"].asarray
        rows = x.matrix.tocsr()
        if inverse:
            if x.shape[1] != model.n_components:
                raise ValueError(f"the input has {x.shape[1]} columns, but the model takes {model.n_components}")
            arrays: Any = rows.data * beside(self.scale_)[rows.indices], rows.indices.copy(), rows.indptr.copy()
        else:
            arrays = tuple(map(beside, model.transform_sparse(self._device(x), handle(x))))
        return type(rows)(arrays, shape=(x.shape[0], model.n_components), dtype=score_type(x)).asformat(x.matrix.format)

    def _fit(self, x: Data, weights: Floats | None = None) -> _core.ZScale:
        model = _core.fit_zscale(self._device(x), handle(x), bool(self.with_mean), weights)
        self.n_samples_seen_: float = x.shape[0] if weights is None else float(weights.sum())
        return model
