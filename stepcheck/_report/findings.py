"""A broken step, a suspect or an erratum in full: where, what is wrong, and what to do next."""

from dataclasses import replace

from stepcheck._report import wording
from stepcheck._report.matrices import show_table, table
from stepcheck._report.screen import BOLD, CYAN, DIM, GREEN, MAGENTA, PLAIN, STYLES, Screen, Span
from stepcheck._results import BROKEN, Diagnosis, Formula, Result, Sample, Status, StepResult
from stepcheck._results.report import Report

# The steps that a failure blocks are named up to this many; --json has them all.
NAMED_BLOCKED = 24


def show_failure(screen: Screen, step: StepResult, report: Report) -> None:
    """All that is known of why `step` does not pass."""
    outline, verdict, links = step.outline, step.outcome.verdict, step.outcome.links
    place = wording.place(outline.location)
    style = MAGENTA if step.suspicion else STYLES[step.status]
    if wording.is_unnamed(step):
        screen.say((wording.headline(step, place), style), hang=2)
    else:
        screen.say((wording.headline(step), style), (f" · {place}", PLAIN), hang=2)
    if step.status is Status.BLOCKED:
        screen.say((verdict.statement, PLAIN), *given(verdict), indent=2, hang=4)
        screen.say(
            (f"It rests on {step.caused_by}, which is broken: mend that first.", PLAIN), indent=2
        )
        return
    if wording.by_links(step):
        _show_links(screen, links)
        show_context(screen, step, indent=2)
    else:
        screen.say((verdict.statement, BOLD), *given(verdict), indent=2, hang=4)
        show_context(screen, step, indent=2)
        _show_fault(screen, verdict, 2, wording.sides(step))
    if blocked := report.blocked.get(outline.id):
        names = [report.label(other.outline.id, step) for other in blocked[:NAMED_BLOCKED]]
        more = f" and {len(blocked) - len(names):,} more" if len(blocked) > len(names) else ""
        listed = f"blocks {wording.count(len(blocked), 'step')}: {', '.join(names)}{more}"
        screen.say((listed, DIM), indent=2, hang=2)


def show_context(screen: Screen, step: StepResult, indent: int, style: str = PLAIN) -> None:
    """What the verdict took from the text. A misreading there is the first thing to rule out."""
    for opening, statement, source in wording.context(step):
        screen.say((opening, DIM), (statement, style), (source, DIM), indent=indent, hang=2)


def given(result: Result) -> list[Span]:
    """The hypotheses, to follow a statement."""
    return _given(result.given)


def _given(hypotheses: tuple[Formula, ...]) -> list[Span]:
    spans: list[Span] = []
    for hypothesis in hypotheses:
        spans += [(", " if spans else "  given ", DIM), (hypothesis, DIM)]
    return spans


def _show_links(screen: Screen, links: tuple[Result, ...]) -> None:
    column = max(len(link.status) for link in links) + 2
    for link in links:
        status = (link.status.upper().ljust(column), STYLES[link.status])
        broken = link.status in BROKEN
        statement = (link.statement, BOLD if broken else DIM)
        kind = (wording.SUPPORTING if link.supporting else "", DIM)
        screen.say(status, kind, statement, *given(link), indent=2, hang=column + 4)
        if broken:
            _show_fault(screen, link, column + 2, ("left", "right"))


def _show_fault(screen: Screen, result: Result, indent: int, sides: tuple[str, str]) -> None:
    if result.reason:
        screen.say((result.reason, PLAIN), indent=indent, hang=2)
    if result.counterexample is not None:
        show_sample(screen, result.counterexample, indent, sides)
    elif result.status is Status.UNDECIDED and result.points:
        screen.say((f"the sides agree: {wording.agreement(result)}", PLAIN), indent=indent)
    if result.diagnosis is not None and result.code is not None:
        for repair in result.diagnosis.repairs:
            computed = ("it computes ", GREEN), (repair.statement, GREEN)
            screen.say(*computed, indent=indent, hang=2)
            if len(repair.change.text) < screen.width:
                screen.say((repair.change, DIM), indent=indent + 2, hang=2)
    elif result.diagnosis is not None:
        _show_diagnosis(screen, result.diagnosis, indent)
    for note in result.notes:
        screen.say(("note: ", DIM), (note, PLAIN), indent=indent, hang=2)
    if result.hint:
        screen.say(("hint: ", CYAN), (result.hint, PLAIN), indent=indent, hang=2)


