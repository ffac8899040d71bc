from fractions import Fraction
from math import comb

import pytest
from mpmath import mp, mpf

from numerics import InputError, cover
from numerics._counterparts import recurrences


def test_agrees_with_the_sum_and_with_the_recurrence():
    for n in range(-1, 12):
        for p in range(1, 26):
            assert cover.count(n, p) == 2 * sum(comb(p - 1, i) for i in range(n))
            assert cover.separability(n, p) == recurrences.cover_separability(n, p)


@pytest.mark.parametrize("n", [1, 7, 500])
def test_landmarks(n):
    assert cover.separability(n, n) == 1
    assert cover.separability(n, n + 1) == 1 - Fraction(1, 2**n)
    assert cover.separability(n, 2 * n + 1) < cover.separability(n, 2 * n) == Fraction(1, 2)


@pytest.mark.parametrize(
    ("n", "p", "expected"),
    [
        (100, 400, "-55.700842899801846139197517446676801024071564935666"),
        (100, 600, "-149.56199114240132587259102451793104212474616293174"),
        (784, 12000, "-5427.1834828548287025315199498619129290067313996913"),
    ],
)
def test_logarithm(n, p, expected):
    assert mp.nstr(cover.log_separability(n, p), 50) == expected


def test_logarithm_next_to_one():
    assert cover.log_separability(9, 9) == 0
    assert cover.log_separability(90000, 90001, 20) == -(mpf(2) ** -90000)


@pytest.mark.parametrize(
    ("n", "p", "message"),
    [(3, 0, "p must be at least 1"), ("5/2", 3, "n must be an integer"), (True, 3, "got bool")],
)
def test_refusals(n, p, message):
    with pytest.raises(InputError, match=message):
        cover.separability(n, p)
