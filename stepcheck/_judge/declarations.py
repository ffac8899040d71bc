"""Whether a bound variable runs outside what it was declared to be.

SymPy uses a declaration as it builds a formula: for a positive x, |x| is x before any integral
sees it. That leaves no trace, so such a statement may not be the one that its author wrote.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy
from sympy import And, Basic, Derivative, Dummy, Expr, Limit, Or, S, Subs, Symbol, Tuple
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from stepcheck._evaluate import observe
from stepcheck._evaluate.observe.observation import Finding
from stepcheck._judge.context import Context
from stepcheck._model import inert
from stepcheck._model.binding import substitute
from stepcheck._model.faults import Fault
from stepcheck._model.nodes import Maximum, Root
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import is_formal
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove import is_impossible

# What breaks each declaration: at a point, and on an interval, where one point does not count.
_BREACHES = {
    "positive": ("<=", "<"),
    "negative": (">=", ">"),
    "nonnegative": ("<", "<"),
    "nonpositive": (">", ">"),
    "nonzero": ("==", None),
}
SEARCH_SHARE = 0.25  # of the time that is left
_SPARSE = ("even", "odd", "prime", "composite")


class _Breach(NamedTuple):
    """Where `known` holds, the variable is not as `declared`, if its `sign` is as stated."""

    variable: Symbol
    declared: str
    known: list[Boolean]
    sign: Relational | None = None


def broken_declaration(
    parts: Sequence[Basic], given: Sequence[Boolean], context: Context
) -> Fault | None:
    breaches = [breach for part in parts for breach in _breaches(part, {}, [])]
    if is_formal(parts):
        # Its limits may continue a whole number. It is checked at the whole ones.
        continued = _continued(Tuple(*parts))
        breaches = [b for b in breaches if b.declared != "integer" or b.variable not in continued]
    given = [condition for condition in given if not is_formal([condition])]
    for variable, declared, known, sign in breaches:
        if not _is_excluded((*given, *known), sign, context):
            remedy = (
                "integer=True" if variable.is_integer and declared != "integer" else "real=True"
            )
            return (
                f"{variable} is declared {declared}, but runs through values that may not be; "
                "SymPy may already have simplified the formula on that ground",
                f"declare {variable} with {remedy} alone, or bound its range in given=",
            )
    return None


def _continued(term: Basic) -> set[Symbol]:
    """The variables of its limits, and those that follow one, as N does in lim p → ∞, N = αp."""
    limits = term.atoms(Limit)
    following = (limit.args[0] for limit in limits if isinstance(limit.args[0], Subs))
    return {limit.args[1] for limit in limits}.union(*(each.variables for each in following))


def _is_excluded(known: tuple[Boolean, ...], sign: Relational | None, context: Context) -> bool:
    """Either witness will do: this guards what the author meant, and no proof rests on it."""
    if is_impossible(known if sign is None else (*known, sign), context.definitions):
        return True
    if sign is None or sign.rel_op == "==":
        return False
    kept = Statement(sign.lhs, Relation(sign.negated.rel_op), sign.rhs, known)
    seconds = context.seconds_left * SEARCH_SHARE
    seen = observe(Problem(kept, context.definitions), context.settings, seconds=seconds)
    return seen.finding is Finding.AGREES


def _breaches(term: Basic, outer: dict[Symbol, Expr], known: list[Boolean]) -> Iterator[_Breach]:
    """`outer` has a stand-in for each enclosing variable, and `known` its range."""
    if isinstance(term, ExprWithLimits):
        for variable, *ends in (limit for limit in term.limits[::-1] if not limit[0].is_Matrix):
            yield from (breach for end in ends for breach in _breaches(end, outer, known))
            if len(ends) == 2:
                discrete = not isinstance(term, sympy.Integral)
                low, high = (substitute(end, outer) for end in ends)
                value = Dummy(variable.name, integer=True) if discrete else Dummy(real=True)
                inside = _between(low, value, high, "<=" if discrete else "<")
                known = [
                    *known,
                    inside if discrete else Or(inside, _between(high, value, low, "<")),
                ]
                whole = discrete and (bool(low.is_infinite) or low.is_integer is not False)
                unreal = any(end.is_extended_real is False for end in (low, high))
                yield from _at(variable, value, known, whole, unreal, exactly=discrete)
                outer = outer | {variable: value}
        yield from _breaches(term.function, outer, known)
        return
    if isinstance(term, Root | Maximum):
        ranges = term.ranges if isinstance(term, Root) else [term.args[2:]]
        limits = [(variable, *ends) for variable, ends in zip(term.variables, ranges, strict=True)]
        body = sympy.Add(*term.body) if isinstance(term, Root) else term.body
        yield from _breaches(inert.Integral(body, *limits), outer, known)
        return
    if isinstance(term, Limit):
        yield from _approaching(term, outer, known)
    elif isinstance(term, Subs):
        for variable, written in zip(term.variables, term.point, strict=True):
            value, exactly = substitute(written, outer), not term.expr.has(Derivative)
            unreal = value.is_extended_real is False
            yield from _at(variable, value, known, bool(value.is_integer), unreal, exactly)
    for part in term.args:
        yield from _breaches(part, outer, known)


def _approaching(term: Limit, outer: dict[Symbol, Expr], known: list[Boolean]) -> Iterator[_Breach]:
    _, variable, target, side = term.args
    target = substitute(target, outer)
    endless = target in (S.Infinity, S.NegativeInfinity)
    if endless:
        target = S.One if target is S.Infinity else S.NegativeOne
    # From the wrong side, the target itself is a breach.
    wrong_side = "-" if variable.is_nonnegative else "+"
    strict = not endless and wrong_side in str(side)
    if strict and (variable.is_nonnegative or variable.is_nonpositive):
        symbol = "<=" if variable.is_nonnegative else ">="
        declared = "nonnegative" if variable.is_nonnegative else "nonpositive"
        yield _Breach(variable, declared, known, _relation(target, symbol, S.Zero))
    yield from _at(variable, target, known, endless, target.is_extended_real is False, False)


def _at(
    variable: Symbol, value: Expr, known: list[Boolean], whole: bool, unreal: bool, exactly: bool
) -> Iterator[_Breach]:
    if not isinstance(variable, Symbol):
        return
    if variable.is_real and unreal:
        yield _Breach(variable, "real", known)
    elif variable.is_integer and not whole:
        yield _Breach(variable, "integer", known)
    elif sparse := next((name for name in _SPARSE if getattr(variable, f"is_{name}")), None):
        if not getattr(value, f"is_{sparse}"):
            yield _Breach(variable, sparse, known)
    elif declared := next((name for name in _BREACHES if getattr(variable, f"is_{name}")), None):
        symbol = _BREACHES[declared][not exactly]
        if symbol is not None:
            yield _Breach(variable, declared, known, _relation(value, symbol, S.Zero))


def _between(low: Expr, value: Expr, high: Expr, symbol: str) -> Boolean:
    if low is S.Infinity or high is S.NegativeInfinity:
        return S.false
    pairs = ((low, value), (value, high))
    return And(*(_relation(a, symbol, b) for a, b in pairs if not (a.is_infinite or b.is_infinite)))


def _relation(left: Expr, symbol: str, right: Expr) -> Boolean:
    return Relational(left, right, symbol, evaluate=False)
