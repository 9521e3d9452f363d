"""scikit-learn and Intel's extension on the CPU, cuML on the GPU, and lowdim's own package, which share an interface.

The first peer of each workload has the library's defaults, but for what the workload itself names. Those after it have
the best settings that we know.
"""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np

from peer import checks
from peer.common import installed
from peer.job import Job, Peer, guarded

DEFAULTS = "defaults"
OWN_PACKAGE = "lowdim.py"


@dataclass
class Library:
    name: str
    package: str
    upload: Callable[[Any], Any]
    wait: Callable[[], None]

    @property
    def on_cpu(self) -> bool:
        return self.package != "cuml"

    def find(self, module: str, name: str) -> Any:
        return getattr(installed(f"{self.package}.{module}"), name, None)

    def peer(
        self, work: Callable[..., Any], error_of: Callable[[Any], float], tuned: dict[str, Any] | None = None
    ) -> Peer:
        """`work` takes the tuned settings. With any, even none, scikit-learn also skips its checks of the input."""
        unchecked = tuned is not None and self.on_cpu

        def run() -> Any:
            with installed("sklearn").config_context(assume_finite=True) if unchecked else nullcontext():
                result = work(**(tuned or {}))
            self.wait()
            return result

        words = [f"{key}={value}" for key, value in (tuned or {}).items()] + ["assume_finite"] * unchecked
        return Peer(self.name, ", ".join(words) or DEFAULTS, run, error_of)


def libraries(on_gpu: bool) -> Iterator[Library]:
    if not on_gpu and installed("sklearn"):
        yield Library("scikit-learn", "sklearn", lambda x: x, lambda: None)
    if not on_gpu and installed("sklearnex"):
        yield Library("Intel", "sklearnex", lambda x: x, lambda: None)
    if on_gpu and installed("cuml"):
        cupy = installed("cupy")
        yield Library("cuML", "cuml", cupy.asarray, cupy.cuda.Device().synchronize)


def zscale(library: Library, job: Job) -> Iterator[Peer]:
    x = library.upload(job.x)
    scaler = library.find("preprocessing", "StandardScaler")
    if scaler is None:
        return
    error_of = job.truth.score_error
    yield library.peer(lambda: scaler().fit_transform(x), error_of)
    if library.on_cpu:
        yield library.peer(lambda: scaler().fit_transform(x), error_of, {})


