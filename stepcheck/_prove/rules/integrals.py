"""Definite integrals along the real line.

Terms of the integrand that have a closed form are integrated. The rest stays together as one
integral, which then converges exactly if the whole does.
"""

from sympy import Derivative, DiracDelta, Expr, Integral, Limit, S, Symbol

from stepcheck._model import inert
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core.algebra import proportions, pull_out, separate, tidy
from stepcheck._prove.core.field import in_order
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import INFINITIES, Stuck, close, outermost, relation
from stepcheck._prove.rules import ranges
from stepcheck._prove.rules.deltas import sifted
from stepcheck._prove.rules.derivatives import is_smooth
from stepcheck._prove.rules.growth import decays
from stepcheck._prove.rules.integration import closed_integral
from stepcheck._prove.rules.limits import finite_limit


def integral(scope: Scope, term: Integral) -> Expr:
    body, bound, low, high = outermost(term)
    low, high = scope.end(low), scope.end(high)
    scope.checked.require_real(low, high)
    sign = 1
    if not scope.facts.before(low, high, "<="):
        if not scope.facts.before(high, low, "<="):
            if low not in INFINITIES and high not in INFINITIES:
                scope.fork(relation(low, "<=", high))
            raise Stuck("the order of the ends of {} is not known", term)
        sign, low, high = -1, high, low
    body, low, high = ranges.changed(scope, body, bound, low, high, discrete=False)
    return sign * _integrated(scope, body, bound, low, high)


def _integrated(scope: Scope, body: Expr, bound: Symbol, low: Expr, high: Expr) -> Expr:
    length = S.Infinity if low in INFINITIES or high in INFINITIES else high - low
    if length is not S.Infinity and scope.facts.zero(length):
        return S.Zero
    variable, inside = scope.between("real", low, high)
    integrand, forks = inside.attempt(scope.put(body, {bound: variable}))
    if (point := ranges.cut(scope, forks, variable, low, high)) is not None:
        parts = ((low, point), (point, high))
        return sum((_integrated(scope, body, bound, *part) for part in parts), S.Zero)
    if isinstance(integrand, Stuck):
        raise integrand
    for _, coefficient in separate(integrand, variable):
        ranges.require_defined_if_empty(scope, coefficient, length)
    peaks, integrand = (
        sifted(scope, integrand, variable, low, high)
        if integrand.has(DiracDelta)
        else (S.Zero, integrand)
    )
    return peaks + _without_peaks(scope, integrand, variable, low, high)


def _without_peaks(scope: Scope, integrand: Expr, variable: Symbol, low: Expr, high: Expr) -> Expr:
    closed, rest = ranges.closed_part(closed_integral, scope, integrand, variable, low, high)
    if rest is S.Zero:
        return closed
    if (value := _by_antiderivative(scope, integrand, variable, low, high)) is not None:
        return value
    if scope.checking and not _converges(scope, rest, variable, low, high):
        scope.trust("that an integral converges")
    factor, rest = pull_out(rest, variable)
    # A root can hide a common factor, as in q − z√q, and equal integrals must become one atom.
    terms = sorted(separate(rest, variable), key=lambda term: in_order(term[0]))
    weights = (weight for _, weight in terms)
    if (lead := next(filter(scope.facts.nonzero, weights), S.One)) != 1:
        factor, rest = factor * lead, tidy(rest / lead)
    rest, canonical = close(rest, variable)
    return closed + factor * inert.Integral(rest, (canonical, low, high))


def _converges(scope: Scope, integrand: Expr, variable: Symbol, low: Expr, high: Expr) -> bool:
    _, inside = scope.between("real", low, high)
    return is_smooth(inside, integrand, variable, variable) and all(
        decays(inside, integrand, variable, end)
        if end in INFINITIES
        else is_smooth(inside, integrand, variable, end)
        for end in (low, high)
    )


def _by_antiderivative(
    scope: Scope, integrand: Expr, variable: Symbol, low: Expr, high: Expr
) -> Expr | None:
    """The fundamental theorem, for an author's function that is smooth inside the range."""
    if not scope.work.antiderivatives:
        return None
    if not scope.facts.before(low, high, "<"):
        scope.fork(relation(low, "==", high))
        return None
    _, inside = scope.checked.between("real", low, high)
    for hint in scope.work.antiderivatives:
        function = inside.put(hint.function, {hint.variable: variable})
        slope, _ = inside.attempt(Derivative(function, variable))
        for ratio in () if isinstance(slope, Stuck) else proportions(integrand, slope, variable):
            remainder = tidy(integrand - ratio * slope)
            closed, rest = ranges.closed_part(
                closed_integral, scope, remainder, variable, low, high
            )
            if rest is not S.Zero or isinstance(scope.checked.attempt(ratio)[0], Stuck):
                continue
            first, last = (
                S.Zero
                if end in INFINITIES and decays(inside, inside.normal(function), variable, end)
                else finite_limit(scope.checked, Limit(function, variable, end, side))
                for end, side in ((low, "+"), (high, "-"))
            )
            parts = ratio * Derivative(function, variable) + remainder
            split = Statement(tidy(integrand), Relation.EQUAL, parts)
            inside.note("the integrand holds a derivative", split, "an antiderivative")
            scope.note("which adds only its values at the ends", ratio * (last - first))
            return closed + ratio * (last - first)
    return None
