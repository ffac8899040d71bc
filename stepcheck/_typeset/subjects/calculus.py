"""Sums, products, integrals, limits and remainders."""

from functools import lru_cache

import sympy
from sympy import Basic, Expr, S

from stepcheck._model import inert
from stepcheck._model.nodes import FormalIntegral, Remainder, Unstated, VectorIntegral
from stepcheck._model.quantity import Quantity, reached
from stepcheck._typeset.arithmetic import AS_WRITTEN, Layout
from stepcheck._typeset.boxes import (
    COMMA,
    RELATIONS,
    TENDS_TO,
    Box,
    Call,
    Glyph,
    Operator,
    Phrase,
    Power,
    equation,
    joined,
    words,
)
from stepcheck._typeset.names import name_box, upright

WHOLE_LINE = [S.NegativeInfinity, S.Infinity]
_D, _SPACE = Glyph("d", "d", r"\mathrm{d}"), Glyph(" ", " ", r"\, ")
_IN = Glyph("∈", " in ", r" \in ")
_SIDES = {"+": " from above", "-": " from below"}


def box(term: Basic, layout: Layout) -> Box | None:
    match term:
        case sympy.Sum() | sympy.Product():
            shown = layout(term.function)
            for limit in term.limits:
                lower: Box | None
                upper: Box | None
                index, lower, upper = map(layout, limit)
                if isinstance(limit[2], Unstated):
                    named = not isinstance(limit[1], Unstated)
                    index, lower, upper = (
                        Phrase((index, _IN, lower)) if named else index,
                        None,
                        None,
                    )
                elif limit[1] == 0 and (size := limit[2] + 1).is_Symbol and _has_matrices(term):
                    lower, upper = layout(size), None
                kind = "sum" if isinstance(term, sympy.Sum) else "prod"
                shown = Operator(kind, index, lower, upper, shown)  # type: ignore[arg-type]
            return shown
        case sympy.Integral():
            return _integral(term, layout)
        case VectorIntegral():
            return _over_space(layout(term.body), term.variables[0], layout)
        case FormalIntegral():
            measures: list[Box] = [Phrase((_D, layout(variable))) for variable in term.variables]
            return Operator("formal", joined(measures, _SPACE), None, None, layout(term.body))
        case sympy.Limit():
            body, variable, target, direction = term.args
            side = "" if target.is_infinite or str(direction) == "+-" else str(direction)
            goal = layout(target)
            if isinstance(body, sympy.Subs) and _follows(body, variable) and not side:
                ties = map(equation, map(layout, body.variables), map(layout, body.point))
                goal, body = joined([goal, *ties], COMMA), body.expr
            return Operator("lim", layout(variable), goal, None, layout(body), side)
        case Remainder():
            return Call(upright("remainder"), (bounded(term, layout),))
    return None


def _follows(term: sympy.Subs, variable: Basic) -> bool:
    """Whether it only says how other variables move with this one, as N = αp does."""
    moves = all(value.has(variable) for value in term.point)
    return moves and variable not in term.variables and not term.has(sympy.Derivative)


def _has_matrices(term: Basic) -> bool:
    """Their entries count from 0, and Σ over i < n says that more briefly than two ends do."""
    bodies = (part for definition in reached([term]).values() for part in definition.parts)
    return any(part.has(sympy.MatrixSymbol) for part in (term, *bodies))


def approach(variable: Basic, target: Expr, side: str, layout: Layout) -> tuple[Box, ...]:
    """x → 0 from above."""
    tail = [words(_SIDES[side])] if side in _SIDES and not target.is_infinite else []
    return layout(variable), TENDS_TO, layout(target), *tail


def bounded(remainder: Remainder, layout: Layout) -> Box:
    """What it means that `remainder` is zero."""
    (difference, order), (variable,), point, sides = remainder.args
    side = "".join("+" if each > 0 else "-" for each in sides)
    size = Call(name_box("O"), (layout(order),))
    where = approach(variable, point, side, layout)
    return Phrase((layout(difference), RELATIONS["=="], size, words(" as "), *where))


def _integral(integral: sympy.Integral, layout: Layout) -> Box:
    integrand, gaussian = integral.function, set()
    for variable, *ends in () if AS_WRITTEN.get() else integral.limits:
        is_definite = len(ends) == 2 and not variable.is_Matrix
        if is_definite and (rest := _without_density(integrand, variable)) is not None:
            integrand = rest
            gaussian.add(variable)
    shown = layout(integrand)
    for variable, *ends in integral.limits:
        if variable.is_Matrix and ends == WHOLE_LINE:
            shown = _over_space(shown, variable, layout)
            continue
        if variable in gaussian and ends == WHOLE_LINE:
            ends = []
        stated = (None if isinstance(end, Unstated) else layout(end) for end in ends)
        lower, upper = (None, None, *stated)[-2:]
        shown = Operator(
            "gauss" if variable in gaussian else "int", layout(variable), lower, upper, shown
        )
        gaussian.discard(variable)
    return shown


def _over_space(body: Box, vector: Expr, layout: Layout) -> Box:
    space = Power(layout(S.Reals), layout(vector.rows * vector.cols))
    return Operator("int", layout(vector), space, None, body)


@lru_cache(maxsize=64)
def density(z: Expr) -> Expr:
    """That of a standard normal `z`."""
    return sympy.exp(-(z**2) / 2) / sympy.sqrt(2 * S.Pi)


def _without_density(integrand: Expr, z: Expr) -> Expr | None:
    """What multiplies the standard Gaussian density of `z`, if that is a factor."""
    if isinstance(integrand, sympy.Piecewise):  # SymPy moves every factor into the cases
        values = [v if v == 0 else _without_density(v, z) for v, _ in integrand.args]
        cases = zip(values, (condition for _, condition in integrand.args), strict=True)
        return (
            None if None in values or not any(v != 0 for v in values) else inert.Piecewise(*cases)
        )
    factors = sympy.Mul.make_args(integrand)
    for factor in factors:
        if isinstance(factor, Quantity) and factor.args == (z,) and factor.definition:
            parameter = factor.definition.parameters[0]
            if factor.definition.body == density(parameter):
                return integrand / factor
    # A factor beside the density may have cancelled its √2 or its √π, but hardly both.
    normalised = any(f.is_Pow and f.base in (S.Pi, 2) and f.exp.is_Rational for f in factors)
    return integrand / density(z) if normalised and sympy.exp(-(z**2) / 2) in factors else None
