"""Admit what an author writes as an expression or as a hypothesis, or say why not."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Number

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from stepcheck._model.caller import malformed
from stepcheck._model.contraction import restored

# Values of variables. A sequence is given entry by entry, as in {k: 2, psi[2]: half}.
Point = Mapping[Expr, Expr]


class Every(Boolean):  # type: ignore[misc]
    """A condition that holds at every value of a variable. Made by `every`."""

    @property
    def index(self) -> Symbol:
        return self.args[0]

    @property
    def condition(self) -> Boolean:
        return self.args[1]

    @property
    def free_symbols(self) -> set[Basic]:
        return {s for s in self.condition.free_symbols if not s.has(self.index)}


def every(index: Symbol, *conditions: object) -> Boolean:
    """A hypothesis on a whole sequence or function: `every(m, psi[m] >= 0, psi[m] <= 1)`."""
    condition = sympy.And(*hypotheses(conditions))
    if not isinstance(index, Symbol) or not (
        index.is_integer or any(applied.has(index) for applied in condition.atoms(AppliedUndef))
    ):
        raise malformed(
            f"every() needs an integer index, or a function's variable, first. It got {index}.",
            'Declare an index with Symbol("m", integer=True).',
        )
    return Every(index, condition)


def unwrapped(condition: Boolean) -> tuple[list[Symbol], Boolean]:
    """The variables of the `every`s around a condition, and that condition."""
    variables = []
    while isinstance(condition, Every):
        variables.append(condition.index)
        condition = condition.condition
    return variables, condition


def expression(term: object) -> Expr:
    """An exact expression. Floats are let through: they make their step an `error`."""
    if isinstance(term, bool) or (isinstance(term, Boolean) and not isinstance(term, Expr)):
        raise malformed(
            f"A side of the statement is the truth value or relation {term}, not an expression.",
            'Pass the two sides separately: lhs, "==", rhs.',
        )
    if isinstance(term, sympy.MatrixBase):
        return sympy.ImmutableMatrix(term)
    if isinstance(term, Expr):
        return restored(_applied(term))
    if isinstance(term, Number | Decimal):
        return sympy.sympify(term)
    raise malformed(
        f"{term!r} is not a SymPy expression.",
        "Build it from SymPy symbols, integers and Rational(a, b).",
    )


def _applied(term: Basic) -> Basic:
    """SymPy lets a function stand as the argument of another, and fails on that much later."""
    seen, pending = set(), [term]
    while pending:
        part = pending.pop()
        if isinstance(part, type):
            name = part.__name__
            raise malformed(f"{name} stands without its arguments.", f"Write {name}(...).")
        if id(part) not in seen:
            seen.add(id(part))
            pending += getattr(part, "args", ())
    return term


def hypotheses(given: object) -> tuple[Boolean, ...]:
    """A flat tuple of conditions, from one condition or from nested lists of them."""
    if isinstance(given, bool):
        raise malformed(
            f"A hypothesis is the bare truth value {given}: Python's == and != compare at once.",
            "Write Eq(a, b) or Ne(a, b).",
        )
    if isinstance(given, Boolean) and not isinstance(given, Expr):
        if isinstance(given, sympy.And):
            return hypotheses(given.args)
        return () if given is sympy.true else (restored(_applied(given)),)
    if isinstance(given, Iterable) and not isinstance(given, str | Basic):
        return tuple(dict.fromkeys(part for item in given for part in hypotheses(item)))
    raise malformed(
        f"The hypothesis {given!r} is not a condition.", "Write a relation, such as x > 0."
    )


def point(values: object) -> Point:
    """The values that an author gives to some variables."""
    if not isinstance(values, Mapping) or not all(
        isinstance(key, Symbol | sympy.Indexed) for key in values
    ):
        raise malformed(f"{values!r} is not a point.", "Map symbols to values: {n: 2, p: 4}.")
    return {key: expression(value) for key, value in values.items()}


def points(at: object) -> tuple[Point, ...]:
    """One point, or several."""
    if isinstance(at, Iterable) and not isinstance(at, Mapping):
        return tuple(point(values) for values in at)
    return (point(at),)
