"""The report: a row for each step, then errata and assumptions, then failures and the tally.

Failures come last because the end of the output is what stays on the screen.
"""

import sys
from collections.abc import Iterable
from itertools import groupby
from typing import TextIO

from stepcheck._errors import StepcheckError
from stepcheck._glyphs import width
from stepcheck._report import wording
from stepcheck._report.findings import show_erratum, show_failure
from stepcheck._report.report import Report
from stepcheck._report.screen import (
    BOLD,
    CYAN,
    DIM,
    MAGENTA,
    PLAIN,
    RED,
    STYLES,
    YELLOW,
    Screen,
    Span,
    wrap,
)
from stepcheck._results import BROKEN, Status, StepResult

# Room for an equation number and a gap. A longer label pushes its statement along.
LABEL_COLUMN = 6


def print_report(report: Report, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    screen = Screen.of(stream)
    show_report(screen, report)
    screen.write(stream)


def failure_text(step: StepResult) -> str:
    """Why a step does not pass, without colour."""
    screen = Screen()
    show_failure(screen, step, Report((step,)))
    return str(screen)


def print_error(error: StepcheckError, stream: TextIO | None = None) -> None:
    """What went wrong, where, and what to do, on standard error."""
    stream = stream or sys.stderr
    screen = Screen.of(stream)
    place = f"{wording.place(error.location)}: " if error.location else ""
    first, *rest = error.problem.splitlines() or [""]
    # Not wrapped, like a compiler's, so that editors and scripts can read it.
    head = screen.styled("error: ", RED) + screen.styled(screen.text(place), BOLD)
    screen.lines.append(head + screen.text(first))
    for line in (*rest, *error.remedy.splitlines()):
        screen.verbatim(line, indent=2)
    screen.write(stream)


def show_report(screen: Screen, report: Report) -> None:
    if report.head:
        screen.say((report.head, BOLD), hang=2)
    column = max((len(step.status) for step in report.steps), default=0) + 2
    for section, steps in groupby(report.steps, key=lambda step: step.outline.section):
        title, where = wording.heading(section)
        screen.blank()
        screen.say((title, BOLD), (f" · {where}" if where else "", DIM), hang=2)
        for root, group in groupby(steps, key=lambda step: step.caused_by):
            run = list(group)
            if root is not None and (run[1:] or _is_long(screen, run[0])):
                _show_folded(screen, run, report, column)
            else:
                for step in run:
                    _show_row(screen, step, report, column)
    _show_errata(screen, report)
    _show_assumptions(screen, report)
    for step in report.roots:
        screen.blank()
        show_failure(screen, step, report)
    screen.blank()
    show_summary(screen, report)


def _is_long(screen: Screen, step: StepResult) -> bool:
    return width(screen.text(step.outcome.verdict.statement)) > screen.width // 2


def _show_row(screen: Screen, step: StepResult, report: Report, column: int) -> None:
    """Status, label and statement, with each further part on a line; the evidence at the right."""
    label = screen.text(step.outline.label)
    label += " " * max(LABEL_COLUMN - width(label), 2)
    margin, start = 2 + column + LABEL_COLUMN, 2 + column + width(label)
    room = screen.width - margin
    statement = step.outcome.verdict.statement
    maths = bool(statement.latex)
    text = screen.text(statement)
    parts = wording.parts(text) if maths and width(text) > screen.width - start else [text]
    # After a long label, a statement that must be broken is better off on lines of its own.
    below = start > margin and width(text) > screen.width - start
    lines = [(start, "")] if below else []
    for part in parts:
        first, *rest = wrap(part, room, room - 2 * maths, maths)
        lines += [(margin if lines else start, first), *((margin + 2 * maths, r) for r in rest)]
    if given := step.outcome.verdict.given:
        # Without its hypotheses, the row would claim more than was checked.
        clause = "given " + ", ".join(map(screen.text, given))
        indent, last = lines[-1]
        if len(parts) == 1 and indent + width(last) + 2 + width(clause) <= screen.width:
            lines[-1] = indent, f"{last}  {clause}"
        else:
            lines += [(margin, line) for line in wrap(clause, room, room, maths)]
    style = DIM if step.status in (Status.BLOCKED, Status.SKIPPED) else PLAIN
    status = screen.styled(step.status.upper().ljust(column), STYLES[step.status])
    rows = [f"  {status}{screen.styled(label, BOLD)}{screen.styled(lines[0][1], style)}"]
    rows += [" " * indent + screen.styled(line, style) for indent, line in lines[1:]]
    beside = 0 if below else -1
    free = screen.width - lines[beside][0] - width(lines[beside][1])
    remark = _remark(screen, step, report, free - 2, room + LABEL_COLUMN)
    if remark and width(remark) <= free - 2:
        rows[beside] += " " * (free - width(remark)) + _dimmed(screen, remark)
    elif remark:
        fits = step.status is not Status.SKIPPED and width(remark) <= room + LABEL_COLUMN
        wrapped = [remark] if fits else wrap(remark, room, room)
        indent = screen.width - width(remark) if fits else margin
        rows += [" " * indent + _dimmed(screen, line) for line in wrapped]
    screen.lines += [row.rstrip() for row in rows]
    for note in () if step.status in BROKEN else wording.notes(step):
        screen.say((f"note: {note}", DIM), indent=margin, hang=2)
    if step.status is Status.SKIPPED and step.outcome.verdict.hint:
        screen.say((f"hint: {step.outcome.verdict.hint}", DIM), indent=margin, hang=2)


def _remark(screen: Screen, step: StepResult, report: Report, beside: int, below: int) -> str:
    """The evidence: in full where there is room, and without the method where that saves a line."""
    more = []
    if step.status not in BROKEN:
        more += ["erratum"] if step.outcome.erratum is not None else []
        more += [f"assuming {assumed}"] if (assumed := _assumed(step, report)) else []
    full, brief = (
        screen.text(" · ".join(filter(None, [wording.standing(step, report, brief), *more])))
        for brief in (False, True)
    )
    if width(full) <= beside:
        return full
    return brief if width(brief) <= beside or width(full) > below else full


def _dimmed(screen: Screen, remark: str) -> str:
    evidence, assuming, names = remark.partition("assuming ")
    return screen.styled(evidence, DIM) + screen.styled(assuming + names, CYAN)


def _show_folded(screen: Screen, steps: list[StepResult], report: Report, column: int) -> None:
    root = report.label(steps[0].caused_by or "", steps[0])
    screen.say(
        (Status.BLOCKED.upper().ljust(column), YELLOW),
        (", ".join(step.outline.label for step in steps), PLAIN),
        (f"  {'rest' if steps[1:] else 'rests'} on {root}", DIM),
        indent=2,
        hang=column,
    )


def _assumed(step: StepResult, report: Report) -> str:
    """One assumption by its name; several by their numbers in the list at the end."""
    names = sorted(set(step.assumes) - {step.outline.id}, key=report.assumptions.__getitem__)
    if len(names) < 2:
        return report.label(names[0], step) if names else ""
    return f"[{_ranges(report.assumptions[name] for name in names)}]"


def _ranges(numbers: Iterable[int]) -> str:
    """1, 2, 3, 5 as "1–3, 5"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _show_errata(screen: Screen, report: Report) -> None:
    steps = [s for s in report.steps if s.outcome.erratum is not None and s.status not in BROKEN]
    for step in steps:
        screen.blank()
        screen.say((f"Erratum in {step.outline.label}", MAGENTA), (f" · {step.outline.id}", DIM))
        show_erratum(screen, step, indent=2)


def _show_assumptions(screen: Screen, report: Report) -> None:
    if report.assumptions:
        screen.blank()
        screen.say(("Taken on trust", BOLD))
    for name, number in report.assumptions.items():
        spans: list[Span] = [(f"[{number}] ", CYAN), (name, PLAIN)]
        if name in report.by_id:
            spans += [(": ", DIM), (report.by_id[name].outcome.verdict.statement, DIM)]
        screen.say(*spans, indent=2, hang=len(f"[{number}] "))


def show_summary(screen: Screen, report: Report) -> None:
    lines: list[list[Span]] = [[]]
    for status, text in wording.tally(report):
        if lines[-1] and sum(len(str(t)) for t, _ in lines[-1]) + len(text) >= screen.width:
            lines.append([])
        lines[-1] += [(text, STYLES[status]), (", ", PLAIN)]
    for spans in (*lines[:-1], lines[-1][:-1]):
        screen.say(*spans, hang=2)
    steps = report.steps
    facts = [f"Checked {report.checked:,} of {wording.count(len(steps), 'step')}"]
    if errata := sum(s.outcome.erratum is not None and s.status not in BROKEN for s in steps):
        facts.append(wording.count(errata, "erratum", "errata"))
    if cached := sum(step.cached for step in steps):
        facts.append(f"{cached:,} from the cache")
    screen.say((" · ".join([*facts, f"{report.seconds:.1f} s"]), DIM), hang=2)
    if report.strict and report.below_strict:
        refused = wording.count(report.below_strict, "step")
        screen.say((f"--strict does not accept {refused}: skipped, or passed unproved.", RED))
