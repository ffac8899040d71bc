"""Limits and series whose fate is decided where an ordinary sample does not look."""

import pytest

from stepcheck._evaluate.observe.observation import Finding

NESTED = """
Limit(n**2*Sum(1/k**3, (k, n, oo)), n, oo) == «1/2|oo»
Limit(Product(1 - 1/k**2, (k, n + 1, oo)), n, oo) == «1|0»
Limit((1 - x)*Sum(x**k, (k, 0, oo)), x, 1, '-') == «1|0»
Limit(Sum(k**-x, (k, 1, oo)) - 1/(x - 1), x, 1) == «EulerGamma|oo»
Limit(Limit(sin(x*exp(y))/(x*exp(y)), x, 0), y, oo) == «1|0»
Limit(Limit(atan(x - exp(y)), x, oo), y, oo) == «|-»pi/2
Limit(Limit(x**n, n, oo), x, 1, '-') == «0|1»
"""
LATE = """
Limit(Sum(Max(k, 10**6), (k, 1, n))/n**2, n, oo) == «1/2|0»
Limit(Integral(Min(t, 10**30), (t, 0, x))/x**2, x, oo) == «0|1/2»
Limit(sin(x/10**200)*10**200/x, x, oo) == «0|1»
Limit((x - 1)/(x - 1 + 10**-200), x, 1) == «0|1»
Sum(Abs(k - 10**6), (k, 1, 3*10**6)) == 2500000500000 «|+ 1»
Sum((-1)**k/k, (k, 10**60, oo)) «<|>» 1/10**60
Sum(k**(-1 - 10**-30), (k, 1, oo)) «<|>» 10**31
Sum(cos(k)*exp(-k/10**70), (k, 0, oo)) «<|>» 1
Sum(2**-k + 1/(k + 10**60), (k, 1, oo)) «>|<» 5
Product(1 - (401/2)**2/k**2, (k, 1, oo)) == «2|1»/(401*pi)
Product(1 - 10**6/k**2, (k, 1, oo)) == «0|-I/(2000*pi)»
"""
STEPS = """
Sum(KroneckerDelta(Mod(k, 30), 7)/2**(k/30), (k, 1, oo)) == «2**(23/30)|0»
Sum((floor(k/12) - floor((k - 1)/12))/k**2, (k, 1, oo)) == pi**2/«864|860»
Sum((-1)**floor(k/2)/(2*k + 1), (k, 0, oo)) == pi*sqrt(«2|3»)/4
Sum((Mod(k, 3) «- 1|»)/k, (k, 1, oo)) < 50
Sum(KroneckerDelta(Mod(k, 70), 0)/k, (k, 1, oo)) «>|<» 50
Sum(floor(1000/k)/k**2, (k, 1, oo)) == Sum(floor(1000/k)/k**2, (k, 1, «1000|999»))
Sum(floor(k*sqrt(2))/2**k, (k, 1, oo)) «<|>» 3
Product(1 + KroneckerDelta(Mod(k, 40), 0)/k**2, (k, 1, oo)) == «sinh(pi/40)*40/pi|1»
"""
SPIKES = """
Limit(exp(-x**2*(«2|1» + cos(x))), x, oo) == 0
Limit(1/(1 + x**2*(sin(x) - «3|1/3»)**2), x, oo) == 0
Limit(x*«sin|tan»(1/x), x, 0) == 0
Limit(exp(-x)/(«2 + |»sin(x)), x, oo) == 0
Limit((frac(x)«/2|»)**x, x, oo) == 0
Limit(sign(sin(x))«/x|», x, oo) == 0
Limit(KroneckerDelta(Mod(n, 100), 37)«/n|», n, oo) == 0
Limit(1/(1 + n*(«1 + |»sqrt(n) - floor(sqrt(n)))), n, oo) == 0
Limit(«sin|tan»(n)/n, n, oo) == 0
"""
PARAMETERS = """
Integral(Abs(x - a - b), (x, 20, 21)) == Abs(41/2 - a - b)«; a + b < 20|»
Limit((a*b*x - 37*x + 1)/(a*b*x - 37*x + 2), x, oo) == 1«; Ne(a*b, 37)|»
Limit(x/(x + (a + b - 37)**2), x, 0) == 0«; Ne(a + b, 37)|»
Limit(cos(a)**n, n, oo) == 0; a > 4; a < «6|7»
Sum((27*a**2*(1 - a)/4)**k*(1 - 27*a**2*(1 - a)/4), (k, 0, oo)) == 1; a < «1/2|1»
"""
BEYOND_REACH = [
    ("Sum(floor(k/5000) - floor((k - 1)/5000), (k, 1, oo))", "> 50", "< 50"),
    ("Sum(KroneckerDelta(Mod(k, 5000), 4000), (k, 1, oo))", "> 50", "< 50"),
    ("Sum(floor(cos(pi*k/100)**2), (k, 1, oo))", "> 1", "< 1"),
    ("Sum((floor(k**(1/2) + 1/2) - floor(k**(1/2)))/k, (k, 1, oo))", "> 50", "< 50"),
    ("Sum(Sum(exp(2*pi*I*j*k/40), (j, 0, 39))/k**2, (k, 1, oo))", "== pi**2/240", "== 1/40"),
    ("Sum(Heaviside(log(k) - 50)/k, (k, 1, oo))", "> 1", "< 1"),
    ("Sum((-1)**k*k**(-10**-50), (k, 1, oo))", "< 0", "> 0"),
    ("Limit(Sum(floor(k/5000), (k, 1, n))/n**2, n, oo)", "== 1/10000", "== 0"),
    ("Limit(Sum(KroneckerDelta(Mod(k, 500), 0), (k, 1, n))/n, n, oo)", "== 1/500", "== 0"),
    ("Limit(Integral(Heaviside(log(t) - 50), (t, 1, x))/x, x, oo)", "== 1", "== 0"),
    ("Limit(sin(2*x)/sin(x)/x, x, oo)", "== 0", "== 1"),
    ("Integral(exp(-x)*tan(x/300)**2, (x, 0, oo))", "> 1", "< 1"),
]


