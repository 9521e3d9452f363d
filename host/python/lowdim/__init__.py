"""Dimensionality reduction on the CPU and on CUDA GPUs, with scikit-learn's interface."""

from lowdim._analysis import Analysis, Dimension, analyze
from lowdim._components import OutlierCauses, Outliers, RowShares
from lowdim._core import version as __version__
from lowdim._errors import LowdimWarning
from lowdim._files import load
from lowdim._lle import LocallyLinearEmbedding
from lowdim._neighbors import NearestNeighbors
from lowdim._network import AutoAssociativeNetwork
from lowdim._pca import PCA, IncrementalPCA
from lowdim._projection import (
    Distortion,
    GaussianRandomProjection,
    HadamardRandomProjection,
    SparseRandomProjection,
    johnson_lindenstrauss_min_dim,
)
from lowdim._report import Report
from lowdim._scaler import StandardScaler
from lowdim._score import NeighborScore, SizeRecall, score_neighbors
from lowdim._steps import Steps
from lowdim._svd import TruncatedSVD
from lowdim._umap import UMAP

__all__ = [
    "PCA",
    "UMAP",
    "Analysis",
    "AutoAssociativeNetwork",
    "Dimension",
    "Distortion",
    "GaussianRandomProjection",
    "HadamardRandomProjection",
    "IncrementalPCA",
    "LocallyLinearEmbedding",
    "LowdimWarning",
    "NearestNeighbors",
    "NeighborScore",
    "OutlierCauses",
    "Outliers",
    "Report",
    "RowShares",
    "SizeRecall",
    "SparseRandomProjection",
    "StandardScaler",
    "Steps",
    "TruncatedSVD",
    "__version__",
    "analyze",
    "johnson_lindenstrauss_min_dim",
    "load",
    "score_neighbors",
]
