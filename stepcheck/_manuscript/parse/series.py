"""Sums and products: their index, their range, and how far they reach."""

from collections.abc import Sequence

import sympy
from sympy import Expr, S

from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.conditions import listed_values, split_at
from stepcheck._manuscript.parse.cursor import Convention, Cursor, ambiguous
from stepcheck._manuscript.parse.lexer import name_in
from stepcheck._manuscript.parse.notation import Role, noted, quoted
from stepcheck._manuscript.parse.reader import Reader
from stepcheck._manuscript.parse.syntax import Item, runs_in
from stepcheck._manuscript.parse.usage import full_name, letters_in
from stepcheck._manuscript.tex.limits import Slip, Unreadable
from stepcheck._model.constructs import LOOPS, OPERATIONS
from stepcheck._model.nodes import Unstated

_MOST_INDICES = 4
_COMPARISONS = {"<": "<", ">": ">", r"\ne": "!="}


def series(reader: Reader, item: Item, cursor: Cursor) -> list[Expr]:
    """The sum or product just taken, followed by the factors that it leaves outside."""
    if any(script.kind != "power" for script in item.scripts):
        raise Unreadable("a sum with a prime leaves out terms that only the text names")
    below, conditions = _range_and_conditions(reader, item.subscript)
    pieces, relations = split_at(below, v.RELATIONS)
    upper = None if item.power is None else reader.run(item.power)
    if (
        upper is None
        and len(relations) == 1
        and relations[0] in ("=", r"\in")
        and (values := listed_values(reader, pieces[1])) is not None
    ):
        return _written_out(reader, item, _indices(pieces[0]), values, cursor)
    names, lower, upper = _range(reader, pieces, relations, upper, cursor)
    if written.free_names(sympy.Tuple(lower, upper)) & set(names):
        raise Slip("the index of a sum stands in its own limits", "rename one of them")
    body, outside = _body(reader, item, names, cursor)
    operation = sympy.Sum if item.text == r"\sum" else sympy.Product
    for condition in conditions:
        body = (
            written.multiply([condition, body])
            if item.text == r"\sum"
            else written.power(body, condition)
        )
    for name in reversed(names):
        body = written.bind(operation, body, (written.real(name), lower, upper))
    return [body, *outside]


def _range_and_conditions(reader: Reader, subscript: Sequence[str]) -> tuple[list[str], list[Expr]]:
    """Σ_{i<j} runs over all i and j, with a factor that is 1 or 0."""
    texts = [text for text in subscript if text not in (v.THIN, r"\text{all }")]
    first, *others = split_at(texts, {",", ";", v.ROW})[0]
    if others and "=" in first and all(map(_pair_in, others)):
        return first, [_indicator(*pair) for pair in map(_pair_in, others) if pair]
    if texts[:2] == ["1", r"\le"] and texts[5:6] == [r"\le"] and (pair := _pair_in(texts[2:5])):
        return [*texts[:3], ",", *texts[4:]], [_indicator(*pair)]
    if pair := _pair_in(texts):
        # Σ_{i≠j} is over pairs, and Σ_{j≠i} is over j for some i.
        is_fixed = pair[0] > pair[2] or pair[2] in {*reader.bound, *reader.usage.outside_sums}
        reader.notes.doubts.append("the range of a sum is left to the text")
        return texts[:1] if is_fixed else [texts[0], ",", texts[2]], [_indicator(*pair)]
    return texts, []


def _pair_in(texts: list[str]) -> tuple[str, str, str] | None:
    """Two indices and the relation between them."""
    is_pair = len(texts) == 3 and texts[1] in _COMPARISONS and all(map(v.is_letter, texts[::2]))
    names = [text.lstrip("\\") for text in texts[::2]]
    is_of_a_kind = set(names) <= set("ijkl") or set(names) <= {"alpha", "beta", "gamma", "a", "b"}
    return (names[0], texts[1], names[1]) if is_pair and is_of_a_kind else None


def _indicator(first: str, relation: str, second: str) -> Expr:
    sign, indices = _COMPARISONS[relation], [written.real(first), written.real(second)]
    text = f"[#1 {sign.replace('!=', '≠')} #2]"
    return noted(Role.INDICATOR, text, f"[#1 {relation} #2]", indices, sign)


def covered(reader: Reader, cursor: Cursor, names: list[str]) -> tuple[list[Expr], list[Expr]]:
    """The factors that an operator over `names` covers, and those that it leaves outside.

    It reaches to the end of its term, or to a later operator that is free of its variables.
    """
    with reader.binding(names):
        factors = reader.operand(cursor)
    end = len(factors)
    while end > 1 and isinstance(last := factors[end - 1], OPERATIONS):
        if not written.free_names(last).isdisjoint(names):
            break
        end -= 1
    return factors[:end], factors[end:]


def extended(terms: list[Expr]) -> list[Expr]:
    """In Σ a_i + b_i the second term is summed too, for its i would mean nothing otherwise."""
    terms = list(terms)
    for position in reversed(range(len(terms) - 1)):
        term = terms[position]
        operation = term.args[-1] if term.is_Mul else term
        if not isinstance(operation, LOOPS):
            continue
        bound = written.operated_on(operation) - written.free_names(operation)
        later = range(position + 1, len(terms))
        if not (using := [i for i in later if written.free_names(terms[i]) & bound]):
            continue
        if term is not operation or not isinstance(term, sympy.Sum | sympy.Limit):
            raise ambiguous("it is unclear how far a sum or an integral reaches")
        body = written.add(extended([term.args[0], *terms[position + 1 : using[-1] + 1]]))
        terms[position : using[-1] + 1] = [
            written.bind(sympy.Sum, body, *term.limits)
            if isinstance(term, sympy.Sum)
            else sympy.Limit(body, *term.args[1:])
        ]
    return terms


