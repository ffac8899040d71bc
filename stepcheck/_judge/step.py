"""The verdict on one step: its definition, each of its claims, and its erratum."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from sympy import Mul, S

from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._judge.claim import (
    Diagnose,
    definition_fault,
    fault_in,
    hear_claim,
    ignore,
    undecided,
    watch,
    with_sympys_view,
)
from stepcheck._judge.context import Context
from stepcheck._judge.erratum import judge_erratum
from stepcheck._judge.values import with_values
from stepcheck._model.chain import Claim
from stepcheck._model.faults import Fault, find_fault
from stepcheck._model.meanings.predicates import with_implied
from stepcheck._model.moves import Exchange, Use
from stepcheck._model.nodes import Maximum, Root
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definition, Definitions, Quantity, reached
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.steps import Kind, StepRecord, formulas, qualified
from stepcheck._results import (
    BROKEN,
    Diagnosis,
    Evidence,
    Outcome,
    Result,
    Settings,
    Status,
    weakest,
)
from stepcheck._typeset import hypotheses, laws, step_formula
from stepcheck._typeset.statements import shared_hypotheses

if TYPE_CHECKING:
    from stepcheck._judge.code import DiagnoseCode

# Where links differ, the step takes the first of these.
_WORST_FIRST = (Status.FAIL, Status.ERROR, Status.UNDECIDED)
_UNCHECKED = {
    Kind.DEFINITION: Status.DEFINED,
    Kind.ASSUMPTION: Status.ASSUMED,
    Kind.SKIPPED: Status.SKIPPED,
}


class Diagnoser(NamedTuple):
    """Explains a refutation. It is passed in, since it calls the judge on each repair."""

    claim: Diagnose
    definition: Callable[[Definition, Observation, Context], Diagnosis | None]
    code: "DiagnoseCode"


def judge_step(
    step: StepRecord,
    steps: Mapping[str, StepRecord],
    settings: Settings,
    provisional: Callable[[Outcome], None] = ignore,
    *,
    changed: Definitions | None = None,
    diagnoser: Diagnoser | None = None,
) -> Outcome:
    """Judge `step`, taking what it rests on for granted. `changed` overrides definitions."""
    if step.needs and step.needs[0] not in dict(settings.options):
        option, needed = step.needs
        return unchecked(step, Status.SKIPPED, f"needs {needed}", f"run with --with {option}")
    context = context_of(step, steps, settings, changed)
    if fault := _fault(step, steps, context):
        return unchecked(step, Status.ERROR, *fault)
    blank = unchecked(step, _UNCHECKED.get(step.kind, Status.UNDECIDED)).verdict
    if step.definition is not None:
        definition = context.definitions[type(step.definition.head)]
        blank, seen = _judge_definition(blank, definition, context)
        if blank.status is Status.FAIL and diagnoser:
            provisional(Outcome(blank))
            blank = replace(blank, diagnosis=diagnoser.definition(definition, seen, context))
    if step.code is not None:
        from stepcheck._judge.code import judge_code  # it loads NumPy, which few steps need

        diagnose = diagnoser.code if diagnoser else None
        return Outcome(
            judge_code(blank, step.code, context, lambda r: provisional(Outcome(r)), diagnose)
        )
    if blank.status is Status.SKIPPED:
        return Outcome(replace(blank, reason=step.why))
    if blank.status in (Status.FAIL, Status.ERROR):
        return Outcome(blank)
    if step.definition is not None and blank.status is Status.UNDECIDED:
        return Outcome(blank)

    claims = () if step.kind is Kind.ASSUMPTION else step.claims

    def so_far(links: list[Result]) -> None:
        waiting = claims[len(links) :]
        late = (undecided(c.statement, "time ran out", "raise --timeout") for c in waiting)
        rest = [replace(r, supporting=c.supporting) for r, c in zip(late, waiting, strict=True)]
        outcome = _summary(blank, [*links, *rest])
        if step.erratum is None or outcome.verdict.status in BROKEN:
            provisional(outcome)

    links, sights = _judge_links(step, claims, context, so_far)
    if diagnoser:
        links = _explained(step, steps, context, links, sights, so_far, diagnoser)
    outcome = _summary(blank, links)
    if step.erratum is not None and outcome.verdict.status not in BROKEN:
        outcome = judge_erratum(step, outcome, context)
    if outcome.verdict.status in BROKEN:
        return outcome
    return with_values(step, outcome, context, provisional)


def _judge_links(
    step: StepRecord,
    claims: Sequence[Claim],
    context: Context,
    so_far: Callable[[list[Result]], None],
) -> tuple[list[Result], list[Observation]]:
    links: list[Result] = []
    sights: list[Observation] = []
    for position, claim in enumerate(claims):
        earlier = links if step.id in quoted(step, [claim]) else []

        def placed(link: Result, claim: Claim = claim, earlier: list[Result] = earlier) -> Result:
            """A link is no stronger than the links that it quotes."""
            kinds = [each.evidence for each in (link, *earlier) if each.evidence]
            evidence = link.evidence and weakest(*kinds)
            return replace(link, evidence=evidence, supporting=claim.supporting)

        if any(link.status is Status.FAIL for link in earlier):
            link = undecided(claim.statement, "it quotes a false link", "mend that one first")
            seen = Observation(Finding.SILENT)
        else:
            informed = with_earlier_links(context, step, position)
            link, seen = hear_claim(claim, informed, lambda link: so_far([*links, placed(link)]))
        if claim.attains and link.status is Status.FAIL:
            link = replace(link, reason="the bound is not attained where it is said to be")
        links.append(placed(link))
        sights.append(seen)
        if any(link.evidence is not Evidence.PROVED for link in links):
            so_far(links)
    return links, sights


def _explained(
    step: StepRecord,
    steps: Mapping[str, StepRecord],
    context: Context,
    links: list[Result],
    sights: list[Observation],
    so_far: Callable[[list[Result]], None],
    diagnoser: Diagnoser,
) -> list[Result]:
    """Diagnose the first failure: the others usually share its cause. Add what SymPy would say."""
    claims = step.claims[: len(links)]
    first = next((i for i, link in enumerate(links) if link.status is Status.FAIL), None)
    if first is not None:
        informed = replace(
            with_earlier_links(context, step, first),
            links={claim: link.status for claim, link in zip(claims, links, strict=True)},
            consequences=_consequences(step, steps, context),
        )
        diagnosis = diagnoser.claim(claims[first], sights[first], informed)
        links = [*links[:first], replace(links[first], diagnosis=diagnosis), *links[first + 1 :]]
        so_far(links)
        # A typo that the author's own proof finds mended owes nothing to SymPy's values.
        repairs = diagnosis.repairs if diagnosis and claims[first].by else ()
        if any(repair.evidence is Evidence.PROVED for repair in repairs):
            return links
    return [with_sympys_view(*each, context) for each in zip(links, claims, sights, strict=True)]


def unchecked(step: StepRecord, status: Status, reason: str = "", hint: str = "") -> Outcome:
    """The outcome of a step on which no witness was heard."""
    given = (*laws(*formulas(step)), *hypotheses(with_implied(shared_hypotheses(step))))
    return Outcome(Result(status, step_formula(step), given=given, reason=reason, hint=hint))


def context_of(
    step: StepRecord,
    steps: Mapping[str, StepRecord],
    settings: Settings,
    changed: Definitions | None = None,
) -> Context:
    """The lemmas that `step` quotes, and every definition that it or they reach."""
    lemmas = {
        move.step_id: _quotable(steps[qualified(step, move.step_id)].stated_claims)
        for claim in step.claims
        for move in claim.by
        if isinstance(move, Use) and qualified(step, move.step_id) != step.id
    }
    parts = [part for group in lemmas.values() for lemma in group for part in lemma.parts]
    definitions = reached([*formulas(step), *parts]) | dict(changed or {})
    return Context(settings, definitions, lemmas)


def with_earlier_links(context: Context, step: StepRecord, count: int) -> Context:
    """A link that quotes its own step is given the `count` links before it, and no others."""
    own = dict.fromkeys((step.id, step.id.partition(".")[2]), _quotable(step.claims[:count]))
    return replace(context, lemmas={**context.lemmas, **own})


def quoted(step: StepRecord, claims: Iterable[Claim]) -> set[str]:
    """The ids of the steps that these links of `step` quote."""
    moves = (move for claim in claims for move in claim.by)
    return {qualified(step, move.step_id) for move in moves if isinstance(move, Use)}


def _consequences(
    step: StepRecord, steps: Mapping[str, StepRecord], context: Context
) -> dict[type[Quantity], tuple[Claim, ...]]:
    defining = {kind: steps.get(kind.defined_in, step) for kind in context.definitions}
    return {
        kind: other.claims
        for kind, other in defining.items()
        if other is not step and other.needs is None
    }


def _quotable(claims: Iterable[Claim]) -> tuple[Statement, ...]:
    return tuple(claim.statement.plain() for claim in claims)


def _fault(step: StepRecord, steps: Mapping[str, StepRecord], context: Context) -> Fault | None:
    if step.outdated_by:
        return f"it was stated before {step.outdated_by} changed", "run its cell again"
    for move in (move for claim in step.claims for move in claim.by):
        if isinstance(move, Use | Exchange):
            other = steps[qualified(step, move.step_id)]
            if isinstance(move, Exchange) and other.kind is not Kind.ASSUMPTION:
                return f"exchange() names {other.id}, which is no assumption", "use assume()"
            if other.code is not None:
                return f"by= quotes {other.id}, which is about code", "move it to rests_on="
            if isinstance(move, Use) and other.is_premise:
                return f"by= quotes {other.id}, which is only given", "move it to follows_from="
            if isinstance(move, Use) and not other.stated_claims and other.definition is None:
                return f"by= quotes {other.id}, which has no formula", "move it to rests_on="
    faults = chain(
        (fault_in(claim.statement, context) for claim in step.claims),
        (fault_in(each.statement, context) for each in [step.code] if each),
        (definition_fault(each, context) for each in [step.definition] if each),
        (find_fault([part], context.definitions) for part in formulas(step)),
    )
    return next((fault for fault in faults if fault), None)


def _judge_definition(
    blank: Result, definition: Definition, context: Context
) -> tuple[Result, Observation]:
    """A definition cannot be false, but it can fail to be what its counterpart computes."""
    head = definition.head
    if definition.body is not None and definition.body.has(Root, Maximum):
        blank = _with_existence(blank, definition, context)
    if definition.body is None or definition.counterpart is None or blank.status in BROKEN:
        return blank, Observation(Finding.SILENT)
    statement = Statement(head, Relation.EQUAL, head, definition.given)
    seen = watch(
        Problem(statement, context.definitions, definition.counterpart, definition.at), context
    )
    result = replace(
        blank,
        points=seen.points,
        counterpart_points=seen.points,
        digits=seen.digits,
        example=seen.example,
    )
    if seen.finding is Finding.AGREES:
        return result, seen
    status = {Finding.REFUTED: Status.FAIL, Finding.MALFORMED: Status.ERROR}
    result = replace(
        result,
        status=status.get(seen.finding, Status.UNDECIDED),
        counterexample=seen.counterexample,
        reason=seen.reason or "the formula and its counterpart disagree",
        hint=seen.hint,
    )
    return result, seen


def _with_existence(blank: Result, definition: Definition, context: Context) -> Result:
    """A root must exist and be the only one, and a maximum be attained, all over the domain."""
    nothing = Mul(0, definition.head, evaluate=False)
    problem = Problem(
        Statement(nothing, Relation.EQUAL, S.Zero, definition.given), context.definitions
    )
    seen = watch(problem, context)
    if seen.finding is Finding.AGREES:
        note = f"it was found to have a value at {seen.points} point{'s' * (seen.points != 1)}"
        return replace(blank, searched=seen.searched, notes=(note, *seen.notes))
    reason = seen.reason.replace("the left side has", "it has")
    hint = "narrow its range with between=, or its domain with given="
    return replace(blank, status=Status.UNDECIDED, reason=reason, hint=hint)


def _summary(blank: Result, links: list[Result]) -> Outcome:
    """A supporting check can break a step, but adds nothing to the evidence for its statement."""
    for status in _WORST_FIRST:
        for link in links:
            if link.status is status:
                given = blank.given if link.supporting else link.given
                return Outcome(replace(link, statement=blank.statement, given=given), tuple(links))
    stated = [link for link in links if not link.supporting]
    if not stated:
        return Outcome(blank, tuple(links))
    digits = [link.digits for link in stated if link.digits is not None]
    methods = (part for link in stated for part in link.method.split(", ") if part)
    verdict = replace(
        blank,
        status=Status.PASS,
        evidence=weakest(*(link.evidence for link in stated if link.evidence)),
        method=", ".join(dict.fromkeys(methods)),
        points=sum(link.points for link in stated),
        counterpart_points=sum(link.counterpart_points for link in stated),
        searched=", ".join(dict.fromkeys(link.searched for link in stated if link.searched)),
        digits=min(digits, default=None),
        is_bound=any(link.is_bound for link in stated),
        example=stated[0].example,
        notes=tuple(dict.fromkeys(note for link in stated for note in link.notes)),
        proof=stated[0].proof if len(stated) == 1 else (),
    )
    return Outcome(verdict, tuple(links))
