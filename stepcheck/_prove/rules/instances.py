"""What hypotheses on whole sequences and functions say of the entries and values in a formula."""

from collections.abc import Iterator
from itertools import product

from sympy import Add, And, Basic, Derivative, Eq, Expr, Indexed, Mul, Or, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from stepcheck._model import inert
from stepcheck._model.binding import substitute
from stepcheck._model.terms import unwrapped
from stepcheck._prove.core.algebra import tidy
from stepcheck._prove.core.field import Field, in_order
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import Smooth, Stuck, is_local, relation

MAX_INSTANCES = 24
ROUNDS = 2  # an instance brings in further values


def instances(scope: Scope, term: Basic) -> list[Boolean]:
    """In normal form. An equation between functions is differentiated as often as they are."""
    found: dict[Boolean, None] = {}
    for _ in range(ROUNDS if scope.facts.everywhere else 0):
        for datum in sorted(Tuple(term, *found).atoms(Indexed, AppliedUndef, Smooth), key=in_order):
            if len(found) < MAX_INSTANCES and not is_local(datum, scope.facts.locals):
                found |= dict.fromkeys(_about(scope, datum))
    return list(found)


def _about(scope: Scope, datum: Expr) -> Iterator[Boolean]:
    for hypothesis in scope.facts.everywhere:
        variables, conditions = unwrapped(hypothesis)
        for condition in And.make_args(conditions):
            for pattern in sorted(condition.atoms(Indexed, AppliedUndef), key=in_order):
                values = _matched(pattern, datum, variables)
                if values and all(scope.facts.admits(*pair) for pair in values.items()):
                    yield from _at(scope, condition, values, pattern, datum)


def _matched(pattern: Expr, datum: Expr, variables: list[Symbol]) -> dict[Symbol, Expr] | None:
    if isinstance(datum, Indexed):
        alike = isinstance(pattern, Indexed) and pattern.base == datum.base
    else:
        alike = pattern.func == getattr(datum, "function", datum.func)
    if not alike or len(pattern.args) != len(datum.args):
        return None
    values = {}
    for wanted, found in list(zip(pattern.args, datum.args, strict=True))[
        isinstance(datum, Indexed) :
    ]:
        shift, variable = wanted.as_coeff_Add()
        if variable in variables:
            values[variable] = tidy(found - shift)
    return values if len(values) == len(variables) else None


def _at(
    scope: Scope, condition: Boolean, values: dict[Symbol, Expr], pattern: Expr, datum: Expr
) -> Iterator[Boolean]:
    counts = dict(zip(pattern.args, getattr(datum, "orders", ()), strict=False))
    moving = [v for v in values if counts.get(v) and isinstance(condition, Eq) and not v.is_integer]
    for orders in product(*(range(counts[v] + 1) for v in moving)):
        by = [pair for pair in zip(moving, orders, strict=True) if pair[1]]
        try:
            if by:
                slope = Derivative(Add(condition.lhs, -condition.rhs, evaluate=False), *by)
                there = inert.Subs(slope, list(values), list(values.values()))
                yield relation(scope.checked.tidy(there), "==")
            else:
                yield scope.unchecked.condition(substitute(condition, values))
        except Stuck:
            continue


def reduced(scope: Scope, term: Expr) -> Expr:
    """With the powers of each entry lowered by an equation on it alone: s² is 1 for a spin."""
    for condition in instances(scope, term):
        options = Or.make_args(condition)
        if not all(isinstance(option, Eq) for option in options):
            continue
        zero = tidy(Mul(*(option.lhs - option.rhs for option in options)))
        field = Field([term, zero])
        (top, bottom), (divisor, below) = field.quotient(term), field.quotient(zero)
        if below.is_constant() and sum(degree > 0 for degree in divisor.degrees()) == 1:
            term = field.polynomial(top % divisor) / field.polynomial(bottom)
    return term
