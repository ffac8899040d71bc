"""The words for a verdict, shared by the terminal, the lesson and the notebook."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from stepcheck._glyphs import ACCENTS, GREEK, SUBSCRIPTS, SUPERSCRIPTS, in_bold
from stepcheck._results import (
    BROKEN,
    Evidence,
    Formula,
    Location,
    Result,
    Sample,
    Section,
    Status,
    StepResult,
    ValueResult,
)
from stepcheck._results.report import Report

FORMAL = "only what is under ∫ or extr is compared; these need not exist"
VERDICTS = {
    Status.FAIL: "is false",
    Status.UNDECIDED: "is undecided",
    Status.ERROR: "is malformed",
    Status.BLOCKED: "is blocked",
    Status.SKIPPED: "was skipped",
    Status.PASS: "holds",
    Status.DEFINED: "is a definition",
    Status.ASSUMED: "is assumed",
}
CHECKED = {
    Evidence.PROVED: "proved",
    Evidence.NUMERIC: "checked numerically",
    Evidence.STATISTICAL: "within error bars",
}
GIVEN = "given"
SUSPECT = "looks wrong"
SUPPORTING = "check: "
EXTRACTION = "The fault may lie in our plain-text copy of the source, and not in the original."

_VARIABLE = re.compile(r"_?([A-Za-z]+)(?:_(\w*⟨[\d,]+⟩|\w+|[-+])|(\d+)|\[([-\d]+)\])?")
_CLAUSE = re.compile(r" (?:is|are|has|have) ")
_POWER = re.compile(r"\*\*(?:(\d+)(?![\d.])|\((−\d+)\))")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def place(location: Location) -> str:
    """file:line, with the file relative to the working directory if it is below that."""
    return f"{_shortened(location.path, os.getcwd())}:{location.line}"  # noqa: PTH109


@lru_cache(maxsize=1024)
def _shortened(path: str, here: str) -> str:
    return Path(path).relative_to(here).as_posix() if Path(path).is_relative_to(here) else path


def is_unnamed(step: StepResult) -> bool:
    """Whether it is a link without a label, which goes by its line."""
    label, where = step.outline.label, step.outline.location
    by_line = (f"line {where.line}", f"{Path(where.path).stem}:{where.line}")
    return step.outline.is_link and label in by_line


def context(step: StepResult) -> list[tuple[str, Formula, str]]:
    """What a verdict took from the text, each in three parts: "with ", τ = 2, " (line 12)"."""
    home = step.outline.location.path
    return [
        (
            "where " if _CLAUSE.search(statement.text) else "with ",
            statement,
            f" (line {source.line})" if source.path == home else f" ({place(source)})",
        )
        for statement, source in step.context
    ]


def heading(section: Section) -> tuple[str, str]:
    """A section's title, and where it stands."""
    where = section.derivation + (f" §{section.number}" if section.number else "")
    title = section.title or section.derivation_title
    return (title, where) if title else (where, "")


def word(step: StepResult) -> str:
    """The word for a step's status. An equation to work from is given, and not assumed."""
    is_start = step.outline.is_premise and not step.outline.follows_from
    return GIVEN if is_start and step.status is Status.ASSUMED else step.status


def strength(step: StepResult) -> str:
    """The same, but a pass goes by its evidence."""
    return step.evidence if step.status is Status.PASS and step.evidence else word(step)


def headline(step: StepResult, name: str = "") -> str:
    """ "(55) is false", unless only a supporting check is."""
    name, verdict = name or step.outline.label, step.outcome.verdict
    if step.status is Status.FAIL and verdict.code is not None:
        return f"{name} fails"
    if step.status is Status.FAIL and step.outline.is_link and verdict.counterexample is None:
        return f"{name} has a mistake"  # such as an open bracket, which is neither true nor false
    if step.suspicion:
        undecided = f"{VERDICTS[step.status]}, and " if step.status in BROKEN else ""
        return f"{name} {undecided}{SUSPECT}"
    whose = "A supporting check of " if verdict.supporting else ""
    return f"{whose}{name} {VERDICTS[step.status]}"


