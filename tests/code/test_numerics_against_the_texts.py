"""The fast routines of `numerics`, held against the formulas of the bundled derivations."""

from fractions import Fraction

import pytest
from code_trials import fault, held
from sympy import log

from derivations.gardner import capacity as gardner_text
from derivations.separability import moments, null_model, scaling, structure
from derivations.separability.notation import k, l, n, p, probabilities, q, rho
from numerics import cover, gardner, multiplets


def exact(psi):
    return list(map(Fraction, psi))


kappa, P1 = gardner_text.kappa, moments.P1
Psi1, Psi2 = structure.Psi1(k), structure.Psi2(k)
SHORT = [probabilities, k <= 8]
CASES = {
    "Gardner's capacity": (
        [gardner_text.capacity.rhs, kappa >= 0, kappa <= 50],
        lambda kappa: gardner.capacity(Fraction(kappa), 17),
    ),
    "Cover's count": ([2**p * null_model.c(n, p), n >= 1, n <= 20, p <= 30], cover.count),
    "Cover's fraction": ([null_model.c(n, p), n >= 0, n <= 99, p <= 99], cover.separability),
    "its logarithm": (
        [log(null_model.c(n, p)), n >= 1, n <= 99, p <= 99],
        lambda n, p: cover.log_separability(n, p, 17),
    ),
    "theta": (
        [structure.theta(k, l), l >= 0, l <= k, *SHORT],
        lambda k, l, psi: multiplets.theta(exact(psi))[l],
    ),
    "mean": ([moments.mean.rhs, *SHORT], lambda psi: multiplets.mean(exact(psi))),
    "variance": ([moments.spread(Psi1, Psi2), *SHORT], lambda psi: multiplets.variance(exact(psi))),
    "capacity": ([moments.capacity(k, Psi1), *SHORT], lambda psi: multiplets.capacity(exact(psi))),
    "width": (
        [moments.width(k, Psi1, Psi2), *SHORT],
        lambda psi: multiplets.scaled_width(exact(psi), 17),
    ),
    "recurrence": (
        [structure.chat(n, q, k), probabilities, n >= 1, n <= 8, q <= 5, k <= 3],
        lambda n, q, k, psi: multiplets.separability(n, q, exact(psi)),
    ),
    "least Psi2": (
        [scaling.lower(k, P1), k >= 2, *moments.in_range],
        lambda k, Psi_1: multiplets.Psi2_bounds(k, Fraction(Psi_1))[0],
    ),
    "pairs": (
        [structure.psi2(rho), rho >= -1, rho < 1],
        lambda rho: multiplets.pair_psi(Fraction(rho), 17),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_routine_computes_the_formula_and_not_its_neighbour(name):
    (formula, *given), routine = CASES[name]
    result = held(formula, routine, *given)
    assert result.status == "pass" and result.code.error < 1e-15, result
    assert fault(formula * 1_000_001 / 1_000_000, routine, *given) == "formula"
