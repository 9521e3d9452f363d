"""Times lowdim beside its peers, on the same data and threads, in one run, and holds it to its targets.

On the CPU the peers are scikit-learn, Intel's extension for it, NumPy, PyTorch and Faiss, and on a GPU PyTorch, CuPy
and cuML: whichever are installed. It exits with 1 if a result of lowdim's is wrong, or a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from peer import arrays, estimators, faiss, loops, targets
from peer.common import Record, installed, release_gpu_memory
from peer.job import Job, Peer

WORKLOADS = [
    *["zscale", "pca-scaled", *targets.OTHER_PCA, "serving", "serving-row"],
    *["conjugate", "sgd", "sgd-617", "gaussian", "sparse", "hadamard", "neighbors", "lle-roll", "lle-images"],
]
WITHOUT_PEERS = ["moments-narrow", "moments-f64", "moments-u8"]  # run only by name, for their alternatives
PACKAGES = ["lowdim", "numpy", "sklearn", "sklearnex", "torch", "faiss", "cupy", "cuml"]
LINE = "{:<16}{:<5}{:<14}{:<52}{:>10}{:>6}{:>9}{:>13}"

# After a first run that takes longer than this, one more is enough: the warm-up is lost in it.
LONG_SECONDS = 5


def measure(peer: Peer, repeats: int, calls: int) -> Record:
    """The median time of a call after a warm-up, and the error of the last result."""
    seconds: list[float] = []
    while len(seconds) <= (1 if seconds and seconds[0] > LONG_SECONDS else repeats):
        result = None  # freed before the clock starts
        start = time.perf_counter()
        result = peer.run()
        seconds.append(time.perf_counter() - start)
    runs = [run / calls for run in seconds[1:]]
    median = statistics.median(runs)
    quality = {"error": peer.error_of(result)} | ({"within_eps": peer.within_eps(result)} if peer.within_eps else {})
    return {"seconds": median, "spread": (max(runs) - min(runs)) / 2 / median, "runs": runs} | quality


def measure_peers(job: Job, side: str, repeats: int) -> Iterator[Record]:
    """A peer that fails, for lack of memory perhaps, does not end the run, whether it is running or being set up."""

    def failed(library: str, settings: str, error: Exception) -> Record:
        return {"side": side, "library": library, "settings": settings, "failure": f"{type(error).__name__}: {error}"}

    for family in (estimators, arrays, faiss, loops):
        try:
            for peer in family.peers(job, side == "gpu"):
                try:
                    names = {"side": side, "library": peer.library, "settings": peer.settings, "failure": None}
                    yield names | measure(peer, repeats, job.calls)
                except Exception as error:
                    yield failed(peer.library, peer.settings, error)
        except Exception as error:
            yield failed("the next peer", "setting up", error)
    if side == "gpu":
        with suppress(Exception):  # a peer may have left its GPU unusable, and has said so
            release_gpu_memory()


def milliseconds(run: Record) -> str:
    return f"{1000 * run['seconds']:.{4 if run['seconds'] < 1e-4 else 2 if run['seconds'] < 0.01 else 1}f}"


def print_line(workload: str, side: str, library: str, settings: str, run: Record, ours: Record) -> None:
    if run.get("failure"):
        print(f"{workload:<16}{side:<5}{library:<14}{settings}: FAILED: {run['failure'][:200]}", flush=True)
        return
    error = "" if run.get("error") is None else f"{run['error']:.1e}"
    spread = f"±{100 * run['spread']:.0f}%" if len(run["runs"]) > 1 else ""
    figures = milliseconds(run), spread, error, f"{run['seconds'] / ours['seconds']:.2f}"
    pairs = f"  {run['within_eps']:.2%} of the pairs within eps" if "within_eps" in run else ""
    print(LINE.format(workload, side, library, settings, *figures) + pairs, flush=True)


def compare(job: Job, repeats: int, gpu_only: bool) -> None:
    """Adds the peers to the job's result, and prints them."""
    result = job.result
    data = f"{result['rows']} × {result['columns']} {result['dtype']}, {result['data']}"
    result["peers"] = []
    if result["failure"]:
        print_line(job.workload, "", "lowdim", data, result, result)
    if "gpu" not in result and (streamed := result.get("gpu_from_host")):  # the peers need resident data
        print_line(job.workload, "gpu", "lowdim", f"{data}, from the host", streamed, streamed)
    for side in (side for side in ("cpu", "gpu") if side in result):
        print_line(job.workload, side, "lowdim", data, result[side], result[side])
        if side == "cpu" and "bare" in result:
            print_line("", side, "bare BLAS", "", result["bare"], result[side])
        for name, run in result.get("gpu_alternatives", {}).items() if side == "gpu" else []:
            print_line("", side, "lowdim", f"with the alternative '{name}'", run, result[side])
        for peer in [] if gpu_only and side == "cpu" else measure_peers(job, side, repeats):
            result["peers"].append(peer)
            print_line("", side, peer["library"], peer["settings"], peer, result[side])


def in_words(verdict: Record) -> str:
    outcome = "not measured"
    if verdict["figure"] is not None:
        outcome = f"{verdict['figure']:.2f}, {'reached' if verdict['reached'] else 'MISSED'}"
    return f"{verdict['what']}, {verdict['bound']}: {outcome}"


