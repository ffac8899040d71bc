"""Bounds on the tail of a Gaussian. They let limits and derivatives pass under ∫Dz."""

from sympy import Abs, Derivative, Expr, Integral, Max, Symbol, erfc, log, oo, pi, sqrt

from stepcheck import algebra, antiderivative, cases, keep, quantity, that

from .decoupling import u
from .notation import density, kappa, overlapping, q, s, slides, z

section = slides.section("9", "The tail of a Gaussian")

H = quantity("H")
m = quantity("m")

section.define(
    "tail", H(s), erfc(s / sqrt(2)) / 2, why="The chance that a standard normal exceeds s."
)
section.define("tail-mean", m(s), density(s) / H(s), why="Its mean, if it does.")

at_zero = sqrt(2 / pi)
v = Symbol("v", real=True)


def excess(place: Expr) -> Expr:
    return H(place) - density(place) / (place + at_zero)


slope = density(v) * (1 - at_zero * (v + at_zero)) / (v + at_zero) ** 2
turn = 1 / at_zero - at_zero
primitive = antiderivative(excess(v), v)

section.claim(
    "mills-ratio",
    that(excess(s), "==", Integral(slope, (v, 0, s)), given=[s > 0, s <= turn], by=primitive).then(
        ">=", 0, by=algebra()
    ),
    that(excess(s), "==", Integral(-slope, (v, s, oo)), given=s >= turn, by=primitive).then(
        ">=", 0, by=algebra()
    ),
    why="The difference is zero at 0 and at ∞. It rises, turns once, and falls.",
)

mills = section.claim(
    "mills-bound",
    m(s),
    "<=",
    Max(s, 0) + at_zero,
    by=["mills-ratio", cases(s <= 0, s <= turn)],
    why="Below zero, H is at least ½. Above it, this is the inequality before.",
)

envelope = 4 * (1 + kappa**2 + z**2)
spread = Abs(kappa * sqrt(q) - z)
scaled_mean = sqrt(1 - q) * m(sqrt(2) * u)

linear = section.claim(
    "mean-bound",
    scaled_mean,
    "<=",
    Abs(kappa - z * sqrt(q)) + 1,
    given=overlapping,
    by=[mills, keep(m)],
    why="Whatever q is, √(1 − q)·m grows no faster than z.",
)

bounded = section.claim(
    "pull-bound",
    scaled_mean * spread,
    "<=",
    envelope,
    given=overlapping,
    by=[linear, keep(m), cases(kappa >= z * sqrt(q))],
    why="Each of the two factors is at most |κ| + |z| + 1.",
)

slope_bound = section.claim(
    "slope-bound",
    Abs(Derivative(log(erfc(u)), q)),
    "<=",
    envelope / (2 * sqrt(q) * (1 - q) ** 2),
    given=overlapping,
    by=[bounded, cases(kappa * sqrt(q) > z, kappa * sqrt(q) < z)],
    why="By the chain rule, this is the bound before.",
)
