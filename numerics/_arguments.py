"""Reads arguments as exact numbers, so that no rounding happens before a routine starts."""

import numbers
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from mpmath import mpf

from numerics._errors import InputError

Number: TypeAlias = "int | Fraction | str | mpf"

DEFAULT_DIGITS = 50
# Beyond these, merely writing a number down takes longer than anyone means to wait.
MAX_DIGITS = 100_000
MAX_EXPONENT = 1_000_000
# Long enough for any number typed by hand, short enough for one line of a message.
_SHOWN_BITS = 100


def exact(value: object, name: str) -> Fraction:
    """The rational number that `value` stands for. An mpf stands for its binary value."""
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str):
        return _from_text(value, name)
    if isinstance(value, float):
        # 0.5 is what it looks like; 0.1 is not, and would spoil every digit after the 17th.
        written = _from_text(str(value), name)
        if written != Fraction(value):
            raise InputError(
                f"{name} is the float {value}, which is not exactly {value}. "
                f"Pass the string '{value}' or a Fraction."
            )
        return written
    if isinstance(value, numbers.Real) and hasattr(value, "_mpf_"):
        sign, mantissa, exponent, _ = value._mpf_
        if (not mantissa and exponent) or abs(exponent) > MAX_EXPONENT:
            raise InputError(f"{name} must be finite and of moderate size; got {value}.")
        return (-1 if sign else 1) * int(mantissa) * Fraction(2) ** int(exponent)
    raise InputError(f"{name} must be an int, Fraction, str or mpf; got {type(value).__name__}.")


def _from_text(text: str, name: str) -> Fraction:
    try:
        exponent = re.search(r"[eE]([-+]?[\d_]+)", text)
        if exponent is None or abs(int(exponent[1])) <= MAX_EXPONENT:
            return Fraction(text)
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(
        f"{name} must be a finite number of moderate size, such as '0.25' or '2/3'; "
        f"got {text[:40]!r}."
    )


def shown(value: Fraction) -> str:
    """`value` for an error message."""
    if value.numerator.bit_length() + value.denominator.bit_length() <= _SHOWN_BITS:
        return str(value)
    return f"about {mpf(value.numerator) / value.denominator}"


def integer(value: object, name: str, least: int | None = None, most: int | None = None) -> int:
    """`value` as an int within the given limits."""
    number = exact(value, name)
    if number.denominator != 1:
        raise InputError(f"{name} must be an integer; got {shown(number)}.")
    if least is not None and number < least:
        raise InputError(f"{name} must be at least {least}; got {shown(number)}.")
    if most is not None and number > most:
        raise InputError(f"{name} must be at most {most}; got {shown(number)}.")
    return number.numerator


def within(value: object, name: str, low: int, high: int) -> Fraction:
    """`value` as a rational number in [low, high]."""
    number = exact(value, name)
    if not low <= number <= high:
        raise InputError(f"{name} must lie in [{low}, {high}]; got {shown(number)}.")
    return number


def listed(values: object, name: str) -> list[object]:
    """`values` as a list. A string or a mapping is iterable too, but never what was meant."""
    if isinstance(values, str | bytes | dict | set) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of numbers; got {type(values).__name__}.")
    return list(values)


def probabilities(psi: object) -> list[Fraction]:
    """The list ψ_2..ψ_k, checked."""
    return [within(value, f"psi_{m}", 0, 1) for m, value in enumerate(listed(psi, "psi"), 2)]


def digit_count(digits: object) -> int:
    """The `digits` argument, checked."""
    return integer(digits, "digits", 1, MAX_DIGITS)
