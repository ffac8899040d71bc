"""The saddle point in K and k, and the Erf form of F."""

from sympy import Derivative, Eq, Rational, Subs, erfc, log, pi

from numerics._counterparts import replica
from stepcheck import Dz, algebra, extremum, quantity, that

from .decoupling import (
    K_FOR_KAPPA,
    below_one,
    continuation,
    mean_log,
    near_one,
    saddle_region,
    small_n,
    small_n_exchange,
    u,
)
from .notation import K, alpha, k, kappa, overlapping, q, slides, z
from .version_space import F

section = slides.section("8", "The saddle point in K and k")

in_three = quantity("g", text="g", latex="g")
in_one = quantity("g_reduced", text="g̃(#1)", latex=r"\tilde{g}(#1)")
twice_F = quantity("f", text="f(#1)", latex="f(#1)")

constant = (1 - alpha) * log(2 * pi)
g = in_three(K, k, q, alpha, kappa)

functional = section.define(
    "rs-functional",
    g,
    K
    - q * k
    - k / (K - k)
    - log(K - k)
    - alpha * q / (1 - q)
    - alpha * log(1 - q)
    + 2 * alpha * mean_log,
    given=saddle_region,
    implies=that(
        2 * F,
        "==",
        constant + extremum(g, K, k, q),
        follows_from=continuation,
        by=[near_one, small_n_exchange],
    ),
    rests_on=[small_n],
    why="Each logarithm in Ψ_RS is of order ν.",
)

by_K = 1 + k / (K - k) ** 2 - 1 / (K - k)
by_k = -q - k / (K - k) ** 2

stationarity = section.claim(
    "rs-stationarity",
    that(Derivative(g, K), "==", by_K, given=saddle_region, by=algebra()),
    that(Derivative(g, k), "==", by_k, given=saddle_region, by=algebra()),
    why="Both derivatives must vanish at the saddle.",
)

K_star = (1 - 2 * q) / (1 - q) ** 2
k_star = -q / (1 - q) ** 2
stationary = [saddle_region, Eq(by_K, 0), Eq(by_k, 0)]
overlaps = [{q: Rational(tenths, 10)} for tenths in (2, 5, 9)]

saddle = section.claim(
    "rs-saddle",
    that(
        K, "==", K_star, given=stationary, by=algebra(), counterpart=replica.saddle_K, at=overlaps
    ),
    that(
        k, "==", k_star, given=stationary, by=algebra(), counterpart=replica.saddle_k, at=overlaps
    ),
    checks=[
        that(
            Subs(Derivative(g, v), (K, k), (K_star, k_star)),
            "==",
            0,
            given=overlapping,
            by=algebra(),
        )
        for v in (K, k)
    ],
    rests_on=[stationarity],
    why="∂g/∂K = ∂g/∂k = 0 has just this solution.",
)

g_reduced = in_one(q, alpha, kappa)

reduced = section.define(
    "reduced-functional",
    g_reduced,
    1 / (1 - q) - alpha * q / (1 - q) + (1 - alpha) * log(1 - q) + 2 * alpha * mean_log,
    given=overlapping,
    implies=that(
        2 * F, "==", constant + extremum(g_reduced, q), follows_from=functional, by=saddle
    ),
    why="With K and k at the saddle, only q is left.",
)

f = twice_F(q, alpha, kappa)

section.define(
    "erf-functional",
    f,
    log(pi) + (1 - 2 * alpha) * log(2) + 1 / (1 - q) + log(1 - q) + 2 * alpha * Dz(log(erfc(u)), z),
    given=below_one,
    implies=that(2 * F, "==", extremum(f, q), follows_from=reduced, by=algebra()),
    why="Put in W; its z² averages to one.",
    note=["That extremum is a minimum, and above the capacity there is none.", K_FOR_KAPPA],
)
