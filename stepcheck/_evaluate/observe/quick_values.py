"""A glance at many similar statements at one point, to few digits. It gives no verdicts.

A diagnosis tries hundreds of formulas that differ in one place. Here they share their compiled
code, their sums and integrals, and the answers of their counterparts.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from flint import acb, fmpq
from sympy import Basic, Dummy, Expr, Indexed, Integral, Order, S, Symbol

from stepcheck._evaluate.compile.compiler import Code, Frame
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import FAULTS, Expired, Misuse, NoJet, NoValue
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import accuracy, ball
from stepcheck._evaluate.observe.comparison import Comparison, PointFinding
from stepcheck._evaluate.observe.counterparts import Counterparts
from stepcheck._evaluate.observe.examiner import Examiner
from stepcheck._evaluate.observe.observation import ProbedPoint
from stepcheck._evaluate.observe.witness import _LOCK
from stepcheck._evaluate.sampling.domain import Domain, Probe
from stepcheck._evaluate.sampling.styles import Style
from stepcheck._model.admission import admit, admit_definition, admit_statement
from stepcheck._model.inert import replaced
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definitions, Quantity, kinds_in, quantities
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.terms import Point
from stepcheck._results import Settings

T = TypeVar("T")

# The least at which integrals, series and limits count as settled.
GOAL_BITS = 36
TELLING_BITS = 2  # a difference counts once it is four times its estimated error
PRECISION_BITS = 96
COUNTERPART_DIGITS = 15
# The first look pays for all that is remembered. Later ones may cost this many times as much.
FIRST_WORK = 400_000
LEAST_WORK = (2_000, 25_000)  # without and with an integral, which a typo can make trivial
DEARER = 3
COUNTERPART_WORK = 12_000  # the meter cannot see inside one
RECURSION_WORK = 40  # for each new value of a quantity: it does not count the looking up
# Values with no relation to one another, so that different formulas do not agree by accident.
ORDINARY = tuple(fmpq(p, q) for p, q in ((7, 19), (19, 13), (13, 17), (31, 11), (-5, 7), (3, 23)))

_NOTHING = Statement(S.Zero, Relation.EQUAL, S.Zero)
_NO_VALUE = (NoValue, NoJet, Misuse, Expired, RecursionError, Unsupported, *FAULTS)


class _FixedPoint(Domain):
    """A domain that stays at one point, and so forgets nothing."""

    held: Frame | None = None

    def enter(self, probe: Probe, asked: Sequence[Basic] | None = None) -> Frame:
        return super().enter(probe, asked) if self.held is None else self.held


class QuickValues:
    """`problem` names the variables; `point` lies in its domain."""

    def __init__(self, problem: Problem, settings: Settings, point: Point) -> None:
        self.work = 0.0  # in the meter's units
        self._stated = problem
        self._problem = problem = admit(problem)
        self._definitions = self._stated.definitions  # as they were given for the last look
        self._special = True
        self._domain = _FixedPoint(problem, settings.seed)
        self._counterparts = Counterparts(problem, settings, self._domain)
        self._counterparts.digits = COUNTERPART_DIGITS
        self._compiled: dict[Basic, Code] = {}  # of the problem itself
        self._failures: dict[Basic, NoValue] = {}  # of sides: the compiler keeps only values
        self._set_aside: tuple[Any, Any, Any] = ({}, {}, {})
        self._allowance: float = FIRST_WORK
        self._probe = self._metered(lambda: self._read(point))
        named = any(all(point.get(key) == at[key] for key in at) for at in problem.at)
        self._measures = named or not problem.at

    def move_to_ordinary_point(self, draw: int) -> None:
        """Leave the point for one nearby at which no variable has a special value."""
        if self._probe is not None:
            self._probe = self._metered(lambda: self._ordinary(draw))
            self._measures, self._special = not self._problem.at, False

    def calibrate(self) -> bool | None:
        """Look at the problem itself. Call this before any other look."""
        if self._probe is None:
            return None
        probe, before = self._probe, self.work
        self._domain.held = self._metered(lambda: self._domain.enter(probe))
        if self._domain.held is None:
            return None
        seen = self.admits(self._stated)
        self._compiled = dict(self._domain.compiler._compiled)
        integrates = any(part.has(Integral) for part in self._domain.parts)
        self._allowance = LEAST_WORK[integrates] + DEARER * (self.work - before)
        return seen

    def admits(self, problem: Problem) -> bool | None:
        """Whether a problem with the same variables seems to hold here; None if it has no value."""
        return self._metered(lambda: self._look(problem))

    def number(self, term: Expr) -> complex | None:
        """The value of `term` under the definitions of the last look.

        For a matrix it is a fixed combination of the entries, which keeps sums and ratios.
        """
        found = None if term.has(Order) else self._metered(lambda: self._number(term))
        return found if found is not None and math.isfinite(abs(found)) else None

    def meets(self, condition: Basic) -> bool:
        def holds() -> bool:
            alone = self._admitted(replace(_NOTHING, given=(condition,)))
            return all(map(self._value, alone.given))

        return bool(self._metered(holds))

    def _number(self, term: Expr) -> complex:
        alone = Statement(term, Relation.EQUAL, S.Zero, self._stated.statement.given)
        value = self._value(self._admitted(alone).lhs)
        entries = value.entries if type(value) is Matrix else [value]
        return sum((complex(acb(ball(e))) / math.sqrt(1 + j) for j, e in enumerate(entries)), 0j)

    def _admitted(self, statement: Statement) -> Statement:
        """In the variables of the point. Admission makes new dummies each time."""
        statement = admit_statement(statement, self._definitions)
        known = set(self._domain.variables)
        if new := statement.variables - known:
            renamed = dict(zip(_dummies(new), _dummies(known), strict=False))
            if len(renamed) < len(new):
                raise Unsupported("it has a variable that the point lacks", "")
            return statement.mapped(lambda part: replaced(part, renamed))
        return statement

    def _value(self, term: Basic) -> Value:
        if term in self._failures:
            raise self._failures[term].with_traceback(None)
        return self._domain.compiler.code(term)(self._domain.held or {})

    def redefine(self, definitions: Definitions) -> None:
        """Set aside what rests on a changed definition, until the problem's own is back."""
        compiler, own = self._domain.compiler, self._problem.definitions
        if definitions is self._definitions:
            return
        stated = self._stated.definitions
        changed = {kind: new for kind, new in definitions.items() if new is not stated.get(kind)}
        admitted = {kind: admit_definition(new, definitions) for kind, new in changed.items()}
        self._definitions = definitions
        if compiler.definitions is own:
            self._set_aside = compiler._quantities, compiler.memory, self._failures
        compiler.definitions = {**own, **admitted} if changed else own
        compiler._compiled = dict(self._compiled)
        compiler._quantities, compiler.memory, self._failures = self._set_aside
        if changed:
            self._forget(set(changed))

    def _forget(self, stale: set[type[Quantity]]) -> None:
        compiler = self._domain.compiler
        uses = {kind: set(quantities(d.parts)) for kind, d in self._problem.definitions.items()}
        while more := {kind for kind in uses.keys() - stale if uses[kind] & stale}:
            stale |= more

        def is_fresh(term: object) -> bool:
            return not isinstance(term, Basic) or stale.isdisjoint(kinds_in(term))

        # Values are remembered under a definition, or under the slot of a sum or an integral.
        names: set[object] = {d for kind, d in compiler.definitions.items() if kind not in stale}
        names |= {slot for term, slot in compiler._slots.items() if is_fresh(term)}
        memory: dict[Any, Any] = compiler.memory
        compiler.memory = {key: value for key, value in memory.items() if key[0] in names}
        compiler._compiled = {t: code for t, code in self._compiled.items() if is_fresh(t)}
        compiler._quantities = {k: q for k, q in compiler._quantities.items() if k not in stale}
        self._failures = {t: failure for t, failure in self._failures.items() if is_fresh(t)}

    def _look(self, problem: Problem) -> bool | None:
        assert self._probe is not None
        self.redefine(problem.definitions)
        problem = replace(problem, statement=self._admitted(problem.statement))
        examiner = Examiner(problem, self._domain, self._counterparts)
        sides = (problem.statement.lhs, problem.statement.rhs)
        examiner.sides = list(map(self._failing_once, sides, examiner.sides))
        asked, known = len(self._counterparts._answers), len(self._domain.compiler.memory)
        try:
            seen = _seems(examiner._attempt(self._probe, counterpart=False), problem, self._special)
            if problem.counterpart and self._measures and seen is not False:
                seen = _seems(
                    examiner._attempt(self._probe, counterpart=True), problem, self._special
                )
        finally:
            self.work += COUNTERPART_WORK * (len(self._counterparts._answers) - asked)
            self.work += RECURSION_WORK * max(len(self._domain.compiler.memory) - known, 0)
        return seen

    def _failing_once(self, side: Basic, code: Code) -> Code:
        def value(frame: Frame) -> Value:
            if side not in self._failures:
                try:
                    return code(frame)
                except NoValue as failure:
                    self._failures[side] = failure
            raise self._failures[side].with_traceback(None)

        return value

    def _read(self, point: Point) -> Probe | None:
        own = self._domain.variables
        if isinstance(point, ProbedPoint) and list(map(str, point.variables)) == list(
            map(str, own)
        ):
            return point.probe
        if any(variable not in point for variable in self._domain.variables):
            return None
        with meter.exactly(True):
            values = {key: self._value(value) for key, value in point.items()}
        entries = {
            (key.base, tuple(map(int, key.indices))): value
            for key, value in values.items()
            if isinstance(key, Indexed)
        }
        probe = Probe(tuple(values[variable] for variable in self._domain.variables), entries)
        return self._domain.settle(probe)

    def _ordinary(self, draw: int) -> Probe | None:
        assert self._probe is not None
        probe = replace(self._probe, entries={}, style=Style.GENERIC, draw=draw, solved=())
        # Backwards and forwards, since one variable often bounds another.
        positions = range(len(probe.values))
        moved = set()
        for position in (*reversed(positions), *positions):
            start = probe.values[position]
            if self._domain.variables[position].is_integer:
                values = [start + step for step in (2 + (position + draw) % 2, 1, -1)]
            else:
                turn = (position + 2 * draw) % len(ORDINARY)
                values = [
                    value + fmpq(position, 101) for value in ORDINARY[turn:] + ORDINARY[:turn]
                ]
            for value in () if position in moved else values:
                other = self._domain.settle(probe.put(position, value), [position])
                if other is not None and self._domain.contains(other):
                    probe = other
                    moved.add(position)
                    break
        return probe if moved else self._domain.settle(probe)

    def _metered(self, work: Callable[[], T]) -> T | None:
        with _LOCK:
            # Not `start`: nothing here is timed, and the clock costs more than most looks do.
            meter.work, meter.next_look = 0.0, math.inf
            meter.forget()
            try:
                with (
                    meter.at(PRECISION_BITS, GOAL_BITS),
                    meter.allowing(self._allowance),
                ):
                    return work()
            except _NO_VALUE:
                return None
            finally:
                self.work += meter.work


def _dummies(variables: Iterable[Symbol]) -> list[Dummy]:
    return sorted((v for v in variables if isinstance(v, Dummy)), key=lambda v: v.dummy_index)


def _seems(comparison: Comparison, problem: Problem, special: bool) -> bool | None:
    statement = problem.statement
    if comparison.finding in (PointFinding.FAILS, PointFinding.SUSPECT):
        return False
    # To make both sides infinite is no way to make them agree.
    if comparison.diverges and not (statement.lhs.is_infinite or statement.rhs.is_infinite):
        return None
    if comparison.finding is PointFinding.OVERLAP and comparison.difference is not None:
        difference = ball(comparison.difference)
        equal = statement.relation is Relation.EQUAL or comparison.counterpart is not None
        if accuracy(difference) >= TELLING_BITS and (equal or difference.real < 0):
            return False
    # At a special point even the right formula may stand on a jump.
    unsettled = special and comparison.finding is PointFinding.UNSETTLED
    return unsettled or comparison.finding in (PointFinding.HOLDS, PointFinding.OVERLAP) or None
