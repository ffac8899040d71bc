"""Dot and cross products, and matrices that are given by their entries."""

import sympy
from sympy import Expr

from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.conditions import split_at
from stepcheck._manuscript.parse.notation import Role, noted, role_of
from stepcheck._manuscript.parse.reader import Reader
from stepcheck._manuscript.parse.syntax import Item
from stepcheck._manuscript.tex.limits import Unbounded, Unreadable

_MOST_ENTRIES = 16
_GAPS = v.commands("dots vdots ddots")


def with_products(factors: list[Expr], signs: dict[int, str]) -> list[Expr]:
    """`signs` has each · and × by the position of the factor after it."""
    factors = list(factors)
    for position, sign in sorted(signs.items(), reverse=True):
        later = (n for n in range(position, len(factors)) if _is_vector(factors[n]))
        if position and _is_vector(factors[position - 1]) and (last := next(later, None)):
            left, right = factors[position - 1], written.multiply(factors[position : last + 1])
            if sign == r"\times" and role_of(right) is Role.CROSS and position + 1 in signs:
                raise Unreadable("the order of two cross products is unclear", "add brackets")
            factors[position - 1 : last + 1] = [_PRODUCTS[sign](left, right)]
        elif sign == r"\times" and role_of(factors[position]) is Role.DOT:
            raise Unreadable("the order of a cross and a dot product is unclear", "add brackets")
    return factors


_PRODUCTS = {
    r"\cdot": lambda *pair: noted(Role.DOT, "(#1·#2)", r"(#1 \cdot #2)", pair),
    r"\times": lambda *pair: noted(Role.CROSS, "(#1 × #2)", r"(#1 \times #2)", pair),
}


def _is_vector(term: Expr) -> bool:
    if role_of(term) in (Role.CROSS, Role.MATRIX):
        return True
    if term.is_Add or term.is_Mul:
        return any(map(_is_vector, term.args))
    if isinstance(term, sympy.Derivative | sympy.Sum | sympy.Integral):
        return _is_vector(term.args[0])
    return not role_of(term) and notation.is_vector_name(written.key_of(term) or "")


def matrix(reader: Reader, item: Item) -> Expr:
    """One with dots, gaps or blocks is only quoted."""
    opening, *content, _ = item.raw
    rows = [split_at(row, {"&"})[0] for row in split_at(content, {v.ROW})[0] if row]
    cells = [cell for row in rows for cell in row]
    is_whole = len({len(row) for row in rows}) == 1 and all(cells) and _GAPS.isdisjoint(content)
    try:
        entries = [reader.text(cell) for cell in cells] if is_whole else []
    except Unbounded:
        raise
    except Unreadable:
        entries = []
    capitals = [entry for entry in entries if entry.is_Symbol and entry.name.isupper()]
    has_blocks = len(capitals) > 1 and 1 < len(rows) < len(cells)
    has_blocks |= notation.has_vectors(sympy.Tuple(*entries))
    if not 1 < len(entries) <= _MOST_ENTRIES or has_blocks:
        return notation.quoted(item.raw, Role.ARRAY)
    numbers = iter(range(1, len(entries) + 1))
    places = [[f"#{next(numbers)}" for _ in row] for row in rows]
    text = f"[{'; '.join(map(', '.join, places))}]"
    latex = r" \\ ".join(" & ".join(f"{{{place}}}" for place in row) for row in places)
    value = noted(
        Role.MATRIX, text, rf"\begin{{pmatrix}} {latex} \end{{pmatrix}}", entries, str(len(rows))
    )
    is_determinant = opening == r"\begin{vmatrix}"
    return noted(Role.DETERMINANT, "det[#1]", r"\det #1", [value]) if is_determinant else value
