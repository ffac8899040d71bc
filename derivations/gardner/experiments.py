"""The theory against random data: the best plane is found, and the version space is measured."""

from sympy import Eq, Expr, O, Rational, erfc, floor, log, oo, pi, sqrt

from numerics._counterparts import experiments, version_space
from stepcheck import quantity, that

from ..separability.null_model import c
from .capacity import alpha_c
from .functional import twice_F
from .notation import N, half, kappa, overlapping, p, q, slides
from .saddle import empty_volume, free, load

section = slides.section("13", "Theory against experiment")

chance = quantity("chance", text="P_{#1}(N = #2)", latex="P_{#1}(N = #2)")
margin = quantity("margin", text="κ_{#1}(N = #2)", latex=r"\kappa_{#1}(N = #2)")
F_sampled = quantity(
    "F_sampled", text="F_{#1}(N = #2, κ = #3)", latex=r"F_{#1}(N = #2, \kappa = #3)"
)
correction = quantity("correction", text="ΔF_{#1}", latex=r"\Delta F_{#1}")

section.define(
    "signs-sampled",
    chance(p, N),
    counterpart=experiments.separable_signs,
    why="The chance that N patients with p random genes and random outcomes are separable.",
)
section.define(
    "margin-sampled",
    margin(p, N),
    counterpart=experiments.median_margin,
    why="The median, over such data sets, of the widest margin that any θ reaches.",
)

section.claim(
    "overfitting",
    that(chance(40, 70), ">", half, ">", chance(40, 90)),
    checks=[
        that(70, "<", 40 * alpha_c(0), "<", 90),
        *(that(chance(40, size), "~=", c(40, size), within="0.01") for size in (70, 90)),
    ],
    covers="p = 40, κ = 0",
    why="An eighth below the capacity N = 80, pure noise is mostly explained perfectly, and an "
    "eighth above it seldom. The chances are Cover's c.",
    note="The step is sharp only as p → ∞: two patients with three genes clash one time in eight.",
)

section.claim(
    "best-margin",
    margin(p, floor(alpha_c(kappa) * p)),
    "~=",
    kappa,
    within=kappa / 10,
    given=[kappa >= half, kappa <= 1, p >= 50],
    at=[{p: 50, kappa: half}, {p: 60, kappa: 1}],
    why="At the load α_c(κ), the best margin of random data is κ.",
    note="The tolerance covers a bias that shrinks as p grows.",
)

section.define(
    "volume-sampled",
    F_sampled(p, N, kappa),
    given=[p >= N, p <= 40],
    counterpart=version_space.median_entropy,
    rests_on=["version-space"],
    why="The median of log(V)/p over such data sets. Each V is sampled on the sphere itself.",
    note=[
        "The mean of log V is −∞ at every p, since two patients may clash.",
        "The error bar is rigorous for the spread between data sets. What it allows for the bias "
        "of the logarithm of a sampled V is only measured.",
    ],
)

section.define(
    "finite-size",
    correction(p),
    log(empty_volume) / p - free / 2,
    implies=that(correction(p), "==", -log(4 * pi * p) / (2 * p) + O(p**-2, (p, oo))),
    why="At finite p the whole sphere falls short of its limit, and V with it.",
)

GENES = 20
# α and κ at which V is sampled, and the remainder that is allowed there, in units of 1/p.
loads = [(Rational(1), Rational(0), half), (half, half, Rational(5, 4))]


def annealed(alpha: Expr, kappa: Expr) -> Expr:
    """F as it would be if each patient took the share H(κ) of whatever volume is left."""
    return free / 2 + alpha * log(erfc(kappa / sqrt(2)) / 2)


section.claim(
    "entropy-sampled",
    *(
        that(
            F_sampled(GENES, alpha * GENES, kappa),
            "~=",
            twice_F(q, alpha, kappa) / 2 + correction(GENES),
            within=remainder / GENES,
            given=[overlapping, Eq(load(q, kappa), alpha)],
        )
        for alpha, kappa, remainder in loads
    ),
    covers="p = 20, two loads",
    why="F is half of f at the saddle. It gives the volume that a typical data set leaves.",
    note="The tolerance is for a remainder of order 1/p, which is measured and not derived: "
    "about 0.4/p at the first load and 1/p at the second, for p from 10 to 40.",
)

section.claim(
    "below-annealed",
    *(
        that(
            F_sampled(GENES, alpha * GENES, kappa), "<", annealed(alpha, kappa) + correction(GENES)
        )
        for alpha, kappa, _ in loads
    ),
    covers="p = 20, two loads",
    why="Rare data sets with a large V dominate its mean, so log V must be averaged, and not V.",
)
