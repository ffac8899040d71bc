"""Marks of notation that means something other than arithmetic on real numbers.

None of them stops a link from passing. Each stops a false one from failing.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import sympy
from sympy import S
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.calculus import GAUSSIAN_VARIABLES
from stepcheck._manuscript.parse.notation import (
    PLUS_MINUS,
    Role,
    has_role,
    has_vectors,
    is_unit,
    is_vector_name,
    parts_in_role,
    role_of,
)
from stepcheck._manuscript.parse.sides import Side
from stepcheck._manuscript.parse.syntax import Item, Run, runs_in
from stepcheck._manuscript.parse.usage import full_name
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.nodes import Unstated
from stepcheck._model.statement import Statement

_USUALLY_SQUARE = re.compile(r"(I|Sigma|Lambda|[A-Z][a-z]*bold)(bold|hat)*(_.*)?")
_USUALLY_UNIT = re.compile("(bold|vec)hat|^e(bold|vec)_")
_FACTORIALS = (sympy.factorial, sympy.binomial, sympy.gamma)


def doubts_about(left: Side, relation: str, right: Side, statement: Statement) -> Iterator[str]:
    """Why the link, if false as it was read, may still be what its author meant."""
    both = sympy.Tuple(statement.lhs, statement.rhs)
    names, runs = written.mentioned(both), [*runs_in(left.run), *runs_in(right.run)]
    yield from left.notes.doubts + right.notes.doubts
    if relation == v.ANNOTATED:
        yield "its sign is not a plain equality"
    if left.decimal and right.decimal and (S.Zero in both or statement.lhs == -statement.rhs):
        yield "it looks like the end of a proof by contradiction"
    if statement.decimal and "." not in statement.decimal:
        yield "a whole number does not show how far it was rounded"
    calculated = statement.rhs.has(*OPERATIONS, sympy.Function)
    if left.texts in (["e"], ["i"], [r"\pi"]) and relation == "=" and not calculated:
        yield f"{left.source} may name something else here"
    if any(re.search(r"\de-?\d", "".join(side.texts)) for side in (left, right)):
        yield "its e may give a power of ten"
    if _sized(statement.lhs) != _sized(statement.rhs):
        yield "the size of its matrices may matter"
    if any(map(_USUALLY_UNIT.search, names)) and not has_role(both, Role.TRANSPOSE):
        yield "it may have a unit vector"
    if any(_has_raised_indices(item) for run in runs for item in run):
        yield "its superscripts may be indices"
    if names and any(map(_has_bare_e, runs)):
        yield "e may be a variable"
    stems = {name.removesuffix("[]") for name in names}
    starred, has_bars = (any(name + mark in stems for name in stems) for mark in ("^*", "bar"))
    is_complex = "zbar" in names or both.has(sympy.Abs, sympy.re, sympy.im, S.ImaginaryUnit)
    if starred or (has_bars and is_complex):
        yield "a bar or a star may mean the complex conjugate"
    if any(re.fullmatch(r"(\(\d+\)){2,}", "".join(side.texts)) for side in (left, right)):
        yield "its brackets may be permutations"
    has_transposes = has_role(both, Role.TRANSPOSE)
    in_order = any(map(_repeats_a_letter, runs)) or _has_both_orders(runs)
    if in_order and not (has_transposes or has_vectors(both)):
        yield "its factors may not commute"
    if has_role(both, Role.ARRAY):
        yield "a matrix or a list in it is not read"
    if any(is_vector_name(name) and "prime" in name for name in names):
        yield "a prime may be a transpose"
    if both.has(PLUS_MINUS) and (left.notes.decimals or right.notes.decimals):
        yield "its ± may give an uncertainty"
    if any(map(_shifts_an_open_sum, both.atoms(sympy.Sum))):
        yield "a sum may run over all integers"
    if any(map(_applies_d, runs)):
        yield "D may be a derivative"
    if any(re.fullmatch(r"𝟏_(?![a-z](_.)?$).*", name) for name in names):
        yield "an indicator is not read"
    if any(
        re.fullmatch("[A-Z]_[stu]", total.variables[0].name) for total in both.atoms(sympy.Integral)
    ):
        yield "it may be a stochastic integral"
    if any(map(_has_a_difference_of_a_function, runs)):
        yield "Δ may be a difference"
    if "o" in names:
        yield "o(·) is not read"
    is_either_sign = PLUS_MINUS in sympy.Mul.make_args(statement.rhs) and statement.lhs.is_Mul
    if is_either_sign or statement.lhs.has(PLUS_MINUS) != statement.rhs.has(PLUS_MINUS):
        yield "only the text says which sign goes with which case"
    if any(map(_has_a_cross_product, runs)):
        yield "its × may be a cross product"
    if len(names) > 1 and any(map(_adds_capital_i, runs)):
        yield "I may be the identity matrix"
    if names and relation == "=" and _drops_factorials(statement):
        yield "it may rest on Stirling's formula"


def _sized(side: sympy.Basic) -> set[sympy.Basic]:
    """Determinants, and traces with a unit matrix in them."""
    bars = side.atoms(sympy.Abs)
    found = {p for p in bars if any(map(_USUALLY_SQUARE.fullmatch, written.mentioned(p)))}
    traces = parts_in_role(side, Role.TRACE)
    found |= {p for p in traces if any(map(is_unit, written.free_names(p)))}
    named = parts_in_role(side, Role.DETERMINANT)
    return found | {p for p in named if role_of(p.args[0]) is not Role.MATRIX}


def _shifts_an_open_sum(total: sympy.Sum) -> bool:
    index, _, end = total.limits[0]
    shifted = (part for part in total.function.atoms(sympy.Add) if index in part.args)
    return isinstance(end, Unstated) and any(term.is_Integer for p in shifted for term in p.args)


def _texts(run: Run | None) -> list[str]:
    return [item.text for item in run or ()]


def _has_raised_indices(item: Item) -> bool:
    """As T⁰⁰ and M¹²."""
    is_capital = item.kind == "NAME" and item.text[0].isupper()
    return is_capital and re.fullmatch("0[0-3]|[1-3][1-3]", "".join(_texts(item.power))) is not None


def _has_bare_e(run: Run) -> bool:
    """As the electron's charge: e or e² among other letters, and no exponential."""
    letters = (item for item in run if item.kind == "NAME" and full_name(item) == "e")
    return len(run) > 1 and any(_texts(item.power) in ([], ["2"], ["4"]) for item in letters)


