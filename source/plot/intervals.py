"""Every entry of a block in one panel, as a median and credible intervals."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .page import (
    POSTERIOR,
    Page,
    add_legend,
    count_along,
    in_pages,
    literal,
    new_page,
)
from .result import Result
from .selection import Parameter, by_block

BLOCKS_PER_PAGE = 5


def draw_block(axes: Any, entries: "list[Parameter]") -> None:
    block = entries[0].block
    x = np.array([entry.index for entry in entries])
    least, lower, median, upper, most = np.quantile(
        block.samples[:, :, x], [0.025, 0.25, 0.5, 0.75, 0.975], axis=(0, 1)
    )
    width = float(np.clip(450 / (np.ptp(x) + 1), 0.7, 6))  # in points
    bars = partial(axes.vlines, x, color=POSTERIOR, linewidth=width)
    key = {
        "95%": bars(least, most, alpha=0.3),
        "50%": bars(lower, upper, alpha=0.8),
        "median": axes.plot(x, median, "ko", markersize=max(0.7 * width, 1), mew=0)[0],
    }
    margin = max(0.5, np.ptp(x) / 100)
    axes.set_xlim(x.min() - margin, x.max() + margin)
    axes.set_ylabel(literal(block.name, 24))
    count_along(axes.xaxis, "index")
    add_legend(axes, key)


def draw_intervals(result: Result, groups: "Sequence[list[Parameter]]") -> Figure:
    width = 6 if max(map(len, groups)) < 30 else 10
    figure = new_page(result, "posterior intervals", width, 2.4 * len(groups))
    for row, entries in enumerate(groups):
        draw_block(figure.add_subplot(len(groups), 1, row + 1), entries)
    return figure


def interval_pages(result: Result, parameters: "list[Parameter]") -> "list[Page]":
    groups = [group for group in by_block(parameters) if len(group) > 1]
    return [
        partial(draw_intervals, result, part)
        for part in in_pages(groups, BLOCKS_PER_PAGE)
    ]
