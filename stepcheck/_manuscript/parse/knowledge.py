"""What the reader of a formula knows: the directives so far, the facts, and the use of letters."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from stepcheck._manuscript.parse import written
from stepcheck._manuscript.parse.facts import Facts, Whereabouts
from stepcheck._manuscript.tex.limits import Unreadable

_MOST_HYPOTHESES = 60  # that one link may rest on
# The words of a directive.
ADJECTIVES = {
    "positive": sympy.Gt,
    "negative": sympy.Lt,
    "nonnegative": sympy.Ge,
    "nonpositive": sympy.Le,
    "nonzero": sympy.Ne,
}


@dataclass
class Conditions:
    relations: list[Boolean] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)  # a noun for some names

    def describe(self, value: Expr, words: Sequence[str]) -> None:
        for word in words:
            if word in ADJECTIVES:
                self.relations.append(ADJECTIVES[word](value, 0, evaluate=False))
            elif isinstance(value, Symbol):
                self.kinds[value.name] = word
            else:
                raise Unreadable(f"only a single symbol can be declared {word}")

    @property
    def names(self) -> set[str]:
        return set(self.kinds).union(*map(written.free_names, self.relations))


class Knowledge:
    def __init__(self) -> None:
        self.facts = Facts()
        self.functions: set[str] = set()
        self.declared: set[str] = set()
        self.integers: set[str] = set()
        self.complex: set[str] = set()
        # How names were used earlier in this section; see Usage.
        self.called: set[str] = set()
        self.plain: set[str] = set()
        self.varying: set[str] = set()
        self.laws: set[str] = set()
        self._hypotheses: dict[str, dict[Boolean, None]] = defaultdict(dict)

    def move_to(self, now: Whereabouts) -> None:
        if now.heading != self.facts.now.heading:
            self.called, self.plain, self.varying, self.laws = set(), set(), set(), set()
        self.facts.now = now

    def assume(self, conditions: Conditions) -> None:
        self.declared |= conditions.names
        self.functions -= conditions.names
        for name, kind in conditions.kinds.items():
            for noun, names in (("integer", self.integers), ("complex", self.complex)):
                (names.add if kind == noun else names.discard)(name)
        for relation in conditions.relations:
            for name in written.free_names(relation):
                self._hypotheses[name][relation] = None

    def forget(self, names: Iterable[str]) -> None:
        for name in list(names):
            for group in (self.functions, self.declared, self.integers, self.complex):
                group.discard(name)
            self.facts.forget(name)
            for relation in self._hypotheses.pop(name, {}):
                for other in written.free_names(relation) - {name}:
                    del self._hypotheses[other][relation]

    def forget_all(self) -> None:
        self.forget([*self.declared, *self.functions])
        self.facts.forget_all()

    def hypotheses_on(self, names: Iterable[str]) -> list[Boolean]:
        """Those that bear on `names`, directly or through one another."""
        found: dict[Boolean, None] = {}
        pending = sorted(names, reverse=True)
        seen = set(pending)
        while pending:
            for relation in self._hypotheses.get(pending.pop(), ()):
                found[relation] = None
                pending += sorted(written.free_names(relation) - seen)
                seen.update(pending)
                if len(found) > _MOST_HYPOTHESES:
                    raise Unreadable(
                        f"more than {_MOST_HYPOTHESES} hypotheses bear on it",
                        "drop old ones with % stepcheck: forget",
                    )
        return list(found)
