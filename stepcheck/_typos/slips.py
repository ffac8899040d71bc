"""The kinds of typo, each as a rule from one place in a formula to what may stand there instead.

The inverse of a typo is a typo, so the same rules plant them and mend them. Mending needs more
of them, because SymPy spreads one keystroke over a tree: 2*(k - 1) is stored as 2*k - 2.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from itertools import combinations, permutations

import sympy
from sympy import Add, Expr, Indexed, Mul, Rational, S, Symbol

from stepcheck._state.quantity import Quantity
from stepcheck._typos.trees import (
    Role,
    Site,
    factors_of,
    inert,
    negated,
    power,
    product,
    scaled,
    shifted,
    total,
)

# Pairs of terms are tried in sums of up to this many; their number grows with its square.
MOST_TERMS_PAIRED = 6

_TWINS = (
    (sympy.sin, sympy.cos),
    (sympy.sinh, sympy.cosh),
    (sympy.erf, sympy.erfc),
    (sympy.floor, sympy.ceiling),
    (sympy.Min, sympy.Max),
    (sympy.re, sympy.im),
    (sympy.asin, sympy.acos),
    (sympy.tan, sympy.cot),
    (sympy.tan, sympy.tanh),
    (sympy.sin, sympy.sinh),
    (sympy.cos, sympy.cosh),
    (sympy.gamma, sympy.factorial),
)


class Slip(StrEnum):
    SIGN = "sign"
    FACTOR = "factor"
    EXPONENT = "exponent"
    BOUND = "bound"
    OFF_BY_ONE = "off-by-one"
    SYMBOL = "symbol"
    DIGIT = "digit"
    TERM = "term"
    BRACKETS = "brackets"


class Rarity(IntEnum):
    PLANTED = 0  # one of each kind at each place: what `mutate` plants
    COMMON = 1
    RARE = 2


@dataclass(frozen=True)
class Vocabulary:
    """The names that could be taken for one another."""

    symbols: tuple[Symbol, ...] = ()
    sequences: tuple[sympy.IndexedBase, ...] = ()
    functions: tuple[tuple[type, int], ...] = ()  # with the number of arguments


Variants = Iterator[tuple[Slip, Rarity, Expr]]
Rule = Callable[[Site, Vocabulary], Variants]


def _stands_alone(site: Site) -> bool:
    """Whether a sign or a factor here is not one of the product around it."""
    node = site.node
    if site.role is Role.FACTOR or (site.role is Role.BASE and node.is_Atom):
        return False
    return not (site.role is Role.EXPONENT and node.is_Number)


def signs(site: Site, _: Vocabulary) -> Variants:
    node = site.node
    if _stands_alone(site):
        plain = not node.is_Add and not (site.counts and site.role is not Role.TERM)
        plain &= not (site.role is Role.BASE or node in (S.Infinity, S.NegativeInfinity))
        yield Slip.SIGN, Rarity.PLANTED if plain else Rarity.COMMON, negated(node)
    if isinstance(node, Add) and 2 < len(node.args) <= MOST_TERMS_PAIRED:
        # A sign before a bracket that has been multiplied out.
        count = len(node.args)
        for group in {*combinations(range(count), 2), *combinations(range(count), count - 1)}:
            yield Slip.SIGN, Rarity.RARE, _scaled_terms(node, group, S.NegativeOne)


def numbers(site: Site, _: Vocabulary) -> Variants:
    node = site.node
    if node.is_Rational and site.role is not Role.EXPONENT:
        for number in _near(node):
            if number != 0 or site.role not in (Role.FACTOR, Role.BASE):
                # Any other number is planted with a sign and a factor, below.
                bare = site.role is Role.BASE or (node == 0 and site.role is not Role.BOUND)
                planted = bare and abs(number) == abs(node) + 1
                yield Slip.FACTOR, Rarity.PLANTED if planted else Rarity.COMMON, number
    if isinstance(node, Add):
        yield from _common_factors(node)
    if not _stands_alone(site) or (node.is_Number and not node.is_Rational):
        return
    plain = not node.is_Add and site.role is not Role.BASE
    plain &= not (site.counts and node.is_Symbol) and site.role not in (Role.BOUND, Role.INDEX)
    yield Slip.FACTOR, Rarity.PLANTED if plain else Rarity.COMMON, scaled(node, S(2))
    yield Slip.FACTOR, Rarity.COMMON, scaled(node, S.Half)
    if any(factor.is_Pow and factor.exp in (S.Half, -S.Half) for factor in factors_of(node)):
        yield from _radicands(node)


def _near(number: Rational) -> list[Rational]:
    sign, top, bottom = -1 if number < 0 else 1, abs(number.p), number.q
    pairs = [(top + 1, bottom), (top - 1, bottom), (2 * top, bottom), (top, 2 * bottom)]
    if bottom > 1:
        pairs += [(top, bottom + 1), (top, bottom - 1)]
    return [Rational(sign * p, q) for p, q in pairs]


def _common_factors(node: Add) -> Variants:
    """The number before a bracket that has been multiplied out."""
    coefficients = [abs(term.as_coeff_Mul(rational=True)[0]) for term in node.args]
    groups = defaultdict(list)
    for i, coefficient in enumerate(coefficients):
        groups[coefficient].append(i)
    everything = sympy.gcd_list(coefficients), list(range(len(coefficients)))
    for common, group in (*groups.items(), everything):
        if len(group) > 1 and common not in (0, 1):
            for number in filter(None, _near(common)):
                yield Slip.FACTOR, Rarity.COMMON, _scaled_terms(node, tuple(group), number / common)
    if 2 < len(node.args) <= MOST_TERMS_PAIRED:
        for pair in combinations(range(len(node.args)), 2):
            for ratio in (S(2), S.Half):
                yield Slip.FACTOR, Rarity.RARE, _scaled_terms(node, pair, ratio)


def _scaled_terms(node: Add, group: tuple[int, ...], ratio: Expr) -> Expr:
    return total(*(scaled(t, ratio) if i in group else t for i, t in enumerate(node.args)))


def _radicands(node: Expr) -> Variants:
    """The number under a root, which SymPy has moved: 1/sqrt(2*q) is sqrt(2)/(2*sqrt(q))."""
    ratios = {S(2), S.Half}
    for factor in factors_of(node):
        if factor.is_Pow and factor.base.is_Integer and factor.base > 1:
            ratios |= {(factor.base + d) ** e / factor.base**e for d in (1, -1) for e in (1, -1)}
    for ratio in sorted(ratios):
        yield Slip.FACTOR, Rarity.COMMON, scaled(node, sympy.sqrt(ratio))


def exponents(site: Site, _: Vocabulary) -> Variants:
    node = site.node
    if node.is_Pow and node.exp.is_Rational:
        old = node.exp
        away = S.One if old > 0 else S.NegativeOne
        planted = Rarity.COMMON if node.base.is_Number else Rarity.PLANTED
        yield Slip.EXPONENT, planted, power(node.base, old + away if old.is_Integer else 2 * old)
        for new in (old - away, old + away, -old, 2 * old, old / 2):
            yield Slip.EXPONENT, Rarity.COMMON, power(node.base, new)
    elif site.role is not Role.BASE and not node.is_Number and not node.is_Matrix:
        plain = site.role is Role.FACTOR or (site.role is Role.TERM and not node.is_Mul)
        rarity = Rarity.PLANTED if plain and not site.counts else Rarity.RARE
        yield Slip.EXPONENT, rarity, power(node, S(2))
        if site.role is not Role.INDEX:
            upside_down = node.is_Mul or site.role is Role.FACTOR
            yield Slip.EXPONENT, Rarity.COMMON if upside_down else Rarity.RARE, _reciprocal(node)
            yield Slip.EXPONENT, Rarity.RARE, power(node, S.Half)


def _reciprocal(node: Expr) -> Expr:
    return product(
        *(
            1 / factor
            if factor.is_Rational and factor != 0
            else power(factor.base, negated(factor.exp))
            if factor.is_Pow
            else power(factor, S.NegativeOne)
            for factor in factors_of(node)
        )
    )


def offsets(site: Site, _: Vocabulary) -> Variants:
    node = site.node
    if node.is_Matrix or node in (S.Infinity, S.NegativeInfinity):
        return
    if site.role is Role.BOUND:
        yield from ((Slip.BOUND, Rarity.PLANTED, shifted(node, step)) for step in (1, -1))
    elif (node.is_Symbol and node.is_integer) or site.role is Role.INDEX:
        yield Slip.OFF_BY_ONE, Rarity.PLANTED, shifted(node, 1)
        yield Slip.OFF_BY_ONE, Rarity.COMMON, shifted(node, -1)
    elif site.role is not Role.TERM and not node.is_Number:
        for step in (1, -1):
            yield Slip.OFF_BY_ONE, Rarity.RARE, shifted(node, step)


def names(site: Site, vocabulary: Vocabulary) -> Variants:
    node = site.node
    symbols = list(dict.fromkeys([*site.bound, *vocabulary.symbols]))
    others: list[Expr] = []
    if node.is_Symbol and isinstance(node, Symbol):
        others = sorted(symbols, key=lambda other: _unlikeness(node, other))
    elif isinstance(node, Indexed):
        others = [base[node.indices] for base in vocabulary.sequences]
    elif isinstance(node, sympy.Function | sympy.Min | sympy.Max):
        kinds = [kind for pair in _TWINS if type(node) in pair for kind in pair]
        if isinstance(node, Quantity | sympy.core.function.AppliedUndef):
            kinds = [kind for kind, count in vocabulary.functions if count == len(node.args)]
        others = [inert(kind, *node.args) for kind in kinds]
    for rank, other in enumerate(other for other in others if other != node):
        yield Slip.SYMBOL, Rarity.COMMON if rank else Rarity.PLANTED, other
    if isinstance(node, sympy.Function) and not isinstance(node, sympy.Piecewise):
        for i, j in combinations(range(len(node.args)), 2):
            arguments = list(node.args)
            arguments[i], arguments[j] = arguments[j], arguments[i]
            yield Slip.SYMBOL, Rarity.COMMON, inert(node.func, *arguments)
    # The wrong symbol may have merged with its neighbour: K*q has become K**2, and K + q, 2*K.
    for other in symbols:
        if node.is_Pow and node.base.is_Symbol and node.exp in (2, -2):
            half = node.exp / 2
            yield Slip.SYMBOL, Rarity.RARE, product(power(node.base, half), power(other, half))
        if node.is_Mul and len(node.args) == 2 and node.args[0] in (2, -2):
            sign = node.args[0] / 2
            yield Slip.SYMBOL, Rarity.RARE, total(scaled(node.args[1], sign), scaled(other, sign))


def _unlikeness(symbol: Symbol, other: Symbol) -> tuple[bool, bool, str]:
    """A symbol is likeliest to be taken for one of its own kind with nearly its name."""
    same_letter = symbol.name[:1].lower() == other.name[:1].lower()
    return symbol.is_integer != other.is_integer, not same_letter, other.name


def omissions(site: Site, vocabulary: Vocabulary) -> Variants:
    """A factor or a term too many, or a factor too few."""
    node = site.node
    for i, part in enumerate(node.args if isinstance(node, Add | Mul) else ()):
        rest = node.args[:i] + node.args[i + 1 :]
        if isinstance(node, Add):
            yield Slip.TERM, Rarity.RARE, total(*rest)
        elif not part.is_Matrix:
            yield Slip.FACTOR, Rarity.RARE, product(*rest)
    if _stands_alone(site) and site.role is not Role.INDEX and node != 0:
        for factor in dict.fromkeys([*site.bound, *vocabulary.symbols, S.Pi]):
            for exponent in (S.One, S.NegativeOne):
                yield Slip.FACTOR, Rarity.RARE, product(*factors_of(node), power(factor, exponent))


def brackets(site: Site, _: Vocabulary) -> Variants:
    """Brackets that were lost: a + b·c for (a + b)·c, and a/b + c for a/(b + c)."""
    node = site.node
    if not isinstance(node, Add) or node.is_Matrix or len(node.args) > MOST_TERMS_PAIRED:
        return
    for i, j in permutations(range(len(node.args)), 2):
        outside, factors = node.args[i], factors_of(node.args[j])
        others = [term for k, term in enumerate(node.args) if k not in (i, j)]
        for k, factor in enumerate(factors):
            rest = factors[:k] + factors[k + 1 :]
            if rest:
                inner = [outside, product(*rest)] if i < j else [product(*rest), outside]
                pair = (total(*inner), factor) if i < j else (factor, total(*inner))
                yield Slip.BRACKETS, Rarity.RARE, total(product(*pair), *others)
            if factor.is_Pow and factor.exp.is_Rational:
                joined = power(total(factor.base, outside), factor.exp)
                yield Slip.BRACKETS, Rarity.RARE, total(product(*rest, joined), *others)


RULES: tuple[Rule, ...] = (signs, offsets, numbers, exponents, names, omissions, brackets)
