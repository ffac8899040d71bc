"""The replica-symmetric ansatz, and its matrices for any n."""

from sympy import (
    Determinant,
    Expr,
    Identity,
    Inverse,
    Limit,
    MatAdd,
    MatMul,
    Ne,
    OneMatrix,
    Symbol,
    Trace,
)

from numerics._counterparts import replica
from stepcheck import algebra, extremum, quantity, that

from .action import saddle_value, steepest_descent
from .notation import K, alpha, k, kappa, n, q, slides, zeta_
from .order_parameters import real_action, reorganise, self_overlap
from .version_space import F

section = slides.section("6", "Replica symmetry")

overlaps = quantity("q_RS", text="𝐪_{RS}", latex=r"\mathbf{q}_{\mathrm{RS}}")
conjugates = quantity("k_RS", text="𝐤_{RS}", latex=r"\mathbf{k}_{\mathrm{RS}}")
inverse_off = quantity("r", text="r", latex="r")

identity, ones = Identity(n), OneMatrix(n, n)


def symmetric(diagonal: Expr, off: Expr) -> Expr:
    return (diagonal - off) * identity + off * ones


def determinant(diagonal: Expr, off: Expr, size: Expr = n) -> Expr:
    return (size * off + diagonal - off) * (diagonal - off) ** (size - 1)


section.define(
    "rs-overlaps",
    overlaps(q, n),
    MatAdd(MatMul(self_overlap() - q, identity), q * ones),  # plain + would write q₀ out
    why="Any two replicas have the same overlap q.",
)
section.define(
    "rs-conjugates",
    conjugates(K, k, n),
    symmetric(K, k),
    why="𝐤 is taken to have the same form.",
)

q_RS, k_RS = overlaps(q, n), conjugates(K, k, n)
symmetric_action = real_action(zeta_, q_RS, k_RS, alpha, kappa)
symmetric_saddle = extremum(symmetric_action, K, k, q)

ansatz = section.assume(
    "rs-ansatz",
    saddle_value,
    "==",
    symmetric_saddle,
    by=reorganise,
    why="For κ ≥ 0 the solutions form one convex body, so no pair of replicas is special.",
    note="For κ < 0 they do not, and near capacity this saddle is unstable.",
)

symmetric_entropy = section.claim(
    "rs-entropy",
    F,
    "==",
    Limit(symmetric_saddle / n, n, 0),
    follows_from=steepest_descent,
    by=ansatz,
    why="Three numbers are left to vary.",
)

centring = identity - ones / n
eigenvalues = section.claim(
    "rs-eigenvalues",
    that(k_RS * ones, "==", (n * k + K - k) * ones, by=algebra()),
    that(k_RS * centring, "==", (K - k) * centring, by=algebra()),
    checks=that(Trace(centring), "==", n - 1, by=algebra()),
    why="The columns of the all-ones matrix 𝟏 are one eigenvector. I − 𝟏/n projects on the n − 1 "
    "directions whose entries sum to zero.",
)

determinants = section.claim(
    "rs-determinants",
    that(Determinant(k_RS), "==", determinant(K, k), by=algebra(), counterpart=replica.determinant),
    that(
        Determinant(q_RS),
        "==",
        determinant(1, q),
        by=algebra(),
        counterpart=replica.overlap_determinant,
    ),
    rests_on=[eigenvalues],
    why="Multiply the eigenvalues.",
)

r, R = inverse_off(n, q), Symbol("R", real=True)

inverse = section.define(
    "rs-inverse",
    r,
    -q / ((1 - q) * (1 - q + n * q)),
    implies=that(
        Inverse(q_RS),
        "==",
        identity / (1 - q) + r * ones,
        given=[Ne(q, 1), Ne(1 - q + n * q, 0)],
        by=algebra(),
        counterpart=replica.inverse_overlaps,
    ),
    checks=that(
        q_RS * symmetric(R, r),
        "==",
        (n * q * r + q * (R - r) + r * (1 - q)) * ones + (R - r) * (1 - q) * identity,
        given=[Ne(q, 1), Ne(1 - q + n * q, 0)],
        by=algebra(),
    ),
    why="The inverse has the same form. In the product, the coefficient of 𝟏 must vanish and "
    "that of I be one.",
)
