"""How well a reduction keeps each row's neighbours, and the size that keeps enough of them."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from lowdim import _core
from lowdim._arrays import Data, Floats, gpu_of, handle
from lowdim._attributes import component_count
from lowdim._base import Estimator, Model
from lowdim._errors import Kinds, RandomState, check_kind, seed_of, warn
from lowdim._linear import LinearEstimator
from lowdim._rows import Rows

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
    is_ours = isinstance(model, Estimator)
    if not is_ours and hasattr(model, "fit"):
        raise TypeError(f"a {type(model).__name__} is no estimator of lowdim's: give the scores of its transform")
    fitted = model._model if is_ours else None
    with (model if is_ours else LinearEstimator())._given(X, reset=not is_ours) as rows:
        where = _core.choose_device(device, options.operations(handle(rows.x)), gpu_of(rows.x))
        if fitted is not None:
            return NeighborScore(*_core.score_model(where, handle(rows.x), options, fitted))
        return NeighborScore(*_core.score_array(where, handle(rows.x), options, handle(Rows(model).convert())))


class SizedByRecall(LinearEstimator[Model]):
    """An estimator whose `recall` can take the place of `n_components`."""

    n_components: Any
    recall: float | None
    metric: MetricName

    _kinds: ClassVar[Mapping[str, Kinds]] = {"recall": (Real, None), "metric": (*_core.Metric.__members__,)}

    n_components_ = component_count()

    @property
    def recall_curve_(self) -> list[SizeRecall]:
        """The sizes that `recall` tried."""
        return [SizeRecall(*entry) for entry in self._size_choice[1]]

    def _chosen_size(self, x: Data, fit: Any, seed: int, weights: Floats | None = None) -> int:
        if self.n_components != self._default("n_components"):
            raise ValueError("recall chooses n_components, so give only one of them")
        options = _core.ScoreOptions(10, _core.Metric[self.metric], None, seed)
        device = self._device(x, options.operations(handle(x)))
        self._size_choice, warnings = _core.choose_size(
            device, handle(x), fit, float(self.recall or 0), options, weights
        )
        warn(warnings)
        return int(self._size_choice[0][0])

    def _forget(self) -> None:
        super()._forget()
        self.__dict__.pop("_size_choice", None)
