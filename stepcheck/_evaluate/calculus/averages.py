"""Averages: a sum or an integral against the weight, or a sum over a few arbitrary outcomes.

Nested quadrature is dear. So a body is first taken apart into products of independent factors.
"""

from collections.abc import Callable
from functools import cache

from flint import fmpq
from sympy import Add, Basic, Dummy, Expr, Mul, Product, Sum, Symbol, Tuple, exp

from stepcheck._evaluate.compile.compiler import Code, Compiler, Frame, Varying, builds, weight
from stepcheck._evaluate.numbers.arithmetic import divide
from stepcheck._evaluate.numbers.exact import Value
from stepcheck._evaluate.numbers.failures import Diverges, MayDiverge, TooCostly, Undefined
from stepcheck._evaluate.numbers.meter import meter
from stepcheck._evaluate.numbers.values import ZERO, Infinity, integer
from stepcheck._model import inert
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.nodes import Average, Draw

Laws = dict[Symbol, Average]  # for each variable, an average over its law

MOST_DRAWS, MOST_TERMS = 40, 700
TERM_COST = 150  # of building one with SymPy


class _Single(Average):
    """One that is not taken apart any further."""


@builds(Average)
def _average(compiler: Compiler, term: Average, _: Varying) -> Code:
    laws: Laws = {}
    body = term
    while type(body) is Average and laws.keys().isdisjoint(
        free_variables(Tuple(body.weight, *body.args[2:]))
    ):
        laws[body.variables[0]], body = body, body.function
    draws = [draw for draw in body.atoms(Draw) if draw.args[0] in laws]
    ends = [loop.limits for loop in body.atoms(Sum, Product) if loop.has(*draws)] if draws else []
    places = Tuple(*(Tuple(*each) for each in ends), *(Tuple(*draw.args[1:]) for draw in draws))
    counters = sorted(free_variables(places) & free_variables(term), key=str)
    slots = [compiler.slot(counter) for counter in counters]

    @cache
    def compiled(*values: int) -> tuple[Code, float, bool]:
        whole, own = body, laws
        if draws:
            whole, own = _drawn(substitute(body, dict(zip(counters, values, strict=True))), laws)
        apart = _apart(whole, own)
        return compiler.code(apart), weight(apart), not isinstance(apart, _Single)

    def code(frame: Frame) -> Value:
        values = [integer(frame[slot]) for slot in slots]
        if None in values:
            raise Undefined("the number of a copy is not an integer")
        value, cost, in_parts = compiled(*values)
        meter.spend(cost * meter.light)
        try:
            found = value(frame)
            if not (in_parts and type(found) is Infinity):
                return found
        except (Diverges, Undefined):
            if not in_parts:
                raise
        raise MayDiverge("a part of an average has no value")

    return code


def _drawn(body: Expr, laws: Laws) -> tuple[Expr, Laws]:
    """With its sums written out, and a variable of its own for each copy."""
    copies: dict[Basic, Symbol] = {}

    def written(part: Basic) -> Basic:
        if not any(draw.args[0] in laws for draw in part.atoms(Draw)):
            return part
        meter.spend(TERM_COST / 10)
        if isinstance(part, Draw):
            if not all(index.is_Integer for index in part.args[1:]):
                raise TooCostly("a copy of a random variable is numbered by an integration")
            return copies.setdefault(part, Dummy(**part.args[0].assumptions0))
        if not isinstance(part, Sum | Product):
            return inert.held(part, [written(each) for each in part.args])
        *inner, (index, low, high) = part.limits
        if (
            not (low.is_Integer and high.is_Integer)
            or high - low >= MOST_DRAWS
            or len(copies) > MOST_DRAWS
        ):
            raise TooCostly("an average has too many random variables")
        if high < low - 1:
            raise Undefined("the ends of a sum or product are in the wrong order")
        each = part.func(part.function, *inner) if inner else part.function
        items = (written(substitute(each, {index: at})) for at in range(low, high + 1))
        return (Add if isinstance(part, Sum) else Mul)(*items)

    return written(body), laws | {own: laws[draw.args[0]] for draw, own in copies.items()}


