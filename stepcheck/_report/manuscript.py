"""What follows the failures of a manuscript: its suspects, and what was not checked."""

from collections import Counter

from stepcheck._report import wording
from stepcheck._report.findings import show_failure
from stepcheck._report.screen import BOLD, DIM, PLAIN, Screen
from stepcheck._results import Status, StepResult
from stepcheck._results.report import Report

# More would push the failures, which matter most, out of sight.
SUSPECTS_SHOWN = 10
REASONS_SHOWN = 5


def show_suspects(screen: Screen, report: Report, verbose: bool) -> None:
    suspects = report.mere_suspects
    if not suspects:
        return
    screen.blank()
    screen.say(("Suspects", BOLD), (" · likeliest first; each may have a reason", DIM), hang=2)
    shown = suspects if verbose else suspects[:SUSPECTS_SHOWN]
    for step in shown:
        screen.blank()
        show_failure(screen, step, report)
    if rest := len(suspects) - len(shown):
        screen.blank()
        screen.say((f"-v and --lines show {wording.count(rest, 'more suspect')}.", PLAIN))


def show_unchecked(screen: Screen, report: Report, verbose: bool) -> None:
    """The commonest reasons for which links were skipped."""
    skipped = [link for link in report.links if link.status is Status.SKIPPED]
    if not skipped:
        return
    kinds = Counter(_kind(link) for link in skipped if not link.suspicion).most_common()
    # A line that stood for a single reason might as well give it.
    if not verbose and len(rest := kinds[REASONS_SHOWN:]) > 1:
        kinds[REASONS_SHOWN:] = [(f"for {len(rest):,} other reasons", sum(n for _, n in rest))]
    if suspects := sum(link.suspicion > 0 for link in skipped):
        kinds.append(("among the suspects", suspects))
    screen.blank()
    screen.say(("Not checked", BOLD), (f" · {wording.count(len(skipped), 'skipped link')}", DIM))
    column = len(f"{max(number for _, number in kinds):,}")
    for kind, number in kinds:
        figure = f"{number:,}"
        indent = 2 + column - len(figure)
        screen.say((f"{figure}  {kind}", PLAIN), indent=indent, hang=len(figure) + 4)


def more_on_request(report: Report) -> str:
    skipped = any(link.status is Status.SKIPPED for link in report.links)
    return f"-v shows each link as it was read{', and why it was skipped' if skipped else ''}."


def _kind(link: StepResult) -> str:
    """A reason without its particulars, which follow a colon."""
    return link.outcome.verdict.reason.partition(": ")[0] or "no reason is given"
