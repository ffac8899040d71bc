"""A row for each step: its status, its statement with the hypotheses, and its evidence."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.cells import cell_len

from stepcheck._report import wording
from stepcheck._report.findings import given, show_checks, show_context
from stepcheck._report.screen import BOLD, DIM, MAGENTA, PLAIN, STYLES, YELLOW, Screen, Span
from stepcheck._results import BROKEN, Evidence, Status, StepResult
from stepcheck._results.report import Report

ASSUMING = "*"
# Room for an equation number and a gap. A longer label pushes its statement along.
LABEL_COLUMN = 6


class Rows:
    def __init__(
        self, screen: Screen, report: Report, steps: Sequence[StepResult], verbose: bool
    ) -> None:
        self._screen, self._report, self._steps, self._verbose = screen, report, steps, verbose
        self._column = max((len(step.status) for step in steps), default=0) + 1
        self._margin = self._column + 2  # of a row's later lines
        self._hints: set[str] = set()

    def show(self) -> None:
        screen = self._screen
        for section, steps in groupby(self._steps, key=lambda step: step.outline.section):
            title, where = wording.heading(section)
            screen.blank()
            screen.say((title, BOLD), (f" · {where}" if where else "", DIM), hang=2)
            for root, group in groupby(steps, key=lambda step: step.caused_by):
                run = list(group)
                if root is not None and (run[1:] or self._is_long(run[0])):
                    self._show_blocked(run)
                else:
                    for step in run:
                        self._show_row(step)
                        self._show_remarks(step)

    def _is_long(self, step: StepResult) -> bool:
        return cell_len(self._screen.text(step.outcome.verdict.statement)) > self._screen.width // 2

    def _show_blocked(self, steps: list[StepResult]) -> None:
        root = self._report.label(steps[0].caused_by or "", steps[0])
        self._screen.say(
            (Status.BLOCKED.upper().ljust(self._column), YELLOW),
            (", ".join(step.outline.label for step in steps), PLAIN),
            (f"  {'rest' if steps[1:] else 'rests'} on {root}", DIM),
            hang=self._margin,
        )

    def _show_row(self, step: StepResult) -> None:
        screen, verdict = self._screen, step.outcome.verdict
        label = screen.text(step.outline.label)
        style = DIM if step.status in (Status.BLOCKED, Status.SKIPPED) else PLAIN
        sources = ", ".join(self._report.label(name, step) for name in step.outline.follows_from)
        # Without its hypotheses and its scope, the row would claim more than was checked.
        spans: list[Span] = [
            (wording.word(step).upper().ljust(self._column), STYLES[step.status]),
            (label + " " * max(LABEL_COLUMN - cell_len(label), 2), BOLD),
            (verdict.statement, style),
            *given(verdict),
            (f"  [from {sources}]" if sources else "", DIM),
            *((f"  [{limit}]", DIM) for limit in wording.scope(step)),
            ("  [suspect]" if step.suspicion else "", MAGENTA),
        ]
        remarks = [screen.text(remark) for remark in self._evidence(step)]
        screen.say(
            *spans, hang=self._margin, beside=[(remark, DIM) for remark in remarks if remark]
        )

    def _evidence(self, step: StepResult) -> list[str]:
        """Ways to say what stands behind the status, the longest first."""
        forms = [wording.standing(step, self._report, brief) for brief in (False, True)]
        if step.status in BROKEN:
            return forms
        erratum = "erratum" if step.outcome.erratum else ""
        if self._verbose:
            return [_joined(form, erratum, self._assumed(step)) for form in forms]
        if step.evidence is Evidence.PROVED:
            forms.append(step.evidence)
        elif step.status is Status.PASS and not (step.limited_by or step.outcome.verdict.code):
            points = wording.count(step.outcome.verdict.points, "point")
            forms += [f"{step.evidence}, {points}", str(step.evidence)]
        elif step.status is Status.DEFINED and step.outcome.verdict.points:
            forms.append("counterpart agrees")
        mark = f" {ASSUMING}" if step.assumes and step.status is Status.PASS else ""
        return [(_joined(form, erratum) + mark).strip() for form in forms]

    def _assumed(self, step: StepResult) -> str:
        """One assumption by its name; several by their numbers in the list at the end."""
        numbers = self._report.assumptions
        names = sorted(set(step.assumes) - {step.outline.id}, key=numbers.__getitem__)
        if len(names) < 2:
            return f"assuming {self._report.label(names[0], step)}" if names else ""
        return f"assuming [{_ranges(numbers[name] for name in names)}]"

    def _show_remarks(self, step: StepResult) -> None:
        show_context(self._screen, step, self._margin, DIM)
        if step.status in BROKEN:
            return
        screen, verdict = self._screen, step.outcome.verdict
        # The checker's own notes qualify the verdict, so they are always shown.
        for note in wording.notes(step) if self._verbose else verdict.notes:
            screen.say((f"note: {note}", DIM), indent=self._margin, hang=2)
        if self._verbose:
            show_checks(screen, step, self._margin, wording.SUPPORTING)
        if step.status is Status.SKIPPED and verdict.hint and verdict.hint not in self._hints:
            self._hints.add(verdict.hint)
            screen.say((f"hint: {verdict.hint}", DIM), indent=self._margin, hang=2)


def _joined(*remarks: str) -> str:
    return " · ".join(filter(None, remarks))


def _ranges(numbers: Iterable[int]) -> str:
    """1, 2, 3, 5 as "1–3, 5"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
