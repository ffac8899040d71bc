"""All the ways in which the text, or custom, lets one link be rewritten."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy
from sympy import Basic, Expr, Indexed, IndexedBase, S, Symbol, Tuple

from stepcheck._manuscript.context.equations import equation
from stepcheck._manuscript.meaning.differentials import differential_rules
from stepcheck._manuscript.meaning.laws import law_moves
from stepcheck._manuscript.meaning.rules import Move, Rule, Scope, rules_of
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse import vocabulary as v
from stepcheck._manuscript.parse.notation import Role
from stepcheck._manuscript.step import CUSTOM, Fact, ManuscriptStep, Nature, Standing
from stepcheck._model.nodes import Unstated

_SIZES = frozenset("dkmnpN")
_RADIAL = ("r", "rho", "theta", "phi", "E", "V", "S")  # these seldom run over the real line


class Entries:
    """x_i is a symbol in one display, and an entry of a sequence in another. It makes them one."""

    def __init__(self, step: ManuscriptStep) -> None:
        statement = step.statement
        whole = Tuple(statement.lhs, statement.rhs, *(f.condition for f in step.facts))
        entries = whole.atoms(Indexed)
        self._stems = {entry.base.name for entry in entries if entry.rank == 1}
        self._stems |= step.having(Nature.IDENTICAL).keys()
        self._indices = v.INDEX_LETTERS & {
            i.name for e in entries for i in e.indices if i.is_Symbol
        }
        self._variables = written.operated_on(whole)

    def __call__(self, term: Basic) -> Basic:
        return written.mapped(term, self._entry) if self._stems else term

    def _entry(self, part: Basic) -> Basic | None:
        if not isinstance(part, Symbol) or part.name in self._variables:
            return None
        stem, _, below = part.name.partition("_")
        counts = below.isdecimal() or below in v.INDEX_LETTERS or below == "t"
        if not (counts and stem in self._stems) and below not in self._indices:
            return None
        index = sympy.Integer(below) if below.isdecimal() else written.real(below)
        return IndexedBase(stem, real=True)[index]

    def of_fact(self, fact: Fact) -> Fact:
        condition = self(fact.condition)
        if condition is fact.condition or not fact.is_equation:
            return replace(fact, condition=condition)
        new = equation(*condition.args)
        return replace(fact, condition=new.condition, head=new.head, parameters=new.parameters)


@dataclass(eq=False)
class _RealLine(Move):
    def at(self, term: Basic, scope: Scope) -> Basic | None:
        if isinstance(term, sympy.Integral) and isinstance(term.limits[0][1], Unstated):
            ends = (term.variables[0], S.NegativeInfinity, S.Infinity)
            return written.bind(sympy.Integral, self(term.function, scope), ends)
        return None


def moves_for(step: ManuscriptStep, facts: list[Fact], link: Basic) -> list[Move]:
    whole = Tuple(link, *(fact.condition for fact in facts if fact.distance < 2))
    equations = [*(f for f in facts if f.is_equation), *_means(step, whole), *_customs(whole)]
    moves: list[Move] = [rule for fact in equations for rule in rules_of(fact)]
    if whole.has(Unstated) and written.operated_on(whole).isdisjoint(_RADIAL):
        moves.append(_RealLine("integrals without limits are over the real line", Standing.LOOSE))
    names = written.free_names(whole)
    moves += [rule for fact in equations for rule in differential_rules(fact, names)]
    return [*moves, *law_moves(step, link, Tuple(whole, *(f.condition for f in equations)))]


def definitions_in_order(moves: list[Move]) -> list[Rule]:
    """The firm rules that stand as the text gives them, each before those that it brings in."""
    waiting: dict[Basic, Rule] = {}
    for move in moves:
        if isinstance(move, Rule) and not move.solved and move.standing is Standing.FIRM:
            waiting.setdefault(move.head, move)
    rules, ordered = list(waiting.values()), []
    while rules:
        free = (r for r in rules if not any(o is not r and r.removes <= o.brings for o in rules))
        ordered.append(next(free, rules[0]))
        rules.remove(ordered[-1])
    return ordered


def _means(step: ManuscriptStep, whole: Basic) -> Iterator[Fact]:
    """x̄ is the mean of the xᵢ, over the range of the sums that they stand in."""
    waiting, said = set(written.free_names(whole)), step.having(Nature.MEAN)
    for total in sorted(whole.atoms(sympy.Sum), key=sympy.default_sort_key):
        index, first, last = total.limits[0]
        bases = {entry.base for entry in total.atoms(Indexed) if entry.indices == (index,)}
        for base in sorted(bases, key=str) if first == 1 else ():
            if (name := f"{base.name}bar") in waiting:
                waiting.remove(name)
                mean = written.divide(written.bind(sympy.Sum, base[index], total.limits[0]), last)
                fact = equation(written.real(name), mean)
                yield replace(fact, source=said[name].source) if name in said else _custom(fact)


def _customs(whole: Basic) -> Iterator[Fact]:
    """Relations between letters that whole fields take for granted."""
    names, real = written.free_names(whole), written.real
    values: dict[str, Expr] = {}
    if {"p", "q"} <= names:
        values["q"] = 1 - real("p")
    if {"beta", "T"} <= names:
        boltzmann = next((real(name) for name in ("k_B", "k") if name in names), S.One)
        values["beta"] = 1 / (boltzmann * real("T"))
    if {"h", "hbar"} <= names:
        values["h"] = 2 * S.Pi * real("hbar")
    if "j" in names and not whole.has(Indexed, sympy.Sum, sympy.binomial):
        values["j"] = S.ImaginaryUnit
    if notation.has_role(whole, Role.DETERMINANT, Role.TRACE):
        # Matrices are first tried as numbers, and then every size is 1.
        values |= dict.fromkeys(sorted(names & _SIZES - values.keys()), S.One)
    return (_custom(equation(real(name), value)) for name, value in values.items())


def sets_a_size(fact: Fact) -> bool:
    """To 1, as it is while matrices are tried as numbers."""
    return fact.source == CUSTOM and fact.head in _SIZES and fact.right == 1


def confirmed_by_custom(fact: Fact) -> Fact:
    """β = 1/kT is meant for the whole text, in whatever section it was said."""
    is_far = fact.distance > 2 and fact.standing is Standing.LOOSE and not fact.approximate
    customs = _customs(fact.condition) if is_far else ()
    is_usual = any(
        c.left == fact.left and c.right == written.evaluated(fact.right) for c in customs
    )
    return replace(fact, standing=Standing.FIRM) if is_usual else fact


def _custom(fact: Fact) -> Fact:
    return replace(fact, standing=Standing.LAPSED, source=CUSTOM)
