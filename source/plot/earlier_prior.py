"""The priors of results that have no curves. No family is ever added here."""

from typing import Any

import numpy as np

from .result import Array, Block


class Truncated:
    """A symmetric distribution of SciPy's, cut to [low, high]."""

    def __init__(self, family: Any, location: float, scale: float, *bounds: float):
        self.family, self.location = family, location
        self.low, self.high = bounds
        # Mirrored if need be, so that the bounds lie where the cdf keeps its precision.
        self.scale = -scale if self.low > location else scale
        self.ends = family.cdf((np.array(bounds) - location) / self.scale)

    def pdf(self, x: Array) -> Array:
        mass = (self.ends[1] - self.ends[0]) * self.scale
        inside = self.family.pdf((x - self.location) / self.scale) / mass
        return np.where((x >= self.low) & (x <= self.high), inside, 0)

    def ppf(self, p: Array) -> Array:
        z = self.family.ppf(self.ends[0] + p * (self.ends[1] - self.ends[0]))
        return np.asarray(self.location + self.scale * z)


def earlier_shape(block: Block, index: int) -> "tuple[Any, bool] | None":
    """A shape with SciPy's pdf and ppf, and whether it is that of log x."""
    from scipy import stats  # which is slow, so bad usage does not wait for it

    family = block.prior_type
    location, scale, low, high = block.prior_parameters[index]
    if family == "multivariate_normal":
        if np.isfinite(block.prior_parameters[:, 2:]).any():
            return None  # only draws give its marginals
        family = "normal"
    is_logarithmic = family in ("lognormal", "log_uniform")
    if is_logarithmic:
        low, high = np.log(low) if low > 0 else -np.inf, np.log(high)
    if family in ("uniform", "log_uniform"):
        return stats.uniform(low, high - low), is_logarithmic
    if family in ("normal", "truncated_normal", "lognormal"):
        ends = (np.array([low, high]) - location) / scale
        return stats.truncnorm(*ends, loc=location, scale=scale), is_logarithmic
    if family == "cauchy":
        return Truncated(stats.cauchy, location, scale, low, high), False
    if family == "laplace":  # whose tail has one shape, however far off the peak is
        peak = min(max(location, low), high)
        return Truncated(stats.laplace, peak, scale, low, high), False
    return None
