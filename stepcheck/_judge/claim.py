"""The verdict on one claim, from its two witnesses.

The numeric witness speaks first, since a certain counterexample settles the matter whatever a
proof says. Only it can fail a claim; only a proof, or an exhaustive exact check, can prove one.
"""

from collections.abc import Callable
from dataclasses import replace

from sympy import Order, S

from stepcheck._evaluate import observe
from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._judge.audit import audited
from stepcheck._judge.context import Context
from stepcheck._judge.declarations import broken_declaration
from stepcheck._judge.disagreement import sympy_disagreements
from stepcheck._judge.domination import prove_by_domination
from stepcheck._judge.formal.comparison import bare_hypotheses
from stepcheck._judge.formal.verdict import hear_formal
from stepcheck._judge.long_ranges import endless
from stepcheck._judge.readings import with_solutions_compared, with_symmetry_in_mind
from stepcheck._judge.telling import tell
from stepcheck._model.chain import Claim
from stepcheck._model.faults import Fault, coupling_fault, find_fault, shape_fault
from stepcheck._model.meanings.predicates import with_implied
from stepcheck._model.moves import Dominated
from stepcheck._model.problem import Problem
from stepcheck._model.quantity import Definition, is_formal, reached
from stepcheck._model.statement import Relation, Statement
from stepcheck._model.terms import Point
from stepcheck._prove import Attempt, Survey, prove, readable, survey
from stepcheck._results import Diagnosis, Evidence, Location, Result, Settings, Status
from stepcheck._time_limit import OutOfTime, limited
from stepcheck._typeset import formula, hypotheses, laws

# The numeric witness leaves the prover the rest of the time.
NUMERIC_SHARE = 0.8
# An unhinted proof that takes longer than this rarely arrives at all.
UNHINTED_SECONDS = 1.5
# No proof can pass what the numeric witness doubts. It is tried for the points that it suspects.
DOUBTED_SECONDS = 0.5
SURVEY_SECONDS = 1.0
# For shortening the formulas of a proof. The share leaves the step's other links their time.
TELLING_SECONDS, TELLING_SHARE = 3.0, 0.1
MAX_FORMULA_LENGTH = 400

Provisional = Callable[[Result], None]
Diagnose = Callable[[Claim, Observation, Context], Diagnosis | None]


def ignore(_: object) -> None:
    """The `provisional` of a caller that cannot be killed."""


def judge_statement(statement: Statement, settings: Settings) -> Result:
    """Judge a statement that comes with no hints."""
    return judge_alone(Claim(statement, Location("", 0)), settings)


def judge_alone(
    claim: Claim,
    settings: Settings,
    provisional: Provisional = ignore,
    diagnose: Diagnose | None = None,
) -> Result:
    """Judge a claim that is part of no step."""
    statement, context = claim.statement, Context(settings, reached(claim.parts))
    for definition in context.definitions.values():
        if fault := definition_fault(definition, context):
            return replace(undecided(statement, *fault), status=Status.ERROR)
    return judge_claim(claim, context, provisional, diagnose)


def judge_claim(
    claim: Claim,
    context: Context,
    provisional: Provisional = ignore,
    diagnose: Diagnose | None = None,
) -> Result:
    result, seen = hear_claim(claim, context, provisional)
    if result.status is Status.FAIL and diagnose:
        provisional(result)
        result = replace(result, diagnosis=diagnose(claim, seen, context))
    if result.evidence is not Evidence.PROVED:
        provisional(result)
    return with_sympys_view(result, claim, seen, context)


