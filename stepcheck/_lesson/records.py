"""What a lesson shows beyond the verdicts. Workers fill these records; nothing here needs SymPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stepcheck._results import Formula, ProofLine, Status, StepResult
from stepcheck._results.graph import is_root
from stepcheck._results.report import Report

Domain = tuple[tuple[Formula, str], ...]  # symbols, and "are positive integers"


@dataclass(frozen=True)
class SetFormula:
    """One displayed formula."""

    formula: Formula
    drawing: str = ""
    continues: Formula | None = None  # the left side of the running equation, which it leaves out


@dataclass(frozen=True)
class Exposition:
    """A step as its author stated it."""

    words: str = ""
    displays: tuple[SetFormula, ...] = ()
    given: tuple[Formula, ...] = ()
    domain: Domain = ()
    figures: int = 0
    corrected_given: tuple[Formula, ...] = ()  # the hypotheses of the part that has an erratum
    latex: str = ""  # a link of a manuscript, as its author wrote it


@dataclass(frozen=True)
class LectureStep:
    """A step of a main line, less what the line has said before."""

    name: str
    exposition: Exposition
    premises: tuple[str, ...] = ()  # the earlier steps of the line that are among its hypotheses


@dataclass(frozen=True)
class Lecture:
    """A main line, set out."""

    title: str
    steps: tuple[LectureStep, ...]
    domain: Domain  # a step has its own only where that is another

    @property
    def opening(self) -> str:
        """The words that introduce its domain."""
        varies = any(step.exposition.domain for step in self.steps)
        return "Unless a step says otherwise, " if varies else "Throughout, "

    @property
    def names(self) -> list[str]:
        return [step.name for step in self.steps]

    @property
    def result(self) -> str:
        return self.steps[-1].name


@dataclass(frozen=True)
class Stroke:
    """How a line that follows the sliders is drawn."""

    colour: str
    width: float
    dashed: bool


@dataclass(frozen=True)
class Frame:
    """A panel at one setting of the sliders."""

    title: str
    paths: tuple[str, ...]  # SVG path data, one for each stroke


@dataclass(frozen=True)
class Plot:
    """One panel. With sliders, `svg` holds all that stands still."""

    svg: str
    size: tuple[float, float]
    title: str = ""
    window: tuple[float, float, float, float] = (0, 0, 0, 0)  # of the axes: x, y, width, height
    strokes: tuple[Stroke, ...] = ()
    frames: tuple[Frame, ...] = ()  # the last slider varies fastest


@dataclass(frozen=True)
class DrawnFigure:
    caption: str
    plots: tuple[Plot, ...] = ()
    sliders: tuple[tuple[str, tuple[str, ...]], ...] = ()
    start: tuple[int, ...] = ()  # where each slider stands at first
    problem: str = ""  # why it could not be drawn


@dataclass(frozen=True)
class Lesson:
    report: Report
    expositions: Mapping[str, Exposition]
    figures: Mapping[str, tuple[DrawnFigure, ...]] = field(default_factory=dict)
    lectures: tuple[Lecture, ...] = ()

    def exposition(self, step: StepResult) -> Exposition:
        """How `step` is stated; failing that, the report's line for it."""
        verdict = step.outcome.verdict
        fallback = Exposition(words=verdict.statement.text, given=verdict.given)
        return self.expositions.get(step.outline.id, fallback)

    def as_written(self, step: StepResult) -> str:
        """The author's LaTeX of a link that was not read, or whose reading was not checked."""
        stated = self.exposition(step)
        return stated.latex if step.status is Status.SKIPPED or not stated.displays else ""

    def beside(self, lecture: Lecture) -> Report:
        """The steps that its result rests on, and that it does not show."""
        path = path_to([lecture.result], self.report)
        return Report(tuple(step for step in path if step.outline.id not in lecture.names))

    def broken_under(self, lecture: Lecture) -> list[StepResult]:
        """The faults that keep its result from passing, on the line or off it."""
        return list(filter(is_root, path_to([lecture.result], self.report)))

    def quoted(self, step: StepResult, line: ProofLine) -> str | None:
        """The id of the lemma that a line of the proof of `step` applies."""
        names = step.outline.lemmas
        return next((n for n in names if line.lemma in (n, n.partition(".")[2])), None)


def path_to(targets: list[str], report: Report) -> list[StepResult]:
    """`targets` and all they rest on, each after what it needs, otherwise in the texts' order."""
    position = {name: index for index, name in enumerate(report.by_id)}
    needed, pending = set(), list(targets)
    while pending:
        if (name := pending.pop()) not in needed and name in position:
            needed.add(name)
            pending += report.by_id[name].outline.depends
    path: dict[str, StepResult] = {}
    pending = sorted(needed, key=position.__getitem__, reverse=True)
    while pending:
        step = report.by_id[pending[-1]]
        missing = [name for name in step.outline.depends if name in needed and name not in path]
        if missing:
            pending += sorted(missing, key=position.__getitem__, reverse=True)
        else:
            path[pending.pop()] = step
    return list(path.values())
