"""Write a trial as text. Each input can be pasted into Python, and is the same float there."""

from collections.abc import Collection
from typing import Any

import numpy as np
from sympy import Basic

from stepcheck._evaluate.floats.inputs import Inputs
from stepcheck._evaluate.floats.trials import Trial
from stepcheck._evaluate.sampling.styles import name_of
from stepcheck._results import Sample

USUAL_DIGITS = 10
MOST_ENTRIES = 40
LONGEST_INTEGER = 10**60


def place(inputs: Inputs, shown: Collection[Basic]) -> tuple[tuple[str, str], ...]:
    named = ((name_of(o), _text(value)) for o, value in inputs.values.items() if o in shown)
    return tuple(named)


def where(inputs: Inputs, shown: Collection[Basic]) -> str:
    """The words " at x = 0"."""
    named = ", ".join(f"{name} = {value}" for name, value in place(inputs, shown))
    return f" at {named}" if named else ""


def sample(trial: Trial, shown: Collection[Basic]) -> Sample:
    """The formula is on the left, and the code on the right."""
    digits = USUAL_DIGITS if trial.relative_error > 1e-6 else None
    answer, expected, point = trial.answer, trial.expected, place(trial.inputs, shown)
    if all(n is not None and abs(n) < LONGEST_INTEGER for n in (answer.whole, expected.whole)):
        return Sample(point, str(expected.whole), str(answer.whole))
    formula = "below the least float" if expected.underflows else _text(expected.leading, digits)
    if not np.all(np.isfinite(expected.leading)):
        formula = "beyond the largest float"
    if answer.value is None:
        return Sample(point, formula, "no value", note=answer.raised)
    return Sample(point, formula, _text(answer.value, digits))


def _text(value: Any, digits: int | None = None) -> str:
    if np.ndim(value):
        more = [f"and {len(value) - MOST_ENTRIES} more"] * (len(value) > MOST_ENTRIES)
        return f"[{', '.join([*(_text(entry, digits) for entry in value[:MOST_ENTRIES]), *more])}]"
    number = np.asarray(value).item() + 0  # this drops the sign of a zero
    if number.imag:
        return f"{_text(number.real, digits)} + {_text(number.imag, digits)}*I".replace("+ -", "- ")
    return f"{number.real:.{digits}g}" if digits else repr(number.real).removesuffix(".0")
