"""A line of a proof while it is being edited."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from sympy import Basic, Expr
from sympy.logic.boolalg import Boolean

from stepcheck._model.quantity import Quantity
from stepcheck._model.statement import Statement
from stepcheck._prove import TraceLine, readable
from stepcheck._prove.core.scope import Role
from stepcheck._typeset import formula


@dataclass(frozen=True)
class Line:
    source: TraceLine
    action: str
    shows: Basic | Statement | None = None
    rewritten: tuple[tuple[Expr, Expr], ...] = ()  # the prover's terms, and those shown for them
    given: tuple[Boolean, ...] = ()  # the facts of its goal
    defined: tuple[Quantity, ...] = ()
    where: tuple[Boolean, ...] = ()
    grounds: tuple[Boolean, ...] = ()
    needed: tuple[Boolean, ...] = ()  # the grounds in normal form

    @property
    def opens(self) -> bool:
        return self.source.role is Role.PART

    @property
    def is_rewrite(self) -> bool:
        return self.source.role is Role.RULE

    @property
    def by_solver(self) -> bool:
        return self.source.role is Role.Z3

    @property
    def terms(self) -> tuple[Basic, ...]:
        """Every formula that it displays."""
        return (*sides(self.shows), *self.where, *self.grounds)

    def mapped(self, change: Callable[[Basic], Basic]) -> "Line":
        return replace(
            self,
            shows=None if self.shows is None else changed(self.shows, change),
            where=tuple(map(change, self.where)),
            grounds=tuple(map(change, self.grounds)),
        )


def sides(shows: Basic | Statement | None) -> tuple[Basic, ...]:
    if isinstance(shows, Statement):
        return shows.lhs, shows.rhs
    return () if shows is None else (shows,)


def changed(shows: Basic | Statement, change: Callable[[Basic], Basic]) -> Basic | Statement:
    return shows.mapped(change) if isinstance(shows, Statement) else change(shows)


@lru_cache(maxsize=2_000)
def text_of(shows: Basic | Statement) -> str:
    return formula(changed(shows, readable)).text
