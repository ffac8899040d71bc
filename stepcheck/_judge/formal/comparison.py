"""The ordinary equations on which an equation between formal integrals rests."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from sympy import (
    Basic,
    DiracDelta,
    Dummy,
    Eq,
    Expr,
    Function,
    Heaviside,
    IndexedBase,
    Integral,
    Limit,
    Ne,
    Q,
    S,
    Subs,
    Tuple,
)
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._judge.formal.gathering import Gatherer, is_mean
from stepcheck._judge.formal.extrema import without_extrema
from stepcheck._judge.formal.unfolding import Unfolder
from stepcheck._model import inert
from stepcheck._model.constructs import variables_of
from stepcheck._model.meanings.averages import is_average, randoms
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.nodes import Draw, Extremum, FormalIntegral
from stepcheck._model.quantity import is_formal
from stepcheck._model.statement import Statement

# A step or a δ is zero at most points, where any two integrands would agree.
_ARBITRARY = {Heaviside: Function("Theta"), DiracDelta: Function("delta")}


def without_formal_premises(statement: Statement) -> Statement:
    """To get from F = X to F = Y, show X = Y. No other formal hypothesis is of use."""
    premises = [h for h in statement.given if is_formal([h])]
    earlier = (h.rhs for h in premises if isinstance(h, Eq) and h.lhs == statement.lhs)
    given = tuple(h for h in statement.given if h not in premises)
    return replace(statement, lhs=next(earlier, statement.lhs), given=given)


@dataclass(frozen=True)
class Comparison:
    unfold: Unfolder

    def __call__(self, statement: Statement) -> Iterator[Statement]:
        statement = _innermost(statement)
        if Tuple(statement.lhs, statement.rhs).has(Extremum):
            return (part for each in without_extrema(statement) for part in self(each))
        unfolded = replace(
            statement, lhs=self.unfold(statement.lhs), rhs=self.unfold(statement.rhs)
        )
        return map(_with_arbitrary_data, _compared(unfolded))


def _innermost(statement: Statement) -> Statement:
    """The parts in which the sides differ, where all that is around them is the same."""
    left, right = statement.lhs, statement.rhs
    is_plain = left.is_Add or left.is_Mul or left.is_Pow or left.is_Function or is_mean(left)
    if type(left) is not type(right) or not (is_plain or isinstance(left, Limit | Subs)):
        return statement
    if left.is_Add or left.is_Mul:
        mine, theirs = Counter(left.args), Counter(right.args)
        pairs = list(zip_longest((mine - theirs).elements(), (theirs - mine).elements()))
    else:
        pairs = [(a, b) for a, b in zip_longest(left.args, right.args) if a != b]
    match pairs:
        case [(Expr() as a, Expr() as b)] if not a.is_Matrix and is_formal([a, b]):
            bound = variables_of(left)
            given = [h for h in statement.given if not h.has(*bound)] if bound else statement.given
            if isinstance(left, Subs):
                given = [*given, *(Eq(*pair) for pair in zip(bound, left.point, strict=True))]
            return _innermost(replace(statement, lhs=a, rhs=b, given=tuple(given)))
    return statement


def _compared(statement: Statement) -> Iterator[Statement]:
    sides = statement.lhs, statement.rhs
    if not any(side.has(FormalIntegral) for side in sides):
        yield statement
    elif (pairs := _pairs(*sides)) is not None:
        values = [Dummy("integral") for _ in pairs]
        for left, right in (pair for pair in pairs if pair[0] != pair[1]):
            yield from _under(statement, left.variables, left.args[0], right.args[0])
        lhs, rhs = (
            inert.replaced(side, dict(zip(integrals, values, strict=True)))
            for side, integrals in zip(sides, zip(*pairs, strict=True), strict=True)
        )
        if lhs != rhs:
            given = (*statement.given, *(Ne(value, 0) for value in values))
            yield replace(statement, lhs=lhs, rhs=rhs, given=given)
    else:
        mine, theirs = (_formal_variables(side) for side in sides)
        left = Gatherer(mine | theirs, frozenset(theirs))(sides[0])
        right = Gatherer(theirs | mine, frozenset(mine))(sides[1])
        if odd := set(left.variables) ^ set(right.variables):
            names = ", ".join(sorted({variable.name for variable in odd}))
            raise Unsupported(
                f"the sides are not integrals over the same variables: they differ in {names}",
                "quote the step that brings in each new variable",
            )
        yield from _under(statement, left.variables, left.integrand, right.integrand)


def _under(statement: Statement, variables: Basic, left: Expr, right: Expr) -> Iterator[Statement]:
    """A hypothesis on a namesake says nothing of the variable of an integral."""
    given = [h for h in statement.given if not h.has(*variables)]
    given += [Q.real_elements(each) for each in variables if each.is_Matrix]
    return _compared(replace(statement, lhs=left, rhs=right, given=tuple(given)))


def _formal_variables(side: Expr) -> dict[str, Expr]:
    integrals = sorted(side.atoms(FormalIntegral), key=lambda each: len(each.variables))
    return {variable.name: variable for each in integrals for variable in each.variables}


def _pairs(left: Expr, right: Expr) -> list[tuple[Expr, Expr]] | None:
    """The outermost integrals, if each has one over the same variables on the other side."""
    names = _formal_variables(Tuple(left, right)).keys()
    found: list[dict[frozenset[Expr], Expr]] = [{}, {}]
    for side, known in zip((left, right), found, strict=True):
        for integral, outer in _outermost(side, names, ()):
            first = known.setdefault(frozenset(integral.variables), integral)
            # One that varies along a sum or under a derivative is not a single number.
            if first != integral or any(v in integral.free_symbols for v in outer):
                return None
    if not found[0] or found[0].keys() != found[1].keys():
        return None
    return [(integral, found[1][key]) for key, integral in found[0].items()]


def _outermost(
    term: Basic, names: Collection[str], outer: tuple[Expr, ...]
) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """Each with the variables that run around it."""
    is_whole = isinstance(term, Integral) and all(
        x.name in names and ends == [-S.Infinity, S.Infinity] for x, *ends in term.limits
    )
    if is_whole or isinstance(term, FormalIntegral):
        yield term, outer
        return
    running = randoms(Tuple(*term.args)) if is_average(term) else variables_of(term)
    owners = (each.parent if isinstance(each, MatrixElement) else each for each in running)
    outer = (*outer, *owners)
    for part in inert.parts_of(term):
        yield from _outermost(part, names, outer)


def _with_arbitrary_data(statement: Statement) -> Statement:
    """It is to hold for any function in place of a step or a δ, and at every random outcome."""
    sides = Tuple(statement.lhs, statement.rhs)
    is_random = bool(randoms(sides))

    def change(part: Basic) -> Basic:
        if isinstance(part, Draw) and is_random and not any(map(is_average, sides.atoms(Expr))):
            return IndexedBase(part.args[0].name, real=part.is_extended_real)[part.args[1:]]
        is_usual = part.args[1:] in ((), (S.Half,))
        return (
            _ARBITRARY[type(part)](part.args[0]) if type(part) in _ARBITRARY and is_usual else part
        )

    lhs, rhs = (inert.mapped(side, change) for side in sides)
    return replace(statement, lhs=lhs, rhs=rhs)
