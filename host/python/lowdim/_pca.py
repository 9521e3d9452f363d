import os
import threading
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from lowdim import _core
from lowdim._arrays import Data, Floats, empty_beside, gpu_of, handle
from lowdim._base import (
    FLAG,
    Array,
    Fitted,
    LinearEstimator,
    RandomState,
    WeightedEstimator,
    pointing_to_gaps,
    seed_of,
    warn,
)
from lowdim._score import MetricName, SizedByRecall

Count: TypeAlias = int | float | Literal["auto", "mle"] | None
Options: TypeAlias = tuple[int | float | str | None, bool, bool]

_starting = threading.Lock()  # or two threads' first batches would each start an accumulator
os.register_at_fork(after_in_child=lambda: globals().update(_starting=threading.Lock()))  # its holder is not there


class Outliers(NamedTuple):
    t2: Floats  # Hotelling's T²: how far each row lies along the components
    q: Floats  # its squared distance from them, in scaled units
    t2_limit: float
    q_limit: float

    @property
    def outside(self) -> NDArray[np.bool_]:
        """Whether each row exceeds either limit."""
        return (self.t2 > self.t2_limit) | (self.q > self.q_limit)


class OutlierCauses(NamedTuple):
    """Each column's part in each row's T² and Q, to which they sum."""

    t2: Floats
    q: Floats


class RowShares(NamedTuple):
    contributions: Floats  # the share of each component that one such row has
    cos2: Floats  # each component's share of the row's squared distance from the mean


def _column_share(place: int, doc: str) -> Any:
    return property(lambda self: self._model.column_shares()[place], doc=doc)


class _Components(ClassNamePrefixFeaturesOutMixin, LinearEstimator[_core.Pca]):
    n_components: Count

    _kinds = {"n_components": (Real, "auto", "mle", None), "copy": FLAG, "whiten": FLAG, "standardize": FLAG}

    components_ = Array("components")
    explained_variance_ = Array("explained_variance")
    explained_variance_ratio_ = Array("explained_variance_ratio")
    singular_values_ = Array("singular_values")
    mean_ = Array("mean")
    scale_ = Array("scale", "What the centred columns are divided by, which is 1 without `standardize`.")

    @property
    def n_components_(self) -> int:
        return self._model.n_components

    noise_variance_ = Fitted[float]("noise_variance", is_field=True)

    loadings_: Floats = _column_share(0, "The components times their scores' deviations.")
    correlations_: Floats = _column_share(1, "Of each score with each column.")
    contributions_: Floats = _column_share(2, "Each column's share of each component.")
    cos2_: Floats = _column_share(3, "Each component's share of each column's variance.")

    def fill(self, X: Data) -> Data:
        """A copy of X with each NaN at its expected value, given the cells that its row has."""
        model, device, x = self._given(X)
        filled = empty_beside(x, x.shape[1])
        model.fill(device, handle(x), handle(filled))
        return filled

    def row_shares(self, X: Data) -> RowShares:
        """For each row and component, on the host."""
        model, device, x = self._given(X)
        return RowShares(*model.row_shares(device, handle(x)))

    def outliers(self, X: Data, *, confidence: float = 0.99, fitted: bool = False) -> Outliers:
        """Each row's T² and Q, with the limits for new rows, or for those that were `fitted`."""
        model, device, x = self._given(X)
        t2, q, t2_limit, q_limit = model.outliers(device, handle(x), confidence, fitted)
        if q_limit is None:
            raise ValueError("this fit did not measure what the limit of Q needs: fit a PCA with limits=True")
        return Outliers(t2, q, t2_limit, q_limit)

    def outlier_causes(self, X: Data) -> OutlierCauses:
        """The columns that put each row where it is."""
        model, device, x = self._given(X)
        return OutlierCauses(*model.outlier_causes(device, handle(x)))

    def _given(self, X: Data) -> tuple[_core.Pca, _core.Device, Data]:
        """The model, and a device for some sweeps of these rows."""
        model, x = self._model, self._rows(X, reset=False)
        return model, self._device(x, 3 * model.operations(x.shape[0], False)), x

    def get_covariance(self) -> Floats:
        """That of probabilistic PCA."""
        return self._model.covariance(self._device())

    def get_precision(self) -> Floats:
        """The inverse of `get_covariance`."""
        return self._model.precision(self._device())

    def _keep(self) -> int | float | str | None:
        count = self.n_components
        if isinstance(count, Real) and not isinstance(count, Integral) and not 0 < float(count) <= 1:
            raise ValueError(f"n_components is {count}, but must be an integer, or a share above 0 and at most 1")
        return int(count) if isinstance(count, Integral) else float(count) if isinstance(count, Real) else count


