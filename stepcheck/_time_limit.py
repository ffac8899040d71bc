"""Interrupt a computation that has used up its time, on any platform and in any thread.

This is the soft limit: it stops Python code, so that a slow library call costs only its share
and the worker stays warm. It cannot stop a call into C; the worker is killed for that.

Time is CPU time, so that a busy machine gives the same verdicts as an idle one.
"""

import ctypes
import sys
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
    """It is no Exception, so that a library's `except Exception` does not swallow it."""


def limited(seconds: float, function: Callable[[], T]) -> T:
    """Return `function()`, or raise OutOfTime after `seconds`. Calls may be nested."""
    if seconds <= 0:
        raise OutOfTime

    class Interrupt(_Interrupt):
        """One class a call, so that an outer limit passes through an inner one."""

    thread = ctypes.c_ulong(threading.get_ident())
    deadline = time.process_time() + seconds
    finished, firing, running = threading.Event(), threading.RLock(), True

    def watch() -> None:
        while running and not finished.wait(POLL_SECONDS):
            with firing:
                if time.process_time() > deadline and running:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Interrupt))

    def stop() -> None:
        """An interrupt that is on its way arrives in here.

        It is not withdrawn, since after that Python 3.11 spins for ever under a tracer.
        """
        with firing:
            finished.set()

    precision = mpmath.mp.prec
    evaluate, distribute = global_parameters.evaluate, global_parameters.distribute
    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return function()
        finally:
            running = False  # before any call, at which an interrupt could arrive
            stop()
    except (Interrupt, SystemError) as error:
        # A library in C may go on after its callback is interrupted, and is then blamed for that.
        if not isinstance(interrupt := _first_cause(error), Interrupt):
            raise interrupt if isinstance(interrupt, _Interrupt) else error from None
        # It may have struck inside a library's clean-up.
        mpmath.mp.prec = precision
        global_parameters.evaluate, global_parameters.distribute = evaluate, distribute
        raise OutOfTime from None


def _first_cause(error: BaseException) -> BaseException:
    cause = error.__cause__ if isinstance(error, SystemError) else None
    return error if cause is None else _first_cause(cause)


def silence_interrupted_destructors() -> None:
    """Python prints what a destructor raises. The interrupt is lost there, and is sent again.

    z3's destructors also raise on an object whose construction was interrupted.
    """
    report = sys.unraisablehook

    def hook(raised: "sys.UnraisableHookArgs") -> None:
        in_z3 = str(getattr(raised.object, "__module__", "")).startswith("z3.")
        if not (in_z3 or issubclass(raised.exc_type, _Interrupt)):
            report(raised)

    sys.unraisablehook = hook
