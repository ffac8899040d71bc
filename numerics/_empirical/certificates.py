"""Checks certificates in floating point, with every rounding error allowed for.

True is a proof; False means only "not shown". The rows come from `balanced`: they have length at
most 1, and are within a few roundings of an exact rescaling of the data, zeros staying zeros.
The bounds are the standard ones for inner products and for Cholesky's factorisation (Higham,
"Accuracy and Stability of Numerical Algorithms", chapters 3 and 10), taken at least twice over.
"""

import numpy as np

from numerics._empirical.data import Flags, Floats, Integers
from numerics._empirical.search import apply, combine, diagonal

_EPSILON = float(np.finfo(float).eps)
# More roundings than an entry suffers on its way through `balanced`.
_ENTRY_ROUNDINGS = 16
# Smaller entries are raised to this power of two: far within the allowance, yet not zero.
_LEAST_EXPONENT = -400
# A shortfall this small beside the largest is what the search leaves of a zero.
_NEGLIGIBLE = 1e-8
# Weights and vectors smaller than this could underflow, which the bounds do not cover.
_SMALLEST = 1e-100
# Below this ratio of singular values the search's Hessian is still accurate to eight digits.
WELL_CONDITIONED = 1e4


def balanced(rows: Floats) -> Floats:
    """The rows, with columns of like size and unit length. Separability is unchanged."""
    mantissas, exponents = np.frexp(rows)
    return balanced_parts(mantissas, exponents.astype(np.int64))


def column_exponents(mantissas: Floats, exponents: Integers) -> Integers:
    """Each column's typical power of two. A mean, so that one outlier does not decide it."""
    present = mantissas != 0
    total: Integers = (exponents * present).sum(axis=-2, keepdims=True)
    return np.asarray(total // np.maximum(present.sum(axis=-2, keepdims=True), 1))


def balanced_parts(mantissas: Floats, exponents: Integers) -> Floats:
    """`balanced`, of mantissas·2^exponents. Working on the exponents avoids overflow."""
    exponents = exponents - column_exponents(mantissas, exponents)
    exponents[mantissas == 0] = np.iinfo(np.int32).min
    exponents -= exponents.max(axis=-1, keepdims=True)
    rows: Floats = np.ldexp(mantissas, np.maximum(exponents, _LEAST_EXPONENT).astype(np.int32))
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    rows /= np.where(lengths > 0, lengths, 1)
    return rows


def on_positive_side(rows: Floats, w: Floats) -> Flags:
    """For each row, whether its exact product with w is certainly positive."""
    length = np.linalg.norm(w, axis=1, keepdims=True)
    allowance = 2 * (rows.shape[2] + _ENTRY_ROUNDINGS) * _EPSILON * length
    return np.asarray(apply(rows, w) > np.maximum(allowance, _SMALLEST))


def significant(weights: Floats) -> Floats:
    """The weights without the negligible ones."""
    floor = np.maximum(_NEGLIGIBLE * weights.max(axis=-1, keepdims=True), _SMALLEST)
    return np.where(weights > floor, weights, 0)


def surround_origin(rows: Floats, weights: Floats) -> Flags:
    """Whether some convex combination of the rows with positive weight vanishes exactly.

    Let r = Σ λa and G = Σ λaaᵀ. A unit w with 0 < a·w ≤ 1 on those rows would have
    wᵀGw ≤ Σ λ a·w ≤ |r|. So there is none if G − |r|·I is positive definite.
    """
    _, size, dimension = rows.shape
    total = weights.sum(axis=1)
    allowance = (2 * size + dimension + _ENTRY_ROUNDINGS) * _EPSILON * total
    shift = 2 * (np.linalg.norm(combine(rows, weights), axis=1) + allowance)
    gram = np.matmul(rows.transpose(0, 2, 1), rows * weights[..., None])
    # A coordinate in which all those rows are zero is of no use to w, and is left out.
    unused = combine(np.abs(rows), np.sign(weights)) == 0
    diagonal(gram)[:] += np.where(unused, 1, -shift[:, None])
    shown: Flags = (total > 0) & np.isfinite(shift) & _positive_definite(gram)
    return shown


def _positive_definite(matrices: Floats) -> Flags:
    try:
        factors = np.asarray(np.linalg.cholesky(matrices), dtype=float)
    except np.linalg.LinAlgError:
        # NumPy does not say which matrix of a stack failed.
        if len(matrices) == 1:
            return np.zeros(1, dtype=bool)
        return np.concatenate([_positive_definite(half) for half in np.array_split(matrices, 2)])
    return np.asarray(np.isfinite(diagonal(factors)).all(axis=1))
