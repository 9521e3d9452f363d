"""How often, and how fast, lowdim and its peers find a dimension that is known. It prints a table in Markdown."""

import argparse
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import skdim
from numpy.typing import NDArray
from sklearn.decomposition import PCA

Floats = NDArray[np.float64]
Estimator = Callable[[Floats], float]

# rows, columns, rank, and the noise's deviation over the signal's
SHAPES = [(5000, 20, 5, 0.05), (5000, 20, 5, 0.5), (5000, 20, 5, 1), (50_000, 30, 6, 0.5), (5000, 100, 10, 0.5)]
SHAPES += [(500, 100, 10, 1), (2000, 200, 20, 1), (100, 300, 8, 1), (300, 12, 3, 0.4), (5000, 50, 0, 1)]


@dataclass
class Case:
    kind: str
    x: Floats
    dimension: int


def flat_cases(random: np.random.Generator) -> Iterator[Case]:
    """Factors and noise. "Even" gives every column the same share of noise, as the peers assume."""
    for kind in ("even noise", "uneven noise", "one strong factor", "a far cell and a total"):
        for rows, columns, rank, noise in SHAPES:
            weights = random.standard_normal((rank, columns))
            if kind == "one strong factor":
                weights[:1] = 6 * random.uniform(0.7, 1.3, columns)
            weights /= np.linalg.norm(weights, axis=0) if kind == "even noise" else np.sqrt(max(rank, 1))
            levels = noise * (1 if kind == "even noise" else np.exp(random.uniform(-0.7, 0.7, columns)))
            x = random.standard_normal((rows, rank)) @ weights + levels * random.standard_normal((rows, columns))
            x *= np.exp(random.uniform(-3, 3, columns))
            if kind == "a far cell and a total":
                if rank == 0:
                    continue  # the total is then a direction that stands out
                x = np.column_stack([x, x.sum(axis=1)])
                x[random.integers(rows), random.integers(columns)] = -9999
            yield Case(kind, x, rank)


def curved_cases(random: np.random.Generator, rows: int) -> Iterator[Case]:
    def turned(x: Floats, columns: int, noise: float = 0) -> Floats:
        basis = np.linalg.qr(random.standard_normal((columns, x.shape[1])))[0]
        return np.asarray(x @ basis.T + noise * random.standard_normal((rows, columns)))

    def sphere(m: int) -> Floats:
        x = random.standard_normal((rows, m + 1))
        return np.asarray(x / np.linalg.norm(x, axis=1, keepdims=True))

    for m in (2, 5, 10, 20, 40):
        yield Case("spheres", sphere(m), m)
    for m in (10, 24):
        yield Case("cubes", turned(random.random((rows, m)), 3 * m), m)
    for m in (3, 8):
        angles = random.uniform(0, 2 * np.pi, (rows, m))
        yield Case("tori", np.column_stack([np.cos(angles), np.sin(angles)]), m)
    t = random.uniform(1.5 * np.pi, 4.5 * np.pi, rows)
    roll = np.column_stack([t * np.cos(t), random.uniform(0, 21, rows), t * np.sin(t)])
    yield Case("with noise", turned(roll, 3, 0.3), 2)
    yield Case("with noise", turned(roll, 50, 0.1), 2)
    yield Case("with noise", turned(sphere(10), 50, 0.02), 10)


def parallel_analysis(z: Floats) -> float:
    """Horn's (1965): the leading eigenvalues above the 95% point of those of 20 tables with shuffled columns."""
    random = np.random.default_rng(0)
    values, *shuffled = (
        np.linalg.eigvalsh(y.T @ y)[::-1] for y in [z, *(random.permuted(z, axis=0) for _ in range(20))]
    )
    return float(np.argmin(values > np.quantile(shuffled, 0.95, axis=0)))


def minka(z: Floats) -> float:
    """It refuses more columns than rows, which counts as a miss."""
    return float(PCA("mle").fit(z).n_components_) if len(z) >= z.shape[1] else np.nan


def simplex_skewness(z: Floats) -> float:
    """On a neighbourhood of 100 for every 100th row, since one for each takes minutes."""
    nearest = (np.argsort(((z - centre) ** 2).sum(axis=1))[1:101] for centre in z[: len(z) // 100])
    return float(np.mean([skdim.id.ESS().fit_once(z[rows]).dimension_ for rows in nearest]))


def of_skdim(name: str, **parameters: object) -> Estimator:
    return lambda z: float(getattr(skdim.id, name)(**parameters).fit(z).dimension_)


FLAT_PEERS: dict[str, Estimator] = {
    "scikit-learn, `mle`": minka,
    "parallel analysis": parallel_analysis,
    "scikit-dimension, `lPCA`": of_skdim("lPCA"),
}
CURVED_PEERS: dict[str, Estimator] = {
    **{f"scikit-dimension, `{name}`": of_skdim(name) for name in ("lPCA", "MOM", "MLE", "TwoNN", "FisherS")},
    "scikit-dimension, `ESS`": simplex_skewness,
}


def run_lowdim(program: Path, x: Floats) -> tuple[dict[str, float], float]:
    """All three estimates, and the seconds that they took together, without the reading."""
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, x)
        command = [str(program), "analyze", file.name, "--json", "--device", "cpu"]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return result["dimension"], result["seconds"]["fit"]


def print_table(
    program: Path, cases: list[Case], own: list[str], peers: dict[str, Estimator], score: Callable[[float, int], float]
) -> None:
    """Each kind's mean score, that of all the cases, and the seconds for them all. Peers get z-scaled columns."""
    runs = [run_lowdim(program, case.x) for case in cases]
    lines = {f"lowdim, `{key}`": ([found[key] for found, _ in runs], sum(t for _, t in runs)) for key in own}
    scaled = [(case.x - case.x.mean(axis=0)) / case.x.std(axis=0) for case in cases]
    for name, estimator in peers.items():
        start = time.perf_counter()
        lines[name] = ([estimator(z) for z in scaled], time.perf_counter() - start)

    kinds = np.array([case.kind for case in cases])
    print("| |", " | ".join(dict.fromkeys(kinds)), "| all | seconds |\n" + "|---" * (len(set(kinds)) + 3) + "|")
    for name, (estimates, seconds) in lines.items():
        scores = np.array([score(found, case.dimension) for found, case in zip(estimates, cases, strict=True)])
        means = [scores[kinds == kind].mean() for kind in dict.fromkeys(kinds)] + [scores.mean()]
        print(f"| {name} |", " | ".join(f"{mean:.0%}" for mean in means), f"| {seconds:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parent.parent / "build" / "bin")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3, help="of each flat case")
    parser.add_argument("--rows", type=int, default=10_000, help="of each curved case")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers'
    random = np.random.default_rng(arguments.seed)
    program = arguments.bin / "lowdim"

    flat = [case for _ in range(arguments.repeats) for case in flat_cases(random)]
    print(f"Exact, of {len(flat)} flat cases\n")
    print_table(program, flat, ["spectrum", "network"], FLAT_PEERS, lambda found, truth: found == truth)
    curved = list(curved_cases(random, arguments.rows))
    print(f"\nMean error, on {len(curved)} curved cases\n")
    print_table(program, curved, ["manifold"], CURVED_PEERS, lambda found, truth: abs(found / truth - 1))


if __name__ == "__main__":
    main()
