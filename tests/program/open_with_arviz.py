"""Checks a result, as ArviZ reads it, against the output of graft summary --json."""

import json
import sys
from pathlib import Path

import arviz
import h5py
import numpy as np

result, summary = sys.argv[1], json.loads(Path(sys.argv[2]).read_text(encoding="utf-8"))
data = arviz.from_netcdf(result)
shape = (summary["replicates"], summary["samples"])

for row in summary["parameters"]:
    block = data.posterior[row["name"]]
    assert block.dims == ("chain", "draw", row["name"] + "_dim_0")
    x = block.values[:, :, row["index"]]
    assert x.shape == shape
    np.testing.assert_allclose(
        [row[key] for key in ("mean", "sd", "lower", "median", "upper")],
        [x.mean(), x.std(ddof=1), *np.quantile(x, [0.025, 0.5, 0.975])],
    )

assert len(arviz.summary(data)) == len(summary["parameters"])
assert data.sample_stats["data_log_likelihood"].shape == shape
assert data.stages["beta"].max() == 1
with h5py.File(result) as file:
    assert file.attrs["format_version"] == 1
    assert file.attrs["log_evidence"] == summary["log_evidence"]
print(len(summary["parameters"]), "parameters agree")
