"""Checks each result that is named, as ArviZ reads it, against graft summary --json."""

import json
import subprocess
import sys
from typing import Any, cast

import arviz
import numpy as np
from numpy.testing import assert_allclose


def scale_reduction(x: Any) -> Any:
    between = x.mean(axis=1).var(ddof=1)
    return np.sqrt(1 - 1 / x.shape[1] + between / x.var(axis=1, ddof=1).mean())


def check_parameter(data: Any, row: dict[str, Any], shape: tuple[int, int]) -> None:
    block = data["posterior"][row["name"]]
    assert block.dims == ("chain", "draw", row["name"] + "_dim_0")
    x = block.values[:, :, row["index"]]
    assert x.shape == shape
    assert_allclose(
        [row[key] for key in ("mean", "sd", "lower", "median", "upper")],
        [x.mean(), x.std(ddof=1), *np.quantile(x, [0.025, 0.5, 0.975])],
    )
    if shape[0] > 1:
        spread = np.abs(x - x.mean())
        assert_allclose(row["r_hat"], max(scale_reduction(x), scale_reduction(spread)))


def check_fit(data: Any, row: dict[str, Any]) -> None:
    name = row["name"]
    observed = data["observed_data"][name]
    residual = observed - data["prediction_mean"][name].mean("chain")
    assert residual.shape == data["noise_sd"][name].shape == (row["observations"],)
    assert_allclose(row["rms_residual"], np.sqrt((residual**2).mean()))
    assert_allclose(
        row["chi_squared_per_datum"] * row.get("noise_scale", 1) ** 2,
        data["chi_squared"][name].mean() / row["observations"],
    )


def check(path: str) -> None:
    summary = json.loads(
        subprocess.check_output(["graft", "summary", path, "--json"]).decode()
    )
    data = cast(Any, arviz).from_netcdf(path)
    shape = (summary["replicates"], summary["samples"])
    for row in summary["parameters"]:
        check_parameter(data, row, shape)
    for row in summary["datasets"]:
        if "chi_squared_per_datum" in row:
            check_fit(data, row)

    table = arviz.summary(data, kind="stats", round_to="none")
    assert_allclose(table["mean"], [row["mean"] for row in summary["parameters"]])
    assert data["sample_stats"]["data_log_likelihood"].shape == shape
    assert data["stages"]["beta"].max() == 1
    assert data.attrs["format_version"] == 2
    for key in ("log_evidence", "log_evidence_error", "converged", "seed"):
        assert data.attrs[key] == summary[key], key
    counts = [len(summary[key]) for key in ("parameters", "datasets")]
    print(f"{path}: {counts[0]} parameters and {counts[1]} data sets agree")


for argument in sys.argv[1:]:
    check(argument)
