"""Typos that only matrices and operators can have."""

from itertools import combinations, permutations

import sympy
from sympy import Expr, Indexed, MatPow, Mul, Pow, S
from sympy.matrices.expressions.matexpr import MatrixElement

from stepcheck._diagnose.typos.slips import Rarity, Rule, Slip, Variants, Vocabulary
from stepcheck._diagnose.typos.trees import (
    Role,
    Site,
    is_name,
    power,
    product,
    replaced,
    scaled,
    sites,
    total,
)
from stepcheck._model.shapes import shape_of

# Beyond so many factors that do not commute, only neighbours change places.
MOST_FACTORS_MOVED = 6


def transposes(site: Site, _: Vocabulary) -> Variants:
    """One too few or too many, or ᵀ for †. Of an entry, that exchanges its indices."""
    node = site.node
    if isinstance(node, Indexed | MatrixElement) and len(node.args) == 3:
        owner, row, column = node.args
        if S.Zero not in (row, column) or isinstance(node, Indexed):
            yield Slip.TRANSPOSE, Rarity.COMMON, node.func(owner, column, row)
    if not node.is_Matrix or shape_of(node) == (1, 1):
        return
    if isinstance(node, sympy.Transpose | sympy.Adjoint):
        yield Slip.TRANSPOSE, Rarity.PLANTED, node.arg
        other = sympy.Adjoint if isinstance(node, sympy.Transpose) else sympy.Transpose
        yield Slip.TRANSPOSE, Rarity.COMMON, other(node.arg)
    elif site.role is not Role.BASE or not is_name(node):
        plain = not (node.is_Add or node.is_Mul)
        yield Slip.TRANSPOSE, Rarity.PLANTED if plain else Rarity.COMMON, node.T
    # SymPy spreads the transpose of a bracket over its factors.
    for start, end in _runs(node):
        factors = node.args
        turned = [factor.T if factor.is_Matrix else factor for factor in factors[start:end]]
        new = product(*factors[:start], *turned[::-1], *factors[end:])
        yield Slip.TRANSPOSE, Rarity.COMMON, new


def _runs(node: Expr) -> list[tuple[int, int]]:
    places = _ordered_places(node) if node.is_Matrix else []
    return [(i, j + 1) for i, j in combinations(places, 2)][: MOST_FACTORS_MOVED**2]


def orderings(site: Site, _: Vocabulary) -> Variants:
    """Two factors in each other's places, one out of its place, or all of them backwards."""
    node = site.node
    places = _ordered_places(node)
    count = len(places)
    orders: dict[tuple[int, ...], Rarity] = {}
    for i, j in combinations(range(count), 2):
        if j > i + 1 and count > MOST_FACTORS_MOVED:
            continue
        before, between, after = range(i), range(i + 1, j), range(j + 1, count)
        rarity = Rarity.COMMON if between else Rarity.PLANTED
        for middle in ((j, *between, i), (j, i, *between), (*between, j, i), range(j, i - 1, -1)):
            orders.setdefault((*before, *middle, *after), rarity)
    for order, rarity in orders.items():
        factors = list(node.args)
        for place, source in zip(places, order, strict=True):
            factors[place] = node.args[places[source]]
        yield Slip.ORDER, rarity, product(*factors)


def mergers(site: Site, vocabulary: Vocabulary) -> Variants:
    """The slip has made two things equal, and SymPy one of them: AB + BA is 2AB, and ABA is A²B."""
    node, places = site.node, _ordered_places(site.node)
    for i, j in permutations(places, 2):
        square = node.args[i]
        if abs(i - j) == 1 and isinstance(square, Pow | MatPow) and square.exp in (2, -2):
            half, (low, high) = power(square.base, square.exp / 2), sorted((i, j))
            parted = (*node.args[:low], half, node.args[j], half, *node.args[high + 1 :])
            yield Slip.ORDER, Rarity.COMMON, product(*parted)
    if isinstance(node, MatPow) and node.exp == 2:
        others = [(Slip.TRANSPOSE, node.base.T), *((Slip.SYMBOL, m) for m in vocabulary.matrices)]
        for slip, other in others:
            for pair in permutations((node.base, other)):
                yield slip, Rarity.COMMON, product(*pair)
    if places and node.args[0] in (2, -2):
        once = scaled(node, S.Half)
        for part in (each for each in sites(once) if len(each.path) < 2):
            for slip, _, new in (*transposes(part, vocabulary), *orderings(part, vocabulary)):
                yield slip, Rarity.COMMON, total(once, replaced(once, part.path, new))


def _ordered_places(node: Expr) -> list[int]:
    """Where a product has factors that do not commute."""
    factors = node.args if isinstance(node, Mul) else ()
    return [i for i, f in enumerate(factors) if f.is_Matrix or f.is_commutative is False]


def powers(site: Site, _: Vocabulary) -> Variants:
    """A lost or extra inverse, or a power off by one."""
    node = site.node
    rows, columns = shape_of(node)
    if not node.is_Matrix or rows != columns or site.role is Role.BASE:
        return
    if isinstance(node, sympy.Inverse):
        yield Slip.EXPONENT, Rarity.PLANTED, node.arg
        yield Slip.EXPONENT, Rarity.COMMON, power(node.arg, S(-2))
    elif isinstance(node, MatPow):
        yield Slip.EXPONENT, Rarity.PLANTED, power(node.base, node.exp + 1)
        for exponent in (node.exp - 1, -node.exp):
            yield Slip.EXPONENT, Rarity.COMMON, power(node.base, exponent)
    else:
        yield Slip.EXPONENT, Rarity.COMMON, sympy.Inverse(node)
        yield Slip.EXPONENT, Rarity.COMMON, power(node, S(2))


MATRIX_RULES: tuple[Rule, ...] = (transposes, orderings, mergers, powers)
