"""Steps, derivations and results as Jupyter shows them. Showing a step does not check it."""

from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

from stepcheck._report.templates import environment
from stepcheck._results import Result

if TYPE_CHECKING:
    from stepcheck._state.derivation import Derivation
    from stepcheck._state.steps import Step


# A notebook cannot be given a font, so these are the ones that systems are likely to have.
_FONTS = "'STIX Two Math', 'Cambria Math', 'Latin Modern Math', 'DejaVu Math TeX Gyre', math"


def _with_font(markup: object) -> str:
    return str(markup).replace("<math", f'<math style="font-family: {_FONTS}; margin: .2em 0"')


@cache
def _macros() -> Any:
    return environment().get_template("notebook.html").module


def result_html(result: Result) -> str:
    return _with_font(_macros().result(result))


def step_html(step: "Step") -> str:
    from stepcheck._state.steps import outline
    from stepcheck._teach.exposition import exposition

    return _with_font(_macros().step(outline(step), step._kind.value, exposition(step)))


def derivation_html(derivation: "Derivation") -> str:
    """All its steps so far; of a section, only those under its heading."""
    own = derivation._section
    steps = [step for step in derivation._steps if not own.title or step._section == own]
    parts = [_macros().title(own.derivation_title or own.derivation, own.source)]
    for section, group in groupby(steps, key=lambda step: step._section):
        parts += [_macros().heading(section), *map(step_html, group)]
    return "".join(map(str, parts))
