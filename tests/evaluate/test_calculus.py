"""Integrals, series, products, limits and derivatives, each beside a nearly true twin."""

import pytest

from stepcheck._evaluate.observe.observation import Finding

INTEGRALS = """
Integral(Abs(cos(x)), (x, -1, 0)) == «|-»sin(1)
Integral(Max(x, x**2), (x, -2, 2)) == «11/2|16/3»
Integral(sign(sin(x**2)), (x, 0, 2)) == 2*sqrt(pi) «- 2|»
Integral(floor(x), (x, 0, n)) == n*(n «-|+» 1)/2
Integral(log(exp(I*x)), (x, 0, 2*pi)) == «0|2*I*pi**2»
Integral(exp(-(x - 1000)**2) + exp(-x**2), (x, -oo, oo)) == «2*|»sqrt(pi)
Integral(1 + 10**6*exp(-10**12*(x - 1/3)**2), (x, 0, 1)) == 1 «+ sqrt(pi)|»
Integral(1/((x - 100)**2 + 10**-8), (x, -oo, oo)) == pi*10**«4|3»
Integral(x**700*exp(-x), (x, 0, oo)) == factorial(«700|701»)
Integral(1/sqrt(Abs(x - 1/3)), (x, 0, 1)) == 2*sqrt(2/3) «+|-» 2*sqrt(1/3)
Integral(log(x)*log(1 - x), (x, 0, 1)) == 2 - pi**2/6 «|+ 10**-40»
Integral(x**(a - 1)*(1 - x)**(b - 1), (x, 0, 1)) == beta(a, b«| + 1»)
Integral((exp(-a*x) - exp(-b*x))/x, (x, 0, oo)) == log(«b/a|a/b»)
Integral(cos(n*x)*cos(m*x), (x, 0, pi)) == 0«; Ne(n, m)|»
Integral(sin(x)/x, (x, 0, oo)) == pi/2 «|+ 10**-12»
Integral(sin(x**2), (x, 0, oo)) == sqrt(2*pi)/«4|2»
Integral(sin(1/x), (x, 0, 1)) == sin(1) «-|+» Ci(1)
Integral(Abs(sin(x))*exp(-x), (x, 0, oo)) == «coth(pi/2)|1»/2
Integral(exp(-t**2), (t, 0, z)) == sqrt(pi)*«erf|erfi»(z)/2
Integral(exp(-t**2), (t, z, oo)) == sqrt(pi)*«erfc|erf»(z)/2
Integral(x*y*t, (x, 0, y), (y, 0, t), (t, 0, 1)) == 1/«48|8»
Integral(exp(-x**2/2)*(1 - erf(9*x)), (x, -oo, oo)) == sqrt(2*pi)«|/2»
Integral(exp(-x**2)*Limit(tanh(a*(1/3 - x)), a, oo), (x, -oo, oo)) == sqrt(pi)*erf(«1/3|1/4»)
Integral(1/x, (x, 1, oo)) == «oo|0»
Integral(1/x**2, (x, -1, 1)) == «oo|-2»
Integral(1/(x*log(x)**«2|1»), (x, 2, oo)) < 100
Integral(sin(x)**2, (x, 0, oo)) == «oo|0»
Integral(exp(-y*x)*cos(x), (x, 0, oo)) == y/(1 + y**2); y «>|>=» 0
"""
SERIES = """
Sum((-1)**n*log(n)/n, (n, 1, oo)) == EulerGamma*log(2) «-|+» log(2)**2/2
Sum(sin(n*x)/n, (n, 1, oo)) == (pi - x)/2; x «>|>=» 0; x < 2*pi
Sum(n**-a, (n, 1, oo)) == zeta(a); a > «1|1/2»; Ne(a, 1)
Sum(x**n/n, (n, 1, oo)) == -log(1 - x); x «>= -1|> -2»; x < 1
Sum(1/(n**2 + 10**8), (n, 1, oo)) == (pi*10**4*coth(pi*10**4) «- 1|»)/(2*10**8)
Sum(binomial(2*n, n)/4**n/(2*n + 1), (n, 0, oo)) == pi/2 «|- 10**-45»
Sum(2**-n + exp(-(n - 500)**2), (n, 1, oo)) «>|==» 1
Sum(floor(n/100)/2**n, (n, 1, oo)) «>|==» 0
Sum(exp(-k**2), (k, -oo, oo)) «>|==» sqrt(pi)
Sum(binomial(n, k), (k, 0, oo)) == 2**n«| - 1»
Sum(1/k**2, (k, 1, 10**7)) < pi**2/6 - 10**-«8|7»
Sum(n, (n, 1, oo)) == «oo|-1/12»
Sum(2 + (-1)**n, (n, 1, oo)) == «oo|-3/2»
Product((n**3 - 1)/(n**3 + 1), (n, 2, oo)) == «2/3|3/4»
Product(1 - 1/n, (n, 2, oo)) == «0|1/2»
Product(cos(x/2**n), (n, «1|0», oo)) == sinc(x)
"""
LIMITS = """
Limit(2**(1/x), x, 0, '-') == «0|oo»
Limit(2**(1/x), x, 0, '+') == «oo|0»
Limit(Abs(x)/x, x, 0, '«+|+-»') == 1
Limit(sin(pi*«n|x»), «n|x», oo) == 0
Limit(«x*|»sin(1/x), x, 0) == 0
Limit((-1)**n«/n|», n, oo) == 0
Limit(x**n, n, oo) == x**2*floor(x**2); x «>|>=» -1; x <= 1
Limit(log(x)**1000/x, x, oo) == «0|oo»
Limit(log(log(x)), x, oo) «>|<» 100
Limit(x**y, x, oo) == 0; y «<|<=» 0
Limit((sin(tan(x)) - tan(sin(x)))/x**7, x, 0) == «-1/30|0»
Limit(floor(x), x, 2, '-') == «1|2»
Limit(sqrt(-1 + I*x), x, 0, '-') == «-|»I
Limit(exp(-t**2*a**2)/(t*erfc(t*a)), t, oo) == «a*|»sqrt(pi)
Limit(Sum(1/(n + k), (k, 1, n)), n, oo) == «log(2)|0»
Limit(Integral(x**t, (x, 0, 1))**(1/t), t, 0) == «1/E|1»
"""
DERIVATIVES = """
Derivative(x**3, x) «>=|>» 0
Derivative(x**n, (x, n)) == factorial(n«| - 1»)
Derivative(x**2*y**3, x, y) == «6|5»*x*y**2
Derivative(Abs(x)**3, x) == 3*x*«Abs(x)|x»
Derivative(erf(z), (z, n)) == 2/sqrt(pi)*(-1)**(n«+1|»)*hermite(n - 1, z)*exp(-z**2)
Derivative(Integral(exp(-x*t**2), (t, 0, 1)), x) == «-|»Integral(t**2*exp(-x*t**2), (t, 0, 1))
Subs(Derivative(zeta(s), s), s, 0) == -log(«2*|»pi)/2
Derivative(f(x)**2, x) == «2*|»f(x)*Derivative(f(x), x)
Derivative(Sum(u[k]**2, (k, 1, n)), u[1]) == 2*u[«1|n»]
"""
ROWS = [row for row in (INTEGRALS + SERIES + LIMITS + DERIVATIVES).splitlines() if row]


