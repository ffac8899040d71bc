"""Which false relations fail, and which are let be."""

from pathlib import Path

import pytest

from stepcheck._results import Status

from .writing import display, manuscript

# What comes before, a true link, and the edit that makes it false.
TWINS = [
    ([], r"(a+b)^2 = a^2 + 2ab + b^2", "2ab", "ab"),
    ([], r"(a-b)^2 = a^2 - 2ab + b^2", "- 2ab", ""),
    ([], r"(x+1)^2 = x^2 + 2x + 1", "+ 2x", ""),
    ([], r"\frac{d}{dx} \frac{x^2}{2} = x", "x^2", "e^x"),
    ([r"\phi = \frac{1 + \sqrt5}{2}", r"2a = b"], r"\phi \approx 1.618", "618", "628"),
    ([], r"\sin 2x = 2 \sin x \cos x", r"\cos x", r"\sin x"),
    ([], r"x^2 x^3 = x^5", "x^5", "x^6"),
    ([], r"(u - u')^2 = u^2 - 2uu' + u'^2", "+ u'^2", "+ u^2"),
    ([], r"\frac{1}{2} + \frac{1}{3} = \frac{5}{6}", "{5}{6}", "{2}{5}"),
    ([], r"\frac{1}{8} = 0.125", "125", "135"),
    ([], r"\Gamma(\tfrac12) = \sqrt\pi", r"\sqrt\pi", r"\pi"),
    ([], r"\sqrt{2} \approx 1.414", "414", "441"),
    ([], r"e^{i\theta} = \cos\theta + i \sin\theta", "+ i", "- i"),
    ([], r"\sum_{k=1}^n k = \frac{n(n+1)}{2}", "n+1", "n-1"),
    ([], r"\int x e^x dx = (x - 1) e^x + C", "- 1", "+ 1"),
    ([], r"\frac{d}{dx} \tanh x = 1 - \tanh^2 x", r"1 - \tanh^2 x", r"\cosh x + x"),
    ([], r"\cosh x \ge 1 + \frac{x^2}{2}", r"\ge", r"\le"),
    (["%assume a > 0"], r"\int_0^\infty a e^{-ax} dx = 1", "= 1", "= 2"),
    (["%assume a, b > 0"], r"\sqrt{ab} \le \frac{a + b}{2}", "{2}", "{4}"),
    (["%assume x > 0"], r"\sqrt{x^2} = x", "= x", "= -x"),
    (
        ["%assume z complex", "%identity"],
        r"|z|^2 = (\Re z)^2 + (\Im z)^2",
        r"(\Re z)^2 + (\Im z)^2",
        "z^2",
    ),
    (["%function f", "%identity"], r"\frac{d}{dx} f(x)^2 = 2 f(x) f'(x)", "= 2", "= 3"),
    (["%assume q = 1 - p"], r"p^2 + pq = p", "+ pq", "- pq"),
    (["s = a + b"], r"s^2 = a^2 + 2ab + b^2", "+ 2ab", "- 2ab"),
    (["f(x) = x^3"], r"f'(x) = 3x^2", "3x", "2x"),
    (["f(x) = x^3"], r"f(2) = 8", "8", "9"),
    ([r"Z = 2\cosh \beta h"], r"\partial_\beta \log Z = h \tanh \beta h", "tanh", "coth"),
    ([r"a_n = 2^{-n}"], r"\sum_{n=1}^\infty a_n = 1", "n=1", "n=0"),
]


@pytest.mark.parametrize(("before", "true", "old", "new"), TWINS, ids=[t[1] for t in TWINS])
def test_a_true_link_passes_and_its_twin_fails(judge, before, true, old, new):
    assert judge(manuscript(*before, true))[-1].status is Status.PASS
    verdict = judge(manuscript(*before, true.replace(old, new)))[-1]
    assert verdict.status is Status.FAIL
    assert verdict.counterexample


