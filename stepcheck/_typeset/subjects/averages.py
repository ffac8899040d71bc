"""Random variables and their averages, as an author states them and as a proof has them."""

from typing import Any

import sympy
from sympy import Basic, Mul, Symbol

from stepcheck._model import inert
from stepcheck._model.meanings.averages import is_average
from stepcheck._model.nodes import Average, Draw
from stepcheck._typeset.arithmetic import Layout
from stepcheck._typeset.boxes import (
    RELATIONS,
    Box,
    Call,
    Glyph,
    Indexed,
    Operator,
    Phrase,
    Power,
    Terms,
    number,
    words,
)
from stepcheck._typeset.names import upright
from stepcheck._typeset.subjects.calculus import WHOLE_LINE, density
from stepcheck._typeset.subjects.solutions import within

NORMAL = Glyph("N", "N", r"\mathcal{N}")
_MEAN = upright("E")
_GIVEN = Glyph(" | ", " | ", r" \mid ")
# The name, the fences, and how many arguments come before the condition.
_STATISTICS = {
    "Expectation": (_MEAN, "[]", 1),
    "Probability": (upright("P"), "()", 1),
    "Variance": (upright("Var"), "()", 1),
    "Covariance": (upright("Cov"), "()", 2),
}


def box(term: Basic, layout: Layout) -> Box | None:
    if inert.is_random_symbol(term):
        return layout(term.symbol)
    if isinstance(term, Draw):
        return Indexed(layout(term.args[0]), tuple(map(layout, term.args[1:])))
    if isinstance(term, Average):
        return _arbitrary(term, layout) if term.is_arbitrary else _weighted(term, layout)
    return _stated(term, layout) if is_average(term) else None


def _stated(term: Basic, layout: Layout) -> Box | None:
    match type(term).__name__, list(map(layout, term.args)):
        case "Moment", [body, order, centre, *given]:
            base = body if term.args[2] == 0 else Terms(((False, body), (True, centre)))
            return _statistic("Expectation", [Power(base, order), *given])
        case "CentralMoment", [body, order, *given]:
            mean = _statistic("Expectation", [body, *given])
            base = Terms(((False, body), (True, mean)))
            return _statistic("Expectation", [Power(base, order), *given])
        case name, parts:
            name = name.removeprefix("Cross").removesuffix("Matrix")
            return _statistic(name, parts) if name in _STATISTICS else None
    return None


def _statistic(kind: str, parts: list[Box]) -> Box:
    name, fences, count = _STATISTICS[kind]
    *first, last = parts[:count]
    conditioned = Phrase((last, _GIVEN, *parts[count:])) if parts[count:] else last
    return Call(name, (*first, conditioned), fences)


def _arbitrary(average: Average, layout: Layout) -> Box:
    """The outcome is left out, unless an inner average would then seem to run over it too."""
    body, (outcome,) = average.function, average.variables
    names: dict[Basic, Any] = {}
    for entry in body.atoms(sympy.Indexed):
        place, name = entry.indices[0], Symbol(entry.base.name)
        if place == outcome:
            names[entry] = name
        elif isinstance(place, Draw) and place.args[0] == outcome:
            names[entry] = Draw(name, *place.args[1:])
    plain = inert.replaced(body, names)
    nested = any(inner.is_arbitrary and inner.has(outcome) for inner in body.atoms(Average))
    if nested or plain.has(outcome):
        return Call(Indexed(_MEAN, (layout(outcome),)), (layout(body),), "[]")
    return Call(_MEAN, (layout(plain),), "[]")


def _weighted(average: Average, layout: Layout) -> Box:
    """Over one variable it is an integral or a sum. Over many copies, the index has their law."""
    (body, weight), (variable,), *ends = average.args
    is_normal = ends == WHOLE_LINE and weight == density(variable)
    if not any(draw.args[0] == variable for draw in body.atoms(Draw)):
        if is_normal:
            return Operator("gauss", layout(variable), None, None, layout(body))
        loop = inert.Sum if variable.is_integer else inert.Integral
        return layout(loop(Mul(weight, body, evaluate=False), (variable, *ends)))
    index: tuple[Box, ...]
    if is_normal:
        index = (Phrase((layout(variable), RELATIONS["~"], Call(NORMAL, (number(0), number(1))))),)
    else:
        over = within(variable, ends[0], ends[1], "<=", layout)
        index = (Phrase((over, words(" weighted "), layout(weight))),)
    return Call(Indexed(_MEAN, index), (layout(body),), "[]")
