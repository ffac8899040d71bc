"""The shape of a proof: induction, cases, and the goals that they leave."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

from sympy import And, Basic, Derivative, Dummy, Expr, Or, S, Symbol
from sympy.logic.boolalg import Boolean

from stepcheck._model import inert, moves
from stepcheck._model.binding import substitute
from stepcheck._model.quantity import Definitions, Quantity
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove.core import kinds
from stepcheck._prove.core.facts import Facts
from stepcheck._prove.core.scope import Claimed, Fork, Lemma, Scope, Unshown, Work
from stepcheck._prove.core.vocabulary import Stuck, depends, is_local, negation, relation
from stepcheck._prove.rules.normal import rewrite
from stepcheck._prove.search.attempt import TraceLine
from stepcheck._prove.search.goal import Goal, setting, settle

M = TypeVar("M", bound=moves.Move)

# The prover splits into cases by itself, but only so deep and so often.
CASE_BUDGET = 7
# A question that blocked nothing, such as which case of a recursion applies, leads to others.
IDLE_CASE_COST = 3
MAX_GOALS = 48
INDUCTION_STARTS = range(-8, 100)

# The moves that turn one goal into several.
SPLITTING = moves.Induction | moves.Cases | moves.SameDerivative


def at(statement: Statement, values: Mapping[Symbol, Expr]) -> Statement:
    """`statement` with `values` put in."""
    return statement.mapped(lambda part: substitute(part, values, inert.verbatim))


class Proof:
    """One search for a proof. Each method returns if it succeeds, and raises Stuck if not."""

    def __init__(self, definitions: Definitions, by: Sequence[moves.Move], rewriting: bool) -> None:
        self.trace: list[TraceLine] = []
        self.methods: dict[str, None] = {}
        self.trusts: dict[str, None] = {}
        self.claims: dict[Claimed, None] = {}
        self.suspects: list[Unshown] = []
        self._definitions = definitions
        self._by = by
        self._rewriting = rewriting
        self._sound: set[type[Quantity]] = set()
        self._goals = 0
        self._depth = 0

    def prove(self, statement: Statement, lemmas: tuple[Lemma, ...]) -> None:
        changes = tuple((move.variable, move.image) for move in self._moves(moves.ChangeVariable))
        plan = [move for move in self._by if isinstance(move, SPLITTING)]
        lemmas = tuple(replace(lemma, may_rewrite=self._rewriting) for lemma in lemmas)
        self._follow(Goal(statement, lemmas, Facts(), changes, whole=not plan), plan)

    def _moves(self, kind: type[M]) -> tuple[M, ...]:
        return tuple(move for move in self._by if isinstance(move, kind))

    def _follow(self, goal: Goal, plan: Sequence[moves.Move]) -> None:
        match plan:
            case [moves.Induction() as move, *rest]:
                self._induct(goal, move.variable, rest)
            case [moves.Cases() as move, *rest]:
                self._by_cases(goal, move.conditions, rest)
            case [moves.SameDerivative() as move, *rest]:
                self._by_derivative(goal, move, rest)
            case _:
                self._split(goal, CASE_BUDGET)

    def _induct(self, goal: Goal, variable: Symbol, plan: Sequence[moves.Move]) -> None:
        # What an outer induction has assumed is known at one value of its variable only.
        outer = frozenset().union(*(lemma.fixed for lemma in goal.lemmas))
        if variable in outer:
            raise Stuck("there are two inductions on {}", variable, "drop one of them")
        # A gap at which the statement is undefined would break the chain.
        statement = replace(goal.statement, wherever_defined=False)
        facts = setting(goal, self._work(goal)).facts
        lower_bounds = takewhile(lambda n: facts.nonnegative(variable - n), INDUCTION_STARTS)
        start = max(lower_bounds, default=None)
        # The step takes its variable as declared, and so could not cross a gap in that.
        gaps = kinds.exotic_assumptions(variable) or variable.is_nonpositive
        if start is None or gaps or (variable.is_zero is False and start <= 0):
            raise Stuck(
                "{} does not run through the integers from a least value on",
                variable,
                "declare it positive or nonnegative, or bound it in given=",
            )
        self.methods[f"induction on {variable}"] = None
        base = at(statement, {variable: S(start)})
        with self._part(f"base case, {variable} = {start}", base):
            self._follow(replace(goal, statement=base), plan)
        step = at(statement, {variable: variable + 1})
        hypothesis = Lemma(
            "the inductive hypothesis",
            statement,
            outer | {variable},
            may_rewrite=self._rewriting,
        )
        with self._part(f"inductive step, from {variable} to {variable} + 1", step):
            following = replace(goal, statement=step, lemmas=(hypothesis, *goal.lemmas))
            self._follow(following.assuming(relation(variable, ">=", S(start))), plan)

    def _by_cases(
        self, goal: Goal, conditions: Sequence[Boolean], plan: Sequence[moves.Move]
    ) -> None:
        self.methods["cases"] = None
        for condition in conditions:
            # A condition that is undefined somewhere would leave that point in neither case.
            work = self._work(goal)
            setting(goal, work).checked.condition(condition)
            self.trusts |= work.trusts
            with self._part("case", condition, is_case=True):
                self._follow(goal.assuming(condition), plan)
            goal = goal.assuming(negation(condition))
        with self._part("otherwise"):
            self._follow(goal, plan)

    def _by_derivative(
        self, goal: Goal, move: moves.SameDerivative, plan: Sequence[moves.Move]
    ) -> None:
        statement, x, start = goal.statement, move.variable, move.start
        scope = setting(goal, self._work(goal)).checked
        if statement.relation is not Relation.EQUAL or depends(start, x):
            raise Stuck("same_derivative() proves an equation, from a fixed point")
        if x in scope.work.solved:
            self._follow(goal, plan)
            return
        scope.require_real(x, scope.tidy(start))
        self.methods["equal derivatives"] = None
        sides = (statement.lhs, statement.rhs)
        # The hypotheses stay as they are, about the far end of the interval.
        checked = replace(statement, wherever_defined=False)
        first = replace(checked, **_sides(*(scope.put(side, {x: start}) for side in sides)))
        with self._part(f"at {x} = {start}", first):
            self._follow(replace(goal, statement=first), plan)
        y = Dummy(x.name, real=True)
        slopes = replace(
            checked, **_sides(*(inert.Subs(Derivative(side, x), [x], [y]) for side in sides))
        )
        between = Or(And(start <= y, y <= x), And(x <= y, y <= start))
        on_the_way = replace(goal, statement=slopes).assuming(between)
        with self._part("the derivatives agree on the way", on_the_way.statement):
            self._follow(on_the_way, plan)

    def _split(self, goal: Goal, budget: int) -> None:
        """Try the goal whole, and then on each side of a question that stood in the way."""
        self._goals += 1
        if self._goals > MAX_GOALS:
            raise Stuck("there are too many cases", hint="split the step into smaller ones")
        scopes: list[Scope] = []
        try:
            self._settle(goal, scopes)
        except Stuck:
            fork = _open_question(scopes)
            cost = 1 if fork and fork.urgent else IDLE_CASE_COST
            if fork is None or cost > budget:
                raise
        else:
            return
        self.methods["cases"] = None
        for case in (fork.condition, negation(fork.condition)):
            with self._part("case", case, is_case=True):
                self._split(goal.assuming(case), budget - cost)

    def _settle(self, goal: Goal, scopes: list[Scope]) -> None:
        """A quantity that quoted steps speak of is written out only if they do not suffice."""
        rules = [lemma for lemma in goal.lemmas if lemma.rewrites and not lemma.fixed]
        before = len(self.trace)
        kept = {kind for move in self._moves(moves.Keep) for kind in move.quantities}
        for folded in (frozenset({*kept, *(type(r.statement.lhs) for r in rules)}), frozenset()):
            work = replace(self._work(goal), folded=folded)
            try:
                settle(goal, work, lambda *part: self._pointwise(goal, *part), scopes.append)
            except Stuck:
                del self.trace[before:]
                self.suspects += work.suspects
                if not work.left_folded:
                    raise
            else:
                self.trace[before:before] = [
                    TraceLine(self._depth, *note, work, goal.statement) for note in work.notes
                ]
                self.trusts |= work.trusts
                self.claims |= work.claims
                self.methods |= work.methods
                return

    def _pointwise(self, outer: Goal, scope: Scope, body: Expr, symbol: str) -> bool:
        statement = Statement(body, Relation(symbol), S.Zero, wherever_defined=True)
        before = len(self.trace)
        try:
            with self._part("term by term", statement, scope=scope):
                self._split(Goal(statement, outer.lemmas, scope.facts), CASE_BUDGET // 2)
        except Stuck:
            del self.trace[before:]
            return False
        return True

    def _work(self, goal: Goal) -> Work:
        return Work(
            rewrite,
            self._definitions,
            goal.lemmas,
            self._moves(moves.Antiderivative),
            may_exchange=bool(self._moves(moves.Exchange)),
            sound=self._sound,
        )

    @contextmanager
    def _part(
        self,
        action: str,
        shows: Basic | Statement | None = None,
        is_case: bool = False,
        scope: Scope | None = None,
    ) -> Iterator[None]:
        line = TraceLine(self._depth, action, shows)
        self.trace.append(replace(line, facts=scope.facts, work=scope.work) if scope else line)
        self._depth += 1
        try:
            yield
        except Stuck as obstacle:
            obstacle.places.insert(0, (action, shows if is_case else None))
            raise
        finally:
            self._depth -= 1


def _sides(lhs: Expr, rhs: Expr) -> dict[str, Expr]:
    return {"lhs": lhs, "rhs": rhs}


def _open_question(scopes: list[Scope]) -> Fork | None:
    forks = [(fork, scope) for scope in scopes[::-1] for fork in dict.fromkeys(scope.work.forks)]
    for fork, scope in sorted(forks, key=lambda pair: not pair[0].urgent):
        if is_local(fork.condition, scope.facts.locals):
            continue
        try:
            condition = scope.checked.condition(fork.condition)
        except Stuck:
            continue
        if not (scope.facts.entails(condition) or scope.facts.entails(negation(condition))):
            return replace(fork, condition=condition)
    return None
