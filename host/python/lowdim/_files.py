import os
from pathlib import Path
from typing import Any

import numpy as np

from lowdim import _core
from lowdim._attributes import field
from lowdim._base import Estimator
from lowdim._lle import LocallyLinearEmbedding
from lowdim._network import AutoAssociativeNetwork
from lowdim._pca import PCA
from lowdim._projection import GaussianRandomProjection, HadamardRandomProjection, SparseRandomProjection
from lowdim._scaler import StandardScaler
from lowdim._svd import TruncatedSVD
from lowdim._umap import UMAP

# Each kind's estimator, and the parameters that its model shows under their own names.
_ESTIMATORS: dict[str, tuple[type[Estimator[Any]], list[str]]] = {
    "zscale": (StandardScaler, []),
    "pca": (PCA, ["whiten", "standardize"]),
    "svd": (TruncatedSVD, []),
    "network": (AutoAssociativeNetwork, []),
    "gaussian": (GaussianRandomProjection, ["eps", "standardize"]),
    "sparse": (SparseRandomProjection, ["density", "eps", "standardize"]),
    "hadamard": (HadamardRandomProjection, ["eps", "standardize"]),
    "lle": (LocallyLinearEmbedding, ["n_neighbors", "reg", "standardize"]),
    "umap": (
        UMAP,
        [
            "n_neighbors",
            "n_epochs",
            "learning_rate",
            "min_dist",
            "spread",
            "repulsion_strength",
            "negative_sample_rate",
            "standardize",
        ],
    ),
}


def _estimator_for(model: _core.Model) -> Estimator[Any]:
    kind, names = _ESTIMATORS[model.kind]
    parameters = {name: field(model, name) for name in names}
    if isinstance(model, _core.ZScale):
        parameters["with_mean"] = model.centred
        parameters["with_std"] = not (
            (model.array("scale") == 1).all() and np.isin(model.array("deviation"), (0, 1), invert=True).any()
        )
    else:
        parameters["n_components"] = model.n_components or (0 if model.kind == "pca" else None)
    if isinstance(model, _core.Pca):
        parameters["missing"] = "fit" if model.takes_gaps else "error"
        parameters["rotate"] = None if model.rotation == "none" else model.rotation
    if isinstance(model, _core.Lle):
        parameters["method"] = model.variant
    if isinstance(model, _core.Umap):
        parameters |= {name: model.field(name) for name in ("metric", "init", "search")}
    if isinstance(model, _core.RandomProjection | _core.Umap):
        parameters["random_state"] = field(model, "seed")
    return kind(**parameters)


def load(path: str | os.PathLike[str], *, device: str = "auto") -> Any:
    """The fitted estimator of a model file, whether `save`, the command or C++ wrote it."""
    Path(path).stat()  # for Python's own FileNotFoundError
    model, names, fill_values = _core.load(path)
    estimator = _estimator_for(model)
    vars(estimator).update(device=device, n_features_in_=model.columns, _fitted=model, _fill_values=fill_values)
    if isinstance(estimator, StandardScaler):
        estimator._is_scaled = estimator.with_std
    if fill_values and "missing" in vars(estimator):
        estimator.missing = "mean"
    if names:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    return estimator
