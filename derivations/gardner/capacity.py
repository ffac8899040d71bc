"""The limit q → 1, in which the solutions shrink to a point, and the capacity that it gives."""

from sympy import (
    Derivative,
    Expr,
    Heaviside,
    Limit,
    Rational,
    Symbol,
    erf,
    erfc,
    exp,
    oo,
    pi,
    sqrt,
)

from numerics._counterparts import replica
from stepcheck import algebra, misprint, quantity, that

from .notation import Dz, density, half, kappa, q, slides, x, z
from .saddle import K_FOR_KAPPA, K_star, load, ratio, saddle_q

section = slides.section("7", "The capacity")

alpha_c = quantity("alpha_c", text="α_{c}(#1)", latex=r"\alpha_c(#1)")

gamma = Symbol("gamma", positive=True)
Q = Symbol("Q", real=True)

transition = section.assume(
    "transition",
    "The capacity is the load at which q → 1.",
    rests_on=[saddle_q],
    why="When any two solutions coincide, the volume is about to vanish.",
)

limit_exchange = section.assume(
    "exchange-transition",
    "The limit q → 1 may be taken inside the integral over z.",
    why="It would follow from dominated convergence. The step load-near-capacity tests the "
    "outcome.",
)


def at_transition(field: Expr, exponent_margin: Expr = kappa) -> Expr:
    """The integrand of the equation for q as q → 1, with √q already set to one."""
    spread = sqrt(2 * (1 - q))
    peak = exp(-(((exponent_margin - field) / spread) ** 2))
    return Limit(sqrt(1 - q) * (kappa - field) * peak / erfc((kappa - field) / spread), q, 1, "-")


def tail(height: Expr) -> Expr:
    return Limit(exp(-(gamma**2) * height**2) / (gamma * erfc(gamma * height)), gamma, oo)


def tail_value(height: Expr) -> Expr:
    return height * sqrt(pi) * Heaviside(height)


transition_equation = section.claim(
    "transition-equation",
    Limit(sqrt(1 - q) * (kappa * sqrt(q) - z) * ratio, q, 1, "-"),
    "==",
    at_transition(z),
    by=algebra(),
    erratum=misprint(at_transition(z, K_star), K_FOR_KAPPA, at={kappa: half, z: 0}),
    rests_on=[transition, limit_exchange],
    why="The left side of the equation for q tends to 1. So 1/α_c is √(2/π) times the average of "
    "this limit over z.",
)

transition_rescaled = section.claim(
    "transition-rescaled",
    sqrt(2 / pi) * at_transition(-z),
    "==",
    (kappa + z) * tail(kappa + z) / sqrt(pi),
    by=algebra(),
    rests_on=[transition_equation],
    why="Put γ = 1/√(2(1 − q)), and reflect z, which leaves Dz as it is.",
)

erf_asymptotic = section.claim(
    "erf-asymptotic",
    (1 - erf(x)) * x * sqrt(pi) * exp(x**2) - 1,
    "~",
    -1 / (2 * x**2),
    tending=(x, oo),
    by=algebra(),
    why="Far out, the tail of a Gaussian is its height over its rate of decay.",
)

tail_limit = section.claim(
    "tail-limit",
    tail(Q),
    "==",
    tail_value(Q),
    by=algebra(),
    rests_on=[erf_asymptotic],
    why="For Q > 0 the two exponentials cancel. For Q < 0 erfc tends to 2, and the "
    "numerator fades.",
    note="The slides pass over Q = 0, where the ratio is 1/γ.",
)

normal_below = erfc(-kappa / sqrt(2)) / 2

capacity = section.define(
    "capacity",
    alpha_c(kappa),
    1 / Dz((kappa + z) ** 2, low=-kappa),
    given=kappa >= 0,
    counterpart=replica.capacity,
    implies=that(
        Dz((kappa + z) * tail_value(kappa + z)) / sqrt(pi),
        "==",
        1 / alpha_c(kappa),
        "==",
        (1 + kappa**2) * normal_below + kappa * density(kappa),
        given=kappa >= 0,
        by=algebra(),
    ),
    rests_on=[transition_rescaled, tail_limit],
    why="Only the patients who would fall short of the margin count, each by its shortfall "
    "squared.",
    note="For κ < 0 the formula has a value, but replica symmetry breaks and it is no capacity.",
)

section.claim(
    "load-near-capacity",
    that(load(Rational(99, 100), 0) / alpha_c(0), "~=", "0.9817"),
    that(load(Rational(9999, 10000), 1) / alpha_c(1), "~=", "0.99986"),
    why="With no exchange of limits, the load at the saddle does approach α_c as q → 1.",
)

section.claim(
    "capacity-zero",
    alpha_c(0),
    "==",
    1 / Dz(z**2, low=0),
    "==",
    2,
    by=algebra(),
    counterpart=lambda digits: replica.capacity(0, digits),
    why="Half of the variance of z lies above zero. Cover's count gives the same 2, with no "
    "replicas.",
)

section.claim(
    "capacity-curve",
    that(
        Derivative(1 / alpha_c(kappa), kappa),
        "==",
        2 * Dz(kappa + z, low=-kappa),
        ">",
        0,
        given=kappa > 0,
        by=algebra(),
    ),
    that(Limit(1 / alpha_c(kappa) - kappa**2, kappa, oo), "==", 1, by=algebra()),
    why="A wider margin allows fewer patients, in the end 1/(1 + κ²) for each gene.",
)
