"""The loop inside a worker: take a job, call its function, send back what it returned."""

import gc
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import IO, Any

from stepcheck._errors import StepcheckError
from stepcheck._run import channel

# SymPy makes many small objects and few cycles, so Python's default of 700 mostly wastes time.
_ALLOCATIONS_PER_COLLECTION = 50_000
_PR_SET_PDEATHSIG = 1

_replies: IO[bytes] | None = None


def provisional(value: object) -> None:
    """Tell the main process what stands if this worker has to be killed before it returns."""
    _reply("provisional", value)


def main(parent: int, preload: list[str]) -> None:
    """Serve jobs until the main process goes away. `preload` is imported before the first."""
    global _replies
    _die_with(parent)
    requests, _replies = _take_pipes()
    _replies.write(b"\n" + channel.GREETING)
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    gc.disable()
    for module in preload:
        # The job that needs a broken module meets the same error, and can report it.
        with suppress(Exception):
            import_module(module)
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    gc.enable()
    _reply("ready", None)
    while True:
        _serve(jobs.get())


def resolve(target: str) -> Callable[..., Any]:
    """The function that "module:function" names."""
    module, _, name = target.partition(":")
    function: Callable[..., Any] = getattr(import_module(module), name)
    return function


def _serve(request: bytes) -> None:
    try:
        target, arguments = channel.unpack(request)
        _reply("done", resolve(target)(*arguments))
    except StepcheckError as error:
        _reply("refused", error)
    except MemoryError:
        _reply("memory", None)
    except BaseException as error:  # noqa: BLE001 - even sys.exit() in a counterpart is reported
        place = traceback.extract_tb(error.__traceback__)[-1]
        summary = traceback.format_exception_only(error)[-1].strip()
        _reply("raised", f"{summary} (at {place.filename}:{place.lineno})")


def _reply(kind: str, value: object) -> None:
    if _replies is None:
        return
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    try:
        channel.send(_replies, (kind, value))
    except OSError:
        os._exit(1)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off the standard streams, where a user's print() or input() would hit them."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(nowhere, 0)
    os.dup2(nowhere if sys.stderr is None else 2, 1)
    return requests, replies


def _listen(requests: IO[bytes], jobs: "queue.SimpleQueue[bytes]") -> None:
    while (request := channel.receive(requests)) is not None:
        jobs.put(request)
    os._exit(0)


def _die_with(parent: int) -> None:
    """The closed pipe ends a worker anywhere; Linux can also end one that is stuck in C."""
    if sys.platform == "linux":
        import ctypes

        with suppress(OSError, AttributeError):
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(PermissionError):
            os.kill(parent, 0)  # raises, and so exits, if the parent went before that call
