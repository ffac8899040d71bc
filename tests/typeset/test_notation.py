"""Formulas read as they would in print."""

import pytest
import sympy as sp
from sympy import Add, Eq, Integral, Mul, Pow, Rational, Sum, Symbol, exp, oo, pi, sqrt

from stepcheck import Derivation, every, quantity, that
from stepcheck._glyphs import to_ascii
from stepcheck._model.statement import Relation, Statement
from stepcheck._typeset import drawing, formula, hypotheses, latex, step_formula

a, k, l, n, r = sp.symbols("a k l n r", integer=True)
q, x, z, kappa = sp.symbols("q x z kappa", real=True)
psi, f, half = sp.IndexedBase("psi"), sp.Function("f"), Rational(1, 2)
Psi1, Psi2 = quantity("Psi_1", text="Ψ₁"), quantity("Psi_2", text="Ψ_{2}")
moment = quantity("moment", text="⟨θ^{#1}⟩_{#2}")
theta = quantity("theta", text="θ_{#2}^{#1}", latex=r"\theta_{#2}^{#1}")
chance = quantity("chance", text="P(κ = #1)")
twice = quantity("twice", text="2#1")
definition = Derivation("d").define("eq17", Psi1(k), Sum(psi[r], (r, 2, k)))
invented, twin = sp.Dummy("i1", integer=True), sp.Dummy("l", integer=True)
bell = exp(-(z**2) / 2)
replica = (1 - q) * sp.Identity(n) + q * sp.OneMatrix(n, n)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (
            Eq(moment(2, k), k**2 - k + half - 2 * (k - 1) * Psi1(k) + 2 * Psi2(k)),
            "⟨θ²⟩ₖ = k² − k + ½ − 2(k − 1)Ψ₁ + 2Ψ₂",
        ),
        (moment(1, k - 1), "⟨θ⟩ₖ₋₁"),
        (Psi1(k + 1) - Psi1(k), "Ψ₁[k + 1] − Ψ₁"),
        (Psi1(2), "Ψ₁[k = 2]"),
        (sqrt(2 / pi) * sqrt(pi) * x / sqrt(2 - 2 * q), "x√2/√(2(1 − q))"),
        (sqrt(pi) * sqrt(2 - 2 * q), "√(2π(1 − q))"),
        (sqrt(2 / pi) * f(x), "√(2/π) f(x)"),
        ((1 - q) / 2 * f(x), "½(1 − q) f(x)"),
        (theta(1, l) ** 2, "(θₗ¹)²"),
        (twice(x + 1) ** 2, "(2(x + 1))²"),
        ((1 - 2 * q) / (1 - q) ** 2, "(1 − 2q)/(1 − q)²"),
        (1 / sqrt(2 * pi), "1/√(2π)"),
        (2 * 3**x, "2·3ˣ"),
        (2 ** (1 - k) * Sum(sp.binomial(k, l), (l, 0, n - 1)), "2¹⁻ᵏ Σₗ₌₀ⁿ⁻¹ binom(k, l)"),
        (Integral(bell / sqrt(2 * pi) * z**2, (z, -oo, oo)), "∫Dz z²"),
        (Integral(bell / sqrt(pi) * z, (z, -kappa, oo)), "∫_{−κ}^∞ Dz z√2"),
        (Integral(bell, (z, 0, 1)), "∫₀¹ exp(−z²/2) dz"),
        (sp.Limit(f(q), q, 1, "-"), "lim_{q→1⁻} f(q)"),
        (sp.Limit(f(q), q, 1, "+-"), "lim_{q→1} f(q)"),
        (sp.Subs(f(x).diff(x, 2), x, 0), "f″(0)"),
        (sp.Subs(f(x, q).diff(x, 2), x, 0), "[∂²f(x, q)/∂x²]ₓ₌₀"),
        (sp.Piecewise((0, x < 0), (sp.floor(x), True)), "{0 if x < 0; ⌊x⌋ otherwise}"),
        (sp.Determinant(replica), "det((1 − q)Iₙ + q𝟏_{n×n})"),
        (every(r, psi[r] >= 0, psi[r] <= 1), "0 ≤ ψᵣ ≤ 1 for all r"),
        (sp.Dummy("j"), "j"),
        (sp.tanh(x) ** 2 / sp.cos(x), "tanh²(x)/cos(x)"),
        (chance(kappa) - chance(2), "P(κ) − P(κ = 2)"),
        (Symbol("0.7") * Symbol("1.4") * 2, "2·0.7·1.4"),
        (Symbol("x+q") ** 2, "(x+q)²"),
        (psi[sp.Idx("i")], "ψᵢ"),
        (sp.Float("1e-30") * x, "1.0·10⁻³⁰x"),
        (Sum(psi[invented] * l, (invented, 1, n)), "Σⱼ₌₁ⁿ lψⱼ"),
        (Sum(psi[twin] * l, (twin, 1, l)), "Σⱼ₌₁ˡ lψⱼ"),
        (Symbol("thetahat_0"), "θ̂₀"),
        (Symbol("xprime"), "x′"),
        (Symbol("Det_k"), "Detₖ"),
        (Symbol("learning_rate") * x, "learning_rate x"),
        (sp.Integer(10) ** 5000 + 1, "1" + "0" * 4999 + "1"),
        (sp.Integer(10) ** -2000, "10⁻²⁰⁰⁰"),
        (sp.Integer(10) ** 6, "1000000"),
    ],
    ids=lambda value: "",
)
def test_line(term, text):
    assert formula(term).text == text
    assert formula(term).ascii.isascii()


