"""One Gaussian variable decouples the replicas. Then their number ν may be real and tend to 0."""

from sympy import Expr, Integral, Limit, Rational, asin, erfc, exp, log, oo, pi, sqrt

from stepcheck import Dz, algebra, change_variable, exchange, extremum, misprint, quantity, that

from .notation import K, alpha, density, half, k, kappa, n, nu, overlapping, q, s, slides, z
from .order_parameters import orthant, reorganised
from .overfitting import y
from .symmetric_matrices import (
    determinant,
    determinants,
    inverse,
    q_RS,
    r,
    symmetric_action,
    symmetric_entropy,
)
from .version_space import F

section = slides.section("7", "The limit n → 0")

shortfall = quantity("u", text="u", latex="u")
W = quantity("W", text="W(#2)", latex="W(#2)")
L = quantity("L_RS", text="L_{RS}", latex=r"L_{\mathrm{RS}}")
Psi = quantity("Psi_RS", text="Ψ_{RS}", latex=r"\Psi_{\mathrm{RS}}")
Delta = quantity("Delta", text="Δ", latex=r"\Delta")

below_one = [q >= 0, q < 1]
u = shortfall(q, z, kappa)


def standardised(margin: Expr) -> Expr:
    return (margin - z * sqrt(q)) / sqrt(2 * (1 - q))


section.define(
    "u",
    u,
    standardised(kappa),
    given=below_one,
    why="How far the margin lies above the mean field z√q, in units of the remaining spread.",
)


def erf_form(margin: Expr) -> Expr:
    prefactor = sqrt(2 * (1 - q)) * exp(q * z**2 / (2 * (1 - q))) * sqrt(pi) / 2
    return prefactor * erfc(standardised(margin))


def one_field(pull: Expr) -> Expr:
    return Integral(exp(z * y * pull - y**2 / (2 * (1 - q))), (y, kappa, oo))


K_FOR_KAPPA = "The slide prints K for κ here too; see the erratum of inner-integral."
typical = {q: Rational(2, 5), kappa: half}

section.define(
    "inner-integral",
    W(q, z, kappa),
    erf_form(kappa),
    given=overlapping,
    implies=that(
        one_field(sqrt(q) / (1 - q)), "==", W(q, z, kappa), given=overlapping, by=algebra()
    ),
    erratum=misprint(
        erf_form(K),
        "K is printed for the margin κ, here and twice more below. That letter already means "
        "(1 − 2q)/(1 − q)².",
        at={z: 0, K: Rational(5, 9), **typical},
        gives="0.45943",
    ),
    why="Complete the square; erfc is 1 − Erf.",
    note="Our copy does not show how far the root over q reaches: it covers q alone.",
)

linearisation = section.claim(
    "gaussian-linearisation",
    exp(s**2 / 2),
    "==",
    Dz(exp(s * z), z),
    by=algebra(),
    why="Complete the square.",
)

narrowing = sqrt((1 - q) / (1 - q + nu * q))

decoupling = section.define(
    "rs-decoupling",
    L(nu, q, kappa),
    Dz(W(q, z * narrowing, kappa) ** nu, z),
    given=overlapping,
    implies=that(
        orthant(q_RS, kappa),
        "==",
        Dz(one_field(sqrt(-r)) ** n, z),
        given=overlapping,
        by=[inverse, linearisation],
    ).then("==", L(n, q, kappa), by=algebra()),
    why="𝐪_RS⁻¹ is r off its diagonal, so only (Σy)² couples the replicas. A Gaussian z undoes "
    "that square.",
)

section.claim(
    "few-replicas",
    that(L(1, q, kappa), "==", sqrt(pi / 2) * erfc(kappa / sqrt(2)), given=overlapping),
    that(L(2, q, 0), "==", sqrt(1 - q**2) * (pi / 2 + asin(q)), given=overlapping),
    why="One field alone gives a Gaussian tail, and two with no margin fill a wedge of the plane.",
)

saddle_region = [overlapping, k < K]
Psi_RS = Psi(nu, K, k, q, alpha, kappa)

rs_action = section.define(
    "rs-action",
    Psi_RS,
    reorganised(
        (nu * K + nu * (nu - 1) * q * k) / 2,
        determinant(K, k, nu),
        determinant(1, q, nu),
        L(nu, q, kappa),
        nu,
    ),
    given=[saddle_region, nu * k + K - k > 0],
    implies=that(
        symmetric_action,
        "==",
        Psi(n, K, k, q, alpha, kappa),
        given=[saddle_region, n * k + K - k > 0],
        by=[determinants, decoupling],
    ),
    why="Put in the ansatz. ζ drops out, and the formula makes sense for a real ν.",
)

continuation = section.assume(
    "continuation",
    2 * F,
    "==",
    extremum(Limit(2 * Psi_RS / nu, nu, 0), K, k, q),
    given=saddle_region,
    follows_from=symmetric_entropy,
    why="The formula for whole n is taken to hold for real ν, and its saddle to follow it to 0.",
    note="For q ≥ ½ the saddle has kn + K − k ≤ 0 at every whole n, so only the continued formula "
    "reaches it.",
)

chance = erfc(u) / 2

small_n_exchange = section.define(
    "exchange-small-n",
    Delta(nu, q, kappa),
    Dz((chance**nu - 1) / nu, z),
    given=overlapping,
    implies=that(
        Limit(Delta(nu, q, kappa), nu, 0),
        "==",
        Dz(log(chance), z),
        given=overlapping,
        by=exchange(dominated_by=-log(chance) * density(z)),
    ),
    why="For 0 < s < 1, (1 − s^ν)/ν stays below its limit −log s.",
)

near_one = section.claim(
    "rs-near-one",
    L(nu, q, kappa),
    "==",
    (2 * pi * (1 - q)) ** (nu / 2) * (1 + nu * Delta(nu, q, kappa)) / narrowing,
    given=overlapping,
    by=change_variable(z, z / narrowing),
    why="Rescale z, so that the z² of W^ν joins that of Dz.",
)

mean_log = Dz(log(W(q, z, kappa)), z)

small_n = section.claim(
    "small-n",
    that(
        Limit(log(determinant(K, k, nu)) / nu, nu, 0),
        "==",
        k / (K - k) + log(K - k),
        given=k < K,
        by=algebra(),
    ),
    that(
        Limit(log(determinant(1, q, nu)) / nu, nu, 0),
        "==",
        q / (1 - q) + log(1 - q),
        given=q < 1,
        by=algebra(),
    ),
    that(
        Limit(log(L(nu, q, kappa)) / nu, nu, 0),
        "==",
        mean_log,
        given=overlapping,
        by=[near_one, small_n_exchange],
    ),
    why="Each of the three is 1 at ν = 0, so its logarithm is of order ν.",
)
