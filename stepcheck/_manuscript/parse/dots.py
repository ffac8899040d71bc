"""Dots with an evident pattern: x₁ + ⋯ + xₙ is a sum, and n(n − 1)⋯(n − r + 1) a product.

The pattern is evident if the last term, with one of its counts made a variable, gives every term
that is written before the dots. Dots that end a sum stand for what is left out.
"""

from collections.abc import Iterator
from itertools import count

import sympy
from sympy import Expr, Indexed, IndexedBase, Symbol

from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.notation import REST
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.binding import free_variables

_FIRST_VALUES = range(-1, 4)
_MOST_LEADING = 4


def in_sum(terms: list[Expr]) -> list[Expr]:
    if REST not in terms[:-1]:
        return [REST if term == written.negative(REST) else term for term in terms]
    return _collected(sympy.Sum, terms)


def in_product(factors: list[Expr]) -> list[Expr]:
    return _collected(sympy.Product, factors) if REST in factors and factors != [REST] else factors


def _collected(operation: type[Expr], parts: list[Expr]) -> list[Expr]:
    cut = parts.index(REST)
    before, after = parts[:cut], parts[cut + 1 :]
    if after and REST not in after:
        taken = written.free_names(sympy.Tuple(*parts))
        index = written.real(next(n for n in ("k", "j", "l", "m", "ι") if n not in taken))
        for length in range(min(len(before), _MOST_LEADING), 0, -1):
            for general, last in _generalised(after[0], index):
                first = _start(general, index, before[-length:])
                # One term shows a pattern only if it is an entry of a sequence.
                shown = general.has(Indexed) or length > max(1, len(before) - 2)
                # In x₁ + x₃ + ⋯ + xₙ the first term belongs to a pattern that this is not.
                bases = general.atoms(IndexedBase)
                is_whole = not any(bases & term.atoms(IndexedBase) for term in before[:-length])
                if first is not None and shown and is_whole:
                    whole = written.bind(operation, general, (index, first, last))
                    return [*before[:-length], whole, *after[1:]]
    raise Unreadable("the terms that the dots stand for are not evident", r"write \sum or \prod")


def _generalised(last: Expr, index: Symbol) -> Iterator[tuple[Expr, Expr]]:
    """General terms that give `last`, each with the value of the index at which it does."""
    for entry in sorted(last.atoms(Indexed), key=str):
        for end in entry.indices:
            yield written.mapped(last, lambda part, end=end: _reindexed(part, end, index)), end  # type: ignore[misc]
    for end in sorted(free_variables(last), key=str):
        yield written.substituted(last, {end: index}), end


def _reindexed(part: Expr, end: Expr, index: Symbol) -> Expr | None:
    if not isinstance(part, Indexed):
        return None
    return part.base[tuple(index if each == end else each for each in part.indices)]


def _start(general: Expr, index: Symbol, leading: list[Expr]) -> Expr | None:
    for first in _FIRST_VALUES:
        values = (written.substituted(general, {index: sympy.Integer(k)}) for k in count(first))
        pairs = zip(leading, values, strict=False)
        if all(written.evaluated(a) == written.evaluated(b) for a, b in pairs):
            return sympy.Integer(first)
    return None
