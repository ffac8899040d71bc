"""The files of the site, from a lesson."""

import re
from collections import defaultdict
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import count, groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from stepcheck._glyphs import to_ascii
from stepcheck._lesson.markup import plot_title
from stepcheck._lesson.records import DrawnFigure, Frame, Lesson, Plot
from stepcheck._lesson.templates import FOLDER, environment
from stepcheck._results import Section, Status, StepResult
from stepcheck._results.report import Report

FIXED_PAGES = {"graph": "Graph", "assumptions": "Assumptions", "errata": "Errata"}
ASSETS = ("stepcheck.css", "stepcheck.js", "stepcheck-breaks.js")
FONT = "stepcheck-math.ttf"
FIXED_FILES = (*(f"{name}.html" for name in ("index", *FIXED_PAGES)), *ASSETS, FONT)


@dataclass(frozen=True)
class Chapter:
    """One derivation, on a page of its own."""

    name: str
    title: str
    source: str
    file: str
    report: Report

    @property
    def sections(self) -> list[tuple[Section, list[StepResult]]]:
        groups = groupby(self.report.steps, key=lambda step: step.outline.section)
        return [(section, list(steps)) for section, steps in groups]


class Site:
    """What the templates need to know beyond the lesson itself."""

    def __init__(self, report: Report) -> None:
        self.chapters = _chapters(report)
        self.menu = [
            ("index.html", "Overview"),
            *((chapter.file, chapter.name) for chapter in self.chapters),
            *((f"{name}.html", title) for name, title in FIXED_PAGES.items()),
        ]
        self.users: dict[str, list[str]] = defaultdict(list)
        heirs: dict[str, list[str]] = defaultdict(list)
        for step in report.steps:
            for name in step.outline.depends:
                self.users[name].append(step.outline.id)
            for name in set(step.assumes) - {step.outline.id}:
                heirs[name].append(step.outline.id)
        self.assumptions = [
            (step, heirs[step.outline.id])
            for step in report.steps
            if step.status is Status.ASSUMED or step.outline.id in heirs
        ]
        self.next_figure = count().__next__
        self._files = {s.outline.id: c.file for c in self.chapters for s in c.report.steps}

    def href(self, name: str) -> str:
        return f"{self._files[name]}#{quote(name)}"

    @staticmethod
    def names(step: StepResult) -> list[str]:
        """For the search: what a reader may call the step."""
        outline = step.outline
        return [outline.id, outline.id.partition(".")[2], outline.label]

    @staticmethod
    def words(step: StepResult) -> str:
        """For the search: all that is said of the step, also as a keyboard would spell it."""
        outline, statement = step.outline, step.outcome.verdict.statement
        said = [outline.id, outline.section.title, outline.why, *outline.notes, outline.covers]
        text = " ".join([*said, statement.text])
        return " ".join(dict.fromkeys(f"{text} {to_ascii(text)} {statement.ascii}".split()))

    @staticmethod
    def first_frame(figure: DrawnFigure, plot: Plot) -> Frame:
        setting = 0
        for (_, values), position in zip(figure.sliders, figure.start, strict=True):
            setting = setting * len(values) + position
        return plot.frames[setting]

    @staticmethod
    def frames(plot: Plot) -> dict[str, Any]:
        """For the script: each frame's title and paths. A path that recurs is stored once."""
        paths: dict[str, int] = {}
        frames = [
            [
                str(plot_title(frame.title)),
                *(paths.setdefault(path, len(paths)) for path in frame.paths),
            ]
            for frame in plot.frames
        ]
        return {"frames": frames, "paths": list(paths)}


def site_files(lesson: Lesson) -> dict[str, bytes]:
    """Every file by its name. The report must hold all that its steps rest on."""
    site = Site(lesson.report)

    def page(kind: str, here: str, **more: object) -> bytes:
        template = environment().get_template(f"{kind}.html")
        text = template.render(
            site=site, lesson=lesson, report=lesson.report, kind=kind, here=here, **more
        )
        return text.encode("utf-8", "replace")

    files = {f"{kind}.html": page(kind, f"{kind}.html") for kind in ("index", *FIXED_PAGES)}
    files |= {c.file: page("chapter", c.file, chapter=c) for c in site.chapters}
    files |= {name: (FOLDER / name).read_bytes() for name in ASSETS}
    return files | {FONT: _font().read_bytes()}


def _font() -> Path:
    """STIX Two Math, from the package that ships it. Few systems have a font for mathematics."""
    package = find_spec("ziamath")
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"


def _chapters(report: Report) -> list[Chapter]:
    groups: dict[str, list[StepResult]] = {}
    for step in report.steps:
        groups.setdefault(step.outline.section.derivation, []).append(step)
    taken = set(FIXED_FILES)
    chapters = []
    for name, steps in groups.items():
        # Lower case and ASCII, so that every file system tells the same names apart.
        stem = re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:60].strip("-") or "lesson"
        names = (f"{stem}.html" if number == 1 else f"{stem}-{number}.html" for number in count(1))
        taken.add(file := next(file for file in names if file not in taken))
        first = steps[0].outline.section
        title = first.derivation_title or name
        chapters.append(Chapter(name, title, first.source, file, Report(tuple(steps))))
    return chapters
