"""A rough test of a statement in floating point, at a few points.

One link may have thousands of readings and repairs, and the engine takes a hundred times as long
over each. This picks out those that are worth its time. It decides no verdict by itself.
"""

import re
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
import sympy
from scipy import special
from sympy import Basic, Expr, S, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.parse import notation, written
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.statement import Relation, Statement

Values = Any  # a complex number, or an array with one axis for each loop around the term
Bound = dict[Symbol, Values]

# Most formulas are meant for small positive values, so the points begin there.
_RANGES = [(0.15, 0.9)] * 10 + [(1.2, 3.0)] * 6 + [(0.1, 3.0)] * 16 + [(-3.0, 3.0)] * 32
_MOST_TRIED, _ENOUGH = 8, 3
_EXACT, _ROUGH = 1e-9, 2e-4  # relative tolerances, without and with calculus
_STEP = 2e-3  # of a difference quotient of the first order
_TERMS, _LONGEST_SUM, _DEEPEST = 140, 200, 2
_NODES = np.linspace(-3.2, 3.2, 129)
_FUNCTIONS: dict[type, Callable[..., Values]] = {
    **{getattr(sympy, n): getattr(np, n) for n in ("exp", "log", "sin", "cos", "tan", "sinh")},
    **{getattr(sympy, n): getattr(np, n) for n in ("cosh", "tanh")},
    **{getattr(sympy, f"a{n}"): getattr(np, f"arc{n}") for n in ("sin", "cos", "tan")},
    **{getattr(sympy, f"a{n}"): getattr(np, f"arc{n}") for n in ("sinh", "cosh", "tanh")},
    **{getattr(sympy, n): getattr(special, n) for n in ("erf", "erfc", "gamma")},
    sympy.cot: lambda x: 1 / np.tan(x),
    sympy.sec: lambda x: 1 / np.cos(x),
    sympy.csc: lambda x: 1 / np.sin(x),
    sympy.coth: lambda x: 1 / np.tanh(x),
    sympy.sech: lambda x: 1 / np.cosh(x),
    sympy.csch: lambda x: 1 / np.sinh(x),
    sympy.Abs: np.abs,
    sympy.re: np.real,
    sympy.im: np.imag,
    sympy.sign: lambda x: np.sign(np.real(x)),
    sympy.floor: lambda x: np.floor(np.real(x)),
    sympy.ceiling: lambda x: np.ceil(np.real(x)),
    sympy.Max: lambda *xs: np.max(np.real(np.broadcast_arrays(*xs)), axis=0),
    sympy.Min: lambda *xs: np.min(np.real(np.broadcast_arrays(*xs)), axis=0),
    sympy.factorial: lambda x: special.gamma(np.real(x) + 1),
    sympy.binomial: lambda n, k: special.binom(np.real(n), np.real(k)),
    sympy.zeta: lambda x: special.zeta(np.real(x)),
    sympy.polygamma: lambda _, x: special.digamma(x),
}
_ONE_TO_ONE = (sympy.Tuple, sympy.log)
_MAY_CANCEL_ALONE = re.compile(r"^I|^𝟏|prime|dot")  # a unit matrix, or a derivative
_COMPARISONS: dict[str, Callable[[Values, Values], Values]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.isclose,
    "!=": np.not_equal,
}


class _NoValue(Exception):
    pass


@lru_cache(maxsize=50_000)
def _draw(name: str, number: int) -> float:
    """Evenly spread over (0, 1), and the same on every run."""
    return float(np.random.default_rng([zlib.crc32(name.encode()), number]).random())


def lone_names(equation: Basic) -> frozenset[str]:
    """A name that stands only once cannot cancel, and most readings are dismissed by that."""
    once, often = _uses(equation)
    is_open = (once | often) & {notation.CONSTANT.name, notation.REST.name}
    return frozenset() if is_open else once


