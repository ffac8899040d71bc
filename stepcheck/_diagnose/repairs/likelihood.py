"""How likely it is that an edit undoes a typo, before any number has been computed.

A cost is about minus the logarithm of a chance. It adds up how rare the slip is, how much more
intricate the edit makes the formula, and whether the result is something that the author writes
elsewhere: where 1 − q stands five times, a lone 1 + q is suspect.

The weights are rounded from a logistic fit to 300 typos of benchmarks/repairs.py (seed 10).
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache

from sympy import Add, Basic, Expr, Integral, Mul, S, Tuple, pi, preorder_traversal, sqrt
from sympy.concrete.expr_with_limits import ExprWithLimits

from stepcheck._diagnose.typos import Edit, Rarity, Slip
from stepcheck._diagnose.typos.trees import Role, along, at, content, declared_at, is_name, size
from stepcheck._model.binding import free_variables

_SLIP_COSTS = {
    Slip.BOUND: -0.8,
    Slip.SIGN: 0,
    Slip.DIGIT: 0,
    Slip.EXPONENT: 0,
    Slip.TRANSPOSE: -0.3,
    Slip.ORDER: -0.3,
    Slip.FACTOR: 0.6,
    Slip.OFF_BY_ONE: 0.6,
    Slip.SYMBOL: 1.2,
    Slip.BRACKETS: 1,
    Slip.TERM: 2,
}
_ROLE_COSTS = {Role.TERM: -0.5, Role.BASE: 0.8}
RARE_COST = 1.8
NUMBER_GAIN = 0.5  # a number is mistyped more often than one is left out
COPIES_COST = 1.2  # it is made in several places at once
NEW_MINUS_COST = 1.2  # the sign is not one between two terms
BRACKET_SIGN_COST = 0.6  # q − 1 for 1 − q takes more than one slip of the finger
DISTRIBUTION_COST = 2  # a random variable is declared far from the algebra
COUNTING_COST = 0.4  # an index or an end of a range seldom has a sign or a factor
# Breaks ties: a factor goes inside a limit or a derivative, and outside a sum or an integral.
DEPTH_COST = 0.02

# The intended formula is usually the simpler. Costs per symbol, minus sign and doubled number.
SIGN_COST, MINUS_COST, OCTAVE_COST = 0.5, 0.2, 1.2
# Yet more is left out by mistake than is put in.
INSERTION_GAIN, REMOVAL_COST = 0.5, 1.6
# For each variable that is lost, since f(x, x) says less than f(x, y). One that stands in no other
# formula may well be the typo.
VARIABLE_COST, STRAY_VARIABLE_COST = 3.5, 0.5

# For each doubling of the size of a part that stands elsewhere too, up to a limit.
HABIT_GAIN, MOST_HABIT_GAIN = 0.65, 2.6
REPETITION_GAIN = 0.3  # for each doubling of the number of places where it does
LEAST_HABIT_SIZE = 3
# A Gaussian measure is a habit too, though SymPy mixes its constant with the integrand's.
NORMALISATION_COST = 2.5
_NORMALISATION = 1 / sqrt(2 * pi)


class Habits:
    """The parts of which an author's formulas are made, and how often each stands in them."""

    def __init__(self, formulas: Iterable[Basic]) -> None:
        wholes = dict.fromkeys(formulas)
        nodes = (node for whole in wholes for node in preorder_traversal(whole))
        self._variables = Counter(each for whole in wholes for each in free_variables(whole))
        self._counts = Counter(_shape(node) for node in nodes if node.args)

    def cost(self, edit: Edit) -> float:
        """Without `growth`, which is known well only once the edit has been worked out."""
        path, new = edit.changes[0]
        nodes = along(edit.whole, path)
        shape, lost, gained = _shape(new), 0.0, 0.0
        for depth in reversed(range(len(nodes))):
            node = nodes[depth]
            if depth < len(path):
                parts = list(map(_shape, node.args))
                parts[path[depth]] = shape
                shape = _joined(node.func, parts)
            length = size(node) - size(nodes[-1]) + size(new)
            lost = max(lost, _gain(size(node), self._counts[_shape(node)] - len(edit.changes)))
            gained = max(gained, _gain(length, self._counts[shape]))
        inside = sum(1 if isinstance(node, ExprWithLimits) else -0.1 for node in nodes[:-1])
        lost += NORMALISATION_COST * (edit.slip is Slip.FACTOR and _scales_a_density(nodes))
        return _slip_cost(edit, nodes[-1]) + lost - gained + DEPTH_COST * inside

    def growth(self, edit: Edit, result: Expr) -> float:
        """The cost of what the edit adds to the formula, or takes from it."""
        lost = free_variables(edit.whole) - free_variables(result)
        costs = (VARIABLE_COST if self._variables[v] > 1 else STRAY_VARIABLE_COST for v in lost)
        return _growth(edit.whole, result, len(edit.changes)) + sum(costs)


