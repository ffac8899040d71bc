"""Try an author's code at hundreds of points, and say how it fails, if it does."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import sympy

from stepcheck._evaluate.floats.calling import Program
from stepcheck._evaluate.floats.inputs import Inputs
from stepcheck._evaluate.floats.points import Points
from stepcheck._evaluate.floats.precision import DOUBLE, LARGEST_INTEGER, SINGLE
from stepcheck._evaluate.floats.reference import Reference
from stepcheck._evaluate.floats.rounding import is_rounding
from stepcheck._evaluate.floats.trials import Referee, Trial, Verdict
from stepcheck._evaluate.numbers.failures import Expired, Misuse, NoMethod, NoValue, OutOfReach
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.observe.experiment import Experiment
from stepcheck._model.binding import free_variables
from stepcheck._model.implementation import Implementation
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definitions
from stepcheck._results import CodeFault, Settings

# Work is in units of about a microsecond.
HOSTILE_WORK, RANDOM_WORK, GROWING_WORK = 4_000_000, 1_500_000, 1_500_000
MOST_HOSTILE, ENOUGH_POINTS, LEAST_RANDOM = 600, 400, 120
ENOUGH_FAILURES = 40  # after which costly points add nothing
SEARCH_SHARE = 0.55  # of the time: the rest is for explaining a failure
# Larger integers are not tried once a call takes this long, and so many times the usual.
SLOW_SECONDS, SLOWER = 0.01, 5
SMALL_INTEGER = 6
_ROUND = (0.0, 1.0, -1.0, 2.0, 0.5, 3.0, -2.0, 10.0, -10.0)


class Examination:
    """Use it under `metered`."""

    def __init__(
        self, code: Implementation, definitions: Definitions, settings: Settings, seconds: float
    ) -> None:
        self._code, start = code, time.process_time()
        self._end = start + SEARCH_SHARE * seconds
        self.reference = reference = Reference(code.formula, code.given, definitions, settings)
        experiment = Experiment(Problem(code.statement, definitions, at=code.at), settings)
        layout, self.domain = reference.layout, experiment.domain
        for owner, boxes in layout.boxes.items():
            if sympy.Tuple(*boxes).has(sympy.oo, -sympy.oo):
                raise Misuse(f"{owner} has no end, so no array holds it", "sum over a finite range")
        experiment.prepare()
        needed = {*free_variables(reference.formula), *layout.boxes} - layout.sizes
        offered = {*experiment.domain.variables, *layout.boxes}
        self.program = Program(code.function, offered, needed, start + seconds)
        self.shown = self.program.arguments
        self._points = Points(experiment, layout, DOUBLE)
        self.referee = Referee(reference, DOUBLE, code.rtol, code.atol)
        self.trials: list[Trial] = []
        self.far: list[Trial] = []  # beyond the range in which code is judged
        self.unreached: list[NoValue] = []  # why the formula had no value at some points
        self.untried = 0  # of the author's points
        self.is_exhausted = False  # the domain seems to have no further points
        self._seen: set[object] = set()
        self._failures = 0

    def with_verdict(self, verdict: Verdict) -> list[Trial]:
        return [trial for trial in self.trials if trial.verdict is verdict]

    def run(self, on_failure: Callable[[Trial], None]) -> None:
        """`on_failure` hears of the first, in case the code later hangs or crashes."""
        points, self._on_failure = self._points, on_failure
        ordinary, named = points.ordinary(), points.named()
        if any(self.program(inputs).is_single for inputs in (*ordinary[:2], *named[:1])):
            points.precision = SINGLE
            self.referee = Referee(self.reference, SINGLE, self._code.rtol, self._code.atol)
            ordinary, named = points.ordinary(), points.named()
        tried = [self._record(inputs, is_named=True) for inputs in dict.fromkeys(named)]
        self.untried = len(self._code.at) - sum(t is not None for t in tried)
        self._stream(ordinary, math.inf)
        # Code may take long, or for ever, at large integers. So those are tried in order.
        later: list[Inputs] = []
        bound = max((inputs.largest_integer for inputs in ordinary), default=0) + SMALL_INTEGER

        def small(stream: Iterable[Inputs | None]) -> Iterator[Inputs | None]:
            for inputs in stream:
                is_large = inputs is not None and inputs.largest_integer > bound
                later.extend([inputs] if inputs and is_large else [])
                yield None if is_large else inputs

        self._stream(islice(small(points.hostile()), MOST_HOSTILE), HOSTILE_WORK)
        wanted, known = max(ENOUGH_POINTS - len(self.trials), LEAST_RANDOM), len(self._seen)
        is_whole = self._stream(islice(small(points.random()), wanted), RANDOM_WORK)
        self.is_exhausted = is_whole and len(self._seen) - known < wanted / 10
        self._grow(later)

    def _grow(self, waiting: list[Inputs]) -> None:
        usual = np.median([trial.answer.seconds for trial in self.trials] or [0])
        limit, end = max(SLOW_SECONDS, SLOWER * usual), meter.work + GROWING_WORK
        waiting.sort(key=lambda inputs: -inputs.largest_integer)
        for stream in self._points.growing():
            if self._is_over(end):
                return
            batch = sorted(filter(None, stream), key=lambda inputs: inputs.largest_integer)
            while batch and waiting and waiting[-1].largest_integer <= batch[0].largest_integer:
                batch.append(waiting.pop())
            for inputs in batch:
                trial = self._record(inputs)
                if (trial and trial.answer.seconds > limit) or self._is_over(end):
                    return

    def _stream(self, stream: Iterable[Inputs | None], work: float) -> bool:
        start = meter.work
        for inputs in stream:
            if inputs is not None:
                self._record(inputs)
            has_failed = self._failures >= ENOUGH_FAILURES
            if self._is_over(start + (work / 4 if has_failed else work)):
                return False
        return True

    def _is_over(self, work: float) -> bool:
        return meter.work > work or time.process_time() > self._end

    def _record(self, inputs: Inputs, is_named: bool = False) -> Trial | None:
        if inputs.key in self._seen and not is_named:
            return None
        self._seen.add(inputs.key)
        try:
            trial = self._trial(inputs)
        except NoMethod:
            raise
        except NoValue as failure:
            if is_named or not self._is_far(inputs):
                self.unreached.append(failure.with_traceback(None))
            return None
        is_far = self._is_far(inputs) and not is_named
        (self.far if is_far else self.trials).append(trial)
        if trial.verdict is Verdict.FAILS and not is_far:
            self._failures += 1
            if self._failures == 1:
                self._on_failure(trial)
        return trial

    def _trial(self, inputs: Inputs) -> Trial:
        expected = self.referee.exact(inputs)
        return self.referee.compare(inputs, expected, self.program(inputs))

    def attempt(self, inputs: Inputs) -> Trial | None:
        """A trial that is not counted, perhaps outside the domain."""
        with suppress(NoValue):
            return self._trial(inputs.with_floats(self.referee.precision.rounded))
        return None

    def _is_far(self, inputs: Inputs) -> bool:
        """The numbers in the author's hypotheses widen the range."""
        stated = [abs(n) for h in self._code.given for n in h.atoms(sympy.Rational) if n]
        reach, sizes = self.referee.precision.largest_input * 1.001, inputs.magnitudes
        largest, least = max([reach, *map(float, stated)]), min([1 / reach, *map(float, stated)])
        is_large = inputs.largest_integer > max([LARGEST_INTEGER, *stated])
        return bool(is_large or np.any(sizes > largest) or np.any(sizes < least))

    def fault(self) -> tuple[CodeFault, Trial, Trial | None]:
        """The kind of failure, the point to show, and a second point that fails in another way."""
        failures = sorted(self.with_verdict(Verdict.FAILS), key=_intricacy)
        passes = self.with_verdict(Verdict.HOLDS)
        lost = [trial for trial in failures if trial.has_no_value and not trial.is_misshapen]
        wrong = [trial for trial in failures if trial not in lost]
        # The simplest, and the first two that were met, which are the most ordinary.
        jury = [*wrong[:1], *[t for t in self.trials if t in wrong[1:]][:2]]
        causes = {t: is_rounding(t, passes, self.attempt, self.referee) for t in (*jury, *lost[:1])}
        smooth = [trial for trial in jury if not causes[trial]]
        if 2 * len(smooth) > len(jury):
            plain = min(smooth[0].relative_error, 1e-3)
            shown = self._simplest(
                smooth[0], lambda t: plain <= t.relative_error and not t.has_no_value
            )
            return CodeFault.FORMULA, shown, None
        if lost:
            shown = self._simplest(lost[0], lambda trial: trial.has_no_value)
            is_rounded = causes[lost[0]] or (passes and shown.answer.out_of_range)
            fault = CodeFault.ACCURACY if is_rounded else CodeFault.NO_VALUE
            return fault, shown, self._worst(wrong) if wrong else None
        return CodeFault.ACCURACY, self._worst(wrong), None

    def _worst(self, wrong: list[Trial]) -> Trial:
        most = max(map(self.digits_lost, wrong))
        first = next(trial for trial in wrong if self.digits_lost(trial) >= most - 1)
        lost = self.digits_lost(first)
        return self._simplest(first, lambda t: not t.has_no_value and self.digits_lost(t) >= lost)

    def digits_lost(self, trial: Trial) -> int:
        """Of those that the float holds."""
        digits = self.referee.precision.digits
        return round(min(digits + math.log10(trial.relative_error or 1e-99), digits))

    def _simplest(self, found: Trial, is_telling: Callable[[Trial], bool]) -> Trial:
        with suppress(Expired, OutOfReach):
            for owner in list(found.inputs.floats) * 2:
                for value in _rounder(found.inputs.values[owner]):
                    inputs = self._points.moved(found.inputs, {owner: value})
                    if inputs is None or _length(inputs) >= _length(found.inputs):
                        continue
                    with suppress(NoValue):
                        trial = self._trial(inputs)
                        if trial.verdict is Verdict.FAILS and is_telling(trial):
                            found = trial
                            break
        return found


def _rounder(value: object) -> Iterator[object]:
    if isinstance(value, float):
        yield from _ROUND
    for digits in (1, 2, 3, 6, 10, 13):
        yield np.vectorize(lambda x, n=digits: type(x)(f"{x:.{n}g}"), [np.asarray(value).dtype])(
            value
        )


def _length(inputs: Inputs) -> float:
    """About how long it is to read."""
    numbers = [number for value in inputs.values.values() for number in np.ravel(value).tolist()]
    return sum(
        len(repr(abs(n)).removesuffix(".0")) + (n.real < 0) / 4 + math.log1p(min(abs(n), 1e6)) / 10
        for n in numbers
    )


def _intricacy(trial: Trial) -> tuple[bool, float]:
    """An error in the first digits is the more telling."""
    return trial.relative_error < 1e-3, _length(trial.inputs)
