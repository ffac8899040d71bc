"""The limit q → 1, in which the solutions shrink to a point, and the capacity that it gives."""

from sympy import (
    Derivative,
    Eq,
    Expr,
    Heaviside,
    Integral,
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
from stepcheck import Dz, algebra, exchange, quantity, that

from ..separability.null_model import c, half_at_capacity
from .decoupling import K_FOR_KAPPA
from .notation import N, density, half, kappa, p, q, s, slides, z
from .saddle import T, load
from .tails import bounded, envelope

section = slides.section("11", "The capacity")

alpha_c = quantity("alpha_c", text="α_{c}(#1)", latex=r"\alpha_c(#1)")

gamma = Symbol("gamma", positive=True)
Q = Symbol("Q", real=True)

section.define(
    "critical-load",
    alpha_c(kappa),
    given=kappa >= 0,
    counterpart=replica.capacity,
    why="The load beyond which the replica-symmetric F is −∞, so that no θ reaches the margin κ.",
)

transition = section.assume(
    "transition",
    alpha_c(kappa),
    "==",
    Limit(load(q, kappa), q, 1, "-"),
    given=kappa >= 0,
    why="As q → 1 the solutions shrink to a point.",
)

near_capacity = section.claim(
    "load-near-capacity",
    load(q, kappa) / alpha_c(kappa),
    "~=",
    1,
    within=2 * (1 - q),
    given=[q >= Rational(99, 100), q < 1, kappa >= 0],
    at=[{q: Rational(99, 100), kappa: 0}, {q: 1 - Rational(1, 10**6), kappa: 1}],
    why="With no exchange of limits, the load at the saddle does tend to α_c as q → 1.",
)

scaled = (kappa - z) / sqrt(2 * (1 - q))
at_transition = Limit(sqrt(1 - q) * (kappa - z) * exp(-(scaled**2)) / erfc(scaled), q, 1, "-")

limit_exchange = section.claim(
    "exchange-transition",
    Limit(T(q, kappa), q, 1, "-"),
    "==",
    sqrt(2 / pi) * Dz(at_transition, z),
    given=kappa >= 0,
    by=[bounded, exchange(dominated_by=envelope * density(z))],
    at={kappa: half},
    why="The integrand has an integrable bound that does not depend on q.",
)


def tail(height: Expr) -> Expr:
    return Limit(exp(-(gamma**2) * height**2) / (gamma * erfc(gamma * height)), gamma, oo)


transition_equation = section.claim(
    "transition-equation",
    1,
    "==",
    alpha_c(kappa) * sqrt(2 / pi) * Dz(at_transition, z),
    given=kappa >= 0,
    by=[transition, limit_exchange],
    at={kappa: half},
    why="This is the equation for q as q → 1, where its left side tends to 1.",
    note=K_FOR_KAPPA,
)

transition_rescaled = section.claim(
    "transition-rescaled",
    alpha_c(kappa),
    "==",
    1 / (Dz((kappa + z) * tail(kappa + z), z) / sqrt(pi)),
    given=kappa >= 0,
    by=transition_equation,
    at={kappa: half},
    why="Take q → 1 under ∫Dz. Then put γ = 1/√(2(1 − q)), and reflect z.",
)

erf_asymptotic = section.claim(
    "erf-asymptotic",
    (1 - erf(s)) * s * sqrt(pi) * exp(s**2) - 1,
    "~",
    -1 / (2 * s**2),
    tending=(s, oo),
    by=algebra(),
    why="Far out, the tail of a Gaussian is its height over its rate of decay.",
)

tail_limit = section.claim(
    "tail-limit",
    tail(Q),
    "==",
    Q * sqrt(pi) * Heaviside(Q),
    by=algebra(),
    rests_on=[erf_asymptotic],
    why="For Q > 0 the two exponentials cancel. For Q < 0 erfc tends to 2, and the "
    "numerator fades.",
    note="The slides pass over Q = 0, where the ratio is 1/γ.",
)


def above(low: Expr, integrand: Expr) -> Expr:
    return Integral(density(z) * integrand, (z, low, oo))


normal_below = erfc(-kappa / sqrt(2)) / 2

shortfall_squared = above(-kappa, (kappa + z) ** 2)

capacity = section.claim(
    "capacity",
    alpha_c(kappa),
    "==",
    1 / shortfall_squared,
    given=kappa >= 0,
    by=transition_rescaled,
    show=[{kappa: margin} for margin in (0, half, 1)],
    checks=that(
        shortfall_squared,
        "==",
        (1 + kappa**2) * normal_below + kappa * density(kappa),
        by=algebra(),
    ),
    rests_on=[tail_limit],
    why="Only the patients who would fall short of the margin count, each by its shortfall "
    "squared.",
    note="For κ < 0 the formula has a value, but replica symmetry breaks and it is no capacity.",
)

capacity_zero = section.claim(
    "capacity-zero",
    that(alpha_c(0), "==", 1 / above(0, z**2), by=capacity).then("==", 2, by=algebra()),
    why="Half of the variance of z lies above zero.",
)

section.claim(
    "cover",
    that(alpha_c(0), "==", N / p, given=Eq(N, 2 * p), by=capacity_zero),
    that(c(p, N), "==", half, given=Eq(N, 2 * p), by=half_at_capacity),
    why="Gardner's 2 is Cover's 2: at that load, N random points in any dimension p are "
    "separable every other time. Cover's count needs no replicas.",
)

section.claim(
    "capacity-curve",
    that(Derivative(capacity.rhs, kappa), "<", 0, given=kappa > 0, by=algebra()),
    that(capacity.rhs, "~", 1 / (1 + kappa**2), tending=(kappa, oo), by=algebra()),
    checks=[
        that(
            Derivative(shortfall_squared, kappa), "==", 2 * above(-kappa, kappa + z), by=algebra()
        ),
        that(Limit(shortfall_squared - kappa**2, kappa, oo), "==", 1, by=algebra()),
    ],
    rests_on=[capacity],
    why="A wider margin allows fewer patients, in the end 1/(1 + κ²) for each gene.",
)
