"""The sides of one chain, each read or refused by itself."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from sympy import Derivative, Expr, Mul, Symbol, Tuple

from stepcheck._glyphs import GREEK
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.appearance import UPRIGHT_D, is_upright, is_words
from stepcheck._manuscript.parse.conditions import read_conditions
from stepcheck._manuscript.parse.cursor import Convention
from stepcheck._manuscript.parse.knowledge import Conditions, Knowledge
from stepcheck._manuscript.parse.layout import outermost
from stepcheck._manuscript.parse.meaning import SideReader
from stepcheck._manuscript.parse.notation import quoted
from stepcheck._manuscript.parse.reader import Notes, Reader
from stepcheck._manuscript.parse.syntax import Run, parse
from stepcheck._manuscript.parse.usage import Usage, usage_in
from stepcheck._manuscript.tex.limits import Unbounded, Unreadable
from stepcheck._manuscript.tex.tokens import spelled
from stepcheck._model.constructs import variables_of

_DECIMAL = re.compile(
    r"(?P<digits>-?\d+(\.\d+)?|-?\.\d+)(?P<dots>\\dots)?"
    r"(\\(cdot|times)10\^(?P<exponent>\d|\{-?\d{1,3}\})|(?P<percent>\\%))?"
)
_TENSOR_INDICES = re.compile(r"[0-3ijpqrμν][0-3ijklpqrμν]*")
_REACHING = {"|", ",", ":", r"\Vert", *v.OPERATORS} | v.commands(
    "max min sup inf arg liminf limsup oint iint iiint idotsint bigcup bigcap bigoplus cup cap "
    "dots mid pmod bmod mod over choose"
)


@dataclass
class Side:
    texts: list[str]
    run: Run = ()
    value: Expr | None = None
    refusal: Unreadable | None = None
    notes: Notes = field(default_factory=Notes)
    rivals: dict[Convention, Expr] = field(default_factory=dict)

    @property
    def source(self) -> str:
        return spelled(self.texts)

    @property
    def decimal(self) -> str:
        """The side as Python would write it, if it is one printed number."""
        match = _DECIMAL.fullmatch("".join(self.texts))
        if match is None:
            return ""
        exponent = "-2" if match["percent"] else (match["exponent"] or "").strip("{}")
        return match["digits"] + (f"e{exponent}" if exponent else "")

    @property
    def shown(self) -> Expr | None:
        """The value for display, with 0.98 and not 49/50."""
        names = {value: Symbol(digits) for value, digits in self.notes.digits.items()}
        names |= {-value: written.negative(name) for value, name in names.items() if value}
        return None if self.value is None else written.replaced(self.value, names)

    @property
    def trails_off(self) -> bool:
        """As 3.1415… does."""
        return r"\dots" in self.texts and "." in self.decimal

    @property
    def is_read(self) -> bool:
        """Whether it has a value, of which no term is only quoted."""
        return self.value is not None and not self.notes.unread

    @property
    def is_doubtful(self) -> bool:
        """Whether its value may not be quite what is meant."""
        notes = self.notes
        return bool(notes.doubts or notes.guarded or Convention.FACTOR in notes.conventions)


def read_sides(sources: list[list[str]], knowledge: Knowledge) -> tuple[list[Side], Usage]:
    sides = [Side(texts) for texts in sources]
    for side in sides:
        try:
            side.run = parse([t for t in side.texts if not (side.trails_off and t == r"\dots")])
        except Unreadable as refusal:
            side.refusal = refusal
            side.run = tuple(item for term in _terms(side.texts) for item in _parsed(term))
    usage = usage_in(side.run for side in sides)
    for side in sides:
        if side.refusal is None:
            _interpret(side, usage, knowledge)
        if side.texts and side.refusal and not isinstance(side.refusal, Unbounded):
            _interpret_terms(side, usage, knowledge)
    return sides, usage


def _interpret(side: Side, usage: Usage, knowledge: Knowledge) -> None:
    reader = SideReader(usage, knowledge)
    try:
        side.value, side.notes = reader.run(side.run), reader.notes
    except Unreadable as refusal:
        side.refusal = refusal
        return
    if _repeats_an_index(side.value):
        side.notes.doubts.append("a repeated index may be summed over")
    for convention in reader.notes.conventions:
        try:
            side.rivals[convention] = SideReader(usage, knowledge, convention).run(side.run)
        except Unreadable:
            continue  # The other way makes no sense, so it excuses nothing.


def _repeats_an_index(value: Expr) -> bool:
    """As in aᵢbᵢ, p_μ x^μ and ∂vᵢ/∂xᵢ, with no Σ."""
    for part in value.atoms(Mul, Derivative):
        parts = (part.expr, *variables_of(part)) if isinstance(part, Derivative) else part.args
        below = [factor.name.partition("_")[2] for factor in parts if factor.is_Symbol]
        raised = written.free_names(Tuple(*(factor.exp for factor in parts if factor.is_Pow)))
        below += raised & {"mu", "nu"}
        lists = (GREEK.get(each, each) for each in below)
        indices = [
            i for each in lists if _TENSOR_INDICES.fullmatch(each) for i in each if i.isalpha()
        ]
        if len(set(indices)) < len(indices):
            return True
    return False


def _interpret_terms(side: Side, usage: Usage, knowledge: Knowledge) -> None:
    """A term that is not understood is an unknown value, and the others are still read."""
    terms, notes = [], Notes()
    for texts in _terms(side.texts):
        reader = SideReader(usage, knowledge)
        reader.notes = notes
        try:
            terms.append(reader.text(texts))
        except Unreadable as refusal:
            signed = texts[0] in ("+", "-")
            if isinstance(refusal, Unbounded) or len(texts) == signed or texts[-1] in v.SIGNS:
                return
            unread = quoted(texts[signed:])
            notes.unread[unread] = refusal
            terms.append(written.negative(unread) if texts[0] == "-" else unread)
    if notes.unread:
        side.value, side.notes, side.refusal = written.add(terms), notes, None


def _terms(texts: list[str]) -> list[list[str]]:
    """Each with its sign. An operator may reach to the end, and so may a bar or a word."""
    cuts = [0]
    for position in outermost(texts):
        text, before = texts[position], texts[position - 1]
        if text in _REACHING or (is_upright(text) and text != UPRIGHT_D) or is_words(text):
            break
        if text in "+-" and position and before not in (*v.SIGNS, *v.PRODUCTS, "^", "_"):
            cuts.append(position)
    return [texts[start:end] for start, end in pairwise([*cuts, len(texts)]) if start < end]


def _parsed(texts: list[str]) -> Run:
    try:
        return parse(texts)
    except Unreadable:
        return ()


def conditions_in(texts: list[str], knowledge: Knowledge, literal: bool = False) -> Conditions:
    """With `literal`, as in a directive, a lone e, i or π is a symbol like any other."""
    return read_conditions(reader_for(texts, knowledge, literal), texts)


def reader_for(texts: list[str], knowledge: Knowledge, literal: bool) -> Reader:
    letters = {text.lstrip("\\") for text in texts if v.is_letter(text)}
    reader = SideReader(Usage(loose=letters if literal else set()), knowledge)
    if literal:
        raised = {a for a, b in pairwise(texts) if b == "^"}
        reader.bound += letters & knowledge.functions
        reader.bound += (letters & {"i"}) | ({"e"} & set(texts[:1]) - raised)
    return reader
