"""The changes that might mend a false claim. None of them has been checked."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from sympy import Basic, Derivative, Expr, Tuple

from stepcheck._diagnose.repairs.likelihood import Habits, likely_growth
from stepcheck._diagnose.repairs.trivial import removes_content, says_nothing
from stepcheck._diagnose.typos import Edit, Rarity, Slip, edits, vocabulary_of
from stepcheck._diagnose.typos.change import describe, phrase
from stepcheck._diagnose.typos.mutants import vocabulary_in
from stepcheck._diagnose.typos.trees import along
from stepcheck._model.chain import Claim
from stepcheck._model.constructs import LOOPS
from stepcheck._model.nodes import Binder
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definition, Definitions, Quantity, quantities, reached_under
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Formula
from stepcheck._typeset import formula

RELATION_COST = 2
# Delays a candidate that calls a counterpart, which may take as long as all the others together.
MEASUREMENT_COST = 4

_PROCESSES = (*LOOPS, Binder, Derivative, Quantity)

_OTHER_RELATIONS = {
    Relation.LESS: (Relation.AT_MOST, Relation.GREATER),
    Relation.GREATER: (Relation.AT_LEAST, Relation.LESS),
    Relation.AT_MOST: (Relation.AT_LEAST,),
    Relation.AT_LEAST: (Relation.AT_MOST,),
}


@dataclass(frozen=True, eq=False)
class Mended:
    """A candidate, worked out."""

    claim: Claim
    definitions: Definitions
    cost: float
    definition: Definition | None = None  # the one that was changed

    @property
    def problem(self) -> Problem:
        claim = self.claim
        return Problem(claim.statement.plain(), self.definitions, claim.counterpart, claim.at)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One change: an edit of the sides or of a definition, a relation, a decimal, a hypothesis."""

    claim: Claim
    definitions: Definitions
    edit: Edit | None = None  # of the pair of sides, or else of the body of `definition`
    definition: Definition | None = None
    restated: Statement | None = None
    words: Formula | None = None
    slip_cost: float = 0  # all of its cost but for what an edit adds to the formula
    habits: Habits = field(default=Habits(()))

    @cached_property
    def cost(self) -> float:
        return self.slip_cost + (likely_growth(self.edit) if self.edit else 0)

    @property
    def place(self) -> object:
        """The side or the definition that it changes."""
        return self.definition or (self.edit and self.edit.changes[0][0][0])

    @property
    def restricts(self) -> bool:
        return self.restated is not None and self.restated.given != self.claim.statement.given

    @property
    def draft(self) -> Problem | None:
        """Cheap to build, and good enough for a first number."""
        if self.edit is None:
            return self._with(None).problem
        return None if self.edit.draft is None else self._with(self.edit.draft).problem

    @cached_property
    def mended(self) -> Mended | None:
        """None if the change makes no formula, or one that is true only for saying less."""
        if self.edit is None:
            mended = self._with(None)
            return None if says_nothing(mended.claim.statement) else mended
        manuscript = self.claim.statement.as_written
        result = self.edit.result(manuscript)
        if result is None or removes_content(self.edit, result):
            return None
        mended = self._with(result)
        if self.definition is None and says_nothing(mended.claim.statement):
            return None
        return replace(mended, cost=self.slip_cost + self.habits.growth(self.edit, result))

    @property
    def priority(self) -> float:
        """Candidates with a lower number are tried first."""
        edit = self.edit
        if edit is None:
            return self.cost
        brought = [new for _, new in edit.changes if edit.slip is Slip.SYMBOL]
        definitions = (self.definitions.get(type(node)) for node in (*_above(edit), *brought))
        measures = any(found is not None and found.body is None for found in definitions)
        return self.cost + MEASUREMENT_COST * measures

    @cached_property
    def region(self) -> object:
        """What has to be computed afresh. Candidates that share it take about the same work."""
        above = _above(self.edit) if self.edit and self.definition is None else ()
        return self.definition or next((n for n in above if isinstance(n, _PROCESSES)), None)

    def change(self) -> Formula:
        if self.edit is None:
            assert self.words is not None
            return self.words
        manuscript = self.claim.statement.as_written
        if self.definition is None:
            left = all(path[0] == 0 for path, _ in self.edit.changes)
            return describe(self.edit, "on the left" if left else "", manuscript)
        words = describe(self.edit, "", manuscript)
        if self.claim.statement.lhs == self.claim.statement.rhs == self.definition.head:
            return words
        return phrase(words, " in the definition of ", formula(self.definition.head))

    def _with(self, result: Expr | None) -> Mended:
        claim, definitions = self.claim, self.definitions
        if self.definition is not None:
            changed = replace(self.definition, body=result)
            return Mended(claim, {**definitions, type(changed.head): changed}, self.cost, changed)
        statement = self.restated or claim.statement
        if result is not None:
            statement = replace(statement, lhs=result[0], rhs=result[1])
        return Mended(replace(claim, statement=statement), definitions, self.cost)


def edits_of_sides(statement: Statement, definitions: Definitions, rarity: Rarity) -> list[Edit]:
    vocabulary = vocabulary_of(statement.parts)
    known = vocabulary_of(definition.head for definition in definitions.values()).functions
    symbols = tuple(symbol for symbol in vocabulary.symbols if _is_free(symbol, statement))
    functions = tuple(dict.fromkeys(vocabulary.functions + known))
    found = edits(
        sides(statement), replace(vocabulary, symbols=symbols, functions=functions), rarity
    )
    if statement.decimal:
        return [edit for edit in found if all(path[0] == 0 for path, _ in edit.changes)]
    return found


def of_relation(claim: Claim, definitions: Definitions) -> Iterator[Candidate]:
    statement = claim.statement
    for relation in _OTHER_RELATIONS.get(statement.relation, ()):
        signs = [Formula(_sign(r), r.value) for r in (relation, statement.relation)]
        yield Candidate(
            claim,
            definitions,
            restated=replace(statement, relation=relation),
            words=phrase("with ", signs[0], " in place of ", signs[1]),
            slip_cost=RELATION_COST * (relation.value[0] != statement.relation.value[0]) - 1,
        )


def edits_of_body(suspect: Definition, definitions: Definitions, rarity: Rarity) -> list[Edit]:
    """A definition may name only those that it reaches already, so that no cycle can arise."""
    vocabulary = vocabulary_in(suspect)
    inner = (definitions[kind] for kind in quantities([suspect.body]) if kind in definitions)
    known = vocabulary_of(part for definition in inner for part in definition.parts).functions
    functions = tuple(dict.fromkeys(vocabulary.functions + known))
    return edits(suspect.body, replace(vocabulary, functions=functions), rarity)


def unconfirmed(statement: Statement, definitions: Definitions) -> list[Definition]:
    """The definitions that `statement` reaches and no counterpart confirms, nearest first."""
    reached = reached_under(statement.parts, definitions)
    return [d for d in reached if d.body is not None and d.counterpart is None]


def sides(statement: Statement) -> Tuple:
    return Tuple(statement.lhs, statement.rhs)


def _is_free(symbol: Expr, statement: Statement) -> bool:
    return symbol in statement.variables or (
        statement.tending is not None and symbol == statement.tending[0]
    )


def _sign(relation: Relation) -> str:
    return {Relation.AT_MOST: "≤", Relation.AT_LEAST: "≥"}.get(relation, relation.value)


def _above(edit: Edit) -> Iterator[Basic]:
    for path, _ in edit.changes:
        yield from along(edit.whole, path)[:-1]
