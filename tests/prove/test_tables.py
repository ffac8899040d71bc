"""Every row of the prover's tables, and its rules for powers and sums, on arguments of each kind.

Nothing here says which arguments a rule is for. Wherever the prover applies it, the referee must
agree at every probe, so a side condition that is dropped shows at the probes that it kept out.
"""

from itertools import product

import mpmath
import pytest
import sympy
from sympy import (
    Abs,
    Eq,
    I,
    MatAdd,
    MatMul,
    MatPow,
    Piecewise,
    Pow,
    Product,
    Rational,
    S,
    Sum,
    binomial,
    exp,
    log,
    pi,
    sqrt,
)

from stepcheck._prove.core import kinds
from stepcheck._prove.core.vocabulary import Exp, Power, RGamma
from stepcheck._prove.rules import derivatives, functions, matrices, normal

from .referee import (
    DIGITS,
    a,
    check_normal_form,
    half,
    holds,
    i,
    j,
    k,
    m,
    n,
    normal_form,
    points,
    scope_of,
    value,
    x,
    y,
    z,
)

SINGLE = [z, x, a, -a, m, n, -k, k + half, x + m, 1 / (1 + a), 1 + a, pi / 2 - x, I * pi * m]
SINGLE += [S(0), S(1), S(-2), half, Rational(-3, 2), Rational(7, 3), I, I * pi / 3, m + half]
FIRST = [z, x, a, m, k, S(0), S(-1)]
SECOND = [y, a + 1, -a, j, n, S(0), S(3)]
FUNCTIONS = dict.fromkeys([*functions._MEANINGS, *functions._RULES, *functions._ENTIRE])
# The others take one argument, or say how many they take.
COUNTS = {sympy.Max: [2], sympy.Min: [2], sympy.Heaviside: [2], sympy.beta: [2], sympy.log: [1, 2]}


def name(row):
    return getattr(row, "__name__", str(row))


def calls(kind):
    for count in COUNTS.get(kind) or (kind.nargs if kind.nargs.is_finite_set else [1]):
        for arguments in product(*{1: [SINGLE], 2: [FIRST, SECOND]}[count]):
            yield kind(*arguments, evaluate=False)


@pytest.mark.parametrize("kind", FUNCTIONS, ids=name)
def test_a_function_is_rewritten_only_to_its_value(kind):
    assert sum(map(check_normal_form, calls(kind)))


@pytest.mark.parametrize("kind", FUNCTIONS, ids=name)
def test_an_argument_that_a_hypothesis_makes_zero_hides_no_pole(kind):
    for call in calls(kind):
        if call.args in ((x,), (x, y)):
            for argument in call.args:
                check_normal_form(call, Eq(argument, 0))


def test_a_rising_factorial_is_no_quotient_of_gammas_at_their_poles():
    assert normal_form(sympy.RisingFactorial(a, -k, evaluate=False), scope_of()) is None
    assert normal_form(sympy.RisingFactorial(a, k, evaluate=False), scope_of()) is not None


@pytest.mark.parametrize("constant", normal._CONSTANTS, ids=name)
def test_a_constant_keeps_its_value(constant):
    assert check_normal_form(constant)


BASES = [z, x, a, -a, 0, -8, Rational(4, 9), x**2, 1 / x, -a * z, x * y, a / (a + 1) ** 2, -1 - a]
BASES += [
    sqrt(x) * y,
    exp(z),
    exp(x),
    sqrt(a) * z,
    sqrt(x),
    sqrt(exp(z)),
    sqrt(1 + a**2),
    k,
    -k * x,
    (x - 1) ** 3,
]
EXPONENTS = [S(-1), half, Rational(-3, 2), Rational(1, 3), y, a, m, k, -k, n - 1, 2 * k + 3, k - 1]


@pytest.mark.parametrize("base", BASES, ids=name)
def test_powers_and_logarithms_keep_to_the_principal_branch(base):
    terms = [Pow(base, exponent, evaluate=False) for exponent in EXPONENTS]
    terms += [log(base, evaluate=False), exp(log(base, evaluate=False) / 2, evaluate=False)]
    for term in terms:
        check_normal_form(term)


SUMMANDS = [1, i**3, 1 / i, 1 / k, x**i, i * 2**i, i**2 * (-1) ** i, x ** (k - i), 2 ** (i**2)]
SUMMANDS += [binomial(k, i) * x**i, i**2 * binomial(k, i) * 3**i, i * binomial(k, i - 1) * 2**i]
SUMMANDS += [2**i / sympy.factorial(i), binomial(k, i) ** 2, binomial(k, i) * 2 ** (i**2)]
SUMMANDS += [Abs(i - 2), Abs(i - m) + i, Abs(2 * i - 3), Abs(i - x), sympy.KroneckerDelta(i, 1)]
SUMMANDS += [Piecewise((i, 3 - i < 1), (2, True)), Piecewise((i, i <= 1), (k, True)), x * exp(i)]
SUMMANDS += [Sum(1 / (i + j + 2), (j, 0, m)), Sum(i / (j + 1), (j, 0, i**2)), Sum(j**i, (j, 2, n))]
RANGES = [(0, k), (1, k), (1, k + 1), (-1, k - 1), (2, 4), (1, m)]


