"""Integrals and extrema that are compared, and never evaluated."""

import pytest
from sympy import (
    Abs,
    Derivative,
    DiracDelta,
    Eq,
    Function,
    Heaviside,
    I,
    IndexedBase,
    Integral,
    Limit,
    MatrixSymbol,
    Max,
    Ne,
    O,
    Piecewise,
    Product,
    Q,
    Subs,
    Sum,
    cos,
    cosh,
    exp,
    log,
    oo,
    pi,
    sign,
    sin,
    sinh,
    sqrt,
    symbols,
)
from sympy.stats import Expectation, Normal, Rademacher

from stepcheck import Derivation, extremum, iid, quantity
from stepcheck import formal_integral as formal
from stepcheck._judge.step import judge_step
from stepcheck._model.derivation import collecting
from stepcheck._model.steps import outline
from stepcheck._report import wording
from stepcheck._results import Settings
from stepcheck._results.errors import MalformedStatement
from stepcheck._typeset import formula

x, y, k, h, s, F = symbols("x y k h s F", real=True)
a = symbols("a", positive=True)
n, N = symbols("n N", integer=True, positive=True)
i, j = symbols("i j", integer=True)
xs = MatrixSymbol("x", n, 1)
signs = iid(Rademacher("t"))
wave, bell, jump = exp(I * h * x), exp(-(x**2)), Piecewise((1, x > 0), (0, True))
w, path, Y = IndexedBase("w", real=True), Function("q", real=True)(s), Normal("Y", x, 1)
W = Normal("W", 0, 1)


def plane(place):
    return Integral(exp(I * k * place), (k, -oo, oo))


def each(term):
    return Product(term, (j, 0, n - 1))


def fourier(notes):
    waves = Integral(exp(I * k * s) / (2 * pi), (k, -oo, oo))
    return notes.claim("fourier", DiracDelta(s), "==", waves)


def verdict(left, right, relation="==", quoting=None, **options):
    with collecting() as steps:
        notes = Derivation("notes")
        by = quoting(notes) if quoting else ()
        notes.claim("last", left, relation, right, by=by, **options)
    return judge_step(steps[-1], {step.id: step for step in steps}, Settings()).verdict


