import os
from pathlib import Path
from typing import Any

import numpy as np

from lowdim import _core
from lowdim._base import Estimator
from lowdim._lle import LocallyLinearEmbedding
from lowdim._network import AutoAssociativeNetwork
from lowdim._pca import PCA
from lowdim._projection import GaussianRandomProjection, SparseRandomProjection
from lowdim._scaler import StandardScaler


def _estimator_for(model: _core.LinearModel | _core.Lle) -> Estimator[Any]:
    """With the parameters that the model shows."""
    count = model.n_components
    match model:
        case _core.Pca():
            return PCA(count, whiten=model.whitened, standardize=model.standardized)
        case _core.Network():
            return AutoAssociativeNetwork(count or None)
        case _core.Lle():
            return LocallyLinearEmbedding(
                n_neighbors=model.n_neighbors, n_components=count, reg=model.reg, standardize=model.standardized
            )
        case _core.RandomProjection(kind="sparse"):
            return SparseRandomProjection(
                count, density=model.density, eps=model.eps, random_state=model.seed, standardize=model.standardized
            )
        case _core.RandomProjection():
            return GaussianRandomProjection(
                count, eps=model.eps, random_state=model.seed, standardize=model.standardized
            )
        case _:
            return StandardScaler()


def load(path: str | os.PathLike[str], *, device: str = "auto") -> Any:
    """The fitted estimator of a model file, whether `save`, the command or C++ wrote it."""
    Path(path).stat()  # for Python's own FileNotFoundError
    model, names, fill_values = _core.load(path)
    estimator = _estimator_for(model)
    vars(estimator).update(device=device, n_features_in_=model.columns, _fitted=model, _fill_values=fill_values)
    if names:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    return estimator
