"""Derivatives of and by matrices, through differentials; and the Gaussian integral over a vector.

A differential is taken of the formula as written, in which the variable is still bound. So no
hypothesis on the place, such as symmetry, can reach it.
"""

from collections.abc import Iterator

import sympy
from sympy import Basic, Derivative, Determinant, Dummy, Expr, Inverse, MatAdd, MatMul, S, Trace
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._model import inert
from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.nodes import Basis, BoundMatrix, Gradient, MatrixProvided, VectorIntegral
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core.algebra import coefficients
from stepcheck._prove.core.field import Field
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import Stuck
from stepcheck._prove.core.words import Polynomial, add, scale
from stepcheck._prove.rules.matrix_algebra import MAX_POWER, Algebra, word_of, written

NUMBERS = (Trace, Determinant, MatrixElement)
METHOD = "differentials"


def gradient(scope: Scope, term: Gradient) -> Expr:
    body, (variable,), place = term.args
    step = (
        BoundMatrix(f"d{variable.name}{len(scope.work.rewriting)}", *variable.shape)
        if variable.is_Matrix
        else S.One
    )
    algebra = Algebra(scope)
    for part in (place, _at(body, variable, place)):
        _ = algebra.of(part) if part.is_Matrix else scope.normal(part)
    change = _at(_differential(scope, body, variable, step), variable, place)
    if not variable.is_Matrix:
        found = algebra.of(change)
    elif body.is_Matrix:
        found = algebra.transposed(_jacobian(algebra, algebra.of(change), step))
    else:
        found = _coefficient(algebra, scope.tidy(change), step)
    value = written(algebra.settled(found), term.shape)
    scope.note("differentiate", Statement(term, Relation.EQUAL, value), METHOD)
    return value


def by_an_entry(scope: Scope, term: MatrixElement) -> Expr:
    """One entry of the gradient of a number is its derivative along that entry."""
    body, (variable,), place = term.parent.args
    scope.normal(MatrixElement(place, *term.args[1:]))
    scope.normal(_at(body, variable, place))
    row, column = (
        sympy.Identity(1) if size == 1 else Basis(S(size), scope.tidy(index))
        for size, index in zip(variable.shape, term.args[1:], strict=True)
    )
    step = MatMul(row, sympy.Transpose(column))
    scope.work.methods[METHOD] = None
    return scope.normal(_at(_differential(scope, body, variable, step), variable, place))


def by_a_number(scope: Scope, term: Derivative) -> Expr:
    """Of a formula in which the variable stands inside a trace, a determinant or an entry."""
    *inner, (variable, order) = term.variable_count
    if inner or order != 1:
        raise Stuck("the prover differentiates {} only once", term.expr)
    scope.normal(term.expr)
    scope.work.methods[METHOD] = None
    return scope.normal(_differential(scope, term.expr, variable, S.One))


def _at(term: Expr, variable: Expr, place: Expr) -> Expr:
    return substitute(term, {variable: place}, inert.verbatim)


def _differential(scope: Scope, term: Expr, variable: Expr, step: Expr) -> Expr:
    def d(part: Expr) -> Expr:
        return _differential(scope, part, variable, step)

    if variable not in free_variables(term):
        return sympy.ZeroMatrix(*term.shape) if term.is_Matrix else S.Zero
    if term == variable:
        return step
    match term:
        case MatAdd():
            return MatAdd(*map(d, term.args))
        case MatMul():
            parts = term.args
            moving = (j for j, part in enumerate(parts) if variable in free_variables(part))
            return MatAdd(*(MatMul(*parts[:j], d(parts[j]), *parts[j + 1 :]) for j in moving))
        case sympy.Transpose() | Trace():
            return term.func(d(term.arg))
        case MatrixElement() if variable not in free_variables(sympy.Tuple(*term.args[1:])):
            return MatrixElement(d(term.parent), *term.args[1:])
        case sympy.MatPow() if term.exp == -1:
            return MatMul(-1, term, d(term.base), term)
        case sympy.MatPow() if term.exp.is_Integer and 0 < abs(term.exp) <= MAX_POWER:
            return d(
                MatMul(*[term.base if term.exp > 0 else Inverse(term.base)] * abs(int(term.exp)))
            )
        case Determinant():
            return term * Trace(MatMul(Inverse(term.arg), d(term.arg)))
        case MatrixProvided() if variable not in free_variables(term.args[1]):
            return d(term.args[0])
        case Gradient() if variable.is_Matrix:
            # The outer caller has checked, at its place, that this inner one has a value.
            return d(gradient(scope.unchecked, term))
    if term.is_Matrix or isinstance(term, NUMBERS):
        raise Stuck("the prover cannot differentiate {}", term)
    along = Dummy("epsilon")
    moved = {part: part + along * d(part) for part in _leaves(term, variable)}
    return inert.Subs(Derivative(inert.replaced(term, moved), along), [along], [S.Zero])


