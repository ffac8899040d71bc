"""Styled lines that fit a terminal, whatever it can show. Text is never read as markup."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console

from stepcheck._glyphs import to_ascii
from stepcheck._results import Formula, Status

PIPED_WIDTH = 80
# Beyond this the eye loses the line between a formula and its evidence.
WIDEST = 120
NARROWEST = 40

PLAIN, BOLD, DIM = "", "1", "2"
RED, GREEN, YELLOW, MAGENTA, CYAN = "1;31", "32", "33", "35", "36"
STYLES = {
    Status.PASS: GREEN,
    Status.FAIL: RED,
    Status.UNDECIDED: YELLOW,
    Status.BLOCKED: YELLOW,
    Status.ERROR: RED,
    Status.DEFINED: DIM,
    Status.ASSUMED: CYAN,
    Status.SKIPPED: DIM,
}

Span = tuple[str | Formula, str]  # text and style

# Control characters and changes of direction in a user's text would command the terminal.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SIGN = re.compile(r"[-−+=<>≤≥≈∼~:]+")
_BEFORE_SIGN = re.compile(f" {_SIGN.pattern} ")
# How many empty columns at the end of a line it is worth to break at each joint of a formula.
_JOINTS = (
    (re.compile(r"(?<=;) "), 70),
    (re.compile(r" +(?:attained|given|where|\[from|\[covers|\[roots) "), 60),
    (re.compile(r"(?<!attained) (?:if|as|within) "), 50),
    (re.compile(r"(?<=,) "), 38),
    (re.compile(r" [=<>≤≥≈∼~:]+ "), 30),
    (_BEFORE_SIGN, 14),
)
_OPERATOR = re.compile(r"(?:^|[ (])(?:[ΣΠ∫]|lim_)\S*$")  # it belongs with what follows
_PER_BRACKET = 28
_BESIDE_SIGN = 12
_AFTER_OPERATOR = 60


@dataclass
class Screen:
    """Collects lines for one stream."""

    width: int = PIPED_WIDTH
    unicode: bool = True
    colour: bool = False
    lines: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, stream: TextIO) -> "Screen":
        """A screen that suits `stream`."""
        console = Console(file=stream)
        sized = stream.isatty() or "COLUMNS" in os.environ
        columns = max(NARROWEST, min(console.width if sized else PIPED_WIDTH, WIDEST))
        colour = bool(console.color_system) and not (console.no_color or console.legacy_windows)
        return cls(columns, not console.options.ascii_only, colour)

    def text(self, text: str | Formula) -> str:
        """`text` in the characters that this screen has."""
        if isinstance(text, Formula):
            text = text.text if self.unicode else text.ascii
        if not text.isprintable():
            text = _UNPRINTABLE.sub(lambda c: " " if c[0] in "\t\r\n" else ascii(c[0])[1:-1], text)
        return text if self.unicode else to_ascii(text.replace(" · ", "; "))

    def styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text

    def blank(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def say(
        self, *spans: Span, indent: int = 0, hang: int = 0, beside: Sequence[Span] = ()
    ) -> None:
        """A paragraph. Its later lines are indented by `hang` more.

        Of `beside`, the first that fits goes at the right of its last line; failing that, the last
        of them beside another line; failing that, one goes below.
        """
        texts = [(self.text(text), style) for text, style in spans]
        whole = "".join(text for text, _ in texts)
        room = self.width - indent
        start = 0
        maths = any(isinstance(text, Formula) and text.latex for text, _ in spans)
        free = {}  # the columns that are left on each line
        for number, line in enumerate(wrap(whole, room, room - hang, maths)):
            start = whole.index(line, start)
            margin = " " * (indent + (hang if number else 0))
            free[len(self.lines)] = self.width - cell_len(margin + line)
            self.lines.append(margin + self._restyled(texts, start, start + len(line)))
            start += len(line)
        if beside:
            forms = [(self.text(text), style) for text, style in beside]
            self._set_right(forms, free, indent + hang)

    def _set_right(self, forms: list[tuple[str, str]], free: dict[int, int], margin: int) -> None:
        *earlier, last = free
        places = [*product(forms, [last]), *product(forms[-1:], earlier)]
        for (text, style), line in places:
            if cell_len(text) + 2 <= free[line]:
                self.lines[line] += " " * (free[line] - cell_len(text)) + self.styled(text, style)
                return
        for text, style in forms:
            if cell_len(text) <= self.width - margin:
                self.lines.append(" " * (self.width - cell_len(text)) + self.styled(text, style))
                return
        self.say(forms[0], indent=margin)

    def verbatim(self, block: str, style: str = PLAIN, indent: int = 0) -> None:
        """Lines that must not be broken or joined."""
        for line in block.split("\n"):
            self.lines.append((" " * indent + self.styled(self.text(line), style)).rstrip())

    def _restyled(self, texts: list[tuple[str, str]], start: int, end: int) -> str:
        pieces, offset = [], 0
        for text, style in texts:
            pieces.append(self.styled(text[max(start - offset, 0) : max(end - offset, 0)], style))
            offset += len(text)
        return "".join(pieces)

    def __str__(self) -> str:
        return "\n".join(self.lines).strip("\n")

    def write(self, stream: TextIO) -> None:
        stream.write(f"{self}\n")
        stream.flush()


def wrap(text: str, first: int, rest: int, maths: bool = False) -> list[str]:
    """Break `text` into lines of these widths; mathematics, at its loosest joints.

    A word that is too long, such as a path, stays whole, so that it can be copied.
    """
    # The best joints are given up where lesser ones save a line.
    return min((_wrapped(text, first, rest, maths, care) for care in (1, 0.3)), key=len)


def _wrapped(text: str, first: int, rest: int, maths: bool, care: float) -> list[str]:
    lines = []
    room, depth = first, 0
    while cell_len(text) > room:
        cut, depth = _best_break(text, room, depth, maths, care)
        if cut is None:
            break
        lines.append(text[:cut].rstrip())
        text, room = text[cut:].lstrip(), rest
    return [*lines, text.rstrip()] if text.strip() or not lines else lines


def _best_break(
    text: str, room: int, depth: int, maths: bool, care: float
) -> tuple[int | None, int]:
    """Where to break, and how many brackets are open there."""
    breaks: list[tuple[float, int, int]] = []
    used = 0
    for word in re.finditer(r" *[^ ]+(?= )", text):
        used += cell_len(word[0])
        if used > room and breaks:
            break
        merit = -_BESIDE_SIGN if _SIGN.fullmatch(word[0].strip()) else 0
        if maths:
            depth += sum(map(word[0].count, "([{")) - sum(map(word[0].count, ")]}"))
            joints = (worth for joint, worth in _JOINTS if joint.match(text, word.end()))
            merit += next(joints, 0) - _PER_BRACKET * max(depth, 0)
            merit -= _AFTER_OPERATOR if _OPERATOR.search(word[0]) else 0
        elif _BEFORE_SIGN.match(text, word.end()):
            merit -= _BESIDE_SIGN
        breaks.append((used + care * merit, word.end(), depth))
    return max(breaks)[1:] if breaks else (None, depth)


def is_terminal(stream: TextIO) -> bool:
    """Whether it is one whose cursor can be moved."""
    return stream.isatty() and not Console(file=stream).is_dumb_terminal
