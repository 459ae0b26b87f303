"""Checks what graft-plot and the slip map draw, from the results of plot_test.cpp."""

import contextlib
import dataclasses
import io
import os
import re
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any
from xml.etree import ElementTree

import h5py
import numpy as np
from numpy.testing import assert_allclose
from scipy import stats


def load(name: str, path: str) -> Any:
    module = sys.modules[name] = ModuleType(name)
    SourceFileLoader(name, path).exec_module(module)
    return module


plot = load("graft_plot", sys.argv[1])
slip_map = load("plot_slip", os.environ["GRAFT_SOURCE"] + "/examples/slip/plot_slip.py")
result = plot.read_result(Path("p.nc"))
parameters = {p.label: p for p in plot.select(result.blocks, [])}


def run(status: int, part: str, *words: str) -> None:
    text = io.StringIO()
    with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
        assert plot.main(list(words)) == status, text.getvalue()
    assert part in text.getvalue(), text.getvalue()


def text_of(svg: str) -> str:
    return " ".join(ElementTree.parse(svg).getroot().itertext())


def the_joined_modules_share_no_name() -> None:
    script = Path(sys.argv[1]).read_text(encoding="utf-8")
    names = re.findall(r"^(?:def |class )?(\w+)(?:\(|: | = |:$)", script, re.MULTILINE)
    assert "main" in names and len(names) == len(set(names)), sorted(names)


def without_curves(parameter: Any, **changes: Any) -> Any:
    """As an earlier release stored it."""
    block = dataclasses.replace(parameter.block, prior_curves=None, **changes)
    return plot.select([block], [])[parameter.index]


def priors_have_their_densities() -> None:
    """At one point each. The last two come from draws."""
    normal, cauchy, laplace = stats.norm, stats.cauchy(2, 3), stats.laplace(1, 2)
    lognormal = stats.lognorm(1.5, scale=np.e)
    for label, x, density, tolerance in (
        ("offset", 2, normal.pdf(2, 1, 3), 1e-9),
        ('ramp "é\\[1]', 60, 1 / 120, 1e-9),
        ('ramp "é\\[0]', 60, 0, 0),
        ("_cost in $ or $^", 2, 1 / (2 * np.log(8)), 1e-9),
        ("cut", 2, normal.pdf(2, 1, 2) / normal.cdf(0.5), 1e-9),
        ("skewed", 2, lognormal.pdf(2) / lognormal.cdf(60), 1e-9),
        ("peaked", 2, laplace.pdf(2) / laplace.sf(-1), 1e-9),
        ("heavy", 4, cauchy.pdf(4) / cauchy.sf(3), 1e-9),
        ("smooth[1]", 2, normal.pdf(2, 1, 2), 1e-9),
        ("slope", 1, normal.pdf(1, 0, 2), 0.25),
        ("positive[0]", 0, 2 * normal.pdf(0), 0.25),
    ):
        point = np.array([float(x)])
        found = plot.prior_of(without_curves(parameters[label])).density(point)
        assert_allclose(found, density, tolerance, err_msg=label)
        found = plot.prior_of(parameters[label]).density(point)
        assert_allclose(found, density, max(tolerance, 1e-3), err_msg=label)


def curves_agree_with_the_closed_forms() -> None:
    levels = np.linspace(0.0005, 0.9995, 400)
    tabulated = [p for p in parameters.values() if p.block.prior_curves is not None]
    assert len({parameter.block.prior_type for parameter in tabulated}) == 8
    for parameter in tabulated:
        curve, exact = (
            plot.prior_of(parameter),
            plot.prior_of(without_curves(parameter)),
        )
        assert (curve.low, curve.high) == (exact.low, exact.high), parameter.label
        assert curve.is_logarithmic == exact.is_logarithmic, parameter.label
        x = exact.quantiles(*levels)
        assert_allclose(
            curve.density(x), exact.density(x), 0.01, err_msg=parameter.label
        )
        found = np.interp(curve.quantiles(*levels), x, levels)
        assert_allclose(found, levels, atol=0.002, err_msg=parameter.label)


def equal_priors_share_a_curve() -> None:
    for block in result.blocks:
        if block.prior_curves is not None:
            rows = np.unique(np.nan_to_num(block.prior_parameters), axis=0)
            assert len(block.prior_curves) == (1 if len(rows) == 1 else block.count)


