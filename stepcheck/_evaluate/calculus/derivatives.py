"""Derivatives: by Taylor arithmetic where it applies, which is rigorous; else by differences."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import sympy
from flint import acb, arb, ctx, fmpq

from stepcheck._evaluate.calculus.roots import Line
from stepcheck._evaluate.compile.compiler import (
    Code,
    Compiler,
    Frame,
    Varying,
    builds,
    unsupported,
    weight,
)
from stepcheck._evaluate.numbers.exact import Ball, Value, is_exact, narrow
from stepcheck._evaluate.numbers.failures import NoJet, OutOfReach, Undefined
from stepcheck._evaluate.numbers.jets import innermost, taylor, variable
from stepcheck._evaluate.numbers.matrices import Matrix, tabulate
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import accuracy, ball, blurred, integer, magnitude, two_to
from stepcheck._model.binding import free_variables
from stepcheck._model.nodes import Gradient

HIGHEST_ORDER = 60
HIGHEST_DIFFERENCE = 10
_NOT_HOLOMORPHIC = (sympy.re, sympy.im, sympy.conjugate, sympy.Abs, sympy.arg, sympy.sign)


def _by_jet(function: Line, at: Value, order: int, level: int) -> Value:
    def pick(value: Value) -> Value:
        return taylor(value, order, level)[order] * fmpq(math.factorial(order))

    value = function(variable(at, order, level))
    return value.each(pick) if type(value) is Matrix else pick(value)


def _by_differences(function: Line, at: Value, order: int) -> Value:
    """From both sides and with two steps: a kink shows as a gap that does not shrink."""
    if order > HIGHEST_DIFFERENCE:
        raise OutOfReach("a derivative of so high an order")
    size = magnitude(at)
    shift = meter.goal // 2 + 6 + (int(min(-size, 2000)) if -math.inf < size < 0 else 0)
    goal = meter.goal + order * (meter.goal // 2 + 8)
    precision = ctx.prec + order * shift + int(min(max(size, 0), 2000))
    with meter.at(precision, goal), meter.exactly(False):
        step = two_to(-shift)
        centre = ball(at) if is_exact(at) else ball(at).mid()

        @cache
        def value(j: int) -> Ball:
            return ball(function(centre + step * j if j else at if is_exact(at) else centre))

        def difference(stride: int) -> Value:
            try:
                terms = [value(j * stride) * math.comb(order, j) for j in range(order + 1)]
            except Undefined:
                return None
            total = sum((-1) ** (order - j) * term for j, term in enumerate(terms))
            return total / (step * stride) ** order

        value(0)
        ahead, behind = [difference(1), difference(2)], [difference(-1), difference(-2)]
        sides = [side for side in (ahead, behind) if all(d is not None for d in side)]
        if not sides:
            raise Undefined("a derivative is taken at an isolated point")
        if len(sides) == 2:
            gap, wider = ahead[0] - behind[0], ahead[1] - behind[1]
            if not gap.contains(0) and accuracy(gap) > 8 and abs(gap) > abs(wider) * 0.95:
                meter.estimated = True
                raise Undefined("it is not differentiable there")
        fine, coarse = (sum((side[j] for side in sides), arb(0)) / len(sides) for j in (0, 1))
        return narrow(blurred(fine, abs(fine - coarse) * 4 + abs(fine) * two_to(-precision)))


def _mover(
    compiler: Compiler, inner: Code, moved: Any, cost: float
) -> Callable[[Frame], Line] | None:
    """The body as a function of a symbol, or of an entry of a sequence."""
    if moved.is_Symbol and not moved.is_Indexed:
        slot = compiler.slot(moved)

        def of_symbol(frame: Frame) -> Line:
            def value(at: Value) -> Value:
                meter.spend(cost * meter.light)
                return inner(frame | {slot: at})

            return value

        return of_symbol
    if not moved.is_Indexed:
        return None
    indices = compiler.codes(moved.indices)

    def of_entry(frame: Frame) -> Line:
        key = (moved.base, tuple(integer(index(frame)) for index in indices))

        def value(at: Value) -> Value:
            meter.spend(cost * meter.light)
            drawn, memory = compiler.data.drawn, compiler.memory
            before, drawn[key], compiler.memory = drawn[key], at, {}
            try:
                return inner(frame)
            finally:
                drawn[key], compiler.memory = before, memory

        return value

    return of_entry


def _differentiated(compiler: Compiler, term: Any, inner: Code, moved: Any, count: Any) -> Code:
    mover = _mover(compiler, inner, moved, 4 * weight(term.expr))
    if mover is None:
        return unsupported(f"a derivative with respect to {moved} cannot be evaluated")
    place, times = compiler.code(moved), compiler.code(count)
    rough = any(moved in free_variables(node) for node in term.expr.atoms(*_NOT_HOLOMORPHIC))

    def code(frame: Frame) -> Value:
        order, at = integer(times(frame)), place(frame)
        if order is None or order < 0:
            raise Undefined("the order of a derivative is not a natural number")
        if order == 0:
            return inner(frame)
        if order > HIGHEST_ORDER:
            raise OutOfReach("a derivative of so high an order")
        if rough and type(narrow(ball(innermost(at)))) is acb:
            raise Undefined(f"it has no complex derivative in {moved}")
        try:
            return _by_jet(mover(frame), at, order, next(compiler.levels))
        except NoJet:
            exact = at if moved.is_Indexed else frame[compiler.slot(moved)]
            return _by_differences(mover(frame), exact, order)

    return code


@builds(sympy.Derivative)
def _derivative(compiler: Compiler, term: Any, _: Varying) -> Code:
    code = compiler.code(term.expr)
    for moved, count in term.variable_count:
        code = _differentiated(compiler, term, code, moved, count)
    return code


@builds(Gradient)
def _gradient(compiler: Compiler, term: Gradient, _: Varying) -> Code:
    """Each entry moves by itself, whatever the hypotheses say of the matrix."""
    slot, place = compiler.slot(term.variables[0]), compiler.code(term.args[2])
    body, cost = compiler.code(term.body), 4 * weight(term.body)
    mirrored = term.body.atoms(*_NOT_HOLOMORPHIC, sympy.Adjoint)
    rough = any(part.has(*term.variables) for part in mirrored)

    def slope(frame: Frame, at: Value, put: Line) -> Value:
        def function(x: Value) -> Value:
            meter.spend(cost * meter.light)
            return body(frame | {slot: put(x)})

        if rough and type(narrow(ball(innermost(at)))) is acb:
            raise Undefined(f"it has no complex derivative in {term.variables[0]}")
        try:
            return _by_jet(function, at, 1, next(compiler.levels))
        except NoJet:
            return _by_differences(function, at, 1)

    def code(frame: Frame) -> Value:
        whole = place(frame)
        if type(whole) is not Matrix:
            return slope(frame, whole, lambda x: x)

        def by_entry(i: int, j: int) -> Value:
            return slope(frame, whole.rows[i][j], lambda x: whole.with_entry(i, j, x))

        if not term.body.is_Matrix:
            return tabulate(*whole.shape, by_entry)
        rows = [by_entry(i, 0).entries for i in range(whole.shape[0])]
        return Matrix(rows, (len(rows), len(rows[0]) if rows else 0))

    return code
