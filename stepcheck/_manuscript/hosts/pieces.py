"""What a host file is made of, whatever its format."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    PROSE = auto()
    INLINE = auto()
    DISPLAY = auto()
    AMID = auto()  # $$x$$ within a line of prose: a display, but inline to kramdown
    UNCLOSED = auto()  # a display that never ends
    MACROS = auto()  # LaTeX of which only the definitions count
    MACRO_FILE = auto()  # the name of a file of that kind
    INCLUDE = auto()
    REFERENCE = auto()  # to an equation's label
    COMMENT = auto()
    PARAGRAPH = auto()  # its end
    ITEM = auto()
    HEADING = auto()  # the title follows, as far as HEADING_END
    HEADING_END = auto()
    OPEN = auto()  # a container, with the name of its LaTeX environment if it has one
    CLOSE = auto()


class Piece(NamedTuple):
    kind: Kind
    line: int
    text: str = ""
    label: str = ""  # of a display
    level: int = 0  # of a heading
    one_line: bool = False  # the file has all of it on one line, whatever breaks the text has


# It takes the text, and the line on which that begins.
Reader = Callable[[str, int], Iterator[Piece]]


class Malformed(Exception):
    """The file is not in the format that its suffix names."""

    def __init__(self, problem: str, remedy: str, line: int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.remedy = remedy
        self.line = line
