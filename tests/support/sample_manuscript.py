"""The report on a manuscript, built from records, with one link of each kind."""

from dataclasses import replace
from pathlib import Path

from stepcheck._results import (
    Diagnosis,
    Evidence,
    Formula,
    Location,
    Outcome,
    Outline,
    Repair,
    Result,
    Sample,
    Section,
    Status,
    Taken,
)
from stepcheck._results.graph import conclude
from stepcheck._results.report import Report

SECTION = Section("paper", number="1", title="Waiting times")


def said(text, latex=""):
    return Formula(text, text.encode("ascii", "replace").decode(), latex)


def link(line, status, statement="a = b", label="", **fields):
    paper, setup = (str(Path.cwd() / name) for name in ("paper.tex", "setup.tex"))
    outline = Outline(
        f"paper.{label or f'display{line}'}",
        label or f"line {line}",
        SECTION,
        Location(paper, line),
        is_link=True,
        context=(Location(paper, 12), Location(setup, 3)),
    )
    result = Result(Status(status), said(statement), **fields)
    was_checked = status in ("pass", "fail")
    return conclude(outline, Outcome(result, (result,) if was_checked else ()), {})


def manuscript(*more, **fields):
    rate = Taken(said("τ = 1/λ", r"\tau = \frac{1}{\lambda}"), 0)
    symmetric = Taken(said("A is symmetric"), 1)
    repair = Repair(said("with 2τ² in place of 2τ"), Evidence.PROVED, said("m = 2τ²"))
    unread = ["dots are not read"] * 3 + [f"a command is unknown: \\{c}" for c in ("foo", "bar")]
    unread += ["units are not read", "a side is missing", "it has no relation", "± is not read"]
    unread += ["it is a constraint"]
    links = (
        link(14, "pass", "λτ = 1", "eq:mean", evidence=Evidence.PROVED, points=9, taken=(rate,)),
        link(16, "undecided", "√(c²) = c", reason="it holds only for c > 0", hint="say so"),
        link(18, "undecided", "Σₖ qᵏ = 1/q", reason="it could not be settled", suspicion=0.2),
        link(20, "defined", "v = τ", reason="line 9 gives v another value", suspicion=0.4),
        link(
            22,
            "skipped",
            "xᵀAy = −yᵀAx",
            "eq:swap",
            reason="it may be a condition on x and y",
            counterexample=Sample((("x", "1"), ("y", "2")), "2", "-2"),
            taken=(symmetric,),
            suspicion=0.9,
        ),
        link(24, "error", "1/0 = 1", reason="it divides by zero"),
        link(
            26,
            "fail",
            "2/λ² = 2τ",
            "eq:moment",
            given=(said("λ > 0"),),
            counterexample=Sample((("lambda", "2"),), "1/2", "1"),
            diagnosis=Diagnosis(repairs=(repair,)),
            taken=(rate, symmetric),
        ),
        link(28, "fail", "(a + b = c", reason="a bracket never closes"),
        link(30, "defined", "q = 1 − p"),
        *(link(40 + n, "skipped", reason=reason) for n, reason in enumerate(unread)),
    )
    return replace(Report((*links, *more), "Checking paper.tex", 1.5), **fields)