def _leaves(term: Basic, variable: Expr) -> Iterator[Expr]:
    """The numbers through which `term` depends on the variable."""
    if variable not in free_variables(term):
        return
    if term == variable or isinstance(term, NUMBERS):
        yield term
    elif isinstance(term, OPERATIONS) and not isinstance(term, sympy.Sum):
        raise Stuck("the prover cannot differentiate {}", term)
    else:
        yield from (leaf for part in term.args for leaf in _leaves(part, variable))


def _coefficient(algebra: Algebra, change: Expr, step: Expr) -> Polynomial:
    """The G for which `change` is tr(Gᵀ·step)."""
    found: Polynomial = {}
    for atom in (atom for atom in Field([change]).atoms if atom.has(step)):
        mark = Dummy()
        line = coefficients(inert.replaced(change, {atom: mark}), mark, 1)
        word = word_of(atom) if isinstance(atom, Trace | MatrixElement) else ()
        places = [j for j, letter in enumerate(word) if letter.has(step)]
        if line is None or line[1].has(step) or len(places) != 1:
            raise Stuck("the prover cannot read a gradient off {}", change)
        (j,), change = places, line[0]
        rest = {word[j + 1 :] + word[:j]: line[1]}
        found = add(found, algebra.transposed(rest) if word[j] == step else rest)
    if change != 0:
        raise Stuck("the prover cannot read a gradient off {}", change)
    return found


def _jacobian(algebra: Algebra, change: Polynomial, step: Expr) -> Polynomial:
    """The J for which the column `change` is J·step."""
    parts = (
        {word[:-1]: times}
        if word[-1:] == (step,)
        else algebra.times({word: S.One}, algebra.transposed(_coefficient(algebra, times, step)))
        for word, times in change.items()
    )
    return add(*parts)


def gaussian_integral(scope: Scope, term: VectorIntegral) -> Expr:
    """∫ exp(c + bᵀx − xᵀAx/2) dx = (2π)^(n/2)·exp(c + bᵀA⁻¹b/2)/√det A, for a definite A."""
    (x,), algebra = term.variables, Algebra(scope)
    factors = inert.factors_of(term.body)
    bells = [factor for factor in factors if factor.has(x)]
    if not all(isinstance(bell, sympy.exp) for bell in bells):
        raise Stuck("the prover integrates over a vector only a plain Gaussian")
    exponent, origin = sympy.Add(*(bell.exp for bell in bells)), sympy.ZeroMatrix(*x.shape)
    other = BoundMatrix(f"{x.name}'", *x.shape)
    slope = gradient(scope, Gradient(exponent, [x], other))
    precision = scale(-1, algebra.of(Gradient(slope, [other], x)))
    matrix, source = written(precision, (x.rows, x.rows)), _at(slope, other, origin)
    if matrix.has(x) or not algebra.is_definite(precision):
        raise Stuck("{} is not known to be constant and positive definite", matrix)
    peak = MatrixElement(MatMul(sympy.Transpose(source), Inverse(matrix), source), 0, 0) / 2
    value = (2 * sympy.pi) ** (x.rows / S(2)) / sympy.sqrt(Determinant(matrix))
    value *= sympy.exp(_at(exponent, x, origin) + peak, evaluate=False)
    value = scope.normal(sympy.Mul(value, *(f for f in factors if f not in bells), evaluate=False))
    scope.note("integrate", Statement(term, Relation.EQUAL, value), "the Gaussian integral")
    return value
