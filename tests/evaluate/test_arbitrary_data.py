"""Data are as arbitrary as the hypotheses allow, and a counterexample meets them all."""

from fractions import Fraction

import mpmath
import pytest
from sympy import (
    Abs,
    Derivative,
    Determinant,
    Eq,
    Function,
    Identity,
    IndexedBase,
    Integral,
    Limit,
    MatrixSymbol,
    Min,
    Rational,
    Sum,
    Symbol,
    Trace,
    binomial,
    conjugate,
    cos,
    exp,
    im,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
    sympify,
    tanh,
)

from stepcheck import every
from stepcheck._evaluate import observe
from stepcheck._evaluate.observe.observation import Finding
from stepcheck._model.problem import Problem
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Settings

x, y = symbols("x y", real=True)
p, z = Symbol("p", positive=True), Symbol("z")
i, m = Symbol("i", integer=True), Symbol("m", integer=True, nonnegative=True)
n = Symbol("n", integer=True, positive=True)
f, w, g = Function("f", real=True), Function("w", positive=True), Function("g")
a, b = IndexedBase("a", real=True), IndexedBase("b", real=True)
A, B, C = (MatrixSymbol(name, 3, 3) for name in "ABC")
slope = Derivative(f(x), x)


def see(lhs, relation, rhs, *given, **options):
    statement = Statement(sympify(lhs), Relation(relation), sympify(rhs), given)
    return observe(Problem(statement, {}, **options), Settings(), seconds=30)


def on_unit(body):
    return Integral(body, (x, 0, 1))


rising, symmetric = every(i, a[i + 1] >= a[i]), [Eq(M, M.T) for M in (A, B, C)]
orthogonal = Eq(A.T * A, Identity(3))
TWINS = {
    "small": ((log(w(x)), "<", w(x)), (log(w(x)), ">=", -5)),
    "large": ((tanh(f(x)) ** 2, "<=", 1), (Abs(f(x)), "<=", 50 * (1 + x**4))),
    "complex": (
        (Abs(f(x)) ** 2, "==", f(x) ** 2),
        (g(x) * conjugate(g(x)), "==", g(x) ** 2),
    ),
    "oscillating": (
        (on_unit(slope) ** 2, "<=", on_unit(slope**2)),
        (on_unit(slope**2), "<=", 150 * on_unit(f(x) ** 2)),
    ),
    "lasting": (
        (Integral(slope, (x, 0, oo)), "==", Limit(f(x), x, oo) - f(0)),
        (Integral(slope, (x, 0, oo)), "==", -f(0)),
    ),
    "growing": ((Limit(sin(f(x)) / x, x, oo), "==", 0), (Limit(f(x) / x**3, x, oo), "==", 0)),
    "large entries": ((sin(a[i]), "<=", 1), (sqrt(cos(a[i] / 4) ** 2), "==", cos(a[i] / 4))),
    "lasting entries": (
        (Sum((a[i] - a[i]) / 2**i, (i, 0, oo)), "==", 0),
        (Sum(a[i + 1] - a[i], (i, 1, oo)), "==", -a[1]),
    ),
    "monotone": ((a[9], ">=", a[2], rising), (a[9], ">=", a[2] + Rational(1, 9), rising)),
    "interlocked": (
        (a[3], ">=", a[1], every(i, a[i + 1] >= b[i], b[i] >= a[i])),
        (a[3], "<=", b[1], every(i, a[i + 1] >= b[i], b[i] >= a[i])),
    ),
    "recurrence": (
        (a[3], "==", 2 * a[1] + a[0], every(m, Eq(a[m + 2], a[m + 1] + a[m]))),
        (a[3], "==", a[1] + 2 * a[0], every(m, Eq(a[m + 2], a[m + 1] + a[m]))),
    ),
    "signed index": ((a[0], ">=", 0, every(m, a[m] >= 0)), (a[-1], ">=", 0, every(m, a[m] >= 0))),
    "symmetric": (
        (Trace(A * B * C), "==", Trace(A * C * B), *symmetric),
        (A[0, 2], "==", A[1, 1], *symmetric),
    ),
    "antisymmetric": ((Determinant(A), "==", 0, Eq(A.T, -A)), (Trace(A * A), "==", 0, Eq(A.T, -A))),
    "hermitian": (
        (A[0, 1], "==", conjugate(A[1, 0]), Eq(A, A.adjoint())),
        (A[0, 1], "==", A[1, 0], Eq(A, A.adjoint())),
    ),
    "orthogonal": (
        (Determinant(A) ** 2, "==", 1, orthogonal),
        (Determinant(A), "==", 1, orthogonal),
    ),
    "defined matrix": (
        (Trace(C), "==", Trace(B * A), Eq(C, A * B)),
        (Trace(C), "==", Trace(B.T * A), Eq(C, A * B)),
    ),
    "three roots": ((x**2, "<", 1, Eq(x, tanh(3 * x))), (x, ">=", 0, Eq(x, tanh(3 * x)))),
    "far root": ((x, "<", 41, Eq(sin(x), x / 40)), (x, "<", 39, Eq(sin(x), x / 40))),
    "parameter": ((x**2, "<", 1, Eq(x, tanh(p * x))), (x, "==", 0, Eq(x, tanh(p * x)))),
    "branches": (
        (x * y + 21, "==", 3 * x + 7 * y, Eq((x - 7) * (y - 3), 0)),
        (y, "==", 3, Eq((x - 7) * (y - 3), 0)),
    ),
    "system": (
        (x * y, "<=", 6, Eq(x**2 + y**2, 13), Eq(x * y, 6)),
        (x + y, "==", 5, Eq(x**2 + y**2, 13), Eq(x * y, 6)),
    ),
    "roots of unity": ((z**21, "==", 1, Eq(z**7, 1)), (z**3, "==", 1, Eq(z**15, 1))),
    "beyond the range": ((x, ">", 1, Eq(exp(x / 90), x)), (x, "<", 2, Eq(exp(x / 90), x))),
    "long sums": (
        (Sum(a[i], (i, 1, n)) ** 2, "<=", n * Sum(a[i] ** 2, (i, 1, n))),
        (Sum(a[i], (i, 1, n)) ** 2, "<=", 70 * Sum(a[i] ** 2, (i, 1, n))),
    ),
    "edge of a parameter": (
        (x, "==", 0, Eq(x, tanh(p * x)), p <= Rational(9, 10)),
        (x, "==", 0, Eq(x, tanh(p * x)), p <= Rational(21, 20)),
    ),
    "integers": ((n, ">", m, Eq(n**2, 3 * m**2 + 1)), (n, "<", 20, Eq(n**2, 3 * m**2 + 1))),
    "steps at their bound": (
        (a[30], "<=", a[1] + 29, every(i, a[i + 1] <= a[i] + 1)),
        (a[30], "<=", a[1] + 28, every(i, a[i + 1] <= a[i] + 1)),
    ),
    "late threshold": (
        (Sum(Min(i, 700), (i, 1, n)), "<=", n * (n + 1) / 2),
        (Sum(Min(i, 700), (i, 1, n)), "==", n * (n + 1) / 2),
    ),
    "complex roots": ((exp(2 * z), "==", 1, Eq(exp(z), 1)), (z, "==", 0, Eq(exp(z), 1))),
}


