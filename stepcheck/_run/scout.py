"""Check the file that was just edited, in one worker, while another is still loading all files.

The scout decides nothing. What it finds goes into the cache under the fingerprints of its own,
partial load, and so is used only where the whole load gives a step the same fingerprint.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from stepcheck._results import Outline, Settings
from stepcheck._run.cache import Cache
from stepcheck._run.catalogue import Catalogue, Entry
from stepcheck._run.inputs import signature
from stepcheck._run.plan import Plan
from stepcheck._run.pool import Pool
from stepcheck._run.process import Job
from stepcheck._run.schedule import JUDGE, HeadStart, Schedule


def plan_around_edits(plan: Plan, before: Catalogue) -> Plan | None:
    """The edited files and those that their steps rested on, if that is not all of them."""
    files = {entry.outline.id: entry.file for entry in before.entries}
    needs: dict[str, set[str]] = defaultdict(set)
    for entry in before.entries:
        needs[entry.file].update(files[name] for name in entry.outline.depends)
    pending = [path for path, old in before.inputs if path in needs and signature(path) != old]
    found: set[str] = set()
    while pending:
        found.add(file := pending.pop())
        pending += needs[file] - found
    chosen = tuple(file for file in plan.files if file in found)
    if not chosen or len(found) == len(needs):
        return None
    # A counterpart's fingerprint depends on which of the modules that it might use have been run.
    helpers = [file for file in before.modules if file not in needs and file not in plan.files]
    return replace(plan, files=(*chosen, *helpers), siblings=())


class Scout:
    def __init__(self, load: Job, pool: Pool, settings: Settings, cache: Cache) -> None:
        self.load = load
        self.head_start = HeadStart()
        self._pool, self._settings, self._cache = pool, settings, cache
        self._entries: dict[str, Entry] = {}
        self._schedule: Schedule | None = None

    def outline(self, name: str) -> Outline:
        return self._entries[name].outline

    def hear(self, job: Job, value: Any) -> None:
        """A load that fails is left for the whole load to explain."""
        if job is self.load and isinstance(value, Catalogue):
            self._entries = {entry.outline.id: entry for entry in value.entries}
            self._schedule = Schedule(self._entries, {}, self._settings, self._cache)
        elif job is not self.load and self._schedule is not None:
            self._note(job)
            self._schedule.hear(job, value)
        if self._schedule is not None:
            list(self._schedule.advance())
            for following in self._schedule.take_jobs():
                self._pool.submit(replace(following, scouting=True))

    def call_back(self) -> None:
        """Start nothing more."""
        self._schedule = None
        job = self._pool.end_scouting()
        if job is not None and job.target == JUDGE:
            self.head_start.begun = self._note(job)

    def _note(self, job: Job) -> str | None:
        fingerprint = self._entries[job.key].fingerprint
        if fingerprint is not None:
            self.head_start.judged.add(fingerprint)
        return fingerprint
