"""A report on standard output, in the form that the options ask for."""

import argparse
import sys

from stepcheck._report.json import to_json
from stepcheck._report.lines import print_error_line, print_lines
from stepcheck._report.screen import Screen
from stepcheck._report.terminal import print_error, print_report, show_summary
from stepcheck._results.errors import StepcheckError
from stepcheck._results.report import Detail, Report


def show(report: Report, arguments: argparse.Namespace, detail: Detail) -> None:
    if arguments.json:
        text = to_json(report)
        # Whoever follows a watch must be able to tell where each report ends.
        print(text.replace("\n", "") if arguments.watch else text, flush=True)
    elif arguments.lines:
        print_lines(report, sys.stdout, detail)
        # No findings could also mean that nothing was checked.
        screen = Screen.of(sys.stderr)
        show_summary(screen, report)
        screen.write(sys.stderr)
    else:
        print_report(report, detail=detail)


def show_error(error: StepcheckError, arguments: argparse.Namespace) -> None:
    """To an editor, the line at which a file does not load is a finding like any other."""
    if arguments.lines and error.location is not None:
        print_error_line(error, sys.stdout)
    else:
        print_error(error)
