"""The replica trick, and the average over the data."""

from sympy import (
    Expr,
    I,
    IndexedBase,
    Limit,
    MatrixSymbol,
    O,
    Sum,
    Symbol,
    cos,
    exp,
    log,
    oo,
    sqrt,
)
from sympy.stats import Expectation

from stepcheck import algebra, formal_integral, quantity, that

from .notation import N, a, j, kappa, mu, n, nu, p, product_over, s, slides, sum_over, zeta_
from .overfitting import above_margin, on_sphere, opened, opened_volume
from .version_space import F, large_p, t, x

section = slides.section("3", "Gardner theory")

weight = quantity("A", text="A_{#1#2}", latex="A_{#1 #2}")
on_spheres = quantity("S", text="S", latex="S")
above_margins = quantity("B", text="B", latex="B")
mean_phase = quantity("Xi", text="Ξ", latex=r"\Xi")

# One row for each replica.
theta = MatrixSymbol("theta", n, p)
y, yhat = MatrixSymbol("y", n, N), MatrixSymbol("yhat", n, N)

M = Symbol("M", integer=True, positive=True)
l = Symbol("l", integer=True)
Z, chance = IndexedBase("Z", positive=True), IndexedBase("w", positive=True)


def mean(term: Expr) -> Expr:
    return Sum(chance[l] * term, (l, 1, M)) / Sum(chance[l], (l, 1, M))


replica_identity = section.claim(
    "replica-identity",
    mean(log(Z[l])),
    "==",
    Limit(log(mean(Z[l] ** nu)) / nu, nu, 0),
    by=algebra(),
    covers="finitely many Z",
    why="Z^ν = 1 + ν log Z + …, for each of M positive values of Z with the weights w.",
    note="Our copy has lost the bars that mark both averages.",
)


def by_replicas(moment: Expr) -> Expr:
    """F, from the average of Vⁿ."""
    return large_p(Limit(log(moment) / (p * n), n, 0))


replication = section.assume(
    "replication",
    F,
    "==",
    by_replicas(Expectation(opened_volume**n)),
    follows_from=opened,
    by=replica_identity,
    why="The replica trick: find the average of Vⁿ for whole n, and continue it to n → 0.",
    note="Values at the integers do not fix a function, and V is not always positive.",
)

A = weight(j, mu, yhat, theta)

section.define(
    "replica-weight",
    A,
    sum_over(a, of=yhat[a, j] * theta[a, mu]),
    why="The weight with which one datum enters.",
)

S, B = on_spheres(zeta_, theta), above_margins(y, yhat, kappa)

section.define(
    "spheres",
    S,
    product_over(a, of=on_sphere(zeta_[a, 0], p - sum_over(mu, of=theta[a, mu] ** 2))),
    why="The factors that hold each replica on its sphere.",
)
section.define(
    "margins",
    B,
    product_over(a, j, of=above_margin(y[a, j], yhat[a, j])),
    why="The factors that hold each replica's fields above the margin.",
)

phase = exp(-I * sum_over(j, mu, of=t[j] * x[j, mu] * A) / sqrt(p))


def over_replicas(data: Expr) -> Expr:
    return formal_integral(S * B * data, zeta_, y, yhat, theta)


replicated = section.claim(
    "replicated",
    F,
    "==",
    by_replicas(Expectation(over_replicas(phase))),
    follows_from=replication,
    by=algebra(),
    why="An n-th power is an integral over n copies of the weights, which share the data.",
)

Xi = mean_phase(yhat, theta)

data_average = section.define(
    "data-average",
    Xi,
    Expectation(phase),
    implies=that(Xi, "==", product_over(j, mu, of=cos(A / sqrt(p))), by=algebra()),
    why="Each of the Np products t·x is a fair sign of its own.",
)

averaged = section.claim(
    "averaged",
    F,
    "==",
    by_replicas(over_replicas(Xi)),
    follows_from=replicated,
    why="The average passes under the integral, where only one factor depends on the data.",
)

cosines = section.claim(
    "cosines",
    F,
    "==",
    by_replicas(over_replicas(product_over(j, mu, of=cos(A / sqrt(p))))),
    follows_from=averaged,
    by=data_average,
    why="The data are gone, and the replicas are coupled in their place.",
)


def bell(height: Expr) -> Expr:
    return exp(-(height**2) / (2 * p))


cosine_expansion = section.claim(
    "cosine-expansion",
    cos(s / sqrt(p)),
    "==",
    bell(s) + O(p**-2, (p, oo)),
    by=algebra(),
    why="The two agree up to the order 1/p.",
)

gaussian_data = section.assume(
    "gaussian-data",
    F,
    "==",
    by_replicas(over_replicas(product_over(j, mu, of=bell(A)))),
    follows_from=cosines,
    by=cosine_expansion,
    why="For large p each cosine is a Gaussian: Np remainders of order 1/p² do not show in F.",
    note="That holds where A is of order one, but the integral runs over all ŷ.",
)
