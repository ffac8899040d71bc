"""The kinds of file that hold steps, by suffix. Every pytest run imports this, so it is light."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from stepcheck._manuscript.context.reading import Manuscript

_NOT_DERIVATIONS = re.compile(r"test_.*|.*_test|conftest|setup|noxfile|__main__")
# Jupyter Book, Jekyll and Quarto copy their sources into these.
_BUILT = frozenset({"_build", "_site", "_book"})

# The second argument is called now and then, to show that the reading goes on.
Reader = Callable[[Path, Callable[[], None]], "Manuscript"]


class Format(NamedTuple):
    stands_alone: Callable[[Path], bool]  # whether checking a folder checks this file of it
    read: Reader | None = None  # None for Python, which is run
    shared: bool = False  # most files of this kind are not meant for stepcheck


def _read_manuscript(path: Path, progress: Callable[[], None]) -> "Manuscript":
    from stepcheck._manuscript.context.reading import read_manuscript

    return read_manuscript(path, progress)


def _is_whole_document(path: Path) -> bool:
    """The other .tex files of a folder are read where a manuscript inputs them."""
    from stepcheck._manuscript.tex.files import decode

    try:
        text = decode(path.read_bytes())
    except OSError:
        return True  # so that loading it says what is wrong
    return re.search(r"^[^%\n]*\\begin\s*\{document\}", text, re.MULTILINE) is not None


def _asks_to_be_checked(path: Path) -> bool:
    """A README is passed by, and so is a part such as `_macros.qmd`, which others include."""
    if path.name.startswith("_") or not _BUILT.isdisjoint(path.parts):
        return False
    try:
        status = path.stat()
        return path.is_file() and _holds_directive(path, status.st_mtime_ns, status.st_size)
    except OSError:
        return False


@lru_cache(maxsize=4096)  # --watch lists its folders twice a second
def _holds_directive(path: Path, *version: int) -> bool:
    data = path.read_bytes()
    if not re.search(rb"(?i)stepcheck\s*:", data):
        return False
    from stepcheck._manuscript.hosts.readers import holds_directive
    from stepcheck._manuscript.tex.files import decode

    return holds_directive(path, decode(data))


FORMATS = {
    ".py": Format(lambda path: not _NOT_DERIVATIONS.fullmatch(path.stem)),
    ".tex": Format(_is_whole_document, _read_manuscript),
    **dict.fromkeys(
        (".md", ".markdown", ".qmd", ".rmd", ".rst", ".ipynb"),
        Format(_asks_to_be_checked, _read_manuscript, shared=True),
    ),
}
SUFFIXES = tuple(FORMATS)


def format_of(path: str | Path) -> Format | None:
    return FORMATS.get(Path(path).suffix.lower())


def reader_of(path: str | Path) -> Reader | None:
    """That of a manuscript."""
    return found.read if (found := format_of(path)) else None
