"""Brackets that are more than grouping: means, probabilities, norms, and lists of all kinds."""

import re
from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Expr

from stepcheck._manuscript.parse import calculus, notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.conditions import split_at
from stepcheck._manuscript.parse.cursor import Convention, Cursor, ambiguous
from stepcheck._manuscript.parse.lexer import bar_in, is_event
from stepcheck._manuscript.parse.notation import Quotation, Role, noted, quoted
from stepcheck._manuscript.parse.reader import Reader
from stepcheck._manuscript.parse.syntax import Item
from stepcheck._manuscript.parse.usage import full_name, is_bracket, is_derivative, letters_in
from stepcheck._manuscript.tex.limits import Unbounded, Unreadable
from stepcheck._manuscript.tex.tokens import spelled
from stepcheck._typeset import formula

_AVERAGES = {v.MEAN: Role.MEAN, v.VARIANCE: Role.VARIANCE, v.COVARIANCE: Role.COVARIANCE}
_OF_MATRICES = {v.TRACE: Role.TRACE, v.DETERMINANT: Role.DETERMINANT}
_LATEX = {v.MEAN: r"\mathbb{E}", v.PROBABILITY: r"\mathbb{P}"}
_OF_POWER = Convention.MEAN_OF_POWER
_COMPLEMENT = re.compile(r"([A-Z](?: _ \w)?) \^ (?:\{ )?(?:[cC]|\\complement)(?: \})?")


def transposed(value: Expr) -> Expr:
    return noted(Role.TRANSPOSE, "#1^T", r"#1^{\top}", [value])


def bracketed(reader: Reader, item: Item) -> Expr | None:
    """The value of a bracket with no name before it, unless it only groups."""
    listed = len(item.parts) > 1 or is_event(item.raw)
    if (
        item.text == r"\langle"
        and len(item.parts) == 2
        and "," in item.raw
        and letters_in(item.raw)
    ):
        value = _inner_product(reader, item)
    elif item.text == r"\langle":
        unread = listed or "|" in item.raw
        value = _quoted_bracket(item) if unread else _mean_in_angles(reader, item)
    elif item.text == r"\lVert" and item.subscript in ((), ("2",)) and not listed:
        value = noted(Role.NORM, "‖#1‖", r"\lVert #1 \rVert", [reader.run(item.parts[0])])
    elif not is_bracket(item) and (listed or item.subscript):
        raise Unreadable("a subscript or a list is not read between bars")
    elif listed:
        value = _quoted_bracket(item, Role.ARRAY)
    elif "=" in item.subscript or (item.subscript and item.text == "[" and item.power):
        return calculus.evaluation(reader, item)
    elif item.subscript:
        value = _held(reader, item)
    else:
        return None
    return _scripted(reader, value, item)


def applied(reader: Reader, name: Item, cursor: Cursor) -> Expr | None:
    """What this name makes of what follows it, if it is one with a meaning of its own."""
    text, bracket = name.text, cursor.peek()
    if text in reader.knowledge.functions or bracket is None or bracket.kind == "SIGN":
        return None
    if text == "E" and is_bracket(bracket) and _is_mean(reader, name, bracket):
        text = v.MEAN
    if text in _AVERAGES or text in _OF_MATRICES:
        return _operator(reader, replace(name, text=text), cursor)
    if not is_bracket(bracket) or name.scripts:
        return None
    if text == v.PROBABILITY or (text in ("p", "P") and _is_law(reader, name, bracket)):
        value = _probability(reader, name, bracket)
    elif (
        text in ("N", "Ncal") and len(pieces := _listed(bracket.raw)) == 3 and _at_a_point(bracket)
    ):
        parts = [reader.text(piece) for piece in pieces]
        value = noted(Role.NORMAL, "𝒩(#1; #2, #3)", r"\mathcal{N}(#1; #2, #3)", parts)
    elif full_name(name) in ("O", "Ocal") and len(bracket.parts) == 1:
        value = noted(Role.ORDER, "O(#1)", "O(#1)", [reader.run(bracket.parts[0])])
    elif is_event(bracket.raw):
        value = _quoted_call(name, bracket)
    else:
        return None
    return _scripted(reader, value, cursor.take())


