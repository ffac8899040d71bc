"""The proof of a step in the terminal."""

from dataclasses import replace

from rich.cells import cell_len

from stepcheck._lesson.records import Lesson
from stepcheck._report import wording
from stepcheck._report.findings import given
from stepcheck._report.screen import BOLD, CYAN, DIM, PLAIN, Screen, Span
from stepcheck._results import Formula, ProofLine, Status, StepResult

# Deeper parts of a proof are not indented further, or no room would be left for them.
DEEPEST = 5
ACTION_COLUMN = 30


def show_proof(screen: Screen, step: StepResult, lesson: Lesson) -> None:
    results = step.stated_links
    if step.status is not Status.PASS:
        return
    screen.blank()
    screen.say(("Proof" if any(result.proof for result in results) else "Evidence", BOLD))
    decided = step.first_by_solver
    for result in results:
        several = len(results) > 1
        if several:
            screen.say((result.statement, BOLD), *given(result), indent=2, hang=4)
        for line in result.proof:
            why = step.outline.why if line is decided else ""
            if quoted := lesson.quoted(step, line):
                line = replace(line, action=f"by {lesson.report.label(quoted, step)}")
            _show_line(screen, line, 2 + 2 * several, why)
        if not result.proof:
            screen.say((wording.without_proof(result), PLAIN), indent=2 + 2 * several)
        screen.blank()


def _show_line(screen: Screen, line: ProofLine, margin: int, why: str) -> None:
    indent = margin + 2 * min(line.depth, DEEPEST)
    names = ", ".join(screen.text(name) for name, _ in line.defined)
    action = f"{screen.text(line.action)} {names}".rstrip()
    column = max(ACTION_COLUMN - indent, cell_len(action) + 2)
    flat = screen.text(line.formula or "")
    # What is short reads well enough on one line, and keeps the argument in sight.
    is_short = line.formula is not None and indent + column + cell_len(flat) <= screen.width
    if is_short:
        screen.say((action.ljust(column), CYAN), (flat, PLAIN), indent=indent)
    else:
        screen.say((action, CYAN), indent=indent, hang=2)
        if line.formula is not None:
            show_formula(screen, line.formula, line.drawing, indent + 4)
    for word, conditions in (("for", line.where), ("from", line.grounds)):
        spans: list[Span] = []
        for condition in conditions:
            spans += [(";  " if spans else f"{word} ", DIM), (condition, PLAIN)]
        if spans:
            screen.say(*spans, indent=indent + 4, hang=2)
    if why:
        screen.say(("the author's reason: ", DIM), (why, PLAIN), indent=indent + 4, hang=2)
    if not is_short and "\n" in line.drawing and screen.unicode:
        screen.blank()


def show_formula(screen: Screen, formula: Formula, drawing: str, indent: int) -> None:
    """In two dimensions where the terminal has the characters and the room."""
    fits = all(cell_len(row) <= screen.width - indent for row in drawing.split("\n"))
    if screen.unicode and drawing and fits:
        screen.verbatim(drawing, indent=indent)
    else:
        screen.say((formula, PLAIN), indent=indent, hang=4)
