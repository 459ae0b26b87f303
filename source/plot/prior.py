"""The marginal prior of one parameter: exact, or estimated from the result's draws."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .result import Array
from .selection import Parameter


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


class Smoothed:
    """A Gaussian kernel estimate, reflected at the bounds so that it does not sag there."""

    def __init__(self, draws: Array, low: float, high: float):
        self.draws, self.low, self.high = draws, low, high
        spread = np.ptp(np.quantile(draws, [0.25, 0.75])) / 1.34 or np.inf
        self.width = min(spread, draws.std()) * len(draws) ** -0.2  # Silverman's rule

    def pdf(self, x: Array) -> Array:
        mirrors = [2 * b - self.draws for b in (self.low, self.high) if np.isfinite(b)]
        z = (x[:, None] - np.concatenate([self.draws, *mirrors])) / self.width
        total = len(self.draws) * self.width * np.sqrt(2 * np.pi)
        inside = np.exp(-z * z / 2).sum(axis=1) / total
        return np.where((x >= self.low) & (x <= self.high), inside, 0)

    def ppf(self, p: Array) -> Array:
        return np.asarray(np.quantile(self.draws, p))


@dataclass(frozen=True)
class Prior:
    shape: Any  # with SciPy's pdf and ppf
    low: float
    high: float
    is_logarithmic: bool = False  # the shape is that of log x

    def density(self, x: Array) -> Array:
        if not self.is_logarithmic:
            return np.asarray(self.shape.pdf(x))
        positive = np.where(x > 0, x, np.inf)
        return np.asarray(self.shape.pdf(np.log(positive)) / positive)

    def quantiles(self, *p: float) -> Array:
        values = np.asarray(self.shape.ppf(np.array(p)))
        return np.exp(values) if self.is_logarithmic else values


def closed_form(family: str, location: float, scale: float, *bounds: float) -> Any:
    from scipy import stats  # which is slow, so bad usage does not wait for it

    low, high = bounds
    if family == "uniform":
        return stats.uniform(low, high - low)
    if family == "cauchy":
        return Truncated(stats.cauchy, location, scale, low, high)
    if family == "laplace":  # whose tail has one shape, however far off the peak is
        return Truncated(stats.laplace, min(max(location, low), high), scale, low, high)
    ends = (np.array(bounds) - location) / scale
    return stats.truncnorm(*ends, loc=location, scale=scale)


def prior_of(parameter: Parameter) -> "Prior | None":
    """None if it needs draws, and the result has none that differ."""
    block = parameter.block
    location, scale, low, high = block.prior_parameters[parameter.index]
    kind = block.prior_type
    if kind == "model" or (
        kind == "multivariate_normal"
        and np.isfinite(block.prior_parameters[:, 2:]).any()
    ):
        if block.prior_draws is None:
            return None
        draws = block.prior_draws[:, parameter.index]
        return Prior(Smoothed(draws, low, high), low, high) if np.ptp(draws) else None
    if kind in ("lognormal", "log_uniform"):
        low = max(low, 0)
        ends = (np.log(low) if low > 0 else -np.inf, np.log(high))
        family = "normal" if kind == "lognormal" else "uniform"
        return Prior(closed_form(family, location, scale, *ends), low, high, True)
    return Prior(closed_form(kind, location, scale, low, high), low, high)
