"""Averages over named, arbitrary and independent random variables."""

import pytest
from twins import rows, tell_apart, verdict

from stepcheck import StepcheckError

TWINS = """
P E(X**2) == h**2 + a**«2|1»
P Variance(2*X + Z) == «4|2»*a**2 + 1
P Covariance(X + Z, X - Z) == a**2 «-|+» 1
P E(exp(t*X)) == exp(t*h + t**2*a**2/«2|1»)
P E(exp(X + Z)) == exp(h + (a**2 + 1)/«2|3»)
P E(cos(t*Z)) == exp(-t**2/«2|4»)
P E(Abs(Z)) == sqrt(«2|1»/pi)
P Probability(X > h + a) == erfc(1/sqrt(«2|3»))/2
P E(Z, Z > 0) == sqrt(«2|1»/pi)
P E(X*Z**2, Eq(Z, y)) == h*y**«2|1»
P Variance(Normal('Y', X, b)) == «a**2 + |»b**2
P CentralMoment(X, 4) == «3|2»*a**4
P Moment(Exponential('Y', a), 3) == «6|3»/a**3
P Variance(Uniform('Y', 0, a)) == a**2/«12|6»
P Variance(Gamma('Y', a, b)) == a*b**«2|1»
P Variance(Poisson('K', a)) == a«|**2»
P Variance(Bernoulli('K', p)) == p*(1 «-|+» p); p < 1
P E(Geometric('K', p)) == «1|(1 - p)»/p; p < 1
P E(Die('K', n)) == (n «+ 1|»)/S(2)
P Probability(Eq(Die('K', 6) + Die('L', 6), 7)) == «1/6|1/7»
P E(FiniteRV('K', {-1: 1/4, 2: 3/4})) == «5/4|3/4»
P Covariance(Normal('Y', [0, h], [[1, x], [x, 4]])[0], Normal('Y', [0, h], [[1, x], [x, 4]])[1]) == x«|/2»; x**2 < 4
N E(Beta('Y', a, b)) == «a|b»/(a + b)
N Probability(Z > Normal('Y', 1, 1)) == erfc(«1/2|1/3»)/2
N E(Z*f(Z)) == «|2*»Dz(f(x).diff(x), x)
P Dz(x**4, x) == «3|4»
P Variance(R) == E(R**2) «-|+» E(R)**2
P Variance(R + T) == Variance(R) + Variance(T)« + 2*Covariance(R, T)|»
P Variance(R) «>=|>» 0
P E((R + a)**2) == 1 + a**2«; Eq(E(R), 0)|»; Eq(E(R**2), 1)
P E(R*Z) == «0|E(R)»
N E(log(R)) «<=|>=» log(E(R)); R > 0
N Probability(R >= a) <= E(R)/a«; R >= 0|»
N Covariance(R, T)**2 «<=|>=» Variance(R)*Variance(T)
P Variance(Sum(Xs[i], (i, 1, n))/n) == a**2/n«|**2»
P E(Xs[i]*Xs[j]) == h**2« + a**2*KroneckerDelta(i, j)|»
P E(Sum(s[i]*Zs[i], (i, 1, n))**2) == Sum(s[i]**«2|1», (i, 1, n))
P E(exp(I*Sum(s[i]*Zs[i], (i, 1, n)))) == exp(-Sum(s[i]**2, (i, 1, n))/«2|1»)
P E(Product(Xs[i], (i, 1, n))) == h**«n|(n + 1)»
P E(Sum((Rs[i] - Sum(Rs[j], (j, 1, n))/n)**2, (i, 1, n))) == «(n - 1)|n»*Variance(R)
P E(Sum(Zs[1, i]*Zs[«2|1», i], (i, 1, n))**2) == n
P Variance(Sum(iid(Rademacher('K'))[i], (i, 1, n))) == n«|**2»
N E(ContinuousRV(x, Piecewise((x, x < 1), (2 - x, True)), Interval(0, 2))) == «1|8/3»
"""


@pytest.mark.parametrize("row", rows(TWINS))
def test_each_witness_tells_a_true_statement_from_its_twin(row):
    tell_apart(row)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("X == h", "error", "outside an average"),
        ("E(X) == h; X > 0", "error", "Expectation(X, X > 0)"),
        ("E(Normal('Y', 0, y)) == 0", "undecided", "y > 0"),
        ("E(Bernoulli('K', p)) == p", "undecided", "1 - p >= 0"),
        ("E(X, Eq(X + Z, 1)) == 0", "undecided", "probability zero"),
        ("E(X*Normal('X', 0, 1)) == 0", "error", "both named X"),
        ("E(Weibull('Y', 1, b)) == gamma(1 + 1/b)", "pass", ""),  # its peak lies beyond 2^(1/b)
        ("Dz(cosh(21*x), x) == exp(21**2/S(2))", "pass", ""),  # two peaks, far apart
        ("E(Normal('J', 0, 1)*Cauchy('K', 0, 1)) == 0", "undecided", "no value"),
        ("E(Normal('J', 0, 1)/Uniform('K', 0, 1)) == 0", "undecided", "cannot be evaluated"),
        ("E(Rademacher('J')*exp(Z**2)) == 0", "undecided", "no value"),
        ("E(R) == 1; every(k, Eq(IndexedBase('R', real=True)[k], 1))", "error", "both named R"),
        ("E(Z*Zs[1]**2, Eq(Z, 3)) == 3", "pass", ""),
        ("E(Cauchy('Y', 0, 1)) == 0", "fail", ""),
        ("E(ContinuousRV(x, x, Interval(0, 1))) == 1/3", "undecided", "no value"),
        ("E(FiniteRV('K', {0: p, 1: p})) == p", "undecided", "Eq(2*p, 1)"),
        ("E(Sum(Normal('Y', i, 1), (i, 1, n))**2) == 1", "undecided", "law of Y depends on it"),
        ("Variance(I*Z) == -1", "undecided", "conventions differ"),
    ],
)
def test_what_has_no_verdict_says_why(text, status, words):
    result = verdict(text)
    assert result.status == status
    assert words in f"{result.reason}; {result.hint}"


def test_a_variable_with_a_random_parameter_has_no_copies():
    with pytest.raises(StepcheckError, match="random parameter"):
        verdict("E(iid(Normal('Y', Z, 1))[1]) == 0")
