"""The numeric witness: evaluate a statement as written, at points chosen to break it.

The number of points follows from the counted cost of the first, so that a cheap statement is
probed at a hundred and a costly one at a dozen, the same on every run.
"""

import math
import sys
import threading
from collections.abc import Iterable, Sequence
from itertools import islice

import sympy
from flint import ctx

from stepcheck._evaluate import derivatives, limits, nodes, operations, sums  # noqa: F401
from stepcheck._evaluate.counterparts import Counterparts
from stepcheck._evaluate.domain import Domain, Probe
from stepcheck._evaluate.exact import is_exact
from stepcheck._evaluate.examine import Examiner, Reading, Verdict
from stepcheck._evaluate.failures import Expired, Misuse, NoValue, TooCostly
from stepcheck._evaluate.finite import enumerate_domain
from stepcheck._evaluate.meter import meter
from stepcheck._evaluate.observation import Finding, Observation
from stepcheck._evaluate.probes import Prober
from stepcheck._evaluate.search import closeness, descend, simplest
from stepcheck._evaluate.tally import Role, Tally
from stepcheck._evaluate.values import magnitude
from stepcheck._results import Settings
from stepcheck._state.problem import Problem
from stepcheck._state.statement import Relation
from stepcheck._state.terms import Point

# Work is in units of about a microsecond.
POINT_WORK = 2_000_000  # the most for one point that must be evaluated
LEAST_WORK, PROBES_WORTH = 6_000, 45  # the optional probes get this, plus so many points' cost ...
MOST_WORK = {False: 45_000, True: 110_000}  # ... up to this, without and with infinite processes
ESSENTIAL_WORK = (150_000, 900_000)  # the first and fifteen points, up to the second
COSTLY_POINT = 6_000  # beyond this, fewer edges are essential and fewer digits are sought
ENUMERATION_WORK, ENUMERATED = 600_000, 5_000
PLANNING_WORK = 150_000
DEEP_WORK = {False: 3_000, True: 150_000}  # for a look at many digits: with variables, and without
CHEAP_POINT = 900  # a point that costs less is always taken at the full number of digits

SCREEN_DIGITS, COSTLY_DIGITS = 20, 15
DEEPEST_DIGITS = {False: 1_000, True: 3_000}
ORDINARY_POINTS, QUICK_POINTS, COUNTERPART_POINTS = 3, 4, 3
PLANNING_BITS = 200
STACK_FRAMES = 6_000  # for recursive definitions
CLOCK_SHARE = 0.9  # of the seconds allowed: the rest is for writing the answer

_LOCK = threading.RLock()


class _Refuted(Exception):
    """The search is over."""


def observe(
    problem: Problem,
    settings: Settings,
    *,
    seconds: float,
    suggestions: Sequence[Point] = (),
    only_suggestions: bool = False,
    quick: bool = False,
) -> Observation:
    """Look for a point at which the statement is false, and report what was seen.

    `suggestions` are exact points, perhaps partial, and are not trusted to lie in the domain.
    `only_suggestions` probes just those and `problem.at`; `quick`, a few ordinary points at low
    precision. `seconds` caps the CPU time.
    """
    with _LOCK:
        precision, state, depth = ctx.prec, dict(vars(meter)), sys.getrecursionlimit()
        try:
            sys.setrecursionlimit(max(depth, STACK_FRAMES))
            meter.start(seconds * CLOCK_SHARE)
            meter.tune(PLANNING_BITS, PLANNING_BITS - 30)
            return _Witness(problem, settings, quick).run(suggestions, only_suggestions)
        except Misuse as misuse:
            return Observation(Finding.MALFORMED, reason=misuse.reason, hint=misuse.remedy)
        finally:
            ctx.prec = precision
            sys.setrecursionlimit(depth)
            vars(meter).update(state)


