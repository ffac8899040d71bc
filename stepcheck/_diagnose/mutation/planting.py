"""Would the checks notice a typo?

A typo counts as caught only if a run with it would not pass. The numeric witness is asked first,
in its quick form, because a counterexample is both the cheapest and the best way to be caught.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from sympy import Expr, Integral, Limit, Order, Sum

from stepcheck._diagnose.mutation.equivalence import same_definition, same_statement
from stepcheck._diagnose.mutation.premises import carried, follows_from
from stepcheck._diagnose.repairs.counterpart_memo import remembering
from stepcheck._diagnose.typos import Slip
from stepcheck._diagnose.typos.change import describe, phrase
from stepcheck._diagnose.typos.mutants import Mutant, mutants
from stepcheck._diagnose.typos.trees import size
from stepcheck._evaluate import observe
from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._judge.claim import hear_claim, ignore, watch
from stepcheck._judge.context import Context
from stepcheck._judge.step import context_of, quoted, with_earlier_links
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definitions
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.steps import Kind, StepRecord, formulas
from stepcheck._results import BROKEN, Formula, Result, Settings, Status
from stepcheck._results.mutation import Fate, Trial
from stepcheck._time_limit import OutOfTime, limited
from stepcheck._typeset import formula

# For the order of the steps that may notice a typo, in units of one symbol of a formula.
OPERATOR_COST = 50
COUNTERPART_COST = 200
MEASUREMENT_COST = 2_000
# A typo mostly shows in the first digit, and the cost of a quadrature grows with the digits.
QUICK_DIGITS = 10

Steps = Mapping[str, StepRecord]
# The verdict on a step among others, with some definitions changed.
Judge = Callable[[StepRecord, Steps, Definitions], Result]

# After either of these a claim cannot pass, whatever the prover finds.
_DOUBTS = (Finding.DOUBTFUL, Finding.MALFORMED)
_mutants = lru_cache(maxsize=1024)(mutants)


def count(steps: Steps, name: str) -> int:
    """How many typos can be planted in a step."""
    return len(_mutants(steps[name]))


def trial(
    steps: Steps,
    name: str,
    index: int,
    later: Sequence[str],
    settings: Settings,
    judge: Judge,
    provisional: Callable[[Trial], None] = ignore,
) -> Trial:
    """Plant one typo. `later` names the steps that rest on this one, and pass without the typo.

    `provisional` is told which step is being judged, in case that never ends.
    """
    mutant = _mutants(steps[name])[index]
    return _Planting(steps, mutant, settings, judge, provisional).outcome(later)


class _Planting:
    def __init__(
        self,
        steps: Steps,
        mutant: Mutant,
        settings: Settings,
        judge: Judge,
        provisional: Callable[[Trial], None],
    ) -> None:
        self.steps, self.mutant, self.settings = steps, mutant, settings
        self.original = steps[mutant.step.id]
        self.edited = {**steps, mutant.step.id: mutant.step}
        self.changed = {type(d.head): d for d in [mutant.definition] if d is not None}
        self.blank = Trial(mutant.edit.slip, *_wording(self.original, mutant), Fate.SURVIVED)
        self.judge, self.provisional = judge, provisional

    def outcome(self, later: Sequence[str]) -> Trial:
        self.provisional(self.blank)
        if found := self._quick_check(self.mutant.step) or self._in_its_own_step():
            return found
        resting = [carried(self.steps[name], self.original, self.mutant.step) for name in later]
        self.edited |= {step.id: step for step in resting}
        users = _users(self.original, self.mutant, resting, self.steps, self.settings)
        restated = [step for step in users if self.changed or follows_from(step, self.original)]
        quick_checks = map(self._quick_check, restated)
        found = next(
            filter(None, chain(quick_checks, map(self._judge, (self.mutant.step, *users)))), None
        )
        reason = _why_unnoticed(self.original, self.mutant, bool(users))
        return found or replace(self.blank, reason=reason)

    def _quick_check(self, step: StepRecord) -> Trial | None:
        """Whether a quick numeric check of `step` catches the typo."""
        context = context_of(step, self.edited, self.settings, self.changed)
        doubt = None
        for problem in _problems(step, self.mutant, context):
            seen = _look(problem, context)
            if seen.finding is Finding.REFUTED:
                return self._caught(step, Status.FAIL)
            if seen.finding in _DOUBTS:
                doubt = doubt or self._caught(step, Status.UNDECIDED, seen.reason)
        return doubt

    def _in_its_own_step(self) -> Trial | None:
        """Set the typo aside if it changes nothing; otherwise check the links that contain it."""
        original, mutant = self.original, self.mutant
        aside = replace(self.blank, fate=Fate.EQUIVALENT)
        if mutant.definition is not None:
            assert original.definition is not None
            context = context_of(original, self.steps, self.settings)
            same = same_definition(original.definition, mutant.definition, context)
            return aside if same else None
        links = {i: self._link(i) for i in sorted({position for position, _ in mutant.places})}
        broken = [link for link in links.values() if link is not None and link.status in BROKEN]
        if any(link.status is Status.FAIL for link in broken):
            return self._caught(original, Status.FAIL)
        self.provisional(self.blank)
        if all(self._is_same(i, link) for i, link in links.items()):
            return aside
        return self._caught(original, broken[0].status, broken[0].reason) if broken else None

    def _link(self, position: int) -> Result | None:
        step = self.mutant.step
        if not _is_judged_plainly(step):
            return None
        self.provisional(replace(self.blank, noticed_by=step.id))
        context = context_of(step, self.edited, self.settings)
        return hear_claim(step.claims[position], with_earlier_links(context, step, position))[0]

    def _is_same(self, position: int, link: Result | None) -> bool:
        context = context_of(self.original, self.steps, self.settings)
        context = with_earlier_links(context, self.original, position)
        edited = self.mutant.step.claims[position].statement
        original = self.original.claims[position]
        return same_statement(original, edited, link, context, not self.original.is_premise)

    def _judge(self, step: StepRecord) -> Trial | None:
        self.provisional(replace(self.blank, noticed_by=step.id))
        verdict = self.judge(step, self.edited, self.changed)
        broken = verdict.status in BROKEN
        return self._caught(step, verdict.status, verdict.reason) if broken else None

    def _caught(self, step: StepRecord, status: Status, reason: str = "") -> Trial:
        if status is Status.FAIL:
            return replace(self.blank, fate=Fate.REFUTED, noticed_by=step.id)
        return replace(self.blank, fate=Fate.UNPROVED, noticed_by=step.id, reason=reason)


def _wording(original: StepRecord, mutant: Mutant) -> tuple[Formula, Formula]:
    manuscript = original.as_written
    if mutant.definition is not None:
        return describe(mutant.edit, "", manuscript), formula(mutant.definition)
    position, side = mutant.places[0]
    before, after = (step.claims[position].statement for step in (original, mutant.step))
    if mutant.edit.slip is Slip.DIGIT:
        return phrase(f"with {after.decimal} in place of {before.decimal}"), formula(after)
    return describe(mutant.edit, "on the left" if side == "lhs" else "", manuscript), formula(after)


def _users(
    original: StepRecord, mutant: Mutant, later: list[StepRecord], steps: Steps, settings: Settings
) -> list[StepRecord]:
    """The other steps whose verdict the typo can change, cheapest first."""
    if mutant.definition is None:
        return [
            step
            for step in later
            if original.id in quoted(step, step.claims) or follows_from(step, original)
        ]
    kind = type(mutant.definition.head)
    reaching = [(step, context_of(step, steps, settings).definitions) for step in later]
    costs = {step: _cost(step, reached) for step, reached in reaching if kind in reached}
    return sorted(costs, key=costs.__getitem__)


def _cost(step: StepRecord, definitions: Definitions) -> int:
    bodies: list[Expr] = [d.body for d in definitions.values() if d.body is not None]
    parts = [*formulas(step), *bodies]
    sources = (*step.claims, step.definition)
    return (
        sum(size(part) + OPERATOR_COST * len(part.atoms(Integral, Limit, Sum)) for part in parts)
        + COUNTERPART_COST * sum(bool(source and source.counterpart) for source in sources)
        + MEASUREMENT_COST * (len(definitions) - len(bodies))
    )


def _is_judged_plainly(step: StepRecord) -> bool:
    """An assumption is not judged, and a manuscript's false display may be an equation to solve."""
    return not step.as_written and step.kind is not Kind.ASSUMPTION


