"""Arbitrary functions, and differential equations as hypotheses."""

import pytest
from twins import NAMES, rows, tell_apart, verdict

from stepcheck import Derivation, that
from stepcheck._judge.claim import judge_statement
from stepcheck._results import Settings

TWINS = """
P D(f(x)*g(x), x) == f(x).diff(x)*g(x) «+|-» f(x)*g(x).diff(x)
P D(f(g(x)), x, 2) == f(g(x)).diff(x, 2)« | + g(x).diff(x)»
P D(f(x, x**2), x) == f(x, x**2).diff(x)« | + 1»
P D(Integral(f(t), (t, 0, x**2)), x) == «2*x*|»f(x**2)
P D(q(t).diff(t)**2*q(t), q(t).diff(t)) == «2|1»*q(t).diff(t)*q(t)
P D(D(sin(q(t)), t)**2, q(t).diff(t)) == 2*cos(q(t))**«2|1»*q(t).diff(t)
P D(q(t).diff(t)**2 «+|-» a*q(t)**2, t) == 0; Eq(q(t).diff(t, 2), -a*q(t))
P q(t).diff(t, 4) == «|-»a**2*q(t); Eq(q(t).diff(t, 2), -a*q(t))
P D(f(t)**2 + g(t)**2, t) == 0; Eq(f(t).diff(t), g(t)); Eq(g(t).diff(t), «-|»f(t))
P f(t)*f(t).diff(t) == «-|»g(t)*g(t).diff(t); every(t, Eq(f(t)**2 + g(t)**2, 9))
P q(t).diff(t)*q(t).diff(t, 2) == «|2*»q(t)*q(t).diff(t); Eq(q(t).diff(t)**2, 1 + q(t)**2)
P f(x, t).diff(t, 2) == a**«2|1»*f(x, t).diff(x, 4); Eq(f(x, t).diff(t), a*f(x, t).diff(x, 2))
N q(t) == q(0)*exp(«-|»t); Eq(q(t).diff(t), -q(t))
N q(1) == «sin|cos»(1); Eq(q(t).diff(t, 2), -q(t)); Eq(q(0), 0); Eq(Subs(q(t).diff(t), t, 0), 1)
P f(x)**2 == «4|2»*g(x)**2; Eq(f(x), 2*g(x))
"""


@pytest.mark.parametrize("row", rows(TWINS))
def test_each_witness_tells_a_true_statement_from_its_twin(row):
    tell_apart(row)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("f(x, 1) == f(x, 0); Eq(f(x, t).diff(t), f(x, t).diff(x))", "undecided", "one time only"),
        ("f(2*x) > 0; f(x) > 0", "undecided", "only where they were read"),
        ("D(y, x) == 2*x; Eq(y, x**2)", "error", "make it a Function"),
        (
            "q(t) == 0; Eq(q(t).diff(t), sqrt(Abs(q(t)))); Eq(q(0), 0)",
            "undecided",
            "several solutions",
        ),
    ],
)
def test_what_has_no_verdict_says_why(text, status, words):
    result = verdict(text)
    assert result.status == status
    assert words in f"{result.reason}; {result.hint}"


def test_the_report_shows_that_an_equation_was_read_for_all_times():
    result = verdict("q(t).diff(t, 2) == q(t); Eq(q(t).diff(t), q(t))")
    assert result.given[0].text.endswith("for all t")


@pytest.mark.parametrize(
    ("where", "slope", "status"),
    [
        ("x > 0", 1, "pass"),
        ("x > 0", 2, "fail"),
        ("Eq(x, 1)", 1, "undecided"),
        ("x >= 0", 1, "undecided"),
    ],
)
def test_an_equation_is_differentiated_only_where_it_holds_all_around(where, slope, status):
    f, x = NAMES["f"], NAMES["x"]
    line = Derivation("notes").given("line", f(x), "==", x, given=eval(where, dict(NAMES)))
    (claim,) = that(f(x).diff(x), "==", slope, follows_from=line)._claims
    assert judge_statement(claim.statement, Settings()).status == status
