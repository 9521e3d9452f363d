"""Draws the JSON of lowdim-bench or peers.py, as SVG or PNG.

`speedup` shows lowdim's speed over each peer's, and the GPU's over the CPU's. `scaling` shows the times of a sweep, and
the size at which the GPU starts to win.
"""

import argparse
import json
import math
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from peer.targets import fastest, fastest_accurate

Record = dict[str, Any]
SIDES = {"cpu": "CPU", "gpu": "GPU, data resident", "gpu_from_host": "GPU, from host memory"}


def hardware(report: Record) -> str:
    cpu = f"{report['cpu']['name']}, {report['cpu']['cores']} threads"
    return f"{cpu}; {report['gpu']['name']}" if report["gpu"] else f"{cpu}; no GPU"


def speedups(result: Record) -> dict[str, float]:
    ratios: dict[str, float] = {}
    if result.get("peers"):
        defaults = fastest(
            result, "cpu", lambda peer: (peer["library"], peer["settings"]) == ("scikit-learn", "defaults")
        )
        peers = {
            "over scikit-learn's defaults": defaults,
            "over the fastest accurate peer": fastest_accurate(result, "cpu"),
            "over the fastest accurate peer on the GPU": fastest_accurate(result, "gpu"),
        }
        ratios = {name: peer["seconds"] / result[peer["side"]]["seconds"] for name, peer in peers.items() if peer}
    for side in ("gpu", "gpu_from_host"):
        if side in result and "cpu" in result:
            ratios[f"{SIDES[side]}, over the CPU"] = result["cpu"]["seconds"] / result[side]["seconds"]
    return ratios


def draw_speedup(report: Record) -> Figure:
    rows = [(result, ratios) for result in report["results"] if (ratios := speedups(result))]
    if not rows:
        sys.exit("error: these results have neither a peer nor both devices, so there is nothing to compare")
    names = list(dict.fromkeys(name for _, ratios in rows for name in ratios))
    bars = sum(len(ratios) + 1 for _, ratios in rows)
    figure = Figure(figsize=(8, 1.6 + 0.125 * bars), layout="constrained")
    axes = figure.subplots()
    top = 0
    legend = {}
    ticks = {}
    for result, ratios in rows:
        for place, (name, ratio) in enumerate(ratios.items(), top):
            legend[name] = axes.barh(place, ratio - 1, left=1, height=0.9, color=f"C{names.index(name)}")[0]
            axes.text(
                1.03 * max(ratio, 1),
                place,
                f"{ratio:.{2 if ratio < 1 else 1 if ratio < 10 else 0}f}×",
                va="center",
                fontsize=7,
            )
        ticks[top + (len(ratios) - 1) / 2] = f"{result['workload']}, {result['rows']:,} × {result['columns']:,}"
        top += len(ratios) + 1
    axes.set_yticks(list(ticks), list(ticks.values()), fontsize=9)
    axes.set(xscale="log", ylim=(top - 1, -1), xlabel=f"lowdim's speed-up ({hardware(report)})")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(list(legend.values()), list(legend), loc="outside upper center", ncols=2, fontsize=9, frameon=False)
    return figure


def crossover(sizes: list[int], ratios: list[float]) -> float | None:
    """The size from which the CPU's time over the GPU's stays above 1, between two sizes on log scales."""
    if ratios[-1] <= 1:
        return None
    for (small, below), (large, above) in reversed(list(pairwise(zip(sizes, ratios, strict=True)))):
        if below <= 1:
            return float(small * (large / small) ** (math.log(below) / math.log(below / above)))
    return sizes[0]


def sweeps(report: Record) -> dict[tuple[str, str], list[Record]]:
    """By their title and what they vary: the rows if any do, and else the columns."""
    for varied, fixed in (("rows", "columns"), ("columns", "rows")):
        groups = defaultdict(list)
        for result in sorted(report["results"], key=lambda result: result[varied]):
            if any(side in result for side in SIDES):
                groups[f"{result['workload']}, {result[fixed]:,} {fixed}", varied].append(result)
        if found := {key: results for key, results in groups.items() if len(results) > 1}:
            return found
    sys.exit("error: these results hold no sweep: give lowdim-bench several --rows or --columns")


def draw_scaling(report: Record) -> Figure:
    found = sweeps(report)
    across = min(len(found), 3)
    down = math.ceil(len(found) / across)
    figure = Figure(figsize=(max(4.2 * across, 6), 0.4 + 3.2 * down), layout="constrained")
    figure.suptitle(hardware(report), fontsize=10)
    for place, ((title, varied), results) in enumerate(found.items(), 1):
        axes = figure.add_subplot(down, across, place, title=title, xlabel=varied, ylabel="ms")
        for side in SIDES:
            if not (runs := [result for result in results if side in result]):  # a sweep may outgrow the GPU
                continue
            sizes = [run[varied] for run in runs]
            label = SIDES[side]
            color = f"C{list(SIDES).index(side)}"
            if side != "cpu" and "cpu" in runs[0]:
                size = crossover(sizes, [run["cpu"]["seconds"] / run[side]["seconds"] for run in runs])
                label += (
                    ": does not win"
                    if size is None
                    else ": wins at every size"
                    if size == sizes[0]
                    else f": wins from {size:,.0f}"
                )
                print(f"{title}: {label}")
                if size is not None and size > sizes[0]:
                    axes.axvline(size, color=color, linestyle=":")
            axes.loglog(sizes, [1000 * run[side]["seconds"] for run in runs], "o-", color=color, label=label)
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.legend(fontsize=8)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["speedup", "scaling"])
    parser.add_argument("results", type=Path, help="a JSON file")
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lowdim"})
    try:
        report = json.loads(options.results.read_text())
        figure = draw_speedup(report) if options.kind == "speedup" else draw_scaling(report)
        figure.savefig(options.output, dpi=130, metadata={"Date": None, "Creator": None})
    except (json.JSONDecodeError, KeyError):
        sys.exit(f"error: {options.results} is not the JSON of lowdim-bench or peers.py")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
