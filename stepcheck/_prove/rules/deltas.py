"""δ under an integral, where its argument is linear or quadratic in the variable."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Derivative, DiracDelta, Expr, Mul, S, Symbol, sign, sqrt

from stepcheck._model import inert
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core.algebra import coefficients, factors, separate, tidy
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import INFINITIES, Stuck, depends, relation
from stepcheck._prove.rules.derivatives import is_smooth


def delta(scope: Scope, term: DiracDelta) -> Expr:
    """An atom, until the integral around it takes it."""
    argument = scope.tidy(term.args[0])
    scope.checked.require_real(argument)
    return DiracDelta(argument, *term.args[1:], evaluate=False)


def sifted(scope: Scope, integrand: Expr, x: Symbol, low: Expr, high: Expr) -> tuple[Expr, Expr]:
    """The integral of the terms that have a δ in `x`, and the other terms."""
    value = rest = S.Zero
    for monomial, coefficient in separate(integrand, x):
        if not monomial.has(DiracDelta):
            rest += coefficient * monomial
            continue
        peaks = [factor for factor in Mul.make_args(monomial) if factor.has(DiracDelta)]
        if len(peaks) > 1 or not isinstance(peaks[0], DiracDelta):
            raise Stuck("the prover integrates over one δ at a time, and meets {}", monomial)
        found = _peaks(scope.checked, monomial / peaks[0], peaks[0], x, (low, high))
        shown = Statement(inert.Integral(monomial, (x, low, high)), Relation.EQUAL, found)
        scope.note("take the values where δ has its peaks", shown, "the sifting property")
        value += coefficient * found
    return value, rest


def _peaks(
    scope: Scope, weight: Expr, peak: DiracDelta, x: Symbol, ends: tuple[Expr, Expr]
) -> Expr:
    """∫ f·δ⁽ᵏ⁾(g) dx is the sum over the roots of sgn(g′)·(−1/g′ · d/dx)ᵏ (f/g′)."""
    gap, order = peak.args[0], peak.args[1] if peak.args[1:] else 0
    slope, total = gap.diff(x), S.Zero
    body = weight / slope
    for _ in range(order):
        body = -Derivative(body, x) / slope
    for root in _roots(scope, gap, x):
        margins = [
            s * (root - end) for s, end in zip((1, -1), ends, strict=True) if end not in INFINITIES
        ]
        if any(scope.facts.positive(-margin) for margin in margins):
            continue
        for margin in margins:
            scope.fork(relation(tidy(margin), ">"))
            scope.require(relation(tidy(margin), ">"), "to keep the peak of δ off the ends")
        there = scope.tidy(scope.put(slope, {x: root}))
        scope.require(relation(there, "!="), "for a simple root of the argument of δ")
        if not is_smooth(replace(scope, smooth_data=True), weight, x, root):
            raise Stuck("{} is not known to be smooth at the peak of δ", weight)
        total += scope.normal(sign(there, evaluate=False)) * scope.at(body, {x: root})
    return total


def _roots(scope: Scope, gap: Expr, x: Symbol) -> Iterator[Expr]:
    for factor, power in factors(gap)[1]:
        terms = coefficients(factor, x, 2)
        if terms is None or (power != 1 and depends(factor, x)):
            raise Stuck("the prover cannot find the simple roots of {}", gap)
        c, b, a = terms
        scope.require_real(*terms)
        scope.require(relation(a or b or c, "!="), "for the argument of δ to have its roots")
        room = tidy(b**2 - 4 * a * c)
        if a == 0:
            yield from [tidy(-c / b)] if b != 0 else []
        elif not scope.facts.positive(-room):
            scope.fork(relation(room, ">"))
            scope.require(relation(room, ">"), "for the argument of δ to have simple roots")
            yield from (scope.tidy((s * sqrt(room) - b) / (2 * a)) for s in (1, -1))
