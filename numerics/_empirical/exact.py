"""Integer arithmetic, for data on which floating point cannot decide. A float is a rational."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from numerics._empirical.certificates import WELL_CONDITIONED, balanced_parts, column_exponents
from numerics._empirical.data import Floats, Integers

_MANTISSA_BITS = 53
# Each round gains up to 15 digits of conditioning; dependence by rounding alone needs two.
_WHITENING_ROUNDS = 4


def integers(rows: Floats, *, uniform: bool = False, offset: Integers | int = 0) -> NDArray[Any]:
    """rows·2^offset as Python integers, each column (or, if uniform, all) times a power of 2."""
    fractions, exponents = np.frexp(rows)
    mantissas = np.ldexp(fractions, _MANTISSA_BITS).astype(np.int64)
    zeros = np.maximum(np.frexp(mantissas & -mantissas)[1] - 1, 0)
    powers = exponents.astype(np.int64) + zeros + offset
    lowest = powers.min(axis=None if uniform else 0, where=rows != 0, initial=2**40)
    shifts = np.where(rows != 0, powers - lowest, 0)
    return np.asarray((mantissas >> zeros).astype(object) << shifts.astype(object))


@dataclass(frozen=True)
class Nearest:
    """A point Σ weight·row of the convex hull, with positive weights that sum to 1."""

    support: list[int]
    weights: list[fmpq]
    is_origin: bool


def nearest_point(
    rows: NDArray[Any], start: Sequence[int] = (), *, stop_if_separating: bool = False
) -> Nearest:
    """The hull's point x nearest the origin, by Wolfe's algorithm, which always ends.

    Either x = 0, or x·a ≥ x·x > 0 for every row a. `start` is a guess at the rows that carry x.
    """
    matrix = fmpz_mat(rows.tolist())
    support, weights = _corral(rows, list(start))
    while True:
        point = (fmpq_mat([weights]).numer_denom()[0] * _rows(rows, support)).transpose()
        if point.is_zero():
            return Nearest(support, weights, is_origin=True)
        products = (matrix * point).entries()
        worst = min(range(len(products)), key=products.__getitem__)
        if products[worst] >= products[support[0]] or (stop_if_separating and products[worst] > 0):
            return Nearest(support, weights, is_origin=False)
        support, weights = _move(rows, [*support, worst], [*weights, fmpq(0)])


def vanishes(rows: NDArray[Any]) -> bool:
    """Whether the rows' affine hull meets the origin inside their convex hull; one exact solve."""
    weights = _affine_nearest(rows, list(range(len(rows))))
    if weights is None or min(weights) < 0:
        return False
    return bool((fmpq_mat([weights]).numer_denom()[0] * fmpz_mat(rows.tolist())).is_zero())


def _rows(rows: NDArray[Any], support: list[int]) -> fmpz_mat:
    return fmpz_mat(rows[support].tolist())


def _affine_nearest(rows: NDArray[Any], support: list[int]) -> list[fmpq] | None:
    """Weights of the affine hull's nearest point; None if the rows are affinely dependent."""
    lifted = fmpz_mat([[*row, 1] for row in rows[support].tolist()])
    try:
        solution = (lifted * lifted.transpose()).solve(fmpz_mat([[1]] * len(support))).entries()
    except ZeroDivisionError:
        return None
    total = sum(solution)
    return [value / total for value in solution]


def _corral(rows: NDArray[Any], support: list[int]) -> tuple[list[int], list[fmpq]]:
    """Some of these rows whose affine hull's nearest point lies inside their convex hull."""
    while support and (weights := _affine_nearest(rows, support)) is not None:
        if min(weights) > 0:
            return support, weights
        support = [row for row, weight in zip(support, weights, strict=True) if weight > 0]
    return [0], [fmpq(1)]


def _move(
    rows: NDArray[Any], support: list[int], weights: list[fmpq]
) -> tuple[list[int], list[fmpq]]:
    """Walk towards the affine hull's nearest point, dropping each row whose weight runs out."""
    while True:
        target = _affine_nearest(rows, support)
        assert target is not None, "Wolfe's algorithm keeps the rows affinely independent"
        if min(target) > 0:
            return support, target
        pairs = list(zip(weights, target, strict=True))
        share = min(now / (now - goal) for now, goal in pairs if goal <= 0)
        moved = [now + share * (goal - now) for now, goal in pairs]
        support = [row for row, weight in zip(support, moved, strict=True) if weight > 0]
        weights = [weight for weight in moved if weight > 0]


def reconditioned(rows: Floats) -> Floats:
    """Balanced rows with the same separable subsets, and independent, nearly orthogonal columns.

    Columns that depend on others exactly are dropped. The rest are multiplied exactly by an
    invertible triangular matrix, which brings out a direction that only their last bits hold.
    """
    whole = integers(rows)
    matrix = fmpz_mat(whole.tolist())
    reduced, _, rank = (matrix.transpose() * matrix).rref()
    if rank == 0:
        return np.zeros((len(rows), 1))
    pivots = [next(j for j, value in enumerate(row) if value) for row in reduced.tolist()[:rank]]
    matrix = fmpz_mat(whole[:, pivots].tolist())
    for _ in range(_WHITENING_ROUNDS):
        mantissas, exponents = _parts(matrix)
        working = balanced_parts(mantissas, exponents)
        triangle = np.asarray(np.linalg.qr(working, mode="r"))
        if np.linalg.cond(triangle) < WELL_CONDITIONED:
            break
        floor = np.finfo(float).eps
        np.fill_diagonal(
            triangle, np.where(abs(triangle.diagonal()) < floor, floor, triangle.diagonal())
        )
        inverse = np.triu(np.linalg.inv(triangle))
        if not (np.isfinite(inverse).all() and inverse.diagonal().all()):
            break
        matrix *= fmpz_mat(
            integers(inverse, offset=-column_exponents(mantissas, exponents).T).tolist()
        )
    return working


def _parts(matrix: fmpz_mat) -> tuple[Floats, Integers]:
    """Mantissas and exponents of integers that may be too large for a float."""
    entries = [int(entry) for entry in matrix.entries()]
    exponents = [entry.bit_length() for entry in entries]
    mantissas = [entry / (1 << size) for entry, size in zip(entries, exponents, strict=True)]
    shape = matrix.nrows(), matrix.ncols()
    return np.reshape(mantissas, shape), np.reshape(exponents, shape).astype(np.int64)
