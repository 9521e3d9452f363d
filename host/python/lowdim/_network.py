from collections.abc import Sequence
from numbers import Integral, Real
from typing import Literal

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lowdim import _core
from lowdim._arrays import Data, handle
from lowdim._base import Array, LinearEstimator, RandomState, seed_of, warn


class AutoAssociativeNetwork(ClassNamePrefixFeaturesOutMixin, LinearEstimator[_core.Network]):
    """A linear network that learns to give each z-scaled row back, and grows one hidden node at a time.

    It stops where further nodes no longer help to predict held-out cells, or at `max_nodes`. With a `min_gain`, it
    stops at a node that removes less than that share of the starting validation MSE. An `n_components` overrules these,
    and asks for that many nodes. `split` has the shares of the rows for training, validation and, if there is a third,
    test. `learning_rate` and `batch_size` are for the "sgd" optimizer.
    """

    _kinds = {
        "n_components": (Integral, None),
        "max_nodes": (Integral, None),
        "min_gain": (Real, None),
        "optimizer": tuple(_core.Optimizer.__members__),
        "max_epochs": (Integral,),
        "learning_rate": (Real,),
        "batch_size": (Integral, None),
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        max_nodes: int | None = None,
        min_gain: float | None = None,
        split: Sequence[float] = (0.8, 0.2),
        optimizer: Literal["conjugate", "sgd"] = "conjugate",
        max_epochs: int = 100_000,
        learning_rate: float = 1e-6,
        batch_size: int | None = None,
        random_state: RandomState = None,
        device: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.max_nodes = max_nodes
        self.min_gain = min_gain
        self.split = split
        self.optimizer = optimizer
        self.max_epochs = max_epochs
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.random_state = random_state
        self.device = device

    @property
    def n_components_(self) -> int:
        return self._model.n_components

    encoder_ = Array("encoder")
    decoder_ = Array("decoder")
    mean_ = Array("mean")
    scale_ = Array("scale")
    train_mse_ = Array("train_mse", "Entry k is for k nodes, from 0, as in the other two curves.")
    validation_mse_ = Array("validation_mse")
    test_mse_ = Array("test_mse")
    held_out_mse_ = Array(
        "held_out_mse",
        "Of cells predicted from their row, also for nodes that were only tried.",
    )

    @property
    def stop_(self) -> str:
        """Why it stopped: "held_out", "drop", "min_gain", "max_nodes" or "exhausted"."""
        return self._model.field("stop")

    def _options(self, seed: int) -> _core.NetworkOptions:
        if np.shape(self.split) not in ((2,), (3,)):
            raise ValueError(f"split is {self.split!r}, but must have two or three shares")
        if self.n_components is not None and self.n_components < 1:
            raise ValueError(f"n_components is {self.n_components}, but must be at least 1")
        if self.optimizer != "sgd" and (self.learning_rate != 1e-6 or self.batch_size is not None):
            raise ValueError("learning_rate and batch_size have no effect unless optimizer is 'sgd'")
        counted = self.n_components is not None
        return _core.NetworkOptions(
            split=[*map(float, self.split), 0][:3],
            seed=seed,
            optimizer=_core.Optimizer[self.optimizer],
            max_nodes=self.n_components if counted else self.max_nodes,
            min_gain=0 if counted else self.min_gain,
            max_epochs=self.max_epochs,
            learning_rate=self.learning_rate,
            batch_size=self.batch_size,
        )

    def _fit_operations(self, x: Data) -> float:
        return self._options(0).operations(handle(x))

    def _fit(self, x: Data) -> _core.Network:
        model = _core.fit_network(*self._arguments(x, self._options(seed_of(self.random_state))))
        if model.n_components < (self.n_components or 0):
            warn([f"n_components is {self.n_components}, but the data has room for only {model.n_components} nodes"])
        return model
