"""Repairs that are read off the values, where trying one typo after another would not reach."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import zip_longest

from sympy import Add, Expr, Rational, S, floor, sqrt

from stepcheck._evaluate.gauge import Gauge
from stepcheck._judge.candidates import Candidate, of_edit, sides
from stepcheck._judge.change import phrase
from stepcheck._results import Sample
from stepcheck._state.chain import Claim, rounded
from stepcheck._state.quantity import Definitions
from stepcheck._state.statement import Relation
from stepcheck._typos import Edit, Rarity, Slip
from stepcheck._typos.mutants import with_last_digit
from stepcheck._typos.trees import Path, scaled, total

# Larger denominators would be matched by accident, at the few digits that a gauge is sure of.
LARGEST_DENOMINATOR = 48
RECOGNISED_WITHIN = 2e-5
LARGEST_RATIO = 10**6
# For each digit that changes. If most of them do, the typo is more likely in the formula.
DIGIT_COST = 2


def numbers(claim: Claim, definitions: Definitions, gauge: Gauge) -> Iterator[Candidate]:
    """The constant factor that one term lacks, or the constant that one side does."""
    statement = claim.statement
    pair = sides(statement)
    if statement.relation is Relation.ASYMPTOTIC:
        limit = gauge.number(statement.plain().lhs)
        if limit and (ratio := _constant(limit)) is not None:
            changes = (((1,), scaled(statement.rhs, ratio)),)
            yield of_edit(claim, definitions, Edit(Slip.FACTOR, Rarity.RARE, pair, changes))
    if statement.relation is not Relation.EQUAL:
        return
    left, right = map(gauge.number, pair)
    if left is None or right is None:
        return
    for side, lack in ((1, left - right), (0, right - left)):
        terms: list[tuple[Path, Expr]] = [((side,), pair[side])]
        if isinstance(pair[side], Add):
            terms += [((side, i), term) for i, term in enumerate(pair[side].args)]
        for path, term in terms:
            value = gauge.number(term)
            if value and (ratio := _constant((value + lack) / value)) is not None:
                edit = Edit(Slip.FACTOR, Rarity.RARE, pair, ((path, scaled(term, ratio)),))
                yield of_edit(claim, definitions, edit)
        if side and statement.variables and (constant := _fraction(lack)) is not None:
            yield missing_term(claim, definitions, constant)


def missing_term(claim: Claim, definitions: Definitions, term: Expr) -> Candidate:
    right = claim.statement.rhs
    changes = (((1,), total(*Add.make_args(right), term)),)
    return of_edit(
        claim, definitions, Edit(Slip.TERM, Rarity.RARE, sides(claim.statement), changes)
    )


def digits(claim: Claim, definitions: Definitions, sample: Sample | None) -> Iterator[Candidate]:
    """The decimal that the left side does round to."""
    statement = claim.statement
    if not statement.decimal or sample is None:
        return
    try:
        value = Fraction(sample.left)
    except ValueError:
        return
    unit = 2 * rounded(statement.decimal)[1]
    offset = int(floor((Rational(value) - statement.rhs) / unit + S.Half))
    restated = with_last_digit(statement, offset)
    words = phrase(f"with {restated.decimal} in place of {statement.decimal}")
    pairs = zip_longest(restated.decimal, statement.decimal)
    cost = DIGIT_COST * (sum(new != old for new, old in pairs) - 2)
    yield Candidate(claim, definitions, restated=restated, words=words, cost=cost)


def _constant(number: complex) -> Expr | None:
    """A simple fraction, its root, or either with a power of π."""
    for power in (0, 1, -1, S.Half, -S.Half, 2, -2):
        rest = number / math.pi ** float(power)
        if (fraction := _fraction(rest)) is not None:
            return fraction * S.Pi**power
        if abs(rest) < LARGEST_RATIO and (square := _fraction(rest**2)) is not None:
            sign = -1 if rest.real + rest.imag < 0 else 1
            return sign * sqrt(square) * S.Pi**power
    return None


def _fraction(number: complex) -> Rational | None:
    if not 0 < abs(number) < LARGEST_RATIO:
        return None
    near = Fraction(number.real).limit_denominator(LARGEST_DENOMINATOR)
    close = abs(number - float(near)) < RECOGNISED_WITHIN * min(abs(number), 1)
    return Rational(near) if close else None
