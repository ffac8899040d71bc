"""The pieces of a Markdown or reStructuredText file, as the tokens of the same text in LaTeX."""

import re
from collections.abc import Iterable, Iterator
from os.path import isfile
from pathlib import Path

from stepcheck._manuscript.hosts.pieces import Kind, Piece
from stepcheck._manuscript.hosts.spans import DEFINITION, DISPLAYS
from stepcheck._manuscript.tex.tokens import GLOBAL, PARAGRAPH, Token, is_comment, tokenize
from stepcheck._results import Location

_IN_PROSE = {
    **{special: [f"\\{special}"] for special in "%${}"},
    "\\": [r"\textbackslash"],
    "。": [".", " "],  # so that a Chinese sentence ends as others do
}
_HEADINGS = (r"\section", r"\subsection", r"\subsubsection")
_DEFINITIONS = re.compile(rf"(?P<definition>{DEFINITION})|(?P<idle>\\require\{{\w*\}})|\\.|%.*")
_MARK = re.compile(rf"\\(begin|end)\{{({DISPLAYS})\}}")
_SEAM = re.compile(rf"\\end\{{({DISPLAYS})\}}(\s*)(?:\\\\)?(\s*)\\begin\{{\1\}}")
_BESIDE = r"(?:\s|[.,;]|%.*|\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag|displaystyle)\b)*+"
_WRAPPED = re.compile(rf"({_BESIDE})\\begin\{{({DISPLAYS})\}}((?s:.*))\\end\{{\2\}}({_BESIDE})")
_INNER = {"alignat": "alignedat", "align": "aligned", "flalign": "aligned", "eqnarray": "aligned"}
_RELATION = re.compile(r"[=<>]|\\(?:[lg]eq?|approx|sim|equiv|propto)\b")
_BOOKDOWN_LABEL = re.compile(r"\(\\#([^()\s]+)\)")


