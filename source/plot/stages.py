"""How the run went from the prior to the posterior."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from .page import REPLICATES, Page, count_along, new_page
from .result import Result

STAGE_PANELS = {
    "beta": "β, the likelihood's power",
    "effective_samples": "effective samples",
    "steps": "steps",
    "acceptance": "acceptance",
    "correlation": "correlation with the start",
    "drift": "drift of the log likelihood, sd",
    "evaluations": "evaluations of each sample",
    "non_finite": "likelihoods rejected as NaN",
    "seconds": "seconds",
}


def draw_stages(result: Result) -> Figure:
    title = (
        f"stages of {result.move}, log evidence "
        f"{result.log_evidence:.3f} ± {result.log_evidence_error:.3f}"
    )
    figure = new_page(result, title, 10, 6.6)
    panels = figure.subplots(3, 3, sharex=True)
    for axes, (field, label) in zip(panels.flat, STAGE_PANELS.items()):
        history = result.stages[field]
        axes.set_prop_cycle(color=REPLICATES)
        stage = np.arange(history.shape[1]) + 1
        axes.plot(stage, history.T, "o-", linewidth=1, markersize=2.5)
        axes.set_title(label, loc="left")
        if field == "beta":
            axes.set_yscale("log")
        elif field == "drift":
            axes.axhline(0, color="0.7", linewidth=0.6, zorder=0)
        else:
            top = np.nanmax(history) or 1
            axes.set_ylim(-0.04 * top, 1.08 * top)
    for axes in panels[-1]:
        count_along(axes.xaxis, "stage")
    replicates = len(result.stages["beta"])
    if 1 < replicates <= len(REPLICATES):
        names = [f"replicate {k + 1}" for k in range(replicates)]
        panels[0, 0].legend(names, loc="lower right", fontsize=8)
    return figure


def stage_pages(result: Result) -> "list[Page]":
    return [partial(draw_stages, result)]
