"""Decides separability: by a floating-point certificate if one checks, and otherwise exactly.

Every route ends in a checked certificate, so the answer never depends on which was taken.
"""

from dataclasses import dataclass

import numpy as np

from numerics._empirical import certificates
from numerics._empirical.data import Flags, Floats, Integers
from numerics._empirical.search import descend, polished

# Stacks of this many values stay in the processor's cache.
_STACK_VALUES = 100_000
# Lawson and Hanson's method usually takes fewer than 3 steps a row.
_NNLS_STEPS_PER_ROW = 30


@dataclass(frozen=True)
class Finding:
    """What is known after examining the first rows of a list."""

    separable: bool
    # If separable, the length of a prefix that is; otherwise of one that is not.
    prefix: int
    w: Floats | None = None


def is_separable(rows: Floats) -> bool:
    if len(rows) == 0:
        return True
    return examine(rows, np.arange(len(rows)), certificates.balanced(rows), len(rows)).separable


def examine(
    rows: Floats, order: Integers, working: Floats, size: int, start: Floats | None = None
) -> Finding:
    """Decide `rows[order[:size]]`. `working` is `rows[order]` balanced; `start` is a first w."""
    kept = _essential_rows(working[:size])
    if len(kept) == 0:
        return Finding(True, size)
    if len(kept) < size:
        used = working[kept].any(axis=0)
        rest = working[kept][:, used] if used.any() else working[kept]
        inner = examine(rows, order[kept], rest, len(kept))
        return Finding(
            inner.separable, size if inner.separable else int(kept[inner.prefix - 1]) + 1
        )
    w, weights = descend(working[None, :size], start)
    right = certificates.on_positive_side(working[None], w)[0]
    if right[:size].all():
        return Finding(True, len(order) if right.all() else int(right.argmin()), w)
    weights = certificates.significant(weights)
    support = np.flatnonzero(weights[0])
    if len(support) and (
        _surround_origin(working[None, support], weights[:, support])[0]
        or _vanishes_exactly(rows[order[support]], working[support])
    ):
        return Finding(False, int(support[-1]) + 1, w)
    return Finding(_decide_carefully(rows[order[:size]]), size)


def _essential_rows(working: Floats) -> Integers:
    """The rows that remain once no column has entries of one sign only.

    A large enough weight on such a column satisfies the rows that use it, and leaves the others
    alone. In sparse data those weights compound, beyond what floating point can resolve.
    """
    kept = np.arange(len(working))
    if working.all():
        return kept
    positive, negative = working > 0, working < 0
    while True:
        one_sided = positive.any(axis=0) != negative.any(axis=0)
        if not one_sided.any():
            return kept
        stays = ~(positive[:, one_sided] | negative[:, one_sided]).any(axis=1)
        kept, positive, negative = kept[stays], positive[stays], negative[stays]


def are_separable(stack: Floats) -> Flags:
    """`is_separable` for many small problems of one shape at once."""
    pieces = min(len(stack), stack.size // _STACK_VALUES + 1)
    return np.concatenate([_decide_stack(piece) for piece in np.array_split(stack, pieces)])


def _decide_stack(stack: Floats) -> Flags:
    working = certificates.balanced(stack)
    separable, inseparable = _certify(working)
    for index in np.flatnonzero(~separable & ~inseparable):
        separable[index] = is_separable(stack[index])
    return separable


def _certify(working: Floats) -> tuple[Flags, Flags]:
    w, weights = descend(working)
    separable = np.asarray(certificates.on_positive_side(working, w).all(axis=1))
    inseparable = np.zeros_like(separable)
    if not separable.all():
        weights = certificates.significant(weights[~separable])
        inseparable[~separable] = _surround_origin(working[~separable], weights)
    return separable, inseparable


def _surround_origin(working: Floats, weights: Floats) -> Flags:
    shown = certificates.surround_origin(working, weights)
    if not shown.all():
        better = certificates.significant(polished(working[~shown], weights[~shown]))
        shown[~shown] = certificates.surround_origin(working[~shown], better)
    return shown


def nearest_weights(rows: Floats) -> Floats:
    """Multiples of the weights of the hull's point nearest the origin; at most n + 1 are not 0."""
    from scipy.optimize import nnls

    lifted = np.vstack([rows.T, np.ones(len(rows))])
    target = np.zeros(len(lifted))
    target[-1] = 1
    try:
        return np.asarray(nnls(lifted, target, maxiter=_NNLS_STEPS_PER_ROW * len(rows))[0])
    except (RuntimeError, ValueError):
        # It was only a guess; the exact routes can start from nothing.
        return np.zeros(len(rows))


def _vanishes_exactly(rows: Floats, working: Floats) -> bool:
    """For rows that surround the origin only within a subspace, as repeated points do."""
    from numerics._empirical import exact

    if len(rows) > 2:
        rows = rows[certificates.significant(nearest_weights(working)) > 0]
    return len(rows) > 0 and exact.vanishes(exact.integers(rows))


def _decide_carefully(rows: Floats) -> bool:
    from numerics._empirical import exact

    working = exact.reconditioned(rows)
    separable, inseparable = _certify(working[None])
    if separable[0] or inseparable[0]:
        return bool(separable[0])
    start = np.flatnonzero(nearest_weights(working)).tolist()
    return not exact.nearest_point(exact.integers(rows), start, stop_if_separating=True).is_origin
