"""What sums, products and integrals share: their ranges, and cutting them where a case changes."""

from collections.abc import Callable, Iterable, Iterator

from sympy import Expr, Lambda, Mul, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from stepcheck._model.nodes import BoundVariable
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import coefficients, separate, tidy
from stepcheck._prove.core.scope import Fork, Scope
from stepcheck._prove.core.vocabulary import INFINITIES, Stuck, depends, is_local, relation

ClosedForm = Callable[[Scope, Expr, Symbol, Expr, Expr], Expr | None]


def changed(
    scope: Scope, body: Expr, bound: Symbol, low: Expr, high: Expr, discrete: bool
) -> tuple[Expr, Expr, Expr]:
    """The body and ends after the change of variable that the author asked for, if any."""
    # The author names the variable by the symbol that it had before admission.
    asked = (change for change in scope.changes if change[0].name == bound.name)
    named, image = next(asked, (None, None))
    if image is None or not isinstance(bound, BoundVariable):
        return body, low, high
    variable, facts = scope.facts.binding("real")
    line = coefficients(scope.under(facts).checked.at(image, {named: variable}), variable, 1)
    sign = None if line is None else scope.facts.sign(line[1])
    if line is None or sign is None or not scope.is_real(line[0]):
        raise Stuck("{} is not a real linear map with a slope of known sign", image)
    offset, slope = line
    if discrete and not (slope == sign and kinds.is_integer(offset)):
        raise Stuck("{} does not map the integers onto themselves", image)
    ends = [
        sign * end if end in INFINITIES else tidy((end - offset) / slope) for end in (low, high)
    ]
    scope.note("change the variable", Lambda(named, image), "a change of variable")
    body = Mul(sign * slope, scope.put(body, {bound: offset + slope * bound}), evaluate=False)
    return (body, ends[0], ends[1]) if sign > 0 else (body, ends[1], ends[0])


def cut(
    scope: Scope, forks: Iterable[Fork], variable: Symbol, low: Expr, high: Expr
) -> Expr | None:
    """A point of the range at which some open question about `variable` changes its answer.

    For integers, it is where the second part starts.
    """
    last = high + 1 if variable.is_integer else high
    for fork in dict.fromkeys(forks):
        for point in _turning_points(scope, fork, variable):
            gaps = [
                S.One if e in INFINITIES else s * (point - e) for s, e in ((1, low), (-1, last))
            ]
            if any(scope.facts.nonnegative(-gap) for gap in gaps):
                continue
            unknown = [gap for gap in gaps if not scope.facts.nonnegative(gap)]
            if not unknown:
                return point
            scope.fork(relation(tidy(unknown[0]), ">="), fork.urgent)
    return None


def _turning_points(scope: Scope, fork: Fork, variable: Symbol) -> Iterator[Expr]:
    for condition in _relations(fork.condition) if depends(fork.condition, variable) else ():
        gap = condition.lhs - condition.rhs
        if not depends(gap, variable) or is_local(gap, (*scope.facts.locals, variable)):
            continue
        line = coefficients(gap, variable, 1)
        sign = None if line is None else scope.facts.sign(line[1])
        if line is None or sign is None:
            continue
        root, _ = scope.checked.attempt(tidy(-line[0] / line[1]))
        if isinstance(root, Stuck) or not scope.is_real(root):
            continue
        root = tidy(root)
        if not variable.is_integer:
            yield root
        elif kinds.is_integer(root):
            # Whether the root itself belongs with the integers below it, above it, or alone.
            below = ("<=", ">") if sign > 0 else (">=", "<")
            if condition.rel_op not in below:
                yield root
            if condition.rel_op in (*below, "==", "!="):
                yield root + 1


def _relations(condition: Boolean) -> list[Relational]:
    if isinstance(condition, Relational):
        return [condition]
    return [found for part in condition.args for found in _relations(part)]


def closed_part(
    closed_form: ClosedForm, scope: Scope, body: Expr, variable: Symbol, low: Expr, high: Expr
) -> tuple[Expr, Expr]:
    """The sum or integral of the terms that have a closed form, and the other terms."""
    closed = rest = S.Zero
    for monomial, coefficient in separate(body, variable):
        value = closed_form(scope, monomial, variable, low, high)
        closed += 0 if value is None else coefficient * value
        rest += coefficient * monomial if value is None else 0
    return closed, rest


def require_defined_if_empty(scope: Scope, factor: Expr, size: Expr) -> None:
    """A factor that leaves a range must have a value even where the range is empty."""
    if factor.is_Rational or size in INFINITIES or scope.facts.positive(size):
        return
    value, _ = scope.checked.attempt(factor)
    if isinstance(value, Stuck):
        scope.fork(relation(tidy(size), "=="))
        raise value
