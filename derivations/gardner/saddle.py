"""The equation for q, and F at its root."""

from sympy import (
    Derivative,
    Eq,
    Limit,
    Mul,
    Rational,
    Subs,
    Symbol,
    erf,
    erfc,
    exp,
    gamma,
    log,
    oo,
    pi,
    sqrt,
)

from numerics._counterparts import replica
from stepcheck import Dz, algebra, antiderivative, exchange, quantity, that

from .decoupling import below_one, typical, u
from .functional import f, twice_F
from .notation import alpha, density, kappa, overlapping, p, q, s, slides, z
from .tails import envelope, m, slope_bound

section = slides.section("10", "The equation for q")

T = quantity("T", text="T(#1)", latex="T(#1)")
load = quantity("load", text="α(#1)", latex=r"\alpha(#1)")
root = quantity("q_star", text="q_{*}", latex="q_*")
F = quantity("F_RS", text="F_{RS}", latex=r"F_{\mathrm{RS}}")

u_slope = (kappa * sqrt(q) - z) / (2 * sqrt(2 * q) * (1 - q) ** Rational(3, 2))
ratio = exp(-(u**2)) / erfc(u)
slope = Derivative(f, q)

du_dq = section.claim(
    "du-dq",
    Derivative(u, q),
    "==",
    u_slope,
    given=overlapping,
    by=algebra(),
    why="The quotient rule, over one denominator.",
)

slope_exchange = section.claim(
    "exchange-derivative",
    slope,
    "==",
    q / (1 - q) ** 2 + 2 * alpha * Dz(Derivative(log(erfc(u)), q), z),
    given=overlapping,
    by=[
        slope_bound,
        exchange(
            dominated_by=4 * envelope * density(z) / (q * (1 - q) ** 2), within=q * (1 - q) / 2
        ),
    ],
    why="Near each q, the derivative of the integrand has an integrable bound.",
)

q_derivative = section.claim(
    "q-derivative",
    slope,
    "==",
    q / (1 - q) ** 2 - 4 * alpha / sqrt(pi) * Dz(Derivative(u, q) * ratio, z),
    given=overlapping,
    by=slope_exchange,
    checks=that(Derivative(erf(s), s), "==", 2 / sqrt(pi) * exp(-(s**2)), by=algebra()),
    why="The chain rule, under the integral.",
)

pull = section.define(
    "pull",
    T(q, kappa),
    sqrt(2 / pi) * sqrt(1 - q) * Dz(ratio * (kappa * sqrt(q) - z), z),
    given=overlapping,
    why="How hard one patient pulls the replicas together.",
)

is_saddle = [overlapping, Eq(slope, 0)]

saddle_q = section.claim(
    "saddle-q",
    Mul(q, sqrt(q), evaluate=False),
    "==",
    alpha * pull.rhs,
    given=is_saddle,
    by=q_derivative,
    checks=that(
        sqrt(q) * (1 - q) ** 2 * slope,
        "==",
        q * sqrt(q) - alpha * T(q, kappa),
        given=overlapping,
        by=q_derivative,
    ),
    rests_on=[du_dq],
    why="The saddle in q. Differentiate under ∫Dz, and multiply by √q(1 − q)².",
    note="That factor gives the equation the false root q = 0.",
)

tail_mean = m(sqrt(2) * u)

by_parts = section.claim(
    "by-parts",
    that(
        T(q, kappa),
        "==",
        sqrt(q) * (1 - q) * Dz(tail_mean**2, z),
        given=overlapping,
        by=antiderivative(density(z) * tail_mean, z),
    ).then(">", 0, by=algebra()),
    why="Integrated by parts, the integrand is a square. So the equation can be solved for α.",
)

section.define(
    "load",
    load(q, kappa),
    q * sqrt(q) / T(q, kappa),
    given=[overlapping, kappa >= 0],
    counterpart=replica.load,
    at=typical,
    implies=that(
        Subs(slope, alpha, load(q, kappa)),
        "==",
        0,
        given=[overlapping, kappa >= 0],
        by=[by_parts, q_derivative],
    ),
    checks=that(
        alpha,
        "==",
        load(q, kappa),
        given=[is_saddle, kappa >= 0],
        by=[saddle_q, by_parts, q_derivative],
    ),
    why="The equation for q is linear in α, and T is its factor. At this load q is the saddle.",
)

satisfiable = kappa >= 0
at_saddle = [satisfiable, overlapping, Eq(load(q, kappa), alpha)]
unit_load = {alpha: 1, kappa: 0}

section.define(
    "overlap",
    root(alpha, kappa),
    given=satisfiable,
    counterpart=replica.overlap,
    why="Where the free entropy is least, found numerically. There is such a q below capacity.",
)
section.define(
    "entropy-computed",
    F(alpha, kappa),
    given=satisfiable,
    counterpart=replica.free_entropy,
    why="Its value there, from another form of the functional.",
)

section.claim(
    "free-entropy",
    that(root(alpha, kappa), "==", q, given=at_saddle, at=unit_load, show=unit_load),
    that(
        F(alpha, kappa),
        "==",
        f / 2,
        given=at_saddle,
        at=unit_load,
        show=unit_load,
    ),
    covers="α = 1, κ = 0",
    why="F is half the functional at the root of the equation for q.",
)

# Under δ(p − θ²), the sphere is the rate at which a ball grows with the square ρ of its radius.
rho = Symbol("rho", positive=True)
ball = (pi * rho) ** (p / 2) / gamma(p / 2 + 1)
empty_volume = pi ** (p / 2) * p ** (p / 2 - 1) / gamma(p / 2)
free = log(pi) + log(2) + 1

section.claim(
    "zero-load",
    Limit(twice_F(0, alpha, kappa), alpha, 0),
    "==",
    free,
    by=algebra(),
    checks=[
        that(q, "==", 0, given=[below_one, Eq(q / (1 - q) ** 2, 0)], by=algebra()),
        that(Subs(Derivative(ball, rho), rho, p), "==", empty_volume, by=algebra()),
        that(Limit(2 * log(empty_volume) / p, p, oo), "==", free, by=algebra()),
    ],
    rests_on=[q_derivative],
    why="With no patients the slope of f is q/(1 − q)², so q = 0; and V is the whole sphere.",
)
