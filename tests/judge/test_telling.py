"""A proof is told in the author's terms, and what is told is audited."""

import pytest
from sympy import (
    Derivative,
    Determinant,
    Eq,
    Function,
    IndexedBase,
    Integral,
    Limit,
    MatrixSymbol,
    Order,
    Q,
    S,
    Sum,
    binomial,
    cos,
    erfc,
    exp,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)

from stepcheck import Derivation, algebra, every, induction, quantity
from stepcheck._judge import claim as judging
from stepcheck._judge.step import judge_step
from stepcheck._judge.telling.forms import Forms
from stepcheck._results import Settings

x, y, z, t = symbols("x y z t", real=True)
a, b = symbols("a b", positive=True)
i = symbols("i", integer=True)
n, p = symbols("n p", integer=True, positive=True)
w = IndexedBase("w", real=True)


@pytest.fixture
def notes():
    return Derivation("notes")


def judged(notes, **settings):
    steps = {step.id: step._record for step in notes._steps}
    return judge_step(notes._steps[-1]._record, steps, Settings(**settings)).verdict


def told(notes):
    """The lines by their action, once the audit has found none false."""
    verdict = judged(notes, detail=True, audit=True)
    assert verdict.status == "pass", verdict.reason
    lines = {}
    for line in verdict.proof:
        lines.setdefault(line.action, []).append(line)
    return lines


def texts(lines):
    return [line.formula.text for line in lines]


def stationary(notes):
    v, f = quantity("v", text="v"), quantity("f")
    notes.define("v", v(z, a), (z - 1) / sqrt(2 * a))
    notes.define("f", f(z, a), z**2 + log(erfc(v(z, a))))
    slope = exp(-(v(z, a) ** 2)) / erfc(v(z, a))
    given = Eq(Derivative(f(z, a), z), 0)
    notes.claim("flat", 2 * z * sqrt(a), "==", sqrt(2 / pi) * slope, given=given, by=algebra())


def test_names_are_put_back(notes):
    stationary(notes)
    (slope,) = texts(told(notes)["differentiate"])
    assert "exp(−v²)" in slope
    assert "erfc(v)" in slope
    assert "erf(" not in slope


def test_definitions_are_named_once_with_their_steps(notes):
    stationary(notes)
    (line,) = told(notes)["by the definitions of"]
    assert {name.text: home for name, home in line.defined} == {
        "f(z, a)": "notes.f",
        "v": "notes.v",
    }
    assert line.formula is None


def test_a_hypothesis_is_quoted_as_it_was_written(notes):
    stationary(notes)
    (line,) = told(notes)["algebra gives"]
    assert "∂f(z, a)/∂z = 0" in map(str, line.grounds)


def test_a_sum_gets_its_name_back(notes):
    total = quantity("W", text="W")
    notes.define("total", total(n), Sum(w[i], (i, 1, n)))
    notes.claim("below", total(n), "<=", n, given=every(i, w[i] <= 1), by=induction(n))
    lines = told(notes)
    assert texts(lines["split off the end terms"]) == ["Σⱼ₌₁ⁿ⁺¹ wⱼ = wₙ₊₁ + W"]
    assert "W ≤ n" in map(str, lines["z3 shows that"][-1].grounds)


def test_powers_and_binomial_coefficients_are_not_taken_apart(notes):
    notes.claim("row", Sum(binomial(p, i), (i, 0, p)) / 2**p, "==", 1, by=algebra())
    assert texts(told(notes)["by the binomial theorem"]) == ["Σⱼ₌₀ᵖ binom(p, j) = 2ᵖ"]


def test_z3_is_quoted_with_the_facts_that_it_needed(notes):
    notes.claim("order", x * y, ">", y, given=[x > 1, y > 0, z > x], by=algebra())
    (line,) = told(notes)["z3 shows that"]
    assert line.formula.text == "xy > y"
    assert set(map(str, line.grounds)) == {"x > 1", "y > 0"}
    assert line.by_solver


def test_a_line_that_holds_on_a_range_says_so(notes):
    notes.claim("ramp", Integral(Limit(x / (1 + exp(-a * x)), a, oo), (x, -1, 1)), "==", S.Half)
    ranges = {
        line.formula.text.rpartition(" = ")[2]: [each.text for each in line.where]
        for line in told(notes)["expand in a series"]
    }
    assert ranges == {"0": ["−1 < y < 0"], "y": ["0 < y < 1"]}


def test_a_large_term_that_recurs_gets_a_letter(notes):
    large = Integral(sin(z**3 + a * z + b) / (1 + a * z**2 + b * z**4), (z, 0, 1))
    left = Derivative(large * x**2, x) + Derivative(large * x**3, x)
    notes.claim("slope", left, "==", large * x * (2 + 3 * x), by=algebra())
    lines = told(notes)
    assert texts(lines["write"])[0].startswith("A = ∫")
    assert {text.rpartition(" = ")[2] for text in texts(lines["differentiate"])} == {"2Ax", "3Ax²"}


def test_a_normal_form_that_nobody_would_read_is_left_out(notes):
    long, odd = quantity("P"), quantity("Q")
    notes.define("long", long(x), sum((k**3 + 2) * x**k for k in range(40)))
    notes.define("odd", odd(x), sum((k**3 + 2) * x**k for k in range(1, 40, 2)))
    notes.claim("even", long(x), "==", long(-x) + 2 * odd(x), by=algebra())
    assert told(notes)["both sides come to the same expression"][0].formula is None


def test_unneeded_derivatives_of_a_hypothesis_are_left_out(notes):
    u = Function("u", real=True)
    motion = every(t, Eq(u(t).diff(t, 2), -sin(u(t))))
    energy = u(t).diff(t) ** 2 / 2 - cos(u(t))
    notes.claim("energy", Derivative(energy, t), "==", 0, given=motion, by=algebra())
    assert len(told(notes)["differentiate"]) == 1


def test_an_expansion_names_the_side_on_which_it_holds(notes):
    notes.claim("kink", abs(x), "==", x + Order(x**2), given=x > 0, by=algebra())
    assert texts(told(notes)["expand in a series"])[0].endswith("as x → 0 from above")


def test_the_differentials_of_a_matrix_can_be_audited(notes):
    U = MatrixSymbol("U", n, n)
    given = [Q.real_elements(U), Q.invertible(U)]
    slope = Derivative(log(Determinant(U) ** 2), U)
    notes.claim("slope", slope, "==", 2 * U.T**-1, given=given, by=algebra())
    assert len(told(notes)["differentiate"]) > 1


def test_the_audit_tests_the_lines_as_they_are_shown(notes, monkeypatch):
    stationary(notes)
    honest = Forms._shortest
    monkeypatch.setattr(Forms, "_shortest", lambda self, term: honest(self, term) + 1)
    assert judged(notes, detail=True).status == "pass"
    assert "a line of its proof is false" in judged(notes, audit=True).reason


def test_without_time_the_proof_is_shown_as_the_prover_left_it(notes, monkeypatch):
    stationary(notes)
    monkeypatch.setattr(judging, "TELLING_SECONDS", 0)
    assert "erf(" in texts(told(notes)["differentiate"])[0]


def test_a_plain_run_tells_nothing(notes, monkeypatch):
    stationary(notes)
    monkeypatch.setattr(judging, "tell", None)
    assert judged(notes).evidence == "proved"
