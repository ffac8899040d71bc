"""Symbols that look out of place by themselves, whether or not their link can be checked."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import sympy
from sympy import Basic, Indexed, S, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._typeset import formula


def stray_in(link: Basic, nearby: Iterable[Basic]) -> str:
    """What is odd about the first such symbol, if any. `nearby` are the equations around it."""
    parts = list(sympy.preorder_traversal(link))
    known = written.free_names(sympy.Tuple(*nearby))
    found = (*_doubled(parts), *_misplaced_e(parts), *_foreign_indices(link, parts, known))
    return next(iter(found), "")


def _doubled(parts: list[Basic]) -> Iterator[str]:
    """m₁m₁ where m₁m₂ was meant. A square is written as one."""
    for product in (part for part in parts if part.is_Mul):
        for first, second in pairwise(product.args):
            if first == second and first.is_Symbol and first.name.partition("_")[2].isdecimal():
                yield f"{formula(first).text} is multiplied by itself"


def _misplaced_e(parts: list[Basic]) -> Iterator[str]:
    for part in parts:
        is_call = isinstance(part, AppliedUndef) and notation.role_of(part) is None
        if is_call or isinstance(part, sympy.exp):
            others = (each for each in parts if each is S.Exp1)
            if S.Exp1 in sympy.Mul.make_args(part.args[0]) and len(list(others)) == 1:
                yield f"a lone e stands in {formula(part).text}"


def _foreign_indices(link: Basic, parts: list[Basic], known: frozenset[str]) -> Iterator[str]:
    """As the n in Σᵣ (aₙ₊₂ + aᵣ)."""
    free = written.free_names(link) & v.INDEX_LETTERS - known
    for total in (part for part in parts if isinstance(part, sympy.Sum | sympy.Product)):
        entries = total.function.atoms(Indexed)
        counted = {entry.base for entry in entries if entry.has(total.variables[0])}
        for entry in sorted((e for e in entries if e.base in counted and e.rank == 1), key=str):
            for index in entry.indices[0].atoms(Symbol):
                if (
                    index.name in free
                    and parts.count(index) == 1
                    and not entry.has(*total.variables)
                ):
                    yield f"the index of {formula(entry).text} is not that of its sum"
