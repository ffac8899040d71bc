"""The slides' letters: N = αp patients with p genes each, and n replicas with the overlap q."""

from sympy import Expr, MatrixSymbol, Product, S, Sum, Symbol, exp, pi, sqrt, symbols

from stepcheck import Derivation

slides = Derivation(
    "gardner",
    title="Gardner's replica theory",
    source='Lecture slides, "Linear separability of data", probably from A. C. C. Coolen, "The '
    "replica method and its applications in biomedical modelling and data analysis\" (King's "
    "College London, 2014)",
    pure_counterparts=True,
)

half = S.Half

n, p, N = symbols("n p N", integer=True, positive=True)
# ν is the number of replicas, once it is continued to the reals. The slides keep n.
nu = Symbol("nu", positive=True)
alpha = Symbol("alpha", positive=True)
K, k, q, kappa, z = symbols("K k q kappa z", real=True)
s = Symbol("s", real=True)  # any number, in a lemma

# Replicas, patients and genes are numbered from 0, like the entries of a matrix.
a, b, j, mu = symbols("a b j mu", integer=True)
_COUNT = {a: n, b: n, j: N, mu: p}

# The order parameters, before the symmetric ansatz. The slides' multiplier z is ζ here.
zeta_ = MatrixSymbol("zeta", n, 1)
q_, qhat_, k_ = (MatrixSymbol(name, n, n) for name in ("qbold", "qboldhat", "kbold"))

overlapping = [q > 0, q < 1]


def sum_over(*indices: Symbol, of: Expr) -> Expr:
    return Sum(of, *((index, 0, _COUNT[index] - 1) for index in reversed(indices)))


def product_over(*indices: Symbol, of: Expr) -> Expr:
    return Product(of, *((index, 0, _COUNT[index] - 1) for index in reversed(indices)))


def density(variable: Expr) -> Expr:
    return exp(-(variable**2) / 2) / sqrt(2 * pi)
