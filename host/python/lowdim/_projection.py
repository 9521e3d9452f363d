from collections.abc import Mapping
from functools import partial
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse, vstack
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.exceptions import DataDimensionalityWarning

from lowdim import _core
from lowdim._arrays import Data, Floats, Sparse, csr_like, gpu_of, handle
from lowdim._attributes import Array, Fitted, component_count, field, number
from lowdim._errors import FLAG, LowdimWarning, RandomState, seed_of
from lowdim._gaps import MISSING, Missing
from lowdim._linear import LinearEstimator


class Distortion(NamedTuple):
    """Of squared distances, each by the share that it changed."""

    pairs: int
    median: float
    worst: float
    within_eps: float  # the share of the pairs


class _NoReductionWarning(LowdimWarning, DataDimensionalityWarning):
    pass


def johnson_lindenstrauss_min_dim(n_samples: ArrayLike, *, eps: ArrayLike = 0.1) -> int | NDArray[np.int64]:
    """The dimensions in which a random projection can keep every squared distance within a factor of 1 ± eps."""
    each = np.vectorize(lambda n, e: _core.johnson_lindenstrauss_min_dim(int(n), float(e)), otypes=[np.int64])
    counts: NDArray[np.int64] = each(n_samples, eps)
    return counts if counts.ndim else int(counts)


class _Projection(ClassNamePrefixFeaturesOutMixin, LinearEstimator[_core.RandomProjection]):
    n_components: int | Literal["auto"]
    eps: float
    compute_inverse_components: bool
    standardize: bool
    random_state: RandomState

    _kinds = {
        "n_components": (Integral, "auto"),
        "eps": (Real,),
        "compute_inverse_components": FLAG,
        "standardize": FLAG,
        "missing": MISSING,
    }
    _fewest_rows = 1
    _composes = True

    n_components_ = component_count()

    inverse_components_ = Array(lambda self: self._inverse(), "The pseudo-inverse of `components_`.", lent=False)

    def distortion(self, X: Data, *, pairs: int = 2000, random_state: RandomState = 0) -> Distortion:
        """How well it keeps the distances within a sample of X's rows."""
        if not isinstance(model := self._model, _core.RandomProjection):
            raise ValueError("only a matrix that the fit drew has an `eps` to be measured against")
        with self._given(X) as rows:
            return Distortion(*model.distortion(self._device(rows.x), handle(rows.x), pairs, seed_of(random_state)))

    def _inverse(self) -> Floats:
        model = self._unedited
        if not self.compute_inverse_components:
            raise AttributeError("inverse_components_ needs compute_inverse_components=True")
        rows: Floats = self._map(model, np.eye(model.n_components), inverse=True)
        return ((rows - model.array("mean")) / model.array("scale") if field(model, "standardize") else rows).T

    def _own_kind_with(self, edits: Mapping[str, Any]) -> _core.Model:
        if edits.keys() & {"components_", "inverse_components_"}:
            raise ValueError("a projection's model has only a seed")
        return self._unedited

    def _scaling(self) -> tuple[Data, Data]:
        scales = self._has_fit() and field(self._unedited, "standardize")
        return (self._unedited.array("mean"), self._unedited.array("scale")) if scales else (None, None)

    def _weights(self) -> tuple[Data, Data]:
        matrix = self.components_.toarray() if issparse(self.components_) else self.components_
        given = self._assigned.get("inverse_components_")
        return matrix, (np.linalg.pinv(matrix) if given is None else given).T

    def _warning_kind(self) -> type[LowdimWarning]:
        return _NoReductionWarning if self._model.n_components >= self._model.columns else LowdimWarning

    def _options(self, density: float | None) -> _core.ProjectionOptions:
        keep = None if self.n_components == "auto" else int(self.n_components)
        return _core.ProjectionOptions(
            keep, float(self.eps), density, bool(self.standardize), seed_of(self.random_state)
        )


class _DenseProjection(_Projection):
    def __init__(
        self,
        n_components: int | Literal["auto"] = "auto",
        *,
        eps: float = 0.1,
        compute_inverse_components: bool = False,
        random_state: RandomState = None,
        standardize: bool = False,
        missing: Missing = "error",
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.eps = eps
        self.compute_inverse_components = compute_inverse_components
        self.random_state = random_state
        self.standardize = standardize
        self.missing = missing
        self.device = device

    components_ = Array(
        lambda self: self._unedited.components(self._device()), "Generated anew each time that it is read.", lent=False
    )


class GaussianRandomProjection(_DenseProjection):
    """Multiplies by a random normal matrix. A large one is generated as it is needed, and never stored.

    The parameters are scikit-learn's, with `standardize`, `missing` and `device` as for `PCA`.
    """

    def _fit(self, x: Data) -> _core.RandomProjection:
        return _core.fit_gaussian(self._device(x), handle(x), self._options(None))


class HadamardRandomProjection(_DenseProjection):
    """A subsampled randomized Hadamard transform. It keeps distances as the Gaussian one does, in d log d steps a row.

    The parameters are those of `GaussianRandomProjection`.
    """

    def _fit(self, x: Data) -> _core.RandomProjection:
        return _core.fit_hadamard(self._device(x), handle(x), self._options(None))


class SparseRandomProjection(_Projection):
    """Multiplies by a random sparse matrix of ±1s, scaled. Far faster than the Gaussian one, and as good on dense data.

    The parameters are scikit-learn's, with `standardize`, `missing` and `device` as for `PCA`.
    """

    _kinds = {**_Projection._kinds, "density": (Real, "auto"), "dense_output": FLAG}

    def __init__(
        self,
        n_components: int | Literal["auto"] = "auto",
        *,
        density: float | Literal["auto"] = "auto",
        eps: float = 0.1,
        dense_output: bool = False,
        compute_inverse_components: bool = False,
        random_state: RandomState = None,
        standardize: bool = False,
        missing: Missing = "error",
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.density = density
        self.eps = eps
        self.dense_output = dense_output
        self.compute_inverse_components = compute_inverse_components
        self.random_state = random_state
        self.standardize = standardize
        self.missing = missing
        self.device = device

    components_ = Fitted[Any](lambda self: self._matrix(), "In CSR, generated anew each time that it is read.")
    density_ = number("density")

    def _matrix(self) -> Any:
        model = self._unedited
        arrays = model.sparse_components(self._device())
        matrix = csr_like(None)(arrays, shape=(model.n_components, model.columns_after_steps), dtype=self._precision)
        matrix.data.flags.writeable = False
        return matrix

    def _map(
        self, model: _core.RandomProjection, x: Data, *, inverse: bool = False, device: _core.Device | None = None
    ) -> Data:
        """Sparse rows on the host give sparse scores, unless `dense_output`. Only a block of them is ever dense."""
        scores_of = partial(super()._map, model, inverse=inverse, device=device)
        if inverse or self.dense_output or not isinstance(x, Sparse) or gpu_of(x) is not None or x.shape[0] == 0:
            return scores_of(x)
        csr = csr_like(x)
        length = 1 + 2**24 // model.n_components
        blocks = [csr(scores_of(x[first : first + length])) for first in range(0, x.shape[0], length)]
        return vstack(blocks, format="csr")

    def _fit(self, x: Data) -> _core.RandomProjection:
        density = None if self.density == "auto" else float(self.density)
        return _core.fit_sparse(self._device(x), handle(x), self._options(density))
