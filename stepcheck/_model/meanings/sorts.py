"""Every term is a number or a matrix, and a rule for numbers never meets a matrix.

A 1 × 1 matrix is a number where one is needed. A symbol that does not commute is a square matrix
of unknown size, and a number beside it is a multiple of the identity.
"""

from collections.abc import Sequence

import sympy
from sympy import (
    Basic,
    Dummy,
    Expr,
    Identity,
    Indexed,
    MatAdd,
    MatMul,
    MatPow,
    MatrixSymbol,
    Symbol,
    ZeroMatrix,
)
from sympy.core.function import Application, AppliedUndef
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._model import inert
from stepcheck._model.meanings.refusal import Meaningless, Unsupported
from stepcheck._model.nodes import Gradient, Maximum, VectorIntegral
from stepcheck._model.quantity import Quantity
from stepcheck._model.statement import Statement

OPERATOR_SIZE = Dummy("size", integer=True, positive=True)
_WHOLE_LINE = (sympy.S.NegativeInfinity, sympy.S.Infinity)
_THROUGH: tuple[type[Basic], ...] = (
    sympy.Sum,
    sympy.Product,
    sympy.Integral,
    sympy.Limit,
    sympy.Subs,
)
_THROUGH += (sympy.Piecewise, ExprCondPair)


def operator(symbol: Symbol) -> MatrixSymbol:
    return MatrixSymbol(symbol.name, OPERATOR_SIZE, OPERATOR_SIZE)


def with_whole_sizes(statement: Statement) -> Statement:
    """The size of a matrix is a positive integer, even where its symbol does not say so."""
    matrices = (matrix for part in statement.parts for matrix in part.atoms(MatrixSymbol))
    sizes = {size for m in matrices for size in m.shape if size.is_Symbol and not size.is_integer}
    whole = {size: Symbol(size.name, integer=True, positive=True) for size in sizes}
    return statement.mapped(lambda part: inert.replaced(part, whole)) if whole else statement


def refuse_other_operators(parts: Sequence[Basic]) -> None:
    """Rules would take the values of such a function or sequence for numbers."""
    for unknown in (each for part in parts for each in part.atoms(Indexed, AppliedUndef)):
        facts = unknown.base.assumptions0 if isinstance(unknown, Indexed) else unknown._kwargs
        if facts.get("commutative") is False:
            raise Unsupported(
                f"{unknown} does not commute, and only symbols may be declared so",
                "use a Symbol with commutative=False for each such value, or a MatrixSymbol",
            )


def is_matrix(term: Basic) -> bool:
    """SymPy does not take a sum of matrices for one."""
    return bool(term.is_Matrix or (isinstance(term, _THROUGH) and is_matrix(term.args[0])))


def number(term: Basic) -> Basic:
    """The entry of a 1 × 1 matrix. Anything else stays."""
    return MatrixElement(term, 0, 0) if term.is_Matrix and term.shape == (1, 1) else term


def alike(*terms: Expr) -> list[Expr]:
    """The terms of a sum or the sides of a relation, all of one sort."""
    found = [number(term) for term in terms]
    shape = next((term.shape for term in found if term.is_Matrix), None)
    for position, term in enumerate(found):
        if shape is None or is_matrix(term) or isinstance(term, Quantity):
            continue
        if term != 0 and shape[0] != OPERATOR_SIZE:
            raise Meaningless(
                f"the number {term} is added to a matrix, or compared with one",
                "multiply it by Identity(n)",
            )
        found[position] = ZeroMatrix(*shape) if term == 0 else MatMul(term, Identity(shape[0]))
    return found


