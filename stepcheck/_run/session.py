"""What a command needs of the engine: load some selectors, check them, run a task on their steps.

    parser = argparse.ArgumentParser(prog="stepcheck explain")
    add_common_options(parser)               # from stepcheck._cli.options, like open_session
    arguments = parser.parse_args(argv)
    with open_session(arguments, detail=True) as session:
        outlines = session.load(arguments.selectors)   # the selected steps, in the report's order
        report = session.check()                       # or check(ids); report.support has the rest
        calls = [(outline.id, session.settings) for outline in outlines]
        for index, value in session.run("stepcheck._lesson.pages:typeset", calls):
            ...

`run` calls `function(steps, *calls[index])` in a worker, where `steps` maps the id of every loaded
step to the Step, and yields values as they arrive. Arguments and values are pickled, and must not
contain SymPy objects. A call that hangs, crashes or raises yields a `Lost` in place of its value,
with the last thing that it passed to `stepcheck._run.worker.provisional`. `call` runs just one.

A StepcheckError, from here or from a task, may be left to reach `_cli.main`: it prints it and
exits with 2.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from stepcheck._errors import LoadError, StepcheckError, UsageError
from stepcheck._judge.graph import is_root, with_dependencies
from stepcheck._report.report import Report
from stepcheck._results import Location, Outcome, Outline, Settings, StepResult
from stepcheck._run import plan as planning
from stepcheck._run.cache import FOLDER, Cache
from stepcheck._run.catalogue import Catalogue, Entry
from stepcheck._run.inputs import changed, is_stamp
from stepcheck._run.installed import search_path
from stepcheck._run.limits import patience
from stepcheck._run.pool import LOADER, Pool
from stepcheck._run.process import Cause, Job, Lost
from stepcheck._run.schedule import HeadStart, Judged, Schedule
from stepcheck._run.scout import Scout, plan_around_edits
from stepcheck._run.selection import matching, unmatched

if TYPE_CHECKING:
    from stepcheck._report.progress import Progress

# Each worker costs a second and 100 MB before its first step, so more seldom pay for themselves.
_MOST_JOBS_UNASKED = 8
# A short --timeout is meant for steps. It must not stop a large file from loading.
_LEAST_LOAD_SECONDS = 10.0


class ChangedMeanwhile(LoadError):
    """A file was saved between one worker's reading of it and another's."""


class NoSteps(UsageError):
    """The files load, and state nothing."""


class Session:
    def __init__(self, settings: Settings, *, jobs: int | None = None, cache: bool = True) -> None:
        self.settings = settings
        self.outlines: dict[str, Outline] = {}  # of all that is loaded, in the report's order
        self.selected: tuple[str, ...] = ()
        self.head = ""  # what is being checked, in words
        self.inputs: dict[str, str] = {}  # the signature of each file that mattered
        self.pool = Pool(jobs or min(_cores(), _MOST_JOBS_UNASKED))
        self._cache = Cache(Path.cwd() / FOLDER) if cache else None
        self._entries: dict[str, Entry] = {}
        self._results: dict[str, StepResult] = {}
        self._setup: Job | None = None
        self._scout: Scout | None = None
        self._head_start = HeadStart()
        self._prepared = False
        self._began = time.monotonic()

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
        # A scout knows no selectors, and a step that is given data has no fingerprint to go by.
        self._load(files, scouting=not (names or self.settings.options))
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
                "For a derivation to start from, run: stepcheck new NAME",
            )
        return tuple(self.outlines[name] for name in self.selected)

    def outline_for(self, job: Job) -> Outline:
        """That of the step which `job` judges, even while the files are loading."""
        return (
            self._scout.outline(job.key) if self._scout and job.scouting else self.outlines[job.key]
        )

    def stated_in(self, file: Path) -> list[Outline]:
        """The steps that were stated while this file ran."""
        return [entry.outline for entry in self._entries.values() if entry.file == str(file)]

    def check(
        self,
        ids: Iterable[str] | None = None,
        *,
        strict: bool = False,
        progress: "Progress | None" = None,
    ) -> Report:
        """Check these steps, or else the selected ones, and all that they rest on."""
        wanted = set(self.selected if ids is None else ids)
        needed = with_dependencies(wanted, self.outlines)
        entries = {name: entry for name, entry in self._entries.items() if name in needed}
        unchecked = {name: entry for name, entry in entries.items() if name not in self._results}
        schedule = Schedule(unchecked, self._results, self.settings, self._cache, self._head_start)
        if progress is not None:
            progress.total = len(unchecked)
        self.pool.on_start = lambda job: progress.started(job.key) if progress else None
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
        self, target: str, calls: Iterable[Sequence[object]], *, seconds: float | None = None
    ) -> Iterator[tuple[int, Any]]:
        """Yield (index of the call, its value or a Lost). `seconds` is the hard limit on each."""
        limit = seconds or patience(self.settings.timeout)
        jobs = [
            Job("stepcheck._run.tasks:with_steps", (target, tuple(call)), limit, index)
            for index, call in enumerate(calls)
        ]
        self._submit(jobs)
        try:
            for _ in jobs:
                job, value = self._next()
                while job.scouting:
                    job, value = self._next()
                if isinstance(value, StepcheckError):
                    raise value
                yield job.key, value
        finally:
            self._head_start.begun = None
            self.pool.cancel()

    def call(self, target: str, *arguments: object, seconds: float | None = None) -> Any:
        """The value of one task, or a Lost."""
        ((_, value),) = self.run(target, [arguments], seconds=seconds)
        return value

    def _follow(self, schedule: Schedule, progress: "Progress | None") -> None:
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
            (schedule.hear_scout if job.scouting else schedule.hear)(job, answer)

    def _load(self, files: list[Path], scouting: bool = False) -> None:
        plan = planning.plan_for(files)
        self._setup = self._loading(plan)
        self._prepared, self._results = False, {}
        self._scout, self._head_start = None, HeadStart()
        self.pool.cancel()
        key = (plan, search_path())
        catalogue = self._cache.get(Catalogue, key) if self._cache else None
        if catalogue is None or changed(catalogue.inputs):
            if scouting and catalogue and self._cache and self.pool.size > 1:
                self._send_scout(plan_around_edits(plan, catalogue), self._cache)
            self._prepare()
            self.pool.dispatch()
            if catalogue and self._cache:  # most will be wanted, and there is time now
                for entry in catalogue.entries:
                    self._cache.get(Outcome, entry.fingerprint, self.settings)
            catalogue = _as_catalogue(self._loaded(), plan.files[0])
            if catalogue.repeatable and self._cache is not None:
                self._cache.put(catalogue, key)
        self._note(catalogue.inputs)
        if catalogue.error is not None:
            raise catalogue.error
        self._entries = {entry.outline.id: entry for entry in catalogue.entries}
        self.outlines = {name: entry.outline for name, entry in self._entries.items()}

    def _loading(self, plan: planning.Plan) -> Job:
        seconds = max(patience(self.settings.timeout), _LEAST_LOAD_SECONDS)
        arguments = (plan, self._cache is not None)
        return Job("stepcheck._run.tasks:load", arguments, seconds, per_stage=True)

    def _send_scout(self, plan: planning.Plan | None, cache: Cache) -> None:
        if plan is not None:
            load = replace(self._loading(plan), scouting=True)
            self._scout = Scout(load, self.pool, self.settings, cache)
            self._head_start = self._scout.head_start

    def _loaded(self) -> Any:
        """The value of the first whole load to end."""
        try:
            while (ended := self.pool.next())[0] is not self._setup:
                assert self._scout is not None
                self._scout.hear(*ended)
            return ended[1]
        finally:
            if self._scout is not None:
                self._scout.call_back()

    def _belonging_to(self, files: list[Path]) -> list[str]:
        own = set(map(str, files))
        return [
            name
            for name, entry in self._entries.items()
            if entry.file in own or entry.outline.location.path in own
        ]

    def _prepare(self) -> None:
        assert self._setup is not None
        self._prepared = True
        # One worker loads at once, while a second imports the judge for the first step to check.
        self.pool.grow(1, LOADER)
        self.pool.grow(2)
        self.pool.prepare(self._setup, self._scout.load if self._scout else None)

    def _submit(self, jobs: Sequence[Job]) -> None:
        if jobs and not self._prepared:
            self._prepare()
        for job in jobs:
            self.pool.submit(job)

    def _next(self) -> tuple[Job, Any]:
        """The next job to end. Meanwhile, see that every worker has loaded the same steps."""
        while True:
            job, value = self.pool.next()
            if job.scouting:
                self._head_start.begun = None
            if job is not self._setup:
                return job, value
            plan: Any = job.arguments[0]
            catalogue = _as_catalogue(value, plan.files[0])
            self._note(catalogue.inputs)
            if catalogue.error is not None:
                raise catalogue.error
            ours = [(o.id, o.depends) for o in self.outlines.values()]
            if [(e.outline.id, e.outline.depends) for e in catalogue.entries] != ours:
                raise LoadError(
                    "The files state other steps each time that they are loaded.",
                    "Take chance and the clock out of the names of the steps.",
                )

    def _note(self, inputs: Iterable[tuple[str, str]]) -> None:
        for path, signature in inputs:
            before = self.inputs.setdefault(path, signature)
            if before != signature and not is_stamp(before) and not is_stamp(signature):
                raise ChangedMeanwhile(f"{path} changed during the run.", "Run it again.")


def files_for(selectors: Sequence[str]) -> list[Path]:
    """The files that the paths among `selectors` name, or else the default ones."""
    paths = [selector for selector in selectors if planning.is_path(selector)]
    if not paths:
        return planning.files_named(str(planning.default_folder()))
    return [file for path in paths for file in planning.files_named(path)]


def _as_catalogue(value: Any, first_file: str) -> Catalogue:
    if isinstance(value, StepcheckError):
        raise value
    if not isinstance(value, Lost):
        assert isinstance(value, Catalogue)
        return value
    problem = {
        Cause.TIME: "Loading this file does not finish.",
        Cause.MEMORY: "Loading this file uses too much memory.",
        Cause.CRASH: f"Loading this file ended the process ({value.detail}).",
        Cause.EXCEPTION: f"Loading raised {value.detail}.",
    }[value.cause]
    remedy = "A derivation should state its steps and compute nothing."
    if value.cause is Cause.TIME:
        remedy += " If it must, raise --timeout."
    raise LoadError(problem, remedy, Location(value.provisional or first_file, 1))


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
