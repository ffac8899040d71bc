"""Keeps an exact computation on rounded input from passing for an exact result."""

import numbers
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from mpmath import mpf

Value: TypeAlias = "Fraction | mpf"


def as_exact_as(inputs: Iterable[object], value: Fraction, digits: int) -> Value:
    """`value` itself if every input is rational, and otherwise as an mpf."""
    if all(isinstance(given, numbers.Rational | str) for given in inputs):
        return value
    from numerics._balls import ball, certain

    return certain(lambda: ball(value), digits)