def _adds_capital_i(run: Run) -> bool:
    signed = any(item.kind == "SIGN" for item in run[1:])
    return signed and (run[0].is_plain("NAME", "I") or run[-1].is_plain("NAME", "I"))


def _repeats_a_letter(run: Run) -> bool:
    """Nobody writes a b a for numbers. A repeated e or d is an exponential or a differential."""
    word: list[str] = []
    for item in run:
        word = [*word, full_name(item)] if item.kind == "NAME" else []
        repeated = bool(word) and word[-1] in word[:-2] and word[-1] != "e" and "d" not in word
        if repeated and _texts(item.power) in ([], ["-", "1"]):
            return True
    return False


def _has_both_orders(runs: list[Run]) -> bool:
    """As θ₁θ₂ and θ₂θ₁, which are of one family."""
    neighbours = (pair for run in runs for pair in pairwise(run))
    pairs = {
        (full_name(a), full_name(b))
        for a, b in neighbours
        if a.kind == b.kind == "NAME" and a.text == b.text and a.subscript != b.subscript
    }
    return any(pair[::-1] in pairs for pair in pairs)


def _has_a_difference_of_a_function(run: Run) -> bool:
    return any(a.text in ("Delta", "delta") and f.kind == "FUNCTION" for a, f in pairwise(run))


def _applies_d(run: Run) -> bool:
    triples = zip(run, run[1:], run[2:], strict=False)
    calls = (f for d, f, x in triples if d.text == "D" and f.kind == "NAME" and x.kind == "fence")
    return any(f.text not in GAUSSIAN_VARIABLES for f in calls)


def _has_a_cross_product(run: Run) -> bool:
    def is_lettered(item: Item) -> bool:
        inner = (part for content in item.parts for part in content if part.kind != "SIGN")
        return not item.scripts and (
            (item.kind == "NAME" and not is_vector_name(item.text))
            or (item.kind == "fence" and all(map(is_lettered, inner)))
        )

    triples = zip(run, run[1:], run[2:], strict=False)
    return any(x.text == r"\times" and is_lettered(a) and is_lettered(b) for a, x, b in triples)


def _drops_factorials(statement: Statement) -> bool:
    """One side has the logarithm of a factorial, and the other has only logarithms."""
    for exact, other in ((statement.lhs, statement.rhs), (statement.rhs, statement.lhs)):
        logged = any(part.has(*_FACTORIALS) for part in exact.atoms(sympy.log))
        if logged and not other.has(*_FACTORIALS, *OPERATIONS, AppliedUndef):
            return True
    return False
