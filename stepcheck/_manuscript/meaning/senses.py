"""What it means for a link to hold that has ∝, "+ const", O(·), ≈ or trailing dots."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import sympy
from sympy import Basic, Expr, S, Symbol, Tuple

from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse.notation import CONSTANT, REST, Role, role_of
from stepcheck._manuscript.step import ManuscriptStep, Nature
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.binding import free_variables
from stepcheck._model.statement import Relation, Statement

Approach = tuple[Symbol, Expr]  # a variable, and what it tends to


def exact(statement: Statement, step: ManuscriptStep, approach: Approach | None) -> Statement:
    """A statement without these marks. Raises Unreadable."""
    both = Tuple(statement.lhs, statement.rhs)
    names = written.mentioned(both)
    if names.isdisjoint({CONSTANT.name, REST.name, "O(#1)"}):
        return statement
    if statement.relation is not Relation.EQUAL:
        raise Unreadable("a bound is not checked up to a constant or a remainder")
    if CONSTANT.name in names:
        return _up_to_a_constant(statement, step.having(Nature.VARIABLE))
    if REST.name in names:
        return _to_its_last_term(statement, approach)
    return _with_remainder(statement, _limits(step))


def _gap(statement: Statement) -> Expr:
    return written.add([statement.lhs, written.negative(statement.rhs)])


def _up_to_a_constant(statement: Statement, variables: Iterable[str]) -> Statement:
    """The ratio of the sides, or their difference, is the same at any two points."""
    is_factor = statement.rhs.is_Mul and statement.rhs.args[0] == CONSTANT
    neutral = {CONSTANT: S.One if is_factor else S.Zero}
    terms = [*sympy.Add.make_args(statement.lhs), *sympy.Add.make_args(statement.rhs)]
    if any(t.has(CONSTANT) and t != CONSTANT for t in terms[: len(terms) - is_factor]):
        raise Unreadable("a constant is read only as a term, or as a factor of a whole side")
    lhs, rhs = (written.replaced(side, neutral) for side in (statement.lhs, statement.rhs))
    free = free_variables(Tuple(lhs, rhs))
    varied = {x for x in free if x.name in variables} or free_variables(rhs) or free
    other = {x: Symbol(f"{x.name}°", **x.assumptions0) for x in varied}
    if not other:
        raise Unreadable("it has no variable, so its constant can be anything")
    lhs2, rhs2 = written.substituted(lhs, other), written.substituted(rhs, other)
    given = (*statement.given, *(written.substituted(c, other) for c in statement.given))
    joined = written.multiply if is_factor else written.add
    sides = {"lhs": joined([lhs, rhs2]), "rhs": joined([lhs2, rhs])}
    return replace(statement, **sides, given=tuple(dict.fromkeys(given)))


def _to_its_last_term(statement: Statement, approach: Approach | None) -> Statement:
    """What is left out is small beside the last term that is kept."""
    kept = statement.mapped(lambda side: _without(side, 1))
    if approach is None:
        return kept
    shorter = statement.mapped(lambda side: _without(side, 2))
    last = written.add([_gap(shorter), written.negative(_gap(kept))])
    ratio = written.divide(_gap(kept), last)
    side = "+" if approach[1] is S.Zero else "-"
    given = tuple(c for c in statement.given if not c.has(approach[0]))
    return replace(kept, lhs=sympy.Limit(ratio, *approach, side), rhs=S.Zero, given=given)


@lru_cache(maxsize=1_024)
def _without(side: Basic, count: int) -> Basic:
    def shortened(part: Basic) -> Basic | None:
        if part.is_Add and REST in part.args:
            end = part.args.index(REST) + 1
            return written.add([*part.args[: max(end - count, 0)], *part.args[end:]])
        return None

    short = written.mapped(side, shortened)
    if short.has(REST):
        raise Unreadable("the terms that the dots stand for are not evident")
    return short


def _with_remainder(statement: Statement, limits: dict[str, Expr]) -> Statement:
    orders = notation.parts_in_role(statement.rhs, Role.ORDER)
    if len(orders) != 1 or len(free_variables(orders[0])) != 1:
        raise Unreadable("O(·) is read once on the right, and in one variable")
    (order,), (variable,) = orders, free_variables(orders[0])
    target = limits.get(variable.name, _usual_limit(variable, order, statement.rhs))
    if target is None:
        raise Unreadable("only the text says in which limit O(·) is meant")

    def gap(value: Expr) -> Expr:
        def filled(part: Basic) -> Basic | None:
            is_order = role_of(part) is Role.ORDER
            if is_order and part != order:
                raise Unreadable("O(·) is read only if both sides have the same one")
            return value if is_order else None

        return written.mapped(_gap(statement), filled)

    size = order.args[0]
    if order not in sympy.Add.make_args(statement.rhs):
        size = written.add([gap(size), written.negative(gap(S.Zero))])
    bounded = sympy.Order(1, (variable, target))
    given = tuple(c for c in statement.given if not c.has(variable))
    return replace(statement, lhs=written.divide(gap(S.Zero), size), rhs=bounded, given=given)


def _usual_limit(variable: Symbol, order: Expr, side: Expr) -> Expr | None:
    """O(h³) is meant for h → 0. O(1/n), and x³ + O(x²), are meant for large values."""

    def degree(term: Expr) -> Expr:
        return written.evaluated(term).as_coeff_exponent(variable)[1]

    exponent = degree(order.args[0])
    kept = (degree(term) for term in sympy.Add.make_args(side) if not term.has(order))
    if not exponent.is_Rational or exponent == 0:
        return None
    if exponent < 0 or any(each.is_Rational and each > exponent for each in kept):
        return S.Infinity
    return None if variable.name in "nNmM" else S.Zero


def approaches(statement: Statement, step: ManuscriptStep) -> list[Approach]:
    """The limits in which an approximation may be meant."""
    both = Tuple(statement.lhs, statement.rhs)
    if not both.has(REST):
        return []
    symbols = [x for x in free_variables(both) - {REST} if x.name in notation.names(both)]
    every = [(x, target) for x in sorted(symbols, key=str) for target in (S.Zero, S.Infinity)]
    limits = _limits(step)
    return [(x, target) for x, target in every if limits.get(x.name) is target] or every


def _limits(step: ManuscriptStep) -> dict[str, Expr]:
    said = step.having(Nature.SMALL, Nature.LARGE).items()
    return {name: S.Zero if trait.nature is Nature.SMALL else S.Infinity for name, trait in said}
