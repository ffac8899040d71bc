"""The capacity against random data: signs are drawn, and the best plane is found."""

from sympy import Rational, S, Symbol, floor

from numerics._counterparts import experiments
from stepcheck import quantity, that

from ..separability.null_model import c
from .capacity import alpha_c
from .notation import half, p, slides

section = slides.section("8", "Theory against experiment")

chance = quantity("chance", text="P_{#1}(N = #2)", latex="P_{#1}(N = #2)")
margin = quantity("margin", text="κ_{#1}(N = #2)", latex=r"\kappa_{#1}(N = #2)")
N = Symbol("N", integer=True, positive=True)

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

slack = Rational(1, 100)

section.claim(
    "overfitting",
    that(40 * alpha_c(0), "==", 80),
    that(c(40, 70), "~=", Rational(8, 9), "~=", chance(40, 70), within=slack)
    .then(">", half, ">", chance(40, 90))
    .then("~=", Rational(1, 7), "~=", c(40, 90), within=slack),
    why="An eighth below capacity pure noise is mostly explained perfectly, and an eighth above "
    "it seldom. The chances are Cover's c.",
    note="The step is sharp only as p → ∞: two patients with three genes clash one time in eight.",
)

section.claim(
    "best-margin",
    *(
        part
        for width, genes, patients in [(half, 50, 48), (S.One, 60, 31)]
        for part in (
            that(floor(alpha_c(width) * genes), "==", patients),
            that(margin(genes, patients), "~=", width, within=width / 10),
        )
    ),
    why="At the load α_c(κ), the best margin of random data is κ.",
    note="The tolerance covers a bias that shrinks as p grows.",
)
