"""The changes that might mend a false claim, likeliest first. None of them has been checked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Basic, Expr, Integral, S, Tuple, preorder_traversal
from sympy.logic.boolalg import Boolean

from stepcheck._judge.change import describe, phrase
from stepcheck._results import Formula
from stepcheck._state.binding import free_variables
from stepcheck._state.chain import Claim
from stepcheck._state.problem import Problem
from stepcheck._state.quantity import Definition, Definitions, quantities
from stepcheck._state.statement import Relation, Statement
from stepcheck._typeset import formula
from stepcheck._typos import Edit, Rarity, Slip, edits, vocabulary_of
from stepcheck._typos.trees import at, size

# How unlikely each kind of typo is.
_SLIP_COSTS = {
    Slip.SIGN: 0,
    Slip.DIGIT: 0,
    Slip.BOUND: 0,
    Slip.SYMBOL: 0.5,
    Slip.OFF_BY_ONE: 1,
    Slip.FACTOR: 1,
    Slip.EXPONENT: 1,
    Slip.TERM: 3,
    Slip.BRACKETS: 2,
}
RARITY_COST = 1.5
# For each sign by which the formula grows: what was meant is mostly the simpler.
SIGN_COST = 0.3
VARIABLE_COST = 1.2  # for each variable that is lost: f(x, x) says less than f(x, y)
OCTAVE_COST = 0.7  # the same for each doubling of a number in it
# The left side is mostly the thing to be found, and the right side what was worked out by hand.
LEFT_COST = 0.75
RELATION_COST = 2
DEPTH_GAIN = 0.01  # breaks ties: a factor goes inside a limit or a derivative
CROWD_COST = 0.75
INTEGRAL_COST = 2  # a quadrature takes as long as many other candidates together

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
    cost: float = 0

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
            return self._with(None)
        manuscript = self.claim.statement.wherever_defined
        result = self.edit.result(manuscript)
        if result is None or _trivialises(self.edit, result, self.definition is None):
            return None
        mended = self._with(result)
        return replace(mended, cost=mended.cost + _intricacy(result) - _intricacy(self.edit.whole))

    @property
    def urgency(self) -> float:
        """The order of trial. A place has one sign, but any number of other symbols."""
        if self.edit is None:
            return self.cost
        integrated = any(isinstance(node, Integral) for node in _above(self.edit))
        crowded = self.edit.rarity > Rarity.PLANTED
        return self.cost + CROWD_COST * crowded + INTEGRAL_COST * integrated

    @property
    def needs_measuring(self) -> bool:
        """Whether it changes the arguments of a quantity that only a counterpart knows."""
        if self.edit is None:
            return False
        measured = [kind for kind, d in self.definitions.items() if d.body is None]
        brought = [new for _, new in self.edit.changes if self.edit.slip is Slip.SYMBOL]
        return any(type(node) in measured for node in (*_above(self.edit), *brought))

    def change(self) -> Formula:
        if self.edit is None:
            assert self.words is not None
            return self.words
        manuscript = self.claim.statement.wherever_defined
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


def of_edit(claim: Claim, definitions: Definitions, edit: Edit) -> Candidate:
    left = all(path[0] == 0 for path, _ in edit.changes)
    return Candidate(claim, definitions, edit, cost=_cost(edit) + LEFT_COST * left)


def of_sides(claim: Claim, definitions: Definitions, rarity: Rarity) -> list[Candidate]:
    statement = claim.statement
    vocabulary = vocabulary_of(statement.parts)
    known = vocabulary_of(definition.head for definition in definitions.values()).functions
    symbols = tuple(symbol for symbol in vocabulary.symbols if _is_free(symbol, statement))
    functions = tuple(dict.fromkeys(vocabulary.functions + known))
    found = edits(
        sides(statement), replace(vocabulary, symbols=symbols, functions=functions), rarity
    )
    if statement.decimal:
        found = [edit for edit in found if all(path[0] == 0 for path, _ in edit.changes)]
    return [of_edit(claim, definitions, edit) for edit in found]


def of_relation(claim: Claim, definitions: Definitions) -> Iterator[Candidate]:
    statement = claim.statement
    for relation in _OTHER_RELATIONS.get(statement.relation, ()):
        signs = [Formula(_sign(r), r.value) for r in (relation, statement.relation)]
        yield Candidate(
            claim,
            definitions,
            restated=replace(statement, relation=relation),
            words=phrase("with ", signs[0], " in place of ", signs[1]),
            cost=RELATION_COST * (relation.value[0] != statement.relation.value[0]) - 1,
        )


def of_hypotheses(
    claim: Claim, definitions: Definitions, conditions: tuple[Boolean, ...], words: Formula
) -> Candidate:
    restated = replace(claim.statement, given=claim.statement.given + conditions)
    return Candidate(claim, definitions, restated=restated, words=words)


def of_definition(
    claim: Claim, definitions: Definitions, suspect: Definition, rarity: Rarity
) -> list[Candidate]:
    """A definition may name only those that it reaches already, so that no cycle can arise."""
    vocabulary = vocabulary_of([suspect.body])
    inner = (definitions[kind] for kind in quantities([suspect.body]) if kind in definitions)
    known = vocabulary_of(part for definition in inner for part in definition.parts).functions
    functions = tuple(dict.fromkeys(vocabulary.functions + known))
    found = edits(
        suspect.body, replace(vocabulary, symbols=suspect.parameters, functions=functions), rarity
    )
    return [Candidate(claim, definitions, edit, suspect, cost=_cost(edit)) for edit in found]


def unconfirmed(statement: Statement, definitions: Definitions) -> list[Definition]:
    """The definitions that `statement` reaches and no counterpart vouches for, nearest first."""
    kinds = quantities(statement.parts)
    for kind in kinds:
        kinds += [inner for inner in quantities(definitions[kind].parts) if inner not in kinds]
    reached = (definitions[kind] for kind in kinds)
    return [d for d in reached if d.body is not None and d.counterpart is None]


def sides(statement: Statement) -> Tuple:
    return Tuple(statement.lhs, statement.rhs)


def _is_free(symbol: Expr, statement: Statement) -> bool:
    return symbol in statement.variables or (
        statement.tending is not None and symbol == statement.tending[0]
    )


def _sign(relation: Relation) -> str:
    return {Relation.AT_MOST: "≤", Relation.AT_LEAST: "≥"}.get(relation, relation.value)


def _cost(edit: Edit) -> float:
    depth = len(edit.changes[0][0])
    return _SLIP_COSTS[edit.slip] + RARITY_COST * max(edit.rarity - 1, 0) - DEPTH_GAIN * depth


def _above(edit: Edit) -> Iterator[Basic]:
    return (at(edit.whole, path[:i]) for path, _ in edit.changes for i in range(len(path)))


def _intricacy(term: Expr) -> float:
    numbers = (node for node in preorder_traversal(term) if node.is_Rational and node != 0)
    octaves = sum(math.log2(abs(number.p) * number.q) for number in numbers)
    variables = len(free_variables(term))
    return SIGN_COST * size(term) + OCTAVE_COST * octaves - VARIABLE_COST * variables


def _trivialises(edit: Edit, result: Expr, is_pair: bool) -> bool:
    """Whether it holds because what was claimed is gone: x = x, 0 = 0, or a term that cancels."""
    before, after = (edit.whole, result) if is_pair else ([edit.whole], [result])
    if is_pair and after[0] == after[1]:
        # SymPy multiplies 2*(x + 1) out, so a true claim can have the same text on both sides.
        above = (at(edit.whole, path[:i]) for path, _ in edit.changes for i in range(1, len(path)))
        arithmetic = all(node.is_Add or node.is_Mul for node in above)
        numerical = arithmetic and edit.slip in (Slip.SIGN, Slip.FACTOR)
        return not numerical or _content(result) < _content(edit.whole)
    removed = sum(_content(at(edit.whole, path)) - _content(new) for path, new in edit.changes)
    # Like terms may merge, but nothing beyond the edit may vanish.
    merged = len(edit.changes)
    vanished = any(
        new is S.Zero and free_variables(old) for old, new in zip(before, after, strict=True)
    )
    return vanished or _content(result) < _content(edit.whole) - max(removed, 0) - 2 * merged


def _content(term: Expr) -> int:
    """How many names stand in `term`, of variables and of functions. Numbers do not count."""
    if not term.args:
        return int(not term.is_Number)
    plain = term.is_Add or term.is_Mul or term.is_Pow or isinstance(term, Tuple)
    return sum(map(_content, term.args)) + (not plain)
