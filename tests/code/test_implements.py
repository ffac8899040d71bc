"""What code is given, what is asked of it, and what the report says."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from code_trials import fault, held
from scipy import special
from sympy import Eq, Rational, Sum, exp, log, pi, sqrt

from stepcheck import Derivation, StepcheckError, every, quantity

x, y = sp.symbols("x y", real=True)
a = sp.Symbol("a", positive=True)
n = sp.Symbol("n", integer=True, positive=True)
i = sp.Symbol("i", integer=True)
r, p = sp.IndexedBase("r", real=True), sp.IndexedBase("p", positive=True)


def test_lost_digits_are_counted_at_a_round_number():
    result = held(1 - sp.erf(x), lambda x: 1 - math.erf(x))
    assert (result.code.fault, result.code.digits_lost) == ("accuracy", 16)
    assert result.counterexample.point == (("x", "10"),)


def test_an_overflow_is_lost_accuracy_and_names_its_input():
    result = held(log(1 + exp(x)), lambda x: math.log(1 + math.exp(x)))
    assert result.code.fault == "accuracy" and "OverflowError" in result.reason
    assert result.counterexample.point == (("x", "800"),)
    assert "-40" in result.notes[0]


@pytest.mark.parametrize(
    ("formula", "code", "computed"),
    [
        (exp(-(x**2) / 2) / sqrt(2 * pi), lambda x: np.exp(-x * x / 2), "exp(−x²/2)"),
        (x**2 + 2 * x * y, lambda x, y: x * (x - 2 * y), "x² − 2xy"),
        (Sum(r[i] ** 2, (i, 1, n)) / n, lambda r: r @ r, "Σᵢ₌₁ⁿ rᵢ²"),
    ],
)
def test_another_formula_is_named(formula, code, computed):
    result = held(formula, code, diagnose=True)
    assert result.code.fault == "formula"
    assert [repair.statement.text for repair in result.diagnosis.repairs] == [computed]


def test_the_typo_may_lie_in_a_definition():
    f = quantity("f")
    Derivation("d").define("f", f(x), x**2 + 1)
    result = held(log(f(x)) * f(x), lambda x: np.log(x * x + 2) * (x * x + 2), diagnose=True)
    assert result.diagnosis.repairs[0].change.text.endswith("in the definition of f(x)")


@pytest.mark.parametrize(
    ("formula", "right", "wrong", "kind"),
    [
        (sp.Heaviside(x - 1), lambda x: np.heaviside(x - 1, 0.5), lambda x: x > 1, "formula"),
        (sp.Abs(x), abs, lambda x: min(abs(x), 1e6), "formula"),
        (sp.atan2(y, x), lambda x, y: np.arctan2(y, x), lambda x, y: np.arctan(y / x), "formula"),
        (sp.tanh(x), np.tanh, lambda x: float(np.tanh(np.float32(x))), "accuracy"),
        (
            sqrt(a + 1) - sqrt(a),
            lambda a: 1 / (a**0.5 + (a + 1) ** 0.5),
            lambda a: (a + 1) ** 0.5 - a**0.5,
            "accuracy",
        ),
        (
            sp.cos(2 * pi / n),
            lambda n: np.cos(2 * np.pi / n),
            lambda n: np.cos(np.pi / n),
            "formula",
        ),
        (
            sp.tan(x * y / 3),
            lambda x, y: np.tan(x / 3 * y),
            lambda x, y: np.tan(x * 0.3333333 * y),
            "formula",
        ),
    ],
)
def test_ill_conditioning_is_allowed_for_and_excuses_no_fault(formula, right, wrong, kind):
    assert fault(formula, right) == "pass"
    assert fault(formula, wrong) == kind


def test_a_nan_at_the_edge_of_the_domain_is_found():
    entropy = sp.Piecewise((0, Eq(x, 1)), (-(1 - x) * log(1 - x), True))
    assert fault(entropy, lambda x: -special.xlog1py(1 - x, -x), x <= 1) == "pass"
    result = held(entropy, lambda x: -(1 - x) * np.log1p(-x), x <= 1)
    assert (result.code.fault, result.counterexample.point) == ("no value", (("x", "1"),))


def test_tolerances_and_hypotheses_say_what_will_do():
    formula, naive = 1 - sp.erf(x), lambda x: 1 - math.erf(x)
    assert fault(formula, naive, x < 2) == "pass"
    assert 1e-17 < held(formula, naive, atol=1e-15).code.absolute_error < 1e-15
    assert fault(formula, naive, atol=1e-18) == "accuracy"
    assert fault(sp.sin(x), lambda x: x, abs(x) < Rational(1, 10), rtol=2e-3) == "pass"
    assert fault(sp.sin(x), lambda x: x, abs(x) < Rational(1, 10), rtol=1e-3) == "formula"


def test_a_tolerance_that_hides_every_value_gives_no_pass():
    assert fault(1 - sp.erf(x), lambda x: 0.0, x > 10, atol=1e-15) == "undecided"


def test_single_precision_is_judged_as_that():
    assert held(sp.tanh(x), lambda x: np.tanh(np.float32(x))).code.precision == "float32"
    assert fault(sp.tanh(x), lambda x: np.tanh(np.float32(x * 1.001))) == "formula"


def test_far_inputs_are_noted_and_judged_only_on_request():
    def naive(x, y):
        return np.sqrt(x * x + y * y)

    result = held(sqrt(x**2 + y**2), naive)
    assert result.status == "pass" and "beyond the range" in result.notes[0]
    assert fault(sqrt(x**2 + y**2), naive, at={x: 10**200, y: 1}) == "accuracy"


def test_the_arguments_are_floats_integers_and_arrays_of_the_entries_read():
    seen = set()

    def code(r, n, lambda_):
        seen.add((type(r), r.dtype.name, len(r) - n, type(n), type(lambda_)))
        r -= r[0]  # it may work in place
        return [lambda_ * r[-1]]

    formula = sp.Symbol("lambda") * Sum(r[i + 1] - r[i], (i, 0, n - 1))
    assert fault(formula, code) == "pass"
    assert seen == {(np.ndarray, "float64", 1, int, float)}


def test_data_meet_their_constraint_to_rounding():
    normalised = Eq(Sum(p[i], (i, 1, n)), 1), every(i, p[i] <= 1)
    formula = Sum(p[i] * (1 + p[i]), (i, 1, n))
    assert fault(formula, lambda p: 1 + p @ p, *normalised) == "pass"
    assert fault(formula, lambda p: 1 + p @ p) == "formula"


def test_only_a_symbol_that_is_declared_complex_is_complex():
    plain, z = sp.Symbol("z"), sp.Symbol("z", complex=True)
    assert fault(sp.Abs(plain) ** 2, lambda z: z * z) == "pass"
    assert fault(sp.Abs(z) ** 2, lambda z: z * z) == "formula"
    assert fault(sp.Abs(z) ** 2, lambda z: abs(z) ** 2) == "pass"


def test_a_slow_loop_is_not_given_large_integers():
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert fault(sp.fibonacci(n), fibonacci) == "pass"
    assert fault(sp.harmonic(n), lambda n: sum(Fraction(1, k) for k in range(1, n))) == "formula"


def test_code_that_hangs_is_undecided_with_its_input():
    def code(x):
        while x == 800:
            pass
        return x

    result = held(x, code, timeout=1.5)
    assert result.status == "undecided" and "x = 800" in result.reason


@pytest.mark.parametrize(
    ("formula", "code", "said"),
    [
        (x + y, lambda u, v: u + v, "asks for u"),
        (x + y, lambda x: x, "no parameter y"),
        (x, lambda x: None, "not numbers"),
        (x, lambda x: "1", "not numbers"),
        (x / 2.0, lambda x: x / 2, "0.5"),
        (sp.Function("f")(x), lambda x: x, "arbitrary function"),
        (Sum(r[i], (i, 1, sp.oo)), lambda r: 0, "no end"),
    ],
)
def test_misuse_is_an_error_with_a_remedy(formula, code, said):
    result = held(formula, code)
    assert result.status == "error" and said in result.reason and result.hint


def test_a_wrong_shape_fails():
    assert "shape (2,)" in held(x, lambda x: [x, x]).reason


@pytest.mark.parametrize("options", [{"function": 3}, {"rtol": -1}, {"atol": "1"}, {"by": ()}])
def test_a_malformed_step_is_refused_where_it_is_stated(options):
    with pytest.raises(StepcheckError, match=r"test_implements\.py"):
        Derivation("d").implements("it", x, **{"function": abs, **options})


def test_the_commands_show_it_and_an_edit_to_the_code_is_never_cached(project):
    project.write("fast.py", "import math\ndef tail(x):\n    return math.erfc(x)\n")
    project.derive("d.py", "import fast\nd.implements('tail', 1 - erf(x), fast.tail)")
    (step,) = json.loads(project.check("d.py").out)["steps"]
    assert step["points"] > 200 and 0 < step["code"]["error"] < 1e-14
    assert "largest error" in project.command("explain", "d.py", "tail").out
    project.edit("fast.py", "erfc(x)", "erfc(-x)")
    run = project.command("d.py")
    assert run.code == 1 and "another formula" in run.out and "it computes" in run.out
    assert project.command("html", "site", "d.py").code == 1
    assert any(
        "another formula" in page.read_text("utf-8") for page in project.folder.rglob("*.html")
    )


def test_each_entry_of_an_explicit_matrix_keeps_its_own_digits():
    formula = sp.Matrix([10**11 * a, x / 1000])
    assert fault(formula, lambda a, x: [1e11 * a, x / 1000], a > 1, abs(x) < 1) == "pass"
    assert fault(formula, lambda a, x: [1e11 * a, -x / 1000], a > 1, abs(x) < 1) == "formula"


def test_an_integer_must_be_exact():
    assert fault(sp.factorial(n), math.factorial) == "pass"
    assert held(sp.factorial(n), lambda n: int(math.gamma(n + 1)), n < 99).status == "fail"


def test_long_products_and_the_authors_sizes_are_tried():
    formula = log(sp.Product(p[i], (i, 1, n)))
    assert fault(formula, lambda p: np.sum(np.log(p)), p[i] < 0.1) == "pass"
    assert fault(formula, lambda p: np.log(np.prod(p))) == "accuracy"
    assert fault(formula, lambda p: np.sum(np.log(p[:999])), at={n: 1000}) == "formula"


def test_a_jump_between_variables_or_in_data_is_met_exactly():
    cut = sp.Piecewise((1 / a, a <= 5 * x / 2), (0, True))
    assert fault(cut, lambda a, x: (a <= 2.5 * x) / a) == "pass"
    assert fault(cut, lambda a, x: (a < 2.5 * x) / a) == "formula"
    count = Sum(sp.Heaviside(r[i] - Rational(15, 2), 1), (i, 1, n))
    assert fault(count, lambda r: np.sum(r > 7.5)) == "formula"


def test_cancellation_in_a_ratio_of_inputs_is_lost_accuracy():
    assert fault(1 / (exp(a / y) - 1), lambda a, y: 1 / (np.exp(a / y) - 1), y > 0) == "accuracy"