NO_ALARM = [
    # Definitions
    ["y = x^2", "y = x^3"],
    [r"\sigma^2 = \frac{1}{a} + \frac{1}{b}"],
    [r"\mathbb{P}(X = k) = \binom{n}{k} p^k (1-p)^{n-k}"],
    [r"e = 1.6 \times 10^{-19}"],
    [r"a + b =: s"],
    # Constraints, and equations to be solved
    ["x^2 = 2x"],
    ["x^2 = x"],
    ["x + y = 2x"],
    ["2(x + 1) = 3x + 2"],
    [r"\frac{1}{x} = x - 1"],
    [r"\sin x = \cos x"],
    [r"\tan x = \frac{x}{2}"],
    [r"\frac{h}{2} + \frac{h}{4} + \frac{1}{4} = h"],
    ["x^3 - x = x^2 - 1"],
    ["(x - 1)^2 + y^2 = (x + 1)^2 + y^2"],
    ["a^2 + b^2 = c^2"],
    ["pV = NkT"],
    [r"\lambda^2 - 3\lambda + 2 = 0"],
    [r"0 < q < 1"],
    [r"b^2 - 4ac \ge 0"],
    [r"x^2 + y^2 \le 1"],
    [r"x^2 < 2x"],
    [r"m = \tanh(\beta m)"],
    [r"q = \int_{-\infty}^\infty \frac{dz}{\sqrt{2\pi}} e^{-z^2/2} \tanh^2(\beta \sqrt{q} z)"],
    [r"\int_0^1 A x^2 \, dx = 1"],
    [r"\int_0^\infty A e^{-\lambda x} dx = 1"],
    [r"\sum_{i=1}^n p_i = 1"],
    [r"\sum_{i=1}^n (x_i - \mu) = 0"],
    [r"\frac{d}{dx} (x^2 - 2x) = 0"],
    [r"\frac{d}{dx} (x y) = x^2"],
    [r"\frac{\partial}{\partial x} (x y^2 + z) = 0"],
    [">We solve", "(x + 1)^2 = x^2 + 3x + 1"],
    # Relations that lean on the text
    [r"\frac{pq}{(1-q)^2} = \frac{q}{p}"],
    [r"\sum_{k=0}^\infty p q^k = 1"],
    [r"\omega^2 + \omega + 1 = 0", r"r = \omega^4 + 1 = \omega + 1"],
    [r"\sum_{i=1}^n (x_i - \bar x)^2 = \sum_{i=1}^n x_i^2 - n \bar x^2"],
    [">By Stirling's formula", r"S = \log N! = N \log N - N"],
    [r"r = \sin x = x \quad \text{for small angles}"],
    [r"2^3 = 1 \pmod 7"],
    [r"120 = 2 \text{ hours}"],
    [">Hence", "0 = 1"],
    [r"g = srs^{-1}r = s r^2"],
    [r"M = (A - I)(A + I) = A^2 - I"],
    [r"x = a \times (b + c) = -(b + c) \times a"],
    [r"r = \sqrt{1 + x} = 1 + \frac{x}{2}"],
    [r"S = k \log N! = k (N \log N - N)"],
    [r"|z|^2 = z \bar z"],
    ["%function f", "f(x + y) = f(x) f(y)"],
    ["x = 2", "x^2 - 1 = 0"],
    ["a = 2", "u + v = w", "a^2 - 1 = 0"],
    [r">\begin{example}", "y = x^2", r">\end{example}", r"\frac{dy}{dx} = 4x"],
    ["y = x^2", r"\partial_x (x y) = y"],
    # Relations that one small change would make true, or empty
    [r"m = \langle \hat m \rangle"],
    [r"P(x) \approx Q(x)"],
    [r"p \propto E"],
    [r"\int_G^L v \, dp = 0"],
    [r"s = \sum_{i=1}^n E[X_i] = n E[X_1]"],
    [r"M = \prod_{k=1}^n E[e^{t X_k}] = E[e^{t X}]^n"],
    [r"\psi(-x) = \eta \psi(x)", ">Hence", r"\psi(x) = \eta \psi(-x)"],
    [r"\lim_{x \to 0^+} f(x) = a", ">and so", r"\lim_{x \to 0^-} f(x) = -a"],
    [r"\left(\frac{\partial p}{\partial v}\right)_T = 0", r"\frac{\partial p}{\partial v} > 0"],
    [r"Z = \operatorname{tr} T^N"],
    [r"\frac{k^2}{2m} > 0"],
    # True under another convention, or up to rounding
    [r"1/2x = \frac{x}{2}"],
    [r"\log 8 = 3"],
    [r"\pi \approx 3.1415"],
    [r"\frac{1}{0.33} \approx 3.00"],
    [r"\frac{1}{3} = 0.33"],
]


