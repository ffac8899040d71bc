"""The normaliser: which rule serves which kind of expression."""

from collections.abc import Callable

import sympy
from sympy import Expr, Indexed, Piecewise, S, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._model import inert, nodes
from stepcheck._model.binding import substitute
from stepcheck._model.quantity import Quantity
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import (
    Exp,
    Power,
    Smooth,
    Stuck,
    Vanishing,
    depends,
    negation,
    relation,
)
from stepcheck._prove.rules import (
    averages,
    deltas,
    derivatives,
    functions,
    integrals,
    lemmas,
    limits,
    matrices,
    matrix_calculus,
    powers,
    quantities,
    solutions,
    sums,
)

_CONSTANTS = {S.Exp1: Exp(1), S.GoldenRatio: (1 + sympy.sqrt(5)) / 2}


def rewrite(scope: Scope, term: Expr) -> Expr:
    """One level of `Scope.normal`."""
    if isinstance(term, Symbol):
        return _symbol(scope, term)
    if isinstance(term, sympy.NumberSymbol) or term is S.ImaginaryUnit:
        return _CONSTANTS.get(term, term)
    if isinstance(term, Quantity):
        return quantities.applied(scope, term)
    if isinstance(term, AppliedUndef | Smooth):
        function = term.function if isinstance(term, Smooth) and not any(term.orders) else term.func
        return function(*map(scope.tidy, term.args))
    if rule := next(filter(None, map(_STRUCTURES.get, type(term).__mro__)), None):
        return rule(scope, term)
    if term.is_Atom or term.is_Matrix or not all(isinstance(part, Expr) for part in term.args):
        raise Stuck("the prover has no rule for {}", term)
    if term.is_Add or term.is_Mul:
        return term.func(*map(scope.normal, term.args))
    if term.is_Pow or isinstance(term, Power):
        return powers.power(scope, *map(scope.normal, term.args))
    return functions.function(scope, term)


def _symbol(scope: Scope, symbol: Symbol) -> Expr:
    if symbol.is_finite is False or symbol.is_commutative is False:
        raise Stuck("{} is not a number", symbol)
    solved = scope.work.solved
    return scope.unchecked.normal(solved[symbol]) if symbol in solved else symbol


def _entry(scope: Scope, entry: Indexed) -> Expr:
    entry = entry.base[tuple(map(scope.tidy, entry.indices))]
    for every in scope.facts.everywhere:
        for part in sympy.And.make_args(every.condition):
            defines = isinstance(part, sympy.Eq) and part.lhs == entry.base[every.index]
            if defines and len(entry.indices) == 1 and not part.rhs.has(entry.base):
                (index,) = entry.indices
                if scope.facts.admits(every.index, index):
                    return scope.unchecked.normal(substitute(part.rhs, {every.index: index}))
    return entry


def _piecewise(scope: Scope, term: Piecewise) -> Expr:
    kept = []
    for value, guard in term.args:
        condition = scope.condition(guard)
        if scope.facts.entails(condition):
            kept.append((scope.tidy(value), S.true))
            break
        if not scope.facts.entails(negation(condition)):
            scope.fork(condition)
            kept.append((scope.assuming(condition).tidy(value), condition))
            scope = scope.assuming(negation(condition))
    else:
        if scope.checking or not kept:
            raise Stuck("the cases of {} do not cover the domain", term)
        kept[-1] = kept[-1][0], S.true
    return kept[0][0] if len(kept) == 1 else inert.Piecewise(*kept)


def _substitution(scope: Scope, term: sympy.Subs) -> Expr:
    values = dict(zip(term.variables, term.point, strict=True))
    for place in term.point if scope.checking else ():
        scope.normal(place)  # it must have a value even if the body does not read it
    if isinstance(term.expr, sympy.Derivative):
        return derivatives.derivative(scope, term.expr, values)
    written = substitute(term.expr, values)
    if isinstance(written, sympy.Subs) and written.expr == term.expr:
        raise Stuck("the prover has no rule for {}", term)
    return scope.at(term.expr, values)


def _delta(scope: Scope, term: sympy.KroneckerDelta) -> Expr:
    if len(term.args) != 2:
        raise Stuck("the prover has no rule for {}", term)
    same = relation(term.args[0], "==", term.args[1])
    return scope.normal(inert.Piecewise((1, same), (0, True)))


def _element(scope: Scope, term: Expr) -> Expr:
    matrix = term.parent
    if isinstance(matrix, nodes.Gradient) and not matrix.body.is_Matrix:
        return matrix_calculus.by_an_entry(scope, term)
    return matrices.element(scope, term)


def _derivative(scope: Scope, term: sympy.Derivative) -> Expr:
    variable = term.variable_count[-1][0]
    numbers = term.expr.atoms(*matrix_calculus.NUMBERS)
    if any(depends(part, variable) and part.has(sympy.MatrixSymbol) for part in numbers):
        return matrix_calculus.by_a_number(scope, term)
    return derivatives.derivative(scope, term)


def _provided(scope: Scope, term: nodes.Provided) -> Expr:
    lemmas.require(scope, term.args[1])
    return scope.normal(term.args[0])


_STRUCTURES: dict[type, Callable[[Scope, Expr], Expr]] = {
    Indexed: _entry,
    Piecewise: _piecewise,
    sympy.KroneckerDelta: _delta,
    Vanishing: lambda _, term: term,
    sympy.Subs: _substitution,
    sympy.Derivative: _derivative,
    sympy.DiracDelta: deltas.delta,
    sympy.Sum: sums.total,
    sympy.Product: sums.product,
    sympy.Integral: integrals.integral,
    sympy.Limit: limits.finite_limit,
    sympy.Determinant: matrices.determinant,
    sympy.Trace: matrices.trace,
    sympy.matrices.expressions.matexpr.MatrixElement: _element,
    nodes.Gradient: matrix_calculus.gradient,
    nodes.VectorIntegral: matrix_calculus.gaussian_integral,
    nodes.Average: averages.average,
    nodes.Draw: averages.draw,
    nodes.Root: solutions.root,
    nodes.Maximum: solutions.extremum,
    nodes.Remainder: limits.remainder,
    nodes.Provided: _provided,
}
