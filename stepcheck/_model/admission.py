"""The form in which both witnesses take a statement.

SymPy's equality, substitution and evaluation all go wrong on bound variables. So each bound
variable becomes a symbol that no author can have, and forgets its declared sign: it is only what
its range says. Each binder becomes its `inert` twin. What cannot be mended so is in `faults`.

Notations are replaced by their `meanings`, which may raise `Unsupported`.
"""

from dataclasses import replace
from functools import cache, lru_cache

from sympy import And, Basic, Derivative, Integral, Limit, Order, Subs, Symbol, Tuple
from sympy.assumptions import AppliedPredicate
from sympy.concrete.expr_with_limits import ExprWithLimits

from stepcheck._model.inert import is_rewriting, parts_of, replaced, verbatim
from stepcheck._model.meanings import averages, sorts, variations
from stepcheck._model.meanings.deltas import with_deltas_integrated, with_deltas_shown
from stepcheck._model.meanings.orders import without_orders
from stepcheck._model.meanings.predicates import predicate, with_implied
from stepcheck._model.meanings.refusal import Meaningless
from stepcheck._model.meanings.written_out import (
    is_always_written_out,
    with_paths_shown,
    written_out,
)
from stepcheck._model.nodes import Binder, BoundMatrix, BoundVariable
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definition, Definitions
from stepcheck._model.statement import Statement


def admit(problem: Problem) -> Problem:
    stated = problem.definitions
    definitions = {kind: admit_definition(each, stated) for kind, each in stated.items()}
    statement = admit_statement(problem.statement, stated)
    return replace(problem, statement=statement, definitions=definitions)


def admit_definition(definition: Definition, definitions: Definitions) -> Definition:
    if is_always_written_out(definition, definitions):
        return definition
    return _definition(with_paths_shown(definition, definitions, admitted))


def admit_statement(statement: Statement, definitions: Definitions) -> Statement:
    statement = statement.mapped(lambda part: written_out(part, definitions, admitted))
    sorts.refuse_other_operators(statement.parts)
    if any(part.has(Order) for part in statement.parts):
        statement = without_orders(statement)
    statement = sorts.with_whole_sizes(with_deltas_integrated(statement))
    for variable in averages.randoms(Tuple(statement.lhs, statement.rhs)):
        raise Meaningless(
            f"the random variable {variable} stands outside an average",
            "put it under Expectation, Variance or Probability",
        )
    lhs, rhs = sorts.alike(admitted(statement.lhs), admitted(statement.rhs))
    conditions = (
        admitted(averages.surely(condition)) for condition in with_implied(statement.given)
    )
    given = tuple(
        dict.fromkeys(part for condition in conditions for part in And.make_args(condition))
    )
    tolerance = (
        statement.tolerance if statement.tolerance is None else admitted(statement.tolerance)
    )
    return replace(statement, lhs=lhs, rhs=rhs, given=given, tolerance=tolerance)


@lru_cache(maxsize=2_000)
def _definition(definition: Definition) -> Definition:
    body = None if definition.body is None else admitted(with_deltas_shown(definition.body))
    return replace(definition, body=body, given=tuple(map(admitted, definition.given)))


# By identity, since SymPy's equality is what cannot be trusted. Each entry keeps its key alive.
_known: dict[int, tuple[Basic, Basic]] = {}
_MOST_KNOWN = 50_000


def admitted(term: Basic) -> Basic:
    if not parts_of(term):
        is_operator = isinstance(term, Symbol) and not term.is_commutative
        return sorts.operator(term) if is_operator else term
    if id(term) not in _known:
        if len(_known) > _MOST_KNOWN:
            _known.clear()
        _known[id(term)] = term, _meaning(term)
    return _known[id(term)][1]


def _meaning(term: Basic) -> Basic:
    if isinstance(term, Derivative) and any(variations.is_path(v) for v, _ in term.variable_count):
        return admitted(variations.by_paths(*term.args))
    parts = [admitted(part) for part in term.args]
    if averages.is_average(term):
        return averages.average(term, parts, admitted)
    if isinstance(term, AppliedPredicate):
        return predicate(term, parts[1])
    if (found := sorts.sorted_out(term, parts)) is not None:
        return admitted(found) if isinstance(term, Derivative | Integral) else _renamed(found)
    changed = is_rewriting(term) or any(a is not b for a, b in zip(parts, term.args, strict=True))
    return _renamed(verbatim(term, parts) if changed else term)


def _renamed(term: Basic) -> Basic:
    """`term` with its own variables renamed. Those of its parts already are."""
    if isinstance(term, ExprWithLimits):
        *inner, (variable, *ends) = term.limits
        if len(ends) != 2:
            return term
        body = _renamed(term.func(term.function, *inner)) if inner else term.function
        body, (variable,) = _within(body, [variable])
        return term.func(body, (variable, *ends))
    if isinstance(term, Limit):
        body, (variable,) = _within(term.args[0], [term.args[1]])
        return Limit(body, variable, *term.args[2:])
    if isinstance(term, Subs):
        return term.func(*_within(term.expr, term.variables), term.point)
    if isinstance(term, Binder):
        return term.func(*_within(term.body, term.variables), *term.args[2:])
    return term


def _within(body: Basic, variables: "list[Basic] | Tuple") -> tuple[Basic, list[Basic]]:
    """The level exceeds that of every binder in `body`, so none of those captures it."""
    bound = (BoundVariable, BoundMatrix)
    plain = [
        v for v in variables if (v.is_Matrix or isinstance(v, Symbol)) and not isinstance(v, bound)
    ]
    level = max((v.level for v in body.atoms(*bound)), default=0)
    fresh = {old: _like(old, level + 1 + offset) for offset, old in enumerate(plain)}
    return replaced(body, fresh) if fresh else body, [fresh.get(v, v) for v in variables]


def _like(symbol: Symbol, level: int) -> Symbol:
    if symbol.is_Matrix:
        return _of_level(BoundMatrix, level)(symbol.name, *symbol.shape)
    kinds = {kind: True for kind in ("integer", "real") if getattr(symbol, f"is_{kind}")}
    return _of_level(BoundVariable, level)(symbol.name, **kinds)


@cache
def _of_level(kind: type, level: int) -> type:
    return type(f"{kind.__name__}{level}", (kind,), {"level": level})