def pca(library: Library, job: Job) -> Iterator[Peer]:
    kind = job.workload.removeprefix("pca-")
    if not library.on_cpu and kind in ("variance", "bytes", "svd", "randomized", "wide"):
        return  # cuML has no such option, and would solve for all the columns of wide data
    x = library.upload(job.x)
    estimator = library.find("decomposition", "IncrementalPCA" if kind == "incremental" else "PCA")
    if estimator is None:
        return
    scaler = library.find("preprocessing", "StandardScaler") or installed("sklearn.preprocessing").StandardScaler
    named: dict[str, Any] = {"n_components": job.k or 0.95}
    if kind == "incremental":
        named["batch_size"] = max(len(x) // 100, job.k)
    elif library.on_cpu:
        solver = {"covariance": "covariance_eigh", "svd": "full", "randomized": "randomized"}.get(kind, "auto")
        named |= {"svd_solver": solver, "random_state": 0}

    def fit(astype: str | None = None, **tuned: Any) -> Any:
        rows = scaler().fit_transform(x) if kind == "scaled" else x.astype(astype) if astype else x
        return estimator(**named | tuned).fit(rows)

    def error_of(model: Any) -> float:
        return job.truth.pca_error(model.components_, model.explained_variance_)

    yield library.peer(fit, error_of)
    best: dict[str, dict[str, Any]] = {
        "scaled": {"copy": False},
        "bytes": {"astype": "float32"},
        "randomized": {"iterated_power": 2, "n_oversamples": job.k // 2},
        "incremental": {"batch_size": 10 * x.shape[1]},
        "wide": {"iterated_power": 1, "n_oversamples": job.k + 10},
    }
    if library.on_cpu or kind in ("scaled", "incremental"):
        yield library.peer(fit, error_of, best.get(kind, {}))
    if not library.on_cpu and kind != "incremental":
        yield library.peer(fit, error_of, {"svd_solver": "jacobi"})


def serving(library: Library, job: Job) -> Iterator[Peer]:
    x = library.upload(job.x)
    training = np.random.default_rng(0).standard_normal((4 * job.k, x.shape[1]), dtype=job.x.dtype)
    model = library.find("decomposition", "PCA")(n_components=job.k).fit(library.upload(training))

    def serve() -> Any:
        for _ in range(job.calls):
            scores = model.transform(x)
        return scores

    def error_of(scores: Any) -> float:
        return checks.projection_error(job.x, scores, model.components_, model.mean_)

    yield library.peer(serve, error_of)
    if library.on_cpu:
        yield library.peer(serve, error_of, {})


def projection(library: Library, job: Job) -> Iterator[Peer]:
    x = library.upload(job.x)
    kind = "gaussian" if job.workload == "hadamard" and library.name != OWN_PACKAGE else job.workload
    estimator = library.find("random_projection", f"{kind.title()}RandomProjection")
    if estimator is None:
        return

    def project() -> tuple[Any, Any]:
        model = estimator(n_components=job.k, random_state=0)
        return model.fit_transform(x), model

    def error_of(result: tuple[Any, Any]) -> float:
        return checks.projection_error(job.x, result[0], result[1].components_)

    settings: list[dict[str, Any] | None] = [None, {}] if library.on_cpu else [None]
    for tuned in settings:
        peer = library.peer(project, error_of, tuned)
        yield replace(peer, within_eps=lambda result: checks.share_within_eps(job.x, result[0]))


def neighbors(library: Library, job: Job) -> Iterator[Peer]:
    """scikit-learn's default is its best too: a threaded brute-force search."""
    x = library.upload(job.x)
    estimator = library.find("neighbors", "NearestNeighbors")
    yield library.peer(
        lambda: estimator(n_neighbors=job.k + 1).fit(x).kneighbors(x, return_distance=False),
        lambda lists: checks.neighbor_error(job.x, lists),
    )


def lle(library: Library, job: Job) -> Iterator[Peer]:
    estimator = library.find("manifold", "LocallyLinearEmbedding")
    if estimator is None:
        return

    @cache
    def exact_lists() -> Any:
        search = installed("sklearn.neighbors").NearestNeighbors(n_neighbors=10)
        return search.fit(job.x.astype(float)).kneighbors(return_distance=False)

    def fit(**tuned: Any) -> Any:
        return estimator(n_neighbors=10, n_components=job.k, random_state=0, **tuned).fit(job.x)

    def error_of(model: Any) -> float:
        return checks.embedding_error(job.x, exact_lists(), model.embedding_, model.reconstruction_error_)

    yield library.peer(fit, error_of)
    yield library.peer(fit, error_of, {"n_jobs": job.threads})


class OwnPackage(Library):
    """With scikit-learn's defaults, so that nothing but the import differs."""

    @property
    def on_cpu(self) -> bool:
        return True

    def find(self, module: str, name: str) -> Any:
        return partial(getattr(installed("lowdim"), name), device="cpu")


def peers(job: Job, on_gpu: bool) -> Iterator[Peer]:
    makers = {
        "zscale": zscale,
        "pca": pca,
        "serving": serving,
        "gaussian": projection,
        "sparse": projection,
        "hadamard": projection,
        "neighbors": neighbors,
        "lle": lle,
    }
    make = makers.get(job.workload.split("-")[0])
    if make and job.workload not in ("gaussian-stored", "pca-gram"):
        for library in libraries(on_gpu):
            yield from guarded(library.name, make(library, job))
        if not on_gpu and make is not neighbors and installed("lowdim"):
            yield from islice(make(OwnPackage(OWN_PACKAGE, "lowdim", lambda x: x, lambda: None), job), 1)
