"""NumPy and SciPy compute their formulas, and a twin of each function fails for its own reason."""

import numpy as np
import pytest
import sympy as sp
from code_trials import fault, held
from scipy import special, stats
from sympy import Eq, Q, Sum, exp, log, pi, sqrt

x, y, mu, z = sp.symbols("x y mu z", real=True)
s = sp.Symbol("s", positive=True)
n, m = sp.symbols("n m", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
r = sp.IndexedBase("r", real=True)
A, C = sp.MatrixSymbol("A", n, m), sp.MatrixSymbol("C", n, n)
b = sp.MatrixSymbol("b", n, 1)
mean = Sum(r[j], (j, 1, n)) / n

# The formula and its hypotheses, the library, the twin, and how the twin fails.
CASES = {
    "logaddexp": (
        [log(exp(x) + exp(y))],
        lambda x, y: np.logaddexp(x, y),
        lambda x, y: np.log(np.exp(x) + np.exp(y)),
        "accuracy",
    ),
    "logsumexp": (
        [log(Sum(exp(r[i]), (i, 1, n)))],
        special.logsumexp,
        lambda r: np.log(np.sum(np.exp(r))),
        "accuracy",
    ),
    "erfc": ([1 - sp.erf(x)], special.erfc, lambda x: 1 - special.erf(x), "accuracy"),
    "erfcx": (
        [exp(x**2) * sp.erfc(x)],
        special.erfcx,
        lambda x: np.exp(x * x) * special.erfc(x),
        "accuracy",
    ),
    "log1p": ([log(1 + x), x > -1], np.log1p, lambda x: np.log(1 + x), "accuracy"),
    "expm1": (
        [exp(x) - 1],
        np.expm1,
        lambda x: x + x * x / 2 if abs(x) < 0.01 else np.expm1(x),
        "formula",
    ),
    "norm.logpdf": (
        [-((x - mu) ** 2) / (2 * s**2) - log(s * sqrt(2 * pi))],
        lambda x, mu, s: stats.norm.logpdf(x, mu, s),
        lambda x, mu, s: -(((x - mu) / s) ** 2) / 2 - np.log(s * np.sqrt(2 * 3.14159265)),
        "formula",
    ),
    "multivariate_normal.logpdf": (
        [
            -((b.T * C.I * b)[0, 0] + log(sp.Determinant(C)) + n * log(2 * pi)) / 2,
            Q.positive_definite(C),
        ],
        lambda b, C: stats.multivariate_normal.logpdf(b.ravel(), cov=C),
        lambda b, C: stats.multivariate_normal.logpdf(b.ravel(), cov=np.diag(np.diag(C))),
        "formula",
    ),
    "lstsq": (
        [(A.T * A).I * A.T * b, n >= m],
        lambda A, b: np.linalg.lstsq(A, b, rcond=None)[0],
        lambda A, b: np.linalg.solve(A.T @ A, A.T @ b),
        "accuracy",
    ),
    "var": (
        [Sum((r[i] - mean) ** 2, (i, 1, n)) / n],
        np.var,
        lambda r: np.mean(r**2) - np.mean(r) ** 2,
        "accuracy",
    ),
    "sinc": (
        [sp.Piecewise((1, Eq(x, 0)), (sp.sin(pi * x) / (pi * x), True))],
        np.sinc,
        lambda x: np.sin(np.pi * x) / (np.pi * x),
        "no value",
    ),
    "gammaln": ([sp.loggamma(s)], special.gammaln, lambda s: np.log(special.gamma(s)), "accuracy"),
    "comb": (
        [sp.binomial(n, m), m <= n],
        lambda n, m: special.comb(n, m),
        lambda n, m: special.comb(n, m, repetition=True),
        "formula",
    ),
    "ndtr": (
        [sp.Integral(exp(-(z**2) / 2), (z, -sp.oo, x)) / sqrt(2 * pi)],
        special.ndtr,
        lambda x: special.erfc(-x) / 2,
        "formula",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_library_passes_and_its_twin_fails(name):
    (formula, *given), library, twin, kind = CASES[name]
    result = held(formula, library, *given)
    assert (result.status, result.evidence) == ("pass", "numeric"), result
    assert result.points >= 200 and result.code.error < 1e-11
    assert fault(formula, twin, *given) == kind
