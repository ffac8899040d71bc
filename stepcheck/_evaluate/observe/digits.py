"""The digits of a formula at one point, beside those of its counterpart."""

import math
from dataclasses import dataclass

from flint import arb
from sympy import Eq

from stepcheck._evaluate.numbers.exact import Value, narrow
from stepcheck._evaluate.numbers.failures import FAULTS, Expired, Misuse, NoValue
from stepcheck._evaluate.numbers.matrices import Matrix
from stepcheck._evaluate.numbers.meter import BITS_PER_DIGIT, meter
from stepcheck._evaluate.numbers.values import Infinity, accuracy, ball, magnitude
from stepcheck._evaluate.observe import display
from stepcheck._evaluate.observe.comparison import Comparison, PointFinding
from stepcheck._evaluate.observe.experiment import POINT_WORK, Experiment
from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._evaluate.observe.witness import metered
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.problem import Problem
from stepcheck._results import Settings

# A counterpart may be off by ten units of its last place, and the last digit shown is rounded.
GUARD_DIGITS = 4
WORK = 10 * POINT_WORK


@dataclass(frozen=True)
class Digits:
    """Only the digits that are known are written. `seen` says whether anything is amiss."""

    seen: Observation
    point: tuple[tuple[str, str], ...] = ()
    formula: str | None = None
    counterpart: str | None = None
    agreeing: int | None = None


def compute(problem: Problem, settings: Settings, seconds: float) -> Digits:
    """The left side of `problem` at its one point, and what its counterpart makes of that."""
    try:
        with metered(seconds):
            experiment = Experiment(problem, settings)
            experiment.prepare()
            with meter.allowing(WORK):
                comparison = experiment.examiner.examine(
                    experiment.authors[0],
                    settings.digits + GUARD_DIGITS,
                    counterpart=problem.counterpart is not None,
                )
            with meter.at(int((settings.digits + 2 * GUARD_DIGITS) * BITS_PER_DIGIT)):
                return _written(comparison, experiment, settings.digits)
    except Misuse as misuse:
        return Digits(Observation(Finding.MALFORMED, reason=misuse.reason, hint=misuse.remedy))
    except (Expired, NoValue, Unsupported, *FAULTS):
        return Digits(Observation(Finding.SILENT, reason="it is too costly to compute"))


def _written(comparison: Comparison, experiment: Experiment, digits: int) -> Digits:
    domain = experiment.domain
    solved = {domain.variables[u].name for u in comparison.probe.solved if isinstance(u, int)}
    point = tuple(pair for pair in display.place(comparison, domain) if pair[0] not in solved)
    (chosen,) = experiment.problem.at
    equations = sum(isinstance(given, Eq) for given in experiment.problem.statement.given)
    if len(display.place(comparison, domain)) > len(chosen) + equations:
        missing = ", ".join(name for name, _ in point if name not in map(str, chosen))
        raise Misuse(f"there is no value for {missing}", "give every variable one")
    if comparison.finding is PointFinding.FAILS:
        sample = display.sample(comparison, domain)
        return Digits(Observation(Finding.REFUTED, counterexample=sample), point)
    if comparison.finding is not PointFinding.HOLDS:
        doubted = comparison.finding is not PointFinding.UNKNOWN
        reason = comparison.reason or "the formula and its counterpart seem to differ"
        return Digits(
            Observation(Finding.DOUBTFUL if doubted else Finding.SILENT, reason=reason), point
        )
    seen, formula = Observation(Finding.AGREES), _decimal(comparison.left, digits)
    if comparison.counterpart is None:
        return Digits(seen, point, formula)
    agreeing = min(comparison.digits, digits)
    if comparison.sampled:
        agreeing = (magnitude(comparison.left) - magnitude(comparison.difference)) / BITS_PER_DIGIT
    agreeing = int(max(0, min(agreeing, digits)))
    return Digits(seen, point, formula, _decimal(comparison.counterpart, digits), agreeing)


def _decimal(value: Value, digits: int) -> str:
    """With its trailing zeros, which are digits too."""
    if isinstance(value, Matrix | Infinity):
        return display.text(value, digits)
    number = narrow(ball(value))
    if type(number) is not arb or number.contains(0) or abs(magnitude(number)) > 1e15:
        return display.text(value, digits)
    known = math.floor(min(digits, accuracy(number) / BITS_PER_DIGIT))
    return str(number.mid().str(max(known, 1), radius=False))
