"""What the prover reports."""

from collections.abc import Iterable
from dataclasses import dataclass

from sympy import Basic

from stepcheck._model.statement import Statement
from stepcheck._model.terms import Point
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.scope import Role, Work


@dataclass(frozen=True)
class TraceLine:
    depth: int
    action: str
    shows: Basic | Statement | None = None
    lemma: str = ""  # the one that it applies
    role: Role = Role.PART
    facts: Facts | None = None  # under which it holds
    work: Work | None = None  # on the goal that it belongs to
    goal: Statement | None = None


@dataclass(frozen=True)
class Attempt:
    """A proof, or where it stopped. Not finding one says nothing about the statement."""

    proved: bool = False
    method: str = ""
    trusts: tuple[str, ...] = ()  # what it takes on trust, and so it is no proof
    trace: tuple[TraceLine, ...] = ()
    lines: Iterable[Statement] = ()  # all that it took to be true on the way, for an audit
    reason: str = ""  # with {} for each formula of `about`
    about: tuple[Basic, ...] = ()
    hint: str = ""
    suspects: Iterable[Point] = ()  # where the statement may be false


@dataclass(frozen=True)
class Survey:
    """What is known of the points that satisfy the hypotheses. Both flags are certain."""

    empty: bool = False
    inhabited: bool = False
    points: tuple[Point, ...] = ()  # likely members
