"""The ordinary equations on which an equation between formal integrals rests."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from sympy import (
    Basic,
    Derivative,
    DiracDelta,
    Dummy,
    Eq,
    Expr,
    Function,
    Heaviside,
    IndexedBase,
    Integral,
    Ne,
    S,
    Tuple,
    exp,
    log,
)
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._judge.formal.congruence import differing_parts, under, without_common_terms
from stepcheck._judge.formal.dependence import free_in, may_vary
from stepcheck._judge.formal.extrema import without_extrema
from stepcheck._judge.formal.gathering import Gatherer, letter
from stepcheck._judge.formal.unfolding import Unfolder
from stepcheck._model import inert
from stepcheck._model.binding import free_variables
from stepcheck._model.chain import Claim
from stepcheck._model.constructs import OPERATIONS, variables_of
from stepcheck._model.meanings.averages import has_law, is_average, randoms
from stepcheck._model.meanings.deltas import with_deltas_shown
from stepcheck._model.meanings.distributions import law_of
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.nodes import Draw, Extremum, FormalIntegral, MatrixProvided, Provided
from stepcheck._model.quantity import is_formal
from stepcheck._model.statement import Relation, Statement
from stepcheck._typeset import formula

# A step or a δ is zero at most points, where any two integrands would agree.
_ARBITRARY = {Heaviside: Function("Theta"), DiracDelta: Function("delta")}

STAND_IN = "X_"  # the start of the name of a number that stands for an integral

Pair = tuple[Any, Any]  # an integral of each side, or None


def from_premises(claim: Claim) -> Statement:
    """To get from F = X to F = Y, show X = Y. No other formal premise is of use."""
    statement = claim.statement
    premises = [h for each in claim.premises for h in each.relations if is_formal([h])]
    earlier = (h.rhs for h in premises if isinstance(h, Eq) and h.lhs == statement.lhs)
    regions = (h for each in claim.premises for h in each.conditions if h not in each.passed_on([]))
    given = tuple(dict.fromkeys(h for h in (*statement.given, *regions) if h not in premises))
    return replace(statement, lhs=next(earlier, statement.lhs), given=given)


def bare_hypotheses(claim: Claim) -> Statement:
    """The ordinary ones, with nothing claimed, so that they can be tested for a contradiction."""
    given = tuple(h for h in from_premises(claim).given if not is_formal([h]))
    return Statement(S.Zero, Relation.EQUAL, S.Zero, given)


def equations(statement: Statement, unfold: Unfolder) -> Iterator[Statement]:
    """If all of them hold, so does `statement`. None of them is formal."""
    if is_formal(statement.given):
        raise Unsupported(
            "a hypothesis has a formal integral or extremum",
            "state it as an earlier step with the same left side, and use follows_from=",
        )
    if statement.relation is not Relation.EQUAL and is_formal(statement.parts):
        raise Unsupported("a formal integral or extremum has no value", "use it in equations only")
    statement = differing_parts(statement)
    if unfold.is_quoted(statement):
        return
    if not is_formal(statement.parts):
        yield _with_arbitrary_data(statement)
        return
    if statement.lhs == statement.rhs:
        return
    if Tuple(statement.lhs, statement.rhs).has(Extremum):
        for each in without_extrema(statement):
            yield from equations(each, unfold)
        return
    sides = {"lhs": unfold(statement.lhs), "rhs": unfold.by_definitions(statement.rhs)}
    if sides["lhs"] == sides["rhs"]:
        return
    for each in _compared(replace(statement, **sides)):
        if each.lhs != each.rhs:
            yield _with_arbitrary_data(_without_met_conditions(each))


def _compared(statement: Statement) -> Iterator[Statement]:
    sides = Tuple(statement.lhs, statement.rhs)
    if sides.has(Extremum):
        raise Unsupported("a quantity hides an extremum", "write it out in this step")
    if not sides.has(FormalIntegral):
        yield statement
    else:
        try:
            variables, left, right = _gathered(*sides)
        except Unsupported:
            if (pairs := _pairs(*sides)) is None:
                raise
        else:
            yield from _under(statement, variables, left, right)
            return
        for left, right in (pair for pair in pairs if None not in pair and pair[0] != pair[1]):
            yield from _under(statement, left.variables, left.args[0], right.args[0])
        yield _with_arbitrary_integrals(statement, pairs)


def _gathered(lhs: Expr, rhs: Expr) -> tuple[tuple[Expr, ...], Expr, Expr]:
    """The variables of both sides, and the integrand of each."""
    mine, theirs = _formal_variables(lhs), _formal_variables(rhs)
    # An integral sign that moves outwards would capture it.
    for name in sorted({*map(letter, free_in(Tuple(lhs, rhs)))} & {*mine, *theirs}):
        raise Unsupported(f"{name} also stands outside its integral", "rename one")
    left = Gatherer(mine | theirs, frozenset(theirs))(lhs)
    right = Gatherer(theirs | mine, frozenset(mine))(rhs)
    if odd := set(left.variables) ^ set(right.variables):
        names = ", ".join(sorted({formula(variable).text for variable in odd}))
        raise Unsupported(
            f"the sides are not integrals over the same variables: they differ in {names}",
            "quote the step that brings in each new variable",
        )
    return left.variables, left.integrand, right.integrand


def _under(statement: Statement, variables: Basic, left: Expr, right: Expr) -> Iterator[Statement]:
    return _compared(without_common_terms(under(statement, variables, left, right)))


def _with_arbitrary_integrals(statement: Statement, pairs: list[Pair]) -> Statement:
    """One whose logarithm is taken is not zero, and is the exponential of that."""
    sides, given = Tuple(statement.lhs, statement.rhs), statement.given
    values: dict[Basic, Basic] = {}
    for number, pair in enumerate(pairs, start=1):
        value, integrals = Dummy(f"{STAND_IN}{number}"), [each for each in pair if each is not None]
        logarithms = [each for each in sides.atoms(log) if each.has(*integrals)]
        if any(each.args[0] not in integrals for each in logarithms):
            given += (Ne(value, 0),)
        elif logarithms:
            values |= dict.fromkeys(logarithms, value)
            value = exp(value)
        values |= dict.fromkeys(integrals, value)
    lhs, rhs = (inert.replaced(side, values) for side in sides)
    return replace(statement, lhs=lhs, rhs=rhs, given=given)


def _formal_variables(side: Expr) -> dict[str, Expr]:
    integrals = sorted(side.atoms(FormalIntegral), key=lambda each: len(each.variables))
    return {letter(variable): variable for each in integrals for variable in each.variables}


def _pairs(left: Expr, right: Expr) -> list[Pair] | None:
    """The outermost integrals, if each has one over the same variables on the other side.

    A derivative may also remove them all.
    """
    names = _formal_variables(Tuple(left, right)).keys()
    found: list[dict[frozenset[Expr], Expr]] = [{}, {}]
    for side, known in zip((left, right), found, strict=True):
        for integral, outer in _outermost(side, names, ()):
            first = known.setdefault(frozenset(integral.variables), integral)
            if first != integral or not _is_constant(integral, outer):
                return None
    mine, theirs = found
    is_one_sided = not (mine and theirs) and any(side.has(Derivative) for side in (left, right))
    if mine.keys() != theirs.keys():
        # An integral that is compared with none would take its conditions away unchecked.
        is_conditional = Tuple(*mine.values(), *theirs.values()).has(Provided, MatrixProvided)
        if is_conditional or not is_one_sided:
            return None
    return [(mine.get(key), theirs.get(key)) for key in mine | theirs]


def _is_constant(integral: Expr, outer: tuple[Expr, ...]) -> bool:
    """One that varies along a sum or under a derivative is not a single number."""
    return not any(may_vary(integral, variable) for variable in outer)


def _outermost(
    term: Basic, names: Collection[str], outer: tuple[Expr, ...]
) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """Each with the variables that run around it."""
    is_whole = isinstance(term, Integral) and all(
        letter(x) in names and ends == [-S.Infinity, S.Infinity] for x, *ends in term.limits
    )
    if is_whole or isinstance(term, FormalIntegral):
        yield term, outer
        return
    running = randoms(Tuple(*term.args)) if is_average(term) else variables_of(term)
    owners = (each.parent if isinstance(each, MatrixElement) else each for each in running)
    outer = (*outer, *owners)
    for part in inert.parts_of(term):
        yield from _outermost(part, names, outer)


def _without_met_conditions(statement: Statement) -> Statement:
    """Those that a definition or a lemma brought in, and that are hypotheses anyway."""
    binders = Tuple(statement.lhs, statement.rhs).atoms(*OPERATIONS)
    bound = [variable for binder in binders for variable in variables_of(binder)]

    def change(part: Basic) -> Basic:
        is_met = isinstance(part, Provided | MatrixProvided) and part.args[1] in statement.given
        return part.args[0] if is_met and not part.args[1].has(*bound) else part

    lhs, rhs = (inert.mapped(side, change) for side in (statement.lhs, statement.rhs))
    return replace(statement, lhs=lhs, rhs=rhs)


def _with_arbitrary_data(statement: Statement) -> Statement:
    """It is to hold for any function in place of a step or a δ, and at every random outcome."""
    sides = Tuple(statement.lhs, statement.rhs)
    sides = with_deltas_shown(sides, free_variables(sides))
    at_every_outcome = bool(randoms(sides)) and not any(map(is_average, sides.atoms(Expr)))
    stand_ins = {each.__name__ for kind, each in _ARBITRARY.items() if sides.has(kind)}
    for name in stand_ins & {type(applied).__name__ for applied in sides.atoms(AppliedUndef)}:
        raise Unsupported(f"a function is called {name}, like a step or a δ beside it", "rename it")

    def change(part: Basic) -> Basic:
        if isinstance(part, Draw) and at_every_outcome:
            variable, *indices = part.args
            is_real = part.is_extended_real or (
                has_law(variable) and law_of(variable).value.is_real
            )
            return IndexedBase(variable.name, real=is_real or None)[tuple(indices)]
        is_usual = part.args[1:] in ((), (S.Half,))
        return (
            _ARBITRARY[type(part)](part.args[0]) if type(part) in _ARBITRARY and is_usual else part
        )

    lhs, rhs = (inert.mapped(side, change) for side in sides)
    return replace(statement, lhs=lhs, rhs=rhs)
