"""The proof of a step in the terminal."""

from dataclasses import replace

from rich.cells import cell_len

from stepcheck._lesson.records import Lesson
from stepcheck._report import wording
from stepcheck._report.findings import given
from stepcheck._report.screen import BOLD, CYAN, PLAIN, Screen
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
    for result in results:
        several = len(results) > 1
        if several:
            screen.say((result.statement, BOLD), *given(result), indent=2, hang=4)
        for line in result.proof:
            if quoted := lesson.quoted(step, line):
                line = replace(line, action=f"by {lesson.report.label(quoted, step)}")
            _show_line(screen, line, 2 + 2 * several)
        if not result.proof:
            screen.say((wording.without_proof(result), PLAIN), indent=2 + 2 * several)
        screen.blank()


def _show_line(screen: Screen, line: ProofLine, margin: int) -> None:
    indent = margin + 2 * min(line.depth, DEEPEST)
    column = max(ACTION_COLUMN - indent, cell_len(screen.text(line.action)) + 2)
    flat = screen.text(line.formula or "")
    # What is short reads well enough on one line, and keeps the argument in sight.
    if line.formula is not None and indent + column + cell_len(flat) <= screen.width:
        screen.say((screen.text(line.action).ljust(column), CYAN), (flat, PLAIN), indent=indent)
        return
    screen.say((line.action, CYAN), indent=indent, hang=2)
    if line.formula is not None:
        show_formula(screen, line.formula, line.drawing, indent + 4)
        if "\n" in line.drawing and screen.unicode:
            screen.blank()


def show_formula(screen: Screen, formula: Formula, drawing: str, indent: int) -> None:
    """In two dimensions where the terminal has the characters and the room."""
    fits = all(cell_len(row) <= screen.width - indent for row in drawing.split("\n"))
    if screen.unicode and drawing and fits:
        screen.verbatim(drawing, indent=indent)
    else:
        screen.say((formula, PLAIN), indent=indent, hang=4)
