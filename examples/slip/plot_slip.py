#!/usr/bin/env python3
"""Draws the true slip, the posterior's mean slip and its sd on the fault."""

import argparse
import os
import sys
import textwrap
import warnings
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]


def read_slip(path: Path) -> tuple[Array, str]:
    """Samples x (strike slip, dip slip) x patches, and why they have not converged."""
    os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"  # which many clusters lack
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # ArviZ announces its next version
        import arviz

        result = cast(Any, arviz).from_netcdf(str(path), engine="h5netcdf")
    blocks = [result["posterior"][name].values for name in ("strike_slip", "dip_slip")]
    samples = np.stack([np.concatenate(block) for block in blocks], axis=1)
    return samples, result.attrs["warning"]


def fill_patches(
    axes: Any, patches: Array, values: Array, top: float, cmap: str
) -> Any:
    centres, sizes = patches[:, None, :2], patches[:, None, 2:]
    corners = centres + sizes * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    cells = PolyCollection(list(corners), array=values, cmap=cmap, clim=(0, top))
    cells.set(edgecolor="white", linewidth=0.3 if len(patches) < 1000 else 0)
    axes.add_collection(cells)
    length, width = corners.max(axis=(0, 1)).round(6)
    axes.set(xlim=(0, length), ylim=(width, 0), aspect="equal")
    axes.set_xlabel("along strike (km)")
    return cells


def draw_slip(axes: Any, patches: Array, slip: Array, top: float) -> Any:
    """Arrows show how the hanging wall moves: up the page is thrust."""
    cells = fill_patches(axes, patches, np.hypot(*slip), top, "YlOrRd")
    side = patches[:, 2:].min()
    arrows = {"pivot": "middle", "units": "xy", "width": side / 14, "headwidth": 3.5}
    axes.quiver(
        *patches[:, :2].T, *slip, scale=top / (0.95 * side), minlength=0, **arrows
    )
    return cells


def draw_map(patches: Array, truth: Array, samples: Array, warning: str) -> Figure:
    mean = samples.mean(axis=0)
    sd = np.sqrt(
        samples.var(axis=0, ddof=1).sum(axis=0)
    )  # the rms distance from the mean
    top = max(np.hypot(*truth).max(), np.hypot(*mean).max())
    figure = Figure(figsize=(12, 3.6 if warning else 3.2), layout="constrained")
    true, found, spread = figure.subplots(
        1, 3, sharey=True, gridspec_kw={"wspace": 0.06}
    )
    true.set(title="True slip", ylabel="down dip (km)")
    found.set_title("Posterior mean")
    spread.set_title("Posterior sd")
    draw_slip(true, patches, truth, top)
    bar: dict[str, Any] = {"location": "bottom", "pad": 0.03}
    cells = draw_slip(found, patches, mean, top)
    label = "slip (m); arrows show the rake"
    figure.colorbar(cells, ax=[true, found], label=label, shrink=0.4, aspect=30, **bar)
    cells = fill_patches(spread, patches, sd, sd.max(), "Blues")
    label = "sd of the slip vector (m)"
    figure.colorbar(cells, ax=spread, label=label, shrink=0.8, aspect=30, **bar)
    if warning:
        alarm = textwrap.fill(f"NOT CONVERGED: {warning}", 130)
        figure.suptitle(alarm, color="#C00000", fontsize=10, parse_math=False)
    return figure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("directory", type=Path, help="where slip wrote the problem")
    add("result", type=Path, help="what graft sample made of it")
    add("picture", type=Path, help="a .png, .pdf or .svg file, which is replaced")
    add("--dpi", type=int, default=150, help="dots per inch; 150 by default")
    arguments = parser.parse_args()
    try:
        patches = np.loadtxt(arguments.directory / "patches.txt", ndmin=2)
        truth = np.loadtxt(arguments.directory / "true_slip.txt").reshape(2, -1)
        samples, warning = read_slip(arguments.result)
        if samples.shape[2] != len(patches):
            raise ValueError(
                f"the result has {samples.shape[2]} patches, not {len(patches)}"
            )
        figure = draw_map(patches, truth, samples, warning)
        figure.savefig(arguments.picture, dpi=arguments.dpi)
    except (ImportError, KeyError, OSError, ValueError) as error:
        print(f"plot_slip.py: {error}", file=sys.stderr)
        return 2
    print(f"Wrote {arguments.picture}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
