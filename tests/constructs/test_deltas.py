"""δ under an integral, and its Fourier form."""

import pytest
from twins import rows, tell_apart, verdict

TWINS = """
P line(f(x)*DiracDelta(2*x - y), x) == f(y/2)/«2|1»
P line(exp(a*x)*DiracDelta(x - y, 2), x) == «|-»a**2*exp(a*y)
P line(f(x)*DiracDelta(-a*x, 1), x) == «|-»Subs(D(f(x), x), x, 0)/a**2
P line(f(x)*DiracDelta(x**2 - a**2), x) == (f(a) + f(-a))/(«2|1»*a)
P Integral(DiracDelta(x**2 - a), (x, 0, oo)) == 1/(«2|1»*sqrt(a))
P Integral(x*DiracDelta(x - y), (x, 0, oo)) == «Max(y, 0)|y»; Ne(y, 0)
P Integral(DiracDelta(x - y)*x*y, (x, 0, 2), (y, 0, 1)) == «1/3|1/2»
N Integral(DiracDelta(sin(x))*x, (x, 1, 7)) == «3|1»*pi
P DiracDelta(a*x) == DiracDelta(x)«/a|»
P line(f(x)*D(Heaviside(x - y), x), x) == «|-»f(y)
P D(Abs(x), x, 2) == «2|1»*DiracDelta(x)
N line(DiracDelta(x - y)*DiracDelta(x - h), x) == «|2*»DiracDelta(y - h)
P x*DiracDelta(x, 1) == «-|»DiracDelta(x)
P line(exp(I*t*x), t) == «2|1»*pi*DiracDelta(x)
P line(line(exp(I*t*(x - y)), t)*f(x), x) == 2*pi*f(«y|-y»)
P line(t*exp(I*t*x), t) == «-|»2*pi*I*DiracDelta(x, 1)
P line(f(x)*D(Heaviside(x - y), y), x) == «-f(y)|0»
"""


@pytest.mark.parametrize("row", rows(TWINS))
def test_each_witness_tells_a_true_statement_from_its_twin(row):
    tell_apart(row)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("Integral(DiracDelta(x), (x, 0, 1)) == 1", "undecided", "no value"),
        ("line(DiracDelta(x**2), x) == 0", "undecided", "no value"),
        ("line(DiracDelta(x)**2, x) == 1", "undecided", "not a factor"),
        ("DiracDelta(x) >= 0", "undecided", "under no integral"),
        ("line(DiracDelta(x)*sign(x), x) == 0", "undecided", "on a jump"),
        ("line(f(x)*D(Sum(Heaviside(x - k), (k, 1, n)), x), x) == 0", "undecided", "inside a sum"),
        (
            "Limit(exp(-x**2/a)/sqrt(pi*a), a, 0) == DiracDelta(x)",
            "undecided",
            "outside an integral",
        ),
    ],
)
def test_what_has_no_verdict_says_why(text, status, words):
    result = verdict(text)
    assert result.status == status
    assert words in f"{result.reason}; {result.hint}"
