"""Main lines that a derivation declares. They are inert until a lesson is made."""

from collections.abc import Callable
from dataclasses import dataclass

from stepcheck._model.caller import caller, malformed
from stepcheck._results import Location


@dataclass(frozen=True)
class MainLine:
    """The steps that a lecture would show, by their ids. The last is the result."""

    title: str
    steps: tuple[str, ...]
    location: Location


def checked_main_line(
    title: str, steps: tuple[object, ...], full_id: Callable[[object], str]
) -> MainLine:
    if not isinstance(title, str) or not title.strip() or len(steps) < 2:
        raise malformed(
            "A main line needs a title and at least two steps, of which the last is the result.",
            'Write main_line("The mean", "eq1", "eq4").',
        )
    ids = tuple(map(full_id, steps))
    if twice := next((name for name in ids if ids.count(name) > 1), None):
        raise malformed(f"The main line names {twice} twice.", "Name each step once.")
    return MainLine(title, ids, caller())