class Hosted:
    def __init__(self, pieces: Iterable[Piece], path: Path) -> None:
        self.pieces = list(pieces)
        self._path = path
        self._open: list[str] = []
        self._in_heading = False
        levels = [piece.level for piece in self.pieces if piece.kind is Kind.HEADING]
        if len(levels) > 1 and levels[0] < min(levels[1:]):
            del levels[0]  # the title of the whole
        self._levels = sorted(set(levels))
        # kramdown has no single dollars, and nobody else would display a lone x in mid-sentence.
        self._kramdown = all(piece.kind is not Kind.INLINE for piece in self.pieces) and any(
            piece.kind is Kind.AMID and not _RELATION.search(piece.text) for piece in self.pieces
        )

    def tokens(self, piece: Piece) -> Iterator[Token]:
        if piece.kind in (Kind.INLINE, Kind.AMID, Kind.DISPLAY, Kind.UNCLOSED, Kind.MACROS):
            yield from self._mathematics(piece)
        elif piece.kind is Kind.PROSE:
            for offset, line in enumerate(piece.text.split("\n")):
                text = re.sub(r"\s+", " ", f" {line}" if offset else line)
                texts = (each for letter in text for each in _IN_PROSE.get(letter, letter))
                yield from self._placed(texts, piece.line + (0 if piece.one_line else offset))
        else:
            yield from self._placed(self._structure(piece), piece.line)

    def closing(self) -> Iterator[Token]:
        """The ends of the containers that were left open."""
        line = self.pieces[-1].line if self.pieces else 1
        while self._open:
            yield from self.tokens(Piece(Kind.CLOSE, line))
        # The final blank keeps the file open while its last command looks ahead.
        yield from self._placed([PARAGRAPH], line)

    def _placed(self, texts: Iterable[str], line: int) -> list[Token]:
        place = Location(str(self._path), line)
        return [Token(text, place) for text in texts]

    def _structure(self, piece: Piece) -> list[str]:
        match piece.kind:
            case Kind.COMMENT:
                return [f"% {piece.text}"]
            case Kind.ITEM:
                return [r"\item"]
            case Kind.REFERENCE:
                return _command(r"\eqref", piece.text)
            case Kind.INCLUDE:
                return _command(r"\input", self._from_root(piece.text))
            case Kind.OPEN:
                self._open.append(piece.text)
                return _command(r"\begin", piece.text) if piece.text else [PARAGRAPH]
            case Kind.CLOSE if self._open and (name := self._open.pop()):
                return _command(r"\end", name)
            case Kind.HEADING if not self._open:  # within a container, it is the container's title
                self._in_heading = True
                if piece.level not in self._levels:
                    return [_HEADINGS[0], "*", "{"]
                return [_HEADINGS[min(self._levels.index(piece.level), len(_HEADINGS) - 1)], "{"]
            case Kind.HEADING_END if self._in_heading:
                self._in_heading = False
                return ["}", PARAGRAPH]
        return [PARAGRAPH]

    def _from_root(self, name: str) -> str:
        """Quarto and Sphinx take /name from the top of the project, which is some folder above."""
        above = (folder / name.lstrip("/") for folder in self._path.parents if name[:1] == "/")
        return next((str(path) for path in above if isfile(path)), name)  # noqa: PTH113

    def _tokenize(self, piece: Piece, text: str, offset: int = 0) -> list[Token]:
        tokens = tokenize(text, str(self._path), piece.line + offset)
        blanked = [token.saying(" ") if token.text == PARAGRAPH else token for token in tokens]
        return self._placed((t.text for t in blanked), piece.line) if piece.one_line else blanked

    def _mathematics(self, piece: Piece) -> Iterator[Token]:
        """Its definitions come first, and hold to the end of the document, as in MathJax."""
        for match in _DEFINITIONS.finditer(piece.text):
            if match["definition"]:
                offset = piece.text.count("\n", 0, match.start())
                definer, *rest = self._tokenize(piece, match[0], offset)
                yield from (definer, definer.saying(GLOBAL), *rest)
        if piece.kind is Kind.MACROS:
            return
        text = _DEFINITIONS.sub(lambda m: _breaks(m[0]) if m.lastgroup else m[0], piece.text)
        tokens = self._tokenize(piece, text)
        inline = piece.kind is Kind.INLINE or (piece.kind is Kind.AMID and self._kramdown)
        if piece.kind is Kind.UNCLOSED and not self._in_heading:
            # Without what could close it, or open another.
            kept = [t for t in tokens if t.text not in ("$", r"\[", r"\begin", r"\end")]
            yield from self._placed(["$", "$"], piece.line) + kept
            yield from self._placed([PARAGRAPH], piece.line)
        elif all(is_comment(t.text) or t.text in (" ", r"\\") for t in tokens):
            yield from (token for token in tokens if is_comment(token.text))
        elif not (self._in_heading or (inline and not _MARK.search(text))):
            yield from self._display(piece, text)
        elif _is_balanced(tokens):
            dollar = self._placed("$", piece.line)
            yield from (*dollar, *tokens, *dollar)

    def _display(self, piece: Piece, text: str) -> Iterator[Token]:
        """MathJax, unlike LaTeX, allows `align` and its kind within a display."""
        text = _SEAM.sub(r"\2\\\\\3", _BOOKDOWN_LABEL.sub(r"\\label{\1}", text))
        opening, closing = [r"\["], [r"\]"]
        if wrapped := _WRAPPED.fullmatch(text):
            before, name, body, after = wrapped.groups()
            opening, closing = _command(r"\begin", name), _command(r"\end", name)
            text = before + body + after
        tokens = self._tokenize(piece, _MARK.sub(_as_inner, text))
        tokens = [token for token in tokens if token.text not in (r"\[", r"\]")]
        label = _command(r"\label", piece.label) if piece.label else []
        yield from self._placed(opening, piece.line) + tokens
        yield from self._placed(label + closing, tokens[-1].place.line if tokens else piece.line)


def _command(name: str, argument: str) -> list[str]:
    return [name, "{", *(letter for letter in argument if letter not in "{}%$\\"), "}"]


def _breaks(text: str) -> str:
    return " " + "\n" * text.count("\n")


def _as_inner(mark: re.Match[str]) -> str:
    return rf"\{mark[1]}{{{_INNER.get(mark[2].rstrip('*'), 'gathered')}}}"


def _is_balanced(tokens: list[Token]) -> bool:
    """Otherwise the formula would take the text after it along."""
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth < 0 or (depth == 0 and token.text == "$"):
            return False
    return depth == 0
