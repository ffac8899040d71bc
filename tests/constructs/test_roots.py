"""Quantities that are a root or an extreme value."""

import pytest
from twins import rows, tell_apart, verdict

TWINS = """
N root(cos(x) - x, x) ~= '«0.739085|0.739086»'
P root(x*exp(x) - a, x, (0, oo))*exp(root(x*exp(x) - a, x, (0, oo))) == a«|**2»
P root(x**3 + x - a, x) «>|<» 0
N root(x*exp(x) - a, x, (0, oo)) == LambertW(a«|/2»)
P D(root(x**3 + x - y, x), y) == 1/(«3|2»*root(x**3 + x - y, x)**2 + 1)
N root(Eq(x, tanh(b*x)), x, (0, 1)) «<|>» tanh(b); b > 1; b < 9
N Limit(root(Eq(x, tanh(b*x)), x, (0, 1))**2/(b - 1), b, 1) == «3|2»
N root(Dz(tanh(y + x), y) - 1/2, x) «>|<» atanh(1/2)
N root([x**2 + y**2 - 4, x*y - 1], [x, y], [(1, oo), (0, 1)])[«0|1»] == sqrt(2 + sqrt(3))
P maximum(x*y - a*x**2, x) == y**2/(«4|2»*a)
N minimum(x + a**2/x, x, (0, oo)) == «2|1»*a
P maximum(x**3, x, (-1, a)) == a**«3|2»
N maximum(x*exp(-a*x), x, (0, oo)) == exp(-«1|2»)/a
N minimum(Abs(x - y) + x**2/2, x) == Abs(y) - «1/2|1»; Abs(y) > 1
N maximum(exp(-x**2) + 2*exp(-100*(x - 9)**2), x) «>|<» 3/2
"""


@pytest.mark.parametrize("row", rows(TWINS))
def test_each_witness_tells_a_true_statement_from_its_twin(row):
    tell_apart(row)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("root(x**2 - a, x) == sqrt(a)", "undecided", "has 2 roots"),
        ("root(x**2 + a, x) == 0", "undecided", "no root"),
        ("root(1/(x - 1), x) == 1", "undecided", "no root"),
        ("root(x*(x - 1)**2, x) == 0", "undecided", "has 2 roots"),
        ("maximum(atan(x), x) == pi/2", "undecided", "attained"),
        ("root(a**2 - 4, a, (-3, 0)) == -2", "error", "declared positive"),
    ],
)
def test_what_has_no_verdict_says_why(text, status, words):
    result = verdict(text)
    assert result.status == status
    assert words in f"{result.reason}; {result.hint}"


def test_a_numeric_pass_says_where_roots_were_sought():
    assert verdict("root(cos(x) - x, x, (0, 1)) ~= '0.739'").searched == "0 < x < 1"
