"""Explain a false statement: how its sides differ, and the smallest change that makes it hold.

Candidates come in rounds, likeliest first. Each is sifted at the counterexample, the few that
remain are ranked, and one is offered only when the whole judge has passed it. The search is
bounded by counts of work, so that it finds the same on every machine; the clock is a last resort.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from stepcheck._budget import OutOfTime, limited
from stepcheck._evaluate.observation import Finding, Observation
from stepcheck._judge import candidates, solved
from stepcheck._judge.candidates import Candidate, Mended
from stepcheck._judge.claim import judge_claim, watch
from stepcheck._judge.context import Context
from stepcheck._judge.discrepancy import Discrepancy, by_algebra, by_repair, is_one_term_of
from stepcheck._judge.restrictions import restrictions
from stepcheck._judge.sieve import Sieve
from stepcheck._results import Diagnosis, Evidence, Location, Repair, Status
from stepcheck._state.chain import Claim
from stepcheck._state.moves import Use
from stepcheck._state.problem import Problem
from stepcheck._state.quantity import Definition
from stepcheck._state.statement import Relation, Statement
from stepcheck._typeset import formula
from stepcheck._typos import Rarity
from stepcheck._typos.mutants import formulas_typed, with_side
from stepcheck._typos.trees import UNBUILDABLE, size

MOST_REPAIRS = 3
MOST_JUDGEMENTS = 5
MOST_GLANCES = 24
MOST_DEFINITIONS = 4
# A second repair is worth its time and its line only if it is about as likely as the first.
RIVAL_MARGIN = 0.6
SLACK_DIGITS = 3  # as many as a gauge can be relied on for
# A formula of more signs than this has more typos than could be listed, let alone tried.
LARGEST_FORMULA = 600
# Of the sieve's work: the rest is kept for the rarer typos in the claim itself.
OTHER_DEFINITIONS_SHARE = 0.6
VANISHING = 1e-9  # a gauge reads a zero limit to about ten places
MOST_SECONDS = 5.0
SHARE_OF_TIME_LEFT = 0.6
# A failure stands without its diagnosis, whatever SymPy makes of some odd candidate.
TOLERATED: tuple[type[Exception], ...] = (RecursionError, NotImplementedError, *UNBUILDABLE)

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
    glances: int = 0
    unsuited: list[tuple[Candidate, Mended]] = field(default_factory=list)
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
        self.sieve = Sieve(problem, self.seen.refuted_at, self.context)
        for survivors in self._rounds():
            self._offer(self._ranked(survivors))
            if self.repairs or self.judgements >= MOST_JUDGEMENTS:
                break
        if self.suspect is None and self.discrepancy is None:
            self.discrepancy = by_algebra(problem, self.sieve)
        lack = self.discrepancy.difference if self.discrepancy else None
        if not self.repairs and lack is not None and is_one_term_of(statement.rhs, lack):
            self._offer(self._ranked([solved.missing_term(claim, problem.definitions, lack)]))
        # The step may hold a second typo, in a neighbour.
        for candidate, mended in self.unsuited[:MOST_REPAIRS]:
            if not self.repairs and self._survives_a_glance(mended):
                self._judge(candidate, mended)

    def _rounds(self) -> Iterator[Iterable[Candidate]]:
        claim, definitions, sift = self.claim, self.context.definitions, self.sieve.sift
        reached = candidates.unconfirmed(claim.statement, definitions)
        # A step is among its own lemmas. What it defines has had no earlier check.
        own = [d for d in reached if type(d.head).defined_in in self.context.lemmas]
        own = [self.suspect] if self.suspect else own
        others = [definition for definition in reached if definition not in own]
        common = self._changes(own, Rarity.COMMON, sides=True)
        cheap = [
            *candidates.of_relation(claim, definitions),
            *(c for c in common if not c.needs_measuring),
        ]
        yield [*solved.digits(claim, definitions, self.seen.counterexample), *sift(cheap)]
        # A false equation seldom holds on half a line by accident. A false bound often does.
        if self.suspect is None and not _is_bound(claim.statement):
            yield self._restricted()
        for other in others[:MOST_DEFINITIONS]:
            yield sift(self._changes([other], Rarity.COMMON), OTHER_DEFINITIONS_SHARE)
        yield sift(candidate for candidate in common if candidate.needs_measuring)
        read = () if self.suspect else solved.numbers(claim, definitions, self.sieve.gauge)
        # These few are tried even when the sieve's work is spent.
        yield [*sift(read, math.inf), *sift(self._changes(own, Rarity.RARE, sides=True))]
        if _is_bound(claim.statement):
            yield self._restricted()
        yield sift(self._changes(others[:MOST_DEFINITIONS], Rarity.RARE))

    def _changes(
        self, suspects: list[Definition], rarity: Rarity, sides: bool = False
    ) -> list[Candidate]:
        """The edits of some definitions, and perhaps of the claim itself, in the order of trial."""
        claim, definitions = self.claim, self.context.definitions
        if self.sieve.spent() > 1:
            return []
        found = (
            candidates.of_sides(claim, definitions, rarity) if sides and not self.suspect else []
        )
        for suspect in (d for d in suspects if size(d.body) <= LARGEST_FORMULA):
            found += candidates.of_definition(claim, definitions, suspect, rarity)
        return sorted(found, key=lambda candidate: candidate.urgency)

    def _restricted(self) -> Iterator[Candidate]:
        """The hypotheses that exclude each point at which the claim is known to be false."""
        assert self.seen.refuted_at is not None
        for conditions, words in restrictions(self.claim.statement, self.seen.refuted_at):
            gauges = (self.sieve.at_fault, self.sieve.gauge)
            if not any(all(map(gauge.meets, conditions)) for gauge in gauges):
                yield candidates.of_hypotheses(
                    self.claim, self.context.definitions, conditions, words
                )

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
        if statement.given != self.claim.statement.given or not _is_bound(statement):
            return 0
        gauge = self.sieve.gauge
        gauge.admits(mended.problem)
        left, right = gauge.number(statement.lhs), gauge.number(statement.rhs)
        if left is None or right is None:
            return 1
        if left == right:
            return 0
        return round(abs(left - right) / max(abs(left), abs(right)), SLACK_DIGITS)

    def _offer(self, ranked: list[tuple[Candidate, Mended]]) -> None:
        """Those that do not suit the links on either side are put by."""
        best: float | None = None
        for candidate, mended in ranked:
            if best is not None and (mended.cost > best + RIVAL_MARGIN or candidate.edit is None):
                continue
            if not self._is_new(candidate, mended) or self._leaves_nothing(mended):
                continue
            if self._breaks_a_neighbour(mended):
                self.unsuited.append((candidate, mended))
            elif self._survives_a_glance(mended) and self._judge(candidate, mended):
                best = mended.cost if best is None else best
                if _is_bound(mended.claim.statement):
                    return

    def _is_new(self, candidate: Candidate, mended: Mended) -> bool:
        key = (mended.claim.statement, mended.definition and mended.definition.body)
        if key in self.tried or self.glances >= MOST_GLANCES:
            return False
        self.tried.add(key)
        # The sieve may have learnt a point since this candidate went through it.
        if candidate.edit is not None and self.glances and not self.sieve.admits(mended.problem):
            return False
        self.glances += 1
        return True

    def _leaves_nothing(self, mended: Mended) -> bool:
        """Whether a change to both sides has made them zero, as a limit can be without showing."""
        before, after = self.claim.statement, mended.claim.statement
        if before.lhs == after.lhs or before.rhs == after.rhs:
            return False
        gauges = (self.sieve.gauge, self.sieve.at_fault)
        values = [gauge.number(after.rhs) for gauge in gauges if gauge.admits(mended.problem)]
        return bool(values) and all(v is not None and abs(v) < VANISHING for v in values)

    def _survives_a_glance(self, mended: Mended) -> bool:
        restricts = mended.claim.statement.given != self.claim.statement.given
        seen = self.sieve.glance(mended.problem)
        if seen.finding is Finding.AGREES and _is_bound(mended.claim.statement):
            # A bound that is nearly right is false only in a corner, which the sieve should learn.
            seen = watch(mended.problem, self.context)
        if seen.refuted_at is not None and not restricts:
            self.sieve.learn(seen.refuted_at)
        # A hypothesis that leaves a single point has emptied the claim.
        return seen.finding is Finding.AGREES and (seen.points > 1 or not restricts)

    def _breaks_a_neighbour(self, mended: Mended) -> bool:
        """Whether another link of the step is false after the repair."""
        problems = (
            Problem(statement.plain(), mended.definitions, link.counterpart, link.at)
            for link, statement in _neighbours(self.claim, mended, self.context.neighbours)
        )
        return any(self.sieve.glance(problem).finding is Finding.REFUTED for problem in problems)

    def _judge(self, candidate: Candidate, mended: Mended) -> bool:
        if self.judgements >= MOST_JUDGEMENTS or len(self.repairs) >= MOST_REPAIRS:
            return False
        self.judgements += 1
        context = replace(self.context, definitions=mended.definitions, diagnosing=False)
        evidence = _agreement(mended, context) if self.suspect else _evidence(mended, context)
        if evidence is None:
            return False
        shown = formula(mended.definition or mended.claim.statement)
        self.repairs.append(Repair(candidate.change(), evidence, shown))
        if len(self.repairs) == 1 and candidate.edit is not None and mended.definition is None:
            found = by_repair(self.claim.statement, mended.claim.statement)
            if evidence is not Evidence.STATISTICAL and found is not None:
                self.discrepancy = found
        return True


def _neighbours(
    claim: Claim, mended: Mended, links: tuple[Claim, ...]
) -> list[tuple[Claim, Statement]]:
    """The links that a repair touches, each as it then reads."""
    if mended.definition is not None:
        return [(link, link.statement) for link in links if link is not claim]
    touched: dict[int, Statement] = {}
    for group in formulas_typed(links):
        for side in (side for position, side in group if links[position] is claim):
            new = getattr(mended.claim.statement, side)
            for position, where in (place for place in group if links[place[0]] is not claim):
                before = touched.get(position, links[position].statement)
                touched[position] = with_side(before, where, new)
    return [(links[position], statement) for position, statement in touched.items()]


def _is_bound(statement: Statement) -> bool:
    return statement.relation not in (Relation.EQUAL, Relation.CLOSE, Relation.ASYMPTOTIC)


def _evidence(mended: Mended, context: Context) -> Evidence | None:
    """With the claim's own hints, or else without them."""
    claim = mended.claim
    if mended.definition is not None:
        # The steps that it quotes were proved of the old definition.
        claim = replace(claim, by=tuple(move for move in claim.by if not isinstance(move, Use)))
    result = judge_claim(claim, context)
    if result.status is Status.UNDECIDED and claim.by:
        result = judge_claim(replace(claim, by=()), context)
    return result.evidence if result.status is Status.PASS else None


def _agreement(mended: Mended, context: Context) -> Evidence | None:
    """A definition is not proved. It agrees with its counterpart, or does not."""
    seen = watch(mended.problem, context)
    if seen.finding is not Finding.AGREES:
        return None
    return Evidence.STATISTICAL if seen.statistical else Evidence.NUMERIC
