"""Each method in a few lines of PyTorch or CuPy, as their users write it. PyTorch runs on the CPU too."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from peer import checks
from peer.common import installed
from peer.job import Job, Peer, guarded

IN_TF32 = ", TF32"


@dataclass
class Library:
    name: str
    xp: Any  # the module
    upload: Callable[[Any], Any]
    wait: Callable[[], None]
    has_tf32: bool = False

    @property
    def is_torch(self) -> bool:
        return self.name == "PyTorch"

    def peer(self, settings: str, work: Callable[[], Any], error_of: Callable[[Any], float]) -> Peer:
        def run() -> Any:
            result = work()
            self.wait()
            return result

        return Peer(self.name, settings, run, error_of)

    def and_in_tf32(self, peers: Iterator[Peer]) -> Iterator[Peer]:
        """Each peer, and then the same with its products in TF32 where there is that choice."""

        def run(peer: Peer) -> Any:
            self.xp.set_float32_matmul_precision("high")
            try:
                return peer.run()
            finally:
                self.xp.set_float32_matmul_precision("highest")

        for peer in peers:
            yield peer
            if self.has_tf32:
                yield replace(peer, settings=peer.settings + IN_TF32, run=partial(run, peer))

    def z_scores(self, x: Any) -> Any:
        deviation, mean = self.xp.std_mean(x, 0, correction=0) if self.is_torch else (x.std(0), x.mean(0))
        z = x - mean
        z /= deviation + (deviation == 0)
        return z


def libraries(on_gpu: bool, threads: int) -> Iterator[Library]:
    if (torch := installed("torch")) and (not on_gpu or torch.cuda.is_available()):
        torch.set_num_threads(threads)
        upload = partial(torch.as_tensor, device="cuda" if on_gpu else "cpu")
        yield Library("PyTorch", torch, upload, torch.cuda.synchronize if on_gpu else lambda: None, on_gpu)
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
        if job.workload == "pca-bytes":
            z = x.float() if library.is_torch else x.astype("float32")
            z -= z.mean(0)
            return z
        return library.z_scores(x) if scales else x - x.mean(0)

    def leading(scatter: Any) -> tuple[Any, Any]:
        values, vectors = xp.linalg.eigh(scatter / (len(x) - 1))
        values = xp.flipud(values)
        count = job.k or int((values.cumsum(0) <= 0.95 * values.sum()).sum()) + 1
        return xp.flipud(vectors[:, -count:].T), values[:count]

    def by_covariance() -> tuple[Any, Any]:
        z = centred()
        return leading(z.T @ z)

    def by_gram() -> tuple[Any, Any]:
        z = centred()
        vectors, variances = leading(z @ z.T)
        return vectors @ z / xp.sqrt(variances * (len(x) - 1))[:, None], variances

    def by_batches() -> tuple[Any, Any]:
        step = -(-len(x) // 100)
        origin = x[:step].mean(0)
        sums: Any = 0
        scatter: Any = 0
        for first in range(0, len(x), step):
            z = x[first : first + step] - origin
            sums += z.sum(0)
            scatter += z.T @ z
        return leading(scatter - xp.outer(sums, sums) / len(x))

    def by_svd() -> tuple[Any, Any]:
        _, singular, vectors = xp.linalg.svd(centred(), full_matrices=False)
        return vectors[: job.k], singular[: job.k] ** 2 / (len(x) - 1)

    def by_sketch(**settings: int) -> tuple[Any, Any]:
        _, singular, vectors = xp.svd_lowrank(centred(), **settings)
        return vectors.T[: job.k], singular[: job.k] ** 2 / (len(x) - 1)

    def peer(settings: str, work: Callable[[], tuple[Any, Any]]) -> Peer:
        return library.peer(settings, work, lambda result: job.truth.pca_error(*result))

    kind = job.workload.removeprefix("pca-")
    if kind == "svd":
        yield peer("svd", by_svd)
    elif kind == "incremental":
        yield peer("eigh of the batches' sums", by_batches)
    elif kind != "randomized":
        wide = x.shape[1] > len(x)
        yield peer("eigh of the Gram matrix", by_gram) if wide else peer("eigh of the covariance", by_covariance)
    if kind in ("randomized", "wide", "auto") and library.is_torch:
        width = min(2 * job.k + 10, *x.shape)
        yield peer("svd_lowrank", partial(by_sketch, q=job.k))
        yield peer(f"svd_lowrank, q={width}, niter=1", partial(by_sketch, q=width, niter=1))
        yield peer(f"svd_lowrank, q={width}", partial(by_sketch, q=width))
        yield peer(f"svd_lowrank, q={width}, niter=8", partial(by_sketch, q=width, niter=8))


def serving(library: Library, job: Job) -> Iterator[Peer]:
    """The mean and the scale are folded into a bias and the weights beforehand, and the scores have their place."""
    random = np.random.default_rng(0)
    matrix = random.standard_normal((job.k, job.x.shape[1]), dtype=job.x.dtype)
    mean = random.standard_normal(job.x.shape[1], dtype=job.x.dtype)
    x, weights, bias = map(library.upload, (job.x, matrix.T.copy(), -matrix @ mean))
    scores = x @ weights
    xp = library.xp

    def serve() -> Any:
        for _ in range(job.calls):
            if library.is_torch:
                xp.addmm(bias, x, weights, out=scores)
            else:
                xp.add(xp.dot(x, weights, out=scores), bias, out=scores)
        return scores

    error_of = partial(checks.projection_error, job.x, matrix=matrix, mean=mean)
    yield library.peer("addmm" if library.is_torch else "dot and add", serve, error_of)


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
    x = library.upload(job.x)
    xp = library.xp

    def nearest(distances: Any) -> Any:
        if library.is_torch:
            return distances.topk(job.k + 1, largest=False).indices
        found = []
        for _ in range(job.k + 1):  # CuPy's argpartition would sort every row
            found.append(distances.argmin(1))
            distances[xp.arange(len(distances)), found[-1]] = np.inf
        return xp.stack(found, 1)

    def search(distances: Callable[[Any], Any]) -> Any:
        return xp.vstack([nearest(distances(x[first : first + 4096])) for first in range(0, len(x), 4096)])

    def by_products() -> Any:
        norms = (x * x).sum(1)
        return search(lambda slab: xp.addmm(norms, slab, x.T, alpha=-2) if library.is_torch else norms - 2 * slab @ x.T)

    error_of = partial(checks.neighbor_error, job.x)
    if library.is_torch:
        yield library.peer("cdist and topk", partial(search, lambda slab: xp.cdist(slab, x)), error_of)
    yield library.peer("addmm and topk" if library.is_torch else "a product and argmin", by_products, error_of)


def peers(job: Job, on_gpu: bool) -> Iterator[Peer]:
    makers = {
        "zscale": zscale,
        "pca": pca,
        "serving": serving,
        "gaussian": projection,
        "sparse": projection,
        "neighbors": neighbors,
    }
    if make := makers.get(job.workload.split("-")[0]):
        multiplies_floats = job.result["dtype"] == "f32" and job.workload not in ("zscale", "sparse", "pca-svd")
        for library in libraries(on_gpu, job.threads):
            made = make(library, job)
            yield from guarded(library.name, library.and_in_tf32(made) if multiplies_floats else made)
