"""Averages: sums and integrals where the weight is known, and linearity and independence always."""

from collections.abc import Sequence

from sympy import Add, Dummy, Expr, KroneckerDelta, Mul, Product, S, Sum, Symbol, Tuple

from stepcheck._model import inert
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.nodes import Average, Draw
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import separate, tidy
from stepcheck._prove.core.field import Field, in_order
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import (
    INFINITIES,
    Exp,
    Stuck,
    close,
    depends,
    outermost,
    relation,
)

MAX_DRAWS = 4  # whose indices may or may not be equal
LINEARITY, INDEPENDENCE = "linearity of the average", "independence"


def average(scope: Scope, term: Average) -> Expr:
    (bound,) = term.variables
    if _draws(term.function, bound):
        return _over_a_family(scope, term)
    if term.is_arbitrary:
        return _arbitrary(scope, term)
    if scope.checking and term.function.has(Average):
        _require_factors_to_exist(scope, term)
    kind = inert.Sum if bound.is_integer else inert.Integral
    return scope.normal(kind(Mul(*term.body, evaluate=False), (bound, *term.args[2:])))


def _require_factors_to_exist(scope: Scope, term: Average) -> None:
    """An inner average of zero would hide that E[XY] has no value where E[Y] has none."""
    (bound,) = term.variables
    flat = inert.mapped(
        term.function, lambda part: part.function if isinstance(part, Average) else part
    )
    inner = free_variables(flat) - free_variables(term.function)
    variable, inside = scope.between(
        "integer" if bound.is_integer else "real", *map(scope.end, term.args[2:])
    )
    body = inside.unchecked.at(flat, {bound: variable})
    for monomial, _ in separate(body, variable):
        if monomial != 1 and inner.isdisjoint(free_variables(monomial)):
            scope.normal(_like(term, substitute(monomial, {variable: bound}), bound))


def draw(scope: Scope, term: Draw) -> Expr:
    return Draw(term.args[0], *map(scope.tidy, term.args[1:]))


def _draws(term: Expr, variable: Symbol) -> list[Draw]:
    return sorted((each for each in term.atoms(Draw) if each.args[0] == variable), key=in_order)


def _like(term: Average, body: Expr, variable: Symbol) -> Expr:
    """The average of `body`, with `variable` in the place of that of `term`."""
    weight = substitute(term.weight, {term.variables[0]: variable})
    return Average(Tuple(body, weight), [variable], *term.args[2:])


def _arbitrary(scope: Scope, term: Average) -> Expr:
    """Every average that is written is taken to exist."""
    outcome, facts = scope.facts.binding("integer")
    inside = scope.under(facts)
    body, value = tidy(inside.at(term.function, {term.variables[0]: outcome})), S.Zero
    for monomial, coefficient in separate(body, outcome):
        atom = S.One if monomial == 1 else _like(term, *close(monomial, outcome))
        if atom != 1 and inside.is_real(monomial):
            scope.facts.learn(atom, kinds.REAL)
        value += coefficient * scope.facts.values.get(atom, atom)
    sign = next((s for s in (1, -1) if inside.is_real(body) and facts.nonnegative(s * body)), 0)
    for atom in Field([value]).atoms if sign else ():
        if isinstance(atom, Average):
            scope.facts.learn(atom, relation(tidy(sign * value), ">="))
    scope.note("the average is linear", Statement(term, Relation.EQUAL, value), LINEARITY)
    return value


def _over_a_family(scope: Scope, term: Average) -> Expr:
    (bound,) = term.variables
    variable, facts = scope.facts.binding("integer" if bound.is_integer else "real")
    body = scope.under(facts).at(term.function, {bound: variable})
    # No variable that a rule opens from here on may be taken for this one.
    fresh = Dummy(bound.name, **variable.assumptions0)
    parts = (
        coefficient
        * scope.normal(_of_monomial(term, substitute(monomial, {variable: fresh}), fresh))
        for monomial, coefficient in separate(body, variable)
    )
    value = Add(*parts)
    scope.note("the copies are independent", Statement(term, Relation.EQUAL, value), INDEPENDENCE)
    return value


def _of_monomial(term: Average, monomial: Expr, variable: Symbol) -> Expr:
    """The same average, in terms of simpler ones."""
    if monomial == 1:
        return S.One
    bases = [
        f.base if f.is_Pow and f.exp.is_Integer and f.exp > 0 else f
        for f in Mul.make_args(monomial)
    ]
    index = Dummy("i", integer=True)
    if (total := next((base for base in bases if isinstance(base, Sum)), None)) is not None:
        body, ends = _opened(total, index)
        return inert.Sum(_like(term, monomial / total * body, variable), (index, *ends))
    if not any(depends(loop, variable) for loop in monomial.atoms(Sum, Product, Average)):
        draws = _draws(monomial, variable)
        if len(draws) > MAX_DRAWS and not all(i.is_Integer for d in draws for i in d.args[1:]):
            raise Stuck("{} has too many random variables", monomial)
        return _by_coincidence(term, monomial, [], draws)
    factors, ranges = zip(*_multiplied(monomial, variable, index), strict=True)
    places = {tuple(at == index for at in d.args[1:]) for d in _draws(Mul(*factors), variable)}
    if len(set(ranges)) > 1 or len(places) > 1 or not any(*places):
        raise Stuck("{} is not seen to be a product of independent factors", monomial)
    return inert.Product(_like(term, Mul(*factors), variable), (index, *ranges[0]))


def _opened(loop: Expr, index: Symbol) -> tuple[Expr, tuple[Expr, Expr]]:
    body, bound, low, high = outermost(loop)
    if low in INFINITIES or high in INFINITIES:
        raise Stuck("the prover cannot take an average inside {}", loop)
    return substitute(body, {bound: index}), (low, high)


def _multiplied(
    monomial: Expr, variable: Symbol, index: Symbol
) -> list[tuple[Expr, tuple[Expr, Expr]]]:
    """Its factors as products over `index`: the exponential of a sum is one too."""
    found = []
    for factor in Mul.make_args(monomial):
        terms = separate(factor.args[0], variable) if isinstance(factor, Exp) else [(factor, None)]
        for loop, times in terms:
            if not isinstance(loop, Product if times is None else Sum):
                raise Stuck("{} is not seen to be a product of independent factors", monomial)
            body, ends = _opened(loop, index)
            found.append((body if times is None else Exp(times * body), ends))
    return found


def _by_coincidence(term: Average, body: Expr, apart: Sequence[Draw], rest: Sequence[Draw]) -> Expr:
    """The copies in `apart` are different ones. Each of the `rest` is one of them, or is new."""
    if not rest:
        for copy in apart:
            own = Dummy(copy.args[0].name, **copy.args[0].assumptions0)
            body = _like(term, inert.replaced(body, {copy: own}), own)
        return body
    first, *others = rest
    value = new = _by_coincidence(term, body, [*apart, first], others)
    for copy in (each for each in apart if len(each.args) == len(first.args)):
        same = Mul(*map(KroneckerDelta, first.args[1:], copy.args[1:]))
        if same != 0:
            value += same * (
                _by_coincidence(term, inert.replaced(body, {first: copy}), apart, others) - new
            )
    return value
