"""How the letters of one chain are used.

Whether `n(n+1)` is a product, `i` an index or `dx` a differential cannot be told on the spot.
It can mostly be told from the rest of the chain.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from stepcheck._glyphs import GREEK
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.appearance import inside, is_upright, is_words
from stepcheck._manuscript.parse.lexer import is_event
from stepcheck._manuscript.parse.syntax import Item, Run, runs_in

BRACKETS = ("(", "[", r"\{")


@dataclass
class Usage:
    plain: set[str] = field(default_factory=set)  # they stand somewhere with no bracket after
    called: set[str] = field(default_factory=set)  # as in f(x) or g(a, b)
    loose: set[str] = field(default_factory=set)  # they stand somewhere with no letter after
    varying: set[str] = field(default_factory=set)  # as y in dy/dx, y' or y(x)
    indices: set[str] = field(default_factory=set)  # of sums, products and limits
    lowered: set[str] = field(default_factory=set)  # they stand in a subscript
    sequences: set[str] = field(default_factory=set)  # they carry an index as their subscript
    integrated: set[str] = field(default_factory=set)  # as x in dx
    laws: set[str] = field(default_factory=set)  # as p in p(a | b), and E in E(X)
    transposes: bool = False  # as in x^T y, where T stands nowhere else
    has_matrices: bool = False  # as a transpose, a trace or a determinant shows
    has_arrays: bool = False
    outside_sums: set[str] = field(default_factory=set)  # they stand in a side without a sum


def usage_in(sides: Iterable[Run]) -> Usage:
    usage = Usage()
    subscripts: list[tuple[str, set[str]]] = []
    everything: list[Run] = []
    for side in sides:
        runs = list(runs_in(side))
        everything += runs
        items = [item for run in runs for item in run]
        numerators = {id(item.parts[0]) for item in items if is_derivative(item)}
        for run in runs:
            _note_run(usage, run, id(run) in numerators)
        sums = [i for i in items if i.kind == "OPERATOR" and i.text != r"\int"]
        for operator in sums:
            usage.indices |= _indices_of(operator)
        names = [item for item in items if item.kind == "NAME"]
        if not sums:
            usage.outside_sums |= {full_name(item) for item in names}
            usage.outside_sums.update(*(letters_in(item.subscript) for item in names))
        subscripts += [(stem(item), letters_in(item.subscript)) for item in names]
        dotted = any(item.kind == "DOTS" for item in items)
        usage.sequences |= {stem(item) for item in names if _is_counted(item.subscript, dotted)}
    usage.has_arrays = any(item.kind == "ARRAY" for run in everything for item in run)
    usage.transposes = _transposes(everything)
    usage.has_matrices = usage.transposes or any(
        item.text in (v.TRACE, v.DETERMINANT) or any(s.kind == "TRANSPOSE" for s in item.scripts)
        for run in everything
        for item in run
    )
    for name, letters in subscripts:
        usage.lowered |= letters
        if letters & usage.indices:
            usage.sequences.add(name)
    return usage


def _transposes(runs: list[Run]) -> bool:
    """T is only ever a superscript of a factor, and some such factor has a letter after it."""
    items = [item for run in runs for item in run]
    raised = [i for i in items if i.kind != "OPERATOR" and [p.text for p in i.power or ()] == ["T"]]
    alone = sum(item.text == "T" or "T" in item.subscript for item in items) == len(raised)
    pairs = (pair for run in runs for pair in pairwise(run))
    return alone and any(a in raised and b.kind in ("NAME", "fence") for a, b in pairs)


def _is_counted(subscript: tuple[str, ...], dotted: bool) -> bool:
    """As in x_{t+1}, and in x_1 + ... + x_n."""
    if not all(len(text) == 1 or text in v.GREEK for text in subscript):
        return False
    shifted = not {"+", "-"}.isdisjoint(subscript[1:-1])
    return shifted or (dotted and not letters_in(subscript).isdisjoint(v.INDEX_LETTERS))


def stem(item: Item) -> str:
    """A name with its primes, and without its subscript."""
    return item.text + "prime" * sum(script.kind == "PRIME" for script in item.scripts)


def full_name(item: Item) -> str:
    """The name of the symbol: `sigma_0`, `xprime`, `V_gas`, `x^*`."""
    pieces = [
        inside(text).replace(" ", "") if is_upright(text) or is_words(text) else text.lstrip("\\")
        for text in item.subscript
        if text not in ("{", "}", v.THIN)
    ]
    if len(pieces) > 1:  # so that αβ does not run together as alphabeta
        pieces = [GREEK.get(piece, piece) for piece in pieces]
    below = f"_{''.join(pieces)}" if item.subscript else ""
    return stem(item) + below + "^*" * sum(script.kind == "STAR" for script in item.scripts)


def letters_in(texts: Iterable[str]) -> set[str]:
    return {text.lstrip("\\") for text in texts if v.is_letter(text)}


def is_d(item: Item) -> bool:
    return not item.subscript and (item.kind == "DIFFERENTIAL" or full_name(item) == "d")


def is_derivative(item: Item) -> bool:
    """A fraction that begins with a d above and below."""
    if item.kind != "fraction":
        return False
    above, below = item.parts
    signed = len(above) > 1 and above[1].kind == "SIGN"
    return is_d(above[0]) and is_d(below[0]) and len(below) > 1 and not signed


def is_bracket(item: Item | None) -> bool:
    return item is not None and item.kind == "fence" and item.text in BRACKETS


def holds_arguments(bracket: Item) -> bool:
    """Nobody puts a list, or one letter or number, in brackets in order to multiply by it."""
    first, *others = bracket.parts
    if is_event(bracket.raw):
        return True
    alone = len(first) == 1 and first[0].kind in ("NAME", "NUMBER") and first[0].power is None
    return bool(others) or (alone and not bracket.scripts)


def _note_run(usage: Usage, run: Run, is_numerator: bool) -> None:
    for position, item in enumerate(run):
        following = run[position + 1] if position + 1 < len(run) else None
        lettered = following is not None and following.kind == "NAME"
        if is_d(item) and is_numerator and following and is_bracket(following):
            (first, *others), *_ = following.parts  # \dv{P}{r} is spelt d(P)/dr
            usage.varying.update([full_name(first)] if first.kind == "NAME" and not others else [])
        if is_d(item) and following is not None and lettered:
            (usage.varying if is_numerator else usage.integrated).add(full_name(following))
        if item.kind != "NAME" or is_numerator:
            continue
        name = full_name(item)
        if name != item.text and not item.subscript:
            usage.varying.add(item.text)
        if following is not None and is_bracket(following):
            is_random = item.text == "E" and not letters_in(following.raw).isdisjoint("XY")
            if is_random or (item.text in ("p", "P", "E") and is_event(following.raw)):
                usage.laws.add(name)
            if holds_arguments(following):
                usage.called.add(name)
                usage.varying.add(name)
        else:
            usage.plain.add(name)
            if not lettered:
                usage.loose.add(name)


def _indices_of(operator: Item) -> set[str]:
    """The letters that may be its index."""
    below = operator.subscript
    cuts = [i for i, text in enumerate(below) if text in v.RELATIONS]
    if not cuts:
        return letters_in(below) or set(v.INDEX_LETTERS)
    if below[cuts[0]] in ("<", ">", r"\ne") and len(below) == 3:
        return letters_in(below)
    is_between = len(cuts) > 1 and below[cuts[0]] != "="
    return letters_in(below[cuts[0] : cuts[-1]] if is_between else below[: cuts[0]])
