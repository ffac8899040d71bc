"""Apply the rules for typos to every place in a formula."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product

from sympy import Add, Basic, Dummy, Expr, MatrixSymbol, S, Tuple, preorder_traversal
from sympy.core.function import AppliedUndef

from stepcheck._diagnose.typos.matrices import MATRIX_RULES
from stepcheck._diagnose.typos.rare import RARE_RULES
from stepcheck._diagnose.typos.remote import REMOTE_RULES
from stepcheck._diagnose.typos.slips import RULES, Rarity, Rule, Slip, Vocabulary, symbols_at
from stepcheck._diagnose.typos.trees import (
    UNBUILDABLE,
    Path,
    Role,
    Site,
    at,
    declared_at,
    replaced,
    settled,
    sites,
    size,
)
from stepcheck._model.binding import free_variables, sequences
from stepcheck._model.inert import is_random_symbol
from stepcheck._model.nodes import Draw
from stepcheck._model.quantity import Quantity
from stepcheck._model.shapes import fits

# A repeated part of at least this size probably has a name in the source, and was typed once.
LEAST_SHARED_SIZE = 3


@dataclass(frozen=True)
class Edit:
    """A formula, and what to put at some places in it."""

    slip: Slip
    rarity: Rarity
    whole: Expr
    changes: tuple[tuple[Path, Expr], ...]
    site: Site | None = field(default=None, compare=False)  # where a rule made it

    @cached_property
    def draft(self) -> Expr | None:
        """The edited formula with nothing simplified; None if it cannot be built."""
        draft = self.whole
        try:
            # From the back, since a factor that becomes 1 leaves its product.
            for path, new in sorted(self.changes, key=lambda change: change[0], reverse=True):
                draft = replaced(draft, path, new)
        except UNBUILDABLE:
            return None
        return draft if fits(draft) else None

    def result(self, as_written: bool = False) -> Expr | None:
        """The edited formula as it would be after loading; None if it is no formula, or no other.

        A manuscript's formulas stay as they are written, and Python's are simplified.
        """
        if self.draft is None:
            return None
        try:
            result = self.draft if as_written else settled(self.draft, self.whole)
        except UNBUILDABLE:
            return None
        meaningless = not isinstance(result, Expr | type(self.whole)) or result.has(
            S.NaN, S.ComplexInfinity
        )
        return None if meaningless or result == self.whole else result


def vocabulary_of(parts: Iterable[Basic]) -> Vocabulary:
    """The names in these formulas, in an order that is the same on every run."""
    parts = list(parts)
    symbols = frozenset().union(*map(free_variables, parts))
    bases = {base for part in parts for base in sequences(part)}
    applied = {(f.func, len(f.args)) for part in parts for f in part.atoms(Quantity, AppliedUndef)}
    randoms = {
        node for part in parts for node in preorder_traversal(part) if is_random_symbol(node)
    }
    return Vocabulary(
        tuple(sorted((s for s in symbols if not isinstance(s, Dummy)), key=str)),
        tuple(sorted(bases, key=str)),
        tuple(sorted(applied, key=lambda entry: (entry[0].__name__, entry[1]))),
        tuple(sorted({m for part in parts for m in part.atoms(MatrixSymbol)}, key=str)),
        tuple(sorted(randoms, key=str)),
    )


def edits(whole: Expr, vocabulary: Vocabulary, rarity: Rarity) -> list[Edit]:
    """The planted typos of `whole`, or all its common ones, or else its rare or remote ones.

    Several of them may have the same result.
    """
    places = list(sites(whole))
    rules = {Rarity.RARE: RARE_RULES, Rarity.REMOTE: REMOTE_RULES}.get(rarity, RULES + MATRIX_RULES)
    found = [edit for site in places for edit in _at(whole, site, vocabulary, rules)]
    if rarity is Rarity.PLANTED:
        return _in_declarations([e for e in found if e.rarity is Rarity.PLANTED], places)
    first = {edit.changes: edit for edit in reversed(found)}
    found = [edit for edit in found if first[edit.changes] is edit]
    exchanges = _exchanges(whole, places) if rarity is Rarity.COMMON else ()
    renamings = _renamings(whole, places, vocabulary) if rarity is Rarity.REMOTE else ()
    return _in_declarations(
        [*found, *_in_every_copy(found, places), *exchanges, *renamings], places
    )


def _in_declarations(found: list[Edit], places: list[Site]) -> list[Edit]:
    """A random variable is declared once, so its distribution changes wherever it stands."""
    copies = defaultdict(list)
    for site in places:
        if isinstance(site.node, Draw):
            copies[site.node.args[0]].append((*site.path, 0))
        elif is_random_symbol(site.node):
            copies[site.node].append(site.path)

    def spread(edit: Edit) -> Edit:
        changes = dict(edit.changes)
        for path, new in edit.changes:
            if (depth := declared_at(edit.whole, path)) is not None:
                starts = copies[at(edit.whole, path[:depth])]
                changes |= {start + path[depth:]: new for start in starts}
        return replace(edit, changes=tuple(changes.items()))

    return list(dict.fromkeys(map(spread, found))) if copies else found


def _at(whole: Expr, site: Site, vocabulary: Vocabulary, rules: Iterable[Rule]) -> Iterator[Edit]:
    for rule in rules:
        with suppress(*UNBUILDABLE):
            for slip, rarity, new in rule(site, vocabulary):
                if new != site.node:
                    yield Edit(slip, rarity, whole, ((site.path, new),), site)


def _in_every_copy(single: list[Edit], places: list[Site]) -> Iterator[Edit]:
    """One typo in a Python variable or a macro shows wherever that is used."""
    copies = defaultdict(list)
    for site in places:
        if size(site.node) >= LEAST_SHARED_SIZE:
            copies[site.node].append(site.path)
    shared = {paths[0]: paths for paths in copies.values() if len(paths) > 1}
    bound = {site.path: frozenset(site.bound) for site in places}
    for edit in single:
        ((path, new),) = edit.changes
        local = free_variables(new) & bound[path] - free_variables(at(edit.whole, path))
        groups = (shared.get(path[:depth], ()) for depth in range(len(path) + 1))
        for group in dict.fromkeys(
            tuple(start + path[len(paths[0]) :] for start in paths) for paths in groups if paths
        ):
            if not all(local <= bound[copy] for copy in group):
                continue
            changes = tuple((copy, new) for copy in group)
            yield replace(edit, changes=changes)


def _exchanges(whole: Expr, places: list[Site]) -> Iterator[Edit]:
    """Two things in each other's places: two symbols, or a probability and its complement."""
    nodes = dict.fromkeys(site.node for site in places)
    free = free_variables(whole)
    pairs = list(combinations([node for node in nodes if node in free], 2))
    pairs += combinations([node for node in nodes if isinstance(node, MatrixSymbol)], 2)
    for node in nodes:
        if isinstance(node, Add) and len(node.args) == 2 and S.One in node.args:
            pairs.append((node, 1 - node))
    for (one, other), within in product(pairs, _halves(whole, places)):
        changes: list[tuple[Path, Expr]] = []
        for site in within:
            inside = changes and site.path[: len(changes[-1][0])] == changes[-1][0]
            if site.node in (one, other) and not inside:
                changes.append((site.path, other if site.node == one else one))
        if len({at(whole, path) for path, _ in changes}) == 2:
            yield Edit(Slip.SYMBOL, Rarity.COMMON, whole, tuple(changes))


def _renamings(whole: Expr, places: list[Site], vocabulary: Vocabulary) -> Iterator[Edit]:
    """One symbol or index for another throughout, as when it is passed to a Python function."""
    for within in _halves(whole, places):
        copies = defaultdict(list)
        for site in within:
            free = site.node in vocabulary.symbols and site.node not in site.bound
            if free or (site.node.is_Integer and site.role is Role.ARGUMENT):
                copies[site.node].append(site)
        for old, group in ((old, group) for old, group in copies.items() if group[1:]):
            shared = set.intersection(*(set(symbols_at(site, vocabulary)) for site in group))
            others = [old + 1, old - 1] if old.is_Integer else sorted(shared - {old}, key=str)
            for other in others:
                changes = tuple((site.path, other) for site in group)
                yield Edit(Slip.SYMBOL, Rarity.REMOTE, whole, changes)


def _halves(whole: Expr, places: list[Site]) -> list[list[Site]]:
    """Each side of a statement has its own slips."""
    if whole.func is not Tuple:
        return [places]
    return [[site for site in places if site.path[0] == side] for side in (0, 1)]
