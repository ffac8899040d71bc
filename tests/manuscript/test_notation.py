"""What each piece of notation is read as, and what is refused."""

import pytest
from sympy import (
    Abs,
    Derivative,
    E,
    I,
    IndexedBase,
    Integral,
    Limit,
    Max,
    Piecewise,
    Product,
    Rational,
    Sum,
    Symbol,
    asin,
    binomial,
    cos,
    cosh,
    erf,
    exp,
    factorial,
    factorial2,
    floor,
    gamma,
    log,
    oo,
    pi,
    sech,
    sign,
    sin,
    sqrt,
    symbols,
)

from stepcheck._manuscript.parse.written import at, evaluated, real, replaced

a, b, c, h, i, j, k, m, n, p, q, r, t, x, y, T = symbols(
    "a b c h i j k m n p q r t x y T", real=True
)
theta, omega = symbols("theta omega", real=True)
X, Y = IndexedBase("x", real=True), IndexedBase("y", real=True)

READ = [
    (r"n(n+1)", n * (n + 1)),
    (r"\theta\left(1-\theta\right)", theta * (1 - theta)),
    (r"x^2(1+x)", x**2 * (1 + x)),
    (r"\frac12 x", x / 2),
    (r"\tfrac{a}{b}c", a * c / b),
    (r"{a \over b} + {n \choose k}", a / b + binomial(n, k)),
    (r"a/bc", a / (b * c)),
    (r"a/b \cdot c", a * c / b),
    (r"a/b/c", a / b / c),
    (r"n!/k!(n-k)!", factorial(n) / (factorial(k) * factorial(n - k))),
    (r"a \times -b", -a * b),
    (r"-x^2", -(x**2)),
    (r"2^{-n}x^\frac12", sqrt(x) / 2**n),
    (r"x^2y", x**2 * y),
    (r"sin(x) cos x", sin(x) * cos(x)),
    (r"\sin({x + y})", sin(x + y)),
    (r"\raisebox{1pt}{$x$} \marginnote{by parts}", x),
    (r"(2n-1)!! + n!^2", factorial2(2 * n - 1) + factorial(n) ** 2),
    (r"\sqrt2 x", sqrt(2) * x),
    (r"\sqrt[4]{x}", x ** Rational(1, 4)),
    (r"\sqrt[3]{x}", sign(x) * Abs(x) ** Rational(1, 3)),
    (r"0.25 x + 1\,000 + 5\%", x / 4 + 1000 + Rational(1, 20)),
    (r"|x| + 2|y-|a||", Abs(x) + 2 * Abs(y - Abs(a))),
    (r"|a||b|", Abs(a) * Abs(b)),
    (r"\bigl\lvert x \bigr\rvert \lfloor y \rfloor", Abs(x) * floor(y)),
    (r"\left\{ a + b \right\}^2", (a + b) ** 2),
    (r"\hat\theta - \hat{\theta} + \widehat\theta", real("thetahat")),
    (r"\hat{\theta_1} - \hat\theta_1 + {\bar x}^2", real("xbar") ** 2),
    (r"x' - x^\prime + x''", real("xprimeprime")),
    (r"x_1' - x'_1 + x^*", real("x^*")),
    (r"\gamma \beta \lambda", real("gamma") * real("beta") * real("lambda")),
    (r"\epsilon - \varepsilon", real("epsilon") - real("varepsilon")),
    (r"k_B + k_{\rm B} + k_\text{B} + k_{\mathrm B}", 4 * real("k_B")),
    (r"\sigma_0^2 + \sigma^2_0", 2 * real("sigma_0") ** 2),
    (r"\mathcal{Z} - Z", real("Zcal") - real("Z")),
    (r"\Delta x^2", real("Δx") ** 2),
    (r"N + S + E + I + Q", sum(map(real, "NSEIQ"))),
    (r"e^{i\pi x} + \mathrm{e}", exp(I * pi * x) + E),
    (r"α² − 2·β", real("alpha") ** 2 - 2 * real("beta")),
    (r"\log x", log(x)),
    (r"\log_2 x + \log_{10}(y)", log(x) / log(2) + log(y) / log(10)),
    (r"\sin 2x \cos \omega t", sin(2 * x) * cos(omega * t)),
    (r"\sin x\, y", sin(x) * y),
    (r"\sin x e^{-x}", sin(x) * exp(-x)),
    (r"\sin 2(x+y)", sin(2 * (x + y))),
    (r"\sin(x) y", sin(x) * y),
    (r"\sin^2 x + \cos(x)^2", sin(x) ** 2 + cos(x) ** 2),
    (r"\sin^{-1} x", asin(x)),
    (r"\sin x / \cos x", sin(x) / cos(x)),
    (r"\log\cosh x", log(cosh(x))),
    (r"\log n! + \log x^2", log(factorial(n)) + log(x**2)),
    (r"\log(1-p)^n + \ln(n-1)!", log((1 - p) ** n) + log(factorial(n - 1))),
    (r"\log 2 \cdot x", log(2) * x),
    (r"\exp\{-x\} \exp{a+b}", exp(-x) * exp(a + b)),
    (r"\operatorname{sech} x + \mathrm{erf}(x)", sech(x) + erf(x)),
    (r"\max\{a, b\}", Max(a, b)),
    (r"\Gamma(n+1)", gamma(n + 1)),
    (r"\Gamma (1 + \Gamma)", real("Gamma") * (1 + real("Gamma"))),
    (r"\sum_{k=1}^n k^2 + 1", Sum(k**2, (k, 1, n)) + 1),
    (r"\sum^n_{k=1} x_k + y_k", Sum(X[k] + Y[k], (k, 1, n))),
    (r"\sum_{i=1}^n x_i + x_{n+1}", Sum(X[i], (i, 1, n)) + X[n + 1]),
    (r"\sum_{i=1}^n x_i \sum_{j=1}^m y_j", Sum(X[i], (i, 1, n)) * Sum(Y[j], (j, 1, m))),
    (r"\prod_{i=1}^n x_i \prod_{i=1}^n y_i", Product(X[i], (i, 1, n)) * Product(Y[i], (i, 1, n))),
    (r"\sum_{i,j=1}^n x_{ij}", Sum(X[i, j], (j, 1, n), (i, 1, n))),
    (r"\sum_{k \ge 0} x^k", Sum(x**k, (k, 0, oo))),
    (r"\sum_{0 < k \le n} k", Sum(k, (k, 1, n))),
    (r"\sum_0^\infty r q^r", Sum(r * q**r, (r, 0, oo))),
    (r"\sum_{s = \pm 1} e^{hs}", exp(h) + exp(-h)),
    (r"\sum_{x \in \{0, 1, 2\}} p^x", 1 + p + p**2),
    (r"\int_0^1 dx\, x^2 + 1", Integral(x**2, (x, 0, 1)) + 1),
    (r"\int_0^1 x + 1 \, dx", Integral(x + 1, (x, 0, 1))),
    (r"\int_0^1 2x\,\mathrm{d}x", Integral(2 * x, (x, 0, 1))),
    (
        r"\int_1^a \frac{dx}{x} + \int_1^b dx/x",
        Integral(1 / x, (x, 1, a)) + Integral(1 / x, (x, 1, b)),
    ),
    (r"\int_0^1 \frac{x\,dx}{1+x}", Integral(x / (1 + x), (x, 0, 1))),
    (r"\int_0^\pi \sin x dx", Integral(sin(x), (x, 0, pi))),
    (r"\int_0^1 dx \int_0^x dy\, xy", Integral(x * y, (y, 0, x), (x, 0, 1))),
    (r"\int_0^a \int_0^b x \,dy\,dx", Integral(x, (y, 0, b), (x, 0, a))),
    (r"\int_0^1 x\,dx \int_0^2 y\,dy", Integral(x, (x, 0, 1)) * Integral(y, (y, 0, 2))),
    (r"\int_{\mathbb{R}} e^{-x^2} dx", Integral(exp(-(x**2)), (x, -oo, oo))),
    (r"\frac{d}{dx} x e^x + 1", Derivative(x * exp(x), x) + 1),
    (r"\frac{d^2 \sin x}{dx^2}", Derivative(sin(x), (x, 2))),
    (r"\frac{\partial^2}{\partial x \partial y} xy", Derivative(x * y, x, y)),
    (r"\partial_x x^2\, \partial_y y^3", Derivative(x**2, x) * Derivative(y**3, y)),
    (r"\lim_{x \to 0} \frac{\sin x}{x}", Limit(sin(x) / x, x, 0, "+-")),
    (r"\lim_{x \to 1^-} x", Limit(x, x, 1, "-")),
    (r"\lim_{x \downarrow 0} x \log x", Limit(x * log(x), x, 0, "+")),
    (r"\left[ x^2 \right]_a^b", at(x**2, x, b) - at(x**2, x, a)),
    (r"\left. a t^2 \right|_{t=0}^{t=1}", at(a * t**2, t, 1) - at(a * t**2, t, 0)),
    (r"-e^{-x} \Big|_0^\infty", -(Limit(exp(-x), x, oo) - at(exp(-x), x, 0))),
    (
        r"\begin{cases} x & x > 0, \\ 0 & \text{otherwise} \end{cases}",
        Piecewise((x, x > 0), (0, True)),
    ),
    (r"\underbrace{a + b}_{= c} + \boxed{x}", a + b + x),
    (r"\dv[2]{x} \qty(x^3)", Derivative(x**3, (x, 2))),
    (r"\pdv{x y}{x}{y} + \abs{a}", Derivative(x * y, x, y) + Abs(a)),
    (r"\int_0^1 \dd{x} \sin[2](x)", Integral(sin(x) ** 2, (x, 0, 1))),
    (r"\cos(\text{-}x)", cos(x)),
    (r"\cos(n + 1)x", cos((n + 1) * x)),
    (r"2x \text{ erf}(x)", 2 * x * erf(x)),
    (r"1 + 2 + \cdots + n", Sum(k, (k, 1, n))),
    (r"\eval{x^2}_0^1", at(x**2, x, 1) - at(x**2, x, 0)),
]