def by_links(step: StepResult) -> bool:
    """Whether a failure is told link by link, since the step's statement is not the broken one."""
    links = step.outcome.links
    return any(link.status in BROKEN and (len(links) > 1 or link.supporting) for link in links)


def agreement(result: Result, statistical: bool = False) -> str:
    """What the numeric witness found."""
    if not result.points:
        return ""
    where = f"at {count(result.points, 'point')}"
    if result.counterpart_points and result.status is not Status.DEFINED:
        where += f", the counterpart at {result.counterpart_points:,}"
    if result.code is not None and result.code.error is not None:
        code = result.code
        absolute = "" if code.absolute_error is None else f" (absolute {code.absolute_error:.1g})"
        precision = "" if code.precision == "float64" else f" in {code.precision}"
        return f"largest error {code.error:.1g}{absolute} {where}{precision}"
    if statistical:
        return f"within error bars {where}"
    if result.is_bound and result.digits is not None:
        return f"holds {where}"
    return f"exact {where}" if result.digits is None else f"{count(result.digits, 'digit')} {where}"


def evidence(result: Result, brief: bool = False) -> str:
    """How strong a pass is: "proved by induction on k · exact at 48 points"."""
    if result.evidence is Evidence.PROVED:
        proof = f"proved by {result.method}" if result.method and not brief else "proved"
        return f"{proof} · {agreement(result) or 'not confirmed numerically'}"
    statistical = result.evidence is Evidence.STATISTICAL
    method = f", by {result.method}" if result.method and not brief else ""
    return " · ".join(filter(None, [f"{result.evidence}{method}", agreement(result, statistical)]))


def scope(step: StepResult, in_full: bool = False) -> list[str]:
    """What narrows a step's claim, besides its hypotheses. In brief, it needs the `legend`."""
    covers, searched = step.outline.covers, step.outcome.verdict.searched
    limits = {
        f"formal: {FORMAL}" if in_full else "formal": step.outline.is_formal,
        f"covers {covers}": covers,
        f"roots sought in {searched}": searched,
    }
    return [words for words, applies in limits.items() if applies]


def legend(steps: Iterable[StepResult]) -> str:
    return f"[formal] {sentence(FORMAL)}" if any(step.outline.is_formal for step in steps) else ""


def audit(report: Report) -> str:
    audits = [link.audit for step in report.steps for link in step.outcome.links if link.audit]
    lines, confirmed = sum(a.lines for a in audits), sum(a.confirmed for a in audits)
    return f"{confirmed:,} of {count(lines, 'line')} of proof confirmed" if audits else ""


def standing(step: StepResult, report: Report, brief: bool = False) -> str:
    """What stands behind a step's status, or keeps it from passing."""
    verdict = step.outcome.verdict
    if step.status is Status.BLOCKED:
        return f"rests on {report.label(step.caused_by or '', step)}"
    if step.status is Status.PASS and step.limited_by and step.evidence is not verdict.evidence:
        return f"{step.evidence}: proved from {report.label(step.limited_by, step)}, which is not"
    if step.status is Status.PASS:
        return evidence(verdict, brief)
    if step.status is Status.DEFINED and verdict.counterpart_points:
        return f"counterpart agrees at {count(verdict.counterpart_points, 'point')}"
    return verdict.reason if step.status in (Status.SKIPPED, Status.DEFINED) else ""


def variable(name: str) -> str:
    """psi[2] as ψ₂."""
    parts = _VARIABLE.fullmatch(name)
    if parts is None:
        return name
    letter = in_bold(GREEK.get(parts[1], parts[1]))
    index = parts[2] or parts[3] or parts[4] or ""
    for accent, mark in ACCENTS.items():
        bare = letter.removesuffix(accent)
        if bare != letter and (len(bare) == 1 or bare in GREEK):
            letter = GREEK.get(bare, bare) + mark
    index = index.replace("-", "−")
    if all(character in SUBSCRIPTS for character in index):
        return letter + "".join(SUBSCRIPTS[character] for character in index)
    return f"{letter}_{GREEK.get(index, index)}"


