"""The measured curve, and the figures that are read off it. Needs no NumPy to import."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from numerics import cover

CONFIDENCE = 0.95
# (46) puts the ends of the transition one standard deviation either side of its middle.
WIDTH_LEVELS = NormalDist().cdf(1), NormalDist().cdf(-1)
# Rows in a table whose sizes the caller left open.
_ROWS = 20
# Such a table shows this much of the transition's range again on either side.
_SURROUNDINGS = 0.1
_FLOAT_DIGITS = 17


@dataclass(frozen=True)
class Curve:
    """The empirical separability (11) of a data set. Each tuple has one entry for each size.

    The subsets of one sample are nested, so the errors at neighbouring sizes are correlated.
    """

    dimension: int
    samples: int
    sizes: tuple[int, ...]
    fractions: tuple[float, ...]
    # Clopper and Pearson's 95% intervals.
    intervals: tuple[tuple[float, float], ...]
    # Cover's c_{n,p} of (2).
    null: tuple[float, ...]
    # S_p of (10). Where no subset was separable it is a lower bound, from the interval's top.
    surprise: tuple[float, ...]
    surprise_is_bound: tuple[bool, ...]
    # Where the curve crosses ½, and from Φ(1) to Φ(−1); None if the sizes do not span that.
    p_c: float | None
    p_c_interval: tuple[float | None, float | None]
    delta_p: float | None


def summarise(
    dimension: int, samples: int, sizes: Sequence[int], counts: Sequence[int], shown: Sequence[int]
) -> Curve:
    """The curve at the sizes `shown`. Its location and width use all of `sizes`."""
    count_at = dict(zip(sizes, counts, strict=True))
    interval = {count: _interval(count, samples) for count in set(counts)}
    fractions = [count / samples for count in counts]
    earliest, latest = (
        crossing(sizes, [interval[count][end] for count in counts], 0.5) for end in (0, 1)
    )
    log_null = [log_cover(dimension, size) for size in shown]
    hits = [count_at[size] for size in shown]
    return Curve(
        dimension=dimension,
        samples=samples,
        sizes=tuple(shown),
        fractions=tuple(count / samples for count in hits),
        intervals=tuple(interval[count] for count in hits),
        null=tuple(map(math.exp, log_null)),
        surprise=tuple(
            floor - math.log(count / samples or interval[0][1])
            for floor, count in zip(log_null, hits, strict=True)
        ),
        surprise_is_bound=tuple(count == 0 for count in hits),
        p_c=crossing(sizes, fractions, 0.5),
        p_c_interval=(earliest, latest),
        delta_p=width(sizes, fractions),
    )


def log_cover(dimension: int, size: int) -> float:
    return float(cover.log_separability(dimension, size, _FLOAT_DIGITS))


def crossing(sizes: Sequence[int], values: Sequence[float], level: float) -> float | None:
    """Where falling `values` pass `level`: by linear interpolation, or the middle of a plateau."""
    on_level = [size for size, value in zip(sizes, values, strict=True) if value == level]
    if on_level:
        return (on_level[0] + on_level[-1]) / 2
    after = next((index for index, value in enumerate(values) if value < level), 0)
    if after == 0:
        return None
    share = (values[after - 1] - level) / (values[after - 1] - values[after])
    return sizes[after - 1] + share * (sizes[after] - sizes[after - 1])


def width(sizes: Sequence[int], values: Sequence[float]) -> float | None:
    start, end = (crossing(sizes, values, level) for level in WIDTH_LEVELS)
    return None if start is None or end is None else end - start


def sizes_around_transition(counts: Sequence[int], samples: int) -> list[int]:
    """Round sizes that span the drop, given the counts at every size 1..m."""
    first = sum(count == samples for count in counts)
    last = sum(count > 0 for count in counts) + 1
    if first == len(counts):
        first = 1
    margin = math.ceil(_SURROUNDINGS * (last - first))
    first, last = max(first - margin, 1), min(last + margin, len(counts))
    steps = (factor * 10**power for power in range(10) for factor in (1, 2, 5))
    step = next(step for step in steps if last - first <= step * _ROWS)
    multiples = range(first // step * step, last + step, step)
    return sorted({min(max(size, 1), len(counts)) for size in multiples})


def _interval(hits: int, samples: int) -> tuple[float, float]:
    from scipy.special import betaincinv

    tail = (1 - CONFIDENCE) / 2
    low = float(betaincinv(hits, samples - hits + 1, tail)) if hits else 0.0
    high = float(betaincinv(hits + 1, samples - hits, 1 - tail)) if hits < samples else 1.0
    return low, high