class PCA(_Components, SizedByRecall[_core.Pca], WeightedEstimator[_core.Pca]):
    """Principal component analysis.

    The parameters are scikit-learn's, but `tol` is the residual that the "randomized" solver iterates to, with 0 for
    the default, and "arpack" is "auto". `standardize` z-scales the columns in the same pass. `device` is "auto", "cpu",
    "cuda" or "cuda:N". An `n_components` of "auto" z-scales, and keeps what stands out of the noise, as `analyze`
    finds it.

    With `missing="fit"`, NaN is a gap: the fit, and each transform, uses the cells that are there. `min_cells` leaves
    rows with fewer out of the fit. `rotate="varimax"` turns the components so that each has few large loadings.
    `limits=True` makes sure that `outliers` has its limits, which costs a large fit three sweeps more.

    `recall` keeps the fewest components with which held-out rows keep that share of their 10 nearest by `metric`, and
    `recall_curve_` then has the sizes that were tried.
    """

    _kinds = {
        **_Components._kinds,
        **SizedByRecall._kinds,
        "svd_solver": (*_core.PcaSolver.__members__, "arpack"),
        "tol": (Real,),
        "missing": ("error", "fit"),
        "min_cells": (Integral, None),
        "rotate": ("varimax", None),
        "limits": FLAG,
    }
    _lacking = dict.fromkeys(
        ["iterated_power", "n_oversamples", "power_iteration_normalizer"], "its randomized solver iterates to `tol`"
    )

    def __init__(
        self,
        n_components: Count = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: Literal["auto", "full", "covariance_eigh", "arpack", "randomized"] = "auto",
        tol: float = 0.0,
        iterated_power: Literal["auto"] = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: Literal["auto"] = "auto",
        random_state: RandomState = None,
        standardize: bool = False,
        missing: Literal["error", "fit"] = "error",
        min_cells: int | None = None,
        rotate: Literal["varimax"] | None = None,
        limits: bool = False,
        recall: float | None = None,
        metric: MetricName = "euclidean",
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.standardize = standardize
        self.missing = missing
        self.min_cells = min_cells
        self.rotate = rotate
        self.limits = limits
        self.recall = recall
        self.metric = metric
        self.device = device

    n_samples_ = Fitted[int]("rows", is_field=True)

    def score_samples(self, X: Data) -> Floats:
        """Each row's log-likelihood under probabilistic PCA, on the host."""
        model, device, x = self._given(X)
        return model.log_likelihood(device, handle(x))

    def score(self, X: Data, y: object = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "fit"
        return tags

    def _options(self, seed: int, size: int | None = None) -> _core.PcaOptions:
        return _core.PcaOptions(
            size or self._keep(),
            bool(self.standardize),
            bool(self.whiten),
            _core.PcaSolver["auto" if self.svd_solver == "arpack" else self.svd_solver],
            seed,
            float(self.tol) or None,
            self.missing == "fit",
            None if self.min_cells is None else int(self.min_cells),
            self.rotate == "varimax",
            bool(self.limits),
        )

    def _fit_operations(self, x: Data) -> float:
        return self._options(0).operations(handle(x))

    def _fit(self, x: Data, weights: Floats | None = None) -> _core.Pca:
        seed = seed_of(self.random_state or 0)  # it decides the start of an iteration, and the held-out rows
        size = None if self.recall is None else self._chosen_size(x, self._options(seed), seed, weights)
        with pointing_to_gaps(self.missing):
            return _core.fit_pca(*self._arguments(x, self._options(seed, size)), weights)


class IncrementalPCA(_Components):
    """PCA of rows that come in batches. It equals `PCA` of all of them, to rounding, whatever the batches were.

    The parameters are scikit-learn's, with `standardize` and `device` as for `PCA`. `partial_fit` only adds to the
    moments, and the components are computed when they are next needed.
    """

    _kinds = {**_Components._kinds, "batch_size": (Integral, None)}

    def __init__(
        self,
        n_components: Count = None,
        *,
        whiten: bool = False,
        copy: bool = True,
        batch_size: int | None = None,
        standardize: bool = False,
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.copy = copy
        self.batch_size = batch_size
        self.standardize = standardize
        self.device = device

    def partial_fit(self, X: Data, y: object = None) -> Self:
        """Adds any number of rows. If it raises, none of them was added."""
        self._check_parameters()
        with _starting:
            first = not self.__sklearn_is_fitted__()
            x = self._rows(X, reset=first)
            sums = self._start(x) if first else self._sums_for(x)
            if first:
                sums.add(handle(x), 0)
                self._sums: _core.Accumulator = sums
                return self
        sums.add(handle(x), 0)
        return self

    def truncated(self, n_components: int) -> Self:
        """A copy that keeps fewer components. It can take more rows."""
        shorter = super().truncated(n_components)
        shorter._sums = shorter._resumed(self._sums.to_bytes(), _core.choose_device("cpu"), shorter._options())
        return shorter

    @property
    def n_samples_seen_(self) -> int:
        return self._sums.rows()

    @property
    def var_(self) -> Floats:
        return self._model.array("deviation") ** 2

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_sums")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("_fitted", None)
        return state | ({"_sums": self._sums.to_bytes()} if "_sums" in state else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_sums" in state:
            self._sums = self._resumed(state["_sums"], _core.choose_device("cpu"), self._setup[1])

    def _current_model(self) -> _core.Pca:
        if self._sums.is_solved():
            return self._sums.model()
        try:
            model = self._sums.model()
        except ValueError as error:
            raise NotFittedError(f"the {self._sums.rows()} rows so far give no model: {error}") from None
        warn(model.warnings)
        return model

    def _forget(self) -> None:
        super()._forget()
        self.__dict__.pop("_sums", None)

    def _options(self) -> Options:
        return self._keep(), bool(self.standardize), bool(self.whiten)

    def _resumed(self, moments: bytes | None, device: _core.Device, options: Options) -> _core.Accumulator:
        sums = _core.Accumulator(device, _core.PcaOptions(*options))
        if moments is not None:
            sums.merge_bytes(moments)
        self._setup: tuple[str, Options] = device.id, options
        return sums

    def _start(self, x: Data) -> _core.Accumulator:
        if isinstance(self.n_components, Integral) and int(self.n_components) > x.shape[1]:
            raise ValueError(f"n_components is {self.n_components}, but the data has only {x.shape[1]} columns")
        operations = _core.PcaOptions(None, False, False).operations(handle(x))
        return self._resumed(None, self._device(x, operations, unshared=True), self._options())

    def _sums_for(self, x: Data) -> _core.Accumulator:
        """The moments move if the parameters have changed, or the rows need another device."""
        device_id, options = self._setup
        wanted = device_id if self.device == "auto" and gpu_of(x) is None else self._device(x).id
        if (wanted, self._options()) == (device_id, options):
            return self._sums
        self._sums = self._resumed(self._sums.to_bytes(), self._device(x, unshared=True), self._options())
        return self._sums

    def _fit(self, x: Data) -> _core.Pca:
        self.batch_size_: int = x.shape[0] if self.batch_size is None else self.batch_size
        if self.batch_size_ < 1:
            raise ValueError(f"batch_size is {self.batch_size}, but must be at least 1")
        sums = self._start(x)
        for first in range(0, x.shape[0], self.batch_size_):
            sums.add(handle(x if self.batch_size is None else x[first : first + self.batch_size_]), first)
        model = sums.model()
        self._sums = sums
        return model
