"""From a SymPy expression or condition to its layout."""

import math
from functools import lru_cache

import sympy
from sympy import Basic, S

from stepcheck._model.quantity import is_formal
from stepcheck._typeset import boxes
from stepcheck._typeset.arithmetic import AS_WRITTEN, sum_box
from stepcheck._typeset.boxes import Box, Glyph, Power, words
from stepcheck._typeset.names import name_box
from stepcheck._typeset.subjects import (
    averages,
    calculus,
    conditions,
    derivatives,
    functions,
    matrices,
    quantities,
    solutions,
)

_SUBJECTS = (quantities, averages, calculus, derivatives, solutions, conditions, matrices)
_CONSTANTS = {
    S.Pi: Glyph("π", "pi", r"\pi"),
    S.Exp1: boxes.E,
    S.ImaginaryUnit: Glyph("i", "I", r"\mathrm{i}"),
    S.Infinity: Glyph("∞", "oo", r"\infty"),
    S.ComplexInfinity: Glyph("∞̃", "zoo", r"\tilde{\infty}"),
    S.EulerGamma: Glyph("γ_E", "EulerGamma", r"\gamma_{\mathrm{E}}"),
    S.NaN: words("undefined"),
    S.true: words("true"),
    S.false: words("false"),
    S.Naturals: Glyph("ℕ₊", "N_+", r"\mathbb{N}_{+}"),
    S.Naturals0: Glyph("ℕ₀", "N_0", r"\mathbb{N}_{0}"),
    S.Integers: Glyph("ℤ", "Z", r"\mathbb{Z}"),
    S.Reals: Glyph("ℝ", "R", r"\mathbb{R}"),
    S.Complexes: Glyph("ℂ", "C", r"\mathbb{C}"),
}
_LEAST_POWER = 7  # more zeros than a million has are not counted at a glance


def layout(term: Basic) -> Box:
    """The layout of an expression, a matrix or a condition."""
    return _layout(term, AS_WRITTEN.get())


def together(given: tuple[Basic, ...]) -> list[Box]:
    """Conditions that all hold, as the items of a list."""
    return conditions.together(spelt_out(given), layout)


def spelt_out(given: tuple[Basic, ...]) -> tuple[Basic, ...]:
    """A formal one is the line before in a calculation, which is named and not repeated."""
    return tuple(condition for condition in given if not is_formal([condition]))


@lru_cache(maxsize=20_000, typed=True)
def _layout(term: Basic, as_written: bool) -> Box:
    if (term.is_Atom or isinstance(term, sympy.Set)) and term in _CONSTANTS:
        return _CONSTANTS[term]
    if isinstance(term, sympy.Symbol | sympy.MatrixSymbol | sympy.IndexedBase | sympy.Idx):
        return name_box(term.name.lstrip("_") or term.name)
    if term.is_Float and term >= 0:
        digits, _, exponent = sympy.sstr(term, full_prec=False).partition("e")
        mantissa = Glyph(digits, digits, digits)
        if not exponent:
            return mantissa
        return boxes.Product((mantissa, Power(boxes.number(10), layout(S(int(exponent))))))
    if term.is_Rational and not as_written and (power := _power_of_ten(term)):
        return power
    if isinstance(term, sympy.Add | sympy.MatAdd):
        return sum_box(term.args, layout)
    scalar_power = term.is_Pow and term.is_commutative
    if term.is_Number or scalar_power or isinstance(term, sympy.Mul | sympy.MatMul):
        return sum_box([term], layout)
    for subject in _SUBJECTS:
        box: Box | None = subject.box(term, layout)
        if box is not None:
            return box
    return functions.box(term, layout)


def _power_of_ten(number: sympy.Rational) -> Box | None:
    """SymPy writes 10⁻²⁰⁰⁰ out as it builds it."""
    larger = max(number.p, number.q)
    exponent = round(math.log10(larger))
    if min(number.p, number.q) != 1 or exponent < _LEAST_POWER or larger != 10**exponent:
        return None
    return Power(boxes.number(10), layout(S(exponent if number.q == 1 else -exponent)))
