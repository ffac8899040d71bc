from typing import Any

from stepcheck._prove.attempt import Attempt, Domain

__all__ = ["Attempt", "Domain", "prove", "survey", "sympy_value"]


def prove(*_: Any) -> Attempt:
    return Attempt(reason="no proof was found")


def survey(*_: Any) -> Domain:
    return Domain()


def sympy_value(*_: Any) -> Any:
    return None
