"""A result file as plain arrays. docs/results.md describes the format."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

FORMAT_VERSION = 2


class InputError(Exception):
    """Bad usage or input, which ends the program with status 2."""


@dataclass(frozen=True, eq=False)
class Block:
    name: str
    samples: Array  # replicates x samples x count
    prior_type: str
    prior_parameters: Array  # count x (location, scale, low, high)
    prior_draws: "Array | None"  # draws x count
    # (1 or count) x points x (x, log density, probability below)
    prior_curves: "Array | None" = None
    is_logarithmic: bool = False  # whether those suit a logarithmic axis

    @property
    def count(self) -> int:
        return int(self.samples.shape[2])


@dataclass(frozen=True, eq=False)
class Fit:
    """A data set, over all replicates. The noise has its scale and model error."""

    name: str
    observed: "Array | None"
    noise_sd: "Array | None"
    mean: "Array | None"
    sd: "Array | None"
    chi_squared: "float | None"
    noise_note: str


@dataclass(frozen=True, eq=False)
class Result:
    path: Path
    blocks: "list[Block]"
    fits: "list[Fit]"
    stages: "dict[str, Array]"  # replicates x stages
    move: str
    log_evidence: float
    log_evidence_error: float
    warning: str


def array_in(tree: Any, group: str, name: str) -> "Array | None":
    if group not in tree or name not in tree[group].data_vars:
        return None
    return np.asarray(tree[group][name].values, dtype=float)


def read_block(tree: Any, name: str) -> Block:
    numbers = tree["prior_parameters"][name]
    draws = array_in(tree, "prior", name)
    curves = array_in(tree, "prior_curves", name)
    return Block(
        name,
        tree["posterior"][name].values,
        str(numbers.attrs["type"]),
        numbers.values,
        None if draws is None else draws[0],
        curves,
        curves is not None and bool(tree["prior_curves"][name].attrs["logarithmic"]),
    )


def read_noise(tree: Any, name: str) -> "tuple[Array | None, float, str]":
    """The sds that the likelihood saw, the noise scale in them, and that in words."""
    sd = array_in(tree, "noise_sd", name)
    if sd is None:
        return None, 1.0, ""
    scale, note = 1.0, "stated noise"
    model_error = array_in(tree, "model_error_sd", name)
    if model_error is not None:
        sd = np.sqrt(sd**2 + (model_error**2).mean(axis=0))
        note += " and model error"
    block = tree["noise_sd"][name].attrs["noise_scale"]
    if block:
        scale = float(np.median(tree["posterior"][block].values))
        note += f", times {scale:.3g}"
    return scale * sd, scale, note


def read_fit(tree: Any, name: str) -> Fit:
    noise_sd, scale, note = read_noise(tree, name)
    means = array_in(tree, "prediction_mean", name)
    sds = array_in(tree, "prediction_sd", name)
    chi_squared = array_in(tree, "chi_squared", name)
    mean = sd = None
    if means is not None and sds is not None and np.isfinite(means).any():
        mean = means.mean(axis=0)
        sd = np.sqrt((sds**2).mean(axis=0) + means.var(axis=0))
    return Fit(
        name,
        array_in(tree, "observed_data", name),
        noise_sd,
        mean,
        sd,
        None if chi_squared is None else float(chi_squared.mean()) / scale**2,
        note,
    )


def read_tree(tree: Any, path: Path) -> Result:
    return Result(
        path,
        [read_block(tree, name) for name in tree["posterior"].data_vars],
        [read_fit(tree, name) for name in tree.attrs["datasets"].split("\n")],
        {name: tree["stages"][name].values for name in tree["stages"].data_vars},
        str(tree.attrs["move"]),
        float(tree.attrs["log_evidence"]),
        float(tree.attrs["log_evidence_error"]),
        str(tree.attrs["warning"]),
    )


def seal_of(image: bytes) -> bytes:
    """The last line of a result. source/core/digest.hpp has the same digest."""
    state = 0xCBF29CE484222325
    for word in memoryview(image + bytes(-len(image) % 8)).cast("Q"):
        state = (state ^ word) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
        state ^= state >> 32
    return b"\ngraft digest %016x\n" % (state >> 1)


def require_intact(path: Path) -> None:
    """This reads no string, since a damaged one can crash HDF5."""
    import h5py

    with h5py.File(path) as file:
        version = file.attrs.get("format_version")
        end = len(file.id.get_file_image())
    if version is None:
        raise ValueError("it has no format_version")
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"its format_version is {version}, and this Graft reads 1 to {FORMAT_VERSION}"
        )
    if version > 1 and path.stat().st_size > end:
        with path.open("rb") as stream:
            seal = seal_of(stream.read(end))
            if stream.read(len(seal)) != seal:
                raise ValueError("it is damaged: its bytes do not match their digest")


def read_result(path: Path) -> Result:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from error
    os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"  # which many clusters lack
    refusal = f"{path}: expected a result of graft sample, but"
    try:
        require_intact(path)
    except ValueError as error:
        raise InputError(f"{refusal} {error}") from error
    except Exception as error:
        raise InputError(f"{refusal} HDF5 cannot open it: {error}") from error
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # ArviZ announces its next version
        import arviz  # which is slow, so bad usage does not wait for it

        # ArviZ 0.x gives an InferenceData and 1.x a DataTree. Both map names to groups.
        try:
            tree = cast(Any, arviz).from_netcdf(str(path), engine="h5netcdf")
        except Exception as error:
            raise InputError(f"{refusal} ArviZ cannot open it: {error}") from error
        try:
            return read_tree(tree, path)
        except (LookupError, OSError, ValueError) as error:
            lack = "it lacks " if isinstance(error, KeyError) else ""
            raise InputError(f"{refusal} {lack}{error}") from error