class _Witness:
    prober: Prober

    def __init__(self, problem: Problem, settings: Settings, quick: bool) -> None:
        self.problem = problem
        self.quick = quick
        self.domain = Domain(problem, settings.seed)
        self.examiner = Examiner(problem, self.domain, Counterparts(problem, settings, self.domain))
        self.tally = Tally(problem.statement, self.domain, settings.digits)
        self.asked = min(settings.digits, SCREEN_DIGITS) if quick else settings.digits
        self.measured = [d for d in problem.definitions.values() if d.body is None]
        self.iterative = any(
            part.has(sympy.Integral, sympy.Limit, sympy.oo, -sympy.oo) for part in self.domain.parts
        )
        self.digits = min(self.asked, SCREEN_DIGITS) if self.iterative else self.asked
        self.constant = not self.domain.variables and not self.domain.data.present
        self.cost = 0.0  # of an ordinary point
        self.seen: set[object] = set()
        self.authors: list[Probe] = []

    def run(self, suggestions: Sequence[Point], only_suggestions: bool) -> Observation:
        tally = self.tally
        try:
            try:
                self._search(suggestions, only_suggestions)
            except _Refuted:
                self._simplify()
        except (Expired, TooCostly):
            tally.complete = tally.conclusive = False
            if tally.refutation is None and tally.doubt is None and len(tally.agreed) < 4:
                return Observation(Finding.SILENT, reason="The numeric witness ran out of time.")
            tally.notes.append("The numeric witness ran out of time before its last probes.")
        meter.start(math.inf)
        return tally.observation()

    def _search(self, suggestions: Sequence[Point], only_suggestions: bool) -> None:
        statement = self.problem.statement
        with meter.allowing(10 * PLANNING_WORK):
            self.prober = Prober(self.domain, statement)
        self.authors = [self._authors_point(point) for point in self.problem.at]
        self.tally.shown += self.authors
        suggested = list(filter(None, map(self._suggested, suggestions)))
        self.prober.bases += suggested
        if self.measured or (self.problem.counterpart and statement.lhs == statement.rhs):
            self.tally.complete = self.constant
            self._with_counterparts()
            return
        for probe in self.authors:
            self._look(probe, Role.ESSENTIAL, self.asked)
        if not only_suggestions:
            self._ordinary(QUICK_POINTS if self.quick else ORDINARY_POINTS)
        for probe in suggested:
            self._look(probe, Role.ORDINARY if only_suggestions else Role.EXTRA)
        if self.quick or only_suggestions:
            self.tally.complete = False
            return
        if not self._enumerate() and self._is_worth_hunting():
            self._hunt()
        if not self.tally.conclusive:
            self._deepen()
        if self.problem.counterpart:
            self._with_counterparts()

    def _is_worth_hunting(self) -> bool:
        return bool(self.prober.bases) and (
            bool(self.tally.agreed) or self.cost < 10 * COSTLY_POINT
        )

    def _authors_point(self, point: Point) -> Probe:
        shown = ", ".join(f"{name} = {value}" for name, value in point.items())
        try:
            given, frozen = self.prober.given(point)
            exact = all(is_exact(given.get(unknown)) for unknown in frozen)
        except (NoValue, KeyError, TypeError):
            exact = False
        if not exact:
            raise Misuse(f"The point {shown} is not made of exact numbers.", "Use Rational(a, b).")
        probe = self.prober.ordinary(given, frozen)
        if probe is not None and any(probe.get(u) is not given.get(u) for u in frozen):
            probe = None
        if probe is None or self.domain.excludes(probe):
            raise Misuse(
                f"The point {shown} lies outside the statement's domain.",
                "Choose values for at= that meet the hypotheses and the symbols' assumptions.",
            )
        return probe

    def _suggested(self, point: Point) -> Probe | None:
        try:
            with meter.allowing(PLANNING_WORK):
                given, frozen = self.prober.given(point)
                if not all(is_exact(given.get(unknown)) for unknown in frozen):
                    return None
                probe = self.prober.ordinary(given, frozen)
                return probe if probe is not None and self.domain.contains(probe) else None
        except (NoValue, KeyError, TypeError):
            return None

    def _look(self, probe: Probe, role: Role, digits: int = 0) -> Reading | None:
        key = probe.key if self.domain.data.present else probe.key[:-2]
        if key in self.seen:
            return None
        self.seen.add(key)
        with meter.allowing(POINT_WORK):
            reading = self.examiner.examine(probe, digits or self.digits)
        self._record(reading, role)
        return reading

    def _record(self, reading: Reading, role: Role) -> None:
        self.tally.record(reading, role)
        if self.tally.refutation is not None:
            raise _Refuted

    def _ordinary(self, count: int) -> None:
        found: list[Probe] = []
        costs = []
        misses = 0
        for turn in range(4 * count if not self.constant else 1):
            try:
                with meter.allowing(10 * PLANNING_WORK):
                    readable = turn == 1 and not self.quick
                    probe = self.prober.readable() if readable else self.prober.ordinary()
            except TooCostly:
                break
            start = meter.work
            reading = probe and self._look(probe, Role.ORDINARY)
            if reading is not None and reading.verdict is not Verdict.OUTSIDE:
                costs.append(meter.work - start)
                if self.iterative and costs[-1] > COSTLY_POINT and not self.constant:
                    self.digits = min(self.digits, COSTLY_DIGITS)
                if reading.verdict is Verdict.HOLDS:
                    self.tally.shown += [reading.probe] * readable
                    found.append(reading.probe)
                misses += reading.verdict is Verdict.UNKNOWN
                self.prober.bases.append(reading.probe)
            if len(found) >= count or misses >= 2 or sum(costs) > POINT_WORK / 4:
                break
        self.prober.bases = found or self.prober.bases
        self.cost = sum(costs[-2:]) / max(len(costs[-2:]), 1)
        if self.cost < CHEAP_POINT and self.digits < self.asked and found:
            self.digits = self.asked
            for reading in list(self.tally.agreed):
                self._again(reading, self.asked)

    def _again(self, reading: Reading, digits: int, exact: bool = False) -> Reading:
        """Examine a point that held once more, at more digits or in exact arithmetic."""
        with meter.allowing(POINT_WORK):
            deeper = self.examiner.examine(reading.probe, digits, exact=exact)
        if deeper.verdict is Verdict.HOLDS:
            if deeper.digits >= reading.digits:
                self.tally.agreed[[r is reading for r in self.tally.agreed].index(True)] = deeper
                self.tally.deepest = max(self.tally.deepest, min(deeper.digits, digits))
        elif deeper.verdict in (Verdict.FAILS, Verdict.SUSPECT):
            self._record(deeper, Role.ORDINARY)
        return deeper

    def _enumerate(self) -> bool:
        """Settle a finite domain point by point. False if it is not finite, or too large."""
        if self.domain.data.present:
            return False
        most = int(min(ENUMERATED, ENUMERATION_WORK / max(self.cost, 1) + 1))
        points = enumerate_domain(self.prober, most) if self.domain.variables else [Probe(())]
        if points is None:
            return False
        try:
            with meter.allowing(2 * ENUMERATION_WORK + POINT_WORK * self.constant):
                for probe in points:
                    self._look(probe, Role.ESSENTIAL)
                    meter.spend(0)
                if len(points) <= 20 and not self.iterative:
                    for reading in [r for r in self.tally.agreed if not r.certain]:
                        self._again(reading, self.digits, exact=True)
                elif self.constant and self.problem.statement.relation is not Relation.EQUAL:
                    self._enclose()
        except TooCostly:
            return False
        self.tally.conclusive = self.tally.is_certain
        return True

    def _enclose(self) -> None:
        """An inequality between integrals is certain if rigorous quadrature separates them."""
        meter.rigorous = True
        try:
            for reading in [r for r in self.tally.agreed if not r.certain]:
                self._again(reading, self.digits)
        finally:
            meter.rigorous = False

    def _stream(self, probes: Iterable[tuple[Probe | None, Role]], work: float) -> bool:
        """Look at the probes while the work lasts. True if all were seen."""
        end = meter.work + work
        stream = iter(probes)
        while meter.work + self.cost / 2 < end:
            try:
                with meter.allowing(PLANNING_WORK + 20 * self.cost):
                    probe, role = next(stream)
            except StopIteration:
                return True
            except TooCostly:
                return False
            if probe is not None:
                share = work / 3 + 12 * self.cost + (60_000 if role is Role.ESSENTIAL else 0)
                with meter.allowing(share):
                    reading = self._look(probe, role)
                if reading is not None and reading.verdict is Verdict.SUSPECT:
                    self._retry(reading, role)
        return False

    def _retry(self, reading: Reading, role: Role) -> None:
        """A failure that was too costly to confirm in passing is worth the full allowance."""
        if self.tally.doubt is reading or role is Role.EXTREME:
            with meter.allowing(POINT_WORK):
                again = self.examiner.examine(reading.probe, self.digits)
            if again.verdict is Verdict.HOLDS and self.tally.doubt is reading:
                self.tally.doubt = None
            self._record(again, role)

    def _hunt(self) -> None:
        prober = self.prober
        start = meter.work
        essential = (
            (probe, Role.ESSENTIAL) for probe in prober.essential(self.cost > COSTLY_POINT)
        )
        allowed = min(ESSENTIAL_WORK[0] + 15 * self.cost, ESSENTIAL_WORK[1])
        self.tally.complete &= self._stream(essential, allowed)
        work = min(LEAST_WORK + PROBES_WORTH * self.cost, MOST_WORK[self.iterative])
        work = max(work - (meter.work - start) / 2, work / 2)
        ordered = self.problem.statement.relation is not Relation.EQUAL
        if ordered or self.domain.is_rough:
            work *= 1.5 if self.iterative else 3
        extremes = prober.extremes(gentle=self.iterative)
        self._stream(((probe, Role.EXTREME) for probe in extremes), work / 3)
        extras = prober.extras()
        self._stream(((probe, Role.EXTRA) for probe in extras), work / 2)
        if ordered or self.domain.is_rough:
            self._stream(((probe, Role.EXTRA) for probe in prober.sweep()), work / 3)
        if ordered:
            self._minimise(work * (12 if self.domain.equations and not self.iterative else 0.5))

    def _minimise(self, work: float) -> None:
        """From the points at which the inequality came closest to failing, and an ordinary one."""
        open_gaps = [r for r in self.tally.agreed if abs(closeness(r)) < math.inf]
        tame = [r for r in open_gaps if all(-8 < _size(v) < 12 for v in r.probe.values)]
        starts = [*sorted(tame, key=closeness)[:2], *open_gaps[:2]]
        starts += sorted(open_gaps, key=closeness)[:1]

        def look(probe: Probe) -> Reading:
            meter.spend(15)
            return self.examiner.examine(probe, min(self.digits, SCREEN_DIGITS))

        for start in {id(reading): reading for reading in starts}.values():
            with meter.allowing(work / 3):
                walk = descend(start, self.prober, look)
                least = next(walk)
            found = ((probe, Role.EXTRA) for probe in (least, *islice(walk, 2)))
            self._stream(found, 8 * self.cost + 30_000)

    def _deepen(self) -> None:
        """One point at the digits asked for, and then at many more while that is cheap."""
        inexact = [r for r in self.tally.agreed if r.digits < math.inf and not r.sampled]
        tied = [r for r in inexact if not r.certain]
        if not tied:
            self.tally.deepest = max((r.digits for r in inexact), default=0)
            return
        reading, digits, cost = tied[0], self.digits, self.cost
        budget = DEEP_WORK[self.constant] + (0 if self.constant else 2 * cost)
        while digits < max(DEEPEST_DIGITS[self.constant], self.asked):
            growth = 2.4 if reading.estimated else 1.3
            target = min(digits * (2 if reading.estimated else 20), DEEPEST_DIGITS[self.constant])
            while target > 2 * digits and cost * (target / digits) ** growth / 5 > budget:
                target //= 2
            needed = digits < self.asked
            target = self.asked if needed else target
            forecast = cost * (target / digits) ** growth / (1 if reading.estimated else 5)
            if forecast > (POINT_WORK / (1 if self.constant else 5) if needed else budget):
                return
            start = meter.work
            with meter.allowing(4 * max(forecast, budget)):
                reading = self._again(reading, target)
            cost, digits = meter.work - start, target
            budget -= 0 if needed else cost
            if reading.verdict is not Verdict.HOLDS or reading.digits < 0.9 * target:
                return
            if not any(r is reading for r in self.tally.agreed):
                return

    def _with_counterparts(self) -> None:
        probes = self.authors or self._definitions_points() or self._modest_points()
        for probe in probes:
            compared = [False] * (self.problem.statement.lhs != self.problem.statement.rhs)
            for against in compared * bool(self.measured) + [True] * bool(self.problem.counterpart):
                digits = self.asked if probe is probes[0] else self.digits
                with meter.allowing(4 * POINT_WORK):
                    reading = self.examiner.examine(probe, digits, counterpart=against)
                    if reading.verdict is Verdict.FAILS and reading.counterpart is not None:
                        plain = self.examiner.examine(probe, self.digits)
                        self.tally.right_at_refutation = plain.right
                self.tally.conclusive &= reading.verdict is Verdict.HOLDS
                self._record(reading, Role.ORDINARY)
        if not probes:
            self.tally.notes.append("No point was found at which to run the counterpart.")

    def _definitions_points(self) -> list[Probe]:
        names = set(self.domain.variables)
        points = [
            point
            for definition in self.measured
            for point in definition.at
            if all(isinstance(key, sympy.Indexed) or key in names for key in point)
        ]
        return list(filter(None, map(self._suggested, points)))

    def _modest_points(self) -> list[Probe]:
        held = [] if self.measured else [r.probe for r in self.tally.agreed[:ORDINARY_POINTS]]
        if not held and not self.quick and (readable := self.prober.readable()) is not None:
            held = [readable]
        found = {probe.key: probe for probe in held}
        count = 1 if self.constant or self.quick else COUNTERPART_POINTS
        for _ in range(4 * count):
            if len(found) < count and (probe := self.prober.ordinary()) is not None:
                found.setdefault(probe.key, probe)
        return list(found.values())[:count]

    def _simplify(self) -> None:
        found = self.tally.refutation
        assert found is not None
        chosen = any(found.probe is probe for probe in self.authors)
        if not (self.quick or chosen or self.measured or found.counterpart is not None):
            work = min(20_000 + 60 * max(self.cost, meter.work / len(self.seen)), 300_000)
            with meter.allowing(work):
                digits = self.digits
                self.tally.refutation = simplest(found, self.prober, self.examiner, digits)


def _size(value: object) -> float:
    size = magnitude(value)
    return 0 if size == -math.inf else size