def hear_claim(
    claim: Claim, context: Context, provisional: Provisional = ignore
) -> tuple[Result, Observation]:
    """The verdict, and what the numeric witness saw.

    `provisional` hears the verdict that is to stand if the rest never finishes.
    """
    statement = claim.statement
    blank, unseen = undecided(statement), Observation(Finding.SILENT)
    if fault := fault_in(statement, context):
        return replace(blank, status=Status.ERROR, reason=fault[0], hint=fault[1]), unseen
    problem = Problem(statement.plain(), context.definitions, claim.counterpart, claim.at)
    formal = is_formal(statement.parts)
    domain = _survey(
        Problem(bare_hypotheses(claim), context.definitions) if formal else problem, context
    )
    if domain.empty:
        reason = "the hypotheses contradict one another, so the statement claims nothing"
        hint = "check given= against the symbols' own assumptions"
        if S.false in statement.given:
            hint += "; SymPy also takes an Eq of a matrix and a number for false"
        return replace(blank, status=Status.ERROR, reason=reason, hint=hint, vacuous=True), unseen
    if formal:
        return hear_formal(blank, claim, context, hear_claim), unseen
    seen, attempt = _hear_witnesses(
        claim,
        problem,
        domain,
        context,
        lambda *heard: provisional(_weigh(blank, claim, domain, *heard)),
    )
    result = _weigh(blank, claim, domain, seen, attempt)

    def watching(other: Statement) -> Observation:
        return watch(Problem(other.plain(), context.definitions), context)

    result = with_symmetry_in_mind(result, statement, watching)
    if claim.premises:
        provisional(result)
        result = with_solutions_compared(result, claim, watching)
    if attempt.proved and (context.settings.detail or context.settings.audit):
        provisional(result)
        seconds = min(TELLING_SECONDS, TELLING_SHARE * context.seconds_left)
        told = tell(attempt.trace, statement, seconds)
        if context.settings.detail:
            result = replace(result, proof=told.lines)
        if context.settings.audit and result:
            provisional(result)
            result = audited(result, [*dict.fromkeys([*told.claims, *attempt.lines])], context)
    return result, seen


def fault_in(statement: Statement, context: Context) -> Fault | None:
    parts = statement.plain().parts
    return (
        find_fault(statement.parts, context.definitions)
        or coupling_fault(statement)
        or shape_fault(statement)
        or broken_declaration(parts, statement.given, context)
    )


def definition_fault(definition: Definition, context: Context) -> Fault | None:
    return find_fault((definition.head, *definition.parts), context.definitions) or (
        broken_declaration(definition.parts, definition.given, context)
    )


def with_sympys_view(result: Result, claim: Claim, seen: Observation, context: Context) -> Result:
    """Add where SymPy would have said something else."""
    if result.evidence is Evidence.PROVED or result.status is Status.ERROR:
        return result
    problem = Problem(claim.statement.plain(), context.definitions)
    return replace(result, notes=result.notes + sympy_disagreements(problem, seen, context))


def _hear_witnesses(
    claim: Claim,
    problem: Problem,
    domain: Survey,
    context: Context,
    heard: Callable[[Observation, Attempt], None],
) -> tuple[Observation, Attempt]:
    """Neither shortens the other's work: a proof may be wrong, and so may a search."""
    seen = watch(problem, context, domain.points)
    attempt = Attempt(reason="it ran out of time", hint="raise --timeout")
    if seen.finding in (Finding.REFUTED, Finding.MALFORMED):
        return seen, attempt
    heard(seen, attempt)
    if claim.by or context.settings.detail or not (seen.conclusive or problem.measured):
        attempt = _attempt(claim, problem, context, seen) or attempt
    if attempt.suspects:
        second = watch(problem, context, tuple(attempt.suspects), only_suggestions=True)
        seen = second if second.finding in (Finding.REFUTED, Finding.DOUBTFUL) else seen
    if seen.finding is Finding.AGREES and not (attempt.proved or seen.conclusive):
        seen = _doubt_far_out(problem, context) or seen
    return seen, attempt


def _doubt_far_out(problem: Problem, context: Context) -> Observation | None:
    for variable, statement in endless(problem.statement):
        limit = Problem(statement, problem.definitions)
        if watch(limit, context).finding is Finding.REFUTED:
            reason = f"it holds for the short ranges that were tried, but not as {variable} → ∞"
            return Observation(Finding.DOUBTFUL, reason=reason, hint=f"bound {variable} in given=")
    return None


def undecided(statement: Statement, reason: str = "", hint: str = "") -> Result:
    """The result with which every statement starts."""
    given = (*laws(*statement.parts), *hypotheses(with_implied(statement.given)))
    is_bound = statement.plain().relation is not Relation.EQUAL or any(
        part.has(Order) for part in statement.parts
    )
    return Result(
        Status.UNDECIDED,
        formula(statement),
        given=given,
        reason=reason,
        hint=hint,
        is_bound=is_bound,
    )


