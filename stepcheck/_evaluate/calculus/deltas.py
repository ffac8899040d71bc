"""δ under an integral: ∫ f·δ(g) dx is the sum of f/|g′| over the simple roots of g.

Where a root lies on an end of the range or on a jump of f, or is double, there is no value.
"""

from collections.abc import Iterator

from sympy import (
    Abs,
    Add,
    And,
    Derivative,
    DiracDelta,
    Expr,
    Heaviside,
    Integral,
    Max,
    Min,
    Mod,
    Mul,
    Or,
    Pow,
    S,
    Symbol,
    Tuple,
    ceiling,
    floor,
    frac,
    sign,
    sqrt,
)
from sympy.core.relational import Relational

from stepcheck._evaluate.calculus.solving import OverRoots
from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, Varying, builds
from stepcheck._evaluate.compile.features import FeatureKind, degree, features, inlined, is_costly
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import Undefined
from stepcheck._evaluate.numbers.jets import innermost
from stepcheck._evaluate.numbers.values import ONE, is_zero
from stepcheck._model import inert
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.quantity import Definitions

Term = tuple[list[DiracDelta], Expr]  # a product: its δs, and the rest
_JUMPS = (Heaviside, sign, Relational, floor, ceiling, frac, Mod)


def without_deltas(integral: Expr, definitions: Definitions) -> Expr | None:
    """None if no δ is a factor, or if one would be left."""
    if not any(deltas for deltas, _ in _terms(integral.function, definitions)):
        return None
    terms = _terms(integral, definitions)
    if any(deltas for deltas, _ in terms) or terms == [([], integral)]:
        return None
    return Add(*(rest for _, rest in terms), evaluate=False)


def _terms(body: Expr, definitions: Definitions) -> list[Term]:
    if isinstance(body, DiracDelta):
        return [([body], S.One)]
    is_definite = isinstance(body, Integral) and all(len(each) == 3 for each in body.limits)
    if is_definite and body.has(DiracDelta):
        found = _terms(body.function, definitions)
        for limit in body.limits:
            found = [new for term in found for new in _integrated(term, definitions, *limit)]
        return found
    if body.is_Add and body.has(DiracDelta):
        return [term for part in body.args for term in _terms(part, definitions)]
    if not (body.is_Mul and body.has(DiracDelta)):
        return [([], body)]
    terms: list[Term] = [([], S.One)]
    for factor in body.args:
        terms = [(a + b, _times(x, y)) for a, x in terms for b, y in _terms(factor, definitions)]
    return terms


def _integrated(
    term: Term, definitions: Definitions, x: Symbol, low: Expr, high: Expr
) -> Iterator[Term]:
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
    for indicator in _jumps(inlined(rest, definitions), x, bool(order)):
        rest = _times(_OffJump(indicator), rest)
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


class _OffJump(Expr):  # type: ignore[misc]
    """(indicator,): 1, but no value where that is zero."""

    is_commutative, is_number = True, False


@builds(_OffJump)
def _off_jump(compiler: Compiler, term: _OffJump, varying: Varying) -> Code:
    indicator = compiler.code(term.args[0], varying)

    def code(frame: Frame) -> Value:
        if is_zero(innermost(indicator(frame))):
            raise Undefined("δ has its peak on a jump, and conventions differ on that")
        return ONE

    return code


def _jumps(weight: Expr, x: Symbol, is_differentiated: bool) -> Iterator[Expr]:
    """Expressions that vanish where `weight`, or its derivative, may jump."""
    kinds = (*_JUMPS, Abs, Max, Min) if is_differentiated else _JUMPS
    for feature in (f for part in weight.atoms(*kinds) for f in features(part, {})):
        if x in free_variables(feature.indicator) <= free_variables(weight):
            if feature.kind is FeatureKind.KINK:
                yield feature.indicator
            elif feature.kind is FeatureKind.STEP:
                yield frac(feature.indicator, evaluate=False)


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
