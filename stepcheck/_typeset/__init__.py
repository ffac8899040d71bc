"""Mathematics as text: on one line, in two dimensions, and in LaTeX."""

from dataclasses import replace
from typing import TypeAlias

from sympy import Basic, ImmutableMatrix, MatrixBase, sympify

from stepcheck._glyphs import to_ascii
from stepcheck._model.quantity import Definition, Quantity
from stepcheck._model.statement import Statement
from stepcheck._model.steps import StepRecord
from stepcheck._model.terms import Point
from stepcheck._results import Formula
from stepcheck._typeset.arithmetic import as_written
from stepcheck._typeset.boxes import Box, Glyph, joined
from stepcheck._typeset.indices import with_plain_indices
from stepcheck._typeset.layout import layout, together
from stepcheck._typeset.line import ASCII, UNICODE
from stepcheck._typeset.notation import slots
from stepcheck._typeset.picture import draw
from stepcheck._typeset.statements import definition_box, statement_box, step_boxes
from stepcheck._typeset.subjects.distributions import law_boxes
from stepcheck._typeset.tex import tex

__all__ = ["drawing", "formula", "hypotheses", "latex", "laws", "step_formula"]

Printable: TypeAlias = Basic | Statement | Definition

_THEN = Glyph("; ", "; ", r"; \quad ")


def formula(term: Printable) -> Formula:
    """An expression, a condition, a statement or a definition, on one line."""
    return written(_box(term))


def latex(term: Printable) -> str:
    return tex(_box(term))


def drawing(term: Printable) -> str:
    """The same, set out in two dimensions."""
    return draw(_box(term))


def hypotheses(given: tuple[Basic, ...]) -> tuple[Formula, ...]:
    """Conditions that all hold, with two bounds on one thing joined: 0 < q < 1."""
    return tuple(map(written, together(tuple(given))))


def laws(*terms: Basic) -> tuple[Formula, ...]:
    """What is known of the random variables in `terms`: X ∼ N(μ, σ²). They precede hypotheses."""
    return tuple(map(written, law_boxes(terms, layout)))


def step_formula(step: StepRecord) -> Formula:
    """All that a step states, but for the hypotheses that all its parts share."""
    boxes = boxes_of(step)
    prose = " ".join(step.words.split())
    if not boxes:
        return Formula(prose, to_ascii(prose))
    parts = written(joined(boxes, _THEN))
    if not prose:
        return parts
    prose = prose.removesuffix(".")
    return Formula(f"{prose}; {parts.text}", f"{to_ascii(prose)}; {parts.ascii}")


def name_at(term: Basic, point: Point) -> tuple[Formula, bool]:
    """What to call the value of `term` at `point`, and whether that shows the point: α_c(1)."""
    if isinstance(term, Quantity) and point.keys() <= set(term.args):
        hidden = set(range(len(term.args))) - slots(term.text or term.latex)
        if not (hidden and (term.text or term.latex)):
            return formula(term.xreplace(point)), True
    return formula(term), False


def boxes_of(step: StepRecord) -> list[Box]:
    """The definition and the chains of `step`."""
    with as_written(step.as_written):
        return step_boxes(step)


def written(box: Box) -> Formula:
    return Formula(UNICODE.show(box), ASCII.show(box), tex(box))


def _box(term: Printable) -> Box:
    if isinstance(term, Statement):
        lhs, rhs = with_plain_indices(term.lhs, term.rhs)
        with as_written(term.as_written):
            return statement_box(replace(term, lhs=lhs, rhs=rhs))
    if isinstance(term, Definition):
        return definition_box(term)
    if isinstance(term, MatrixBase):
        return layout(ImmutableMatrix(term))
    return layout(*with_plain_indices(sympify(term, strict=True)))
