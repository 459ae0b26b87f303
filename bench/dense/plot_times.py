#!/usr/bin/env python3
"""Draws time against n for each path, from the file of `bench-dense --csv`."""

import argparse
import csv
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

Times = dict[tuple[str, str], dict[int, float]]


class Curve(NamedTuple):
    table: str
    path: str
    label: str
    colour: str
    style: str


SINGLE = (
    Curve("solve", "dgesv", "dgesv, one thread", "dimgrey", "s--"),
    Curve("solve", "threaded", "dgesv, all threads", "darkgrey", "s:"),
    Curve("solve", "pilot", "cuSOLVER, allocating and copying", "tab:red", "^--"),
    Curve("solve", "cpu", "Graft, cpu", "tab:blue", ".-"),
    Curve("solve", "gpu", "Graft, gpu", "tab:green", ".-"),
    Curve("solve", "auto", "Graft, auto", "black", "o-"),
)
BATCHES = (
    Curve("resident-batch", "cuBLAS", "cuBLAS, solve", "tab:red", "^--"),
    Curve("resident-batch", "Graft", "Graft, solve", "black", "o-"),
    Curve("resident-invert-batch", "cuBLAS", "cuBLAS, invert", "tab:orange", "^--"),
    Curve("resident-invert-batch", "Graft", "Graft, invert", "tab:blue", "o-"),
)


def read_times(path: Path) -> Times:
    """Seconds by table and path, and then by n. A later row replaces an earlier one."""
    times: Times = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            by_size = times.setdefault((row["table"], row["path"]), {})
            by_size[int(row["n"])] = float(row["seconds"])
    return times


def draw(axes: Axes, title: str, curves: tuple[Curve, ...], times: Times) -> None:
    axes.set(title=title, xlabel="n", ylabel="microseconds per system")
    for curve in curves:
        if by_size := times.get((curve.table, curve.path)):
            sizes = sorted(by_size)
            axes.loglog(
                sizes,
                [1e6 * by_size[n] for n in sizes],
                curve.style,
                color=curve.colour,
                label=curve.label,
                fillstyle="none",
            )
    if not axes.lines:
        axes.text(0.5, 0.5, "not measured", ha="center")
        return
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("png", type=Path)
    arguments = parser.parse_args()
    times = read_times(arguments.csv)
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    draw(figure.add_subplot(1, 2, 1), "One solve from host memory", SINGLE, times)
    draw(figure.add_subplot(1, 2, 2), "Batches resident on the GPU", BATCHES, times)
    figure.savefig(arguments.png, dpi=110)


if __name__ == "__main__":
    main()
