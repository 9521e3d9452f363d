from functools import partial
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, csr_matrix, sparray, vstack
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lowdim import _core
from lowdim._arrays import Data, Floats, Sparse, gpu_of, handle
from lowdim._base import FLAG, Fitted, LinearEstimator, RandomState, field, seed_of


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
    }

    @property
    def n_components_(self) -> int:
        return self._model.n_components

    @property
    def inverse_components_(self) -> Floats:
        """The pseudo-inverse of `components_`."""
        model = self._model
        if not self.compute_inverse_components:
            raise AttributeError("inverse_components_ needs compute_inverse_components=True")
        rows: Floats = self._map(model, np.eye(model.n_components), inverse=True)
        return ((rows - model.array("mean")) / model.array("scale") if field(model, "standardize") else rows).T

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
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.eps = eps
        self.compute_inverse_components = compute_inverse_components
        self.random_state = random_state
        self.standardize = standardize
        self.device = device

    @property
    def components_(self) -> Floats:
        """Generated anew each time that it is read."""
        return self._model.components(self._device())


class GaussianRandomProjection(_DenseProjection):
    """Multiplies by a random normal matrix. A large one is generated as it is needed, and never stored.

    The parameters are scikit-learn's, with `standardize` and `device` as for `PCA`.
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

    The parameters are scikit-learn's, with `standardize` and `device` as for `PCA`.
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
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.density = density
        self.eps = eps
        self.dense_output = dense_output
        self.compute_inverse_components = compute_inverse_components
        self.random_state = random_state
        self.standardize = standardize
        self.device = device

    @property
    def components_(self) -> Any:
        """A `csr_matrix`, generated anew each time that it is read."""
        model = self._model
        return csr_matrix(model.sparse_components(self._device()), shape=(model.n_components, model.columns))

    density_ = Fitted[float]("density", is_field=True)

    def _map(
        self, model: _core.RandomProjection, x: Data, *, inverse: bool = False, device: _core.Device | None = None
    ) -> Data:
        """Sparse rows on the host give sparse scores, unless `dense_output`. Only a block of them is ever dense."""
        scores_of = partial(super()._map, model, inverse=inverse, device=device)
        if inverse or self.dense_output or not isinstance(x, Sparse) or gpu_of(x) is not None:
            return scores_of(x)
        csr = csr_array if isinstance(x.matrix, sparray) else csr_matrix
        length = 1 + 2**24 // model.n_components
        blocks = [csr(scores_of(x[first : first + length])) for first in range(0, x.shape[0], length)]
        return vstack(blocks, format="csr")

    def _fit(self, x: Data) -> _core.RandomProjection:
        density = None if self.density == "auto" else float(self.density)
        return _core.fit_sparse(self._device(x), handle(x), self._options(density))
