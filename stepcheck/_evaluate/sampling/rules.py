"""The `every` hypotheses, arranged for drawing the entries of sequences one at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sympy
from flint import fmpq
from sympy import Basic
from sympy.core.function import AppliedUndef

from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, weight
from stepcheck._evaluate.numbers.assumptions import allows
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.sampling.styles import value_of
from stepcheck._model.binding import free_variables
from stepcheck._model.terms import Every, unwrapped

Shifts = dict[tuple[Basic, int], int]  # of an entry's index at a position, from the condition's


class Index(NamedTuple):
    """A variable of a condition, seen from one entry in it."""

    slot: int
    applies: Callable[[Value], bool]  # at this value
    position: int  # which of the entry's indices is that variable ...
    shift: int  # ... plus this


@dataclass(frozen=True)
class Rule:
    """One condition, seen from one entry in it."""

    indices: tuple[Index, ...]
    condition: Code
    marks: list[Code]  # what the entry is compared with
    gap: Code | None  # of an equation, which is solved for the last of its entries to be drawn
    owns: bool  # the entry is chosen to meet the condition
    reads_others: bool  # of the same sequence
    cost: float

    def indices_at(self, at: tuple[int, ...]) -> Frame | None:
        """The values of its variables, if it speaks of the entry at this place."""
        if any(index.position >= len(at) for index in self.indices):
            return None
        values = {index: fmpq(at[index.position] - index.shift) for index in self.indices}
        applies = all(index.applies(value) for index, value in values.items())
        return {index.slot: value for index, value in values.items()} if applies else None


@dataclass(eq=False)
class System:
    """Sequences that conditions tie together."""

    owners: list[Any] = field(default_factory=list)
    conditions: list[tuple[sympy.Symbol, Basic, Shifts]] = field(default_factory=list)

    @property
    def reach(self) -> int:
        """How far apart the entries of one condition lie, at most."""
        return max(max(s.values()) - min(s.values()) for _, _, s in self.conditions)

    @property
    def is_chain(self) -> bool:
        """Whether its entries are coupled along a line, and so must be drawn in order."""
        entries = (entry for _, _, shifts in self.conditions for entry, _ in shifts)
        return self.reach > 0 and all(len(indices_of(entry)) == 1 for entry in entries)

    @property
    def start(self) -> int | None:
        """The first entry of which a condition speaks, if there is a first."""
        if not all(index.is_nonnegative for index, _, _ in self.conditions):
            return None
        return min(bool(index.is_positive) + min(s.values()) for index, _, s in self.conditions)

    @property
    def always_continues(self) -> bool:
        """Whether it is a single relation that can be solved for the next entry, either way."""
        (_, condition, shifts), *others = self.conditions
        facts = [value_of(owner) for owner in self.owners]
        free = all(allows(each)(fmpq(sign, 3)) for each in facts for sign in (1, -1))
        if others or not (condition.is_Relational and free):
            return False
        gap = condition.lhs - condition.rhs
        ends = [max(shifts.values()), *[min(shifts.values())] * (self.start is None)]
        return all(
            any(_is_linear(gap, entry) for (entry, _), shift in shifts.items() if shift == end)
            for end in ends
        )


def _is_linear(gap: Basic, entry: Basic) -> bool:
    rest, term = gap.as_independent(entry, as_Add=True)
    factor, bare = term.as_independent(entry, as_Add=False)
    return bool(bare == entry and factor.is_zero is False and not rest.has(entry))


def owner_of(entry: Basic) -> Any:
    return entry.base if isinstance(entry, sympy.Indexed) else entry.func


def indices_of(entry: Basic) -> tuple[Basic, ...]:
    return tuple(entry.indices if isinstance(entry, sympy.Indexed) else entry.args)


class Rules:
    def __init__(self, compiler: Compiler, given: Sequence[Basic], smooth: set[Any]) -> None:
        self._compiler = compiler
        self._smooth = smooth
        self.of: dict[Any, list[Rule]] = {}
        self.systems: dict[Any, System] = {}
        self.unchecked: list[Basic] = []  # conditions that drawing entries cannot honour
        for hypothesis in given:
            variables, conditions = unwrapped(hypothesis)
            for condition in sympy.And.make_args(conditions) if variables else ():
                self._learn(condition, *variables)
        self.chains = {owner: each for owner, each in self.systems.items() if each.is_chain}

    def _learn(self, condition: Basic, index: sympy.Symbol, *others: sympy.Symbol) -> None:
        read = sorted(condition.atoms(sympy.Indexed, AppliedUndef), key=str)
        entries = [entry for entry in read if entry.has(index, *others)]
        shifts = {
            (entry, position): int(shift)
            for entry in entries
            for position, at in enumerate(indices_of(entry))
            if (shift := at - index).is_Integer and owner_of(entry) not in self._smooth
        }
        # With several variables, each entry must have just those, once each.
        in_step = not others or all(
            Counter(indices_of(e)) == Counter([index, *others]) for e in entries
        )
        if (
            not (entries and in_step)
            or condition.has(Every)
            or {e for e, _ in shifts} != set(entries)
        ):
            self.unchecked.append(condition)
            return
        relations = sorted(condition.atoms(sympy.Rel), key=str)
        bare = [side for relation in relations for side in relation.args if side in entries]
        chosen = owner_of((bare or entries)[0])
        reads_others = len({*map(owner_of, read)}) < len(read) or any(
            not free_variables(entry) <= free_variables(condition) for entry in entries
        )
        is_implicit = isinstance(condition, sympy.Eq) and not bare
        for (entry, position), shift in shifts.items():
            marks = [r.rhs if r.lhs == entry else r.lhs for r in relations if entry in r.args]
            places = [
                (index, position, shift),
                *((v, indices_of(entry).index(v), 0) for v in others),
            ]
            rule = Rule(
                tuple(Index(self._compiler.slot(v), allows(v), *place) for v, *place in places),
                self._compiler.code(condition),
                self._compiler.codes(marks),
                self._compiler.code(condition.lhs - condition.rhs) if is_implicit else None,
                owns=owner_of(entry) == chosen,
                reads_others=reads_others,
                cost=2 * weight(condition),
            )
            self.of.setdefault(owner_of(entry), []).append(rule)
        self._join(System([*map(owner_of, entries)], [(index, condition, shifts)]))

    def _join(self, new: System) -> None:
        older = dict.fromkeys(self.systems[owner] for owner in new.owners if owner in self.systems)
        joined = System(
            list(dict.fromkeys(owner for each in (*older, new) for owner in each.owners)),
            [condition for each in (*older, new) for condition in each.conditions],
        )
        self.systems |= dict.fromkeys(joined.owners, joined)
