"""Whether a normal form is an integer, or real, wherever it is defined. False means unknown.

SymPy's assumptions are asked only about bare symbols: on larger expressions they fall back on
floating point.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Protocol

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, Integral, Piecewise, Product, S, Sum, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from stepcheck._model.nodes import Draw
from stepcheck._model.quantity import Quantity
from stepcheck._prove.core.vocabulary import Exp, Power, RGamma, Smooth, relation

SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<="}
REAL = sympy.Q.real  # as something that is learnt of an atom
_ALWAYS_REAL = (sympy.re, sympy.im, sympy.Abs, sympy.arg, sympy.NumberSymbol)
_REAL_ON_REALS = (
    *(Exp, RGamma, sympy.sin, sympy.cos, sympy.atan, sympy.erf),
    *(sympy.floor, sympy.conjugate, sympy.binomial),
)


class Oracle(Protocol):
    """What may be asked of `Facts` by the modules that it answers with."""

    numbers: dict[Basic, int]
    ordered: frozenset[Expr]
    real_quantities: set[type[Quantity]]
    realness: dict[Expr, bool]

    def assuming(self, *conditions: Boolean) -> "Oracle": ...
    def enter(self, binder: Expr) -> tuple[Expr, "Oracle"]: ...
    def about_entry(self, entry: Indexed) -> Iterator[Boolean]: ...
    def learnt(self, atom: Expr) -> list[Boolean]: ...
    def positive(self, term: Expr) -> bool: ...
    def nonnegative(self, term: Expr) -> bool: ...
    def before(self, low: Expr, high: Expr, symbol: str) -> bool: ...


def is_variable(term: Expr) -> bool:
    """Whether `term` is arbitrary, within the assumptions that it was declared with."""
    return isinstance(term, Symbol | Indexed | AppliedUndef | Draw)


@lru_cache(maxsize=20_000)
def is_integer(term: Expr) -> bool:
    if term.is_Rational or is_variable(term):
        return term.is_integer is True
    if term.is_Add or term.is_Mul:
        return all(map(is_integer, term.args))
    if term.is_Pow:
        natural = term.exp.is_Integer and term.exp > 0
        return bool(
            (natural and is_integer(term.base))
            or (term.base is S.NegativeOne and is_integer(term.exp))
        )
    if isinstance(term, Piecewise):
        return all(is_integer(value) for value, _ in term.args)
    # The floor of a complex number is a Gaussian integer; normal forms have only real ones.
    return isinstance(term, sympy.floor)


def is_real(term: Expr, facts: Oracle) -> bool:
    if term not in facts.realness:
        facts.realness[term] = False  # while it is being settled
        facts.realness[term] = _is_real(term, facts)
    return facts.realness[term]


def _is_real(term: Expr, facts: Oracle) -> bool:
    if term.is_Rational or isinstance(term, _ALWAYS_REAL) or term in facts.ordered:
        return True
    if is_variable(term):
        return term.is_real is True
    if REAL in facts.learnt(term):
        return True
    if isinstance(term, Smooth):
        return term.function.is_real is True and all(is_real(x, facts) for x in term.args)
    if isinstance(term, Quantity):
        return type(term) in facts.real_quantities
    if isinstance(term, Piecewise):
        return all(is_real(value, facts.assuming(guard)) for value, guard in term.args)
    if isinstance(term, Sum | Product | Integral):
        body, inside = facts.enter(term)
        return is_real(body, inside)
    if not all(isinstance(part, Expr) and is_real(part, facts) for part in term.args):
        return False
    if term.is_Pow or isinstance(term, Power):
        return is_integer(term.args[1]) or facts.nonnegative(term.args[0])
    if isinstance(term, sympy.log):
        return facts.nonnegative(term.args[0])
    if isinstance(term, sympy.polygamma):
        return is_integer(term.args[0]) and facts.nonnegative(term.args[0])
    if isinstance(term, sympy.asin):
        return facts.nonnegative(1 - term.args[0] ** 2)
    return bool(term.is_Add or term.is_Mul or isinstance(term, _REAL_ON_REALS))


@lru_cache(maxsize=2_000)
def sign_conditions(variable: Expr, value: Expr) -> tuple[sympy.Basic, ...]:
    """What the declared sign of `variable` says of `value`."""
    symbols = [symbol for name, symbol in SIGNS.items() if getattr(variable, f"is_{name}")]
    symbols = symbols[:1] if variable.is_positive or variable.is_negative else symbols
    if not symbols and variable.is_zero is False:
        symbols = ["!="]
    return tuple(relation(value, symbol) for symbol in symbols)


@lru_cache(maxsize=2_000)
def exotic_assumptions(symbol: Symbol | IndexedBase) -> dict[str, bool]:
    """Those that say more than integer, real, a sign or nonzero: odd, prime, imaginary."""
    known = {name: True for name in ("integer", "real", *SIGNS) if getattr(symbol, f"is_{name}")}
    if symbol.is_zero is False:
        known["zero"] = False
    implied = sympy.Dummy(complex=True, **known).assumptions0
    return {
        name: value for name, value in symbol.assumptions0.items() if implied.get(name) != value
    }
