"""Means and probabilities, rewritten by what the text says of the random variables in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Basic, Expr, Indexed, S, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.meaning.rules import Move, Scope
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse.distributions import DISTRIBUTIONS
from stepcheck._manuscript.parse.notation import Role, role_of
from stepcheck._manuscript.step import ManuscriptStep, Nature, Standing, Trait
from stepcheck._model.nodes import Unstated
from stepcheck._typeset import formula

_VALUE = written.real("ζ")  # no name of a manuscript is spelt so
_GIVEN_VARIABLES = re.compile(r"\|#(_\{[^{}]*\}|_\d)?")  # as in 𝔼[X | Y], and not 𝔼[X | Y = y]


def law_moves(step: ManuscriptStep, link: Basic, nearby: Basic) -> Iterator[Move]:
    if not notation.has_role(nearby, Role.PROBABILITY, *notation.AVERAGES):
        return
    random, laws = step.having(Nature.RANDOM).keys(), step.having(Nature.DISTRIBUTED)
    ends = (loop.limits[0][2] for loop in link.atoms(sympy.Sum, sympy.Product))
    if any(not written.free_names(end).isdisjoint(random) for end in ends):
        return  # None of these rules holds for a random number of terms.
    for trait in laws.values():
        (law,) = trait.details
        row = DISTRIBUTIONS[law.name]
        needs = tuple(c for c in row.domain(*law.args) if written.free_names(c))
        if written.free_names(law).isdisjoint(random):  # or else it is only a conditional law
            standing = Standing.LOOSE if convention_of(trait) else Standing.FIRM
            yield _Distribution(trait, standing, needs)
    yield from (_Apart(t, Standing.FIRM) for t in step.having(Nature.INDEPENDENT).values())
    yield from (_Alike(t, Standing.LOOSE) for t in step.having(Nature.IDENTICAL).values())
    if notation.has_role(link, Role.MEAN):
        yield _Tower("the mean of a conditional mean is the mean", Standing.FIRM)
        yield from _weightings(link, nearby, laws)


def convention_of(trait: Trait) -> str:
    """How the parameters of a distribution were taken, if texts differ on that."""
    (law,) = trait.details
    row = DISTRIBUTIONS[law.name]
    return "" if row.is_plain(*law.args) else row.convention


def _plain_mean(term: Basic, *roles: Role) -> Expr | None:
    """What is averaged, if no condition or measure is named."""
    return term.args[0] if role_of(term) in roles and not notation.about(term) else None


def _has_only(body: Expr, name: str) -> bool:
    """Whether nothing else in it looks random."""
    free = written.free_names(body) | {entry.base.name for entry in body.atoms(Indexed)}
    is_nested = notation.has_role(body, Role.PROBABILITY, *notation.AVERAGES)
    return {each for each in free if each[0].isupper()} == {name} and not is_nested


def _event_of(term: Basic) -> tuple[Symbol, str, Expr] | None:
    """X, the relation and k in ℙ(X = k)."""
    if role_of(term) is not Role.PROBABILITY or len(term.args) != 1:
        return None
    (event,) = term.args
    is_simple = role_of(event) is Role.QUOTED and event.name[:-3] == "#2"
    return (event.args[1], event.name[-3], event.args[0]) if is_simple else None


@dataclass(eq=False)
class _Distribution(Move):
    """For a variable with a named distribution, these are sums or integrals."""

    def at(self, term: Basic, scope: Scope) -> Basic | None:
        assert isinstance(self.basis, Trait)
        name, (law,) = self.basis.name, self.basis.details
        row, variable = DISTRIBUTIONS[law.name], written.real(name)
        first, last = row.support(*law.args)

        def total(value: Expr, *ends: Expr) -> Expr:
            body = written.multiply([value, row.weight(_VALUE, *law.args)])
            return written.bind(row.total, body, (_VALUE, *ends))

        def mean(body: Expr) -> Expr:
            value = written.substituted(body, {variable: row.value(_VALUE, *law.args)})
            return total(value, first, last)

        if (event := _event_of(term)) and event[:2] == (variable, "=") and row.total is sympy.Sum:
            is_whole = all(n.is_Integer for n in written.evaluated(event[2]).atoms(sympy.Number))
            return row.weight(event[2], *law.args) if is_whole else None
        body = _plain_mean(term, Role.MEAN, Role.VARIANCE)
        if body is None or not _has_only(body, name):
            return None
        if role_of(term) is Role.MEAN:
            return mean(body)
        square = written.power(mean(body), S(2))
        return written.add([mean(written.power(body, S(2))), written.negative(square)])


@dataclass(eq=False)
class _Tower(Move):
    def at(self, term: Basic, scope: Scope) -> Basic | None:
        inner = _plain_mean(term, Role.MEAN)
        if inner is None or role_of(inner) is not Role.MEAN:
            return None
        is_given = _GIVEN_VARIABLES.fullmatch(notation.about(inner)) is not None
        return term.func(inner.args[0]) if is_given and inner.args[1].name[0].isupper() else None


@dataclass(eq=False)
class _Apart(Move):
    """Independent terms have variances that add, and means that multiply."""

    def at(self, term: Basic, scope: Scope) -> Basic | None:
        assert isinstance(self.basis, Trait)
        loop = _plain_mean(term, Role.MEAN, Role.VARIANCE)
        if not isinstance(loop, sympy.Product if role_of(term) is Role.MEAN else sympy.Sum):
            return None
        entries = {e for e in loop.function.atoms(Indexed) if e.base.name == self.basis.name}
        is_own = {entry.indices for entry in entries} == {tuple(loop.variables)}
        if not (is_own and _has_only(loop.function, self.basis.name)):
            return None
        return written.bind(type(loop), term.func(loop.function), *loop.limits)


@dataclass(eq=False)
class _Alike(Move):
    """A mean of one term is the same for all, if they have one distribution."""

    def at(self, term: Basic, scope: Scope) -> Basic | None:
        assert isinstance(self.basis, Trait)
        body = _plain_mean(term, Role.MEAN, Role.VARIANCE)
        if body is None or written.operated_on(body) or not _has_only(body, self.basis.name):
            return None
        entry, *others = [e for e in body.atoms(Indexed) if e.base.name == self.basis.name] or [0]
        if others or not entry or entry.rank != 1 or self.basis.name in written.free_names(body):
            return None
        return term.func(written.replaced(body, {entry: entry.base[1]}))


@dataclass(eq=False)
class _Weighting(Move):
    """𝔼[g(X)] is Σ g(k) ℙ(X = k), or ∫ g(x) f_X(x) dx."""

    variable: Symbol = _VALUE
    model: Expr = S.Zero  # the sum or integral of the weights

    def at(self, term: Basic, scope: Scope) -> Basic | None:
        body, (value, *_) = _plain_mean(term, Role.MEAN), self.model.limits[0]
        if body is None or not _has_only(body, self.variable.name) or body.has(value):
            return None
        weighted = [written.substituted(body, {self.variable: value}), self.model.function]
        return written.bind(type(self.model), written.multiply(weighted), *self.model.limits)


def _weightings(link: Basic, nearby: Basic, laws: dict[str, Trait]) -> Iterator[Move]:
    """Over the range of a sum or an integral of the link, if that may hold every value."""
    loops = sorted(link.atoms(sympy.Sum, sympy.Integral), key=sympy.default_sort_key)
    calls = sorted(nearby.atoms(AppliedUndef), key=sympy.default_sort_key)
    models: dict[tuple[Symbol, Expr], None] = {}
    for loop, call in ((loop, call) for loop in loops for call in calls):
        value, first, last = loop.limits[0]
        is_sum = isinstance(loop, sympy.Sum)
        first = S.Zero if is_sum and first == 1 else first
        weight = _weight(call, value, is_sum)
        if weight and _may_be_whole(type(loop), first, last, laws.get(weight[0].name)):
            models[weight[0], written.bind(type(loop), weight[1], (value, first, last))] = None
    for variable, model in models:
        words = f"taken to be the whole distribution of {variable}: {formula(model).text} = 1"
        yield _Weighting(words, Standing.LOOSE, variable=variable, model=model)


def _may_be_whole(total: type[Expr], first: Expr, last: Expr, trait: Trait | None) -> bool:
    low, high = S.Zero, S.Infinity
    if trait is not None:
        (law,) = trait.details
        if DISTRIBUTIONS[law.name].total is not total:
            return False
        low, high = DISTRIBUTIONS[law.name].support(*law.args)
    covers = first in (low, S.NegativeInfinity) and last in (high, S.Infinity)
    return covers or isinstance(last, Unstated)


def _weight(call: Expr, value: Symbol, is_discrete: bool) -> tuple[Symbol, Expr] | None:
    """The variable that `call` gives the mass or the density of, and that at `value`."""
    if (event := _event_of(call)) and event[1] == "=" and is_discrete:
        return event[0], call.func(call.args[0].func(value, event[0]))
    letter, _, name = call.name.partition("_")
    is_density = letter in "fp" and len(name) == 1 and name.isupper() and len(call.args) == 1
    return (written.real(name), call.func(value)) if is_density else None
