"""Lay out sums and products as a person would write them: 1 − q, 2(k − 1)Ψ₁, 1/√(2π).

SymPy keeps neither the author's order nor a common factor, so both are chosen here. Every
rearrangement is an identity for all complex values.
"""

import fractions
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import gcd
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, S
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._model.constructs import LOOPS
from stepcheck._model.inert import is_random_symbol
from stepcheck._model.nodes import Average, Draw, FormalIntegral
from stepcheck._model.nodes import Root as Solution
from stepcheck._typeset.boxes import (
    ONE,
    Box,
    Call,
    Fenced,
    Fraction,
    Glyph,
    Power,
    Product,
    Root,
    Terms,
    number,
)

Layout = Callable[[Basic], Box]
_Ratio = fractions.Fraction
# Their powers stand on the name: tanh²(x).
_CIRCULAR = (sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh)
_WHOLE = _Ratio(1)
# These end with a bracket, as a function does.
_CLOSED = (Average, Solution)
_OPERATORS = (*(kind for kind in LOOPS if kind not in _CLOSED), sympy.Derivative)

AS_WRITTEN = ContextVar("as_written", default=False)


class _Factor(NamedTuple):
    base: Expr
    exponent: Expr
    box: Box  # of the whole power; for a square root, of what is under it

    @property
    def is_constant_root(self) -> bool:
        positive = self.base is S.Pi or (self.base.is_Integer and self.base.p > 0)
        return bool(positive and self.exponent is S.Half and not AS_WRITTEN.get())


@contextmanager
def as_written(active: bool) -> Iterator[None]:
    """Keep the order of terms and factors: a manuscript's unevaluated trees have the author's."""
    token = AS_WRITTEN.set(active)
    try:
        yield
    finally:
        AS_WRITTEN.reset(token)


def sum_box(terms: Iterable[Expr], layout: Layout, divisor: _Ratio = _WHOLE) -> Box:
    """The sum of `terms`, each divided by `divisor`."""
    terms = list(terms)
    if AS_WRITTEN.get():
        signed = [_signed(term, layout, divisor) for term in terms]
    elif order := next((t for t in terms if t.is_Order and len(t.variables) == 1), None):
        series = sorted(terms, key=lambda term: (_series_order(term, order), _term_order(term)))
        signed = [_signed(term, layout, divisor) for term in series]
    else:
        ordered = sorted(terms, key=_term_order)
        if ordered[0].is_number and ordered[0].could_extract_minus_sign():
            ordered.append(ordered.pop(0))
        signed = [_signed(term, layout, divisor) for term in ordered]
        first = next((i for i, (negative, _) in enumerate(signed) if not negative), 0)
        signed.insert(0, signed.pop(first))
    return signed[0][1] if len(signed) == 1 and not signed[0][0] else Terms(tuple(signed))


def _factors(term: Expr) -> tuple[Expr, ...]:
    if isinstance(term, sympy.Mul | sympy.MatMul):
        return tuple(factor for argument in term.args for factor in _factors(argument))
    return (term,)


def _series_order(term: Expr, order: sympy.Order) -> tuple[bool, Expr, bool]:
    """The largest terms first, as far as their powers tell."""
    variable, point = order.args[1]
    small = variable if point.is_infinite else variable - point
    powers = (factor.args if factor.is_Pow else (factor, S.One) for factor in _factors(term))
    degree = sum(exponent for base, exponent in powers if base == small and exponent.is_Rational)
    return term.is_Order, -degree if point.is_infinite else degree, not term.has(variable)


def _term_order(term: Expr) -> tuple[int, float, tuple[str, ...]]:
    """Monomials by falling degree, then the number, then the rest, operators last."""
    rank, degree, names = 0, 0.0, []
    for factor in _factors(term):
        if factor.is_Number:
            continue
        base, exponent = factor.args if factor.is_Pow else (factor, S.One)
        if base.is_Symbol and exponent.is_Integer and exponent.p > 0:
            degree += min(exponent.p, 10**6)
        else:
            rank = max(rank, 3 if base.is_Order else 2 if _is_operator(base) else 1)
        names.append(_name(base))
    return rank, 0 if rank else -degree, tuple(sorted(names, reverse=rank > 0))


