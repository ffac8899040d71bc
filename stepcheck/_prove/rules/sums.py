"""Sums and products.

A finite sum is split into one sum for each monomial of its summand. Each gets a canonical index,
and is narrowed, by splitting off end terms, to the narrowest range that the same summand has
anywhere in the goal. So Σ to k + 1 meets Σ to k, which is what an induction needs.

An infinite sum is neither split nor shifted: either could make it diverge.
"""

from collections.abc import Callable
from functools import partial

from sympy import Add, Dummy, Expr, Indexed, Mul, Product, S, Sum, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._model import inert
from stepcheck._model.binding import substitute
from stepcheck._model.contraction import contracted
from stepcheck._model.quantity import Quantity
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import pull_out, separate, tidy
from stepcheck._prove.core.field import split_offset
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
from stepcheck._prove.rules import ranges
from stepcheck._prove.rules.instances import reduced
from stepcheck._prove.rules.powers import exponential, power
from stepcheck._prove.rules.summation import closed_sum

MAX_WRITTEN_TERMS = 64
MAX_SPLIT_OFF = 6

Remaining = Callable[[Scope, Expr, Symbol, Expr, Expr], Expr]


def total(scope: Scope, term: Sum) -> Expr:
    body, bound, low, high = _opened(scope, term)
    body, low, high = ranges.changed(scope, body, bound, low, high, discrete=True)
    return _accumulate(scope, Add, _summed, body, bound, low, high)


def product(scope: Scope, term: Product) -> Expr:
    return _accumulate(scope, Mul, _multiplied, *_opened(scope, term))


def _opened(scope: Scope, term: Expr) -> tuple[Expr, Symbol, Expr, Expr]:
    body, bound, low, high = outermost(term)
    low, high = scope.end(low), scope.end(high)
    finite = [end for end in (low, high) if end not in INFINITIES]
    if low is S.Infinity or high is S.NegativeInfinity or not all(map(kinds.is_integer, finite)):
        raise Stuck("{} does not run upwards between integers", term)
    if len(finite) == 2:
        scope.require(relation(high, ">=", low - 1), "for a range not to be reversed")
    return body, bound, low, high


def _count(low: Expr, high: Expr) -> Expr:
    return S.Infinity if low in INFINITIES or high in INFINITIES else tidy(high - low + 1)


def _accumulate(
    scope: Scope, join: type, remaining: Remaining, body: Expr, bound: Symbol, low: Expr, high: Expr
) -> Expr:
    count = _count(low, high)
    if count.is_Integer and 0 <= count <= MAX_WRITTEN_TERMS:
        return join(*(scope.at(body, {bound: low + j}) for j in range(count)))
    if count is not S.Infinity and scope.facts.nonnegative(-count):
        return join()
    index, inside = scope.between("integer", low, high)
    normal, forks = inside.attempt(scope.put(body, {bound: index}))
    if (point := ranges.cut(scope, forks, index, low, high)) is not None:
        terms = () if isinstance(normal, Stuck) or join is Mul else separate(normal, index)
        if len(terms) > 1 and count is not S.Infinity and scope.facts.positive(count):
            # Only the terms that need it are cut, so that the others keep their range.
            whole = partial(_accumulate, scope.unchecked, join, remaining)
            return Add(*(weight * whole(part, index, low, high) for part, weight in terms))
        parts = ((low, point - 1), (point, high))
        return join(*(_accumulate(scope, join, remaining, body, bound, *part) for part in parts))
    if isinstance(normal, Stuck):
        raise normal
    return remaining(scope, reduced(inside, normal), index, low, high)


def _summed(scope: Scope, summand: Expr, index: Symbol, low: Expr, high: Expr) -> Expr:
    count = _count(low, high)
    if count is S.Infinity:
        return _series(scope, summand, index, low, high)
    result = S.Zero
    for monomial, coefficient in separate(summand, index):
        ranges.require_defined_if_empty(scope, coefficient, count)
        result += coefficient * _monomial_sum(scope.unchecked, monomial, index, low, high)
    return result


def _series(scope: Scope, summand: Expr, index: Symbol, low: Expr, high: Expr) -> Expr:
    closed, rest = ranges.closed_part(closed_sum, scope, summand, index, low, high)
    if rest is S.Zero:
        return closed
    if scope.checking:
        scope.trust("that a series converges")
    factor, rest = pull_out(rest, index)
    return closed + factor * _bound(inert.Sum, rest, index, low, high)


def _monomial_sum(scope: Scope, monomial: Expr, index: Symbol, low: Expr, high: Expr) -> Expr:
    if shift := _shift(monomial, index):
        shifted = substitute(monomial, {index: index - shift})
        limits = (index, low + shift, high + shift)
        before, after = inert.Sum(monomial, (index, low, high)), inert.Sum(shifted, limits)
        scope.note("shift the index", Statement(before, Relation.EQUAL, after))
        return _accumulate(scope, Add, _summed, shifted, *limits)
    if low == 0 and (value := contracted(monomial, index, high + 1)) is not None:
        return scope.normal(value)
    if (value := closed_sum(scope, monomial, index, low, high)) is not None:
        return value
    if (value := _exchanged(scope, monomial, index, low, high)) is not None:
        return value
    return _aligned(scope, inert.Sum, monomial, index, low, high)


