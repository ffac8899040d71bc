"""Choose the points: ordinary ones first, then the places where claims break."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product
from random import Random
from typing import TypeVar

import sympy
from flint import fmpq
from sympy import Basic

from stepcheck._evaluate.calculus.roots import coefficients
from stepcheck._evaluate.compile.features import Feature, FeatureKind, degree, features
from stepcheck._evaluate.numbers.arithmetic import divide
from stepcheck._evaluate.numbers.exact import PI, Value, fraction, is_exact
from stepcheck._evaluate.numbers.failures import NoValue
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import HALF, ONE, ZERO, midpoint
from stepcheck._evaluate.sampling.axes import Axis, around, ascending, distinct, is_real
from stepcheck._evaluate.sampling.domain import Domain, Probe, Unknown
from stepcheck._evaluate.sampling.styles import TAME, UNDAMPED, WILD, Style
from stepcheck._model.binding import free_variables
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.terms import Point

T = TypeVar("T")

_WHOLE = tuple(map(fmpq, (3, 2, 4, 5, -3, -2)))
# Those between 0 and 1 come first: they make sense as a probability or an overlap too.
_SHORT = tuple(map(fmpq, ("1/2", "1/3", "2/3", "1/4", "3/4", "3/2", "2", "3", "-1/2")))
REPAIR_ROUNDS = 5
MOST_CONSTANTS = 8
MOST_INDICATORS = 14
MOST_VERTICES = 8
LATTICE_POINTS = 64
RESONANCE_BITS = 70  # integers up to this size are tried where n·c comes close to an integer


def interleaved(streams: Iterable[Iterable[T]]) -> Iterator[T]:
    """One from each in turn, so that a small budget is spread over all."""
    waiting = [iter(stream) for stream in streams]
    while waiting:
        stream = waiting.pop(0)
        for item in stream:
            yield item
            waiting.append(stream)
            break


def _restyled(probe: Probe, style: Style) -> Probe:
    """The entries that met an equation in the old style would hide the new one."""
    return replace(probe, style=style, entries={}, solved=())


class Prober:
    """Its streams yield None where a wanted point could not be brought into the domain."""

    def __init__(self, domain: Domain, statement: Statement) -> None:
        self.domain = domain
        self._statement = statement
        self.dice = Random(domain.seed)
        self.axes = [Axis(domain, position) for position in range(len(domain.variables))]
        self.bases: list[Probe] = []  # points known to lie inside
        self._joint = [h for h in domain.hypotheses if not any(h in axis.own for axis in self.axes)]
        self.blank = Probe((ONE,) * len(self.axes))
        self._turn = 0

    def _indicators(self, terms: Iterable[Basic], *kinds: FeatureKind) -> list[Feature]:
        found = (f for term in terms for f in features(term, self.domain.definitions))
        return [feature for feature in dict.fromkeys(found) if feature.kind in kinds]

    def _kinks(self) -> list[Feature]:
        """Of the hypotheses and the sides, and where the sides of an inequality meet."""
        statement = self._statement
        terms = [*self._joint, statement.lhs, statement.rhs]
        if statement.relation not in (Relation.EQUAL, Relation.CLOSE):
            terms.append(sympy.Eq(statement.lhs, statement.rhs, evaluate=False))
        return self._indicators(terms, FeatureKind.KINK)[:MOST_INDICATORS]

    def ordinary(self, fixed: Probe | None = None, frozen: Sequence[Unknown] = ()) -> Probe | None:
        for _ in range(4):
            values = [
                fixed.values[j] if fixed and j in frozen else axis.ordinary(self.dice, self._turn)
                for j, axis in enumerate(self.axes)
            ]
            for axis in (a for a, value in zip(self.axes, values, strict=True) if value is None):
                self.domain.note(axis.obstacle())
                return None
            self._turn += 1
            probe = Probe(tuple(values), fixed.entries if fixed else {}, draw=self._turn)
            if (inside := self.inside(probe, frozen)) is not None:
                return inside
        if self.bases and not frozen and self.axes:  # a thin domain: walk from a known point
            base, axis = self.dice.choice(self.bases), self.dice.choice(self.axes)
            moves = (base.put(axis.position, value) for value in self._moves(base, axis))
            return next(filter(None, map(self._settled, moves)), None)
        return None

    def readable(self) -> Probe | None:
        """A point that a reader can check by hand: small, positive, and not degenerate."""
        values: list[Value] = []
        for axis in self.axes:
            options = [v for v in (_WHOLE if axis.whole else _SHORT) if axis.admits(v)]
            fresh = [value for value in options if value not in values]
            values.append((fresh or options or [axis.ordinary(self.dice, 0)])[0])
        if any(value is None for value in values):
            return None
        return self.inside(Probe(tuple(values), style=Style.SIMPLE))

    def _settled(self, probe: Probe, frozen: Sequence[Unknown] = ()) -> Probe | None:
        settled = self.domain.settle(probe, frozen)
        return settled if settled is not None and self.domain.contains(settled) else None

    def inside(self, probe: Probe, frozen: Sequence[Unknown] = ()) -> Probe | None:
        """`probe`, with variables that are not frozen moved until the hypotheses hold."""
        if not self._joint:
            return probe
        for _ in range(REPAIR_ROUNDS):
            settled = self.domain.settle(probe, frozen)
            if settled is not None and self.domain.contains(settled):
                return settled
            probe = settled or probe
            broken = self._broken(probe)
            names = frozenset().union(*map(free_variables, broken or self.domain.equations))
            free = [a for a in self.axes if a.symbol in names and a.position not in frozen]
            if not free:
                if not self.domain.data.present:
                    return None
                self._turn += 1
                probe = replace(
                    probe,
                    draw=self._turn,
                    entries={u: v for u, v in probe.entries.items() if u in frozen},
                )
                continue
            axis = self.dice.choice(free)
            moves = [probe.put(axis.position, value) for value in self._moves(probe, axis)]
            probe = min(moves, key=lambda moved: len(self._broken(moved)), default=probe)
        return None

    def _broken(self, probe: Probe) -> list[Basic]:
        broken = []
        for hypothesis in self._joint:
            try:
                meter.spend(10)
                if hypothesis in self.domain.equations:
                    continue
                if not self.domain.meets(hypothesis, self.domain.frame(probe)):
                    broken.append(hypothesis)
            except NoValue as failure:
                self.domain.note(failure)
                meter.spend(0)
                broken.append(hypothesis)
        return broken

    def _zeros(self, indicators: Iterable[Feature], probe: Probe, axis: Axis) -> list[Value]:
        return distinct(
            zero
            for feature in indicators
            if axis.symbol in free_variables(feature.indicator)
            for zero in self.domain.zeros(feature.indicator, probe, axis.position, near=axis.edges)
        )

    def _moves(self, probe: Probe, axis: Axis) -> list[Value]:
        zeros = self._zeros(self._indicators(self._joint, FeatureKind.KINK), probe, axis)
        values = around(ascending([*zeros, *axis.marks]), axis.whole, self.dice)
        self.dice.shuffle(values)
        values += [axis.ordinary(self.dice, self._turn), *zeros]
        return [value for value in values if value is not None and axis.admits(value)]

    def given(self, point: Point) -> tuple[Probe, list[Unknown]]:
        """An author's or the prover's point, whose missing values are placeholders."""
        probe, frozen = self.blank, []
        for name, written in point.items():
            with meter.exactly(True):
                value = self.domain.compiler.code(written)({})
            unknown: Unknown
            if isinstance(name, sympy.Indexed):
                indices = (index.xreplace(dict(point)) for index in name.indices)
                unknown = (name.base, tuple(map(int, indices)))
            elif name in self.domain.variables:
                unknown = self.domain.variables.index(name)
            else:
                continue
            probe = probe.put(unknown, value)
            frozen.append(unknown)
        return probe, frozen

    def _base(self) -> Probe:
        self._turn += 1
        return self.bases[self._turn % len(self.bases)]

    def pinned(self, values: dict[int, Value], base: Probe | None = None) -> Probe | None:
        probe = base or self._base()
        for position, value in values.items():
            if not self.axes[position].admits(value):
                return None
            probe = probe.put(position, value)
        return self.inside(probe, list(values))

    def _along(self, axis: Axis, values: Iterable[Value]) -> Iterator[Probe | None]:
        return (self.pinned({axis.position: value}) for value in values)

    def essential(self, sparing: bool) -> Iterator[Probe | None]:
        """Zero, ±1, edges, cuts, the statement's own kinks and poles, and equal parameters."""
        indicators = self._kinks()
        return interleaved(
            [
                *(self._along(axis, axis.essential(self.dice, sparing)) for axis in self.axes),
                *(self._on_zeros(axis, indicators) for axis in self.axes),
                *(self._on_lattice(feature) for feature in indicators if feature.indirect),
                self._coincidences(sparing),
                self._edge_data(),
            ]
        )

    def _on_zeros(
        self, axis: Axis, indicators: Sequence[Feature], beside: bool = False
    ) -> Iterator[Probe | None]:
        base = self.bases[0]
        zeros = self._zeros(indicators, base, axis)
        if beside or axis.whole:
            values = [*axis.nearly(zeros), *around(ascending(zeros), axis.whole, self.dice)]
            zeros = zeros * (not beside) + values * bool(zeros)
        for value in distinct(zeros):
            probe = base.put(axis.position, value)
            if axis.admits(value):
                yield self._settled(probe, [axis.position]) if self._joint else probe

    def _on_lattice(self, feature: Feature) -> Iterator[Probe | None]:
        """A zero of a polynomial in several integers, which moving one alone seldom meets."""
        axes = [axis for axis in self.axes if axis.symbol in free_variables(feature.indicator)]
        if len(axes) < 2 or not all(a.whole and degree(feature.indicator, a.symbol) for a in axes):
            return
        *others, last = axes
        small = range(2, 2 + round(LATTICE_POINTS ** (1 / len(others))))
        for values in islice(product(small, repeat=len(others)), LATTICE_POINTS):
            pins: dict[int, Value] = {
                axis.position: fmpq(value) for axis, value in zip(others, values, strict=True)
            }
            probe = self.bases[0]
            for position, value in pins.items():
                probe = probe.put(position, value)
            for zero in self._zeros([feature], probe, last):
                if found := self.pinned(pins | {last.position: zero}, probe):
                    yield found
                    return

    def _coincidences(self, sparing: bool) -> Iterator[Probe | None]:
        if len(self.axes) > 1:
            for value in (ZERO, ONE, -ONE)[: 1 if sparing else 3]:
                yield self.pinned({a.position: value for a in self.axes if a.admits(value)})
        for first, second in islice(combinations(self.axes, 2), 10):
            base = self._base()
            shared = base.values[(second if second.whole else first).position]
            yield self.pinned({first.position: shared, second.position: shared}, base)

    def _edge_data(self) -> Iterator[Probe | None]:
        if self.domain.data.present:
            for style in (Style.LOW, Style.HIGH, Style.EDGES, Style.EQUAL, Style.MIXED):
                yield self.inside(_restyled(self._base(), style))
            yield self.inside(_restyled(self._base(), Style.COMPLEX))

    def wild_data(self) -> Iterator[Iterator[Probe | None]]:
        """A stream for each style. A text takes for granted that its data die away where needed."""
        for style in WILD if self.domain.data.present else ():
            if not (self._statement.as_written and style in UNDAMPED):
                bases = (self._base() for _ in range(3))
                yield (
                    self.inside(replace(_restyled(base, style), draw=self._turn)) for base in bases
                )

    def _constants(self) -> list[Value]:
        numbers = {n for part in self._statement.parts for n in part.atoms(sympy.Rational)}
        telling = sorted(numbers, key=lambda n: (-max(abs(n.p), n.q), n))[:MOST_CONSTANTS]
        values = [fmpq(abs(n.p), n.q) for n in telling if max(abs(n.p), n.q) > 2]
        return values + [1 / value for value in values[:3]]

    def extras(self) -> Iterator[Probe | None]:
        """The statement's constants, knees and jumps, and special values in pairs."""
        sides = (self._statement.lhs, self._statement.rhs)
        kinks = self._kinks()
        others = self._indicators(sides, FeatureKind.KNEE, FeatureKind.STEP, FeatureKind.WAVE)[
            :MOST_INDICATORS
        ]
        constants = self._constants()
        return interleaved(
            [
                *(self._along(axis, axis.extras(constants)) for axis in self.axes),
                *(self._on_zeros(axis, kinks, beside=True) for axis in self.axes),
                *(self._on_levels(axis, others) for axis in self.axes),
                self._corners(),
                self._corners(),
                self.mixed(),
            ]
        )

    def _on_levels(self, axis: Axis, indicators: Sequence[Feature]) -> Iterator[Probe | None]:
        base = self.bases[0]
        for feature in indicators:
            order = degree(feature.indicator, axis.symbol)
            if not order:
                continue
            if order > 1 or feature.kind is FeatureKind.KNEE:
                values = self.domain.zeros(feature.indicator, base, axis.position)
            else:
                values = self._levels(feature, base, axis)
            for value in values:
                yield self.pinned({axis.position: value}, base)

    def _levels(self, feature: Feature, base: Probe, axis: Axis) -> list[Value]:
        """Where a linear indicator is a whole step or a quarter turn, or comes very near to one."""
        unit = PI * HALF if feature.kind is FeatureKind.WAVE else ONE
        try:
            with meter.exactly(True):
                terms = coefficients(self.domain.line(feature.indicator, base, axis.position), 1)
                if len(terms) < 2 or not all(map(is_exact, terms)):
                    return []
                values = [divide(unit * k - terms[0], terms[1]) for k in (0, 1, -1, 2, 3)]
                slope = divide(terms[1], unit)
        except NoValue:
            meter.spend(0)
            return []
        if axis.whole and not axis.counts and type(slope) is not fmpq and is_real(slope):
            return _resonances(slope)
        return list(filter(is_exact, values))

    def _corners(self) -> Iterator[Probe | None]:
        if len(self.axes) < 2:
            return
        pools = [
            axis.essential(self.dice) or [self.bases[0].values[axis.position]] for axis in self.axes
        ]
        if len(pools) == 2:
            pairs = list(product(*pools))
            self.dice.shuffle(pairs)
        else:
            pairs = [tuple(map(self.dice.choice, pools)) for _ in range(40)]
        for values in pairs[:40]:
            style = self.dice.choice(TAME)
            yield self.inside(replace(_restyled(self._base(), style), values=tuple(values)))

    def vertices(self) -> Iterator[Probe | None]:
        """Where the bounded variables are all at an end of their ranges at once."""
        bounded = [axis for axis in self.axes if axis.edges]
        if len(bounded) > 1:
            for values in islice(product(*(axis.ends() for axis in bounded)), MOST_VERTICES):
                yield self.pinned({a.position: v for a, v in zip(bounded, values, strict=True)})

    def mixed(self) -> Iterator[Probe | None]:
        """Further ordinary points, some of them spread wider."""
        for turn in range(60 if self.axes or self.domain.data.present else 0):
            probe = self.ordinary()
            if probe is not None and turn % 2:
                for axis in self.axes:
                    factor = self.dice.choice((ONE, fmpq(3), fmpq(1, 4), fmpq(5)))
                    value = probe.values[axis.position] * factor
                    if not axis.counts and axis.admits(value):
                        probe = probe.put(axis.position, value)
                probe = self.inside(_restyled(probe, Style.MIXED))
            yield probe

    def extremes(self, gentle: bool) -> Iterator[Probe | None]:
        return interleaved(self._along(axis, axis.extremes(gentle)) for axis in self.axes)

    def ladder(self) -> Iterator[Probe | None]:
        """Integers that grow slowly, so that work which grows fast with them is seen coming."""
        steps = sorted({round(1.3**j) for j in range(27)})
        values = [fmpq(sign * step) for step in steps for sign in (1, -1)]
        return interleaved(self._along(axis, values) for axis in self.axes if axis.whole)

    def sweep(self) -> Iterator[Probe | None]:
        """Consecutive integers, and a grid on the line."""
        count = 96 // max(len(self.axes), 1) ** 2 + 4
        return interleaved(
            self._along(axis, axis.spread(count if axis.whole else min(count, 32)))
            for axis in self.axes
            if not axis.counts
        )


def _resonances(slope: Value) -> list[Value]:
    """The denominators of the convergents of `slope`."""
    with meter.at(4 * RESONANCE_BITS):
        rest = abs(fraction(midpoint(slope)))
    before, current, found = 0, 1, []
    while current.bit_length() < RESONANCE_BITS and rest % 1:
        rest = 1 / (rest % 1)
        before, current = current, int(rest) * current + before
        found.append(fmpq(current))
    return found
