"""The evidence lower bound, for one observation x ∼ N(z, τ²) of a latent z ∼ N(0, 1)."""

from sympy import Eq, Integral, Rational, exp, log, oo, pi, sqrt, symbols
from sympy.stats import Expectation, Normal

from stepcheck import Derivation, quantity

notes = Derivation("elbo", title="The evidence lower bound")
x, z, m, mu = symbols("x z m mu", real=True)
s, sigma, tau = symbols("s sigma tau", positive=True)
Z = Normal("Z", m, s)  # a draw from the approximation q

N = quantity("N", text="N(#1 | #2, #3²)", latex=r"\mathcal N(#1 \mid #2, {#3}^2)")
notes.define(
    "normal", N(z, mu, sigma), exp(-((z - mu) ** 2) / (2 * sigma**2)) / (sqrt(2 * pi) * sigma)
)

KL = quantity("KL", text="KL(#1, #2 ‖ #3, #4)", latex=r"\mathrm{KL}(#1, #2 \,\|\, #3, #4)")
notes.define("divergence", KL(m, s, mu, sigma), Expectation(log(N(Z, m, s) / N(Z, mu, sigma))))
notes.claim(
    "two-gaussians",
    KL(m, s, mu, sigma),
    "==",
    log(sigma / s) + (s**2 + (m - mu) ** 2) / (2 * sigma**2) - Rational(1, 2),
    ">=",
    0,
    attained=[Eq(m, mu), Eq(s, sigma)],
)

evidence = quantity("evidence", text="p(#1)", latex="p(#1)")
notes.define("evidence", evidence(x, tau), Integral(N(x, z, tau) * N(z, 0, 1), (z, -oo, oo)))
notes.claim("marginal", evidence(x, tau), "==", N(x, 0, sqrt(1 + tau**2)))

ELBO = quantity("ELBO")
notes.define("bound", ELBO(x, tau, m, s), Expectation(log(N(x, Z, tau) * N(Z, 0, 1) / N(Z, m, s))))
notes.claim(
    "fit-and-penalty",
    ELBO(x, tau, m, s),
    "==",
    Expectation(log(N(x, Z, tau))) - KL(m, s, 0, 1),
    why="The bound rewards the fit to x, and charges for leaving the prior.",
)

posterior = x / (1 + tau**2), tau / sqrt(1 + tau**2)
notes.claim(
    "lower-bound",
    ELBO(x, tau, m, s),
    "==",
    log(evidence(x, tau)) - KL(m, s, *posterior),
    "<=",
    log(evidence(x, tau)),
    attained=[Eq(m, posterior[0]), Eq(s, posterior[1])],
    why="The gap is the divergence of q from the posterior.",
)
