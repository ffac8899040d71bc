"""Tell a proof to a person: from the prover's trace to the lines that are shown.

No verdict rests on this. It leaves lines out and rewrites formulas, but adds no step, and the audit
tests what it shows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from stepcheck._judge.telling.budget import Budget
from stepcheck._judge.telling.letters import with_abbreviations, with_plain_variables
from stepcheck._judge.telling.line import Line, text_of
from stepcheck._judge.telling.outline import outline
from stepcheck._model.statement import Relation, Statement
from stepcheck._prove import TraceLine, readable
from stepcheck._results import ProofLine
from stepcheck._typeset import drawing, formula, hypotheses, latex


@dataclass(frozen=True)
class Telling:
    lines: tuple[ProofLine, ...]
    claims: tuple[Statement, ...]  # what they say, for an audit


def tell(trace: Sequence[TraceLine], statement: Statement, seconds: float) -> Telling:
    """The formulas that are not reached in `seconds` stay as the prover left them."""
    lines = outline(trace, Budget(seconds))
    claims = tuple(dict.fromkeys(claim for line in lines for claim in _claims(line)))
    lines = with_abbreviations([with_plain_variables(line, statement) for line in lines], statement)
    return Telling(tuple(_without_repeats(lines)), claims)


def _claims(line: Line) -> Iterator[Statement]:
    facts = line.source.facts
    if facts is None:
        if isinstance(line.shows, Statement):
            yield replace(line.shows, wherever_defined=True)
        return
    said = [Statement(old, Relation.EQUAL, new) for old, new in line.rewritten if old != new]
    # Near a limit, "here" has no formula. That a side kept its value can still be tested.
    if isinstance(line.shows, Statement) and not facts.moving:
        said = [line.shows]
    given = tuple(dict.fromkeys((*line.given, *facts.conditions)))
    for claim in said:
        yield replace(claim, given=given, wherever_defined=True).mapped(readable)


def _without_repeats(lines: Sequence[Line]) -> Iterator[ProofLine]:
    """Each case keeps its own lines, so that it can be read alone."""
    seen: set[ProofLine] = set()
    for line in lines:
        if line.opens:
            seen.clear()
        if (record := _record(line)) not in seen and not _is_idle(line):
            seen.add(record)
            yield record


def _is_idle(line: Line) -> bool:
    """A rewrite may change only the prover's own form of a term."""
    shows = line.shows
    return (
        line.is_rewrite
        and isinstance(shows, Statement)
        and (text_of(shows.lhs) == text_of(shows.rhs))
    )


def _record(line: Line) -> ProofLine:
    record = ProofLine(
        line.source.depth,
        line.action,
        lemma=line.source.lemma,
        defined=tuple((formula(head), head.defined_in) for head in line.defined),
        where=hypotheses(tuple(map(readable, line.where))),
        grounds=hypotheses(tuple(map(readable, line.grounds))),
        by_solver=line.by_solver,
    )
    if (shows := line.mapped(readable).shows) is None:
        return record
    return replace(record, formula=formula(shows), latex=latex(shows), drawing=drawing(shows))
