"""Walk a manuscript in reading order, and pick out its displays and what surrounds them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from stepcheck._manuscript.context.directives import Directive, directive_in
from stepcheck._manuscript.tex.files import Files
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._manuscript.tex.macros import DEFINERS, INPUTS, Macros
from stepcheck._manuscript.tex.tokens import (
    FROZEN,
    PARAGRAPH,
    Stream,
    Token,
    is_command,
    is_comment,
    texts_of,
)
from stepcheck._results import Location
from stepcheck._results.errors import LoadError

_DISPLAY = re.compile(
    r"(equation|align|flalign|alignat|eqnarray|IEEEeqnarray|gather|multline|displaymath|dmath)\*?"
)
# What is defined in one of these is not meant for the rest of the text.
_LOCAL = re.compile(r"(?i)(eg|ex|exa|exam.*|exer.*|proof|prob.*|question|sol.*|answer|rem.*)\*?")
_HEADINGS = (r"\chapter", r"\section", r"\subsection")
_CONDITIONAL = re.compile(r"\\if(?!f$|thenelse$)[a-zA-Z@]*")
_ABBREVIATION = re.compile(r"(?i)(\b[a-z]|\b(eqn?|cf|resp|vs|fig))\.$")
_LONGEST_SENTENCE = 600  # characters
_LONGEST_FORMULA = 200  # tokens of inline mathematics that are read


@dataclass
class Sentence:
    """Its words have a $ in the place of each formula. A display cuts a sentence in two."""

    heading: tuple[str, str]
    region: tuple[int, ...]
    words: str = ""
    formulas: list[tuple[list[Token], Location]] = field(default_factory=list)


@dataclass
class Display:
    place: Location
    environment: str = ""
    tokens: list[Token] = field(default_factory=list)  # with macros written out
    refusal: Unreadable | None = None
    heading: tuple[str, str] = ("", "")  # the section's number and title
    region: tuple[int, ...] = ()  # the examples, proofs and the like in which it stands
    directives: list[Directive] = field(default_factory=list)  # since the display before
    before: list[Sentence] = field(default_factory=list)  # the prose since the display before
    after: Sentence | None = None  # the first of those that follow it
    missing: bool = False  # it stands for a file of the text that was not found

    @property
    def lead_in(self) -> str:
        """The words that lead up to it."""
        return self.before[-1].words if self.before else ""


class Document:
    """After `read`, `displays` holds every display, and an entry for each missing file."""

    def __init__(self, path: Path) -> None:
        self.files = Files(path)
        self.macros = Macros()
        self.displays: list[Display] = []
        self.directives: list[Directive] = []  # not yet followed by a display
        self._stream = Stream(self.files.tokens(path))
        self._prose: list[Sentence] = []
        self._sentence: Sentence | None = None  # that has not yet ended
        self._in_preamble = False
        self._counters = [0] * len(_HEADINGS)
        self._heading = ("", "")
        self._region: list[int] = []
        self._regions = 0

    def read(self, progress: Callable[[], None]) -> None:
        for token in self._stream:
            text = token.text
            if len(text) == 1 and text not in "${}%":
                self._say(text)
                continue
            progress()
            try:
                self._obey(token)
            except Unreadable as refusal:
                remedy = refusal.hint or "check that the file compiles"
                problem = f"At {text}, {refusal.reason}."
                raise LoadError(problem, f"{remedy.capitalize()}.", token.place) from None

    def _obey(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if is_comment(text):
            self._comment(token)
        elif text in DEFINERS:
            self.macros.define(token, stream)
        elif text in _HEADINGS:
            self._section(text)
        elif token.depth != FROZEN and self.macros.is_structural(text):
            self.macros.substitute(token, stream)
        elif text in ("$", r"\(", r"\["):
            self._mathematics(token)
        elif text in (r"\begin", r"\end"):
            self._environment(token, stream.name())
        elif text in INPUTS:
            self._input(token)
        elif text in (r"\documentclass", r"\usepackage", r"\RequirePackage"):
            self._package(token)
        elif text == r"\iffalse" or (text == r"\if" and stream.accept("0")):
            self._skip_branch()
        elif text == r"\endinput":
            self.files.end_current()
        elif text == "{" and not self._in_preamble:
            self.macros.open_group()
        elif text == "}" and not self._in_preamble:
            self.macros.close_group()
        elif text in (PARAGRAPH, r"\item"):
            self._say(" ")
            self._sentence = self._sentence if text == PARAGRAPH else None

    def _say(self, character: str) -> Sentence | None:
        sentence, character = self._sentence, character.replace("~", " ")
        if sentence is None and (character in " ,.;" or self._in_preamble):
            return None
        if sentence is None:
            sentence = self._sentence = Sentence(self._heading, tuple(self._region))
            if self.displays and not self._prose:
                self.displays[-1].after = sentence
            self._prose.append(sentence)
        words = sentence.words
        ends = words.endswith((".", "?", "!")) and not _ABBREVIATION.search(words[-6:])
        if character == " " and (ends or len(words) > _LONGEST_SENTENCE):
            self._sentence = None
        sentence.words += character
        return sentence

    def _comment(self, token: Token) -> None:
        if directive := directive_in(token, self.macros):
            self.directives.append(replace(directive, sentences_before=len(self._prose)))

    def _section(self, command: str) -> None:
        numbered = not self._stream.accept("*")
        self._stream.option()
        if self._stream.peek() != "{":
            return
        words = [text for text in texts_of(self._stream.argument()) if text not in "{}$"]
        title = "".join(w[1:] if is_command(w) else w for w in words if not is_comment(w))
        self._sentence = None
        if not numbered and self._heading[0] == "":
            self._heading = ("", " ".join(title.split()))
        if numbered:
            level = _HEADINGS.index(command)
            rest = [0] * (len(_HEADINGS) - level - 1)
            self._counters[level:] = [self._counters[level] + 1, *rest]
            number = ".".join(map(str, self._counters[: level + 1])).removeprefix("0.")
            self._heading = (number, " ".join(title.split()))

    def _environment(self, token: Token, name: str) -> None:
        opens = token.text == r"\begin"
        if _DISPLAY.fullmatch(name):
            if opens:
                self._display(token, name, rf"\end{{{name}}}")
        elif self.macros.is_structural(half := f"{token.text[1:]}:{name}"):
            self.macros.substitute(token.saying(half), self._stream)
        elif name == "document":
            self._in_preamble = False
            if not opens:
                self.files.end_current()
        elif opens:
            self.macros.open_group()
            if _LOCAL.fullmatch(name):
                self._regions += 1
                self._sentence = None
                self._region.append(self._regions)
        else:
            self.macros.close_group()
            self._sentence = None
            if _LOCAL.fullmatch(name):
                del self._region[-1:]

    def _mathematics(self, token: Token) -> None:
        if token.text == r"\[":
            return self._display(token, "", r"\]")
        if token.text == "$" and self._follows("$"):
            return self._display(token, "", "$$")
        tokens, closed = self._collect("$" if token.text == "$" else r"\)")
        try:
            tokens = (
                self.macros.expand(tokens) if closed and len(tokens) <= _LONGEST_FORMULA else []
            )
        except Unreadable:
            tokens = []
        if sentence := self._say("$"):
            sentence.formulas.append((tokens, token.place))
        return None

    def _follows(self, text: str) -> bool:
        token = next(self._stream, None)
        if token is not None and token.text != text:
            self._stream.push([token])
        return token is not None and token.text == text

    def _display(self, opening: Token, environment: str, closing: str) -> None:
        tokens, closed = self._collect(closing)
        if opening.place.path.endswith(".sty"):
            return
        display = Display(
            opening.place,
            environment.rstrip("*"),
            heading=self._heading,
            region=tuple(self._region),
            directives=self.directives,
            before=self._prose,
        )
        try:
            if not closed:
                raise Unreadable("the display is never closed", f"end it with {closing}")
            display.tokens = self.macros.expand(tokens)
        except Unreadable as refusal:
            display.tokens, display.refusal = tokens, refusal
        self.displays.append(display)
        self.directives, self._prose, self._sentence = [], [], None

    def _collect(self, closing: str) -> tuple[list[Token], bool]:
        """Mathematics up to `closing`, and whether that came before something that cannot."""
        tokens: list[Token] = []
        braces = 0
        for token in self._in_mathematics():
            text = token.text
            if text == "$" and braces <= 0 and closing[0] == "$":
                return tokens, closing == "$" or self._follows("$")
            if text == closing != "$":
                return tokens, True
            if text.startswith((r"\begin{", r"\end{")):
                command, name = text[:-1].split("{", 1)
                if _DISPLAY.fullmatch(name) or name == "document":
                    self._stream.push(map(token.saying, [command, "{", *name, "}"]))
                    break
            if text == r"\[" or (text == PARAGRAPH and closing in ("$", "$$", r"\)")):
                self._stream.push([token])
                break
            braces += (text == "{") - (text == "}")
            tokens.append(token)
        return tokens, False

    def _in_mathematics(self) -> Iterator[Token]:
        """The stream without comments, and with each \\begin{x} and \\end{x} as one token."""
        for token in self._stream:
            if is_comment(token.text):
                self._comment(token)
            elif token.depth != FROZEN and self.macros.is_structural(token.text):
                self.macros.substitute(token, self._stream)
            elif token.text in (r"\begin", r"\end") and self._stream.peek() == "{":
                name = self._stream.name()
                if self.macros.is_structural(half := f"{token.text[1:]}:{name}"):
                    self.macros.substitute(token.saying(half), self._stream)
                else:
                    yield token.saying(f"{token.text}{{{name}}}")
            elif token.text == r"\input":
                self._input(token)
            else:
                yield token

    def _input(self, token: Token) -> None:
        if self._stream.peek() == "{":
            folder = self._stream.name() if token.text.endswith("import") else ""
            name = "".join(texts_of(self.macros.expand(self._stream.argument()))).strip()
            name = f"{folder.rstrip('/')}/{name}" if folder else name
        else:
            name = ""
            while (letter := next(self._stream, None)) and len(letter.text.strip()) == 1:
                name += letter.text
            self._stream.push([letter] if letter else [])
        if path := self.files.find(name.strip('"'), ".tex", token.place):
            self._stream.push(self.files.tokens(path, token.place))
        elif self._in_preamble:
            # It may belong to the TeX installation, and it holds no displays.
            refusal = Unreadable(f"{name} was not found, so its macros are unknown")
            self.displays.append(Display(token.place, tokens=[token], refusal=refusal))
        else:
            remedy = "if it holds mathematics, put it beside the main file"
            refusal = Unreadable(f"an input was not found: {name}", remedy)
            self.displays.append(Display(token.place, "", [token], refusal, missing=True))

    def _package(self, token: Token) -> None:
        """A style file beside the manuscript is the author's own, and holds macros."""
        self._stream.option()
        names = self._stream.name().split(",")
        if token.text == r"\documentclass":
            self._in_preamble = True
            return
        for name in reversed(names):
            path = self.files.find(f"{name.strip()}.sty", "", token.place)
            if path and path not in self.files.read:
                self._stream.push(self.files.tokens(path, token.place))

    def _skip_branch(self) -> None:
        depth = 0
        for token in self._stream:
            if depth == 0 and token.text in (r"\else", r"\fi"):
                return
            depth += bool(_CONDITIONAL.fullmatch(token.text)) - (token.text == r"\fi")
        raise Unreadable(r"the closing \fi is missing")
