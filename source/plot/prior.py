"""The marginal prior of one parameter, from the result's curves or its draws."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .earlier_prior import earlier_shape
from .result import Array
from .selection import Parameter


class Tabulated:
    """Interpolates a curve that the library stored, along x or log x."""

    def __init__(self, curve: Array, is_logarithmic: bool):
        from scipy.interpolate import PchipInterpolator  # slow, so usage does not wait

        x, log_density, self.probability = curve[np.isfinite(curve[:, 1])].T
        self.t = np.log(x) if is_logarithmic else x
        knots, first = np.unique(self.t, return_index=True)
        heights = (log_density + self.t if is_logarithmic else log_density)[first]
        peak = int(heights.argmax())  # which may be a corner, so each side is apart
        self.sides = [
            PchipInterpolator(knots[side], heights[side], extrapolate=False)
            for side in (slice(peak + 1), slice(peak, None))
            if len(knots[side]) > 1
        ]

    def pdf(self, t: Array) -> Array:
        height = np.fmax.reduce([side(t) for side in self.sides])  # NaN beyond a side
        return np.asarray(np.nan_to_num(np.exp(height)))

    def ppf(self, p: Array) -> Array:
        return np.asarray(np.interp(p, self.probability, self.t))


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


def prior_of(parameter: Parameter) -> "Prior | None":
    """None if the result does not give it."""
    block = parameter.block
    if block.prior_curves is not None:
        curve = block.prior_curves[parameter.index % len(block.prior_curves)]
        shape = Tabulated(curve, block.is_logarithmic)
        return Prior(shape, curve[0, 0], curve[-1, 0], block.is_logarithmic)
    low, high = block.prior_parameters[parameter.index, 2:]
    if block.prior_draws is not None:
        draws = block.prior_draws[:, parameter.index]
        return Prior(Smoothed(draws, low, high), low, high) if np.ptp(draws) else None
    if (earlier := earlier_shape(block, parameter.index)) is None:
        return None
    shape, is_logarithmic = earlier
    return Prior(shape, max(low, 0) if is_logarithmic else low, high, is_logarithmic)
