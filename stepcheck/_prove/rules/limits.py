"""Limits, read off an asymptotic expansion."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from sympy import Expr, Limit, Mul, Rational, S, Symbol

from stepcheck._model.nodes import Remainder
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core.algebra import coefficients, tidy, vanishes
from stepcheck._prove.core.scope import Approach, Scope
from stepcheck._prove.core.vocabulary import INFINITIES, Stuck, Vanishing, close, relation
from stepcheck._prove.rules.expansion import PLAIN, Expander, Scales
from stepcheck._prove.rules.series import LOG_T, Series, TooCoarse

T = TypeVar("T")

# Each failure to find a leading term is met with the next length of Taylor series.
LENGTHS = (1, 2, 3, 5, 8)
LONGER = (11, 15)  # for an expansion that the author has written out


def finite_limit(scope: Scope, term: Limit) -> Expr:
    value = limit(scope, term)
    if value in INFINITIES:
        raise Stuck("{} is infinite", term)
    return value


def limit(scope: Scope, term: Limit) -> Expr:
    """The value, which may be ±∞, or the limit as an atom."""
    body, bound, target, side = term.args
    target = scope.end(target)
    if bound.is_integer and target not in INFINITIES:
        raise Stuck("{} is an integer, and cannot tend to a point", bound, "use a real symbol")
    if target in INFINITIES:
        signs = [-1 if target is S.Infinity else 1]
    else:
        signs = [{"+": 1, "-": -1}[letter] for letter in str(side)]
    values = [_one_sided(scope, body, bound, target, sign) for sign in signs]
    first, last = values[0], values[-1]
    if first != last and (first in INFINITIES or last in INFINITIES or not vanishes(first - last)):
        raise Stuck("{} is not seen to be the same from both sides", term)
    if not isinstance(first, Limit):
        scope.note("expand in a series", Statement(term, Relation.EQUAL, first), "series expansion")
    return first


def remainder(scope: Scope, term: Remainder) -> Expr:
    """Zero, once the ratio of the difference to its order is shown to stay bounded."""
    (difference, order), (bound,), target, sides = term.args
    scope, ratio = (
        replace(scope.checked, smooth_data=True),
        Mul(difference, 1 / order, evaluate=False),
    )
    for sign in map(int, sides):
        expander, around = _approaching(scope, bound, scope.end(target), sign)
        function = around.tidy(scope.put(ratio, {bound: expander.variable}))
        _refined(expander, function, _require_bounded, LENGTHS + LONGER)
    shown = Statement(term, Relation.EQUAL, S.Zero)
    scope.note("expand in a series", shown, "series expansion")
    return S.Zero


def _require_bounded(expander: Expander, scales: Scales) -> None:
    lasting = {r: series for r, series in scales.items() if not _fades(expander, r, series)}
    series = lasting.pop(PLAIN, PLAIN)
    for exponent, coefficient in series.terms:
        grows = exponent < 0 or (exponent == 0 and coefficient.has(LOG_T))
        if grows and not expander.scope.facts.zero(coefficient):
            raise Stuck("the remainder has a larger term, with the coefficient {}", coefficient)
    if lasting:
        raise Stuck("the prover cannot bound the remainder")
    if series.order <= 0:
        raise TooCoarse


def _approaching(scope: Scope, bound: Symbol, target: Expr, sign: int) -> tuple[Expander, Scope]:
    """For a variable that comes from above (`sign` 1) or from below (−1)."""
    infinite = target in INFINITIES
    real = infinite or scope.is_real(target)
    variable, facts = scope.facts.binding(
        "integer" if bound.is_integer else "real" if real else "complex"
    )
    if infinite:
        facts = facts.assuming(relation(-sign * variable, ">"))
        approach = Series.term(S(-sign), -1)
    else:
        facts = facts.assuming(relation(sign * (variable - target), ">"))
        approach = Series.term(target) + Series.term(S(sign), 1)
    expander = Expander(scope.under(facts), variable, approach, 0)

    def nearby(part: Expr) -> Expr | None:
        try:
            return _refined(expander, part, _leading_coefficient)
        except Stuck:
            return None

    return expander, replace(
        scope, facts=facts.near(nearby), approach=Approach(variable, target, sign)
    )


def _one_sided(scope: Scope, body: Expr, bound: Symbol, target: Expr, sign: int) -> Expr:
    expander, around = _approaching(scope, bound, target, sign)
    variable = expander.variable
    function = around.tidy(scope.put(body, {bound: variable}))
    first_fork = len(scope.work.forks)
    try:
        value = _refined(expander, function, _value)
        if value in INFINITIES and not around.is_real(function):
            raise Stuck("it grows, but not along the real line")
        return value
    except Stuck:
        if any(fork.urgent for fork in scope.work.forks[first_fork:]):
            raise
    if scope.checking:
        scope.trust("that a limit exists")
    if function.has(Vanishing):
        raise Stuck("the quoted limit does not settle that of {}", body)
    return Limit(*close(function, variable), target, "+" if sign > 0 else "-")


def _refined(
    expander: Expander,
    term: Expr,
    read: Callable[[Expander, Scales], T],
    lengths: tuple[int, ...] = LENGTHS,
) -> T:
    for length in lengths:
        finer = replace(expander, length=length, has_vanishing=term.has(Vanishing))
        try:
            return read(finer, finer.expand(term))
        except TooCoarse:
            continue
    raise Stuck("no leading term of {} was found", term)


def _leading_coefficient(expander: Expander, scales: Scales) -> Expr:
    rate, series = expander.dominant(scales)
    if not all(expander.scope.is_real(part) for _, part in rate.terms):
        raise Stuck("it oscillates")
    if series.terms and series.terms[0][1].has(LOG_T):
        return S(expander.sign(series.terms[0][1]))
    return expander.leading(series)[1]


def _value(expander: Expander, scales: Scales) -> Expr:
    lasting = {r: series for r, series in scales.items() if not _fades(expander, r, series)}
    rate, series = expander.dominant(lasting)
    if rate == PLAIN:
        zero = expander.scope.facts.zero
        series = Series(tuple(t for t in series.terms if t[0] > 0 or not zero(t[1])), series.order)
        if series.valuation >= 0 and series.order <= 0:
            raise TooCoarse
        value = series.by_exponent.get(Fraction(0), S.Zero)
        if series.valuation >= 0 and not value.has(LOG_T):
            return tidy(value)
    elif rate.valuation == 0:
        raise Stuck("the prover cannot tell whether a symbolic power grows")
    return expander.sign(_leading_coefficient(expander, {rate: series})) * S.Infinity


def _fades(expander: Expander, rate: Series, series: Series) -> bool:
    if rate == PLAIN:
        return False
    if rate.valuation < 0:
        return expander.sign(rate.terms[0][1]) < 0
    line = coefficients(rate.terms[0][1], LOG_T, 1)
    assert line is not None, "a bounded rate is a multiple of log t"
    return expander.scope.facts.positive(line[1] + Rational(series.valuation))
