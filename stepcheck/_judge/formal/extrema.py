"""The equations by which a stationary value of one function is a stationary value of another."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Abs, Add, Basic, Derivative, Dummy, Eq, Expr, Gt, Lt, Matrix, Mul, Ne, S, im

from stepcheck._judge.formal.dependence import mentions
from stepcheck._model import inert
from stepcheck._model.meanings.refusal import Unsupported
from stepcheck._model.nodes import Extremum
from stepcheck._model.statement import Relation, Statement


def without_extrema(statement: Statement) -> Iterator[Statement]:
    """The right side may have fewer variables, if the others are fixed by being stationary."""
    (left, mine), (right, theirs) = _opened(statement.lhs), _opened(statement.rhs)
    gone = [variable for variable in mine if variable not in theirs]
    if any(variable not in mine for variable in theirs):
        raise Unsupported(
            "the extremum on the right has a variable that the left one lacks",
            "put the one with more variables on the left",
        )
    for variable in (each for each in gone if each.is_Matrix or mentions(right, [each])):
        raise Unsupported(
            f"{variable} cannot be taken out of the extremum",
            "take out real symbols only, and leave none of them on the right",
        )
    given = [h for h in statement.given if _is_open(h) or not mentions(h, mine)]
    slopes = [Derivative(left, variable) for variable in gone]
    # A complex slope vanishes off the real line, where nothing would be compared.
    for slope in slopes:
        yield Statement(im(slope, evaluate=False), Relation.EQUAL, S.Zero, tuple(given))
    given += [Eq(slope, 0) for slope in slopes]
    yield replace(statement, lhs=left, rhs=right, given=tuple(given))
    if gone:
        # Then they move smoothly with the others. A Lagrange multiplier does not.
        curvature = Matrix([[Derivative(left, x, y) for x in gone] for y in gone])
        size = Abs(curvature.det(method="laplace"), evaluate=False)
        yield Statement(size, Relation.GREATER, S.Zero, tuple(given))


def _opened(side: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    """a + b·extr f is extr(a + b·f), for a number b."""
    found, mark = side.atoms(Extremum), Dummy()
    extremum = next(iter(found)) if len(found) == 1 else None
    outer = side if extremum is None else inert.replaced(side, {extremum: mark})
    slope = outer.diff(mark)
    if (
        extremum is None
        or not _is_summand(extremum, side)
        or not (slope.is_number and slope != 0)
        or mentions(outer, extremum.variables)
    ):
        raise Unsupported(
            "an extremum has no value, and can only be compared with another",
            "write each side as a + b*extremum(...), with a number b",
        )
    return inert.replaced(side, {extremum: extremum.body}), tuple(extremum.variables)


def _is_summand(extremum: Extremum, term: Basic) -> bool:
    """Under an average, a sum or a derivative, the stationary point would move."""
    inner = (part for part in term.args if part.has(extremum))
    return term == extremum or (
        isinstance(term, Add | Mul) and all(_is_summand(extremum, p) for p in inner)
    )


def _is_open(condition: Basic) -> bool:
    """To be stationary at the same point, two functions must agree all around it."""
    return isinstance(condition, Lt | Gt | Ne)
