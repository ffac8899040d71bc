"""One statement under examination: its points, what was seen at them, and what they cost."""

import math
from collections.abc import Iterable

from stepcheck._evaluate.compile.features import nesting
from stepcheck._evaluate.numbers.exact import Exact, is_exact
from stepcheck._evaluate.numbers.failures import MISSES, Misuse, NoValue
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.observe.comparison import Comparison, PointFinding
from stepcheck._evaluate.observe.counterparts import Counterparts
from stepcheck._evaluate.observe.examiner import Examiner
from stepcheck._evaluate.observe.summary import ProbeRole, Summary
from stepcheck._evaluate.sampling.domain import Domain, Probe
from stepcheck._evaluate.sampling.probes import Prober
from stepcheck._model.admission import admit
from stepcheck._model.problem import Problem
from stepcheck._model.terms import Point
from stepcheck._results import Settings

# Work is in units of about a microsecond.
POINT_WORK = 2_000_000  # the most for one point that must be evaluated
PLANNING_WORK = 150_000  # the most for finding one point
CHEAP_POINT = 900  # a point that costs less is always taken at the full number of digits
COSTLY_POINT = 6_000  # beyond this, fewer edges are essential and fewer digits are sought
SCREEN_DIGITS, COSTLY_DIGITS = 20, 15
COSTLY_PLANNING_BITS = (91, 59)  # precision and goal, where a hypothesis holds an integral


class Refuted(Exception):
    """The search is over."""