@pytest.mark.parametrize(
    "row", [row for row in (NESTED + LATE + STEPS + SPIKES + PARAMETERS).splitlines() if row]
)
def test_a_true_statement_is_told_from_its_twin(tell_apart, row):
    tell_apart(row)


@pytest.mark.parametrize(("left", "true", "false"), BEYOND_REACH)
def test_what_cannot_be_seen_gets_no_wrong_finding(see, left, true, false):
    assert see(f"{left} {true}").finding is not Finding.REFUTED
    assert see(f"{left} {false}").finding is not Finding.AGREES


@pytest.mark.parametrize(
    "text",
    [
        "Abs(Sum(cos(2*log(k))/k, (k, 1, oo))) < 100",
        "Limit(Integral(sin(2*pi*t), (t, 0, x)), x, oo) == 0",
        "Limit(sign(sin(x) + 1), x, oo) == 1",
        "Limit(floor(sin(x)**2), x, oo) == 0",
        "Integral(exp(-x**2)*gamma(5 - x), (x, 0, oo)) < 0",
    ],
)
def test_what_has_no_value_does_not_agree(see, text):
    assert see(text).finding is not Finding.AGREES


def test_terms_that_peak_beyond_every_look_are_not_taken_to_diverge(see):
    series = "Sum(exp(103*k)/factorial(k), (k, 0, oo))"
    assert see(f"{series} == exp(exp(103))").finding is not Finding.REFUTED
    assert see(f"{series} == oo").finding is not Finding.AGREES


def test_a_coefficient_that_vanishes_only_at_scattered_integers_is_found(see):
    assert (
        see("Limit(1/(1 + x*(m*n + 221)**2), x, oo) == 0; m > 1; n > 1").finding is Finding.AGREES
    )
    assert (
        see("Limit(1/(1 + x*(m*n - 221)**2), x, oo) == 0; m > 1; n > 1").finding is Finding.REFUTED
    )


def test_a_swing_that_dies_very_slowly_is_not_taken_to_stay(see):
    assert see("Limit(x**(1/10**5)*sin(1/x), x, 0) == 0").finding is not Finding.REFUTED
    assert see("Limit(cos(x)*sin(1/x), x, 0) == 0").finding is Finding.REFUTED


def test_an_extremely_small_angle_does_not_end_the_process(tell_apart):
    tell_apart("atan(x**(-10**30)) + atan(x**(10**30)) == pi/«2|3»; x > 1")
