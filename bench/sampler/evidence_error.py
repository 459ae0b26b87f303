"""Compares the stated error of the log evidence with the true one, over many runs.

usage: evidence_error.py GRAFT DIRECTORY MOVE SAMPLES RUNS

The directory has green.txt, data.txt and cd.txt. Every prior is N(0, 0.5^2), so the
evidence has a closed form.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.stats import multivariate_normal

PRIOR_SD = 0.5


def report(
    label: str, errors: NDArray[np.float64], stated: NDArray[np.float64]
) -> None:
    print(
        f"{label}: bias {errors.mean():+.3f}, rms error {np.sqrt(np.mean(errors**2)):.3f}, "
        f"stated {np.sqrt(np.mean(stated**2)):.3f}, "
        f"within twice the stated {np.sum(abs(errors) <= 2 * stated)} of {len(errors)}"
    )


def main(graft: str, directory: str, move: str, samples: str, runs: str) -> None:
    files = [
        Path(directory, name).resolve() for name in ("green.txt", "data.txt", "cd.txt")
    ]
    green, data, noise = (np.loadtxt(file) for file in files)
    exact = multivariate_normal.logpdf(data, cov=noise + PRIOR_SD**2 * green @ green.T)
    with tempfile.TemporaryDirectory() as scratch:
        problem = Path(scratch, "p.toml")
        problem.write_text(
            f"[model]\ntype = 'linear'\ngreen = '{files[0]}'\ndata = '{files[1]}'\n"
            f"covariance = '{files[2]}'\n"
            f"[[parameters]]\nname = 'slip'\ncount = {green.shape[1]}\n"
            f"prior = {{ type = 'normal', mean = 0, sd = {PRIOR_SD} }}\n"
            f"[sampler]\nmove = '{move}'\nsamples = {samples}\nreplicates = {runs}\n"
        )
        subprocess.run(
            [graft, "sample", problem], stdout=subprocess.DEVNULL, check=False
        )
        with h5py.File(problem.with_suffix(".nc")) as file:
            errors = file["stages/log_evidence"][:] - exact
            stated = file["stages/log_evidence_error"][:]
    report(f"{move}, {samples} samples", errors, stated)

    # The runs two by two, combined as Graft combines replicates.
    a, b = errors[:-1:2], errors[1::2]
    pairs, spread = np.logaddexp(a, b) - np.log(2), abs(a - b) / 2
    predicted = np.hypot(stated[:-1:2], stated[1::2]) / 2
    report("  two replicates", pairs, np.maximum(spread, predicted))
    report("  two replicates, by their spread alone", pairs, spread)


if __name__ == "__main__":
    if len(sys.argv) != 6:
        sys.exit(__doc__)
    main(*sys.argv[1:])