def _indices(texts: Sequence[str]) -> list[str]:
    names = [name_in(piece) for piece in split_at(texts, {","})[0]]
    if None in names or len(names) > _MOST_INDICES:
        raise Unreadable("the range of a sum is not read", r"write it as \sum_{k=a}^{b}")
    return [name for name in names if name]


def _range(
    reader: Reader,
    pieces: list[list[str]],
    relations: list[str],
    upper: Expr | None,
    cursor: Cursor,
) -> tuple[list[str], Expr, Expr]:
    def end(texts: list[str], relation: str, shift: int) -> Expr:
        value = reader.text(texts)
        return written.evaluated(value) + shift if relation in "<>" else value

    match relations:
        case ["="] if upper is not None:
            return _indices(pieces[0]), reader.text(pieces[1]), upper
        case ["\\ge" | ">" as relation] if upper is not None or not letters_in(pieces[1]):
            lower = end(pieces[1], relation, 1)
            return _indices(pieces[0]), lower, S.Infinity if upper is None else upper
        case ["\\le" | "<" as first, "\\le" | "<" as second] if upper is None:
            return _indices(pieces[1]), end(pieces[0], first, 1), end(pieces[2], second, -1)
        case ["\\in"] if "".join(pieces[1]) in (r"\mathbb{Z}", r"\mathbbZ") and upper is None:
            return _indices(pieces[0]), S.NegativeInfinity, S.Infinity
        case [] if upper is not None and pieces[0] and not letters_in(pieces[0]):
            lower = reader.text(pieces[0])
            return [_unnamed_index(reader, cursor, written.free_names(upper))], lower, upper
        case [] if upper is None:
            named = _indices(pieces[0]) if pieces[0] else [_lowered_index(reader, cursor)]
            return named, Unstated(), Unstated()
        case [] if pieces[0] and _only_in_subscripts(_indices(pieces[0]), cursor):
            return _indices(pieces[0]), S.One, upper
        case ["\\in"] if upper is None and letters_in(pieces[1]).isdisjoint(_indices(pieces[0])):
            return _indices(pieces[0]), quoted(pieces[1]), Unstated()
    raise Unreadable("the range of a sum is left to the text", r"write it as \sum_{k=a}^{b}")


def _names_ahead(cursor: Cursor) -> list[Item]:
    return [item for run in runs_in(cursor.term()) for item in run if item.kind == "NAME"]


def _only_in_subscripts(names: list[str], cursor: Cursor) -> bool:
    ahead = _names_ahead(cursor)
    lowered = set().union(*(letters_in(item.subscript) for item in ahead))
    return set(names) <= lowered and not any(full_name(item) in names for item in ahead)


def _lowered_index(reader: Reader, cursor: Cursor) -> str:
    """The index of a bare Σ is the one index that stands in the subscripts of its terms."""
    lowered = set().union(*(letters_in(item.subscript) for item in _names_ahead(cursor)))
    if len(letters := (lowered & v.INDEX_LETTERS) - set(reader.bound)) != 1:
        raise ambiguous("the index of a sum is not named", r"write it as \sum_{k=a}^{b}")
    return letters.pop()


def _unnamed_index(reader: Reader, cursor: Cursor, in_limits: frozenset[str]) -> str:
    """The index of Σ_0^∞ is the one letter of its terms that is not a parameter."""
    ahead, usage = _names_ahead(cursor), reader.usage
    letters = {full_name(item) for item in ahead if not item.subscript}
    letters = letters.union(*(letters_in(item.subscript) for item in ahead))
    letters -= {"e", "pi", *in_limits, *reader.bound, *usage.outside_sums}
    letters -= reader.knowledge.declared - reader.knowledge.integers
    if len(letters) > 1:
        letters &= v.INDEX_LETTERS
    if len(letters) != 1:
        raise ambiguous("the index of a sum is not named", r"write it as \sum_{k=a}^{b}")
    return letters.pop()


def _body(reader: Reader, item: Item, names: list[str], cursor: Cursor) -> tuple[Expr, list[Expr]]:
    inner, outside = covered(reader, cursor, names)
    using = [i for i, factor in enumerate(inner) if written.free_names(factor) & set(names)]
    if (
        item.text == r"\prod"
        and using
        and using[-1] + 1 < len(inner)
        and reader.departs_from(Convention.PRODUCT)
    ):
        inner, outside = inner[: using[-1] + 1], inner[using[-1] + 1 :] + outside
    return written.multiply(inner), outside


def _written_out(
    reader: Reader, item: Item, names: list[str], values: list[Expr], cursor: Cursor
) -> list[Expr]:
    with reader.copying(len(values) ** len(names)):
        body, outside = _body(reader, item, names, cursor)
    hidden = reader.knowledge.facts.reach(written.mentioned(body) - set(names))
    later = {
        full_name(part) for run in runs_in(tuple(cursor.items[cursor.position :])) for part in run
    }
    if set(names) & (written.operated_on(body) | hidden | later):
        raise ambiguous("it is unclear how far a sum reaches")
    combine = written.add if item.text == r"\sum" else written.multiply
    for name in names:
        index = written.real(name)
        body = combine([written.replaced(body, {index: value}) for value in values])
    return [body, *outside]
