"""Section 6.2: the same argument for pairs of points, on average over the ensemble."""

from collections.abc import Callable

from sympy import Abs, Eq, Expr, MatrixSymbol, Piecewise, Q, Rational, Symbol, sign

from numerics._counterparts import pairs
from stepcheck import Step, algebra, quantity, that

from .notation import half, n, paper, q, rho, s
from .single_points import cover_step
from .structure import ensemble, psi2

section = paper.section("6.2", "Mean-field approach for pairs of points")

extended = quantity("extended", text="Q_{#1,#2}", latex="Q_{#1,#2}")
orthogonal = quantity("orthogonal", text="R_{#1,#2}", latex="R_{#1,#2}")
tilted = quantity("w", text="w", latex="w")
counted = quantity("counted", text="Ĉ_{#1,#2}", latex=r"\hat C_{#1,#2}")
mean_count = quantity("mean_count", text="⟨Ĉ_{#1,#2}⟩", latex=r"\langle \hat C_{#1,#2} \rangle")
Chat = quantity("Chat", text="Ĉ_{#1,#2}", latex=r"\hat C_{#1,#2}")
chat2 = quantity("chat_pairs", text="ĉ_{#1,#2}", latex=r"\hat c_{#1,#2}")

psi_2 = Symbol("psi_2", real=True)
left = Symbol("d", integer=True, nonnegative=True)
epsilon = Symbol("epsilon", positive=True)
# The label that the dichotomy ϕ gives to ξ̄.
phi = Symbol("phi_xibar", real=True)
# The new point, any other point, and a weight vector.
xi, x, w_0 = (MatrixSymbol(name, n, 1) for name in ("xi", "x", "w_0"))
# The counts, averaged over the ensemble; those of q pairs by the dimension that is left.
C_next, Q_mean, R_mean = (
    Symbol(name, real=True) for name in ("Chat_{n,q+1}", "Q_{n,q}", "R_{n,q}")
)
C_mean = {
    n: Symbol("Chat_{n,q}", real=True),
    n - 1: Symbol("Chat_{n-1,q}", real=True),
    n - 2: Symbol("Chat_{n-2,q}", real=True),
}

configurations = [{n: 3, q: 4, s: 1}, {n: 4, q: 5, s: 2}, {n: 4, q: 6, s: 3}, {n: 3, q: 5, s: 5}]

section.define(
    "pairs-counted",
    counted(left, q, n, s),
    given=[n - 2 <= left, left <= n],
    counterpart=pairs.counted,
    rests_on=[ensemble],
    why="The admissible dichotomies of q random pairs at overlap ½. Held orthogonal to one or "
    "both points of the next pair, w has d = n − 1 or n − 2 dimensions left.",
)
section.define(
    "pairs-extended",
    extended(n, q, s),
    given=n >= 2,
    counterpart=pairs.extended,
    why="The same count with one point of the next pair added, under a label of its own.",
)
section.define(
    "pairs-orthogonal",
    orthogonal(n, q, s),
    given=n >= 2,
    counterpart=pairs.extended_orthogonally,
    why="The same, for a w that is orthogonal to the pair's other point.",
)
section.define(
    "pairs-averaged",
    mean_count(n, q, rho),
    given=[n >= 2, rho > -1, rho < 1],
    counterpart=pairs.mean_count,
    rests_on=[ensemble],
    why="The number of admissible dichotomies, averaged over sampled data sets.",
)

pair_step = section.claim(
    "pair-step",
    extended(n, q, s),
    "==",
    counted(n, q, n, s) + counted(n - 1, q, n, s),
    given=n >= 2,
    at=configurations,
    rests_on=[cover_step],
    why="Adding one free point is Cover's step.",
)


def dot(first: Expr, second: Expr) -> Expr:
    return (first.T * second)[0, 0]


section.define(
    "tilted",
    tilted(w_0, xi, epsilon, phi),
    w_0 + epsilon * phi * xi,
    given=n >= 1,
    why="A weight vector w₀, tilted towards the new point ξ or away from it, according to the "
    "label that the dichotomy ϕ gives to its partner.",
)