def an_unknown_family_is_not_drawn_as_another() -> None:
    unknown = without_curves(parameters["cut"], prior_type="gumbel")
    assert plot.prior_of(unknown) is None
    axes = plot.marginal_pages(result, [unknown], True)[0]().axes[0]
    assert not axes.lines and "prior not stored" in axes.get_xlabel()


def stored_results_have_their_priors() -> None:
    for version in ("v1", "v2"):
        path = Path(os.environ["GRAFT_SOURCE"], "tests/fixtures", version, "result.nc")
        for parameter in plot.select(plot.read_result(path).blocks, []):
            prior = plot.prior_of(parameter)
            assert prior.density(prior.quantiles(0.5)) > 0, parameter.label


def silent_data_leave_the_priors() -> None:
    for label in ("cut", "skewed", "peaked", "heavy", "smooth[0]", "positive[1]"):
        quartiles = plot.prior_of(parameters[label]).quantiles(0.25, 0.75)
        below = (parameters[label].samples.reshape(-1, 1) < quartiles).mean(axis=0)
        assert_allclose(below, [0.25, 0.75], atol=0.08, err_msg=label)


def a_wide_prior_is_shown_whole() -> None:
    narrow, broad = parameters['ramp "é\\[1]'], parameters["cut"]
    first, second, _ = plot.marginal_pages(result, [narrow, broad], True)[0]().axes
    heights, edges, _ = first.patches[0].get_data()
    assert_allclose(heights @ np.diff(edges), 1, atol=0.02)
    assert np.ptp(first.get_xlim()) < 5
    assert_allclose(first.lines[0].get_ydata(), 1 / 120)
    assert_allclose(first.child_axes[0].lines[0].get_xdata()[[0, -1]], [-50, 70])
    assert not second.child_axes and second.lines[0].get_xdata()[0] == 0


def a_small_distant_mode_is_shown_or_owned_up_to() -> None:
    for share, shown, notes in ((50, True, []), (10, False, ["1.1%\nnot shown"])):
        samples = np.linspace(0, 1, 1000).reshape(1, -1, 1)
        samples[0, :share] = 100
        block = plot.Block(
            "x", samples, "normal", np.array([[0, 1, -np.inf, np.inf]]), None
        )
        axes = plot.marginal_pages(result, plot.select([block], []), True)[0]().axes[0]
        assert (axes.get_xlim()[1] > 100) == shown
        assert [text.get_text() for text in axes.texts] == notes


def residuals_are_in_units_of_the_whole_noise() -> None:
    along = plot.data_pages(result)[1]().axes[2]
    with h5py.File("p.nc") as file:
        observed, mean, sd, error = (
            file[group]["tie $_$"][:]
            for group in (
                "observed_data",
                "prediction_mean",
                "noise_sd",
                "model_error_sd",
            )
        )
        scale = np.median(file["posterior/_cost in $ or $^"])
    assert_allclose(observed, [2.1, 0.8, 3.3, 0.7, 5.2, 3.7])
    expected = (observed - mean[0]) / (scale * np.hypot(sd, error[0]))
    assert_allclose(along.lines[0].get_ydata(), expected, atol=0.15)


def many_parameters_are_chosen_or_paged() -> None:
    samples = np.random.default_rng(1).normal(size=(1, 100, 1151))
    samples[..., 900] = samples[..., 7] + 0.1 * samples[..., 900]
    block = plot.Block("x", samples, "normal", None, None)
    alone = plot.Block("y", samples[..., :1] ** 2, "normal", None, None)
    every = plot.select([block, alone], [])
    chosen = [parameter.label for parameter in plot.spread_evenly(every, 20)]
    assert len(chosen) == 20 and chosen[-2:] == ["x[1120]", "y"]
    assert {7, 900} < {parameter.index for parameter in plot.most_correlated(every, 6)}
    assert len(plot.marginal_pages(result, every, False)) == 1
    assert len(plot.marginal_pages(result, every, True)) == 58
    some = plot.select([block, alone], ["x[1,-1]", "y", "x[0:9:4]", "x[1]"])
    assert [parameter.index for parameter in some] == [1, 1150, 0, 0, 4, 8]


