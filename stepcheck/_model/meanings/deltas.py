"""δ has a meaning only under an integral. So has its Fourier form, ∫e^(ikx) dk = 2π·δ(x)."""

from dataclasses import replace

from sympy import (
    Abs,
    Add,
    Basic,
    Derivative,
    DiracDelta,
    Expr,
    Function,
    Heaviside,
    I,
    Integral,
    Limit,
    Max,
    Min,
    Mul,
    Pow,
    S,
    Sum,
    Symbol,
    Tuple,
    cos,
    exp,
    expand_mul,
    pi,
    preorder_traversal,
    sift,
    sign,
    sin,
)

from stepcheck._model import inert
from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import BINDERS
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.quantity import Quantity, reached
from stepcheck._model.statement import Relation, Statement

_WHOLE_LINE = (S.NegativeInfinity, S.Infinity)
_STEPS = (Heaviside, sign, Abs, Max, Min)
TEST_FUNCTION = Function("φ", real=True)


def with_deltas_integrated(statement: Statement) -> Statement:
    """An equation with a bare δ is claimed under ∫dx of any smooth function."""
    sides = statement.lhs, statement.rhs
    peaks = frozenset().union(*map(free_variables, Tuple(*sides).atoms(DiracDelta)))
    fixed = frozenset().union(*map(free_variables, statement.given))
    free = frozenset(filter(_is_any_real, free_variables(Tuple(*sides)) - fixed))
    sides = tuple(_fourier(_steps_differentiated(side, peaks), free) for side in sides)
    bare = [delta for side in sides for delta in _bare(side, frozenset())]
    if bare:
        shared = free.intersection(*map(free_variables, bare))
        if not shared or statement.relation is not Relation.EQUAL:
            raise Unsupported(
                f"{bare[0]} stands under no integral over its argument",
                "integrate both sides against a function, over a symbol that is declared real",
            )
        if any(_is_a_limit(part) for part in Tuple(*sides).atoms(Limit, Sum)):
            raise Unsupported(
                "a limit or a series is a δ only once it is taken outside an integral",
                "integrate against a function first, and take the limit of that",
            )
        x = max(shared, key=str)
        sides = tuple(inert.Integral(TEST_FUNCTION(x) * side, (x, *_WHOLE_LINE)) for side in sides)
    lhs, rhs = sides
    return replace(statement, lhs=lhs, rhs=rhs)


def _is_any_real(x: Symbol) -> bool:
    return bool(x.is_real and not x.is_integer and x.is_positive is x.is_negative)


def _is_a_limit(term: Basic) -> bool:
    return isinstance(term, Limit) or Tuple(*term.limits).has(*_WHOLE_LINE)


def with_deltas_shown(term: Basic, integrated: frozenset[Symbol] = frozenset()) -> Basic:
    """Those that integrals make of a step or a plane wave. Some may stand around `term`."""
    return _fourier(_steps_differentiated(term, integrated), integrated)


def _steps_differentiated(term: Basic, integrated: frozenset[Symbol]) -> Basic:
    """Under an integral, the derivative of a step is a δ."""
    if not (term.has(Derivative) and term.has(*_STEPS, Quantity)):
        return term
    if isinstance(term, Derivative) and not integrated.isdisjoint(free_variables(term)):
        if not term.expr.has(*BINDERS, Quantity) and term.doit().has(DiracDelta):
            return term.doit()
        if any(jump.has(*term.variables) for jump in _jumps(term)):
            raise Unsupported(
                "a step is differentiated under an integral, but inside a sum or a quantity",
                "write the derivative out with DiracDelta",
            )
    inner = integrated | set(term.variables) if isinstance(term, Integral) else integrated
    parts = [_steps_differentiated(part, inner) for part in term.args]
    return term if parts == list(term.args) else inert.verbatim(term, parts)


def _jumps(term: Basic) -> list[Basic]:
    """Its steps, and its quantities that have any."""
    hiding = (
        applied
        for applied in term.atoms(Quantity)
        if any(Tuple(*each.parts).has(Heaviside, sign) for each in reached([applied]).values())
    )
    return [*term.atoms(Heaviside, sign), *hiding]


def _bare(term: Basic, integrated: frozenset[Symbol]) -> list[Expr]:
    if isinstance(term, DiracDelta) and integrated.isdisjoint(free_variables(term)):
        return [term]
    inner = integrated | set(term.variables) if isinstance(term, Integral) else integrated
    return [delta for part in term.args for delta in _bare(part, inner)]


def _fourier(term: Basic, integrated: frozenset[Symbol]) -> Basic:
    if not term.has(I, cos, sin) or not term.has(Integral):
        return term
    if not isinstance(term, Integral):
        parts = [_fourier(part, integrated) for part in term.args]
        return term if parts == list(term.args) else inert.verbatim(term, parts)
    body = _fourier(term.function, integrated | set(term.variables))
    for position, (k, *ends) in enumerate(term.limits):
        outer = integrated | set(term.variables[position + 1 :])
        is_whole = tuple(ends) == _WHOLE_LINE and not k.is_Matrix
        delta = _as_deltas(body, k, outer) if is_whole and outer else None
        body = inert.Integral(body, (k, *ends)) if delta is None else delta
    return term if body == inert.Integral(*term.args) else body


def _as_deltas(body: Expr, k: Symbol, outer: frozenset[Symbol]) -> Expr | None:
    """Of a sum of plane waves, each times a power of k."""
    moving, scale = sift(Mul.make_args(body), lambda f: k in free_variables(f), binary=True)
    waves = Mul(*moving)
    if not all(_is_plain(part) for part in preorder_traversal(waves) if k in free_variables(part)):
        return None
    waves = waves.replace(lambda f: isinstance(f, cos | sin) and f.has(k), lambda f: f.rewrite(exp))
    deltas = [_as_delta(term, k, outer) for term in Add.make_args(expand_mul(waves))]
    return None if None in deltas else Mul(*scale, Add(*deltas))


def _is_plain(part: Basic) -> bool:
    return isinstance(part, Symbol | Add | Mul | Pow | exp | cos | sin)


def _as_delta(body: Expr, k: Symbol, outer: frozenset[Symbol]) -> Expr | None:
    """∫ kⁿ·e^(ikx) dk = 2π·(−i)ⁿ·δ⁽ⁿ⁾(x), for a real x over which a later integral runs."""
    scale, rest = body.as_independent(k, as_Add=False)
    waves = [factor for factor in Mul.make_args(rest) if isinstance(factor, exp)]
    others = Mul(*(factor for factor in Mul.make_args(rest) if factor not in waves))
    base, order = (k, S.Zero) if others == 1 else others.as_base_exp()
    phase = Add(*(wave.exp for wave in waves))
    x = (phase.diff(k) / I).expand()
    if not (base == k and order.is_Integer and order >= 0 and x.is_real) or x.has(k):
        return None
    if outer.isdisjoint(free_variables(x)):
        return None
    return scale * exp(phase.subs(k, 0)) * 2 * pi * (-I) ** order * DiracDelta(x, order)
