"""reStructuredText, parsed by docutils with every directive made inert."""

import re
from collections.abc import Iterator

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives

from stepcheck._manuscript.hosts.containers import comments, directive
from stepcheck._manuscript.hosts.pieces import Kind, Piece

_NAME = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::(?!\S)")
_PASSED_OVER = (
    nodes.FixedTextElement,  # code, raw text and doctests
    nodes.Invisible,
    nodes.system_message,
    nodes.literal,
    nodes.label,
    nodes.footnote_reference,
)
_SILENT = 5  # above every level of message: Sphinx's roles are all errors to docutils


class _Kept(nodes.Element):
    """A directive as it was written."""


class _Keep(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        return [_Kept(self.block_text, name=self.name.lower(), line=self.lineno)]


def read_rst(text: str, line: int, default_role: str = "") -> Iterator[Piece]:
    for name in _NAME.findall(text):
        directives.register_directive(name.lower(), _Keep)
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = _SILENT
    settings.line_length_limit = 8 * len(text)  # past it, docutils drops the whole text
    document = utils.new_document("", settings)
    Parser().parse(text, document)
    return _Walk(text, line, default_role).pieces(document, 0)


class _Walk:
    def __init__(self, text: str, first: int, default_role: str) -> None:
        self._source = text.expandtabs().split("\n")
        self._first = self._line = first
        self._default_role = default_role

    def pieces(self, node: nodes.Node, level: int) -> Iterator[Piece]:
        if isinstance(node, _Kept):
            yield from self._directive(node)
        elif isinstance(node, nodes.comment):
            yield from comments(node.astext(), self._find(node.astext()))
        elif isinstance(node, nodes.Text | nodes.Inline):
            yield from self._inline(node)
        elif not isinstance(node, _PASSED_OVER):
            if isinstance(node, nodes.TextElement):
                self._find(node.rawsource)
            if isinstance(node, nodes.title):
                yield Piece(Kind.HEADING, self._line, level=level)
            elif isinstance(node, nodes.list_item):
                yield Piece(Kind.ITEM, self._line)
            for child in node.children:
                yield from self.pieces(child, level + isinstance(node, nodes.section))
            if isinstance(node, nodes.TextElement):
                end = Kind.HEADING_END if isinstance(node, nodes.title) else Kind.PARAGRAPH
                yield Piece(end, self._line)

    def _find(self, text: str) -> int:
        """Move on to the line where `text` begins. For many nodes docutils gives none."""
        start = text.strip().partition("\n")[0]
        ahead = range(self._line - self._first, len(self._source))
        self._line = next((self._first + n for n in ahead if start in self._source[n]), self._line)
        return self._line

    def _inline(self, node: nodes.Node) -> Iterator[Piece]:
        line, text = self._line, node.astext()
        self._line += text.count("\n")
        if isinstance(node, nodes.math):
            yield Piece(Kind.INLINE, line, text)
        elif isinstance(node, nodes.title_reference) and self._default_role == "math":
            yield Piece(Kind.INLINE, line, node.rawsource.strip("`"))
        elif isinstance(node, nodes.problematic):
            if reference := re.fullmatch(r":eq:`(\S+)`", text):
                yield Piece(Kind.REFERENCE, line, reference[1])
        elif not isinstance(node, _PASSED_OVER):
            yield Piece(Kind.PROSE, line, text)

    def _directive(self, node: _Kept) -> Iterator[Piece]:
        line = self._first + node["line"] - 1
        head, _, body = node.rawsource.partition("\n")
        argument = head.partition("::")[2].strip()
        if node["name"] == "default-role":
            self._default_role = argument
        yield from directive(node["name"], argument, body, line, self._nested)
        self._line = line + node.rawsource.rstrip().count("\n")

    def _nested(self, text: str, line: int) -> Iterator[Piece]:
        return read_rst(text, line, self._default_role)
