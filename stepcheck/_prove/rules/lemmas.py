"""Quoting an earlier step: find values for its variables, and show that its hypotheses hold."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from sympy import And, Expr, Symbol
from sympy.logic.boolalg import Boolean

from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import LOOPS
from stepcheck._model.quantity import Quantity
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.terms import Every
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import coefficients, tidy
from stepcheck._prove.core.facts import is_about_matrices
from stepcheck._prove.core.scope import Lemma, Scope
from stepcheck._prove.core.vocabulary import Stuck

Values = Mapping[Symbol, Expr]


def quoted(name: str, links: tuple[Statement, ...], values: Values) -> Iterator[Lemma]:
    """The lemmas in a step. Of a chain of equations, its two ends come first."""
    ends: list[Statement] = []
    for link in links:
        last = ends[-1] if ends else None
        if last and last.relation is link.relation is Relation.EQUAL and last.rhs == link.lhs:
            given = tuple(dict.fromkeys(last.given + link.given))
            ends[-1] = replace(last, rhs=link.rhs, given=given)
        else:
            ends.append(link)
    for statement in dict.fromkeys([*ends, *links]):
        yield Lemma(name, statement, values=tuple(values.items()))


def match(scope: Scope, lemma: Lemma, pattern: Quantity, applied: Quantity) -> Values | None:
    """Values under which `pattern`, a part of the lemma, is the normal form `applied`."""
    if type(pattern) is not type(applied):
        return None
    values: dict[Symbol, Expr] = {}
    pairs = list(zip(pattern.args, applied.args, strict=True))
    for wanted, found in sorted(pairs, key=lambda pair: len(free_variables(pair[0]))):
        unknown = free_variables(wanted) - lemma.fixed - values.keys()
        if len(unknown) == 1 and wanted.is_polynomial(*free_variables(wanted)):
            (variable,) = unknown
            line = coefficients(wanted, variable, 1)
            if line is not None and line[1].is_Rational and line[1] != 0:
                values[variable] = tidy((found - substitute(line[0], values)) / line[1])
    for wanted, found in pairs:
        value, _ = scope.checked.attempt(substitute(wanted, values))
        if isinstance(value, Stuck) or not scope.facts.zero(value - found):
            return None
    return values


def instance(scope: Scope, lemma: Lemma, values: Values) -> Statement | None:
    """The lemma at `values` and its other variables at themselves, if it applies there."""
    scope, statement = scope.checked, lemma.statement
    try:
        values = {s: scope.tidy(value) for s, value in values.items() if s not in lemma.fixed}
        for symbol, value in values.items():
            if not scope.facts.admits(symbol, value):
                for condition in kinds.sign_conditions(symbol, value):
                    scope.fork(condition, urgent=False)
                return None
        if not all(holds(scope, substitute(condition, values)) for condition in statement.given):
            return None
        bare = replace(statement, given=())
        if statement.wherever_defined:
            # It says nothing of a point at which a side has no value.
            scope.condition(bare.mapped(lambda part: scope.put(part, values)).condition)
    except Stuck:
        return None
    return bare.mapped(lambda part: substitute(part, values))


def holds(scope: Scope, condition: Boolean) -> bool:
    """Whether a hypothesis, as written, follows from the facts."""
    if isinstance(condition, And):
        return all(holds(scope, part) for part in condition.args)
    if is_about_matrices(condition):
        return condition in scope.facts.about_matrices
    if not isinstance(condition, Every):
        normal = scope.condition(condition)
        if not (follows := scope.facts.entails(normal)):
            scope.fork(normal, urgent=False)
        return follows
    if condition in scope.facts.everywhere:
        return True
    if not condition.index.is_integer:
        return False
    index, facts = scope.facts.binding("integer")
    inside = scope.under(facts.assuming(*kinds.sign_conditions(condition.index, index)))
    return holds(inside, substitute(condition.condition, {condition.index: index}))


def require(scope: Scope, condition: Boolean) -> None:
    """A condition, as written, without which a formula has no value."""
    if scope.checking and not holds(scope, condition):
        raise Stuck("{} is needed for a value, and does not follow", condition, "add it to given=")


def valued(statement: Statement) -> Iterator[Expr]:
    """The sums, integrals and limits to which an equation between numbers grants a value."""
    terms = [statement.lhs, statement.rhs] if statement.relation is Relation.EQUAL else []
    while terms:
        term = terms.pop()
        if isinstance(term, LOOPS):
            yield term
        elif term.is_Add or term.is_Mul or term.is_Pow:
            terms += term.args


def facts_from(scope: Scope, lemma: Lemma, applications: Iterable[Quantity]) -> list[Statement]:
    """The instances of a lemma that bear on these applications of quantities."""
    if lemma.values:
        choices: list[Values | None] = [dict(lemma.values)]
    else:
        sides = (lemma.statement.lhs, lemma.statement.rhs)
        patterns = sorted({part for side in sides for part in side.atoms(Quantity)}, key=str)
        choices = [{}, *(match(scope, lemma, p, a) for a in applications for p in patterns)]
    distinct = {
        frozenset((symbol, value) for symbol, value in values.items() if symbol != value): values
        for values in choices
        if values is not None
    }
    found = (instance(scope, lemma, values) for values in distinct.values())
    return [statement for statement in found if statement is not None]
