"""A step: one line of the report, and everything that the author said about it."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import ClassVar

from sympy import Basic, Expr

from stepcheck._model import terms
from stepcheck._model.caller import malformed
from stepcheck._model.chain import Chain, Claim, Premise, rounded
from stepcheck._model.figures import Figure
from stepcheck._model.implementation import Implementation
from stepcheck._model.main_lines import MainLine
from stepcheck._model.moves import Exchange, Use
from stepcheck._model.quantity import Definition, is_formal, quantities, reached
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Location, Outline, Section


class Kind(StrEnum):
    CLAIM = "claim"
    DEFINITION = "definition"  # it may also have claims, which follow from it
    ASSUMPTION = "assumption"  # its claims are not checked, and can be quoted
    SKIPPED = "skipped"


@dataclass(frozen=True, eq=False)
class Misprint:
    """What the source prints in place of a step. Made by `misprint`."""

    printed: Expr | Statement
    note: str
    at: tuple[terms.Point, ...]
    gives: tuple[Expr, Expr] | None  # a value and its tolerance
    maybe_extraction: bool
    words: tuple[str, str] | None = None  # as printed and corrected, where the slip is in prose


def misprint(
    printed: object,
    note: str,
    *,
    at: object = (),
    gives: str = "",
    maybe_extraction: bool = False,
    words: tuple[str, str] | None = None,
) -> Misprint:
    """An erratum: the printed form must be refuted, or the step does not pass.

    `printed` is the right side as printed, or a whole `that(...)`. `at` is the point to show,
    and `gives` the printed right side's rounded value there, which is checked too.
    `maybe_extraction` says that the fault may lie in our copy and not in the original.
    For a slip in prose, `words` has it as printed and corrected, and `printed` is what follows.
    """
    if isinstance(printed, Chain) and len(printed._claims) != 1:
        raise malformed("A misprint is a single relation.", "Keep only the link that is false.")
    if gives and not re.fullmatch(r"-?\d+(\.\d+)?", gives):
        raise malformed(f"gives={gives!r} is not a decimal.", 'Write it as "0.909".')
    if words is not None and not (
        isinstance(words, tuple) and list(map(type, words)) == [str, str]
    ):
        raise malformed(
            f"words={words!r} is not two phrases.", 'Write ("as printed", "corrected").'
        )
    form = printed._claims[0].statement if isinstance(printed, Chain) else terms.expression(printed)
    return Misprint(
        form, note, terms.points(at), rounded(gives) if gives else None, maybe_extraction, words
    )


@dataclass(frozen=True, eq=False, repr=False)
class StepRecord:
    """A step as the engine sees it. Its author holds a `Step`."""

    id: str
    kind: Kind
    section: Section
    location: Location
    words: str = ""  # the statement, where it is not a formula
    definition: Definition | None = None
    claims: tuple[Claim, ...] = ()
    code: Implementation | None = None
    why: str = ""
    notes: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    erratum: Misprint | None = None
    needs: tuple[str, str] | None = None  # the option that switches it on, and what that is
    label: str = ""  # made from the id where it is empty
    covers: str = ""
    is_premise: bool = False  # an assumption about its own symbols, and not for all their values
    pure: bool = False  # its counterparts depend only on their arguments and on source text
    context: tuple[Location, ...] = ()  # where a manuscript says what the step may draw on
    latex: str = ""  # a link as its author wrote it, with the macros written out
    outdated_by: str = ""  # what it has a copy of, and a notebook has since changed
    as_written: ClassVar[bool] = False  # its formulas are unevaluated trees, as a text has them

    @cached_property
    def figures(self) -> list[Figure]:
        """Not a field: figures are declared later, and bear on no verdict."""
        return []

    @cached_property
    def main_lines(self) -> list[MainLine]:
        """Those that end at this step. Like its figures, they are no field."""
        return []

    def shown(self) -> list[Statement]:
        """The relations that stand for it: its definition, or else its claims."""
        definition = self.definition
        if definition is not None and definition.body is not None:
            return [Statement(definition.head, Relation.EQUAL, definition.body, definition.given)]
        if self.code is not None:
            return [self.code.statement]
        if not self.claims:
            raise AttributeError(f"{self.id} is stated in words, and has no formula.")
        claims = self.stated_claims or self.claims
        return [claim.statement for claim in claims if not claim.attains]

    @property
    def stated_claims(self) -> tuple[Claim, ...]:
        """Without the supporting checks, which come last."""
        return tuple(claim for claim in self.claims if not claim.supporting)


def as_premise(step: StepRecord) -> Premise:
    """What a claim that follows from `step` may take for granted."""
    claims = [claim for claim in step.stated_claims if not claim.attains]
    if not claims or any(claim.statement.relation is Relation.ASYMPTOTIC for claim in claims):
        raise malformed(
            f"{step.id} states no equation or inequality that another could follow from.",
            "Name it in by= or rests_on= instead.",
        )
    taken = {relation for c in claims for premise in c.premises for relation in premise.relations}
    conditions = (
        h for c in claims for h in c.statement.given if terms.unwrapped(h)[1] not in taken
    )
    relations = tuple(claim.statement.condition for claim in claims)
    return Premise(step.id, relations, tuple(dict.fromkeys(conditions)))


def qualified(step: StepRecord, reference: str) -> str:
    """The full id of a step that `step` names."""
    return reference if "." in reference else f"{step.section.derivation}.{reference}"


def printed_statement(step: StepRecord) -> Statement | None:
    """The false statement that the source prints for `step`."""
    if step.erratum is None:
        return None
    printed = step.erratum.printed
    if isinstance(printed, Statement):
        return printed
    return replace(step.shown()[-1], rhs=printed, decimal="")


def corrected_statement(step: StepRecord) -> Statement:
    """The part of `step` that its misprint is a variant of: one with a side in common."""
    printed, shown = printed_statement(step), step.shown()
    assert printed is not None
    parts = [*shown[::-1], *(claim.statement for claim in step.claims if not claim.attains)]
    return max(parts, key=lambda part: (part.lhs == printed.lhs, part.rhs == printed.rhs))


def formulas(step: StepRecord) -> list[Basic]:
    """Every formula in `step`, the hints and the misprint included."""
    printed = printed_statement(step)
    return [
        *((step.definition.head, *step.definition.parts) if step.definition else ()),
        *(part for claim in step.claims for part in claim.parts),
        *(step.code.parts if step.code else ()),
        *(printed.parts if printed else ()),
    ]


def outline(step: StepRecord) -> Outline:
    """Call this once all files are loaded: a quantity may be defined after its first use."""
    moves = [move for claim in step.claims for move in claim.by]
    lemmas = [qualified(step, move.step_id) for move in moves if isinstance(move, Use)]
    lemmas = [lemma for lemma in lemmas if lemma != step.id]  # its own earlier links
    premises = [premise.step_id for claim in step.claims for premise in claim.premises]
    lemmas += premises
    exchanges = [move.step_id for move in moves if isinstance(move, Exchange)]
    defining = [kind.defined_in for kind in quantities(formulas(step))]
    depends = [
        *(identifier for identifier in defining if identifier not in ("", step.id)),
        *lemmas,
        *(qualified(step, reference) for reference in (*exchanges, *step.rests_on)),
    ]
    reaching = sorted(kind.defined_in for kind in reached(formulas(step)))
    uses = [identifier for identifier in (*defining, *lemmas, *reaching) if identifier]
    name = step.id.partition(".")[2]
    numbered = re.fullmatch(r"eq([A-Z]?\d+[a-z]?)", name)
    return Outline(
        id=step.id,
        label=step.label or (f"({numbered[1]})" if numbered else name),
        section=step.section,
        location=step.location,
        why=step.why,
        notes=step.notes,
        depends=tuple(dict.fromkeys(depends)),
        lemmas=tuple(dict.fromkeys(lemmas)),
        uses=tuple(identifier for identifier in dict.fromkeys(uses) if identifier != step.id),
        covers=step.covers,
        is_premise=step.is_premise,
        is_formal=is_formal(formulas(step)),
        follows_from=tuple(dict.fromkeys(premises)),
        is_link=step.as_written,
        context=step.context,
    )
