"""Whether a false relation was meant to hold.

The guide is which names stand on each side. An identity mostly has the same ones on both, and
what relates different quantities has not: pV = NkT is no typo, however false it is in general.
"""

from collections import Counter
from enum import StrEnum

from sympy import (
    Add,
    Basic,
    Derivative,
    Indexed,
    Integral,
    Limit,
    Piecewise,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
    expand,
    preorder_traversal,
)
from sympy.core.function import AppliedUndef

from stepcheck._manuscript.judge.readings import Case, Reading, names_of, sides
from stepcheck._manuscript.meaning.matrices import matrix_names
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.step import Fact, Mood, Nature, Standing
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.nodes import Unstated
from stepcheck._model.statement import Relation, Statement
from stepcheck._time_limit import OutOfTime, limited

# One typo can take a name from one side and put another there.
MOST_UNSHARED = 2
_EXPANSION_SECONDS = 0.3


class Sign(StrEnum):
    """A reason to believe that a relation was meant to hold."""

    INSISTED = "a directive says that it is an identity"
    CLOSED = "it has no variables"
    EVALUATES = "it evaluates a sum, an integral, a derivative or a limit"
    CHAINED = "it continues a chain"
    NEVER = "its sides differ by a constant, so it is no equation to be solved"
    REPAIRED = "one small repair makes it true"


def is_equation(statement: Statement) -> bool:
    return statement.relation in (Relation.EQUAL, Relation.CLOSE)


def is_inexact(statement: Statement) -> bool:
    return notation.REST.name in written.free_names(sides(statement))


def looks_claimed(reading: Reading) -> bool:
    """By its form alone: it is part of a calculation, and brings in no new name."""
    step, (left, right) = reading.case.step, reading.names
    calculates = step.chained or operates(reading.link) or not left | right
    is_open = step.defines or has_data(reading.rewritten) or is_inexact(reading.link)
    is_open |= _is_stationary(reading.link)
    return calculates and (left <= right or right <= left) and not is_open


def is_constraint(reading: Reading) -> bool:
    """An inequality such as x > 0, a + b < 1 or b² − 4ac ≥ 0."""
    statement, (left, right) = reading.link, reading.names
    if is_equation(statement) or not left | right or operates(statement):
        return False
    both = sides(statement)
    if left and right:
        return left.isdisjoint(right) or all(map(_is_linear, both))
    is_simple = S.Zero in both or max(occurrences(both).values(), default=1) == 1
    return is_simple and not (reading.case.step.chained and not all(map(_is_linear, both)))


def averages_nothing(reading: Reading) -> bool:
    """As in Aψ = ⟨A⟩ψ, where no letter under a mean is known to be random or a constant."""
    means = notation.parts_in_role(sides(reading.rewritten), *notation.AVERAGES)
    averaged = Tuple(*(mean.args[0] for mean in means))
    letters = written.free_names(averaged) - reading.case.step.having(Nature.CONSTANT).keys()
    return bool(letters) and not reading.unknowns.random


def rests_on_decay(reading: Reading) -> bool:
    """Over an infinite range, the engine tries only functions and sequences that fall off."""
    loops = sides(reading.rewritten).atoms(Sum, Integral)
    endless = (loop for loop in loops if loop.limits[0].has(S.Infinity, S.NegativeInfinity))
    return any(loop.function.has(Indexed, AppliedUndef) for loop in endless)


def leaves_a_definition(reading: Reading) -> bool:
    """Whether it needs a function beyond the range for which the text gives it."""
    return any(fact.where for fact in reading.facts) and sides(reading.rewritten).has(Piecewise)


def only_reorders(reading: Reading) -> bool:
    """AB = BA says nothing of numbers, so it is about something else."""

    def spelt(term: Basic) -> str:
        parts = sorted(map(spelt, term.args)) if term.is_Mul else map(spelt, term.args)
        return f"{term.func.__name__}({', '.join(parts)})" if term.args else str(term)

    both = sides(reading.link)
    is_reordered = both[0] != both[1] and spelt(both[0]) == spelt(both[1])
    return is_reordered and not matrix_names(reading.case.step, both)


