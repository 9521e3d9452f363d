"""Each method in a few lines of PyTorch or CuPy, as their users write it. PyTorch runs on the CPU too."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from peer import checks
from peer.common import installed
from peer.job import Job, Peer


@dataclass
class Library:
    name: str
    xp: Any  # the module
    upload: Callable[[Any], Any]
    wait: Callable[[], None]

    @property
    def is_torch(self) -> bool:
        return self.name == "PyTorch"

    def peer(self, settings: str, work: Callable[[], Any], error_of: Callable[[Any], float]) -> Peer:
        def run() -> Any:
            result = work()
            self.wait()
            return result

        return Peer(self.name, settings, run, error_of)

    def z_scores(self, x: Any) -> Any:
        deviation, mean = self.xp.std_mean(x, 0, correction=0) if self.is_torch else (x.std(0), x.mean(0))
        z = x - mean
        z /= deviation + (deviation == 0)
        return z


def libraries(on_gpu: bool, threads: int) -> Iterator[Library]:
    if (torch := installed("torch")) and (not on_gpu or torch.cuda.is_available()):
        torch.set_num_threads(threads)
        upload = partial(torch.as_tensor, device="cuda" if on_gpu else "cpu")
        yield Library("PyTorch", torch, upload, torch.cuda.synchronize if on_gpu else lambda: None)
    if on_gpu and (cupy := installed("cupy")):
        yield Library("CuPy", cupy, cupy.asarray, cupy.cuda.Device().synchronize)


def zscale(library: Library, job: Job) -> Iterator[Peer]:
    error_of = job.truth.score_error
    yield library.peer("mean and std", partial(library.z_scores, library.upload(job.x)), error_of)


def pca(library: Library, job: Job) -> Iterator[Peer]:
    x = library.upload(job.x)
    xp = library.xp
    scales = job.workload == "pca-scaled"

    def centred() -> Any:
        return library.z_scores(x) if scales else x - x.mean(0)

    def by_covariance() -> tuple[Any, Any]:
        z = centred()
        values, vectors = xp.linalg.eigh(z.T @ z / (len(z) - 1))
        return xp.flipud(vectors[:, -job.k :].T), xp.flipud(values[-job.k :])

    def with_tf32() -> tuple[Any, Any]:
        before = xp.get_float32_matmul_precision()
        xp.set_float32_matmul_precision("high")
        try:
            return by_covariance()
        finally:
            xp.set_float32_matmul_precision(before)

    def by_sketch(**settings: int) -> tuple[Any, Any]:
        _, singular, vectors = xp.svd_lowrank(centred(), **settings)
        return vectors.T[: job.k], singular[: job.k] ** 2 / (len(x) - 1)

    def peer(settings: str, work: Callable[[], tuple[Any, Any]]) -> Peer:
        return library.peer(settings, work, lambda result: job.truth.pca_error(*result))

    if job.workload in ("pca-scaled", "pca-covariance"):
        yield peer("eigh of the covariance", by_covariance)
        if library.is_torch and x.is_cuda:
            yield peer("the same in TF32", with_tf32)
    elif library.is_torch:
        width = min(2 * job.k + 10, *x.shape)
        yield peer("svd_lowrank", partial(by_sketch, q=job.k))
        yield peer(f"svd_lowrank, q={width}", partial(by_sketch, q=width))


def projection(library: Library, job: Job) -> Iterator[Peer]:
    """The matrix is made beforehand, and only the product is timed."""
    x = library.upload(job.x)
    random = np.random.default_rng(0)
    shape = (job.k, x.shape[1])
    if job.workload == "gaussian":
        matrix = random.standard_normal(shape, dtype=job.x.dtype)
    else:
        draws = random.random(shape, dtype=np.float32) * 2 * np.sqrt(x.shape[1], dtype=np.float32)
        matrix = (draws < 2).astype(job.x.dtype) - 2 * (draws < 1).astype(job.x.dtype)
    stored = library.upload(matrix)
    error_of = partial(checks.projection_error, job.x, matrix=matrix)

    if job.workload == "gaussian":
        yield library.peer("a stored matrix", lambda: x @ stored.T, error_of)
    elif library.is_torch:
        multiply = library.xp.sparse.mm
        coordinates, rows = stored.to_sparse(), stored.to_sparse_csr()
        yield library.peer("sparse.mm, COO", lambda: multiply(coordinates, x.T).T, error_of)
        yield library.peer("sparse.mm, CSR", lambda: multiply(rows, x.T.contiguous()).T, error_of)
    else:
        rows = installed("cupyx.scipy.sparse").csr_matrix(stored)
        yield library.peer("CSR", lambda: (rows @ x.T).T, error_of)


def neighbors(library: Library, job: Job) -> Iterator[Peer]:
    if not library.is_torch:
        return
    x = library.upload(job.x)
    torch = library.xp

    def search(distances: Callable[[Any], Any]) -> Any:
        return torch.cat([distances(slab).topk(job.k + 1, largest=False).indices for slab in x.split(4096)])

    def by_products() -> Any:
        norms = x.square().sum(1)
        return search(lambda slab: torch.addmm(norms, slab, x.T, alpha=-2))

    error_of = partial(checks.neighbor_error, job.x)
    yield library.peer("cdist and topk", partial(search, lambda slab: torch.cdist(slab, x)), error_of)
    yield library.peer("addmm and topk", by_products, error_of)


def peers(job: Job, on_gpu: bool) -> Iterator[Peer]:
    makers = {"zscale": zscale, "gaussian": projection, "sparse": projection, "neighbors": neighbors}
    makers |= dict.fromkeys(["pca-scaled", "pca-covariance", "pca-randomized", "pca-wide"], pca)
    if make := makers.get(job.workload):
        for library in libraries(on_gpu, job.threads):
            yield from make(library, job)
