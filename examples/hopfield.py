"""The capacity of the Hopfield model, after Amit, Gutfreund and Sompolinsky (1985)."""

from sympy import Sum, erf, exp, oo, pi, sign, sqrt, symbols
from sympy.stats import Rademacher, Variance

from stepcheck import Derivation, Dz, iid, maximum, quantity

notes = Derivation("hopfield", title="The capacity of the Hopfield model")
N, P, j, mu = symbols("N P j mu", integer=True, positive=True)
alpha, m, r, y = symbols("alpha m r y", positive=True)
C, z = symbols("C z", real=True)
xi = iid(Rademacher("xi"))

crosstalk = Sum(xi[mu, 1] * xi[mu, j] * xi[1, j], (j, 2, N), (mu, 2, P)) / N
notes.claim(
    "crosstalk",
    Variance(crosstalk),
    "==",
    (P - 1) * (N - 1) / N**2,
    why="In the first pattern, the others add noise of variance α = P/N to the field on a neuron.",
)

overlap = notes.given(
    "overlap",
    m,
    "==",
    Dz(sign(m + sqrt(alpha * r) * z), z),
    why="At zero temperature each neuron follows its field. Feedback raises the noise to αr.",
)
response = notes.given(
    "response", C, "==", sqrt(2 / (pi * alpha * r)) * exp(-(m**2) / (2 * alpha * r))
)
noise = notes.given("noise", sqrt(r), "==", 1 / (1 - C))
signal = notes.given(
    "signal", y, "==", m / sqrt(2 * alpha * r), why="The ratio of signal to noise."
)

retrieval = notes.claim(
    "retrieval", m, "==", erf(y), follows_from=[overlap, signal], why="Take the average."
)
single = notes.claim(
    "single-equation",
    y * (sqrt(2 * alpha) + 2 / sqrt(pi) * exp(-(y**2))),
    "==",
    erf(y),
    follows_from=[retrieval, response, noise, signal],
    why="Eliminate m, r and C.",
)

load = quantity("load", text="α(#1)", latex=r"\alpha(#1)")
notes.define("load", load(y), (erf(y) / y - 2 / sqrt(pi) * exp(-(y**2))) ** 2 / 2)
solved = notes.claim("solved", alpha, "==", load(y), follows_from=single, why="Solve for α.")

notes.claim(
    "capacity",
    maximum(load(y), y, between=(0, oo)),
    "~=",
    "0.1379056",
    rests_on=solved,
    why="Above this load no y > 0 solves the equation, and the pattern is lost.",
)
