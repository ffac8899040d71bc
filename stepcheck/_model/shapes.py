"""Whether the matrices of a formula fit together. SymPy compares only sizes that are numbers."""

from functools import lru_cache
from itertools import pairwise

import sympy
from sympy import Basic

from stepcheck._model.inert import parts_of
from stepcheck._model.quantity import Quantity, sizes_at

_OF_SQUARES = (sympy.Trace, sympy.Determinant, sympy.MatPow)


def shape_of(term: Basic) -> tuple[Basic, ...]:
    """A number is like a 1 × 1 matrix."""
    return tuple(term.shape) if term.is_Matrix else (sympy.S.One, sympy.S.One)


@lru_cache(maxsize=20_000)
def fits(term: Basic) -> bool:
    return all(map(fits, parts_of(term))) and _fits_at_top(term)


def _fits_at_top(term: Basic) -> bool:
    shapes = [shape_of(part) for part in parts_of(term) if part.is_Matrix]
    if isinstance(term, sympy.MatMul):
        return all(left[1] == right[0] for left, right in pairwise(shapes))
    if isinstance(term, sympy.MatAdd | sympy.HadamardProduct):
        return len(set(shapes)) == 1
    if isinstance(term, _OF_SQUARES):
        return all(rows == columns for rows, columns in shapes)
    if isinstance(term, Quantity) and term.definition is not None:
        return sizes_at(term.definition, term.args) is not None
    return True
