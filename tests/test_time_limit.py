"""The soft time limit stops a computation, and leaves nothing behind."""

import itertools
import sys

import mpmath
import pytest
from flint import acb

from stepcheck._time_limit import OutOfTime, limited, silence_interrupted_destructors


def endless():
    for _ in itertools.count():
        try:
            mpmath.mp.prec = 999
        except Exception:  # noqa: BLE001 - as careless as a library
            continue


def test_a_result_in_time_is_returned():
    assert limited(5, lambda: 6 * 7) == 42


def test_an_endless_loop_is_stopped_and_the_precision_restored():
    before = mpmath.mp.prec
    with pytest.raises(OutOfTime):
        limited(0.05, endless)
    assert mpmath.mp.prec == before


def test_an_outer_limit_passes_through_an_inner_one():
    def patient():
        try:
            limited(60, endless)
        except OutOfTime:
            return "the inner limit took it"

    with pytest.raises(OutOfTime):
        limited(0.05, patient)


def test_an_interrupt_in_a_destructor_is_silent_and_is_sent_again(monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    silence_interrupted_destructors()

    class Slow:
        def __del__(self):
            endless()

    class Faulty:
        def __del__(self):
            raise ValueError

    def run():
        Faulty()
        Slow()
        endless()

    with pytest.raises(OutOfTime):
        limited(0.05, run)
    assert [raised.exc_type for raised in reported] == [ValueError]


def test_an_interrupt_inside_a_callback_of_flint():
    with pytest.raises(OutOfTime):
        limited(0.05, lambda: acb.integral(lambda *_: endless(), 0, 1))
