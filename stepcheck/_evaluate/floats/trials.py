"""Code against its formula at one point.

The code passes if it is within the tolerance of the formula's value, or as near as that value
moves when the inputs move by a few hundred units in their last place. No code can do much better:
its first rounding moves them.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, partial
from random import Random
from typing import Any

import numpy as np
from flint import acb, fmpq

from stepcheck._evaluate.floats.calling import Answer
from stepcheck._evaluate.floats.inputs import Inputs
from stepcheck._evaluate.floats.precision import Precision
from stepcheck._evaluate.floats.reference import DOUBLE_BITS, Reference, entries_of, exact
from stepcheck._evaluate.numbers.failures import NoValue
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import Infinity, ball, plain_integer, radius
from stepcheck._evaluate.observe.examiner import MARGIN_BITS
from stepcheck._evaluate.observe.experiment import POINT_WORK

SHORT_BITS = 12  # inputs with so few are multiplied and added without rounding
LAST_PLACES = 4  # an error within so many needs no excuse
DRAWS = (2, 8)  # of all inputs at once: always, and before a failure
# Where the inputs settle no digit, a few draws tell only the order of the value's changes.
GROSS = 1e6
FEWEST_DIGITS = 2  # that a point must test, to count


class Verdict(Enum):
    HOLDS = auto()
    FAILS = auto()
    UNTOLD = auto()  # the point tests nothing


@dataclass(frozen=True)
class Expected:
    """A formula's value as the sum of two floats, and the most by which that may be off."""

    leading: Any
    trailing: Any
    doubt: float
    whole: int | None = None  # the value, if it is exactly an integer
    underflows: bool = False

    @property
    def size(self) -> float:
        return _largest(self.leading)

    def gap(self, other: Any) -> Any:
        with np.errstate(all="ignore"):
            return np.where(other == self.leading, 0, other - self.leading) - self.trailing


@dataclass(frozen=True, eq=False)
class Trial:
    inputs: Inputs
    expected: Expected
    answer: Answer
    error: float  # absolute, in the worst entry; infinite if there is no answer to compare
    size: float  # of the value that the error is measured against
    slack: float = 0.0  # how far the value moves with the inputs
    verdict: Verdict = Verdict.HOLDS

    @property
    def relative_error(self) -> float:
        size = self.size
        return self.error / size if 0 < size < math.inf else math.inf if self.error else 0.0

    @property
    def is_misshapen(self) -> bool:
        return (
            self.answer.value is not None and self.answer.value.shape != self.expected.leading.shape
        )

    @property
    def has_no_value(self) -> bool:
        return self.answer.value is None or not np.all(np.isfinite(self.answer.value))


