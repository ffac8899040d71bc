"""Near a point, a quantity is its quoted limit and a rest, or its value and its quoted slope."""

from sympy import Derivative, Expr, Limit, S, Symbol

from stepcheck._model.quantity import Quantity
from stepcheck._model.statement import Relation
from stepcheck._prove.core.scope import Approach, Lemma, Scope
from stepcheck._prove.core.vocabulary import INFINITIES, Vanishing, depends
from stepcheck._prove.rules import lemmas


def local_form(scope: Scope, term: Quantity) -> Expr | None:
    """It serves only in the innermost limit or first derivative, whose variable is an argument."""
    approach = scope.approach
    if approach is None or [x for x in term.args if depends(x, approach.variable)] != [
        approach.variable
    ]:
        return None
    position = term.args.index(approach.variable)
    for number, lemma in enumerate(scope.work.lemmas):
        variable = _variable(lemma, approach)
        pattern = None if variable is None else lemma.statement.lhs.args[0]
        if type(pattern) is not type(term) or [x for x in pattern.args if x.has(variable)] != [
            variable
        ]:
            continue
        there = term.func(*(approach.point if x == approach.variable else x for x in term.args))
        if pattern.args[position] != variable:
            continue
        values = lemmas.match(scope, lemma, _without(pattern, position), _without(there, position))
        if values is not None and approach.side == 0:
            values = {**values, variable: approach.point}
        if values is None or (found := lemmas.instance(scope, lemma, values)) is None:
            continue
        scope.cite(lemma.name, found)
        scope.work.used.add(lemma)
        value = scope.unchecked.normal(found.rhs)
        if approach.side:
            return value + Vanishing(approach.variable, number, *term.args)
        return scope.unchecked.normal(there) + value * (approach.variable - approach.point)
    return None


def _without(applied: Quantity, position: int) -> Expr:
    return applied.func(*(S.Zero if j == position else x for j, x in enumerate(applied.args)))


def _variable(lemma: Lemma, approach: Approach) -> Symbol | None:
    """That of the lemma's left side, if it is the same kind of limit, or a first derivative."""
    left, right = lemma.statement.lhs, lemma.statement.rhs
    if lemma.statement.relation is not Relation.EQUAL or lemma.fixed or right in INFINITIES:
        return None
    if isinstance(left, Derivative) and approach.side == 0:
        variable = left.variables[0] if left.derivative_count == 1 else None
    elif isinstance(left, Limit) and approach.side and left.args[2] == approach.point:
        _, variable, target, sides = left.args
        if not (target in INFINITIES or "+-"[approach.side < 0] in str(sides)):
            return None
    else:
        return None
    # What holds along the integers, or along the real line, need not hold elsewhere.
    kinds = ("is_integer", "is_real")
    fits = all(getattr(approach.variable, k) or not getattr(variable, k, False) for k in kinds)
    return variable if isinstance(variable, Symbol) and fits else None
