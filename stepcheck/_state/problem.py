"""What a witness is asked: one statement, and all that is needed to give it a value."""

from dataclasses import dataclass, field

from stepcheck._state.quantity import Counterpart, Definitions
from stepcheck._state.statement import Statement
from stepcheck._state.terms import Point


@dataclass(frozen=True, eq=False)
class Problem:
    """A plain statement (see `Statement.plain`) with the definitions that it reaches."""

    statement: Statement
    definitions: Definitions = field(default_factory=dict)
    counterpart: Counterpart | None = None  # computes the left side from its meaning
    at: tuple[Point, ...] = ()  # always probed; if there are any, counterparts run only there
