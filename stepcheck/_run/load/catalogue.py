"""What loading yields: the outline of every step, in the order of the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PurePath

from stepcheck._results import Outline
from stepcheck._results.errors import LoadError, StepcheckError
from stepcheck._run.load.inputs import Inputs


@dataclass(frozen=True)
class Entry:
    outline: Outline
    file: str  # the file that was running when it was stated, perhaps through a helper elsewhere
    key: str | None = None  # None where its verdict must not be cached


@dataclass(frozen=True)
class Catalogue:
    entries: tuple[Entry, ...]
    inputs: Inputs  # every file that went into it, or was looked for
    error: StepcheckError | None = None


def require_distinct(outlines: Sequence[Outline]) -> None:
    first: dict[str, Outline] = {}
    for outline in outlines:
        if (other := first.setdefault(outline.id, outline)) is not outline:
            here, there = (PurePath(each.location.path) for each in (outline, other))
            are_namesakes = here != there and here.stem == there.stem and here.suffix != ".py"
            raise LoadError(
                f"The id {outline.id} is a duplicate: it is already used at {other.location}.",
                "Ids begin with the file's name. Rename one file, or check them in separate runs."
                if are_namesakes
                else "Give one of the two steps another name.",
                outline.location,
            )


def require_known(outlines: Mapping[str, Outline]) -> None:
    for outline in outlines.values():
        for name in outline.depends:
            if name not in outlines:
                near = get_close_matches(name, [other for other in outlines if other != outline.id])
                raise LoadError(
                    f"{outline.id} rests on {name}, and there is no such step.",
                    f"Did you mean {near[0]}?" if near else "Import the module that states it.",
                    outline.location,
                )


def require_acyclic(outlines: Mapping[str, Outline]) -> None:
    from graphlib import CycleError, TopologicalSorter

    try:
        TopologicalSorter({name: outline.depends for name, outline in outlines.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise LoadError(
            f"These steps form a cycle, each resting on the next: {' -> '.join(cycle)}.",
            "Take one of them out of by= or rests_on=.",
            outlines[cycle[0]].location,
        ) from None
