"""Other things that a false link may mean. If one of them is true, the link does not fail.

None of them lets it pass either, since the text has not said which is meant.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations, product

from sympy import Abs, Add, Derivative, Rational, S
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.context.equations import equation
from stepcheck._manuscript.judge import intent
from stepcheck._manuscript.judge.holding import holds_somewhere, somewhere
from stepcheck._manuscript.judge.readings import Case, Reading, sides
from stepcheck._manuscript.judge.telling import Telling
from stepcheck._manuscript.meaning.rules import Rule
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.step import CUSTOM, Fact, Nature, Standing, Trait
from stepcheck._model.binding import free_variables
from stepcheck._model.statement import Relation
from stepcheck._results import Result, Status


def holding_one(case: Case, false: list[Reading], is_accused: bool) -> Result | None:
    """The verdict, if one holds. The search is longer for a link that would fail otherwise."""
    telling = Telling(case)
    if not (is_accused or any(map(intent.may_be_repaired, false))):
        return None
    for reading, how, hint in chain(_rivals(case), _looser(case) if is_accused else ()):
        is_worth_hearing = is_accused if reading.seems_true is None else reading.seems_true
        if not (is_worth_hearing and reading.is_readable):
            continue
        if (heard := somewhere(reading)).holds:
            return telling.set_aside(f"it holds only in a less usual reading: {how}", hint)
        if reading.seems_true and heard.result.status is not Status.FAIL:
            return telling.set_aside(f"it was not settled in a less usual reading: {how}", hint)
    if any(move.standing is Standing.LAPSED for move in case.moves):
        others = case.readings(case.link, Standing.LAPSED) if is_accused else ()
        for reading in chain(by_custom([*false[:2], case.written_out]), others):
            is_lapsed = reading.standing is Standing.LAPSED
            if is_lapsed and reading.seems_true and holds_somewhere(reading):
                return telling.left_to_the_text(reading)
    return None


def by_custom(readings: list[Reading]) -> Iterator[Reading]:
    """With j as the imaginary unit, β as 1/kT, and so on."""
    for reading in readings:
        rules = (m for m in reading.case.moves if isinstance(m, Rule) and not m.solved)
        customs = [m for m in rules if isinstance(m.basis, Fact) and m.basis.source == CUSTOM]
        extended = replace(reading, moves=(*reading.moves, *customs))
        if extended.used and extended.used[-1] in customs:
            yield extended


def relation_in(reading: Reading) -> Fact | None:
    """One that no rule could use, as ω² + ω + 1 = 0, or that a text would put into words."""
    case, names = reading.case, reading.names[0] | reading.names[1]
    for fact in case.facts:
        is_used = any(move.basis is fact for move in case.moves)
        own = notation.names(fact.condition)
        bears = fact.distance < 3 and own <= names and not is_used
        is_of_a_call = isinstance(fact.left, AppliedUndef) and fact.right == 0
        # As in "use q(x) = 0 to eliminate x²".
        bears |= fact.distance == 1 and not fact.head and is_of_a_call and bool(own & names)
        if fact.is_equation and bears:
            posed = written.relating(fact.left, Relation.EQUAL, fact.right)
            if Reading(case, posed).seems_true is False:
                return fact
    variables = sorted(free_variables(sides(reading.rewritten)), key=str)
    guesses = [(x, value) for x, y in combinations(variables, 2) for value in (1 / y, 1 - y)]
    # As where γ gives way to 5/3.
    lost = (x for x in variables if x.name in case.plain.names[0] - case.plain.names[1])
    guesses += product(lost, sorted(intent.normal(case.link.rhs).atoms(Rational) - {1, -1}))
    for variable, value in guesses:
        fact = equation(variable, value)
        rule = Rule(fact, Standing.LAPSED, head=variable, body=value)
        related = replace(reading, moves=(*reading.moves, rule))
        if related.seems_true and not related.vanishes:
            return fact
    return None


def _rivals(case: Case) -> Iterator[tuple[Reading, str, str]]:
    for rival in case.step.rivals:
        link = rival.statement.mapped(case.entries)
        for reading in (Reading(case, link), replace(case.written_out, link=link)):
            yield reading, rival.how, rival.hint


def _looser(case: Case) -> Iterator[tuple[Reading, str, str]]:
    link = case.link
    if sides(link).has(Derivative):
        operands = [slope.expr for slope in sides(link).atoms(Derivative)]
        own = tuple(fact for fact in case.step.facts if fact.left in operands)
        alone = Case(replace(case.step, facts=own, varying=(), traits=()), case.context)
        for reading in (each for each in (alone.plain, alone.written_out) if each.seems_true):
            yield reading, "the other letters are held fixed", "add % stepcheck: forget"
    if small := sorted(name for name in case.plain.unknowns.random if name[0].islower()):
        constants = (Trait(name.removesuffix("[]"), Nature.CONSTANT) for name in small)
        fixed = Case(replace(case.step, traits=(*case.step.traits, *constants)), case.context)
        for reading in (fixed.plain, fixed.written_out):
            yield reading, "its small letters are constants", "say so in the text"
    is_open = sides(link).has(notation.REST, notation.CONSTANT, Abs)
    if link.relation is not Relation.EQUAL or is_open:
        return
    cut_off = replace(link, rhs=written.add([*Add.make_args(link.rhs), notation.REST]))
    for x in sorted(free_variables(link.lhs) & free_variables(link.rhs), key=str):
        left, right = (written.evaluated(side).is_polynomial(x) for side in sides(link))
        series = Reading(case, cut_off, approach=(x, S.Zero))
        if right and not left and series.seems_true:
            yield series, "it is the beginning of a series", r"write \approx"
