"""Workers that share a queue of jobs. A lost worker costs its own job and nothing else."""

import queue
import time
from collections.abc import Callable, Sequence
from typing import Any

from stepcheck._errors import StepcheckError
from stepcheck._run.backlog import Backlog
from stepcheck._run.process import Cause, Events, Job, Lost, Worker

# Often enough to stop a job that allocates gigabytes a second, and too seldom to cost anything.
_LOOK_SECONDS = 0.05
# A load that is out of date may finish, to keep its worker warm, unless a new worker is quicker.
_SUPERSEDED_SECONDS = 1.0

LOADER = ("sympy", "stepcheck._run.tasks")
JUDGE = (*LOADER, "stepcheck._judge.step", "stepcheck._judge.diagnosis", "stepcheck._run.warm")


class Pool:
    """Used from one thread at a time. It starts workers as there is work for them."""

    def __init__(self, size: int, preload: Sequence[str] = JUDGE) -> None:
        self.size = size
        # Called between looks at the workers. It may raise to abandon the wait.
        self.meanwhile: Callable[[], None] = lambda: None
        self.on_start: Callable[[Job], None] = lambda _: None
        self.on_provisional: Callable[[Job, Any], None] = lambda *_: None
        self._preload = preload
        self._workers: list[Worker] = []
        self._events: Events = queue.SimpleQueue()
        self._waiting = Backlog()
        self._setup: Job | None = None
        self._setup_begun = False
        self._scouting: Job | None = None  # the setup of the one worker that scouts
        self._scout: Worker | None = None
        self._next_look = 0.0

    def grow(self, count: int, preload: Sequence[str] | None = None) -> None:
        """Have `count` workers, or as many as are allowed. It does not wait for them."""
        while len(self._workers) < min(count, self.size):
            self._workers.append(Worker(self._events, preload or self._preload))

    def prepare(self, setup: Job, scouting: Job | None = None) -> None:
        """Have each worker run `setup` before any other job. `next` yields each one's value.

        Its function gets one more argument: whether another worker has begun it already. Until
        `end_scouting`, the second worker runs `scouting` instead, and then all jobs.
        """
        self.cancel()
        self._setup, self._setup_begun, self._scouting = setup, False, scouting
        self._scout = next(iter(self._workers[1:]), None)
        self.grow(1)

    def end_scouting(self) -> Job | None:
        """The scout's job after its setup, if one is running. `next` will still yield it."""
        self._scouting = None
        self._waiting.clear()
        busy = (w.job for w in self._workers if w.job is not None and w.job is not w.setup)
        return next(busy, None)

    def submit(self, job: Job) -> None:
        self._waiting.add(job)

    def cancel(self) -> None:
        """Drop the jobs that wait, and kill the workers that run one."""
        self._waiting.clear()
        for worker in list(self._workers):
            if worker.job is not None and worker.job is not worker.setup:
                self._retire(worker)

    def next(self) -> tuple[Job, Any]:
        """Wait for a job to end. Its value may be a Lost, or the StepcheckError that it raised."""
        while True:
            if self._events.empty():  # or else a job might go to a worker that has died
                self.dispatch()
            try:
                worker, kind, value = self._events.get(timeout=_LOOK_SECONDS)
                ended = self._hear(worker, kind, value) if worker in self._workers else None
            except queue.Empty:
                ended = None
            if ended is None and time.monotonic() >= self._next_look:
                self._next_look = time.monotonic() + _LOOK_SECONDS
                self.meanwhile()
                ended = self._look()
            if ended is not None:
                return ended

    def close(self) -> None:
        self._waiting.clear()
        for worker in self._workers:  # so that they all wind down at once
            worker.stop()
        while self._workers:
            self._retire(self._workers[-1])

    def dispatch(self) -> None:
        """Give each idle worker a job. `next` does so by itself."""
        for worker in self._workers:
            if not worker.ready or worker.job is not None:
                continue
            setup = (self._scouting if worker is self._scout else None) or self._setup
            if setup is not None and worker.setup is not setup:
                worker.setup = setup
                worker.start(setup, self._setup_begun or setup.scouting)
                self._setup_begun |= not setup.scouting
            elif self._waiting and (self._scouting is None or setup is self._scouting):
                job = self._waiting.take(worker.subject, {each.subject for each in self._workers})
                worker.start(job)
                self.on_start(job)
        working = sum(worker.job not in (None, worker.setup) for worker in self._workers)
        wanted = working + len(self._waiting) if self._scouting is None else 0
        self.grow(max(wanted, self._setup is not None))

    def _hear(self, worker: Worker, kind: str, value: Any) -> tuple[Job, Any] | None:
        if kind == "ready":
            worker.ready = True
        elif kind == "gone":
            return self._mourn(worker)
        elif kind == "provisional":
            worker.provisional = value
            if worker.job is not None and worker.job.per_stage:
                worker.restart_clock()
            elif worker.job is not None:
                self.on_provisional(worker.job, value)
        elif kind == "memory":
            self._retire(worker)
            return self._end(worker, Lost(Cause.MEMORY, provisional=worker.provisional))
        elif kind == "raised":
            return self._end(worker, Lost(Cause.EXCEPTION, value, worker.provisional))
        else:
            return self._end(worker, value)
        return None

    def _mourn(self, worker: Worker) -> tuple[Job, Any] | None:
        self._retire(worker)
        if not worker.ready:
            raise StepcheckError(
                f"A worker process could not start ({worker.how_it_ended()}).",
                "Its message is above. Reinstall stepcheck if a module is missing.",
            )
        return self._end(worker, Lost(Cause.CRASH, worker.how_it_ended(), worker.provisional))

    def _look(self) -> tuple[Job, Any] | None:
        # An answer that waits unheard must not be mistaken for a job that runs on.
        if not self._events.empty():
            return None
        for worker in list(self._workers):
            if worker.job is None:
                continue
            lost = worker.overrun()
            if self._superseded(worker) and worker.waited > _SUPERSEDED_SECONDS:
                self._retire(worker)
            elif lost is not None:
                self._retire(worker)
                return self._end(worker, lost)
        return None

    def _end(self, worker: Worker, value: Any) -> tuple[Job, Any] | None:
        job = None if self._superseded(worker) else worker.job
        worker.job = None
        return None if job is None else (job, value)

    def _superseded(self, worker: Worker) -> bool:
        return worker.job is worker.setup and worker.job not in (self._setup, self._scouting)

    def _retire(self, worker: Worker) -> None:
        worker.kill()
        self._workers.remove(worker)
