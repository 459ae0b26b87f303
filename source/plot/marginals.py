"""Each parameter's posterior density, with its prior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .page import (
    POSTERIOR,
    PRIOR,
    Page,
    bins_for,
    in_pages,
    label_below,
    new_page,
    sample_window,
    window,
)
from .prior import Prior, prior_of
from .result import Array, Result
from .selection import Parameter, spread_evenly

MARGINALS_PER_PAGE = 20
MOST_OUTLINES = 8


@dataclass(frozen=True)
class Scale:
    """Draws x itself, or log10 x. Densities are per unit of what is drawn."""

    is_logarithmic: bool

    def of(self, x: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log10(x) if self.is_logarithmic else x

    def name(self, parameter: Parameter) -> str:
        return ("log₁₀ " if self.is_logarithmic else "") + parameter.label

    def density(self, prior: Prior, t: Array) -> Array:
        if not self.is_logarithmic:
            return prior.density(t)
        return np.asarray(prior.density(10**t) * 10**t * np.log(10))

    def bounds(self, prior: Prior) -> Array:
        return self.of(np.array([prior.low, prior.high]))

    def extent(self, prior: Prior) -> "tuple[float, float]":
        """Out to the prior's bounds, if they are near."""
        low, high = window(lambda *p: self.of(prior.quantiles(*p)))
        least, most = self.bounds(prior)
        near = (high - low) / 10
        return (
            least if low - least < near else low,
            most if most - high < near else high,
        )


def scale_for(prior: "Prior | None", quantiles: Array) -> Scale:
    """Logarithmic under such a prior, for values that span a factor of 30."""
    is_wide = quantiles[1] > 30 * quantiles[0] > 0
    return Scale(bool(prior and prior.is_logarithmic and is_wide))


def posterior_scale(parameter: Parameter) -> Scale:
    return scale_for(
        prior_of(parameter), np.quantile(parameter.samples, [0.025, 0.975])
    )


def draw_prior(axes: Any, prior: Prior, scale: Scale, *limits: float) -> float:
    """With a vertical edge at a bound. Returns its greatest height."""
    least, most = scale.bounds(prior)
    low, high = max(limits[0], least), min(limits[1], most)
    t = np.linspace(low, high, 201)
    inset = 1e-9 * (high - low)  # rounding must not put the ends outside
    density = scale.density(prior, np.clip(t, low + inset, high - inset))
    before, after = int(low == least), int(high == most)
    axes.plot(
        np.pad(t, (before, after), mode="edge"),
        np.pad(density, (before, after)),
        color=PRIOR,
        linewidth=1.4,
        zorder=3,
    )
    return float(density.max())


def padded(low: float, high: float) -> "tuple[float, float]":
    return low - 0.04 * (high - low), high + 0.04 * (high - low)


def draw_whole_prior(axes: Any, prior: Prior, samples: Array) -> None:
    """On an axis of its own, with a bar where the posterior lies."""
    scale = scale_for(prior, prior.quantiles(0.025, 0.975))
    low, high = scale.extent(prior)
    bar = scale.of(np.quantile(samples, [0.025, 0.975]))
    limits = padded(min(low, bar[0]), max(high, bar[1]))
    inset = axes.inset_axes((0.04, 0.84, 0.92, 0.16))
    inset.set_ylim(0, 1.15 * draw_prior(inset, prior, scale, *limits))
    inset.axvspan(*bar, color=POSTERIOR, linewidth=1)
    inset.set(xlim=limits, yticks=[])
    inset.spines["left"].set_visible(False)
    inset.spines["bottom"].set_color("0.4")
    inset.tick_params(labelsize=7, length=2, pad=1, colors="0.4")
    locator = MaxNLocator(4, integer=scale.is_logarithmic)
    ticks = [t for t in locator.tick_values(*limits) if limits[0] <= t <= limits[1]]
    labels = [f"{10**t if scale.is_logarithmic else t:.12g}" for t in ticks]
    step = 2 if len("".join(labels)) > 26 else 1
    inset.set_xticks(ticks[::step], [text.replace("-", "−") for text in labels[::step]])


