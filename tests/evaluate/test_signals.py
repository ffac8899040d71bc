"""Formulas from signal processing and communication theory, each beside a twin with one typo."""

import pytest

ROWS = """
Sum(cos(k*x), (k, -n, n)) == sin((n «+|-» 1/2)*x)/sin(x/2); x > 0; x < 2*pi
Integral((sin(n*x/2)/sin(x/2))**2, (x, -pi, pi)) == 2*pi*n«|**2»
Sum(exp(2*pi*I*j*k/n), (j, 0, n - 1)) == 0; k > 0; k «<|<=» n
Sum(x**Abs(k)*exp(-I*k*y), (k, -oo, oo)) == (1 - x**2)/(1 «-|+» 2*x*cos(y) + x**2); Abs(x) < 1
Integral(1/(1 + (x/a)**(2*n)), (x, 0, oo)) == a*pi/(2*n*«sin|tan»(pi/(2*n)))
Abs((z - x)/(1 - x*z)) «<=|<» 1; Abs(z) <= 1; x > -1; x < 1
Integral(log(Abs(1 - x*exp(I*t))), (t, 0, 2*pi)) == 0; Abs(x) <= «1|11/10»
Integral(erfc(sqrt(t))*exp(-t/a)/(2*a), (t, 0, oo)) == (1 - sqrt(a/(«1|2» + a)))/2
erfc(a/sqrt(2))/2 == Integral(exp(-a**2/(2*sin(t)**2)), (t, 0, «pi/2|pi»))/pi
erfc(a/sqrt(2))/2 <= exp(-a**2/2)/«2|3»
Limit(b*log(1 + a/b)/log(2), b, oo) == a«/log(2)|»
Sum(besselj(k, x)**2, (k, «-oo|0», oo)) == 1
Integral(t*exp(-(t**2 + a**2)/2)*besseli(«0|1», a*t), (t, 0, oo)) == 1
Sum(4*(-1)**k*cos((2*k + 1)*x)/(pi*(2*k + 1)), (k, 0, oo)) == 1; Abs(x) «<|<=» pi/2
-x*log(x) - (1 - x)*log(1 - x) >= «4*log(2)|28/10»*x*(1 - x); x > 0; x < 1
""".strip().splitlines()


@pytest.mark.parametrize("row", ROWS)
def test_a_true_statement_is_told_from_its_twin(tell_apart, row):
    tell_apart(row)
