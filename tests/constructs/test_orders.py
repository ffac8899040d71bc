"""Expansions with O(·)."""

import pytest
from twins import rows, tell_apart, verdict

TWINS = """
P sin(x) == x - x**3/«6|3» + O(x**5)
P sin(x) == x + O(x**«3|4»)
P exp(a*x) == 1 + a*x + «a**2|a»*x**2/2 + O(x**3, x)
P a*log(a) == O(«sqrt(a)|a»)
P Abs(x) == x + O(x**2)«; x > 0|»
P log(x) == x - 1 + O((x - 1)**«2|3», (x, 1))
P sqrt(n**2 + n) == n + «1/2|1» + O(1/n, (n, oo))
P erfc(a) == exp(-a**2)/(a*sqrt(pi))*(1 «-|+» 1/(2*a**2) + O(a**-4, (a, oo)))
P (1 + x + O(x**2))**2 == 1 + «2|1»*x + O(x**2)
P exp(x)*(1 + O(x**«2|1»)) == 1 + x + O(x**2)
P f(x + h) == f(x) + h*f(x).diff(x) + h**2*f(x).diff(x, 2)/«2|1» + O(h**3)
N x**2*sin(1/x) == O(x**«2|3»)
N harmonic(n) == log(n) + EulerGamma + 1/(«2|3»*n) + O(n**-2, (n, oo))
N Sum(k**2, (k, 1, n)) == n**3/«3|2» + O(n**2, (n, oo))
N Inverse(Identity(n) + h*A) == Identity(n) «-|+» h*A + O(h**2)*Identity(n)
N Integral(exp(-a*cosh(x)), (x, 0, oo)) == sqrt(pi/(2*a))*exp(-a)*(1 - 1/(«8|4»*a) + O(a**-2, (a, oo)))
N sin(x) == x + «|x/10**30 + »O(x**3)
"""


@pytest.mark.parametrize("row", rows(TWINS))
def test_each_witness_tells_a_true_statement_from_its_twin(row):
    tell_apart(row)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("sin(x) < x + O(x**2)", "undecided", "only in an equation"),
        ("sin(a*x) == O(a*x)", "undecided", "O(a*x**2, x)"),
        ("1/n == O(1/n)", "error", "(n, oo)"),
        ("exp(x) == exp(O(x))", "undecided", "must be one term"),
    ],
)
def test_what_has_no_verdict_says_why(text, status, words):
    result = verdict(text)
    assert result.status == status
    assert words in f"{result.reason}; {result.hint}"


def test_a_failure_names_the_true_order():
    assert verdict("sin(x) == x + O(x**4)").counterexample.left.endswith("order x**3")
