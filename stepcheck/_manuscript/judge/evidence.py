"""What a repair shows.

Among hundreds of small edits, one often makes a link true by accident: it makes the sides the same,
or a part vanish. Only a repair that leaves a real calculation is evidence of a typo.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from sympy import (
    Add,
    Basic,
    Derivative,
    Indexed,
    Integral,
    Limit,
    Mul,
    Product,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
    preorder_traversal,
    signsimp,
)
from sympy.core.function import AppliedUndef

from stepcheck._diagnose.typos import Edit, Slip
from stepcheck._diagnose.typos.trees import along, size
from stepcheck._manuscript.judge.intent import (
    all_names,
    has_data,
    is_at_hand,
    is_equation,
    normal,
    occurrences,
    operates,
    restated,
    rests_on_decay,
    terms_of,
)
from stepcheck._manuscript.judge.readings import Reading, names_of, sides
from stepcheck._manuscript.parse import notation, written
from stepcheck._manuscript.parse.notation import Role
from stepcheck._manuscript.step import CUSTOM, Fact, Mood, Standing
from stepcheck._model.constructs import OPERATIONS, variables_of
from stepcheck._model.nodes import Unstated
from stepcheck._model.statement import Statement

# A small repair adds at most a term such as −2ab, or a bracket such as that of (n + 1).
_MOST_ADDED, _MOST_ADDED_WITH_BRACKET = 4, 2


def is_meant_to_follow(mended: Reading) -> bool:
    """Whether the text presents it so. If not, a repair makes it a suspect and no more."""
    step = mended.case.step
    facts = [fact for fact in mended.facts if fact.source != CUSTOM]
    if any(fact.standing > Standing.FIRM for fact in facts) or step.doubts:
        return False
    if any(move.standing is Standing.LOOSE for move in mended.used):
        return False
    if any(_is_functional(fact) or notation.has_unread(fact.condition) for fact in facts):
        return False
    if step.chained:
        return True
    if operates(mended.link) and 0 in sides(mended.link):
        return False  # a condition on what is integrated
    if not facts and (operates(mended.link) or _is_a_property(mended)):
        return operates(mended.link)
    if step.mood is Mood.POSED:
        return False
    is_inferred = step.mood in (Mood.INFERRED, Mood.SOLVED)
    if not (mended.is_solved or step.defines):
        return is_inferred or operates(mended.link) or all(fact.head for fact in facts)
    # A definition of another name may stand anywhere in the section.
    own = written.key_of(mended.link.lhs)
    sources = [fact for fact in facts if fact.head in ("", own)] or facts
    return all(fact.distance <= is_inferred * (2 - mended.is_solved) for fact in sources)


def is_telling(mended: Reading, edit: Edit | None) -> bool:
    """A slip in the arithmetic speaks for itself. Another quantity in its place may not."""
    before = mended.case.link
    if edit is None:
        return True
    *around, old = along(sides(before), edit.changes[0][0])
    is_argument = any(_is_unknown(part) for part in around)
    new = edit.changes[0][1]
    if (new == 0 and isinstance(around[-1], OPERATIONS)) or _drops_unknown_terms(mended):
        return False  # A boundary term may vanish for a reason of its own, and so may AX.
    if rests_on_decay(mended) and not before.rhs.has(*OPERATIONS):
        return False  # The value at infinity need not be 0.
    if _may_be_the_other_root(mended):
        return False
    if isinstance(new, AppliedUndef) and isinstance(old, Symbol):
        return False  # aₛ may be short for a(rₛ).
    if edit.slip in (Slip.SYMBOL, Slip.ORDER):
        return _is_a_wrong_letter(mended, edit)
    if is_argument or (old in sides(before) and old.is_Number and _has_unknown_functions(mended)):
        return False  # An unknown function may be even, or periodic, or be normalised so.
    return len(edit.changes) == 1 or not (has_data(before) or mended.facts)


def _may_be_the_other_root(mended: Reading) -> bool:
    link = mended.case.link
    has_root = any(f.is_Pow and f.exp == S.Half for s in sides(link) for f in Mul.make_args(s))
    is_root = has_root or any(need.rel_op == ">" for need in mended.needs)
    opposite = replace(link, rhs=written.negative(link.rhs))
    return is_root and bool(replace(mended, link=opposite, like=None).seems_true)


def _drops_unknown_terms(mended: Reading) -> bool:
    """Whether it leaves the left side with only some of its terms."""
    before = replace(mended, link=mended.case.link, like=None)
    if not (mended.unknowns.matrices or sides(before.link).has(Unstated)):
        return False
    old, new = (terms_of(each.statement)[0] for each in (before, mended))
    return bool(new) and new < old


def _is_a_wrong_letter(mended: Reading, edit: Edit) -> bool:
    """The text may have said that Xᵢ is distributed as X, or that z is a new variable for y."""
    before, side = mended.case.link, edit.changes[0][0][0]
    if sides(before).has(notation.CONSTANT) or sides(before)[side].is_Number:
        return False
    if edit.slip is Slip.ORDER and notation.has_role(sides(before), Role.PROBABILITY):
        return True
    left, right = map(occurrences, sides(mended.rewritten))
    if left == right and not mended.solves:
        return False  # It only trades the names of one side for those of the other.
    old, new = (names_of(each)[side] for each in (before, mended.link))
    lost, is_alike = old - new, _letters(old - new) <= _letters(new)
    given = {written.key_of(fact.left) for fact in mended.case.facts if not fact.parameters}
    if not (is_alike or mended.solves or lost.isdisjoint(given)):
        return False  # It has a value, by which the text may well make the two equal.
    if mended.unknowns.matrices and notation.is_unit(written.key_of(edit.changes[0][1]) or ""):
        return False
    # After a definition of Σ_XY, that of Σ_YX goes without saying.
    heads = {fact.head for fact in mended.facts if fact.head}
    if not _letters(heads).isdisjoint(_letters(lost - heads)):
        return False
    spoken_of = (notation.names(fact.condition) for fact in mended.case.facts if fact.distance)
    is_unheard_of = bool(lost) and all(map(lost.isdisjoint, spoken_of))
    if len(edit.changes) > 1 and not (is_unheard_of or mended.solves):
        return False  # A slip is seldom made twice, and with a name that has a meaning.
    if mended.solves and not lost.isdisjoint(written.operated_on(mended.solves.condition)):
        return False  # A constant solves many an equation.
    if notation.has_role(sides(before)[side], *notation.AVERAGES):
        return is_alike and new <= old and all(names_of(before))
    data = notation.names(Tuple(*sides(before)[side].atoms(Indexed, AppliedUndef, Derivative)))
    is_drawn_from_facts = bool(mended.facts) and is_at_hand(mended)
    if _has_unknown_functions(mended) and not (lost and data.isdisjoint(lost)):
        is_stray = is_alike and bool(lost) and new <= old
        return is_stray or (is_drawn_from_facts and (is_alike or new <= old))
    if new <= old:
        return len(edit.changes) == 1 or not has_data(before)
    if data.isdisjoint(lost or old) and not mended.unknowns.matrices:
        return True
    return is_alike and is_drawn_from_facts and not mended.case.step.chained


def _letters(names: Iterable[str]) -> set[str]:
    return set(map(notation.letter_of, names))


def _is_unknown(term: Basic) -> bool:
    """As f(x), and f′(x + 1)."""
    if isinstance(term, Subs | Derivative):
        return _is_unknown(term.expr)
    return isinstance(term, AppliedUndef) and notation.role_of(term) in (None, Role.FUNCTION)


def _has_unknown_functions(reading: Reading) -> bool:
    return bool(sides(reading.statement).has(AppliedUndef))


def shows_a_typo(reading: Reading, mended: Reading) -> bool:
    """Any equation can be edited into x = x, or into one that the text has stated already."""
    if not is_small_repair(reading, mended.link, bool(mended.facts)) or restated(mended):
        return False
    return bool(mended.seems_true) and not mended.vanishes and not _is_idle(reading, mended)


def _is_idle(reading: Reading, mended: Reading) -> bool:
    """As cos(−x) for cos x, which only changes what a rule applies to."""
    pairs = zip(sides(reading.link), sides(mended.link), strict=True)
    same = (Reading(reading.case, replace(reading.link, lhs=old, rhs=new)) for old, new in pairs)
    return bool(mended.used) and all(each.seems_true for each in same)


def is_small_repair(reading: Reading, after: Statement, with_facts: bool = False) -> bool:
    step, before = reading.case.step, reading.link
    stands_alone = not (step.chained or step.insisted or operates(before) or with_facts)
    if (after.lhs, after.rhs) == (before.lhs, before.rhs):
        return after.relation is not before.relation
    if not _is_small(before, after) or _idle_parts(after) > _idle_parts(before):
        return False
    names = reading.unknowns.matrices
    if _matrix_powers(after, names) != _matrix_powers(before, names):
        return False  # That mends it for numbers only.
    if step.defines and written.key_of(after.lhs) in names_of(after)[1] - names_of(before)[1]:
        return False
    if _remainders(after) != _remainders(before):
        return False
    if not (with_facts or step.chained or _keeps_the_unknowns(before, after)):
        return False
    if len(all_names(after)) < len(all_names(before)) and not _is_renaming(before, after):
        return False
    guessed = _posified(after, step.declared)
    if stands_alone and (_invents_too_much(before, after) or _is_empty(before, guessed)):
        return False
    if not is_equation(before) and any(names_of(before)) and not all(names_of(before)):
        return operates(before) or step.chained or step.mood is not Mood.POSED
    return not _is_empty(before, after)


def _is_a_property(mended: Reading) -> bool:
    """As Cᵀ = −C and P(A, A) = P(A)², which say what kind of thing their one letter is."""
    both = sides(mended.case.link)
    is_marked = notation.has_role(both, Role.TRANSPOSE, Role.PROBABILITY)
    return is_marked and len(written.free_names(both)) == 1


def _is_functional(fact: Fact) -> bool:
    """As ψ(−x) = ηψ(x), from which more follows than by putting it in as it stands."""
    calls = [call for call in fact.condition.atoms(AppliedUndef) if not notation.role_of(call)]
    general = [(call.name, written.free_names(call)) for call in calls if call.free_symbols]
    is_symmetric = _is_unknown(fact.left) and fact.left.func == fact.right.func
    return not fact.head and (is_symmetric or len(set(general)) < len(general))


def _is_renaming(before: Statement, after: Statement) -> bool:
    """One letter for another."""
    old, new = (
        sum(isinstance(p, Symbol | Indexed) for p in _leaves(sides(s))) for s in (before, after)
    )
    return old == new


def _leaves(term: Basic) -> list[Basic]:
    return [term] if term.is_Atom else [leaf for part in term.args for leaf in _leaves(part)]


def _is_small(before: Statement, after: Statement) -> bool:
    old, new = sides(before), sides(after)
    brackets = new.count(Add) > old.count(Add)
    return size(new) - size(old) <= (_MOST_ADDED_WITH_BRACKET if brackets else _MOST_ADDED)


def _invents_too_much(before: Statement, after: Statement) -> bool:
    """With nothing but the repair to go by, it may add a letter only where one is easily lost."""
    old, new = sides(before), sides(after)
    grows = occurrences(new).total() > occurrences(old).total()
    for was, now, other in zip(old, new, reversed(old.args), strict=True):
        if grows and len(Add.make_args(now)) > len(Add.make_args(was)):
            # A term is lost in multiplying out, so that only the other side has brackets.
            return _has_brackets(was) or not _has_brackets(other)
    # Put one more x in the right place, and many an equation for x becomes an identity.
    fixed_point = any(isinstance(side, Symbol) for side in old) and new.count(Add) > old.count(Add)
    return len(before.variables) == 1 and (grows or fixed_point)


def _idle_parts(statement: Statement) -> int:
    """How many of its parts do nothing: (n − n), x/x, ∫ₐᵃ, or a sum that ignores its index."""
    both = sides(statement)
    inner = both.atoms(Add, Mul) - set(both)
    cancelled = sum(not part.has(*OPERATIONS) and _cancels(part) for part in inner)
    cancelled += sum(map(_divides_out, both.atoms(Mul)))
    loops = both.atoms(Sum, Product, Integral)
    empty = sum(loop.limits[0][1] == loop.limits[0][2] for loop in loops)
    bound = (*loops, *both.atoms(Limit))
    return cancelled + empty + sum(not part.args[0].has(*variables_of(part)) for part in bound)


def _matrix_powers(statement: Statement, names: frozenset[str]) -> Counter[Basic]:
    """The exponents that its matrices have."""
    found: Counter[Basic] = Counter()
    for part in preorder_traversal(sides(statement)):
        if notation.role_of(part) is Role.INVERSE:
            found[S.NegativeOne] += 1
        elif part.is_Pow:
            is_transposed = notation.role_of(part.base) in (Role.TRANSPOSE, Role.INVERSE)
            found[part.exp] += is_transposed or written.key_of(part.base) in names
    return +found


def _remainders(statement: Statement) -> list[Basic]:
    return [term for term in Add.make_args(statement.rhs) if notation.role_of(term) is Role.ORDER]


def _divides_out(product: Basic) -> bool:
    below = (factor.base for factor in product.args if factor.is_Pow and factor.exp == -1)
    return any(each.is_Symbol and each in product.args for each in below)


def _cancels(part: Basic) -> bool:
    return written.evaluated(part).is_Number and bool(written.free_names(part))


def _posified(statement: Statement, declared: tuple[str, ...]) -> Statement:
    """So that √(x²) = x counts as saying nothing, where x was only guessed to be positive."""
    positive = {x: Symbol(x.name, positive=True) for x in statement.variables}
    positive = {x: new for x, new in positive.items() if x.name not in declared}
    return statement.mapped(lambda part: written.replaced(part, positive))


def _has_brackets(side: Basic) -> bool:
    return any(term.has(Add) for term in Add.make_args(side))


def _keeps_the_unknowns(before: Statement, after: Statement) -> bool:
    """To put a value for A in ∫ A f = 1 is to solve the equation, not to repair it."""
    old, new = names_of(before), names_of(after)
    if old == new:
        # Differentiate often enough, and a polynomial does vanish.
        return all(old) or _orders(before) == _orders(after)
    if not all(old) or not all(new):
        return False
    if isinstance(before.lhs, Symbol) and old[0] <= old[1]:
        return False  # as in the update v = βv + (1 − β)g
    if old[0] | old[1] == new[0] | new[1]:
        return True
    return _is_renaming(before, after)


def _orders(statement: Statement) -> list[str]:
    derivatives = sides(statement).atoms(Derivative)
    return sorted(str(derivative.variable_count) for derivative in derivatives)


def _is_empty(before: Statement, after: Statement) -> bool:
    """Whether the repaired sides are the same but for their order."""
    if signsimp(normal(after.lhs)) != signsimp(normal(after.rhs)):
        return False
    # Still, x²x³ = x⁶ was a calculation: nobody poses an equation before collecting its terms.
    collects = any(
        occurrences(side).total() > occurrences(normal(side)).total()
        for side in (before.lhs, before.rhs)
    )
    names = names_of(before)
    return not (collects and names[0] == names[1])