def _is_mean(reader: Reader, name: Item, bracket: Item) -> bool:
    """An italic E is also an energy."""
    if full_name(name) in reader.usage.plain or len(bracket.parts) > 1:
        return False
    function = reader.knowledge.facts.definition_of("E")
    if bracket.text == "[" or (function is not None and function.parameters):
        return bracket.text == "["
    letters = letters_in(bracket.raw)
    is_known = "E" in reader.usage.laws | reader.knowledge.laws and any(map(str.isupper, letters))
    return is_known or not letters.isdisjoint(v.RANDOM_LETTERS)


def _is_law(reader: Reader, name: Item, bracket: Item) -> bool:
    """Where p(a | b) is a probability, so are p(b) and p(a, b)."""
    if is_event(bracket.raw):
        return True
    knowledge, letter = reader.knowledge, full_name(name)
    is_earlier = letter in knowledge.laws and knowledge.facts.definition_of(letter) is None
    are_letters = all(len(part) == 1 and part[0].kind == "NAME" for part in bracket.parts)
    return are_letters and (letter in reader.usage.laws or is_earlier)


def _at_a_point(bracket: Item) -> bool:
    return ";" in bracket.raw or bar_in(bracket.raw) is not None


def _listed(texts: Sequence[str]) -> list[list[str]]:
    return split_at(texts, {",", ";", "|", r"\mid"})[0]


def _scripted(reader: Reader, value: Expr, item: Item) -> Expr:
    if any(script.kind in ("PRIME", "STAR") for script in item.scripts):
        raise Unreadable("a prime or a star is read only on a letter")
    return reader.scripted(value, item)


def _lowered(item: Item) -> list[str]:
    return ["_", "{", *item.subscript, "}"] if item.subscript else []


def _tokens(bracket: Item) -> list[str]:
    return [bracket.text, *bracket.raw, v.PAIRS[bracket.text], *_lowered(bracket)]


def _quoted_bracket(item: Item, role: Role = Role.QUOTED) -> Expr:
    return quoted(_tokens(item), role)


def _quoted_call(name: Item, bracket: Item) -> Expr:
    return quoted([rf"\mathrm{{{name.text}}}", *_lowered(name), *_tokens(bracket)])


def _mean_in_angles(reader: Reader, item: Item) -> Expr:
    quotation = Quotation(reader.run(item.parts[0]))
    text, latex = quotation.of(_lowered(item))
    shown = rf"\left\langle #1 \right\rangle{latex}"
    return noted(Role.MEAN, f"⟨#1⟩{text}", shown, quotation.parts, f"⟨⟩{text}")


def _inner_product(reader: Reader, item: Item) -> Expr:
    space = formula(quoted(_lowered(item))).text if item.subscript else ""
    shown = rf"\left\langle #1, #2 \right\rangle{spelled(_lowered(item))}"
    reader.notes.doubts.append("its inner product may be complex")
    return noted(Role.DOT, f"⟨#1, #2⟩{space}", shown, [reader.run(p) for p in item.parts], space)


def _held(reader: Reader, item: Item) -> Expr:
    """(∂S/∂E)_V. With anything else in it, a bracket with a subscript is not understood."""
    letters = calculus.held_fixed(item)
    slope = reader.run(item.parts[0]) if letters and is_derivative(item.parts[0][0]) else None
    is_slope = isinstance(slope, sympy.Derivative)
    return notation.held(slope, letters) if is_slope else _quoted_bracket(item)


