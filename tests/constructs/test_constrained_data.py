"""Data that meet an equation, and hypotheses on every entry."""

import pytest
from twins import rows, tell_apart, verdict

TWINS = """
P Sum(w[i]*(s[i] + y), (i, 1, n)) == Sum(w[i]*s[i], (i, 1, n)) + y; Eq(Sum(w[i], (i, 1, n)), «1|2»)
P Sum((s[i] - y)**2, (i, 1, n)) == Sum(s[i]**2, (i, 1, n)) «+|-» n*y**2; Eq(Sum(s[i], (i, 1, n)), 0)
P Sum((s[i] + 1)**2, (i, 1, n)) == «2|3»*n; Eq(Sum(s[i], (i, 1, n)), 0); Eq(Sum(s[i]**2, (i, 1, n)), n)
P Sum(s[i]**3, (i, 1, n)) == Sum(s[i]«|**2», (i, 1, n)); Eq(s[i]**2, 1)
P Sum(s[i]**2, (i, 1, n)) == «n|Sum(s[i], (i, 1, n))»; Eq(s[i], 1) | Eq(s[i], -1)
P Sum(s[i]**2 - s[i], (i, 1, n)) == 0; Eq(s[i]*(s[i] «-|+» 1), 0)
P Sum(s[i, j]**2, (i, 1, n), (j, 1, m)) == n*«m|n»; Eq(s[i, j]**2, 1)
N Sum(r[i, j]*s[i]*s[j], (i, 1, n), (j, 1, n)) == 0; Eq(r[i, j], «-|»r[j, i])
N Sum(w[i]*r[i, j], (i, 1, n), (j, 1, n)) == Sum(w[i], (i, 1, n)); Eq(Sum(r[«i, j|j, i»], (j, 1, n)), 1)
N w[1, 1] <= «1|1/9»; every(i, Eq(Sum(w[i, j], (j, 1, n)), 1))
P Sum(s[i], (i, 1, n)) «>|<» 0; s[i] > 0
P Sum(s[i], (i, 1, «n|n + 1»)) > 0; s[i] > 0; i >= 1; i <= n
N Sum(w[i]**2, (i, 1, n)) «>=|<=» 1/n; Eq(Sum(w[i], (i, 1, n)), 1)
N Sum(s[i]*r[i], (i, 1, n)) <= «1|1/2»; Eq(Sum(s[i]**2, (i, 1, n)), 1); Eq(Sum(r[i]**2, (i, 1, n)), 1)
P D(Sum(s[i]**2, (i, 1, n)), s[j]) == «2*s[j]|0»; j >= 1; j <= n; Eq(s[i]**2, 1)
N D(Sum(w[i]*log(w[i]), (i, 1, n)), w[j]) == log(w[j])« + 1|»; j >= 1; j <= n
P s[n] == 2**n*(s[0] + 1) - «1|2»; every(k, Eq(s[k + 1], 2*s[k] + 1))
P Sum(s[i], (i, 1, n)) «<=|<» n*s[2]; every(i, s[i] <= s[2])
"""


@pytest.mark.parametrize("row", rows(TWINS))
def test_each_witness_tells_a_true_statement_from_its_twin(row):
    tell_apart(row)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("x == 1; zeta(3, a) < -1", "undecided", "no value of a was found"),
        ("x == 1; Eq(besselj(0, x), 2)", "undecided", "Eq(besselj(0, x), 2)"),
        ("x == y; besselj(0, x*y) > 2", "undecided", "fails wherever it was tried"),
        ("x == 1; Integral(x*y, y) > 0", "undecided", "indefinite integral"),
    ],
)
def test_what_has_no_verdict_says_why(text, status, words):
    result = verdict(text)
    assert result.status == status
    assert words in f"{result.reason}; {result.hint}"
