"""Evaluate a formula on whole arrays, with a running estimate of each value's error.

This is only a short cut. Where an estimate is too large, or is NaN, the caller asks the evaluator.
Integrals go by Takahasi and Mori's double exponential rule, between the places where the
integrand may peak or bend. SciPy's `tanhsinh` has that rule, but carries no rounding errors.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import sympy
from scipy import special
from sympy import Basic, Expr, Symbol

from stepcheck._evaluate.compile.features import FeatureKind, degree, features
from stepcheck._model.nodes import Provided
from stepcheck._model.quantity import Definitions, Quantity

ROUNDING, UNDERFLOW = 2.0**-52, 1e-307
MAGNIFIER = 1024  # an error near the last place moves a float only when it is magnified
MOST_VALUES = 1 << 21  # in one array
REACH, COARSEST_STEP, FINEST_STEP = 4, 1 / 8, 1 / 256  # of the rule's own variable
CONVERGED, NEGLIGIBLE = 1e-12, 1e-15  # relative to the integral of the modulus
HIGHEST_DEGREE = 8
NEARLY_REAL = 1e-4  # a multiple root is found only to a few digits


class NotVectorised(Exception):
    """The formula has a part that only the evaluator knows."""


class TooMany(Exception):
    """Fewer points at a time may fit."""


class Estimate(NamedTuple):
    value: Any
    error: Any = 0.0  # None where it is not followed


Scope = dict[Basic, Estimate]
_NONE = Estimate(np.nan)

_INVERTIBLE = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_ROUNDED: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "log", *_INVERTIBLE)},
    **{f"a{name}": getattr(np, f"arc{name}") for name in _INVERTIBLE},
    "erf": special.erf,
    "erfc": special.erfc,
    "gamma": special.gamma,
    "factorial": lambda x: special.gamma(x + 1),
    "loggamma": lambda x: np.where(x > 0, special.gammaln(x), np.nan),
    "Pow": lambda x, y: x**y,
}
_EXACT: dict[str, Callable[..., Any]] = {
    "Abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "ceiling": np.ceil,
    "Heaviside": np.heaviside,
    "Not": lambda x: 1 - x,
    # A truth value is 0 or 1, so that it can be NaN too.
    "StrictLessThan": lambda x, y: np.heaviside(y - x, 0),
    "LessThan": lambda x, y: np.heaviside(y - x, 1),
    "StrictGreaterThan": lambda x, y: np.heaviside(x - y, 0),
    "GreaterThan": lambda x, y: np.heaviside(x - y, 1),
}
_EXTREMA = {"Max": np.maximum, "Min": np.minimum, "Or": np.maximum, "And": np.minimum}
_SIGNS = {"positive": np.greater, "negative": np.less, "nonzero": np.not_equal}
_SIGNS |= {"nonnegative": np.greater_equal, "nonpositive": np.less_equal}
_CASES = (sympy.Piecewise, sympy.Heaviside, sympy.Max, sympy.Min, sympy.sign, sympy.Abs)


class Vectorised:
    def __init__(self, formula: Expr, definitions: Definitions) -> None:
        """Both have been admitted."""
        self._formula, self._definitions = formula, definitions
        self._landmarks = cache(self._polynomials)
        self._entered: list[type] = []

    def __call__(self, columns: dict[Basic, Any]) -> Estimate:
        self._entered = []
        with np.errstate(all="ignore"):
            return self._of(self._formula, {v: Estimate(x) for v, x in columns.items()})

    def _of(self, term: Basic, scope: Scope) -> Estimate:
        name = type(term).__name__
        if term.is_Symbol:
            return scope[term]
        if term.is_Rational or term.is_NumberSymbol or term in (sympy.true, sympy.false):
            return _constant(term)
        if isinstance(term, Quantity):
            return self._quantity(term, scope)
        if isinstance(term, sympy.Integral | sympy.Sum | sympy.Product):
            return self._loop(term, len(term.limits), scope)
        if isinstance(term, sympy.Piecewise | Provided):
            cases = [term.args] if isinstance(term, Provided) else [c.args for c in term.args]
            result = _NONE
            for value, condition in reversed(cases):
                result = _chosen(self._of(condition, scope), self._of(value, scope), result)
            return result
        known = name in ("Add", "Mul", *_ROUNDED, *_EXACT, *_EXTREMA)
        if not known or not type(term).__module__.startswith("sympy."):
            raise NotVectorised
        parts = [self._of(part, scope) for part in term.args]
        if term.is_Add or term.is_Mul:
            return reduce(_plus if term.is_Add else _times, parts)
        if name in _EXTREMA:
            return reduce(lambda *pair: _applied(_EXTREMA[name], pair), parts)
        if name == "log" and len(parts) > 1:
            raise NotVectorised
        return _applied(_EXACT[name], parts) if name in _EXACT else _rounded(_ROUNDED[name], parts)

    def _quantity(self, term: Quantity, scope: Scope) -> Estimate:
        definition = self._definitions[type(term)]
        arguments = [self._of(part, scope) for part in term.args]
        if definition.body is None or type(term) in self._entered:
            raise NotVectorised
        own = dict(zip(definition.parameters, arguments, strict=True))
        self._entered.append(type(term))
        result = self._of(definition.body, own)
        for condition in definition.given:
            result = _chosen(self._of(condition, own), result, _NONE)
        self._entered.pop()
        for parameter, argument in own.items():
            result = _chosen(Estimate(is_allowed(parameter, argument.value)), result, _NONE)
        return result

    def _loop(self, term: Any, depth: int, scope: Scope) -> Estimate:
        """The innermost `depth` ranges of a sum, a product or an integral."""
        if not depth:
            return self._of(term.function, scope)
        variable, *ends = term.limits[depth - 1]
        shape = np.broadcast_shapes(*(np.shape(each.value) for each in scope.values()))

        def body(values: Estimate) -> Estimate:
            """The variable runs along a new first axis."""
            full = (len(values.value), *shape)
            if math.prod(full) > MOST_VALUES:
                raise TooMany
            value, error = self._loop(term, depth - 1, scope | {variable: values})
            return Estimate(np.broadcast_to(value, full), error)

        if len(ends) != 2:
            raise NotVectorised
        if isinstance(term, sympy.Integral) and depth == 1:
            return self._integral(term.function, variable, ends, scope, body, shape)
        if isinstance(term, sympy.Integral):
            inner = term.func(term.function, *term.limits[: depth - 1])
            return self._integral(inner, variable, ends, scope, body, shape)
        low, high = (self._of(end, scope).value for end in ends)
        return _accumulated(isinstance(term, sympy.Sum), low, high, body, len(shape))

    def _integral(
        self,
        integrand: Expr,
        variable: Symbol,
        ends: Sequence[Expr],
        scope: Scope,
        body: Callable[[Estimate], Estimate],
        shape: tuple[int, ...],
    ) -> Estimate:
        start, stop = (
            Estimate(float(end)) if end in (sympy.oo, -sympy.oo) else self._of(end, scope)
            for end in ends
        )
        low, high = np.minimum(start.value, stop.value), np.maximum(start.value, stop.value)
        marks, has_pole, is_steep = [], False, False
        for kind, coefficients in self._landmarks(integrand, variable):
            is_steep |= kind is FeatureKind.KNEE and len(coefficients) > 3
            for root in _roots([self._of(c, scope).value for c in coefficients]):
                marks.append(np.clip(root.real, low, high))
                if kind is FeatureKind.POLE:  # it counts even where its weight is negligible
                    is_real = np.abs(root.imag) <= NEARLY_REAL * np.abs(root.real)
                    has_pole = has_pole | (is_real & (low < root.real) & (root.real < high))
        whole_line = [0.0] * all(end.is_infinite for end in ends)
        cuts = [np.broadcast_to(c, shape) for c in (low, *(marks or whole_line), high)]
        pieces = [pair for pair in pairwise(np.sort(cuts, axis=0)) if np.any(pair[0] != pair[1])]
        value, error, tallest = _quadrature(pieces, body, may_overflow=not is_steep)
        error = np.where(has_pole, np.inf, error)
        moved = sum(0.0 if end.error is None else end.error for end in (start, stop))
        return Estimate(np.sign(stop.value - start.value) * value, error + moved * tallest)

    def _polynomials(
        self, integrand: Expr, variable: Symbol
    ) -> list[tuple[FeatureKind | None, tuple[Expr, ...]]]:
        """Coefficients. The integrand may peak or bend at the real parts of the roots."""
        found: list[tuple[FeatureKind | None, Any]] = []
        for feature in features(integrand, self._definitions):
            order = degree(feature.indicator, variable)
            if order == 0 or feature.kind is FeatureKind.WAVE:
                continue
            if order is None or order > HIGHEST_DEGREE or feature.kind is FeatureKind.STEP:
                # A root or a pole shows from afar, by slow convergence. A narrow peak does not.
                is_seen = feature.kind in (FeatureKind.KINK, FeatureKind.POLE)
                if is_seen and not integrand.has(Quantity, *_CASES):
                    continue
                raise NotVectorised
            polynomial = sympy.Poly(feature.indicator, variable, domain="EX")
            found += [(feature.kind, polynomial), (None, polynomial.diff())]
        return [(kind, tuple(p.all_coeffs())) for kind, p in dict.fromkeys(found) if p.degree() > 0]


def is_allowed(symbol: Basic, values: Any) -> Any:
    """Whether real values have the sign that `symbol` declares, and are integers if it is one."""
    tests = [test(values, 0) for sign, test in _SIGNS.items() if getattr(symbol, f"is_{sign}")]
    if symbol.is_integer:
        tests.append(values == np.floor(values))
    return reduce(np.logical_and, tests, True)


def _constant(term: Basic) -> Estimate:
    value = np.float64(bool(term) if term.is_Boolean else term)
    is_exact = term.is_Boolean or (term.is_Rational and (term.p, term.q) == _ratio(value))
    return Estimate(value, 0.0 if is_exact else ROUNDING * abs(value) + UNDERFLOW)


def _ratio(value: float) -> tuple[int, int] | None:
    return value.as_integer_ratio() if math.isfinite(value) else None


def _plus(a: Estimate, b: Estimate) -> Estimate:
    value = a.value + b.value
    if a.error is None or b.error is None:
        return Estimate(value, None)
    return Estimate(value, a.error + b.error + ROUNDING * np.abs(value))


def _times(a: Estimate, b: Estimate) -> Estimate:
    value = a.value * b.value
    if a.error is None or b.error is None:
        return Estimate(value, None)
    carried = a.error * (np.abs(b.value) + b.error) + b.error * np.abs(a.value)
    return Estimate(value, carried + ROUNDING * np.abs(value) + UNDERFLOW)


def _applied(function: Callable[..., Any], parts: Sequence[Estimate]) -> Estimate:
    values = [part.value for part in parts]
    value, error = function(*values), 0.0
    if any(part.error is None for part in parts):
        return Estimate(value, None)
    for j, part in enumerate(parts):
        for step in (MAGNIFIER, -MAGNIFIER) if np.any(part.error) else ():
            moved = function(*values[:j], part.value + step * part.error, *values[j + 1 :])
            error = error + np.abs(moved - value) / MAGNIFIER
    return Estimate(value, error)


def _rounded(function: Callable[..., Any], parts: Sequence[Estimate]) -> Estimate:
    value, error = _applied(function, parts)
    return Estimate(value, None if error is None else error + 2 * ROUNDING * abs(value) + UNDERFLOW)


def _chosen(condition: Estimate, then: Estimate, otherwise: Estimate) -> Estimate:
    holds = condition.value == 1
    value = np.where(holds, then.value, np.where(condition.value == 0, otherwise.value, np.nan))
    if condition.error is None or then.error is None or otherwise.error is None:
        return Estimate(value, None)
    error = np.where(holds, then.error, otherwise.error)
    return Estimate(value, np.where(condition.error == 0, error, np.inf))


def _accumulated(
    is_sum: bool, low: Any, high: Any, body: Callable[[Estimate], Estimate], depth: int
) -> Estimate:
    counts = high - low + 1
    valid = (counts >= 0) & (low == np.floor(low)) & (high == np.floor(high))
    longest = np.max(np.where(valid, counts, 0), initial=1)
    if longest > MOST_VALUES:
        raise TooMany
    steps = np.arange(longest).reshape((-1,) + (1,) * depth)
    value, error = body(Estimate(low + steps))
    value = np.where(steps < counts, value, float(not is_sum))
    total = np.where(valid, (np.sum if is_sum else np.prod)(value, axis=0), np.nan)
    if error is None:
        return Estimate(total, None)
    error = np.where(steps < counts, error, 0)
    if is_sum:
        return Estimate(total, np.sum(error + ROUNDING * np.abs(value.cumsum(axis=0)), axis=0))
    least = np.min(np.abs(value.cumprod(axis=0)), axis=0)
    relative = np.sum(error / np.abs(value) + ROUNDING, axis=0) + UNDERFLOW / least
    return Estimate(total, relative * np.abs(total))


def _roots(coefficients: list[Any]) -> Iterator[Any]:
    """Of a polynomial. Where it degenerates they are NaN, and so is the integral."""
    first, *rest = np.broadcast_arrays(*coefficients)
    row = -np.stack(rest, axis=-1) / first[..., None]
    companion = np.zeros((*row.shape, len(rest))) + np.eye(len(rest), k=-1)
    companion[..., 0, :] = np.where(np.isfinite(row), row, 0)
    roots = row if len(rest) == 1 else np.linalg.eigvals(companion)
    yield from np.moveaxis(np.where(np.isfinite(row).all(-1, keepdims=True), roots, np.nan), -1, 0)


def _nodes(low: Any, high: Any, t: Any) -> tuple[Any, Any]:
    """The places and weights that the rule gives to `t`."""
    t = t.reshape((-1,) + (1,) * np.ndim(low))
    stretched, slope = np.exp(np.pi / 2 * np.sinh(t)), np.pi / 2 * np.cosh(t)
    if np.all(np.isinf(high)) or np.all(np.isinf(low)):
        places = low + stretched if np.all(np.isinf(high)) else high - stretched
        return places, stretched * slope
    share = 1 / (1 + np.maximum(stretched, 1 / stretched) ** 2)  # of the way from the nearer end
    places = np.where(t < 0, low, high) + (high - low) * (np.where(t < 0, 1, -1) * share)
    return places, (high - low) * (2 * slope * share * (1 - share))


def _quadrature(
    pieces: list[tuple[Any, Any]], body: Callable[[Estimate], Estimate], may_overflow: bool
) -> tuple[Any, Any, Any]:
    """The integral, its error, and the greatest height of the integrand."""
    grid = np.arange(-REACH, REACH + COARSEST_STEP / 2, COARSEST_STEP)
    sums: list[Any] = []
    mass = error = tallest = np.zeros(())
    for low, high in pieces:
        places, weights = _nodes(low, high, grid)
        heights, errors = body(Estimate(places, ROUNDING * np.abs(places)))
        terms = heights * weights
        good = np.isfinite(terms)
        sizes = np.where(good, np.abs(terms), 0)
        # An integrand may overflow once it has died away, so what borders on a gap must be small.
        around = np.pad(good, [(1, 1)] + [(0, 0)] * np.ndim(low))
        beside_gap = np.sum(sizes, axis=0, where=~(around[:-2] & around[2:]))
        is_sound = np.any(good, axis=0) if may_overflow else np.all(good, axis=0)
        is_sound &= (sizes[0] <= sizes[1]) & (
            sizes[-1] <= sizes[-2]
        )  # or else a faint tail diverges
        error = error + np.where(is_sound, beside_gap, np.inf)
        counts = sizes > NEGLIGIBLE * np.max(sizes, axis=0)
        noise = 0.0 if errors is None else np.where(counts | np.isfinite(errors), errors, 0)
        error = error + COARSEST_STEP * np.sum(np.where(good, noise * weights, 0), axis=0)
        sums.append(COARSEST_STEP * np.sum(terms, axis=0, where=good))
        mass = mass + COARSEST_STEP * np.sum(sizes, axis=0)
        tallest = np.maximum(tallest, np.max(np.abs(heights), axis=0, where=good, initial=0))
    total = 0.0
    for (low, high), value in zip(pieces, sums, strict=True):
        step, change = COARSEST_STEP, np.inf
        while step > FINEST_STEP and np.any(change > CONVERGED * mass):
            places, weights = _nodes(low, high, np.arange(-REACH + step / 2, REACH, step))
            terms = body(Estimate(places, None)).value * weights
            step /= 2
            finer = value / 2 + step * np.sum(terms, axis=0, where=np.isfinite(terms))
            value, change = finer, np.abs(finer - value)
        total, error = total + value, error + change
    # Where nothing at all was seen, a peak may have been missed.
    return total, np.where(mass > 0, error + 8 * ROUNDING * mass, np.inf), tallest
