"""Functions by their notation, and whatever has none by its name and its parts."""

import sympy
from sympy import Basic, S
from sympy.core.function import AppliedUndef

from stepcheck._model.constructs import FUNCTIONS, Notation
from stepcheck._typeset import boxes
from stepcheck._typeset.arithmetic import Layout
from stepcheck._typeset.boxes import COMMA, Box, Call, Fenced, Glyph, Indexed, Phrase, Power, joined
from stepcheck._typeset.names import name_box, upright
from stepcheck._typeset.subjects.derivatives import primed


def box(term: Basic, layout: Layout) -> Box:
    name = type(term).__name__
    if isinstance(term, sympy.Piecewise):
        rows = [(layout(v), None if c is S.true else layout(c)) for v, c in term.args]
        return boxes.Cases(tuple(rows))
    if isinstance(term, AppliedUndef) and hasattr(term, "latex"):  # a manuscript's own notation
        return boxes.Notation(name, term.latex, tuple(map(layout, term.args)))
    if not term.args or not all(isinstance(argument, Basic) for argument in term.args):
        return upright(str(term))
    arguments = tuple(map(layout, term.args))
    if isinstance(term, AppliedUndef):
        return Call(name_box(name), arguments)
    notation = FUNCTIONS.get(type(term), Notation())
    if notation.fences:
        return Fenced(notation.fences, arguments)
    if notation.postfix:
        return boxes.Postfix(arguments[0], notation.postfix)
    match term:
        case sympy.exp():
            return Power(boxes.E, arguments[0])
        case sympy.binomial():
            return boxes.Binomial(*arguments)
        case sympy.KroneckerDelta():
            return Indexed(name_box("delta"), arguments[:2])
        case sympy.Heaviside():
            return Call(name_box("Theta"), tuple(map(layout, term.pargs)))
        case sympy.DiracDelta() if term.args[1:]:
            return Call(primed(name_box("delta"), term.args[1], layout), arguments[:1])
        case sympy.Tuple() | sympy.UnevaluatedExpr():
            return Fenced("()", arguments)
        case sympy.FiniteSet():
            return Fenced("{}", arguments)
        case sympy.Order():
            return Call(name_box("O"), arguments[:1])
        case sympy.Lambda():
            variables = joined(list(map(layout, term.variables)), COMMA)
            return Phrase((variables, Glyph(" ↦ ", " -> ", r" \mapsto "), layout(term.expr)))
    if notation.indexed:
        return Call(Indexed(name_box(notation.letter), arguments[:1]), arguments[1:])
    if notation.letter:
        return Call(name_box(notation.letter), arguments)
    return Call(upright(notation.printed or name), arguments)
