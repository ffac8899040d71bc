"""Derivatives, and their values at a point: f′(0), q̇(t), d/dt, ∂/∂x."""

from collections.abc import Iterable
from dataclasses import replace

import sympy
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef

from stepcheck._model import inert
from stepcheck._model.nodes import Gradient
from stepcheck._model.quantity import Quantity
from stepcheck._typeset.arithmetic import AS_WRITTEN, Layout, is_primed
from stepcheck._typeset.boxes import (
    Box,
    Call,
    Derivative,
    Fenced,
    Glyph,
    Indexed,
    Postfix,
    Power,
    equation,
)
from stepcheck._typeset.names import name_box

_MOST_PRIMES = 3
_TIME = "t"
_DOTS = {1: ("\u0307", "dot"), 2: ("\u0308", "ddot")}


def box(term: Basic, layout: Layout) -> Box | None:
    match term:
        case sympy.Derivative() if is_primed(term):
            return Call(_derived_name(term, layout), (layout(term.expr.args[0]),))
        case sympy.Derivative():
            shown = layout(term.expr)
            for variable, order in term.variable_count:
                count = None if order == 1 else layout(order)
                shown = Derivative(shown, count, layout(variable), _is_total(term.expr, variable))
            return shown
        case sympy.Subs() if is_primed(term.expr) and term.expr.expr.args == term.variables:
            return Call(_derived_name(term.expr, layout), (layout(term.point[0]),))
        case sympy.Subs():
            return _at(layout(term.expr), zip(term.variables, term.point, strict=True), layout)
        case Gradient():
            body, (variable,), place = term.args
            return _at(
                Derivative(layout(body), None, layout(variable)), [(variable, place)], layout
            )
    return None


def primed(name: Box, order: Expr, layout: Layout) -> Box:
    """The name of a function's derivative: f″, f⁽ⁿ⁾."""
    if order == 0:
        return name
    if order.is_Integer and order <= _MOST_PRIMES and not isinstance(name, Postfix):
        return Postfix(name, "'" * int(order))
    return Power(name, Fenced("()", (layout(order),)))


def _derived_name(derivative: sympy.Derivative, layout: Layout) -> Box:
    ((variable, order),) = derivative.variable_count
    name = name_box(derivative.expr.func.__name__)
    in_time = variable.is_Symbol and variable.name == _TIME and order in _DOTS
    return (_dotted(name, int(order)) if in_time else None) or primed(name, order, layout)


def _dotted(name: Box, order: int) -> Box | None:
    """Only a single letter has room for dots."""
    if isinstance(name, Indexed) and (base := _dotted(name.base, order)):
        return replace(name, base=base)
    if not isinstance(name, Glyph) or len(name.text) > 1:
        return None
    mark, command = _DOTS[order]
    return Glyph(name.text + mark, name.ascii + "'" * order, rf"\{command}{{{name.latex}}}")


def _is_total(body: Basic, variable: Basic) -> bool:
    """Whether it follows a path, as in d/dt L(q(t)). A ∂ would say that the path is held fixed."""
    if AS_WRITTEN.get() or not variable.is_Symbol:
        return False
    moving = [applied.args for applied in _functions(body) if applied.has(variable)]
    fields = [
        arguments
        for arguments in moving
        if arguments[1:] and [each for each in arguments if each.has(variable)] == [variable]
    ]
    return bool(moving) and not fields


def _functions(term: Basic, within: frozenset[type] = frozenset()) -> set[Basic]:
    """The values of arbitrary functions in `term`, and in the quantities that it names."""
    found: set[Basic] = term.atoms(AppliedUndef)
    for applied in term.atoms(Quantity):
        definition = applied.definition
        if definition and definition.body is not None and type(applied) not in within:
            values = dict(zip(definition.parameters, applied.args, strict=False))
            inner = _functions(definition.body, within | {type(applied)})
            found |= {inert.replaced(value, values) for value in inner}
    return found


def _at(body: Box, values: Iterable[tuple[Basic, Basic]], layout: Layout) -> Box:
    """A bound variable that gets the value of its namesake needs no mention."""
    pairs = [(layout(old), layout(new)) for old, new in values]
    point = tuple(equation(old, new) for old, new in pairs if old != new)
    return Indexed(Fenced("[]", (body,)), point) if point else body
