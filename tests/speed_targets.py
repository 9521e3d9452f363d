"""Holds the targets and the crossover to figures that are worked out by hand, since no GPU is here to give any."""

import math
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from peer.job import guarded
from peer.targets import verdicts
from plot import crossover

MACHINE = {"gpu": {"ceilings": {"copy_bytes": 3e12, "f32_operations": 5e13, "upload_bytes": 5e10}}}


def outcomes(workload, **fields):
    result = {"workload": workload, "rows": 1_000_000, "columns": 1000, "dtype": "f32", "peers": []} | fields
    return [
        (None if v["figure"] is None else round(v["figure"], 6), v["reached"])
        for v in verdicts("large", result, MACHINE)
    ]


def torch(seconds, error, settings="eigh"):
    return {
        "side": "gpu",
        "library": "PyTorch",
        "settings": settings,
        "failure": None,
        "seconds": seconds,
        "error": error,
    }


assert outcomes("zscale", gpu={"seconds": 0.008}) == [(0.5, False)]
assert outcomes("gaussian", gpu={"seconds": 0.042}, count=1000) == [(0.952381, True)]
assert outcomes("zscale", gpu_from_host={"seconds": 1}) == [(None, None)]
assert outcomes("sgd", gpu={"seconds": 1}) == [(None, None)]

ours = {"gpu": {"seconds": 0.05, "error": 1e-8}}
ours["gpu_from_host"] = {"seconds": 0.12, "stages": [{"name": "eigensolver", "seconds": 0.02}]}
tf32 = torch(0.01, 1e-4, "eigh, TF32")
assert outcomes("pca-scaled", peers=[torch(0.2, 1e-7), torch(0.1, 1e-7), tf32], **ours) == [
    (50, False),
    (2, True),
    (1.25, False),
]
assert outcomes("pca-scaled", peers=[torch(0.1, 1e-9)], **ours)[1] == (2, False)
assert outcomes("sparse", peers=[torch(0.2, 1e-9)], **ours) == [(4, True)]
assert outcomes("pca-wide", peers=[tf32, torch(0.1, 1e-6)], tolerance=2e-6, **ours) == [(2, True)]
assert outcomes("pca-wide", peers=[tf32], tolerance=2e-6, **ours) == [(None, None)]
assert outcomes("pca-wide", peers=[tf32], tolerance=1e-3, **ours) == [(0.2, False)]
assert outcomes("neighbors", peers=[torch(0.15, 1e-8, "cdist")], **ours) == [(3, False)]
assert outcomes("serving", gpu={"seconds": 8e-6}) == [(8, True)]


def on_cpu(workload, instructions, seconds, peers):
    machine = {"cpu": {"libraries": f"OpenBLAS; {instructions}", "ceilings": {"f32_operations": 1e11}}}
    result = {"workload": workload, "rows": 100_000, "columns": 1000, "tolerance": 2e-6, "cpu": {"seconds": seconds}}
    found = next(verdicts("full", result | {"peers": [peer | {"side": "cpu"} for peer in peers]}, machine))
    return round(found["figure"], 6), found["reached"]


assert on_cpu("pca-bytes", "avx2", 1, [torch(2, 1e-7), tf32]) == (2, True)
assert on_cpu("pca-bytes", "avx512-vnni", 1, [torch(2, 1e-7)]) == (2, False)
assert on_cpu("pca-embeddings", "avx2", 1.04, [torch(1.04, 1e-7)]) == (1.04, True)  # by the ceiling
assert on_cpu("pca-embeddings", "avx2", 1.1, [torch(1.1, 1e-7)]) == (1, False)


def unable():
    raise MemoryError
    yield


assert [(peer.library, peer.settings) for peer in guarded("CuPy", unable())] == [("CuPy", "setting up")]

assert math.isclose(crossover([10, 1000, 100_000], [2, 0.5, 2]), 10_000)
assert crossover([10, 100], [2, 3]) == 10
assert crossover([10, 100], [2, 0.9]) is None
print("The targets and the crossover are as worked out.")
