"""Sums over the entries of matrices, as products of matrices: Σⱼ A[i, j]·x[j, 0] is (Ax)[i, 0]."""

from sympy import (
    Basic,
    Dummy,
    Expr,
    Identity,
    KroneckerDelta,
    MatAdd,
    MatMul,
    Mul,
    OneMatrix,
    Sum,
    Symbol,
    Trace,
)
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._model.inert import evaluated, mapped

Row = tuple[Expr, Expr]  # a matrix whose row the index picks, and the column


def restored(term: Basic) -> Basic:
    """SymPy writes (x.T*A*x)[0, 0] out as sums over indices of its own. This undoes that."""

    def restore(part: Basic) -> Basic:
        if not (isinstance(part, Sum) and all(isinstance(i, Dummy) for i in part.variables)):
            return part
        body = part.function
        for index, low, high in part.limits:
            if low != 0 or (body := contracted(body, index, high + 1)) is None:
                return part
        return body

    return mapped(term, restore, evaluated) if term.has(MatrixElement) else term


def contracted(body: Expr, index: Symbol, size: Expr) -> Expr | None:
    """The sum of `body` for `index` from 0 to `size` − 1, if that is a trace or a product."""
    factors = [
        each
        for factor in Mul.make_args(body)
        for each in ([factor.base] * 2 if factor.is_Pow and factor.exp == 2 else [factor])
    ]
    scale = Mul(*(factor for factor in factors if not factor.has(index)))
    match [factor for factor in factors if factor.has(index)]:
        case [MatrixElement() as entry] if entry.args[1:] == (index, index):
            fits = entry.parent.shape == (size, size) and not entry.parent.has(index)
            return scale * Trace(entry.parent) if fits else None
        case [MatrixElement() as entry] if (row := _row(entry, index, size)) is not None:
            return scale * MatrixElement(_product(OneMatrix(1, size), row[0]), 0, row[1])
        case [first, second]:
            left, right = _row(first, index, size), _row(second, index, size)
            if left is not None and right is not None:
                product = _product(left[0].T, right[0])
                return scale * MatrixElement(product, left[1], right[1])
    return None


def _row(term: Expr, index: Symbol, size: Expr) -> Row | None:
    if isinstance(term, MatrixElement | KroneckerDelta):
        matrix = term.parent if isinstance(term, MatrixElement) else Identity(size)
        row, column = term.args[-2:]
        if column == index:
            matrix, row, column = matrix.T, column, row
        fits = row == index and matrix.rows == size and not (column.has(index) or matrix.has(index))
        # An entry of I outside the matrix would have no value, where δ is zero.
        fits &= isinstance(term, MatrixElement) or isinstance(index, Dummy)
        return (matrix, column) if fits else None
    if term.is_Mul:
        scale, rest = term.as_independent(index, as_Add=False)
        found = None if rest.is_Mul else _row(rest, index, size)
        return found and (_product(scale, found[0]), found[1])
    rows = [_row(part, index, size) for part in term.args] if term.is_Add else []
    known = [row for row in rows if row is not None]
    if known and known == rows and len({(m.shape, column) for m, column in known}) == 1:
        return MatAdd(*(matrix for matrix, _ in known)), known[0][1]
    return None


def _product(*parts: Expr) -> Expr:
    """Nothing cancels, so that an inverse is still asked to exist."""
    return MatMul(*(each for p in parts for each in (p.args if isinstance(p, MatMul) else [p])))