def restated(reading: Reading) -> Fact | None:
    """The equation of the text that the link only repeats."""
    link = reading.link
    if link.relation is not Relation.EQUAL:
        return None
    exact = written.add([term for term in Add.make_args(link.rhs) if term != notation.REST])
    own, names = {normal(link.lhs), normal(exact)}, notation.names(Tuple(link.lhs, exact))
    for fact in (fact for fact in reading.case.facts if fact.is_equation):
        bare = notation.bare_name(fact.left)
        for left in (fact.left, *([written.real(bare)] if bare else [])):
            is_alike = notation.names(left) | notation.names(fact.right) == names
            if is_alike and own == {normal(left), normal(fact.right)}:
                return fact
    return None


def sign_in_form(reading: Reading) -> Sign | None:
    """A sign that needs no repair to confirm it."""
    step, statement, (left, right) = reading.case.step, reading.rewritten, reading.names
    if step.guarded or step.defines or reading.is_solved or reading.standing > Standing.FIRM:
        return None
    if is_inexact(statement) or gives_another_value(reading.case):
        return None
    if not left | right:
        is_new_case = step.mood is Mood.POSED and not step.chained
        is_closed = not reading.used or (is_equation(statement) and not is_new_case)
        return Sign.CLOSED if is_closed and not has_data(statement) else None
    if statement.relation is not Relation.EQUAL or (step.mood is Mood.POSED and not step.chained):
        return None
    both = sides(statement)
    # The text often constrains data and functions: weights sum to one, μ is the mean.
    if not (has_data(statement) or has_data(reading.statement) or reading.unknowns.matrices):
        if left == right and step.chained:
            return Sign.CHAINED
        # A variable may be lost from one side, if the author has said what all of them are.
        nested = all((left, right)) and (left <= right or right <= left)
        alike = left == right or (nested and left | right <= set(step.declared))
        # As in the self-consistent m = ∫ Dz tanh(mz).
        solved_for = both.has(Integral, Sum) and any(isinstance(side, Symbol) for side in both)
        if alike and operates(reading.link) and not solved_for:
            return Sign.EVALUATES
    return Sign.NEVER if not reading.used and _differ_by_a_number(statement) else None


def gives_another_value(case: Case) -> bool:
    """Whether it opens as an equation just before it does. So a text goes through its cases."""
    before = (f.left for f in case.facts if f.is_equation and f.distance < 3)
    return not (case.step.chained or case.link.decimal) and case.link.lhs in before


def is_at_hand(reading: Reading) -> bool:
    """Whether it draws only on constants, its own display and the one before."""
    return all(fact.distance < 2 or not notation.names(fact.right) for fact in reading.facts)


def needs_no_repair(reading: Reading) -> bool:
    """Whether being false is enough. Several terms that are dropped together may vanish."""
    if not is_at_hand(reading):
        return False
    left, right = terms_of(reading.rewritten)
    return not (right < left and len(left - right) > 1)


def lacks_one_term(reading: Reading) -> bool:
    """Whether its sides, multiplied out, share several terms and differ in just one."""
    if reading.unshared or not is_equation(reading.link) or is_inexact(reading.link):
        return False
    left, right = terms_of(reading.statement)
    return len(left ^ right) == 1 < len(left & right)


def terms_of(statement: Statement) -> tuple[set[Basic], ...]:
    """Of each side, multiplied out if it is plain algebra. Empty if that is too much work."""

    def terms() -> tuple[set[Basic], ...]:
        return tuple(set(Add.make_args(expand(normal(side)))) for side in sides(statement))

    if operates(statement):
        return tuple(set(Add.make_args(side)) for side in sides(statement))
    try:
        return limited(_EXPANSION_SECONDS, terms)
    except OutOfTime:
        return set(), set()


