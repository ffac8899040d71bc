"""The sampled volume against volumes that are known, and against theories that are wrong."""

import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.linalg import hadamard
from scipy.special import betainc

from numerics import InputError
from numerics._counterparts import replica, version_space
from numerics._counterparts.version_space import log_sphere, log_volumes, median_entropy


def share(rows, kappa, size=20_000, runs=1):
    data = np.array([rows] * runs, dtype=float)
    logs = log_volumes(data, kappa, size, np.random.default_rng(0))
    return np.exp(logs - log_sphere(data.shape[2]))


@pytest.mark.parametrize("p", [1, 2, 3, 20, 41])
def test_the_whole_sphere(p):
    exact = p / 2 * math.log(math.pi * p) - math.log(p) - math.lgamma(p / 2)
    assert log_sphere(p) == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize(("p", "kappa"), [(2, 1), (3, -0.5), (20, 0.5), (20, 3.5), (40, 4)])
def test_one_patient_leaves_a_cap(p, kappa):
    def cap(d):
        return betainc((d - 1) / 2, (d - 1) / 2, (1 - kappa / math.sqrt(p)) / 2)

    assert share([[1] * p], kappa, size=1) == pytest.approx(cap(p), rel=1e-3)
    assert share([[1] * p], kappa, size=1) != pytest.approx(cap(p + 1), rel=1e-3)


def test_orthogonal_patients_halve_the_sphere_down_to_its_last_dimension():
    assert share(hadamard(16), 0, size=8) == pytest.approx(2**-16)


def test_three_patients_leave_a_spherical_triangle():
    rows = np.array([[1, 1, 1, 1, 1], [1, 1, -1, -1, -1], [-1, -1, -1, 1, 1]])
    overlaps = (rows @ rows.T / 5)[np.triu_indices(3, 1)]
    exact = 1 / 8 + np.arcsin(overlaps).sum() / (4 * math.pi)
    assert share(rows, 0) == pytest.approx(exact, rel=0.02)
    assert share(rows, 0) != pytest.approx(1 / 8 + overlaps.sum() / (4 * math.pi), rel=0.02)


def test_a_repeated_patient_is_free_and_a_clash_leaves_nothing():
    patient = np.array([1, -1, 1, 1])
    assert share([patient, patient], 0.5) == pytest.approx(share([patient], 0.5))
    assert share([patient, -patient], 0) == 0
    assert share([patient], 2.01) == 0
    slab = 2 * share([patient], -0.5) - 1
    assert share([patient, -patient], -0.5) == pytest.approx(slab, rel=0.02)


@pytest.mark.parametrize(("N", "kappa"), [(4, 0.5), (6, 0), (6, -0.5)])
def test_even_four_weights_are_unbiased_against_plain_counting(N, kappa):
    random = np.random.default_rng(3)
    rows, theta = random.choice([-1, 1], (N, 6)), random.standard_normal((6, 400_000))
    counted = (rows @ theta > kappa * np.linalg.norm(theta, axis=0)).all(axis=0).mean()
    assert counted > 0.005
    assert share(rows, kappa, size=4, runs=10_000).mean() == pytest.approx(counted, rel=0.05)


def test_effort_narrows_the_spread_but_not_the_allowance_for_the_bias():
    small, large = (median_entropy(12, 6, 0, 0, effort) for effort in (1, "9"))
    spreads = [each.high - each.low - 2 * version_space.BIAS / 12 for each in (small, large)]
    assert 0 < spreads[1] < spreads[0] / 2
    assert small.low < large.value < small.high


def test_loads_that_are_out_of_reach_are_refused():
    with pytest.raises(InputError, match="N ≤ p"):
        median_entropy(4, 5, 0, 0)
    with pytest.raises(InputError, match="no error bar"):
        median_entropy(6, 6, 1, 0)


def test_a_light_load_is_told_from_twice_that_load():
    """Twice the steps' own loads is at the capacity or beyond it, where F is −∞."""
    sampled = median_entropy(20, 10, 0, 0)
    shift = log_sphere(20) / 20 - math.log(2 * math.pi * math.e) / 2
    right, wrong = (float(replica.free_entropy(alpha, 0)) + shift for alpha in (F(1, 2), 1))
    assert sampled.low < right < sampled.high
    assert wrong < sampled.low - 0.3
