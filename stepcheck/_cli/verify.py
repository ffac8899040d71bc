"""The command without a name: check derivations, once or after every save."""

import argparse
import os
from dataclasses import replace

from stepcheck import __version__
from stepcheck._cli.options import add_common_options, add_rigour_options, open_session
from stepcheck._cli.output import show, show_error
from stepcheck._report.progress import Progress
from stepcheck._results.errors import StepcheckError
from stepcheck._results.graph import ExitCode, exit_code
from stepcheck._results.report import Detail
from stepcheck._run.load.formats import SUFFIXES

_EPILOG = """\
other commands (each has its own --help):
  explain SELECTOR              tell one step in full, with its proof
  html FOLDER [SELECTOR ...]    write the derivations as a lesson for the browser
  mutate [SELECTOR ...]         plant typos, and see whether the checks notice
  new NAME                      write a small derivation to start from
  separability FILE             measure the linear separability of a data set

exit codes:
  0  every step holds
  1  a step is false, undecided, blocked or malformed (--lenient: false or malformed)
  2  wrong usage, a file that does not load, or nothing was checked
"""
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".npy", ".npz", ".gz")


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    with open_session(arguments) as session:
        if arguments.watch:
            from stepcheck._cli.watch import watch

            return watch(session, arguments)
        try:
            with Progress() as progress:
                session.load(arguments.selectors)
                report = session.check(strict=arguments.strict, progress=progress)
        except StepcheckError as error:
            if not arguments.lines:
                raise
            show_error(error, arguments)
            return ExitCode.NOT_CHECKED
    show(replace(report, lenient=arguments.lenient), arguments, arguments.detail)
    return exit_code(report.steps, arguments.strict, arguments.lenient)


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
    amount = parser.add_mutually_exclusive_group()
    for flags, detail, effect in (
        (
            ("-v", "--verbose"),
            Detail.VERBOSE,
            "add notes, supporting checks, errata, assumptions, and every link of a manuscript",
        ),
        (("-q", "--quiet"), Detail.QUIET, "print only what is broken, and the summary"),
    ):
        amount.add_argument(*flags, dest="detail", action="store_const", const=detail, help=effect)
    parser.set_defaults(detail=Detail.ROWS)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the report as one JSON object")
    form.add_argument(
        "--lines", action="store_true", help="print each finding as file:line: message"
    )
    add_rigour_options(parser)
    parser.add_argument("--watch", action="store_true", help="check again after every save")
    add_common_options(parser)
    parser.add_argument("--version", action="version", version=f"stepcheck {__version__}")
    return parser
