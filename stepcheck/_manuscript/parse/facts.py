"""What the text has said so far, and how long each thing stays in force.

A fact ends with the example or proof in which it stands, with its section, or with the next meaning
of the name that it defines. A definition outlasts its section, but only to let a link pass.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

from sympy import Basic, Tuple

from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.step import NARROWING, Fact, Nature, Standing, Trait
from stepcheck._results import Location

# These bounds keep the cost of a link independent of the length of the manuscript.
_KEPT_PER_NAME = 6
_MOST_PER_LINK = 24
_DEEPEST_EQUATION = 2  # definitions are followed further
# A number for one of these is the answer to a problem, and the next problem has another.
_UNKNOWNS = frozenset("kmntxyz")


@dataclass(frozen=True)
class Whereabouts:
    display: int = 0  # prose counts with the display before it
    heading: tuple[str, str] = ("", "")
    region: tuple[int, ...] = ()  # the examples, proofs and the like in which it stands
    is_prose: bool = False

    def encloses(self, other: "Whereabouts") -> bool:
        return self.region == other.region[: len(self.region)]


@dataclass(eq=False)
class _Entry:
    said: Fact | Trait
    place: Location
    made: Whereabouts | None  # None for a directive, which holds until it is forgotten
    order: int
    one_case: bool  # it is said of one case, and ends with the next display
    ended: bool = False


class Facts:
    def __init__(self) -> None:
        self.now = Whereabouts()
        self._count = 0
        self._meanings: dict[object, deque[_Entry]] = defaultdict(self._few)
        self._equations: dict[object, deque[_Entry]] = defaultdict(self._few)
        self._bounds: dict[str, deque[_Entry]] = defaultdict(self._few)
        self._traits: dict[str, dict[Nature, _Entry]] = defaultdict(dict)

    @staticmethod
    def _few() -> deque[_Entry]:
        return deque(maxlen=_KEPT_PER_NAME)

    def state(
        self, said: Fact | Trait, place: Location, one_case: bool = False, lasting: bool = False
    ) -> None:
        self._count += 1
        entry = _Entry(said, place, None if lasting else self.now, self._count, one_case)
        if isinstance(said, Trait):
            self._traits[said.name][said.nature] = entry
            return
        if said.is_equation and not one_case and said.standing < Standing.LAPSED:
            self._supersede(said)
        if said.is_equation:
            self._meanings[said.head or said.left].append(entry)
        for name in notation.kin(said.condition):
            (self._equations if said.is_equation else self._bounds)[name].append(entry)

    def renew(self, name: str, surely: bool) -> None:
        """The text says what `name` is. Unless that is `surely` new, it may describe the old.

        The equations that were drawn from the old meaning end with it.
        """
        for entry in self._meanings.get(name, ()):
            if entry.made and (surely or entry.made.heading != self.now.heading):
                if self._is_alive(entry):
                    self._end_equations(name, since=entry.order)
                entry.ended = True

    def _end_equations(self, name: str, since: int) -> None:
        for entry in self._equations.get(name, ()):
            is_later = entry.order > since and entry.made is not None
            entry.ended |= is_later and isinstance(entry.said, Fact) and not entry.said.head

    def withdraw(self, name: str) -> None:
        """The text says anew what kind of thing `name` is."""
        for traits in self._traits.values():
            for nature, entry in traits.items():
                said = entry.said
                assert isinstance(said, Trait)
                is_member = nature is Nature.INDEPENDENT and written.real(name) in said.details
                entry.ended |= nature in NARROWING and (said.name == name or is_member)

    def end_independence(self) -> None:
        for traits in self._traits.values():
            traits.pop(Nature.INDEPENDENT, None)

    def is_a(self, name: str, nature: Nature) -> bool:
        entry = self._traits.get(name, {}).get(nature)
        return entry is not None and self._holds_here(entry)

    def end_case(self) -> None:
        """After "otherwise", the bounds that led up to the last display no longer hold."""
        for entry in chain(*self._bounds.values()):
            entry.ended |= entry.made is not None and entry.made.display + 1 >= self.now.display

    def end_values(self) -> None:
        for entry in chain(*self._meanings.values()):
            is_value = isinstance(entry.said, Fact) and entry.said.is_a_value
            entry.ended |= entry.made is not None and is_value

    def forget(self, name: str) -> None:
        for key in (name, f"{name}[]"):
            for entry in (*self._equations.pop(key, ()), *self._bounds.pop(key, ())):
                entry.ended |= entry.made is not None
            for entry in self._meanings.pop(key, ()):
                entry.ended = True
        self._traits.pop(name, None)

    def forget_all(self) -> None:
        for table in (self._meanings, self._equations, self._bounds, self._traits):
            table.clear()

    def definition_of(self, name: str) -> Fact | None:
        facts = (self._in_force(entry) for entry in reversed(self._meanings.get(name, ())))
        return next((fact for fact in facts if fact and fact.standing < Standing.LAPSED), None)

    def reach(self, names: Iterable[str]) -> set[str]:
        """`names`, and every name that their definitions bring in."""
        found, pending = set(names), list(names)
        while pending and len(found) < _MOST_PER_LINK**2:
            if fact := self.definition_of(pending.pop()):
                pending += written.mentioned(fact.right) - found
                found.update(pending)
        return found

    def bearing_on(self, term: Basic) -> list[tuple[Fact | Trait, Location]]:
        """What is in force of the names in `term`, and of those that it leads to."""
        found: dict[_Entry, Fact | Trait] = {}
        seen, level, depth = set(notation.kin(term)), sorted(notation.kin(term)), 0
        while level and len(found) < _MOST_PER_LINK:
            for table in [self._meanings, self._equations][: 1 + (depth < _DEEPEST_EQUATION)]:
                entries = {entry for name in level for entry in table.get(name, ())}
                near = (e for e in entries if table is self._meanings or self._holds_here(e))
                for entry in sorted(set(near) - found.keys(), key=lambda entry: -entry.order):
                    if len(found) < _MOST_PER_LINK and (fact := self._in_force(entry)):
                        found[entry] = fact
            reached = (notation.kin(f.condition) for f in found.values() if isinstance(f, Fact))
            level, depth = sorted(set().union(*reached) - seen), depth + 1
            seen.update(level)
        for name in sorted(seen | written.mentioned(term)):
            found |= self._latest_bounds(name) | self._traits_of(name)
        laws = [
            t for t in found.values() if isinstance(t, Trait) and t.nature is Nature.DISTRIBUTED
        ]
        for name in sorted(written.free_names(Tuple(*(law.details[0] for law in laws)))):
            found |= self._traits_of(name)
        return [(found[entry], entry.place) for entry in sorted(found, key=lambda e: -e.order)]

    def _traits_of(self, name: str) -> dict[_Entry, Fact | Trait]:
        traits = self._traits.get(name.removesuffix("[]"), {}).values()
        return {entry: entry.said for entry in traits if self._holds_here(entry)}

    def _latest_bounds(self, name: str) -> dict[_Entry, Fact | Trait]:
        """Bounds from different passages may be for different cases, and contradict each other."""
        entries = [entry for entry in self._bounds.get(name, ()) if self._holds_here(entry)]
        return {entry: entry.said for entry in entries if entry.place == entries[-1].place}

    def _supersede(self, new: Fact) -> None:
        """A second formula in the same letters replaces the first. One in others may join it."""
        for entry in self._meanings.get(new.head or new.left, ()):
            old = entry.said
            if entry.made is None or not isinstance(old, Fact):
                continue
            if entry.made == self.now and not (old.is_a_value and new.is_a_value):
                continue
            if not self.now.encloses(entry.made) and entry.made.encloses(self.now):
                continue  # It is in force again when this example has ended.
            alike = notation.names(old.right) == notation.names(new.right)
            entry.ended |= entry.made.heading != self.now.heading
            standing = Standing.LAPSED if alike else max(old.standing, Standing.LOOSE)
            entry.said = replace(old, standing=standing)

    def _holds_here(self, entry: _Entry) -> bool:
        made = entry.made
        return self._is_alive(entry) and (made is None or made.heading == self.now.heading)

    def _is_alive(self, entry: _Entry) -> bool:
        made, now = entry.made, self.now
        if entry.ended or made is None:
            return not entry.ended
        return made.encloses(now) and not (entry.one_case and made.display + 1 < now.display)

    def _in_force(self, entry: _Entry) -> Fact | None:
        fact, made, now = entry.said, entry.made, self.now
        if not isinstance(fact, Fact) or not self._is_alive(entry):
            return None
        if made is None:
            return fact
        if made.heading != now.heading:
            if not fact.head or not notation.names(fact.right):
                return None
            return replace(fact, standing=max(fact.standing, Standing.LOOSE), distance=3)
        distance = min(now.display - made.display, 2)
        passing = fact.is_a_value and distance > 0 and (distance > 1 or fact.head in _UNKNOWNS)
        if (
            passing
            or (entry.one_case and not notation.names(fact.right))
            or self._is_shadowed(entry, fact)
        ):
            fact = replace(fact, standing=max(fact.standing, Standing.LOOSE))
        return replace(fact, distance=distance)

    def _is_shadowed(self, entry: _Entry, fact: Fact) -> bool:
        """By a later meaning that holds for a while only."""
        others = self._meanings.get(fact.head or fact.left, ())
        return any(
            o.order > entry.order and o.made != entry.made and self._is_alive(o) for o in others
        )
