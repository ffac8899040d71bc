"""Poles and spikes that recur all the way along a limit.

They are too narrow for a sample to meet: 1/(1 + x² sin²x) is tiny nearly everywhere, and yet
returns to 1. So one turn of each wave is searched, far out, for the places that the formula marks.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

from flint import arb, ctx, fmpq

from stepcheck._evaluate.calculus import roots
from stepcheck._evaluate.calculus.landmarks import Bound, glance
from stepcheck._evaluate.calculus.steps import period
from stepcheck._evaluate.compile.features import FeatureKind
from stepcheck._evaluate.numbers.exact import Value, fraction
from stepcheck._evaluate.numbers.failures import Diverges, MayDiverge
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import (
    Infinity,
    accuracy,
    ball,
    magnitude,
    midpoint,
    radius,
    two_to,
)

HEIGHT = 100  # the first look is at u = 2¹⁰⁰, the second at its square
POLE_HEIGHTS = (4, 7)  # nearer, since a residue such as exp(−u) has to show
POLE_BITS = 800
CELLS = 13  # in a little more than one turn
AT_REST = 2.0**-12  # a phase that moves less than this as u doubles makes no further turns
CLOSE_BITS = 40  # values that are this near the limit confirm it
SHRINKING, PERSISTENT = -4, math.log2(0.97)  # bits by which a spike changes between two looks
RESONANCES = 8
SAMPLE_WORK = 150_000


class Spikes:
    """`place(u)` is the value of the variable, which nears its target as u grows."""

    def __init__(self, function: Bound, place: Callable[[Value], Value], whole: bool) -> None:
        self._function = function
        self._place = place
        self._whole = whole
        self._steps = function.lines(FeatureKind.STEP)
        self._phases = function.phases(place(arb(1237.3)))
        self._poles = [line for line, order in function.lines(FeatureKind.POLE) if not order]
        kinds = (FeatureKind.KINK, FeatureKind.KNEE)
        others = [line for kind in kinds for line, order in function.lines(kind) if not order]
        self._lines = self._poles + others

    def check(self, limit: Value, costly: bool) -> None:
        """Raise unless the body nears `limit` at these places too. If costly, only poles count."""
        if not (self._lines or self._steps):
            return
        gaps = []
        first = HEIGHT + 2 * self._function.scale
        for height in (first, 2 * first):
            with meter.at(6 * height + 200, 2 * CLOSE_BITS), meter.scouting():
                places, singular = self._places(height, costly)
                if singular and not self._whole:
                    self._refuse_poles(certain=not costly and type(limit) is not Infinity)
                gap = [] if costly else [self._gap(place, limit) for place in places]
            gaps.append([each for each in gap if each is not None] or [arb(0)])
            if not singular and max(map(magnitude, gaps[-1])) < -CLOSE_BITS:
                return
        sooner, later = (max(map(magnitude, group)) for group in gaps)
        if later < sooner + SHRINKING and not singular:
            return
        meter.estimated = True
        if any(
            accuracy(gap) > 10 and magnitude(gap) > max(sooner + PERSISTENT, -CLOSE_BITS)
            for gap in gaps[1]
        ):
            raise Diverges("the limit does not exist")
        raise MayDiverge("the body of a limit may have spikes all the way")

    def _gap(self, place: Value, limit: Value) -> Value:
        """How far the body is from the limit. Across a jump it has no enclosure: None."""
        value = glance(self._function, place, SAMPLE_WORK)
        if value is None:
            if type(place) is fmpq:
                raise MayDiverge("the body of a limit has no value at some places all the way")
            return None
        if type(limit) is Infinity:
            return 1 / value if value.real * limit.sign > 1 else arb(1, value.real.rad().min(1))
        gap = abs(value - limit.mid()) / (1 if limit.contains(0) else abs(limit))
        return arb(0) if abs(value - limit.mid()) < 4 * radius(limit) else gap

    def _refuse_poles(self, certain: bool) -> None:
        """A denominator vanishes again and again, though the numerator may do so with it."""
        far = HEIGHT + 2 * self._function.scale
        with meter.at(POLE_BITS + 8 * far):
            certain = certain and (
                self._has_pole(far)
                or (self._function.is_analytic and all(map(self._has_pole, POLE_HEIGHTS)))
            )
        if certain:
            raise Diverges("the limit does not exist")
        raise MayDiverge("a denominator under a limit vanishes again and again")

    def _has_pole(self, height: int) -> bool:
        for centre in self._centres(height):
            near, nearer = (
                glance(self._function, centre + two_to(-ctx.prec * j // 8), SAMPLE_WORK)
                for j in (2, 3)
            )
            if near is not None and nearer is not None and abs(nearer) > abs(near) * 2**40:
                return True
        return False

    def _places(self, height: int, costly: bool) -> tuple[list[Value], bool]:
        """Where to look, and whether a denominator vanishes there."""
        start = ball(self._place(two_to(height) * 1.2345)).real
        if self._whole:
            lengths = period(self._steps), period(self._phases, 2 * arb.pi())
            if lengths[0] and lengths[1]:
                first = fmpq(midpoint(start).floor())
                return [first + j for j in range(math.lcm(lengths[0], lengths[1]))], False
        places: list[Value] = []
        singular = False
        for centre in self._centres(height):
            blur = (abs(centre) * two_to(-ctx.prec * 3 // 4)).mid()
            across = centre + arb(0, blur)
            values = (roots.attempt(line, across) for line in self._poles)
            singular |= any(value is not None and value.contains(0) for value in values)
            if self._whole:
                places += [fmpq(midpoint(centre).floor()) + j for j in (0, 1)]
            else:
                places += [across, (centre - blur).mid(), (centre + blur).mid()]
                if not (singular or costly):
                    self._refuse_isolated(*places[-3:])
        if self._whole:
            places += [n if start > 0 else -n for n in self._resonances(start)]
        return places, singular

    def _refuse_isolated(self, across: arb, before: arb, after: arb) -> None:
        """Where it has no enclosure and yet does not jump, it may have a value of its own."""
        enclosed, left, right = (
            glance(self._function, place, SAMPLE_WORK) for place in (across, before, after)
        )
        if left is not None and right is not None and not left.overlaps(right):
            return
        if enclosed is None or not radius(enclosed) < two_to(-CLOSE_BITS) * abs(enclosed).max(1):
            raise MayDiverge("the body of a limit may take isolated values all the way")

    def _turns(self, height: int) -> Iterator[list[arb]]:
        """For each wave or step that still moves, a grid over one turn."""
        start, other = (ball(self._place(two_to(height + j) * 1.2345)).real.mid() for j in (0, 1))
        outward = 1 if (other > start) == (abs(other - start) > 1) else -1
        seen: list[arb] = []
        for lines, turn in ((self._phases, 2 * arb.pi()), (self._steps, arb(1))):
            for line, _ in lines:
                grid = [start]
                while len(grid) <= CELLS:
                    slope = roots.attempt(roots.slope_of(line), grid[-1])
                    if slope is None or not abs(slope * (other - start)) > AT_REST:
                        break
                    grid.append((grid[-1] + outward * turn / abs(slope) / (CELLS - 1.3)).mid())
                if len(grid) > 1 and grid[-1] not in seen:
                    seen.append(grid[-1])
                    yield sorted(grid)

    def _centres(self, height: int) -> Iterator[arb]:
        """Zeros and turning points of the indicators, and jumps."""
        finders = [*self._lines, *map(roots.slope_of, self._lines)]
        finders += [roots.slope_of(line) for line, order in self._steps if not order]
        for grid in self._turns(height):
            levels = []
            for line, _ in self._steps:
                if (middle := roots.attempt(line, grid[len(grid) // 2])) is not None:
                    level = (middle.real.mid() + 0.5).floor()
                    levels.append(lambda x, line=line, level=level: line(x) - level)
            for finder in finders + levels:
                values = [roots.attempt(finder, x) for x in grid]
                for (low, a), (high, b) in pairwise(zip(grid, values, strict=True)):
                    crosses = a is not None and b is not None and a.real * b.real < 0
                    if crosses and (root := roots.refine(finder, low, high)) is not None:
                        yield root

    def _resonances(self, start: arb) -> Iterator[fmpq]:
        """The integers near `start` at which a linear phase comes closest to a quarter turn."""
        for lines, unit in ((self._phases, arb.pi() / 2), (self._steps, arb(1))):
            for line in (line for line, order in lines if order == 1):
                slope = roots.attempt(roots.slope_of(line), start)
                if slope is None:
                    continue
                rest, found = abs(fraction(midpoint(slope / unit))), [0, 1]
                while found[-1] < abs(start) and rest % 1:
                    rest = 1 / (rest % 1)
                    found.append(int(rest) * found[-1] + found[-2])
                yield from (fmpq(n) for n in found[-RESONANCES:] if n * n > abs(start))