@pytest.mark.parametrize("kind", TWINS)
def test_the_true_twin_agrees_and_the_false_one_is_refuted(kind):
    true, false = TWINS[kind]
    assert see(*true).finding is Finding.AGREES
    assert see(*false).finding is Finding.REFUTED


@pytest.mark.parametrize(
    "statement",
    [
        (a[1], "<=", a[0], every(m, a[m] + a[m + 2] >= 2 * a[m + 1], a[m] <= 5)),
        (x, "<=", 0, every(m, a[m] >= m * x, a[m] <= 100)),
        (a[4], ">=", 0, every(m, Eq(a[m + 1], a[m] ** 2))),
        (a[0], "==", a[1], every(i, a[i] + a[i + 2] >= 2 * a[i + 1], a[i] <= 5)),
    ],
)
def test_entries_that_are_not_read_can_rule_a_counterexample_out(statement):
    assert see(*statement).finding is not Finding.REFUTED


def test_it_is_silent_on_a_structure_that_it_cannot_make():
    assert see(Determinant(A), "==", 1, orthogonal, Eq(A[0, 0], 1)).finding is not Finding.AGREES
    seen = see(A, "==", B, Eq(A * B, B * A))
    assert seen.finding is not Finding.AGREES
    assert see(A * A * B, "==", B * A * A, Eq(A * B, B * A)).finding is Finding.AGREES
    assert see(A**4, "==", A**2, Eq(A**3, A**2)).finding is Finding.SILENT


def test_a_real_function_of_a_complex_argument_is_still_real():
    assert see(Abs(f(z)) ** 2, "==", f(z) * f(z)).finding is not Finding.REFUTED
    assert see(im(f(z), evaluate=False), "==", 0).finding is not Finding.REFUTED


def test_a_point_or_two_of_a_thin_domain_are_no_evidence():
    assert see(x, "<", 1, cos(x) >= 1).finding is not Finding.AGREES
    assert see(cos(x), ">", 0, cos(x) >= Rational(1, 2)).finding is Finding.AGREES


def test_it_says_where_roots_were_sought_unless_a_formula_gives_them_all():
    assert see(x, "<", pi / 4, Eq(x, cos(x))).searched == "|x| ≤ 64"
    assert see(x**2, "<", 3, Eq(x**3, x + 1)).searched == ""


@pytest.mark.parametrize(
    ("side", "right", "wrong"),
    [
        (x * (x + 1), lambda x: x * x + x, lambda x: max(x, -40) * (x + 1)),
        (binomial(n, 2), lambda n: sum(range(n)), lambda n: sum(range(n)) % 2**16),
    ],
)
def test_a_cheap_counterpart_is_called_across_the_domain(side, right, wrong):
    calls = set()

    def counted(**values):
        calls.add(str(values.get("x", values.get("n"))))
        return right(values.get("x", values.get("n")))

    seen = see(side, "==", side.expand(func=True), counterpart=counted)
    assert (seen.finding, seen.counterpart_points > 15) == (Finding.AGREES, True)
    assert seen.counterpart_points <= len(calls)
    assert see(side, "==", side.expand(func=True), counterpart=wrong).finding is Finding.REFUTED


def test_a_counterpart_may_lose_digits_or_refuse_far_from_ordinary_points():
    def cancelling(p):
        if p > 100:
            raise ValueError("too large")
        p = mpmath.mpf(p.numerator) / p.denominator if isinstance(p, int | Fraction) else p
        return (1 - mpmath.cos(p)) / p**2

    seen = see((1 - cos(p)) / p**2, "==", 2 * sin(p / 2) ** 2 / p**2, counterpart=cancelling)
    assert seen.finding is Finding.AGREES


def test_a_counterpart_is_called_only_where_its_author_says():
    seen = see(x + x, "==", 2 * x, counterpart=lambda x: 2 * min(x, 3), at=({x: Rational(2)},))
    assert (seen.finding, seen.counterpart_points) == (Finding.AGREES, 1)
