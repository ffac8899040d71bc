"""Free variables and substitution that respect bound variables.

SymPy's `subs` captures summation indices and its `free_symbols` counts `x[i]` as a symbol,
so the engine uses these instead.
"""

from collections.abc import Mapping
from functools import lru_cache

from sympy import (
    Basic,
    Derivative,
    Dummy,
    Expr,
    Indexed,
    IndexedBase,
    Lambda,
    Limit,
    S,
    Subs,
    Symbol,
    Tuple,
)
from sympy.concrete.expr_with_limits import ExprWithLimits

from stepcheck._model import inert
from stepcheck._model.inert import Build, evaluated, held
from stepcheck._model.nodes import Binder, BoundMatrix
from stepcheck._model.terms import Every


@lru_cache(maxsize=20_000)
def free_variables(term: Basic) -> frozenset[Symbol]:
    """The scalar symbols on which `term` depends. Sequences are not among them."""
    if isinstance(term, Symbol):
        return frozenset([term])
    if isinstance(term, IndexedBase):
        return frozenset()
    if isinstance(term, BoundMatrix):
        return frozenset([term]).union(*map(free_variables, term.args))
    if inert.is_random_symbol(term):  # those of its distribution
        return free_variables(term.pspace) - {term.symbol}
    if isinstance(term, Lambda):
        return free_variables(term.expr) - set(term.variables)
    if isinstance(term, Binder):
        inner = free_variables(Tuple(*term.args[:2])) - set(term.variables)
        return inner.union(*map(free_variables, term.args[2:]))
    if isinstance(term, ExprWithLimits):
        free = free_variables(term.function)
        for variable, *ends in term.limits:
            if len(ends) == 2:
                free -= {variable}
            else:
                free |= {variable}
            free = free.union(*map(free_variables, ends))
        return free
    if isinstance(term, Limit):
        body, variable, target, _ = term.args
        return (free_variables(body) - {variable}) | free_variables(target)
    if isinstance(term, Subs):
        return (free_variables(term.expr) - set(term.variables)) | free_variables(term.point)
    if isinstance(term, Every):
        return free_variables(term.condition) - {term.index}
    return frozenset().union(*map(free_variables, term.args))


def sequences(term: Basic) -> set[IndexedBase]:
    """The sequences whose entries stand in `term`."""
    return {entry.base for entry in term.atoms(Indexed)}


def substitute(term: Basic, values: Mapping[Symbol, Expr], build: Build = held) -> Basic:
    """Put all `values` in at once, renaming bound variables that would capture one."""
    free = free_variables(term)
    pairs = tuple((old, S(new)) for old, new in values.items() if old in free and old != new)
    return _substitute(term, pairs, build) if pairs else term


@lru_cache(maxsize=20_000)
def _substitute(term: Basic, pairs: tuple[tuple[Symbol, Expr], ...], build: Build) -> Basic:
    values = dict(pairs)

    def put(part: Basic) -> Basic:
        return substitute(part, values, build)

    def deferred() -> Basic:
        return (Subs if build is evaluated else inert.Subs)(
            term, tuple(values), tuple(values.values())
        )

    if isinstance(term, Symbol | BoundMatrix) and term in values:
        return values[term]
    if isinstance(term, Binder):
        return term.func(
            *_under(term.body, term.variables, values, build), *map(put, term.args[2:])
        )
    if isinstance(term, ExprWithLimits):
        *inner, (variable, *ends) = term.limits
        if len(ends) != 2:
            return deferred()
        body = build(term, [term.function, *inner]) if inner else term.function
        body, variable = _under(body, variable, values, build)
        return build(term, [body, Tuple(variable, *map(put, ends))])
    if isinstance(term, Limit):
        body, variable, target, side = term.args
        return Limit(*_under(body, variable, values, build), put(target), side)
    if isinstance(term, Every):
        condition, index = _under(term.condition, term.index, values, build)
        return Every(index, condition)
    if isinstance(term, Subs):
        return build(
            term, [*_under(term.expr, Tuple(*term.variables), values, build), put(term.point)]
        )
    if isinstance(term, Derivative) and _touches(term, values):
        return deferred()
    if isinstance(term, Derivative):
        return Derivative(put(term.expr), *((v, put(order)) for v, order in term.variable_count))
    return build(term, [put(argument) for argument in term.args])


def _touches(derivative: Derivative, values: Mapping[Symbol, Expr]) -> bool:
    incoming = frozenset(values).union(*map(free_variables, values.values()))
    return not incoming.isdisjoint(variable for variable, _ in derivative.variable_count)


def _under(
    body: Basic, bound: Basic, values: Mapping[Symbol, Expr], build: Build
) -> tuple[Basic, Basic]:
    variables = frozenset(bound if isinstance(bound, Tuple) else [bound])
    inner = {old: new for old, new in values.items() if old not in variables}
    captured = variables & frozenset().union(*map(free_variables, inner.values()))
    fresh = {variable: Dummy(variable.name, **variable.assumptions0) for variable in captured}
    return substitute(body, inner | fresh, build), bound.xreplace(inner | fresh)
