"""The kinds of typo, each as a rule from one place in a formula to what may stand there instead.

The inverse of a typo is a typo, so the same rules plant them and mend them. Mending needs more
of them, because SymPy spreads one keystroke over a tree: 2*(k - 1) is stored as 2*k - 2.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from itertools import combinations

import sympy
from sympy import Add, Expr, Indexed, Rational, S, Symbol
from sympy.core.function import AppliedUndef

from stepcheck._diagnose.typos.trees import (
    Role,
    Site,
    factors_of,
    inert,
    is_name,
    negated,
    power,
    product,
    scaled,
    shifted,
    total,
)
from stepcheck._model.constructs import FUNCTIONS
from stepcheck._model.inert import is_random_symbol
from stepcheck._model.meanings.variations import is_path
from stepcheck._model.nodes import Draw, Maximum, Minimum, Root
from stepcheck._model.quantity import MatrixQuantity, Quantity

MOST_DIGITS_TYPED = 30  # a longer number has been computed

_TWINS = [(kind, other) for kind, row in FUNCTIONS.items() for other in row.mistaken_for]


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
    TRANSPOSE = "transpose"
    ORDER = "order"  # of factors


class Rarity(IntEnum):
    PLANTED = 0  # one of each kind at each place: what `mutate` plants
    COMMON = 1
    RARE = 2
    REMOTE = 3


@dataclass(frozen=True)
class Vocabulary:
    """The names that could be taken for one another."""

    symbols: tuple[Symbol, ...] = ()
    sequences: tuple[sympy.IndexedBase, ...] = ()
    functions: tuple[tuple[type, int], ...] = ()  # with the number of arguments
    matrices: tuple[sympy.MatrixSymbol, ...] = ()
    randoms: tuple[Expr, ...] = ()


Variants = Iterator[tuple[Slip, Rarity, Expr]]
Rule = Callable[[Site, Vocabulary], Variants]


def stands_alone(site: Site) -> bool:
    """Whether a sign or a factor here is not one of the product around it."""
    node = site.node
    if site.role in (Role.FACTOR, Role.ORDER) or (site.role is Role.BASE and is_name(node)):
        return False
    if isinstance(node, sympy.Order):
        return False
    return not (site.role is Role.EXPONENT and node.is_Number)


def signs(site: Site, _: Vocabulary) -> Variants:
    node = site.node
    if stands_alone(site):
        plain = not node.is_Add and not (site.counts and site.role is not Role.TERM)
        plain &= not (site.role is Role.BASE or node in (S.Infinity, S.NegativeInfinity))
        if plain or not (site.counts and node.is_Atom):
            yield Slip.SIGN, Rarity.PLANTED if plain else Rarity.COMMON, negated(node)


def numbers(site: Site, _: Vocabulary) -> Variants:
    node = site.node
    if node.is_Rational and site.role is not Role.EXPONENT:
        for number in _near(node):
            fits = number.is_Integer or not site.counts
            if fits and (number != 0 or site.role not in (Role.FACTOR, Role.BASE)):
                # Any other number is planted with a sign and a factor, below.
                bare = site.role is Role.BASE or (node == 0 and site.role is not Role.BOUND)
                planted = bare and number == node + (-1 if node < 0 else 1)
                yield Slip.FACTOR, Rarity.PLANTED if planted else Rarity.COMMON, number
    if isinstance(node, Add) and not site.counts:
        yield from _common_factors(node)
    if not stands_alone(site) or (node.is_Number and not node.is_Rational):
        return
    plain = not node.is_Add and site.role is not Role.BASE
    plain &= not (site.counts and node.is_Symbol) and site.role not in (Role.BOUND, Role.INDEX)
    yield Slip.FACTOR, Rarity.PLANTED if plain else Rarity.COMMON, scaled(node, S(2))
    if not site.counts:
        yield Slip.FACTOR, Rarity.COMMON, scaled(node, S.Half)
    if any(factor.is_Pow and factor.exp in (S.Half, -S.Half) for factor in factors_of(node)):
        yield from _radicands(node)


def digits(site: Site, _: Vocabulary) -> Variants:
    """Two neighbouring digits in each other's places."""
    node = site.node
    if node.is_Rational:
        for top in _swapped(abs(node.p)):
            yield Slip.DIGIT, Rarity.COMMON, Rational(top if node > 0 else -top, node.q)
        for bottom in _swapped(node.q):
            yield Slip.DIGIT, Rarity.COMMON, Rational(node.p, bottom)


def _swapped(number: int) -> Iterator[int]:
    text = str(number) if number < 10**MOST_DIGITS_TYPED else ""
    for i in range(len(text) - 1):
        if text[i] != text[i + 1] and (i or text[1] != "0"):
            yield int(text[:i] + text[i + 1] + text[i] + text[i + 2 :])


