"""The capacity against random data: signs are drawn, and the best plane is found."""

from sympy import floor

from numerics._counterparts import experiments
from stepcheck import quantity, that

from ..separability.null_model import c
from .capacity import alpha_c
from .notation import N, half, kappa, p, slides

section = slides.section("13", "Theory against experiment")

chance = quantity("chance", text="P_{#1}(N = #2)", latex="P_{#1}(N = #2)")
margin = quantity("margin", text="κ_{#1}(N = #2)", latex=r"\kappa_{#1}(N = #2)")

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
