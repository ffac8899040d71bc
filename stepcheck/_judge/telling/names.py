"""How the author wrote the pieces of a normal form.

The prover keeps each equation "term = its normal form" for the audit. Read from right to left,
these give back Ψ₁ for a sum, erfc(u) − 1 for an erf, and exp(−u²) for a long exponential.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from sympy import (
    Add,
    Basic,
    Derivative,
    Dummy,
    Eq,
    Expr,
    Indexed,
    Limit,
    Mul,
    Piecewise,
    Subs,
    Tuple,
    binomial,
)
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from stepcheck._judge.telling.spelling import is_provers, size
from stepcheck._model import inert
from stepcheck._model.constructs import OPERATIONS
from stepcheck._model.nodes import Provided, Remainder
from stepcheck._model.quantity import Quantity, reached_under
from stepcheck._prove.core.algebra import coefficients, tidy
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.field import in_order
from stepcheck._prove.core.kinds import is_integer
from stepcheck._prove.core.scope import Work
from stepcheck._prove.core.vocabulary import Exp, RGamma, Smooth

# A line is there to say what these come to, so nothing is named after them.
_PENDING = (Derivative, Limit, Subs, Provided, Remainder)
# They are names already, or say more than a name would.
_NOT_RENAMED = (Quantity, Indexed, AppliedUndef, Smooth, Piecewise, Exp, RGamma)
# A name may be this much longer than what it stands for, as 1 − erfc(x) is than erf(x).
SLACK = 4


@dataclass(frozen=True)
class Name:
    written: Expr
    normal: Expr


class Names:
    """Those met in the work on one goal."""

    def __init__(self, work: Work, sides: tuple[Basic, ...], given: tuple[Boolean, ...]) -> None:
        self._given = given  # it holds throughout, also before the prover has taken it in
        # To say that a side comes to itself explains nothing.
        own = {side for side in sides if isinstance(side, Quantity)}
        self._known = [
            (frozenset(conditions), Name(claim.lhs, claim.rhs))
            for conditions, claim in work.claims
            if isinstance(claim, Eq) and claim.lhs not in own and _can_name(claim.lhs)
        ]
        self._known.sort(key=lambda pair: size(pair[1].written))
        self._definitions = work.definitions
        bodies = (each.body for each in work.definitions.values() if each.body is not None)
        self.sums = frozenset(Tuple(*sides, *bodies).atoms(Add))  # whether it is 1 − q or q − 1
        self.for_atom = cache(self._for_atom)
        self.factors = cache(self._factors)

    def _valid(self, facts: Facts) -> Iterator[Name]:
        holding = {*self._given, *facts.conditions}
        return (name for conditions, name in self._known if conditions <= holding)

    def _for_atom(self, atom: Expr, facts: Facts) -> Expr | None:
        """`atom` through the shortest term whose normal form is linear in it."""
        if isinstance(atom, _NOT_RENAMED) or atom.is_Pow or not inert.parts_of(atom):
            return None
        found, mark = [], Dummy()
        for name in self._valid(facts):
            if size(name.written) > size(atom) + SLACK or not name.normal.has(atom):
                continue
            line = coefficients(inert.replaced(name.normal, {atom: mark}), mark, 1)
            if line is None or not facts.nonzero(line[1]):
                continue
            rest, weight = line
            is_mirror = type(name.written) is type(atom) and (rest, weight) == (0, -1)
            if not (is_mirror and not name.written.has(Quantity)):
                length = size(name.written) + (size(rest) if rest != 0 else 0)
                found.append((length, (name.written - rest) / weight))
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def _factors(self, facts: Facts) -> list[Name]:
        """Those for products with exponentials, which no single atom stands for."""
        names = (name for name in self._valid(facts) if name.normal.has(Exp))
        return [n for n in names if self._is_closed_form(n.written) and _is_product(n.normal)]

    def _is_closed_form(self, written: Expr) -> bool:
        """The value of an integral is not named after an integral."""
        bodies = (each.body for each in reached_under([written], self._definitions))
        return not any(part is not None and part.has(*OPERATIONS) for part in (written, *bodies))


def binomial_in(product: Expr, facts: Facts) -> Name | None:
    """The binomial coefficient of which two Γs below the line are the remains."""
    below = [part for part in Mul.make_args(product) if isinstance(part, RGamma)]
    if len(below) != 2:
        return None
    first, second = sorted((part.args[0] for part in below), key=lambda x: (size(x), in_order(x)))
    top = tidy(first + second - 2)
    if not (is_integer(first) and is_integer(second) and facts.nonnegative(top)):
        return None
    return Name(binomial(top, first - 1, evaluate=False), Mul(*below) / RGamma(top + 1))


def _can_name(term: Basic) -> bool:
    is_pending = term.has(*_PENDING) and not isinstance(term, ExprWithLimits)
    return not (term.is_Add or term.is_Mul or is_pending or is_provers(term))


def _is_product(normal: Expr) -> bool:
    parts = [part.as_base_exp()[0] for part in Mul.make_args(normal)]
    return not any(part.is_Add and part.has(Exp, RGamma) for part in parts)
