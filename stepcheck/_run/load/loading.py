"""Run the files of a plan, in a worker, and gather their steps into a catalogue."""

import re
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

from stepcheck._model.derivation import collecting
from stepcheck._model.quantity import Quantity, quantities
from stepcheck._model.steps import StepRecord, formulas, outline
from stepcheck._results import Location, Outline
from stepcheck._results.errors import LoadError, StepcheckError
from stepcheck._run.load import catalogue
from stepcheck._run.load.formats import Reader, reader_of
from stepcheck._run.load.importer import FOLDER_PREFIX, Importer
from stepcheck._run.load.inputs import ABSENT, FOLDER, digest, signature
from stepcheck._run.load.installed import is_installed
from stepcheck._run.load.plan import Plan, natural

_PROGRESS_SECONDS = 0.5
_REMEDIES: dict[type[BaseException], str] = {
    NameError: "Define or import the name before this line.",
    ImportError: "Check the name, or install the package that provides it.",
    SystemExit: 'Move that call under `if __name__ == "__main__":`.',
}


class Load:
    """The steps of one plan. `stage` hears of each file before it runs."""

    def __init__(self, plan: Plan, stage: Callable[[str], None]) -> None:
        self.plan = plan
        self.importer = Importer(plan, self._entering)
        self.steps: dict[str, StepRecord] = {}  # in the order of the report
        self.outlines: dict[str, Outline] = {}
        self.files: dict[StepRecord, str] = {}  # in the order of statement
        self._stage: Callable[[str], None] | None = stage
        self._collected: list[StepRecord] = []
        self._running = ""
        self._told = 0.0

    def run(self) -> None:
        if self.plan.files:
            self.importer.install()
        with collecting() as self._collected:
            self._read(self.plan.files)
            if self.plan.packed:
                self._unpack()
            try:
                self._arrange()
            except _Dangling:
                if not self.plan.siblings:
                    raise
                self._read(self.plan.siblings)
                self._arrange()
        self._stage = None  # what a counterpart imports later is no stage of loading

    def _read(self, files: Iterable[str]) -> None:
        for file in files:
            try:
                if read := reader_of(file):
                    self._read_manuscript(file, read)
                else:
                    self.importer.import_file(file)
            except BaseException as error:  # noqa: BLE001 - a user's file may even call exit()
                raise _explained(error, file) from None

    def _unpack(self) -> None:
        from stepcheck._run.workers.transport import unpack

        try:
            self._collected += unpack(self.plan.packed)
        except Exception as error:  # noqa: BLE001 - it imports the author's modules
            raise LoadError(
                f"A worker could not take the steps ({type(error).__name__}: {error}).",
                "It imports your modules from their files: save them, and keep them on sys.path.",
            ) from None
        self._entering(None)

    def _read_manuscript(self, file: str, read: Reader) -> None:
        self._entering(file)
        self.importer.inputs[file] = signature(file)  # for --watch, if it is refused
        manuscript = read(Path(file), self._still_reading)
        self._entering(file)  # again: a parser imported from PYTHONPATH counts as a file entered
        self._collected += manuscript.steps
        self._entering(None)
        for path, data in manuscript.files.items():
            missing = FOLDER if path.is_dir() else ABSENT
            self.importer.inputs[str(path)] = missing if data is None else digest(data)

    def _still_reading(self) -> None:
        """A long manuscript may take its time, as long as each part of it ends."""
        if self._stage is not None and time.monotonic() > self._told + _PROGRESS_SECONDS:
            self._told = time.monotonic()
            self._stage(self._running)

    def _entering(self, file: str | None) -> None:
        self.files |= dict.fromkeys(self._collected, self._running)
        self._collected.clear()
        if file is not None and self._stage is not None:
            self._running = file
            self._stage(file)

    def _arrange(self) -> None:
        outlines = {}
        for step in self.files:
            self._still_reading()
            outlines[step] = outline(step)
        catalogue.require_distinct(list(outlines.values()))
        steps = self._in_report_order()
        self.steps = {step.id: step for step in steps}
        self.outlines = {step.id: outlines[step] for step in steps}
        if any(kind.definition is None for kind in Quantity.__subclasses__()):  # seldom
            for step in steps:
                _require_defined(step)
        try:
            catalogue.require_known(self.outlines)
        except LoadError as error:
            raise _Dangling(*error.args) from None
        catalogue.require_acyclic(self.outlines)

    def _in_report_order(self) -> list[StepRecord]:
        listed = dict.fromkeys((*self.plan.files, *self.plan.siblings))
        position = {file: index for index, file in enumerate(listed)}
        derivations: dict[str, int] = {}
        for step in sorted(self.files, key=lambda step: position.get(self.files[step], -1)):
            derivations.setdefault(step.section.derivation, len(derivations))

        def place(step: StepRecord) -> tuple[object, ...]:
            in_order = step.as_written
            number = [] if in_order else natural(step.section.number)
            return derivations[step.section.derivation], number

        return sorted(self.files, key=place)


class _Dangling(LoadError):
    """Something is missing that another module of the same package may supply."""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return LoadError, self.args  # the main process cannot import this module without SymPy


def _require_defined(step: StepRecord) -> None:
    for kind in quantities(formulas(step)):
        if kind.definition is None:
            raise _Dangling(
                f"{step.id} uses the quantity {kind.__name__}, which is never defined.",
                "Give it a meaning with define(). For an arbitrary function use sympy.Function.",
                step.location,
            )


def _explained(error: BaseException, file: str) -> StepcheckError:
    """The error without its traceback, at the last line of the user's that it passed through."""
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        place = Location(error.filename, error.lineno or 1)
        return LoadError(f"Syntax error: {error.msg}.", "Correct that line and run again.", place)
    frames = [Location(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
    own = [f for f in frames if f.path == file or not (f.path[:1] == "<" or is_installed(f.path))]
    place = own[-1] if own else Location(file, 1)
    if isinstance(error, StepcheckError):
        return LoadError(error.problem, error.remedy, error.location or place)
    if isinstance(error, OSError) and error.filename == file:
        return LoadError(f"The file cannot be read: {error.strerror}.", "Check its rights.", place)
    said = re.sub(rf"{FOLDER_PREFIX}\d+", "", f"{type(error).__name__}: {error}".rstrip(": ."))
    remedies = (remedy for kind, remedy in _REMEDIES.items() if isinstance(error, kind))
    return LoadError(
        f"Loading raised {said}.", next(remedies, "Correct that line and run again."), place
    )
