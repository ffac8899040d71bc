"""Interrupt a computation that has used up its time, on any platform and in any thread.

This is the soft limit: it stops Python code, so that a slow library call costs only its share
and the worker stays warm. It cannot stop a call into C; the worker is killed for that.

Time is CPU time, so that a busy machine gives the same verdicts as an idle one.
"""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import mpmath
from sympy.core.parameters import global_parameters

T = TypeVar("T")

POLL_SECONDS = 0.02


class OutOfTime(Exception):
    """The function given to `limited` did not finish."""


class _Interrupt(BaseException):
    """Not an Exception, so that a library's `except Exception` does not swallow it."""


def limited(seconds: float, function: Callable[[], T]) -> T:
    """Return `function()`, or raise OutOfTime after `seconds`. Calls may be nested."""
    if seconds <= 0:
        raise OutOfTime
    # A class of its own, so that an outer limit passes through an inner one.
    interrupt = type("Interrupt", (_Interrupt,), {})
    thread = ctypes.c_ulong(threading.get_ident())
    deadline = time.process_time() + seconds
    finished = threading.Lock()
    finished.acquire()
    running = [True]

    def watch() -> None:
        while not finished.acquire(timeout=POLL_SECONDS):
            if time.process_time() > deadline and running:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(interrupt))

    precision = mpmath.mp.prec
    evaluate, distribute = global_parameters.evaluate, global_parameters.distribute
    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return function()
        finally:
            del running[:]
            finished.release()
    except interrupt:
        # The interrupt may have struck inside a library's own clean-up.
        del running[:]
        mpmath.mp.prec = precision
        global_parameters.evaluate, global_parameters.distribute = evaluate, distribute
        raise OutOfTime from None
