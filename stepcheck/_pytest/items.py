"""A derivation file as a collector, and its steps as tests. The checking is done by a worker."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import pytest

from stepcheck._cli.options import add_common_options, add_rigour_options, open_session
from stepcheck._report.terminal import failure_text
from stepcheck._results import BROKEN, WRONG, Outline, Status, StepResult
from stepcheck._results.errors import StepcheckError
from stepcheck._results.graph import objectionable
from stepcheck._run.load.formats import reader_of
from stepcheck._run.load.plan import top_package
from stepcheck._run.session import NoSteps


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise StepcheckError(f"In stepcheck_options: {message}.", "See stepcheck --help.")


class _Checker:
    """One session for the whole run. It holds one package, or one file, at a time."""

    def __init__(self, config: pytest.Config) -> None:
        parser = _Parser(add_help=False, allow_abbrev=False)
        add_rigour_options(parser)
        add_common_options(parser, selectors=None)
        # pytest runs one test at a time, and xdist brings its own processes.
        parser.set_defaults(jobs=1)
        arguments = parser.parse_args(config.getini("stepcheck_options"))
        self.strict: bool = arguments.strict
        self.lenient: bool = arguments.lenient
        self._session = open_session(arguments)
        self._loaded: Path | None = None
        self._broken: set[Path] = set()
        config.add_cleanup(self._session.close)

    def outlines(self, file: Path) -> list[Outline]:
        try:
            self._load(file)
        except NoSteps:
            return []
        return self._session.stated_in(file)

    def results(self, file: Path, name: str) -> dict[str, StepResult]:
        """Of the step, and of all that it rests on."""
        self._load(file)
        if name not in self._session.outlines:
            raise StepcheckError(f"{file} no longer states {name}.", "Run pytest again.")
        return self._session.check([name]).by_id

    def _load(self, file: Path) -> None:
        package = None if reader_of(file) else top_package(file.parent)
        if package is not None and package not in self._broken:
            try:
                self._switch(package)
                return
            except StepcheckError:
                self._broken.add(package)  # so that only the files at fault show an error
        self._switch(file)

    def _switch(self, path: Path) -> None:
        if path != self._loaded:
            self._loaded = None
            self._session.load([str(path)])
            self._loaded = path


_CHECKER = pytest.StashKey[_Checker]()


class DerivationFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            if _CHECKER not in self.config.stash:
                self.config.stash[_CHECKER] = _Checker(self.config)
            outlines = self.config.stash[_CHECKER].outlines(self.path.resolve())
        except StepcheckError as error:
            raise self.CollectError(str(error)) from None
        for outline in outlines:
            yield StepItem.from_parent(self, name=outline.id, outline=outline)


class StepItem(pytest.Item):
    def __init__(self, *, outline: Outline, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._outline = outline

    def runtest(self) -> None:
        checker = self.config.stash[_CHECKER]
        results = checker.results(self.path.resolve(), self.name)
        result = results[self.name]
        verdict = result.outcome.verdict
        root = result.caused_by
        if root is not None and checker.lenient and results[root].status not in WRONG:
            # The root that is named may be undecided while another one is malformed.
            root = next((name for name, other in results.items() if other.status in WRONG), None)
        if root is not None:
            cause = failure_text(results[root])
            raise _Objection(f"{self.name} is blocked: it rests on {root}\n\n{cause}")
        if result.status in (WRONG if checker.lenient else BROKEN):
            raise _Objection(failure_text(result))
        said = f"{result.status}: {verdict.reason}" if verdict.reason else str(result.status)
        said += " (a suspect)" if result.suspicion else ""
        if objectionable(result, checker.strict, checker.lenient):
            what = f"a {result.evidence} pass" if result.status is Status.PASS else said
            raise _Objection(f"--strict accepts only proofs, and {self.name} is {what}")
        if not verdict:
            # Nothing was checked, so it must not count as a pass.
            raise pytest.skip.Exception(said, _use_item_location=True)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, _Objection | StepcheckError):
            return str(excinfo.value).strip()
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        place = self._outline.location
        return Path(place.path), place.line - 1, self.name


class _Objection(Exception):
    """Its message is the whole of the failure's text."""