def watch(
    problem: Problem,
    context: Context,
    suggestions: tuple[Point, ...] = (),
    only_suggestions: bool = False,
) -> Observation:
    """Ask the numeric witness, within the time that is left."""
    seconds = context.seconds_left
    try:
        return limited(
            seconds,
            lambda: observe(
                problem,
                context.settings,
                seconds=seconds * NUMERIC_SHARE,
                suggestions=suggestions,
                only_suggestions=only_suggestions,
            ),
        )
    except OutOfTime:
        return Observation(
            Finding.SILENT, reason="the numeric check ran out of time", hint="raise --timeout"
        )


def _survey(problem: Problem, context: Context) -> Survey:
    try:
        return limited(min(SURVEY_SECONDS, context.seconds_left), lambda: survey(problem))
    except OutOfTime:
        return Survey()


def _attempt(claim: Claim, problem: Problem, context: Context, seen: Observation) -> Attempt | None:
    seconds = min(context.seconds_left, context.proof_seconds)
    if not claim.by:
        seconds = min(seconds, UNHINTED_SECONDS)
    if seen.finding is Finding.DOUBTFUL:
        seconds = min(seconds, DOUBTED_SECONDS)
    try:
        if any(isinstance(move, Dominated) for move in claim.by):
            return limited(seconds, lambda: prove_by_domination(problem, claim.by, context))
        return limited(seconds, lambda: prove(problem, claim.by, context.lemmas))
    except OutOfTime:
        return None


def _weigh(
    blank: Result, claim: Claim, domain: Survey, seen: Observation, attempt: Attempt
) -> Result:
    result = replace(
        blank,
        points=seen.points,
        counterpart_points=seen.counterpart_points,
        digits=seen.digits,
        example=seen.example,
        notes=seen.notes,
    )
    against = replace(result, reason=seen.reason, hint=seen.hint)
    if seen.finding is Finding.MALFORMED:
        return replace(against, status=Status.ERROR)
    if seen.finding is Finding.REFUTED:
        return replace(against, status=Status.FAIL, counterexample=seen.counterexample)
    if seen.finding is Finding.DOUBTFUL:
        note = ("a symbolic proof went through, but the numeric witness disagrees",)
        notes = result.notes + note if attempt.proved else result.notes
        return replace(against, counterexample=seen.counterexample, notes=notes)
    observed = Evidence.STATISTICAL if seen.statistical else Evidence.NUMERIC
    sampled = replace(result, status=Status.PASS, evidence=observed, searched=seen.searched)
    if attempt.proved:
        doubt = _doubt_about_proof(claim, domain, seen, attempt)
        if doubt is None and attempt.trusts and not seen.conclusive:
            return replace(sampled, method=attempt.method)
        if doubt is None and not attempt.trusts:
            unseen = () if seen.points else (f"not confirmed numerically: {seen.reason}",)
            passed = replace(result, status=Status.PASS, notes=result.notes + unseen)
            return replace(passed, evidence=Evidence.PROVED, method=attempt.method)
        if doubt is None:
            return _exhausted(result, seen)
        attempt = Attempt(reason=doubt, hint=seen.hint)
    if claim.by:
        reason = attempt.reason
        for part in attempt.about:
            reason = reason.replace("{}", _clipped(formula(readable(part)).text), 1)
        return replace(result, reason=f"the proof does not go through: {reason}", hint=attempt.hint)
    if seen.finding is Finding.SILENT:
        return against
    return _exhausted(result, seen) if seen.conclusive else sampled


def _exhausted(result: Result, seen: Observation) -> Result:
    method = "exact arithmetic" if seen.digits is None else "rigorous enclosures"
    return replace(result, status=Status.PASS, evidence=Evidence.PROVED, method=method)


def _doubt_about_proof(
    claim: Claim, domain: Survey, seen: Observation, attempt: Attempt
) -> str | None:
    if attempt.trusts and seen.finding is not Finding.AGREES:
        return f"it trusts {attempt.trusts[0]}, which could not be confirmed numerically"
    if not (seen.points or domain.inhabited):
        return "no point was found that satisfies the hypotheses, so it may be empty"
    if claim.statement.wherever_defined and not seen.points:
        return "no point was found at which both sides have a value"
    if claim.counterpart is not None and not seen.points:
        return f"the counterpart could not be compared with it ({seen.reason})"
    return None


def _clipped(text: str) -> str:
    return text if len(text) <= MAX_FORMULA_LENGTH else text[:MAX_FORMULA_LENGTH] + " ..."
