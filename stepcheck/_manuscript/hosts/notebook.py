"""The Markdown cells of a Jupyter notebook, located by the lines of the .ipynb file."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from stepcheck._manuscript.hosts.markdown import read_markdown
from stepcheck._manuscript.hosts.pieces import Malformed, Piece
from stepcheck._manuscript.hosts.settings import FRONT_MATTER

_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?')
_REMEDY = "Open it in Jupyter, and save it again."


class _Text(NamedTuple):
    text: str
    line: int


def read_notebook(text: str) -> Iterator[Piece]:
    for kind, strings in _cells(text):
        source = "".join(string.text for string in strings)
        if kind == "raw":  # where Quarto keeps the front matter
            source = front[0] if (front := FRONT_MATTER.match(source)) else ""
        if kind not in ("markdown", "raw") or not source:
            continue
        lines = [string.line for string in strings for _ in range(string.text.count("\n"))]
        lines.append(strings[-1].line)
        try:
            for piece in read_markdown(re.sub(r"\r\n?|\0", _same_lines, source), 0):
                own = lines[min(piece.line, len(lines) - 1) :][: piece.text.count("\n") + 1]
                packed = piece.one_line or own[1:2] == own[:1]
                yield piece._replace(line=own[0], one_line=packed)
        except Malformed as error:
            raise Malformed(error.problem, error.remedy, lines[0]) from None


def _same_lines(match: re.Match[str]) -> str:
    return "\n" if match[0] == "\r\n" else " "


def _cells(text: str) -> Iterator[tuple[str, list[_Text]]]:
    try:
        notebook = _located(text)
    except json.JSONDecodeError as error:
        problem = f"The notebook is not valid JSON: {error.msg.removesuffix(' at').lower()}."
        raise Malformed(problem, "Correct that line, or restore the file.", error.lineno) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Malformed("This is not a notebook of format 4: it has no list of cells.", _REMEDY, 1)
    for number, cell in enumerate(cells, start=1):
        match cell:
            case {"cell_type": _Text(kind), "source": _Text() as source}:
                yield kind, [source]
            case {"cell_type": _Text(kind), "source": list(strings)} if all(
                isinstance(string, _Text) for string in strings
            ):
                yield kind, strings
            case _:
                raise Malformed(f"Cell {number} has no type or no text.", _REMEDY, 1)


def _located(text: str) -> Any:
    """The JSON with a `_Text` for each string that is no key, since `json` keeps no places."""
    json.loads(text, parse_int=float)  # so that an error is about the text as it was written
    line, position = 1, 0

    def wrap(match: re.Match[str]) -> str:
        nonlocal line, position
        line, position = line + text.count("\n", position, match.start()), match.start()
        return match[0] if match[2] else f'{{"@{line}": {match[1]}}}'

    def unwrap(fields: dict[str, Any]) -> object:
        key, value = next(iter(fields.items()), ("", None))
        return _Text(value, int(key[1:])) if isinstance(value, str) else fields

    return json.loads(_STRING.sub(wrap, text), object_hook=unwrap, parse_int=float)
