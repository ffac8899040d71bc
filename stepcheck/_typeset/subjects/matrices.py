"""Matrices of any size, and symbols that do not commute."""

import sympy
from sympy import Basic, Dummy
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._model.binding import substitute
from stepcheck._model.nodes import Basis
from stepcheck._typeset.arithmetic import Layout
from stepcheck._typeset.boxes import Box, Fenced, Glyph, Grid, Indexed, Phrase, Power, joined
from stepcheck._typeset.names import name_box

_TIMES = Glyph("×", ",", r"\times ")
_TRANSPOSED = Glyph("T", "T", r"\mathsf{T}")
_ADJOINT = Glyph("†", "H", r"\dagger")
_CONSTANT = {
    sympy.Identity: Glyph("I", "I", r"\mathbf{I}"),
    sympy.OneMatrix: Glyph("𝟏", "ones", r"\mathbf{1}"),
    sympy.ZeroMatrix: Glyph("𝟎", "zeros", r"\mathbf{0}"),
}
_PRODUCTS = {
    sympy.HadamardProduct: Glyph(" ∘ ", " .* ", r" \circ "),
    sympy.KroneckerProduct: Glyph(" ⊗ ", " (x) ", r" \otimes "),
}
# By name, since sympy.physics is slow to import.
_BRACKETS = {"Commutator": "[]", "AntiCommutator": "{}"}


def box(term: Basic, layout: Layout) -> Box | None:
    if name := _CONSTANT.get(type(term)):
        sizes = term.shape[:1] if isinstance(term, sympy.Identity) else term.shape
        if any(isinstance(size, Dummy) for size in sizes):  # that of an operator
            return name
        return Indexed(name, (joined(list(map(layout, sizes)), _TIMES),))
    if sign := _PRODUCTS.get(type(term)):
        return joined([_operand(factor, layout) for factor in term.args], sign)
    if fences := _BRACKETS.get(type(term).__name__):
        return Fenced(fences, tuple(map(layout, term.args)))
    match term:
        case sympy.BlockMatrix():
            return layout(sympy.ImmutableMatrix(term.blocks))
        case sympy.FunctionMatrix():
            indices = tuple(map(layout, term.lamda.variables))
            return Indexed(Fenced("[]", (layout(term.lamda.expr),)), indices)
        case Basis():
            return Indexed(name_box("ebold"), (layout(term.args[1]),))
        case sympy.MatrixBase():
            return Grid(tuple(tuple(map(layout, row)) for row in term.tolist()))
        case sympy.MatPow() | sympy.Pow():
            return Power(layout(term.base), layout(term.exp))
        case sympy.Transpose() | sympy.transpose():
            return Power(layout(term.args[0]), _TRANSPOSED)
        case sympy.Adjoint() | sympy.adjoint():
            return Power(layout(term.args[0]), _ADJOINT)
        case MatrixElement():
            return _entry(term, layout)
        case sympy.Indexed():
            return Indexed(layout(term.base), tuple(map(layout, term.indices)))
    return None


def _entry(entry: MatrixElement, layout: Layout) -> Box:
    """A vector's entry has one index, and that of uᵀAv none."""
    matrix, *indices = entry.args
    if isinstance(matrix, sympy.FunctionMatrix):
        places = dict(zip(matrix.lamda.variables, indices, strict=True))
        return Fenced("()", (layout(substitute(matrix.lamda.expr, places)),))
    needed = [i for i, size in zip(indices, matrix.shape, strict=True) if (i, size) != (0, 1)]
    if isinstance(matrix, sympy.MatrixSymbol) and needed:
        return Indexed(name_box(matrix.name.replace("bold", "")), tuple(map(layout, needed)))
    return Indexed(layout(matrix), tuple(map(layout, needed))) if needed else layout(matrix)


def _operand(factor: Basic, layout: Layout) -> Box:
    shown = layout(factor)
    is_compound = isinstance(factor, sympy.MatAdd | sympy.MatMul) or isinstance(shown, Phrase)
    return Fenced("()", (shown,)) if is_compound else shown
