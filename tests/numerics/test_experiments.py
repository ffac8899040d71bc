"""The experiments' counterparts. The steps that use them are tested with all the others."""

import math
import struct
from fractions import Fraction as F

import numpy as np
import pytest

from numerics import InputError, cover
from numerics._counterparts import experiments, handwriting


def holds(estimate, value):
    return estimate.low <= value <= estimate.high


def test_effort_narrows_an_interval_around_the_same_truth():
    small, large = (experiments.mixture_share(3, 6, 0, 0, effort) for effort in (1, "9"))
    assert holds(small, 0.5)
    assert holds(large, 0.5)
    assert large.high - large.low < (small.high - small.low) / 2.5
    assert not holds(experiments.mixture_share(3, 6, 2, 0), 0.5)
    with pytest.raises(InputError, match="effort must be"):
        experiments.mixture_share(3, 6, 0, 0, "lots")


def test_two_patients_clash_one_time_in_eight():
    estimate = experiments.separable_signs(3, 2, 0, effort=10)
    assert holds(estimate, 7 / 8)
    assert not holds(estimate, cover.separability(3, 2))


def test_one_patient_has_the_margin_root_p():
    estimate = experiments.median_margin(9, 1, 0)
    assert 2.999 < estimate.low <= 3 <= estimate.high < 3.001


def test_an_octant_has_binomial_intrinsic_volumes():
    for l in range(4):
        estimate = experiments.intrinsic_volume(l, [0, 0, 0], 0)
        assert holds(estimate, math.comb(3, l) / 8)
        assert not holds(estimate, math.comb(3, l) / 8 + 0.02)


def test_the_mean_field_is_exact_for_orthonormal_triplets_only():
    assert float(experiments.mean_field_triplets(4, 3, 0)) == float(cover.separability(4, 9))
    assert holds(experiments.separable_triplets(4, 3, 0, 0), cover.separability(4, 9))
    assert float(experiments.mean_field_triplets(20, 10, F(-2, 5))) == pytest.approx(
        0.506, abs=5e-4
    )


def test_digits_from_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(handwriting, "_SAMPLES", 30)
    digits = np.repeat(np.arange(10, dtype=np.uint8), 150)
    images = np.random.default_rng(0).integers(256, size=(1500, 10, 10), dtype=np.uint8)
    images[digits == 3] //= 8
    images[digits == 7] |= 224
    for name, array in (("images-idx3", images), ("labels-idx1", digits)):
        head = struct.pack(f">3sB{array.ndim}I", b"\0\0\x08", array.ndim, *array.shape)
        (tmp_path / f"train-{name}-ubyte").write_bytes(head + array.tobytes())
    folder = str(tmp_path)
    assert handwriting.pair_is_separable(3, 7, folder) == 1
    assert handwriting.pair_is_separable(4, 9, folder) == 0
    assert handwriting.digit_is_separable(8, folder) == 0
    assert handwriting.share(3, 7, 280, folder, 0).value == 1
    assert handwriting.share(4, 9, 280, folder, 0).value == 0
    assert handwriting.drop(4, 9, 160, folder, 0).value == 1
    with pytest.raises(InputError, match="has no train-images"):
        handwriting.share(3, 7, 10, str(tmp_path / "absent"), 0)
