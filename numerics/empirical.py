"""Measures the linear separability of data, by planes through the origin.

`points` has one row per point, and `labels` one of two values for each. For planes that need not
pass through the origin, add a column of ones. Equation numbers are those of Gherardi, "Solvable
Model for the Linear Separability of Structured Data", Entropy 23, 305 (2021).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from numerics._arguments import integer, listed
from numerics._empirical.summary import Curve, sizes_around_transition, summarise
from numerics._errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from fractions import Fraction

    from numpy.random import Generator
    from numpy.typing import ArrayLike

    from numerics._empirical.data import Floats, Integers

__all__ = [
    "Curve",
    "best_margin",
    "curve",
    "is_separable",
    "sample_mixture",
    "sample_multiplets",
    "sample_null",
]


def is_separable(points: ArrayLike, labels: ArrayLike) -> bool:
    """Whether some w has w·ξ > 0 on one class and w·ξ < 0 on the other, as in (1).

    The answer is exact for the numbers given. It rests on a checked certificate: such a w, or a
    convex combination of the σξ that vanishes. A float stands for its binary value.

    >>> is_separable([[1, 0], [0, 1]], [1, -1]), is_separable([[1, 0], [2, 0]], [1, -1])
    (True, False)
    """
    from numerics._empirical import data, decide

    return decide.is_separable(data.signed_points(points, labels))


def best_margin(points: ArrayLike, labels: ArrayLike) -> float:
    """The largest κ such that some unit w has σ w·ξ ≥ κ at every point; 0 if none separates.

    The relative error is below 1e-9. For ±1 data this is Gardner's κ.
    """
    from numerics._empirical import data, margin

    rows = data.signed_points(points, labels, rescale=False)
    if len(rows) == 0:
        raise InputError("The margin needs at least one point.")
    return margin.best_margin(rows) if is_separable(points, labels) else 0.0


def curve(
    points: ArrayLike,
    labels: ArrayLike,
    *,
    sizes: Iterable[int] | None = None,
    samples: int = 200,
    seed: int = 0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> Curve:
    """The fraction of separable subsets (11) at each size, from `samples` random subsets of each.

    Without `sizes`, each sample's threshold is found exactly and the result shows sizes around
    the transition. The work runs in `jobs` processes, or on `executor`, which is left open; the
    result depends on neither. `progress` is called with the number of samples finished.
    """
    from numerics._empirical import data, sweep

    rows = data.signed_points(points, labels)
    samples, seed, jobs = integer(samples, "samples", 1), _seed(seed), integer(jobs, "jobs", 1)
    shown = None if sizes is None else [_size(p, len(rows)) for p in listed(sizes, "sizes")]
    if len(rows) == 0 or shown == []:
        raise InputError("A curve needs at least one point and at least one size.")
    examined: Sequence[int] = sorted(set(shown)) if shown else range(1, len(rows) + 1)
    job = sweep.prepare(rows, examined, seed)
    counts = sweep.separable_counts(job, samples, jobs, executor, progress)
    shown = shown or sizes_around_transition(counts, samples)
    return summarise(rows.shape[1], samples, examined, counts, shown)


def sample_null(n: int, m: int, *, seed: int = 0) -> tuple[Floats, Integers]:
    """m points uniform on the unit sphere in n dimensions, and independent labels ±1."""
    return sample_multiplets(n, integer(m, "m", 1), [], seed=seed)


def sample_mixture(n: int, m: int, delta: float, *, seed: int = 0) -> tuple[Floats, Integers]:
    """m points and labels of the mixture (12): two unit Gaussians whose means are δ apart."""
    from numerics._empirical import samplers

    n, m = integer(n, "n", 1), integer(m, "m", 1)
    return samplers.mixture(_generator(seed, m, n), n, m, samplers.real(delta, "delta"))


def sample_multiplets(
    n: int, q: int, overlaps: Sequence[float | Fraction | str], *, seed: int = 0
) -> tuple[Floats, Integers]:
    """q multiplets of k unit points, (13) and (14); each has k adjacent rows and one label.

    `overlaps` lists ρ_12, ρ_13, ..., ρ_1k, ρ_23, ..., which is k(k−1)/2 values.
    """
    from numerics._empirical import samplers

    n, q, shape = integer(n, "n", 1), integer(q, "q", 1), samplers.shape_of(overlaps)
    generator = _generator(seed, q * len(shape), n)
    points = samplers.rotated(generator, shape, n, q).reshape(-1, n)
    return points, samplers.signs(generator, q).repeat(len(shape))


def _seed(seed: int) -> int:
    return integer(seed, "seed", 0)


def _size(size: object, count: int) -> int:
    number = integer(size, "a size", 1)
    if number > count:
        raise InputError(f"A subset cannot have {number} points: the data have only {count}.")
    return number


def _generator(seed: int, rows: int, columns: int) -> Generator:
    from numpy.random import SeedSequence, default_rng

    from numerics._empirical.data import check_size

    check_size(rows, columns)
    # A stream of its own, so that `curve` with the same seed draws independent subsets.
    return default_rng(SeedSequence(_seed(seed), spawn_key=(1,)))