def likely_growth(edit: Edit) -> float:
    """What `Habits.growth` comes to if SymPy simplifies nothing."""
    path, new = edit.changes[0]
    return _growth(at(edit.whole, path), new, 1)


def _growth(old: Basic, new: Basic, copies: int) -> float:
    added = max(_intricacy(new) - _intricacy(old), 0) / copies
    names = content(new) - content(old)
    return added + (REMOVAL_COST if names < 0 else -INSERTION_GAIN if names else 0)


def _slip_cost(edit: Edit, old: Basic) -> float:
    role, counts = (edit.site.role, edit.site.counts) if edit.site else (Role.WHOLE, False)
    signed = edit.slip is Slip.SIGN
    gains_a_minus = signed and _intricacy(edit.changes[0][1]) > _intricacy(old)
    declared = declared_at(edit.whole, edit.changes[0][0]) is not None
    surcharges = [
        (RARE_COST, edit.rarity >= Rarity.RARE),
        (-NUMBER_GAIN, old.is_Number),
        (COPIES_COST, len(edit.changes) > 1 and not declared),
        (DISTRIBUTION_COST, declared),
        (NEW_MINUS_COST, gains_a_minus and role is not Role.TERM),
        (BRACKET_SIGN_COST, signed and old.is_Add),
        (COUNTING_COST, counts and edit.slip in (Slip.SIGN, Slip.FACTOR)),
    ]
    usual = _SLIP_COSTS[edit.slip] + _ROLE_COSTS.get(role, 0)
    return usual + sum(cost for cost, applies in surcharges if applies)


def _scales_a_density(nodes: list[Basic]) -> bool:
    """Whether the last of `nodes` is an integrand with the factor 1/√(2π), or a number in it."""
    while not free_variables(nodes[-1]) and len(nodes) > 1:
        nodes = nodes[:-1]
    integrated = len(nodes) > 1 and isinstance(nodes[-2], Integral)
    return integrated and set(_NORMALISATION.args) <= set(nodes[-1].args)


def _gain(length: int, elsewhere: int) -> float:
    if elsewhere < 1 or length < LEAST_HABIT_SIZE:
        return 0
    familiar = min(HABIT_GAIN * math.log2(length), MOST_HABIT_GAIN)
    return familiar + REPETITION_GAIN * math.log2(elsewhere)


@lru_cache(maxsize=20_000)
def _intricacy(term: Basic) -> float:
    if term.is_Rational:
        octaves = math.log2(abs(term.p) * term.q) if term.p else 0
        return SIGN_COST + OCTAVE_COST * octaves + (MINUS_COST if term.p < 0 else 0)
    if is_name(term) or not term.args:
        return SIGN_COST
    if term.is_Mul:
        return sum(MINUS_COST if p is S.NegativeOne else _intricacy(p) for p in _as_typed(term))
    return sum(map(_intricacy, term.args)) + (0 if isinstance(term, Tuple) else SIGN_COST)


def _as_typed(term: Mul) -> list[Basic]:
    """Its factors, without the ½ that SymPy adds as it makes √2/2 of 1/√2."""
    number, *rest = term.args
    roots = (f.base for f in rest if f.is_Pow and f.base.is_Integer and f.exp is S.Half)
    under = next(roots, None)
    if under and number.is_Rational and number.q % under == 0:
        number *= under
    return rest if number is S.One else [number, *rest]


@lru_cache(maxsize=20_000)
def _shape(term: Basic) -> Hashable:
    """The same for formulas that differ only in the order of their terms or factors."""
    return _joined(term.func, list(map(_shape, term.args))) if term.args else term


def _joined(kind: type, parts: list[Hashable]) -> Hashable:
    if kind not in (Add, Mul):
        return hash((kind, *parts))
    kept: list[Hashable] = []
    for part in parts:
        if isinstance(part, tuple) and part[0] is kind:
            kept += part[1]
        elif part is not (S.Zero if kind is Add else S.One):
            kept.append(part)
    return kept[0] if len(kept) == 1 else (kind, tuple(sorted(kept, key=hash)))