REFUSED = [
    (r"x_1 + x_3 + \dots + x_n", "not evident"),
    (r"(e^{2x})^{(n)}", "a power or a derivative"),
    (r"2x \text{ (first part) } + 3x", "words"),
    (r"\frac{df}{dt} - \frac{\partial f}{\partial t}", "total and a partial"),
    (r"a + \cdots + \frac{\partial f}{\partial a}", "not evident"),
    (r"\exp(x > 0)", "condition or words"),
    (r"\cos(x \text{ rad})", "condition or words"),
    (r"1 + 5 + \cdots + n", "not evident"),
    (r"\int_0^1 x \, d\nu(x)", "measure"),
    (r"\foo x", r"\foo"),
    (r"x^23", "first digit"),
    (r"x^2^3", "double"),
    (r"2\frac{1}{2}", "mixed number"),
    (r"1,5", ","),
    (r"1{,}000", ","),
    (r"a/b(c+1)", "slash"),
    (r"1/2 \sin x", "slash"),
    (r"\sin x/2", "slash"),
    (r"\log(1+x)^2", "square"),
    (r"\log^{-1} x", "inverse"),
    (r"|a|b|c|", "two ways"),
    (r"{a+b}^2", "braces"),
    (r"2{a+b}", "braces"),
    (r"\overline{x+y}", "single letter"),
    (r"\partial_x x^2 \partial_x x^3", "product of derivatives"),
    (r"\frac{\partial x^2}{\partial x^2}", "orders"),
    (r"\sum_0^\infty a^b", "not named"),
    (r"2\sum_{i=1}^n x_i + y_i", "how far"),
    (r"\int_0^1 x", "differential"),
    (r"\int_0^1 \int_0^2 dx\,dy\, x", "which limits"),
    (r"\int_0^1 d^3x\, x", "volume"),
    (r"\log \int_0^1 x\,dx\, y", "how far"),
    (r"x + x^2 \big|_0^1", "covers"),
    (r"[x y]_0^1", "which variable"),
    (r"\max_x x", "subscript"),
    (r"(a + b", "never closed"),
    (r"9^{9^{9}}", "digits"),
    (r"1000000!", "digits"),
]


