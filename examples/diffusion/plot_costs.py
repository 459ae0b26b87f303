#!/usr/bin/env python3
"""Draws error against cost, from `diffusion costs --output FILE`."""

import argparse
import csv
import math
from pathlib import Path

from matplotlib.figure import Figure

METHODS = (
    ("monte-carlo", "Monte Carlo", "tab:red"),
    ("regression", "chaos", "tab:blue"),
    ("gradient-regression", "chaos with gradients", "black"),
)
PANELS = (
    ("solves", "deviation_error", "nonlinear solves", "error of the deviation"),
    ("solves", "surrogate_error", "nonlinear solves", "error of the surrogate"),
    (
        "seconds",
        "surrogate_error",
        "seconds, with adjoints and the fit",
        "error of the surrogate",
    ),
)

Point = tuple[float, float]


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig") as file:
        lines = [[cell.strip().lower() for cell in line] for line in csv.reader(file)]
    lines = [line for line in lines if any(line)]
    if len(lines) < 2:
        raise ValueError("it has no rows")
    rows = [dict(zip(lines[0], line, strict=False)) for line in lines[1:]]
    if unknown := {row["method"] for row in rows} - {name for name, *_ in METHODS}:
        raise ValueError(f"it names an unknown method, {min(unknown)!r}")
    return rows


def frontier(points: list[Point]) -> list[Point]:
    """The runs that no cheaper one beats."""
    best: list[Point] = []
    for cost, error in sorted(points):
        if not best or error < best[-1][1]:
            best.append((cost, error))
    return best


def draw(rows: list[dict[str, str]]) -> Figure:
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    for k, (cost, error, x_label, y_label) in enumerate(PANELS):
        axes = figure.add_subplot(1, len(PANELS), k + 1, xscale="log", yscale="log")
        for method, label, colour in METHODS:
            runs = [
                (float(r[cost]), float(r[error])) for r in rows if r["method"] == method
            ]
            if points := [run for run in runs if math.isfinite(run[1])]:
                axes.plot(*zip(*points, strict=True), ".", color=colour, alpha=0.4)
                axes.plot(
                    *zip(*frontier(points), strict=True), color=colour, label=label
                )
        axes.set(xlabel=x_label, ylabel=y_label)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3
    )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("costs", type=Path)
    parser.add_argument("image", type=Path)
    arguments = parser.parse_args()
    try:
        draw(read(arguments.costs)).savefig(arguments.image, dpi=110)
    except KeyError as column:
        parser.error(f"{arguments.costs} has no column {column}")
    except (OSError, ValueError) as error:
        parser.error(f"cannot plot {arguments.costs}: {error}")


if __name__ == "__main__":
    main()
