"""Statements that fail only at special points are refuted there, and their true twins are not."""

import pytest

EDGES = """
sign(x)**2 == 1«; Ne(x, 0)|»
cosh(x) «>=|>» 1
sign(x**2 - 3)**2 == 1«; Ne(x**2, 3)|»
atan(tan(x)) == x; x > 0; x < «pi/2|158/100»
acos(cos(x)) == x; x >= 0; x <= «pi|22/7»
sqrt(a*exp(I*y)) == sqrt(a)*exp(I*y/2); y «>|>=» -pi; y <= pi
floor(x) + floor(-x) == -1; x > 0; x «<|<=» 1
Piecewise((1, Eq(x, 1234567/1000)), (0, True)) == 0; x «<|<=» 1234567/1000
(x - sin(1))**2 «>=|>» 0
(x - y)**2 «>=|>» 0
sin(x) + cos(x) «<=|<» sqrt(2)
a**E «<=|<» exp(a)
"""
CUTS = """
conjugate(log(z)) == log(conjugate(z)); «Ne(im(z), 0)|Ne(z, 0)»
sqrt(z*w) == sqrt(z)*sqrt(w)«; re(z) > 0; re(w) > 0|»
sqrt(1/z) == 1/sqrt(z); «Or(re(z) > 0, Ne(im(z), 0))|Ne(z, 0)»
sqrt(z**2) == z; arg(z) «>|>=» -pi/2; arg(z) <= pi/2
atan(conjugate(z)) == conjugate(atan(z)); Abs(z) «<|>» 1
atan(x) + atan(1/x) == pi/2; «x > 0|Ne(x, 0)»
re(sqrt(z)) == sqrt((Abs(z) «+|-» re(z))/2)
Abs(z + w) «<=|<» Abs(z) + Abs(w); Ne(z, 0); Ne(w, 0)
"""
SCALES = """
sin(a)**2 + cos(a)**2 «|+ exp(-900)» == 1
log(1 + exp(a)) «>|==» a; a > 200
erf(x) «<|==» 1; x > 30
a*(sqrt(a**2 + 4) - a) «<|==» 2; a > 10**25
x**3 «>|<» x; x > 1; x < 1 + 10**-40
3**n > n**40; n >= «192|191»
log(n) < 10**2; n < 10**«43|44»
Abs(sin(n)) > 10**-«30|9»; n < 10**12
floor(sqrt(n**2 + 10**6)) == n; n >= «500000|499999»
Mod(n**5 - n, «30|60») == 0
totient(n**2 + n + 41) == n**2 + n + 40«; n < 40|»
"""
MINIMA = """
gamma(a) >= «8856|8857»/10000
a**a >= «6922|6923»/10000
3*exp(-10**10*(x - 41/97)**2) <= «3|2»
a**3 + b**3 + c**3 >= «3000|3001»*a*b*c/1000
(x - 2*y)**2 + (y - sqrt(7))**2 + 1 >= «1|1001/1000»
"""
CONSTRAINTS = """
x + y <= «142|141»/100; Eq(x**2 + y**2, 1)
a*b*c <= 1/«27|28»; Eq(a + b + c, 1)
x == LambertW(a«|/2»); Eq(x*exp(x), a)
x*y == «6|5»; Eq(x + y, 5); Eq(x**2 + y**2, 13)
x**2 == «2|3»; Eq(Derivative(x**3 - 6*x, x), 0)
x + y > «14|15»/10; x**2 + y**2 < 1; x*y > 499/1000; x > 0
binomial(n, k) «>=|>» 1; k >= 0; k <= n
"""


ROWS = [row for row in (EDGES + CUTS + SCALES + MINIMA + CONSTRAINTS).splitlines() if row]


@pytest.mark.parametrize("row", ROWS)
def test_a_true_statement_is_told_from_its_twin(tell_apart, row):
    tell_apart(row)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("sqrt(x**2) == x", {"x": "-1"}),
        ("(x + y)**2 == x**2 + y**2", {"x": "1", "y": "1"}),
        ("Sum(k, (k, 1, n)) == n*(n - 1)/2", {"n": "1"}),
        ("2**n > n**2", {"n": "2"}),
        ("sign(x**2 - 2)**2 == 1; x > 0", {"x": "sqrt(2)"}),
        ("log(exp(z)) == z; im(z) >= -pi; im(z) <= pi", {"z": "-I*pi"}),
    ],
)
def test_the_counterexample_is_the_simplest(see, formula, text, point):
    seen = see(text)
    assert dict(seen.counterexample.point) == point
    assert seen.refuted_at == {formula(name): formula(value) for name, value in point.items()}