def sorted_out(term: Basic, parts: Sequence[Basic]) -> Basic | None:
    """What `term` is with these parts, if SymPy's class is not right for a matrix among them."""
    if isinstance(term, sympy.Derivative):
        return _derivative(*parts)
    if isinstance(term, sympy.Integral) and any(limit[0].is_Matrix for limit in parts[1:]):
        return _integral(*parts)
    if not any(part.is_Matrix for part in parts):
        return None
    if isinstance(term, MatPow) and parts[0].shape == (1, 1) and not parts[1].is_integer:
        return MatMul(sympy.Pow(number(parts[0]), parts[1], evaluate=False), Identity(1))
    if term.is_Matrix:
        return None
    if isinstance(term, Relational):
        return term.func(*alike(*parts), evaluate=False)
    if type(term).__name__ in ("Commutator", "AntiCommutator"):
        sign = -1 if type(term).__name__ == "Commutator" else 1
        return MatAdd(MatMul(*parts), MatMul(sign, *reversed(parts)))
    if term.is_Add or term.is_Mul or term.is_Pow:
        return _arithmetic(term, parts)
    if isinstance(term, Application | Maximum) and not isinstance(term, Boolean):
        if any(number(part).is_Matrix for part in parts):
            raise Unsupported(
                f"{type(term).__name__} of a matrix or an operator cannot be checked",
                "use sums, products, powers, Trace and Determinant, or take an entry",
            )
        options = {} if isinstance(term, Maximum) else {"evaluate": False}
        return term.func(*map(number, parts), **options)
    return None


def _arithmetic(term: Basic, parts: Sequence[Basic]) -> Basic:
    found = alike(*parts) if term.is_Add else [number(part) for part in parts]
    if not any(part.is_Matrix for part in found):
        return term.func(*found, evaluate=False)
    if term.is_Mul and term.is_commutative and sum(part.is_Matrix for part in found) > 1:
        raise Unsupported(
            "SymPy does not keep the order of a product of derivatives by a matrix",
            "claim the value of each derivative first, and multiply those",
        )
    if term.is_Pow and found[1].is_Matrix:
        raise Unsupported("a matrix cannot be an exponent", "write the power as a series")
    try:
        return (MatAdd if term.is_Add else MatMul if term.is_Mul else MatPow)(*found)
    except sympy.ShapeError as error:
        raise Meaningless(f"the shapes do not fit: {error}", "check the transposes") from None


def _derivative(body: Expr, *variables: Basic) -> Basic | None:
    owners = [each.parent if isinstance(each, MatrixElement) else each for each, _ in variables]
    if not any(each.is_Matrix for each in (body, *owners)):
        return None
    for owner, (variable, count) in zip(owners, variables, strict=True):
        is_entry = owner is not variable
        fits = isinstance(owner, Symbol | MatrixSymbol) and not (
            is_entry and number(body).is_Matrix
        )
        if not (count.is_Integer and fits):
            raise Unsupported(
                f"this derivative of a matrix by {variable} cannot be checked",
                "take an entry of the matrix first",
            )
        for _ in range(count):
            body = _once(number(body), owner)
            body = MatrixElement(body, *variable.args[1:]) if is_entry else body
    return body


def _once(body: Expr, variable: Expr) -> Expr:
    if body.is_Matrix and variable.is_Matrix and (body.cols, variable.cols) != (1, 1):
        raise Unsupported(
            f"the derivative of a matrix by the matrix {variable} has more than two indices",
            "differentiate a trace or an entry of it",
        )
    if body.is_Matrix or variable.is_Matrix:
        return Gradient(body, [variable], variable)
    return sympy.Derivative(body, variable)


def _integral(body: Expr, *limits: Basic) -> Basic:
    body = number(body)
    for variable, *ends in limits:
        if not variable.is_Matrix:
            body = inert.Integral(body, (variable, *ends))
        elif variable.cols == 1 and tuple(ends) == _WHOLE_LINE and not body.is_Matrix:
            body = VectorIntegral(body, [variable])
        else:
            raise Unsupported(
                f"this integral over the matrix {variable} cannot be checked",
                "integrate a number over a whole column vector: Integral(f, (x, -oo, oo))",
            )
    return body