def may_be_repaired(reading: Reading) -> bool:
    link, (left, right) = reading.link, reading.names
    if _is_stationary(link) or (S.Zero in sides(link) and sides(link).has(Limit)):
        return False
    if S.Zero in sides(link) and left | right and notation.has_role(link.lhs, notation.Role.MATRIX):
        return False  # a linear system
    if all(isinstance(side, AppliedUndef | Subs) and not side.free_symbols for side in sides(link)):
        return False  # as f(0) = f′(0)
    has_laws = notation.has_role(link.lhs, *notation.AVERAGES, notation.Role.PROBABILITY)
    is_derived = reading.solves or reading.is_solved or has_laws
    if reading.case.step.defines and not is_derived and left == names_of(link)[0] and left - right:
        return False  # Nothing was put in for the name that it defines.
    if notation.CONSTANT in sides(link) or _has_a_conditional_mean(sides(link)):
        return False
    if any(f.standing > Standing.FIRM and f.is_a_value for f in reading.facts):
        return False  # They are for one case, which this link may have left.
    is_near = len(left ^ right) <= MOST_UNSHARED or not (left and right)
    is_near |= _is_about_probabilities(reading.rewritten)
    is_near |= isinstance(reading.rewritten.lhs, Derivative) and len(right - left) <= 1
    return (is_near or reading.solves is not None) and not is_inexact(link)


def _has_a_conditional_mean(term: Basic) -> bool:
    return any("|" in notation.about(p) for p in notation.parts_in_role(term, *notation.AVERAGES))


def likely_nature(reading: Reading) -> str:
    """The reason to give for a false relation that shows no sign of being meant to follow."""
    left, right = names_of(reading.link)
    if is_inexact(reading.link):
        return "it is an approximation that was not confirmed in the limit of any one variable"
    if not is_equation(reading.link):
        return "it is not true in general, and is taken for a constraint"
    if left != right and (len(left | right) > 1 or (left and right)):
        return "its sides have different variables, and it does not follow from what was read"
    if has_data(reading.link):
        return "it does not hold for all functions and data, so it depends on the text"
    return "it is not true in general, and is taken for an equation to be solved"


def _is_about_probabilities(statement: Statement) -> bool:
    """Each probability is a name of its own, so it is the events that show what may cancel."""
    both = sides(statement)
    only = all("#" in name for name in notation.names(both))
    alike = written.free_names(statement.lhs) == written.free_names(statement.rhs)
    return only and alike and all(notation.has_role(s, notation.Role.PROBABILITY) for s in both)


def _is_stationary(link: Statement) -> bool:
    """Whether it looks like the condition for a stationary point."""
    return S.Zero in sides(link) and bool(sides(link).has(Derivative))


def all_names(statement: Statement) -> frozenset[str]:
    return notation.names(sides(statement))


def normal(side: Basic) -> Basic:
    """But for the order of its terms and factors."""
    return side if side.has(*OPERATIONS) else written.evaluated(side)


def has_data(statement: Statement) -> bool:
    both = sides(statement)
    is_free = any(isinstance(part.expr, Symbol) for part in both.atoms(Derivative))
    return is_free or bool(both.has(Indexed, AppliedUndef, Unstated, notation.CONSTANT))


def operates(statement: Statement) -> bool:
    return bool(sides(statement).has(*OPERATIONS))


def occurrences(term: Basic) -> Counter[Basic]:
    return Counter(part for part in preorder_traversal(term) if isinstance(part, Symbol))


def _is_linear(side: Basic) -> bool:
    terms = (term.as_coeff_Mul()[1] for term in Add.make_args(written.evaluated(side)))
    return all(term.is_Atom or isinstance(term, Indexed) for term in terms)


def _differ_by_a_number(statement: Statement) -> bool:
    if operates(statement):
        return False
    try:
        gap = written.evaluated(statement.lhs) - written.evaluated(statement.rhs)
        return (
            bool(limited(_EXPANSION_SECONDS, lambda: expand(gap)).is_Rational) and not gap.is_Number
        )
    except OutOfTime:
        return False
