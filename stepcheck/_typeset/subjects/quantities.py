"""A quantity in its author's notation."""

import re

from sympy import Basic

from stepcheck._model.quantity import MatrixQuantity, Quantity
from stepcheck._typeset import boxes
from stepcheck._typeset.arithmetic import Layout
from stepcheck._typeset.boxes import COMMA, Box, Call, equation, joined
from stepcheck._typeset.line import UNICODE
from stepcheck._typeset.names import name_box, tex_of
from stepcheck._typeset.notation import slots


def box(term: Basic, layout: Layout) -> Box | None:
    if isinstance(term, MatrixQuantity):
        return layout(term.args[0])
    return _quantity(term, layout) if isinstance(term, Quantity) else None


def _quantity(applied: Quantity, layout: Layout) -> Box:
    if not applied.text and not applied.latex:
        name = name_box(type(applied).__name__)
        return Call(name, tuple(map(layout, applied.args))) if applied.args else name
    text = applied.text or _plain_notation(applied)
    latex = applied.latex or tex_of(text)
    arguments = list(map(layout, applied.args))
    changed = _changed_arguments(applied, slots(text) & slots(latex), layout)
    if changed:
        arguments.append(joined(changed, COMMA))
        text, latex = (_with_slot(template, len(arguments)) for template in (text, latex))
    return boxes.Notation(text, latex, tuple(arguments))


def _plain_notation(applied: Quantity) -> str:
    name = UNICODE.show(name_box(type(applied).__name__))
    numbers = ", ".join(f"#{i + 1}" for i in sorted(slots(applied.latex)))
    return f"{name}({numbers})" if numbers else name


def _changed_arguments(applied: Quantity, shown: set[int], layout: Layout) -> list[Box]:
    """An argument is left out only while it is the usual one: Ψ₁, Ψ₁[k + 1], Ψ₁[k = 2]."""
    usual = applied.definition.parameters if applied.definition else ()
    changed: list[Box] = []
    for position, (parameter, argument) in enumerate(zip(usual, applied.args, strict=False)):
        if position in shown:
            continue
        old, new = layout(parameter), layout(argument)
        if UNICODE.show(old) != UNICODE.show(new):
            evident = argument.has(parameter) and len(argument.free_symbols) == 1
            changed.append(new if evident else equation(old, new))
    return changed


def _with_slot(template: str, number: int) -> str:
    """One more argument, in the notation's own final brackets if it has them.

    New brackets are square, since round ones would read as a factor.
    """
    closed = re.fullmatch(r"(.+?)((?:\\right)?\))", template.rstrip())
    return f"{closed[1]}; #{number}{closed[2]}" if closed else f"{template}[#{number}]"