def _problems(step: StepRecord, mutant: Mutant, context: Context) -> Iterator[Problem]:
    """What the judge would ask the numeric witness about `step`, as far as the typo reaches."""
    if not _is_judged_plainly(step):
        return
    definition = step.definition
    if mutant.definition and definition and definition.counterpart and definition.body is not None:
        itself = Statement(definition.head, Relation.EQUAL, definition.head, definition.given)
        yield Problem(itself, context.definitions, definition.counterpart, definition.at)
    touched = {position for position, _ in mutant.places if step is mutant.step}
    for position, claim in enumerate(step.claims):
        if position in touched or not touched:
            yield Problem(claim.statement.plain(), context.definitions, claim.counterpart, claim.at)


def _look(problem: Problem, context: Context) -> Observation:
    problem, seconds = remembering(problem), context.seconds_left
    rough = replace(context.settings, digits=min(context.settings.digits, QUICK_DIGITS))
    try:
        seen = limited(seconds, lambda: observe(problem, rough, seconds=seconds, quick=True))
    except OutOfTime:
        return Observation(Finding.SILENT)
    # Only a counterexample is as certain after a quick check as after a full one.
    return watch(problem, context) if seen.finding in _DOUBTS else seen


def _why_unnoticed(original: StepRecord, mutant: Mutant, used: bool) -> str:
    """Why a typo survives, and what would catch it."""
    if mutant.definition is not None:
        steps = "no step that uses it notices" if used else "no step uses it"
        if mutant.definition.counterpart is None:
            return f"{steps}; give it a counterpart, or claim a value of it"
        return f"{steps}; compare it with its counterpart at more points"
    if original.is_premise:
        steps = "no claim that follows from it notices" if used else "no claim follows from it"
        return f"{steps}; claim something that needs all of it, with follows_from="
    if original.kind is Kind.ASSUMPTION:
        return "no proof needs it as it stands; quote it in by= where it is used"
    if original.as_written:
        return "the manuscript still gives no failure"
    statement = original.claims[mutant.places[0][0]].statement
    if statement.lhs.has(Order) or statement.rhs.has(Order):
        return "it is still within the O(·); claim the next term too"
    relation = statement.relation
    if relation is Relation.CLOSE:
        return "it is still within the tolerance; claim more digits"
    if relation in (Relation.EQUAL, Relation.ASYMPTOTIC):
        return "it still passes, and is not proved to be the same; check it at more points"
    return "the bound still holds; say where it is attained=, or state the exact value beside it"
