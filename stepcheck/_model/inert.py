"""Build expressions without letting SymPy rewrite them.

SymPy's own sums and integrals pull every Piecewise to the top as they are built, even out of an
inner sum that binds its condition; so do the conditions of a Piecewise. Its Subs takes two
variables that get one value for the same. The classes here do neither.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import is_
from typing import Any

import sympy
from sympy import Basic, Expr, Tuple, sympify
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import Application
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

# Makes a node like the first argument, with other parts.
Build = Callable[[Basic, Sequence[Basic]], Basic]

_HIGHEST_POWER = 64  # that is worked out


def _loop(kind: type, body: Expr, *ranges: Sequence[Expr]) -> Expr:
    body = sympify(body)
    if isinstance(body, ExprWithLimits) and body.func is kind:
        body, ranges = body.function, (*body.limits, *ranges)
    loop = Expr.__new__(kind, body, *(Tuple(*ends) for ends in ranges))
    loop.is_commutative = body.is_commutative
    return loop


class Sum(sympy.Sum):  # type: ignore[misc]
    __new__: Any = _loop


class Product(sympy.Product):  # type: ignore[misc]
    __new__: Any = _loop


class Integral(sympy.Integral):  # type: ignore[misc]
    __new__: Any = _loop


class Subs(sympy.Subs):  # type: ignore[misc]
    def __new__(cls, body: Expr, variables: Sequence[Basic], point: Sequence[Expr]) -> Any:
        return Expr.__new__(cls, body, Tuple(*variables), Tuple(*point))

    __eq__, __hash__, _hashable_content = Expr.__eq__, Expr.__hash__, Expr._hashable_content


class _Case(ExprCondPair):  # type: ignore[misc]
    def __new__(cls, value: Expr, condition: Boolean) -> Any:
        return Tuple.__new__(cls, value, condition)


class Piecewise(sympy.Piecewise):  # type: ignore[misc]
    def __new__(cls, *cases: Sequence[object], **_: object) -> Any:
        return Basic.__new__(cls, *(_Case(*case) for case in cases))


_INERT = {kind.__base__: kind for kind in (Sum, Product, Integral, Subs, Piecewise, _Case)}


def evaluated(node: Basic, parts: Sequence[Basic]) -> Basic:
    """As SymPy would build it."""
    return node.func(*parts)


def held(node: Basic, parts: Sequence[Basic]) -> Basic:
    """Only arithmetic is done. SymPy misjudges some functions, such as a floor near an integer."""
    if isinstance(node, Relational | Application) and not isinstance(node, sympy.Piecewise):
        is_logic = isinstance(node, Boolean) and not isinstance(node, Relational)
        return node.func(*parts) if is_logic else node.func(*parts, evaluate=False)
    if isinstance(node, MatrixElement) and isinstance(parts[0], sympy.MatrixSymbol):
        return Expr.__new__(MatrixElement, *map(sympify, parts))  # an index may be out of range
    return _INERT.get(type(node), node.func)(*parts)


def verbatim(node: Basic, parts: Sequence[Basic]) -> Basic:
    """Nor does anything cancel, as in 0·(1/x), that could hide a point without a value."""
    if type(node) not in (sympy.Add, sympy.Mul, sympy.Pow):
        return held(node, parts)
    written = node.func(*parts, evaluate=False)
    return node.func(*parts) if _is_polynomial(written) else written


def factors_of(term: Expr) -> list[Expr]:
    """Also those of the products inside it, which are left unevaluated."""
    return [factor for part in term.args for factor in factors_of(part)] if term.is_Mul else [term]


def is_rewriting(node: Basic) -> bool:
    """Whether it is of one of SymPy's classes that have an inert twin here."""
    return type(node) in _INERT


@lru_cache(maxsize=20_000)
def _is_polynomial(term: Basic) -> bool:
    if term.is_Pow:
        natural = term.exp.is_Integer and 0 <= term.exp.p <= _HIGHEST_POWER
        return natural and _is_polynomial(term.base)
    if term.is_Add or term.is_Mul:
        return all(map(_is_polynomial, term.args))
    return bool(term.is_Rational or term.is_Symbol)


@lru_cache(maxsize=1_000)
def _is_random(kind: type) -> bool:
    return any(base.__name__ == "RandomSymbol" for base in kind.__mro__)


def is_random_symbol(term: object) -> bool:
    """Asked without importing `sympy.stats`, which is slow."""
    return _is_random(type(term))  # type: ignore[arg-type]


def parts_of(term: Basic) -> tuple[Basic, ...]:
    """A sequence and a random variable are names, whatever SymPy keeps inside them."""
    is_name = isinstance(term, sympy.IndexedBase) or is_random_symbol(term)
    return () if is_name else tuple(term.args)


def replaced(term: Basic, values: Mapping[Basic, Basic]) -> Basic:
    """With the outermost of these parts exchanged. Nothing cancels."""
    if term in values:
        return values[term]
    new = [replaced(part, values) for part in parts_of(term)]
    return term if all(map(is_, parts_of(term), new)) else verbatim(term, new)


def mapped(term: Basic, change: Callable[[Basic], Basic], build: Build = held) -> Basic:
    """`term` with `change` applied to each part, innermost first."""
    parts = parts_of(term)
    new = [mapped(part, change, build) for part in parts]
    same = all(old is part for old, part in zip(parts, new, strict=True))
    return change(term if same else build(term, new))


def as_stock(term: Basic) -> Basic:
    """In SymPy's own classes again, whose methods do not all work on the inert ones."""
    stock = {twin: kind for kind, twin in _INERT.items()}
    return mapped(term, lambda p: stock[type(p)](*p.args) if type(p) in stock else p, evaluated)