TWINS = {
    "under the sign": (
        formal(wave * exp(-I * x), x),
        formal(exp(I * (h - 1) * x), x),
        formal(exp(I * (h + 1) * x), x),
    ),
    "a factor": (formal(a * wave, x), a * formal(wave, x), a**2 * formal(wave, x)),
    "a product": (
        formal(wave, x) * formal(cos(y), y),
        formal(wave * cos(y), x, y),
        formal(wave * cos(x), x, y),
    ),
    "a power": (
        formal(wave, x) ** n,
        formal(exp(I * h * Sum(xs[j, 0], (j, 0, n - 1))), xs),
        formal(exp(I * h * n * xs[0, 0]), xs),
    ),
    "a δ": (
        formal(wave, x),
        formal(exp(I * y) * DiracDelta(y - h * x), x, y),
        formal(exp(I * y) * DiracDelta(y + h * x), x, y),
    ),
    "a step": (
        formal(Heaviside(x - h) * exp(x), x),
        Integral(exp(x), (x, h, oo)),
        Integral(exp(x), (x, -h, oo)),
    ),
    "a step that is zero at most points": (
        formal(2 * DiracDelta(x - h), x),
        2 * formal(DiracDelta(x - h), x),
        2 * formal(DiracDelta(2 * x - h), x),
    ),
    "an average": (
        Expectation(formal(exp(I * signs[0] * x), x)),
        formal(cos(x), x),
        formal(cos(2 * x), x),
    ),
    "a logarithm": (
        formal(wave, x) ** n,
        exp(n * log(formal(wave, x))),
        exp(log(formal(wave, x)) / n),
    ),
    "a continued limit": (
        Limit(log(formal(wave, x) ** n) / n, n, 0),
        Limit(log(formal(each(exp(I * h * xs[j, 0])), xs)) / n, n, 0),
        Limit(log(formal(each(exp(I * h * xs[j, 0])), xs)) / n, n, 1),
    ),
    "a size that follows another": (
        Limit(Subs(formal(exp(N * x), x), N, a * n), n, oo),
        Limit(Subs(formal(exp(a * n * x), x), N, a * n), n, oo),
        Limit(Subs(formal(exp(n * x), x), N, a * n), n, oo),
    ),
    "a derivative": (Derivative(a * h + log(formal(cos(x), x)), h), a, 2 * a),
    "a constant beside an extremum": (
        extremum(2 * x**2 + 2 * h * x + a, x),
        a + 2 * extremum(x**2 + h * x, x),
        2 * a + 2 * extremum(x**2 + h * x, x),
    ),
    "a variable less": (
        extremum(y**2 - 2 * x * y + x**3, x, y),
        extremum(x**3 - x**2, x),
        extremum(x**3 + x**2, x),
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_twins(name):
    left, right, wrong = TWINS[name]
    assert verdict(left, right).evidence == "proved"
    assert verdict(left, wrong).status == "undecided"


def test_a_quoted_lemma_brings_in_a_variable():
    left = formal(DiracDelta(a - x**2), x)
    right, wrong = (formal(exp(I * k * (a + c * x**2)) / (2 * pi), k, x) for c in (-1, 1))
    assert verdict(left, right, quoting=fourier).evidence == "proved"
    assert verdict(left, wrong, quoting=fourier).status == "undecided"
    assert "differ in k" in verdict(left, right).reason


def test_a_quoted_lemma_keeps_its_hypotheses():
    def root(notes):
        return notes.claim("root", Heaviside(s), "==", 1, given=s > 0)

    assert verdict(formal(Heaviside(a) * x, x), formal(x, x), quoting=root).status == "pass"
    assert verdict(formal(Heaviside(x) * x, x), formal(x, x), quoting=root).status == "undecided"


@pytest.mark.parametrize(("shift", "status"), [(3, "pass"), (3 * I, "undecided")])
def test_a_lemma_on_real_numbers_is_put_in_at_real_ones(shift, status):
    def lemma(notes):
        return notes.claim("lemma", cosh(s), "==", sqrt(1 + sinh(s) ** 2))

    left, right = formal(2 * cosh(x + shift), x), 2 * formal(sqrt(1 + sinh(x + shift) ** 2), x)
    assert verdict(left, right, quoting=lemma).status == status


@pytest.mark.parametrize(
    ("place", "status"), [(x - h, "pass"), (h, "undecided"), (Max(x, 0), "undecided")]
)
def test_an_integral_does_not_feel_a_jump_that_it_crosses(place, status):
    def lemma(notes):
        return notes.claim("lemma", Heaviside(s), "==", Heaviside(s) ** 2, given=Ne(s, 0))

    left, right = (
        formal(2 * bell * Heaviside(place), x),
        2 * formal(bell * Heaviside(place) ** 2, x),
    )
    assert verdict(left, right, quoting=lemma).status == status


def test_a_whole_number_is_continued_in_a_limit_only():
    left, right = (Subs(formal(bell * f(N**2 - 3 * N + 2), x), N, a) for f in (Abs, lambda v: v))
    assert "declared integer" in verdict(left, right).reason


def test_what_could_not_be_checked_is_not_passed_over():
    same = formal(bell, x), formal(bell, x)
    assert verdict(*same).status == "pass"
    assert "contradict" in verdict(*same, given=[h > 0, h < 0]).reason
    assert "counterpart" in verdict(*same, counterpart=lambda: 3).reason
    disordered = formal(bell * signs[0], x)
    assert "outside an average" in verdict(disordered, disordered).reason


def test_a_bare_plane_wave_is_a_delta():
    assert verdict(plane(x), 2 * plane(2 * x)).status == "pass"
    assert verdict(plane(x), plane(2 * x)).status == "fail"
    assert verdict(plane(x) + 1 / x**2, plane(2 * x) + 1 / x**2).status == "undecided"


@pytest.mark.parametrize(("shift", "status"), [(1, "pass"), (2, "fail")])
def test_a_sum_of_plane_waves_is_a_sum_of_deltas(shift, status):
    peaks = pi * (DiracDelta(x - shift) + DiracDelta(x + shift))
    assert verdict(Integral(cos(k) * exp(I * k * x), (k, -oo, oo)), peaks).status == status


def test_a_wave_whose_height_depends_on_a_law_is_no_delta():
    height = Expectation(exp(-(Normal("V", k, 1) ** 2)))
    left = Integral(height * exp(I * k * x), (k, -oo, oo))
    assert verdict(left, sqrt(pi) * exp(-3 * x**2 / 4)).status == "pass"
    assert verdict(left, sqrt(pi) * exp(-(x**2) / 4)).status == "fail"


def test_a_lemma_that_holds_at_one_point_is_not_differentiated():
    def root(notes):
        return notes.claim("root", sin(h), "==", 0, given=Eq(h, 0))

    def flat(notes):
        return notes.claim("flat", cosh(h * x), "==", 1, given=Eq(x, 0))

    left = Derivative(sin(h) * formal(bell, x), h)
    assert verdict(left, 0, quoting=root, given=Eq(h, 0)).status == "undecided"
    left = Derivative(log(formal(bell * cosh(h * x), x)), h)
    assert verdict(left, 0, quoting=flat).status == "undecided"


def test_different_integrands_are_no_failure():
    result = verdict(formal(exp(-(x**2)), x), formal(exp(-((x - 1) ** 2)), x))
    assert result.status == "undecided"
    assert result.counterexample


@pytest.mark.parametrize(
    ("left", "right", "given"),
    [
        (formal(sqrt(x**2) * wave, x), formal(x * wave, x), x > 0),
        (extremum(x**2 - x, x), extremum(x**2 - 1, x), Eq(x, 1)),
        # A multiplier fixes the other variable, and not itself.
        (extremum(x**2 + y * (x - 1), x, y), extremum(x**2, x), ()),
        (extremum(x**2 + 1, x) ** 2, extremum((x**2 + 1) ** 2, x), ()),
        (sqrt(formal(-exp(-(x**2)), x) ** 2), formal(-exp(-(x**2)), x), ()),
        (Derivative(h + formal(wave, x), h), 1, ()),
        (formal(wave, x) - formal(2 * wave, x), 0, ()),
        (h, 1, Eq(formal(wave, x), h)),
        (h, 1, Ne(formal(wave, x), h)),
        # The saddle in y is imaginary.
        (extremum(I * x * y + y**2 / 2 + x, x, y), extremum(x - x**2 / 2, x), ()),
        (extremum(x**2, x), extremum(x**2 + x, x), Q.zero(x)),
        # The integral varies by way of a sequence, a function or a law.
        (Derivative(log(formal(bell * exp(x * Sum(w[j], (j, 1, n))), x)), w[1]), 0, ()),
        (Derivative(log(formal(bell * exp(x * path), x)), path), 0, ()),
        (Derivative(log(formal(bell * Expectation(exp(Normal("W", h, 1))), x)), h), 0, ()),
        # A variable would be captured.
        (Integral(bell, (x, x, oo)), formal(bell, x) / 2, ()),
        (Integral(formal(bell * h, x), (h, 0, x)), formal(bell * x**2 / 2, x), ()),
        (Expectation(Y) * formal(bell, x), formal(bell * Expectation(Y), x), ()),
        (extremum(x**2 - 2 * x + y**2, x, y), extremum(y**2 - Expectation(Y), y), ()),
        (
            formal(each(DiracDelta(xs[j, 0] - i)) * Sum(xs[i, 0], (i, 0, n - 1)), xs),
            n * (n - 1) / 2,
            (),
        ),
        (
            formal(bell * xs[0, 0], x) ** n,
            formal(xs[0, 0] ** n * each(exp(-(xs[j, 0] ** 2))), xs),
            (),
        ),
        (y + extremum(Abs(y) + y**2, y), y + extremum(y + y**2, y), y > 0),
        (formal(each(DiracDelta(xs[j, 0] - h)) * Derivative(xs[0, 0] * h, h), xs), 2 * h, ()),
        (Expectation(formal(DiracDelta(x - W) * Expectation(x * W), x)), 1, ()),
        (formal(bell * Heaviside(x), x), formal(bell * Function("Theta")(x), x), ()),
        # The stationary point would move.
        (Expectation(extremum(x**2 - 2 * W * x, x)), extremum(x**2, x), ()),
        (Integral(extremum(x**2 - 2 * h * x, x), (h, 0, 1)), extremum(x**2 - x, x), ()),
        # An end that is not known to be finite is still an end.
        (Integral(bell, (x, Integral(exp(-(y**2)), (y, 0, 1)), oo)), formal(bell, x), ()),
        (Integral(bell, (x, 0, I)), formal(Heaviside(x) * bell, x), ()),
        # What is put in is no hypothesis, and meets none.
        (*(Subs(formal(bell * exp(c * y), x), y, I * h) for c in (1, 2)), ()),
        (*(Subs(formal(bell * v, x), w[1], h) for v in (Abs(w[1]), w[1])), w[1] > 0),
        (formal(exp(-((x - n) ** 2)), x), formal(O(1 / n, (n, oo)), x), ()),
        # The integrands differ only in a δ.
        (formal(bell * plane(x), x), formal(bell * plane(2 * x), x), ()),
        (
            formal(bell * Derivative(sign(x), x), x),
            formal(bell * Derivative(2 * sign(x), x), x),
            (),
        ),
        (formal(bell * Derivative(jump, x), x), formal(bell * Derivative(2 * jump, x), x), ()),
        (Integral(exp(-(xs[0, 0] ** 2)), (xs, 0, oo)), formal(exp(-(xs[0, 0] ** 2)), xs) / 2, ()),
    ],
)
def test_what_must_not_pass(left, right, given):
    assert verdict(left, right, given=given).status == "undecided"


def test_a_formal_integral_has_no_order():
    assert "has no value" in verdict(formal(exp(-(x**2)), x), 0, ">").reason


def test_a_definition_cannot_hide_the_variable():
    energy, ys = quantity("E"), MatrixSymbol("y", n, 1)
    Derivation("other").define("energy", energy(), (ys.T * ys)[0, 0])
    left = formal(energy() * xs[0, 0], xs, ys)
    assert verdict(left, formal(xs[0, 0] * energy(), ys, xs)).status == "pass"
    outside = formal(energy() * xs[0, 0] * formal(1, ys), xs)
    assert verdict(left, outside).status == "undecided"


@pytest.mark.parametrize(("factor", "status"), [(1, "pass"), (2, "undecided")])
def test_a_line_follows_from_the_one_before(factor, status):
    with collecting() as steps:
        notes = Derivation("notes")
        start = notes.assume("start", F, "==", log(formal(wave**2, x)))
        right = log(formal(exp(2 * factor * I * h * x), x))
        notes.claim("next", F, "==", right, follows_from=start)
    result = judge_step(steps[-1], {step.id: step for step in steps}, Settings()).verdict
    assert result.status == status
    assert result.given == ()
    assert outline(steps[-1]).is_formal
    assert outline(steps[-1]).uses == ("notes.start",)


def test_notation():
    bold = MatrixSymbol("qbold", n, n)
    term = Limit(Subs(log(formal(each(bold[j, j]), bold)) / n, N, a * n), n, oo)
    assert formula(term).text == "lim_{n→∞,N=an} (1/n) log(∫d𝐪 Π_{j<n} q_{j,j})"
    assert "qbold" in formula(term).ascii
    assert r"\mathbf{q}" in formula(term).latex
    assert formula(extremum(x * y, x, y)).text == "extr_{x,y} xy"


@pytest.mark.parametrize("variables", [(), (x, xs), (j,), (2 * x,), (a,)])
def test_bad_variables(variables):
    with pytest.raises(MalformedStatement):
        formal(x, *variables)


def test_the_names_in_a_counterexample_are_typeset():
    assert [wording.variable(name) for name in ("qbold", "qboldhat")] == ["𝐪", "𝐪̂"]