@pytest.mark.parametrize("kind", [Sum, Product], ids=name)
@pytest.mark.parametrize("body", SUMMANDS, ids=name)
def test_a_finite_sum_or_product_keeps_its_value(kind, body):
    for low, high in RANGES:
        check_normal_form(kind(body, (i, low, high)))


@pytest.mark.parametrize("kind", [Sum, Product], ids=name)
@pytest.mark.parametrize("ends", [(0, k + 2), (2, k + 1), (-2, k), (1, k - 1)], ids=name)
def test_ranges_are_aligned_without_losing_a_term(kind, ends):
    body = 1 / (i**2 + 2)
    check_normal_form(kind(body, (i, 1, k)) + 2 * kind(body, (i, *ends)))


SMOOTH = [
    kind(x, evaluate=False) for kind in derivatives._ENTIRE if issubclass(kind, sympy.Function)
]
SMOOTH += [kind(x) for kind in (log, sqrt, Abs, sympy.atan, sympy.asin, sympy.floor, sympy.gamma)]
SMOOTH += [1 / x, x**k, x**m, x**y, a**x, sqrt(x**2 + 1), x * sqrt(x), Power(x, k), Power(x, a)]
SMOOTH += [sympy.atan(I * x), sqrt(1 + I * x), sqrt(-1 + I * x), Sum(1 / (x - i), (i, 1, k))]


@pytest.mark.parametrize("term", SMOOTH, ids=name)
@pytest.mark.parametrize("given", [(), (x > 0,), (x >= 0,), (x > 0, x <= 1), (x < 0,)], ids=name)
def test_a_derivative_is_the_slope_on_both_sides(term, given):
    found = normal_form(sympy.Derivative(term, x), scope_of(*given))
    step = Rational(1, 10**20)
    for point in points(term, given=given) if found is not None else ():
        for shift in (step, -step):
            here, there = (value(term, point | {x: point[x] + each}) for each in (0, shift))
            with mpmath.workdps(DIGITS):
                slope = (there - here) * shift.q / shift.p
                assert mpmath.almosteq(slope, value(found, point), 1e-12, 1e-12), (found, point)


@pytest.mark.parametrize("term", [Exp(x), RGamma(x), Power(x, y), Power(y, x)], ids=name)
def test_the_functions_of_normal_forms_know_their_derivatives(term):
    assert normal_form(sympy.Derivative(term, x), scope_of(x > 0, y > 0)) is not None
    point, step = {x: Rational(7, 5), y: Rational(2, 3)}, Rational(1, 10**8)
    slope = (value(term, point | {x: point[x] + step}) - value(term, point)) * step.q
    assert mpmath.almosteq(slope, value(term.diff(x), point), 1e-5)


@pytest.mark.parametrize("kind", [*kinds._REAL_ON_REALS, sympy.re, sympy.im, Abs], ids=name)
def test_what_is_taken_for_real_is_real(kind):
    facts = scope_of().facts
    for call in calls(kind):
        for point in points(call) if kinds.is_real(call, facts) else ():
            assert not (value(call, point) or 0).imag, (call, point)


def matrix_terms(size):
    one, ones = sympy.Identity(size), sympy.OneMatrix(size, size)
    first, second = (
        MatAdd(2 * one, 3 * ones),
        MatAdd(5 * ones, 7 * one, sympy.ZeroMatrix(size, size)),
    )
    return [
        MatAdd(first, sympy.Transpose(second)),
        MatMul(11, first, second),
        MatMul(MatPow(first, 3), MatPow(second, -2)),
    ]


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_matrix_of_any_size_is_what_it_is_at_each_size(size):
    scope, point = scope_of(), {n: S(size)}
    for general, special in zip(matrix_terms(n), matrix_terms(size), strict=True):
        found, written = matrices._uniform(scope, general), special.as_explicit()
        assert (found.a * sympy.eye(size) + found.b * sympy.ones(size)).subs(point) == written
        assert matrices._explicit(scope, special) == written
        for kind, expected in ((sympy.Determinant, written.det()), (sympy.Trace, written.trace())):
            for term in (kind(general), kind(special)):
                assert holds(Eq(scope.normal(term), expected, evaluate=False), point)
