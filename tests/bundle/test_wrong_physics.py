"""Edits that an author would make who believed them. Each must break a step under the capacity."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest

from stepcheck._judge.step import judge_step
from stepcheck._model.derivation import collecting
from stepcheck._model.steps import outline
from stepcheck._results import BROKEN, Settings
from stepcheck._results.graph import with_dependencies

ROOT = Path(__file__).parents[2]
FROM_THE_ACTION = ("action", "order_parameters", "functional", "saddle")

# The step that is to object, and the edits: a module, what it says, and what it is made to say.
BELIEFS = {
    "twice the load, from the action on": (
        "action",
        *((module, "alpha * ", "2 * alpha * ") for module in FROM_THE_ACTION),
        ("order_parameters", "(1 - alpha)", "(1 - 2 * alpha)"),
        ("functional", "(1 - alpha)", "(1 - 2 * alpha)"),
    ),
    "half the prefactor after rescaling": (
        "transition-rescaled",
        ("capacity", "tail(kappa + z), z) / sqrt(pi))", "tail(kappa + z), z) / sqrt(pi) / 2)"),
    ),
    "an overlap of 2 with itself": (
        "unit-diagonal",
        ("order_parameters", "self_overlap(),\n    1,", "self_overlap(),\n    2,"),
        ("order_parameters", "I * (1 - q_[b, b])", "I * (2 - q_[b, b])"),
    ),
    "the margin −κ for the fields": (
        "field-integrals",
        ("overfitting", " - kappa)", " + kappa)"),
        ("overfitting", "Ne(h, kappa)", "Ne(h, -kappa)"),
    ),
    "the other sign of ζ for a gene": (
        "factorise-genes",
        ("action", "-I * sum_over(a, of=zeta_", "I * sum_over(a, of=zeta_"),
    ),
    "a doubled exponent for the fields": (
        "field-integral",
        ("order_parameters", "form(yhat_, q_) / 2", "form(yhat_, q_)"),
        ("order_parameters", "form(y_, q_.inv()) / 2", "form(y_, q_.inv()) / 4"),
        ("order_parameters", "gaussian_volume(q_)", "gaussian_volume(2 * q_)"),
    ),
    "the other sign of F": (
        "typical-entropy",
        ("version_space", "large_p(log(V) / p)", "-large_p(log(V) / p)"),
    ),
    "twice the value at the saddle": (
        "rs-entropy",
        ("action", "Limit(saddle_value / n", "Limit(2 * saddle_value / n"),
    ),
    "a sphere of twice the size": (
        "replicated",
        ("version_space", "DiracDelta(p - ", "DiracDelta(2 * p - "),
        ("overfitting", "p - theta_squared", "2 * p - theta_squared"),
    ),
    "distances that are not normalised": (
        "replicated",
        ("version_space", "x[j, mu]) / sqrt(p)", "x[j, mu]) / p"),
    ),
    "twice the variance of the data": (
        "cosine-expansion",
        ("replicas", "(height**2) / (2 * p)", "(height**2) / p"),
    ),
    "overlaps that are not normalised": (
        "overlaps-named",
        ("action", "theta[b, mu]) / p", "theta[b, mu])"),
    ),
    "a conjugate variable that is not scaled": (
        "factorise-genes",
        ("action", "p * exp(I * p * conjugate * excess)", "exp(I * conjugate * excess)"),
    ),
    "another shift of the conjugate matrix": (
        "conjugate-shift",
        ("order_parameters", "-I * k_[a, b] / 2", "-I * k_[a, b]"),
        ("order_parameters", "k_[a, b] * q_[a, b]) / 2", "k_[a, b] * q_[a, b])"),
    ),
    "a lost ½ in the entropy of the weights": (
        "reorganise",
        ("order_parameters", "log(det_k) / 2", "log(det_k)"),
    ),
    "n² pairs of replicas": ("rs-action", ("decoupling", "nu * (nu - 1)", "nu * nu")),
    "twice the margin for one replica": (
        "rs-decoupling",
        ("decoupling", "(y, kappa, oo)", "(y, 2 * kappa, oo)"),
        ("decoupling", "(margin - z", "(2 * margin - z"),
    ),
    "another sign of the margin in the transition equation": (
        "exchange-transition",
        ("capacity", "(kappa - z)", "(-kappa - z)"),
    ),
    "twice the pull": ("saddle-q", ("saddle", "sqrt(2 / pi) * sqrt(1", "sqrt(8 / pi) * sqrt(1")),
    "the transition at q = ½": (
        "transition-equation",
        ("capacity", 'Limit(load(q, kappa), q, 1, "-")', "load(half, kappa)"),
    ),
}


def edit(package, edits):
    shutil.copytree(ROOT / "derivations", package, ignore=shutil.ignore_patterns("__pycache__"))
    for name, right, wrong in edits:
        module = package / "gardner" / f"{name}.py"
        source = module.read_text("utf-8")
        assert right in source, right
        module.write_text(source.replace(right, wrong), encoding="utf-8")


@pytest.mark.parametrize("belief", BELIEFS)
def test_wrong_physics_reaches_the_capacity(tmp_path, monkeypatch, belief):
    objector, *edits = BELIEFS[belief]
    edit(tmp_path / "believed", edits)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        with collecting() as records:
            importlib.import_module("believed.gardner.capacity")
    finally:
        for name in [name for name in sys.modules if name.startswith("believed")]:
            del sys.modules[name]
    steps = {step.id: step for step in records}
    outlines = {name: outline(step) for name, step in steps.items()}
    assert f"gardner.{objector}" in with_dependencies(["gardner.capacity-zero"], outlines)
    verdict = judge_step(steps[f"gardner.{objector}"], steps, Settings()).verdict
    assert verdict.status in BROKEN - {"error"}, verdict.reason
    assert "time" not in verdict.reason
