"""From the verdicts on single steps to the verdict on an argument. Nothing here needs SymPy."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from enum import IntEnum

from stepcheck._results import (
    BROKEN,
    WRONG,
    Evidence,
    Outcome,
    Outline,
    Result,
    Status,
    StepResult,
    weakest,
)
from stepcheck._results.comments import for_file

_SHARES_A_MISTAKE = 0.55


class ExitCode(IntEnum):
    HOLDS = 0
    BROKEN = 1
    NOT_CHECKED = 2  # wrong usage, a file that does not load, or nothing to check
    INTERRUPTED = 130


def broken_root(outline: Outline, earlier: Mapping[str, StepResult]) -> str | None:
    """The broken step that blocks this one, if any does. A false one comes before an open one."""
    broken = [earlier[name] for name in outline.depends if earlier[name].status in BROKEN]
    roots = [result.caused_by or result.outline.id for result in broken]
    return min(roots, key=lambda root: earlier[root].status is not Status.FAIL, default=None)


def conclude(
    outline: Outline, outcome: Outcome, earlier: Mapping[str, StepResult], cached: bool = False
) -> StepResult:
    """Weigh an outcome, which took its dependencies for granted, against their results."""
    assumes = _assumptions(earlier[name] for name in outline.depends)
    hint = for_file(outcome.verdict.hint, outline.location.path)
    if hint != outcome.verdict.hint:
        links = tuple(replace(link, hint=hint) for link in outcome.links)
        outcome = replace(outcome, verdict=replace(outcome.verdict, hint=hint), links=links)
    result = StepResult(outline, outcome, outcome.verdict.status, assumes=assumes, cached=cached)
    if (root := broken_root(outline, earlier)) is not None:
        return _overruled(replace(result, caused_by=root), Status.BLOCKED, f"rests on {root}")
    lemmas = [earlier[name] for name in outline.lemmas]
    skipped = next((lemma for lemma in lemmas if lemma.status is Status.SKIPPED), None)
    # A counterexample or a fault stands without any lemma; a pass does not.
    if skipped and result.status in (Status.PASS, Status.UNDECIDED):
        reason = f"quotes {skipped.outline.id}, which was skipped"
        return _overruled(result, Status.SKIPPED, reason, skipped.outcome.verdict.hint)
    if result.status is not Status.PASS:
        return result
    evidence, limited_by = outcome.verdict.evidence, None
    for lemma in lemmas:
        if evidence and lemma.evidence and weakest(evidence, lemma.evidence) is not evidence:
            evidence, limited_by = lemma.evidence, lemma.limited_by or lemma.outline.id
    return replace(result, evidence=evidence, limited_by=limited_by)


def once_each(failures: Iterable[StepResult]) -> Iterator[StepResult]:
    """The failed links of a text, in order. A typo in a line that several draw on fails once."""
    reported: list[StepResult] = []
    for result in failures:
        sources = {place for _, place in result.context}
        for earlier in reported:
            same = sources == {place for _, place in earlier.context}
            if sources and (same or earlier.outline.location in sources):
                reason = f"it fails too, but may share the mistake of {earlier.outline.label}"
                own = result.outcome.verdict
                verdict = Result(Status.SKIPPED, own.statement, reason=reason, taken=own.taken)
                verdict = replace(verdict, hint="mend that first", suspicion=_SHARES_A_MISTAKE)
                yield replace(result, status=Status.SKIPPED, outcome=Outcome(verdict))
                break
        else:
            reported.append(result)
            yield result


def with_dependencies(ids: Iterable[str], outlines: Mapping[str, Outline]) -> set[str]:
    """These steps, and all that they rest on."""
    found, pending = set(), list(ids)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += outlines[name].depends
    return found


def is_root(result: StepResult) -> bool:
    """Whether the step is broken through a fault of its own."""
    return result.status in BROKEN and result.status is not Status.BLOCKED


def objectionable(result: StepResult, strict: bool, lenient: bool = False) -> bool:
    """Whether this step makes the run fail."""
    if lenient:
        return result.status in WRONG  # what blocks a step is among the results, and counts there
    unproved = result.status is Status.PASS and result.evidence is not Evidence.PROVED
    return result.status in BROKEN or (strict and (unproved or result.status is Status.SKIPPED))


def exit_code(
    results: Iterable[StepResult], strict: bool = False, lenient: bool = False
) -> ExitCode:
    results = list(results)
    # Leniency must not turn a run that settled nothing into a success.
    broken = WRONG if lenient else BROKEN
    if not any(any(r.outcome.links) or r.outcome.verdict or r.status in broken for r in results):
        return ExitCode.NOT_CHECKED
    failed = any(objectionable(result, strict, lenient) for result in results)
    return ExitCode.BROKEN if failed else ExitCode.HOLDS


def _assumptions(dependencies: Iterable[StepResult]) -> tuple[str, ...]:
    names: list[str] = []
    for dependency in dependencies:
        names += dependency.assumes
        if dependency.status is Status.ASSUMED:
            names.append(dependency.outline.id)
    return tuple(dict.fromkeys(names))


def _overruled(result: StepResult, status: Status, reason: str, hint: str = "") -> StepResult:
    own = result.outcome.verdict
    verdict = Result(status, own.statement, given=own.given, reason=reason, hint=hint)
    return replace(result, status=status, outcome=Outcome(verdict))
