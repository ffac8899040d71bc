"""Give what a link leaves unknown its most general meaning, in terms that the engine has.

Whatever holds then holds for the meaning that the author has in mind. A letter under a derivative
is a function, what is not understood is a function of the variables in it, a mean is a weighted
sum over any number of outcomes, and so is an integral whose domain is not stated.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import sympy
from sympy import Basic, Derivative, Expr, Indexed, S, Symbol, Tuple
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.meaning import kinds, matrices
from stepcheck._manuscript.meaning.variables import dependences, is_open, random_names
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.notation import Role, role_of
from stepcheck._manuscript.step import Fact, ManuscriptStep, Nature
from stepcheck._manuscript.tex.limits import Unreadable
from stepcheck._model import inert
from stepcheck._model.binding import free_variables
from stepcheck._model.constructs import variables_of
from stepcheck._model.nodes import Unstated
from stepcheck._model.statement import Relation
from stepcheck._typeset import formula

FLIPS = "flips"  # an integer, so that ± is (−1)^flips
_OUTCOME = "ω"  # no name of a manuscript is spelt so
_OPPOSITES = {">#1": "≤#1", "≥#1": "<#1"}
_WHOLE_SPACE = re.compile(r"\\mathcal|Θ|Ω|\\mathbb")


class Unknowns:
    """It is made for one link, and then serves for any of its repairs too."""

    def __init__(self, step: ManuscriptStep, facts: Iterable[Fact], link: Basic) -> None:
        self._done: dict[Basic, Basic] = {}
        self._events: dict[Basic, tuple[str, frozenset[Basic]]] = {}
        self._step = step
        as_written = Tuple(step.statement.lhs, step.statement.rhs)
        self.matrices = matrices.matrix_names(step, Tuple(link, as_written))
        parts = set(sympy.preorder_traversal(link))
        laws = (part for part in parts if role_of(part) is Role.PROBABILITY)
        self._named = {frozenset[Basic]()}.union(*map(_joints_of, laws))
        self._varied = written.operated_on(link)
        if link.has(notation.CONSTANT):
            self._varied = self._varied.union(step.having(Nature.VARIABLE))
        slopes = (variables_of(part) for part in parts if isinstance(part, Derivative))
        self._differentiated = sorted({x for each in slopes for x in each}, key=str)
        loops = [p for p in parts if isinstance(p, sympy.Sum | sympy.Product)]
        self._is_counted = all(_only_counts(loop) for loop in loops if loop.has(Unstated))
        counts = {loop.variables[0].name for loop in loops if self._is_counted or not is_open(loop)}
        continuous = self._varied - counts
        self._functions = {
            part.base.name
            for part in parts
            if isinstance(part, Indexed) and written.free_names(part) & continuous
        }
        self._depends = dependences(step, facts, parts, self._varied)
        for name in kinds.counts_in(link):
            self._depends.pop(name, None)
        listed = (Tuple(*trait.details) for trait in step.having(Nature.INDEPENDENT).values())
        self._groups = [written.free_names(group) for group in listed]
        self.random = random_names(step, link, parts, self._groups) - self._varied
        self._means_factor = len(self.random) > 1 and any(self.random <= g for g in self._groups)
        self.are_independent = self._means_factor  # whether anything rests on that

    def constants_in(self, link: Basic) -> frozenset[str]:
        """The letters under a derivative, an integral or a limit that are taken not to vary."""
        bodies = (part.args[0] for part in link.atoms(Derivative, sympy.Integral, sympy.Limit))
        names = written.free_names(Tuple(*bodies)) - notation.PHYSICAL_CONSTANTS
        return names - self._varied - self._depends.keys() - {notation.REST.name}

    def __call__(self, term: Basic) -> Basic:
        if term not in self._done:
            self._done[term] = self._meaning(term)
        return self._done[term]

    def _meaning(self, term: Basic) -> Basic:
        role = role_of(term)
        if isinstance(term, Symbol):
            return self._symbol(term)
        if role is Role.PROBABILITY:
            return self._probability(term)
        if notation.is_sealed(term) or (role is Role.NORMAL and _is_multivariate(term)):
            return self._unknown(_text(term), term)
        if _may_jump(term):
            return self._unknown(_text(term), term)
        if not term.args or isinstance(term, sympy.IndexedBase):
            return term
        parts = [self(part) for part in term.args]
        if isinstance(term, Indexed):
            variables = self._depends.get(written.key_of(term) or "", ())
            if variables or term.base.name in self._functions:
                return _function(term.base.name, *parts[1:], *variables)
        if role in notation.AVERAGES:
            return self._average(term, parts)
        if role is Role.NORMAL:
            return _normal_density(*parts)
        if role is Role.DOT or (role is Role.NORM and self.matrices):
            matrices.refuse_the_complex(term, self._step)
        if role in matrices.OF_NUMBERS:
            return matrices.OF_NUMBERS[role](*parts)
        if role is Role.INDICATOR:
            condition = sympy.Rel(*parts, notation.about(term), evaluate=False)
            return inert.Piecewise((S.One, condition), (S.Zero, S.true))
        if role is Role.FUNCTION:
            return _function(term.name.partition("{")[0], *parts)
        if is_open(term):
            return self._over_any_range(term, parts[0])
        if isinstance(term, Derivative) and _is_constant(parts[0], term) and parts[0].free_symbols:
            return self._unknown(_text(term), term)
        unchanged = all(old == new for old, new in zip(term.args, parts, strict=True))
        return term if unchanged else written.rebuilt(term, parts)

    def _symbol(self, symbol: Symbol) -> Expr:
        name = symbol.name
        if symbol == notation.PLUS_MINUS:
            return sympy.Pow(S.NegativeOne, written.real(FLIPS), evaluate=False)
        if self.matrices and notation.is_unit(name):
            return S.One
        derived = notation.DERIVED.fullmatch(name)
        origin = derived[1] + (derived[3] or "") if derived else ""
        if derived and name not in self._varied and len(self._depends.get(origin, ())) == 1:
            (variable,) = self._depends[origin]
            if "prime" in derived[2] or variable.name == "t":
                order = derived[2].count("prime") or derived[2].count("d")
                return Derivative(_function(origin, variable), (variable, order), evaluate=False)
        return _function(name, *self._depends[name]) if name in self._depends else symbol

    def _unknown(self, name: str, term: Basic, positive: bool = False) -> Expr:
        """A function of those letters in `term` that vary, or else a symbol."""
        live = self._varied | self.random | self._depends.keys()
        letters = {*free_variables(term), *term.atoms(Indexed)}
        varying = [letter for letter in letters if not notation.names(letter).isdisjoint(live)]
        places = map(self, sorted(varying, key=sympy.default_sort_key))
        return _function(name, *places, positive=positive)

    def _probability(self, term: Basic) -> Expr:
        """p(a | b) is p(a, b)/p(b). Nothing is assumed of the joint probabilities."""
        joint, given = (self._joint(notation.about(term).split()[0], e) for e in _joints_of(term))
        return joint if given is S.One else written.divide(joint, given)

    def _joint(self, letter: str, events: frozenset[Basic]) -> Expr:
        if not events:
            return S.One
        for event in sorted(events, key=sympy.default_sort_key):
            if cases := _by_cases(event):
                parts = (
                    [S(sign), self._joint(letter, events - {event} | each)] for sign, each in cases
                )
                return written.add([written.multiply(part) for part in parts])
        if len(events) > 1 and self._are_apart(events):
            return written.multiply(
                [self._joint(letter, frozenset([e])) for e in sorted(events, key=str)]
            )
        name = f"{letter}({', '.join(sorted(map(_text, events)))})"
        joint = self._unknown(name, Tuple(*events), positive=True)
        self._events[joint] = letter, events
        return joint

    def _are_apart(self, events: frozenset[Basic]) -> bool:
        """Whether each is about another of some independent variables."""
        names = [[n for n in written.free_names(event) if n[0].isupper()] for event in events]
        subjects = {name for each in names for name in each}
        is_each_own = len(subjects) == len(events) and all(len(each) == 1 for each in names)
        apart = is_each_own and any(subjects <= group for group in self._groups)
        self.are_independent |= apart
        return apart

    def _marginal(self, body: Expr, variable: Symbol) -> Expr | None:
        """∫ p(a, b) db is p(a), if the link speaks of that."""
        if not any(part in self._events for part in body.atoms(AppliedUndef)):
            return None
        rest, varying = written.evaluated(body).as_independent(variable, as_Add=False)
        letter, events = self._events.get(varying, ("", frozenset()))
        own, *others = [event for event in events if event.has(variable)] or [S.Zero]
        is_a_value = own.func.__name__ == "#2=#1" and own.args[0] == variable != own.args[1]
        if others or not (own == variable or is_a_value) or events - {own} not in self._named:
            return None
        return written.multiply([rest, self._joint(letter, events - {own})])

    def _over_any_range(self, term: Basic, body: Expr) -> Expr:
        variable, domain, _ = term.limits[0]
        name = "" if isinstance(domain, Unstated) else _text(domain)
        is_whole = not isinstance(term, sympy.Product) and (not name or _WHOLE_SPACE.match(name))
        if is_whole and (marginal := self._marginal(body, variable)) is not None:
            return marginal
        is_sum = not isinstance(term, sympy.Integral)
        # Σᵢ and Σⱼ mostly have one range, which ∫ dV and ∫ dS have not.
        is_like_i = is_sum and variable.name in v.INDEX_LETTERS
        label = ("Σ" if is_sum else "∫") + (name or ("" if is_like_i else variable.name))
        places = self._unknown(label, domain).args
        length, index = written.real(f"size of {label}"), variable
        if places and isinstance(term, sympy.Product):
            raise Unreadable("a product is not read over a range that varies")
        if not (is_sum and self._is_counted):
            index = _outcome(body)
            body = written.substituted(body, {variable: _function(f"point of {label}", index)})
        if places or not is_sum:
            weight = _function(f"weight in {label}", index, *places, positive=True)
            body = written.multiply([weight, body])
        return written.bind(type(term) if is_sum else sympy.Sum, body, (index, S.One, length))

    def _average(self, term: Basic, parts: list[Expr]) -> Expr:
        role, measure = role_of(term), notation.about(term)
        count = 2 if role is Role.COVARIANCE else 1
        # A thermal average changes with every parameter.
        parts = [*parts, *(self._differentiated if measure.startswith("⟨⟩") else ())]

        def mean(*factors: Expr) -> Expr:
            body = written.multiply(factors)
            if measure or not self._means_factor:
                return self._mean(body, self.random, measure, parts[count:])
            for name in sorted(self.random & written.mentioned(body)):
                body = self._mean(body, frozenset([name]), f" of {name}", [])
            return body

        if role is Role.MEAN:
            return mean(parts[0])
        first, second = parts[0], parts[count - 1]
        apart = written.multiply([S.NegativeOne, mean(first), mean(second)])
        return written.add([mean(first, second), apart])

    def _mean(
        self, body: Expr, drawn: frozenset[str], measure: str, conditions: list[Expr]
    ) -> Expr:
        index, own = _outcome(Tuple(body, *conditions)), f"weight{measure}"

        def at_outcome(part: Basic) -> Basic | None:
            name = written.key_of(part) or ""
            if isinstance(part, Symbol | Indexed) and name in drawn:
                return _function(name.removesuffix("[]"), *part.args[1:], index)
            if not isinstance(part, AppliedUndef) or part.has(index):
                return None
            # An inner mean under another distribution may differ from outcome to outcome.
            is_inner = name.startswith("weight") and " " not in name[:7] and name != own
            is_drawn = name in drawn and not _outcomes(part)
            return part.func(*part.args, index) if is_inner or is_drawn else None

        weight = _function(own, index, *conditions, positive=True)
        ends = (index, S.One, written.real("outcomes"))
        weighted = written.multiply([weight, written.mapped(body, at_outcome)])
        return written.divide(*(written.bind(sympy.Sum, part, ends) for part in (weighted, weight)))


def is_made_up(text: str) -> bool:
    """Whether it has a name that the author did not write."""
    return any(own in text for own in ("size of", "outcomes", FLIPS))


@lru_cache(maxsize=4_096)
def _kind(name: str, positive: bool) -> type[Expr]:
    kind: type[Expr] = sympy.Function(name, **{"positive" if positive else "real": True})
    return kind


def _function(name: str, *places: Expr, positive: bool = False) -> Expr:
    if places:
        return _kind(name, positive)(*places)
    return Symbol(name, positive=True) if positive else written.real(name)


@lru_cache(maxsize=4_096)
def _text(term: Basic) -> str:
    return formula(written.relating(term, Relation.EQUAL, S.Zero)).text.removesuffix(" = 0")


def _outcomes(term: Basic) -> set[Symbol]:
    return {symbol for symbol in term.atoms(Symbol) if symbol.name.startswith(_OUTCOME)}


def _outcome(body: Basic) -> Symbol:
    return written.real(f"{_OUTCOME}_{len(_outcomes(body)) + 1}")


def _joints_of(probability: Basic) -> tuple[frozenset[Basic], frozenset[Basic]]:
    """All its events, and those after the bar."""
    count = int(notation.about(probability).split()[1])
    return frozenset(probability.args), frozenset(probability.args[count:])


def _by_cases(event: Basic) -> list[tuple[int, set[Basic]]]:
    """The probability of a complement or a union, as a signed sum of those of other events."""
    if role_of(event) is Role.COMPLEMENT:
        return [(1, set()), (-1, {event.args[0]})]
    if role_of(event) is Role.UNION:
        return [*((1, {part}) for part in event.args), (-1, set(event.args))]
    if role_of(event) is Role.QUOTED and (sign := _OPPOSITES.get(event.name[-3:])):
        text = event.name[:-3] + sign
        return [(1, set()), (-1, {notation.noted(Role.QUOTED, text, text, event.args)})]
    return []


def _may_jump(term: Basic) -> bool:
    """The engine's unknown functions are smooth. A limit from one side says that this is not."""
    if not isinstance(term, sympy.Limit) or term.args[2].is_infinite:
        return False
    return str(term.args[3]) != "+-" and bool(term.has(AppliedUndef))


def _only_counts(loop: Expr) -> bool:
    """Whether its variable is only ever an index, so that it may as well run from 1."""

    def dropped(part: Basic) -> Basic | None:
        return S.One if isinstance(part, Indexed) or role_of(part) is Role.INDICATOR else None

    bare = written.mapped(loop.function, dropped)
    return not is_open(loop) or loop.variables[0] not in free_variables(bare)


def _is_constant(body: Basic, derivative: Derivative) -> bool:
    return not free_variables(body) >= set(variables_of(derivative))


def _is_multivariate(density: Basic) -> bool:
    return any(name[0].isupper() or "bold" in name for name in notation.names(density.args[2]))


def _normal_density(x: Expr, mean: Expr, variance: Expr) -> Expr:
    square = written.power(written.add([x, written.negative(mean)]), S(2))
    exponent = written.negative(written.divide(square, written.multiply([S(2), variance])))
    root = written.power(written.multiply([S(2), S.Pi, variance]), S.Half)
    return written.divide(written.apply(sympy.exp, exponent), root)
