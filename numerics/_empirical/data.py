"""Checks a data set and folds its labels into its points."""

import math
import numbers
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numerics._errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

# A float holds every integer up to here.
EXACT_INTEGERS = 2**53
# The solver keeps several copies of the data, and factorises n × n matrices: about 1.5 GB here.
MAX_VALUES = 20_000_000
MAX_DIMENSION = 2_000


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_DIMENSION or rows * columns > MAX_VALUES:
        raise InputError(
            f"The data have {rows:,} points in {columns:,} dimensions; the limits are "
            f"{MAX_DIMENSION:,} dimensions and {MAX_VALUES:,} values. Use fewer rows or columns."
        )


def signed_points(points: ArrayLike, labels: ArrayLike, *, rescale: bool = True) -> Floats:
    """The rows σξ. The data are separable when some w has a positive product with all of them.

    A row of fractions is multiplied by its common denominator, so that nothing is rounded.
    Without `rescale` it is rounded instead, and keeps its length.
    """
    table = _array(points, "points")
    if table.ndim != 2 or table.shape[1] == 0:
        raise InputError(
            f"points must have one row per point and at least one column; got shape {table.shape}."
        )
    check_size(*table.shape)
    return _floats(table, rescale) * _signs(labels, len(table))[:, None]


def _array(values: ArrayLike, name: str) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Drop those rows or fill them in.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None
    if isinstance(values, list | tuple) and array.dtype.kind == "f" and _has_large(array):
        # NumPy rounds large integers that stand among floats.
        return np.array(values, dtype=object)
    return array


def _has_large(table: NDArray[Any]) -> bool:
    return bool(table.size and max(float(table.max()), -float(table.min())) >= EXACT_INTEGERS)


def _floats(table: NDArray[Any], rescale: bool) -> Floats:
    kind = table.dtype.kind
    if kind == "O" or (kind in "iu" and _has_large(table)):
        rows = [_exact_row(row, index, rescale) for index, row in enumerate(table.tolist())]
        return np.array(rows, dtype=float).reshape(table.shape)
    if kind not in "biuf":
        raise InputError(f"points must be real numbers; got {table.dtype.name}.")
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        raise InputError(
            f"points[{row}, {column}] is {table[row, column]}. Drop that row or fill the value in."
        )
    floats = table.astype(float, order="C")
    if rescale and table.dtype.itemsize > floats.dtype.itemsize and (floats != table).any():
        raise InputError("points has more precision than a float holds. Round it to float64.")
    return floats


def _exact_row(row: list[Any], index: int, rescale: bool) -> list[float]:
    try:
        exact = [
            Fraction(int(value.numerator), int(value.denominator))
            if isinstance(value, numbers.Rational)
            else Fraction(*value.as_integer_ratio())
            for value in row
        ]
        if not rescale or all(float(value) == value for value in exact):
            return [float(value) for value in exact]
        scale = Fraction(
            math.lcm(*(value.denominator for value in exact)),
            math.gcd(*(value.numerator for value in exact)),
        )
        if all(float(value * scale) == value * scale for value in exact):
            return [float(value * scale) for value in exact]
    except (AttributeError, ValueError, OverflowError):
        raise InputError(f"points[{index}] holds something that is not a finite number.") from None
    raise InputError(
        f"points[{index}] has more digits than a float holds, and rounding could change the "
        "answer. Convert the points to floats first if that is acceptable."
    )


def _signs(labels: ArrayLike, count: int) -> Floats:
    given = _array(labels, "labels")
    if given.shape != (count,):
        raise InputError(f"labels must be one list of {count} values; got shape {given.shape}.")
    classes = set(given.tolist())
    if any(label is None or label != label for label in classes):
        raise InputError("labels has missing values. Drop those rows.")
    if len(classes) > 2:
        raise InputError(f"labels must take at most two values; got {len(classes)}.")
    # Exchanging the classes only turns w round, so any fixed choice will do.
    return np.where(given == given[:1], 1.0, -1.0)
