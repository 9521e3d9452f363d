from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from lowdim import _core
from lowdim._arrays import Data, Floats, empty_beside, handle, score_type
from lowdim._errors import RandomState, seed_of, warn
from lowdim._gaps import MISSING, Missing
from lowdim._network import AutoAssociativeNetwork
from lowdim._report import Report, captions_for


class Dimension(NamedTuple):
    spectrum: int  # the directions that stand out of the noise
    clear: bool  # whether a gap in the spectrum decided that
    network: int
    manifold: float | None  # as a curved surface
    value: int  # the one answer: how many components of the z-scaled rows to keep
    range: tuple[int, int]
    lost_share: float  # of the variance, if so many are kept
    rule: str  # what decided `spectrum`: "gap", "noise", "fading" or "few_columns"
    manifold_rows: int  # among which `manifold` was found
    manifold_too_few_rows: bool


class ManifoldScale(NamedTuple):
    rows: int
    radius: float
    dimension: float


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """It prints as the command's answer, and a notebook shows its `report`. Rows and columns are listed from 0."""

    dimension: Dimension
    eigenvalues: Floats  # of the z-scaled training rows
    alignment: Floats  # of each node with its eigenvector
    network: AutoAssociativeNetwork
    noise_share: float
    noise_edge: float  # which noise passes once in a thousand times, among these:
    eigenvalues_over_noise: Floats
    components_for_variance: dict[int, int]  # by percent
    held_out_mse: Floats
    manifold_by_scale: list[ManifoldScale]
    notes: list[str]  # what the figures mean, and what they cannot tell
    warnings: list[str]
    outlier_rows: list[int]
    constant_columns: list[int]
    rare_columns: list[int]
    repeated_columns: list[int]
    independent_columns: list[int]
    filled: Data  # the rows with their gaps filled, if `fill` asked for them
    text: str
    report: Report  # it is drawn when it is first needed, and holds the rows until then

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


class _Analyzer(AutoAssociativeNetwork):
    _kinds = {**AutoAssociativeNetwork._kinds, "missing": (*MISSING, "fit")}


def _reduction(dimension: Dimension, columns: int, has_left_out: bool, missing: str) -> str:
    """The estimator that acts on the answer. A fit with a count would let back in what the analysis left out."""
    if dimension.spectrum == 0 or dimension.value == columns:
        return ""
    count = "'auto'" if has_left_out or dimension.rule != "fading" else f"{dimension.value}, standardize=True"
    return f"lowdim.PCA({count}{'' if missing == 'error' else f', missing={missing!r}'})"


def analyze(
    X: Data,
    *,
    sample_weight: Data = None,
    missing: Missing | Literal["fit"] = "error",
    min_cells: int | None = None,
    fill: bool = False,
    labels: Data = None,
    image: Sequence[int] | None = None,
    random_state: RandomState = 0,
    **parameters: Any,
) -> Analysis:
    """Estimates the intrinsic dimension in three ways.

    `missing` and `min_cells` are as for `PCA`. `fill` asks for the rows with their gaps filled, and implies
    `missing="fit"`. `labels` and `image` are for the report. The other parameters are those of
    `AutoAssociativeNetwork`.
    """
    missing = "fit" if fill and missing == "error" else missing
    analyzer = _Analyzer(random_state=random_state, missing=missing, **parameters)  # type: ignore[arg-type]
    with analyzer._given(X, reset=True, fewest=2, sample_weight=sample_weight) as rows:
        x, seed, weights = rows.x, seed_of(random_state), rows.weights(sample_weight)
        captions = captions_for(rows, "lowdim.analyze", labels, image, weights, seed)
        device, samples, options = analyzer._arguments(x, analyzer._options(seed))
        found = _core.analyze(device, samples, options, weights, missing == "fit", min_cells)
        if fill:
            found.fill(device, handle(x), handle(filled := empty_beside(x, x.shape[1])))

    network = AutoAssociativeNetwork()
    network.__dict__.update(vars(analyzer), missing="error" if missing == "fit" else missing)
    network._fitted, network._precision = found.network, score_type(x)
    warnings = [_core.in_python_terms(warning) for warning in network._labelled(found.warnings, rows)]
    warn(warnings)
    warnings = rows.remarks + warnings

    figures = found.figures(list(getattr(network, "feature_names_in_", [])), score_type(x) is np.float32)
    dimension = Dimension(*figures["dimension"])
    reduction = _reduction(dimension, x.shape[1], bool(figures["outlier_rows"] or figures["rare_columns"]), missing)
    figures.update(
        dimension=dimension,
        manifold_by_scale=[ManifoldScale(*rung) for rung in figures["manifold_by_scale"]],
        outlier_rows=[rows.place_of(row) for row in figures["outlier_rows"]],
        text=figures["text"] + f"To reduce it: {reduction}" if reduction else figures["text"].rstrip(),
    )
    return Analysis(
        **figures,
        network=network,
        held_out_mse=np.array(found.network.array("held_out_mse")),
        warnings=warnings,
        filled=network._returned(rows, filled) if fill else None,
        report=Report(lambda: found.page(network._device(x), handle(x), captions(), warnings, reduction)),
    )
