"""Matrix expressions and their predicates, for the compiler."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from flint import fmpq
from sympy.assumptions import AppliedPredicate
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, Varying, builds
from stepcheck._evaluate.functions.elementary import order, part
from stepcheck._evaluate.numbers.assumptions import allows
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import OutOfReach
from stepcheck._evaluate.numbers.matrices import Matrix, dimension, identity, tabulate
from stepcheck._evaluate.numbers.values import (
    ONE,
    ZERO,
)

_REAL = sympy.Dummy(real=True)


def _sized(compiler: Compiler, term: Any, fill: Callable[[Frame, int, int], Value]) -> Code:
    height, width = compiler.codes([sympy.sympify(size) for size in term.shape])
    return lambda f: tabulate(dimension(height(f)), dimension(width(f)), lambda i, j: fill(f, i, j))


@builds(sympy.Identity)
def _identity(compiler: Compiler, term: Any, _: Varying) -> Code:
    size = compiler.code(term.args[0])
    return lambda frame: identity(dimension(size(frame)))


@builds(sympy.OneMatrix, sympy.ZeroMatrix)
def _uniform(compiler: Compiler, term: Any, _: Varying) -> Code:
    value = ONE if isinstance(term, sympy.OneMatrix) else ZERO
    return _sized(compiler, term, lambda *_: value)


@builds(sympy.MatrixSymbol)
def _matrix_symbol(compiler: Compiler, term: Any, _: Varying) -> Code:
    sizes = compiler.codes([sympy.sympify(size) for size in term.shape])
    return lambda frame: compiler.data.matrix(term, *(dimension(size(frame)) for size in sizes))


@builds(sympy.ImmutableDenseMatrix, sympy.ImmutableSparseMatrix)
def _explicit(compiler: Compiler, term: Any, varying: Varying) -> Code:
    rows = [compiler.codes(row, varying) for row in term.tolist()]
    return _sized(compiler, term, lambda frame, i, j: rows[i][j](frame))


@builds(sympy.FunctionMatrix)
def _function_matrix(compiler: Compiler, term: Any, _: Varying) -> Code:
    row, column = map(compiler.slot, term.lamda.variables)
    body = compiler.code(term.lamda.expr)
    return _sized(compiler, term, lambda f, i, j: body(f | {row: fmpq(i), column: fmpq(j)}))


@builds(sympy.BlockMatrix)
def _blocks(compiler: Compiler, term: Any, varying: Varying) -> Code:
    grid = [compiler.codes(row, varying) for row in term.blocks.tolist()]

    def code(frame: Frame) -> Value:
        bands = [[block(frame) for block in row] for row in grid]
        rows = [
            [entry for block in band for entry in block.rows[i]]
            for band in bands
            for i in range(band[0].shape[0])
        ]
        return Matrix(rows, (len(rows), sum(block.shape[1] for block in bands[0])))

    return code


@builds(AppliedPredicate)
def _predicate(compiler: Compiler, term: Any, varying: Varying) -> Code:
    """Admission leaves only these two."""
    subject = compiler.code(term.arguments[0], varying)
    if term.function == sympy.Q.real_elements:
        return lambda frame: all(map(allows(_REAL), subject(frame).entries))

    def is_definite(frame: Frame) -> Value:
        """By Sylvester's criterion, for the part that zᴴMz sees."""
        matrix = subject(frame)
        rows = (matrix + adjoint(matrix)).rows
        corners = (tabulate(k + 1, k + 1, lambda i, j: rows[i][j]) for k in range(len(rows)))
        return all(order(corner.determinant(), ZERO) > 0 for corner in corners)

    return is_definite


def adjoint(matrix: Matrix) -> Matrix:
    return matrix.transpose().each(lambda entry: part("conjugate", entry))


def _kronecker(a: Matrix, b: Matrix) -> Matrix:
    height, width = b.shape
    return tabulate(
        a.shape[0] * height,
        a.shape[1] * width,
        lambda i, j: a.rows[i // height][j // width] * b.rows[i % height][j % width],
    )


def _diagonal(vector: Matrix) -> Matrix:
    entries = vector.entries
    return tabulate(len(entries), len(entries), lambda i, j: entries[i] if i == j else ZERO)


_MATRIX_OPERATIONS: dict[type, Callable[..., Value]] = {
    sympy.Inverse: lambda m, *_: m.inverse(),
    sympy.MatPow: Matrix.power,
    sympy.Transpose: Matrix.transpose,
    sympy.Adjoint: adjoint,
    sympy.Determinant: Matrix.determinant,
    sympy.Trace: Matrix.trace,
    MatrixElement: Matrix.entry,
    sympy.DiagMatrix: _diagonal,
    sympy.DotProduct: lambda a, b: sum(map(operator.mul, a.entries, b.entries), ZERO),
    sympy.HadamardProduct: lambda *ms: reduce(lambda a, b: a.zipped(b, operator.mul), ms),
    sympy.KroneckerProduct: lambda *ms: reduce(_kronecker, ms),
}


@builds(*_MATRIX_OPERATIONS)
def _matrix_operation(compiler: Compiler, term: Any, varying: Varying) -> Code:
    operation = next(_MATRIX_OPERATIONS[k] for k in type(term).__mro__ if k in _MATRIX_OPERATIONS)
    operands = compiler.codes(term.args, varying)

    def code(frame: Frame) -> Value:
        values = [operand(frame) for operand in operands]
        if type(values[0]) is not Matrix:
            raise OutOfReach("a number stands where a matrix is needed")
        return operation(*values)

    return code
