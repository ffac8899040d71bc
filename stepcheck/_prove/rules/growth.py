"""Gaussian decay at infinity, which makes integrals converge and boundary terms vanish.

A function has the rates (a, b) if e^(ax² − O(x)) ≤ |f| ≤ e^(bx² + O(x)) far out.
"""

import sympy
from sympy import Add, Expr, S, Symbol

from stepcheck._prove.core.algebra import coefficients, separate
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import Exp, Power, depends

Rates = tuple[Expr | None, Expr | None]  # None where there is no such bound

_UNKNOWN: Rates = (None, None)
_BOUNDED_ABOVE: Rates = (None, S.Zero)
_MODERATE: Rates = (S.Zero, S.Zero)


def decays(scope: Scope, term: Expr, variable: Symbol, end: Expr) -> bool:
    """Whether the normal form `term` falls off like a Gaussian towards `end`, which is ±∞."""
    direction = 1 if end is S.Infinity else -1
    uppers = (_rates(scope, part, variable, direction)[1] for part, _ in separate(term, variable))
    return all(upper is not None and scope.facts.positive(-upper) for upper in uppers)


def _rates(scope: Scope, term: Expr, x: Symbol, direction: int) -> Rates:
    if not depends(term, x) or term.is_polynomial(x):
        # Were it the zero polynomial, the lower rate would be asked of an undefined expression.
        return _MODERATE
    if term.is_Mul:
        return _combined([(_rates(scope, f, x, direction), S.One) for f in term.args], scope)
    if term.is_Pow and term.exp.is_Rational:
        return _combined([(_rates(scope, term.base, x, direction), term.exp)], scope)
    if isinstance(term, Power) and not depends(term.args[1], x) and scope.is_real(term.args[1]):
        return _combined([(_rates(scope, term.args[0], x, direction), term.args[1])], scope)
    if isinstance(term, Exp):
        return _exponential(scope, term.args[0], x, direction)
    if term.is_Add:
        return _tail(scope, term, x, direction) or _added(scope, term, x, direction)
    if len(term.args) != 1 or not scope.is_real(term.args[0]):
        return _UNKNOWN
    if isinstance(term, sympy.log):
        return _UNKNOWN if None in _rates(scope, term.args[0], x, direction) else _BOUNDED_ABOVE
    bounded = isinstance(term, sympy.sin | sympy.cos | sympy.atan | sympy.erf)
    return _BOUNDED_ABOVE if bounded else _UNKNOWN


def _combined(powers: list[tuple[Rates, Expr]], scope: Scope) -> Rates:
    """The rates of a product of real powers."""
    lowers, uppers = [], []
    for (lower, upper), exponent in powers:
        if not scope.facts.nonnegative(exponent):
            if not (scope.facts.nonnegative(-exponent) or lower == upper):
                return _UNKNOWN
            lower, upper = upper, lower
        lowers.append(None if lower is None else exponent * lower)
        uppers.append(None if upper is None else exponent * upper)
    return None if None in lowers else Add(*lowers), None if None in uppers else Add(*uppers)


def _exponential(scope: Scope, exponent: Expr, x: Symbol, direction: int) -> Rates:
    powers: list[tuple[Rates, Expr]] = []
    for monomial, coefficient in separate(exponent, x):
        if monomial in (1, x):
            continue
        if not (scope.is_real(coefficient) and scope.is_real(monomial)):
            return _UNKNOWN
        if monomial == x**2:
            powers.append(((S.One, S.One), coefficient))
        elif isinstance(monomial, sympy.log):
            powers.append((_rates(scope, monomial.args[0], x, direction), coefficient))
        else:
            return _UNKNOWN
    return _combined(powers, scope)


def _tail(scope: Scope, term: Expr, x: Symbol, direction: int) -> Rates | None:
    """1 ± erf(ax + b) tends to 2 at one end, and to 0 like e^(−a²x²)/x at the other."""
    constant, rest = term.as_coeff_Add()
    times, function = rest.as_coeff_Mul()
    if not isinstance(function, sympy.erf) or abs(times) != abs(constant):
        return None
    line = coefficients(function.args[0], x, 1)
    if line is None or not all(map(scope.is_real, line)):
        return None
    sign, rate = scope.facts.sign(direction * times * constant * line[1]), -(line[1] ** 2)
    return _MODERATE if sign == 1 else (rate, rate if sign == -1 else S.Zero)


def _added(scope: Scope, term: Expr, x: Symbol, direction: int) -> Rates:
    rates = [_rates(scope, part, x, direction) for part in term.args]
    if not all(upper is not None and scope.facts.nonnegative(-upper) for _, upper in rates):
        return _UNKNOWN
    one_sign = any(all(scope.facts.positive(s * part) for part in term.args) for s in (1, -1))
    return _MODERATE if one_sign and any(lower == 0 for lower, _ in rates) else _BOUNDED_ABOVE
