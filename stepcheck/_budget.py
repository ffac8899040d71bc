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


def limited(seconds: float, function: Callable[[], T]) -> T:
    """Return `function()`, or raise OutOfTime after `seconds`. Calls may be nested."""
    if seconds <= 0:
        raise OutOfTime

    class Interrupt(BaseException):
        """One class a call, so that an outer limit passes through an inner one.

        It is no Exception, so that a library's `except Exception` does not swallow it.
        """

    thread = ctypes.c_ulong(threading.get_ident())
    deadline = time.process_time() + seconds
    finished, firing = threading.Event(), threading.RLock()

    def watch() -> None:
        while not finished.wait(POLL_SECONDS):
            with firing:
                if time.process_time() > deadline and not finished.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Interrupt))

    def stop() -> None:
        """No interrupt arrives after this, not even one that was on its way."""
        with firing:
            finished.set()
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, None)

    precision = mpmath.mp.prec
    evaluate, distribute = global_parameters.evaluate, global_parameters.distribute
    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return function()
        finally:
            stop()
    except Interrupt:
        # The interrupt may have struck inside a clean-up: ours, or a library's.
        stop()
        mpmath.mp.prec = precision
        global_parameters.evaluate, global_parameters.distribute = evaluate, distribute
        raise OutOfTime from None
