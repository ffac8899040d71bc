"""A statement's conditions in the terminal. Without them it would claim more than was checked."""

from stepcheck._lesson.records import Domain, Exposition, Lesson
from stepcheck._report import wording
from stepcheck._report.screen import DIM, PLAIN, Span
from stepcheck._results import StepResult


def where(domain: Domain, opening: str = "where ") -> list[Span]:
    """What the symbols range over."""
    spans: list[Span] = []
    for symbols, kind in domain:
        spans += [("; " if spans else opening, DIM), (symbols, PLAIN), (f" {kind}", DIM)]
    return spans


def conditions(exposition: Exposition) -> list[Span]:
    """What the symbols range over, and the hypotheses."""
    spans = where(exposition.domain)
    for number, hypothesis in enumerate(exposition.given):
        spans += [(", " if number else "; given " if spans else "given ", DIM), (hypothesis, PLAIN)]
    return spans


def qualifiers(step: StepResult, exposition: Exposition) -> list[Span]:
    """Its conditions and its scope, to follow a statement in the same paragraph."""
    spans = conditions(exposition)
    tags = [(f"  [{limit}]", DIM) for limit in wording.scope(step)]
    return [("  " if spans else "", PLAIN), *spans, *tags]


def in_brief(step: StepResult, lesson: Lesson) -> list[Span]:
    """All that a step states, as one paragraph."""
    return [(step.outcome.verdict.statement, PLAIN), *qualifiers(step, lesson.exposition(step))]
