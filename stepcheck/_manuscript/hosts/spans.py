"""Where mathematics, definitions and comments begin and end in the text of a paragraph.

The dialects of Markdown disagree here, and a file does not say which it is in. So each spelling is
taken unless it looks like ordinary text, as `$5 or $6` and `\\[1\\]` do.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from stepcheck._manuscript.hosts.pieces import Kind

DISPLAYS = r"(?:equation|align|flalign|alignat|eqnarray|gather|multline|displaymath)\*?"


def _group(depth: int) -> str:
    inner = f"|{_group(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\%]|\\[\s\S]|%.*{inner})*+\}}"


_GROUP = _group(12)
_NAME = rf"(?:\\[A-Za-z@]++|\\[^A-Za-z\s]|{_GROUP})"
DEFINITION = rf"""(?x:
      \\(?:(?:new|renew|provide)command|DeclareMathOperator)\*?\s*{_NAME}\s*
        (?:\[[^\]{{}}%\n]*\]\s*){{0,2}}{_NAME}
    | \\DeclarePairedDelimiter\s*{_NAME}\s*(?:{_NAME}|[|(\[])\s*(?:{_NAME}|[|)\]])
    | \\[gex]?def(?![A-Za-z])\s*{_NAME}[^{{}}\\%$\n]{{0,40}}{_GROUP}
    | \\let(?![A-Za-z])\s*{_NAME}\s*=?\s*{_NAME}
)"""

_LABEL = re.compile(
    r"""[ \t]*\((?P<myst>[^\s()$]+)\)(?=[ \t]*(?:\n|\Z))
      | \s*\{[ ]*\#(?P<quarto>[^\s{}]+)[^{}\n]*\}
      | \s*:eqlabel:`(?P<d2l>[^`\n]+)`""",
    re.VERBOSE,
)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_BRACED = re.compile(_GROUP)
_CJK = "\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af\uff00-\uffef"
_WORD = re.compile(rf"(?<![\\\w])(?:[^\W\d_]{{3,}}|or|to|of|is)\b|[{_CJK}]")
_SENTENCE = re.compile(
    rf"(?m)(?<![\\\w])(?:[^\W\d_]{{2,}},? +){{2}}[^\W\d_]{{2,}}|[{_CJK}]{{2}}|\$"
    r"|^[ \t]*(?:\#+ |```|:::|<!--|[^\W\d_]{3,}[,:.]?$)"
)
_SIGN = re.compile(r"[\\^_=<>]")


class Span(NamedTuple):
    kind: Kind | None  # None for what is passed over
    start: int  # of its text
    text: str
    end: int  # of all of it
    label: str = ""


def span_at(source: str, position: int) -> Span | None:
    for pattern, read in _OPENINGS:
        if match := pattern.match(source, position):
            return read(match)
    return None


def _unbraced(text: str) -> str:
    return re.sub(r"(?<!\\)%.*", "", _BRACED.sub("{}", text))


def _display(opening: re.Match[str], closing: str, keep: bool = False) -> Span | None:
    """It may hold blank lines but no prose after them, or one stray $$ would invert the file."""
    source, start = opening.string, opening.end()
    pattern = re.compile(rf"(?P<closing>{re.escape(closing)})|\\[\s\S]")
    found = next((m for m in pattern.finditer(source, start) if m["closing"]), None)
    if found is None:
        return None
    text = source[start : found.start()]
    if _BLANK_LINE.search(text):
        head, *rest = _BLANK_LINE.split(_unbraced(text), 1)
        if _SENTENCE.search("".join(rest)) or (_WORD.search(head) and not _SIGN.search(head)):
            return None
    if keep:
        start, text = opening.start(), source[opening.start() : found.end()]
    if label := _LABEL.match(source, found.end()):
        return Span(Kind.DISPLAY, start, text, label.end(), label[label.lastgroup or 0])
    return Span(Kind.DISPLAY, start, text, found.end())


def _begins_line(source: str, position: int) -> bool:
    return not source[source.rfind("\n", 0, position) + 1 : position].strip()


def _unclosed(opening: re.Match[str]) -> Span:
    source, start = opening.string, opening.end()
    if _begins_line(source, opening.start()):
        return Span(Kind.UNCLOSED, start, source[start:], len(source))
    return Span(Kind.PROSE, opening.start(), opening[0], start)


