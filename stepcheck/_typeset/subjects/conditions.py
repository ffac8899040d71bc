"""Relations, properties in words, and lists of hypotheses."""

import sympy
from sympy import Basic
from sympy.assumptions import AppliedPredicate
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck._model.nodes import MatrixProvided, Provided
from stepcheck._model.terms import Every, unwrapped
from stepcheck._typeset.arithmetic import Layout
from stepcheck._typeset.boxes import (
    COMMA,
    RELATIONS,
    Box,
    Fenced,
    Glyph,
    Phrase,
    joined,
    listed,
    words,
)

# The other predicates read well by their names.
_PROPERTIES = {
    "real_elements": "real",
    "complex_elements": "complex",
    "integer_elements": "with integer entries",
    "hermitian": "Hermitian",
    "antihermitian": "anti-Hermitian",
    "fullrank": "of full rank",
}


def box(term: Basic, layout: Layout) -> Box | None:
    match term:
        case Relational():
            return Phrase((layout(term.lhs), RELATIONS[term.rel_op], layout(term.rhs)))
        case sympy.And():
            return joined(together(term.args, layout, commas=False), words(" and "))
        case sympy.Or():
            return joined([_clause(part, layout) for part in term.args], words(" or "))
        case sympy.Not():
            return Phrase((words("not "), Fenced("()", (layout(term.args[0]),))))
        case Every():
            return _for_all(term, layout)
        case AppliedPredicate() if _subject(term) is not None:
            return _properties([term], layout)
        case Provided() | MatrixProvided():
            value, condition = map(layout, term.args)
            return Fenced("()", (Phrase((value, words(" provided "), condition)),))
        case sympy.Contains():
            element, collection = map(layout, term.args)
            return Phrase((element, Glyph(" ∈ ", " in ", r" \in "), collection))
        case sympy.Interval():
            fences = "[("[bool(term.left_open)] + "])"[bool(term.right_open)]
            return Fenced(fences, tuple(map(layout, term.args[:2])))
    return None


def together(given: tuple[Basic, ...], layout: Layout, commas: bool = True) -> list[Box]:
    """Conditions that all hold, with those on one thing joined: 0 < q < 1, A real and symmetric."""
    shown: list[Box] = []
    pending = list(given)
    while pending:
        one = pending.pop(0)
        if (subject := _subject(one)) is not None:
            alike = _said_alike(subject, [one, *pending])
            pending = [other for other in pending if other not in alike]
            shown.append(_properties(alike, layout))
            continue
        other = next((c for c in pending if _between(one, c) or _between(c, one)), None)
        if other is None:
            closing = isinstance(one, Every) and not pending and commas
            shown.append(layout(one) if len(given) == 1 or closing else _clause(one, layout))
            continue
        pending.remove(other)
        low, high = (one, other) if _between(one, other) else (other, one)
        signs = [RELATIONS[c.rel_op.replace(">", "<")] for c in (low, high)]
        least, middle, most = map(layout, (low.lts, low.gts, high.gts))
        shown.append(Phrase((least, signs[0], middle, signs[1], most)))
    return shown


def _between(low: Basic, high: Basic) -> bool:
    ordered = hasattr(low, "gts") and hasattr(high, "lts")
    return bool(ordered and low.gts == high.lts and not low.gts.is_number)


def _clause(condition: Basic, layout: Layout) -> Box:
    shown = layout(condition)
    compound = isinstance(condition, sympy.Or | Every) or (
        isinstance(condition, sympy.And) and len(together(condition.args, layout)) > 1
    )
    return Fenced("()", (shown,)) if compound else shown


def _for_all(every: Every, layout: Layout) -> Box:
    """Alternatives that speak only of the indices are their range: sᵢ > 0 for all i with i ≥ 1."""
    indices, condition = unwrapped(every)
    alternatives = sympy.Or.make_args(condition)
    data = (sympy.Indexed, sympy.MatrixSymbol, AppliedUndef)
    outside = [each for each in alternatives if each.has(*indices) and not each.has(*data)]
    guard: tuple[Box, ...] = ()
    if 0 < len(outside) < len(alternatives):
        condition = sympy.Or(*(each for each in alternatives if each not in outside))
        guard = words(" with "), _clause(sympy.And(*map(sympy.Not, outside)), layout)
    named = joined(list(map(layout, reversed(indices))), COMMA)
    return Phrase((_clause(condition, layout), words(" for all "), named, *guard))


def _subject(condition: Basic) -> Basic | None:
    """What it states a property of, as Q.symmetric(A) does of A."""
    is_property = isinstance(condition, AppliedPredicate) and len(condition.arguments) == 1
    return condition.arguments[0] if is_property else None


def _properties(predicates: list[AppliedPredicate], layout: Layout) -> Box:
    """Each of them is said of each of their subjects: A and B real and symmetric."""
    subjects = [layout(subject) for subject in dict.fromkeys(map(_subject, predicates))]
    names = dict.fromkeys(str(each.function.name) for each in predicates)
    said: list[Box] = [words(_PROPERTIES.get(name, name.replace("_", " "))) for name in names]
    return Phrase((listed(subjects), Glyph(" ", " ", r"\ "), listed(said)))


def _said_alike(subject: Basic, given: list[Basic]) -> list[Basic]:
    """The properties of `subject`, and of whatever has just the same ones."""

    def properties(of: Basic | None) -> set[Basic]:
        return {each.function for each in given if of is not None and _subject(each) == of}

    return [each for each in given if properties(_subject(each)) == properties(subject)]
