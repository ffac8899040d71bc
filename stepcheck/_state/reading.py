"""A step that was read from a manuscript: one link of one chain.

Its formulas are unevaluated SymPy trees, in the order in which they were written.
"""

from dataclasses import dataclass
from enum import StrEnum

from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from stepcheck._state.statement import Statement
from stepcheck._state.steps import Step


class Sign(StrEnum):
    """A reason to believe that a relation was meant to hold for all values."""

    INSISTED = "a directive says that it is an identity"
    CLOSED = "it has no variables"
    EVALUATES = "it evaluates a sum, an integral, a derivative or a limit"
    CHAINED = "it continues a chain"
    NEVER = "its sides differ by a constant, so it is no equation to be solved"
    REPAIRED = "one small repair makes it true"


@dataclass(frozen=True)
class Known:
    """A name that an earlier display defined. A sequence's name ends in "[]"."""

    name: str
    parameters: tuple[Symbol, ...]
    body: Expr
    source: str  # the label of the step that defines it
    doubt: str = ""  # why it may have lost this meaning since
    distant: bool = False  # it stands in another section, or has had other meanings


@dataclass(frozen=True)
class Rival:
    """What the link says if its notation is taken in a less usual way."""

    statement: Statement
    how: str  # "a/bc means (a/b)c"
    hint: str


@dataclass(frozen=True)
class Remark:
    """An equation or a bound from elsewhere in the text, on which a link may lean."""

    condition: Boolean
    near: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Reading(Step):
    """A manuscript does not say which of its relations are claims, so the judge weighs that.

    A reading of kind CLAIM has exactly one claim. The others have `_words`, or `_stated`.
    """

    _stated: Statement | None = None  # as it was read, for display: its decimals are names
    _reason: str = ""  # why it is not checked
    _hint: str = ""  # what would get it checked
    _signs: tuple[Sign, ...] = ()
    _doubts: tuple[str, ...] = ()  # if it is false as it stands, each is a reason not to fail it
    _guarded: bool = False  # nothing short of a repair shows that it was meant as an identity
    _announced: bool = False  # the prose introduces it as a condition, or as an equation to solve
    _redefines: bool = False  # if it does not follow, it gives its left side a new meaning
    _known: tuple[Known, ...] = ()  # each after those that it uses
    _rivals: tuple[Rival, ...] = ()
    _remarks: tuple[Remark, ...] = ()
    _declared: tuple[str, ...] = ()  # the names whose domain the author has stated
    _previous: "Reading | None" = None  # the link before, where both are equalities