def _near(number: Rational) -> list[Rational]:
    sign, top, bottom = -1 if number < 0 else 1, abs(number.p), number.q
    pairs = [(top + 1, bottom), (top - 1, bottom), (2 * top, bottom), (top, 2 * bottom)]
    if top:
        pairs.append((bottom, top))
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
        if len(group) > 1 and common != 0:
            for number in filter(None, _near(common)):
                yield Slip.FACTOR, Rarity.COMMON, scaled_terms(node, tuple(group), number / common)


def scaled_terms(node: Add, group: tuple[int, ...], ratio: Expr) -> Expr:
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
        for new in (old - away, old + away, -old, 2 * old, old / 2, old + away / 2, old - away / 2):
            yield Slip.EXPONENT, Rarity.COMMON, power(node.base, new)
    elif takes_a_power(site) and not site.counts:
        if site.role in (Role.FACTOR, Role.ORDER) or (site.role is Role.TERM and not node.is_Mul):
            yield Slip.EXPONENT, Rarity.PLANTED, power(node, S(2))
        if node.is_Mul or site.role is Role.FACTOR:
            yield Slip.EXPONENT, Rarity.COMMON, reciprocal(node)


def takes_a_power(site: Site) -> bool:
    node = site.node
    return not (site.role is Role.BASE or node.is_Number or node.is_Matrix or node.is_Order)


def reciprocal(node: Expr) -> Expr:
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


def _namesakes(site: Site, vocabulary: Vocabulary) -> list[Expr]:
    """What the name at the head of a node could be taken for, likeliest first."""
    match node := site.node:
        case Symbol():
            symbols = symbols_at(site, vocabulary)
            alike = (other for other in symbols if other.is_commutative == node.is_commutative)
            return sorted(alike, key=lambda other: _unlikeness(node, other))
        case sympy.MatrixSymbol():
            return [other for other in vocabulary.matrices if other.shape == node.shape]
        case Indexed():
            return [base[node.indices] for base in vocabulary.sequences]
        case Draw():
            return [Draw(other, *node.args[1:]) for other in vocabulary.randoms]
        case Root():
            return [Root(*node.args[:-1], position) for position in range(len(node.variables))]
        case Maximum():
            return [kind(*node.args) for kind in (Maximum, Minimum)]
        case MatrixQuantity() | Quantity() | AppliedUndef():
            arguments = (node.args[0] if node.is_Matrix else node).args
            kinds = [kind for kind, count in vocabulary.functions if count == len(arguments)]
            return [inert(kind, *arguments) for kind in kinds]
    if is_random_symbol(node):
        return list(vocabulary.randoms)
    return [inert(kind, *node.args) for pair in _TWINS if type(node) in pair for kind in pair]


def names(site: Site, vocabulary: Vocabulary) -> Variants:
    node = site.node
    others = (other for other in _namesakes(site, vocabulary) if other.is_Matrix == node.is_Matrix)
    for rank, other in enumerate(other for other in others if other != node):
        yield Slip.SYMBOL, Rarity.COMMON if rank else Rarity.PLANTED, other
    if isinstance(node, sympy.Function) and not isinstance(
        node, sympy.Piecewise | sympy.DiracDelta
    ):
        for i, j in combinations(range(len(node.args)), 2):
            arguments = list(node.args)
            arguments[i], arguments[j] = arguments[j], arguments[i]
            yield Slip.SYMBOL, Rarity.COMMON, inert(node.func, *arguments)


def dots(site: Site, _: Vocabulary) -> Variants:
    """A lost dot or prime: q for q̇, also where a derivative is taken by it, and δ for δ′."""
    node = site.node
    if isinstance(node, sympy.DiracDelta) and len(node.args) == 1:
        yield Slip.OFF_BY_ONE, Rarity.COMMON, inert(sympy.DiracDelta, node.args[0], S.One)
    if isinstance(node, AppliedUndef):
        yield from ((Slip.OFF_BY_ONE, Rarity.COMMON, dotted) for dotted in _redotted(node))
    for i, (variable, count) in enumerate(node.variable_count if node.is_Derivative else (), 1):
        for other in _redotted(variable) if is_path(variable) else ():
            new = node.func(*node.args[:i], (other, count), *node.args[i + 1 :])
            yield Slip.SYMBOL, Rarity.PLANTED, new


def _redotted(path: Expr) -> list[Expr]:
    if path.is_Derivative:
        return [path.expr]
    return [sympy.Derivative(path, t) for t in path.args if t.is_Symbol and not t.is_integer]


def symbols_at(site: Site, vocabulary: Vocabulary) -> list[Symbol]:
    symbols = dict.fromkeys([*site.bound, *vocabulary.symbols])
    return [symbol for symbol in symbols if symbol.is_integer or not site.counts]


def _unlikeness(symbol: Symbol, other: Symbol) -> tuple[bool, bool, str]:
    """A symbol is likeliest to be taken for one of its own kind with nearly its name."""
    same_letter = symbol.name[:1].lower() == other.name[:1].lower()
    return symbol.is_integer != other.is_integer, not same_letter, other.name


RULES: tuple[Rule, ...] = (signs, offsets, numbers, digits, exponents, names, dots)
