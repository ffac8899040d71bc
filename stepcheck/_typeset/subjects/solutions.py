"""Roots and extreme values, each with its range as an index: root_{0<x<1}(x = tanh(βx))."""

from sympy import Basic, Expr, S

from stepcheck._model.nodes import Extremum, Maximum, Root
from stepcheck._typeset.arithmetic import Layout
from stepcheck._typeset.boxes import (
    COMMA,
    RELATIONS,
    Box,
    Call,
    Fenced,
    Indexed,
    Operator,
    Phrase,
    Terms,
    equation,
    joined,
    number,
    words,
)
from stepcheck._typeset.names import upright


def box(term: Basic, layout: Layout) -> Box | None:
    match term:
        case Root():
            unknowns = zip(term.variables, term.ranges, strict=True)
            ranges = tuple(within(x, low, high, "<", layout) for x, (low, high) in unknowns)
            equations = tuple(_balanced(layout(gap)) for gap in term.body)
            root = Call(Indexed(upright("root"), ranges), equations)
            if len(ranges) == 1:
                return root
            unknown = layout(term.variables[term.position])
            return Fenced("()", (Phrase((unknown, words(" of "), root)),))
        case Maximum():
            body, (variable,), low, high = term.args
            over = within(variable, low, high, "<=", layout)
            return Operator("max" if term.direction > 0 else "min", over, None, None, layout(body))
        case Extremum():
            over = joined(list(map(layout, term.variables)), COMMA)
            return Operator("extr", over, None, None, layout(term.body))
    return None


def within(variable: Basic, low: Expr, high: Expr, sign: str, layout: Layout) -> Box:
    """A variable with those of its ends that are finite."""
    if low is S.NegativeInfinity and high is S.Infinity:
        return layout(variable)
    if high is S.Infinity:
        return Phrase((layout(variable), RELATIONS[sign.replace("<", ">")], layout(low)))
    start = () if low is S.NegativeInfinity else (layout(low), RELATIONS[sign])
    return Phrase((*start, layout(variable), RELATIONS[sign], layout(high)))


def _balanced(gap: Box) -> Box:
    """The equation that `gap` is zero, with what it subtracts on the right."""
    terms = gap.terms if isinstance(gap, Terms) else ((False, gap),)
    sides = [[term for minus, term in terms if minus == right] for right in (False, True)]
    return equation(*map(_sum, sorted(sides, key=lambda side: not side)))


def _sum(terms: list[Box]) -> Box:
    if len(terms) > 1:
        return Terms(tuple((False, term) for term in terms))
    return terms[0] if terms else number(0)
