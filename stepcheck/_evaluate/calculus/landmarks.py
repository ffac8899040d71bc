"""The body of a sum, integral or limit as a function of its variable, and where it varies fast.

Quadrature and summation are blind between their nodes. So the formula is read first, for the
places where it has a kink, a pole or a peak, and for the phases with which it oscillates.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from flint import acb, arb, ctx, fmpq
from sympy import Basic, Symbol

from stepcheck._evaluate.calculus import roots
from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, weight
from stepcheck._evaluate.compile.features import (
    FeatureKind,
    constants,
    degree,
    features,
    inlined,
    is_analytic,
    is_costly,
)
from stepcheck._evaluate.numbers.exact import Value, narrow
from stepcheck._evaluate.numbers.failures import NoJet, NoValue, OutOfReach, TooCostly
from stepcheck._evaluate.numbers.jets import Jet, taylor, variable
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ball, magnitude, two_to
from stepcheck._model.binding import free_variables

MOST_STEPS = 400  # jumps of a floor, or half-periods, that are located one by one
GLANCE_WORK = 4_000
ORDINARY_BITS = 14  # every method looks well beyond a scale of this size
MOST_SCALE_BITS = 2_000


@dataclass(frozen=True)
class Mark:
    position: arb
    width: arb | None = None  # None where the function is not analytic


@dataclass(frozen=True)
class _Indicator:
    kind: FeatureKind
    degree: int | None
    code: Code
    cost: float


class Body:
    """Compiled once; `bind` makes it a function for one set of outer values."""

    def __init__(
        self,
        compiler: Compiler,
        symbol: Symbol,
        code: Code,
        cost: float,
        parts: Sequence[Basic],
        inner: frozenset[Symbol] = frozenset(),
        *,
        indirect: bool = False,
    ) -> None:
        self.slot = compiler.slot(symbol)
        self.code = code
        self.cost = cost + 1.5
        self._outer = [compiler.slot(s) for part in parts for s in free_variables(part) - {symbol}]
        self._source = compiler, symbol, parts, inner
        self._indirect = indirect

    @cached_property
    def constants(self) -> list[Code]:
        compiler, symbol, parts, inner = self._source
        outer = frozenset().union(*map(free_variables, parts)) - inner - {symbol}
        written = (inlined(part, compiler.definitions) for part in parts)
        found = {each: None for part in written for each in constants(part, outer)}
        return compiler.codes([each for each in found if not (each.is_Integer and abs(each) < 99)])

    @cached_property
    def indicators(self) -> list[_Indicator]:
        compiler, symbol, parts, inner = self._source
        found = (each for part in parts for each in features(part, compiler.definitions))
        return [
            _Indicator(
                each.kind,
                degree(indicator, symbol),
                compiler.code(indicator),
                3 + weight(indicator),
            )
            for each in dict.fromkeys(found)
            if symbol in (free := free_variables(indicator := each.indicator))
            and inner.isdisjoint(free)
            and not is_costly(indicator)
            and (self._indirect or not each.indirect)
        ]

    @cached_property
    def is_analytic(self) -> bool:
        compiler, _, parts, _ = self._source
        return all(is_analytic(inlined(part, compiler.definitions)) for part in parts)

    def bind(self, frame: Frame) -> "Bound":
        if any(type(frame.get(slot)) is Jet for slot in self._outer):
            raise NoJet
        return Bound(self, frame)


class Bound:
    def __init__(self, body: Body, frame: Frame) -> None:
        self._body = body
        self._frame = frame
        self._frames: dict[int, Frame] = {}  # what the body hoists depends on the precision

    def __call__(self, at: Value) -> Value:
        body = self._body
        frame = self._frames.get(ctx.prec)
        if frame is None:
            frame = self._frames[ctx.prec] = dict(self._frame)
        frame[body.slot] = at
        meter.spend(body.cost * meter.light)
        return body.code(frame)

    @cached_property
    def scale(self) -> int:
        """The bits of the most extreme constant: so far out the body may still change its law."""
        values = []
        for code in self._body.constants:
            meter.spend(3)
            value = glance(code, dict(self._frame))
            if value is not None and not value.is_exact() and value.contains_integer():
                with meter.at(MOST_SCALE_BITS + 64):  # rounding hides how near it is
                    value = glance(code, dict(self._frame))
            values.append(value)
        return scale_of(*values)

    @property
    def constant_bits(self) -> float:
        """The binary logarithm of the largest constant, or of the inverse of the smallest."""
        values = (glance(code, dict(self._frame)) for code in self._body.constants)
        return max(
            (abs(magnitude(v)) for v in values if v is not None and not v.contains(0)), default=0
        )

    @property
    def is_analytic(self) -> bool:
        """Whether it has no kinks but those of its powers, and so keeps one law."""
        return self._body.is_analytic

    def turns_late(self, place: roots.Line) -> bool:
        """Whether a kink lies at a place(u) with u too large for `marks` to find it."""
        for line, order in self.lines(FeatureKind.KINK):
            if not order:
                near, far = (glance(line, place(two_to(h) * 1.2345)) for h in (64, 1 << 64))
                if type(near) is arb and type(far) is arb and near * far < 0:
                    return True
        return False

    def only(self, matters: Callable[[roots.Line], bool]) -> "Bound":
        """The same function, with the landmarks of just some indicators."""
        body = copy(self._body)
        body.indicators = [g for g in self._body.indicators if matters(self._line(g))]
        return Bound(body, self._frame)

    def composed(self, outer: roots.Line) -> "Bound":
        """`outer` of this function, with the same landmarks."""
        body, code = copy(self._body), self._body.code
        body.code = lambda frame: outer(code(frame))
        return Bound(body, self._frame)

    def substituted(self, place: roots.Line, slope: roots.Line, *, keep_kinks: bool) -> "Bound":
        """The integrand in u, where x = place(u) and |dx/du| = slope(u)."""
        body, slot = copy(self._body), self._body.slot

        def moved(inner: Code) -> Code:
            def value(frame: Frame) -> Value:
                u = frame[slot]
                frame[slot] = place(u)
                try:
                    return inner(frame)
                finally:
                    frame[slot] = u

            return value

        in_u = moved(self._body.code)
        body.code = lambda frame: in_u(frame) * slope(frame[slot])
        body.indicators = [
            replace(indicator, degree=None, code=moved(indicator.code))
            for indicator in self._body.indicators
            if keep_kinks or indicator.kind is not FeatureKind.KINK or not indicator.degree
        ]
        return Bound(body, self._frame)

    def is_plain(self) -> bool:
        """Whether its kinks, if any, are the few roots of polynomials."""
        return all(
            g.degree for g in self._body.indicators if g.kind is FeatureKind.KINK
        ) and not self.lines(FeatureKind.STEP)

    def _line(self, indicator: _Indicator) -> roots.Line:
        def value(at: Value) -> Value:
            meter.spend(indicator.cost * meter.light)
            return indicator.code(self._frame | {self._body.slot: at})

        return value

    def lines(self, kind: FeatureKind) -> list[tuple[roots.Line, int | None]]:
        return [(self._line(g), g.degree) for g in self._body.indicators if g.kind is kind]

    def phases(self, at: Value) -> list[tuple[roots.Line, int | None]]:
        """The waves whose phase really moves: exp has one only at complex arguments."""
        found = []
        for line, order in self.lines(FeatureKind.WAVE):
            here = roots.attempt(line, at)
            if here is None or not here.real.is_zero():
                found.append((lambda x, line=line: _real_part(line(x)), order))
        return found  # type: ignore[return-value]

    def marks(
        self, low: arb | None, high: arb | None, *, between_terms: bool = False
    ) -> list[Mark]:
        """Between two ends, either of which may be infinite; polynomials give theirs anywhere.

        Between the terms of a series, only real sign changes matter.
        """
        found: list[Mark] = []
        with meter.scouting():
            for indicator in self._body.indicators:
                line = self._line(indicator)
                try:
                    if indicator.kind is FeatureKind.STEP and low is not None and high is not None:
                        found += _jumps(line, indicator.degree, low, high)
                    elif indicator.kind in (FeatureKind.KINK, FeatureKind.KNEE):
                        found += self._marks_of(line, indicator, (low, high), between_terms)
                except NoValue:
                    meter.spend(0)
        return found

    def _marks_of(
        self,
        line: roots.Line,
        indicator: _Indicator,
        ends: tuple[arb | None, arb | None],
        between_terms: bool,
    ) -> Iterator[Mark]:
        if indicator.degree and indicator.degree <= roots.HIGHEST_DEGREE:
            terms = roots.coefficients(line, indicator.degree)
            yield from (
                _polynomial_kinks(terms) if indicator.kind is FeatureKind.KINK else _knees(terms)
            )
            return
        grid, depth = self._grid(*ends)
        if indicator.kind is FeatureKind.KINK:
            yield from map(Mark, roots.search_roots(line, grid, depth, touching=not between_terms))
            return
        flat = between_terms and self.lines(FeatureKind.STEP)  # a staircase is stationary all over
        depth = depth if len(grid) == 2 and not between_terms else 2  # a longer grid is finer
        with meter.at(64):  # a knee need not be located exactly
            for finder in (line,) if flat else (line, roots.slope_of(line)):
                for root in roots.search_roots(finder, grid, depth, touching=False):
                    jet = line(variable(root, 2, roots.SOLVER_LEVEL))
                    yield Mark(root, _width(taylor(jet, 2, roots.SOLVER_LEVEL)))

    def _grid(self, low: arb | None, high: arb | None) -> tuple[list[arb], int]:
        if low is None or high is None:
            origin = next((end for end in (low, high) if end is not None), arb(0))
            below = roots.outward_grid(origin, -1) if low is None else []
            return below + (roots.outward_grid(origin, 1) if high is None else []), 3
        turns = 0.0
        for line, _ in self.phases((low + high) / 2 + (high - low) / 7):
            sweep = roots.attempt(lambda x, line=line: line(x) - line(low), high)  # type: ignore[misc]
            turns += 0 if sweep is None else min(float(abs(sweep)), MOST_STEPS)
        return [low.mid(), high.mid()], 4 + int(math.log2(1 + turns))


def scale_of(*values: Value) -> int:
    """In bits, how large they are or how near to an integer; 0 if that is nothing unusual."""
    bits = 0.0
    for value in values:
        if value is not None:
            bits = max(bits, magnitude(value))
            part = ball(value).real
            gap = ball(value) - (part + 0.5).mid().floor()
            bits = bits if gap.contains(0) else max(bits, -magnitude(gap))
    return int(min(bits, MOST_SCALE_BITS)) if bits > ORDINARY_BITS else 0


def _real_part(value: Value) -> Value:
    if type(value) is Jet:
        return value.each(_real_part)
    return value if type(value) is fmpq else ball(value).real


def _polynomial_kinks(terms: list[Value]) -> Iterator[Mark]:
    if any(type(term) is acb for term in terms):  # where it crosses a cut on an axis
        imaginary = [ball(term).imag for term in terms]
        while imaginary and imaginary[-1].contains(0):
            imaginary.pop()
        yield from (mark for mark in _polynomial_kinks(imaginary) if mark.width is None)
        if len(terms) > 3:
            return
    for root in roots.polynomial_roots(terms):
        root = narrow(ball(root))
        is_real = type(root) is arb or root.imag.contains(0)
        yield Mark(root.real, None if is_real else abs(root.imag).mid())


def _width(terms: Sequence[Value]) -> arb:
    """The distance over which a function with these Taylor terms changes by about 1."""
    sizes = [(k, ball(term).abs_upper()) for k, term in enumerate(terms) if k]
    return min(((1 / size).root(k).mid() for k, size in sizes if size > 0), default=arb(1))


def _knees(terms: list[Value]) -> Iterator[Mark]:
    terms = [_real_part(term) for term in terms]
    while terms and ball(terms[-1]).contains(0):
        terms.pop()
    slope = [term * k for k, term in enumerate(terms)][1:]
    for root in roots.polynomial_roots(terms) + roots.polynomial_roots(slope):
        centre = ball(root).real.mid()
        shifted = [ball(term) for term in terms]
        for start in range(len(shifted) - 1):
            for k in reversed(range(start, len(shifted) - 1)):
                shifted[k] += centre * shifted[k + 1]
        meter.spend(8 * len(terms))
        yield Mark(centre, _width(shifted))


def _jumps(line: roots.Line, order: int | None, low: arb, high: arb) -> list[Mark]:
    """Where an indicator passes an integer."""
    grid = [(low + (high - low) * fmpq(j, 16)).mid() for j in range(17)]
    values = [roots.attempt(line, x) for x in (grid[::16] if order == 1 else grid)]
    heights = [float(value.real) for value in values if value is not None]
    if not heights or not max(heights) - min(heights) < MOST_STEPS:
        raise OutOfReach("there are too many jumps")
    found = []
    terms = roots.coefficients(line, 1) if order == 1 else []
    for level in range(math.floor(min(heights)), math.ceil(max(heights)) + 1):
        if len(terms) == 2:
            found.append(Mark(ball((level - terms[0]) / terms[1]).real))
        else:
            shifted = lambda x, level=level: line(x) - level  # noqa: E731
            found += map(Mark, roots.search_roots(shifted, grid[::16], 5))
    return found


def glance(function: roots.Line, at: Value, allowance: float = GLANCE_WORK) -> Value:
    """A value far away, if it comes cheaply; otherwise None."""
    try:
        with meter.allowing(allowance), meter.scouting():
            return roots.attempt(function, at)
    except (TooCostly, RecursionError):
        meter.spend(0)
        return None
