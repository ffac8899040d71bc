"""The loop inside a worker: take a task, run it, and send back what it returned."""

import atexit
import gc
import os
import queue
import sys
import threading
import traceback
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import IO

from stepcheck._results.errors import StepcheckError
from stepcheck._run.workers import channel
from stepcheck._run.workers.job import News

# SymPy makes many small objects and few cycles, so Python's default of 700 mostly wastes time.
# With many more, a long manuscript leaves hundreds of megabytes waiting to be collected.
_ALLOCATIONS_PER_COLLECTION = 50_000

is_serving = False  # whether this process is a worker


def main(preload: list[str], terminal: str | None) -> None:
    """Serve tasks until the main process goes away. `preload` is imported before the first."""
    global is_serving
    is_serving = True
    requests, replies = _take_pipes()
    replies.write(b"\n" + channel.GREETING)
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    if terminal is not None and "PYTHONBREAKPOINT" not in os.environ:
        sys.breakpointhook = partial(_debug, replies, terminal)
    gc.disable()
    for module in preload:
        # The task that needs a broken module meets the same error, and can report it.
        with suppress(Exception):
            import_module(module)
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    gc.enable()
    _tell(replies, News.READY)
    while (request := tasks.get()) != channel.FAREWELL:
        _serve(request, replies)
    # Profilers and coverage save their data here. Python's full exit would take a fifth of a run.
    atexit._run_exitfuncs()
    replies.close()
    os._exit(0)


def _serve(request: bytes, replies: IO[bytes]) -> None:
    tell = partial(_tell, replies)
    try:
        tell(News.DONE, channel.unpack(request).run(partial(tell, News.PROVISIONAL)))
    except StepcheckError as error:
        tell(News.DONE, error)
    except MemoryError:
        tell(News.OUT_OF_MEMORY)
    except BaseException as error:  # noqa: BLE001 - even sys.exit() in a counterpart is reported
        place = traceback.extract_tb(error.__traceback__)[-1]
        summary = traceback.format_exception_only(error)[-1].strip()
        tell(News.RAISED, f"{summary} (at {place.filename}:{place.lineno})")


def _tell(replies: IO[bytes], news: News, value: object = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    try:
        channel.send(replies, channel.pack((news, value)))
    except OSError:
        _abandon()


def _debug(replies: IO[bytes], terminal: str, *_: object, **__: object) -> None:
    """`breakpoint()`, on the user's terminal."""
    import pdb

    _tell(replies, News.DEBUGGING)
    keyboard = os.fdopen(os.open(terminal, os.O_RDONLY))
    pdb.Pdb(stdin=keyboard, stdout=sys.stderr).set_trace(sys._getframe(1))


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off the standard streams, where a user's print() or input() would hit them."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(nowhere, 0)
    os.dup2(nowhere if sys.stderr is None else 2, 1)
    return requests, replies


def _listen(requests: IO[bytes], tasks: "queue.SimpleQueue[bytes]") -> None:
    while (request := channel.receive(requests)) is not None:
        tasks.put(request)
    _abandon()


def _abandon() -> None:
    """The main process has died, and so cannot end what a counterpart has started."""
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)
