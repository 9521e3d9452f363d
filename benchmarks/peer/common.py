"""What reaches the peers' libraries and arrays, whichever they are."""

import importlib
import sys
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Record = dict[str, Any]


@cache
def installed(name: str) -> Any:
    """The module, or None."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return None
    except Exception as error:  # cuML's import fails where there is no driver
        print(f"warning: {name} is left out, since it cannot be imported: {error}", file=sys.stderr)
        return None


def release_gpu_memory() -> None:
    """The peers' pools would keep it from lowdim's next run."""
    if torch := installed("torch"):
        torch.cuda.empty_cache()
    if cupy := installed("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


def to_numpy(array: Any) -> Array:
    """From any of the peers' arrays, on either device."""
    if hasattr(array, "toarray"):
        array = array.toarray()
    if hasattr(array, "cpu"):
        return np.asarray(array.cpu().to_dense().numpy())
    return np.asarray(array.get() if hasattr(array, "get") else array)
