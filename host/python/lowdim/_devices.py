"""From `device=` to a device."""

import re
import threading
from functools import cache

from lowdim import _core

_gpu_count = cache(_core.gpu_count)


class _Gpus(threading.local):
    """A GPU's handles are slow to make, and serve one thread at a time."""

    def __init__(self) -> None:
        self.opened = cache(_core.Device.cuda)


_gpus = _Gpus()


def unshared(device: _core.Device) -> _core.Device:
    """The same device, for an object that any thread may use while this one uses its own."""
    return device if device.id == "cpu" else _core.Device.cuda(int(device.id.removeprefix("cuda:")), 0)


def choose(name: str, data_on: int | None = None, operations: float = 0, threads: int = 0) -> _core.Device:
    """Data on a GPU is worked on there. For other data, "auto" takes a GPU if the job is large enough."""
    parts = re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", str(name))
    if not parts:
        raise ValueError(f"device is {name!r}, but must be 'auto', 'cpu', 'cuda' or 'cuda:N'")
    index = int(parts[1]) if parts[1] else data_on
    if data_on is not None and (parts[0] == "cpu" or index != data_on):
        raise ValueError(f"the data is on cuda:{data_on}, but device is {name!r}")
    if data_on is None and parts[0] in ("auto", "cpu"):
        cpu = _core.Device.cpu(threads)  # anew, so that it follows threadpoolctl
        if parts[0] == "cpu" or not _core.repays_gpu(operations, cpu) or not _gpu_count():
            return cpu
    return _gpus.opened(index or 0, threads)
