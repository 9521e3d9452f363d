from numbers import Integral, Real
from typing import ClassVar, Literal, cast

import numpy as np

from lowdim import _core
from lowdim._arrays import Data, Floats, handle
from lowdim._attributes import number
from lowdim._components import Components, Count
from lowdim._errors import FLAG, RandomState, seed_of
from lowdim._gaps import MISSING, Missing
from lowdim._linear import WeightedEstimator
from lowdim._score import MetricName, SizedByRecall


class PCA(Components, SizedByRecall[_core.Pca], WeightedEstimator[_core.Pca]):
    """Principal component analysis.

    The parameters are scikit-learn's. Every solver converges, so "arpack" is "auto", and `iterated_power`,
    `n_oversamples` and `power_iteration_normalizer` change nothing. `tol` is the residual that "randomized" iterates
    to, with 0 for the default. `standardize` z-scales the columns in the same pass. `device` is "auto", "cpu", "cuda"
    or "cuda:N". An `n_components` of "auto" z-scales, and keeps what stands out of the noise, as `analyze` finds it.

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
