"""A main line told in the terminal: for each step the idea, the formula and the status."""

from rich.cells import cell_len

from stepcheck._lesson.conditions import in_brief, qualifiers, where
from stepcheck._lesson.records import Lecture, LectureStep, Lesson
from stepcheck._report import wording
from stepcheck._report.findings import show_failure
from stepcheck._report.screen import BOLD, CYAN, DIM, PLAIN, RED, STYLES, Screen, Span, wrap
from stepcheck._results import BROKEN, Status, StepResult

MARGIN = 4
STATUS_COLUMN = len("ASSUMED")
# A continued equation has its sign under the one before, unless that is further in than this.
WIDEST_LEFT_SIDE = 8


def show_lecture(screen: Screen, lecture: Lecture, lesson: Lesson) -> None:
    report = lesson.report
    result = report.by_id[lecture.result]
    broken = lesson.broken_under(lecture)
    screen.blank()
    screen.say((lecture.title, BOLD))
    screen.verbatim("─" * screen.width, DIM)
    if broken:
        names = ", ".join(report.label(step.outline.id, result) for step in broken)
        screen.say((f"The result is not established. Not passing: {names}.", RED))
    if lecture.domain:
        screen.say(*where(lecture.domain, lecture.opening), (".", DIM))
    for told in lecture.steps:
        screen.blank()
        _show_step(screen, told, result, lesson)
    screen.verbatim("─" * screen.width, DIM)
    _show_support(screen, lecture, lesson)
    for step in broken:
        screen.blank()
        show_failure(screen, step, report)


def _show_step(screen: Screen, told: LectureStep, result: StepResult, lesson: Lesson) -> None:
    report, stated = lesson.report, told.exposition
    step = report.by_id[told.name]
    _show_idea(screen, step, report.label(told.name, result))
    lines: list[tuple[int, list[Span]]] = [(0, [(stated.words, PLAIN)])] if stated.words else []
    for shown in stated.displays:
        left = cell_len(screen.text(shown.continues or ""))
        lines.append((left if left <= WIDEST_LEFT_SIDE else 1, [(shown.formula, PLAIN)]))
    tail = qualifiers(step, stated)
    if told.premises:
        names = ", ".join(report.label(name, result) for name in told.premises)
        tail.append((f"  [from {names}]", DIM))
    # Beside the last of several formulas, the conditions would seem to be that one's alone.
    if len(lines) == 1:
        lines[0][1].extend(tail)
    elif any(text for text, _ in tail):
        lines.append((0, tail))
    for shift, spans in lines:
        screen.say(*spans, indent=MARGIN + shift, hang=3 if shift else 2)
    for note in () if step.status in BROKEN else step.outcome.verdict.notes:
        screen.say((f"note: {note}", DIM), indent=MARGIN, hang=2)


def _show_idea(screen: Screen, step: StepResult, label: str) -> None:
    """The status ends the first line. It is in capitals where the listener must take notice."""
    status = wording.strength(step)
    if step.status not in (Status.PASS, Status.DEFINED):
        status = status.upper()
    label = screen.text(label)
    room = screen.width - max(len(status), STATUS_COLUMN) - 2
    first, *rest = wrap(f"{label}  {screen.text(step.outline.why)}", room, room)
    idea = (first.removeprefix(label), PLAIN)
    screen.say((label, BOLD), idea, beside=[(status, STYLES[step.status])])
    for line in rest:
        screen.say((line, PLAIN))


def _show_support(screen: Screen, lecture: Lecture, lesson: Lesson) -> None:
    report = lesson.report
    result = report.by_id[lecture.result]
    if legend := wording.legend(report.by_id[name] for name in lecture.names):
        screen.say((legend, DIM), hang=2)
    screen.say((wording.support(lesson.beside(lecture)), PLAIN), hang=2)
    if not result.assumes:
        screen.say(("The result inherits no assumption.", PLAIN))
    else:
        inherited = f"The result inherits {wording.count(len(result.assumes), 'assumption')}: "
        names = ", ".join(report.label(name, result) for name in result.assumes)
        screen.say((inherited, CYAN), (f"{names}.", PLAIN), hang=2)
    for name in result.assumes:
        if name not in lecture.names:
            label = (f"{report.label(name, result)}  ", BOLD)
            screen.say(label, *in_brief(report.by_id[name], lesson), indent=2, hang=2)
    screen.say(("Add --all for every step. For the proof of one: stepcheck explain STEP", DIM))
