"""The report: the rows and the values, then the failures and the tally.

Failures come last because the end of the output is what stays on the screen. A manuscript has
too many links for rows, so it has them only on request, and its suspects follow its failures.
"""

import sys
from typing import TextIO

from stepcheck._report import wording
from stepcheck._report.findings import show_erratum, show_failure
from stepcheck._report.manuscript import more_on_request, show_suspects, show_unchecked
from stepcheck._report.rows import ASSUMING, Rows
from stepcheck._report.screen import BOLD, CYAN, DIM, MAGENTA, PLAIN, RED, STYLES, Screen, Span
from stepcheck._report.values import show_values
from stepcheck._results import BROKEN, Status, StepResult
from stepcheck._results.errors import StepcheckError
from stepcheck._results.report import Detail, Report


def print_report(
    report: Report, stream: TextIO | None = None, detail: Detail = Detail.ROWS
) -> None:
    stream = stream or sys.stdout
    screen = Screen.of(stream)
    show_report(screen, report, detail)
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


def show_report(screen: Screen, report: Report, detail: Detail = Detail.ROWS) -> None:
    verbose = detail is Detail.VERBOSE
    if detail is not Detail.QUIET:
        if report.head:
            screen.say((report.head, BOLD), hang=2)
        listed = [step for step in report.steps if verbose or not step.outline.is_link]
        Rows(screen, report, listed, verbose).show()
        if verbose:
            _show_errata(screen, report)
            _show_assumptions(screen, report)
        if values := [value for step in report.steps for value in step.outcome.values]:
            screen.blank()
            screen.say(
                ("Values", BOLD), (" · each from its formula, against its counterpart", DIM), hang=2
            )
            show_values(screen, values, both=verbose)
    for step in report.roots:
        screen.blank()
        show_failure(screen, step, report)
    if detail is not Detail.QUIET:
        show_suspects(screen, report, verbose)
        show_unchecked(screen, report, verbose)
    screen.blank()
    show_summary(screen, report)
    if detail is Detail.ROWS:
        _show_legend(screen, report)


def _show_legend(screen: Screen, report: Report) -> None:
    """What the rows leave out."""
    steps = [s for s in report.steps if s.status not in BROKEN and not s.outline.is_link]
    more = {
        "notes": any(step.outline.notes for step in steps),
        "checks": any(step.supporting_links for step in steps),
        "errata": any(step.outcome.erratum for step in steps),
        "assumptions": any(step.assumes for step in steps),
    }
    conditional = any(step.assumes and step.status is Status.PASS for step in steps)
    if legend := wording.legend(steps):
        screen.say((legend, DIM), hang=2)
    if kinds := [kind for kind, present in more.items() if present]:
        marked = f"{ASSUMING} rests on assumptions. " if conditional else ""
        screen.say((f"{marked}-v shows the {', '.join(kinds)}.", DIM), hang=2)
    if report.links:
        screen.say((more_on_request(report), DIM), hang=2)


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
    noun = "link" if report.is_of_manuscripts else "step"
    facts = [f"Checked {report.checked:,} of {wording.count(len(steps), noun)}"]
    if report.suspects:
        facts.append(wording.count(len(report.suspects), "suspect"))
    if errata := sum(s.outcome.erratum is not None and s.status not in BROKEN for s in steps):
        facts.append(wording.count(errata, "erratum", "errata"))
    if audit := wording.audit(report):
        facts.append(audit)
    if cached := sum(step.cached for step in steps):
        facts.append(f"{cached:,} from the cache")
    screen.say((" · ".join([*facts, f"{report.seconds:.1f} s"]), DIM), hang=2)
    if report.strict and report.below_strict:
        refused = wording.count(report.below_strict, "step")
        screen.say((f"--strict does not accept {refused}: skipped, or passed unproved.", RED))
    if report.lenient and (unsettled := report.statuses[Status.UNDECIDED]):
        screen.say((f"--lenient accepts {wording.count(unsettled, f'undecided {noun}')}.", DIM))
