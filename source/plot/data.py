"""Each data set against its predictions."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .page import PREDICTED, Page, add_legend, count_along, new_page
from .result import Array, Fit, Result

MOST_ERROR_BARS = 1000


def draw_points(
    axes: Any, x: Array, y: Array, sd: "Array | None", colour: str, size: float = 1
) -> Any:
    """With bars of two sd, unless there are too many to see."""
    is_crowded = len(x) > MOST_ERROR_BARS
    if sd is not None and not is_crowded:
        axes.vlines(x, y - 2 * sd, y + 2 * sd, colour, linewidth=0.7, alpha=0.5)
    size *= float(np.clip(45 / np.sqrt(len(x)), 1.3, 4))
    return axes.plot(
        x, y, "o", color=colour, markersize=size, mew=0, rasterized=is_crowded
    )[0]


def draw_series(axes: Any, fit: Fit) -> None:
    key = {}
    series = (
        ("observed", fit.observed, fit.noise_sd, "black", 1.3, 0.0),
        ("predicted", fit.mean, fit.sd, PREDICTED, 0.9, 0.15),
    )
    for label, values, sd, colour, size, shift in series:
        if values is not None:
            has_bars = sd is not None and len(values) <= MOST_ERROR_BARS
            x = np.arange(len(values), dtype=float) + shift
            key[label + (" ± 2 sd" if has_bars else "")] = draw_points(
                axes, x, values, sd, colour, size
            )
    axes.set_ylabel("value")
    count_along(axes.xaxis, "observation")
    add_legend(axes, key)


def draw_residuals(
    along: Any, spread: Any, residuals: Array, sd: "Array | None"
) -> None:
    """In units of the noise if that is known, beside the density that it predicts."""
    values = residuals if sd is None else residuals / sd
    label = "residual" if sd is None else "residual / noise sd"
    draw_points(along, np.arange(len(values), dtype=float), values, None, "black")
    along.axhline(0, color="0.5", linewidth=0.6, zorder=0)
    along.set_ylabel(label)
    count_along(along.xaxis, "observation")
    bins = int(np.clip(np.sqrt(len(values)), 5, 50))
    spread.hist(values[np.isfinite(values)], bins, density=True, color="0.7")
    spread.set(xlabel=label, ylabel="density")
    if sd is not None:
        add_legend(along, {"± 2 sd": along.axhspan(-2, 2, color="0.92", zorder=-1)})
        z = np.linspace(-4, 4, 101)
        normal = spread.plot(z, np.exp(-z * z / 2) / np.sqrt(2 * np.pi), PREDICTED)
        add_legend(spread, {"standard normal": normal[0]})


def draw_fit(result: Result, fit: Fit) -> Figure:
    if fit.observed is None or fit.mean is None:
        lack = "observed data" if fit.observed is None else "predictions"
        figure = new_page(result, f"data set {fit.name}, which has no {lack}", 10, 3)
        draw_series(figure.add_subplot(), fit)
        return figure

    residuals = fit.observed - fit.mean
    title = f"data set {fit.name}, rms residual {np.sqrt(np.mean(residuals**2)):.4g}"
    if fit.chi_squared is not None:
        title += f", χ²/datum {fit.chi_squared / len(residuals):.4g} with the {fit.noise_note}"
    figure = new_page(result, title, 10.5, 5.6)
    (series, against), (along, spread) = figure.subplots(2, 2, width_ratios=[2.6, 1])
    draw_series(series, fit)
    draw_points(against, fit.mean, fit.observed, fit.noise_sd, "black")
    centre = float(np.nanmean(fit.mean))
    line = against.axline((centre, centre), slope=1, color=PREDICTED, linewidth=0.8)
    against.set(xlabel="predicted", ylabel="observed")
    add_legend(against, {"equal": line})
    along.sharex(series)
    draw_residuals(along, spread, residuals, fit.noise_sd)
    figure.align_ylabels()
    return figure


def data_pages(result: Result) -> "list[Page]":
    return [
        partial(draw_fit, result, fit)
        for fit in result.fits
        if fit.observed is not None or fit.mean is not None
    ]
