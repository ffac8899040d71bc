"""One step told in the terminal: what it says, why it holds, and how that was checked."""

from stepcheck._lesson.conditions import conditions, in_brief
from stepcheck._lesson.proofs import show_formula, show_proof
from stepcheck._lesson.records import Exposition, Lesson, path_to
from stepcheck._report import wording
from stepcheck._report.findings import (
    given,
    show_checks,
    show_context,
    show_erratum,
    show_failure,
    show_sample,
)
from stepcheck._report.screen import BOLD, CYAN, DIM, MAGENTA, PLAIN, STYLES, Screen, Span
from stepcheck._report.values import show_values
from stepcheck._results import BROKEN, StepResult


def explain(screen: Screen, names: list[str], lesson: Lesson, from_start: bool = False) -> None:
    """Tell these steps in full; `from_start`, after all they rest on, whose proofs are left out."""
    report, chosen = lesson.report, set(names)
    steps = path_to(names, report) if from_start else [report.by_id[name] for name in names]
    for number, step in enumerate(steps, start=1):
        screen.blank()
        _show_head(screen, step, lesson, f"{number}/{len(steps)}  " if from_start else "")
        _show_statement(screen, lesson.exposition(step))
        for limit in wording.scope(step, in_full=True):
            screen.say((limit, DIM), indent=2, hang=2)
        if step.outline.why and step.outline.why != step.outcome.verdict.reason:
            _heading(screen, "Why")
            screen.say((step.outline.why, PLAIN), indent=2)
        _show_grounds(screen, step, lesson, brief=from_start)
        is_finding = step.status in BROKEN or step.suspicion > 0
        if is_finding:
            screen.blank()
            show_failure(screen, step, lesson.report)
        elif step.context:
            _heading(screen, "From the text")
            show_context(screen, step, indent=2)
        if step.outline.id in chosen and not is_finding:
            show_proof(screen, step, lesson)
            _show_example(screen, step)
            if step.supporting_links:
                _heading(screen, "Supporting checks")
                show_checks(screen, step, indent=2)
            if step.outcome.values:
                _heading(screen, "Values")
                show_values(screen, step.outcome.values, both=True)
        if step.outcome.erratum is not None:
            _heading(screen, "Erratum", MAGENTA)
            show_erratum(screen, step, indent=2, hypotheses=lesson.exposition(step).corrected_given)
        if notes := wording.notes(step):
            _heading(screen, "Notes" if notes[1:] else "Note")
        for note in notes:
            screen.say((note, PLAIN), indent=2)
    for root in dict.fromkeys(step.caused_by for step in steps):
        if root is not None and root not in chosen and not from_start:
            screen.blank()
            show_failure(screen, report.by_id[root], report)


def _heading(screen: Screen, title: str, style: str = BOLD) -> None:
    screen.blank()
    screen.say((title, style))


def _show_head(screen: Screen, step: StepResult, lesson: Lesson, number: str) -> None:
    outline = step.outline
    screen.verbatim("─" * screen.width, DIM)
    label = "" if outline.id.endswith(f".{outline.label}") else f"{outline.label}  "
    title = outline.section.title
    screen.say(
        (number, DIM), (label + outline.id, BOLD), (f" · {title}" if title else "", DIM), hang=2
    )
    standing = wording.SUSPECT if step.suspicion else wording.standing(step, lesson.report)
    word = wording.word(step).upper()
    screen.say((word, STYLES[step.status]), (f"  {standing}", PLAIN), hang=2)
    screen.say((wording.place(outline.location), DIM))


def _show_statement(screen: Screen, exposition: Exposition) -> None:
    if exposition.words:
        screen.blank()
        screen.say((exposition.words, PLAIN), indent=4)
    for display in exposition.displays:
        screen.blank()
        show_formula(screen, display.formula, display.drawing, indent=4)
    if spans := conditions(exposition):
        screen.blank()
        screen.say(*spans, indent=2, hang=4)


def _show_grounds(screen: Screen, step: StepResult, lesson: Lesson, brief: bool) -> None:
    report = lesson.report
    named = (step.outline.id, *step.outline.follows_from)
    assumed = [name for name in step.assumes if name not in named]
    used = [name for name in step.outline.depends if name in step.outline.uses]
    for title, names, style in (
        ("Follows from", list(step.outline.follows_from), BOLD),
        ("Uses", [name for name in used if name not in step.outline.follows_from], BOLD),
        ("Only cites", [name for name in step.outline.cites if name not in assumed], BOLD),
        ("Assuming", assumed, CYAN),
    ):
        if not names:
            continue
        labels = [report.label(name, step) for name in names]
        if brief:
            screen.blank()
            screen.say((f"{title} ", style), (", ".join(labels), PLAIN), hang=2)
            continue
        _heading(screen, title, style)
        for name, label in zip(names, labels, strict=True):
            other = report.by_id.get(name)
            said: list[Span] = []
            if other is not None:
                said = [
                    *in_brief(other, lesson),
                    (f"  [{wording.word(other)}]", STYLES[other.status]),
                ]
            screen.say((f"{label}  ", BOLD), *said, indent=2, hang=4)


def _show_example(screen: Screen, step: StepResult) -> None:
    worked = [result for result in step.stated_links if result.example is not None]
    if worked:
        _heading(screen, "In numbers")
    for result in worked:
        assert result.example is not None
        several = len(step.stated_links) > 1
        if several:
            screen.say((result.statement, DIM), *given(result), indent=2, hang=4)
        show_sample(screen, result.example, 2 + 2 * several, wording.sides(step))
