"""Put a generated statement to each witness alone, and compare what they say.

The time limits only lower the counts: a witness that is cut short claims nothing.
"""

import traceback
from dataclasses import dataclass

from generated_statements import generate

from stepcheck._evaluate import observe
from stepcheck._evaluate.observe.observation import Finding, Observation
from stepcheck._judge.claim import definition_fault, fault_in
from stepcheck._judge.context import Context
from stepcheck._model.moves import Induction
from stepcheck._model.problem import Problem
from stepcheck._prove import Attempt, prove
from stepcheck._results import Settings
from stepcheck._time_limit import OutOfTime, limited

# Most proofs take under 10 ms, and most failures longer. An induction is several proofs.
PROOF_SECONDS, INDUCTION_SECONDS = 0.025, 0.08
# What is proved, or is known by construction, gets the full search. The rest gets a few points.
SEARCH_SECONDS, GLANCE_SECONDS = 0.04, 0.005
ROW_PATIENCE = 8  # averages, matrices and roots are slower in both witnesses
GRACE_SECONDS = 0.1  # the evaluator minds its own clock, and then words its answer
BUILDING_SECONDS = 1  # to order the terms of |∫f − ∫g|, SymPy integrates numerically
SETTINGS = Settings(digits=15, timeout=2)
FINDINGS = {
    Finding.AGREES: "agreed",
    Finding.REFUTED: "refuted",
    Finding.DOUBTFUL: "doubted",
    Finding.SILENT: "silent",
    Finding.MALFORMED: "silent",
}
# How the evaluator words an exception of its own that it has caught.
CAUGHT = "the numeric check failed"


@dataclass(frozen=True)
class Hearing:
    counts: tuple[str, ...]  # the totals to which it adds
    report: str = ""  # of a conflict, a wrong answer, a doubted proof or a crash


def hear(seed, number, subject="scalars", patience=1):
    """`patience` multiplies the time limits."""
    building = BUILDING_SECONDS * patience
    try:
        generated = _within(building, lambda: generate(seed, number, subject), None)
    except (TypeError, ValueError, ArithmeticError, MemoryError, RecursionError):  # SymPy's own
        generated = None
    if generated is None:
        return Hearing(("generated", "not built"))
    try:
        counts, detail = _compare(generated, patience * (ROW_PATIENCE if generated.row else 1))
    except Exception:  # noqa: BLE001
        counts, detail = ["crashes"], traceback.format_exc(limit=-4)
    report = detail and f"seed {seed}, {subject}, statement {number}: {generated}\n  {detail}"
    return Hearing(("generated", *counts), report)


def _compare(generated, patience):
    if _within(SETTINGS.timeout * patience, lambda: _is_ill_formed(generated), False):
        return ["ill-formed"], ""
    problem = Problem(generated.statement.plain(), generated.definitions)
    inducts = any(isinstance(move, Induction) for move in generated.by)
    seconds = (INDUCTION_SECONDS if inducts else PROOF_SECONDS) * patience
    attempt = _within(seconds, lambda: prove(problem, generated.by, generated.lemmas), Attempt())
    proved = attempt.proved and not attempt.trusts
    searched = proved or generated.truth is not None
    seconds = (SEARCH_SECONDS if searched else GLANCE_SECONDS) * patience
    seen = _within(
        seconds + GRACE_SECONDS,
        lambda: observe(problem, SETTINGS, seconds=seconds, quick=not searched),
        Observation(Finding.SILENT),
    )
    finding = FINDINGS[seen.finding]
    counts = [finding, *(["proved", f"proved and {finding}"] if proved else [])]
    if proved and seen.finding is Finding.REFUTED:
        detail = f"proved by {attempt.method}, and refuted: {seen.counterexample} {seen.reason}"
        return [*counts, "conflicts"], detail
    if generated.truth is False and proved:
        return [*counts, "wrong"], f"false by construction, and proved by {attempt.method}"
    if generated.truth and seen.finding is Finding.REFUTED:
        detail = f"true by construction, and refuted: {seen.counterexample} {seen.reason}"
        return [*counts, "wrong"], detail
    if generated.truth is False and seen.finding is Finding.AGREES and not seen.notes:
        return [*counts, "missed"], f"false by construction, and agreed at {seen.points} points"
    if proved and seen.finding is Finding.DOUBTFUL:
        return counts, f"proved by {attempt.method}, and doubted: {seen.reason}"
    if seen.reason.startswith(CAUGHT):
        return [*counts, "crashes"], seen.reason
    return counts, ""


def _is_ill_formed(generated):
    context = Context(SETTINGS, generated.definitions)
    faults = (definition_fault(each, context) for each in generated.definitions.values())
    return any(faults) or fault_in(generated.statement, context) is not None


def _within(seconds, function, otherwise):
    try:
        return limited(seconds, function)
    except OutOfTime:
        return otherwise
