"""The macros that YAML declares, in front matter or in the settings of a book."""

import re
from collections.abc import Iterator

import yaml

from stepcheck._manuscript.hosts.pieces import Kind, Malformed, Piece

PROJECT_FILES = ("_quarto.yml", "myst.yml", "_config.yml", "_output.yml")
FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*+[\w\"'-][\w\"' .-]*:(?s:.*?)\n)(?:---|\.\.\.)[ \t]*$",
    re.MULTILINE,
)

_TABLES = ("math", "macros", "Macros")
_HEADERS = ("header-includes", "include-in-header", "include-before-body", "in_header")
_KEY = re.compile(rf"\b({'|'.join(_TABLES + _HEADERS)})[\"']?:(?![ \t]*(true|false))")


def macros_in(text: str, line: int) -> Iterator[Piece]:
    if not _KEY.search(text):  # then a fault in it is none of our business
        return
    try:
        # Composing builds no objects, so tags such as R's !expr are inert.
        pending = list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise Malformed(
            f"The YAML that may declare macros is not valid: {problem}.",
            "Correct it. LaTeX needs single quotes there.",
            line + (mark.line if mark else 0),
        ) from None
    seen = set()  # an alias may lead back to its own anchor
    for node in pending:
        if isinstance(node, yaml.MappingNode) and node not in seen:
            seen.add(node)
            for key, value in node.value:
                if key.value in _TABLES and isinstance(value, yaml.MappingNode):
                    yield from _table(value, line, marked=key.value == "math")
                elif key.value in _HEADERS:
                    yield from _header(value, line)
                pending.append(value)


def _table(table: yaml.MappingNode, line: int, marked: bool) -> Iterator[Piece]:
    """MyST has `'\\R': body` or `'\\R': {macro: body}`, and MathJax `R: [body, count, default]`."""
    for key, value in table.value:
        body, *rest = _texts(value, "macro") or [""]
        name = re.fullmatch(r"(\\?)([A-Za-z]+)", str(key.value))
        if name and body and (name[1] or not marked):
            count = rest[0] if rest else max(re.findall("#([1-9])", body), default="0")
            options = "".join(f"[{option}]" for option in (count, *rest[1:2]))
            definition = rf"\newcommand{{\{name[2]}}}{options}{{{body}}}"
            yield Piece(Kind.MACROS, line + key.start_mark.line, definition, one_line=True)


def _header(node: yaml.Node, line: int) -> Iterator[Piece]:
    for entry in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        for text in _texts(entry, "text", "file"):
            kind = Kind.MACRO_FILE if re.fullmatch(r"[^\\\n]+\.(tex|sty)", text) else Kind.MACROS
            yield Piece(kind, line + entry.start_mark.line, text, one_line=True)


def _texts(node: yaml.Node, *keys: str) -> list[str]:
    if isinstance(node, yaml.MappingNode):
        nodes = [value for key, value in node.value if key.value in keys]
    else:
        nodes = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return [each.value for each in nodes if isinstance(each, yaml.ScalarNode)]
