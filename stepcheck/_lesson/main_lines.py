"""Choose among the declared main lines, and set one out as a lecture."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches

from sympy import Basic

from stepcheck._lesson.exposition import domain, exposition, kinds, stated_given
from stepcheck._lesson.records import Lecture, LectureStep, SetFormula
from stepcheck._model.main_lines import MainLine
from stepcheck._model.steps import StepRecord
from stepcheck._model.terms import unwrapped
from stepcheck._results import Outline
from stepcheck._results.errors import MalformedStatement
from stepcheck._results.graph import with_dependencies
from stepcheck._typeset import boxes_of, formula, written
from stepcheck._typeset.boxes import RELATIONS, Box, Phrase
from stepcheck._typeset.statements import DEFINED_AS, shared_hypotheses

Steps = Mapping[str, StepRecord]
Outlines = Mapping[str, Outline]


def ending_at(names: tuple[str, ...], steps: Steps, outlines: Outlines) -> list[MainLine]:
    """The main lines of these results."""
    return [_checked(line, outlines) for name in names for line in steps[name].main_lines]


def leading_to(names: tuple[str, ...], steps: Steps, outlines: Outlines) -> list[MainLine]:
    """A line for each of these steps that has one: its own, or the way to it along another."""
    declared = [line for step in steps.values() for line in step.main_lines]
    chosen: list[MainLine] = []
    # Later steps first, since their lines may tell the earlier ones too.
    for name in reversed(names):
        if any(name in line.steps for line in chosen):
            continue
        through = [_checked(line, outlines) for line in declared if name in line.steps]
        own = [line for line in through if line.steps[-1] == name]
        ways = own or [_cut_at(name, line, outlines) for line in through]
        best = max(ways, key=lambda line: len(line.steps), default=None)
        if best is not None and len(best.steps) > 1:
            chosen.insert(0, best)
    return chosen


def _cut_at(name: str, line: MainLine, outlines: Outlines) -> MainLine:
    needed = with_dependencies([name], outlines)
    before = [step for step in line.steps[: line.steps.index(name)] if step in needed]
    title = f"{line.title}, as far as {outlines[name].label}"
    return replace(line, title=title, steps=(*before, name))


def _checked(line: MainLine, outlines: Outlines) -> MainLine:
    """Checked only when it is told, so that an edit which cuts a link still gets its verdicts."""
    result = line.steps[-1]
    needed = with_dependencies([result], outlines)
    for name in line.steps:
        if name not in outlines:
            near = get_close_matches(name, needed)
            raise MalformedStatement(
                f"The main line names {name}, and there is no such step.",
                f"Did you mean {near[0]}?" if near else "Import the module that states it.",
                line.location,
            )
        if name not in needed:
            raise MalformedStatement(
                f"The main line names {name}, but its result {result} does not rest on that.",
                "Take it out of the line, or build on it in a later step. The result comes last.",
                line.location,
            )
    return line


def lecture(line: MainLine, steps: Steps) -> Lecture:
    """What a letter usually is gets said once, and so does the left side of a running equation."""
    records = [steps[name] for name in line.steps]
    usual = _usual_kinds(records)
    running, told = _RunningEquation(), []
    for position, step in enumerate(records):
        own = {v: kind for v, kind in kinds(step).items() if kind != usual[formula(v).text][1]}
        premises, given = _without_premises(step, line.steps[:position])
        stated = replace(
            exposition(step),
            displays=tuple(running.shown(box, set(given)) for box in boxes_of(step)),
            given=stated_given(step, given),
            domain=domain(own),
        )
        told.append(LectureStep(step.id, stated, premises))
    return Lecture(line.title, tuple(told), domain(dict(usual.values())))


def _usual_kinds(records: list[StepRecord]) -> dict[str, tuple[Basic, str]]:
    """For each letter, a variable that has it, and the kind that it has in most steps."""
    counts: dict[str, Counter[tuple[Basic, str]]] = defaultdict(Counter)
    for step in records:
        for variable, kind in sorted(kinds(step).items(), key=str):
            counts[formula(variable).text][variable, kind] += 1
    return {letter: count.most_common(1)[0][0] for letter, count in counts.items()}


def _without_premises(
    step: StepRecord, earlier: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[Basic, ...]]:
    """The earlier steps of the line that it follows from, and its other hypotheses."""
    premises = [p for claim in step.stated_claims for p in claim.premises if p.step_id in earlier]
    relations = {relation for premise in premises for relation in premise.relations}
    given = tuple(h for h in shared_hypotheses(step) if unwrapped(h)[1] not in relations)
    return tuple(dict.fromkeys(premise.step_id for premise in premises)), given


class _RunningEquation:
    """The sides that the line has just shown to be equal, and the hypotheses that this took."""

    def __init__(self) -> None:
        self._sides: list[Box] = []
        self._given: set[Basic] = set()

    def shown(self, box: Box, given: set[Basic]) -> SetFormula:
        """`box`, less its left side if that is one of those sides.

        The eye joins "= c" to the line above. So that line must be a plain equation, and must
        need no hypothesis that this one lacks.
        """
        left, *rest = items = list(_items(box))
        continues = left in self._sides and rest[0] in RELATIONS.values() and self._given <= given
        before = self._sides if continues else []
        is_equation = all(sign in (RELATIONS["=="], DEFINED_AS) for sign in items[1::2])
        self._sides, self._given = [*before, *items[::2]] if is_equation else [], given
        if not continues:
            return SetFormula(written(box))
        return SetFormula(written(Phrase(tuple(rest))), continues=written(before[0]))


def _items(box: Box) -> Iterator[Box]:
    if isinstance(box, Phrase):
        for item in box.items:
            yield from _items(item)
    else:
        yield box
