"""Named functions: each is written through a few basic ones, once it is known to be defined."""

from collections.abc import Callable

import sympy
from sympy import Add, Expr, I, Mul, S, pi

from stepcheck._model import inert
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import factors, leads_negative, tidy
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import Exp, RGamma, Stuck, relation
from stepcheck._prove.rules.powers import exponential, logarithm, power

MAX_WRITTEN_FACTORS = 32
MAX_FACTORIAL = 2_000


def function(scope: Scope, term: Expr) -> Expr:
    kind, arguments = type(term), list(map(scope.tidy, term.args))
    if kind in _MEANINGS:
        return scope.normal(_MEANINGS[kind](*arguments))
    if kind in _RULES and (result := _RULES[kind](scope, *arguments)) is not None:
        return result
    if scope.checking and kind not in _ENTIRE:
        raise Stuck("the prover cannot tell where {} is defined", term)
    plain = all(argument.is_Rational for argument in arguments)
    # SymPy knows special values, but gives a symbol the generic one, and guesses signs from floats.
    return term.func(*arguments) if plain else inert.held(term, arguments)


def _cases(*cases: tuple[Expr | int, object]) -> Expr:
    return inert.Piecewise(*cases)


def _extreme(symbol: str, first: Expr, *others: Expr) -> Expr:
    if not others:
        return first
    rest = _extreme(symbol, *others)
    return _cases((first, relation(first, symbol, rest)), (rest, True))


def _held(kind: type, *arguments: Expr) -> Expr:
    return kind(*arguments, evaluate=False)


def _over(above: Expr, below: Expr) -> Expr:
    """Uncancelled, so that `below` is shown not to be zero."""
    return _held(Mul, above, _held(sympy.Pow, below, S.NegativeOne))


# Identities that hold wherever either side is defined, and with the same domain on both sides.
_MEANINGS: dict[type, Callable[..., Expr]] = {
    sympy.sinh: lambda x: (Exp(x) - Exp(-x)) / 2,
    sympy.cosh: lambda x: (Exp(x) + Exp(-x)) / 2,
    sympy.tanh: lambda x: (Exp(2 * x) - 1) / (Exp(2 * x) + 1),
    sympy.coth: lambda x: (Exp(2 * x) + 1) / (Exp(2 * x) - 1),
    sympy.sech: lambda x: 2 * Exp(x) / (Exp(2 * x) + 1),
    sympy.csch: lambda x: 2 * Exp(x) / (Exp(2 * x) - 1),
    sympy.tan: lambda x: _held(sympy.sin, x) / _held(sympy.cos, x),
    sympy.cot: lambda x: _held(sympy.cos, x) / _held(sympy.sin, x),
    sympy.sec: lambda x: 1 / _held(sympy.cos, x),
    sympy.csc: lambda x: 1 / _held(sympy.sin, x),
    sympy.sinc: lambda x: _cases((1, relation(x, "==")), (_held(sympy.sin, x) / x, True)),
    sympy.acos: lambda x: pi / 2 - _held(sympy.asin, x),
    sympy.erfc: lambda x: 1 - _held(sympy.erf, x),
    sympy.erfi: lambda x: -I * _held(sympy.erf, I * x),
    sympy.factorial: lambda x: _held(sympy.gamma, x + 1),
    sympy.ceiling: lambda x: -_held(sympy.floor, -x),
    sympy.frac: lambda x: x - _held(sympy.floor, x),
    sympy.Mod: lambda a, b: _held(Mul, b, _held(sympy.frac, _over(a, b))),
    sympy.Heaviside: lambda x, middle: _cases(
        (0, relation(x, "<")), (middle, relation(x, "==")), (1, True)
    ),
    sympy.Max: lambda *terms: _extreme(">=", *terms),
    sympy.Min: lambda *terms: _extreme("<=", *terms),
}

_ENTIRE = (
    *(sympy.Si, sympy.Shi, sympy.airyai, sympy.airybi, sympy.fresnels, sympy.fresnelc),
    *(sympy.re, sympy.im, sympy.conjugate, sympy.Abs),
)


def _odd(kind: type, x: Expr) -> Expr:
    """SymPy's own choice of sign depends on how the argument happens to be written."""
    if x.is_Rational and kind is not sympy.erf and not (value := kind(x)).has(kind):
        return value
    return -_held(kind, tidy(-x)) if leads_negative(x) else _held(kind, x) if x else S.Zero


def _wave(scope: Scope, x: Expr, kind: type) -> Expr:
    if scope.exponential_form:
        forward, backward = exponential(scope, I * x), exponential(scope, -I * x)
        return (forward + backward) / 2 if kind is sympy.cos else (forward - backward) / (2 * I)
    sign = -1 if leads_negative(x) else 1
    x = tidy(sign * x)
    value = kind(x) if x.has(pi, sympy.asin, sympy.atan) or x is S.Zero else _held(kind, x)
    if not isinstance(value, kind):
        value = scope.unchecked.normal(value)
    return value if kind is sympy.cos else sign * value


def _arc_tangent(scope: Scope, x: Expr) -> Expr | None:
    return _odd(sympy.atan, x) if scope.is_real(x) else None


def _angle(scope: Scope, y: Expr, x: Expr) -> Expr | None:
    return _arc_tangent(scope, tidy(y / x)) if scope.facts.positive(x) else None


def _area_tangent(scope: Scope, x: Expr) -> Expr | None:
    if not (scope.is_real(x) and scope.facts.positive(1 - x**2)):
        return None
    return (logarithm(scope, 1 + x) - logarithm(scope, 1 - x)) / 2


