"""Turn the tidied tokens of one side into the terminals of the grammar.

This is where TeX's habits end: every argument gets its braces (`\\frac12`, `x^2`), digits become
numbers, accents become part of a name, and each bar is found to open or to close.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.appearance import inside, is_upright, is_words
from stepcheck._manuscript.parse.layout import UNCLEAR, outermost
from stepcheck._manuscript.tex import limits
from stepcheck._manuscript.tex.limits import Unbounded, Unreadable, too_deep

ONES = "𝟏"
WITHHELD = "(not parsed)"  # stands for the content of a bracket that holds a condition or words
_SIMPLE = {
    "+": "SIGN",
    "-": "SIGN",
    r"\pm": "SIGN",
    r"\mp": "SIGN",
    r"\dots": "DOTS",
    r"\cdot": "TIMES",
    r"\times": "TIMES",
    "/": "SLASH",
    ",": "_COMMA",
    ";": "_COMMA",
    "!": "BANG",
    "'": "PRIME",
    r"\%": "PERCENT",
    r"\over": "_OVER",
    r"\choose": "_CHOOSE",
    r"\partial": "DIFFERENTIAL",
    r"\mathrm{d}": "DIFFERENTIAL",
    WITHHELD: "CONSTANT",
    r"\infty": "CONSTANT",
    r"\imath": "CONSTANT",
    r"\mathrm{i}": "CONSTANT",
    r"\mathrm{e}": "CONSTANT",
    **dict.fromkeys(v.OPERATORS, "OPERATOR"),
}
_ENDS_A_VALUE = {"NUMBER", "NAME", "CONSTANT", "CASES", "ARRAY", "_CLOSE", "_END", "SUBSCRIPT"}
_ENDS_A_VALUE |= {"BANG", "PRIME", "STAR", "PERCENT", "TRANSPOSE", "LABEL", "DOTS"}
_NO_VALUE_FOLLOWS = {"", "^", "_", "!", "'", ",", ";", r"\%", v.THIN, *v.SIGNS, *v.PRODUCTS}
_NUMBER = re.compile(r"\d{1,3}(_\d{3})+(?!\d)|\d*\.\d+|\d+")
_OF_EVENTS = v.RELATIONS | {":", r"\mid"} | v.commands("cap cup setminus colon")
_AVERAGES = ("E", v.MEAN, v.VARIANCE, v.COVARIANCE)
_BARS = ("|", r"\Vert")


class Lexeme(NamedTuple):
    kind: str
    text: str
    source: str
    raw: tuple[str, ...] = ()


def lexemes(texts: Sequence[str]) -> list[Lexeme]:
    if len(texts) > limits.LONGEST_SIDE:
        raise Unbounded(f"a side is longer than the limit of {limits.LONGEST_SIDE:,} tokens")
    if UNCLEAR in texts:
        raise Unbounded("it is unclear where the formula ends")
    found: list[Lexeme] = []
    _Scanner(texts, found, 0).run()
    return found


def _lone_bar() -> Unreadable:
    return Unreadable("a bar has no partner: conditions and sets are not read")


def bar_in(texts: Sequence[str]) -> int | None:
    """The place of the bar that stands before a condition, in the content of a bracket."""
    outer = outermost(list(texts))
    marked = [position for position in outer if texts[position] == r"\mid"]
    bars = [position for position in outer if texts[position] in (*_BARS, r"\lvert", r"\rvert")]
    return marked[0] if marked else bars[0] if len(bars) == 1 else None


def is_event(texts: Sequence[str]) -> bool:
    """Whether the content of a bracket is a condition or a set, and not a list of values."""
    outer = [texts[position] for position in outermost(list(texts))]
    doubled = "||" in "".join(outer) and outer.count("|") == 2
    spoken = any(text in _OF_EVENTS or is_words(text) for text in outer)
    return spoken or doubled or bar_in(texts) is not None or outer.count("|") % 2 == 1


def name_in(texts: Sequence[str]) -> str | None:
    """The name that these tokens spell, if they are one letter with or without accents."""
    kept = [text for text in texts if text not in ("{", "}")]
    if kept == [r"\mathbf", "1"]:
        return ONES
    if not kept or not v.is_letter(kept[-1]) or not all(t in v.ACCENTS for t in kept[:-1]):
        return None
    accents = sorted(kept[-2::-1], key=lambda accent: accent != r"\mathbf")
    return kept[-1].lstrip("\\") + "".join(v.ACCENTS[accent] for accent in accents)


class _Scanner:
    """Scans one group. Brackets have to match within it."""

    def __init__(self, texts: Sequence[str], found: list[Lexeme], depth: int) -> None:
        if depth > limits.DEEPEST_NESTING:
            raise too_deep()
        self._rest = list(reversed(texts))
        self._found = found
        self._depth = depth
        self._open: list[str] = []
        self._start = len(found)
        self._term = len(found)  # where the outermost term in hand began
        self._head = ""  # the kind of the latest item, whatever scripts followed it

    def run(self) -> None:
        while self._rest:
            self._scan(self._rest.pop())
        if self._open:
            if "|" in self._open:
                raise _lone_bar()
            raise Unbounded(f"the bracket {self._open[-1]} is not closed")

    def _peek(self) -> str:
        return self._rest[-1] if self._rest else ""

    def _emit(self, kind: str, text: str, raw: Sequence[str] = ()) -> None:
        self._found.append(Lexeme(kind, text, text, tuple(raw)))
        if kind not in ("SUBSCRIPT", "LABEL", "_CARET", "_BEGIN", "_END", "PRIME", "THIN"):
            self._head = kind

    def _after_value(self) -> bool:
        ended = len(self._found) > self._start and self._found[-1].kind in _ENDS_A_VALUE
        return ended and self._head not in ("FUNCTION", "OPERATOR", "DIFFERENTIAL")

    def _scan(self, text: str) -> None:
        if v.is_digit(text) or (text == "." and v.is_digit(self._peek())):
            self._number(text)
        elif v.is_letter(text):
            self._emit("NAME", text.lstrip("\\"))
        elif text in _SIMPLE:
            self._emit(_SIMPLE[text], text)
            if _SIMPLE[text] == "SIGN" and not self._open:
                self._term = len(self._found)
        elif text in (v.THIN, v.GAP):
            following = self._peek()
            starts = following not in _NO_VALUE_FOLLOWS and not v.closes(following)
            if self._after_value() and starts and following != "|":
                self._emit("THIN", text)
        elif text in ("^", "_"):
            self._script(text, self._argument())
        elif text == "{":
            self._braced(self._until("{", "}"))
            self._head = "group"
        elif text in (r"\frac", r"\binom", r"\sqrt"):
            self._construct(text)
        elif text in v.ACCENTS:
            self._accent(text)
        elif text in (r"\begin{cases}", r"\begin{dcases}"):
            self._emit("CASES", "cases", self._until(text, text.replace("begin", "end")))
        elif text in v.ARRAYS:
            closing = text.replace("begin", "end")
            self._emit("ARRAY", "a matrix", [text, *self._until(text, closing), closing])
        elif text == "|" and self._peek() == "|" and self._begins_a_norm():
            self._rest[-1] = r"\Vert"
        elif text == r"\Vert":
            (self._closing if self._open[-1:] == [text] else self._opening)(text)
        elif text == "|" or (text == r"\rvert" and not self._open):
            self._bar()
        elif text in ("(", "[", r"\{", r"\langle"):
            self._bracket(text)
        elif text in v.PAIRS:
            self._opening(text)
        elif self._open and text == v.PAIRS.get(self._open[-1]):
            self._closing(text)
        else:
            self._function(text)

    def _number(self, first: str) -> None:
        digits = [first]
        while v.is_digit(self._peek()) or self._peek() in (".", v.THIN):
            digits.append(self._rest.pop())
        match = _NUMBER.match("".join(digits).replace(v.THIN, "_"))
        assert match is not None
        self._rest += reversed(digits[match.end() :])
        if match.end() > limits.LONGEST_NUMBER:
            raise Unbounded(f"a number passes the limit of {limits.LONGEST_NUMBER:,} digits")
        self._emit("NUMBER", match[0].replace("_", ""))

    def _until(self, opening: str, closing: str) -> list[str]:
        taken: list[str] = []
        depth = 1
        while self._rest:
            text = self._rest.pop()
            depth += (text == opening) - (text == closing)
            if depth == 0:
                return taken
            taken.append(text)
        raise Unbounded(f"the bracket {opening} is not closed")

    def _argument(self) -> list[str]:
        """As TeX takes it. After ^ or _, a command brings its own arguments along."""
        taken: list[str] = []
        while self._peek() in v.ACCENTS:
            taken.append(self._rest.pop())
        if not self._rest:
            raise Unreadable("a command lacks its argument")
        text = self._rest.pop()
        if text != "{":
            return [*taken, text]
        content = self._until("{", "}")
        return [*taken, "{", *content, "}"] if taken else content

    def _braced(self, texts: Sequence[str]) -> None:
        self._emit("_BEGIN", "{")
        _Scanner(texts, self._found, self._depth + len(self._open) + 1).run()
        self._emit("_END", "}")

    def _script(self, mark: str, content: list[str]) -> None:
        if content == [r"\frac"]:
            content += ["{", *self._argument(), "}", "{", *self._argument(), "}"]
        if (
            len(content) == 1
            and v.is_digit(content[0])
            and v.is_digit(self._peek())
            and self._head not in ("OPERATOR", "FUNCTION")
        ):
            raise Unreadable("only the first digit of a script is raised or lowered", "brace it")
        if mark == "_":
            if not content:
                raise Unreadable("a subscript is empty")
            return self._emit("SUBSCRIPT", "_", content)
        if content[:1] in (["*"], [r"\star"]):
            self._emit("STAR", "*")
            return self._script(mark, content[1:]) if content[1:] else None
        if content == [r"\top"]:
            return self._emit("TRANSPOSE", "T")
        labelled = content[:1] == ["("] and not outermost(content) and content.count("(") == 1
        if labelled and self._head == "NAME" and self._found[-1].text != "e":
            return self._emit("LABEL", "^", content)
        if labelled and len(content) == 3 and self._head in ("_CLOSE", "FUNCTION"):
            raise Unreadable("a superscript in brackets may be a power or a derivative")
        if self._head in ("_CLOSE", "OPERATOR") and content[1:2] == ["="]:
            content = content[2:]  # an upper limit that names its variable: [F]_{x=a}^{x=b}
        primed = content[:1] == [r"\prime"]
        while content[:1] == [r"\prime"]:
            self._emit("PRIME", "'")
            content = content[1:]
        if content or not primed:
            self._emit("_CARET", "^")
            self._braced(content)
        return None

    def _construct(self, command: str) -> None:
        if command == r"\sqrt" and self._peek() == "[":
            self._rest.pop()
            self._emit("_ROOT", command)
            self._braced(self._until("[", "]"))
        elif command == r"\sqrt":
            self._emit("_SQRT", command)
        else:
            self._emit("_FRAC" if command == r"\frac" else "_BINOM", command)
            self._braced(self._argument())
        self._braced(self._argument())

    def _accent(self, accent: str) -> None:
        content = self._argument()
        letter = content[: content.index("_")] if "_" in content else content
        if (name := name_in([accent, *letter])) is None:
            raise Unreadable(f"{accent} is read only on a single letter")
        self._emit("NAME", name)
        if letter != content:
            inner = _Scanner(content[len(letter) + 1 :], [], self._depth + 1)
            self._script("_", inner._argument())
            if inner._rest:
                raise Unreadable(f"{accent} is read only on a single letter")

    def _bracket(self, text: str) -> None:
        """Its tokens are kept beside its parse, for it may hold something that is not read."""
        content, depth = [], 0
        for ahead in reversed(self._rest):
            depth += v.opens(ahead) - v.closes(ahead)
            if depth < 0:
                break
            content.append(ahead)
        names = [found.text for found in self._found[-3:] if found.kind == "NAME"]
        averaged = self._head == "NAME" and names[-1:] != [] and names[-1] in _AVERAGES
        self._opening(text, content)
        unread = text == r"\langle" and not set(_BARS).isdisjoint(content)
        if depth < 0 and (unread or is_event(content)):
            bar = bar_in(content) if averaged else None
            del self._rest[len(self._rest) - len(content) :]
            self._rest += reversed(content[:bar] if bar else [WITHHELD])

    def _begins_a_norm(self) -> bool:
        """Whether || is one sign, which it is not in |a||b|."""
        return self._open[-1:] == [r"\Vert"] or (
            "|" not in self._open and "||" in "".join(self._rest[:-1])
        )

    def _opening(self, text: str, content: Sequence[str] = ()) -> None:
        self._open.append(text)
        if self._depth + len(self._open) > limits.DEEPEST_NESTING:
            raise too_deep()
        self._emit("OPEN", {"|": r"\lvert", r"\Vert": r"\lVert"}.get(text, text), content)

    def _closing(self, text: str) -> None:
        self._open.pop()
        self._emit("_CLOSE", text)

    def _bar(self) -> None:
        if self._open[-1:] == ["|"] and self._after_value():
            if self._might_nest():
                raise Unreadable("its bars pair up in two ways", r"write \left| and \right|")
            self._closing("|")
        elif self._peek() in ("_", "^") and not self._open and self._after_value():
            # F(x) \Big|_a^b. The bar is taken to cover one term, so there must be no other.
            if self._term > self._start + 1:
                raise Unreadable("it is unclear how much the bar covers", r"write \left. \right|")
            self._found.insert(self._term, Lexeme("OPEN", "[", "|"))
            self._emit("_CLOSE", "|")
        else:
            self._opening("|")

    def _might_nest(self) -> bool:
        """Whether this bar could as well open, as the second one of |a|b|c| could."""
        if self._peek() in _NO_VALUE_FOLLOWS or self._peek() == "|" or "|" not in self._rest:
            return False
        ahead = self._rest[::-1]
        before = ahead[ahead.index("|") - 1]
        return not v.closes(self._peek()) and (v.is_letter(before) or v.is_digit(before))

    def _function(self, text: str) -> None:
        name = inside(text) if is_upright(text) else text.removeprefix("\\")
        if name in v.FUNCTIONS:
            return self._emit("FUNCTION", name)
        if is_upright(text) and name.isalpha():
            return self._emit("NAME", name, [text])
        if text in v.RELATIONS:
            raise Unreadable("events and conditions are not read inside a formula")
        if is_words(text) or is_upright(text):
            raise Unreadable(f"words in a formula are not read: {inside(text).strip()}")
        if v.closes(text) and "|" in self._open:
            raise _lone_bar()
        if v.closes(text):
            raise Unbounded(f"the bracket {text} has no partner")
        if text.endswith(" "):
            raise Unreadable(f"the macro {text}is a program, and is not run")
        raise Unreadable(f"a sign is not read: {text}")