def draw_histogram(axes: Any, samples: Array, low: float, high: float) -> float:
    """Samples outside still count in the density. Returns its greatest height."""
    edges = np.linspace(low, high, bins_for(samples) + 1)
    counts = np.array([np.histogram(row, edges)[0] for row in samples])
    densities = counts / (samples.shape[1] * np.diff(edges))
    axes.stairs(densities.mean(axis=0), edges, fill=True, color=POSTERIOR, alpha=0.45)
    outlines = densities[:MOST_OUTLINES]
    opacity = min(2 / len(outlines), 1)
    for density in outlines:
        axes.stairs(density, edges, color=POSTERIOR, linewidth=0.6, alpha=opacity)
    outside = 1 - counts.sum() / samples.size
    if outside > 0.005:
        is_left = counts[:, 0].sum() < counts[:, -1].sum() / 2  # the emptier side
        place = {"ha": "left" if is_left else "right", "transform": axes.transAxes}
        axes.text(
            float(not is_left), 0.5, f"{outside:.1%}\nnot shown", fontsize=7, **place
        )
    return float(max(outlines.max(), densities.mean(axis=0).max()))


def draw_marginal(axes: Any, parameter: Parameter) -> bool:
    """Returns whether the prior is so much wider that it has an inset too."""
    prior = prior_of(parameter)
    scale = posterior_scale(parameter)
    samples = scale.of(parameter.samples)
    low, high = sample_window(samples)
    top = draw_histogram(axes, samples, low, high)
    has_inset = False
    if prior:
        least, most = scale.extent(prior)
        has_inset = max(most, high) - min(least, low) > 4 * (high - low)
        if has_inset:
            draw_whole_prior(axes, prior, parameter.samples)
        else:
            low, high = min(least, low), max(most, high)
        top = max(top, min(draw_prior(axes, prior, scale, *padded(low, high)), 2 * top))
    axes.set(xlim=padded(low, high), ylim=(0, top * (1.45 if has_inset else 1.05)))
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=4)
    note = "" if prior else " (prior not stored)"
    label_below(axes, scale.name(parameter) + note, 30)
    return has_inset


def draw_marginals(
    result: Result, title: str, parameters: "Sequence[Parameter]"
) -> Figure:
    columns = min(int(np.ceil(np.sqrt(len(parameters)))), 4)
    rows = -(-len(parameters) // columns)
    figure = new_page(result, title, 2.6 * columns, max(2.1 * rows, 2.8) + 0.3)
    heights = [0.01] + [1] * rows
    grid = figure.add_gridspec(
        rows + 1,
        columns,
        height_ratios=heights,
        hspace=0.025 * rows,
        wspace=0.02 * columns,
    )
    insets = [
        draw_marginal(figure.add_subplot(grid[columns + k]), parameter)
        for k, parameter in enumerate(parameters)
    ]
    key = {
        "posterior": Patch(color=POSTERIOR, alpha=0.45, linewidth=0),
        "prior": Line2D([], [], color=PRIOR),
    }
    if len(parameters[0].samples) > 1:
        key["replicates"] = Line2D([], [], color=POSTERIOR, linewidth=0.6)
    if any(insets):
        key["95% of the posterior, in the whole prior"] = Patch(color=POSTERIOR)
    header = figure.add_subplot(grid[0, :], frameon=False, xticks=[], yticks=[])
    header.legend(
        key.values(),
        key,
        loc="center",
        ncols=4,
        fontsize=8,
        columnspacing=1,
        handlelength=1,
    )
    return figure


def marginal_pages(
    result: Result, parameters: "list[Parameter]", wants_all: bool
) -> "list[Page]":
    shown = parameters if wants_all else spread_evenly(parameters, MARGINALS_PER_PAGE)
    title = "marginal densities"
    if len(shown) < len(parameters):
        title += f" of {len(shown)} of the {len(parameters):,} parameters"
    return [
        partial(draw_marginals, result, title, part)
        for part in in_pages(shown, MARGINALS_PER_PAGE)
    ]
