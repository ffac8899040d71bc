"""Random data, and the delta functions that open the volume up for averaging."""

from sympy import (
    DiracDelta,
    Expr,
    Heaviside,
    I,
    Integral,
    MatrixSymbol,
    Ne,
    exp,
    log,
    oo,
    pi,
    symbols,
)
from sympy.stats import Expectation

from stepcheck import algebra, formal_integral

from .notation import N, j, kappa, p, product_over, s, slides
from .version_space import F, V, classified, distance, h, large_p, theta, theta_squared

section = slides.section("2", "Overfitting")

zeta, y, yhat = symbols("zeta y yhat", real=True)
y_, yhat_ = MatrixSymbol("y", N, 1), MatrixSymbol("yhat", N, 1)


def typical(volume: Expr) -> Expr:
    return large_p(Expectation(log(volume)) / p)


random_data = section.assume(
    "random-data",
    large_p(log(V) / p),
    "==",
    typical(V),
    why="F is taken to be the same for almost all random data. E omits the rare V = 0.",
    note="At any finite p the average is −∞, since two patients can contradict each other; F must "
    "be read as a limit in probability. Our copy has lost the bars that mark averages.",
)

self_averaged = section.claim(
    "typical-entropy", F, "==", typical(V), by=random_data, why="So F depends on α and κ alone."
)


def on_sphere(multiplier: Expr, excess: Expr) -> Expr:
    return exp(I * multiplier * excess) / (2 * pi)


sphere_delta = section.claim(
    "sphere-delta",
    DiracDelta(s),
    "==",
    Integral(on_sphere(zeta, s), (zeta, -oo, oo)),
    by=algebra(),
    why="Fourier's theorem, which moves a constraint into an exponent.",
    note="The slides call this variable z, as they do the Gaussian one below.",
)

spherical = section.claim(
    "sphere-integral",
    F,
    "==",
    typical(formal_integral(on_sphere(zeta, p - theta_squared) * classified, zeta, theta)),
    follows_from=self_averaged,
    by=sphere_delta,
    why="The multiplier ζ now holds θ on the sphere.",
)


def above_margin(field: Expr, conjugate: Expr, value: Expr = 0) -> Expr:
    return Heaviside(field - kappa) * exp(I * conjugate * (field - value)) / (2 * pi)


field_delta = section.claim(
    "field-delta",
    Heaviside(h - kappa),
    "==",
    Integral(above_margin(y, yhat, h), (yhat, -oo, oo), (y, -oo, oo)),
    given=Ne(h, kappa),
    by=algebra(),
    why="A δ(y − h) hands the constraint on a field h to the variable y.",
)

opened_volume = formal_integral(
    on_sphere(zeta, p - theta_squared)
    * product_over(j, of=above_margin(y_[j, 0], yhat_[j, 0], distance(j, theta))),
    zeta,
    y_,
    yhat_,
    theta,
)

opened = section.claim(
    "field-integrals",
    F,
    "==",
    typical(opened_volume),
    follows_from=spherical,
    by=field_delta,
    why="Write δ and Θ as Fourier integrals. The data then stand in an exponent only.",
)