@pytest.mark.parametrize("lines", NO_ALARM, ids=lambda lines: " ".join(lines))
def test_no_alarm(judge, lines):
    verdicts = judge(manuscript(*lines))
    assert {verdict.status for verdict in verdicts} <= {Status.DEFINED, Status.SKIPPED}
    assert all(verdict.reason for verdict in verdicts if verdict.status is Status.SKIPPED)


@pytest.mark.parametrize(
    ("link", "hypothesis"),
    [
        (r"\sqrt{x^2} = x", "x > 0"),
        (r"\sqrt{a^2 b^2} = a |b|", "a > 0"),
        (r"x + \frac{1}{x} \ge 2", "x > 0"),
        (r"\log(ab) = \log a + \log b", "a > 0, b > 0"),
        (r"\int_0^\infty e^{-ax} dx = \frac{1}{a}", "a > 0"),
        (r"\sum_{k=0}^\infty x^k = \frac{1}{1-x}", "x < 1"),
        (r"\sin n\pi = 0", "n integer"),
        (r"\int_0^a |x| dx = \frac{a^2}{2}", "a > 0"),
        (r"r = \sqrt{(1-p)^2} = 1 - p", "p < 1"),
    ],
)
def test_a_missing_hypothesis_is_suggested_and_the_suggestion_works(judge, link, hypothesis):
    verdict = judge(display(link))[-1]
    assert verdict.status is Status.UNDECIDED
    assert hypothesis in verdict.hint
    directive = verdict.hint[verdict.hint.index("%") :]
    assert judge(f"{directive}\n{display(link)}")[-1].status is Status.PASS


def test_a_repair_that_turns_a_bracket_into_zero_shows_nothing(judge):
    verdict = judge(display(r"r = (n - 1) \sin n = (n - 1)(u - v)"))[-1]
    assert verdict.status is Status.SKIPPED


def test_the_example_of_the_manual(judge):
    page = (Path(__file__).parents[2] / "docs" / "manuscripts.md").read_text(encoding="utf-8")
    verdicts = judge(page.split("```latex")[1].split("```")[0])
    assert [verdict.status for verdict in verdicts] == ["defined", "pass", "fail"]
    assert "sinh" in verdicts[2].diagnosis.repairs[0].change.text


def test_a_stated_domain_is_not_narrowed(judge):
    (verdict,) = judge(manuscript("%assume x < 1", r"\frac{d}{dx} \frac{x|x|}{2} = x + 0x"))
    assert verdict.status is Status.FAIL


def test_insisting_turns_an_equation_into_a_failure(judge):
    verdicts = judge(manuscript("%identity", "x^2 = 2x", "x^2 = 2x"))
    assert [verdict.status for verdict in verdicts] == [Status.FAIL, Status.SKIPPED]


def test_one_typo_in_the_middle_of_a_chain_is_one_failure(judge):
    verdicts = judge(display("y = (x+1)^2 - 1 = x^2 + 3x = x(x + 2) = 0"))
    assert [verdict.status for verdict in verdicts] == ["defined", "fail", "skipped", "skipped"]


def test_two_typos_in_a_chain_are_two_failures(judge):
    verdicts = judge(manuscript("q = (x + 1)^2 = x^2 + 3x + 1 = x(x + 3) - 1"))
    assert [verdict.status for verdict in verdicts[1:]] == [Status.FAIL, Status.FAIL]


def test_an_old_value_does_not_pass_a_typo(judge):
    verdict = judge(manuscript("x = 0", "(x+1)^2 = x^2 + 3x + 1"))[-1]
    assert verdict.status is Status.UNDECIDED


def test_a_pass_names_the_definitions_that_it_used(judge):
    verdict = judge(manuscript(r"s = a + b \label{sum}", "s - a = b"))[-1]
    assert verdict.statement.ascii == "s - a = b"
    assert [taken.statement.ascii for taken in verdict.taken] == ["s = a + b"]


def test_contradictory_directives_are_an_error(judge):
    (verdict,) = judge(manuscript("%assume x > 0", "%assume x < 0", "2x = x + x"))
    assert verdict.status is Status.ERROR
    assert "forget" in verdict.hint