def show_checks(screen: Screen, step: StepResult, indent: int, prefix: str = "") -> None:
    """The supporting checks of a step that holds, each with its evidence."""
    for link in step.outcome.links:
        if link.supporting:
            evidence = (f"  ({wording.evidence(link, brief=True)})", DIM)
            screen.say(
                (prefix, DIM),
                (link.statement, PLAIN),
                *given(link),
                evidence,
                indent=indent,
                hang=2,
            )


def show_sample(
    screen: Screen, sample: Sample, indent: int, sides: tuple[str, str] = ("left", "right")
) -> None:
    """The values at a point: on one line if they fit, or else one under another."""
    where = f"at {wording.point(sample)}:  " if sample.point else ""
    values = wording.values(sample, sides)
    line = where + ",  ".join(f"{name} {number}" for name, number in values)
    if len(screen.text(line)) <= screen.width - indent:
        screen.say((line, PLAIN), indent=indent)
    else:
        _show_point(screen, sample, indent)
        column = max((len(name) for name, _ in values), default=0) + 2
        for name, number in values:
            label = name.ljust(column)
            if shown := table(number):
                show_table(screen, label + "≈ " * (shown.sign == "≈"), shown, indent + 2)
            else:
                screen.say((label, DIM), (number, PLAIN), indent=indent + 2, hang=column)
    if sample.note:
        screen.say((sample.note, PLAIN), indent=indent, hang=2)


def _show_point(screen: Screen, sample: Sample, indent: int) -> None:
    """Its numbers on one line, and each of its matrices as a table."""
    matrices = {name: shown for name, text in sample.point if (shown := table(text))}
    numbers = tuple(pair for pair in sample.point if pair[0] not in matrices)
    if numbers:
        where = f"at {wording.point(replace(sample, point=numbers))}{',' if matrices else ':'}"
        screen.say((where, PLAIN), indent=indent, hang=3)
    for position, (name, shown) in enumerate(matrices.items()):
        lead = "   " if numbers or position else "at "
        show_table(screen, f"{lead}{wording.variable(name)} {shown.sign} ", shown, indent)


def _show_diagnosis(screen: Screen, diagnosis: Diagnosis, indent: int) -> None:
    for name, form in (("left − right", diagnosis.difference), ("left / right", diagnosis.ratio)):
        if form is not None:
            screen.say((f"{name} = ", PLAIN), (form, PLAIN), indent=indent, hang=4)
    for number, repair in enumerate(diagnosis.repairs):
        screen.say(
            ("or " if number else "it holds ", GREEN),
            (repair.change, GREEN),
            (f" ({wording.CHECKED[repair.evidence]})", DIM),
            indent=indent,
            hang=2,
        )


def show_erratum(
    screen: Screen, step: StepResult, indent: int, hypotheses: tuple[Formula, ...] = ()
) -> None:
    """The printed form, the point that refutes it, and what the author of the step says."""
    erratum = step.outcome.erratum
    assert erratum is not None
    screen.say(("printed  ", DIM), (erratum.printed, PLAIN), indent=indent, hang=11)
    screen.say(
        ("correct  ", DIM), (erratum.corrected, PLAIN), *_given(hypotheses), indent=indent, hang=11
    )
    if erratum.counterexample is None:
        screen.say(("The printed form was not refuted.", PLAIN), indent=indent)
    else:
        if erratum.consequence is None:
            screen.say(("the printed form is false", DIM), indent=indent)
        else:
            follows = ("as printed it gives ", DIM), (erratum.consequence, PLAIN)
            screen.say(*follows, (", which is false", DIM), indent=indent, hang=2)
        show_sample(screen, erratum.counterexample, indent + 2)
    caveat = f" {wording.EXTRACTION}" if erratum.maybe_extraction else ""
    screen.say((wording.sentence(erratum.note) + caveat, PLAIN), indent=indent)
