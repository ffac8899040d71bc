"""Ask the workers for what a lesson needs. This side imports no SymPy."""

from collections.abc import Mapping
from dataclasses import dataclass

from stepcheck._lesson.records import DrawnFigure, Exposition, Lecture
from stepcheck._report.progress import Progress
from stepcheck._run.session import Session
from stepcheck._run.workers.job import Lost, Provisional, Task
from stepcheck._run.workers.limits import patience

# A figure may sample or solve at hundreds of points, so it gets the time of several steps.
STEPS_PER_FIGURE = 4


@dataclass(frozen=True)
class SetOut(Task[Exposition]):
    name: str

    def run(self, provisional: Provisional) -> Exposition:
        from stepcheck._lesson.exposition import exposition
        from stepcheck._run.in_worker import loaded

        return exposition(loaded.steps()[self.name])


@dataclass(frozen=True)
class SetOutLines(Task[tuple[Lecture, ...]]):
    names: tuple[str, ...]
    on_the_way: bool

    def run(self, provisional: Provisional) -> tuple[Lecture, ...]:
        from stepcheck._lesson.main_lines import ending_at, leading_to, lecture
        from stepcheck._run.in_worker import loaded

        steps, outlines = loaded.steps(), loaded.current().load.outlines
        lines = (leading_to if self.on_the_way else ending_at)(self.names, steps, outlines)
        return tuple(lecture(line, steps) for line in lines)


@dataclass(frozen=True)
class Draw(Task[DrawnFigure]):
    name: str
    number: int

    def run(self, provisional: Provisional) -> DrawnFigure:
        from stepcheck._lesson.plots import draw
        from stepcheck._run.in_worker import loaded

        return draw(loaded.steps(), self.name, self.number)


def expositions(session: Session, names: list[str]) -> dict[str, Exposition]:
    """Each step as it is stated. One that is too large to set out is left out."""
    answers = session.run(map(SetOut, names))
    return {names[index]: answer for index, answer in answers if not isinstance(answer, Lost)}


def lectures(session: Session, names: list[str], on_the_way: bool = False) -> tuple[Lecture, ...]:
    """The main lines that end at these steps; `on_the_way`, also those that pass through them."""
    ((_, answer),) = session.run([SetOutLines(tuple(names), on_the_way)])
    return () if isinstance(answer, Lost) else answer


def figures(
    session: Session, stated: Mapping[str, Exposition], progress: Progress
) -> dict[str, tuple[DrawnFigure, ...]]:
    """The figures of each step, drawn in parallel."""
    tasks = [
        Draw(name, number) for name in sorted(stated) for number in range(stated[name].figures)
    ]
    progress.total = len(tasks)
    seconds = STEPS_PER_FIGURE * patience(session.settings.timeout)
    drawn = {}
    for index, answer in session.run(tasks, seconds=seconds):
        if isinstance(answer, Lost):
            answer = DrawnFigure("", problem=answer.detail or "It ran out of time or memory.")
        drawn[tasks[index]] = answer
        progress.finished(tasks[index].name)
    return {
        name: tuple(drawn[Draw(name, number)] for number in range(exposition.figures))
        for name, exposition in stated.items()
        if exposition.figures
    }
