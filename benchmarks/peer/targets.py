"""The speed targets. The CPU's hold at the sizes of the full suite, and the GPU's, for one H100, at the large one's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from peer.arrays import IN_TF32
from peer.common import Record
from peer.estimators import OWN_PACKAGE

# It gives a figure from one of lowdim-bench's results, with its peers, and the GPU's ceilings.
Figure = Callable[[Record, Record], float | None]


# Each side of a projection has its own matrix, so under this it is chance which error is the smaller.
ROUNDING = {"gaussian": 5e-7, "sparse": 5e-7, "hadamard": 5e-7}


class LessAccurateError(Exception):
    """Its argument is the figure that would have counted."""


@dataclass
class Target:
    workload: str
    what: str
    figure: Figure
    least: float | None = None
    most: float | None = None
    or_else: "Target | None" = None  # which serves as well


def fastest(result: Record, side: str, counts: Callable[[Record], bool] = lambda _: True) -> Record | None:
    """Of the peers that ran on that side, and that count."""
    ran = [peer for peer in result["peers"] if peer["side"] == side and not peer["failure"]]
    return min(filter(counts, ran), key=lambda peer: peer["seconds"], default=None)


def fastest_accurate(result: Record, side: str = "gpu") -> Record | None:
    """Of the peers whose error is within the tolerance that lowdim is held to."""
    return fastest(result, side, lambda peer: peer["library"] != OWN_PACKAGE and peer["error"] <= result["tolerance"])


def over_accurate_peer(side: str) -> Figure:
    def figure(result: Record, _: Record) -> float | None:
        best = fastest_accurate(result, side)
        return float(best["seconds"] / result[side]["seconds"]) if best else None

    return figure


def over_fastest_of(library: str) -> Figure:
    def figure(result: Record, _: Record) -> float | None:
        best = fastest(result, "cpu", lambda peer: peer["library"] == library)
        return float(best["seconds"] / result["cpu"]["seconds"]) if best else None

    return figure


def faster_than(side: str, libraries: tuple[str, ...], settings: str = "") -> Figure:
    """Than the fastest such peer without TF32, of which lowdim may not be less accurate."""

    def counts(peer: Record) -> bool:
        return (
            peer["library"] in libraries and peer["settings"].startswith(settings) and IN_TF32 not in peer["settings"]
        )

    def figure(result: Record, _: Record) -> float | None:
        best = fastest(result, side, counts)
        if not best:
            return None
        speed = float(best["seconds"] / result[side]["seconds"])
        if result[side]["error"] > max(best["error"], ROUNDING.get(result["workload"], 0)):
            raise LessAccurateError(speed)
        return speed

    return figure


def from_python(figure: Figure) -> Figure:
    """With the Python package's run in place of the driver's."""

    def theirs(result: Record, ceilings: Record) -> float | None:
        runs = [peer for peer in result["peers"] if peer["library"] == OWN_PACKAGE and not peer["failure"]]
        return figure(result | {"cpu": runs[0]}, ceilings) if runs else None

    return theirs


def ratio(above: str, below: str) -> Figure:
    return lambda result, _: result[above]["seconds"] / result[below]["seconds"] if above in result else None


def input_bytes(result: Record) -> float:
    return float(result["rows"] * result["columns"] * (4 if result["dtype"] == "f32" else 8))


def gpu_milliseconds(result: Record, _: Record) -> float:
    return float(1000 * result["gpu"]["seconds"])


def gpu_microseconds(result: Record, _: Record) -> float:
    return float(1e6 * result["gpu"]["seconds"])


def share_of_copy(result: Record, ceilings: Record) -> float:
    """The fit reads the data, and the transform reads and writes it."""
    return float(3 * input_bytes(result) / result["gpu"]["seconds"] / ceilings["copy_bytes"])


def share_of_gemm(result: Record, ceilings: Record) -> float:
    operations = 2 * result["rows"] * result["columns"] * result["count"]
    return float(operations / result["gpu"]["seconds"] / ceilings["f32_operations"])


def over_products(result: Record, ceilings: Record) -> float:
    """Those of one triangle of the covariance."""
    return float(result["cpu"]["seconds"] / (result["rows"] * result["columns"] ** 2 / ceilings["f32_operations"]))


def pairs_over_gaussian(result: Record, _: Record) -> float | None:
    """The share of the pairs that are within eps, over scikit-learn's."""
    ours = fastest(result, "cpu", lambda peer: peer["library"] == OWN_PACKAGE)
    theirs = fastest(result, "cpu", lambda peer: peer["library"] == "scikit-learn")
    return float(ours["within_eps"] / theirs["within_eps"]) if ours and theirs else None


def over_upload(result: Record, ceilings: Record) -> float:
    run = result["gpu_from_host"]
    eigensolver = sum(stage["seconds"] for stage in run["stages"] if stage["name"] == "eigensolver")
    return float((run["seconds"] - eigensolver) / (input_bytes(result) / ceilings["upload_bytes"]))


