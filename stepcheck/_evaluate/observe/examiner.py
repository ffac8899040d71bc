"""Decide a statement at one point, raising the precision until the answer is beyond doubt."""

import math
from dataclasses import replace

from flint import fmpq

from stepcheck._evaluate.compile.compiler import Code, Frame, weight
from stepcheck._evaluate.functions.elementary import part
from stepcheck._evaluate.numbers.exact import Value, is_exact
from stepcheck._evaluate.numbers.failures import (
    FAULTS,
    Diverges,
    NoJet,
    NoValue,
    OutOfReach,
    Outside,
    TooCostly,
    Undefined,
    Unsettled,
)
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import BITS_PER_DIGIT, meter
from stepcheck._evaluate.numbers.values import (
    Infinity,
    NotReal,
    accuracy,
    ball,
    magnitude,
    radius,
    real,
)
from stepcheck._evaluate.observe.comparison import PARTIAL_DATA, Comparison, PointFinding
from stepcheck._evaluate.observe.counterparts import Counterparts
from stepcheck._evaluate.sampling.domain import Domain, Probe
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Relation

GOAL_GUARD = 10  # bits beyond the digits asked for, lost in the arithmetic around a quadrature
PRECISION_GUARD = 32  # bits of working precision beyond the goal
MOST_BITS = 12_000  # enough to see exp(−8000) beside 1
FEWEST_DIGITS = 12  # an agreement to fewer is no evidence: near misses of 10 digits are known
COSTLY_CONFIRMATION = 200_000  # work, beyond which it seeks only the digits that show the gap
MARGIN_BITS = 10  # a difference must be a thousand times an error that is only estimated
CONSISTENT_BITS = 7  # and two computations of it must agree to about one per cent


