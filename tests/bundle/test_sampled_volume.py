"""The comparison with sampled volumes can fail: each wrong theory is refuted at the step's size."""

import pytest
from sympy import Rational

from derivations.gardner.experiments import (
    GENES,
    F_sampled,
    annealed,
    correction,
    loads,
)
from derivations.gardner.functional import twice_F
from numerics import gardner
from stepcheck import check

FIRST, SECOND = loads


def entropy(alpha, kappa, q=None):
    q = q or Rational(int(1000 * gardner.overlap(str(alpha), str(kappa), digits=4)), 1000)
    return twice_F(q, alpha, kappa) / 2


def is_refuted(load, theory):
    """Whether the whole error bar lies outside the step's tolerance."""
    alpha, kappa, remainder = load
    distance = abs(F_sampled(GENES, alpha * GENES, kappa) - theory(alpha, kappa))
    result = check(distance, "<=", remainder / GENES)
    assert result.status in ("pass", "fail") or "error bars" in result.reason
    return result.status == "fail"


# Any q gives an upper bound on F. It serves where F is −∞, which is further off still.
WRONG = {
    "twice the load": lambda alpha, kappa: entropy(2 * alpha, kappa, Rational(3, 5)),
    "half the load": lambda alpha, kappa: entropy(alpha / 2, kappa),
    "the margin −κ": lambda alpha, kappa: entropy(alpha, -kappa),
    "annealed": annealed,
}


@pytest.mark.parametrize("load", loads)
def test_the_theory_stands(load):
    assert not is_refuted(load, lambda *point: entropy(*point) + correction(GENES))


@pytest.mark.parametrize(
    ("load", "theory"),
    [
        *((load, theory) for load in loads for theory in ("twice the load", "half the load")),
        (SECOND, "the margin −κ"),
        (FIRST, "annealed"),
    ],
)
def test_a_wrong_theory_fails(load, theory):
    assert is_refuted(load, lambda *point: WRONG[theory](*point) + correction(GENES))


def test_the_finite_size_correction_is_needed():
    assert is_refuted(FIRST, entropy)
