"""One variable by itself: the values that it may take, and the ones worth trying."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from random import Random

import sympy
from flint import arb, fmpq
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.compile.features import FeatureKind, features, is_costly
from stepcheck._evaluate.numbers.assumptions import allows
from stepcheck._evaluate.numbers.exact import PI, I, Number, Value, fraction, key_of, rational
from stepcheck._evaluate.numbers.failures import NoValue, Outside, printed
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import HALF, ONE, ZERO, magnitude, midpoint
from stepcheck._evaluate.sampling.domain import Domain, Probe
from stepcheck._model.binding import free_variables

DENOMINATORS = (7, 11, 13, 17, 19, 23, 29, 31)  # so that ordinary values rarely coincide
_WHOLE_SETS = (sympy.S.Integers, sympy.S.Naturals, sympy.S.Naturals0)
CIRCLE = (I * 4 + 3) * fmpq(1, 5)
_COMPLEX_EDGES = (I, I * -2, fmpq(-7, 3), -I, I * 2, I * HALF, CIRCLE, fmpq(7, 3), -HALF)
_COMPLEX_EXTRAS = (
    *(I + 1, I - 1, -I - 1, 1 - I, I * -HALF, I * PI, -I * PI, I * PI * 2, -CIRCLE),
    *(I * fmpq(sign * 47, 7) + fmpq(x, 11) for sign in (1, -1) for x in (5, -61, 80)),
)
_FAR_COUNTS = (509, 2_003, 10**6 + 3, 10**100 + 267)


def is_real(value: Value) -> bool:
    return type(value) is fmpq or type(value.ball()) is arb


def distinct(values: Iterable[Value]) -> list[Value]:
    return list({key_of(value): value for value in values}.values())


def ascending(values: Iterable[Value]) -> list[Value]:
    with meter.at(600):
        return sorted(filter(is_real, distinct(values)), key=midpoint)


def between(low: Value, high: Value, share: fmpq) -> fmpq:
    """A short fraction about `share` of the way from one to the other."""
    with meter.at(600):
        start, width = midpoint(low), midpoint(high - low)
    value = start + width * share
    if value.height_bits() < 16 or width == 0:
        return value
    scale = max(1, int(1 / (abs(width) * min(share, 1 - share))))
    return rational(Fraction.limit_denominator(fraction(value), 100 * scale))


def around(marks: Sequence[Value], whole: bool, dice: Random) -> list[Value]:
    """An ordinary value in each stretch into which ascending marks divide the line."""
    marks = marks or [ZERO]
    denominator = dice.choice(DENOMINATORS)
    share = fmpq(dice.randrange(1, denominator), denominator)
    step = fmpq(dice.randrange(2, 7)) if whole else share * 2 + fmpq(dice.randrange(1, 4), 5)
    ends = [midpoint(marks[0]).floor(), midpoint(marks[-1]).ceil()]
    beyond = [end + s * step * (1 + abs(end) // 50) for end, s in zip(ends, (-1, 1), strict=True)]
    inner = [between(low, high, share) for low, high in pairwise(marks)]
    if whole:  # stay near the end that is nearer to zero: small integers are cheap
        for j, (low, high) in enumerate(pairwise(map(midpoint, marks))):
            if high - low > 8:
                inner[j] = low + step if abs(low) <= abs(high) else high - step
        inner = [fmpq((value + HALF).floor()) for value in inner]
    return [beyond[1], *reversed(inner), beyond[0]]


class Axis:
    def __init__(self, domain: Domain, position: int) -> None:
        self._domain = domain
        self.position = position
        self.symbol = symbol = domain.variables[position]
        self._allowed = allows(symbol)
        self.own = [
            h
            for h in domain.hypotheses
            if free_variables(h) == {symbol}
            and not (is_costly(h) or h.has(sympy.Indexed, AppliedUndef, sympy.MatrixSymbol))
        ]
        self._blank = Probe((ONE,) * len(domain.variables))
        self._known: dict[str, bool] = {}
        self.whole = bool(symbol.is_integer) or any(
            isinstance(h, sympy.Contains) and h.args[0] == symbol and h.args[1] in _WHOLE_SETS
            for h in self.own
        )
        ordered = any(
            symbol in h.args and not isinstance(h, sympy.Eq | sympy.Ne)
            for h in domain.hypotheses
            if h.is_Relational
        )
        self.real = bool(self.whole or symbol.is_extended_real or ordered)
        self.edges = distinct(
            zero
            for h in self.own
            for feature in features(h, domain.definitions)
            if feature.kind is FeatureKind.KINK
            for zero in domain.zeros(feature.indicator, self._blank, position)
        )
        self.marks = ascending([*self.edges, ZERO])
        self.counts = self.whole and _is_counter(domain, symbol)

    def admits(self, value: Value) -> bool:
        key = key_of(value)
        if key not in self._known:
            meter.spend(4 + 6 * len(self.own))
            try:
                frame = dict(enumerate(self._blank.put(self.position, value).values))
                self._known[key] = self._allowed(value) and all(
                    self._domain.meets(hypothesis, frame) for hypothesis in self.own
                )
            except NoValue as failure:
                self._domain.note(failure)
                meter.spend(0)
                self._known[key] = False
        return self._known[key]

    def obstacle(self) -> NoValue:
        conditions = " and ".join(map(printed, self.own))
        return Outside(
            f"no value of {self.symbol} was found that fits its declaration"
            + f" and {conditions}" * bool(conditions),
            "check those against one another, or name a value with at=",
        )

    def _keep(self, values: Iterable[Value]) -> list[Value]:
        return [value for value in distinct(values) if self.admits(value)]

    def ordinary(self, dice: Random, turn: int) -> Value:
        """The first turn prefers positive values; later ones visit every stretch."""
        for _ in range(8):
            meter.spend(12)
            values = around(self.marks, self.whole, dice)
            if not self.real and turn % 4 != 3:
                heights = [*around([ZERO], False, dice), *values]
                shrink = fmpq(1, 1 + dice.randrange(3))
                values = [(x + I * dice.choice(heights)) * shrink for x in values] + values[:1]
                if self.symbol.is_imaginary:
                    values = [I * y for y in heights]
            start = dice.randrange(len(values)) if turn else 0
            for value in values[start:] + values[:start]:
                if self.admits(value):
                    return value
        fallback = self._keep([*self.edges, *map(fmpq, range(12)), *self.nearly(self.marks), PI])
        return dice.choice(fallback) if fallback else None

    def nearly(self, marks: Sequence[Value], closeness: int = 1000) -> list[Value]:
        """Just to either side of each mark."""
        marks = ascending(marks)
        if self.whole:
            floors = [fmpq(midpoint(mark).floor()) for mark in marks]
            return self._keep(floor + step for floor in floors for step in (0, 1, -1))
        every = ascending([*marks, *self.marks])
        every = [every[0] - 1, *every, every[-1] + 1]
        keys = set(map(key_of, marks))
        return self._keep(
            between(mark, other if magnitude(other - mark) < 0 else mark + s, fmpq(1, closeness))
            for before, mark, after in zip(every, every[1:], every[2:], strict=False)
            if key_of(mark) in keys
            for other, s in ((before, -1), (after, 1))
        )

    def essential(self, dice: Random, sparing: bool = False) -> list[Value]:
        """Where claims break most often: a statement is not complete without these."""
        values = [ZERO, ONE, -ONE, *self.edges]
        if self.whole:
            values += [fmpq(2), fmpq(3), fmpq(-2), *self.nearly(self.edges)]
        if not sparing or len(self.marks) > 2:
            values += around(self.marks, self.whole, dice)
        cuts = _COMPLEX_EDGES[: 3 if sparing else None]
        return self._keep(values if self.real else [*values, *cuts])

    def ends(self) -> list[Value]:
        """The least and the greatest value at or beside an edge, or at zero."""
        values = ascending(self._keep([*self.marks, *self.nearly(self.marks, 100)]))
        return distinct(values[:1] + values[-1:])

    def extras(self, constants: Sequence[Value]) -> list[Value]:
        values = [*map(fmpq, (2, -2, 3, 4, 5, -3)), *constants]
        if self.whole:
            values = [fmpq(midpoint(v).floor()) + s for v in values for s in (0, 1, -1)]
            values = [v for v in values if not self.counts or abs(v) < 2_500]
        else:
            values += [HALF, -HALF, *self.nearly(self.marks), PI, -PI, PI * HALF, fmpq(-47, 7)]
            values += [fmpq(52, 7), *(-constant for constant in constants)]
        return self._keep(values if self.real else [*values, *_COMPLEX_EXTRAS])

    def extremes(self, gentle: bool) -> Iterator[Value]:
        """Ever larger, and ever closer to the edges."""
        if self.counts:
            sizes = [fmpq(n) for n in (8, 13, 24, 61)]
        else:
            sizes = [fmpq(n) for n in ((21, 103) if gentle else (21, 103, 10**4 + 7, 10**9 + 9))]
            sizes += [] if gentle else [fmpq(10**30 + 57), fmpq(10**100 + 267)]
        for size in sizes:
            offset = ZERO if self.whole else fmpq(2, 7)
            values: list[Number] = [fmpq(midpoint(self.marks[-1]).ceil()) + size + offset]
            values += [fmpq(midpoint(self.marks[0]).floor()) - size - offset]
            values += [] if self.whole else self.nearly(self.marks, int(size))
            values += [] if self.real else [I * size + offset, (I - 2) * (1 / size)]
            yield from self._keep(values)

    def far_counts(self) -> list[Value]:
        """For a variable that counts terms. The larger need a sum that can be estimated."""
        start = midpoint(self.marks[-1]).ceil() if self.counts else None
        return [] if start is None else self._keep(fmpq(start + count) for count in _FAR_COUNTS)

    def spread(self, count: int) -> list[Value]:
        """A grid over the stretches, evenly in the bounded ones and geometrically beyond."""
        if self.whole:
            start = min(self._keep([ZERO, ONE, *self.nearly(self.edges)]) or [ZERO], key=abs)
            return self._keep(start + s * n for n in range(count) for s in (1, -1))
        steps = [fmpq(round(4 * 1.45**j), 41) for j in range(count // 2)]
        values = [midpoint(self.marks[-1]).floor() + step for step in steps]
        values += [midpoint(self.marks[0]).ceil() - step for step in steps]
        for low, high in pairwise(self.marks):
            values += [between(low, high, fmpq(2 * j + 1, count)) for j in range(count // 2)]
        return self._keep(values)


def _is_counter(domain: Domain, symbol: sympy.Symbol) -> bool:
    """Whether the work grows with it: it ends a sum, sizes a matrix, or enters a definition."""
    return any(
        symbol in free_variables(node)
        for part in domain.parts
        if is_costly(part)
        for node in sympy.preorder_traversal(part)
        if isinstance(node, sympy.Tuple | sympy.MatrixExpr) or type(node) in domain.definitions
    )


def size_of(value: Value) -> float:
    """How complicated a number is to read."""
    if type(value) is fmpq:
        return (
            math.log2(int(abs(value.p)) + 1) + 1.2 * math.log2(int(value.q)) + bool(value < 0) / 2
        )
    return 2 + sum(size_of(c) + len(m) for m, c in value.terms.items())
