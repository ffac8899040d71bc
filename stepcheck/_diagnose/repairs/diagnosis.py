"""Explain a false statement: how its sides differ, and the smallest change that makes it hold.

Candidates are screened at the counterexample, likeliest first. The few that remain are ranked, and
one is offered only after it has passed the full check. The search is limited by counted work, so
that it finds the same repairs on every machine; the time limit is a last resort.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from stepcheck._diagnose.repairs import solved
from stepcheck._diagnose.repairs.candidates import Candidate, Mended
from stepcheck._diagnose.repairs.discrepancy import (
    Discrepancy,
    by_algebra,
    by_repair,
    could_be_lost,
)
from stepcheck._diagnose.repairs.ordering import MARGIN, CandidateQueue
from stepcheck._diagnose.repairs.restrictions import later_points
from stepcheck._diagnose.repairs.screening import VANISHING, Screening
from stepcheck._diagnose.repairs.suspects import LARGEST_FORMULA, Suspects, is_bound
from stepcheck._diagnose.typos import Rarity
from stepcheck._diagnose.typos.mutants import formulas_typed, with_side
from stepcheck._diagnose.typos.trees import UNBUILDABLE, is_zero, size
from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._judge.claim import hear_claim, watch
from stepcheck._judge.context import Context
from stepcheck._judge.step import Diagnoser
from stepcheck._model.chain import Claim
from stepcheck._model.implementation import Implementation
from stepcheck._model.moves import Use
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definition, reached
from stepcheck._model.statement import Relation, Statement
from stepcheck._results import Diagnosis, Evidence, Location, Repair, Status
from stepcheck._time_limit import OutOfTime, limited
from stepcheck._typeset import formula

if TYPE_CHECKING:
    from stepcheck._evaluate.floats.examination import Examination

MOST_REPAIRS = 3
MOST_JUDGEMENTS = 6
MOST_QUICK_CHECKS = 24
# In the screening's units of work: enough for a dozen hypotheses, or one or two if they are costly.
HYPOTHESES_WORK, LEAST_HYPOTHESIS_WORK = 24_000, 2_000
# A second repair is worth its time and its line only if it is about as likely as the first.
RIVAL_MARGIN = 0.6
SLACK_DIGITS = 3  # the digits of a quick value that can be relied on
# Every weaker bound holds too, so the tightest may be well behind the first that is found.
BOUND_MARGIN = 4.0
PROOF_SECONDS = 1.5  # a repair that takes longer to prove is offered on numeric evidence
CONFIRMING_DIGITS = 20  # in the numeric check of a repair that is also to be proved
MOST_SECONDS = 5.0
SHARE_OF_TIME_LEFT = 0.6
# A failure stands without its diagnosis, whatever SymPy makes of some odd candidate.
TOLERATED: tuple[type[Exception], ...] = (RecursionError, *UNBUILDABLE)

Accept = Callable[[Statement], bool]


def diagnose(
    claim: Claim, seen: Observation, context: Context, accept: Accept | None = None
) -> Diagnosis | None:
    """`seen` has refuted `claim`. `accept` may turn down a mended statement unchecked."""
    return _Search(claim, seen, context, accept).run()


def diagnose_definition(
    definition: Definition, seen: Observation, context: Context
) -> Diagnosis | None:
    """`seen` has found that the formula is not what the counterpart computes."""
    itself = Statement(definition.head, Relation.EQUAL, definition.head, definition.given)
    claim = Claim(itself, Location("", 0), counterpart=definition.counterpart, at=definition.at)
    return _Search(claim, seen, context, suspect=definition).run()


def _diagnose_code(code: Implementation, seen: "Examination", context: Context) -> Diagnosis | None:
    from stepcheck._diagnose.repairs.code import diagnose_code  # it loads NumPy

    return diagnose_code(code, seen, context)


DIAGNOSER = Diagnoser(diagnose, diagnose_definition, _diagnose_code)


@dataclass
class _Search:
    claim: Claim
    seen: Observation
    context: Context
    accept: Accept | None = None
    suspect: Definition | None = None  # the definition that is being diagnosed
    repairs: list[Repair] = field(default_factory=list)
    discrepancy: Discrepancy | None = None
    judgements: int = 0
    quick_checks: int = 0
    hypotheses_work: float = 0
    deferred: list[tuple[Candidate, Mended]] = field(default_factory=list)
    tried: set[object] = field(default_factory=set)

    def run(self) -> Diagnosis | None:
        seconds = min(MOST_SECONDS, self.context.seconds_left * SHARE_OF_TIME_LEFT)
        with suppress(OutOfTime, *TOLERATED):
            limited(seconds, self._search)
        shown = self.discrepancy.shown() if self.discrepancy else Diagnosis()
        diagnosis = replace(shown, repairs=tuple(self.repairs))
        return None if diagnosis == Diagnosis() else diagnosis

    def _search(self) -> None:
        claim, statement = self.claim, self.claim.statement
        if self.seen.refuted_at is None or sum(map(size, statement.parts)) > LARGEST_FORMULA:
            return
        problem = Problem(statement.plain(), self.context.definitions, claim.counterpart, claim.at)
        self.screening = Screening(problem, self.seen.refuted_at, self.context)
        suspects = Suspects(claim, self.context, self.screening, self.suspect)
        # A caller who takes a repair for a sign of a typo is not given far-fetched ones.
        farthest = Rarity.REMOTE if self.accept is None else Rarity.RARE
        queue = CandidateQueue(suspects.sources(self.seen, farthest), self.screening)
        for survivors in queue.batches(BOUND_MARGIN if is_bound(statement) else MARGIN):
            self._offer(self._ranked(survivors))
            if self.repairs or self.judgements >= MOST_JUDGEMENTS:
                break
        if self.suspect is None and self.discrepancy is None:
            self.discrepancy = by_algebra(problem, self.screening)
        lack = self.discrepancy.difference if self.discrepancy else None
        # A typo can make a term cancel another, and then both are lost.
        most_terms = 2 if farthest is Rarity.REMOTE else 1
        if not self.repairs and lack is not None and could_be_lost(statement.rhs, lack, most_terms):
            self._offer(self._ranked([suspects.of_edit(solved.missing_terms(statement, lack))]))
        # The step may hold a second typo, in a neighbour.
        for candidate, mended in self.deferred[:MOST_REPAIRS]:
            if not self.repairs and self._passes_quick_check(candidate, mended):
                self._judge(candidate, mended)

    def _ranked(self, survivors: Iterable[Candidate]) -> list[tuple[Candidate, Mended]]:
        found = []
        for candidate in survivors:
            mended = candidate.mended
            if mended and (self.accept is None or self.accept(mended.claim.statement)):
                found.append((candidate, mended))
        found.sort(key=lambda pair: (self._slack(pair[1]), pair[1].cost))
        return found

    def _slack(self, mended: Mended) -> float:
        """Every weaker bound holds too, so the tightest comes first."""
        statement = mended.claim.statement
        if statement.given != self.claim.statement.given or not is_bound(statement):
            return 0
        quick = self.screening.quick
        quick.admits(mended.problem)
        left, right = quick.number(statement.lhs), quick.number(statement.rhs)
        if left is None or right is None:
            return 1
        if left == right:
            return 0
        return round(abs(left - right) / max(abs(left), abs(right)), SLACK_DIGITS)

    def _offer(self, ranked: list[tuple[Candidate, Mended]]) -> None:
        """Check and offer the best. Those that make a neighbouring link false are deferred."""
        best: float | None = None
        places = set()
        for candidate, mended in ranked:
            # Two repairs of one side are two ways to write the same value.
            repeats = candidate.edit is None or candidate.place in places
            if best is not None and (mended.cost > best + RIVAL_MARGIN or repeats):
                continue
            if not self._is_new(candidate, mended) or self._leaves_nothing(candidate, mended):
                continue
            if self._breaks_a_neighbour(mended):
                self.deferred.append((candidate, mended))
            elif self._passes_quick_check(candidate, mended) and self._judge(candidate, mended):
                best = mended.cost if best is None else best
                places.add(candidate.place)
                if is_bound(mended.claim.statement):
                    return

    def _is_new(self, candidate: Candidate, mended: Mended) -> bool:
        key = (mended.claim.statement, mended.definition and mended.definition.body)
        if key in self.tried or self.quick_checks >= MOST_QUICK_CHECKS:
            return False
        self.tried.add(key)
        # The screening may have learnt a point since this candidate went through it.
        if (
            candidate.edit is not None
            and self.quick_checks
            and not self.screening.admits(mended.problem)
        ):
            return False
        if candidate.restricts:
            given = mended.claim.statement.given[len(self.claim.statement.given) :]
            if self.hypotheses_work > HYPOTHESES_WORK or not self.screening.excludes_known_faults(
                given
            ):
                return False
            self.hypotheses_work += LEAST_HYPOTHESIS_WORK + self.screening.first_work
        self.quick_checks += 1
        return True

    def _leaves_nothing(self, candidate: Candidate, mended: Mended) -> bool:
        """Whether an edit has made both sides zero, which they can be without looking it."""
        problem, quick = mended.problem, self.screening.quick
        if candidate.edit is None or is_bound(problem.statement):
            return False
        if not quick.admits(problem):
            return False
        value = quick.number(problem.statement.rhs)
        return value is not None and abs(value) < VANISHING and self._vanishes(problem)

    def _passes_quick_check(self, candidate: Candidate, mended: Mended) -> bool:
        bound = is_bound(mended.claim.statement)
        if not (bound or candidate.restricts or self.judgements) and self.screening.is_reliable:
            return True  # the first to come through the screening is mostly right
        is_solved = any(condition.is_Equality for condition in mended.claim.statement.given)
        seen = self.screening.quick_check(mended.problem)
        if seen.finding is Finding.AGREES and bound:
            # A bound that is nearly right fails only in a small region: find a point there.
            seen = watch(mended.problem, self.context)
        elif seen.finding is Finding.SILENT and candidate.edit is not None and is_solved:
            # Only the full check looks for all solutions of an equation.
            seen = watch(mended.problem, self.context)
        if seen.refuted_at is not None:
            self.screening.learn(seen.refuted_at)
        if seen.finding is not Finding.AGREES or not candidate.restricts:
            return seen.finding is Finding.AGREES
        later = list(later_points(self.seen.refuted_at or {}))
        if later and self.screening.quick_check(mended.problem, *later).finding is Finding.REFUTED:
            return False
        # A hypothesis that leaves a single point, or 0 = 0, leaves nothing to claim.
        return seen.points > 1 and not self._vanishes(mended.problem)

    def _vanishes(self, problem: Problem) -> bool:
        statement = problem.statement
        if any(side.is_Number or is_zero(side) for side in (statement.lhs, statement.rhs)):
            return False
        return self.screening.vanishes(problem, statement.rhs)

    def _breaks_a_neighbour(self, mended: Mended) -> bool:
        """Whether another link of the step is false after the repair."""
        problems = (
            Problem(
                statement.plain(),
                {**reached(statement.parts), **mended.definitions},
                link.counterpart,
                link.at,
            )
            for link, statement in _neighbours(self.claim, mended, self.context)
        )
        return any(
            self.screening.quick_check(problem).finding is Finding.REFUTED for problem in problems
        )

    def _judge(self, candidate: Candidate, mended: Mended) -> bool:
        if self.judgements >= MOST_JUDGEMENTS or len(self.repairs) >= MOST_REPAIRS:
            return False
        self.judgements += 1
        context = replace(self.context, definitions=mended.definitions, proof_seconds=PROOF_SECONDS)
        evidence, seen = (_agreement if self.suspect else _evidence)(mended, context)
        if seen.refuted_at is not None:
            self.screening.learn(seen.refuted_at)
        if evidence is None:
            return False
        shown = formula(mended.definition or mended.claim.statement)
        self.repairs.append(Repair(candidate.change(), evidence, shown))
        if len(self.repairs) == 1 and candidate.edit is not None and mended.definition is None:
            found = by_repair(self.claim.statement, mended.claim.statement)
            if evidence is not Evidence.STATISTICAL and found is not None:
                self.discrepancy = found
        return True


def _neighbours(claim: Claim, mended: Mended, context: Context) -> list[tuple[Claim, Statement]]:
    """The links that a repair touches, each as it then reads."""
    links = tuple(context.links)
    if mended.definition is not None:
        kind = type(mended.definition.head)
        others = dict.fromkeys((*links, *context.consequences.get(kind, ())))
        using = (link for link in others if kind in reached(link.statement.parts))
        return [(link, link.statement) for link in using if link is not claim]
    touched: dict[int, Statement] = {}
    for group in formulas_typed(links):
        for side in (side for position, side in group if links[position] is claim):
            new = getattr(mended.claim.statement, side)
            for position, where in (place for place in group if links[place[0]] is not claim):
                before = touched.get(position, links[position].statement)
                touched[position] = with_side(before, where, new)
    return [(links[position], statement) for position, statement in touched.items()]


def _evidence(mended: Mended, context: Context) -> tuple[Evidence | None, Observation]:
    """From the claim's own hints, or else from the numeric witness alone."""
    claim = mended.claim
    if mended.definition is not None:
        # What was proved of the old definition cannot be quoted, and then the hints are no use.
        quoted = (context.lemmas[move.step_id] for move in claim.by if isinstance(move, Use))
        parts = [part for lemmas in quoted for lemma in lemmas for part in lemma.parts]
        if type(mended.definition.head) in reached(parts):
            claim, context = replace(claim, by=()), replace(context, proof_seconds=0)
    digits = (
        min(context.settings.digits, CONFIRMING_DIGITS) if claim.by else context.settings.digits
    )
    brief = replace(context, settings=replace(context.settings, digits=digits))
    result, seen = hear_claim(claim, brief)
    if result.status is Status.UNDECIDED and claim.by and seen.finding is Finding.AGREES:
        return _agreement(mended, context)
    return result.evidence if result.status is Status.PASS else None, seen


def _agreement(mended: Mended, context: Context) -> tuple[Evidence | None, Observation]:
    """The numeric witness alone, which is all that a definition gets."""
    seen = watch(mended.problem, context)
    if seen.finding is not Finding.AGREES:
        return None, seen
    return Evidence.STATISTICAL if seen.statistical else Evidence.NUMERIC, seen
