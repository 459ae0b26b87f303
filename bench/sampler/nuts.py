"""Times NumPyro's NUTS on the bounded patch-144 problem, with every advantage.

It is handed the posterior's mean and covariance and starts inside it, so it adapts only its step
size, and its compilation is left out.
The report goes to standard error, and the time of the fastest correct setting to standard output.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

CHAINS, WARM_UP, DRAWS = 512, 60, 32
STRIKE_SLIP_SD, LOW, HIGH = 0.5, -0.1, 20.0
SEEDS = 5
# Chains advance together, so all wait for the deepest tree. NumPyro's own limit, 10, is slowest.
TREE_DEPTHS = (8, 7, 6)
TOLERANCE = 0.06


def report(text: str) -> None:
    print(text, file=sys.stderr)


def make_sampler(
    potential: Callable[[Any], Any], warm_up: int, draws: int, depth: int
) -> Any:
    """One compiled function from keys and starting points to draws x chains x parameters."""
    import jax
    from numpyro.infer.hmc import hmc

    def chain(key: Any, start: Any) -> Any:
        begin, step = hmc(potential, algo="NUTS")
        state = begin(
            start,
            warm_up,
            step_size=0.1,
            adapt_mass_matrix=False,
            max_tree_depth=depth,
            rng_key=key,
        )
        _, path = jax.lax.scan(
            lambda s, _: (step(s), s.z), state, length=warm_up + draws + 1
        )
        return path[warm_up + 1 :]

    def run(key: Any, starts: Any) -> Any:
        return jax.vmap(chain, out_axes=1)(jax.random.split(key, CHAINS), starts)

    return jax.jit(run)


def measure(folder: Path) -> list[float]:
    """The median time of each tree depth whose runs are all correct."""
    import jax
    import jax.numpy as jnp
    import numpy as np

    green, data, noise = (
        np.loadtxt(folder / f"{name}.txt") for name in ("green", "data", "cd")
    )
    mean, sd = np.loadtxt(folder / "bounded-reference.txt").T
    n = len(mean)
    half = n // 2
    whitened = np.linalg.solve(
        np.linalg.cholesky(noise), np.column_stack([green, data])
    )
    reduced = jnp.asarray(np.linalg.qr(whitened, mode="r")[:n])

    def to_slip(z: Any) -> Any:
        dip = LOW + (HIGH - LOW) * jax.nn.sigmoid(z[..., half:])
        return jnp.concatenate([z[..., :half], dip], axis=-1)

    def potential(z: Any) -> Any:
        residual = reduced[:, :n] @ to_slip(z) - reduced[:, n]
        jacobian = jax.nn.log_sigmoid(z[half:]) + jax.nn.log_sigmoid(-z[half:])
        strike = z[:half] / STRIKE_SLIP_SD
        return (residual @ residual + strike @ strike) / 2 - jacobian.sum()

    # An untimed run, shaped by the curvature at the mean, finds the moments in these coordinates.
    share = (mean[half:] - LOW) / (HIGH - LOW)
    centre = jnp.concatenate([mean[:half], np.log(share / (1 - share))])
    slope = np.concatenate([np.ones(half), (HIGH - LOW) * share * (1 - share)])
    scaled = reduced[:, :n] * slope
    shape = jnp.linalg.cholesky(
        jnp.linalg.inv(
            scaled.T @ scaled + np.diag([STRIKE_SLIP_SD**-2] * half + [0.7] * half)
        )
    )
    pilot = make_sampler(lambda w: potential(centre + shape @ w), 60, 100, 7)
    z = (
        centre
        + pilot(jax.random.key(0), jnp.zeros((CHAINS, n))).reshape(-1, n) @ shape.T
    )
    origin, factor = z.mean(axis=0), jnp.linalg.cholesky(jnp.cov(z.T))

    starts = jnp.linalg.solve(factor, (z[-CHAINS:] - origin).T).T.block_until_ready()

    def run(
        sampler: Callable[[Any, Any], Any], seed: int
    ) -> tuple[float, float, float]:
        started = time.perf_counter()
        w = sampler(jax.random.key(seed), starts).block_until_ready()
        seconds = time.perf_counter() - started
        slip = to_slip(origin + w.reshape(-1, n) @ factor.T)
        mean_error = jnp.abs((slip.mean(axis=0) - mean) / sd).max()
        return (
            seconds,
            float(mean_error),
            float(jnp.abs(slip.std(axis=0) / sd - 1).max()),
        )

    correct = []
    report("depth  seconds    mean      sd")
    for depth in TREE_DEPTHS:
        sampler = make_sampler(
            lambda w: potential(origin + factor @ w), WARM_UP, DRAWS, depth
        )
        sampler = sampler.lower(jax.random.key(0), starts).compile()
        times, mean_errors, sd_errors = zip(
            *(run(sampler, 1 + seed) for seed in range(SEEDS))
        )
        median = statistics.median(times)
        report(f"{depth:5} {median:8.2f} {max(mean_errors):7.3f} {max(sd_errors):7.1%}")
        if max(*mean_errors, *sd_errors) <= TOLERANCE:
            correct.append(median)
    return correct


def main() -> None:
    data = os.environ.get("GRAFT_TEST_DATA")
    if data is None or find_spec("numpyro") is None:
        report("NUTS: skipped without GRAFT_TEST_DATA and a PYTHON that has NumPyro")
        return
    import jax
    import numpyro

    numpyro.enable_x64()
    device = jax.devices()[0]
    if device.platform != "gpu":
        report("NUTS: skipped without a GPU")
        return
    report(
        f"\n== NUTS: NumPyro {numpyro.__version__}, JAX {jax.__version__}, {device.device_kind}"
    )
    if times := measure(Path(data) / "slip" / "patch-144"):
        print(f"{min(times):.3f}")


if __name__ == "__main__":
    main()
