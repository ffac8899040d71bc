"""An equation with O(·) says that a remainder stays within a multiple of that order."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add, Basic, Dummy, Expr, Ge, Le, Mul, Order, S, Symbol, Tuple

from stepcheck._model.binding import free_variables
from stepcheck._model.meanings.refusal import Meaningless, Unsupported
from stepcheck._model.nodes import Remainder
from stepcheck._model.statement import Relation, Statement

_DISTANCE = Dummy("distance", positive=True)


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
        near = -side / _DISTANCE if point.is_infinite else point + side * _DISTANCE
        declared = [Ge(variable, 0, evaluate=False)] * bool(variable.is_nonnegative)
        declared += [Le(variable, 0, evaluate=False)] * bool(variable.is_nonpositive)
        if any(_holds_near(condition, variable, near) is False for condition in declared):
            continue
        truths = {_holds_near(condition, variable, near) for condition in conditions}
        if None in truths:
            raise Unsupported(
                f"it cannot tell whether a hypothesis on {variable} holds all the way to {point}",
                "drop it: O(·) speaks only of values near that point",
            )
        if False not in truths:
            yield side


def _holds_near(condition: Basic, variable: Symbol, near: Expr) -> bool | None:
    """Close enough, a polynomial has the sign of its leading term."""
    if not (condition.is_Relational and (condition.lhs - condition.rhs).is_polynomial(variable)):
        return None
    gap = (condition.lhs - condition.rhs).xreplace({variable: near}).expand()
    leading = gap.leadterm(_DISTANCE)[0] if gap.has(_DISTANCE) else gap
    truth = condition.func(leading, 0)
    return bool(truth) if truth in (S.true, S.false) else None
