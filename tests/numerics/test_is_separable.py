from fractions import Fraction as F

import numpy as np
import pytest

from numerics import InputError
from numerics._empirical import certificates, decide, exact, margin
from numerics.empirical import best_margin, is_separable, sample_null


def separable_by_exact_simplex(rows):
    """Phase one on Σλa = 0, Σλ = 1, λ ≥ 0, with Bland's rule; shares no code with the library."""
    table = [[*map(F, column), F(0)] for column in zip(*rows, strict=True)]
    table.append([F(1)] * (len(rows) + 1))
    cost = [sum(column) for column in zip(*table, strict=True)]
    basis = [len(rows) + i for i in range(len(table))]
    while (enter := next((j for j in range(len(rows)) if cost[j] > 0), None)) is not None:
        ratios = [(r[-1] / r[enter], basis[i], i) for i, r in enumerate(table) if r[enter] > 0]
        leave = min(ratios)[2]
        basis[leave], pivot = enter, [value / table[leave][enter] for value in table[leave]]
        cost, *table = (
            [a - row[enter] * b for a, b in zip(row, pivot, strict=True)] for row in (cost, *table)
        )
        table[leave] = pivot
    return cost[-1] > 0


def small_integers(random, p, n):
    return random.integers(-2, 3, (p, n)).astype(float)


def nudged(random, p, n):
    points = small_integers(random, p, n)
    return points + random.integers(-1, 2, (p, n)) * np.spacing(points)


KINDS = {
    "integers": small_integers,
    "signs": lambda random, p, n: random.choice([-1.0, 1.0], (p, n)),
    "sparse": lambda random, p, n: random.random((p, n)) * (random.random((p, n)) < 0.5),
    "repeated": lambda random, p, n: random.normal(size=(p, n))[random.integers(0, p, p)],
    "tenths": lambda random, p, n: (
        small_integers(random, p, n) * random.integers(1, 9, (p, 1)) / 10
    ),
    "low rank": lambda random, p, n: random.normal(size=(p, 2)) @ random.normal(size=(2, n)),
    "offset": lambda random, p, n: small_integers(random, p, n) + 1e14,
    "one bit off": nudged,
    "scaled columns": lambda random, p, n: (
        small_integers(random, p, n) * 10.0 ** random.integers(-300, 300, n)
    ),
    "scaled entries": lambda random, p, n: (
        small_integers(random, p, n) * 10.0 ** random.integers(-200, 200, (p, n))
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_agrees_with_an_exact_linear_program(kind):
    random, answers = np.random.default_rng(1), []
    for _ in range(300):
        n = random.integers(1, 5)
        p = random.integers(1, 2 * n + 3)
        points, labels = KINDS[kind](random, p, n), random.choice([-1, 1], p)
        rows = points * labels[:, None]
        answers.append(separable_by_exact_simplex(rows.tolist()))
        assert is_separable(points, labels) is answers[-1], rows.tolist()
        # The last resort must be right on its own, too.
        assert exact.nearest_point(exact.integers(rows)).is_origin is not answers[-1]
    assert 50 < sum(answers) < 270


def test_a_stack_gets_the_same_answers():
    stack = np.random.default_rng(2).integers(-2, 3, (200, 5, 3)).astype(float)
    expected = [separable_by_exact_simplex(rows.tolist()) for rows in stack]
    assert decide.are_separable(stack).tolist() == expected


def test_large_problems_get_the_same_answers_alone_as_in_a_stack():
    stack = np.random.default_rng(4).normal(size=(10, 128, 64))
    alone = [is_separable(rows, np.ones(128)) for rows in stack]
    assert decide._decide_stack(stack).tolist() == alone
    assert 0 < sum(alone) < 10


def test_near_certificates_are_rejected():
    rows = np.array([[[1, 1], [-1, -1 + 2**-52]]]) / 2
    assert not certificates.surround_origin(rows, np.ones((1, 2)))[0]
    assert not certificates.on_positive_side(rows, np.array([[-1.0, 1.0]])).any()
    triangle = certificates.balanced(np.array([[[1.0, 0], [0, 1], [-1, -1]]]))
    assert certificates.surround_origin(triangle, np.array([[1, 1, 1.41]]))[0]
    assert not certificates.surround_origin(triangle, np.array([[1.0, 1, 0]]))[0]


def test_a_direction_held_in_the_last_bit():
    points, labels = sample_null(10, 200)
    twin = points[:, 0] + labels * np.abs(np.spacing(points[:, 0]))
    assert is_separable(np.c_[points, twin], labels)
    assert not is_separable(np.c_[points, points[:, 0]], labels)


@pytest.mark.parametrize(
    ("points", "labels", "expected"),
    [
        ([[0, 0]], [1], False),
        ([[1], [2]], ["a", "a"], True),
        ([[1], [-2]], [0, 1], True),
        ([[1], [2]], [True, False], False),
        (np.zeros((0, 3)), [], True),
        ([[F(1, 10), F(3, 10)], [F(3, 10), F(9, 10)]], [1, -1], False),
        ([[0.1, 0.3], [0.3, 0.9]], [1, -1], True),
        (np.array([[1, 2], [2, 4]], dtype=np.uint8), [1, -1], False),
    ],
)
def test_small_cases(points, labels, expected):
    assert is_separable(points, labels) is expected


@pytest.mark.parametrize(
    ("points", "labels", "message"),
    [
        ([[1, 2], [3]], [1, -1], "differ in length"),
        ([1, 2], [1, -1], "one row per point"),
        ([[1], [np.nan]], [1, -1], r"points\[1, 0\] is nan"),
        ([[1], [None]], [1, -1], r"points\[1\]"),
        ([["1"], ["2"]], [1, -1], "real numbers"),
        ([[2**60 + 1, 2**60], [1.0, 1]], [1, -1], "more digits"),
        ([[1], [2]], [1], "one list of 2"),
        ([[1], [2]], [1, np.nan], "missing"),
        ([[1], [2], [3]], [1, 2, 3], "at most two"),
        (np.zeros((1, 2001)), [1], "limits"),
    ],
)
def test_refusals(points, labels, message):
    with pytest.raises(InputError, match=message):
        is_separable(points, labels)


@pytest.mark.parametrize(
    ("points", "labels", "expected"),
    [
        ([[3, 4]], [1], 5),
        (np.eye(4), [1, -1, 1, -1], 0.5),
        ([[1, 1e-30], [-1, 1e-30], [5, 7]], [1, 1, 1], 1e-30),
        ([[1e200, 0], [0, 1e200]], [1, 1], 1e200 / 2**0.5),
        ([[1], [2]], [1, -1], 0),
    ],
)
def test_known_margins(points, labels, expected):
    assert best_margin(points, labels) == pytest.approx(expected, rel=1e-9, abs=0)


def test_three_routes_to_the_margin_agree():
    stack = np.random.default_rng(3).choice([-1.0, 1.0], (8, 24, 20))
    for rows, low, high in zip(stack, *margin.margin_bounds(stack), strict=True):
        best = best_margin(rows, np.ones(24))
        assert best == pytest.approx(margin._exact_margin(rows, []), rel=1e-9)
        assert low <= best <= high < low + 0.01