def _is_operator(term: Expr) -> bool:
    return isinstance(term, _OPERATORS) and not is_primed(term)


def is_primed(term: Basic) -> bool:
    """Whether it is an arbitrary function's derivative by its only argument, and so is f′(x)."""
    if not isinstance(term, sympy.Derivative) or AS_WRITTEN.get():
        return False
    (variable, _), *others = term.variable_count
    is_plain = not (others or variable.is_Matrix)
    return is_plain and isinstance(term.expr, AppliedUndef) and term.expr.args == (variable,)


def _is_form(term: Expr) -> bool:
    """Whether it is a number that is written as a product of matrices: uᵀAv."""
    return isinstance(term, MatrixElement) and term.parent.shape == (1, 1)


def _name(term: Basic) -> str:
    if term.is_Symbol:
        return str(term.name)
    # The tilde sorts applied things after the symbols that multiply them.
    return "" if term.is_Add or term.is_Number else f"~{type(term).__name__}"


def _factor_order(factor: Expr) -> tuple[int, int, str]:
    """Numbers, symbols, brackets, roots, then what is applied, simplest first; operators last."""
    base, exponent = factor.args if factor.is_Pow else (factor, S.One)
    if not factor.is_commutative or factor.is_Matrix:
        return 9, 0, ""
    if _is_operator(base):
        return 8, 0, ""
    if exponent.is_Rational and abs(exponent.p) == 1 and exponent.q == 2:
        return 5, not base.is_number, ""
    if isinstance(base, Draw) or is_random_symbol(base):
        return 6, 1, str(base)
    if base.is_Add or isinstance(base, sympy.Indexed):
        return (3 if base.is_Add else 6), 0, ""
    if base.is_Atom and not base.is_Symbol:
        return (0 if base.is_Number else 1), 0, ""
    if base.is_Symbol:
        return (2 if exponent.is_Number else 4), 0, base.name.lower()
    return 7, sum(len(argument.args) for argument in base.args), ""


def _content(factor: Expr) -> _Ratio:
    """The number that SymPy has multiplied into a bracket: 2 in 2k − 2, and ½ in ½ − q/2."""
    if not factor.is_Add or factor.is_Matrix or AS_WRITTEN.get():
        return _Ratio(1)
    coefficients = [term.as_coeff_Mul()[0] for term in factor.args]
    if not all(c.is_Rational for c in coefficients):
        return _Ratio(1)
    return _Ratio(gcd(*(c.p for c in coefficients)) or 1, gcd(*(c.q for c in coefficients)))


def _signed(term: Expr, layout: Layout, divisor: _Ratio) -> tuple[bool, Box]:
    """Whether `term` is negative, and the rest of it."""
    written = AS_WRITTEN.get()
    factors = list(_factors(term)) if written else sorted(_factors(term), key=_factor_order)
    numbers = [factor for factor in factors if factor.is_Rational and factor is not S.NegativeOne]
    coefficient = 1 / divisor
    # Several numbers in one product were left unevaluated on purpose, and stay apart.
    for factor in [f for f in factors if f is S.NegativeOne] + numbers[:1]:
        coefficient *= _Ratio(factor.p, factor.q)
        factors.remove(factor)
    above: list[_Factor] = []
    below: list[_Factor] = []
    matrices = [f for f in factors if _is_form(f) or not f.is_commutative]
    divisors = [f for f in factors if f.is_Pow and f.exp == -1 and _is_form(f.base)]
    for factor in factors:
        if factor is S.NegativeInfinity or (factor.is_Float and factor < 0):
            coefficient, factor = -coefficient, -factor
        ordinary = factor.is_Pow and factor.is_commutative
        base, exponent = factor.args if ordinary else (factor, S.One)
        side = above
        if exponent.is_Rational and exponent.p < 0:
            side, exponent = below, -exponent
        elif exponent is S.Half and base.is_Integer and _under(base.p, coefficient, factors):
            side, coefficient = below, coefficient * base.p
        if exponent is S.One and len(factors) > 1 and (content := _content(base)) != 1:
            coefficient *= content if side is above else 1 / content
            side.append(_Factor(base, exponent, sum_box(base.args, layout, content)))
        elif exponent is S.One and _is_form(base) and (matrices if side is above else divisors)[1:]:
            # Its own factors must not run into the others.
            side.append(_Factor(base, exponent, Fenced("()", (layout(base),))))
        else:
            side.append(_factor(base, exponent, layout))
    return coefficient < 0, _quotient(abs(coefficient), above, below)


