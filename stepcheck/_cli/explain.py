"""`stepcheck explain SELECTOR`: tell a step in full, or the whole way to it."""

import argparse
import sys

from stepcheck._cli.options import add_common_options, open_session
from stepcheck._lesson.explain import explain
from stepcheck._lesson.gather import expositions, lectures
from stepcheck._lesson.lecture import show_lecture
from stepcheck._lesson.records import Lesson
from stepcheck._report.progress import Progress
from stepcheck._report.screen import Screen
from stepcheck._results.graph import ExitCode


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="stepcheck explain",
        description="Tell a step in full: its statement, its grounds, its proof and an example.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--from-start",
        action="store_true",
        help="tell the main line that leads to it; without one, all that it rests on",
    )
    parser.add_argument(
        "--all", action="store_true", help="tell all that it rests on, and not only the main line"
    )
    add_common_options(parser, selectors="+")
    arguments = parser.parse_intermixed_args(argv)
    with open_session(arguments, detail=True) as session, Progress() as progress:
        names = [outline.id for outline in session.load(arguments.selectors)]
        by_lines = arguments.from_start and not arguments.all
        lines = lectures(session, names, on_the_way=True) if by_lines else ()
        report = session.check(progress=progress)
        lesson = Lesson(report, expositions(session, list(report.by_id)), lectures=lines)
    screen = Screen.of(sys.stdout)
    for line in lines:
        show_lecture(screen, line, lesson)
    others = [name for name in names if not any(name in line.names for line in lines)]
    explain(screen, others, lesson, arguments.from_start or arguments.all)
    screen.write(sys.stdout)
    return ExitCode.BROKEN if report.roots else 0
