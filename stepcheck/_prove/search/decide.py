"""The last step of a proof: is a normal form zero, or does it have a sign?"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import mul

import sympy
from sympy import Dummy, Expr, Ge, Gt, Le, Lt, S, Symbol
from sympy.logic.boolalg import Boolean

from stepcheck._model import inert
from stepcheck._model.binding import substitute
from stepcheck._model.quantity import Quantity
from stepcheck._prove.core.algebra import coefficients, factors, tidy, vanishes
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.field import Field, Polynomial, in_order, split_offset
from stepcheck._prove.core.scope import Role, Scope
from stepcheck._prove.core.vocabulary import INFINITIES, Exp, is_local, outermost, relation
from stepcheck._prove.rules.sums import narrowed

# Proves that a normal form is related to zero, under a scope's facts, by all means.
Pointwise = Callable[[Scope, Expr, str], bool]


def decide(scope: Scope, gap: Expr, symbol: str, pointwise: Pointwise) -> bool:
    """Whether `gap symbol 0` follows, for "==", ">=" or ">"."""
    facts, gap = scope.facts, tidy(gap)
    condition = relation(gap, symbol)
    if gap.is_Rational:
        return facts.entails(condition) or facts.contradictory()
    if symbol == "==" and gap.has(sympy.sin, sympy.cos):
        scope = replace(scope, exponential_form=True)
        if vanishes(scope.unchecked.normal(gap)):
            scope.note("by Euler's formula", condition, role=Role.IDENTITY)
            return True
    if symbol == "==" and follows_from_equations(scope.facts, gap):
        scope.note("algebra gives", condition, role=Role.ELIMINATION)
        return True
    evident = symbol != "==" and facts.entails(condition)
    if not evident and any(
        _merged(scope, gap, k, symbol, pointwise) for k in (inert.Integral, inert.Sum)
    ):
        return True
    if symbol == ">=" and not evident and (bound := _scaled_bound(facts, gap)) is not None:
        scope.note("multiply a known bound by a factor that is not negative", bound)
        return True
    if evident or facts.entails(condition) or facts.entails_with_effort(condition):
        scope.note("z3 shows that", condition, "z3", Role.Z3)
        return True
    return False


def _scaled_bound(facts: Facts, gap: Expr) -> Boolean | None:
    """A known inequality, a multiple of which rids `gap` of a function and leaves it nonnegative.

    z3 loses its way among the roots and exponentials that such a bound brings along.
    """
    functions = sorted(gap.atoms(Exp, Quantity), key=in_order)
    for bound, atom in product(facts.plain, functions):
        if not (isinstance(bound, Le | Lt | Ge | Gt) and bound.has(atom)):
            continue
        mark, room = Dummy(), tidy(bound.gts - bound.lts)
        mine, theirs = (coefficients(_marked(term, atom, mark), mark, 1) for term in (gap, room))
        if mine is None or theirs is None or vanishes(theirs[1]):
            continue
        times = tidy(mine[1] / theirs[1])
        divisors = (base for base, power in factors(times)[1] if power < 0)
        if times.has(sympy.Piecewise) or not all(map(facts.nonzero, divisors)):
            continue
        if all(_surely(facts, term) for term in (times, tidy(gap - times * room))):
            return bound
    return None


def _surely(facts: Facts | None, term: Expr) -> bool:
    """Whether it is not negative. The earliest facts are asked first, being the simplest."""
    return facts is not None and (_surely(facts.parent, term) or facts.nonnegative(term))


def follows_from_equations(facts: Facts, gap: Expr) -> bool:
    """Eliminate one atom with each known equation that is linear in it, and divide by the rest."""
    learnt = (fact for atom in Field([gap]).atoms for fact in facts.learnt(atom))
    known = [c.lhs - c.rhs for c in (*facts.plain, *learnt) if isinstance(c, sympy.Eq)]
    if not known:
        return False
    field = Field([gap, *known])
    goal, *equations = (field.quotient(term)[0] for term in (gap, *known))
    while equations and not goal.is_zero():
        equation = _without_units(facts, field, equations.pop())
        linear = [i for i, degree in enumerate(equation.degrees()) if degree == 1]
        # Atoms are eliminated before symbols, which other atoms may still hide.
        for i in sorted(linear, key=lambda i: (field.atoms[i].is_Atom, field.atoms[i].is_Pow)):
            if facts.nonzero(field.polynomial(equation.derivative(i))):
                goal, *equations = (
                    field.reduced((p.resultant(equation, i), field.one))[0]
                    if p.degrees()[i] > 0
                    else p
                    for p in (goal, *equations)
                )
                break
        else:
            goal = goal if equation.is_constant() else goal % equation
    return bool(goal.is_zero())


def _without_units(facts: Facts, field: Field, equation: Polynomial) -> Polynomial:
    """Without repeated factors, and those that are not zero."""
    parts = [factor for factor, _ in field.factors(equation)[1]]
    kept = [part for part in parts if len(parts) == 1 or not facts.nonzero(field.polynomial(part))]
    return reduce(mul, kept) if kept else equation


def _merged(scope: Scope, gap: Expr, kind: type, symbol: str, pointwise: Pointwise) -> bool:
    """Put sums, or integrals, over one range under one sign, and argue about the bodies."""
    scope = scope.unchecked
    weights, rest = _linear_in(scope, gap, kind)
    if kind is inert.Sum and (common := _on_common_range(scope, weights)) is not None:
        weights, rest = _linear_in(scope, common + rest, kind)
    ranges = {outermost(atom)[2:] for atom in weights}
    if len(ranges) != 1:
        return False
    ((low, high),) = ranges
    variable, inside = scope.between("integer" if kind is inert.Sum else "real", low, high)
    body = tidy(sum(weight * _body(atom, variable) for atom, weight in weights.items()))
    whole = kind(body, (variable, low, high))
    if len(weights) > 1:
        scope.note(f"gather the {'sums' if kind is inert.Sum else 'integrals'}", whole + rest)
        if scope.facts.entails(relation(scope.normal(whole) + rest, symbol)):
            return True
    if kind is inert.Integral and not scope.facts.before(low, high, "<="):
        return False
    weak = "==" if symbol == "==" else ">="
    if scope.facts.entails(relation(rest, symbol)) and pointwise(inside, body, weak):
        return True
    if rest == 0 or symbol == "==" or low in INFINITIES or high in INFINITIES:
        return False
    # What stands outside is spread evenly over the range.
    size = high - low + (1 if kind is inert.Sum else 0)
    return scope.facts.positive(size) and pointwise(inside, body + rest / size, symbol)


def _linear_in(scope: Scope, gap: Expr, kind: type) -> tuple[dict[Expr, Expr], Expr]:
    """The weights of the sums or integrals in which `gap` is linear, and what is left."""
    weights: dict[Expr, Expr] = {}
    atoms = [atom for atom in Field([gap]).atoms if isinstance(atom, kind)]
    for atom in sorted(atoms, key=in_order):
        mark = Dummy()
        line = coefficients(_marked(gap, atom, mark), mark, 1)
        if line is not None and line[1] != 0 and not is_local(atom, scope.facts.locals):
            gap, weights[atom] = line
    return weights, gap


def _marked(term: Expr, atom: Expr, mark: Expr) -> Expr:
    return inert.mapped(term, lambda part: mark if part == atom else part)


def _on_common_range(scope: Scope, weights: dict[Expr, Expr]) -> Expr | None:
    ends = [outermost(atom)[2:] for atom in weights]
    if len(set(ends)) < 2 or any(end in INFINITIES for pair in ends for end in pair):
        return None
    lows, highs = ([split_offset(pair[side]) for pair in ends] for side in (0, 1))
    if len({base for base, _ in lows}) > 1 or len({base for base, _ in highs}) > 1:
        return None
    common = lows[0][0] + max(n for _, n in lows), highs[0][0] + min(n for _, n in highs)
    index, _ = scope.facts.binding("integer")
    total = S.Zero
    for (atom, weight), pair in zip(weights.items(), ends, strict=True):
        narrow = narrowed(scope, inert.Sum, _body(atom, index), index, pair, common)
        total += weight * (atom if narrow is None else narrow)
    return total


def _body(binder: Expr, variable: Symbol) -> Expr:
    body, bound, *_ = outermost(binder)
    return substitute(body, {bound: variable})
