"""Throw out the candidate repairs that are wrong at a glance. The rest are not yet right."""

from collections.abc import Iterable, Iterator

from sympy import S

from stepcheck._evaluate import observe
from stepcheck._evaluate.gauge import Gauge
from stepcheck._evaluate.observation import Finding, Observation
from stepcheck._judge.candidates import Candidate
from stepcheck._judge.context import Context
from stepcheck._judge.recall import remembering
from stepcheck._state.problem import Problem
from stepcheck._state.terms import Point

# In the evaluator's units, which are about a microsecond. Building a candidate is work too.
MOST_WORK = 600_000
CANDIDATE_WORK = 400
# Where no gauge can read the counterexample, the numeric witness itself must look.
OBSERVATION_WORK = 15_000
ORDINARY_POINTS = 2
# An ordinary point throws out more, and so comes first unless it costs this many times as much.
DEARER_BY = 2
SMALL_INTEGERS = (S(1), S(2), S(3))


class Sieve:
    """Points at which a repair must hold. It learns another from each repair that is refuted."""

    def __init__(self, problem: Problem, counterexample: Point, context: Context) -> None:
        self._problem, self._context, self._counterexample = problem, context, counterexample
        self._spent = 0.0
        self._sifted: dict[object, bool] = {}
        self._gauges: list[Gauge] = []
        self.at_fault = Gauge(problem, context.settings, counterexample)
        # No value may be the very fault, or else the gauge's own shortcoming.
        self._readable = self.at_fault.calibrate() is False
        if self._readable:
            # A counterexample is made as simple as can be, so that much holds there by accident.
            for draw in range(ORDINARY_POINTS):
                gauge = Gauge(problem, context.settings, counterexample)
                gauge.move_to_ordinary_point(draw)
                if gauge.calibrate() is False:
                    self._gauges.append(gauge)
                    break
                self._spent += gauge.work
            self._gauges.append(self.at_fault)
        # The most ordinary point at which the statement is false.
        self.gauge = self._gauges[0] if self._gauges else self.at_fault
        if self.gauge.work > DEARER_BY * self.at_fault.work + CANDIDATE_WORK:
            self._gauges.reverse()
        if self._readable and self._gauges[0].work > 2 * CANDIDATE_WORK:
            self._gauges[:0] = self._smaller()
        # The first look is one that checking the statement has needed as well.
        self._spent -= min(sum(gauge.work for gauge in self._gauges), MOST_WORK)

    def _smaller(self) -> list[Gauge]:
        """A counterexample with lower integers, if that is cheaper: recursions grow with them."""
        point, best = dict(self._counterexample), []
        if any(definition.body is None for definition in self._problem.definitions.values()):
            return []
        counters = [v for v in self._problem.statement.variables if v.is_integer and v in point]
        for variable in sorted(counters, key=str):
            for value in (value for value in SMALL_INTEGERS if value < point[variable]):
                gauge = Gauge(self._problem, self._context.settings, point | {variable: value})
                if gauge.calibrate() is False:
                    point[variable], best = value, [gauge]
                    break
        return [gauge for gauge in best if DEARER_BY * gauge.work < self._gauges[0].work]

    def spent(self) -> float:
        """The share of its work that it has done."""
        return (self._spent + sum(gauge.work for gauge in self._gauges)) / MOST_WORK

    def sift(self, candidates: Iterable[Candidate], share: float = 1) -> Iterator[Candidate]:
        for candidate in candidates:
            if self.spent() > share:
                return
            self._spent += CANDIDATE_WORK
            if (draft := candidate.draft) is None:
                continue
            key = draft.statement, candidate.definition and candidate.edit and candidate.edit.draft
            if key not in self._sifted:
                self._sifted[key] = self.admits(draft)
            if self._sifted[key]:
                yield candidate

    def admits(self, problem: Problem) -> bool:
        if self._readable:
            return all(gauge.admits(problem) for gauge in self._gauges)
        self._spent += OBSERVATION_WORK
        return self.glance(problem, self._counterexample).finding is Finding.AGREES

    def learn(self, point: Point) -> None:
        gauge = Gauge(self._problem, self._context.settings, point)
        if self._readable and gauge.calibrate() is not None:
            self._gauges.append(gauge)

    def glance(self, problem: Problem, point: Point | None = None) -> Observation:
        """The numeric witness in its quick form: at `point`, or else at a few of its own."""
        return observe(
            remembering(problem),
            self._context.settings,
            seconds=self._context.seconds_left,
            suggestions=() if point is None else (point,),
            only_suggestions=point is not None,
            quick=True,
        )
