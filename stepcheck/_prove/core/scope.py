"""The place in a proof at which an expression is brought to normal form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from sympy import Basic, Contains, Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import And, Boolean, BooleanAtom, Not, Or

from stepcheck._model.binding import substitute
from stepcheck._model.inert import held, verbatim
from stepcheck._model.moves import Antiderivative
from stepcheck._model.quantity import Definitions, Quantity
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import kinds
from stepcheck._prove.core.algebra import tidy
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.vocabulary import INFINITIES, Stuck, relation

# Rewrites in one attempt, and how deeply they nest. A lemma or a recursion can go on for ever.
MAX_REWRITES = 20_000
MAX_NESTING = 80


# A condition that did not follow from the facts. The statement may be false where it fails.
Unshown = tuple[Facts, Boolean]
# Some facts, and what was concluded from them.
Claimed = tuple[tuple[Boolean, ...], Boolean]


class Role(Enum):
    """What a line of the trace is to the proof."""

    PART = auto()  # it opens a case, or another part
    RULE = auto()
    DEFINITION = auto()
    LEMMA = auto()
    SIDES = auto()  # the goal in normal form
    IDENTITY = auto()  # this and the next two decide the goal
    ELIMINATION = auto()
    Z3 = auto()


# What was done, to what effect, and by which lemma; and the facts under which it holds.
Note = tuple[str, Basic | Statement, str, Role, Facts]


@dataclass(frozen=True)
class Fork:
    """An open question whose answer would have let an expression be simplified."""

    condition: Boolean
    urgent: bool = True  # False where the expression is of use as it stands


@dataclass(frozen=True, eq=False)
class Lemma:
    """A statement that may be taken as true for all values of its variables but the `fixed`."""

    name: str
    statement: Statement
    fixed: frozenset[Symbol] = frozenset()
    values: tuple[tuple[Symbol, Expr], ...] = ()  # the author's choice
    may_rewrite: bool = True

    @property
    def rewrites(self) -> bool:
        """An equation for a quantity replaces that quantity. Any other lemma is a fact."""
        equation = self.statement.relation is Relation.EQUAL
        unhindered = self.may_rewrite and not self.values
        return unhindered and equation and isinstance(self.statement.lhs, Quantity)


class Approach(NamedTuple):
    """The variable of the innermost limit or first derivative, on its way to a point."""

    variable: Symbol
    point: Expr
    side: int  # 1 from above, −1 from below, 0 under a derivative


@dataclass
class Work:
    """What one attempt at one goal may use, and what it finds out on the way."""

    rewrite: Callable[["Scope", Expr], Expr]
    definitions: Definitions
    lemmas: tuple[Lemma, ...] = ()
    antiderivatives: tuple[Antiderivative, ...] = ()
    may_exchange: bool = False
    folded: frozenset[type[Quantity]] = frozenset()  # not written out, where no lemma applies
    left_folded: bool = False
    used: set[Lemma] = field(default_factory=set)
    solved: Mapping[Symbol, Expr] = field(default_factory=dict)
    valued: set[Expr] = field(default_factory=set)  # defined, since a quoted step speaks of them
    # For each kind of summand, the narrowest range met, as offsets from the ends' symbolic parts.
    ranges: dict[object, tuple[int, int]] = field(default_factory=dict)
    applications: dict[Quantity, None] = field(default_factory=dict)
    forks: list[Fork] = field(default_factory=list)
    trusts: dict[str, None] = field(default_factory=dict)
    methods: dict[str, None] = field(default_factory=dict)
    notes: dict[Note, None] = field(default_factory=dict)
    written: dict[Boolean, Boolean] = field(default_factory=dict)  # each fact, as it was stated
    claims: dict[Claimed, None] = field(default_factory=dict)
    suspects: list[Unshown] = field(default_factory=list)
    sound: set[type[Quantity]] = field(default_factory=set)
    memo: dict[object, tuple[Expr, list[Fork]]] = field(default_factory=dict)
    rewriting: list[Expr] = field(default_factory=list)
    rewrites: int = 0


@dataclass(frozen=True, eq=False)
class Scope:
    """A normal form equals its expression wherever the facts hold and the expression is defined.

    With `checking`, reaching one also shows that the expression is defined there.
    """

    work: Work
    facts: Facts
    checking: bool = True
    exponential_form: bool = False  # write sin and cos through e^(ix)
    smooth_data: bool = False  # arbitrary functions are smooth, as under a derivative
    changes: tuple[tuple[Symbol, Expr], ...] = ()  # of variable, in sums and integrals
    approach: Approach | None = None
    # Shown each recursive application in place of its being unfolded.
    on_recursion: Callable[["Scope", Quantity], None] | None = None

    def normal(self, term: Expr) -> Expr:
        if term.is_Rational:
            return term
        work = self.work
        if self.checking and term in work.valued:
            return self.unchecked.normal(term)
        key = self._key(term)
        if key in work.memo:
            result, forks = work.memo[key]
            work.forks += forks
            return result
        work.rewrites += 1
        if work.rewrites > MAX_REWRITES or len(work.rewriting) > MAX_NESTING:
            raise Stuck("the rewriting does not come to an end")
        first = len(work.forks)
        work.rewriting.append(term)
        try:
            result = work.rewrite(self, term)
        finally:
            work.rewriting.pop()
        if not (term.is_Add or term.is_Mul or result == term):
            self.claim(relation(term, "==", result))
        work.memo[key] = result, list(dict.fromkeys(work.forks[first:]))
        return result

    def _key(self, term: Expr) -> object:
        return (
            self.facts,
            self.checking,
            self.exponential_form,
            self.smooth_data,
            self.changes,
            self.approach,
            term,
        )

    def remember(self, term: Expr, normal: Expr) -> None:
        self.work.memo[self._key(term)] = normal, []

    def at(self, term: Expr, values: Mapping[Symbol, Expr]) -> Expr:
        """The normal form with `values` put in."""
        return self.normal(self.put(term, values))

    def put(self, term: Expr, values: Mapping[Symbol, Expr]) -> Expr:
        """A substitution that hides no point without a value, where that is being checked."""
        return substitute(term, values, verbatim if self.checking else held)

    def tidy(self, term: Expr) -> Expr:
        return tidy(self.normal(term))

    def end(self, term: Expr) -> Expr:
        """The end of a range, which may be infinite."""
        return term if term in INFINITIES else self.tidy(term)

    def condition(self, condition: Boolean) -> Boolean:
        if isinstance(condition, BooleanAtom):
            return condition
        if isinstance(condition, And | Or | Not):
            return condition.func(*map(self.condition, condition.args))
        if isinstance(condition, Contains) and condition.args[1] in (S.Reals, S.Integers):
            value = self.tidy(condition.args[0])
            if kinds.is_integer(value) or (condition.args[1] is S.Reals and self.is_real(value)):
                return S.true
        if not isinstance(condition, Relational):
            raise Stuck("the condition {} is not a relation", condition)
        left, right = map(self.tidy, condition.args)
        if condition.rel_op not in ("==", "!="):
            self.require_real(left, right)
        return relation(left, condition.rel_op, right)

    def claim(self, condition: Boolean) -> None:
        """Keep for an audit what is taken to hold here. Near a limit, "here" has no formula."""
        if not self.facts.moving:
            self.work.claims[self.facts.conditions, condition] = None

    def require(self, condition: Boolean, because: str) -> None:
        """A side condition, on normal forms. `because` completes "... is needed"."""
        if self.checking and not self.facts.entails(condition):
            if not self.facts.locals:
                self.work.suspects.append((self.facts, condition))
            raise Stuck(
                f"{{}} is needed {because}, and does not follow",
                condition,
                "add it to given=, or quote a step that shows it",
            )
        if self.checking:
            self.claim(condition)

    def require_real(self, *terms: Expr) -> None:
        for term in terms:
            if self.checking and term not in INFINITIES and not self.is_real(term):
                raise Stuck("{} is not known to be real", term, "declare its symbols real")

    def is_real(self, term: Expr) -> bool:
        return kinds.is_real(term, self.facts)

    def fork(self, condition: Boolean, urgent: bool = True) -> None:
        self.work.forks.append(Fork(condition, urgent))

    def attempt(self, term: Expr) -> tuple[Expr | Stuck, list[Fork]]:
        """The normal form or the obstacle, and the forks on the way to it."""
        first = len(self.work.forks)
        try:
            return self.normal(term), self.work.forks[first:]
        except Stuck as obstacle:
            return obstacle, self.work.forks[first:]

    def trust(self, what: str) -> None:
        """Rely on something that only the numeric witness can confirm."""
        self.work.trusts[what] = None

    def note(
        self, action: str, shows: Basic | Statement, method: str = "", role: Role = Role.RULE
    ) -> None:
        self.work.notes[action, shows, "", role, self.facts] = None
        if method:
            self.work.methods[method] = None

    def cite(self, lemma: str, shows: Basic | Statement) -> None:
        self.work.notes[f"by {lemma}", shows, lemma, Role.LEMMA, self.facts] = None

    def under(self, facts: Facts) -> "Scope":
        return replace(self, facts=facts)

    def assuming(self, *conditions: Boolean) -> "Scope":
        return self.under(self.facts.assuming(*conditions))

    def between(self, kind: str, low: Expr, high: Expr) -> tuple[Symbol, "Scope"]:
        variable, facts = self.facts.between(kind, low, high)
        return variable, self.under(facts)

    @property
    def checked(self) -> "Scope":
        return replace(self, checking=True)

    @property
    def unchecked(self) -> "Scope":
        """For what is already known to be defined."""
        return replace(self, checking=False)
