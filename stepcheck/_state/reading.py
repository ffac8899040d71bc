"""A step that was read from a manuscript: one link of one chain."""

from dataclasses import dataclass
from enum import StrEnum

from stepcheck._state.steps import Step


class Sign(StrEnum):
    """A reason to believe that a relation was meant to hold for all values."""

    INSISTED = "a directive says that it is an identity"
    CLOSED = "it has no variables"
    EVALUATES = "it evaluates a sum, an integral, a derivative or a limit"
    CHAINED = "it continues a chain"


@dataclass(frozen=True, eq=False, repr=False)
class Reading(Step):
    """A manuscript does not say which of its relations are claims, so the judge weighs that.

    A reading of kind CLAIM has exactly one claim. The others have `_words`, and perhaps a
    definition.
    """

    _signs: tuple[Sign, ...] = ()
    _doubts: tuple[str, ...] = ()  # why it may lean on the prose, should it be false as it stands
    _reason: str = ""  # why it is skipped
    _hint: str = ""  # what would get it checked