class Referee:
    def __init__(
        self, reference: Reference, precision: Precision, rtol: float | None, atol: float | None
    ) -> None:
        self.reference, self.precision = reference, precision
        self.rtol = precision.rtol if rtol is None else rtol
        self.atol = 1 / precision.largest_value if atol is None else atol
        self.wobble = min(precision.wobble, self.rtol)
        self._is_strict = rtol is None and atol is None

    def exact(self, inputs: Inputs, bits: int = DOUBLE_BITS) -> Expected:
        """It raises NoValue."""
        with meter.allowing(POINT_WORK):
            value = self.reference.value(inputs, bits)
        entries, shape = entries_of(value), getattr(value, "shape", ())
        with meter.at(2 * DOUBLE_BITS):
            leading, trailing = zip(*map(_split, entries), strict=True) if entries else ((), ())
        radii = (float(radius(each)) for each in entries if type(each) is not Infinity)
        doubt = max(radii, default=0.0) * (2**MARGIN_BITS if meter.estimated else 1)
        high, low = (np.array(each, complex).reshape(shape) for each in (leading, trailing))
        underflows = not (shape or high or type(value) is Infinity or ball(value).contains(0))
        return Expected(high, low, doubt, plain_integer(value), underflows)

    def compare(self, inputs: Inputs, expected: Expected, answer: Answer) -> Trial:
        answer = _fitted(answer, expected)
        if self._is_strict and None not in (answer.whole, expected.whole) and not inputs.floats:
            return _exactly(inputs, expected, answer)
        # In a product of matrices only the largest entries can be expected to keep their digits.
        changes = cache(partial(self._changes, inputs, expected))
        is_split = self.reference.is_explicit and np.shape(answer.value) == expected.leading.shape
        entries = [*np.ndindex(expected.leading.shape)] if is_split else []
        trials = [self._weighed(inputs, expected, answer, changes, at) for at in entries or [...]]
        trial = max(trials, key=self._gravity)
        if trial.verdict is not Verdict.FAILS or not expected.doubt or not self.reference.estimates:
            return trial
        # As for any counterexample, an integral or a series is computed again and with care.
        meter.careful = meter.rigorous = True
        try:
            again = self.exact(inputs, DOUBLE_BITS + 24)
        except NoValue:
            return replace(trial, verdict=Verdict.UNTOLD)
        finally:
            meter.careful = meter.rigorous = False
        is_stable = _largest(again.gap(expected.leading)) < trial.error / 100
        return trial if is_stable else replace(trial, verdict=Verdict.UNTOLD)

    def tolerance(self, trial: Trial) -> float:
        return self.atol + max(self.rtol * trial.size, trial.slack) + trial.expected.doubt

    def _gravity(self, trial: Trial) -> tuple[bool, bool, float]:
        share = trial.error / (self.tolerance(trial) or math.ulp(0))
        return trial.verdict is Verdict.FAILS, trial.verdict is Verdict.HOLDS, share

    def _weighed(
        self,
        inputs: Inputs,
        expected: Expected,
        answer: Answer,
        changes: Callable[[int], list[Any]],
        entry: Any,
    ) -> Trial:
        """`entry` is the index of what is judged."""
        fits = answer.value is not None and answer.value.shape == expected.leading.shape
        error = _largest(np.asarray(expected.gap(answer.value))[entry]) if fits else math.inf
        size = _largest(expected.leading[entry])
        trial = Trial(inputs, expected, answer, error, size)
        if trial.is_misshapen:
            return replace(trial, verdict=Verdict.FAILS)
        if expected.size > self.precision.largest_value:
            # The code may overflow, but it may not give another number.
            limit = self.precision.largest_value
            is_small = fits and not trial.has_no_value and _largest(answer.value) < limit / GROSS
            if trial.has_no_value or (expected.size > self.precision.limits.max and not is_small):
                return replace(trial, verdict=Verdict.UNTOLD)
        if expected.doubt > self.atol + 100 * self.rtol * size and error <= expected.doubt:
            return replace(trial, verdict=Verdict.UNTOLD)
        if error <= min(self.rtol, LAST_PLACES * self.precision.limits.eps) * size < math.inf:
            return trial
        for draws in DRAWS:
            slack = max([trial.slack, *(_largest(change[entry]) for change in changes(draws))])
            trial = replace(trial, slack=slack)
            if holds := error <= self.tolerance(trial) and error < math.inf:
                break
        if trial.slack > size / 10**FEWEST_DIGITS + self.atol:
            is_wild = trial.has_no_value or error <= GROSS * trial.slack
            if holds or (is_wild and not _is_short(inputs)):
                return replace(trial, verdict=Verdict.UNTOLD)
        return trial if holds else replace(trial, verdict=Verdict.FAILS)

    def _changes(self, inputs: Inputs, expected: Expected, draws: int) -> list[Any]:
        """Short inputs are met exactly, so there a jump in the formula excuses nothing."""
        found = []
        for shifts in _shifts(inputs, draws, Random(draws)):
            change = self._change(inputs, expected, shifts, self.wobble)
            is_whole = any(isinstance(inputs.values[owner], int) for owner in shifts)
            if np.any(change) and (is_whole or _is_short(inputs)):
                nearer = self._change(inputs, expected, shifts, self.wobble / 1024)
                change = np.where(nearer > change / 2, 0, change)
            found.append(change)
        return found

    def _change(
        self, inputs: Inputs, expected: Expected, shifts: dict[Any, Any], wobble: float
    ) -> Any:
        # Not a binary fraction, or a large argument of sin(πx) would move by whole periods.
        step = exact(wobble) * fmpq(100, 101)
        moved = np.frompyfunc(lambda value, shift: exact(value) + exact(shift) * step, 2, 1)
        with suppress(NoValue), np.errstate(all="ignore"):
            there = self.exact(
                inputs.put({o: moved(inputs.values[o], s) for o, s in shifts.items()})
            )
            change = np.abs(expected.gap(there.leading) + there.trailing) - there.doubt
            return np.where(np.isfinite(there.leading), np.maximum(change, 0), np.inf)
        return np.zeros(expected.leading.shape)


def _exactly(inputs: Inputs, expected: Expected, answer: Answer) -> Trial:
    """Code that returns an integer for integers has no rounding to plead."""
    assert answer.whole is not None and expected.whole is not None
    error = float(min(abs(answer.whole - expected.whole), 10**300))
    verdict = Verdict.FAILS if error else Verdict.HOLDS
    return Trial(inputs, expected, answer, error, min(expected.size, 1e300), verdict=verdict)


def _shifts(inputs: Inputs, draws: int, dice: Random) -> Iterator[dict[Any, Any]]:
    """Each number by itself, and then all at once. A matrix moves by its largest entry."""
    floats = inputs.floats
    for owner, value in inputs.values.items():
        if draws == DRAWS[0] and np.ndim(value) == 0 and value:
            yield from ({owner: sign * value} for sign in (1, -1))
    for _ in range(draws if inputs.starts or draws != DRAWS[0] else 0):
        shifts = {}
        for owner, value in floats.items():
            signs = [dice.choice((-1, 1)) * dice.uniform(0.5, 1) for _ in range(np.size(value))]
            shift = np.reshape(signs, np.shape(value))
            if owner.is_Matrix and np.array_equal(value, value.T):
                shift = np.triu(shift) + np.triu(shift, 1).T
            shifts[owner] = shift * (_largest(value) if owner.is_Matrix else value)
        yield shifts


def _is_short(inputs: Inputs) -> bool:
    sizes = inputs.magnitudes
    is_modest = np.all((sizes > 2.0**-SHORT_BITS) & (sizes < 2.0**SHORT_BITS))
    return bool(is_modest and np.all(np.frexp(sizes)[0] * 2**SHORT_BITS % 1 == 0))


def _largest(array: Any) -> float:
    with np.errstate(all="ignore"):
        size = float(np.max(np.abs(array), initial=0))
    return math.inf if math.isnan(size) else size


def _split(value: Any) -> tuple[complex, complex]:
    if type(value) is Infinity:
        return value.sign * math.inf, 0
    number = acb(ball(value))
    real, imaginary = (
        0.0 if part.contains(0) else float(part) for part in (number.real, number.imag)
    )
    leading = complex(real, imaginary)
    return leading, complex(number.mid() - leading) if np.isfinite(leading) else 0


def _fitted(answer: Answer, expected: Expected) -> Answer:
    """Axes of length one do not matter: a column may come back as a vector."""
    value, shape = answer.value, expected.leading.shape
    if value is None or np.squeeze(value).shape != tuple(n for n in shape if n != 1):
        return answer
    return replace(answer, value=value.reshape(shape))
