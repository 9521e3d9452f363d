"""Pickles name this module, so both classes stay in it."""

import os
import threading
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, TypeAlias, cast

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.metadata_routing import UNUSED

from lowdim import _core
from lowdim._arrays import Data, Floats, gpu_of, handle, score_type
from lowdim._attributes import Array, Fitted, number
from lowdim._components import Components, Count
from lowdim._errors import FLAG, RandomState, seed_of, warn
from lowdim._gaps import MISSING, Missing
from lowdim._linear import WeightedEstimator
from lowdim._score import MetricName, SizedByRecall

Options: TypeAlias = tuple[int | float | str | None, bool, bool]

_starting = threading.Lock()  # or two threads' first batches would each start an accumulator
os.register_at_fork(after_in_child=lambda: globals().update(_starting=threading.Lock()))  # its holder is not there


class PCA(Components, SizedByRecall[_core.Pca], WeightedEstimator[_core.Pca]):
    """Principal component analysis.

    The parameters are scikit-learn's. Every solver converges, so "arpack" is "auto", and `iterated_power` and
    `power_iteration_normalizer` change nothing. An `n_oversamples` that spans the data makes "randomized" exact. `tol`
    is the residual that "randomized" iterates to, with 0 for the default. `standardize` z-scales the columns in the
    same pass. `device` is "auto", "cpu", "cuda" or "cuda:N". An `n_components` of "auto" z-scales, and keeps what
    stands out of the noise, as `analyze` finds it.

    `missing` says what becomes of NaN. With "drop" its row is left out, and scores NaN. With "mean" it takes its
    column's mean. With "fit" it is a gap: the fit, and each transform, uses the cells that are there. `min_cells`
    leaves rows with fewer out of the fit. `rotate="varimax"` turns the components so that each has few large loadings.
    `limits=True` makes sure that `outliers` has its limits, which costs a large fit three sweeps more.

    `recall` keeps the fewest components with which held-out rows keep that share of their 10 nearest by `metric`, and
    `recall_curve_` then has the sizes that were tried.
    """

    __metadata_request__fit: ClassVar = {"sample_weight": False}  # scikit-learn's takes none, so routing need not ask
    _kinds = {
        **Components._kinds,
        **SizedByRecall._kinds,
        "svd_solver": (*_core.PcaSolver.__members__, "arpack"),
        "tol": (Real,),
        "iterated_power": (Integral, "auto"),
        "n_oversamples": (Integral,),
        "power_iteration_normalizer": ("auto", "QR", "LU", "none"),
        "missing": (*MISSING, "fit"),
        "min_cells": (Integral, None),
        "rotate": ("varimax", None),
        "limits": FLAG,
    }

    def __init__(
        self,
        n_components: Count = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: Literal["auto", "full", "covariance_eigh", "arpack", "randomized"] = "auto",
        tol: float = 0.0,
        iterated_power: int | Literal["auto"] = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: Literal["auto", "QR", "LU", "none"] = "auto",
        random_state: RandomState = None,
        standardize: bool = False,
        missing: Missing | Literal["fit"] = "error",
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

    n_samples_ = number("rows")

    def score_samples(self, X: Data) -> Floats:
        """Each row's log-likelihood under probabilistic PCA, on the host."""
        densities: Floats = self._for_each_row(X, self._pca.log_likelihood)[0]
        return densities

    def score(self, X: Data, y: object = None) -> float:
        """The mean of `score_samples`, over the rows that are not dropped."""
        return float(np.nanmean(self.score_samples(X)))

    def _options(self, x: Data, seed: int, size: int | None = None) -> _core.PcaOptions:
        keep = size or self._keep()
        if keep is None and self.svd_solver == "arpack":
            keep = min(x.shape) - 1
        # A sketch that is as wide as the data is exact.
        spans_all = keep is None or (isinstance(keep, int) and keep + self.n_oversamples >= min(x.shape))
        is_auto = self.svd_solver == "arpack" or (self.svd_solver == "randomized" and spans_all)
        return _core.PcaOptions(
            1 if keep == 0 else keep,
            bool(self.standardize),
            bool(self.whiten),
            _core.PcaSolver["auto" if is_auto else self.svd_solver],
            seed,
            float(self.tol) or None,
            self.missing == "fit",
            None if self.min_cells is None else int(self.min_cells),
            self.rotate == "varimax",
            bool(self.limits),
        )

    def _fit_operations(self, x: Data) -> float:
        return self._options(x, 0).operations(handle(x))

    def _fit(self, x: Data, weights: Floats | None = None) -> _core.Pca:
        seed = seed_of(self.random_state or 0)  # it decides the start of an iteration, and the held-out rows
        size = None if self.recall is None else self._chosen_size(x, self._options(x, seed), seed, weights)
        model = _core.fit_pca(*self._arguments(x, self._options(x, seed, size)), weights)
        return cast(_core.Pca, model.truncated(0)) if self.n_components == 0 else model


class IncrementalPCA(Components):
    """PCA of rows that come in batches. It equals `PCA` of all of them, to rounding, whatever the batches were.

    The parameters are scikit-learn's, with `standardize` and `device` as for `PCA`. `partial_fit` only adds to the
    moments, and the components are computed when they are next needed.
    """

    __metadata_request__partial_fit: ClassVar = {"check_input": UNUSED}
    _composes = True
    _kinds = {**Components._kinds, "batch_size": (Integral, None)}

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

    n_samples_seen_ = Fitted[int](lambda self: self._sums.rows())
    var_ = Array(lambda self: self._unedited.array("deviation") ** 2)

    def partial_fit(self, X: Data, y: object = None, check_input: bool = True) -> Self:
        """Adds any number of rows, which are always checked. If it raises, none of them was added."""
        self._check_parameters()
        self._refuse_edits()
        with _starting:
            if not self._has_fit():
                with self._given(X, reset=True) as rows:
                    sums = self._start(rows.x)
                    sums.add(handle(rows.x), 0)
                self._sums: _core.Accumulator = sums
                self._precision = score_type(rows.x)
                return self
        with self._given(X) as rows:
            with _starting:
                sums = self._sums_for(rows.x)
            sums.add(handle(rows.x), 0)
        return self

    def after(self, steps: Any) -> Self:
        raise TypeError("an IncrementalPCA can take more rows, and so no steps: save it, and load it as a PCA")

    def truncated(self, n_components: int) -> Self:
        """A copy that keeps fewer components. It can take more rows."""
        self._refuse_edits()
        shorter = super().truncated(n_components)
        shorter._sums = shorter._resumed(self._sums.to_bytes(), _core.choose_device("cpu"), shorter._options())
        return shorter

    def _refuse_edits(self) -> None:
        """The moments, from which the next model comes, know nothing of them."""
        for name, value in self._edits().items():
            if not self._has_fit() or not np.array_equal(value, getattr(type(self), name).original(self)):
                raise ValueError(f"{name} has been changed, and partial_fit cannot go on from that: call fit")
        self._drop_edits()

    def _has_fit(self) -> bool:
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
