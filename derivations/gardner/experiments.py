"""The capacity against random data: signs are drawn, and the best plane is found."""

from sympy import Rational, Symbol, floor

from numerics._counterparts import experiments
from stepcheck import quantity, that

from .capacity import alpha_c
from .notation import half, kappa, p, slides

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

genes = 40
section.claim(
    "overfitting",
    that(chance(genes, floor(Rational(3, 4) * alpha_c(0) * genes + half)), ">", Rational(3, 4)),
    that(chance(genes, floor(Rational(5, 4) * alpha_c(0) * genes + half)), "<", Rational(1, 4)),
    why="A quarter below capacity pure noise is nearly always explained perfectly, and a quarter "
    "above it hardly ever.",
    note="The step is sharp only as p → ∞: two patients with three genes clash one time in eight.",
)

section.claim(
    "best-margin",
    margin(p, floor(alpha_c(kappa) * p)),
    "~=",
    kappa,
    within=kappa / 4,
    given=[kappa >= half, p >= 50],
    at=[{kappa: half, p: 50}, {kappa: 1, p: 60}],
    why="At the load α_c(κ), the best margin of random data is κ.",
    note="The tolerance covers sampling, and a bias that shrinks as p grows.",
)
