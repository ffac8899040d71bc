"""The perceptron, and the volume of the weights that explain the data."""

from sympy import (
    DiracDelta,
    Eq,
    Expr,
    Heaviside,
    KroneckerDelta,
    Limit,
    MatrixSymbol,
    Ne,
    Subs,
    Symbol,
    log,
    oo,
    sign,
    sqrt,
)
from sympy.stats import Rademacher

from numerics._counterparts import enumeration
from stepcheck import algebra, formal_integral, iid, quantity, that

from .notation import N, alpha, j, kappa, mu, p, product_over, slides, sum_over

section = slides.section("1", "Linear separability of data")

predictive = quantity("predictive", text="genes(#1)", latex=r"\mathrm{genes}(#1)")
realisable = quantity("realisable", text="labellings", latex=r"\mathrm{labellings}")
distance = quantity("d", text="d_{#1}", latex="d_{#1}")
volume = quantity("V", text="V(#1)", latex="V(#1)")
entropy = quantity("F", text="F", latex="F")

x, t = iid(Rademacher("x")), iid(Rademacher("t"))
theta = MatrixSymbol("theta", p, 1)
outcome, h = Symbol("t", integer=True), Symbol("h", real=True)
shuffled = Symbol("shuffled", integer=True, nonnegative=True)

section.define(
    "predictive-genes",
    predictive(shuffled),
    given=shuffled <= 1,
    counterpart=enumeration.predictive_genes,
    why="How many of the example's 60 genes tell its four patients' outcomes: the true ones (0), "
    "or the shuffled ones (1).",
)
section.define(
    "realisable-outcomes",
    realisable(),
    counterpart=enumeration.realisable_outcomes,
    why="How many labellings of those four patients some plane realises.",
)

section.claim(
    "motivating-example",
    that(predictive(0), "==", 9),
    that(predictive(1), "==", 3),
    that(realisable(), "==", 2**4),
    why="Chance alone makes one gene in eight a perfect signature, for any outcomes at all.",
)

model = section.define(
    "model",
    "From p genes x = ±1, the outcome t = ±1 is taken to be sgn(θ·x).",
    why="This is a perceptron whose plane passes through the origin.",
)

constraints = section.claim(
    "constraints",
    KroneckerDelta(outcome, sign(h)),
    "==",
    Heaviside(outcome * h),
    given=[Eq(outcome**2, 1), Ne(h, 0)],
    by=algebra(),
    rests_on=[model],
    why="The prediction from the field h = θ·x is right exactly when t·h is positive.",
)

section.define(
    "margin",
    distance(j, theta),
    t[j] * sum_over(mu, of=theta[mu, 0] * x[j, mu]) / sqrt(p),
    rests_on=[constraints],
    why="With |θ|² = p, this is how far patient j lies on the right side of the plane θ·x = 0.",
    note="The slide introduces it as Δ and then writes d.",
)

V = volume(kappa, N, p)
theta_squared = (theta.T * theta)[0, 0]
classified = product_over(j, of=Heaviside(distance(j, theta) - kappa))

section.define(
    "version-space",
    V,
    formal_integral(DiracDelta(p - theta_squared) * classified, theta),
    why="The volume of the weights that classify all N patients with the margin κ.",
    note="V = 0 rules out only the margin κ: a single point is separable, but not with κ > √p.",
)


def large_p(term: Expr) -> Expr:
    return Limit(Subs(term, N, alpha * p), p, oo)


F = entropy(alpha, kappa)

section.define(
    "entropy-definition",
    F,
    large_p(log(V) / p),
    why="V is exponential in p. So F is finite while the margin κ can be reached, and −∞ beyond.",
)
