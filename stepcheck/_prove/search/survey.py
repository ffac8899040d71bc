"""Whether any point satisfies the hypotheses, and some that seem to."""

from functools import lru_cache

from sympy import Dummy, Eq, Function, Indexed, Inverse, MatrixExpr, Pow, Rational, S, Symbol
from sympy.logic.boolalg import And, Boolean

from stepcheck._model.admission import admit, admitted
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.meanings.sorts import OPERATOR_SIZE
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definition, Definitions, reached_under
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.terms import Every, Point
from stepcheck._prove.core import hypotheses
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.scope import Scope, Work
from stepcheck._prove.core.smt import Answer
from stepcheck._prove.core.vocabulary import Stuck, relation
from stepcheck._prove.rules.matrix_algebra import Algebra
from stepcheck._prove.rules.normal import rewrite
from stepcheck._prove.search.attempt import Survey

# Points on a curve or surface cannot be guessed, so z3 completes these values to some.
TRIAL_VALUES = (Rational(1, 3), Rational(3, 4), Rational(-2, 5), S(2), S(7))
# An entry far enough along to be one of any sequence.
SOME_INDEX = S(5)


def survey(problem: Problem) -> Survey:
    try:
        problem = admit(problem)
    except Unsupported:
        return Survey()
    given = problem.statement.given
    return _survey(given, tuple(reached_under(given, problem.definitions)))


def is_impossible(conditions: tuple[Boolean, ...], definitions: Definitions) -> bool:
    """Whether it is certain that no point meets them all."""
    plain = (admitted(condition) for condition in conditions if not isinstance(condition, Every))
    try:
        known = admit(Problem(Statement(S.One, Relation.EQUAL, S.One), definitions)).definitions
        facts = hypotheses.assume(Scope(Work(rewrite, known), Facts()), plain)[0].facts
        return S.false in conditions or facts.contradictory()
    except (Stuck, Unsupported):
        return False


# The links of a step, its neighbours and its repairs mostly have the same hypotheses.
@lru_cache(maxsize=256)
def _survey(given: tuple[Boolean, ...], definitions: tuple[Definition, ...]) -> Survey:
    if not given:
        return Survey(inhabited=True)
    entries = [
        substitute(every.condition, {every.index: SOME_INDEX})
        for every in given
        if isinstance(every, Every) and Facts().admits(every.index, SOME_INDEX)
    ]
    plain: list[Boolean] = [condition for condition in given if not isinstance(condition, Every)]
    try:
        scope = Scope(Work(rewrite, {type(d.head): d for d in definitions}), Facts())
        scope, left_out = hypotheses.assume(scope, [*plain, *entries])
        facts = scope.facts
        if facts.contradictory():
            return Survey(empty=True)
        if facts.about_matrices:
            return Survey(
                inhabited=len(facts.about_matrices) == len(given) and _has_operators(scope)
            )
        # The numeric witness finds its own way between plain bounds.
        if all(map(_is_bound, [*plain, *entries])) and facts.satisfiable() is Answer.SATISFIABLE:
            points = []
        elif (point := facts.witness()) is None:
            return Survey()
        else:
            points = [point, *_on_surface(facts)] if any(c.has(Eq) for c in plain) else [point]
    except Stuck:
        return Survey()
    as_written = all(map(_is_polynomial, [*plain, *entries]))
    # Then a constant sequence will do.
    uniform = len(entries) == len(given) - len(plain) and not any(c.has(Indexed) for c in plain)
    uniform &= all(_is_uniform(every) for every in given if isinstance(every, Every))
    symbols = [{key: v for key, v in p.items() if isinstance(key, Symbol)} for p in points]
    return Survey(
        inhabited=facts.exact and as_written and uniform and not left_out,
        points=tuple(point for point in symbols if point),
    )


def _has_operators(scope: Scope) -> bool:
    """Relations from which 1 = 0 does not follow are met in their own algebra."""
    is_free = all(
        isinstance(each, Eq) and each.lhs.rows == OPERATOR_SIZE and not each.has(Inverse)
        for each in scope.facts.about_matrices
    )
    return is_free and Algebra(scope).rules.is_complete


def _is_bound(condition: Boolean) -> bool:
    if isinstance(condition, And):
        return all(map(_is_bound, condition.args))
    if not condition.is_Relational or condition.rel_op in ("==", "!="):
        return False
    return bool(isinstance(condition.lhs, Symbol | Indexed) and condition.rhs.is_Rational)


def _is_polynomial(condition: Boolean) -> bool:
    """Only then is nothing lost in normal form: 1/x + 1 > 1/x would lose that x is not zero."""
    powers = condition.atoms(Pow)
    natural = all(power.exp.is_Integer and power.exp > 0 for power in powers)
    return natural and not condition.atoms(Function, MatrixExpr, *OPERATIONS)


def _is_uniform(every: Every) -> bool:
    entries = {entry: Dummy() for entry in every.condition.atoms(Indexed)}
    in_step = all(entry.indices == (every.index,) for entry in entries)
    return in_step and every.index not in free_variables(every.condition.xreplace(entries))


def _on_surface(facts: Facts) -> list[Point]:
    variables = sorted({v for c in facts.conditions for v in free_variables(c)}, key=str)
    found = (
        facts.witness(relation(variables[i % len(variables)], "==", value))
        for i, value in enumerate(TRIAL_VALUES * 2 if variables else ())
    )
    return [point for point in found if point]
