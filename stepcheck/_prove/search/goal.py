"""One try at one goal: bring the sides and the lemmas to normal form, and decide."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Expr, Limit, S, Symbol

from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import hypotheses
from stepcheck._prove.core.algebra import tidy, vanishes
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.scope import Lemma, Role, Scope, Work
from stepcheck._prove.core.vocabulary import INFINITIES, Stuck, is_local, relation
from stepcheck._prove.rules import lemmas, matrices
from stepcheck._prove.rules.instances import instances
from stepcheck._prove.rules.limits import limit
from stepcheck._prove.search.decide import Pointwise, decide

# Each pass may bring new lemmas into play and narrow the ranges of sums; few goals need three.
MAX_PASSES = 4
MAX_INSTANCES = 40


@dataclass(frozen=True)
class Goal:
    statement: Statement
    lemmas: tuple[Lemma, ...]
    base: Facts
    changes: tuple[tuple[Symbol, Expr], ...] = ()
    whole: bool = False  # the statement itself, and not a case of it

    def assuming(self, *conditions: object) -> "Goal":
        given = (*self.statement.given, *conditions)
        return replace(self, statement=replace(self.statement, given=given), whole=False)


def setting(goal: Goal, work: Work) -> Scope:
    """The scope in which the hypotheses of `goal` hold."""
    blank = Scope(work, goal.base, checking=not goal.statement.wherever_defined)
    scope = hypotheses.assume(blank, goal.statement.given)[0]
    if not work.solved and (solved := hypotheses.solved(scope.facts)):
        # The equations stay among the facts as they were, beside what they make of the rest.
        work.solved = solved
        work.memo.clear()
    if work.solved:
        scope = hypotheses.assume(scope, goal.statement.given)[0]
    return scope


def settle(goal: Goal, work: Work, pointwise: Pointwise, reached: Callable[[Scope], None]) -> None:
    """Return if the goal is proved, or raise Stuck. `reached` is shown the final scope."""
    scope = _prepared(goal, work)
    reached(scope)
    if scope.facts.conditions != goal.base.conditions and scope.facts.contradictory():
        if goal.whole:
            # An assumed formula that is false would otherwise prove whatever quotes it.
            raise Stuck("the hypotheses and the quoted steps contradict one another")
        work.notes.clear()
        return
    for gap, symbol in _gaps(scope, goal):
        informed = scope if vanishes(gap) else scope.assuming(*instances(scope, gap))
        if not decide(informed, gap, symbol, pointwise):
            wanted = relation(tidy(gap), symbol)
            work.suspects.append((scope.facts, wanted))
            raise Stuck("it is left with {}", wanted)
        scope.claim(relation(gap, symbol))


def _prepared(goal: Goal, work: Work) -> Scope:
    """Repeat until the sums are aligned and no further instance of a lemma turns up."""
    quoted: dict[Statement, str] = {}
    trusts: dict[str, None] = {}  # what it took to show that the quoted instances apply
    for _ in range(MAX_PASSES):
        before = dict(work.ranges), len(quoted), work.lemmas
        scope = _fresh_scope(goal, work, quoted, trusts)
        if scope.facts.contradictory():
            return scope
        # Only the goal calls for instances and cases. If instances did, there would be no end.
        for record in (work.applications, work.memo, work.forks):
            record.clear()
        if _settled_by_algebra(scope, goal):
            return scope
        # An inductive hypothesis that rewrites nothing may still say something about a sum.
        work.lemmas = tuple(
            replace(lemma, may_rewrite=False)
            if lemma.fixed and lemma.rewrites and lemma not in work.used
            else lemma
            for lemma in work.lemmas
        )
        applications = [a for a in work.applications if not is_local(a, scope.facts.locals)]
        if work.trusts:
            # The goal's own are taken again when it is decided, unless a lemma makes them needless.
            work.trusts.clear()
            work.memo.clear()
        for lemma in work.lemmas:
            if not lemma.rewrites and len(quoted) < MAX_INSTANCES:
                forks = len(work.forks)
                quoted |= dict.fromkeys(lemmas.facts_from(scope, lemma, applications), lemma.name)
                del work.forks[len(work.forks) if lemma.fixed else forks :]
        trusts |= work.trusts
        if before == (work.ranges, len(quoted), work.lemmas):
            return scope
    return _fresh_scope(goal, work, quoted, trusts)


def _fresh_scope(
    goal: Goal, work: Work, quoted: dict[Statement, str], trusts: dict[str, None]
) -> Scope:
    for record in (work.memo, work.forks, work.notes, work.claims, work.methods, work.suspects):
        record.clear()
    work.solved, work.trusts = {}, dict(trusts)
    work.valued.clear()
    # A quoted value of a variable is put in, like one among the hypotheses.
    values = (s.condition for s in quoted if s.lhs.is_Symbol and s.relation is Relation.EQUAL)
    scope = setting(goal.assuming(*values), work)
    for statement, name in quoted.items():
        scope, left_out = hypotheses.assume(scope, [statement.condition])
        if not left_out:
            scope.cite(name, statement)
            work.valued.update(lemmas.valued(statement))
    return scope


def _settled_by_algebra(scope: Scope, goal: Goal) -> bool:
    """Whether algebra settles the goal already."""
    try:
        return all(symbol != ">" and tidy(gap) == 0 for gap, symbol in _gaps(scope, goal))
    except Stuck:
        # A side that fails its checks must still show which quantities and sums it holds.
        for side in (goal.statement.lhs, goal.statement.rhs):
            scope.unchecked.attempt(side)
        return False


def _gaps(scope: Scope, goal: Goal) -> list[tuple[Expr, str]]:
    """What must be zero, nonnegative or positive for the statement to hold."""
    statement = goal.statement
    lhs, rhs, kind = statement.lhs, statement.rhs, statement.relation
    if lhs.is_Matrix or rhs.is_Matrix:
        if kind is not Relation.EQUAL:
            raise Stuck("matrices have no order")
        return [(gap, "==") for gap in matrices.differences(scope, lhs, rhs)]
    if rhs in INFINITIES and isinstance(lhs, Limit) and kind is Relation.EQUAL:
        if limit(scope, lhs) != rhs:
            raise Stuck("{} is not seen to be infinite", lhs)
        return []
    left, right = replace(scope, changes=goal.changes).normal(lhs), scope.normal(rhs)
    if left != lhs or right != rhs:
        sides = Statement(left, kind, right, tolerance=statement.tolerance)
        scope.note("that leaves", sides, role=Role.SIDES)
    if kind is Relation.EQUAL:
        return [(left - right, "==")]
    scope.checked.require_real(tidy(left), tidy(right))
    if kind is Relation.CLOSE:
        tolerance = scope.normal(statement.tolerance or S.Zero)
        return [(tolerance - left + right, ">="), (tolerance + left - right, ">=")]
    gap = right - left if kind in (Relation.LESS, Relation.AT_MOST) else left - right
    return [(gap, ">" if kind in (Relation.LESS, Relation.GREATER) else ">=")]
