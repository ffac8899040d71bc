"""The best margin, which is the distance from the origin to the convex hull of the rows σξ."""

from fractions import Fraction

import numpy as np

from numerics._empirical import decide
from numerics._empirical.data import Floats
from numerics._empirical.search import apply, combine, descend

# The relative gap between the two bounds below which floating point is accepted.
_ACCURACY = 1e-9
# Smaller ridges give closer bounds but more steps; this leaves a gap of about a part in 1,000.
_RIDGE = 1e-5


def best_margin(rows: Floats) -> float:
    scale = np.ldexp(1.0, int(np.frexp(np.abs(rows).max())[1]) - 1)
    unit = rows / scale
    weights = decide.nearest_weights(unit)
    if weights.any():
        (low,), (high,) = _bounds(unit[None], (weights @ unit)[None], weights[None])
        if high - low <= _ACCURACY * low:
            return float(scale * (low + high) / 2)
    return _exact_margin(rows, np.flatnonzero(weights).tolist())


def margin_bounds(stack: Floats) -> tuple[Floats, Floats]:
    """Bounds on the best margin of each problem in a stack, without SciPy."""
    scale = np.linalg.norm(stack, axis=2).max()
    low, high = _bounds(stack / scale, *descend(stack / scale, ridge=_RIDGE))
    return scale * low, scale * high


def _bounds(stack: Floats, w: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Any direction gives a lower bound, and any point of the hull an upper one."""
    _, size, dimension = stack.shape
    allowance = (size + dimension) * np.finfo(float).eps * np.linalg.norm(stack, axis=2).max(axis=1)
    length = np.maximum(np.linalg.norm(w, axis=1), np.sqrt(np.finfo(float).tiny))
    low = apply(stack, w).min(axis=1) / length
    high = np.linalg.norm(combine(stack, weights), axis=1) / weights.sum(axis=1)
    return np.maximum(low - allowance, 0), high + allowance + np.finfo(float).tiny


def _exact_margin(rows: Floats, start: list[int]) -> float:
    from numerics._balls import ball, certain, to_fraction
    from numerics._empirical import exact

    nearest = exact.nearest_point(exact.integers(rows, uniform=True), start)
    weights = [to_fraction(weight) for weight in nearest.weights]
    square = sum(
        sum(weight * Fraction(value) for weight, value in zip(weights, column, strict=True)) ** 2
        for column in rows[nearest.support].T.tolist()
    )
    return float(certain(lambda: ball(square).sqrt(), np.finfo(float).precision))
