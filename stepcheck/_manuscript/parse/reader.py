"""The state of reading one side, which the readers of sums, functions and names all share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sympy import Expr

from stepcheck._manuscript.parse.cursor import Convention, Cursor
from stepcheck._manuscript.parse.knowledge import Knowledge
from stepcheck._manuscript.parse.syntax import Item, Run, parse
from stepcheck._manuscript.parse.usage import Usage
from stepcheck._manuscript.tex import limits
from stepcheck._manuscript.tex.limits import Unbounded, Unreadable


@dataclass
class Notes:
    """What reading a side brought to light, beside its value."""

    conventions: dict[Convention, None] = field(default_factory=dict)  # in order of use
    unread: dict[Expr, Unreadable] = field(default_factory=dict)  # the terms that are only quoted
    decimals: dict[Expr, Expr] = field(default_factory=dict)  # each with its rounding error
    digits: dict[Expr, str] = field(default_factory=dict)  # ... and as it was printed
    varying: set[str] = field(default_factory=set)  # under a derivative, and no constants
    derivatives: set[tuple[Expr, bool]] = field(default_factory=set)  # and whether each has a ∂
    doubts: list[str] = field(default_factory=list)
    guarded: bool = False


class Reader(ABC):
    """Reads sides under one set of conventions. `meaning` has the methods that are left open."""

    def __init__(
        self, usage: Usage, knowledge: Knowledge, flipped: Convention | None = None
    ) -> None:
        self.usage = usage
        self.knowledge = knowledge
        self.notes = Notes()
        self.bound: list[str] = []
        self._copies = 1
        self._flipped = flipped

    def departs_from(self, convention: Convention) -> bool:
        """Whether to take the less usual way, at a place where `convention` decides."""
        self.notes.conventions[convention] = None
        return convention is self._flipped

    @contextmanager
    def copying(self, times: int) -> Iterator[None]:
        """What is read inside will stand several times in the tree. Nested, that multiplies."""
        self._copies *= times
        if self._copies > limits.MOST_COPIES:
            raise Unbounded(f"written out, it passes the limit of {limits.MOST_COPIES} copies")
        yield
        self._copies //= times

    @contextmanager
    def binding(self, names: list[str]) -> Iterator[None]:
        """Inside, these names are variables, whatever else they may be."""
        outer, self.bound = self.bound, [*self.bound, *names]
        try:
            yield
        finally:
            self.bound = outer

    def text(self, texts: tuple[str, ...] | list[str]) -> Expr:
        return self.run(parse(texts))

    @abstractmethod
    def run(self, run: Run) -> Expr: ...

    @abstractmethod
    def factor(self, cursor: Cursor) -> list[Expr]: ...

    @abstractmethod
    def operand(self, cursor: Cursor) -> list[Expr]: ...

    @abstractmethod
    def enclosed(self, cursor: Cursor) -> Expr: ...

    @abstractmethod
    def scripted(self, value: Expr, item: Item) -> Expr: ...