def _apart(body: Expr, laws: Laws) -> Expr:
    """E[f(X)·g(Y)] is E f(X) · E g(Y), and the average of a sum is the sum of the averages."""
    variables = sorted(free_variables(body) & laws.keys(), key=lambda v: v.sort_key())
    if len(variables) > 1:
        if body.is_Add:
            meter.spend(TERM_COST * len(body.args))
            return Add(*(_apart(part, laws) for part in body.args), evaluate=False)
        groups = _independent(body, laws)
        if len(groups) > 1:
            return Mul(*(_apart(group, laws) for group in groups), evaluate=False)
        if 1 < _count(body, laws) <= MOST_TERMS:
            return _apart(_multiplied_out(body, laws), laws)
    for variable in variables:
        law = laws[variable]
        # Under its law's own name, equal averages of different copies are computed once.
        (name,) = law.variables if len(variables) == 1 else [variable]
        density = substitute(law.weight, {law.variables[0]: name})
        body = _Single(Tuple(substitute(body, {variable: name}), density), [name], *law.args[2:])
    return body


def _independent(body: Expr, laws: Laws) -> list[Expr]:
    groups: dict[frozenset[Symbol], list[Expr]] = {}
    for factor in _factors(body):
        own = free_variables(factor) & laws.keys()
        linked = [key for key in groups if key & own or key == own]
        members = [member for key in linked for member in groups.pop(key)]
        groups[frozenset(own).union(*linked)] = [*members, factor]
    return [Mul(*members, evaluate=False) for members in groups.values()]


def _factors(body: Expr) -> list[Expr]:
    if body.is_Mul:
        return [factor for part in body.args for factor in _factors(part)]
    if isinstance(body, exp):
        return [exp(part, evaluate=False) for part in Add.make_args(body.exp.expand(deep=False))]
    return [body]


def _count(body: Expr, laws: Laws) -> int:
    """How many terms multiplying it out would give, before like ones are gathered."""
    return int(_expansion(body, laws, lambda _: 1))


def _multiplied_out(body: Expr, laws: Laws) -> Expr:
    names: dict[Expr, Dummy] = {}
    polynomial = _expansion(body, laws, lambda part: names.setdefault(part, Dummy()))
    return polynomial.expand().xreplace({name: part for part, name in names.items()})


def _expansion(body: Expr, laws: Laws, leaf: Callable[[Expr], Value]) -> Value:
    """`body` as a polynomial in parts that have at most one random variable."""
    if len(free_variables(body) & laws.keys()) > 1:
        if body.is_Add or body.is_Mul:
            return (Add if body.is_Add else Mul)(*(_expansion(p, laws, leaf) for p in body.args))
        if body.is_Pow and body.exp.is_Integer and body.exp > 0:
            return _expansion(body.base, laws, leaf) ** body.exp
    return leaf(body)


@builds(_Single)
def _single(compiler: Compiler, term: Average, _: Varying) -> Code:
    (variable,) = term.variables
    if not term.is_arbitrary:
        kind = inert.Sum if variable.is_integer else inert.Integral
        body = Mul(term.function, term.weight, evaluate=False)
        return compiler.code(kind(body, (variable, *term.args[2:])))
    slot, value, cost = compiler.slot(variable), compiler.code(term.function), weight(term.function)

    def code(frame: Frame) -> Value:
        weights = compiler.data.outcomes()
        meter.spend(len(weights) * (3 + cost) * meter.light)
        terms = (each * value(frame | {slot: fmpq(j)}) for j, each in enumerate(weights, start=1))
        return divide(sum(terms, ZERO), sum(weights, ZERO))

    return code
