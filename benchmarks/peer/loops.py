"""The network's sgd in NumPy, since no library has it."""

import json
import subprocess
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from peer.checks import Centred
from peer.common import Array
from peer.job import Job, Peer

LEARNING_RATE = 1e-6
BATCH_SIZE = 4096


def literal_step(x: Array, left: Array, u: Array, v: Array) -> None:
    """Backpropagation on one batch, where `left` is what the frozen nodes leave of `x`."""
    h = x @ u
    error = left - np.outer(h, v)
    u += LEARNING_RATE * ((error @ v) @ x)
    v += LEARNING_RATE * (h @ error)


def rearranged_step(x: Array, left: Array, u: Array, v: Array) -> None:
    """The same step without forming the error, which is the fastest that we found for NumPy."""
    h = x @ u
    u += LEARNING_RATE * ((left @ v - (v @ v) * h) @ x)
    v += LEARNING_RATE * (h @ left - (h @ h) * v)


def train(x: Array, epochs: list[int], step: Callable[[Array, Array, Array, Array], None]) -> Array:
    """Grows a network for as many epochs as lowdim took, so no time goes to a stop rule. Gives each v."""
    random = np.random.default_rng(0)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    left = z.copy()
    decoder = []
    for node_epochs in epochs:
        u, v = random.normal(0, 0.01, (2, z.shape[1])).astype(z.dtype)
        for _ in range(node_epochs):
            for first in range(0, len(z), BATCH_SIZE):
                step(z[first : first + BATCH_SIZE], left[first : first + BATCH_SIZE], u, v)
        left -= np.outer(z @ u, v)
        decoder.append(v)
    return np.array(decoder)


def peers(job: Job, on_gpu: bool) -> Iterator[Peer]:
    if on_gpu or job.workload != "sgd" or job.x.shape != (100_000, 20):
        return
    command = [str(job.programs / "lowdim"), "fit", "network", str(job.input_file), f"-k{job.k}", "--optimizer=sgd"]
    fitted = json.loads(subprocess.run([*command, "--device=cpu", "--json"], capture_output=True, check=True).stdout)
    training = job.x[: fitted["split"]["training"]]
    truth = Centred(training, standardize=True)
    error_of = partial(truth.pca_error, variances=truth.variances[: job.k])
    for settings, step in [("the same loop", literal_step), ("rearranged", rearranged_step)]:
        yield Peer("NumPy", settings, partial(train, training, fitted["epochs"], step), error_of)