@lru_cache(maxsize=50_000)
def _uses(term: Basic) -> tuple[frozenset[str], frozenset[str]]:
    """The names that stand in it once, in plain arithmetic, and the others."""
    once: frozenset[str] = frozenset()
    if isinstance(term, Symbol):
        own = frozenset([term.name])
        return (once, own) if _MAY_CANCEL_ALONE.search(term.name) else (own, once)
    if (name := written.key_of(term)) and notation.role_of(term) is None:
        inner = written.mentioned(sympy.Tuple(*term.args[isinstance(term, sympy.Indexed) :]))
        return frozenset([name]) - inner, inner
    is_plain = term.is_Add or term.is_Mul or term.is_Pow or isinstance(term, _ONE_TO_ONE)
    is_plain |= isinstance(term, sympy.exp) and not _is_complex(term)
    if not is_plain or (S.Zero in term.args and not isinstance(term, sympy.Tuple)):
        return once, written.mentioned(term)
    if term.is_Pow and not written.free_names(term.base):
        return once, written.mentioned(term)  # as in (−1)²ⁿ
    often = once
    for own, others in map(_uses, term.args):
        often |= others | (own & once)
        once = (once | own) - often
    return once, often


class Screen:
    def __init__(self, integers: frozenset[str]) -> None:
        self._points = [_Point(number, integers) for number in range(len(_RANGES))]

    def holds(self, statement: Statement) -> bool | None:
        """None if it cannot tell."""
        with np.errstate(all="ignore"):
            seen: dict[bool, list[bool]] = {True: [], False: []}
            is_bound = statement.relation not in (Relation.EQUAL, Relation.CLOSE)
            try:
                for point in islice(self._within(statement), _MOST_TRIED):
                    if (found := point.test(statement)) is not None:
                        seen[found[1]].append(found[0])
                    if not all(seen[True]) or (len(seen[True]) == _ENOUGH and not is_bound):
                        break
            except _NoValue:
                return None
        # A point at which a side is not real may lie outside the domain that is meant.
        outcomes = seen[True] or seen[False]
        return all(outcomes) if outcomes else None

    def vanishes(self, statement: Statement) -> bool:
        """Whether it says no more than 0 = 0, or 0 + 0 = 0."""
        sides = (statement.lhs, statement.rhs)
        if statement.rhs.is_Order or isinstance(statement.lhs, sympy.Limit):
            return False
        if S.Zero in sides:
            sides = sympy.Add.make_args(statement.rhs if sides[0] is S.Zero else sides[0])
        if len(sides) < 2 or not self.holds(statement):
            return False
        with np.errstate(all="ignore"):
            points = islice(self._within(statement), _ENOUGH)
            return all(abs(p.value(side, {})) < _EXACT**2 for p in points for side in sides)

    def value(self, term: Expr, statement: Statement) -> complex | None:
        """At the first point of the statement's domain."""
        with np.errstate(all="ignore"):
            try:
                value = complex(next(self._within(statement)).value(term, {}))
            except (_NoValue, StopIteration):
                return None
        return value if np.isfinite(value) else None

    def _within(self, statement: Statement) -> Iterator["_Point"]:
        return (p for p in self._points if all(p.value(c, {}) for c in statement.given))


