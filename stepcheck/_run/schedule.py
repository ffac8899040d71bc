"""Bring each step to a result, after the steps that it rests on, from the cache or a worker."""

import functools
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter

from stepcheck._results import Formula, Outcome, Result, Settings, Status, StepResult
from stepcheck._results.errors import StepcheckError
from stepcheck._results.graph import broken_root, conclude, once_each
from stepcheck._run.cache.store import Cache, Judged
from stepcheck._run.load.catalogue import Entry
from stepcheck._run.load.inputs import signature
from stepcheck._run.tasks import JudgeStep, TypesetStep
from stepcheck._run.workers.job import Job, Lost
from stepcheck._run.workers.limits import after_loss, patience

_SETTLED = (Status.PASS, Status.FAIL, Status.DEFINED, Status.ASSUMED)
# A step that stayed open after less than this share of its time did not stay open for want of time.
_UNHURRIED_SHARE = 0.25


class Schedule:
    """`advance` yields the results that are known, and `take_jobs` has the work for the rest."""

    def __init__(
        self,
        entries: Mapping[str, Entry],
        results: dict[str, StepResult],
        settings: Settings,
        cache: Cache | None,
    ) -> None:
        """`results` has whatever `entries` rest on beside one another, and receives theirs."""
        self._results = results
        self._unsettled = len(entries)
        self._jobs: list[Job] = []
        self._entries, self._settings, self._cache = entries, settings, cache
        self._missing = dict.fromkeys(entries, 0)
        self._dependents: dict[str, list[str]] = defaultdict(list)
        for name, entry in entries.items():
            for other in entry.outline.depends:
                if other in entries:
                    self._missing[name] += 1
                    self._dependents[other].append(name)
        self._ready = deque(name for name, count in self._missing.items() if not count)
        self._heights = self._longest_chains()
        self._fresh: deque[StepResult] = deque()
        # These wait for the rest, which may show that two of them are one mistake.
        self._failed_links: dict[str, StepResult] = {}
        self._signature = functools.cache(signature)

    @property
    def finished(self) -> bool:
        return not self._unsettled

    def advance(self) -> Iterator[StepResult]:
        while self._fresh or self._ready:
            if self._fresh:
                yield self._fresh.popleft()
            else:
                self._begin(self._ready.popleft())

    def take_jobs(self) -> list[Job]:
        jobs, self._jobs = self._jobs, []
        return jobs

    def hear(self, job: Job, answer: object) -> None:
        """Take in what a worker made of a job."""
        task = job.task
        assert isinstance(task, JudgeStep | TypesetStep)
        if isinstance(task, TypesetStep):
            blank = Formula("(not typeset)", "(not typeset)")
            untypeset = Outcome(Result(task.status, blank, reason=task.reason, hint=task.hint))
            self._settle(task.name, answer if isinstance(answer, Outcome) else untypeset)
        elif isinstance(answer, Judged):
            self._remember(answer)
            self._settle(task.name, answer.outcome)
        elif isinstance(answer, Lost):
            loss = after_loss(answer, self._settings.timeout)
            if isinstance(answer.provisional, Outcome) and loss.keeps_provisional:
                self._settle(task.name, answer.provisional)
            else:
                self._ask(TypesetStep(task.name, loss.status, loss.reason, loss.hint))
        else:
            assert isinstance(answer, StepcheckError)
            self._ask(TypesetStep(task.name, Status.ERROR, answer.problem, answer.remedy))

    def _longest_chains(self) -> dict[str, int]:
        """How many steps must follow each in turn. Starting late on those would idle workers."""
        heights: dict[str, int] = {}
        followers = {name: self._dependents[name] for name in self._entries}
        for name in TopologicalSorter(followers).static_order():
            heights[name] = max((heights[other] + 1 for other in followers[name]), default=0)
        return heights

    def _begin(self, name: str) -> None:
        entry = self._entries[name]
        if (outcome := self._recall(entry.key)) is not None:
            self._settle(name, outcome, cached=True)
        elif broken_root(entry.outline, self._results) is not None:
            # A blocked step is not judged: its verdict would mean nothing, and might take long.
            self._ask(TypesetStep(name, Status.BLOCKED))
        else:
            self._ask(JudgeStep(name, self._settings))

    def _ask(self, task: JudgeStep | TypesetStep) -> None:
        subject = self._entries[task.name].outline.section.derivation
        seconds = patience(self._settings.timeout)
        self._jobs.append(Job(task, seconds, self._heights[task.name], subject))

    def _recall(self, key: str | None) -> Outcome | None:
        kept = self._cache.get(Judged, key, self._settings) if self._cache and key else None
        if kept is None or any(self._signature(path) != then for path, then in kept.sources):
            return None
        return kept.outcome

    def _remember(self, answer: Judged) -> None:
        # An error may quote a line number, which is in no key.
        status = answer.outcome.verdict.status
        quick = answer.seconds < _UNHURRIED_SHARE * self._settings.timeout
        unhurried = quick and status in (Status.UNDECIDED, Status.SKIPPED)
        if self._cache and answer.key and (status in _SETTLED or unhurried):
            self._cache.put(replace(answer, inputs=()), answer.key, self._settings)

    def _settle(self, name: str, outcome: Outcome, cached: bool = False) -> None:
        result = conclude(self._entries[name].outline, outcome, self._results, cached)
        self._unsettled -= 1
        if result.outline.is_link and result.status is Status.FAIL:
            self._failed_links[name] = result
        else:
            self._release([result])
        if self.finished:
            in_order = (self._failed_links[n] for n in self._entries if n in self._failed_links)
            self._release(once_each(in_order))
        for dependent in self._dependents[name]:
            self._missing[dependent] -= 1
            if not self._missing[dependent]:
                self._ready.append(dependent)

    def _release(self, results: Iterable[StepResult]) -> None:
        for result in results:
            self._results[result.outline.id] = result
            self._fresh.append(result)
