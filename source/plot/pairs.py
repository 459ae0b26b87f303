"""The joint posterior of each pair of a few parameters."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter

from .marginals import draw_histogram, posterior_scale
from .page import (
    POSTERIOR,
    Page,
    bins_for,
    label_below,
    literal,
    new_page,
    sample_window,
)
from .result import Array, Result
from .selection import Parameter, correlations, most_correlated

MOST_PAIRED, PAIRED_BY_CHOICE = 10, 6
MOST_POINTS = 2000


def draw_pair(axes: Any, x: Array, y: Array) -> None:
    """Some of the samples, under the contours that hold 68% and 95% of them all."""
    spacing = -(-len(x) // MOST_POINTS)
    dots = {"color": POSTERIOR, "alpha": 0.35, "markersize": 1.8, "mew": 0}
    axes.plot(x[::spacing], y[::spacing], "o", rasterized=True, zorder=1, **dots)
    limits = [sample_window(x), sample_window(y)]
    counts, *edges = np.histogram2d(x, y, 2 * bins_for(x), limits)
    # The kernel is no wider than a thin ridge, which it would otherwise fatten.
    r = correlations([x, y])[0, 1]
    smooth = gaussian_filter(counts, max(3 * np.sqrt(1 - r * r), 0.5))
    order = np.argsort(smooth, axis=None)[::-1]
    inside = np.searchsorted(
        np.cumsum(counts.flat[order]), np.array([0.95, 0.68]) * len(x)
    )
    levels = np.unique(smooth.flat[order[inside[inside < len(order)]]])
    if len(levels):
        centres = [(ends[1:] + ends[:-1]) / 2 for ends in edges]
        axes.contour(*centres, smooth.T, levels, colors="black", linewidths=0.7)
    axes.set_ylim(limits[1])
    note = f"r = {round(r, 2) + 0:.2f}".replace("-", "−")
    axes.set_title(note, loc="right", fontsize=8, color="0.3", pad=2)


def draw_pairs(result: Result, title: str, parameters: "list[Parameter]") -> Figure:
    n = len(parameters)
    side = max(1.55 * n + 0.6, 5.6)
    figure = new_page(result, title, side, side)
    grid = figure.add_gridspec(n, n)
    scales = [posterior_scale(parameter) for parameter in parameters]
    names = [scale.name(p) for scale, p in zip(scales, parameters)]
    samples = [scale.of(p.samples) for scale, p in zip(scales, parameters)]
    for row in range(n):
        for column in range(row + 1):
            axes = figure.add_subplot(grid[row, column])
            limits = sample_window(samples[column])
            if column == row:
                draw_histogram(axes, samples[row], *limits)
                axes.set_yticks([])
                axes.spines["left"].set_visible(False)
            else:
                draw_pair(axes, samples[column].ravel(), samples[row].ravel())
                axes.locator_params(axis="y", nbins=4)
                axes.set_ylabel(literal(names[row], 20))
            axes.set_xlim(limits)
            axes.locator_params(axis="x", nbins=4)
            axes.tick_params(axis="x", labelrotation=45)
            label_below(axes, names[column], 20)
            axes.label_outer()
    figure.align_labels()
    return figure


def pair_pages(result: Result, parameters: "list[Parameter]") -> "list[Page]":
    if len(parameters) < 2:
        return []
    title = "pairs"
    if len(parameters) > MOST_PAIRED:
        title = f"{PAIRED_BY_CHOICE} of the most correlated of {len(parameters):,} parameters"
        parameters = most_correlated(parameters, PAIRED_BY_CHOICE)
    return [
        partial(draw_pairs, result, f"{title}, with 68% and 95% contours", parameters)
    ]
