"""What follows from an equation between differentials, such as dE = T dS − p dV."""

from collections.abc import Iterator
from itertools import combinations

from sympy import Add, Derivative, Expr, Symbol

from stepcheck._glyphs import GREEK
from stepcheck._manuscript.meaning.rules import Rule
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.step import Fact

_NAMES = {letter: name for name, letter in GREEK.items()}
_INEXACT = frozenset("QWqw")  # heat and work are no functions of the state
_PARTICLES = written.real("N")  # their number is held fixed without saying so


def differential_rules(fact: Fact, names: frozenset[str]) -> Iterator[Rule]:
    """`names` are those of the link and of the equations near it."""
    if fact.left.is_Symbol and notation.differential(fact.head).name in names:
        yield from _of_a_definition(fact)
    potential, terms = _variable(fact.left), _coefficients(fact.right)
    if potential is None or len(terms) < 2:
        return
    for variables in dict.fromkeys([frozenset(terms), frozenset(terms) - {_PARTICLES}]):
        ordered = sorted(variables, key=str) if len(variables) > 1 else []
        for x in ordered:
            yield Rule(fact, fact.standing, head=_slope(potential, x, variables), body=terms[x])
        # Maxwell's relations: the mixed second derivatives are equal.
        for x, y in () if potential.name in _INEXACT else combinations(ordered, 2):
            (sign, first), (other_sign, second) = (terms[each].as_coeff_Mul() for each in (x, y))
            if first.is_Symbol and second.is_Symbol:
                body = other_sign / sign * _slope(second, x, variables)
                yield Rule(fact, fact.standing, head=_slope(first, y, variables), body=body)


def _of_a_definition(fact: Fact) -> Iterator[Rule]:
    """After F = E − TS, dF is dE − T dS − S dT."""
    body = fact.right
    if written.mentioned(body) == written.free_names(body) and not written.operated_on(body):
        letters = sorted(written.free_names(body) - notation.PHYSICAL_CONSTANTS)
        parts = (body.diff(written.real(name)) * notation.differential(name) for name in letters)
        yield Rule(fact, fact.standing, head=notation.differential(fact.head), body=Add(*parts))


def _variable(term: Expr) -> Symbol | None:
    """The x of dx."""
    is_step = term.is_Symbol and term.name[0] == "d" and len(term.name.partition("_")[0]) == 2
    return written.real(_NAMES.get(term.name[1:], term.name[1:])) if is_step else None


def _coefficients(form: Expr) -> dict[Symbol, Expr]:
    """Empty unless each term has one differential, and no two have the same."""
    found = {}
    for term in Add.make_args(form):
        steps = [letter for letter in term.free_symbols if _variable(letter)]
        if len(steps) != 1 or _variable(steps[0]) in found:
            return {}
        coefficient = written.evaluated(term) / steps[0]
        if coefficient.has(steps[0]):
            return {}
        found[_variable(steps[0])] = coefficient
    return found


def _slope(function: Expr, x: Symbol, variables: frozenset[Symbol]) -> Expr:
    return notation.held(Derivative(function, x, evaluate=False), variables - {x})