def plain(term):
    return evaluated(
        replaced(
            term, {symbol: real(symbol.name) for symbol in term.atoms(Symbol) if symbol.is_integer}
        )
    )


@pytest.mark.parametrize(("source", "meaning"), READ, ids=[source for source, _ in READ])
def test_notation_is_read(read, source, meaning):
    (step,) = read(rf"\[ 0 = {source} \]")
    assert step.claims, step.reason
    assert plain(step.shown()[0].rhs) == meaning


@pytest.mark.parametrize(("source", "reason"), REFUSED, ids=[source for source, _ in REFUSED])
def test_unknown_or_ambiguous_notation_is_refused(read, source, reason):
    (step,) = read(rf"\[ 0 = {source} \]")
    assert not step.claims
    assert reason in step.reason


def test_nothing_is_evaluated_in_reading(read):
    (step,) = read(r"\[ \frac{5-3}{3} + x + x = 2x + \frac{2}{3} \]")
    assert step.shown()[0].lhs != step.shown()[0].rhs
    assert step.shown()[0].lhs.args[1:] == (x, x)
    assert evaluated(step.shown()[0].lhs) == evaluated(step.shown()[0].rhs)


@pytest.mark.parametrize(
    ("decimal", "value", "tolerance"),
    [
        ("3.14", "3.14", "0.005"),
        ("-0.50", "-0.5", "0.005"),
        (r"1.4 \times 10^{-3}", "0.0014", "0.00005"),
        (r"12.5\%", "0.125", "0.0005"),
        (r"3.1415\ldots", "3.141525", "0.000075"),
    ],
)
def test_a_decimal_is_good_to_its_last_place(read, decimal, value, tolerance):
    (step,) = read(rf"\[ \sqrt{{2}} \approx {decimal} \]")
    statement = step.claims[0].statement
    assert (statement.rhs, statement.tolerance) == (Rational(value), Rational(tolerance))