def _dollars(opening: re.Match[str]) -> Span:
    source, span = opening.string, _display(opening, "$$")
    if span is None:
        return _unclosed(opening)
    rest = source[span.end : span.end + 80].partition("\n")[0]
    alone = _begins_line(source, opening.start()) and not rest.strip()
    return span if alone or span.label or "\n" in span.text else span._replace(kind=Kind.AMID)


def _environment(opening: re.Match[str]) -> Span:
    return _display(opening, rf"\end{{{opening[1]}}}", keep=True) or _unclosed(opening)


def _brackets(opening: re.Match[str]) -> Span | None:
    """Markdown also escapes a bracket in this way."""
    span = _display(opening, f"{opening[1]}]")
    if span is None or not _SIGN.search(span.text.replace(r"\_", "")):
        return None
    return span._replace(text=span.text.replace("\\" * 4, "\\" * 2))


def _dollar(match: re.Match[str]) -> Span | None:
    """Pandoc's rule, but `$ x $` is also taken, as in Jupyter, if it does not read as prose."""
    source, text = match.string, match[1]
    if _BLANK_LINE.search(text) or not text.strip():
        return None
    before, after = source[: match.start()][-1:], source[match.end() : match.end() + 1]
    bare = _unbraced(text)
    loose = text != text.strip()
    amount = text.lstrip()[0].isdigit() or before.isdigit()
    if not re.search(r"\\[A-Za-z]", text):
        if _WORD.search(bare) and (amount or (loose and not _SIGN.search(text))):
            return None
        if after.isdigit() and (amount or loose or not _SIGN.search(text)):
            return None
        if amount and loose and not _SIGN.search(text) and not text[0] == text[-1] == " ":
            return None
    return Span(Kind.INLINE, match.start(1), text, match.end())


def _whole(kind: Kind | None) -> Callable[[re.Match[str]], Span]:
    """The text is the last group that matched, or else all of the match."""

    def read(match: re.Match[str]) -> Span:
        group = match.lastindex or 0
        return Span(kind, match.start(group), match[group], match.end())

    return read


_TABLE: list[tuple[str, Callable[[re.Match[str]], Span | None]]] = [
    (r"\$\$", _dollars),
    (r"\$`([^`]+)`\$|(?:\{math\}|:math:)`([^`]+)`", _whole(Kind.INLINE)),
    (rf"\$((?:[^$\\`{{]|\\[\s\S]|{_GROUP}|\{{)++)\$", _dollar),
    (r"\\\\\((.{1,500}?)\\\\\)|\\\(((?s:.){1,500}?)\\\)", _whole(Kind.INLINE)),
    (r"(\\\\?)\[", _brackets),
    (rf"\\begin\{{({DISPLAYS})\}}", _environment),
    (DEFINITION, _whole(Kind.MACROS)),
    (r"\\(?:input|include)\{([^{}\n]+)\}", _whole(Kind.INCLUDE)),
    (r"""\{\{<\s*include\s+["']?([^\n>]+?)["']?\s*>\}\}""", _whole(Kind.INCLUDE)),
    (r"\\(?:eq)?ref\{([^{}\s]+)\}|(?:\{eq\}|:eqref:)`([^`\s]+)`", _whole(Kind.REFERENCE)),
    (r"@(eq-[\w-]*\w)|\\@ref\(([^()\s]+)\)", _whole(Kind.REFERENCE)),
    (r"<!--((?s:.)*?)-->", _whole(Kind.COMMENT)),
    (r"(?is)<(pre|code|script|style|textarea|svg)\b.*?</\1>", _whole(None)),
    (r"(?s)\{%-?\s*(highlight|comment)\b.*?\{%-?\s*end\1\s*-?%\}", _whole(None)),
    # Roles, shortcodes, Liquid tags and attributes.
    (r"(?:\{[\w:+-]+\}|:\w+:)`[^`]*`|\{\{<.*?>\}\}|\{%.*?%\}|\{[#.:][^{}\n]*\}", _whole(None)),
]
_OPENINGS = [(re.compile(pattern), read) for pattern, read in _TABLE]
