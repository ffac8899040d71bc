"""Rules for markdown-it under which Markdown's syntax does not reach into mathematics."""

import re

from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_inline import StateInline

from stepcheck._manuscript.hosts.pieces import Kind
from stepcheck._manuscript.hosts.spans import span_at

_MOST_LINES = 500  # that a span may run on past the place where Markdown would end its paragraph
_STOP = re.compile(r"(?<!`)(`+)(?!`)(?s:.)*?(?<!`)\1(?!`)|\\[\s\S]|[$<{]")
_UNDERLINE = re.compile(r"\n {0,3}(=+|-+)[ \t]*(\n|\Z)")
_LONG = re.compile(
    r"\$\$|\\\\?\[|\\(begin|[a-z]*command|def|Declare)|\{%"
    r"|<(!--|pre\b|code\b|script|style|textarea|svg)"
)


def paragraph_with_spans(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Within a display, `- x` begins no list, `=` is no underline and a blank line no end."""
    last = _natural_end(state, start, end)
    text = state.getLines(start, last, state.blkIndent, False)
    first = _LONG.search(text)
    if first is None or _UNDERLINE.search(text, 0, first.start()):
        return False
    position = 0
    while stop := _STOP.search(text, position):
        span, position = span_at(text, stop.start()), stop.end()
        is_open = span is None or span.kind in (Kind.UNCLOSED, Kind.PROSE)
        if is_open and _LONG.match(text, stop.start()):
            reach = end if text.startswith("<!--", stop.start()) else last + _MOST_LINES
            window = state.getLines(start, min(end, reach), state.blkIndent, False)
            span = span_at(window, stop.start())
            if span is None or span.kind in (Kind.UNCLOSED, Kind.PROSE):
                continue
            last = max(last, _natural_end(state, start + window.count("\n", 0, span.end), end))
            text = state.getLines(start, last, state.blkIndent, False)
        position = span.end if span else position
    token = state.push("inline", "", 0)
    token.content, token.map = text.strip(" \t"), [start, last]
    state.push("paragraph_close", "p", 0)
    state.line = last
    return True


def _natural_end(state: StateBlock, line: int, end: int) -> int:
    count, current = len(state.tokens), state.line
    paragraph(state, line, end, False)
    found, state.line = state.line, current
    del state.tokens[count:]
    return min(found, max(end, line + 1))


def inline_span(state: StateInline, silent: bool) -> bool:
    """Also takes each line break, since markdown-it keeps no lines within a paragraph."""
    source, position = state.src, state.pos
    if source[position] == "\n":
        if not silent:
            state.push("break", "", 0).meta["lines"] = source.count("\n", 0, position + 1)
        state.pos += 1
        return True
    span = span_at(source, position) if source[position] in "$\\<{:@" else None
    if span is None or span.end > state.posMax:
        return False
    if not silent:
        token = state.push("span", "", 0)
        token.meta = {"span": span, "lines": source.count("\n", 0, span.start)}
    state.pos = span.end
    return True
