"""Section 5: data made of multiplets, and the probabilities ψ that describe one."""

from sympy import Derivative, Eq, Limit, Piecewise, Rational, Sum, acos, atan, pi, sqrt

from numerics._counterparts import moments, pairs, triplets
from stepcheck import algebra, cases, every, induction, misprint, quantity, same_derivative, that

from .notation import half, i, j, k, l, m, n, paper, psi, q, r, rho, triplet
from .null_model import c

section = paper.section("5", "Parameterized model of structured data")

psi2 = quantity("psi_2", text="ψ₂(#1)", latex=r"\psi_2(#1)")
psi_triplet = quantity("psi_triplet", text="ψ_{#1}(#2; n = #3)", latex=r"\psi_{#1}(#2; n = #3)")
Psi1 = quantity("Psi_1", text="Ψ₁", latex=r"\Psi_1")
Psi2 = quantity("Psi_2", text="Ψ₂", latex=r"\Psi_2")
# Defined in section 6.3.
theta = quantity("theta", text="θ_{#2}^{#1}", latex=r"\theta_{#2}^{#1}")
chat = quantity("chat", text="ĉ_{#1,#2}", latex=r"\hat c_{#1,#2}")

eq13 = section.define(
    "eq13",
    "There are q multiplets of k points, each with one label; p = kq.",
    why="Only these 2^q labellings are admissible.",
    note="Our copy repeats one point and has stray braces, which look like spacing.",
)

section.claim(
    "overlap-count",
    Sum(1, (j, 1, i - 1), (i, 1, k)),
    "==",
    k * (k - 1) / 2,
    by=algebra(),
    why="Each point has an overlap with each one before it.",
)

ensemble = section.define(
    "eq14",
    "Multiplets are uniform at fixed overlaps ρ, and labels are fair.",
    rests_on=[eq13],
    why="One fixed shape is turned by a uniformly random rotation, afresh for each multiplet.",
    note="The overlaps must form a Gram matrix of rank n or less: three of −3/5 do not.",
)
section.define(
    "eq15",
    "The partition function Z makes the total probability of (14) one.",
    rests_on=[ensemble],
    why="Sampling by rotations is normalised from the start, so Z is never needed.",
)

coincident = every(m, Eq(psi[m], 1))
section.claim(
    "null-limits",
    that(
        theta(k, l),
        "==",
        Piecewise((half, (l >= 0) & (l <= 1)), (0, True)),
        given=coincident,
        by=induction(k),
    ),
    that(
        chat(n, q, k),
        "==",
        c(n, q),
        given=[coincident, n >= 0],
        by=[induction(q), "null-limits", "eq19", "eq20"],
    ),
    why="Points that coincide always get one sign, and so count as one. For k = 1 no ψ enters.",
    note='The paper says "overlap" here where it means multiplet.',
)

section.define(
    "psi-sampled",
    psi_triplet(m, rho, n),
    given=[m >= 2, m <= 3, n >= 3, rho > -half, rho < 1],
    counterpart=triplets.psi,
    rests_on=[ensemble],
    why="The chance that m points get one sign, given that all but one of them do, sampled "
    "for a triplet whose overlaps are all ρ.",
)

section.claim(
    "psi-definition",
    that(psi_triplet(2, half, n), "==", Rational(2, 3), given=n >= 3, at={n: 3}),
    that(psi_triplet(3, half, n), "==", Rational(3, 4), given=n >= 3, at={n: 3}),
    erratum=misprint(
        that(psi_triplet(2, half, 3), "==", Rational(3, 4)),
        "The definition conditions on the whole multiplet less one point, where the subset less "
        "one point is meant. As printed, every ψₘ would equal ψₖ.",
        words=("conditioned on one sign in X ∖ {ξ*}", "conditioned on one sign in X′ ∖ {ξ*}"),
    ),
    why="At overlap ½ a pair stays whole two times in three, and a triplet every other time.",
)

pair_chance = section.define(
    "eq16",
    psi2(rho),
    2 / pi * atan(sqrt((1 + rho) / (1 - rho))),
    given=[rho >= -1, rho < 1],
    counterpart=pairs.one_sign,
    at=[{rho: half}, {rho: -Rational(3, 4)}],
    implies=that(
        psi2(rho),
        "==",
        1 - acos(rho) / pi,
        given=[rho >= -1, rho < 1],
        by=[cases(Eq(rho, -1)), same_derivative(rho, 0)],
    ),
    note="Our copy has lost the square root.",
    why="A random plane cuts the segment between two points in proportion to their angle.",
)

section.claim(
    "psi2-monotone",
    Derivative(psi2(rho), rho),
    "==",
    1 / (pi * sqrt(1 - rho**2)),
    ">",
    0,
    given=[rho > -1, rho < 1],
    by=pair_chance,
    why="The closer two points are, the less often a plane comes between them.",
)

section.claim(
    "psi2-endpoints",
    that(psi2(-1), "==", 0, by=algebra()),
    that(Limit(psi2(rho), rho, 1, "-"), "==", 1, by=algebra()),
    why="Opposite points are always parted, and equal points never.",
    note="At ρ = 1 itself, (16) divides by zero.",
)

section.claim(
    "psi-dimension-free",
    psi_triplet(m, rho, n),
    "==",
    psi_triplet(m, rho, 3),
    given=[m >= 2, m <= 3, n >= 3, rho > -half, rho < 1],
    at=[{m: size, rho: overlap, n: 10} for size in (2, 3) for overlap in (-half / 2, half / 2)],
    checks=that(
        psi_triplet(2, rho, n),
        "==",
        psi2(rho),
        given=[n >= 3, rho > -half, rho < 1],
        at={rho: Rational(1, 5), n: 10},
    ),
    covers="triplets with equal overlaps",
    why="For a Gaussian w the fields w·ξ are Gaussian with covariance ρ, whatever n is.",
)

section.define(
    "psi-count",
    "The model has k − 1 probabilities ψₘ.",
    checks=that(Sum(1, (m, 2, k)), "==", k - 1, by=algebra()),
    erratum=misprint(
        k - 2,
        "The summary counts one too few; section 7.4 has it right.",
        at={k: 2},
        gives="0",
        words=("k − 2 probabilities ψₘ", "k − 1 probabilities ψₘ"),
    ),
    why="There is one ψ for each size from 2 to k.",
)

section.define(
    "eq17",
    Psi1(k),
    Sum(psi[r], (r, 2, k)),
    counterpart=moments.Psi1,
    show=triplet,
    why="The first structure parameter: how many further points are expected to come for free.",
)

section.define(
    "eq18",
    Psi2(k),
    Sum(psi[r] * psi[l], (l, 2, r - 1), (r, 2, k)),
    counterpart=moments.Psi2,
    show=triplet,
    why="The second structure parameter takes each pair of the ψ once.",
)
