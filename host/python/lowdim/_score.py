"""How well a reduction keeps each row's neighbours, and the size that keeps enough of them."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from lowdim import _core
from lowdim._arrays import Data, Floats, Sparse, gpu_of, handle, is_sparse
from lowdim._base import Estimator, Kinds, LinearEstimator, Model, RandomState, check_kind, seed_of, warn

MetricName: TypeAlias = Literal["euclidean", "cosine", "dot"]


class NeighborScore(NamedTuple):
    """With 99% confidence, each value over all the rows is within its error of that over the sample."""

    recall: float
    recall_error: float
    trustworthiness: float
    trustworthiness_error: float
    n_neighbors: int
    sample: int
    metric: str


class SizeRecall(NamedTuple):
    n_components: int
    recall: float
    error: float


def score_neighbors(
    model: Estimator[Any] | Data,
    X: Data,
    *,
    n_neighbors: int = 10,
    metric: MetricName | None = None,
    sample: int | None = None,
    random_state: RandomState = None,
    device: str = "auto",
) -> NeighborScore:
    """The recall of the nearest neighbours and the trustworthiness, for a sample of X's rows among all of them.

    `model` is a fitted estimator of lowdim's, or an array of X's scores from anywhere. `metric` is that of X, and of a
    linear model's scores. An array and an embedding are Euclidean, as in scikit-learn's `trustworthiness`.
    """
    check_kind("n_neighbors", n_neighbors, (Integral,))
    check_kind("metric", metric, (*_core.Metric.__members__, None))
    check_kind("sample", sample, (Integral, None))
    options = _core.ScoreOptions(
        int(n_neighbors),
        None if metric is None else _core.Metric[metric],
        None if sample is None else int(sample),
        seed_of(random_state or 0),
    )
    if isinstance(model, Estimator):
        fitted, x = model._model, model._rows(X, reset=False)
    elif hasattr(model, "fit"):
        raise TypeError(f"a {type(model).__name__} is no estimator of lowdim's: give the scores of its transform")
    else:
        fitted, x = None, Sparse(LinearEstimator()._sparse(X)) if is_sparse(X) else Estimator._array(X)
    where = _core.choose_device(device, options.operations(handle(x)), gpu_of(x))
    if fitted is not None:
        return NeighborScore(*_core.score_model(where, handle(x), options, fitted))
    return NeighborScore(*_core.score_array(where, handle(x), options, handle(Estimator._array(model))))


class SizedByRecall(LinearEstimator[Model]):
    """An estimator whose `recall` can take the place of `n_components`."""

    n_components: Any
    recall: float | None
    metric: MetricName

    _kinds: ClassVar[Mapping[str, Kinds]] = {"recall": (Real, None), "metric": (*_core.Metric.__members__,)}

    @property
    def n_components_(self) -> int:
        return self._model.n_components

    def _chosen_size(self, x: Data, fit: Any, seed: int, weights: Floats | None = None) -> int:
        """It sets `recall_curve_`."""
        if self.n_components != self._default("n_components"):
            raise ValueError("recall chooses n_components, so give only one of them")
        options = _core.ScoreOptions(10, _core.Metric[self.metric], None, seed)
        device = self._device(x, options.operations(handle(x)))
        size, tried, warnings = _core.choose_size(device, handle(x), fit, float(self.recall or 0), options, weights)
        self.recall_curve_ = [SizeRecall(*entry) for entry in tried]
        warn(warnings)
        return int(size)

    def _forget(self) -> None:
        super()._forget()
        self.__dict__.pop("recall_curve_", None)
