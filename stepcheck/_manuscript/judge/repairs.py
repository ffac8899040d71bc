"""The small changes to a false link under which it holds.

The change is made in the link as its author wrote it, and is then read in the same way. That one
such change exists is the best evidence that the link was meant to follow.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice

import sympy
from sympy import Basic, Expr, Indexed, Symbol, Tuple
from sympy.core.function import AppliedUndef

from stepcheck._diagnose.repairs import solved
from stepcheck._diagnose.typos import Edit, Rarity, Slip
from stepcheck._diagnose.typos.change import describe, phrase
from stepcheck._diagnose.typos.edits import edits, vocabulary_of
from stepcheck._diagnose.typos.trees import UNBUILDABLE, Site, along, sites, size
from stepcheck._manuscript.judge import evidence, holding, intent
from stepcheck._manuscript.judge.holding import Heard
from stepcheck._manuscript.judge.readings import Reading, sides
from stepcheck._manuscript.judge.screen import lone_names
from stepcheck._manuscript.meaning.moves import sets_a_size
from stepcheck._manuscript.meaning.rules import Rule
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model.statement import Relation
from stepcheck._results import Formula, Repair
from stepcheck._typeset import formula

_LARGEST = 220  # symbols in a link
_MOST_CONFIRMED = 3
_TURNED = {
    Relation.LESS: Relation.GREATER,
    Relation.GREATER: Relation.LESS,
    Relation.AT_MOST: Relation.AT_LEAST,
    Relation.AT_LEAST: Relation.AT_MOST,
}


@dataclass(frozen=True)
class Mending:
    reading: Reading  # of the mended link
    edit: Edit | None  # None if the relation is turned round

    @property
    def is_on_the_left(self) -> bool:
        return self.edit is not None and self.edit.changes[0][0][0] == 0

    @property
    def change(self) -> Formula:
        if self.edit is None:
            return phrase("with the inequality turned round")
        return describe(self.edit, "on the left" if self.is_on_the_left else "on the right", True)

    def confirmed(self) -> Repair | None:
        try:
            heard = holding.somewhere(replace(self.reading, like=None))
        except Unreadable:
            return None
        if not heard.holds or heard.result.evidence is None:
            return None
        if (suits := self._suits_matrices(heard)) is False:
            return None
        if self.edit is None and not holding.hear(heard.reading, bounded=True).holds:
            return None  # For positive values, most bounds hold one way or the other.
        change = phrase(self.change, f", {heard.domain.words}" if heard.domain.is_narrow else "")
        change = phrase(change, "" if suits else ", with numbers for its matrices")
        return Repair(change, heard.result.evidence, formula(self.reading.link))

    def _suits_matrices(self, heard: Heard) -> bool | None:
        """None if that cannot be checked. A repair may then change names, and add none."""
        with suppress(Unreadable):
            if not any(map(sets_a_size, self.reading.facts)):
                return holding.as_matrices(heard).holds
        before, after = sides(self.reading.case.link), sides(self.reading.link)
        return None if _tally(after).total() <= _tally(before).total() else False


class Repairs:
    """The edits of one link are made once, and tried under each of its readings."""

    def __init__(self, reading: Reading, keep_left: bool) -> None:
        self._link, self._case, self._keep_left = reading.link, reading.case, keep_left
        self._edits: dict[Rarity, list[Edit]] = {}

    def under(self, reading: Reading, rarity: Rarity) -> list[Mending]:
        """Those that seem to hold, smallest first."""
        link = self._link
        if size(sides(link)) > _LARGEST or link.decimal or not reading.is_readable:
            return []
        if link.relation in _TURNED:
            turned = replace(reading, link=replace(link, relation=_TURNED[link.relation]))
            return [Mending(turned, None)] if turned.seems_true else []
        lone = lone_names(sides(reading.rewritten))
        if len(lone) > intent.MOST_UNSHARED:
            return []
        if rarity not in self._edits:
            self._edits[rarity] = list(self._candidates(rarity))
        extra = self._constants(reading) if rarity is Rarity.COMMON and not lone else ()
        every = chain(self._edits[rarity], extra)
        replaced = frozenset().union(*(m.removes for m in reading.moves if isinstance(m, Rule)))
        likely = (edit for edit in every if not lone or self._may_pair(edit, lone, replaced))
        found = (self._tried(reading, edit) for edit in likely)
        return sorted(islice(filter(None, found), _MOST_CONFIRMED * 3), key=self._weight)

    def _may_pair(self, edit: Edit, lone: frozenset[str], replaced: frozenset[str]) -> bool:
        """Whether it may remove each of these names, or give it a partner."""
        path, new = edit.changes[0]
        before, after = _tally(along(sides(self._link), path)[-1]), _tally(new)
        changed = {*(before - after), *(after - before)}
        return lone <= changed or not replaced.isdisjoint(changed)

    def _weight(self, mending: Mending) -> tuple[int, bool, int]:
        assert mending.edit is not None
        growth = abs(size(sides(mending.reading.link)) - size(sides(self._link)))
        return len(mending.edit.changes), mending.is_on_the_left, growth

    def _tried(self, reading: Reading, edit: Edit) -> Mending | None:
        with suppress(Unreadable, *UNBUILDABLE):
            if (pair := edit.draft) is not None:
                link = replace(self._link, lhs=pair[0], rhs=pair[1])
                mended = replace(reading, link=link, like=reading)
                if mended.seems_true and evidence.shows_a_typo(reading, replace(mended, like=None)):
                    return Mending(mended, edit)
        return None

    def _candidates(self, rarity: Rarity) -> Iterator[Edit]:
        whole = sides(self._link)
        usual = edits(whole, vocabulary_of([whole]), rarity)
        own = chain(self._other_names(whole), _other_conditions(whole), _closed_sooner(whole))
        for edit in chain(own if rarity is Rarity.COMMON else (), usual):
            path = edit.changes[0][0]
            is_kept = self._keep_left and path[:1] == (0,)
            is_kept |= edit.site is not None and _is_no_function(edit.site.node, edit)
            if path and not is_kept and not any(map(notation.is_sealed, along(whole, path)[:-1])):
                yield edit

    def _other_names(self, whole: Tuple) -> Iterator[Edit]:
        """A name for one that looks like it, and a stray one for any other, in every place."""
        near = Tuple(whole, *(f.condition for f in self._case.facts if f.distance < 2))
        known = sorted(_names_in(near), key=sympy.default_sort_key)
        places = [site for site in sites(whole) if site.path and _is_name(site.node)]
        stray = self._case.plain.unshared
        for site in places:
            copies = [other for other in places if other.node == site.node]
            copies = [other for other in copies if other.path[0] == site.path[0]]
            is_stray = written.key_of(site.node) in stray and not isinstance(
                site.node, AppliedUndef
            )
            for other in known:
                for new in _in_place_of(site, other, is_stray):
                    yield Edit(Slip.SYMBOL, Rarity.COMMON, whole, ((site.path, new),), site)
                    if is_stray and site is copies[0] and len(copies) > 1:
                        changes = tuple((copy.path, new) for copy in copies)
                        yield Edit(Slip.SYMBOL, Rarity.COMMON, whole, changes, site)

    def _constants(self, reading: Reading) -> Iterator[Edit]:
        """The number that one term lacks as a factor, read off the values."""
        link = self._link

        def number(term: Expr) -> complex | None:
            alone = replace(reading, link=replace(link, lhs=term, rhs=term), like=reading)
            with suppress(Unreadable):
                return reading.screen.value(alone.statement.lhs, reading.statement)
            return None

        left, right = number(link.lhs), number(link.rhs)
        if left is None or right is None or link.relation is not Relation.EQUAL or reading.solves:
            return
        for slip, path, new in solved.constants(link.rhs, left - right, number):
            if slip is Slip.FACTOR:
                yield Edit(slip, Rarity.RARE, sides(link), (((1, *path), new),))


@lru_cache(maxsize=10_000)
def _tally(term: Basic) -> Counter[str]:
    """How often each name stands in it."""
    return sum(map(_tally, term.args), Counter(filter(None, [written.key_of(term)])))


def first_confirmed(mendings: list[Mending]) -> tuple[Mending, Repair] | None:
    for mending in mendings[:_MOST_CONFIRMED]:
        mending = replace(mending, reading=mending.reading.with_fewest_moves())
        if repair := mending.confirmed():
            return mending, repair
    return None


def _other_conditions(whole: Tuple) -> Iterator[Edit]:
    """p(a | b) for p(b | a)."""
    for site in sites(whole):
        if notation.role_of(site.node) is notation.Role.PROBABILITY:
            first, *others = site.node.args
            for position, other in enumerate(others):
                new = site.node.func(other, *others[:position], first, *others[position + 1 :])
                yield Edit(Slip.ORDER, Rarity.COMMON, whole, ((site.path, new),), site)


def _closed_sooner(whole: Tuple) -> Iterator[Edit]:
    """f(a) − b for f(a − b)."""
    for site in sites(whole):
        call = site.node
        if isinstance(call, AppliedUndef) and _is_name(call) and call.args[-1].is_Add:
            first, *others = call.args[-1].args
            new = written.add([call.func(*call.args[:-1], first), *others])
            yield Edit(Slip.BRACKETS, Rarity.COMMON, whole, ((site.path, new),), site)


def _is_no_function(node: Basic, edit: Edit) -> bool:
    """The rules for typos take Aᵀ and 𝔼[X] for functions, which may lose a dot or change name."""
    new = edit.changes[0][1]
    is_renamed = isinstance(new, AppliedUndef) and notation.role_of(new) != notation.role_of(node)
    return isinstance(node, AppliedUndef) and (
        is_renamed or (isinstance(new, sympy.Derivative) and notation.role_of(node) is not None)
    )


def _is_name(term: Basic) -> bool:
    is_call = isinstance(term, AppliedUndef) and notation.role_of(term) is None
    is_slope = (
        isinstance(term, sympy.Derivative | sympy.Subs) and len(term.atoms(AppliedUndef)) == 1
    )
    return is_call or is_slope or isinstance(term, Symbol | Indexed)


def _names_in(term: Basic) -> set[Basic]:
    if notation.is_sealed(term) or isinstance(term, sympy.IndexedBase):
        return set()
    return {term for term in [term] if _is_name(term)}.union(*map(_names_in, term.args))


def _letter(term: Basic) -> str:
    name = written.key_of(term) or min(call.name for call in term.atoms(AppliedUndef))
    return notation.letter_of(name)


def _in_place_of(site: Site, other: Basic, is_stray: bool) -> Iterator[Expr]:
    node = site.node
    alike = _letter(node) == _letter(other)
    if other == node or not (alike or (is_stray and isinstance(other, Symbol | Indexed))):
        return
    if written.key_of(node) == written.key_of(other) is not None and len(node.args) != len(
        other.args
    ):
        return  # ε and ε(t) are one thing.
    yield other
    if isinstance(node, AppliedUndef) and isinstance(other, AppliedUndef):
        yield other.func(*node.args)
