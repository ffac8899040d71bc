"""The volume V = ∫dθ δ(θ² − p) Π Θ(t θ·x/√p − κ) of random data sets, by sequential Monte Carlo.

In the basis that Gram-Schmidt makes of the patients, patient i sees only the first i coordinates
of θ. So a population of θ is built one coordinate at a time, each from the sphere's own law, cut
off where its patient's margin fails. The mean chances of the cuts multiply to an unbiased estimate
of V, and there is no Markov chain that would have to mix. This is the simulator of Geweke,
Hajivassiliou and Keane, with resampling, and on the sphere. It serves for N ≤ p.
"""

from __future__ import annotations

import math
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from numerics._arguments import Number
from numerics._counterparts import geometry
from numerics._counterparts.estimates import Estimate, quantile
from numerics._counterparts.experiments import repeats
from numerics._errors import InputError

if TYPE_CHECKING:
    from numpy.random import Generator

    from numerics._empirical.data import Floats, Integers

# At p = 20 these give the median of log(V)/p to about ±0.05.
DATA_SETS = 800
# The log of an unbiased estimate is too low on average. This much is allowed for that in log V,
# on both sides. It is measured for p ≤ 40 (docs/experiments.md), and is no proved bound.
BIAS = 0.4
# Cells in the table of a coordinate's law. Chances above 1e-6 come out right to a part in 1,000.
_CELLS = 2_048
# Numbers held at once: few enough to stay in the processor's cache.
_BATCH = 100_000


def median_entropy(p: int, N: int, kappa: Number, seed: int, effort: int | str = 1) -> Estimate:
    """The median of log(V)/p, over data sets of N patients with p genes.

    The mean is −∞, since two patients may clash. The median ranks such data sets last.
    """
    return _median_entropy(p, N, float(kappa), seed, len(repeats(effort)))


@lru_cache(maxsize=8)
def _median_entropy(p: int, N: int, kappa: float, seed: int, rounds: int) -> Estimate:
    from numerics._empirical.samplers import signs

    logs: list[float] = []
    random = geometry.generator(seed, 11)
    for _ in range(rounds):
        # A fair sign times an outcome is a fair sign.
        data = signs(random, DATA_SETS, N, p).astype(float)
        logs += (log_volumes(data, kappa, population(p), random) / p).tolist()
    median = quantile(logs, logs, 1 / 2)
    if median.low == -math.inf:
        raise InputError(
            f"No θ with the margin {kappa} was found for about half of the data sets or more, so "
            "the median has no error bar. Take fewer patients or a smaller margin."
        )
    return Estimate(median.value, median.low - BIAS / p, median.high + BIAS / p)


def population(p: int) -> int:
    """So many θ keep the noise in log V about the same at every p."""
    return max(p**3 // 125, 32)


def log_volumes(data: Floats, kappa: float, size: int, random: Generator) -> Floats:
    """An estimate of log V from `size` θ, for each table of rows t·x; −∞ where none is left."""
    import numpy as np

    count, N, p = data.shape
    if not 1 <= N <= p:
        raise InputError(f"The volume is sampled for 1 ≤ N ≤ p; got N = {N} and p = {p}.")
    batches = np.array_split(data, min(count, 1 + count * size * N // _BATCH))
    shares = [_log_shares(batch, kappa, size, random) for batch in batches]
    return log_sphere(p) + np.concatenate(shares)


def log_sphere(p: int) -> float:
    """log ∫dθ δ(θ² − p): the area of the sphere, ring by ring, over the slope 2√p of θ²."""
    unit = math.log(2) + sum(math.log(_rings(d).sum()) for d in range(2, p + 1))
    return unit + (p - 1) * math.log(p) / 2 - math.log(2 * math.sqrt(p))


def _log_shares(data: Floats, kappa: float, size: int, random: Generator) -> Floats:
    """The log of the share of the unit sphere on which every row has a field of κ or more."""
    import numpy as np

    count, N, p = data.shape
    rows = _triangular(data)
    theta, radius = np.zeros((count, size, N)), np.ones((count, size))
    logs = np.zeros(count)
    for i in range(N):
        field = (theta @ rows[:, i, :, None])[..., 0]
        # A patient in the span of the earlier ones has no reach: its chance is 0 or 1.
        reach = np.maximum(rows[:, i, i, None] * radius, np.finfo(float).eps)
        nodes, below = _coordinate_law(p - i)
        # The law is symmetric, and its lower tail keeps small chances accurate.
        chances = np.interp((field - kappa) / reach, nodes, below)
        with np.errstate(divide="ignore"):
            logs += np.log(chances.mean(axis=1))
        kept = _resampled(chances, random)
        theta, radius = theta.reshape(-1, N).take(kept, axis=0), radius.take(kept)
        part = -np.interp(chances.take(kept) * random.random(kept.shape), below, nodes)
        theta[..., i] = radius * part
        radius *= np.sqrt(1 - part**2)
    return logs


def _triangular(data: Floats) -> Floats:
    """The rows in their Gram-Schmidt basis, with no negative entry on the diagonal."""
    import numpy as np

    # Those most at odds with the rest go first, while θ is still free to suit them.
    agreement = data @ data.sum(axis=1)[..., None]
    ordered = np.take_along_axis(data, agreement.argsort(axis=1, kind="stable"), axis=1)
    rows = np.swapaxes(np.linalg.qr(ordered.swapaxes(1, 2), mode="r"), 1, 2)
    turned: Floats = rows * np.copysign(1, rows.diagonal(axis1=1, axis2=2))[:, None]
    return turned


def _resampled(weights: Floats, random: Generator) -> Integers:
    """Systematic resampling within each row, as indices into the flattened array."""
    import numpy as np

    count, size = weights.shape
    # A row that has died out goes on with equal weights; its estimate stays 0.
    running = np.where(weights.any(axis=1, keepdims=True), weights, 1).cumsum(axis=1)
    ends = np.floor(running / running[:, -1:] * size + random.random((count, 1))).astype(int)
    copies = np.diff(np.minimum(ends, size), prepend=0)
    return np.repeat(np.arange(weights.size), copies.ravel()).reshape(count, size)


@cache
def _coordinate_law(d: int) -> tuple[Floats, Floats]:
    """A table of the distribution function of one coordinate on the unit sphere in d dimensions."""
    import numpy as np

    if d == 1:
        return np.array([-1.0, -1, 1, 1]), np.array([0, 0.5, 0.5, 1])
    areas = np.concatenate([[0], _rings(d).cumsum()])
    return -np.cos(np.linspace(0, np.pi, _CELLS + 1)), areas / areas[-1]


def _rings(d: int) -> Floats:
    """The areas between that sphere's circles of latitude, in units of its equator."""
    import numpy as np

    width = np.pi / _CELLS
    areas: Floats = np.sin((np.arange(_CELLS) + 0.5) * width) ** (d - 2) * width
    return areas
