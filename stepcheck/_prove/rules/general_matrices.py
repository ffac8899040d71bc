"""Equations, determinants, traces and entries of matrices that hold symbols, blocks among them."""

from functools import reduce

import sympy
from sympy import BlockMatrix, Expr, Inverse, MatAdd, MatMul, S, Transpose

from stepcheck._model.meanings.sorts import OPERATOR_SIZE
from stepcheck._model.nodes import Basis
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import tidy
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import Stuck, relation
from stepcheck._prove.core.words import add, scale
from stepcheck._prove.rules.matrix_algebra import Algebra, written

METHOD = "matrix algebra"
Blocks = list[list[Expr]]


def differences(scope: Scope, left: Expr, right: Expr) -> list[Expr]:
    """Scalars that, if they all vanish, make the two matrices equal."""
    for inverse, other in ((left, right), (right, left)):
        if isinstance(inverse, Inverse) and not isinstance(other, Inverse):
            # That shows the inverse to exist, too.
            orders = (1, -1) if inverse.rows == OPERATOR_SIZE else (1,)
            products = [MatMul(*(inverse.arg, other)[::order]) for order in orders]
            unit = sympy.Identity(inverse.rows)
            if not any(_gaps(scope, product, unit) for product in products):
                scope.note("multiply", Statement(products[0], Relation.EQUAL, unit), METHOD)
                return []
    return _gaps(scope, left, right)


def _gaps(scope: Scope, left: Expr, right: Expr) -> list[Expr]:
    algebra = Algebra(scope)
    gaps: list[Expr] = []
    for rows in zip(*_alike(_blocks(left), _blocks(right)), strict=True):
        for sides in zip(*rows, strict=True):
            first, second = map(algebra.of, sides)
            for side, found in zip(sides, (first, second), strict=True):
                if (value := written(found, side.shape)) != side:
                    scope.note("multiply out", Statement(side, Relation.EQUAL, value), METHOD)
            gaps += algebra.settled(add(first, scale(-1, second))).values()
    scope.work.methods[METHOD] = None
    return gaps


def _blocks(matrix: Expr) -> Blocks:
    if isinstance(matrix, BlockMatrix):
        return list(matrix.blocks.tolist())
    if not matrix.has(BlockMatrix):
        return [[matrix]]
    if isinstance(matrix, Transpose):
        return [
            [Transpose(block) for block in row] for row in zip(*_blocks(matrix.arg), strict=True)
        ]
    if isinstance(matrix, MatAdd):
        return reduce(_added, map(_blocks, matrix.args))
    if not isinstance(matrix, MatMul):
        raise Stuck("the prover has no rule for {}", matrix, "claim its value by itself first")
    numbers = [part for part in matrix.args if not part.is_Matrix]
    product = reduce(_multiplied, (_blocks(part) for part in matrix.args if part.is_Matrix))
    return [[MatMul(*numbers, block) for block in row] for row in product]


def _shapes(blocks: Blocks) -> tuple[list[Expr], list[Expr]]:
    return [row[0].rows for row in blocks], [block.cols for block in blocks[0]]


def _alike(first: Blocks, second: Blocks) -> tuple[Blocks, Blocks]:
    """An identity or a zero is cut as the other matrix is."""

    def cut(blocks: Blocks, heights: list[Expr], widths: list[Expr]) -> Blocks:
        whole = blocks[0][0]
        is_unit = isinstance(whole, sympy.Identity) and heights == widths
        if len(blocks) * len(blocks[0]) > 1 or not (is_unit or whole.is_ZeroMatrix):
            return blocks
        return [
            [
                sympy.Identity(n) if is_unit and i == j else sympy.ZeroMatrix(n, m)
                for j, m in enumerate(widths)
            ]
            for i, n in enumerate(heights)
        ]

    first = cut(first, *_shapes(second))
    second = cut(second, *_shapes(first))
    if _shapes(first) != _shapes(second):
        raise Stuck("two matrices are not cut into the same blocks")
    return first, second


def _added(first: Blocks, second: Blocks) -> Blocks:
    return [list(map(MatAdd, *rows)) for rows in zip(*_alike(first, second), strict=True)]


def _multiplied(first: Blocks, second: Blocks) -> Blocks:
    if _shapes(first)[1] != _shapes(second)[0]:
        raise Stuck("two matrices are not cut into blocks that fit")
    columns = list(zip(*second, strict=True))
    return [[MatAdd(*map(MatMul, row, column)) for column in columns] for row in first]


def _square(matrix: Expr) -> Blocks:
    blocks = _blocks(matrix)
    if _shapes(blocks)[0] != _shapes(blocks)[1]:
        raise Stuck("the blocks on the diagonal of {} are not square", matrix)
    return blocks


def _noted(scope: Scope, term: Expr, value: Expr) -> Expr:
    if value != term:
        scope.note("by the rules for matrices", Statement(term, Relation.EQUAL, value), METHOD)
    return value


def trace(scope: Scope, term: sympy.Trace) -> Expr:
    algebra, diagonal = Algebra(scope), [row[j] for j, row in enumerate(_square(term.arg))]
    traces = (algebra.trace(algebra.of(block), block.rows) for block in diagonal)
    _check_blocks(algebra, term.arg)
    return _noted(scope, term, sympy.Add(*traces))


def _check_blocks(algebra: Algebra, matrix: Expr) -> None:
    """A block that does not enter the value must have one too."""
    for row in _blocks(matrix) if matrix.has(BlockMatrix) else ():
        for block in row:
            algebra.of(block)


def determinant(scope: Scope, term: sympy.Determinant) -> Expr:
    algebra, blocks = Algebra(scope), _square(term.arg)

    def of(block: Expr) -> Expr:
        return tidy(algebra.determinant(algebra.of(block), block.rows))

    if len(blocks) == 1:
        return _noted(scope, term, of(blocks[0][0]))
    if len(blocks) > 2:
        raise Stuck("the prover takes the determinant of two by two blocks only")
    (a, b), (c, d) = blocks
    _check_blocks(algebra, term.arg)
    if not (algebra.of(b) and algebra.of(c)):
        return _noted(scope, term, of(a) * of(d))
    if not scope.facts.nonzero(of(a)):
        a, b, c, d = d, c, b, a
    scope.checked.require(relation(of(a), "!="), "for Schur's complement")
    return _noted(scope, term, of(a) * of(MatAdd(d, MatMul(-1, c, Inverse(a), b))))


def element(scope: Scope, term: Expr) -> Expr:
    matrix, ends = term.parent, []
    for place, size in zip(map(scope.tidy, term.args[1:]), matrix.shape, strict=True):
        if not kinds.is_integer(place):
            raise Stuck("{} is not known to be an integer", place)
        scope.require(relation(place, ">="), "for an entry of the matrix")
        scope.require(relation(place, "<", S(size)), "for an entry of the matrix")
        ends.append(sympy.Identity(1) if size == 1 else Basis(S(size), place))
    if matrix.shape == (1, 1):
        matrix = _blocks(matrix)[0][0]
    found = Algebra(scope).of(MatMul(Transpose(ends[0]), matrix, ends[1]))
    return _noted(scope, term, found.get((), S.Zero))
