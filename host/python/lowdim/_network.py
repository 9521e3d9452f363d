from collections.abc import Sequence
from numbers import Integral, Real
from typing import ClassVar, Literal

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lowdim import _core
from lowdim._arrays import Data, handle
from lowdim._attributes import Array, Fitted, component_count, field
from lowdim._errors import RandomState, seed_of, warn
from lowdim._gaps import MISSING, Missing
from lowdim._linear import LinearEstimator


class AutoAssociativeNetwork(ClassNamePrefixFeaturesOutMixin, LinearEstimator[_core.Network]):
    """A linear network that learns to give each z-scaled row back, and grows one hidden node at a time.

    It stops where further nodes no longer help to predict held-out cells, or at `max_nodes`. With a `min_gain`, it
    stops at a node that removes less than that share of the starting validation MSE. An `n_components` overrules these,
    and asks for that many nodes. `split` has the shares of the rows for training, validation and, if there is a third,
    test. `learning_rate` and `batch_size` are for the "sgd" optimizer. `missing` and `device` are as for `PCA`.
    """

    _kinds = {
        "n_components": (Integral, None),
        "max_nodes": (Integral, None),
        "min_gain": (Real, None),
        "optimizer": tuple(_core.Optimizer.__members__),
        "max_epochs": (Integral,),
        "learning_rate": (Real,),
        "batch_size": (Integral, None),
        "missing": MISSING,
    }
    _enough: ClassVar = {"encoder_"}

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
        missing: Missing = "error",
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
        self.missing = missing
        self.device = device

    n_components_ = component_count()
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
    epochs_ = Fitted[list[int]](lambda self: field(self._unedited, "epochs"), "That each node took.")
    converged_ = Fitted[list[bool]](lambda self: field(self._unedited, "converged"), "Whether each node did.")
    stop_ = Fitted[str](
        lambda self: self._unedited.field("stop"),
        'Why it stopped: "held_out", "drop", "min_gain", "max_nodes" or "exhausted".',
    )

    def _weights(self) -> tuple[Data, Data]:
        return self.encoder_, self.decoder_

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
