"""Matrices: explicit ones, and those of any size n that are made of I and the all-ones matrix U.

Since U² = nU, the matrices aI + bU form an algebra, in which a matrix is its pair (a, b). Its
eigenvalues are a + nb, on (1, …, 1), and a, on the n − 1 directions whose entries sum to zero.
"""

from dataclasses import dataclass
from functools import reduce

import sympy
from sympy import Expr, ImmutableMatrix, KroneckerDelta, S

from stepcheck._model.nodes import Basis, MatrixProvided
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import tidy
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import Stuck, relation
from stepcheck._prove.rules import general_matrices
from stepcheck._prove.rules.lemmas import require
from stepcheck._prove.rules.powers import power

MAX_EXPLICIT_SIZE = 6
MAX_POWER = 16
METHOD = "the algebra of I and U"


@dataclass(frozen=True)
class Uniform:
    """aI + bU."""

    a: Expr
    b: Expr
    size: Expr

    @property
    def eigenvalues(self) -> tuple[Expr, Expr]:
        return self.a, self.a + self.size * self.b

    def __add__(self, other: "Uniform") -> "Uniform":
        return Uniform(self.a + other.a, self.b + other.b, self.size)

    def __mul__(self, other: "Uniform") -> "Uniform":
        mixed = self.a * other.b + self.b * other.a + self.size * self.b * other.b
        return Uniform(self.a * other.a, mixed, self.size)


def differences(scope: Scope, left: Expr, right: Expr) -> list[Expr]:
    """Scalars that, if they all vanish, make the two matrices equal."""
    if not (left.is_Matrix and right.is_Matrix and left.shape == right.shape):
        raise Stuck("the sides are not matrices of one shape")
    if _is_general(left) or _is_general(right):
        return general_matrices.differences(scope, left, right)
    if _is_explicit(left):
        return list(_explicit(scope, left) - _explicit(scope, right))
    first, second = _uniform(scope, left), _uniform(scope, right)
    for written, found in ((left, first), (right, second)):
        _note(scope, written, found)
    return [first.a - second.a, first.b - second.b]


def determinant(scope: Scope, term: sympy.Determinant) -> Expr:
    if _is_general(term):
        return general_matrices.determinant(scope, term)
    if _is_explicit(term.arg):
        return _explicit(scope, term.arg).det(method="berkowitz")
    matrix = _uniform(scope, term.arg)
    many, once = matrix.eigenvalues
    value = once * power(scope, many, matrix.size - 1)
    scope.note("multiply the eigenvalues", Statement(term, Relation.EQUAL, value), METHOD)
    return value


def trace(scope: Scope, term: sympy.Trace) -> Expr:
    if _is_general(term):
        return general_matrices.trace(scope, term)
    if _is_explicit(term.arg):
        return _explicit(scope, term.arg).trace()
    matrix = _uniform(scope, term.arg)
    return matrix.size * (matrix.a + matrix.b)


def element(scope: Scope, term: Expr) -> Expr:
    if _is_general(term):
        return general_matrices.element(scope, term)
    parent, *places = term.args
    if _is_explicit(parent) and all(place.is_Integer and place >= 0 for place in places):
        return _explicit(scope, parent)[tuple(places)]
    matrix = _uniform(scope, parent)
    for place in map(scope.tidy, places):
        if not kinds.is_integer(place):
            raise Stuck("{} is not known to be an integer", place)
        scope.require(relation(place, ">="), "for an entry of the matrix")
        scope.require(relation(place, "<", matrix.size), "for an entry of the matrix")
    return matrix.a * scope.normal(KroneckerDelta(*places)) + matrix.b


def _note(scope: Scope, written: Expr, matrix: Uniform) -> None:
    size = written.rows
    value = tidy(matrix.a) * sympy.Identity(size) + tidy(matrix.b) * sympy.OneMatrix(size, size)
    scope.note("use U² = nU", Statement(written, Relation.EQUAL, value), METHOD)


def _is_general(term: Expr) -> bool:
    constants = term.atoms(sympy.ZeroMatrix, sympy.OneMatrix)
    is_oblong = any(each.rows != each.cols and not _is_explicit(each) for each in constants)
    return is_oblong or term.has(sympy.MatrixSymbol, sympy.BlockMatrix, Basis)


def _is_explicit(matrix: Expr) -> bool:
    return all(S(side).is_Integer and side <= MAX_EXPLICIT_SIZE for side in matrix.shape)


def _explicit(scope: Scope, matrix: Expr) -> ImmutableMatrix:
    if isinstance(matrix, sympy.MatAdd):
        return reduce(lambda a, b: a + b, (_explicit(scope, part) for part in matrix.args))
    if isinstance(matrix, sympy.MatMul):
        parts = (_explicit(scope, p) if p.is_Matrix else scope.normal(p) for p in matrix.args)
        return reduce(lambda a, b: a * b, parts)
    if isinstance(matrix, MatrixProvided):
        require(scope, matrix.args[1])
        return _explicit(scope, matrix.args[0])
    if isinstance(matrix, sympy.Transpose):
        return _explicit(scope, matrix.arg).T
    if isinstance(matrix, sympy.MatPow) and matrix.exp.is_Integer and abs(matrix.exp) <= MAX_POWER:
        base = _explicit(scope, matrix.base)
        if matrix.exp < 0:
            scale = power(scope, base.det(method="berkowitz"), S.NegativeOne)
            base = base.adjugate(method="berkowitz") * scale
        return base ** abs(matrix.exp)
    if isinstance(matrix, sympy.MatrixBase | sympy.Identity | sympy.OneMatrix | sympy.ZeroMatrix):
        return ImmutableMatrix(*matrix.shape, lambda i, j: scope.normal(matrix[i, j]))
    raise Stuck("the prover has no rule for {}", matrix)


def _uniform(scope: Scope, matrix: Expr) -> Uniform:
    if matrix.rows != matrix.cols:
        raise Stuck("{} is not square", matrix)
    size = scope.tidy(S(matrix.rows))
    scope.checked.require(relation(size, ">"), "as the size of a matrix")
    for kind, (a, b) in {"Identity": (1, 0), "OneMatrix": (0, 1), "ZeroMatrix": (0, 0)}.items():
        if isinstance(matrix, getattr(sympy, kind)):
            return Uniform(S(a), S(b), size)
    if isinstance(matrix, sympy.MatAdd):
        return reduce(Uniform.__add__, (_uniform(scope, part) for part in matrix.args))
    if isinstance(matrix, sympy.MatMul):
        parts = (
            _uniform(scope, part) if part.is_Matrix else Uniform(scope.normal(part), S.Zero, size)
            for part in matrix.args
        )
        return reduce(Uniform.__mul__, parts)
    if isinstance(matrix, sympy.Transpose):
        return _uniform(scope, matrix.arg)
    if isinstance(matrix, sympy.MatPow) and matrix.exp.is_Integer and abs(matrix.exp) <= MAX_POWER:
        many, once = (power(scope, x, matrix.exp) for x in _uniform(scope, matrix.base).eigenvalues)
        return Uniform(many, (once - many) / size, size)
    raise Stuck("the prover has no rule for {}", matrix)
