"""Bring each step to a result, after the steps that it rests on, from the cache or a worker."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Any

from stepcheck._errors import StepcheckError
from stepcheck._judge.graph import broken_root, conclude
from stepcheck._results import Formula, Outcome, Result, Settings, Status, StepResult
from stepcheck._run.cache import Cache
from stepcheck._run.catalogue import Entry
from stepcheck._run.inputs import Inputs
from stepcheck._run.limits import after_loss, patience
from stepcheck._run.process import Job, Lost

JUDGE, _TYPESET = "stepcheck._run.tasks:judge", "stepcheck._run.tasks:typeset"
_SETTLED = (Status.PASS, Status.FAIL, Status.DEFINED, Status.ASSUMED)
# A step that stayed open after less than this share of its time did not stay open for want of time.
_UNHURRIED_SHARE = 0.1


@dataclass(frozen=True)
class Judged:
    """A worker's answer about one step."""

    outcome: Outcome
    fingerprint: str | None  # of the step as that worker holds it; None forbids caching
    inputs: Inputs = ()
    seconds: float = 0.0


@dataclass
class HeadStart:
    """What a scout has done of the work, by fingerprint."""

    judged: set[str] = field(default_factory=set)  # in the cache, but no older than this run
    begun: str | None = None  # its answer is yet to come


class Schedule:
    """`advance` yields the results that are known, and `take_jobs` has the work for the rest."""

    def __init__(
        self,
        entries: Mapping[str, Entry],
        results: dict[str, StepResult],
        settings: Settings,
        cache: Cache | None,
        head_start: HeadStart | None = None,
    ) -> None:
        """`results` has whatever `entries` rest on beside one another, and receives theirs."""
        self._head_start = head_start or HeadStart()
        self._awaited: str | None = None  # the step that the scout has begun, once it is due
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

    def hear(self, job: Job, answer: Any) -> None:
        """Take in what a worker made of a job."""
        name = job.key
        if isinstance(answer, Judged):
            self._remember(job, answer)
            self._settle(name, answer.outcome)
        elif job.target == _TYPESET:
            verdict: Any = job.arguments[1:]
            blank = Formula("(not typeset)", "(not typeset)")
            status, reason, hint = verdict
            self._settle(name, Outcome(Result(status, blank, reason=reason, hint=hint)))
        elif isinstance(answer, Lost):
            loss = after_loss(answer, self._settings.timeout)
            if answer.provisional is not None and loss.keeps_provisional:
                self._settle(name, answer.provisional)
            else:
                self._typeset(name, loss.status, loss.reason, loss.hint)
        else:
            assert isinstance(answer, StepcheckError)
            self._typeset(name, Status.ERROR, answer.problem, answer.remedy)

    def hear_scout(self, job: Job, answer: Any) -> None:
        """Its answer is the step's only if the step's turn has come; else the cache has it."""
        if job.key == self._awaited:
            self.hear(job, answer)
        elif isinstance(answer, Judged):
            self._remember(job, answer)

    def _longest_chains(self) -> dict[str, int]:
        """How many steps must follow each in turn. Starting late on those would idle workers."""
        heights: dict[str, int] = {}
        followers = {name: self._dependents[name] for name in self._entries}
        for name in TopologicalSorter(followers).static_order():
            heights[name] = max((heights[other] + 1 for other in followers[name]), default=0)
        return heights

    def _begin(self, name: str) -> None:
        entry = self._entries[name]
        # A blocked step is not judged: its verdict would mean nothing, and might take long.
        blocked = broken_root(entry.outline, self._results) is not None
        if self._cache is not None and entry.fingerprint is not None:
            outcome = self._cache.get(Outcome, entry.fingerprint, self._settings)
            if blocked:  # only its statement is wanted
                outcome = outcome or self._cache.get(Outcome, entry.fingerprint, Status.BLOCKED)
            if outcome is not None:
                self._settle(name, outcome, entry.fingerprint not in self._head_start.judged)
                return
        if blocked:
            self._typeset(name, Status.BLOCKED)
        elif entry.fingerprint is not None and entry.fingerprint == self._head_start.begun:
            self._awaited = name
        else:
            self._ask(JUDGE, name, self._settings)

    def _typeset(self, name: str, status: Status, reason: str = "", hint: str = "") -> None:
        self._ask(_TYPESET, name, status, reason, hint)

    def _ask(self, target: str, name: str, *arguments: object) -> None:
        seconds = patience(self._settings.timeout)
        urgency, subject = self._heights[name], self._entries[name].outline.section.derivation
        self._jobs.append(Job(target, (name, *arguments), seconds, name, urgency, subject))

    def _remember(self, job: Job, answer: Judged) -> None:
        if self._cache is None or answer.fingerprint is None:
            return
        status = answer.outcome.verdict.status
        # An error may quote a line number, which is in no fingerprint.
        quick = answer.seconds < _UNHURRIED_SHARE * self._settings.timeout
        unhurried = quick and status in (Status.UNDECIDED, Status.SKIPPED)
        if status is Status.BLOCKED:
            self._cache.put(answer.outcome, answer.fingerprint, Status.BLOCKED)
        elif job.target == JUDGE and (status in _SETTLED or unhurried):
            self._cache.put(answer.outcome, answer.fingerprint, self._settings)

    def _settle(self, name: str, outcome: Outcome, cached: bool = False) -> None:
        self._results[name] = conclude(self._entries[name].outline, outcome, self._results, cached)
        self._unsettled -= 1
        self._fresh.append(self._results[name])
        for dependent in self._dependents[name]:
            self._missing[dependent] -= 1
            if not self._missing[dependent]:
                self._ready.append(dependent)
