"""Looks for a certificate in floating point. Nothing found here is believed until it is checked.

It minimises ½ Σ (1 − a·w)₊² over w by Newton's method (S.-P. Han, "Least-squares solution of
linear inequalities", 1980). If the rows a are separable, w comes to separate them. If not, the
gradient vanishes at the minimum, so the shortfalls (1 − a·w)₊ weigh a vanishing combination.
Every function takes a stack of problems whose rows have length at most 1.
"""

import numpy as np

from numerics._empirical.data import Flags, Floats

# Keeps the Hessian invertible while fewer than n rows fall short; well above its rounding error.
_DAMPING = 1e-10
# About ten steps are usual. A problem that needs more than this goes to the slower routes.
_STEPS = 100
# The search along a step is itself Newton's method, on a function with few kinks near the answer.
_LINE_STEPS = 3
# A gradient this small, relative to the shortfalls, is what the damping leaves of zero.
_FLAT = 1e-9
# A product this far above zero survives the check's allowance for rounding.
_CLEAR = 1e-6
# From here on SciPy's Cholesky solver repays its import; NumPy offers only the slower LU.
LARGE_DIMENSION = 64


def descend(rows: Floats, start: Floats | None = None, ridge: float = 0) -> tuple[Floats, Floats]:
    """The vectors w and the shortfalls. With `ridge`, ½·ridge·|w|² is added and fully minimised."""
    count, size, dimension = rows.shape
    found_w, found_short = np.empty((count, dimension)), np.empty((count, size))
    w = np.zeros((count, dimension)) if start is None else start
    short, pending = 1 - apply(rows, w), np.arange(count)
    for step in range(_STEPS + 1):
        weights = np.maximum(short, 0)
        downhill = combine(rows, weights) - ridge * w
        done = np.abs(downhill).max(axis=1) <= _FLAT * weights.sum(axis=1)
        done |= (short.max(axis=1) < 1 - _CLEAR) & (ridge == 0) | (step == _STEPS)
        if done.any():
            found_w[pending[done]], found_short[pending[done]] = w[done], weights[done]
            if done.all():
                break
            rows, w, short, downhill, pending = (
                part[~done] for part in (rows, w, short, downhill, pending)
            )
        hessian = _gram(rows, short > 0)
        diagonal(hessian)[:] += ridge or _DAMPING
        direction = _solve(hessian, downhill)
        gain = apply(rows, direction)
        length = _line_search(short, gain, ridge * _dot(w, direction), ridge * _dot(direction))
        w, short = w + length * direction, short - length * gain
    return found_w, found_short


def apply(rows: Floats, w: Floats) -> Floats:
    """The product of each row with its problem's w."""
    return (rows @ w[..., None])[..., 0]


def combine(rows: Floats, weights: Floats) -> Floats:
    """The weighted sum of each problem's rows."""
    return (weights[:, None, :] @ rows)[:, 0, :]


def diagonal(matrices: Floats) -> Floats:
    """A view that can be written to."""
    view: Floats = np.einsum("...ii->...i", matrices)
    return view


def _gram(rows: Floats, active: Flags) -> Floats:
    if len(rows) == 1:
        chosen = rows[0][active[0]]
        return np.asarray(chosen.T @ chosen)[None]
    return rows.transpose(0, 2, 1) @ (rows * active[..., None])


def _solve(matrices: Floats, vectors: Floats) -> Floats:
    if len(matrices) == 1 and vectors.size >= LARGE_DIMENSION:
        from scipy.linalg.lapack import dposv

        _, solution, failed = dposv(matrices[0].T, vectors[0], lower=True)
        if not failed:
            return np.asarray(solution[None])
    return np.asarray(np.linalg.solve(matrices, vectors[..., None])[..., 0])


def _dot(a: Floats, b: Floats | None = None) -> Floats:
    return (a[:, None, :] @ (a if b is None else b)[:, :, None])[:, 0]


def _line_search(short: Floats, gain: Floats, ridge_slope: Floats, ridge_bend: Floats) -> Floats:
    length = np.ones((len(short), 1))
    for _ in range(_LINE_STEPS):
        left = short - length * gain
        moving = gain * (left > 0)
        bend = _dot(moving) + ridge_bend
        slope = _dot(left, moving) - ridge_slope - length * ridge_bend
        length = np.maximum(length + slope / np.where(bend > 0, bend, 1), length / 16)
    return length
