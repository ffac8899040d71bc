"""Typos that are many, and each unlikely. They are tried only when the common ones have failed."""

from itertools import combinations, permutations

from sympy import Add, Indexed, Mul, S

from stepcheck._diagnose.typos.slips import (
    Rarity,
    Rule,
    Slip,
    Variants,
    Vocabulary,
    reciprocal,
    scaled_terms,
    stands_alone,
    symbols_at,
    takes_a_power,
)
from stepcheck._diagnose.typos.trees import (
    Role,
    Site,
    factors_of,
    negated,
    power,
    product,
    scaled,
    shifted,
    total,
)

# Pairs of terms are tried in sums of up to this many; their number grows with its square.
MOST_TERMS_PAIRED = 6


def oddities(site: Site, vocabulary: Vocabulary) -> Variants:
    """The common slips, in places where they are uncommon."""
    node = site.node
    if takes_a_power(site):
        yield Slip.EXPONENT, Rarity.RARE, power(node, S(2))
    if takes_a_power(site) and not site.counts:
        yield Slip.EXPONENT, Rarity.RARE, reciprocal(node)
        yield Slip.EXPONENT, Rarity.RARE, power(node, S.Half)
    if takes_a_power(site) and node.is_Symbol and not node.is_integer:
        for count in (symbol for symbol in symbols_at(site, vocabulary) if symbol.is_integer):
            yield Slip.EXPONENT, Rarity.RARE, power(node, count)
    if site.counts and stands_alone(site):
        yield Slip.SIGN, Rarity.RARE, negated(node)
    shifts = not (node.is_Number or node.is_Matrix or site.role is Role.ORDER)
    if shifts and (node.is_Symbol or site.role is not Role.TERM):
        for step in (1, -1):
            yield Slip.OFF_BY_ONE, Rarity.RARE, shifted(node, step)


def groups(site: Site, _: Vocabulary) -> Variants:
    """A sign or a number before a bracket that has been multiplied out."""
    node = site.node
    if not isinstance(node, Add) or not 2 < (count := len(node.args)) <= MOST_TERMS_PAIRED:
        return
    for group in dict.fromkeys(
        g for size in (2, count - 1) for g in combinations(range(count), size)
    ):
        yield Slip.SIGN, Rarity.RARE, scaled_terms(node, group, S.NegativeOne)
        for ratio in (S(2), S.Half):
            yield Slip.FACTOR, Rarity.RARE, scaled_terms(node, group, ratio)


def mergers(site: Site, vocabulary: Vocabulary) -> Variants:
    """A wrong symbol that has merged with its neighbour: K*q has become K**2, and K + q, 2*K."""
    node = site.node
    for other in symbols_at(site, vocabulary):
        if node.is_Pow and node.base.is_Symbol and node.exp in (2, -2):
            half = node.exp / 2
            yield Slip.SYMBOL, Rarity.RARE, product(power(node.base, half), power(other, half))
        if node.is_Pow and isinstance(node.base, Indexed) and node.exp == 2 and other.is_integer:
            for index in node.base.indices:
                yield (
                    Slip.SYMBOL,
                    Rarity.RARE,
                    product(node.base, node.base.xreplace({index: other})),
                )
        if node.is_Mul and len(node.args) == 2 and node.args[0] in (2, -2):
            sign = node.args[0] / 2
            yield Slip.SYMBOL, Rarity.RARE, total(scaled(node.args[1], sign), scaled(other, sign))


def omissions(site: Site, vocabulary: Vocabulary) -> Variants:
    """A factor or a term too many, or a factor too few."""
    node = site.node
    for i, part in enumerate(node.args if isinstance(node, Add | Mul) else ()):
        rest = node.args[:i] + node.args[i + 1 :]
        if isinstance(node, Add):
            yield Slip.TERM, Rarity.RARE, total(*rest)
        elif not part.is_Matrix or sum(factor.is_Matrix for factor in node.args) > 1:
            yield Slip.FACTOR, Rarity.RARE, product(*rest)
    if stands_alone(site) and site.role is not Role.INDEX and node != 0:
        constants = [] if site.counts else [S.Pi, S.ImaginaryUnit]
        for matrix in vocabulary.matrices if node.is_Matrix else ():
            factors = factors_of(node)
            for i in range(len(factors) + 1):
                yield Slip.FACTOR, Rarity.RARE, product(*factors[:i], matrix, *factors[i:])
        for factor in (*symbols_at(site, vocabulary), *constants):
            yield Slip.FACTOR, Rarity.RARE, product(*factors_of(node), factor)
            if not site.counts:
                yield Slip.FACTOR, Rarity.RARE, product(*factors_of(node), reciprocal(factor))


def radicands(site: Site, vocabulary: Vocabulary) -> Variants:
    """A factor lost under a root, from where SymPy would have taken it: √(aq) is √a·√q."""
    factors = factors_of(site.node)
    exponents = {f.exp for f in factors if f.is_Pow and f.exp in (S.Half, -S.Half)}
    if stands_alone(site):
        for exponent in sorted(exponents):
            for lost in (*symbols_at(site, vocabulary), S.Pi, S(3)):
                yield Slip.FACTOR, Rarity.RARE, product(*factors, power(lost, exponent))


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


RARE_RULES: tuple[Rule, ...] = (oddities, groups, mergers, omissions, radicands, brackets)
