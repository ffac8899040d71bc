"""From hypotheses as they were written to facts in normal form."""

from collections.abc import Iterable
from itertools import product

from sympy import Eq, Expr, MatrixSymbol, Mul, Symbol, pi
from sympy.logic.boolalg import Boolean

from stepcheck._model.binding import free_variables, substitute
from stepcheck._model.terms import Every
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import coefficients, tidy
from stepcheck._prove.core.facts import Facts, is_about_matrices
from stepcheck._prove.core.scope import Scope
from stepcheck._prove.core.vocabulary import Stuck


def assume(scope: Scope, given: Iterable[Boolean]) -> tuple[Scope, list[Boolean]]:
    """The scope with these hypotheses, and those that it had to do without."""
    left_out = []
    # The simple ones come first, since they tell how to read the others: q > 0, then √q < 1.
    for condition in sorted(given, key=_size):
        try:
            # A hypothesis holds, so what it speaks of is defined.
            normal = condition if _stays(condition) else scope.unchecked.condition(condition)
            scope = scope.assuming(normal)
            scope.work.written.setdefault(normal, condition)
        except Stuck:
            left_out.append(condition)
    return scope, left_out


def solved(facts: Facts) -> dict[Symbol, Expr]:
    """Variables that a linear equation among the hypotheses fixes, in terms of the others."""
    values: dict[Symbol, Expr] = {}
    for condition in facts.plain:
        if not isinstance(condition, Eq):
            continue
        gap = substitute(condition.lhs - condition.rhs, values)
        if solution := _solution(gap, free_variables(condition.lhs), facts):
            values = {old: substitute(value, solution) for old, value in values.items()} | solution
    return values


def _solution(gap: Expr, preferred: frozenset[Symbol], facts: Facts) -> dict[Symbol, Expr]:
    # A matrix of another size would be another matrix, of which nothing is known.
    sizes = frozenset().union(*map(free_variables, gap.atoms(MatrixSymbol)))
    variables = sorted(free_variables(gap) - sizes, key=lambda v: (v not in preferred, v.name))
    for is_divisor, variable in product((_is_plain_constant, _is_count), variables):
        try:
            line = coefficients(gap, variable, 1)
        except Stuck:
            return {}
        if line is None or not is_divisor(tidy(line[1]) if preferred == {variable} else line[1]):
            continue
        value = tidy(-line[0] / line[1])
        # The variable's kind must survive, for rules that look at the form alone.
        integral = kinds.is_integer(value) or not variable.is_integer
        if integral and (kinds.is_real(value, facts) or not variable.is_real):
            return {variable: value}
    return {}


def _is_plain_constant(term: Expr) -> bool:
    """A product of nonzero numbers, π and their roots: real, and evidently not zero."""
    bases = (factor.base if factor.is_Pow else factor for factor in Mul.make_args(term))
    return (
        term.is_real is True
        and term.is_number
        and all(b is pi or (b.is_Rational and b != 0) for b in bases)
    )


def _is_count(term: Expr) -> bool:
    """A positive integer or its negative, as the p of N = αp."""
    rest = term.as_coeff_Mul()[1]
    return bool(rest.is_Symbol and rest.is_integer and rest.is_positive)


def _size(condition: Boolean) -> int:
    return 0 if _stays(condition) else 1 + sum(map(_size, condition.args))


def _stays(condition: Boolean) -> bool:
    return isinstance(condition, Every) or is_about_matrices(condition)
