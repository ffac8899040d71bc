"""Repairs that are read off the values, where trying one typo after another would not reach."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import zip_longest

from sympy import Add, Expr, Rational, S, floor, sqrt

from stepcheck._diagnose.repairs.candidates import Candidate, sides
from stepcheck._diagnose.typos import Edit, Rarity, Slip
from stepcheck._diagnose.typos.change import phrase
from stepcheck._diagnose.typos.mutants import with_last_digit
from stepcheck._diagnose.typos.trees import Path, scaled, total
from stepcheck._evaluate.observe.quick_values import QuickValues
from stepcheck._model.chain import Claim, rounded
from stepcheck._model.quantity import Definitions
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Sample

# Larger denominators would be matched by accident, since a quick value has few digits.
LARGEST_DENOMINATOR = 48
RECOGNISED_WITHIN = 2e-5
LARGEST_RATIO, LARGEST_ROOT = 10**6, 10
# For each digit that changes, after the first. A formula that gives several digits by chance is
# rarer than a typo in it.
DIGIT_COST = 4


def numbers(statement: Statement, definitions: Definitions, quick: QuickValues) -> Iterator[Edit]:
    """The constant factor that one term lacks, or the constant that one side does."""
    pair = sides(statement)
    quick.redefine(definitions)
    if statement.relation is Relation.ASYMPTOTIC:
        limit = quick.number(statement.plain().lhs)
        if limit and (ratio := _constant(limit)) is not None:
            changes = (((1,), scaled(statement.rhs, ratio)),)
            yield Edit(Slip.FACTOR, Rarity.RARE, pair, changes)
    if statement.relation is not Relation.EQUAL:
        return
    left, right = map(quick.number, pair)
    if left is None or right is None:
        return
    for side, lack in ((1, left - right), (0, right - left)):
        for slip, path, new in constants(pair[side], lack, quick.number):
            if slip is Slip.FACTOR or (side and statement.variables):
                yield Edit(slip, Rarity.RARE, pair, (((side, *path), new),))


def constants(
    whole: Expr, lack: complex, number: Callable[[Expr], complex | None]
) -> Iterator[tuple[Slip, Path, Expr]]:
    """The factors of one term, and the constant term, that would add `lack` to its value."""
    terms: list[tuple[Path, Expr]] = [((), whole)]
    if isinstance(whole, Add):
        terms += [((i,), term) for i, term in enumerate(whole.args)]
    for path, term in terms:
        value = number(term)
        if value and (ratio := _constant((value + lack) / value)) is not None:
            yield Slip.FACTOR, path, scaled(term, ratio)
    if not whole.is_Matrix and (constant := _fraction(lack)) is not None:
        yield Slip.TERM, (), total(*Add.make_args(whole), constant)


def missing_terms(statement: Statement, lack: Expr) -> Edit:
    changes = (((1,), total(*Add.make_args(statement.rhs), *Add.make_args(lack))),)
    return Edit(Slip.TERM, Rarity.RARE, sides(statement), changes)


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
    changed = sum(new != old for new, old in zip_longest(restated.decimal, statement.decimal))
    exchanged = changed == 2 and sorted(restated.decimal) == sorted(statement.decimal)
    cost = 0 if exchanged else DIGIT_COST * (changed - 1)
    yield Candidate(claim, definitions, restated=restated, words=words, slip_cost=cost)


def _constant(number: complex) -> Expr | None:
    """A simple fraction, its root, or either with a power of π."""
    for power in (0, 1, -1, S.Half, -S.Half, 2, -2):
        rest = number / math.pi ** float(power)
        if (fraction := _fraction(rest)) is not None:
            return fraction * S.Pi**power
        if abs(rest) < LARGEST_ROOT and (square := _fraction(rest**2)) is not None:
            sign = -1 if rest.real + rest.imag < 0 else 1
            return sign * sqrt(square) * S.Pi**power
    return None


def _fraction(number: complex) -> Rational | None:
    if not 0 < abs(number) < LARGEST_RATIO:
        return None
    near = Fraction(number.real).limit_denominator(LARGEST_DENOMINATOR)
    close = abs(number - float(near)) < RECOGNISED_WITHIN * min(abs(number), 1)
    return Rational(near) if close else None
