"""δ under an integral: ∫ f·δ(g) dx is the sum of f/|g′| over the simple roots of g.

Where a root lies on an end of the range, or is double, there is no value.
"""

from collections.abc import Iterator

from sympy import Abs, Add, And, Derivative, DiracDelta, Expr, Mul, Or, Pow, S, Symbol, Tuple, sqrt
from sympy.core.relational import Relational

from stepcheck._evaluate.calculus.solving import OverRoots
from stepcheck._evaluate.compile.features import degree, is_costly
from stepcheck._model import inert
from stepcheck._model.binding import free_variables, substitute

Term = tuple[list[DiracDelta], Expr]  # a product: its δs, and the rest


def without_deltas(integral: Expr) -> Expr | None:
    """None if no δ is a factor, or if one would be left."""
    terms = _terms(integral.function)
    if not any(deltas for deltas, _ in terms) or any(len(each) != 3 for each in integral.limits):
        return None
    for limit in integral.limits:
        terms = [found for term in terms for found in _integrated(term, *limit)]
    if any(deltas for deltas, _ in terms):
        return None
    return Add(*(rest for _, rest in terms), evaluate=False)


def _terms(body: Expr) -> list[Term]:
    if isinstance(body, DiracDelta):
        return [([body], S.One)]
    if body.is_Add and body.has(DiracDelta):
        return [term for part in body.args for term in _terms(part)]
    if not (body.is_Mul and body.has(DiracDelta)):
        return [([], body)]
    terms: list[Term] = [([], S.One)]
    for factor in body.args:
        terms = [(a + b, _times(x, y)) for a, x in terms for b, y in _terms(factor)]
    return terms


def _integrated(term: Term, x: Symbol, low: Expr, high: Expr) -> Iterator[Term]:
    deltas, rest = term
    own = [delta for delta in deltas if x in free_variables(delta)]
    if not own:
        yield deltas, inert.Integral(rest, (x, low, high))
        return
    chosen = min(own, key=lambda delta: degree(delta.args[0], x) or 99)
    others = list(deltas)
    others.remove(chosen)
    gap, order = chosen.args[0], int(chosen.args[1]) if chosen.args[1:] else 0
    power = None if is_costly(gap) else degree(gap, x)
    if len(own) > 1 and (order or power not in (1, 2)):
        yield term
        return
    c, b, a = (gap.expand().coeff(x, k) for k in range(3))
    slope = b + 2 * a * x if power in (1, 2) else Derivative(gap, x)
    rest = _over(rest, Abs(slope, evaluate=False))
    for _ in range(order):
        rest = _over(-Derivative(rest, x), slope)
    if power not in (1, 2):
        yield others, OverRoots(Tuple(rest, gap), [x], low, high)
        return
    room = b**2 - 4 * a * c
    places = [_over(-c, b)] if power == 1 else [_over(s * sqrt(room) - b, 2 * a) for s in (1, -1)]
    for place in places:
        value = _within(substitute(rest, {x: place}, inert.verbatim), place, low, high)
        if power == 2:
            value = inert.Piecewise((value, _less(S.Zero, room)), (0, _less(room, S.Zero)))
        yield [substitute(delta, {x: place}) for delta in others], value


def _within(value: Expr, place: Expr, low: Expr, high: Expr) -> Expr:
    """The order also makes sure that `place` is real."""
    above, below = ([_less(*(end, place)[::s]) for end in (low, high)] for s in (1, -1))
    inside, backwards = And(above[0], below[1]), And(below[0], above[1])
    return inert.Piecewise((value, inside), (-value, backwards), (0, Or(And(*above), And(*below))))


def _less(small: Expr, large: Expr) -> Relational:
    return Relational(small, large, "<", evaluate=False)


def _times(first: Expr, second: Expr) -> Expr:
    return Mul(first, second, evaluate=False)


def _over(above: Expr, below: Expr) -> Expr:
    return _times(above, Pow(below, -1, evaluate=False))
