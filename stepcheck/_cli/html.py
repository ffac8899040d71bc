"""`stepcheck html FOLDER [SELECTOR ...]`: write the lesson as a static site."""

import argparse
import sys
from pathlib import Path

from stepcheck._cli.options import add_common_options, open_session
from stepcheck._lesson.gather import expositions, figures, lectures
from stepcheck._lesson.records import Lesson
from stepcheck._lesson.site.folder import require_writable, write_site
from stepcheck._lesson.site.pages import FIXED_FILES, site_files
from stepcheck._report import wording
from stepcheck._report.progress import Progress
from stepcheck._report.screen import BOLD, PLAIN, RED, STYLES, Screen
from stepcheck._report.terminal import show_summary
from stepcheck._results.errors import UsageError
from stepcheck._results.graph import ExitCode, with_dependencies
from stepcheck._run.load.formats import SUFFIXES


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="stepcheck html",
        description="Write the selected steps, and all they rest on, as a lesson for the browser.",
        allow_abbrev=False,
    )
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="where to write the site")
    add_common_options(parser)
    arguments = parser.parse_intermixed_args(argv)
    folder: Path = arguments.folder
    if folder.suffix.lower() in SUFFIXES:
        raise UsageError(
            f"{folder} looks like a file to check, but the site's folder comes first.",
            f"Try: stepcheck html lesson {folder}",
        )
    require_writable(folder, FIXED_FILES)  # now, and not after all the work
    with open_session(arguments, detail=True) as session:
        with Progress() as progress:
            session.load(arguments.selectors)
            names = with_dependencies(set(session.selected), session.outlines)
            lines = lectures(session, [name for name in session.outlines if name in names])
            report = session.check(names, progress=progress)
        stated = expositions(session, list(report.by_id))
        with Progress(title="Drawing") as progress:
            lesson = Lesson(report, stated, figures(session, stated, progress), lines)
    write_site(folder, site_files(lesson))
    return _tell(lesson, folder)


def _tell(lesson: Lesson, folder: Path) -> int:
    screen = Screen.of(sys.stdout)
    for step in lesson.report.roots:
        said = wording.headline(step, step.outline.id)
        where = f" · {wording.place(step.outline.location)}"
        screen.say((said, STYLES[step.status]), (where, PLAIN), hang=2)
    problems = [(name, f.problem) for name, own in lesson.figures.items() for f in own if f.problem]
    for name, problem in problems:
        screen.say((f"A figure of {name} could not be drawn. ", RED), (problem, PLAIN), hang=2)
    show_summary(screen, lesson.report)
    screen.lines.append("Open " + screen.styled(screen.text(str(folder / "index.html")), BOLD))
    screen.write(sys.stdout)
    return ExitCode.BROKEN if lesson.report.roots or problems else 0