@pytest.mark.parametrize("row", ROWS)
def test_a_true_statement_is_told_from_its_twin(tell_apart, row):
    tell_apart(row)


@pytest.mark.parametrize(
    "text",
    [
        "Integral(cos(x), (x, 0, oo)) == 0",
        "Integral(1/x, (x, -1, 1)) == 0",
        "Integral(x/(1 + x**2), (x, -oo, oo)) == 0",
        "Integral(tan(x), (x, 0, pi)) == 0",
        "Sum((-1)**n, (n, 0, oo)) == 1/2",
        "Sum((-1)**n*n, (n, 1, oo)) == -1/4",
        "Limit(1/x, x, 0, '+-') == oo",
    ],
)
def test_a_value_that_only_regularisation_gives_is_refuted(see, text):
    seen = see(text)
    assert seen.finding is Finding.REFUTED
    assert seen.counterexample.left == "diverges"


def test_a_piece_that_starts_in_noise_does_not_lose_its_mass(see):
    # Beyond x = 1/5 the limit is a ball around zero, and the formula does not show the kink.
    text = "Integral(Limit((1/5 - x)**2*exp(-exp(a*x - a/5)), a, oo), (x, 0, 30)) == 1/375"
    assert see(text).finding is not Finding.REFUTED


def test_a_limit_of_zero_claims_no_more_digits_than_can_be_computed(see):
    assert 12 < see("Limit(exp(-n), n, oo) == 0").digits < 10_000


def test_a_sequence_that_oscillates_in_disguise_has_no_limit(see):
    assert see("Limit(binomial(-1, n), n, oo) == 1").finding is not Finding.AGREES


@pytest.mark.parametrize(
    "text",
    [
        "Sum((-1)**n/log(log(n)), (n, 3, oo)) < 0",
        "Sum(1 + 2*(-1)**n, (n, 1, oo)) == oo",
        "Sum(mobius(n)/n**2, (n, 1, oo)) == 6/pi**2",
        "Limit(1/log(1 - x), x, 1, '-') == 0",
        "Limit(sin(x)/log(log(x)), x, oo) == 0",
        "Integral(hankel1(0, x), (x, 0, oo)) == 1",
        "Integral(hyper([], [1], -x**2/4), (x, 0, oo)) == 1",
        "Sum(binomial(-1, n)/n, (n, 1, oo)) == -log(2)",
        "Integral(DiracDelta(x - 1/3), (x, 0, 1)) == 1",
        "Integral(1/(1 - x + 10**-40), (x, 0, 1)) == log(1 + 10**40)",
    ],
)
def test_a_true_statement_at_the_edge_of_its_reach_is_not_refuted(see, text):
    assert see(text).finding is not Finding.REFUTED


def test_a_long_sum_between_complex_ends_is_added_term_by_term(see):
    assert see("Sum(z, (z, I, I + 40001)) == 40002*I + 40001*20001").finding is Finding.AGREES
