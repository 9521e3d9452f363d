from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from lowdim import _core
from lowdim._arrays import Data, Floats
from lowdim._base import RandomState, pointing_to_gaps, seed_of, warn, weights_of
from lowdim._network import AutoAssociativeNetwork


class Dimension(NamedTuple):
    spectrum: int  # the directions that stand out of the noise
    clear: bool  # whether a gap in the spectrum decided that
    network: int
    manifold: float | None  # as a curved surface
    value: int  # the one answer: how many components of the z-scaled rows to keep
    range: tuple[int, int]
    lost_share: float  # of the variance, if so many are kept
    rule: str  # what decided `spectrum`: "gap", "noise", "fading" or "few_columns"


class ManifoldScale(NamedTuple):
    rows: int
    radius: float
    dimension: float


@dataclass(frozen=True)
class Analysis:
    """Rows and columns are listed by position, from 0."""

    dimension: Dimension
    eigenvalues: Floats  # of the z-scaled training rows
    alignment: Floats  # of each node with its eigenvector
    network: AutoAssociativeNetwork
    noise_share: float
    held_out_mse: Floats
    manifold_by_scale: list[ManifoldScale]
    notes: list[str]  # what the figures mean, and what they cannot tell
    outlier_rows: list[int]
    constant_columns: list[int]
    rare_columns: list[int]
    repeated_columns: list[int]
    independent_columns: list[int]


def analyze(
    X: Data,
    *,
    sample_weight: Data = None,
    missing: Literal["error", "fit"] = "error",
    min_cells: int | None = None,
    random_state: RandomState = 0,
    **parameters: Any,
) -> Analysis:
    """Estimates the intrinsic dimension in three ways.

    `missing` and `min_cells` are as for `PCA`, and the other parameters are those of `AutoAssociativeNetwork`.
    """
    if missing not in ("error", "fit"):
        raise ValueError(f"missing is {missing!r}, but must be 'error' or 'fit'")
    network = AutoAssociativeNetwork(random_state=random_state, **parameters)
    network._check_parameters()
    x = network._rows(X, reset=True, fewest=2)
    arguments = network._arguments(x, network._options(seed_of(random_state)))
    names = list(getattr(network, "feature_names_in_", []))
    with pointing_to_gaps(missing):
        result = _core.analyze(*arguments, names, weights_of(sample_weight, x.shape[0]), missing == "fit", min_cells)
    network._fitted = result["network"]
    warn(result["warnings"])
    return Analysis(
        Dimension(*result["dimension"]),
        result["eigenvalues"],
        result["alignment"],
        network,
        result["noise_share"],
        network.held_out_mse_,
        [ManifoldScale(*rung) for rung in result["manifold_by_scale"]],
        result["notes"],
        *result["screening"],
    )
