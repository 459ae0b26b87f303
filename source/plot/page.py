"""What all figures share: colours, type, titles and the mark of a failed run."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import MaxNLocator

from .result import Array, Result

# A page is drawn only when it is written, since there may be many.
Page: TypeAlias = Callable[[], Figure]
Item = TypeVar("Item")

# Okabe and Ito's, which readers with any colour vision tell apart.
POSTERIOR, PRIOR, PREDICTED, ALARM = "#0072B2", "#E69F00", "#D55E00", "#C00000"
REPLICATES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00")


def set_style() -> None:
    """Text stays text in PDF and SVG, so that it can be searched and edited."""
    ideographic = sorted({f.name for f in fontManager.ttflist if "CJK" in f.name})
    settings: dict[Any, Any] = {
        "font.family": [*matplotlib.rcParams["font.family"], *ideographic[:1]],
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.limits": (-4, 5),
        "legend.frameon": False,
        "text.usetex": False,
        "text.parse_math": True,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
    }
    matplotlib.rcParams.update(settings)


def literal(text: str, width: int = 1000) -> str:
    """A user's text, wrapped, and kept from being read as mathematics."""
    valid = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.fill(valid, width).replace("$", r"\$")


def in_pages(items: "Sequence[Item]", size: int) -> "list[Sequence[Item]]":
    return [items[first : first + size] for first in range(0, len(items), size)]


def new_page(result: Result, title: str, width: float, height: float) -> Figure:
    """The size is that of the panels, in inches. The margins' text adds to it."""
    width = max(width, 5.6)
    heading = literal(f"{result.path.name}: {title}", int(10 * width))
    alarm = literal(f"NOT CONVERGED: {result.warning}", int(11 * width))
    lines = heading.count("\n") + (alarm.count("\n") + 2 if result.warning else 0)
    figure = Figure(figsize=(width, height + 0.4 + 0.18 * lines), layout="constrained")
    figure.suptitle(heading, fontsize=11)
    if result.warning:
        figure.supxlabel(alarm, color=ALARM, fontsize=9, fontweight="bold")
    return figure


def add_legend(axes: Any, entries: "dict[str, Artist]") -> None:
    """In one row above the panel."""
    legend = axes.legend(
        entries.values(),
        entries,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=len(entries),
        borderaxespad=0,
        fontsize=8,
    )
    for line in legend.get_lines():
        line.set(markersize=4, linewidth=max(line.get_linewidth(), 1.5))


def label_below(axes: Any, text: str, width: int) -> None:
    """Clear of the ticks' common factor, if they have one."""
    formatter = axes.xaxis.get_major_formatter()
    formatter.set_locs(axes.get_xticks())
    axes.set_xlabel(literal(text, width), labelpad=15 if formatter.get_offset() else 4)


def count_along(axis: Any, label: str) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axis.set_label_text(label)


def window(quantiles: "Callable[..., Array]") -> "tuple[float, float]":
    """The range worth drawing: 96% of the mass or more, short of a heavy tail's end."""
    least, lower, upper, most = quantiles(0.0005, 0.02, 0.98, 0.9995)
    reach = (upper - lower) / 2 or np.inf
    low, high = max(least, lower - reach), min(most, upper + reach)
    margin = 0 if high - low > 1e-13 * abs(low) else 1e-6 * abs(low) or 1
    return low - margin, high + margin


def sample_window(samples: Array) -> "tuple[float, float]":
    return window(lambda *p: np.quantile(samples, p))


def bins_for(samples: Array) -> int:
    return int(np.clip(2 * samples.size ** (1 / 3), 8, 50))
