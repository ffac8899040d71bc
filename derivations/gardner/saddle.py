"""The saddle point in K and k, the Erf form of F, and the equation for q."""

from sympy import (
    Derivative,
    Eq,
    Expr,
    Integral,
    Limit,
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

from numerics import gardner
from numerics._counterparts import replica
from stepcheck import algebra, antiderivative, exchange, misprint, quantity, that

from .notation import Dz, K, alpha, density, half, k, kappa, overlapping, p, q, slides, x, y, z
from .replicas import nu
from .symmetric_matrices import W, inner, mean_log, per_replica, saddle_region, small_n

section = slides.section("6", "The saddle point")

G = quantity("G", text="G(#1, #2, #3)", latex="G(#1, #2, #3)")
reduced = quantity("g", text="g(#1; #3)", latex="g(#1; #3)")
u = quantity("u", text="u", latex="u")
twice_F = quantity("f", text="f(#1)", latex="f(#1)")
load = quantity("load", text="α(#1)", latex=r"\alpha(#1)")
root = quantity("q_star", text="q_{*}", latex="q_*")
F = quantity("F", text="F", latex="F")

constant = (1 - alpha) * log(2 * pi)

functional = section.define(
    "rs-functional",
    G(K, k, q, alpha, W),
    K - q * k - k / (K - k) - log(K - k) - alpha * q / (1 - q) - alpha * log(1 - q) + 2 * alpha * W,
    given=saddle_region,
    implies=that(
        Limit(2 * per_replica(nu, K, k, q, alpha, W), nu, 0),
        "==",
        constant + G(K, k, q, alpha, W),
        given=saddle_region,
        by=algebra(),
    ),
    rests_on=[small_n],
    why="Assemble the three limits; W is now ∫Dz log I. 2F is the extremum of this in K, k and q.",
)

by_K = 1 + k / (K - k) ** 2 - 1 / (K - k)
by_k = -q - k / (K - k) ** 2

stationarity = section.claim(
    "rs-stationarity",
    that(Derivative(G(K, k, q, alpha, W), K), "==", by_K, given=saddle_region, by=algebra()),
    that(Derivative(G(K, k, q, alpha, W), k), "==", by_k, given=saddle_region, by=algebra()),
    why="Both derivatives must vanish at the saddle.",
)

K_star = (1 - 2 * q) / (1 - q) ** 2
k_star = -q / (1 - q) ** 2
stationary = [saddle_region, Eq(by_K, 0), Eq(by_k, 0)]


def at_saddle(term: Expr) -> Expr:
    return Subs(term, (K, k), (K_star, k_star))


saddle = section.claim(
    "rs-saddle",
    that(K, "==", K_star, given=stationary, by=algebra(), counterpart=replica.saddle_K),
    that(k, "==", k_star, given=stationary, by=algebra(), counterpart=replica.saddle_k),
    that(at_saddle(by_K), "==", at_saddle(by_k), "==", 0, given=overlapping, by=algebra()),
    rests_on=[stationarity],
    why="The two equations add up to K − k = 1/(1 − q). So there is no other solution, and "
    "this is one.",
)

reduced_functional = section.define(
    "reduced-functional",
    reduced(q, alpha, W),
    1 / (1 - q) - alpha * q / (1 - q) + (1 - alpha) * log(1 - q) + 2 * alpha * W,
    given=overlapping,
    implies=that(
        G(K_star, k_star, q, alpha, W), "==", reduced(q, alpha, W), given=overlapping, by=algebra()
    ),
    rests_on=[saddle],
    why="With K and k at the saddle, only q is left.",
)

below_one = [q >= 0, q < 1]

section.define(
    "u",
    u(q, z, kappa),
    (kappa - z * sqrt(q)) / sqrt(2 * (1 - q)),
    given=below_one,
    why="How far the margin lies above the mean field z√q, in units of the remaining spread.",
)


def erf_form(margin: Expr) -> Expr:
    prefactor = sqrt(2 * (1 - q)) * exp(q * z**2 / (2 * (1 - q))) * sqrt(pi) / 2
    return prefactor * erfc(u(q, z, margin))


K_FOR_KAPPA = "K is printed for the margin κ. That letter already means (1 − 2q)/(1 − q)²."
typical = {q: Rational(2, 5), kappa: half}

inner_integral = section.define(
    "inner-integral",
    inner(q, z, kappa),
    erf_form(kappa),
    given=overlapping,
    implies=that(
        Integral(exp(z * y * sqrt(q) / (1 - q) - y**2 / (2 * (1 - q))), (y, kappa, oo)),
        "==",
        inner(q, z, kappa),
        given=overlapping,
        by=algebra(),
    ),
    erratum=misprint(
        erf_form(K), K_FOR_KAPPA, at={z: 0, K: Rational(5, 9), **typical}, gives="0.45943"
    ),
    why="Complete the square; what remains is a Gaussian tail, and erfc is 1 − Erf.",
    note="Our copy does not show how far the root over q reaches: it covers q alone.",
)

erf_functional = section.define(
    "erf-functional",
    twice_F(q, alpha, kappa),
    log(pi)
    + (1 - 2 * alpha) * log(2)
    + 1 / (1 - q)
    + log(1 - q)
    + 2 * alpha * Dz(log(erfc(u(q, z, kappa)))),
    given=below_one,
    implies=that(
        constant + reduced(q, alpha, mean_log),
        "==",
        twice_F(q, alpha, kappa),
        given=overlapping,
        by=algebra(),
    ),
    erratum=misprint(
        that(twice_F(q, alpha, kappa), "==", twice_F(q, alpha, K_star), given=overlapping),
        K_FOR_KAPPA,
        at={alpha: 1, **typical},
    ),
    why="The z² in log I averages to one, and cancels a term in α. 2F is the extremum of f in q.",
    note="That extremum is a minimum, and above the capacity there is none.",
)

slope_exchange = section.assume(
    "exchange-derivative",
    "The derivative in q may be taken inside the integral over z.",
    why="The integrand is smooth in q and falls off like a Gaussian; we have not bounded it.",
)

u_slope = (kappa * sqrt(q) - z) / (2 * sqrt(2 * q) * (1 - q) ** Rational(3, 2))
ratio = exp(-(u(q, z, kappa) ** 2)) / erfc(u(q, z, kappa))
slope = q / (1 - q) ** 2 - 4 * alpha / sqrt(pi) * Dz(u_slope * ratio)

q_derivative = section.claim(
    "q-derivative",
    that(Derivative(erf(x), x), "==", 2 / sqrt(pi) * exp(-(x**2)), by=algebra()),
    that(
        Derivative(twice_F(q, alpha, kappa), q),
        "==",
        slope,
        given=overlapping,
        by=exchange(slope_exchange),
    ),
    rests_on=["du-dq"],
    why="The terms outside the integral give q/(1 − q)², and the chain rule gives the rest.",
)

section.claim(
    "du-dq",
    Derivative(u(q, z, kappa), q),
    "==",
    u_slope,
    given=overlapping,
    by=algebra(),
    why="The quotient rule, over one denominator.",
)

# The ratio φ(t)/H(t) of the normal density to its tail, at t = √2 u.
hazard = sqrt(2 / pi) * ratio
printed_equation = q * sqrt(q) - alpha * sqrt(1 - q) * Dz(hazard * (kappa * sqrt(q) - z))

saddle_q = section.define(
    "saddle-q",
    load(q, kappa),
    q / ((1 - q) * Dz(hazard**2)),
    given=[overlapping, kappa >= 0],
    counterpart=replica.load,
    at=[typical, {q: Rational(9, 10), kappa: 0}],
    implies=that(
        slope, "==", printed_equation / (sqrt(q) * (1 - q) ** 2), given=overlapping, by=algebra()
    ).then(
        "==",
        (q - alpha * (1 - q) * Dz(hazard**2)) / (1 - q) ** 2,
        by=antiderivative(density(z) * hazard, z),
    ),
    rests_on=[q_derivative],
    why="The slope of f vanishes with either numerator: the slides' equation for q, or that "
    "equation integrated by parts. So q is the saddle at the load α(q).",
    note="The slides' form was multiplied by √q, and so has the false root q = 0.",
)

satisfiable = [alpha > 0, kappa >= 0, alpha * (1 + kappa) ** 2 <= 1]
loads = [{alpha: 1, kappa: 0}, {alpha: Rational(1, 4), kappa: 1}]

section.define(
    "overlap",
    root(alpha, kappa),
    given=satisfiable,
    counterpart=gardner.overlap,
    why="The root of the equation for q, found numerically; here only well below capacity.",
)
section.define(
    "entropy-computed",
    F(alpha, kappa),
    given=satisfiable,
    counterpart=gardner.free_entropy,
    why="F from another form of the functional, by another rule of quadrature.",
)

section.claim(
    "free-entropy",
    that(load(root(alpha, kappa), kappa), "==", alpha, given=satisfiable, at=loads),
    that(
        twice_F(root(alpha, kappa), alpha, kappa),
        "==",
        2 * F(alpha, kappa),
        given=satisfiable,
        at=loads,
    ),
    why="F is half the functional at the root q.",
)

# Under δ(p − θ²), the sphere is the rate at which a ball grows with the square r of its radius.
r = Symbol("r", positive=True)
ball = (pi * r) ** (p / 2) / gamma(p / 2 + 1)
empty_volume = pi ** (p / 2) * p ** (p / 2 - 1) / gamma(p / 2)

section.claim(
    "zero-load",
    that(q, "==", 0, given=[below_one, Eq(q / (1 - q) ** 2, 0)], by=algebra()),
    that(Subs(Derivative(ball, r), r, p), "==", empty_volume, by=algebra()),
    that(
        twice_F(0, 0, kappa),
        "==",
        log(pi) + log(2) + 1,
        "==",
        Limit(2 * log(empty_volume) / p, p, oo),
        by=algebra(),
    ),
    rests_on=[q_derivative],
    why="With no patients the slope of f is q/(1 − q)², and V is the whole sphere.",
)
