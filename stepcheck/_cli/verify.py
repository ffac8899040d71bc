"""The command without a name: check derivations, once or after every save."""

import argparse
import os
import sys
from contextlib import suppress

from stepcheck import __version__
from stepcheck._cli.options import add_common_options, open_session
from stepcheck._errors import StepcheckError
from stepcheck._judge.graph import ExitCode, exit_code
from stepcheck._report.progress import Progress
from stepcheck._report.report import Report
from stepcheck._run.plan import SUFFIXES
from stepcheck._run.session import ChangedMeanwhile, Session

_EPILOG = """\
other commands (each has its own --help):
  explain SELECTOR              tell one step in full, with its proof
  html FOLDER [SELECTOR ...]    write the derivations as a lesson for the browser
  mutate [SELECTOR ...]         plant typos, and see whether the checks notice
  new NAME                      write a small derivation to start from
  separability FILE             measure the linear separability of a data set

exit codes:
  0  every step holds
  1  a step is false, undecided, blocked or malformed
  2  wrong usage, a file that does not load, or nothing was checked
"""
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".npy", ".npz", ".gz")
_CLEAR_SCREEN = "\x1b[2J\x1b[H"


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    with open_session(arguments) as session:
        if arguments.watch:
            return _watch(session, arguments)
        report = _check(session, arguments)
    _show(report, arguments)
    return exit_code(report.steps, arguments.strict)


def takes(argv: list[str]) -> bool:
    """Whether these are selectors and options of this command, and name no data file."""
    if {"-h", "--help"} & set(argv):
        return False
    parser = _parser()
    parser.exit_on_error = False
    try:
        arguments, unknown = parser.parse_known_intermixed_args(argv)
    except argparse.ArgumentError:
        return False
    others = [name for name in arguments.selectors if not name.lower().endswith(SUFFIXES)]
    data = any(os.path.isfile(name) or name.lower().endswith(_DATA_SUFFIXES) for name in others)  # noqa: PTH113
    return not (unknown or data)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stepcheck",
        description="Check each step of a derivation, by exact proof and by numerics.\n"
        "With no selector: ./derivations if there is one, or else the bundled derivations.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--json", action="store_true", help="print the report as one JSON object")
    parser.add_argument(
        "--strict", action="store_true", help="also exit 1 on skipped steps and unproved passes"
    )
    parser.add_argument("--watch", action="store_true", help="check again after every save")
    add_common_options(parser)
    parser.add_argument("--version", action="version", version=f"stepcheck {__version__}")
    return parser


def _check(session: Session, arguments: argparse.Namespace) -> Report:
    with Progress() as progress:
        session.load(arguments.selectors)
        return session.check(strict=arguments.strict, progress=progress)


def _show(report: Report, arguments: argparse.Namespace) -> None:
    if arguments.json:
        from stepcheck._report.json import to_json

        # Under --watch each report is one line, so that a reader can tell where it ends.
        text = to_json(report)
        print(text.replace("\n", "") if arguments.watch else text, flush=True)
    else:
        from stepcheck._report.terminal import print_report

        print_report(report)
        sys.stdout.flush()


def _watch(session: Session, arguments: argparse.Namespace) -> int:
    from stepcheck._report.terminal import print_error
    from stepcheck._run.session import files_for
    from stepcheck._run.watch import Saved, Watcher

    files_for(arguments.selectors)  # a path that is wrong from the start is a mistake of usage
    session.pool.grow(2)
    with suppress(KeyboardInterrupt):
        while True:
            watcher = Watcher(session, arguments.selectors)
            session.pool.meanwhile = watcher.interrupt_if_saved
            try:
                report = _check(session, arguments)
                _clear(arguments)
                _show(report, arguments)
            except (Saved, ChangedMeanwhile):
                continue
            except StepcheckError as error:
                _clear(arguments)
                print_error(error)
            session.save()
            session.pool.grow(2)
            print("Watching for changes. Ctrl-C stops.", file=sys.stderr, flush=True)
            watcher.wait()
    return ExitCode.INTERRUPTED


def _clear(arguments: argparse.Namespace) -> None:
    if sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb" and not arguments.json:
        print(_CLEAR_SCREEN, end="", flush=True)