OVER_SCIKIT_LEARN = {
    "zscale": 4,
    "pca-scaled": 2.5,
    "pca-variance": 1,
    "pca-randomized": 2,
    "pca-wide": 2,
    "pca-incremental": 20,
    "gaussian": 1.25,
    "sparse": 10,
    "lle-roll": 10,
    "lle-images": 3,
}

SPEED = faster_than("cpu", ("scikit-learn",), "defaults")

OVER_PEER = "speed over the fastest accurate peer's"
AHEAD = over_accurate_peer("cpu")
AT_CEILING = Target("", "time over the products' at the GEMM ceiling", over_products, most=1.05)
OVER_BARE = ratio("cpu", "bare")


def in_both_languages(target: Target) -> list[Target]:
    other = target.or_else and in_both_languages(target.or_else)[1]
    return [target, replace(target, what="that from Python", figure=from_python(target.figure), or_else=other)]


def cpu_targets(has_vnni: bool) -> list[Target]:
    twice = [
        *(Target(name, "speed over scikit-learn's", SPEED, least) for name, least in OVER_SCIKIT_LEARN.items()),
        Target("pca-bytes", OVER_PEER, AHEAD, 3 if has_vnni else 1.5),
        Target("pca-variance", OVER_PEER, AHEAD, 1.25, or_else=AT_CEILING),
        Target("pca-embeddings", OVER_PEER, AHEAD, 1.25, or_else=AT_CEILING),
        Target("pca-wide", OVER_PEER, AHEAD, 1.5),
        Target("serving", "time over bare sgemm", OVER_BARE, most=1.5),
        Target("hadamard", "speed over scikit-learn's Gaussian", over_fastest_of("scikit-learn"), 30),
    ]
    return [each for target in twice for each in in_both_languages(target)] + CPU


CPU = [
    Target("serving-row", "time over bare sgemv", OVER_BARE, most=1.5),
    Target("serving-row", "speed from Python over scikit-learn's", from_python(over_fastest_of("scikit-learn")), 10),
    Target("serving-row", "speed from Python over Faiss's", from_python(over_fastest_of("Faiss")), 1),
    Target("hadamard", "pairs within eps over the Gaussian's", pairs_over_gaussian, 1),
    Target("pca-scaled", "time over bare SYRK and dsyevd", OVER_BARE, most=1.25),
    Target("conjugate", "time over bare dsyevd", OVER_BARE, most=5),
    Target("sgd", "speed over the same loop in NumPy", faster_than("cpu", ("NumPy",), "the same"), 10),
]

OTHER_PCA = [
    f"pca-{kind}"
    for kind in (
        "variance",
        "bytes",
        "embeddings",
        "covariance",
        "svd",
        "randomized",
        "incremental",
        "wide",
        "gram",
        "auto",
    )
]

GPU = [
    Target("zscale", "share of the copy bandwidth", share_of_copy, 0.8),
    Target("pca-scaled", "ms", gpu_milliseconds, most=25),
    Target("pca-scaled", "speed over the fastest float32 peer's", faster_than("gpu", ("PyTorch", "CuPy", "cuML")), 2),
    Target("pca-scaled", "time from the host, less the eigensolver, over one upload", over_upload, most=1.2),
    *(Target(workload, OVER_PEER, over_accurate_peer("gpu"), 1.5) for workload in OTHER_PCA),
    Target("serving", "µs", gpu_microseconds, most=10),
    Target("conjugate", "ms", gpu_milliseconds, most=50),
    Target("sgd", "speed over the CPU's", ratio("cpu", "gpu"), 2),
    Target("sgd-617", "speed over the CPU's", ratio("cpu", "gpu"), 20),
    Target("gaussian", "share of cuBLAS's rate", share_of_gemm, 0.9),
    Target("sparse", "speed over torch.sparse.mm", faster_than("gpu", ("PyTorch",)), 3),
    Target("neighbors", "speed over torch.cdist and topk", faster_than("gpu", ("PyTorch",), "cdist"), 4),
]


def verdict(target: Target, side: str, result: Record, ceilings: Record) -> Record:
    """A figure is None where a peer or a run that it needs is missing, as when the GPU cannot hold the data."""
    bound = f"at least {target.least}" if target.least else f"at most {target.most}"
    try:
        figure = target.figure(result, ceilings) if side in result else None
        reached = None if figure is None else (target.least or 0) <= figure <= (target.most or figure)
    except LessAccurateError as error:
        figure, reached, bound = error.args[0], False, f"{bound} at no larger an error"
    if reached is False and target.or_else and (other := verdict(target.or_else, side, result, ceilings))["reached"]:
        return other
    return {"what": target.what, "bound": bound, "figure": figure, "reached": reached}


def verdicts(suite: str, result: Record, machine: Record) -> Iterator[Record]:
    side = {"full": "cpu", "large": "gpu"}.get(suite, "")
    if not machine.get(side):
        return
    for target in GPU if side == "gpu" else cpu_targets("vnni" in machine["cpu"]["libraries"]):
        if target.workload == result["workload"]:
            yield verdict(target, side, result, machine[side]["ceilings"])
