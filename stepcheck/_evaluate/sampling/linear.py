"""Equations that are linear in a matrix, solved exactly with the most entries left free."""

from collections.abc import Callable
from itertools import product

import sympy
from sympy import Basic
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._evaluate.numbers.arithmetic import divide
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import Outside
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import is_zero
from stepcheck._model.nodes import Gradient, MatrixProvided, Provided

_LINEAR = (sympy.Transpose, sympy.Trace, MatrixElement, Provided, MatrixProvided)


def degrees(term: Basic, matrix: Basic) -> set[int] | None:
    """Those that its terms may have, if it is visibly a polynomial in the entries of `matrix`."""
    if term == matrix or not term.has(matrix):
        return {1} if term == matrix else set() if term.is_Matrix and term.is_ZeroMatrix else {0}
    if isinstance(term, _LINEAR):
        return degrees(term.args[0], matrix)
    if isinstance(term, Gradient):
        moved = term.args[2] == matrix and not term.body.has(matrix)
        inner = degrees(term.body, term.variables[0]) if moved else None
        return None if inner is None else {degree - 1 for degree in inner if degree}
    parts = list(term.args)
    if isinstance(term, sympy.Pow | sympy.MatPow) and term.exp in (1, 2):
        parts = [term.base] * int(term.exp)
    elif not isinstance(term, sympy.Add | sympy.Mul | sympy.HadamardProduct):
        return None
    found = [each for part in parts if (each := degrees(part, matrix)) is not None]
    if len(found) < len(parts):
        return None
    return set().union(*found) if isinstance(term, sympy.Add) else set(map(sum, product(*found)))


def solved(gaps: Callable[[Matrix], list[Value]], start: Matrix) -> Matrix:
    """`start`, with just enough entries moved to make the gaps zero, by Gauss–Jordan."""
    places = list(product(*map(range, start.shape)))
    here = gaps(start)
    meter.afford(len(here) * len(places) * min(len(here), len(places)))
    moved = (gaps(start.with_entry(i, j, start.rows[i][j] + 1)) for i, j in places)
    columns = [[after - before for after, before in zip(each, here, strict=True)] for each in moved]
    pivots: dict[int, list[Value]] = {}
    for row in map(list, zip(*columns, here, strict=True)):
        meter.spend(len(row) * (1 + len(pivots)))
        for column, pivot in pivots.items():
            row = _less(row, pivot, row[column])
        lead = next((j for j, entry in enumerate(row) if not is_zero(entry)), None)
        if lead == len(places):
            raise Outside(
                "no finite matrices were found that meet an equation among them",
                "a claim that follows from commutation relations can be proved, but not refuted",
            )
        if lead is not None:
            row = [divide(entry, row[lead]) for entry in row]
            pivots = {j: _less(pivot, row, pivot[lead]) for j, pivot in pivots.items()} | {
                lead: row
            }
    for column, pivot in pivots.items():
        i, j = places[column]
        start = start.with_entry(i, j, start.rows[i][j] - pivot[-1])
    return start


def _less(row: list[Value], other: list[Value], times: Value) -> list[Value]:
    return row if times == 0 else [a - b * times for a, b in zip(row, other, strict=True)]
