"""The Gaussian integrals in the action, and the condition on the diagonal of q."""

from sympy import (
    Derivative,
    Determinant,
    Eq,
    Expr,
    FunctionMatrix,
    Heaviside,
    I,
    Integral,
    KroneckerDelta,
    Lambda,
    Q,
    exp,
    log,
    oo,
    pi,
    sqrt,
)

from stepcheck import algebra, formal_integral, quantity, that

from .action import J, action, theta_, y_, yhat_
from .notation import a, alpha, b, k_, kappa, n, product_over, q_, slides, sum_over, zeta_

section = slides.section("5", "Order parameter equations")

conjugate = quantity("qhat", text="𝐪̂(#1)", latex=r"\hat{\mathbf{q}}(#1)")
orthant = quantity("L", text="L(#1)", latex="L(#1)")
real_action = quantity("Psi_k", text="Ψ̃(#1, #2, #3)", latex=r"\tilde{\Psi}(#1, #2, #3)")
self_overlap = quantity("q_self", text="q_{0}", latex="q_0")


def form(vector: Expr, matrix: Expr) -> Expr:
    return (vector.T * matrix * vector)[0, 0]


def definite(*matrices: Expr) -> list[Expr]:
    return [is_so(matrix) for matrix in matrices for is_so in (Q.symmetric, Q.positive_definite)]


def gaussian_volume(matrix: Expr) -> Expr:
    return (2 * pi) ** (n / 2) / sqrt(Determinant(matrix))


section.define(
    "conjugate",
    conjugate(k_, zeta_),
    FunctionMatrix(n, n, Lambda((a, b), -I * k_[a, b] / 2 - zeta_[a, 0] * KroneckerDelta(a, b))),
    why="The saddle has imaginary 𝐪̂, so pass to 𝐤.",
)

Psi = action(zeta_, q_, conjugate(k_, zeta_), alpha, kappa)
coupling = sum_over(a, b, of=k_[a, b] * q_[a, b]) / 2
constraint = I * sum_over(a, of=zeta_[a, 0] * (1 - q_[a, a]))
over_theta = Integral(exp(-form(theta_, k_) / 2), (theta_, -oo, oo))

conjugate_shift = section.claim(
    "conjugate-shift",
    Psi,
    "==",
    coupling + constraint + log(over_theta) + alpha * log(J) - alpha * n * log(2 * pi),
    by=algebra(),
    why="In terms of 𝐤, the integral over θ is a real Gaussian.",
)

gaussian_theta = section.claim(
    "gaussian-theta",
    over_theta,
    "==",
    gaussian_volume(k_),
    given=definite(k_),
    by=algebra(),
    why="Along the eigenvectors of 𝐤 the integral falls apart, and the eigenvalues multiply "
    "to det 𝐤.",
    note="At the saddle below, 𝐤 need not be positive definite for any whole n: the result rests "
    "on continuation.",
)

over_yhat = Integral(exp(I * (yhat_.T * y_)[0, 0] - form(yhat_, q_) / 2), (yhat_, -oo, oo))
fields = exp(-form(y_, q_.inv()) / 2)

gaussian_fields = section.claim(
    "gaussian-fields",
    over_yhat,
    "==",
    gaussian_volume(q_) * fields,
    given=[definite(q_), Q.real_elements(y_)],
    by=algebra(),
    why="The Fourier transform of a Gaussian is a Gaussian with the inverse matrix.",
)

L = orthant(q_, kappa)
steps = product_over(a, of=Heaviside(y_[a, 0] - kappa))

field_integral = section.define(
    "field-integral",
    L,
    formal_integral(steps * fields, y_),
    implies=that(
        J, "==", formal_integral(steps * over_yhat, y_), given=definite(q_), by=algebra()
    ).then("==", gaussian_volume(q_) * L, by=gaussian_fields),
    why="Integrate over ŷ first.",
)


def reorganised(first_terms: Expr, det_k: Expr, det_q: Expr, L: Expr, size: Expr) -> Expr:
    constant = size * (1 - alpha) * log(2 * pi) / 2
    return first_terms - log(det_k) / 2 - alpha * log(det_q) / 2 + alpha * log(L) + constant


Psi_k = real_action(zeta_, q_, k_, alpha, kappa)

reorganise = section.define(
    "reorganise",
    Psi_k,
    reorganised(coupling + constraint, Determinant(k_), Determinant(q_), L, n),
    implies=that(
        Psi,
        "==",
        Psi_k,
        given=definite(q_, k_),
        follows_from=conjugate_shift,
        by=[gaussian_theta, field_integral],
    ),
    why="Do both Gaussian integrals, and gather the powers of 2π.",
)

by_zeta = I * (1 - q_[b, b])
a_replica = [b >= 0, b < n]

section.define(
    "unit-diagonal",
    self_overlap(),
    1,
    implies=[
        that(
            Derivative(Psi_k, zeta_[b, 0]),
            "==",
            by_zeta,
            given=[a_replica, definite(q_, k_)],
            by=algebra(),
        ),
        that(q_[b, b], "==", self_overlap(), given=[a_replica, Eq(by_zeta, 0)], by=algebra()),
    ],
    why="Ψ̃ is linear in ζ. It is stationary only if each replica's overlap with itself is 1.",
)
