"""Definite integrals along the real line.

Terms of the integrand that have a closed form are integrated. The rest stays together as one
integral, which then converges exactly if the whole does.
"""

from sympy import Derivative, Expr, Integral, Limit, S, Symbol

from stepcheck._prove import ranges
from stepcheck._prove.algebra import proportion, pull_out, separate, tidy, vanishes
from stepcheck._prove.derivatives import derivative, is_smooth
from stepcheck._prove.growth import decays
from stepcheck._prove.integration import closed_integral
from stepcheck._prove.limits import finite_limit
from stepcheck._prove.scope import Scope
from stepcheck._prove.vocabulary import INFINITIES, Stuck, close, outermost, relation
from stepcheck._state.binding import substitute
from stepcheck._state.statement import Relation, Statement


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
    integrand, forks = inside.attempt(substitute(body, {bound: variable}))
    if (point := ranges.cut(scope, forks, variable, low, high)) is not None:
        parts = ((low, point), (point, high))
        return sum((_integrated(scope, body, bound, *part) for part in parts), S.Zero)
    if isinstance(integrand, Stuck):
        raise integrand
    closed = rest = S.Zero
    for monomial, coefficient in separate(integrand, variable):
        ranges.require_defined_if_empty(scope, coefficient, length)
        value = closed_integral(scope, monomial, variable, low, high)
        closed += 0 if value is None else coefficient * value
        rest += coefficient * monomial if value is None else 0
    if rest is S.Zero:
        return closed
    if (value := _by_antiderivative(scope, integrand, variable, low, high)) is not None:
        return value
    if (value := _by_antiderivative(scope, rest, variable, low, high)) is not None:
        return closed + value
    if scope.checking and not _converges(scope, rest, variable, low, high):
        scope.trust("that an integral converges")
    factor, rest = pull_out(rest, variable)
    rest, canonical = close(rest, variable)
    return closed + factor * Integral(rest, (canonical, low, high))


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
        function = substitute(hint.function, {hint.variable: variable})
        try:
            slope = derivative(inside, Derivative(function, variable))
            ratio = proportion(integrand, slope, variable)
            if ratio is None or not vanishes(integrand - ratio * slope):
                continue
            ends = [
                S.Zero
                if end in INFINITIES and decays(inside, inside.normal(function), variable, end)
                else finite_limit(scope.checked, Limit(hint.function, hint.variable, end, side))
                for end, side in ((low, "+"), (high, "-"))
            ]
            value = scope.checked.normal(ratio) * (ends[1] - ends[0])
        except Stuck:
            continue
        total = Statement(tidy(integrand), Relation.EQUAL, ratio * Derivative(function, variable))
        scope.note("the integrand is a derivative", total, "an antiderivative")
        scope.note("so only the ends contribute", value)
        return value
    return None
