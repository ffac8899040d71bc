"""Steps, derivations and results as Jupyter shows them. Showing a step does not check it."""

from functools import cache
from itertools import groupby
from typing import Any

from stepcheck._hooks import Displayable
from stepcheck._lesson.exposition import exposition
from stepcheck._lesson.templates import environment
from stepcheck._model.derivation import Derivation
from stepcheck._model.handle import Step
from stepcheck._model.steps import StepRecord, outline
from stepcheck._results.report import Report

# A notebook cannot be given a font, so these are the ones that systems are likely to have.
_FONTS = "'STIX Two Math', 'Cambria Math', 'Latin Modern Math', 'DejaVu Math TeX Gyre', math"


def _with_font(markup: object) -> str:
    return str(markup).replace("<math", f'<math style="font-family: {_FONTS}; margin: .2em 0"')


@cache
def _macros() -> Any:
    return environment().get_template("notebook.html").module


def to_html(shown: Displayable) -> str:
    if isinstance(shown, Derivation):
        return _derivation(shown)
    return _step(shown._record) if isinstance(shown, Step) else _with_font(_macros().result(shown))


def report_html(report: Report) -> str:
    return _with_font(_macros().report(report))


def _step(step: StepRecord) -> str:
    return _with_font(_macros().step(outline(step), step.kind.value, exposition(step)))


def _derivation(derivation: Derivation) -> str:
    own, steps = derivation._section, derivation._records()
    parts = [_macros().title(own.derivation_title or own.derivation, own.source)]
    for section, group in groupby(steps, key=lambda step: step.section):
        parts += [_macros().heading(section), *map(_step, group)]
    return "".join(map(str, parts))