def markdown_cells(result: Record) -> str:
    """What follows lowdim-bench's own cells: the GPU's fastest peer, the fastest accurate one, and the targets."""
    cells = [
        f"{peer['library']} {peer['settings']}: {milliseconds(peer)} ({peer['error']:.0e})"
        for peer in (targets.fastest(result, "gpu"), targets.fastest_accurate(result))
        if peer
    ]
    cells += [f"{peer['library']} FAILED" for peer in result["peers"] if peer["failure"]]
    return f" {'; '.join(dict.fromkeys(cells))} | {'; '.join(map(in_words, result['targets']))} |"


def print_heading(report: Record) -> None:
    cpu, gpu = report["cpu"], report["gpu"]
    print(f"CPU: {cpu['name']}, {cpu['cores']} threads; {cpu['libraries']}")
    print(
        f"GPU: {gpu['name']}; {gpu['libraries']}"
        if gpu
        else f"GPU: none, since {report['cuda_problem'] or 'none was asked for'}"
    )
    print(", ".join(f"{name} {version or 'is not installed'}" for name, version in report["packages"].items()))
    print("\n" + LINE.format("workload", "on", "library", "data, or settings", "ms", "", "error", "over lowdim"))


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"by default all: {', '.join(WORKLOADS)}")
    parser.add_argument("--suite", choices=["small", "quick", "full", "large"], default="full", help="[full]")
    parser.add_argument(
        "--repeats", type=int, default=3, help=f"timed runs of each; one for peers over {LONG_SECONDS} s [3]"
    )
    parser.add_argument("--gpu-only", action="store_true", help="time the CPU only where a GPU's target needs it")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build/bin", help="lowdim's programs")
    parser.add_argument("-o", "--output", type=Path, help="write all the results as JSON, for plot.py")
    parser.add_argument("--markdown", type=Path, help="write the GPU's results as a table, for a bug report")
    parser.add_argument("-k", help="as for lowdim-bench")
    passed_on = ["device", "threads", "dtype", "data", "label", "drop", "missing"]
    for name in passed_on:
        parser.add_argument(f"--{name}", help="as for lowdim-bench")
    options = parser.parse_args()
    if not (options.bin / "lowdim-bench").exists():
        parser.error(f"there is no lowdim-bench in {options.bin}: run scripts/build.sh, or give --bin")
    if unknown := set(options.workloads) - {*WORKLOADS, *WITHOUT_PEERS}:
        parser.error(f"{unknown.pop()} is not one of the workloads: {', '.join(WORKLOADS)}")
    for output in (options.output, options.markdown):
        if output and not output.parent.is_dir():
            parser.error(f"{output} is in no existing folder")
    if (options.device or "").startswith("cuda:"):  # so that the peers take that card too
        index = options.device.removeprefix("cuda:")
        if not index.isdecimal():
            parser.error(f"--device is '{options.device}', but must be all, cpu, cuda or cuda:N")
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
        renumbered = dict(zip(map(str, range(len(visible))), visible, strict=True))
        os.environ["CUDA_VISIBLE_DEVICES"] = renumbered.get(index, "") if visible != [""] else index
        options.device = "cuda"
    flags = {name: f"--{name}=" for name in ["suite", "repeats", *passed_on]} | {"k": "-k"}
    return options, [f"{flag}{value}" for name, flag in flags.items() if (value := getattr(options, name)) is not None]


def main() -> int:
    warnings.simplefilter("ignore", FutureWarning)  # of one peer about another
    options, settings = parse_options()
    packages = {name: getattr(installed(name), "__version__", None) for name in PACKAGES}
    report: Record = {}
    table: list[str] = []
    for workload in options.workloads or WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            input_file, row_file = Path(folder) / "input.npy", Path(folder) / "row.md"
            command = [options.bin / "lowdim-bench", workload, *settings, "--json", f"--save-input={input_file}"]
            command += [f"--output={row_file}"]
            if options.gpu_only and not options.device and not workload.startswith("sgd"):
                command += ["--device=cuda"]
            finished = subprocess.run(command, stdout=subprocess.PIPE)
            if not finished.stdout:
                return finished.returncode  # it has said why
            machine = json.loads(finished.stdout)
            result = next(result for result in machine["results"] if result["workload"] == workload)
            heading, rule, *rows = row_file.read_text().splitlines()
            if not report:
                table = [f"{heading} Fastest peer; fastest accurate one | Targets |", f"{rule}---|---|"]
                report = machine | {"packages": packages, "results": []}
                print_heading(report)
            job = Job(result, input_file, options.bin, machine["cpu"]["cores"])
            limiter = installed("threadpoolctl")
            with limiter.threadpool_limits(job.threads) if limiter else nullcontext():
                compare(job, options.repeats, options.gpu_only)

        usual_data = not (options.data or options.dtype or options.k)
        result["targets"] = list(targets.verdicts(options.suite, result, machine)) if usual_data else []
        for verdict in result["targets"]:
            print(f"{'':<16}target: {in_words(verdict)}", flush=True)
        report["results"].append(result)
        if options.output:
            options.output.write_text(json.dumps(report, indent=2) + "\n")
        table.append(next(row for row in rows if row.startswith(f"| {workload} ")) + markdown_cells(result))
        if options.markdown:
            options.markdown.write_text("\n".join(table) + "\n")

    results = report["results"]
    missed = any(verdict["reached"] is False for result in results for verdict in result["targets"])
    return 1 if missed or not all(result["right"] for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
