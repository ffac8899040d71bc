"""Quantities that are roots or matrices, or that hide a path or a δ."""

import pytest
from sympy import (
    Derivative,
    Function,
    I,
    Integral,
    MatrixSymbol,
    Symbol,
    exp,
    oo,
    pi,
    symbols,
    tanh,
)

from stepcheck import Derivation, quantity, root, that
from stepcheck._judge.claim import judge_statement
from stepcheck._judge.step import judge_step
from stepcheck._results import Settings

x, y, t = symbols("x y t", real=True)
a, n = Symbol("a", positive=True), Symbol("n", integer=True, positive=True)
A, u, v = MatrixSymbol("A", n, n), MatrixSymbol("u", n, 1), MatrixSymbol("v", n, 1)


def defined(parameters, body):
    name = quantity("f")
    Derivation("notes").define("f", name(*parameters), body)
    return name


def tell_apart(left, true, false, evidence="proved"):
    first, second = (
        judge_statement(that(left, "==", right)._claims[0].statement, Settings())
        for right in (true, false)
    )
    assert (first.evidence, second.status) == (evidence, "fail")


@pytest.mark.parametrize(
    ("body", "given", "status", "words"),
    [
        (root(x**3 + x - a, x), (), "defined", ""),
        (root(x**2 - a, x), (), "undecided", "has 2 roots"),
        (root(x - tanh(a * x), x, (0, 2)), (), "undecided", "no root"),
        (root(x - tanh(a * x), x, (0, 2)), a > 1, "defined", ""),
    ],
)
def test_a_root_must_exist_all_over_the_domain(body, given, status, words):
    step = Derivation("notes").define("r", quantity("r")(a), body, given=given)._record
    verdict = judge_step(step, {step.id: step}, Settings()).verdict
    assert verdict.status == status
    assert words in verdict.reason


def test_a_matrix_quantity_takes_other_matrices_and_keeps_its_name():
    image = defined([u], A * u)
    assert (image(u) - image(v)).has(image)
    tell_apart(image(image(u)) - image(v), A * (A * u - v), A * (A.T * u - v))


def test_a_derivative_by_a_path_sees_into_quantities_from_within_a_definition():
    speed = Function("q", real=True)(t).diff(t)
    lagrangian = defined([t], speed**2 / 2)
    momentum = defined([t], Derivative(lagrangian(t), speed))
    tell_apart(momentum(t), speed, 0)


def test_a_plane_wave_is_a_delta_within_a_definition():
    body = Integral(exp(I * t * (x - y)) * exp(-(x**2)), (t, -oo, oo), (x, -oo, oo))
    tell_apart(defined([y], body)(y), 2 * pi * exp(-(y**2)), pi * exp(-(y**2)))
