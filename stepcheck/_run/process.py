"""One worker as the main process sees it: start it, give it a job, watch it, kill it."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from stepcheck._run import channel

# On a busy machine a job gets its seconds as CPU time, but never more than this many times over.
_BUSY_FACTOR = 5
# A job that uses less than this share of a core is asleep or deadlocked, not merely crowded out.
_IDLE_SHARE = 0.05
# A longer gap between two looks means that the main process or the machine was suspended.
_LONGEST_GAP = 1.0
# No bundled step needs a tenth of this; a runaway expression reaches it within seconds.
_MEMORY_BYTES = 4 << 30

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # SymPy iterates over sets, and a verdict must not vary between runs
    "SYMPY_CACHE_SIZE": "20000",  # with the default of 1,000, nothing survives to the next load
    # Idle BLAS threads spin, which the judge's CPU clock would charge to the step.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "agg",  # a plot in a derivation file must not wait for a window to be closed
}
_BOOT = (
    "import json, sys; sys.path[:], *arguments = json.loads(sys.argv.pop());"
    "from stepcheck._run.worker import main; main(*arguments)"
)


@dataclass(frozen=True, eq=False)
class Job:
    """A call of "module:function" in a worker."""

    target: str
    arguments: tuple[object, ...]
    seconds: float
    key: Any = None
    urgency: int = 0
    subject: str = ""
    wall_clock: bool = False  # make no allowance for a busy machine
    per_stage: bool = False  # each provisional value starts the clock anew
    scouting: bool = False  # it belongs to the partial load of a scout


class Cause(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    CRASH = "crash"  # the process died
    EXCEPTION = "exception"  # the function raised


@dataclass(frozen=True)
class Lost:
    """What comes back in place of a value when a job did not return."""

    cause: Cause
    detail: str = ""
    provisional: Any = None  # the last value that the job passed to `worker.provisional`


Events = queue.SimpleQueue[tuple["Worker", str, Any]]


class Worker:
    """Its messages arrive in `events`, and the last of them is "gone"."""

    def __init__(self, events: Events, preload: Sequence[str]) -> None:
        self.ready = False
        self.job: Job | None = None
        self.provisional: Any = None
        self.setup: Job | None = None  # the last job that was to prepare it for others
        self.subject = ""  # that of its last job
        self._events = events
        self.waited = self._looked = 0.0
        self._cpu_before: float | None = None
        self._gauge: Any = None  # psutil's view of the process
        launched: queue.SimpleQueue[subprocess.Popen[bytes] | OSError] = queue.SimpleQueue()
        # Linux ends a worker with the thread that started it, so that thread must outlive it.
        threading.Thread(target=self._attend, args=(preload, launched), daemon=True).start()
        process = launched.get()
        if isinstance(process, OSError):
            raise process
        self._process = process

    def start(self, job: Job, *more_arguments: object) -> None:
        self.job, self.provisional, self.subject = job, None, job.subject
        self.restart_clock()
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):  # it has died, and "gone" is on its way
            channel.send(self._process.stdin, (job.target, job.arguments + more_arguments))

    def restart_clock(self) -> None:
        self.waited, self._looked, self._cpu_before = 0.0, time.monotonic(), None

    def overrun(self) -> Lost | None:
        """Look at the running job, and say whether it has used more than it may."""
        import psutil

        assert self.job is not None
        now = time.monotonic()
        self.waited += min(now - self._looked, _LONGEST_GAP)
        self._looked = now
        try:
            process = self._gauge = self._gauge or psutil.Process(self._process.pid)
            # On Windows a virtual environment's python.exe is a launcher, and its child works.
            family = [process, *(process.children() if sys.platform == "win32" else ())]
            memory = sum(member.memory_info().rss for member in family)
            cpu = sum(sum(member.cpu_times()[:2]) for member in family)
        except psutil.Error:
            memory, cpu = 0, self._cpu_before or 0.0
        if self._cpu_before is None:
            self._cpu_before = cpu
        if memory > memory_limit():
            return Lost(Cause.MEMORY, f"{memory_limit() / 2**30:.2g} GiB", self.provisional)
        used, allowed = cpu - self._cpu_before, self.job.seconds
        crowded = not self.job.wall_clock and _IDLE_SHARE * self.waited < used < allowed
        if self.waited > allowed * (_BUSY_FACTOR if crowded else 1):
            return Lost(Cause.TIME, provisional=self.provisional)
        return None

    def stop(self) -> None:
        """Have the worker end, and whatever a counterpart started from it."""
        if self._process.returncode is None:
            _kill_family(self._process.pid)
        self._process.kill()

    def kill(self) -> None:
        """The same, and wait for it."""
        self.stop()
        self._process.wait()
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()

    def how_it_ended(self) -> str:
        code = self._process.returncode
        with suppress(ValueError):
            return f"signal {signal.Signals(-code).name}"
        return f"exit code {code}"

    def _attend(self, preload: Sequence[str], launched: "queue.SimpleQueue[Any]") -> None:
        try:
            process = _launch(preload)
        except OSError as error:
            launched.put(error)
            return
        launched.put(process)
        assert process.stdout is not None
        with process.stdout as replies:
            try:
                while replies.readline() not in (channel.GREETING, b""):
                    pass
                while (payload := channel.receive(replies)) is not None:
                    kind, value = channel.unpack(payload)
                    self._events.put((self, kind, value))
            finally:
                self._events.put((self, "gone", None))


@cache
def memory_limit() -> int:
    import psutil

    return min(_MEMORY_BYTES, int(psutil.virtual_memory().total) // 2)


def _launch(preload: Sequence[str]) -> "subprocess.Popen[bytes]":
    path = [str(Path(entry).absolute()) for entry in sys.path]
    if (home := str(Path(__file__).parents[2])) not in path:
        path.append(home)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOT, json.dumps([path, os.getpid(), list(preload)])],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **_ENVIRONMENT},
        # Ctrl-C then reaches only the main process, which ends its workers without their noise.
        start_new_session=sys.platform != "win32",
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _kill_family(pid: int) -> None:
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            for child in psutil.Process(pid).children(recursive=True):
                child.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
