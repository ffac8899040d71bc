"""Set aside what two sides have in common: if what is left is equal, so are the sides."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from sympy import Add, Eq, Expr, Limit, Mul, Q, Subs

from stepcheck._judge.formal.dependence import mentions
from stepcheck._model.constructs import variables_of
from stepcheck._model.meanings.averages import is_mean
from stepcheck._model.nodes import FormalIntegral
from stepcheck._model.quantity import is_formal
from stepcheck._model.statement import Statement


def differing_parts(statement: Statement) -> Statement:
    left, right = statement.lhs, statement.rhs
    if left == right or not is_formal([left, right]):
        return statement
    if isinstance(left, FormalIntegral) and isinstance(right, FormalIntegral):
        if not (shared := [each for each in left.variables if each in right.variables]):
            return statement
        inner = under(statement, shared, _peeled(left, shared), _peeled(right, shared))
        return differing_parts(without_common_terms(inner))
    if (smaller := without_common_terms(statement)) != statement:
        return differing_parts(smaller)
    is_plain = left.is_Pow or left.is_Function or is_mean(left) or isinstance(left, Limit | Subs)
    if type(left) is not type(right) or len(left.args) != len(right.args) or not is_plain:
        return statement
    (first, *mine), (second, *theirs) = left.args, right.args
    if mine != theirs or first.is_Matrix or not isinstance(first, Expr):
        return statement
    inner = under(statement, variables_of(left), first, second)
    if isinstance(left, Subs):
        if left.point.has(*left.variables) or not all(map(_can_be, left.variables, left.point)):
            return statement
        inner = replace(inner, given=(*inner.given, *map(Eq, left.variables, left.point)))
    return differing_parts(inner)


def _can_be(variable: Expr, value: Expr) -> bool:
    """Or else their equation would be a hypothesis on the symbols of `value`."""
    return bool(variable.is_Symbol and (value.is_real or not variable.is_real))


def without_common_terms(statement: Statement) -> Statement:
    """Or without the common factors."""
    sides = statement.lhs, statement.rhs
    if any(side.is_Matrix or not side.is_commutative for side in sides):
        return statement
    for kind in (Add, Mul):
        mine, theirs = (Counter(kind.make_args(side)) for side in sides)
        if mine != theirs and (mine & theirs).keys() - {kind.identity}:
            left, right = (kind(*rest.elements()) for rest in (mine - theirs, theirs - mine))
            return replace(statement, lhs=left, rhs=right)
    return statement


def under(statement: Statement, variables: Iterable[Expr], left: Expr, right: Expr) -> Statement:
    """A hypothesis on a namesake says nothing of a bound variable."""
    variables = list(variables)
    given = [h for h in statement.given if not mentions(h, variables)]
    given += [Q.real_elements(each) for each in variables if each.is_Matrix]
    return replace(statement, lhs=left, rhs=right, given=tuple(given))


def _peeled(integral: FormalIntegral, outer: list[Expr]) -> Expr:
    """What stands under the integrals over `outer`, once the others are taken first."""
    if not (inner := [each for each in integral.variables if each not in outer]):
        return integral.body
    factors = Mul.make_args(integral.body)
    moving = [factor for factor in factors if mentions(factor, inner)]
    return Mul(*(f for f in factors if f not in moving), FormalIntegral(Mul(*moving), inner))