def _area_sine(scope: Scope, x: Expr) -> Expr | None:
    return logarithm(scope, x + power(scope, 1 + x**2, S.Half)) if scope.is_real(x) else None


def _absolute(scope: Scope, x: Expr) -> Expr | None:
    """Only the factors that may change sign make the cases."""
    if not scope.is_real(x):
        return None
    constant, powers = factors(x)
    signs = [scope.facts.sign(base) if scope.is_real(base) else None for base, _ in powers]
    steady = Mul(
        *((sign * base) ** n for sign, (base, n) in zip(signs, powers, strict=True) if sign)
    )
    turning = tidy(x / steady) if constant and len(powers) > 1 else x
    return scope.normal(_cases((x, relation(turning, ">=")), (-x, True)))


def _sign(scope: Scope, x: Expr) -> Expr | None:
    if scope.is_real(x):
        return scope.normal(_cases((1, relation(x, ">")), (-1, relation(x, "<")), (0, True)))
    return None


def _floor(scope: Scope, x: Expr) -> Expr:
    if not scope.is_real(x):
        raise Stuck("{} is not known to be real", x, "declare its symbols real")
    if x.is_Rational:
        return sympy.floor(x)
    whole = Add(*filter(kinds.is_integer, Add.make_args(x)))
    rest = x - whole
    if scope.facts.nonnegative(rest) and scope.facts.positive(1 - rest):
        return whole
    return whole + (sympy.floor(rest) if rest.is_Rational else _held(sympy.floor, rest))


def reciprocal_gamma(scope: Scope, x: Expr) -> Expr:
    x = tidy(x)
    if kinds.is_integer(x) and scope.facts.nonnegative(-x):
        return S.Zero
    if x.is_Rational and x.q <= 2 and abs(x) <= MAX_FACTORIAL:
        return 1 / sympy.gamma(x)
    if kinds.is_integer(x) and not scope.facts.positive(x):
        scope.fork(relation(x, "<="), urgent=False)
    return RGamma(x)


def _gamma(scope: Scope, x: Expr) -> Expr:
    constant, rest = x.as_coeff_Add()
    if constant.is_Integer or not kinds.is_integer(rest):
        scope.require(relation(x, ">"), "to keep a factorial or Γ away from its poles")
    return power(scope.unchecked, reciprocal_gamma(scope, x), S.NegativeOne)


def _binomial(scope: Scope, n: Expr, k: Expr) -> Expr | None:
    if k.is_Integer and 0 <= k <= MAX_WRITTEN_FACTORS:
        return Mul(*(n - j for j in range(k))) / sympy.factorial(k)
    if scope.facts.positive(n + 1):
        below = reciprocal_gamma(scope, k + 1) * reciprocal_gamma(scope, n - k + 1)
        return _gamma(scope, tidy(n + 1)) * below
    return _held(sympy.binomial, n, k) if kinds.is_integer(k) else None


def _rising(scope: Scope, x: Expr, k: Expr) -> Expr | None:
    if k.is_Integer and 0 <= k <= MAX_WRITTEN_FACTORS:
        return Mul(*(x + j for j in range(k)))
    if scope.facts.positive(x) and scope.facts.positive(x + k):
        return _gamma(scope, tidy(x + k)) * reciprocal_gamma(scope, x)
    return None


def _beta(scope: Scope, a: Expr, b: Expr) -> Expr | None:
    if scope.facts.positive(a) and scope.facts.positive(b):
        return _gamma(scope, a) * _gamma(scope, b) * reciprocal_gamma(scope, a + b)
    return None


def _log_gamma(scope: Scope, x: Expr) -> Expr | None:
    return logarithm(scope, _gamma(scope, x)) if scope.facts.positive(x) else None


def _polygamma(scope: Scope, order: Expr, x: Expr) -> Expr | None:
    defined = order.is_Integer and order >= 0 and scope.facts.positive(x)
    return _held(sympy.polygamma, order, x) if defined else None


def _logarithm(scope: Scope, x: Expr, base: Expr | None = None) -> Expr:
    value = logarithm(scope, x)
    return value if base is None else value * power(scope, logarithm(scope, base), S.NegativeOne)


# Each returns None where its identity is not known to hold.
_RULES: dict[type, Callable[..., Expr | None]] = {
    sympy.exp: exponential,
    Exp: exponential,
    sympy.log: _logarithm,
    sympy.sin: lambda scope, x: _wave(scope, x, sympy.sin),
    sympy.cos: lambda scope, x: _wave(scope, x, sympy.cos),
    sympy.asin: lambda _, x: _odd(sympy.asin, x),
    sympy.erf: lambda _, x: _odd(sympy.erf, x),
    sympy.atan: _arc_tangent,
    sympy.atan2: _angle,
    sympy.atanh: _area_tangent,
    sympy.asinh: _area_sine,
    sympy.Abs: _absolute,
    sympy.sign: _sign,
    sympy.floor: _floor,
    sympy.re: lambda scope, x: x if scope.is_real(x) else None,
    sympy.im: lambda scope, x: S.Zero if scope.is_real(x) else None,
    sympy.conjugate: lambda scope, x: x if scope.is_real(x) else None,
    RGamma: reciprocal_gamma,
    sympy.gamma: _gamma,
    sympy.loggamma: _log_gamma,
    sympy.polygamma: _polygamma,
    sympy.binomial: _binomial,
    sympy.RisingFactorial: _rising,
    sympy.beta: _beta,
}
