from numbers import Integral, Real
from typing import Literal

from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lowdim import _core
from lowdim._arrays import Data, handle
from lowdim._attributes import Array
from lowdim._errors import RandomState, seed_of
from lowdim._gaps import MISSING, Missing
from lowdim._score import MetricName, SizedByRecall


class TruncatedSVD(ClassNamePrefixFeaturesOutMixin, SizedByRecall[_core.TruncatedSvd]):
    """The leading singular vectors of dense or sparse rows, which are not centred: latent semantic analysis.

    The parameters are scikit-learn's, with `missing`, `recall`, `metric` and `device` as for `PCA`. Every fit
    converges, so `algorithm`, `n_iter`, `n_oversamples` and `power_iteration_normalizer` change nothing. `tol` is the
    residual to iterate to, with 0 for the default.
    """

    _kinds = {
        **SizedByRecall._kinds,
        "n_components": (Integral,),
        "algorithm": ("arpack", "randomized"),
        "n_iter": (Integral,),
        "n_oversamples": (Integral,),
        "power_iteration_normalizer": ("auto", "QR", "LU", "none"),
        "tol": (Real,),
        "missing": MISSING,
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: Literal["arpack", "randomized"] = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: Literal["auto", "QR", "LU", "none"] = "auto",
        random_state: RandomState = None,
        tol: float = 0.0,
        recall: float | None = None,
        metric: MetricName = "euclidean",
        missing: Missing = "error",
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol
        self.recall = recall
        self.metric = metric
        self.missing = missing
        self.device = device

    components_ = Array("components")
    explained_variance_ = Array("explained_variance")
    explained_variance_ratio_ = Array("explained_variance_ratio")
    singular_values_ = Array("singular_values")

    def _options(self, seed: int, size: int | None = None) -> _core.SvdOptions:
        return _core.SvdOptions(size or int(self.n_components), _core.PcaSolver.auto, seed, float(self.tol) or None)

    def _fit_operations(self, x: Data) -> float:
        return self._options(0).operations(handle(x))

    def _fit(self, x: Data) -> _core.TruncatedSvd:
        seed = seed_of(self.random_state or 0)
        size = None if self.recall is None else self._chosen_size(x, self._options(seed), seed)
        return _core.fit_svd(*self._arguments(x, self._options(seed, size)))
