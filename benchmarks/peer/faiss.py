"""Faiss on the CPU: its PCA, its transform of a few rows, and its exact search.

Wide data is left out, since Faiss solves for every eigenvector of its Gram matrix, which takes minutes.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from peer import checks
from peer.common import Array, installed
from peer.job import Job, Peer, guarded

NAME = "Faiss"


def fitted(faiss: Any, x: Array, count: int) -> Any:
    model = faiss.PCAMatrix(x.shape[1], count)
    model.train(x)
    return model


def components_of(faiss: Any, model: Any) -> Array:
    return np.asarray(faiss.vector_to_array(model.A).reshape(model.d_out, model.d_in))


def pca(faiss: Any, job: Job) -> Iterator[Peer]:
    """It takes no share of the variance, so it is told the count."""
    variances = job.truth.variances
    count = job.k or int((variances.cumsum() <= 0.95 * variances.sum()).sum()) + 1

    def error_of(model: Any) -> float:
        found = faiss.vector_to_array(model.eigenvalues)[:count].astype(np.float64) / (len(job.x) - 1)
        return job.truth.pca_error(components_of(faiss, model), found)

    yield Peer(NAME, "PCAMatrix", partial(fitted, faiss, job.x, count), error_of)


def serving(faiss: Any, job: Job) -> Iterator[Peer]:
    x = job.x
    model = fitted(faiss, np.random.default_rng(0).standard_normal((4 * job.k, x.shape[1]), dtype=x.dtype), job.k)
    matrix, mean = components_of(faiss, model), faiss.vector_to_array(model.mean)

    def serve() -> Any:
        for _ in range(job.calls):
            scores = model.apply(x)
        return scores

    yield Peer(NAME, "PCAMatrix.apply", serve, partial(checks.projection_error, x, matrix=matrix, mean=mean))


def neighbors(faiss: Any, job: Job) -> Iterator[Peer]:
    yield Peer(NAME, "knn", lambda: faiss.knn(job.x, job.x, job.k + 1)[1], partial(checks.neighbor_error, job.x))


def peers(job: Job, on_gpu: bool) -> Iterator[Peer]:
    makers = {
        **dict.fromkeys(["pca-variance", "pca-bytes", "pca-embeddings", "pca-covariance", "pca-auto"], pca),
        **dict.fromkeys(["serving", "serving-row"], serving),
        "neighbors": neighbors,
    }
    if not on_gpu and job.workload in makers and (faiss := installed("faiss")):
        faiss.omp_set_num_threads(job.threads)
        yield from guarded(NAME, makers[job.workload](faiss, job))
