"""Hypotheses that an author may have left unsaid.

Each leaves an open set, or infinitely many integers. None pins a variable to a value, since a
claim that holds at one point only has not been mended.
"""

from collections.abc import Iterator
from itertools import permutations, product

import sympy
from sympy import Expr, S, Symbol, Tuple
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from stepcheck._diagnose.typos.change import phrase
from stepcheck._model.binding import free_variables
from stepcheck._model.statement import Statement
from stepcheck._model.terms import Point
from stepcheck._results import Formula
from stepcheck._typeset import formula, hypotheses

Restriction = tuple[tuple[Boolean, ...], Formula]

# Beyond this many variables, their pairs are too many to try.
MOST_PAIRED = 4
# "For n ≥ 40" is more likely a false claim's tail than a hypothesis that was forgotten.
LARGEST_START = 6


def restrictions(statement: Statement, counterexample: Point) -> Iterator[Restriction]:
    """The weaker of two comes first."""
    variables = sorted((v for v in statement.variables if v.is_commutative), key=str)
    for variable in variables:
        if not variable.is_real:
            yield (_is(sympy.im(variable), "==", 0),), phrase("for real ", formula(variable))
    matrices = Tuple(statement.lhs, statement.rhs).atoms(sympy.MatrixSymbol)
    for matrix in sorted(matrices, key=str):
        yield (sympy.Q.real_elements(matrix),), phrase("for real ", formula(matrix))
        if matrix.rows == matrix.cols:
            yield (sympy.Q.symmetric(matrix),), phrase("for symmetric ", formula(matrix))
    for conditions in dict.fromkeys(_conditions(statement, variables, counterexample)):
        shown = [piece for text in hypotheses(conditions) for piece in (" and ", text)]
        yield conditions, phrase("for ", *shown[1:])


def later_points(counterexample: Point) -> Iterator[Point]:
    """A failure at j = n = 1 is often one at every j = n, which no later start would mend."""
    whole = {v: at for v, at in counterexample.items() if v.is_Symbol and v.is_integer}
    others = {v: at for v, at in counterexample.items() if v.is_Symbol and v not in whole}
    for value, shift in product(sorted(set(whole.values())), range(1, LARGEST_START + 1)):
        yield others | {v: at + shift if at == value else at for v, at in whole.items()}


def _conditions(
    statement: Statement, variables: list[Symbol], counterexample: Point
) -> Iterator[tuple[Boolean, ...]]:
    inner = [part for part in _branching(statement) if free_variables(part) <= set(variables)]
    for variable in variables:
        if (value := counterexample.get(variable)) is not None and value.is_Integer:
            if not variable.is_integer or value == 0:
                yield (_is(variable, "!=", value),)
            for start in range(value + 1, LARGEST_START + 1) if variable.is_integer else ():
                yield (_is(variable, ">=", start),)
    continuous = [variable for variable in variables if not variable.is_integer]
    for part in (*continuous, *inner):
        yield (_is(part, ">", 0),)
    if len(variables) <= MOST_PAIRED:
        for one, other in permutations(variables, 2):
            yield (_is(one, ">=" if one.is_integer and other.is_integer else ">", other),)
    if len(unsigned := [v for v in continuous if not v.is_positive]) > 1:
        yield tuple(_is(variable, ">", 0) for variable in unsigned)
    for variable in continuous:
        if not variable.is_nonnegative:
            yield (_is(sympy.Abs(variable), "<", 1),)
        yield (_is(variable, "<", 1),)
        yield (_is(variable, ">", 1),)
        yield (_is(variable, "<", 0),)
        yield _is(variable, ">", 0), _is(variable, "<", 1)


def _branching(statement: Statement) -> list[Expr]:
    """What stands under a root, a logarithm or an absolute value."""
    found = []
    for side in (statement.lhs, statement.rhs):
        for node in sympy.preorder_traversal(side):
            if node.is_Pow and not node.exp.is_integer:
                found.append(node.base)
            elif isinstance(node, sympy.log | sympy.Abs | sympy.sign):
                found.append(node.args[0])
    return [part for part in found if free_variables(part) and part.is_commutative]


def _is(left: Expr, relation: str, right: object) -> Boolean:
    return Relational(left, S(right), relation, evaluate=False)
