"""A statement: two sides, a relation, and the hypotheses under which it is claimed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from sympy import And, Basic, Expr, Limit, Mul, Pow, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from stepcheck._model.binding import free_variables


class Relation(StrEnum):
    EQUAL = "=="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    CLOSE = "~="  # |lhs − rhs| ≤ tolerance
    ASYMPTOTIC = "~"  # lhs / rhs → 1


@dataclass(frozen=True)
class Statement:
    """Claimed at every point that the symbols' assumptions and `given` allow.

    Sequences (IndexedBase) and undefined functions stand for arbitrary data. Branches are
    principal. A sum or product whose upper end is more than one below its lower end has no value,
    because the two usual conventions disagree on it.
    """

    lhs: Expr
    relation: Relation
    rhs: Expr
    given: tuple[Boolean, ...] = ()
    tolerance: Expr | None = None  # for CLOSE
    decimal: str = ""  # for CLOSE: the right side as it was printed, "6.494"
    tending: tuple[Symbol, Expr, str] | None = None  # for ASYMPTOTIC: variable, target, side
    wherever_defined: bool = False  # points at which a side has no value are not claimed
    as_written: bool = False  # its formulas are unevaluated trees, as a text has them
    tolerance_decimal: str = ""  # the tolerance, where it was written as a decimal

    @property
    def parts(self) -> tuple[Basic, ...]:
        """Every formula in it."""
        extra = [] if self.tolerance is None else [self.tolerance]
        return (self.lhs, self.rhs, *self.given, *extra, *(self.tending or ())[1:2])

    @property
    def variables(self) -> frozenset[Symbol]:
        """The scalar symbols over which it is claimed."""
        return frozenset().union(*map(free_variables, self.plain().parts))

    @property
    def condition(self) -> Boolean:
        """What it says of its sides, as a hypothesis would say it."""
        if self.relation is not Relation.CLOSE:
            return Relational(self.lhs, self.rhs, self.relation.value, evaluate=False)
        gap = self.lhs - self.rhs
        return And(*(Relational(g, self.tolerance, "<=", evaluate=False) for g in (gap, -gap)))

    def mapped(self, change: Callable[[Basic], Basic]) -> "Statement":
        """With `change` applied to each side, each hypothesis and the tolerance."""
        return replace(
            self,
            lhs=change(self.lhs),
            rhs=change(self.rhs),
            given=tuple(map(change, self.given)),
            tolerance=None if self.tolerance is None else change(self.tolerance),
        )

    def plain(self) -> "Statement":
        """The same statement, with an asymptotic relation written as the limit that it means."""
        if self.tending is None:
            return self
        # A factor that cancelled would hide where it is zero.
        ratio = Limit(
            Mul(self.lhs, Pow(self.rhs, -1, evaluate=False), evaluate=False), *self.tending
        )
        return replace(self, lhs=ratio, relation=Relation.EQUAL, rhs=S.One, tending=None)
