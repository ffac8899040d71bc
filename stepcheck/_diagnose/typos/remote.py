"""Typos whose undoing changes much, since SymPy has merged the slip with what stood around it.

So many formulas lie this near to any other that finding a true one is no sign of a typo.
"""

from itertools import combinations

import sympy
from sympy import Add, Mul, S, sqrt

from stepcheck._diagnose.typos.rare import MOST_TERMS_PAIRED
from stepcheck._diagnose.typos.slips import (
    Rarity,
    Rule,
    Slip,
    Variants,
    Vocabulary,
    reciprocal,
    stands_alone,
    symbols_at,
)
from stepcheck._diagnose.typos.trees import (
    Role,
    Site,
    factors_of,
    inert,
    negated,
    power,
    product,
    scaled,
    total,
)


def lost_numbers(site: Site, _: Vocabulary) -> Variants:
    """A number that is gone altogether, from before a term or from under a root."""
    if stands_alone(site) and not (site.counts or site.node.is_Number):
        for number in (S(3), S(4), sqrt(2)):
            for ratio in (number, 1 / number):
                yield Slip.FACTOR, Rarity.REMOTE, scaled(site.node, ratio)


def lost_brackets(site: Site, vocabulary: Vocabulary) -> Variants:
    """A bracket whose terms have joined the others, once its factor or its fraction was gone."""
    node = site.node
    if not isinstance(node, Add) or node.is_Matrix or not 2 < len(node.args) <= MOST_TERMS_PAIRED:
        return
    for pair in combinations(node.args, 2):
        others = [term for term in node.args if term not in pair]
        yield Slip.EXPONENT, Rarity.REMOTE, total(power(total(*pair), S.NegativeOne), *others)
        opposite = power(total(*map(negated, pair)), S.NegativeOne)
        yield Slip.EXPONENT, Rarity.REMOTE, total(negated(opposite), *others)
        for factor in symbols_at(site, vocabulary):
            yield Slip.FACTOR, Rarity.REMOTE, total(product(factor, total(*pair)), *others)


def inversions(site: Site, _: Vocabulary) -> Variants:
    """A product for a quotient, or the reverse, where the operand is several factors."""
    node = site.node
    if site.role is Role.FACTOR and node.is_Pow and node.exp is S.NegativeOne and site.counts:
        yield Slip.EXPONENT, Rarity.REMOTE, node.base
    if site.counts or node.is_Matrix:
        return
    if isinstance(node, Add):
        common, bracket = node.primitive()
        if common != 1:
            yield Slip.EXPONENT, Rarity.REMOTE, scaled(power(bracket, S.NegativeOne), common)
    if isinstance(node, Mul):
        factors = factors_of(node)
        for i, factor in enumerate(factors):
            if factor.is_Rational:
                continue
            inverted = product(*factors[:i], reciprocal(factor), *factors[i + 1 :])
            # 2x for 1/(2x) is four times as much as x for 1/x, and under a root twice.
            step = S(2) if factor.is_Pow and not factor.exp.is_Integer else S(4)
            for ratio in (step, 1 / step):
                yield Slip.EXPONENT, Rarity.REMOTE, scaled(inverted, ratio)


def lost_bars(site: Site, _: Vocabulary) -> Variants:
    """x for |x|, as after taking a root."""
    node = site.node
    if not (node.is_number or site.counts) and node.is_real and not node.is_nonnegative:
        yield Slip.SIGN, Rarity.REMOTE, inert(sympy.Abs, node)


def variables(site: Site, vocabulary: Vocabulary) -> Variants:
    """A derivative by the wrong variable."""
    node = site.node
    if isinstance(node, sympy.Derivative) and len(node.variable_count) == 1:
        ((variable, order),) = node.variable_count
        others = vocabulary.matrices if variable.is_Matrix else symbols_at(site, vocabulary)
        for other in (other for other in others if not other.is_integer):
            yield Slip.SYMBOL, Rarity.REMOTE, sympy.Derivative(node.expr, (other, order))


REMOTE_RULES: tuple[Rule, ...] = (lost_numbers, lost_brackets, inversions, lost_bars, variables)
