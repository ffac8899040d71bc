"""Reject candidate repairs by quick values at a few points. The rest still need a full check."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import DiracDelta, Expr, Integral, Limit, Order, S
from sympy.logic.boolalg import Boolean

from stepcheck._diagnose.repairs.candidates import Candidate
from stepcheck._diagnose.repairs.counterpart_memo import remembering
from stepcheck._evaluate import observe
from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._evaluate.observe.quick_values import QuickValues
from stepcheck._judge.context import Context
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Relation
from stepcheck._model.terms import Point

# In the evaluator's units, which are about a microsecond. Building a candidate is work too.
MOST_WORK = 600_000
CANDIDATE_WORK = 400
# Where there is no quick value at the counterexample, the numeric witness has to evaluate it.
OBSERVATION_WORK = 15_000
ORDINARY_POINTS = 2
# An ordinary point rejects more, and so comes first unless it costs this many times as much.
COST_RATIO = 2
VANISHING = 1e-9  # a quick value of a zero limit is right to about ten places
SMALL_INTEGERS = (S(1), S(2), S(3))


class Screening:
    """Points at which a repair must hold. It learns another from each repair that is refuted."""

    def __init__(self, problem: Problem, counterexample: Point, context: Context) -> None:
        self._problem, self._context, self._counterexample = problem, context, counterexample
        self._spent = 0.0
        self._screened: dict[object, bool] = {}
        self._quick_values: list[QuickValues] = []
        self._measures = any(definition.body is None for definition in problem.definitions.values())
        self.holds_somewhere = False  # at an ordinary point
        self.at_fault = QuickValues(problem, context.settings, counterexample)
        # A missing value may be the fault in the statement, or only beyond a quick evaluation.
        self._readable = self.at_fault.calibrate() is False
        if self._readable:
            # A counterexample is made as simple as can be, so that much holds there by accident.
            for draw in range(0 if self._measures else ORDINARY_POINTS):
                quick = QuickValues(problem, context.settings, counterexample)
                quick.move_to_ordinary_point(draw)
                holds = quick.calibrate()
                if holds is False:
                    self._quick_values.append(quick)
                    break
                self.holds_somewhere |= bool(holds)
                self._spent += quick.work
            self._quick_values.append(self.at_fault)
        # The most ordinary point at which the statement is false.
        self.quick = self._quick_values[0] if self._quick_values else self.at_fault
        self.first_work = self.quick.work  # of evaluating the whole statement once
        self._faults = [self.at_fault, self.quick]
        if self.quick.work > COST_RATIO * self.at_fault.work + CANDIDATE_WORK:
            self._quick_values.reverse()
        if self._readable and self._quick_values[0].work > 2 * CANDIDATE_WORK:
            self._quick_values[:0] = self._smaller()
        # The first evaluation is not counted: checking the statement needed it too.
        self._spent -= min(sum(quick.work for quick in self._quick_values), MOST_WORK)

    def _smaller(self) -> list[QuickValues]:
        """A counterexample with lower integers, if that is cheaper: recursions grow with them."""
        point, best = dict(self._counterexample), []
        if self._measures:
            return []
        counters = [v for v in self._problem.statement.variables if v.is_integer and v in point]
        for variable in sorted(counters, key=str):
            for value in (value for value in SMALL_INTEGERS if value < point[variable]):
                quick = QuickValues(
                    self._problem, self._context.settings, point | {variable: value}
                )
                if quick.calibrate() is False:
                    point[variable], best = value, [quick]
                    break
        return [quick for quick in best if COST_RATIO * quick.work < self._quick_values[0].work]

    @property
    def is_reliable(self) -> bool:
        """Whether it has a point at which a wrong repair would hardly hold by accident."""
        return self.quick is not self.at_fault

    def spent(self) -> float:
        """The share of its work that it has done."""
        return (self._spent + sum(quick.work for quick in self._quick_values)) / MOST_WORK

    def passes(self, candidate: Candidate) -> bool:
        if candidate.edit is None and (candidate.restricts or candidate.claim.statement.decimal):
            return True  # it was chosen to suit the counterexample
        self._spent += CANDIDATE_WORK
        if (draft := candidate.draft) is None:
            return False
        key = draft.statement, candidate.definition and candidate.edit and candidate.edit.draft
        if key not in self._screened:
            self._screened[key] = self.admits(draft)
        return self._screened[key]

    def degenerates(self, side: Expr) -> bool:
        """Whether an integral or a limit makes `side` zero or infinite wherever it was seen."""
        if not (self.is_reliable and side.has(Integral, Limit)):
            return False
        statement = self._problem.statement
        if any(part.has(Order, DiracDelta) for part in (statement.lhs, statement.rhs)):
            return False  # a side need not have a value by itself
        values = [quick.number(side) for quick in (self.quick, self.at_fault)]
        if None in values:
            return values == [None, None]
        small = all(value is not None and abs(value) < VANISHING for value in values)
        return small and self.vanishes(self._problem, side)

    def vanishes(self, problem: Problem, side: Expr) -> bool:
        zero = replace(problem.statement, lhs=side, relation=Relation.EQUAL, rhs=S.Zero)
        return self.quick_check(Problem(zero, problem.definitions)).finding is Finding.AGREES

    def excludes_known_faults(self, given: Sequence[Boolean]) -> bool:
        """Whether these hypotheses leave out each point where the statement was seen to fail."""
        return not any(all(map(quick.meets, given)) for quick in self._faults)

    def admits(self, problem: Problem) -> bool:
        if self._readable:
            return all(quick.admits(problem) for quick in self._quick_values)
        self._spent += OBSERVATION_WORK
        return self.quick_check(problem, self._counterexample).finding is Finding.AGREES

    def learn(self, point: Point) -> None:
        quick = QuickValues(self._problem, self._context.settings, point)
        holds = quick.calibrate()
        if holds is False:
            self._faults.append(quick)
        if self._readable and holds is not None:
            self._quick_values.append(quick)

    def quick_check(self, problem: Problem, *points: Point) -> Observation:
        """The numeric witness in its quick form: at `points`, or else at a few of its own."""
        return observe(
            remembering(problem),
            self._context.settings,
            seconds=self._context.seconds_left,
            suggestions=points,
            only_suggestions=bool(points),
            quick=True,
        )
