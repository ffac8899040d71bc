"""`--watch`: check again after every save, until Ctrl-C."""

import argparse
import sys
from contextlib import suppress
from dataclasses import replace

from stepcheck._cli.output import show, show_error
from stepcheck._report import wording
from stepcheck._report.findings import show_failure
from stepcheck._report.progress import Progress
from stepcheck._report.screen import PLAIN, Screen, is_terminal
from stepcheck._results import Outcome, Outline, Status, StepResult
from stepcheck._results.errors import StepcheckError
from stepcheck._results.graph import ExitCode
from stepcheck._results.report import Detail, Report
from stepcheck._run.session import ChangedMeanwhile, Session, files_for, step_of
from stepcheck._run.watch import Saved, Watcher
from stepcheck._run.workers.job import Job

_CLEAR_SCREEN = "\x1b[2J\x1b[H"
_CLEAR_LINE = "\r\x1b[K"


def watch(session: Session, arguments: argparse.Namespace) -> int:
    files_for(arguments.selectors)  # a path that is wrong from the start is a mistake of usage
    session.pool.grow(2)
    detail = arguments.detail
    with suppress(KeyboardInterrupt):
        while True:
            watcher = Watcher(session, arguments.selectors)
            session.pool.meanwhile = watcher.interrupt_if_saved
            try:
                report = _check(session, arguments)
                _clear(arguments)
                show(replace(report, lenient=arguments.lenient), arguments, detail)
                detail = _later_detail(report, arguments)
            except (Saved, ChangedMeanwhile):
                continue
            except StepcheckError as error:
                _clear(arguments)
                show_error(error, arguments)
            session.save()
            session.pool.grow(2)
            print("Watching for changes. Ctrl-C stops.", file=sys.stderr, flush=True)
            watcher.wait()
    return ExitCode.INTERRUPTED


def _later_detail(report: Report, arguments: argparse.Namespace) -> Detail:
    """Rows are shown once. A report that has none is short already, and keeps its suspects."""
    has_rows = not (arguments.lines or report.is_of_manuscripts)
    return Detail.QUIET if has_rows or arguments.detail is Detail.QUIET else Detail.ROWS


def _check(session: Session, arguments: argparse.Namespace) -> Report:
    announced: set[Job] = set()

    def announce(job: Job, outcome: object) -> None:
        """A counterexample is known well before the search for a repair has ended."""
        assert isinstance(outcome, Outcome)
        if outcome.verdict.status is Status.FAIL and job not in announced:
            announced.add(job)
            _show_early(session.outlines[step_of(job)], outcome)

    if not arguments.lines:  # an editor would list the finding twice
        session.pool.on_provisional = announce
    with Progress() as progress:
        session.load(arguments.selectors)
        return session.check(strict=arguments.strict, progress=progress)


def _show_early(outline: Outline, outcome: Outcome) -> None:
    """Only the false link: those after it may not have been judged yet."""
    false = tuple(link for link in outcome.links if link.status is Status.FAIL)[:1]
    step = StepResult(outline, Outcome(false[0], false) if false else outcome, Status.FAIL)
    if is_terminal(sys.stderr):
        print(_CLEAR_LINE, end="", file=sys.stderr)  # the progress bar's
    screen = Screen.of(sys.stderr)
    show_failure(screen, step, Report((step,)))
    screen.say((f"FAIL  {wording.headline(step, outline.id)}; looking for a repair", PLAIN))
    screen.write(sys.stderr)
    sys.stderr.flush()


def _clear(arguments: argparse.Namespace) -> None:
    if is_terminal(sys.stdout) and is_terminal(sys.stderr) and not arguments.json:
        print(_CLEAR_SCREEN, end="", flush=True)
