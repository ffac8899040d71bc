import math
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest

from numerics import InputError, cover
from numerics._counterparts.estimates import proportion
from numerics._empirical import summary
from numerics.empirical import curve, is_separable, sample_mixture, sample_multiplets, sample_null


def admits(fraction, samples, value):
    estimate = proportion(round(fraction * samples), samples)
    return estimate.low <= value <= estimate.high


def test_random_labels_follow_cover_and_no_other_dimension():
    result = curve(*sample_null(6, 3000), sizes=range(4, 25, 4), samples=500)
    for size, fraction, null in zip(result.sizes, result.fractions, result.null, strict=True):
        assert null == pytest.approx(float(cover.separability(6, size)))
        assert admits(fraction, 500, null)
    assert not admits(result.fractions[2], 500, cover.separability(7, 12))
    assert result.p_c_interval[0] < result.p_c < result.p_c_interval[1]
    assert result.p_c == pytest.approx(12, abs=1)


def test_agrees_with_listing_every_subset():
    points, labels = sample_mixture(2, 9, 1, seed=3)
    points[0] = points[1]
    result = curve(points, labels, sizes=[5, 3], samples=400)
    for size, fraction in zip(result.sizes, result.fractions, strict=True):
        subsets = map(list, combinations(range(9), size))
        assert admits(fraction, 400, np.mean([is_separable(points[s], labels[s]) for s in subsets]))


def test_the_result_depends_on_the_seed_alone():
    data = sample_mixture(5, 60, 1)
    alone = curve(*data, samples=30, seed=4)
    assert curve(*data, samples=30, seed=4, jobs=2) == alone
    with ThreadPoolExecutor(3) as executor:
        assert curve(*data, samples=30, seed=4, executor=executor) == alone
        assert executor.submit(abs, -1).result() == 1
    assert curve(*data, samples=30, seed=4, sizes=alone.sizes).fractions == alone.fractions
    assert curve(*data, samples=30, seed=5) != alone


def test_dependent_and_offset_columns_change_nothing():
    points, labels = sample_null(4, 80)
    points = np.c_[np.round(points * 1000), np.ones(80)]
    awkward = np.c_[points[:, :4] + 1e12, np.ones(80), points[:, 0] - points[:, 1], np.zeros(80)]
    assert (
        curve(awkward, labels, samples=30).fractions == curve(points, labels, samples=30).fractions
    )


def test_large_dimensions_use_the_other_solver():
    result = curve(*sample_null(70, 400), sizes=[70, 220], samples=5)
    assert result.fractions == (1, 0)


def test_surprise_is_a_bound_where_nothing_was_separable():
    done = []
    result = curve(*sample_null(3, 60), sizes=[2, 60], samples=20, progress=done.append)
    assert result.surprise_is_bound == (False, True)
    assert result.intervals[1] == pytest.approx((0, 1 - 0.025 ** (1 / 20)))
    bound = math.log(cover.separability(3, 60) / result.intervals[1][1])
    assert result.surprise == pytest.approx((0, bound))
    assert done == list(range(1, 21))


def test_a_separable_set_has_no_transition():
    result = curve(*sample_mixture(3, 50, 30), samples=5)
    assert (result.p_c, result.delta_p, result.sizes[-1]) == (None, None, 50)


def test_location_and_width_of_covers_curve():
    sizes = range(100, 300)
    values = [float(cover.separability(100, size)) for size in sizes]
    assert summary.crossing(sizes, values, 0.5) == 200
    assert summary.width(sizes, values) == pytest.approx(math.sqrt(801), abs=0.1)


def test_memory_does_not_grow_with_samples():
    data, peaks = sample_null(1, 2000), []
    for samples in (1, 100, 1000):
        tracemalloc.start()
        curve(*data, sizes=[1], samples=samples)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_multiplets_have_their_overlaps_and_no_preferred_direction():
    points, labels = sample_multiplets(4, 4000, [0.9, "-1/5", 0.1])
    triplets = points.reshape(-1, 3, 4)
    gram = [[1, 0.9, -0.2], [0.9, 1, 0.1], [-0.2, 0.1, 1]]
    assert np.allclose(triplets @ triplets.transpose(0, 2, 1), gram, atol=1e-12)
    assert (labels.reshape(-1, 3) == labels[::3, None]).all()
    assert np.abs(triplets.mean(axis=0)).max() < 0.05
    assert np.abs((triplets**2).mean(axis=0) - 1 / 4).max() < 0.03


def test_the_mixtures_means_are_delta_apart():
    points, labels = sample_mixture(3, 20000, 2)
    gap = points[labels > 0].mean(axis=0) - points[labels < 0].mean(axis=0)
    assert gap == pytest.approx([2, 0, 0], abs=0.08)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: curve(*sample_null(2, 5), sizes=[6]), "only 5"),
        (lambda: curve(*sample_null(2, 5), sizes=[]), "one size"),
        (lambda: curve(*sample_null(2, 5), samples=0), "samples must be at least 1"),
        (lambda: sample_multiplets(5, 2, [-0.6] * 3), "negative eigenvalue -0.2"),
        (lambda: sample_multiplets(2, 2, [0] * 3), "need 3 dimensions"),
        (lambda: sample_multiplets(5, 2, [0] * 2), "got 2"),
        (lambda: sample_mixture(5, 2, float("nan")), "finite"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_numpy_loads_late_and_counterparts_need_no_scipy():
    script = (
        "import sys, numerics.empirical; from numerics._counterparts import geometry;"
        "print('numpy' in sys.modules); geometry.dichotomies(3, 7, 0);"
        "geometry.sampled_separability(3, 4, ['1/2'], 0); print('scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False"] * 2
