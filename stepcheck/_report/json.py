"""The report for programs. docs/json.md describes every field; none may change its meaning."""

import json
from dataclasses import asdict
from typing import Any

from stepcheck._report.wording import place
from stepcheck._results import (
    Diagnosis,
    ErratumResult,
    Evidence,
    Result,
    Sample,
    Status,
    StepResult,
    ValueResult,
)
from stepcheck._results.report import Report

SCHEMA = 1


def to_json(report: Report) -> str:
    return document([_step(step) for step in report.steps], _summary(report))


def document(steps: list[dict[str, Any]], summary: dict[str, Any]) -> str:
    """One object, in ASCII, with each step on a line of its own."""
    lines = ",\n".join(map(json.dumps, steps))
    return f'{{"schema": {SCHEMA}, "steps": [\n{lines}\n], "summary": {json.dumps(summary)}}}'


def _summary(report: Report) -> dict[str, Any]:
    return {
        "steps": len(report.steps),
        **{status.value: report.statuses[status] for status in Status},
        **{evidence.value: report.evidence[evidence] for evidence in Evidence},
        "suspects": len(report.suspects),
        "cached": sum(step.cached for step in report.steps),
        "seconds": round(report.seconds, 3),
    }


def _step(step: StepResult) -> dict[str, Any]:
    outline, outcome = step.outline, step.outcome
    own = _result(outcome.verdict)
    if step.status is Status.BLOCKED:
        # Whatever it found by itself, it found by taking a broken step for granted.
        blank = Result(Status.BLOCKED, outcome.verdict.statement, given=outcome.verdict.given)
        own = _result(blank) | {"reason": f"rests on {step.caused_by}"}
    return {
        "id": outline.id,
        "label": outline.label,
        **own,
        "status": step.status,
        "evidence": step.evidence,
        "location": place(outline.location),
        "suspect": step.suspicion or None,
        "context": [
            {"statement": statement.text, "location": place(source)}
            for statement, source in step.context
        ],
        "section": {"number": outline.section.number, "title": outline.section.title},
        "why": outline.why or None,
        "notes": list(dict.fromkeys((*outline.notes, *own["notes"]))),
        "covers": outline.covers or None,
        "formal": outline.is_formal,
        "depends": outline.depends,
        "uses": outline.uses,
        "assumes": step.assumes,
        "caused_by": step.caused_by,
        "limited_by": step.limited_by,
        "links": [_result(link) for link in outcome.links if not link.supporting],
        "checks": [_result(link) for link in outcome.links if link.supporting],
        "values": list(map(_value, outcome.values)),
        "erratum": _erratum(outcome.erratum),
        "cached": step.cached,
    }


def _result(result: Result) -> dict[str, Any]:
    return {
        "status": result.status,
        "evidence": result.evidence,
        "statement": result.statement.text,
        "given": [hypothesis.text for hypothesis in result.given],
        "method": result.method or None,
        "points": result.points,
        "counterpart_points": result.counterpart_points,
        "searched": result.searched or None,
        "audit": result.audit and asdict(result.audit),
        "digits": result.digits,
        "counterexample": _sample(result.counterexample),
        "diagnosis": _diagnosis(result.diagnosis),
        "code": result.code and {k: v for k, v in asdict(result.code).items() if k != "calls"},
        "reason": result.reason or None,
        "hint": result.hint or None,
        "notes": result.notes,
    }


def _value(value: ValueResult) -> dict[str, Any]:
    return {
        "name": value.name.text,
        "point": dict(value.point),
        "formula": value.formula,
        "counterpart": value.counterpart,
        "digits": value.digits,
        "reason": value.reason or None,
    }


def _sample(sample: Sample | None) -> dict[str, Any] | None:
    if sample is None:
        return None
    return {
        "point": dict(sample.point),
        "left": sample.left,
        "right": sample.right,
        "counterpart": sample.counterpart,
        "note": sample.note or None,
    }


def _diagnosis(diagnosis: Diagnosis | None) -> dict[str, Any] | None:
    if diagnosis is None:
        return None
    return {
        "difference": diagnosis.difference and diagnosis.difference.text,
        "ratio": diagnosis.ratio and diagnosis.ratio.text,
        "repairs": [
            {"change": r.change.text, "evidence": r.evidence, "statement": r.statement.text}
            for r in diagnosis.repairs
        ],
    }


def _erratum(erratum: ErratumResult | None) -> dict[str, Any] | None:
    if erratum is None:
        return None
    return {
        "printed": erratum.printed.text,
        "corrected": erratum.corrected.text,
        "consequence": erratum.consequence and erratum.consequence.text,
        "note": erratum.note,
        "maybe_extraction": erratum.maybe_extraction,
        "counterexample": _sample(erratum.counterexample),
    }
