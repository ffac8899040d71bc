"""A bound whose points are costly is still tried in the corners of its domain."""

import pytest

from derivations.gardner.consistency import ceiling, with_margin
from derivations.gardner.functional import twice_F
from derivations.gardner.notation import kappa, q
from derivations.gardner.saddle import load
from stepcheck import check


@pytest.mark.parametrize("seed", [1, 8, 9])
@pytest.mark.parametrize(("sign", "status"), [(1, "pass"), (-1, "fail")])
def test_it_breaks_only_near_the_capacity_at_a_small_margin(seed, sign, status):
    left = sign * twice_F(q, load(q, kappa), kappa)
    assert check(left, "<=", ceiling, given=with_margin, seed=seed).status == status
