"""Would the checks notice a typo?

A typo counts as caught only if a run with it would turn red. The numeric witness is asked first,
in its quick form, because a counterexample is both the cheapest and the best way to be caught.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from sympy import Expr, Integral, Limit, Sum

from stepcheck._budget import OutOfTime, limited
from stepcheck._evaluate import observe
from stepcheck._evaluate.observation import Finding, Observation
from stepcheck._judge.change import describe, phrase
from stepcheck._judge.claim import ignore, watch
from stepcheck._judge.context import Context
from stepcheck._judge.equivalence import same_definition, same_statement
from stepcheck._judge.recall import remembering
from stepcheck._judge.step import context_of, judge_step, with_earlier_links
from stepcheck._mutation import Fate, Trial
from stepcheck._results import BROKEN, Formula, Settings, Status
from stepcheck._state.moves import Use
from stepcheck._state.problem import Problem
from stepcheck._state.quantity import Definitions
from stepcheck._state.reading import Reading
from stepcheck._state.statement import Relation, Statement
from stepcheck._state.steps import Kind, Step, formulas, qualified
from stepcheck._typeset import formula
from stepcheck._typos import Slip
from stepcheck._typos.mutants import Mutant, mutants
from stepcheck._typos.trees import size

# For the order of the steps that may notice a typo, in units of one sign of a formula.
OPERATOR_COST = 50
COUNTERPART_COST = 200
MEASUREMENT_COST = 2_000

Steps = Mapping[str, Step]

# After any of these a claim cannot pass, whatever the prover finds.
_OBJECTIONS = (Finding.REFUTED, Finding.DOUBTFUL, Finding.MALFORMED)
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
    provisional: Callable[[Trial], None] = ignore,
) -> Trial:
    """Plant one typo. `later` names the steps that rest on this one, and pass without the typo.

    `provisional` hears which step is being judged, in case that never ends.
    """
    original, mutant = steps[name], _mutants(steps[name])[index]
    blank = Trial(mutant.edit.slip, *_wording(original, mutant), Fate.SURVIVED)
    provisional(blank)
    edited = {**steps, name: mutant.step}
    changed = {type(d.head): d for d in [mutant.definition] if d is not None}

    def objection(step: Step) -> Trial | None:
        context = context_of(step, edited, settings, changed)
        findings = (_look(problem, context) for problem in _problems(step, mutant, context))
        objections = [seen for seen in _up_to_refutation(findings) if seen.finding in _OBJECTIONS]
        if not objections:
            return None
        if objections[-1].finding is Finding.REFUTED:
            return replace(blank, fate=Fate.REFUTED, noticed_by=step.id)
        return replace(blank, fate=Fate.UNPROVED, noticed_by=step.id, reason=objections[0].reason)

    if found := objection(mutant.step):
        return found
    if _equivalent(original, mutant, context_of(original, steps, settings)):
        return replace(blank, fate=Fate.EQUIVALENT)
    users = _users(original, mutant, [steps[other] for other in later], steps, settings)
    if changed and (found := next(filter(None, map(objection, users)), None)):
        return found
    for step in (mutant.step, *users):
        provisional(replace(blank, noticed_by=step.id))
        verdict = judge_step(step, edited, settings, changed=changed, diagnosing=False).verdict
        if verdict.status in BROKEN:
            fate = Fate.REFUTED if verdict.status is Status.FAIL else Fate.UNPROVED
            reason = "" if fate is Fate.REFUTED else verdict.reason
            return replace(blank, fate=fate, noticed_by=step.id, reason=reason)
    return replace(blank, reason=_why_unnoticed(original, mutant, bool(users)))


def _wording(original: Step, mutant: Mutant) -> tuple[Formula, Formula]:
    manuscript = isinstance(original, Reading)
    if mutant.definition is not None:
        return describe(mutant.edit, "", manuscript), formula(mutant.definition)
    position, side = mutant.places[0]
    before, after = (step._claims[position].statement for step in (original, mutant.step))
    if mutant.edit.slip is Slip.DIGIT:
        return phrase(f"with {after.decimal} in place of {before.decimal}"), formula(after)
    return describe(mutant.edit, "on the left" if side == "lhs" else "", manuscript), formula(after)


def _users(
    original: Step, mutant: Mutant, later: list[Step], steps: Steps, settings: Settings
) -> list[Step]:
    """The other steps whose verdict the typo can change, cheapest first."""
    if mutant.definition is None:
        return [step for step in later if original.id in _quoted(step)]
    kind = type(mutant.definition.head)
    reaching = [(step, context_of(step, steps, settings).definitions) for step in later]
    costs = {step: _cost(step, reached) for step, reached in reaching if kind in reached}
    return sorted(costs, key=costs.__getitem__)


def _quoted(step: Step) -> set[str]:
    moves = (move for claim in step._claims for move in claim.by)
    return {qualified(step, move.step_id) for move in moves if isinstance(move, Use)}


def _cost(step: Step, definitions: Definitions) -> int:
    bodies: list[Expr] = [d.body for d in definitions.values() if d.body is not None]
    parts = [*formulas(step), *bodies]
    sources = (*step._claims, step._definition)
    return (
        sum(size(part) + OPERATOR_COST * len(part.atoms(Integral, Limit, Sum)) for part in parts)
        + COUNTERPART_COST * sum(bool(source and source.counterpart) for source in sources)
        + MEASUREMENT_COST * (len(definitions) - len(bodies))
    )


def _problems(step: Step, mutant: Mutant, context: Context) -> Iterator[Problem]:
    """What the judge would ask the numeric witness about `step`, as far as the typo reaches."""
    # A false display of a manuscript may be an equation to be solved: only the judge can tell.
    if isinstance(step, Reading) or step._kind is Kind.ASSUMPTION:
        return
    definition = step._definition
    if mutant.definition and definition and definition.counterpart and definition.body is not None:
        itself = Statement(definition.head, Relation.EQUAL, definition.head, definition.given)
        yield Problem(itself, context.definitions, definition.counterpart, definition.at)
    touched = {position for position, _ in mutant.places}
    for position, claim in enumerate(step._claims):
        if position in touched or not touched:
            yield Problem(claim.statement.plain(), context.definitions, claim.counterpart, claim.at)


def _look(problem: Problem, context: Context) -> Observation:
    problem, seconds = remembering(problem), context.seconds_left
    try:
        seen = limited(
            seconds, lambda: observe(problem, context.settings, seconds=seconds, quick=True)
        )
    except OutOfTime:
        return Observation(Finding.SILENT)
    # Only a counterexample is as certain at a glance as it would be in a run.
    return watch(problem, context) if seen.finding in _OBJECTIONS[1:] else seen


def _up_to_refutation(findings: Iterator[Observation]) -> Iterator[Observation]:
    for seen in findings:
        yield seen
        if seen.finding is Finding.REFUTED:
            return


def _equivalent(original: Step, mutant: Mutant, context: Context) -> bool:
    if mutant.definition is not None:
        assert original._definition is not None
        return same_definition(original._definition, mutant.definition, context)
    return all(
        same_statement(
            original._claims[i], mutant.step._claims[i], with_earlier_links(context, original, i)
        )
        for i in sorted({position for position, _ in mutant.places})
    )


def _why_unnoticed(original: Step, mutant: Mutant, used: bool) -> str:
    """Each ends in what would catch it."""
    if mutant.definition is not None:
        steps = "no step that uses it notices" if used else "no step uses it"
        if mutant.definition.counterpart is None:
            return f"{steps}; give it a counterpart, or claim a value of it"
        return f"{steps}; compare it with its counterpart at more points"
    if original._kind is Kind.ASSUMPTION:
        return "no proof needs it as it stands; quote it in by= where it is used"
    if isinstance(original, Reading):
        return "the manuscript still gives no failure"
    relation = original._claims[mutant.places[0][0]].statement.relation
    if relation is Relation.CLOSE:
        return "it is still within the tolerance; claim more digits"
    if relation in (Relation.EQUAL, Relation.ASYMPTOTIC):
        return "it still passes, and is not proved to be the same; check it at more points"
    return "the bound still holds; say where it is attained=, or state the exact value beside it"
