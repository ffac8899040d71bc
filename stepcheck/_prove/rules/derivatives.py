"""Derivatives, taken only where the function is shown to be smooth around the point."""

from collections.abc import Mapping
from dataclasses import replace

import sympy
from sympy import Derivative, Dummy, Expr, Indexed, IndexedBase, Integral, Product, Sum, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._model import inert
from stepcheck._model.binding import substitute
from stepcheck._model.nodes import Root
from stepcheck._model.quantity import Quantity
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import separate, tidy
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import (
    INFINITIES,
    Exp,
    Power,
    RGamma,
    Smooth,
    Stuck,
    depends,
    differentiated,
    outermost,
    relation,
)

MAX_ORDER = 12
_ENTIRE = (sympy.Add, sympy.Mul, Exp, RGamma, sympy.sin, sympy.cos, sympy.erf)


def derivative(scope: Scope, term: Derivative, at: Mapping[Symbol, Expr] | None = None) -> Expr:
    """The derivative, with its variables and parameters at the values `at`."""
    *inner, (variable, order) = term.variable_count
    at = dict(at or {})
    order = scope.tidy(substitute(order, at))
    if isinstance(variable, Indexed) and not at and order == 1:
        return _by_entry(scope, Derivative(term.expr, *inner) if inner else term.expr, variable)
    if not (isinstance(variable, Symbol) and kinds.is_integer(order)):
        raise Stuck("{} is not a whole number of derivatives by a symbol", term)
    scope.checked.require(relation(order, ">="), "as the order of a derivative")
    body = Derivative(term.expr, *inner) if inner else term.expr
    point = scope.tidy(at.get(variable, variable))
    real = variable.is_real and scope.is_real(point)
    moving, facts = scope.facts.binding("real" if real else "complex")
    still = replace(scope, facts=facts, checking=True, smooth_data=True)

    def nearby(part: Expr) -> Expr | None:
        if not is_smooth(still, part, moving, point):
            return None
        return still.unchecked.tidy(substitute(part, {moving: point}))

    around = replace(scope, facts=facts.near(nearby), smooth_data=True)
    function = around.at(body, at | {variable: moving})
    if not is_smooth(still, function, moving, point):
        hint = "state the points at which it is not; under an integral sign, use exchange()"
        raise Stuck("{} is not known to be differentiable", term.expr, hint)
    if order.is_Integer and order <= MAX_ORDER:
        slope = differentiated(tidy(function), moving, order)
    else:
        slope = _of_any_order(function, moving, order)
    value = replace(scope, checking=True, smooth_data=True).at(slope, {moving: point})
    shown = inert.Subs(term, tuple(at), tuple(at.values())) if at else term
    scope.note("differentiate", Statement(shown, Relation.EQUAL, value))
    return value


def _by_entry(scope: Scope, body: Expr, entry: Indexed) -> Expr:
    """Move the whole sequence in some direction, and then let that be the entry's alone."""
    if body.has(Quantity, Derivative) or any(
        index.has(entry.base) for e in body.atoms(Indexed) for index in e.indices
    ):
        raise Stuck("the prover cannot differentiate {} by an entry", body)
    along, direction = Dummy(real=True), IndexedBase(Dummy("e"), real=True)
    own = [each for each in body.atoms(Indexed) if each.base == entry.base]
    if not entry.is_real:
        along = Dummy()
    moved = inert.replaced(body, {each: each + along * direction[each.indices] for each in own})
    slope = derivative(scope, Derivative(moved, along), {along: sympy.S.Zero})

    def chosen(indices: tuple[Expr, ...]) -> Expr:
        pairs = zip(indices, entry.indices, strict=True)
        return sympy.Mul(*(sympy.KroneckerDelta(*pair, evaluate=False) for pair in pairs))

    steps = {each: chosen(each.indices) for each in slope.atoms(Indexed) if each.base == direction}
    value = scope.normal(inert.replaced(slope, steps))
    scope.note("differentiate", Statement(Derivative(body, entry), Relation.EQUAL, value))
    return value


def _of_any_order(function: Expr, variable: Symbol, order: Expr) -> Expr:
    """The derivative of a finite sum of exponentials e^(cx), each of which it multiplies by c."""
    total = sympy.S.Zero
    for monomial, coefficient in separate(function, variable):
        if isinstance(monomial, Sum):
            inner = _of_any_order(monomial.function, variable, order)
            total += coefficient * inert.Sum(inner, *monomial.limits)
            continue
        rate = tidy(monomial.diff(variable) / monomial)
        if not (monomial == 1 or isinstance(monomial, Exp)) or depends(rate, variable):
            raise Stuck("the prover knows no derivative of order {} for this function", order)
        total += coefficient * Power(rate, order) * monomial
    return total


def is_smooth(scope: Scope, term: Expr, variable: Symbol, point: Expr) -> bool:
    """Whether the normal form `term` is analytic in `variable` around `point`."""
    if term == variable or not depends(term, variable):
        return True
    if isinstance(term, Sum | Product | Integral):
        return _is_smooth_binder(scope, term, variable, point)
    if isinstance(term, Root):
        return _is_smooth_root(scope, term, variable, point)
    if not all(isinstance(x, Expr) and is_smooth(scope, x, variable, point) for x in term.args):
        return False
    if isinstance(term, _ENTIRE):
        return True
    if isinstance(term, AppliedUndef | Smooth):
        return scope.smooth_data and not term.is_integer
    if not (term.is_Pow or isinstance(term, Power | sympy.log | sympy.atan | sympy.asin)):
        return False
    if term.is_Pow or isinstance(term, Power):
        exponent = term.args[1]
        whole = kinds.is_integer(exponent) and not depends(exponent, variable)
        if whole and scope.facts.nonnegative(exponent):
            return True
    value, _ = scope.unchecked.attempt(substitute(term.args[0], {variable: point}))
    if isinstance(value, Stuck):
        return False
    if isinstance(term, sympy.atan):
        return scope.is_real(value)
    if isinstance(term, sympy.asin):
        return scope.facts.positive(1 - value**2)
    if term.is_Pow and term.exp.is_Integer:
        return scope.facts.nonzero(value)
    return scope.facts.positive(value)


def _is_smooth_root(scope: Scope, term: Root, variable: Symbol, point: Expr) -> bool:
    """By the implicit function theorem."""
    (gap,), (unknown,) = term.body, term.variables
    root, _ = scope.unchecked.attempt(substitute(term, {variable: point}))
    if isinstance(root, Stuck) or not is_smooth(
        scope, substitute(gap, {unknown: root}), variable, point
    ):
        return False
    there = inert.Subs(Derivative(substitute(gap, {variable: point}), unknown), [unknown], [root])
    slope, _ = scope.attempt(there)
    return not isinstance(slope, Stuck) and scope.facts.nonzero(tidy(slope))


def _is_smooth_binder(scope: Scope, term: Expr, variable: Symbol, point: Expr) -> bool:
    body, bound, low, high = outermost(term)
    moving = [end for end in (low, high) if depends(end, variable)]
    finite = low not in INFINITIES and high not in INFINITIES
    if not isinstance(term, Integral):
        if moving or not finite or isinstance(term, Product):
            return False
    elif not all(is_smooth(scope, end, variable, point) for end in moving):
        return False
    elif not depends(body, variable):
        # The fundamental theorem of calculus.
        ends = [substitute(end, {variable: point}) for end in moving]
        return all(is_smooth(scope, body, bound, end) for end in ends)
    elif moving or not scope.work.may_exchange:
        return False
    body, inside = scope.facts.enter(term)
    return is_smooth(scope.under(inside), body, variable, point)
