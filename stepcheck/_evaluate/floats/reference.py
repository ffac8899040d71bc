"""The value of a formula at given inputs, taken as exact, to as many bits as are wanted."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq
from sympy import Basic, FunctionMatrix, ImmutableMatrix, MatrixSymbol, Order, Tuple
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.compile.features import nesting
from stepcheck._evaluate.floats.inputs import Inputs, Layout
from stepcheck._evaluate.numbers.exact import I, Value
from stepcheck._evaluate.numbers.failures import (
    FAULTS,
    Misuse,
    NoJet,
    NoMethod,
    OutOfReach,
    Undefined,
    Unsettled,
)
from stepcheck._evaluate.numbers.matrices import Matrix, tabulate
from stepcheck._evaluate.numbers.meter import BITS_PER_DIGIT, meter
from stepcheck._evaluate.numbers.values import (
    Infinity,
    ball,
    finite,
    integer,
    loose,
    magnitude,
    radius,
)
from stepcheck._evaluate.observe.counterparts import Counterparts
from stepcheck._evaluate.observe.examiner import MOST_BITS, PRECISION_GUARD
from stepcheck._evaluate.sampling.domain import Domain
from stepcheck._evaluate.sampling.styles import Key, name_of
from stepcheck._model.admission import admit
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definitions
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Settings

DOUBLE_BITS = 64  # enough to round to a float, and to see an error in its last place
UNDERFLOW_BITS = -1_090  # an error below this is lost in a float
MOST_ESTIMATES = 3  # an error that is estimated seldom yields to more rounds


def exact(number: Any) -> Value:
    """A float stands for its binary value."""
    if isinstance(number, complex | np.complexfloating):
        return exact(number.real) + I * exact(number.imag)
    if isinstance(number, float | np.floating) and math.isinf(number):
        return Infinity(1 if number > 0 else -1)
    if isinstance(number, float | np.floating | Fraction):
        return fmpq(*number.as_integer_ratio())
    return fmpq(int(number)) if isinstance(number, int | np.integer | np.bool_) else number


def entries_of(value: Value) -> list[Value]:
    return value.entries if type(value) is Matrix else [value]


class _Arrays:
    """The data of one point, as the compiler asks for them."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self.drawn: dict[Key, Value] = {}

    def entry(self, owner: Basic, indices: Sequence[Value]) -> Value:
        wholes: Any = tuple(map(integer, indices))
        if None in wholes:
            raise Undefined(f"an index of {name_of(owner)} is not an integer")
        if (owner, wholes) not in self.drawn:
            array, start = self._inputs.values[owner], self._inputs.starts[owner]
            place = tuple(index - first for index, first in zip(wholes, start, strict=True))
            if not all(0 <= at < length for at, length in zip(place, array.shape, strict=True)):
                raise OutOfReach(f"{name_of(owner)}{list(wholes)} lies outside its array")
            self.drawn[owner, wholes] = exact(array[place])
        value = self.drawn[owner, wholes]
        return value if meter.symbolic else loose(value)

    def matrix(self, owner: Basic, height: int, width: int) -> Matrix:
        return tabulate(height, width, lambda i, j: self.entry(owner, [fmpq(i), fmpq(j)]))

    def outcomes(self) -> list[Value]:
        raise NoMethod("a random variable has no distribution", "take one from sympy.stats")


class Reference:
    """Use it under `metered`. It does not ask whether the inputs meet the hypotheses."""

    def __init__(
        self,
        formula: Basic,
        given: Sequence[Basic],
        definitions: Definitions,
        settings: Settings,
    ) -> None:
        if formula.has(Order):
            raise Misuse("a formula with O(·) has no value", "take it out with .removeO()")
        itself = Statement(formula, Relation.EQUAL, formula, tuple(given))
        self.problem = problem = admit(Problem(itself, definitions))
        self.formula = problem.statement.lhs
        self._domain = Domain(problem, settings.seed)
        for function in sorted(Tuple(*self._domain.parts).atoms(AppliedUndef), key=str):
            raise Misuse(
                f"{function.func} is an arbitrary function, so the formula has no one value",
                "put a formula in its place, or define it as a quantity",
            )
        self.variables = self._domain.variables
        whole = Tuple(self.formula)
        self.is_explicit = whole.has(ImmutableMatrix, FunctionMatrix) and not whole.has(
            MatrixSymbol
        )
        self.estimates = bool(nesting(self.formula, problem.definitions))
        self.layout = Layout([self.formula], problem.definitions)
        self._counterparts = Counterparts(problem, settings, self._domain)
        self._code = self._domain.compiler.code(self.formula)

    def value(self, inputs: Inputs, bits: int = DOUBLE_BITS, floor: int = UNDERFLOW_BITS) -> Value:
        """A ball with `bits` right, or a radius below 2^floor, if that is within reach."""
        goal, precision, estimates = bits, bits + PRECISION_GUARD, 0
        symbolic, best = False, None
        while precision <= max(MOST_BITS, 5 * bits):
            try:
                with meter.at(precision, goal), meter.exactly(symbolic):
                    best = self._attempt(inputs)
                    lacking = _lacking(best, bits, floor)
            except Unsettled:
                symbolic, precision = True, precision * (3 if symbolic else 1)
                continue
            estimates += meter.estimated
            if lacking <= 0 or meter.stalled or estimates >= MOST_ESTIMATES:
                break
            more = int(min(lacking + 16, goal)) if meter.estimated else 2 * precision
            goal, precision = goal + more, precision + more * (1 + meter.estimated)
        if best is None:
            raise Unsettled("it may lie on a pole or a jump")
        return best

    def _attempt(self, inputs: Inputs) -> Value:
        meter.forget()
        meter.spend(30 * meter.light)
        compiler, counterparts = self._domain.compiler, self._counterparts
        compiler.memory.clear()
        compiler.data = self._domain.data = _Arrays(inputs)  # type: ignore[assignment]
        counterparts.point = inputs.key if inputs.starts and self.problem.measured else None
        counterparts.digits = math.ceil(meter.goal / BITS_PER_DIGIT) + 2
        counterparts.sampled = False
        try:
            numbers = (inputs.values[variable] for variable in self.variables)
            frame = compiler.data.frame = {
                slot: compiler.code(number)({}) if isinstance(number, Basic) else exact(number)
                for slot, number in enumerate(numbers)
            }
            value = self._code(frame)
        except Misuse as refusal:  # a counterpart need not be meant for every point
            raise OutOfReach(refusal.reason, refusal.remedy) from None
        except (NoJet, RecursionError, *FAULTS) as fault:
            raise OutOfReach(f"it could not be evaluated ({type(fault).__name__})") from None
        if counterparts.sampled:
            raise Misuse("a quantity in it is only sampled", "give that quantity a formula")
        return value.each(_enclosed) if type(value) is Matrix else _enclosed(value)


def _enclosed(value: Value) -> Value:
    return value if type(value) in (fmpq, Infinity) else finite(ball(value))


def _lacking(value: Value, bits: int, floor: int) -> float:
    """How many more bits it needs."""
    numbers = (entry for entry in entries_of(value) if type(entry) is not Infinity)
    rough = (entry for entry in numbers if magnitude(radius(entry)) > floor)
    return max((magnitude(radius(e)) - magnitude(e) + bits - 4 for e in rough), default=0)