def _shift(monomial: Expr, index: Symbol) -> int:
    """The least c for which the summand looks up some table at index + c."""
    tables = monomial.atoms(Indexed, Quantity, AppliedUndef)
    places = [split_offset(place) for table in tables for place in table.args if place.is_Add]
    offsets = [offset for rest, offset in places if rest == index]
    return min(offsets + [0 for table in tables if index in table.args], default=0)


def _exchanged(scope: Scope, monomial: Expr, index: Symbol, low: Expr, high: Expr) -> Expr | None:
    """Two finite sums change places if that closes one, or puts them in the canonical order."""
    inner = [factor for factor in Mul.make_args(monomial) if isinstance(factor, Sum)]
    if len(inner) != 1:
        return None
    body, bound, *ends = outermost(inner[0])
    if any(end in INFINITIES or depends(end, index) for end in ends):
        return None
    if not scope.facts.nonnegative(_count(*ends)):
        return None
    # The outer index must not be captured by the variable that the inner sum is opened with.
    other = Dummy(index.name, integer=True)
    summand = substitute(monomial / inner[0] * body, {index: other})
    second, inside = scope.between("integer", *ends)
    swapped = inert.Sum(substitute(summand, {bound: second}), (other, low, high))
    closes = _depth(inside.normal(swapped)) < _depth(swapped)
    if not closes and (summand.has(Sum) or str((low, high)) <= str(tuple(ends))):
        return None
    scope.note("exchange the two sums", inert.Sum(swapped, (second, *ends)))
    return _accumulate(scope, Add, _summed, swapped, second, *ends)


def _depth(term: Expr) -> int:
    own = len(term.limits) if isinstance(term, Sum) else 0
    return own + max(map(_depth, term.args), default=0)


def _multiplied(scope: Scope, body: Expr, index: Symbol, low: Expr, high: Expr) -> Expr:
    count = _count(low, high)
    if count is S.Infinity:
        if scope.checking:
            scope.trust("that a product converges")
        return _bound(inert.Product, tidy(body), index, low, high)
    factor, rest = pull_out(body, index)
    ranges.require_defined_if_empty(scope, factor, count)
    result = power(scope.unchecked, factor, count)
    for part in Mul.make_args(rest):
        if isinstance(part, Exp):
            exponent = _accumulate(scope.unchecked, Add, _summed, part.args[0], index, low, high)
            result, rest = result * exponential(scope, exponent), rest / part
    if rest is S.One:
        return result
    return result * _in_order(scope.unchecked, rest, index, low, high)


def _in_order(scope: Scope, body: Expr, index: Symbol, low: Expr, high: Expr) -> Expr:
    """Two finite products change places if that puts them in the canonical order."""
    if isinstance(body, Product):
        factor, bound, *ends = outermost(body)
        are_fixed = not any(end in INFINITIES or depends(end, index) for end in ends)
        if are_fixed and str((low, high)) > str(tuple(ends)) and not factor.has(Product):
            first, second = Dummy(index.name, integer=True), Dummy(bound.name, integer=True)
            factor = substitute(factor, {index: first, bound: second})
            if all(scope.facts.nonnegative(_count(*pair)) for pair in ((low, high), ends)):
                return scope.normal(inert.Product(factor, (first, low, high), (second, *ends)))
    return _aligned(scope, inert.Product, body, index, low, high)


def _aligned(scope: Scope, kind: type, body: Expr, index: Symbol, low: Expr, high: Expr) -> Expr:
    (low_base, low_offset), (high_base, high_offset) = split_offset(low), split_offset(high)
    key = (kind, close(body, index)[0], low_base, high_base)
    start, stop = scope.work.ranges.get(key, (low_offset, high_offset))
    start, stop = scope.work.ranges[key] = max(start, low_offset), min(stop, high_offset)
    narrow = narrowed(scope, kind, body, index, (low, high), (low_base + start, high_base + stop))
    whole = _bound(kind, body, index, low, high) if narrow is None else narrow
    return scope.facts.values.get(whole, whole)


def narrowed(
    scope: Scope,
    kind: type,
    body: Expr,
    index: Symbol,
    wide: tuple[Expr, Expr],
    narrow: tuple[Expr, Expr],
) -> Expr | None:
    """The sum or product over `wide`, as one over `narrow` and the terms that it leaves out."""
    before, after = int(narrow[0] - wide[0]), int(wide[1] - narrow[1])
    if not 0 < before + after <= MAX_SPLIT_OFF:
        return None
    if not scope.facts.nonnegative(_count(*narrow)):
        scope.fork(relation(_count(*narrow), ">="))
        return None
    places = [*(wide[0] + j for j in range(before)), *(wide[1] - j for j in range(after))]
    parts = [kind(body, (index, *narrow)), *(substitute(body, {index: p}) for p in places)]
    join = Add if kind is inert.Sum else Mul
    split = Statement(kind(body, (index, *wide)), Relation.EQUAL, join(*parts))
    scope.note("split off the end terms", split)
    return join(*map(scope.unchecked.normal, parts))


def _bound(kind: type, body: Expr, index: Symbol, low: Expr, high: Expr) -> Expr:
    body, canonical = close(body, index)
    return kind(body, (canonical, low, high))
