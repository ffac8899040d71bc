"""SymPy trees that stay as they were written.

Automatic evaluation would show `\\frac{5-3}{3} = \\frac{2}{3}` as 2/3 = 2/3, merge the very terms
in which a typo sits, and spend hours on 9^{9^9}. So reading evaluates nothing, and the judge calls
`evaluated` within its time limit.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

import sympy
from sympy import Add, Basic, Expr, Indexed, Mul, Pow, Rational, S, Symbol, Tuple
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import Application, AppliedUndef
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

from stepcheck._manuscript.tex import limits
from stepcheck._manuscript.tex.limits import Unbounded
from stepcheck._model import inert
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import OPERATIONS, variables_of
from stepcheck._model.statement import Relation, Statement

_GROWING = (sympy.factorial, sympy.factorial2, sympy.gamma, sympy.binomial, sympy.zeta)
_CAN_WAIT = (Pow, Application, Relational, sympy.Derivative)


def relating(lhs: Expr, relation: Relation, rhs: Expr) -> Statement:
    """A text claims its formulas only where they have a value."""
    return Statement(lhs, relation, rhs, wherever_defined=True, as_written=True)


def real(name: str) -> Symbol:
    return Symbol(name, real=True)


def add(terms: Sequence[Expr]) -> Expr:
    return _joined(Add, terms)


def multiply(factors: Sequence[Expr]) -> Expr:
    return _joined(Mul, factors)


def _joined(kind: type[Expr], parts: Sequence[Basic]) -> Expr:
    """SymPy would ask whether each part commutes, which can take minutes if one holds a limit."""
    return kind._from_args(tuple(parts), is_commutative=True)


def negative(term: Expr) -> Expr:
    if term.is_Number and term.is_extended_positive:
        return -term
    return multiply([S.NegativeOne, *(term.args if term.is_Mul else [term])])


def reciprocal(term: Expr) -> Expr:
    return Pow(term, S.NegativeOne, evaluate=False)


def divide(above: Expr, below: Expr) -> Expr:
    if above.is_Integer and below.is_Integer and below > 1 and math.gcd(above.p, below.p) == 1:
        return Rational(above.p, below.p)
    return reciprocal(below) if above is S.One else multiply([above, reciprocal(below)])


def power(base: Expr, exponent: Expr) -> Expr:
    if base is S.Exp1:
        return apply(sympy.exp, exponent)
    return _bounded(Pow(base, exponent, evaluate=False))


def apply(function: type[Expr], *arguments: Expr) -> Expr:
    return _bounded(function(*arguments, evaluate=False))


def bind(operation: type[Expr], body: Expr, *ranges: Iterable[Expr]) -> Expr:
    """A sum, product or integral. Its own constructor would evaluate the body."""
    bound = Expr.__new__(operation, body, *(Tuple(*ends) for ends in ranges))
    bound.is_commutative = True
    return bound


def at(term: Expr, variable: Symbol, point: Expr) -> Expr:
    """`term` at a point."""
    return inert.Subs(term, [variable], [point])


def mapped(term: Basic, change: Callable[[Basic], Basic | None]) -> Basic:
    """`term` with `change` tried on each part, innermost first. Nothing is evaluated."""
    arguments = [] if isinstance(term, sympy.IndexedBase) else term.args
    new = [mapped(argument, change) for argument in arguments]
    if any(a is not b for a, b in zip(new, arguments, strict=True)):
        term = rebuilt(term, new)
    changed = change(term)
    return term if changed is None else changed


def rebuilt(node: Basic, parts: Sequence[Basic]) -> Basic:
    """A node like this one, with other parts. Nothing is evaluated."""
    if isinstance(node, ExprWithLimits):
        return bind(type(node), *parts)
    if node.is_Add or node.is_Mul:
        return _joined(type(node), parts)
    if isinstance(node, ExprCondPair | sympy.Piecewise):
        return Basic.__new__(type(node), *parts)
    if isinstance(node, sympy.Subs | sympy.Limit):
        return Expr.__new__(type(node), *parts)
    return node.func(*parts, evaluate=False) if isinstance(node, _CAN_WAIT) else node.func(*parts)


def substituted(term: Basic, values: Mapping[Symbol, Expr]) -> Basic:
    """With values for its free variables."""
    return substitute(term, values, rebuilt)


def replaced(term: Basic, values: Mapping[Basic, Basic]) -> Basic:
    return mapped(term, values.get) if values else term


def evaluated(term: Basic) -> Basic:
    """What SymPy would have built from the same text."""
    if not term.args or isinstance(term, sympy.IndexedBase):
        return term
    return term.func(*map(evaluated, term.args))


@lru_cache(maxsize=50_000)
def free_names(term: Basic) -> frozenset[str]:
    return frozenset(symbol.name for symbol in free_variables(term))


def key_of(term: Basic) -> str | None:
    """The name under which a definition of `term` would be kept."""
    if isinstance(term, Indexed):
        return f"{term.base.name}[]"
    return term.name if isinstance(term, Symbol | AppliedUndef) else None


def mentioned(term: Basic) -> frozenset[str]:
    """The names of its free symbols, its sequences and its functions."""
    return free_names(term) | _applied(term)


@lru_cache(maxsize=50_000)
def _applied(term: Basic) -> frozenset[str]:
    own = key_of(term) if isinstance(term, Indexed | AppliedUndef) else None
    return frozenset(filter(None, [own])).union(*map(_applied, term.args))


@lru_cache(maxsize=50_000)
def operated_on(term: Basic) -> frozenset[str]:
    """The names of the variables of its sums, integrals, derivatives and limits."""
    own = variables_of(term) if isinstance(term, OPERATIONS) else ()
    return frozenset(variable.name for variable in own).union(*map(operated_on, term.args))


def _bounded(term: Expr) -> Expr:
    if _digits(term) > limits.MOST_DIGITS:
        raise Unbounded(f"a number in it passes the limit of {limits.MOST_DIGITS:,} digits")
    return term


@lru_cache(maxsize=10_000)
def _digits(term: Basic) -> float:
    """Roughly how long the numbers are that evaluating `term` writes out."""
    if term.is_Rational:
        return math.log10(max(abs(term.p), term.q))
    if term.is_Pow:
        return _digits(term.base) * max(_size(term.exp), 1)
    if isinstance(term, _GROWING):
        return _size(term.args[0]) * max(_digits(term.args[0]), 1)
    if term.is_Add:
        return max(map(_digits, term.args)) + math.log10(len(term.args))
    return sum(map(_digits, term.args))


def _size(term: Expr) -> float:
    """A bound on the constant part of `term`, cut off where it is too large anyway."""
    enough = math.log10(limits.MOST_DIGITS) + 3
    if term.is_Rational:
        return float(min(abs(term.p) // term.q, 10**enough))
    if term.is_Add:
        return sum(map(_size, term.args))
    return 0.0 if free_variables(term) else float(10 ** min(_digits(term), enough))
