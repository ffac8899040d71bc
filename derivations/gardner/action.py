"""The integral falls apart, by patients and by genes, and leaves an action."""

from sympy import (
    DiracDelta,
    Expr,
    I,
    Integral,
    Limit,
    MatrixSymbol,
    Symbol,
    exp,
    log,
    oo,
    pi,
)

from stepcheck import algebra, extremum, formal_integral, misprint, quantity, that

from .notation import (
    N,
    a,
    alpha,
    b,
    kappa,
    mu,
    n,
    p,
    product_over,
    q_,
    qhat_,
    s,
    slides,
    sum_over,
    zeta_,
)
from .overfitting import above_margin
from .replicas import S, by_replicas, gaussian_data, theta
from .version_space import F

section = slides.section("4", "The action")

patient = quantity("J", text="J(#1)", latex="J(#1)")
gene = quantity("G", text="G(#1, #2)", latex="G(#1, #2)")
action = quantity("Psi", text="Ψ(#1, #2, #3)", latex=r"\Psi(#1, #2, #3)")

# The values that the n replicas give to one patient, or to one gene.
y_, yhat_, theta_ = (MatrixSymbol(name, n, 1) for name in ("y", "yhat", "theta"))
qhat = Symbol("qhat", real=True)

overlap = sum_over(mu, of=theta[a, mu] * theta[b, mu]) / p
overlaps = theta * theta.T / p

J = patient(q_, kappa)
margins = product_over(a, of=2 * pi * above_margin(y_[a, 0], yhat_[a, 0]))

section.define(
    "patient-integral",
    J,
    formal_integral(
        margins * exp(-sum_over(a, b, of=yhat_[a, 0] * q_[a, b] * yhat_[b, 0]) / 2), y_, yhat_
    ),
    why="Up to (2π)ⁿ, the chance that n Gaussian fields with the covariances 𝐪 all exceed κ.",
)

phase = exp(I * sum_over(b, of=yhat_[b, 0] * y_[b, 0]))

patients = section.claim(
    "factorise-patients",
    F,
    "==",
    by_replicas(formal_integral(S * (patient(overlaps, kappa) / (2 * pi) ** n) ** N, zeta_, theta)),
    follows_from=gaussian_data,
    by=algebra(),
    checks=that(phase, "==", product_over(a, of=exp(I * yhat_[a, 0] * y_[a, 0])), by=algebra()),
    erratum=misprint(
        that(phase, "==", product_over(a, of=phase)),
        "The whole sum over replicas stands inside the product over replicas, which multiplies "
        "the exponent by n. Just above, dy and z each lack their replica index.",
        at={n: 2},
    ),
    why="A patient sees the weights only through their overlaps, so all N give the same factor.",
)

all_patients = (J / (2 * pi) ** n) ** N


def fixing(conjugate: Expr, excess: Expr) -> Expr:
    return p * exp(I * p * conjugate * excess) / (2 * pi)


overlap_delta = section.claim(
    "overlap-delta",
    DiracDelta(s),
    "==",
    Integral(fixing(qhat, s), (qhat, -oo, oo)),
    by=algebra(),
    why="Fourier's theorem again, with a variable that is scaled by p.",
)

named = section.claim(
    "overlaps-named",
    F,
    "==",
    by_replicas(
        formal_integral(
            S * all_patients * product_over(a, b, of=DiracDelta(q_[a, b] - overlap)),
            zeta_,
            q_,
            theta,
        )
    ),
    follows_from=patients,
    why="A δ makes each overlap a variable of its own.",
)

inserted = section.claim(
    "overlap-integrals",
    F,
    "==",
    by_replicas(
        formal_integral(
            S * all_patients * product_over(a, b, of=fixing(qhat_[a, b], q_[a, b] - overlap)),
            zeta_,
            q_,
            qhat_,
            theta,
        )
    ),
    follows_from=named,
    by=overlap_delta,
    why="In Fourier form, the exponent is a sum over the genes.",
)

G = gene(zeta_, qhat_)

section.define(
    "gene-integral",
    G,
    formal_integral(
        exp(
            -I * sum_over(a, of=zeta_[a, 0] * theta_[a, 0] ** 2)
            - I * sum_over(a, b, of=theta_[a, 0] * qhat_[a, b] * theta_[b, 0])
        ),
        theta_,
    ),
    why="The integral over the n weights of one gene.",
)

coupling = I * sum_over(a, b, of=qhat_[a, b] * q_[a, b]) + I * sum_over(a, of=zeta_[a, 0])
prefactor = (p / (2 * pi)) ** (n**2) / (2 * pi) ** n

genes = section.claim(
    "factorise-genes",
    F,
    "==",
    by_replicas(
        formal_integral(prefactor * exp(p * coupling) * G**p * all_patients, zeta_, q_, qhat_)
    ),
    follows_from=inserted,
    by=algebra(),
    why="All p genes give the same factor.",
)

Psi = action(zeta_, q_, qhat_, alpha, kappa)

collected = section.define(
    "action",
    Psi,
    coupling + log(G) + alpha * log(J) - alpha * n * log(2 * pi),
    implies=that(
        F,
        "==",
        by_replicas(formal_integral(prefactor * exp(p * Psi), zeta_, q_, qhat_)),
        follows_from=genes,
        by=algebra(),
    ),
    why="Make the overlaps variables 𝐪, with conjugates 𝐪̂. Then the genes factorise too, and all "
    "is a p-th power.",
)

saddle_value = extremum(Psi, zeta_, q_, qhat_)

steepest_descent = section.assume(
    "steepest-descent",
    F,
    "==",
    Limit(saddle_value / n, n, 0),
    follows_from=collected,
    why="For large p the integral is its saddle point. That takes p → ∞ before n → 0.",
)
