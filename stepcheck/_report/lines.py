"""The report for editors and CI: `file:line: error: message`, as a compiler writes it.

A finding is an error if it makes the run fail, and otherwise a warning.
"""

from collections.abc import Iterator
from typing import TextIO

from stepcheck._report import wording
from stepcheck._report.findings import given
from stepcheck._report.screen import Screen
from stepcheck._results import BROKEN, Location, Sample, Status, StepResult
from stepcheck._results.errors import StepcheckError
from stepcheck._results.graph import objectionable
from stepcheck._results.report import Detail, Report


def print_lines(report: Report, stream: TextIO, detail: Detail = Detail.ROWS) -> None:
    screen = Screen.of(stream)
    suspects = () if detail is Detail.QUIET else report.mere_suspects
    told = {step.outline.id: step for step in (*report.roots, *suspects)}
    for step in told.values():
        severity = "error" if objectionable(step, report.strict, report.lenient) else "warning"
        message = f"{wording.headline(step, _name(step))}: {'; '.join(_facts(screen, step))}"
        stream.write(_line(screen, step.outline.location, severity, message))
    for step in report.steps if report.strict else ():
        if step.status not in BROKEN and step.outline.id not in told and objectionable(step, True):
            stream.write(_line(screen, step.outline.location, "error", _refusal(step)))
    stream.flush()


def print_error_line(error: StepcheckError, stream: TextIO) -> None:
    assert error.location is not None
    message = f"{error.problem} {error.remedy}"
    stream.write(_line(Screen.of(stream), error.location, "error", message))
    stream.flush()


def _line(screen: Screen, location: Location, severity: str, message: str) -> str:
    """The screen's spelling leaves no character that could end the line."""
    return screen.text(f"{wording.place(location)}: {severity}: {message}").rstrip() + "\n"


def _name(step: StepResult) -> str:
    return "this link" if wording.is_unnamed(step) else step.outline.label


def _refusal(step: StepResult) -> str:
    what = f"a {step.evidence} pass" if step.status is Status.PASS else step.status
    said = f"--strict does not accept {_name(step)}, which is {what}"
    return ": ".join(filter(None, [said, step.outcome.verdict.reason]))


def _facts(screen: Screen, step: StepResult) -> Iterator[str]:
    """Editors cut a long message short, so what to change comes before the evidence."""
    result, sides = step.outcome.verdict, wording.sides(step)
    if wording.by_links(step):
        links = step.outcome.links
        result = next((link for link in links if link.status is step.status), result)
    hypotheses = "".join(screen.text(text) for text, _ in given(result))
    yield screen.text(result.statement) + hypotheses.removeprefix(" ")
    if result.reason:
        yield result.reason
    if result.diagnosis is not None and result.diagnosis.repairs:
        best = result.diagnosis.repairs[0]
        computed, changed = screen.text(best.statement), screen.text(best.change)
        yield f"it computes {computed}" if result.code else f"it holds {changed}"
    if result.counterexample is not None:
        yield _sample(result.counterexample, sides)
    for opening, statement, source in wording.context(step):
        yield opening + screen.text(statement) + source
    if result.hint:
        yield f"hint: {result.hint}"


def _sample(sample: Sample, sides: tuple[str, str]) -> str:
    where = f"at {wording.point(sample)}" if sample.point else ""
    values = ", ".join(f"{name} {number}" for name, number in wording.values(sample, sides))
    return "; ".join(filter(None, [": ".join(filter(None, [where, values])), sample.note]))
