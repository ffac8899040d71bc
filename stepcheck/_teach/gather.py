"""Ask the workers for what a lesson needs. This side imports no SymPy."""

from collections.abc import Mapping

from stepcheck._report.lesson import DrawnFigure, Exposition
from stepcheck._report.progress import Progress
from stepcheck._run.limits import patience
from stepcheck._run.process import Lost
from stepcheck._run.session import Session

# A figure may sample or solve at hundreds of points, so it gets the time of several steps.
STEPS_PER_FIGURE = 4


def expositions(session: Session, names: list[str]) -> dict[str, Exposition]:
    """Each step as it is stated. One that is too large to set out is left out."""
    calls = [(name,) for name in names]
    answers = session.run("stepcheck._teach.exposition:exposition_of", calls)
    return {names[index]: answer for index, answer in answers if not isinstance(answer, Lost)}


def figures(
    session: Session, stated: Mapping[str, Exposition], progress: Progress
) -> dict[str, tuple[DrawnFigure, ...]]:
    """The figures of each step, drawn in parallel."""
    calls = [(name, number) for name in sorted(stated) for number in range(stated[name].figures)]
    progress.total = len(calls)
    seconds = STEPS_PER_FIGURE * patience(session.settings.timeout)
    drawn = {}
    for index, answer in session.run("stepcheck._teach.plots:draw", calls, seconds=seconds):
        if isinstance(answer, Lost):
            answer = DrawnFigure("", problem=answer.detail or "It ran out of time or memory.")
        drawn[calls[index]] = answer
        progress.finished(calls[index][0])
    return {
        name: tuple(drawn[name, number] for number in range(exposition.figures))
        for name, exposition in stated.items()
        if exposition.figures
    }
