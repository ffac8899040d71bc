"""The readings of a link: as it stands, and with some of what the text has said put in."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import sympy
from sympy import Basic, S, Tuple

from stepcheck._diagnose.typos.trees import size
from stepcheck._judge.context import Context
from stepcheck._manuscript.judge.screen import Screen, lone_names
from stepcheck._manuscript.meaning import components, kinds, senses
from stepcheck._manuscript.meaning.moves import (
    Entries,
    confirmed_by_custom,
    definitions_in_order,
    moves_for,
)
from stepcheck._manuscript.meaning.rules import Move, Rule
from stepcheck._manuscript.meaning.solutions import as_function, put_into, starting_values
from stepcheck._manuscript.meaning.unknowns import FLIPS, Unknowns
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.step import Fact, ManuscriptStep, Nature, Standing, Trait
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.statement import Relation, Statement

_MOST_READINGS, _MOST_MOVES = 30, 7
_COST_OF_A_NEW_NAME = 0.3  # beside 1 for a name that stands on one side only
_LARGEST = 800  # nodes in a link once definitions are put in
_COUNTS = v.INDEX_LETTERS - {"r"} | {"N", "M"}
_MARKS = {notation.CONSTANT.name, notation.REST.name}


class Case:
    """One link, and all that may be done with it."""

    def __init__(self, step: ManuscriptStep, context: Context) -> None:
        self.step, self.context = step, context
        self.entries = Entries(step)
        self.link = step.statement.mapped(self.entries)
        self.facts = [confirmed_by_custom(self.entries.of_fact(fact)) for fact in step.facts]
        self.moves = moves_for(step, self.facts, sides(self.link))
        self.plain = Reading(self, self.link)
        self._screens: dict[frozenset[str], Screen] = {}

    def screen(self, integers: frozenset[str]) -> Screen:
        if integers not in self._screens:
            self._screens[integers] = Screen(integers)
        return self._screens[integers]

    @cached_property
    def written_out(self) -> "Reading":
        """With every firm definition put in, also those that only a repair would bring in."""
        return Reading(self, self.link, tuple(definitions_in_order(self.moves)))

    @cached_property
    def in_full(self) -> "Reading":
        """With the named distributions put in as well."""
        laws = (move for move in self.moves if _is_a_law(move))
        return replace(self.written_out, moves=(*self.written_out.moves, *laws))

    def readings(self, link: Statement, weakest: Standing) -> Iterator["Reading"]:
        """Likeliest first: those that leave the same names on both sides, by few and near facts."""
        moves = [move for move in self.moves if move.standing <= weakest]
        order, seen = count(), set[Tuple]()
        waiting: list[tuple[float, int, tuple[Move, ...]]] = [(0, next(order), ())]
        most = self._worth_trying(Reading(self, link), moves)
        while waiting and len(seen) < most:
            reading = Reading(self, link, heapq.heappop(waiting)[2])
            key = sides(reading.rewritten)
            if key in seen or size(key) > _LARGEST:
                continue
            seen.add(key)
            yield reading
            if len(seen) == 1 < most:
                yield from [replace(self.written_out, link=link)][: len(self.written_out.moves) > 1]
            for move in moves if len(reading.moves) < _MOST_MOVES else ():
                if (cost := reading.cost_after(move)) is not None:
                    heapq.heappush(waiting, (cost, next(order), (*reading.moves, move)))

    def _worth_trying(self, plain: "Reading", moves: list[Move]) -> int:
        """A name that nothing is known of will not go away, and one typo explains only one."""
        rules = [move for move in moves if isinstance(move, Rule)]
        spoken_of = frozenset().union(*(rule.removes | rule.brings for rule in rules))
        spoken_of = spoken_of.union(*(notation.names(Tuple(*t.details)) for t in self.step.traits))
        unknown = lone_names(sides(plain.link)) - spoken_of
        if len(unknown) > 1 or (self.step.defines and unknown & plain.names[0]):
            return 1
        return _MOST_READINGS // (3 if plain.unshared - spoken_of else 1)


@dataclass(frozen=True, eq=False)
class Reading:
    case: Case
    link: Statement
    moves: tuple[Move, ...] = ()
    conditions: tuple[Basic, ...] = ()  # beyond those of the link
    approach: senses.Approach | None = None
    solves: Fact | None = None  # it says that the link is a solution of this equation
    demand: Fact | None = None  # it speaks only of this part of that problem
    by_entries: bool = False  # its vectors and matrices are written out, and not tried as numbers
    entry: components.Entry | None = None  # the only one of them that it speaks of
    like: "Reading | None" = field(default=None, repr=False)  # whose unknowns it shares

    @cached_property
    def _rewriting(self) -> tuple[Statement, tuple[Move, ...]]:
        link, used = self.link, []
        lhs, rhs = sides(link)
        if self.solves:
            lhs, rhs = put_into(self._problem, as_function(self.solves, link, self.case.step))
        for move in self.moves:
            if (new := (move(lhs), move(rhs))) != (lhs, rhs):
                lhs, rhs = new
                used.append(move)
        return replace(link, lhs=lhs, rhs=rhs), tuple(used)

    @cached_property
    def _problem(self) -> list[Fact]:
        if self.solves is None or self.demand is not None:
            return [self.demand] if self.demand else []
        solution = as_function(self.solves, self.case.link, self.case.step)
        return [self.solves, *starting_values(self.solves, solution, self.case.facts)]

    @property
    def rewritten(self) -> Statement:
        return self._rewriting[0]

    @property
    def used(self) -> tuple[Move, ...]:
        return self._rewriting[1]

    @property
    def facts(self) -> list[Fact]:
        found = [move.basis for move in self.used if isinstance(move.basis, Fact)]
        return list(dict.fromkeys([*self._problem, *found]))

    @property
    def laws(self) -> list[Trait]:
        """The named distributions that it uses."""
        return [m.basis for m in self.used if isinstance(m.basis, Trait) and _is_a_law(m)]

    @property
    def needs(self) -> list[Basic]:
        return [need for move in self.used for need in move.needs]

    @property
    def standing(self) -> Standing:
        return max((move.standing for move in self.used), default=Standing.FIRM)

    @property
    def is_solved(self) -> bool:
        """Whether an equation of the text had to be solved for something."""
        return any(isinstance(move, Rule) and move.solved for move in self.used)

    @cached_property
    def names(self) -> tuple[frozenset[str], frozenset[str]]:
        return names_of(self.rewritten)

    @property
    def unshared(self) -> frozenset[str]:
        return self.names[0] ^ self.names[1]

    @cached_property
    def _all_names(self) -> frozenset[str]:
        both = sides(self.rewritten)
        return written.mentioned(both).union(written.operated_on(both), *self.names)

    def cost_after(self, move: Move) -> float | None:
        """None if the move has nothing to act on, or would undo an earlier one."""
        cost = sum(map(_cost, (*self.moves, move)))
        if not isinstance(move, Rule):
            return cost + len(self.unshared)
        new = move.brings - self._all_names
        undoes = (
            earlier.removes <= new
            or (earlier.basis is move.basis and (earlier.solved or move.solved))
            for earlier in self.moves
            if isinstance(earlier, Rule)
        )
        if not move.removes <= self._all_names or any(undoes):
            return None
        left, right = (
            s - move.removes | move.brings if move.removes <= s else s for s in self.names
        )
        return cost + len(left ^ right) + _COST_OF_A_NEW_NAME * len(new)

    @cached_property
    def unknowns(self) -> Unknowns:
        if self.like is not None:
            return self.like.unknowns
        link, step = self._scalar
        return Unknowns(step, self.case.facts, sides(link))

    @property
    def has_entries(self) -> bool:
        return self.by_entries or components.are_needed(sides(self.rewritten))

    @cached_property
    def _scalar(self) -> tuple[Statement, ManuscriptStep]:
        """The link, and what the text says of the letters that it then has."""
        given = [*map(self.rewrite, self.link.given), *self.needs, *self.conditions]
        link = replace(self.rewritten, given=tuple(dict.fromkeys(given)))
        return (
            components.written_out(link, self.case.step, self.entry)
            if self.has_entries
            else (link, self.case.step)
        )

    @cached_property
    def statement(self) -> Statement:
        """In terms that the engine has, but with every symbol real. Raises Unreadable."""
        link, step = self._scalar
        known = link.mapped(self.unknowns)
        if size(sides(known)) > _LARGEST * (components.SIZE if self.has_entries else 1):
            raise Unreadable("written out, it is too large")
        if self.like is None:
            ranges = kinds.ranges_in(sides(known), self.case.step.declared)
            known = replace(known, given=(*known.given, *ranges))
        return senses.exact(known, step, self.approach)

    def rewrite(self, condition: Basic) -> Basic:
        for move in self.used:
            condition = move(condition)
        return condition

    @cached_property
    def integers(self) -> frozenset[str]:
        """The names that must be integers, or are said to be."""
        both = sides(self.statement)
        said = self.case.step.having(Nature.INTEGER).keys()
        return kinds.counts_in(both).union(said, [FLIPS]) - kinds.continuous_in(both)

    @cached_property
    def counts(self) -> frozenset[str]:
        """The other names that look as if they were."""
        both = sides(self.statement)
        counted = written.free_names(Tuple(*both.atoms(sympy.factorial, sympy.binomial)))
        free = written.free_names(both) - set(self.case.step.declared) - written.operated_on(both)
        looks = {n for n in free if n in counted or (n.partition("_")[0] in _COUNTS and n != "k_B")}
        return frozenset(looks) - self.integers

    @property
    def screen(self) -> Screen:
        model = self.like or self
        return self.case.screen(model.integers | model.counts)

    @cached_property
    def seems_true(self) -> bool | None:
        if self.link.relation is Relation.EQUAL and lone_names(sides(self.rewritten)):
            return False
        try:
            return self.screen.holds(self.statement)
        except Unreadable:
            return None

    @property
    def vanishes(self) -> bool:
        """Whether what was put in leaves no more than 0 = 0."""
        is_emptied = S.Zero in sides(self.rewritten) and S.Zero not in sides(self.link)
        is_emptied &= not self.solves and any(fact.right == 0 for fact in self.facts)
        # So does an old y = x, in a side that has both.
        old = (f for f in self.facts if f.left.is_Symbol and f.right.is_Symbol and f.distance > 1)
        is_emptied |= any(s.has(f.left) and s.has(f.right) for f in old for s in sides(self.link))
        return is_emptied or self.screen.vanishes(self.statement) or self._is_degenerate

    @property
    def _is_degenerate(self) -> bool:
        """As after v = v₀e⁻ᵗ and v = v₀, which are for different times and agree at t = 0."""
        solved = (move.head for move in self.used if isinstance(move, Rule) and move.solved)
        values = (self.rewrite(head) for head in solved if head not in sides(self.link))
        nothing = replace(self.statement, relation=Relation.EQUAL, rhs=S.Zero)
        return any(self.screen.holds(replace(nothing, lhs=self.unknowns(x))) for x in values)

    def typed(self, integers: Iterable[str] = ()) -> Statement:
        """The statement to hand to the engine."""
        both = sides(self.statement)
        defined = (
            f.head for f in self.case.facts if f.distance < 3 and f.right.has(S.ImaginaryUnit)
        )
        said = self.case.step.having(Nature.COMPLEX).keys()
        complexes = kinds.complex_functions(both).union(said, defined)
        whole = self.integers.union(integers)
        return kinds.typed(kinds.for_every_index(self.statement), whole, complexes)

    def with_fewest_moves(self) -> "Reading":
        """It seems true. This drops each move that it does not need."""
        fewest = replace(self, moves=self.used)
        for dropped in reversed(self.used):
            kept = tuple(move for move in fewest.moves if move is not dropped)
            if (fewer := replace(fewest, moves=kept, like=None)).seems_true:
                fewest = fewer
        return fewest

    def false_part(self) -> "Reading":
        """So that a counterexample has the values of one entry, or of one starting condition."""
        entries = components.entries_in(self.rewritten, self.case.step) if self.has_entries else []
        parts = [replace(self, entry=entry, like=None) for entry in entries]
        parts += [replace(self, demand=fact, like=None) for fact in self._problem]
        return next((part for part in parts if part.seems_true is False), self)

    def within(self, *conditions: Basic) -> "Reading":
        return replace(self, conditions=(*self.conditions, *conditions), like=None)

    def senses(self) -> Iterator["Reading"]:
        """Itself, and for an approximation each limit in which it may be meant."""
        yield self
        left, right = self.names
        for approach in (
            senses.approaches(self.rewritten, self.case.step)
            if (right <= left or left <= right) and not self.is_solved
            else ()
        ):
            yield replace(self, approach=approach, like=self if self.is_readable else None)

    @property
    def is_readable(self) -> bool:
        try:
            return self.statement is not None
        except Unreadable:
            return False


def sides(statement: Statement) -> Tuple:
    return Tuple(statement.lhs, statement.rhs)


def names_of(statement: Statement) -> tuple[frozenset[str], frozenset[str]]:
    return notation.names(statement.lhs) - _MARKS, notation.names(statement.rhs) - _MARKS


def _is_a_law(move: Move) -> bool:
    return isinstance(move.basis, Trait) and move.basis.nature is Nature.DISTRIBUTED


def _cost(move: Move) -> float:
    distance = move.basis.distance if isinstance(move.basis, Fact) else 1
    # What is solved for a part such as cos ωt leaves its letters in the link.
    solving = isinstance(move, Rule) and move.solved and (1 if written.key_of(move.head) else 3)
    return 0.5 + 0.25 * (distance + move.standing + solving)
