"""An equation with O(·) says that a remainder stays within a multiple of that order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import Add, Basic, Dummy, Expr, Mul, Order, Rational, S, Symbol, Tuple

from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.inert import evaluated
from stepcheck._model.meanings.refusal import Meaningless, Unsupported
from stepcheck._model.nodes import Remainder
from stepcheck._model.statement import Relation, Statement

# A hypothesis on the variable is read this close to the point, to tell the sides that are meant.
_CLOSE = Rational(1, 10**60)


def without_orders(statement: Statement) -> Statement:
    """As usual, O(·) on the left is any such term, and on the right some such term."""
    left, right = statement.lhs, statement.rhs
    if not right.has(Order):
        left, right = right, left
    orders = sorted(left.atoms(Order) | right.atoms(Order), key=str)
    if statement.relation is not Relation.EQUAL or any(h.has(Order) for h in statement.given):
        raise Unsupported("O(·) can stand only in an equation that is claimed", "use a Limit")
    if len({order.args[1:] for order in orders}) > 1 or len(orders[0].variables) > 1:
        raise Unsupported(
            "the O(·) terms have more than one variable or point",
            "name the one that tends: O(a*x**2, x), or O(1/n, (n, oo))",
        )
    variable, point = orders[0].args[1]
    if variable.is_integer and not point.is_infinite:
        raise Meaningless(
            f"O(·) lets the integer {variable} tend to {point}",
            f"write O({orders[0].expr}, ({variable}, oo))",
        )
    known, size = _split(right)
    difference = Add(_any_such(left), -known, evaluate=False)
    own = [h for h in statement.given if variable in free_variables(h)]
    sides = list(_sides(variable, point, own))
    if not sides:
        raise Meaningless(f"{variable} cannot tend to {point}", "check its sign and given=")
    remainder = Remainder(Tuple(difference, size), [variable], point, Tuple(*sides))
    given = tuple(h for h in statement.given if h not in own)
    return replace(statement, lhs=remainder, rhs=S.Zero, given=given)


def _split(term: Expr) -> tuple[Expr, Expr]:
    """`term` as something known, plus a bounded multiple of a size."""
    if isinstance(term, Order):
        return S.Zero, term.expr
    open_parts = [part for part in term.args if part.has(Order)]
    if len(open_parts) != 1 or not (term.is_Add or term.is_Mul):
        raise Unsupported(
            "on the right, O(·) must be one term, or a term of one factor",
            "move the function that encloses it to the left, as in log(f) == x + O(x**2)",
        )
    rest = term.func(*(part for part in term.args if not part.has(Order)))
    known, size = _split(open_parts[0])
    return (rest + known, size) if term.is_Add else (rest * known, rest * size)


def _any_such(term: Basic) -> Basic:
    """A polynomial in bounded terms is bounded if it is so for all constants in their place."""
    if isinstance(term, Order):
        return Mul(Dummy("C"), term.expr)
    if not term.has(Order):
        return term
    if not (term.is_Add or term.is_Mul or (term.is_Pow and term.exp.is_Integer and term.exp > 0)):
        raise Unsupported(
            "on the left, O(·) can stand only in sums and products",
            "put a symbol times that order in its place",
        )
    return term.func(*map(_any_such, term.args))


def _sides(variable: Symbol, point: Expr, conditions: list[Basic]) -> Iterator[int]:
    for side in (1, -1):
        if point.is_infinite and point * side is not S.NegativeInfinity:
            continue
        near = -side / _CLOSE if point.is_infinite else point + side * _CLOSE
        if (variable.is_nonnegative and near.is_negative) or (
            variable.is_nonpositive and near.is_positive
        ):
            continue
        truths = {_near(condition, variable, point, near) for condition in conditions}
        if truths - {S.true, S.false}:
            raise Unsupported(
                f"a hypothesis ties other symbols to {variable}, which tends to {point}",
                "drop it: O(·) speaks only of values near that point",
            )
        if S.false not in truths:
            yield side


def _near(condition: Basic, variable: Symbol, point: Expr, near: Expr) -> Basic:
    """What holds strictly at the point itself holds near it, whatever the other symbols are."""
    if condition.is_Relational and condition.rel_op in ("<", ">", "!="):
        with suppress(TypeError):  # SymPy will not compare nan
            if substitute(condition, {variable: point}, evaluated) is S.true:
                return S.true
    return substitute(condition, {variable: near}, evaluated)