def value(text: str) -> str:
    """A number as the numeric witness wrote it, with the proper signs."""
    text = re.sub(r"(?<=\d)\*I\b", "i", text)
    text = re.sub(r"\boo\b", "∞", re.sub(r"(?<![A-Za-z])-", "−", text))
    return _POWER.sub(
        lambda power: "".join(map(SUPERSCRIPTS.__getitem__, power[1] or power[2])), text
    )


def point(sample: Sample | ValueResult) -> str:
    return ", ".join(f"{variable(name)} = {value(number)}" for name, number in sample.point)


def comparison(shown: ValueResult) -> str:
    """How a value's formula compares with its counterpart."""
    if shown.digits is None:
        return shown.reason or "no counterpart"
    return f"{count(shown.digits, 'digit')} {'agrees' if shown.digits == 1 else 'agree'}"


def values(sample: Sample, sides: tuple[str, str] = ("left", "right")) -> list[tuple[str, str]]:
    """The named numbers of a sample. An empty name leaves that side out."""
    named = [
        *zip(sides, (sample.left, sample.right), strict=True),
        ("counterpart", sample.counterpart),
    ]
    return [(name, value(number)) for name, number in named if name and number]


def sides(step: StepResult) -> tuple[str, str]:
    """What to call the two numbers of a step's sample. A definition has only one."""
    if step.outcome.verdict.code is not None:
        return "formula", "code"
    if step.outline.is_link:
        return "left", "right"
    stated = any(not link.supporting or link.status in BROKEN for link in step.outcome.links)
    return ("left", "right") if stated else ("formula", "")


def tally(report: Report) -> list[tuple[Status, str]]:
    """The count of each status that occurs, with the evidence behind the passes."""
    names = {Status.PASS: "passed", Status.FAIL: "failed"}
    counts = []
    for status in Status:
        if not (number := report.statuses[status]):
            continue
        text = f"{number:,} {names.get(status, status.value)}"
        if status is Status.ERROR:
            text = count(number, "error")
        if status is Status.ASSUMED:
            words = Counter(word(step) for step in report.steps if step.status is status)
            text = ", ".join(f"{words[each]:,} {each}" for each in sorted(words))
        if status is Status.PASS:
            kinds = [f"{report.evidence[k]:,} {k.value}" for k in Evidence if report.evidence[k]]
            text += f" ({', '.join(kinds)})"
        counts.append((status, text))
    return counts


def support(further: Report) -> str:
    """What stands behind a main line."""
    if not further.steps:
        return "No further step supports this line."
    steps = count(len(further.steps), "further step supports", "further steps support")
    return f"{steps} this line: {', '.join(text for _, text in tally(further))}."


def sentence(text: str) -> str:
    """A reason or a hint, closed with a full stop. Its first letter may be a symbol's."""
    return text if not text or text[-1] in ".?!" else f"{text}."


def notes(step: StepResult) -> tuple[str, ...]:
    """The author's notes, and the judge's unless they are shown with a failure or a suspect."""
    found = () if step.status in BROKEN or step.suspicion else step.outcome.verdict.notes
    return tuple(dict.fromkeys((*step.outline.notes, *found)))


def without_proof(result: Result) -> str:
    """Why a pass has no proof to show."""
    if result.evidence is Evidence.PROVED:
        return f"Settled by {result.method or 'exact evaluation'}."
    found = agreement(result, result.evidence is Evidence.STATISTICAL)
    if result.code is not None:
        return f"The code agrees with the formula: {found}."
    return f"No exact proof was found. The sides agree: {found}."
