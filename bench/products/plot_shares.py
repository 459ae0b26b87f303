#!/usr/bin/env python3
"""Draws the share of the memory's bandwidth against size, from `bench-products --csv`."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Seconds by table and n, and then by path.
Rows = dict[str, dict[int, dict[str, float]]]

# The label, the table, the paths of which the fastest is drawn, the colour and the style.
Curve = tuple[str, str, tuple[str, ...], str, str]

SYMV: tuple[Curve, ...] = (
    ("Graft", "SYMV double aligned", ("Graft U",), "black", "o-"),
    ("Graft, unaligned", "SYMV double unaligned", ("Graft U",), "dimgrey", ".:"),
    ("Graft, float", "SYMV float aligned", ("Graft U",), "tab:blue", ".-"),
    ("cuBLAS", "SYMV double aligned", ("cuBLAS L", "cuBLAS U"), "tab:red", "^--"),
    ("cuBLAS with atomics", "SYMV double aligned", ("atomics",), "tab:orange", "v--"),
)
BSR: tuple[Curve, ...] = (
    ("Graft", "BSR double", ("Graft",), "black", ".-"),
    ("Graft, float", "BSR float", ("Graft",), "tab:blue", ".-"),
    ("cuSPARSE, best BSR", "BSR double", ("best BSR",), "tab:red", ".--"),
    ("cuSPARSE, best CSR", "BSR double", ("best CSR",), "tab:orange", ".--"),
)


def read_rows(path: Path) -> Rows:
    rows: Rows = defaultdict(lambda: defaultdict(dict))
    with path.open(newline="") as file:
        for line in csv.DictReader(file):
            rows[line["table"]][int(line["n"])][line["path"]] = float(line["seconds"])
    return rows


def draw(axes: Axes, curves: tuple[Curve, ...], rows: Rows, target: float) -> None:
    for label, table, paths, colour, style in curves:
        shares = {
            n: 100 * seconds["floor"] / min(seconds[path] for path in paths)
            for n, seconds in sorted(rows[table].items())
            if paths[0] in seconds
        }
        axes.plot(list(shares), list(shares.values()), style, color=colour, label=label)
    axes.axhline(target, color="grey", linewidth=0.8, label="target")
    axes.set(ylabel="% of the read bandwidth", ylim=(0, 104))
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.legend(frameon=False, loc="lower right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("png", type=Path)
    arguments = parser.parse_args()
    rows = read_rows(arguments.csv)
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    draw(figure.add_subplot(1, 2, 1, title="SYMV", xlabel="n"), SYMV, rows, 90)
    draw(
        figure.add_subplot(1, 2, 2, title="BSR on stencils", xlabel="block size"),
        BSR,
        rows,
        85,
    )
    figure.savefig(arguments.png, dpi=110)


if __name__ == "__main__":
    main()
