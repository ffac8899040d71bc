"""Cover's count of the dichotomies that a plane through the origin realises.

Equation numbers are those of Gherardi, "Solvable Model for the Linear Separability of Structured
Data", Entropy 23, 305 (2021). There are p points in general position in n dimensions.
"""

from fractions import Fraction

from mpmath import mpf

from numerics._arguments import DEFAULT_DIGITS, Number, digit_count, integer
from numerics._errors import InputError

__all__ = ["count", "log_separability", "separability"]


def count(n: Number, p: Number) -> int:
    """C_{n,p} = 2 Σ_{i<n} binomial(p−1, i), the number of realisable dichotomies; 0 for n ≤ 0."""
    dimension, others = integer(n, "n"), integer(p, "p", 1) - 1
    if 2 * dimension > others + 1:
        # The row of Pascal's triangle is symmetric, and its other end is the shorter sum.
        return (2 << others) - 2 * _binomial_sum(others, others + 1 - dimension)
    return 2 * _binomial_sum(others, dimension)


def separability(n: Number, p: Number) -> Fraction:
    """c_{n,p} of (2), exactly: the chance that p random labels can be realised.

    >>> separability(3, 6)
    Fraction(1, 2)
    """
    return Fraction(count(n, p), 1 << integer(p, "p"))


def log_separability(n: Number, p: Number, digits: int = DEFAULT_DIGITS) -> mpf:
    """The natural logarithm of c_{n,p}, for n ≥ 1. It is the floor of the surprise S_p."""
    from numerics._balls import ball, certain

    if integer(n, "n") < 1:
        raise InputError("n must be at least 1: below that c is 0 and has no logarithm.")
    c = separability(n, p)
    # Just above p = n, c differs from 1 only after n binary places.
    return certain(lambda: ball(c - 1).log1p() if 2 * c > 1 else ball(c).log(), digit_count(digits))


def _binomial_sum(row: int, terms: int) -> int:
    total, binomial = 0, 1
    for i in range(terms):
        total += binomial
        binomial = binomial * (row - i) // (i + 1)
    return total