class Examiner:
    def __init__(self, problem: Problem, domain: Domain, counterparts: Counterparts) -> None:
        statement = problem.statement
        self.domain = domain
        self.counterparts = counterparts
        self.relation = statement.relation
        self.strict = self.relation in (Relation.LESS, Relation.GREATER)
        self.sides = domain.compiler.codes([statement.lhs, statement.rhs])
        self._counterpart = problem.counterpart
        self._tolerance = statement.tolerance is not None and domain.compiler.code(
            statement.tolerance
        )
        self.cost = 22 + weight(statement.lhs) + weight(statement.rhs)
        self._hunger = 1.0  # the ratio of precision to goal that earlier points turned out to need

    def examine(
        self, probe: Probe, digits: int, *, counterpart: bool = False, exact: bool = False
    ) -> Comparison:
        """With `counterpart`, the left side is compared with that, not with the right side."""
        self.counterparts.point = probe.key if self.domain.data.present else None
        self.counterparts.digits = digits
        goal = int(digits * BITS_PER_DIGIT) + GOAL_GUARD
        start = meter.work
        first = self._climb(probe, digits, goal, counterpart, exact)
        if first.finding is not PointFinding.FAILS or first.certain or first.sampled:
            return first
        higher = goal + min(goal // 4, 60) + 10
        if meter.work - start > COSTLY_CONFIRMATION and first.difference is not None:
            higher = int(min(higher, max(60, goal + 3 * MARGIN_BITS - accuracy(first.difference))))
        meter.careful, rigorous, meter.rigorous = True, meter.rigorous, True
        try:
            second = self._climb(probe, digits, higher, counterpart)
        finally:
            meter.careful, meter.rigorous = False, rigorous
        if second.finding is PointFinding.HOLDS or confirms(first, second):
            return second
        return replace(first, finding=PointFinding.SUSPECT)

    def _climb(
        self, probe: Probe, digits: int, goal: int, counterpart: bool, symbolic: bool = False
    ) -> Comparison:
        precision = int(goal * self._hunger) + PRECISION_GUARD
        best, rounds = None, 0
        while True:
            with meter.at(precision, goal), meter.exactly(symbolic):
                comparison = self._attempt(probe, counterpart)
            rounds += 1
            if comparison.finding is PointFinding.UNKNOWN and best is not None:
                return self._settle_for(best)
            if comparison.finding is PointFinding.OVERLAP:
                best = comparison
                if comparison.sampled or self._is_enough(comparison, digits, rounds):
                    return self._settle_for(comparison)
            elif comparison.finding is not PointFinding.UNSETTLED:
                return comparison
            if meter.starved:
                precision = precision * 2 + 20
                self._hunger = min(3.3, self._hunger + 1.15)
            elif comparison.finding is PointFinding.OVERLAP and comparison.estimated:
                if (
                    meter.stalled
                    or rounds > 3 + self.strict
                    or (self.counterparts.used and rounds > 1)
                ):
                    return self._settle_for(comparison)
                lacking = max(digits - comparison.digits, 0) * BITS_PER_DIGIT
                more = goal if self.strict else int(min(lacking + 16, 2 * goal))
                goal, precision = goal + more, precision + 2 * more
            elif not symbolic and (comparison.digits < 2 or comparison is not best or self.strict):
                symbolic = True
            else:
                goal += 0 if meter.estimated else 2 * precision
                precision *= 3
            if precision > max(MOST_BITS, 5 * digits * BITS_PER_DIGIT):
                return self._settle_for(best or comparison)

    def _is_enough(self, comparison: Comparison, digits: int, rounds: int) -> bool:
        if self.strict or comparison.digits < digits - 2 * self.counterparts.used:
            return False
        # Two sides that both look like zero may be noise: see them shrink once more.
        return (
            rounds > 1
            or comparison.estimated
            or not _both_vanish(comparison.left, comparison.right)
        )

    def _settle_for(self, comparison: Comparison) -> Comparison:
        if comparison.finding is not PointFinding.OVERLAP:
            return replace(comparison, finding=PointFinding.UNKNOWN)
        if comparison.sampled:
            if (
                self.relation in (Relation.EQUAL, Relation.CLOSE)
                or comparison.counterpart is not None
            ):
                return replace(comparison, finding=PointFinding.HOLDS, digits=math.inf)
            return replace(comparison, finding=PointFinding.TIED, reason="the error bars overlap")
        if comparison.digits < min(FEWEST_DIGITS, self.counterparts.digits - 2):
            return replace(
                comparison, finding=PointFinding.UNKNOWN, reason="too few digits can be trusted"
            )
        tied = self.strict and comparison.counterpart is None
        return replace(comparison, finding=PointFinding.TIED if tied else PointFinding.HOLDS)

    def _attempt(self, probe: Probe, counterpart: bool) -> Comparison:
        meter.forget()
        self.counterparts.used = self.counterparts.sampled = False
        comparison = Comparison(PointFinding.UNKNOWN, probe)
        try:
            frame = comparison.frame = self.domain.enter(probe)
            meter.spend(self.cost * meter.light * (4 if meter.symbolic else 1))
            comparison.left = _side(self.sides[0], frame)
            if counterpart:
                self._against_counterpart(comparison, frame)
            else:
                comparison.right = _side(self.sides[1], frame)
                self._judge(comparison, comparison.left, comparison.right, self.relation)
            if self.domain.data.present:
                self._confirm_data(comparison)
        except Outside as failure:
            comparison.finding, comparison.reason = PointFinding.OUTSIDE, failure.reason
            self.domain.note(failure)
        except NoValue as failure:
            unsettled = isinstance(failure, Unsettled)
            comparison.finding = PointFinding.UNSETTLED if unsettled else PointFinding.UNKNOWN
            comparison.reason, comparison.failure = failure.reason, failure.with_traceback(None)
        except FAULTS as fault:
            comparison.finding, comparison.reason = (
                PointFinding.UNKNOWN,
                f"{type(fault).__name__}: {fault}",
            )
        comparison.entries, comparison.functions = (
            self.domain.data.drawn,
            self.domain.data.functions,
        )
        comparison.estimated, comparison.sampled = meter.estimated, self.counterparts.sampled
        comparison.certain = comparison.finding in (
            PointFinding.HOLDS,
            PointFinding.FAILS,
        ) and not (meter.estimated or comparison.sampled)
        return comparison

    def _confirm_data(self, comparison: Comparison) -> None:
        data = self.domain.data
        if data.may_diverge and comparison.diverges:
            raise Outside("these data do not die away")
        data.confirm()
        if comparison.finding is PointFinding.FAILS and not data.extends():
            comparison.finding, comparison.reason = PointFinding.SUSPECT, PARTIAL_DATA

    def _against_counterpart(self, comparison: Comparison, frame: Frame) -> None:
        assert self._counterpart is not None
        if isinstance(comparison.left, Unsettled):
            raise comparison.left
        if isinstance(comparison.left, Undefined):
            comparison.finding, comparison.reason = (
                PointFinding.BOTH_UNDEFINED,
                comparison.left.reason,
            )
            return
        values = {variable: frame[j] for j, variable in enumerate(self.domain.variables)}
        measured = self.counterparts.call(self._counterpart, values)
        if isinstance(comparison.left, OutOfReach):  # the counterpart stands in for the left side
            comparison.left, comparison.right = measured, _side(self.sides[1], frame)
            self._judge(comparison, measured, comparison.right, self.relation)
            return
        comparison.counterpart = measured
        self._judge(comparison, comparison.left, measured, Relation.EQUAL)

    def _judge(self, comparison: Comparison, left: Value, right: Value, relation: Relation) -> None:
        if isinstance(left, NoValue) or isinstance(right, NoValue):
            _judge_failures(comparison, left, right)
        elif type(left) is Matrix or type(right) is Matrix:
            self._judge_matrices(comparison, left, right, relation)
        elif type(left) is Infinity or type(right) is Infinity:
            _judge_infinities(comparison, left, right, relation)
        elif relation is Relation.EQUAL:
            self._judge_equality(comparison, left, right)
        else:
            if relation is Relation.CLOSE:
                assert self._tolerance
                left, right = part("Abs", left - right), self._tolerance(comparison.frame)
            elif relation in (Relation.GREATER, Relation.AT_LEAST):
                left, right = right, left
            self._judge_order(comparison, left, right)

    def _judge_matrices(
        self, comparison: Comparison, a: Value, b: Value, relation: Relation
    ) -> None:
        if relation is not Relation.EQUAL:
            raise OutOfReach("matrices can only be compared for equality")
        a, b = (m.rows[0][0] if getattr(m, "shape", ()) == (1, 1) else m for m in (a, b))
        if type(a) is not Matrix and type(b) is not Matrix:
            return self._judge(comparison, a, b, relation)
        if type(a) is not type(b):
            raise OutOfReach("a matrix is compared with a number")
        finding, digits = PointFinding.HOLDS if a.shape == b.shape else PointFinding.FAILS, math.inf
        meter.spend(3 * len(a.entries))
        for pair in zip(a.entries, b.entries, strict=False):
            if finding is not PointFinding.FAILS:
                self._judge(comparison, *pair, relation)
                finding = (
                    finding if comparison.finding is PointFinding.HOLDS else comparison.finding
                )
                digits = min(digits, comparison.digits)
        comparison.finding, comparison.digits = finding, digits
        return None

    def _judge_equality(self, comparison: Comparison, left: Value, right: Value) -> None:
        difference = comparison.difference = left - right
        if type(difference) is fmpq:
            comparison.finding = PointFinding.HOLDS if difference == 0 else PointFinding.FAILS
            return
        difference = _checked(difference)
        noise = (
            self.counterparts.used
            and (ball(left).contains(0) or ball(right).contains(0))
            and not (is_exact(left) and is_exact(right))
            and meter.estimated
            and magnitude(difference) < -self.counterparts.digits * BITS_PER_DIGIT
        )
        if difference.is_zero():
            comparison.finding = PointFinding.HOLDS
        elif noise:  # a counterpart's zero is only as good as its digits
            comparison.finding, comparison.digits = PointFinding.OVERLAP, self.counterparts.digits
        elif self._separates(difference):
            comparison.finding = PointFinding.FAILS
        else:
            comparison.finding, comparison.digits = (
                PointFinding.OVERLAP,
                _agreement(left, right, difference),
            )

    def _judge_order(self, comparison: Comparison, small: Value, large: Value) -> None:
        try:
            small, large = real(small), real(large)
        except NotReal:
            comparison.finding = PointFinding.NOT_REAL
            return
        gap = comparison.difference = large - small
        if type(gap) is not fmpq:
            gap = _checked(gap).real
        if gap == 0:
            comparison.finding = PointFinding.FAILS if self.strict else PointFinding.HOLDS
        elif type(gap) is fmpq or self._separates(gap):
            comparison.finding = PointFinding.HOLDS if gap > 0 else PointFinding.FAILS
            if type(gap) is not fmpq and not self.counterparts.sampled:
                known = max(min(accuracy(small), accuracy(large)), accuracy(gap))
                comparison.digits = max(1, min(meter.goal, known) / BITS_PER_DIGIT)
        elif not self.strict and not meter.estimated and gap >= 0:
            comparison.finding, comparison.digits = PointFinding.HOLDS, meter.goal / BITS_PER_DIGIT
        else:
            comparison.finding, comparison.digits = (
                PointFinding.OVERLAP,
                _agreement(small, large, gap),
            )

    def _separates(self, difference: Value) -> bool:
        if difference.contains(0):
            return False
        if not meter.estimated or self.counterparts.sampled:
            return True
        return accuracy(difference) >= MARGIN_BITS


def _side(code: Code, frame: Frame) -> Value:
    try:
        return code(frame)
    except (Outside, TooCostly):
        raise
    except NoValue as failure:
        return failure.with_traceback(None)
    except (NoJet, RecursionError):
        return OutOfReach("a definition or a derivative is nested too deeply")


def _checked(difference: Value) -> Value:
    difference = ball(difference)
    if not difference.is_finite():
        raise Unsettled("a value is too near a singularity, or too large")
    return difference


def _both_vanish(left: Value, right: Value) -> bool:
    numbers = all(side is not None and type(side) is not Matrix for side in (left, right))
    return numbers and bool(ball(left).contains(0) and ball(right).contains(0))


def _agreement(left: Value, right: Value, difference: Value) -> float:
    """Digits, relative to the sides; absolute where both may be zero."""
    known = [magnitude(side) for side in (left, right) if not ball(side).contains(0)]
    return min(max(known, default=0) - magnitude(difference), MOST_BITS) / BITS_PER_DIGIT


def _judge_failures(comparison: Comparison, left: Value, right: Value) -> None:
    failures = [side for side in (left, right) if isinstance(side, NoValue)]
    for kind in (OutOfReach, Unsettled):
        for failure in failures:
            if isinstance(failure, kind):
                raise failure
    comparison.reason = failures[0].reason
    other = right if left is failures[0] else left
    if len(failures) == 2 or (type(other) is Infinity and isinstance(failures[0], Undefined)):
        comparison.finding = PointFinding.BOTH_UNDEFINED
    elif isinstance(failures[0], Diverges):
        comparison.finding = PointFinding.FAILS
    else:
        comparison.finding = PointFinding.ONE_UNDEFINED


def _judge_infinities(
    comparison: Comparison, left: Value, right: Value, relation: Relation
) -> None:
    a, b = (side.sign if type(side) is Infinity else 0 for side in (left, right))
    for side in (left, right):
        if type(side) is not Infinity:
            _checked(side)
    holds = {
        Relation.EQUAL: a == b,
        Relation.LESS: a < b,
        Relation.AT_MOST: a <= b,
        Relation.GREATER: a > b,
        Relation.AT_LEAST: a >= b,
    }
    comparison.finding = PointFinding.HOLDS if holds.get(relation) else PointFinding.FAILS
    if meter.estimated:
        comparison.digits = meter.goal / BITS_PER_DIGIT


def confirms(first: Comparison, second: Comparison) -> bool:
    if second.finding is not PointFinding.FAILS or first.diverges != second.diverges:
        return False
    if second.certain or first.difference is None or second.difference is None:
        return True
    a, b = ball(first.difference), ball(second.difference)
    if a.is_zero() and b.is_zero():
        return True
    change = (a.mid() - b.mid()).abs_upper() + radius(b)
    return magnitude(change) < magnitude(b) - CONSISTENT_BITS
