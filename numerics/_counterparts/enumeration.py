"""Small families listed member by member."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product

import mpmath

from numerics._arguments import Number, exact
from numerics._counterparts import geometry


def empirical_data_sets(m: int, p: int) -> int:
    """The distinct data sets that p of m labelled points make."""
    return len(
        {frozenset(subset) for subset in product(range(m), repeat=p) if len(set(subset)) == p}
    )


def synthetic_data_sets(m: int, p: int) -> int:
    """The distinct data sets that p of m points make, with any labels."""
    subsets, labellings = combinations(range(m), p), list(product((-1, 1), repeat=p))
    return len({frozenset(zip(s, labels, strict=True)) for s in subsets for labels in labellings})


def dichotomies_on_a_curve(n: int, p: int) -> int:
    """The realisable labellings of p points (1, t, t², …), of which any n are independent."""
    return geometry.dichotomies_of([[t**power for power in range(n)] for t in range(p)])


def predictive_columns(rows: Sequence[str], labels: str) -> int:
    """How many columns of a binary table split the rows just as the labels do."""
    return sum(
        len(set(column)) == len(set(zip(column, labels, strict=True))) == len(set(labels))
        for column in zip(*rows, strict=True)
    )


def dichotomies_of_table(rows: Sequence[str]) -> int:
    """The realisable labellings of the rows of a binary table, read as vectors of ±1."""
    return geometry.dichotomies_of([[1 if bit == "1" else -1 for bit in row] for row in rows])


def mean_phase(M: int, A: Mapping[int, Number], p: Number, digits: int) -> mpmath.mpc:
    """The mean of exp(−i Σ s_j A_j/√p) over all choices of the signs s_1..s_M."""
    fields, size = [exact(A[j], "A") for j in range(1, M + 1)], exact(p, "p")
    choices = list(product((-1, 1), repeat=M))
    # The terms are of modulus one, and may cancel.
    with mpmath.workdps(2 * digits):
        root = mpmath.sqrt(mpmath.mpf(size.numerator) / size.denominator)
        totals = (sum(s * a for s, a in zip(signs, fields, strict=True)) for signs in choices)
        phases = (mpmath.expj(-mpmath.mpf(t.numerator) / t.denominator / root) for t in totals)
        return mpmath.fsum(phases) / len(choices)
