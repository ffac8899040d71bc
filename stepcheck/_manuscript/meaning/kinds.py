"""Give the symbols of a link their kinds: what counts is an integer, and a sum has terms."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import sympy
from sympy import Basic, Expr, Indexed, S, Symbol, Tuple

from stepcheck._manuscript.parse import written
from stepcheck._model.binding import free_variables
from stepcheck._model.statement import Statement
from stepcheck._model.terms import Every


@lru_cache(maxsize=10_000)
def counts_in(term: Basic) -> frozenset[str]:
    """The names in the ranges of sums, in indices, and in the orders of derivatives."""
    inner = frozenset().union(*map(counts_in, term.args))
    if isinstance(term, sympy.Sum | sympy.Product):
        return inner.union(*map(_counted, term.limits[0]))
    if isinstance(term, Indexed):
        return inner | written.free_names(term)
    if isinstance(term, sympy.Derivative):
        return inner.union(*(written.free_names(order) for _, order in term.variable_count))
    return inner


def _counted(end: Expr) -> frozenset[str]:
    """The variables that must be integers for `end` to be one; not so the x of ⌊x⌋."""
    rounded = end.atoms(sympy.floor, sympy.ceiling)
    halved = any(part.args[0].has(S.Half, written.reciprocal(S(2))) for part in rounded)
    return frozenset() if rounded and not halved else written.free_names(end)


def continuous_in(term: Basic) -> frozenset[str]:
    return written.operated_on(Tuple(*term.atoms(sympy.Derivative, sympy.Integral))) - counts_in(
        term
    )


@lru_cache(maxsize=10_000)
def _ranges(term: Basic) -> frozenset[tuple[Expr, Expr]]:
    own = [tuple(term.limits[0][1:])] if isinstance(term, sympy.Sum | sympy.Product) else []
    return frozenset(own).union(*map(_ranges, term.args))


def ranges_in(term: Basic, declared: Iterable[str]) -> list[Basic]:
    """That each sum has terms, unless the author has said something else of its ends."""
    free, found = written.free_names(term) - set(declared), []
    for first, last in sorted(_ranges(term), key=sympy.default_sort_key):
        names = written.free_names(Tuple(first, last))
        if written.free_names(last) and first is not S.NegativeInfinity and names <= free:
            found.append(sympy.Ge(last, first, evaluate=False))
    return list(dict.fromkeys(found))


def typed(statement: Statement, integers: frozenset[str], complexes: frozenset[str]) -> Statement:
    def kind(part: Basic) -> Basic | None:
        if isinstance(part, Symbol) and part.name in integers:
            return Symbol(part.name, integer=True)
        if isinstance(part, Symbol) and part.name in complexes:
            return Symbol(part.name, complex=True)
        if isinstance(part, sympy.core.function.AppliedUndef) and part.name in complexes:
            return sympy.Function(part.name)(*part.args)
        return None

    return statement.mapped(lambda term: written.mapped(term, kind))


def complex_functions(term: Basic) -> frozenset[str]:
    """Those that are taken at a complex point."""
    calls = term.atoms(sympy.core.function.AppliedUndef)
    return frozenset(call.name for call in calls if call.has(S.ImaginaryUnit))


def for_every_index(statement: Statement) -> Statement:
    """xᵢ > 0 is said of the whole sequence."""

    def closed(condition: Basic) -> Basic:
        indices = {i for e in condition.atoms(Indexed) for i in e.indices if i.is_Symbol}
        for index in sorted(indices & free_variables(condition), key=str):
            whole = Symbol(index.name, integer=True)
            condition = Every(whole, written.replaced(condition, {index: whole}))
        return condition

    plain = (c if c.rel_op == "!=" else closed(c) for c in statement.given)
    return replace(statement, given=tuple(plain))
