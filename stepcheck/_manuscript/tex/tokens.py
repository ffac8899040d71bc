"""TeX's tokens, each with its place, and a stream from which arguments can be taken."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._results import Location

PARAGRAPH = r"\par"
GLOBAL = r"\global"  # after a definer: the definition outlasts its group
FROZEN = -1  # the depth of a token that \let has put beyond the reach of later definitions

_VERBATIM = "verbatim|Verbatim|lstlisting|minted|comment|alltt|filecontents"
_TOKEN = re.compile(
    rf"""
      \\begin\{{(?P<verbatim>(?:{_VERBATIM})\*?)\}}
    | (?P<literal>\\(?:verb\*?|lstinline)(?P<mark>[^\w\s\[{{]).{{0,500}}?(?P=mark)
        | \\(?:url|href)\{{[^}}\n]{{0,500}}\}})
    | (?P<comment>%.*)(?:\n[ \t]*(?=\S))?
    | (?P<word>\\[A-Za-z@]+)[ \t]*
    | (?P<space>\s+)
    | \\[\s\S] | [\s\S]
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    """A character, a command, or a whole comment. Any run of white space is one blank."""

    text: str
    place: Location
    depth: int = 0  # how many macros deep it was produced

    def saying(self, text: str) -> "Token":
        return Token(text, self.place, self.depth)


def tokenize(source: str, path: str, line: int = 1) -> Iterator[Token]:
    """The tokens of `source`, without what is set verbatim."""
    place, position = Location(path, line), 0
    while match := _TOKEN.match(source, position):
        kind, end = match.lastgroup, match.end()
        if kind is None:
            yield Token(match[0].replace("\n", " "), place)
        elif kind == "space":
            yield Token(PARAGRAPH if match[0].count("\n") > 1 else " ", place)
        elif kind == "verbatim":
            closing = rf"\end{{{match[kind]}}}"
            found = source.find(closing, end)
            end = len(source) if found < 0 else found + len(closing)
        elif kind != "literal":
            yield Token(match[kind], place)
        if lines := source.count("\n", position, end):
            place = Location(path, place.line + lines)
        position = end


def is_comment(text: str) -> bool:
    return text[0] == "%"


def is_command(text: str) -> bool:
    return text[0] == "\\" and text[1:2].isalpha()


def spelled(texts: Iterable[str]) -> str:
    """The tokens as one line of LaTeX."""
    pieces: list[str] = []
    for text in texts:
        after_command = pieces and is_command(pieces[-1]) and pieces[-1][-1].isalpha()
        pieces += [" ", text] if after_command and text[0].isalnum() else [text]
    return " ".join("".join(pieces).split())


def texts_of(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens]


class Stream:
    """Tokens still to be read. What is pushed is read first."""

    def __init__(self, tokens: Iterable[Token] = ()) -> None:
        self._sources = [iter(tokens)]
        self.taken = 0  # tokens that went into arguments

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Token:
        while self._sources:
            if (token := next(self._sources[-1], None)) is not None:
                return token
            self._sources.pop()
        raise StopIteration

    def push(self, tokens: Iterable[Token]) -> None:
        self._sources.append(iter(tokens))

    def peek(self) -> str:
        """The next token that is no blank, or "" at the end. Blanks before it are dropped."""
        for token in self:
            if token.text != " ":
                self.push([token])
                return token.text
        return ""

    def accept(self, text: str) -> bool:
        """Take the next token if it is `text`."""
        found = self.peek() == text
        if found:
            next(self)
        return found

    def argument(self) -> list[Token]:
        """One token, or a group without its braces."""
        while (text := self.peek()) and is_comment(text):
            next(self)
        if text in ("", "}"):
            raise Unreadable("a command lacks its argument")
        token = next(self)
        return self.until("}") if text == "{" else [token]

    def option(self) -> list[Token] | None:
        """An argument in square brackets, if there is one."""
        return self.until("]") if self.accept("[") else None

    def name(self) -> str:
        """An argument, as text."""
        return "".join(t.text for t in self.argument() if not is_comment(t.text)).strip()

    def until(self, closing: str) -> list[Token]:
        """Everything before the `closing` that stands outside braces."""
        taken: list[Token] = []
        braces = 0
        for token in self:
            if token.text == closing and braces == 0:
                self.taken += len(taken)
                return taken
            braces += (token.text == "{") - (token.text == "}")
            taken.append(token)
        raise Unreadable(f"a closing {closing} is missing")


def placed(texts: Sequence[str], at: Token) -> list[Token]:
    """Tokens that stand in for `at`."""
    return [at.saying(text) for text in texts]