def files_show_names_and_warnings_as_they_are() -> None:
    some = ("-p", "_cost in $ or $^", 'ramp "é\\')
    run(0, "not converged", "failed.nc", "-o", "out", "--format", "svg", *some)
    pages = ["data-1", "data-2", "data-3", "intervals", "marginals", "pairs", "stages"]
    assert sorted(os.listdir("out")) == [f"failed-{page}.svg" for page in pages]
    for page in pages:
        assert "NOT CONVERGED: it costs $5^ or $\\" in text_of(f"out/failed-{page}.svg")
    assert "data set tie $_$" in text_of("out/failed-data-2.svg")
    for label in ("_cost in $ or $^", 'ramp "é\\[1]'):
        assert label in text_of("out/failed-pairs.svg")

    run(0, "Wrote one-marginals.png", "one.nc", "marginals")
    assert Path("one-marginals.png").read_bytes().startswith(b"\x89PNG")
    run(0, "Wrote one.pdf", "one.nc", "marginals", "data", "-o", "one.pdf")
    assert b"/Count 2" in Path("one.pdf").read_bytes()


def bad_input_exits_2() -> None:
    Path("kept.svg").write_text("precious")
    run(2, "kept.svg: exists", "one.nc", "marginals", "-o", "kept.svg")
    assert Path("kept.svg").read_text() == "precious"
    run(0, "Wrote", "one.nc", "marginals", "-o", "kept.svg", "--force")
    assert "marginal" in text_of("kept.svg") and "CONVERGED" not in text_of("kept.svg")

    h5py.File("other.h5", "w").close()
    Path("cut.nc").write_bytes(Path("p.nc").read_bytes()[:5000])
    for name in ("other.h5", "cut.nc", "p.toml"):
        run(2, f"{name}: expected a result of graft sample", name)
    run(2, "none.nc: cannot read", "none.nc")
    run(2, 'there is no block "z", expected one of "x"', "one.nc", "-p", "z")
    run(2, "expected indices from 0 to 0", "one.nc", "-p", "x[1]")
    run(2, "pairs needs two parameters", "one.nc", "pairs")
    run(2, "holds one page, not 3", "one.nc", "-o", "all.png")


def damage_is_refused_and_edits_are_not() -> None:
    whole = Path("one.nc").read_bytes()
    pages = range(0, len(whole), 4096)
    for damaged in (
        whole.replace(b"[[parameters]]", b"[[parameterr]]"),
        *(
            whole[:k] + bytes(len(whole[k : k + 4096])) + whole[k + 4096 :]
            for k in pages
        ),
    ):
        Path("bad.nc").write_bytes(damaged)
        if damaged != whole:
            run(2, "bad.nc: expected a result of graft sample", "bad.nc")
    Path("edited.nc").write_bytes(whole)
    with h5py.File("edited.nc", "r+") as file:
        file.attrs["note"] = "for the paper"
    assert plot.read_result(Path("edited.nc")).blocks[0].name == "x"


def the_slip_map_shows_the_earthquake() -> None:
    samples, warning = slip_map.read_slip(Path("slip.nc"))
    truth = np.loadtxt("fault/true_slip.txt").reshape(2, -1)
    figure = slip_map.draw_map(np.loadtxt("fault/patches.txt"), truth, samples, warning)
    cells, arrows = figure.axes[1].collections
    assert figure.axes[1].axis() == (0, 200, 100, 0)
    # The asperity lies 90 km along strike and 45 km down dip.
    slip = 8 * np.exp(-(((arrows.X - 90) / 50) ** 2 + ((arrows.Y - 45) / 35) ** 2) / 2)
    assert_allclose([arrows.U, arrows.V], [slip / 20, slip], atol=0.15)
    assert_allclose(cells.get_array(), slip, atol=0.15)
    with h5py.File("slip.nc") as file:
        sds = [
            block[0].std(axis=0, ddof=1)
            for block in (file["posterior/strike_slip"], file["posterior/dip_slip"])
        ]
    assert_allclose(figure.axes[2].collections[0].get_array(), np.hypot(*sds))
    sys.argv[1:] = ["fault", "slip.nc", "map.svg"]
    assert slip_map.main() == 0 and "Posterior sd" in text_of("map.svg")


CHECKS = (
    the_joined_modules_share_no_name,
    priors_have_their_densities,
    curves_agree_with_the_closed_forms,
    equal_priors_share_a_curve,
    an_unknown_family_is_not_drawn_as_another,
    stored_results_have_their_priors,
    silent_data_leave_the_priors,
    a_wide_prior_is_shown_whole,
    a_small_distant_mode_is_shown_or_owned_up_to,
    residuals_are_in_units_of_the_whole_noise,
    many_parameters_are_chosen_or_paged,
    files_show_names_and_warnings_as_they_are,
    bad_input_exits_2,
    damage_is_refused_and_edits_are_not,
    the_slip_map_shows_the_earthquake,
)
for check in CHECKS:
    check()
print(len(CHECKS), "checks passed")
