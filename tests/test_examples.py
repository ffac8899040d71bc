"""The derivations in examples/ pass, and a typo in any of their steps does not."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"
# Each step with a formula has one typo here: as written, and mistyped.
TYPOS = {
    "hopfield": {
        "crosstalk": ("(P - 1) * (N - 1)", "P * (N - 1)"),
        "overlap": ("m + sqrt(alpha * r) * z", "m + alpha * r * z"),
        "response": ("sqrt(2 / (pi * alpha * r))", "sqrt(1 / (pi * alpha * r))"),
        "noise": ("1 / (1 - C)", "1 / (1 + C)"),
        "signal": ("m / sqrt(2 * alpha * r)", "m / sqrt(alpha * r)"),
        "retrieval": ('m, "==", erf(y)', 'm, "==", erf(2 * y)'),
        "single-equation": ("sqrt(2 * alpha) +", "sqrt(2 * alpha) -"),
        "load": ("** 2 / 2)", "** 2 / 4)"),
        "solved": ('alpha, "==", load(y)', 'alpha**2, "==", load(y)'),
        "capacity": ("0.1379056", "0.1397056"),
    },
    "ridge": {
        "loss": ("+ lam * w.T * w", "- lam * w.T * w"),
        "gradient": ("(X * w - y)", "(y - X * w)"),
        "stationary": ("ZeroMatrix(d, 1)", "w"),
        "normal-equations": ("+ lam * I_d) * w", "+ 2 * lam * I_d) * w"),
        "estimate": (".inv() * X.T * y)", " * X.T * y)"),
        "solution": ("    w_hat(lam),\n    follows", "    -w_hat(lam),\n    follows"),
        "minimum": ("step.T * (X.T * X + lam", "step.T * (X.T * X - lam"),
        "woodbury": ("(I_d - X.T", "(I_d + X.T"),
        "dual": ("lam * I_n).inv() * y", "I_n).inv() * y"),
    },
    "evidence_bound": {
        "normal": ("(sqrt(2 * pi) * sigma)", "(sqrt(pi) * sigma)"),
        "divergence": ("N(Z, m, s) / N(Z, mu, sigma)", "N(Z, mu, sigma) / N(Z, m, s)"),
        "two-gaussians": ("log(sigma / s)", "log(s / sigma)"),
        "evidence": ("N(z, 0, 1), (z, -oo", "N(z, 0, 1), (z, 0"),
        "marginal": ("0, sqrt(1 + tau**2))", "0, 1 + tau)"),
        "bound": ("* N(Z, 0, 1) / N", "* N(Z, 0, 1) * N"),
        "fit-and-penalty": ("- KL(m, s, 0, 1)", "+ KL(m, s, 0, 1)"),
        "lower-bound": ("x / (1 + tau**2)", "x / (1 + tau)"),
    },
    "pendulum": {
        "lagrangian": ("/ 2 + m * g", "/ 2 - m * g"),
        "euler-lagrange": ('"==", Derivative(lagrangian', '"==", -Derivative(lagrangian'),
        "motion": ("-g / l * sin", "-l / g * sin"),
        "energy": ("speed) - lagrangian", "speed) + lagrangian"),
        "conserved": ('t), "==", 0', 't), "==", 1'),
        "turning-point": ("-m * g * l * cos(theta0)", "m * g * l * cos(theta0)"),
        "speed": ("2 * g / l * (cos(theta) -", "g / l * (cos(theta) -"),
        "period": ("4 * Integral", "2 * Integral"),
        "elliptic": ("sin(theta0 / 2) ** 2", "sin(theta0 / 2)"),
        "correction": ("theta0**2 / 16", "theta0**2 / 8"),
    },
}


def steps_of(project, name, text):
    project.write(f"{name}.py", text)
    return project.check(f"{name}.py").steps


@pytest.mark.parametrize("name", TYPOS)
def test_it_passes_and_a_typo_in_any_step_fails(project, name):
    text = (EXAMPLES / f"{name}.py").read_text("utf-8")
    steps = steps_of(project, name, text)
    assert {step["status"] for step in steps.values()} <= {"pass", "defined", "assumed"}
    assert {key.partition(".")[2] for key in steps} == set(TYPOS[name])
    for step, (right, wrong) in TYPOS[name].items():
        assert text.count(right) == 1, step
        mistyped = steps_of(project, name, text.replace(right, wrong))
        assert "fail" in {each["status"] for each in mistyped.values()}, step
