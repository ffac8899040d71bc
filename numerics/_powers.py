"""Exact leading coefficients of a high power of a short polynomial."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import fmpq, fmpz

from numerics._balls import to_fraction


def partial_sums(
    polynomial: Sequence[Fraction], power: int, terms: int, last: int
) -> list[Fraction]:
    """Sums of the first terms, terms − 1, ..., terms − last + 1 coefficients of the power."""
    scale = math.lcm(*(coefficient.denominator for coefficient in polynomial))
    integers = [fmpz(int(coefficient * scale)) for coefficient in polynomial]
    lowest = next(degree for degree, coefficient in enumerate(integers) if coefficient)
    sums = deque([fmpz(0)] * last, maxlen=last)
    for coefficient in _coefficients(integers[lowest:], power, terms - lowest * power):
        sums.appendleft(sums[0] + coefficient)
    denominator = fmpz(scale) ** power
    return [to_fraction(fmpq(total, denominator)) for total in sums]


def _coefficients(polynomial: Sequence[fmpz], power: int, terms: int) -> Iterator[fmpz]:
    """J. C. P. Miller's recurrence, from P·(P^q)′ = q·P′·P^q; needs P(0) ≠ 0.

    It holds only as many coefficients as P has, where multiplying out would hold them all.
    """
    if terms <= 0:
        return
    recent = deque([polynomial[0] ** power], maxlen=len(polynomial))
    yield recent[0]
    for degree in range(1, terms):
        total = sum(
            ((power + 1) * j - degree) * coefficient * earlier
            for j, (coefficient, earlier) in enumerate(zip(polynomial[1:], recent, strict=False), 1)
        )
        recent.appendleft(total // (degree * polynomial[0]))
        yield recent[0]
