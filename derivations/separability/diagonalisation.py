"""Section 7.1: the recurrence is a convolution, so a Fourier transform solves it."""

from sympy import Expr, I, KroneckerDelta, Sum, exp, sqrt

from numerics._counterparts import moments, recurrences
from stepcheck import algebra, change_variable, induction, keep, misprint, quantity, that

from .multiplets import pair
from .notation import j, k, l, n, paper, probabilities, q, t
from .null_model import c
from .structure import chat, theta

section = paper.section("7.1", "Diagonalization of the recurrence relation")

gamma = quantity("gamma", text="γ_{#1,#2}", latex=r"\gamma_{#1,#2}")
gamma_ft = quantity("gamma_ft", text="γ̃_{#1}(#3)", latex=r"\tilde\gamma_{#1}(#3)")
theta_ft = quantity("theta_ft", text="θ̃_{#1}(#2)", latex=r"\tilde\theta_{#1}(#2)")
delayed = quantity("delayed", text="γ̃_{#2}(#4; #1)", latex=r"\tilde\gamma_{#2}(#4; #1)")
p_c = quantity("p_c", text="p_{c}", latex="p_c")
Delta_p = quantity("Delta_p", text="Δp", latex=r"\Delta p")
# Defined in sections 7.2 and 7.3.
moment = quantity("moment", text="⟨θ^{#1}⟩_{#2}", latex=r"\langle \theta^{#1} \rangle_{#2}")
variance = quantity("variance", text="σ²_{θ}", latex=r"\sigma_\theta^2")
q_c = quantity("q_c", text="q_{c}(#1, #2)", latex="q_c(#1, #2)")
Delta_q = quantity("Delta_q", text="Δq(#1, #2, #3)", latex=r"\Delta q(#1, #2, #3)")

section.define(
    "eq30",
    "The thermodynamic limit: n, p → ∞ at fixed α = p/n and k.",
    why="Differences between p and kq, or between boundary values, then drop out.",
)

section.define(
    "eq31",
    p_c(n, k),
    k * q_c(n, moment(1, k)),
    given=[n >= 1, probabilities],
    counterpart=moments.critical_size,
    why="Each multiplet holds k points.",
)


section.define(
    "eq31-width",
    Delta_p(n, k),
    k * Delta_q(n, moment(1, k), sqrt(variance(k))),
    given=[n >= 1, probabilities],
    counterpart=moments.width,
    why="The width in points is k times the width in multiplets.",
)

section.define(
    "eq32",
    gamma(n, q, k),
    chat(n + 1, q, k) - chat(n, q, k),
    counterpart=recurrences.gamma,
    why="The gain from one more dimension, which turns out to be a probability law in n.",
)

eq33 = section.claim(
    "eq33",
    gamma(n, q + 1, k),
    "==",
    Sum(theta(k, l) * gamma(n - l, q, k), (l, 0, k)),
    by=algebra(),
    why="(27) is linear, and its coefficients do not depend on n.",
)

eq34 = section.claim(
    "eq34",
    that(gamma(n, 1, k), "==", KroneckerDelta(n, 0), by=algebra()),
    that(gamma(n, q, k), "==", 0, given=n < 0, by=algebra()),
    why="At q = 1 the boundary (20) jumps from 0 to 1 at once.",
    note="For k > 1 that boundary is not exact: with the appendix's, a pair has γ = (ψ₂, 1 − ψ₂).",
)

support = section.claim(
    "gamma-support",
    gamma(n, q, k),
    "==",
    0,
    given=n > k * (q - 1),
    by=[induction(q), eq33],
    why="Each multiplet after the first costs at most k dimensions, so the sums over n are finite.",
)


def with_c(term: Expr) -> Expr:
    return term.replace(gamma, lambda n, q, _: c(n, q))


one_more = gamma(n, q + 1, k)
convolution = Sum(theta(k, n - j) * gamma(j, q, k), (j, n - k, n))

eq35 = section.claim(
    "eq35",
    one_more,
    "==",
    convolution,
    by=[eq33, change_variable(l, n - l)],
    erratum=misprint(
        that(with_c(one_more), "==", with_c(convolution), given=n >= k),
        "It is printed with c in place of γ. With a hat it would be true, but ĉ tends to 1, "
        "so the sum that leads to (38) would diverge.",
        at={n: 2, q: 2, **pair},
        gives="0.583",
    ),
    why="Counted from the other end, (33) is the convolution θ ∗ γ.",
)

section.define(
    "eq36",
    gamma_ft(q, k, t),
    Sum(gamma(n, q, k) * exp(I * n * t), (n, 0, k * (q - 1))),
    rests_on=[support],
    why="The characteristic function of γ. The paper sums to infinity, adding only zeros.",
)

section.define(
    "eq37",
    theta_ft(k, t),
    Sum(theta(k, n) * exp(I * n * t), (n, 0, k)),
    why="The characteristic function of θ.",
)

delay = section.define(
    "delay",
    delayed(l, q, k, t),
    Sum(gamma(n - l, q, k) * exp(I * n * t), (n, 0, k * q)),
    given=l >= 0,
    implies=that(
        delayed(l, q, k, t),
        "==",
        exp(I * l * t) * gamma_ft(q, k, t),
        given=[l >= 0, l <= k],
        by=[change_variable(n, n + l), eq34, support],
    ),
    why="Shifting γ by l multiplies its transform by a phase.",
)

eq38 = section.claim(
    "eq38",
    that(
        gamma_ft(q + 1, k, t), "==", Sum(theta(k, l) * delayed(l, q, k, t), (l, 0, k)), by=eq33
    ).then("==", theta_ft(k, t) * gamma_ft(q, k, t), by=delay),
    rests_on=[eq35],
    why="The transform of a convolution is the product of the transforms.",
)

eq39 = section.claim(
    "eq39",
    gamma_ft(q, k, t),
    "==",
    theta_ft(k, t) ** (q - 1),
    by=[induction(q), eq38, eq34, keep(theta_ft)],
    why="The transform turns (33) into a product, with one factor for each further multiplet.",
)
