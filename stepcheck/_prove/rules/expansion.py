"""Asymptotic expansion of a normal form, as its variable approaches a point or infinity.

An expansion is a sum of scales e^rate · series, so that 1 − erf x cancels exactly and leaves its
exponentially small tail. Every leading coefficient that is divided by, or whose sign matters, is
shown to be what it is taken for; otherwise the expansion stops and names the open question.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from math import inf

import sympy
from sympy import Dummy, Expr, Integral, Rational, S, Sum, Symbol, bernoulli, factorial, pi, sqrt
from sympy.core.function import AppliedUndef

from stepcheck._model.binding import substitute
from stepcheck._prove.core.algebra import coefficients
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import (
    INFINITIES,
    Exp,
    Power,
    RGamma,
    Smooth,
    Stuck,
    Vanishing,
    depends,
    differentiated,
    outermost,
    relation,
)
from stepcheck._prove.rules import ranges
from stepcheck._prove.rules.derivatives import is_smooth
from stepcheck._prove.rules.powers import exponential, logarithm, power
from stepcheck._prove.rules.series import LOG_T, Series, TooCoarse

Scales = dict[Series, Series]  # rate -> series; a rate is exact, and is zero or unbounded
PLAIN = Series()

MAX_WRITTEN_POWER = 16
# What only tends to zero is taken for O(t^BARELY). Nothing but a logarithm could tell them apart.
BARELY = Fraction(1, 10**100)


def _plain(series: Series) -> Scales:
    return _add({}, {PLAIN: series})


def _add(first: Scales, second: Scales) -> Scales:
    total = dict(first)
    for rate, series in second.items():
        total[rate] = total[rate] + series if rate in total else series
    return {rate: series for rate, series in total.items() if series != PLAIN}


def _multiply(first: Scales, second: Scales) -> Scales:
    products = ({a + b: x * y} for a, x in first.items() for b, y in second.items())
    return reduce(_add, products, {})


@dataclass(frozen=True)
class Expander:
    scope: Scope
    variable: Symbol
    approach: Series  # the variable, in terms of t
    length: int  # how many terms of each Taylor series are kept
    has_vanishing: bool = False

    def expand(self, term: Expr) -> Scales:
        if not depends(term, self.variable):
            return _plain(Series.term(term))
        if term == self.variable:
            return _plain(self.approach)
        if isinstance(term, Vanishing) and term.args[0] == self.variable:
            return _plain(Series((), BARELY))
        if term.is_Add or term.is_Mul:
            return reduce(_add if term.is_Add else _multiply, map(self.expand, term.args))
        if term.is_Pow and term.exp.is_Rational:
            return self._power(self.expand(term.base), term.exp)
        if isinstance(term, Power):
            base, exponent = map(self.expand, term.args)
            return self._exp(_multiply(exponent, self._log(base)))
        if isinstance(term, Sum | Integral):
            return self._term_by_term(term)
        rules: dict[type, Callable[[Scales], Scales]] = {Exp: self._exp, sympy.log: self._log}
        if type(term) in rules:
            return rules[type(term)](self.expand(term.args[0]))
        if isinstance(term, sympy.sin | sympy.cos | sympy.atan | sympy.asin | sympy.erf | RGamma):
            return self._function(type(term), self.expand(term.args[0]))
        moving = [x for x in term.args if depends(x, self.variable)]
        if isinstance(term, AppliedUndef | Smooth) and len(moving) == 1:

            def applied(value: Expr) -> Expr:
                return term.func(*(value if x is moving[0] else x for x in term.args))

            return self._function(applied, self.expand(moving[0]))
        raise Stuck("the prover cannot expand {}", term)

    def dominant(self, scales: Scales) -> tuple[Series, Series]:
        """The one scale beside which the others are smaller than any power of t."""
        (rate, series), *others = scales.items() or [(PLAIN, PLAIN)]
        for other, its_series in others:
            gap = other + -rate
            if gap.valuation >= 0:
                raise Stuck("the prover cannot compare two symbolic powers")
            if self.sign(gap.terms[0][1]) > 0:
                rate, series = other, its_series
        if others and series.order == inf:
            series = series.truncated(series.terms[-1][0] + self.length)
        return rate, series

    def leading(self, series: Series) -> tuple[Fraction, Expr, Series]:
        """The v, c and h of c·t^v·(1 + h), with c ≠ 0 and h → 0."""
        for position, (exponent, coefficient) in enumerate(series.terms):
            if coefficient.has(LOG_T):
                raise Stuck("the prover cannot divide by a logarithm of the limit's variable")
            if self.scope.facts.zero(coefficient):
                continue
            if not self.scope.facts.nonzero(coefficient):
                self.scope.fork(relation(coefficient, "=="))
                raise Stuck("the limit depends on whether {} vanishes", coefficient)
            rest = Series(series.terms[position + 1 :], series.order)
            return exponent, coefficient, rest * Series.term(1 / coefficient, -exponent)
        if series.order == inf:
            raise Stuck("it divides by zero")
        raise TooCoarse

    def sign(self, coefficient: Expr) -> int:
        """The sign that a coefficient has for small t."""
        line = coefficients(coefficient, LOG_T, 1)
        if line is None:
            raise Stuck("the prover cannot tell the sign of {}", coefficient)
        top = line[0] if line[1] == 0 else -line[1]
        if (sign := self.scope.facts.sign(top)) is not None:
            return sign
        if self.scope.is_real(top):
            self.scope.fork(relation(top, ">" if self.scope.facts.nonzero(top) else "=="))
        raise Stuck("the limit depends on the sign of {}", top)

    def _series(self, scales: Scales) -> Series:
        """As a plain series, in which what is exponentially small is part of the remainder."""
        rate, series = self.dominant(scales)
        if rate == PLAIN:
            return series
        if rate.valuation < 0 and self.sign(rate.terms[0][1]) < 0:
            return Series((), Fraction(self.length))
        raise Stuck("the prover cannot expand a function of something exponentially large")

    def _power(self, scales: Scales, exponent: Rational) -> Scales:
        if exponent.is_Integer and 0 < exponent <= MAX_WRITTEN_POWER:
            return reduce(_multiply, [scales] * int(exponent))
        rate, series = self.dominant(scales)
        order, coefficient, rest = self.leading(series)
        if not exponent.is_Integer:
            self._require_positive(rate, coefficient)
        first = power(self.scope.unchecked, coefficient, exponent)
        scaled = Series.term(first, order * Fraction(exponent.p, exponent.q))
        binomial = rest.into(lambda n: sympy.binomial(exponent, n), self.length)
        return {rate * Series.term(exponent): scaled * binomial}

    def _log(self, scales: Scales) -> Scales:
        rate, series = self.dominant(scales)
        order, coefficient, rest = self.leading(series)
        self._require_positive(rate, coefficient)
        if order and self.has_vanishing:
            raise Stuck("a quoted limit does not say how fast it is reached")
        first = logarithm(self.scope.unchecked, coefficient) + Rational(order) * LOG_T
        tail = rest.into(lambda n: Rational(-((-1) ** n), n) if n else S.Zero, self.length)
        return _plain(rate + Series.term(first) + tail)

    def _require_positive(self, rate: Series, coefficient: Expr) -> None:
        real = all(self.scope.is_real(part) for _, part in rate.terms)
        if not real or self.sign(coefficient) < 0:
            raise Stuck("the limit is taken along a branch cut")

    def _exp(self, scales: Scales) -> Scales:
        series = self._series(scales)
        if series.order <= 0:
            raise TooCoarse
        line = coefficients(series.by_exponent.get(Fraction(0), S.Zero), LOG_T, 1)
        if line is None:
            raise Stuck("the prover cannot expand a power of a logarithm in an exponent")
        rate, shift = series.part(lambda exponent: exponent < 0), Fraction(0)
        if line[1].is_Rational:
            shift = Fraction(line[1].p, line[1].q)
        else:
            rate += Series.term(line[1] * LOG_T)
        small = series.part(lambda exponent: exponent > 0, series.order)
        first = Series.term(exponential(self.scope, line[0]), shift)
        return {rate: first * small.into(lambda n: 1 / factorial(n), self.length)}

    def _function(self, kind: Callable[[Expr], Expr], scales: Scales) -> Scales:
        series = self._series(scales)
        if series.order <= 0:
            raise TooCoarse
        if series.valuation < 0:
            return self._at_infinity(kind, series)
        centre, x = series.by_exponent.get(Fraction(0), S.Zero), Dummy()
        if centre.has(LOG_T) or not is_smooth(self.scope, kind(x), x, centre):
            raise Stuck("the prover cannot expand {}", kind(centre))

        def taylor(n: int) -> Expr:
            slope = substitute(differentiated(kind(x), x, n), {x: centre})
            return self.scope.checked.normal(slope) / factorial(n)

        return _plain(series.part(lambda e: e > 0, series.order).into(taylor, self.length))

    def _at_infinity(self, kind: Callable[[Expr], Expr], series: Series) -> Scales:
        order, coefficient, _ = self.leading(series)
        if order >= 0:
            raise Stuck("the limit depends on whether {} vanishes", series.terms[0][1])
        if not all(self.scope.is_real(part) for _, part in series.terms):
            raise Stuck("the prover expands at infinity only along the real line")
        sign = self.sign(coefficient)
        large = _plain(Series.term(sign) * series)
        small = self._power(large, S.NegativeOne)[PLAIN]

        def odd(coefficient_of: Callable[[int], Expr]) -> Scales:
            return _plain(small * (small * small).into(coefficient_of, self.length))

        def constant(value: Expr) -> Scales:
            return _plain(Series.term(value))

        if kind is sympy.atan:
            tail = odd(lambda n: -sign * Rational((-1) ** n, 2 * n + 1))
            return _add(constant(sign * pi / 2), tail)
        if kind is sympy.erf:
            tail = odd(lambda n: -sign * (-1) ** n * sympy.rf(S.Half, n) / sqrt(pi))
            gaussian = self._exp(_plain(-(series * series)))
            return _add(constant(S(sign)), _multiply(gaussian, tail))
        if kind is RGamma and sign > 0:
            # Stirling's series for −log Γ.
            main = _multiply(_plain(Series.term(S.Half) + -series), self._log(large))
            tail = odd(lambda n: -bernoulli(2 * n + 2) / ((2 * n + 2) * (2 * n + 1)))
            root = constant(-logarithm(self.scope, 2 * pi) / 2)
            return self._exp(reduce(_add, [main, large, root, tail]))
        raise Stuck("the prover cannot expand {} at infinity", kind(self.variable))

    def _term_by_term(self, term: Sum | Integral) -> Scales:
        *_, low, high = outermost(term)
        finite = isinstance(term, Sum) and low not in INFINITIES and high not in INFINITIES
        if not (finite or self.scope.work.may_exchange):
            hint = "name the exchange as an assumption, and pass exchange() in by="
            raise Stuck("the limit cannot be taken inside {}", term, hint)
        if depends(low, self.variable) or depends(high, self.variable):
            raise Stuck("the ends of {} move with the limit", term)
        parts = list(self._parts(term, low, high))
        # A factor that the normal form has taken out of the range leaves its inverse inside.
        rates = (inside.dominant(scales)[0] for inside, _, scales in parts if not finite)
        local = parts[0][1][0]
        rate = next((r for r in rates if not any(depends(c, local) for _, c in r.terms)), PLAIN)
        total = PLAIN
        for inside, limits, scales in parts:
            series = inside._series(_multiply(scales, {-rate: Series.term(S.One)}))
            normal = self.scope.checked.normal
            total += Series.of(
                [(e, normal(term.func(c, limits))) for e, c in series.terms], series.order
            )
        if not finite:
            self.scope.note("expand inside it, as assumed", term)
        return _add({}, {rate: total})

    def _parts(
        self, term: Sum | Integral, low: Expr, high: Expr
    ) -> Iterator[tuple["Expander", tuple[Symbol, Expr, Expr], Scales]]:
        """The body's expansion on each part of the range. An integral is cut where it changes."""
        body, bound, *_ = outermost(term)
        variable, scope = self.scope.between(
            "integer" if isinstance(term, Sum) else "real", low, high
        )
        inside, first = replace(self, scope=scope), len(scope.work.forks)
        try:
            scales = inside.expand(substitute(body, {bound: variable}))
        except Stuck:
            forks = scope.work.forks[first:] if isinstance(term, Integral) else ()
            if (point := ranges.cut(self.scope, forks, variable, low, high)) is None:
                raise
            yield from self._parts(term, low, point)
            yield from self._parts(term, point, high)
        else:
            yield inside, (variable, low, high), scales
