"""The pendulum, from its Lagrangian to the first correction of its period."""

from sympy import Derivative, Function, Integral, O, cos, elliptic_k, pi, sin, sqrt, symbols

from stepcheck import Derivation, quantity

notes = Derivation("pendulum", title="The period of a pendulum")
m, g, l, theta0 = symbols("m g l theta_0", positive=True)
t, phi = symbols("t phi", real=True)
theta = Function("theta", real=True)(t)
speed = theta.diff(t)

L, E, T = quantity("L"), quantity("E"), quantity("T")
notes.define("lagrangian", L(t, m, g, l), m * l**2 * speed**2 / 2 + m * g * l * cos(theta))
lagrangian = L(t, m, g, l)

euler_lagrange = notes.given(
    "euler-lagrange", Derivative(lagrangian, speed, t), "==", Derivative(lagrangian, theta)
)
motion = notes.claim(
    "motion", theta.diff(t, 2), "==", -g / l * sin(theta), follows_from=euler_lagrange
)

notes.define("energy", E(t, m, g, l), speed * Derivative(lagrangian, speed) - lagrangian)
conserved = notes.claim("conserved", Derivative(E(t, m, g, l), t), "==", 0, follows_from=motion)

turning = notes.given(
    "turning-point",
    E(t, m, g, l),
    "==",
    -m * g * l * cos(theta0),
    rests_on=conserved,
    why="The pendulum is at rest at the angle θ₀.",
)
rate = notes.claim(
    "speed", speed**2, "==", 2 * g / l * (cos(theta) - cos(theta0)), follows_from=turning
)

notes.define(
    "period",
    T(theta0, g, l),
    4 * Integral(1 / sqrt(2 * g / l * (cos(phi) - cos(theta0))), (phi, 0, theta0)),
    given=theta0 < pi,
    rests_on=rate,
    why="A quarter of the period takes it from 0 to θ₀.",
)
notes.claim(
    "elliptic",
    T(theta0, g, l),
    "==",
    4 * sqrt(l / g) * elliptic_k(sin(theta0 / 2) ** 2),
    given=theta0 < pi,
    why="Substitute sin(φ/2) = sin(θ₀/2) sin u.",
)
notes.claim(
    "correction", T(theta0, g, l), "==", 2 * pi * sqrt(l / g) * (1 + theta0**2 / 16) + O(theta0**4)
)