w = tilted(w_0, xi, epsilon, phi)
labelled = [n >= 1, Q.real_elements(w_0), Q.real_elements(xi), Eq(phi**2, 1)]

tilt = section.claim(
    "eq21",
    that(
        sign(dot(w, xi)),
        "==",
        phi,
        given=[labelled, Eq(dot(w_0, xi), 0), Eq(dot(xi, xi), 1)],
        by=algebra(),
    ),
    that(
        sign(dot(w, x)),
        "==",
        sign(dot(w_0, x)),
        given=[labelled, Q.real_elements(x), epsilon * Abs(dot(xi, x)) < Abs(dot(w_0, x))],
        by=algebra(),
    ),
    why="Let w₀ realise ϕ and be orthogonal to ξ. Then the tilt alone decides the sign of ξ. For a "
    "small enough ε each of the finitely many other points x keeps its sign, so w realises ϕ too.",
)

mean_field = section.assume(
    "mean-field",
    "Where the new point's sign is forced, it is the right one with the chance ψ of a random w.",
    why="A w that solves the earlier constraints is treated as if it were uniform on the sphere.",
    note="For pairs this matches the ensemble average, though not a single data set. "
    "From k = 3 on it is measurably off: see the conic derivation.",
)

eq22 = section.given(
    "eq22",
    C_next,
    "==",
    R_mean + psi_2 * (Q_mean - R_mean),
    rests_on=[mean_field, tilt],
    why="Of the Q dichotomies, R always extend, and the rest do so with the chance ψ₂.",
    note="These are averages over the ensemble. The paper writes Q out as its two terms.",
)

eq23 = section.claim(
    "eq23",
    orthogonal(n, q, s),
    "==",
    counted(n - 1, q, n, s) + counted(n - 2, q, n, s),
    given=n >= 2,
    at=configurations,
    rests_on=[cover_step],
    why="It is Cover's step again, in the n − 1 dimensions that are left to w.",
)


def averaged(step: Step) -> Eq:
    """An equation that is linear in the counts of each data set holds for their averages."""
    means = {counted(d, q, n, s): mean for d, mean in C_mean.items()}
    means |= {extended(n, q, s): Q_mean, orthogonal(n, q, s): R_mean}
    return Eq(step.lhs, step.rhs).xreplace(means)


eq24 = section.claim(
    "eq24",
    C_next,
    "==",
    psi_2 * C_mean[n] + C_mean[n - 1] + (1 - psi_2) * C_mean[n - 2],
    given=[averaged(pair_step), averaged(eq23)],
    follows_from=eq22,
    by=algebra(),
    rests_on=[pair_step, eq23],
    why="Put Q and R into (22), and collect the terms.",
)

one_fewer = {mean: Chat(d, q - 1, psi_2) for d, mean in C_mean.items()}

section.define(
    "pairs-solved",
    Chat(n, q, psi_2),
    Piecewise(
        (0, n <= 0),
        (2 * psi_2, Eq(q, 1) & Eq(n, 1)),
        (2, Eq(q, 1)),
        (eq24.rhs.xreplace(one_fewer), True),
    ),
    implies=that(
        mean_count(n, q, rho),
        "==",
        Chat(n, q, psi2(rho)),
        given=[n >= 2, rho > -1, rho < 1],
        at=[{n: 3, q: 4, rho: half}, {n: 2, q: 2, rho: -Rational(9, 10)}, {n: 5, q: 3, rho: -half}],
    ),
    rests_on=[eq24],
    why="Run (24) from the appendix's values at q = 1. The result is the sampled average.",
)


def pair_recurrence(table: Callable[[Expr], Expr], chance: Expr) -> Expr:
    """The right side of (25), for a table of values by dimension."""
    return chance / 2 * table(n) + table(n - 1) / 2 + (1 - chance) / 2 * table(n - 2)


eq25 = section.define(
    "eq25",
    chat2(n, q, psi_2),
    Chat(n, q, psi_2) / 2**q,
    implies=that(
        chat2(n, q + 1, psi_2),
        "==",
        pair_recurrence(lambda dimension: chat2(dimension, q, psi_2), psi_2),
        given=n >= 1,
        by=algebra(),
    ),
    why="Divide (24) by the number of admissible labellings.",
)