class Experiment:
    prober: Prober

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem = admit(problem)
        self.domain = Domain(problem, settings.seed)
        self.examiner = Examiner(problem, self.domain, Counterparts(problem, settings, self.domain))
        self.summary = Summary(problem.statement, self.domain, settings.digits)
        self.measured = problem.measured
        self.nesting = max(nesting(part, problem.definitions) for part in problem.statement.parts)
        self.nesting += self.domain.data.dynamics.is_followed
        self.constant = not self.domain.variables and not self.domain.data.present
        self.asked = settings.digits
        self.digits = min(
            self.asked, (self.asked, SCREEN_DIGITS, COSTLY_DIGITS)[min(self.nesting, 2)]
        )
        self.cost = 0.0  # of an ordinary point
        self.authors: list[Probe] = []
        self.seen: set[object] = set()

    def prepare(self) -> None:
        if any(nesting(h, self.problem.definitions) for h in self.domain.hypotheses):
            meter.tune(*COSTLY_PLANNING_BITS)
        with meter.allowing(10 * PLANNING_WORK):
            self.prober = Prober(self.domain, self.problem.statement)
        self.authors = [self._authors_point(point) for point in self.problem.at]
        self.summary.shown += self.authors

    def _completed(self, point: Point, may_move: bool = False) -> Probe | None:
        """`point` with its missing values filled in, if that lies inside the domain."""
        given, frozen = self.prober.given(point)
        if not all(is_exact(given.get(unknown)) for unknown in frozen):
            raise NoValue
        for _ in range(1 if len(frozen) >= len(self.domain.variables) else 3):
            probe = self.prober.ordinary(given, frozen)
            if probe and (may_move or all(probe.get(u) is given.get(u) for u in frozen)):
                return None if self.domain.excludes(probe) else probe
        return None

    def _authors_point(self, point: Point) -> Probe:
        shown = ", ".join(f"{name} = {value}" for name, value in point.items())
        try:
            probe = self._completed(point)
        except (NoValue, KeyError, TypeError):
            raise Misuse(
                f"the point {shown} is not made of exact numbers",
                "write its values with integers and Rational(a, b)",
            ) from None
        if probe is None:
            raise Misuse(
                f"the point {shown} lies outside the statement's domain",
                "choose values for at= that meet the hypotheses and the symbols' assumptions",
            )
        return probe

    def suggested(self, point: Point) -> Probe | None:
        try:
            with meter.allowing(PLANNING_WORK):
                return self._completed(point, may_move=True)
        except MISSES:
            return None

    @property
    def mean_cost(self) -> float:
        return max(self.cost, meter.work / max(len(self.seen), 1))

    def key(self, probe: Probe) -> object:
        return probe.key if self.domain.data.present else probe.key[:-2]

    def look(self, probe: Probe, role: ProbeRole, digits: int = 0) -> Comparison | None:
        """Examine and record a point, unless that has been done."""
        if self.key(probe) in self.seen:
            return None
        self.seen.add(self.key(probe))
        # An identity that is exact at rationals stays exact at π and at i.
        exact = bool(self.summary.agreed) and self.summary.agreed[0].digits == math.inf
        exact = exact and not self.nesting and any(type(v) is Exact for v in probe.values)
        with meter.allowing(POINT_WORK * (2 if self.constant else 1)):
            comparison = self.examiner.examine(probe, digits or self.digits, exact=exact)
        self.record(comparison, role)
        return comparison

    def record(self, comparison: Comparison, role: ProbeRole) -> None:
        self.summary.record(comparison, role)
        if self.summary.refutation is not None:
            raise Refuted

    def again(self, comparison: Comparison, digits: int, exact: bool = False) -> Comparison | None:
        """Examine a point that held once more. None if that adds nothing to what is known."""
        with meter.allowing(POINT_WORK):
            deeper = self.examiner.examine(comparison.probe, digits, exact=exact)
        if deeper.finding in (PointFinding.FAILS, PointFinding.SUSPECT):
            self.record(deeper, ProbeRole.ORDINARY)
        if deeper.finding is not PointFinding.HOLDS:
            return None
        if deeper.digits < comparison.digits and not deeper.certain:
            return None
        self.summary.agreed[self.summary.agreed.index(comparison)] = deeper
        self.summary.deepest = max(self.summary.deepest, min(deeper.digits, digits))
        return deeper

    def ordinary(self, count: int, work: float) -> None:
        """Find `count` points at which it holds, or fewer if `work` runs out, and price them."""
        held: list[Probe] = []
        costs: list[float] = []
        misses, began = 0, meter.work
        for turn in range(1 if self.constant else 4 * count):
            readable = turn == 1
            try:
                with meter.allowing(10 * PLANNING_WORK):
                    probe = self.prober.readable() if readable else self.prober.ordinary()
            except MISSES:
                if turn:  # the readable point may still be within reach
                    break
                continue
            start = meter.work
            comparison = None if probe is None else self.look(probe, ProbeRole.ORDINARY)
            if comparison is not None and comparison.finding is not PointFinding.OUTSIDE:
                costs.append(meter.work - start)
                if self.nesting and costs[-1] > COSTLY_POINT and not self.constant:
                    self.digits = min(self.digits, COSTLY_DIGITS)
                if comparison.finding is PointFinding.HOLDS:
                    self.summary.shown += [comparison.probe] * readable
                    held.append(comparison.probe)
                misses += comparison.finding is PointFinding.UNKNOWN
                self.prober.bases.append(comparison.probe)
            if len(held) >= count or misses >= 2 or (turn and costs and meter.work - began > work):
                break
        # The readable point is too special to start from, unless it is all there is.
        generic = [probe for probe in held if probe not in self.summary.shown]
        self.prober.bases = generic or held or self.prober.bases
        self.cost = sum(costs[-2:]) / max(len(costs[-2:]), 1)

    def stream(
        self,
        probes: Iterable[Probe | None],
        role: ProbeRole,
        work: float,
        planning: float = PLANNING_WORK,
    ) -> bool:
        """Look at the probes while the work lasts. True if all were seen."""
        end = meter.work + work
        waiting = iter(probes)
        share = work / 3 + 12 * self.cost + (work / 3 if role is ProbeRole.ESSENTIAL else 0)
        while meter.work + self.cost / 2 < end:
            try:
                with meter.allowing(min(planning, work) + 20 * self.cost):
                    probe = next(waiting)
            except StopIteration:
                return True
            except MISSES:
                return False
            if probe is not None:
                with meter.allowing(share):
                    comparison = self.look(probe, role)
                if comparison is not None and comparison.finding is PointFinding.SUSPECT:
                    self._retry(comparison, role)
        return False

    def _retry(self, comparison: Comparison, role: ProbeRole) -> None:
        """A failure that was too costly to confirm in passing is worth the full allowance."""
        if self.summary.doubt is comparison or (
            role is ProbeRole.EXTREME and self.summary.doubt is None
        ):
            with meter.allowing(POINT_WORK):
                again = self.examiner.examine(comparison.probe, self.digits)
            if again.finding is PointFinding.HOLDS and self.summary.doubt is comparison:
                self.summary.doubt = None
            self.record(again, role)
