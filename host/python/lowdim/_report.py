"""The page that the command's --report writes."""

import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lowdim import _core
from lowdim._arrays import Data, Floats
from lowdim._rows import Rows


class Report:
    """One self-contained page of plots. A notebook shows it."""

    def __init__(self, html: str | Callable[[], str]) -> None:
        self._html = html

    @property
    def html(self) -> str:
        if not isinstance(self._html, str):
            self._html = self._html()
        return self._html

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"a report's file must end in .html, so that it replaces no data, but is {str(path)!r}")
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        """The frame keeps the page's styles from the notebook's."""
        page = self.html.replace("&", "&amp;").replace('"', "&quot;")
        return (
            f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 44rem; border: 0; resize: vertical"></iframe>'
        )

    def __repr__(self) -> str:
        return "<lowdim.Report: save it as .html, or show it in a notebook>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Report, (self.html,)


def _texts(values: Any) -> list[str]:
    return [] if values is None else [str(value).encode(errors="replace").decode() for value in values]


def captions_for(
    rows: Rows, call: str, labels: Data, image: Sequence[int] | None, weights: Floats | None, seed: int = 0
) -> Callable[[], _core.Captions]:
    """Checks them now, and leaves the making of a text for each row until a page needs it."""
    classes = None if labels is None else np.array(labels.tolist() if hasattr(labels, "tolist") else labels, object)
    if classes is not None and classes.shape != (rows.count,):
        raise ValueError(f"labels has the shape {classes.shape}, but must have {(rows.count,)}")
    if image is not None and (len(image) not in (2, 3) or min(image) < 1 or math.prod(image) != rows.x.shape[1]):
        raise ValueError(
            f"image is {image}, but must be the height, width and any channels of {rows.x.shape[1]} values"
        )
    return lambda: _core.Captions(
        name="the data",
        call=call,
        columns=_texts(rows.columns),
        rows=_texts(rows.kept(rows.labels)),
        label_name=_texts([getattr(labels, "name", None) or "label"])[0],
        labels=_texts(rows.kept(classes)),
        numbers=[] if rows.places is None else (rows.places + 1).tolist(),
        image=list(image or []),
        weights=[] if weights is None else weights.tolist(),
        seed=seed,
    )