def _under(radicand: int, coefficient: _Ratio, factors: list[Expr]) -> bool:
    """SymPy turns x/√2 into √2·x/2. A plain number keeps that form."""
    divides = radicand > 1 and coefficient.denominator % radicand == 0
    return divides and len(factors) > 1 and not AS_WRITTEN.get()


def _factor(base: Expr, exponent: Expr, layout: Layout) -> _Factor:
    content = _content(base) if exponent is S.Half else _Ratio(1)
    if content.denominator == 1 and content > 1:
        box: Box = Product((number(content.numerator), sum_box(base.args, layout, content)))
    elif exponent is S.One or exponent is S.Half:
        box = layout(base)
    elif isinstance(base, _CIRCULAR) and exponent.is_Integer:
        call = layout(base)
        assert isinstance(call, Call)
        box = Call(Power(call.name, layout(exponent)), call.arguments)
    else:
        box = Power(layout(base), layout(exponent))
    return _Factor(base, exponent, box)


def _quotient(coefficient: _Ratio, above: list[_Factor], below: list[_Factor]) -> Box:
    over, under = ([f for f in side if f.is_constant_root] for side in (above, below))
    if over and under:  # √(2/π)
        share = Fraction(*(_product([f.box for f in side]) for side in (over, under)))
        above = [_Factor(S.One, S.One, Root(share)), *(f for f in above if f not in over)]
        below = [f for f in below if f not in under]
    if not below and coefficient.denominator == 1:
        return _side(coefficient.numerator, above)
    if not below and any(_is_bulky(factor.base, coefficient) for factor in above):
        share = Fraction(number(coefficient.numerator), number(coefficient.denominator))
        return _product([share, _side(1, above)])
    bottom = _side(coefficient.denominator, below)
    if above and _is_long(above[-1].base) and above[-1].exponent is S.One:
        return Product((Fraction(_side(coefficient.numerator, above[:-1]), bottom), above[-1].box))
    return Fraction(_side(coefficient.numerator, above), bottom)


def _is_long(factor: Expr) -> bool:
    """Whether a fraction reads better in front of it: (1/p) log ∫…, and not log(∫…)/p."""
    return _is_operator(factor) or bool(factor.has(FormalIntegral))


def _is_bulky(factor: Expr, coefficient: _Ratio) -> bool:
    """Whether a number in front reads better than a bar beneath: ½ log(x), and not log(x)/2."""
    halved = coefficient == _Ratio(1, 2) and not AS_WRITTEN.get()
    applied = halved and (factor.is_Function or factor.is_Add or factor.is_Derivative)
    return bool(_is_operator(factor) or factor.is_Matrix or _is_form(factor) or applied)


def _side(integer: int, factors: list[_Factor]) -> Box:
    """One side of a fraction bar."""
    constants = sorted((f for f in factors if f.is_constant_root), key=lambda f: f.base is S.Pi)
    if constants:  # √(2πq); only a positive factor may move under another root
        roots = [f for f in factors if f.exponent is S.Half and f not in constants]
        host = roots[0] if roots else constants[0]
        merged = [part for f in (*constants, *roots[:1]) for part in _flat(f.box)]
        joint = host._replace(box=_product(sorted(merged, key=_is_number, reverse=True)))
        factors = [joint if f is host else f for f in factors if f is host or f not in constants]
    lead: list[Box] = [] if integer == 1 else [number(integer)]
    return _product(lead + [Root(f.box) if f.exponent is S.Half else f.box for f in factors])


def _is_number(box: Box) -> bool:
    return isinstance(box, Glyph) and box.text.replace(".", "", 1).isdigit()


def _flat(box: Box) -> tuple[Box, ...]:
    return box.factors if isinstance(box, Product) else (box,)


def _product(boxes: list[Box]) -> Box:
    flat = [f for box in boxes for f in _flat(box)]
    return ONE if not flat else flat[0] if len(flat) == 1 else Product(tuple(flat))
