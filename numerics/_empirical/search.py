"""Looks for a certificate in floating point. Nothing found here is believed until it is checked.

It minimises ½ Σ (1 − a·w)₊² over w by Newton's method (S.-P. Han, "Least-squares solution of
linear inequalities", 1980). If the rows a are separable, w comes to separate them. If not, the
gradient vanishes at the minimum, so the shortfalls (1 − a·w)₊ weigh a vanishing combination.
Every function takes a stack of problems whose rows have length at most 1.
"""

import numpy as np

from numerics._empirical.data import Flags, Floats

# Keeps the Hessian invertible while fewer than n rows fall short. As a share of the diagonal it
# is just above rounding error; any more slows the search on ill-conditioned data, such as images.
_DAMPING = 1e-13
# About ten steps are usual. After this many, and one more per dimension, slower routes take over.
_STEPS = 100
# Stands for infinity along a step, where a full Newton step is 1.
_FAR = 1e12
# A gradient this small, relative to the shortfalls, is what the damping leaves of zero.
_FLAT = 1e-9
# A product this far above zero survives the check's allowance for rounding.
_CLEAR = 1e-6
# From here on SciPy's Cholesky solver repays its import; NumPy offers only the slower LU.
LARGE_DIMENSION = 64


def descend(rows: Floats, start: Floats | None = None, ridge: float = 0) -> tuple[Floats, Floats]:
    """The vectors w and the shortfalls. With `ridge`, ½·ridge·|w|² is added and fully minimised."""
    count, size, dimension = rows.shape
    if count == 1 and dimension >= LARGE_DIMENSION and not ridge:
        w, weights = _descend_alone(rows[0], np.zeros(dimension) if start is None else start[0])
        return w[None], weights[None]
    found_w, found_short = np.empty((count, dimension)), np.empty((count, size))
    w = np.zeros((count, dimension)) if start is None else start
    short, pending = 1 - apply(rows, w), np.arange(count)
    enough = -np.inf if ridge else 1 - _CLEAR
    for steps_left in range(_STEPS + dimension, -1, -1):
        weights = np.maximum(short, 0)
        downhill = combine(rows, weights) - ridge * w
        done = np.abs(downhill).max(axis=1) <= _FLAT * weights.sum(axis=1)
        done |= short.max(axis=1) < (enough if steps_left else np.inf)
        if done.any():
            found_w[pending[done]], found_short[pending[done]] = w[done], weights[done]
            if done.all():
                break
            rows, w, short, downhill, pending = (
                part[~done] for part in (rows, w, short, downhill, pending)
            )
        active = short > 0
        direction = _newton_step(rows, active, downhill, ridge)
        gain = apply(rows, direction)
        stiffness = (gain * gain * active).sum(axis=1) + ridge * (direction**2).sum(axis=1)
        length = _line_search(short, gain, (downhill * direction).sum(axis=1), stiffness)
        w, short = w + length * direction, short - length * gain
    return found_w, found_short


def polished(rows: Floats, weights: Floats) -> Floats:
    """The weights after one more step, for a combination that vanishes too roughly to check."""
    correction = apply(rows, _newton_step(rows, weights > 0, combine(rows, weights), 0))
    return np.where(weights > 0, np.maximum(weights - correction, 0), 0)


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


def _newton_step(rows: Floats, active: Flags, downhill: Floats, ridge: float) -> Floats:
    """Solves (Σ aaᵀ + ridge·I) x = downhill, the sum being over the active rows."""
    hessian = rows.transpose(0, 2, 1) @ (rows * active[..., None])
    entries = diagonal(hessian)
    entries += ridge + _DAMPING * np.maximum(entries, 1)
    return np.asarray(np.linalg.solve(hessian, downhill[..., None])[..., 0])


def _line_search(short: Floats, gain: Floats, pull: Floats, stiffness: Floats) -> Floats:
    """The exact minimum along a step; `pull` and `stiffness` are the slope and bend at its start.

    The slope is piecewise linear, with a kink wherever a row starts or stops falling short.
    """
    crosses = (short > 0) == (gain > 0)
    kinks = np.divide(short, gain, out=np.full_like(short, _FAR), where=crosses & (gain != 0))
    each = np.arange(len(short))[:, None]
    order = each, kinks.argsort(axis=1)
    kinks, gain = np.minimum(kinks[order], _FAR), (gain * crosses)[order]
    change = -np.abs(gain) * gain
    # The downward slope is pulls − t·bends on the stretch that ends at each kink, and beyond.
    bends = np.concatenate([stiffness[:, None], change], axis=1).cumsum(axis=1)
    pulls = np.concatenate([pull[:, None], change * kinks], axis=1).cumsum(axis=1)
    uphill = pulls[:, :-1] <= kinks * bends[:, :-1]
    stretch = each, np.where(uphill.any(axis=1), uphill.argmax(axis=1), short.shape[1])[:, None]
    ends = np.concatenate([np.zeros_like(stretch[1]), kinks, np.full_like(pull, _FAR)[:, None]], 1)
    bend = bends[stretch]
    root = np.divide(pulls[stretch], bend, out=np.zeros_like(bend), where=bend > 0)
    return np.asarray(np.minimum(np.maximum(root, ends[stretch]), ends[:, 1:][stretch]))


def _descend_alone(rows: Floats, w: Floats) -> tuple[Floats, Floats]:
    """`descend` for one large problem, where a stack's bookkeeping would double the time."""
    from scipy.linalg.blas import dsyrk
    from scipy.linalg.lapack import dposv

    short = 1 - rows @ w
    for _ in range(_STEPS + len(w)):
        if short.max() < 1 - _CLEAR:
            break
        active = (short > 0).nonzero()[0]
        chosen, weights = rows.take(active, axis=0), short[active]
        downhill = weights @ chosen
        if np.abs(downhill).max() <= _FLAT * weights.sum():
            break
        triangle = dsyrk(1, chosen.T, lower=True)
        entries = triangle.T.reshape(-1)[:: len(w) + 1]
        entries += _DAMPING * np.maximum(entries, 1)
        _, direction, failed = dposv(triangle, downhill, lower=True, overwrite_a=True)
        if failed:
            direction = _newton_step(rows[None], short[None] > 0, downhill[None], 0)[0]
        gain = rows @ direction
        moving = gain[active]
        length = _line_search_alone(short, gain, weights @ moving, moving @ moving)
        w, short = w + length * direction, short - length * gain
    return w, np.maximum(short, 0)


def _line_search_alone(short: Floats, gain: Floats, pull: float, bend: float) -> float:
    """`_line_search` for one problem, walking over the few kinks that come before the minimum."""
    crossing = (short * gain > 0).nonzero()[0]
    gain = gain[crossing]
    kinks = short[crossing] / gain
    order, passed = kinks.argsort(), 0.0
    pull, bend = float(pull), float(bend)
    for kink, rate in zip(kinks[order].tolist(), gain[order].tolist(), strict=True):
        if pull <= kink * bend:
            break
        change = -abs(rate) * rate
        pull, bend, passed = pull + change * kink, bend + change, kink
    return max(passed, min(pull / bend, _FAR)) if bend > 0 else passed