def test_ascii_and_latex():
    term = theta(k - 1, l) * (1 - psi[k]) / sqrt(q)
    assert formula(term).ascii == "(1 - psi_k)*theta_l^(k-1)/sqrt(q)"
    wanted = r"\frac{\left(1-\psi_{k}\right)\theta_{l}^{k-1}}{\sqrt{q}}"
    assert latex(term).replace(" ", "") == wanted


def test_drawing():
    assert drawing(Sum(1 / (r + 1), (r, 0, n))).splitlines() == [
        " n    1",
        " Σ  ─────",
        "r=0 r + 1",
    ]


def test_a_long_drawing_breaks_before_a_sign():
    lines = drawing(sp.expand((x + q + z) ** 5)).splitlines()
    assert len(lines) > 1
    assert all(len(line) <= 72 and line.lstrip().startswith("+") for line in lines[1:])


def test_a_manuscript_keeps_its_order_and_is_not_evaluated():
    left = Add(1, Mul(x, Pow(2, 10**12, evaluate=False), evaluate=False), evaluate=False)
    statement = Statement(left, Relation.EQUAL, Mul(2, 3, evaluate=False), as_written=True)
    assert formula(statement).text == "1 + x·2¹⁰⁰⁰⁰⁰⁰⁰⁰⁰⁰⁰⁰ = 2·3"


def test_steps():
    d = Derivation("d")
    shown = {
        "Ψ₁ := Σᵣ₌₂ᵏ ψᵣ": definition,
        "x = |x| ≤ q": d.claim("a", x, "==", abs(x), "<=", q, given=x > 0),
        "f(x) = 0 if x < 0; f(x) = 1 if x > 0": d.claim(
            "b", that(f(x), "==", 0, given=x < 0), that(f(x), "==", 1, given=x > 0)
        ),
        "x² ≥ 0, attained if x = 0": d.claim("c", x**2, ">=", 0, attained=Eq(x, 0)),
        "π ≈ 3.14": d.claim("d", pi, "~=", "3.14"),
        "π ≈ 3 within ½": d.claim("e", pi, "~=", 3, within=half),
        "x + 1 ∼ x as x → ∞": d.claim("f", x + 1, "~", x, tending=(x, oo)),
        "Replicas are alike.": d.assume("g", "Replicas  are\n alike."),
    }
    assert [step_formula(step._record).text for step in shown.values()] == list(shown)


def test_bounds_are_joined():
    assert [h.text for h in hypotheses((q > 0, x > 0, q <= 1))] == ["0 < q ≤ 1", "x > 0"]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("2kΨ₁ ≤ ⟨θ²⟩ₖ₋₁", "2k Psi_1 <= <theta^2>_{k-1}"),
        ("α_c → ∞ — “Erdős”", 'alpha_c -> oo -- "Erdos"'),
        ("1½", "1 1/2"),
        ("数", r"\u6570"),
    ],
)
def test_prose_in_ascii(text, plain):
    assert to_ascii(text) == plain
