"""A counterexample with whole matrices can be read at 80 columns."""

import pytest

from stepcheck._lesson.templates import environment
from stepcheck._report.findings import show_sample
from stepcheck._report.screen import Screen
from stepcheck._results import Sample

LONG = "-1600953157/3644936090"
SAMPLE = Sample(
    (("n", "2"), ("A", "[[2, -3], [1/3, 1]]")), f"[[{LONG}, 1], [0, 1]]", "[[1, 0], [0, 1]]"
)


def shown(sample, unicode=True):
    screen = Screen(unicode=unicode)
    show_sample(screen, sample, 2)
    return screen.lines


def test_columns_are_aligned_and_rounding_is_marked():
    assert shown(SAMPLE) == [
        "  at n = 2,",
        "     A = ⎡  2  −3⎤",
        "         ⎣1/3   1⎦",
        "    left   ≈ ⎡−0.43923  1⎤",
        "             ⎣       0  1⎦",
        "    right  ⎡1  0⎤",
        "           ⎣0  1⎦",
    ]


@pytest.mark.parametrize("unicode", [True, False])
@pytest.mark.parametrize("entry", [LONG, "-1234567/123", "-0.1234567891 + 1.234567891e-12*I"])
@pytest.mark.parametrize("shape", [(4, 4), (1, 24), (24, 1)])
def test_any_matrix_fits(shape, entry, unicode):
    matrix = str([[entry] * shape[1]] * shape[0]).replace("'", "")
    lines = shown(Sample((("A", matrix),), matrix, "0"), unicode)
    assert all(len(line) <= 80 and (unicode or line.isascii()) for line in lines)


def test_the_lesson_sets_them_as_matrices():
    page = str(environment().get_template("maths.html").module.sample(SAMPLE))
    assert page.count("<mtable>") == 3
    assert page.count("≈") == 1
