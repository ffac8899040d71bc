"""The mean-field theory of multiplets by enumeration and by running its recurrences."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations, product
from typing import TypeAlias

from mpmath import mpf

from numerics._arguments import DEFAULT_DIGITS, Number, exact, integer, within
from numerics._counterparts.exactness import Value, as_exact_as

Psi: TypeAlias = "Mapping[int, Number]"

# Up to here all 2^k outcomes are listed at once; longer multiplets are cut into such blocks.
_BLOCK = 7


def theta(k: int, l: int, psi: Psi, digits: int = DEFAULT_DIGITS) -> Value:
    """The chance of l successes in k independent trials with chances ½, 1 − ψ_2, ..., 1 − ψ_k."""
    given = _entries(k, psi)
    return as_exact_as(given, _law(given)[l] if 0 <= l <= k else Fraction(0), digits)


def moment(a: int, k: int, psi: Psi, digits: int = DEFAULT_DIGITS) -> Value:
    """The mean a-th power of that number of successes."""
    given = _entries(k, psi)
    return as_exact_as(given, _moment(a, given), digits)


def variance(k: int, psi: Psi, digits: int = DEFAULT_DIGITS) -> Value:
    """Its mean squared distance from the mean."""
    given = _entries(k, psi)
    return as_exact_as(given, _variance(given), digits)


def Psi1(k: int, psi: Psi, digits: int = DEFAULT_DIGITS) -> Value:
    """The expected number of failures in trials 2..k."""
    given = _entries(k, psi)
    expected = (failures * chance for failures, chance in enumerate(_count(_exact(given))))
    return as_exact_as(given, sum(expected, Fraction(0)), digits)


def Psi2(k: int, psi: Psi, digits: int = DEFAULT_DIGITS) -> Value:
    """The sum of the products of the ψ over all unordered pairs."""
    given = _entries(k, psi)
    return as_exact_as(given, _pairs(_exact(given)), digits)


def least_Psi2(k: int, Psi1: Number, digits: int = DEFAULT_DIGITS) -> Value:
    """The least Ψ₂ over all ψ in the unit cube with this sum."""
    return as_exact_as([Psi1], min(map(_pairs, _candidates(k, Psi1))), digits)


def greatest_Psi2(k: int, Psi1: Number, digits: int = DEFAULT_DIGITS) -> Value:
    """The greatest Ψ₂ over all ψ in the unit cube with this sum."""
    return as_exact_as([Psi1], max(map(_pairs, _candidates(k, Psi1))), digits)


def cover_separability(n: int, p: int) -> Fraction:
    """c_{n,p}, by running (19) from (20)."""
    return _run(n, p, [Fraction(1, 2), Fraction(1, 2)])[-1]


def separability(n: int, q: int, k: int, psi: Psi, digits: int = DEFAULT_DIGITS) -> Value:
    """ĉ_{n,q}, by running (27) from (20)."""
    given = _entries(k, psi)
    return as_exact_as(given, _run(n, q, _law(given))[-1], digits)


def gamma(n: int, q: int, k: int, psi: Psi, digits: int = DEFAULT_DIGITS) -> Value:
    """γ_{n,q}, as the difference of two neighbours in that table."""
    given = _entries(k, psi)
    column = [Fraction(0), *_run(n + 1, q, _law(given))]
    return as_exact_as(given, column[-1] - column[-2], digits)


def level_crossing(n: Number, sigmas: int, k: int, psi: Psi, digits: int = DEFAULT_DIGITS) -> mpf:
    """The real q > 1 with μ_q − sigmas·σ_q = n, by bisection: q_c for 0 and q_± for ±1."""
    from flint import arb

    from numerics._balls import GUARD_DIGITS, ball, bits, to_mpf, working_bits

    given, wanted = _entries(k, psi), bits(digits + GUARD_DIGITS)
    with working_bits(2 * wanted):
        mean, spread, level = map(ball, (_moment(1, given), _variance(given), exact(n, "n")))

        def beyond(q: arb) -> bool:
            return bool((q - 1) * mean - sigmas * ((q - 1) * spread).sqrt() > level)

        low, high = arb(1), arb(2)
        while not beyond(high):
            low, high = high, 2 * high
        for _ in range(wanted):
            middle = (low + high) / 2
            low, high = (low, middle) if beyond(middle) else (middle, high)
        return to_mpf(high, digits)


def _entries(k: int, psi: Psi) -> list[Number]:
    return [psi[m] for m in range(2, integer(k, "k", 1) + 1)]


def _exact(given: list[Number]) -> list[Fraction]:
    # Not confined to [0, 1]: identities in the ψ are polynomial, and are probed outside it too.
    return [exact(value, "psi") for value in given]


def _law(given: list[Number]) -> list[Fraction]:
    return _count([Fraction(1, 2), *(1 - value for value in _exact(given))])


def _count(chances: list[Fraction]) -> list[Fraction]:
    """The law of the number of successes, by listing the outcomes."""
    law = [Fraction(0)] * (len(chances) + 1)
    if len(chances) > _BLOCK:
        blocks = enumerate(_count(chances[:_BLOCK])), enumerate(_count(chances[_BLOCK:]))
        for (i, first), (j, second) in product(*blocks):
            law[i + j] += first * second
        return law
    weights = [(c.denominator - c.numerator, c.numerator) for c in chances]
    totals = [0] * len(law)
    for outcome in product((0, 1), repeat=len(chances)):
        totals[sum(outcome)] += math.prod(w[hit] for w, hit in zip(weights, outcome, strict=True))
    return [Fraction(total, sum(totals)) for total in totals]


def _moment(a: int, given: list[Number]) -> Fraction:
    return sum((Fraction(l) ** a * chance for l, chance in enumerate(_law(given))), Fraction(0))


def _variance(given: list[Number]) -> Fraction:
    mean = _moment(1, given)
    return sum(((l - mean) ** 2 * chance for l, chance in enumerate(_law(given))), Fraction(0))


def _pairs(values: list[Fraction]) -> Fraction:
    scale = math.lcm(*(value.denominator for value in values))
    scaled = [int(value * scale) for value in values]
    return Fraction(sum(a * b for a, b in combinations(scaled, 2)), scale**2)


def _candidates(k: int, Psi1: Number) -> Iterator[list[Fraction]]:
    """Up to order, the stationary point of Ψ₂ on each face of the polytope, vertices included.

    On a face some entries are 0 or 1, and Lagrange's condition makes the free ones equal.
    """
    size = integer(k, "k", 2) - 1
    total = within(Psi1, "Psi1", 0, size)
    for ones in range(size):
        for free in range(1, size - ones + 1):
            if 0 <= total - ones <= free:
                yield [Fraction(1)] * ones + [(total - ones) / free] * free


def _run(n: int, q: int, law: list[Fraction]) -> list[Fraction]:
    """ĉ_{m,q} for m = 0..n. The table holds integers over one common denominator."""
    scale = math.lcm(*(chance.denominator for chance in law))
    weights = [int(chance * scale) for chance in law]
    column = [0] + [1] * max(integer(n, "n"), 0)
    for _ in range(integer(q, "q", 1) - 1):
        column = [
            sum(weight * column[m - l] for l, weight in enumerate(weights[:m]))
            for m in range(len(column))
        ]
    return [Fraction(entry, scale ** (q - 1)) for entry in column]
