from enum import Enum
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lowdim._arrays import Floats

version: str

class Device:
    id: str
    warnings: list[str]
    @staticmethod
    def cpu(threads: int, /) -> Device: ...
    @staticmethod
    def cuda(index: int, threads: int, /) -> Device: ...

def repays_gpu(operations: float, cpu: Device, /) -> bool: ...
def gpu_count() -> int: ...
def in_python_terms(message: str, /) -> str: ...

class _Model:
    columns: int
    n_components: int
    def transform(self, device: Device, data: object, scores: object, /) -> None: ...
    def save(self, path: str | PathLike[str], names: list[str], fill_values: list[float], /) -> None: ...

class LinearModel(_Model):
    mean: Floats
    scale: Floats
    deviation: Floats
    def inverse_transform(self, device: Device, scores: object, data: object, /) -> None: ...

class ZScale(LinearModel):
    warnings: list[str]

class Pca(LinearModel):
    components: Floats
    explained_variance: Floats
    explained_variance_ratio: Floats
    singular_values: Floats
    noise_variance: float
    rows: int
    standardized: bool
    whitened: bool
    warnings: list[str]
    def covariance(self, device: Device, /) -> Floats: ...
    def precision(self, device: Device, /) -> Floats: ...
    def log_likelihood(self, device: Device, data: object, /) -> Floats: ...

class Network(LinearModel):
    encoder: Floats
    decoder: Floats
    train_mse: Floats
    validation_mse: Floats
    test_mse: Floats
    held_out_mse: Floats
    stop: str
    warnings: list[str]

class RandomProjection(LinearModel):
    kind: str
    seed: int
    density: float
    eps: float
    standardized: bool
    warnings: list[str]
    def components(self, device: Device, /) -> Floats: ...
    def sparse_components(self, device: Device, /) -> tuple[Floats, NDArray[np.int64], NDArray[np.int64]]: ...

class Lle(_Model):
    n_neighbors: int
    reg: float
    standardized: bool
    embedding: Floats
    reconstruction_error: float
    warnings: list[str]

def load(path: str | PathLike[str], /) -> tuple[LinearModel | Lle, list[str], list[float]]: ...

class PcaSolver(Enum):
    auto = ...
    covariance_eigh = ...
    full = ...
    randomized = ...

class Optimizer(Enum):
    conjugate = ...
    sgd = ...

class PcaOptions:
    def __init__(
        self,
        keep: int | float | str | None,
        standardize: bool,
        whiten: bool,
        solver: PcaSolver = ...,
        seed: int = 0,
        tolerance: float | None = None,
    ) -> None: ...

class NetworkOptions:
    def __init__(
        self,
        split: list[float],
        seed: int,
        optimizer: Optimizer,
        max_nodes: int | None,
        min_gain: float | None,
        max_epochs: int,
        learning_rate: float,
        batch_size: int | None,
    ) -> None: ...

class ProjectionOptions:
    def __init__(self, keep: int | None, eps: float, density: float | None, standardize: bool, seed: int) -> None: ...

class LleOptions:
    def __init__(
        self, n_neighbors: int, keep: int, reg: float, standardize: bool, allow_disconnected: bool, seed: int
    ) -> None: ...

class Accumulator:
    def __init__(self, device: Device, options: PcaOptions, /) -> None: ...
    def add(self, batch: object, /) -> None: ...
    def merge_bytes(self, moments: bytes, /) -> None: ...
    def to_bytes(self) -> bytes: ...
    def rows(self) -> int: ...
    def is_solved(self) -> bool: ...
    def model(self) -> Pca: ...

def fit_zscale(device: Device, data: object, /) -> ZScale: ...
def fit_pca(device: Device, data: object, options: PcaOptions, /) -> Pca: ...
def fit_network(device: Device, data: object, options: NetworkOptions, /) -> Network: ...
def fit_gaussian(device: Device, data: object, options: ProjectionOptions, /) -> RandomProjection: ...
def fit_sparse(device: Device, data: object, options: ProjectionOptions, /) -> RandomProjection: ...
def fit_lle(device: Device, data: object, options: LleOptions, /) -> Lle: ...
def analyze(device: Device, data: object, options: NetworkOptions, names: list[str], /) -> dict[str, Any]: ...
def johnson_lindenstrauss_min_dim(rows: int, eps: float, /) -> int: ...
