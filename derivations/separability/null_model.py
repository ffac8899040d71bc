"""Section 3: Cover's count of the dichotomies of random points, and the shape of its curve."""

from sympy import Abs, Eq, Expr, Heaviside, Limit, Ne, Sum, Symbol, binomial, ceiling, log, oo

from numerics._counterparts import enumeration, geometry, recurrences
from stepcheck import algebra, induction, keep, quantity, that, use

from .classification import separable
from .notation import half, i, k, m, n, p, paper

section = paper.section("3", "Null model of linear separability")

C = quantity("C", text="C_{#1,#2}", latex="C_{#1,#2}")
c = quantity("c", text="c_{#1,#2}", latex="c_{#1,#2}")
C_repeated = quantity("C_repeated", text="C(e₁, e₂, e₁)", latex="C(e_1, e_2, e_1)")
alpha = Symbol("alpha", positive=True)

small_sets = [{n: 1, p: 3}, {n: 2, p: 2}, {n: 2, p: 5}, {n: 3, p: 6}, {n: 4, p: 7}]

section.define(
    "counted",
    C(n, p),
    given=n >= 0,
    counterpart=geometry.dichotomies,
    rests_on=[separable],
    why="The number of separable labellings of p random points, found by trying all of them.",
)

eq2 = section.define(
    "eq2",
    c(n, p),
    2 ** (1 - p) * Sum(binomial(p - 1, i), (i, 0, n - 1)),
    given=n >= 0,
    implies=that(C(n, p), "==", 2**p * c(n, p), given=n >= 1, at=small_sets),
    why="The share of labellings that a plane can realise; (19) and (20) say why it is this sum.",
    note="The text says that the null model fixes m and n, where it means p and n.",
)

monotone = section.claim(
    "cover-monotone",
    that(
        c(n, p) - c(n, p + 1),
        "==",
        binomial(p - 1, n - 1) / 2**p,
        given=n >= 1,
        by=induction(n),
    ).then(">=", 0, attained=n > p, by=algebra()),
    why="One more point can only lose labellings.",
)

section.claim(
    "cover-monotone-dimension",
    c(n + 1, p) - c(n, p),
    "==",
    2 ** (1 - p) * binomial(p - 1, n),
    ">=",
    0,
    given=n >= 0,
    attained=n >= p,
    by=algebra(),
    why="One more dimension can only gain labellings.",
)

vc_dimension = section.claim(
    "vc-dimension",
    that(c(n, p), "==", 1, given=p <= n, by=algebra()),
    that(
        c(n, n + k),
        "<=",
        1 - 2**-n,
        given=n >= 1,
        attained=Eq(k, 1),
        by=[induction(k), monotone, keep(c)],
    ),
    why="Up to p = n the sum is a whole row of Pascal's triangle; after that it lacks some of it.",
)

half_at_capacity = section.claim(
    "half-at-capacity",
    c(n, 2 * n),
    "==",
    half,
    given=n >= 1,
    by=[induction(n), *(use(monotone, {n: n + 1, p: size}) for size in (2 * n, 2 * n + 1))],
    counterpart=lambda n: recurrences.cover_separability(n, 2 * n),
    why="At p = 2n the sum takes exactly half of a row, which is symmetric.",
)


def chebyshev(size: Expr) -> Expr:
    """How far from 0 or 1 the chance of fewer than n heads in p − 1 tosses, which is c, can be.

    With d = |2n − p|, Chebyshev's denominator is (d + 1)², which is at least d² + 3.
    """
    return (size - 1) / ((2 * n - size) ** 2 + 3) / 2


step_limit = section.claim(
    "step-limit",
    that(
        Abs(c(n, p) - Heaviside(2 * n - p)),
        "<=",
        chebyshev(p),
        given=[n >= 1, Ne(p, 2 * n)],
        attained=[Eq(p, 3), n <= 2],
    ),
    that(
        Limit(n * chebyshev(alpha * n), n, oo),
        "==",
        alpha / (2 - alpha) ** 2 / 2,
        given=Ne(alpha, 2),
    ),
    why="Chebyshev's inequality, halved by symmetry, squeezes c to a step at α = 2, at least as "
    "fast as 1/n.",
)


def rounded_up(number: Expr, unit: int) -> Expr:
    return unit * ceiling(number / unit)


section.claim(
    "mnist-bound",
    that(log(c(784, 12000), 10), "~=", "-2356.9958"),
    that(rounded_up(log(c(784, 12000), 10), 1000), "==", -2000),
    note="The paper gives the exponent rounded up, as the bound c < 10⁻²⁰⁰⁰.",
    why="Random labels on as many points as MNIST has threes and sevens are all but never "
    "separable.",
)

general_position = section.claim(
    "general-position",
    that(
        C(n, p),
        "==",
        2**p * c(n, p),
        given=n >= 1,
        at=[{n: 2, p: 3}, {n: 3, p: 5}],
        counterpart=enumeration.dichotomies_on_a_curve,
    ),
    that(C_repeated(), "==", c(2, 2) * 2**2),
    why="While no n or fewer points are dependent the count is the same, for random points as "
    "for points on a curve. With e₁, e₂, e₁ it drops from 6 to that of two points.",
)

section.define(
    "counted-repeated",
    C_repeated(),
    counterpart=lambda: geometry.dichotomies_of([[1, 0], [0, 1], [1, 0]]),
    why="The same count for three points of the plane, of which two coincide.",
)

section.claim(
    "rescaled-bound",
    that(log(c(100, 2000), 10), "~=", "-431.9969"),
    that(rounded_up(log(c(100, 2000), 10), 100), "==", -400),
    note="The paper gives the exponent rounded up, as the bound c < 10⁻⁴⁰⁰.",
    why="The same holds for 2000 images of 10 × 10 pixels.",
)

section.claim(
    "five-outcomes",
    c(n, m),
    "==",
    1,
    given=[m >= 1, m <= n],
    by=vc_dimension,
    rests_on=[general_position],
    why="So m ≤ n points that are not separable cannot be in general position.",
    note="The other four outcomes interpret a measurement, and assert nothing.",
)
