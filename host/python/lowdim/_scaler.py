from sklearn.base import OneToOneFeatureMixin

from lowdim import _core
from lowdim._arrays import Data, Floats, handle
from lowdim._base import FLAG, Array, LinearEstimator


class StandardScaler(OneToOneFeatureMixin, LinearEstimator[_core.ZScale]):
    """Gives every column mean 0 and variance 1. A constant column becomes exactly 0.

    The parameters are scikit-learn's, and `device` is "auto", "cpu", "cuda" or "cuda:N".
    """

    _kinds = {"copy": FLAG}
    _lacking = dict.fromkeys(["with_mean", "with_std"], "it always centres and scales")

    def __init__(
        self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True, device: str = "auto"
    ) -> None:
        self.copy = copy
        self.with_mean = with_mean
        self.with_std = with_std
        self.device = device

    mean_ = Array("mean")
    scale_ = Array("scale")

    @property
    def var_(self) -> Floats:
        return self._model.array("deviation") ** 2

    def _fit(self, x: Data) -> _core.ZScale:
        model = _core.fit_zscale(self._device(x), handle(x))
        self.n_samples_seen_: int = x.shape[0]
        return model
