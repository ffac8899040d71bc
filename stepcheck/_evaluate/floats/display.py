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
    answer, expected = trial.answer, trial.expected.leading
    code = f"raises {answer.raised}" if answer.value is None else _text(answer.value, digits)
    formula = _text(expected, digits)
    if not np.all(np.isfinite(expected)):
        formula = "beyond the largest float"
    return Sample(place(trial.inputs, shown), formula, code)


def _text(value: Any, digits: int | None = None) -> str:
    if np.ndim(value):
        return f"[{', '.join(_text(entry, digits) for entry in value)}]"
    number = np.asarray(value).item()
    if number.imag:
        return f"{_text(number.real, digits)} + {_text(number.imag, digits)}*I".replace("+ -", "- ")
    return f"{number.real:.{digits}g}" if digits else repr(number.real).removesuffix(".0")
