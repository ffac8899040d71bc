"""`stepcheck.function` and `write_out`, against values that are computed in another way."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from code_trials import fault
from scipy import special, stats
from sympy import Integral, Sum, exp, log, oo, sqrt

from derivations.gardner.capacity import alpha_c, capacity, kappa
from numerics import gardner
from stepcheck import Derivation, Dz, StepcheckError, function, quantity, root, write_out
from stepcheck._evaluate.floats.reference import Reference

x, y, z = sp.symbols("x y z", real=True)
a = sp.Symbol("a", positive=True)
n, m = sp.symbols("n m", integer=True, positive=True)
k = sp.Symbol("k", integer=True)
r = sp.IndexedBase("r", real=True)
A, b = sp.MatrixSymbol("A", n, m), sp.MatrixSymbol("b", n, 1)
WIDE = np.array([-800, -30, -2.5, -1e-9, 0, 1e-200, 0.3, 1, 10, 26, 800])


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-11, atol=1e-300)


def test_the_capacity_is_computed_on_whole_arrays(monkeypatch):
    curve, margins = function(capacity.rhs, kappa), np.linspace(0, 8, 600).reshape(3, -1)
    monkeypatch.delattr(Reference, "value")
    shortfall = (1 + margins**2) * stats.norm.cdf(margins) + margins * stats.norm.pdf(margins)
    close(curve(margins), 1 / shortfall)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (1 - sp.erf(x), special.erfc),
        (log(1 + exp(x)), lambda x: np.logaddexp(0, x)),
        (sp.tanh(x) / (1 + x**2), lambda x: np.tanh(x) / (1 + x * x)),
        (1 / (1 + exp(-x)), special.expit),
        (sp.Piecewise((0, x <= 0), (sqrt(x), True)), lambda x: np.sqrt(np.maximum(x, 0))),
        (Integral(exp(-((z - x) ** 2) * 10**8), (z, -oo, oo)), lambda x: x * 0 + np.pi**0.5 / 1e4),
        (Integral(exp(-(z**2)), (z, x, 0)), lambda x: -special.erf(x) * np.pi**0.5 / 2),
        (
            Integral(abs(z - x), (z, 0, 1)),
            lambda x: np.where(abs(x - 0.5) < 0.5, x * x - x + 0.5, abs(x - 0.5)),
        ),
        (sp.Derivative(sp.atan(x), x), lambda x: 1 / (1 + x * x)),
    ],
)
def test_no_digit_is_lost_to_cancellation_overflow_or_a_narrow_peak(formula, expected):
    close(function(formula, x)(WIDE), expected(WIDE))


def test_sums_roots_and_nested_integrals():
    series = function(Sum(x**k / sp.factorial(k), (k, 0, n)), x, n)
    close(series([[1], [-30]], [1, 200]), [[2, math.e], [-29, math.exp(-30)]])
    beta = np.array([1.1, 2, 5])
    magnetisation = function(root(sp.tanh(a * z) - z, z, between=(0, 1)), a)(a=beta)
    close(np.arctanh(magnetisation) / magnetisation, beta)
    close(function(Dz(Dz((x * z + y) ** 2, z), y), x)([0, 3]), [1, 10])
    close(function(Sum(x**k, (k, 0, oo)), x)(0.5), 2)


def test_sequences_and_matrices_give_their_own_sizes():
    close(function(Sum(k * r[k], (k, 2, n)), r)([[1, 1], [0, 2]]), [5, 6])
    fit = function((A.T * A).I * A.T * b, A, b)
    close(fit([[1, 0], [1, 1], [1, 2]], [1, 2, 4]), [[5 / 6], [1.5]])
    with pytest.raises(StepcheckError, match="shape"):
        fit([[1, 0], [1, 1], [1, 2]], [1, 2])


def test_with_digits_it_gives_mpmath_numbers():
    before = mpmath.mp.prec
    values = [function(f, kappa, digits=50)("0.1") for f in (capacity.rhs, alpha_c(kappa))]
    assert mpmath.mp.prec == before
    with mpmath.workdps(60):
        assert all(abs(value - gardner.capacity("0.1", 60)) < 1e-49 for value in values)
        tenth = function(x, x, digits=40)
        assert abs(tenth(Fraction(1, 10)) * 10 - 1) < 1e-40 < abs(tenth(0.1) * 10 - 1)


@pytest.mark.parametrize(
    ("formula", "symbol", "bad", "good"),
    [
        (1 / x, x, 0, 1),
        (alpha_c(kappa) / 2, kappa, -1, 0),
        (sqrt(a**2), a, -1, 1),
    ],
)
def test_where_there_is_no_value_it_warns_and_gives_nan(formula, symbol, bad, good):
    with pytest.warns(RuntimeWarning, match=f"{symbol} = {bad}"):
        close(function(formula, symbol)([bad, good]), [np.nan, 1])


def test_a_divergent_integral_gets_no_finite_value():
    close(function(Integral(z ** (x - 1), (z, 0, 1)), x)([0, -1, 0.5]), [np.inf, np.inf, 2])


@pytest.mark.parametrize(
    "call",
    [
        lambda: function(x + y, x),
        lambda: function(x, sp.Symbol("x")),
        lambda: function(x, "x"),
        lambda: function(x, x, digits=0),
        lambda: function(sp.Function("f")(x), x),
        lambda: function(quantity("f")(x), x),
        lambda: function(x, x)("one"),
    ],
)
def test_misuse_is_refused_with_a_remedy(call):
    with pytest.raises(StepcheckError) as refused:
        call()
    assert refused.value.remedy


def test_it_can_itself_be_held_against_a_formula():
    assert fault(1 - sp.erf(x), function(1 - sp.erf(x), x)) == "pass"
    assert fault(1 - sp.erf(x), function(1 + sp.erf(x), x)) == "formula"


def test_writing_out_integrates_nothing_and_captures_nothing():
    notes, (f, g, h) = Derivation("notes"), map(quantity, "fgh")
    notes.define("f", f(x), Integral(x * z, (z, 0, 1)))
    notes.define("g", g(x), f(x) ** 2)
    notes.define("h", h(n), sp.Piecewise((1, sp.Eq(n, 1)), (n * h(n - 1), True)))
    assert write_out(g(y)) == Integral(y * z, (z, 0, 1)) ** 2
    assert write_out(g(z)).doit() == z**2 / 4
    assert write_out(h(4) + h(n) + alpha_c(x)) == 24 + h(n) + alpha_c(x)


@pytest.mark.parametrize(
    "formula",
    [
        Dz(exp(z**3 / 100), z),
        Dz(1 / (z - 10), z),
        Integral(exp(-z) + 1 / (z + 1) / 10**14, (z, 0, oo)),
    ],
)
@pytest.mark.filterwarnings("ignore:The formula was given no value")
def test_nor_does_one_that_diverges_where_its_weight_is_negligible(formula):
    assert not np.isfinite(function(formula)())


def test_every_peak_in_a_finite_range_is_found():
    peaks = function(Integral(exp(-a * (1 - sp.cos(z - 1))), (z, 0, 20)), a)
    close(peaks(1e6), 4 * 2 * np.pi * special.i0e(1e6))
