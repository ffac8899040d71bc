"""The reader for each suffix. A parser is imported only when a file needs it."""

import re
from collections.abc import Iterator
from pathlib import Path

from stepcheck._manuscript.hosts.pieces import Kind, Malformed, Piece, Reader

_DIRECTIVE = r"stepcheck\s*:\s*(assume|function|forget|skip|identity)\b"


def _markdown(text: str, line: int) -> Iterator[Piece]:
    from stepcheck._manuscript.hosts.markdown import read_markdown

    return read_markdown(text, line)


def _rst(text: str, line: int) -> Iterator[Piece]:
    from stepcheck._manuscript.hosts.rst import read_rst

    return read_rst(text, line)


def _notebook(text: str, line: int) -> Iterator[Piece]:
    from stepcheck._manuscript.hosts.notebook import read_notebook

    return read_notebook(text)


READERS: dict[str, Reader] = {
    ".md": _markdown,
    ".markdown": _markdown,
    ".qmd": _markdown,
    ".rmd": _markdown,
    ".rst": _rst,
    ".ipynb": _notebook,
}


def reader_for(path: Path, includer: Reader | None = None) -> Reader | None:
    """None for LaTeX. A host includes text, so `_macros.tex` is in its includer's format."""
    return READERS.get(path.suffix.lower(), _markdown if includer is _notebook else includer)


def holds_directive(path: Path, text: str) -> bool:
    """One that is only quoted in code, as in a README about stepcheck, does not count."""
    patterns = {
        Kind.COMMENT: rf"(?i)^{_DIRECTIVE}",
        Kind.DISPLAY: rf"(?i)%\s*{_DIRECTIVE}",
    }
    pieces = READERS[path.suffix.lower()](text, 1)
    try:
        return any(re.search(patterns[p.kind], p.text) for p in pieces if p.kind in patterns)
    except (Malformed, RecursionError):
        return False
