"""What an equation of the text defines, and the facts that a chain of them leaves behind."""

import re
from collections.abc import Iterable
from dataclasses import replace

import sympy
from sympy import Expr, Indexed, IndexedBase, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.notation import Role, role_of
from stepcheck._manuscript.step import Fact, Standing


def equation(left: Expr, right: Expr, loose: bool = False, approximate: bool = False) -> Fact:
    """E(X) = 2 and g(u) = 3K give one value. Only a letter on both sides is a parameter."""
    left, right = _as_density(left, right)
    left = _as_entry(left, right)
    head, parameters = "", ()
    if _is_plain_name(left) and written.key_of(left) not in notation.names(right):
        head = written.key_of(left) or ""
        places = left.indices if isinstance(left, Indexed) else left.args
        letters = [place for place in places if isinstance(place, Symbol)]
        lowered = [name.partition("_")[2] for name in written.free_names(right)]
        hidden = set(lowered).union(*(text for text in lowered if set(text) <= v.INDEX_LETTERS))
        parameters = tuple(
            letter
            for letter in letters
            if letters.count(letter) == 1
            and letter.name not in hidden
            and (letter.name in written.free_names(right) or isinstance(left, Indexed))
        )
        head = head if parameters or not places else ""
    standing = Standing.LOOSE if loose or approximate else Standing.FIRM
    condition = sympy.Eq(left, right, evaluate=False)
    return Fact(condition, head, parameters, approximate, standing=standing)


def restricted(fact: Fact, conditions: Iterable[Relational]) -> Fact:
    """f(x) = 2x for 0 < x < 1 says nothing of f(2)."""
    return replace(fact, where=tuple(c for c in conditions if c.has(*fact.parameters)))


def is_a_name(term: Expr) -> bool:
    """Whether an equation with this left side may be a definition: Z, σ², p(x | y), 𝔼[X]."""
    if term.is_Pow and term.exp == 2:
        term = term.base
    if role_of(term) in notation.AVERAGES:
        return not any(part.has(sympy.Add) for part in term.args)
    return _is_plain_name(term) or (notation.is_sealed(term) and role_of(term) is not Role.HELD)


def _is_plain_name(term: Expr) -> bool:
    if isinstance(term, AppliedUndef):
        return role_of(term) in (None, Role.FUNCTION)
    return isinstance(term, Symbol | Indexed) and term not in (notation.CONSTANT, notation.REST)


def _as_density(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """g(ω) dω = ω² dω defines g."""
    if left.is_Mul and len(left.args) == 2 and isinstance(left.args[0], AppliedUndef):
        call, step = left.args
        is_step = step.is_Symbol and re.fullmatch("d.", step.name) is not None
        if is_step and right.is_Mul and right.count(step) == 1:
            return call, written.mapped(right, lambda part: _without(step, part))
    return left, right


def _without(step: Expr, part: Expr) -> Expr | None:
    is_product = part.is_Mul and step in part.args
    return written.multiply([each for each in part.args if each != step]) if is_product else None


def _as_entry(left: Expr, right: Expr) -> Expr:
    """E_n = ħω(n + ½) is said of every n."""
    stem, _, index = left.name.partition("_") if isinstance(left, Symbol) else ("", "", "")
    counts = index in v.INDEX_LETTERS and index in written.free_names(right)
    if counts and f"{stem}[]" not in notation.kin(right):
        return IndexedBase(stem, real=True)[written.real(index)]
    return left