class _Point:
    def __init__(self, number: int, integers: frozenset[str]) -> None:
        self._number, self._integers = number, integers
        self._known: dict[Basic, Values] = {}

    def test(self, statement: Statement) -> tuple[bool, bool] | None:
        """Whether it holds here, and whether its sides are as real as they look."""
        lhs, rhs = statement.lhs, statement.rhs
        if rhs.is_Order or (isinstance(lhs, sympy.Limit) and rhs is S.Zero):
            return self._test_growth(statement)
        left, right = complex(self.value(lhs, {})), complex(self.value(rhs, {}))
        if not (np.isfinite(left) and np.isfinite(right)):
            return None
        terms = (*sympy.Add.make_args(lhs), *sympy.Add.make_args(rhs))
        scale = sum(abs(complex(self.value(term, {}))) for term in terms)
        rough = _has_calculus(lhs) or _has_calculus(rhs)
        slack = scale * (_ROUGH if rough else _EXACT)
        if S.Zero in (lhs, rhs):
            slack += _ROUGH**2 if rough else _EXACT * _ROUGH
        is_real = abs(left.imag) + abs(right.imag) <= slack or _is_complex(lhs) or _is_complex(rhs)
        if statement.tolerance is not None:
            slack = scale * _EXACT * _ROUGH + abs(complex(self.value(statement.tolerance, {})))
        if statement.relation in (Relation.EQUAL, Relation.CLOSE):
            return abs(left - right) <= slack, is_real
        lower = statement.relation in (Relation.LESS, Relation.AT_MOST)
        return ((left - right) if lower else (right - left)).real <= slack, is_real

    def _test_growth(self, statement: Statement) -> tuple[bool, bool] | None:
        """That the left side stays bounded, or tends to zero."""
        is_order = statement.rhs.is_Order
        parts = (statement.lhs, *statement.rhs.args[1]) if is_order else statement.lhs.args
        body, variable, target = parts[:3]
        far, near = (abs(self._near(body, variable, target, step)) for step in (0.02, 0.005))
        if not (np.isfinite(far) and np.isfinite(near)):
            return None
        return bool(near < max(far * (1.6 if is_order else 0.6), _ROUGH)), True

    def _near(self, body: Expr, variable: Symbol, target: Expr, step: float) -> Values:
        if target in (S.Infinity, S.NegativeInfinity):
            return self.value(body, {variable: np.complex128(sympy.sign(target) / step)})
        return self.value(body, {variable: self.value(target, {}) + step})

    def value(self, term: Basic, bound: Bound) -> Values:
        if bound and not written.free_names(term).isdisjoint([x.name for x in bound]):
            return self._computed(term, bound)
        if term not in self._known:
            self._known[term] = self._computed(term, {})
        return self._known[term]

    def _computed(self, term: Basic, bound: Bound) -> Values:
        if isinstance(term, Symbol):
            return bound[term] if term in bound else self._symbol(term.name)
        if term.is_Number or term.is_NumberSymbol or term is S.ImaginaryUnit:
            return np.complex128(complex(term))
        if isinstance(term, OPERATIONS):
            return self._operation(term, bound)
        if isinstance(term, sympy.Indexed):
            return self._unknown(term.base.name, [self.value(i, bound) for i in term.indices])
        if isinstance(term, sympy.Piecewise):
            conditions = [self.value(condition, bound) for _, condition in term.args]
            return np.select(conditions, [self.value(x, bound) for x, _ in term.args], np.nan)
        parts = [self.value(part, bound) for part in term.args]
        if term.is_Add:
            return sum(parts)
        if term.is_Mul:
            product = parts[0]
            for part in parts[1:]:
                product = product * part
            return product
        if term.is_Pow:
            return parts[0] ** parts[1]
        if isinstance(term, AppliedUndef):
            return self._unknown(term.name, parts)
        if term.is_Relational:
            return _COMPARISONS[term.rel_op](*map(np.real, parts))
        if term is S.true or isinstance(term, sympy.And):
            return np.logical_and.reduce(np.broadcast_arrays(True, *parts))
        if type(term) not in _FUNCTIONS:
            raise _NoValue
        return _FUNCTIONS[type(term)](*parts) + 0j

    def _symbol(self, name: str) -> Values:
        share, (low, high) = _draw(name, self._number), _RANGES[self._number]
        if name not in self._integers:
            return np.complex128(low + share * (high - low))
        first = 2 if low > 0 else -1
        return np.complex128(first + int(share * 5))

    def _unknown(self, name: str, places: list[Values]) -> Values:
        """A smooth function with values in the range of this point's symbols."""
        low, high = _RANGES[self._number]
        phase = 6 * _draw(name, self._number)
        for position, place in enumerate(places):
            rate = 0.6 + _draw(f"{name} {position}", self._number)
            phase = phase + rate * place + np.sin(0.7 * rate * place + phase)
        return low + (high - low) * (1 + np.sin(phase)) / 2

    def _operation(self, term: Basic, bound: Bound) -> Values:
        body = term.args[0]
        if isinstance(term, sympy.Subs):
            points = (self.value(point, bound) for point in term.point)
            return self.value(body, bound | dict(zip(term.variables, points, strict=True)))
        if isinstance(term, sympy.Derivative):
            counts = [(x, self._whole(order, bound)) for x, order in term.variable_count]
            return self._slope(body, [x for x, count in counts for _ in range(count)], bound, 0)
        if isinstance(term, sympy.Limit):
            return self._limit(term, bound)
        if not isinstance(term, sympy.Sum | sympy.Product | sympy.Integral):
            raise _NoValue
        variable, first, last = term.limits[0]
        if isinstance(term, sympy.Integral):
            return self._over(body, variable, *self._quadrature(first, last, bound), bound)
        if last is S.Infinity and isinstance(term, sympy.Sum):
            steps = _new_axis(np.arange(_TERMS), bound)
            halved = (steps < _TERMS / 2) * 1.0
            return self._over(body, variable, self.value(first, bound) + steps, 1.0, halved, bound)
        indices = range(self._whole(first, bound), self._whole(last, bound) + 1)
        if len(indices) > _LONGEST_SUM:
            raise _NoValue
        values = [self.value(body, bound | {variable: np.complex128(k)}) for k in indices]
        whole = np.sum if isinstance(term, sympy.Sum) else np.prod
        return whole(np.broadcast_arrays(*values), axis=0) + 0j

    def _whole(self, term: Expr, bound: Bound) -> int:
        value = self.value(term, bound)
        if np.ndim(value) or not abs(value) < _LONGEST_SUM**2 or value != round(value.real):
            raise _NoValue
        return round(float(value.real))

    def _slope(self, body: Expr, variables: list[Symbol], bound: Bound, order: int) -> Values:
        if order == len(variables):
            return self.value(body, bound)
        if len(variables) > 3:
            raise _NoValue
        variable = variables[order]
        centre, step = self.value(variable, bound), _STEP * len(variables)
        a, b, c, d = (
            self._slope(body, variables, bound | {variable: centre + k * step}, order + 1)
            for k in (-2, -1, 1, 2)
        )
        return (a - 8 * b + 8 * c - d) / (12 * step)

    def _limit(self, term: Basic, bound: Bound) -> Values:
        body, variable, target, side = term.args
        for step in (1e-6, 3e-3):
            if target in (S.Infinity, S.NegativeInfinity):
                places = [np.complex128(sympy.sign(target) / h) for h in (step, step / 2)]
            else:
                sign = -1 if str(side) == "-" else 1
                places = [self.value(target, bound) + sign * h for h in (step, step / 2)]
            far, near = (self.value(body, bound | {variable: place}) for place in places)
            if np.all(abs(far - near) < 1e-5 * (1 + abs(near))):
                return 2 * near - far
        return np.complex128(np.nan)

    def _quadrature(self, first: Expr, last: Expr, bound: Bound) -> tuple[Values, Values, Values]:
        """Double-exponential nodes, their weights, and the weights of every other one."""
        t = _new_axis(_NODES, bound)
        u, du = np.pi / 2 * np.sinh(t), np.pi / 2 * np.cosh(t) * (_NODES[1] - _NODES[0])
        low, high = self.value(first, bound), self.value(last, bound)
        endless = [end in (S.Infinity, S.NegativeInfinity) for end in (first, last)]
        if all(endless):
            turn = (np.sign(high.real) - np.sign(low.real)) / 2
            nodes, weights = np.sinh(u), turn * np.cosh(u) * du
        elif any(endless):
            start, far = (high, low) if endless[0] else (low, high)
            away = np.sign(far.real) * np.exp(u)
            nodes, weights = start + away, away * du * (-1 if endless[0] else 1)
        else:
            share = 1 / (1 + np.exp(-2 * u))
            nodes, weights = low + (high - low) * share, (high - low) * du / (2 * np.cosh(u) ** 2)
        coarse = _new_axis(2.0 * (np.arange(len(_NODES)) % 2), bound)
        return nodes + 0j, weights, coarse

    def _over(
        self,
        body: Expr,
        variable: Symbol,
        nodes: Values,
        weights: Values,
        part: Values,
        bound: Bound,
    ) -> Values:
        """The weighted sum, unless a `part` of the nodes gives another value."""
        terms = self.value(body, bound | {variable: nodes}) * weights + 0 * np.real(part)
        # Far out, a term overflows on its way to a negligible value.
        finite = np.isfinite(terms)
        terms = np.where(finite, terms, 0)
        whole, size = terms.sum(axis=0), abs(terms).sum(axis=0)
        settled = abs((terms * part).sum(axis=0) - whole) <= _ROUGH * size
        edge = abs(terms[-1]) <= _ROUGH * size
        return np.where(settled & edge & (finite.mean(axis=0) > 0.4), whole, np.nan)[()]


def _new_axis(values: Values, bound: Bound) -> Values:
    depth = max(map(np.ndim, bound.values()), default=0)
    if depth >= _DEEPEST:
        raise _NoValue
    return values.reshape(-1, *[1] * depth)


@lru_cache(maxsize=20_000)
def _has_calculus(term: Basic) -> bool:
    is_finite_sum = isinstance(term, sympy.Sum | sympy.Product) and not term.has(S.Infinity)
    own = isinstance(term, OPERATIONS) and not is_finite_sum and not isinstance(term, sympy.Subs)
    return own or any(map(_has_calculus, term.args))


@lru_cache(maxsize=20_000)
def _is_complex(term: Basic) -> bool:
    return term is S.ImaginaryUnit or any(map(_is_complex, term.args))
