"""What a command needs of the engine: load some selectors, check them, run tasks on their steps.

A StepcheckError, from here or from a task, may be left to reach `_cli.main`, which prints it.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Protocol, Self, TypeVar, cast

from stepcheck._results import Location, Outline, Settings, Status, StepResult
from stepcheck._results.errors import LoadError, StepcheckError, UsageError
from stepcheck._results.graph import is_root, with_dependencies
from stepcheck._results.report import Report
from stepcheck._run import tasks
from stepcheck._run.cache.store import FOLDER, Cache, Judged
from stepcheck._run.load import plan as planning
from stepcheck._run.load.catalogue import Catalogue, Entry
from stepcheck._run.load.formats import reader_of
from stepcheck._run.load.inputs import changed
from stepcheck._run.load.selection import matching, unmatched
from stepcheck._run.schedule import Schedule
from stepcheck._run.workers.job import Cause, Job, Lost, Task
from stepcheck._run.workers.limits import patience
from stepcheck._run.workers.pool import Pool

T = TypeVar("T")

# Each worker costs a second and 100 MB before its first step, so more seldom pay for themselves.
_MOST_JOBS_UNASKED = 8
# A short --timeout is meant for steps. It must not stop a large file from loading.
_LEAST_LOAD_SECONDS = 10.0


class ChangedMeanwhile(LoadError):
    """A file was saved between one worker's reading of it and another's."""


class NoSteps(UsageError):
    """The files load, and state nothing."""


class Listener(Protocol):
    """Follows the progress of a check."""

    total: int

    def started(self, name: str) -> None: ...
    def finished(self, name: str, status: Status) -> None: ...
    def hide(self) -> None: ...


class Session:
    def __init__(self, settings: Settings, *, jobs: int | None = None, cache: bool = True) -> None:
        self.settings = settings
        self.outlines: dict[str, Outline] = {}  # of all that is loaded, in the report's order
        self.selected: tuple[str, ...] = ()
        self.head = ""  # what is being checked, in words
        self.inputs: dict[str, str] = {}  # the signature of each file that mattered
        self.pool = Pool(jobs or min(_cores(), _MOST_JOBS_UNASKED), tasks.JUDGE)
        self._cache_folder = Path.cwd() / FOLDER if cache else None
        self._entries: dict[str, Entry] = {}
        self._results: dict[str, StepResult] = {}
        self._loading: tasks.LoadFiles | None = None
        self._prepared = False
        self._began = time.monotonic()

    @cached_property
    def _cache(self) -> Cache | None:
        return None if self._cache_folder is None else Cache(self._cache_folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.pool.close()
        self.save()

    def save(self) -> None:
        if self._cache is not None:
            self._cache.save()

    def load(self, selectors: Sequence[str]) -> tuple[Outline, ...]:
        """Paths say what to load. Other selectors narrow that, or add to it from the default."""
        self._began, self.inputs = time.monotonic(), {}
        paths = [selector for selector in selectors if planning.is_path(selector)]
        names = [selector for selector in selectors if selector not in paths]
        files = files_for(selectors)
        self._load(files)
        inside = self._belonging_to(files) if paths else list(self.outlines)
        narrowing = {name: matching(name, self.outlines) for name in names}
        chosen = {id_ for ids in narrowing.values() for id_ in ids} or set(inside)
        if paths and not all(narrowing.values()):
            self._load(files + list(planning.sources_in(planning.default_folder())))
        for name in (name for name in names if not narrowing[name]):
            if not (ids := matching(name, self.outlines)):
                raise unmatched(name, self.outlines)
            chosen.update(ids)
        self.selected = tuple(name for name in self.outlines if name in chosen)
        self.head = _head(paths, names)
        if not self.selected:
            raise NoSteps(
                f"No step is stated in {', '.join(paths) or planning.default_folder()}.",
                "A manuscript needs displayed formulas. For a derivation, run: stepcheck new NAME",
            )
        return tuple(self.outlines[name] for name in self.selected)

    def hold(self, packed: bytes) -> None:
        """Take steps that this process has stated, in place of those of files."""
        self._load_plan(planning.Plan((), (), (), (), "", packed), None)

    def stated_in(self, file: Path) -> list[Outline]:
        """The steps that were stated while this file ran."""
        return [entry.outline for entry in self._entries.values() if entry.file == str(file)]

    def check(
        self,
        ids: Iterable[str] | None = None,
        *,
        strict: bool = False,
        progress: Listener | None = None,
    ) -> Report:
        """Check these steps, or else the selected ones, and all that they rest on."""
        wanted = set(self.selected if ids is None else ids)
        needed = with_dependencies(wanted, self.outlines)
        entries = {name: entry for name, entry in self._entries.items() if name in needed}
        unchecked = {name: entry for name, entry in entries.items() if name not in self._results}
        schedule = Schedule(unchecked, self._results, self.settings, self._cache)
        if progress is not None:
            progress.total = len(unchecked)
            self.pool.on_start = lambda job: progress.started(step_of(job))
            self.pool.on_breakpoint = progress.hide
        try:
            self._follow(schedule, progress)
        finally:
            self.pool.on_start = lambda _: None
        results = [self._results[name] for name in entries]
        shown = [r for r in results if r.outline.id in wanted or is_root(r)]
        support = [r for r in results if not (r.outline.id in wanted or is_root(r))]
        seconds = time.monotonic() - self._began
        return Report(tuple(shown), self.head, seconds, strict, tuple(support))

    def run(
        self, work: Iterable[Task[T]], *, seconds: float | None = None
    ) -> Iterator[tuple[int, T | Lost]]:
        """Yield the position of each task with its value, as they end. `seconds` is for each."""
        limit = seconds or patience(self.settings.timeout)
        positions = {Job(task, limit): position for position, task in enumerate(work)}
        self._submit(list(positions))
        try:
            for _ in positions:
                job, value = self._next()
                if isinstance(value, StepcheckError):
                    raise value
                yield positions[job], cast("T | Lost", value)
        finally:
            self.pool.cancel()

    def _follow(self, schedule: Schedule, progress: Listener | None) -> None:
        while True:
            for result in schedule.advance():
                if progress is not None:
                    progress.finished(result.outline.id, result.status)
            if schedule.finished:
                return
            self._submit(schedule.take_jobs())
            job, answer = self._next()
            if isinstance(answer, Judged):
                self._note(answer.inputs)
            schedule.hear(job, answer)

    def _load(self, files: list[Path]) -> None:
        # Python can read anything as it runs. What a manuscript states depends on its text alone.
        if has_python := not all(map(reader_of, files)):
            self.pool.grow(2, tasks.LOADER)  # they import SymPy while we go on
        self._load_plan(planning.plan_for(files), None if has_python else self._cache)

    def _load_plan(self, plan: planning.Plan, cache: Cache | None) -> None:
        self._loading = tasks.LoadFiles(plan, self.settings, self._cache is not None)
        self._prepared, self._results = False, {}
        self.pool.cancel()
        catalogue = cache.get(Catalogue, plan) if cache else None
        if catalogue is None or changed(catalogue.inputs):
            self._prepare()
            catalogue = self._catalogue(self.pool.next()[1])
            if cache is not None:
                cache.put(catalogue, plan)
        self._note(catalogue.inputs)
        self._entries = {entry.outline.id: entry for entry in catalogue.entries}
        self.outlines = {name: entry.outline for name, entry in self._entries.items()}

    def _catalogue(self, answer: object) -> Catalogue:
        """What a worker has loaded, unless that failed."""
        if isinstance(answer, Lost):
            assert self._loading is not None
            raise _not_loaded(answer, next(iter(self._loading.plan.files), ""))
        if isinstance(answer, StepcheckError):
            raise answer
        assert isinstance(answer, Catalogue)
        self._note(answer.inputs)
        if answer.error is not None:
            raise answer.error
        return answer

    def _belonging_to(self, files: list[Path]) -> list[str]:
        own = set(map(str, files))
        return [
            name
            for name, entry in self._entries.items()
            if entry.file in own or entry.outline.location.path in own
        ]

    def _prepare(self) -> None:
        assert self._loading is not None
        self._prepared = True
        self.pool.grow(2, tasks.LOADER)
        seconds = max(patience(self.settings.timeout), _LEAST_LOAD_SECONDS)
        loads = (self._loading, replace(self._loading, quiet=True))
        self.pool.prepare(*(Job(load, seconds, per_stage=True) for load in loads))

    def _submit(self, jobs: Sequence[Job]) -> None:
        if jobs and not self._prepared:
            self._prepare()
        for job in jobs:
            self.pool.submit(job)

    def _next(self) -> tuple[Job, object]:
        """The next job to end. Meanwhile, see that every worker has loaded the same steps."""
        while True:
            job, value = self.pool.next()
            if not isinstance(job.task, tasks.LoadFiles):
                return job, value
            catalogue = self._catalogue(value)
            ours = [(o.id, o.depends) for o in self.outlines.values()]
            if [(e.outline.id, e.outline.depends) for e in catalogue.entries] != ours:
                raise LoadError(
                    "The files state other steps each time that they are loaded.",
                    "Take chance and the clock out of the names of the steps.",
                )

    def _note(self, inputs: Iterable[tuple[str, str]]) -> None:
        for path, signature in inputs:
            if self.inputs.setdefault(path, signature) != signature:
                raise ChangedMeanwhile(f"{path} changed during the run.", "Run it again.")


def files_for(selectors: Sequence[str]) -> list[Path]:
    """The files that the paths among `selectors` name, or else the default ones."""
    paths = [selector for selector in selectors if planning.is_path(selector)]
    if not paths:
        return planning.files_named(str(planning.default_folder()))
    return [file for path in paths for file in planning.files_named(path)]


def step_of(job: Job) -> str:
    """The id of the step that a job of `Session.check` is about."""
    assert isinstance(job.task, tasks.JudgeStep | tasks.TypesetStep)
    return job.task.name


def _not_loaded(value: Lost, first_file: str) -> LoadError:
    problem = {
        Cause.TIME: "Loading this file does not finish.",
        Cause.MEMORY: "Loading this file uses too much memory.",
        Cause.CRASH: f"Loading this file ended the process ({value.detail}).",
        Cause.EXCEPTION: f"Loading raised {value.detail}.",
    }[value.cause]
    remedy = "A derivation should state its steps and compute nothing."
    if value.cause is Cause.TIME:
        remedy += " If it must, raise --timeout."
    return LoadError(problem, remedy, Location(str(value.provisional or first_file), 1))


def _head(paths: list[str], names: list[str]) -> str:
    if paths:
        return f"Checking {', '.join(paths + names)}"
    folder = planning.default_folder()
    bundled = folder == planning.BUNDLE / planning.DERIVATIONS
    source = (
        "the bundled derivations" if bundled else f"your own derivations{os.sep} in this folder"
    )
    return f"Checking {', '.join(names)} in {source}" if names else f"Checking {source}"


def _cores() -> int:
    affinity: Callable[[int], set[int]] | None = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
