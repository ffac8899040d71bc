"""Lay out sums and products as a person would write them: 1 − q, 2(k − 1)Ψ₁, 1/√(2π).

SymPy keeps neither the author's order nor a common factor, so both are chosen here. Every
rearrangement is an identity for all complex values.
"""

import fractions
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import gcd

import sympy
from sympy import Basic, Expr, S
from sympy.concrete.expr_with_limits import ExprWithLimits

from stepcheck._typeset.boxes import ONE, Box, Fraction, Power, Product, Root, Terms, number

Layout = Callable[[Basic], Box]
_Ratio = fractions.Fraction
_OPERATORS = (ExprWithLimits, sympy.Limit, sympy.Derivative)

AS_WRITTEN = ContextVar("as_written", default=False)


@contextmanager
def as_written(active: bool) -> Iterator[None]:
    """Keep the order of terms and factors: a manuscript's unevaluated trees have the author's."""
    token = AS_WRITTEN.set(active)
    try:
        yield
    finally:
        AS_WRITTEN.reset(token)


def sum_box(terms: Iterable[Expr], layout: Layout, divisor: int = 1) -> Box:
    """The sum of `terms`, each divided by `divisor`."""
    if AS_WRITTEN.get():
        signed = [_signed(term, layout, divisor) for term in terms]
    else:
        signed = [_signed(term, layout, divisor) for term in sorted(terms, key=_term_order)]
        first = next((i for i, (negative, _) in enumerate(signed) if not negative), 0)
        signed.insert(0, signed.pop(first))
    return signed[0][1] if len(signed) == 1 and not signed[0][0] else Terms(tuple(signed))


def _factors(term: Expr) -> tuple[Expr, ...]:
    if isinstance(term, sympy.Mul | sympy.MatMul):
        return tuple(factor for argument in term.args for factor in _factors(argument))
    return (term,)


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
            rank = max(rank, 2 if isinstance(base, _OPERATORS) else 1)
        names.append(_name(base))
    return rank, 0 if rank else -degree, tuple(sorted(names, reverse=rank > 0))


def _name(term: Basic) -> str:
    if term.is_Symbol:
        return str(term.name)
    # The tilde sorts applied things after the symbols that multiply them.
    return "" if term.is_Add or term.is_Number else f"~{type(term).__name__}"


def _factor_order(factor: Expr) -> int:
    base, exponent = factor.args if factor.is_Pow else (factor, S.One)
    if not factor.is_commutative or factor.is_Matrix:
        return 9
    if isinstance(base, _OPERATORS):
        return 8
    if base.is_Number:
        return 0
    if base.is_Atom and not base.is_Symbol:
        return 1
    if base.is_Symbol:
        return 2 if exponent.is_Number else 4
    return 3 if base.is_Add else 5 if isinstance(base, sympy.Indexed) else 6


def _content(factor: Expr) -> int:
    """The integer that SymPy has multiplied into a bracket: 2 in 2k − 2."""
    coefficients = [term.as_coeff_Mul()[0] for term in factor.args]
    if factor.is_Matrix or not all(c.is_Integer for c in coefficients):
        return 1
    return gcd(*(c.p for c in coefficients)) or 1


def _signed(term: Expr, layout: Layout, divisor: int) -> tuple[bool, Box]:
    tidy = not AS_WRITTEN.get()
    factors = sorted(_factors(term), key=_factor_order) if tidy else list(_factors(term))
    numbers = [factor for factor in factors if factor.is_Rational and factor is not S.NegativeOne]
    # Several numbers in one product were left unevaluated on purpose, and stay apart.
    absorbed = [f for f in factors if f is S.NegativeOne] + numbers[:1]
    coefficient = _Ratio(1, divisor)
    for factor in absorbed:
        coefficient *= _Ratio(factor.p, factor.q)
        factors.remove(factor)
    above: list[tuple[Expr, Expr]] = []
    below: list[tuple[Expr, Expr]] = []
    for factor in factors:
        if factor is S.NegativeInfinity or (factor.is_Float and factor < 0):
            coefficient, factor = -coefficient, -factor
        base, exponent = factor.args if factor.is_Pow else (factor, S.One)
        if not factor.is_commutative or factor.is_Matrix:
            above.append((factor, S.One))
        elif exponent.is_Rational and exponent.p < 0:
            below.append((base, -exponent))
        elif exponent is S.Half and base.is_Integer and _under(base.p, coefficient, factors):
            coefficient *= base.p
            below.insert(0, (base, exponent))
        else:
            above.append((base, exponent))
    several = tidy and len(factors) > 1
    top = _side(abs(coefficient.numerator), above, layout, several)
    if not below and coefficient.denominator == 1:
        return coefficient < 0, top
    if not below and any(_is_bulky(base, coefficient) for base, _ in above):
        share = Fraction(number(abs(coefficient.numerator)), number(coefficient.denominator))
        return coefficient < 0, _product([share, _side(1, above, layout, several)])
    bottom = _side(coefficient.denominator, below, layout, several)
    if below and above and isinstance(above[-1][0], _OPERATORS) and above[-1][1] is S.One:
        front = _side(abs(coefficient.numerator), above[:-1], layout, several)
        return coefficient < 0, Product((Fraction(front, bottom), layout(above[-1][0])))
    return coefficient < 0, Fraction(top, bottom)


def _is_bulky(factor: Expr, coefficient: _Ratio) -> bool:
    """Whether a number in front reads better than a bar beneath: ½ log(x), and not log(x)/2."""
    halved = abs(coefficient) == _Ratio(1, 2) and not AS_WRITTEN.get()
    return bool(
        isinstance(factor, _OPERATORS) or factor.is_Matrix or (halved and factor.is_Function)
    )


def _under(radicand: int, coefficient: _Ratio, factors: list[Expr]) -> bool:
    """SymPy turns x/√2 into √2·x/2. A plain number keeps that form."""
    return radicand > 1 and coefficient.denominator % radicand == 0 and len(factors) > 1


def _side(integer: int, powers: list[tuple[Expr, Expr]], layout: Layout, several: bool) -> Box:
    """One side of a fraction bar."""
    boxes: list[Box] = []
    constants: list[Box] = []
    roots: list[Box] = []
    operators: list[Box] = []
    for base, exponent in powers:
        if exponent is S.Half and AS_WRITTEN.get():
            boxes.append(Root(layout(base)))
        elif exponent is S.Half:
            positive = base is S.Pi or (base.is_Integer and base.p > 0)
            (constants if positive else roots).append(layout(base))
        elif exponent is not S.One:
            boxes.append(Power(layout(base), layout(exponent)))
        elif base.is_Add and several and (content := _content(base)) > 1:
            integer *= content
            boxes.append(sum_box(base.args, layout, content))
        else:
            last = isinstance(base, _OPERATORS) or not base.is_commutative or base.is_Matrix
            (operators if last else boxes).append(layout(base))
    if constants:  # only a positive factor may move under another root
        roots[:1] = [_product(constants + roots[:1])]
    lead: list[Box] = [] if integer == 1 else [number(integer)]
    return _product([*lead, *boxes, *map(Root, roots), *operators])


def _product(boxes: list[Box]) -> Box:
    flat = [f for box in boxes for f in (box.factors if isinstance(box, Product) else [box])]
    return ONE if not flat else flat[0] if len(flat) == 1 else Product(tuple(flat))
