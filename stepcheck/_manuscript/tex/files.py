"""The files of a manuscript: finding them, decoding them, and bounding how much is read."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from bs4 import UnicodeDammit

from stepcheck._manuscript.hosts.pieces import Kind, Malformed, Piece, Reader
from stepcheck._manuscript.hosts.readers import reader_for
from stepcheck._manuscript.tex import limits
from stepcheck._manuscript.tex.hosted import Hosted
from stepcheck._manuscript.tex.tokens import Token, tokenize
from stepcheck._results import Location
from stepcheck._results.errors import LoadError

_ENCODINGS = ("utf-8", "windows-1252", "latin-1")  # the first that fits
_PROJECT_DEPTH = 4  # folders, from a page upwards, in which its book's settings are looked for


class Files:
    def __init__(self, main: Path) -> None:
        self.read: list[Path] = []
        self.contents: dict[Path, bytes | None] = {}  # None where a file was looked for in vain
        self._folder = main.parent
        self._open: list[Path] = []
        self._ended: set[Path] = set()
        self._links: dict[Path, list[Path]] = defaultdict(list)  # the names it was found under
        self._readers: dict[Path, Reader | None] = {}
        self._bytes = 0

    def find(self, name: str, suffix: str, asked_at: Location) -> Path | None:
        """Look beside the main file, as TeX does, and then beside the file that asks."""
        for folder in (self._folder, Path(asked_at.path).parent):
            for candidate in (folder / f"{name}{suffix}", folder / name):
                try:
                    if candidate.is_file():
                        self._links[candidate.resolve()].append(candidate)
                        return candidate.resolve()
                    self.contents[candidate] = None
                except (OSError, ValueError):  # a name that no file can have
                    return None
        return None

    def tokens(self, path: Path, asked_at: Location | None = None) -> Iterator[Token]:
        """The tokens of one file. It counts as open until the last of them has been taken."""
        self._admit(path, asked_at)
        source = self._decode(path, asked_at)
        includer = self._readers.get(Path(asked_at.path)) if asked_at else None
        reader = self._readers[path] = reader_for(path, includer)
        self._open.append(path)
        if reader is None:
            # The final blank keeps the file open while its last command looks ahead.
            tokens = tokenize(f"{source}\n\n", str(path))
        else:
            settings = () if asked_at else self._project_macros(path)
            tokens = chain(settings, self._hosted(reader, source, path))
        for token in tokens:
            yield token
            if path in self._ended:
                break
        self._ended.discard(path)
        self._open.pop()

    def end_current(self) -> None:
        self._ended.update(self._open[-1:])

    @property
    def depth(self) -> int:
        return len(self._open)

    def _hosted(self, reader: Reader, source: str, path: Path) -> Iterator[Token]:
        try:
            hosted = Hosted(reader(source, 1), path)
        except Malformed as error:
            raise LoadError(error.problem, error.remedy, Location(str(path), error.line)) from None
        except RecursionError:
            place = Location(str(path), 1)
            raise LoadError(f"{path.name} nests too deeply.", "Flatten it.", place) from None
        for piece in hosted.pieces:
            if piece.kind is not Kind.MACRO_FILE:
                yield from hosted.tokens(piece)
            elif header := self.find(piece.text, "", place := Location(str(path), piece.line)):
                macros = Piece(Kind.MACROS, 1, self._decode(header, place))
                yield from Hosted([], header).tokens(macros)
        yield from hosted.closing()

    def _project_macros(self, page: Path) -> Iterator[Token]:
        """Those of the book to which a page belongs."""
        from stepcheck._manuscript.hosts.settings import PROJECT_FILES, macros_in

        for folder in page.parents[:_PROJECT_DEPTH]:
            candidates = [folder / name for name in PROJECT_FILES]
            found = list(filter(os.path.isfile, candidates))
            self.contents |= dict.fromkeys(candidates)
            for path in found:
                yield from self._hosted(macros_in, self._decode(path, None), path)
            if found or os.path.exists(folder / ".git"):  # noqa: PTH110 - Path's may raise
                return

    def _admit(self, path: Path, asked_at: Location | None) -> None:
        if path in self._open:
            circle = [*self._open[self._open.index(path) :], path]
            names = " -> ".join(file.name for file in circle)
            raise LoadError(f"The inputs are circular: {names}.", "Remove one of them.", asked_at)
        if len(self._open) > limits.DEEPEST_INPUT:
            raise LoadError(
                f"Inputs nest past the limit of {limits.DEEPEST_INPUT}.", "Flatten them.", asked_at
            )
        self.read.append(path)
        if len(self.read) > limits.MOST_FILES:
            raise LoadError(
                f"The manuscript passes the limit of {limits.MOST_FILES:,} inputs.",
                "Check its parts one by one.",
                asked_at,
            )

    def _decode(self, path: Path, asked_at: Location | None) -> str:
        place = asked_at or Location(str(path), 1)
        is_notebook = path.suffix.lower() == ".ipynb"
        most = limits.MOST_NOTEBOOK_BYTES if is_notebook else limits.MOST_BYTES
        try:
            with path.open("rb") as file:
                data = file.read(most + 1)
        except OSError as error:
            problem = f"{path.name} cannot be read: {error.strerror}."
            raise LoadError(problem, "Check its name and its permissions.", place) from None
        self._bytes += 0 if is_notebook else len(data)
        if max(self._bytes, len(data)) > most:
            raise LoadError(
                f"With {path.name}, the manuscript is larger than the limit of {most // 10**6} MB.",
                "Check its parts one by one.",
                place,
            )
        self.contents |= dict.fromkeys([path, *self._links[path]], data)
        if b"\0" in data:
            place = Location(str(path), data.count(b"\n", 0, data.index(b"\0")) + 1)
            raise LoadError(
                f"{path.name} is not text, or is in UTF-16.", "Save it as UTF-8.", place
            )
        return decode(data)


def decode(data: bytes) -> str:
    """Line by line, so that one Latin-1 letter in a comment does not spoil the UTF-8 elsewhere."""
    lines = (UnicodeDammit(line + b"\n", user_encodings=_ENCODINGS) for line in data.splitlines())
    return "".join(line.unicode_markup or "" for line in lines)