def _operator(reader: Reader, name: Item, cursor: Cursor) -> Expr:
    """A mean, a variance, a covariance, a trace or a determinant."""
    role = _AVERAGES.get(name.text) or _OF_MATRICES[name.text]
    if name.scripts or (name.subscript and name.text in _OF_MATRICES):
        raise Unreadable(f"a mark on an operator is not read: {name.text}")
    while cursor.at("THIN"):
        cursor.take()
    bracket, condition = cursor.peek(), ()
    if bracket is None or not is_bracket(bracket):
        if len(cursor.term()) != 1:
            raise ambiguous("it is unclear how far an operator reaches")
        parts, bracket = [reader.enclosed(cursor)], None
    else:
        cursor.take()
        bar = bar_in(bracket.raw)
        if is_event(bracket.raw if bar is None else bracket.raw[:bar]) or bracket.subscript:
            return _scripted(reader, _quoted_call(name, bracket), bracket)
        parts = [reader.run(part) for part in bracket.parts]
        # The mean of X − μ is seldom worth squaring.
        is_deviation = role is Role.MEAN and bracket.text == "(" and parts[0].is_Add
        if role is Role.MEAN and bracket.power and is_deviation != reader.departs_from(_OF_POWER):
            parts, bracket = [_scripted(reader, parts[0], bracket)], replace(bracket, scripts=())
        condition = () if bar is None else ("|", *bracket.raw[bar + 1 :])  # type: ignore[assignment]
    if len(parts) != 1 + (role is Role.COVARIANCE):
        raise Unreadable(f"an operator is not read with this number of arguments: {name.text}")
    quotation = Quotation(*parts)
    below, given = quotation.of(_lowered(name)), quotation.of(condition)
    places = ", ".join(f"#{number + 1}" for number in range(len(parts)))
    head = _LATEX.get(name.text, rf"\operatorname{{{name.text}}}")
    text = f"{name.text}{below[0]}[{places}{given[0].replace('|', ' | ', 1)}]"
    latex = rf"{head}{below[1]}\left[{places}{given[1]}\right]"
    # Var(X | Y) and Cov(X, Z | Y) number the places of one condition differently.
    measure = re.sub(r"#\d+", "#", below[0] + given[0])
    value = noted(role, text, latex, quotation.parts, measure)
    return value if bracket is None else _scripted(reader, value, bracket)


def _probability(reader: Reader, name: Item, bracket: Item) -> Expr:
    """Its `about` is its letter, and the number of events before the bar."""
    bar = bar_in(bracket.raw)
    halves = [bracket.raw] if bar is None else [bracket.raw[:bar], bracket.raw[bar + 1 :]]
    groups = [split_at(half, {",", r"\cap"})[0] for half in halves]
    pieces = [piece for group in groups for piece in group]
    mixed = any(split_at(piece, {r"\cup", ";", r"\dots"})[1] for piece in pieces)
    if name.subscript or bracket.subscript or not all(pieces) or (mixed and len(pieces) > 1):
        return _quoted_call(name, bracket)
    numbers = iter(range(1, len(pieces) + 1))
    places = [", ".join(f"#{next(numbers)}" for _ in group) for group in groups]
    text = f"{name.text}({' | '.join(places)})"
    latex = _LATEX.get(name.text, name.text) + "(" + r" \mid ".join(places) + ")"
    events = [_event(reader, piece) for piece in pieces]
    return noted(Role.PROBABILITY, text, latex, events, f"{name.text} {len(groups[0])}")


def _event(reader: Reader, texts: list[str]) -> Expr:
    """A letter, X = k with a value that is read, or else its text."""
    sides, relations = split_at(texts, v.RELATIONS)
    if len(united := split_at(texts, {r"\cup"})[0]) == 2 and all(united):
        return noted(Role.UNION, "#1 ∪ #2", r"#1 \cup #2", [_event(reader, u) for u in united])
    if not relations and (found := _COMPLEMENT.fullmatch(" ".join(texts))):
        return noted(Role.COMPLEMENT, "#1^c", "#1^c", [_event(reader, found[1].split())])
    try:
        value = reader.text(sides[-1])
    except Unbounded:
        raise
    except Unreadable:
        return quoted(texts)
    if not relations and isinstance(value, sympy.Symbol | sympy.Indexed):
        return value
    if len(relations) != 1 or written.mentioned(value) & {notation.REST.name}:
        return quoted(texts)
    quotation = Quotation(value)
    text, latex = quotation.of([*sides[0], *relations])
    return noted(Role.QUOTED, f"{text}#1", f"{latex} #1", quotation.parts)
