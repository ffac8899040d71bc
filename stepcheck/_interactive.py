"""`Derivation.check`, and the report that it gives to a script or a notebook."""

from collections.abc import Iterator, Mapping, Sequence

from stepcheck._model.steps import StepRecord
from stepcheck._report.screen import Screen
from stepcheck._report.terminal import show_report
from stepcheck._results import Result
from stepcheck._results.graph import ExitCode, exit_code
from stepcheck._results.report import Report
from stepcheck._run.check import settings_of
from stepcheck._run.running_program import check_steps


def check_derivation(
    wanted: Sequence[StepRecord],
    known: Sequence[StepRecord],
    strict: bool,
    timeout: float,
    digits: int,
    seed: int,
) -> "DerivationReport":
    settings = settings_of(timeout, digits, seed)
    return DerivationReport(
        check_steps(wanted, known, settings, strict) if wanted else Report(()),
        known[0].section.derivation if known else "",
    )


class DerivationReport(Mapping[str, Result]):
    """The result of each step, by its name. It is true only if the command would exit with 0."""

    def __init__(self, report: Report, derivation: str) -> None:
        self._report, self._prefix = report, f"{derivation}."

    def __bool__(self) -> bool:
        return exit_code(self._report.steps, self._report.strict) is ExitCode.HOLDS

    def __getitem__(self, name: object) -> Result:
        """A step may also be given as itself, or by its id."""
        name = getattr(name, "id", name)
        found = self._report.by_id.get(f"{self._prefix}{name}") or self._report.by_id.get(str(name))
        if found is None:
            raise KeyError(f"There is no step {name!r}. The steps are {', '.join(self)}.")
        return found.result

    def __iter__(self) -> Iterator[str]:
        return (step.outline.id.removeprefix(self._prefix) for step in self._report.steps)

    def __len__(self) -> int:
        return len(self._report.steps)

    def __repr__(self) -> str:
        screen = Screen()
        show_report(screen, self._report)
        return str(screen).strip()

    def _repr_html_(self) -> str:
        from stepcheck._lesson.notebook import report_html

        return report_html(self._report)
