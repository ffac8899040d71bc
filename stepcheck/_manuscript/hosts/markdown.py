"""Markdown, in one dialect that takes in GitHub's, Jupyter's, Pandoc's, Quarto's and MyST."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin

from stepcheck._manuscript.hosts.containers import (
    ENVIRONMENTS,
    comments,
    directive,
    environment_of,
)
from stepcheck._manuscript.hosts.paragraphs import inline_span, paragraph_with_spans
from stepcheck._manuscript.hosts.pieces import Kind, Piece
from stepcheck._manuscript.hosts.settings import FRONT_MATTER, macros_in

_DIRECTIVE = re.compile(r"\s*\{([A-Za-z][\w:-]*)(?:[ ,][^}]*)?\}(.*)")
_DIV = re.compile(r":{3,}(?!:|\s*\{[A-Za-z][\w:-]*\})(.*)")
_LATEX_ENVIRONMENT = re.compile(rf"\\(begin|end)\{{({'|'.join(sorted(ENVIRONMENTS))})\*?\}}")
_MARKS = {
    "paragraph_close": Kind.PARAGRAPH,
    "list_item_open": Kind.ITEM,
    "heading_close": Kind.HEADING_END,
    "admonition_close": Kind.CLOSE,
}


def read_markdown(text: str, line: int) -> Iterator[Piece]:
    if front := FRONT_MATTER.match(text):
        yield from macros_in(front[1], line + text.count("\n", 0, front.start(1)))
        text, line = text[front.end() :], line + front[0].count("\n")
    yield from _blocks(text, line)


@cache
def _parser() -> MarkdownIt:
    # Tags are dropped one by one, since MathJax also finds the mathematics between them.
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).disable("html_block")
    parser.use(colon_fence_plugin).use(myst_block_plugin).use(admon_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("colon_fence", "div", _div, {"alt": interrupts})
    parser.block.ruler.before("lheading", "paragraph_with_spans", paragraph_with_spans)
    parser.inline.ruler.before("text", "span", inline_span)
    return parser


def _div(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Pandoc's fences nest whatever their lengths, so each is a mark of its own."""
    match = _DIV.match(state.src, state.bMarks[start] + state.tShift[start], state.eMarks[start])
    if match is None or state.is_code_block(start):
        return False
    if not silent:
        token = state.push("div", "", 0)
        token.info, token.map = match[1].strip(), [start, start + 1]
        state.line = start + 1
    return True


def _blocks(text: str, first: int) -> Iterator[Piece]:
    line = first
    for token in _parser().parse(text):
        line = first + token.map[0] if token.map else line
        if token.type == "inline":
            yield from _inline(token, line)
            line += token.content.count("\n")
        elif token.type in _MARKS:
            yield Piece(_MARKS[token.type], line)
        elif token.type == "heading_open":
            yield Piece(Kind.HEADING, line, level=int(token.tag[1]))
        elif token.type == "div":
            yield Piece(Kind.OPEN if token.info else Kind.CLOSE, line, environment_of(token.info))
        elif token.type == "admonition_open":
            yield Piece(Kind.OPEN, line, environment_of(token.meta["tag"]))
        elif token.type in ("fence", "colon_fence"):
            yield from _fence(token, line)
        elif token.type == "myst_line_comment":
            for number, comment in enumerate(token.content.split("\n"), line):
                yield from comments(comment, number)


def _fence(token: Token, line: int) -> Iterator[Piece]:
    info = token.info.strip()
    match = _DIRECTIVE.fullmatch(info)
    if info == "math":
        yield Piece(Kind.DISPLAY, line, f"\n{token.content}")
    elif info in ("{=latex}", "{=tex}"):
        yield from _blocks(re.sub(r"(?m)^[ \t]+", "", token.content), line + 1)
    elif info == "{eval-rst}":
        from stepcheck._manuscript.hosts.rst import read_rst

        yield from read_rst(token.content, line + 1)
    elif match:
        yield from directive(match[1], match[2].strip(), token.content, line, _blocks)


def _inline(parent: Token, first: int) -> Iterator[Piece]:
    line = first
    for token in parent.children or ():
        line = first + token.meta["lines"] if "lines" in token.meta else line
        if token.type == "text":
            yield from _prose(token.content, line)
        elif token.type in ("break", "hardbreak"):
            yield Piece(Kind.PROSE, line, " ")
        elif token.type == "span":
            span = token.meta["span"]
            if span.kind is Kind.COMMENT:
                yield from comments(span.text, line)
            elif span.kind is not None:
                yield Piece(span.kind, line, span.text, span.label)
            line += span.text.count("\n")


def _prose(text: str, line: int) -> Iterator[Piece]:
    """Pandoc hands `\\begin{proof}` on to LaTeX."""
    position = 0
    for match in _LATEX_ENVIRONMENT.finditer(text):
        yield Piece(Kind.PROSE, line, text[position : match.start()])
        yield Piece(Kind.OPEN if match[1] == "begin" else Kind.CLOSE, line, match[2])
        position = match.end()
    yield Piece(Kind.PROSE, line, text[position:])
