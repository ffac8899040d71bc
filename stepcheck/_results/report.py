"""Everything that a run found, and its tally."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from stepcheck._results import BROKEN, Evidence, Status, StepResult

_GRAVEST_FIRST = (Status.FAIL, Status.ERROR, Status.UNDECIDED)


class Detail(Enum):
    """How much of a report the terminal shows."""

    QUIET = auto()
    ROWS = auto()
    VERBOSE = auto()


@dataclass(frozen=True)
class Report:
    """The results of a run, in the order of the texts."""

    steps: tuple[StepResult, ...]
    head: str = ""  # what was checked
    seconds: float = 0.0
    strict: bool = False
    # Not selected, but checked because `steps` rest on them. Shown only where they matter.
    support: tuple[StepResult, ...] = ()
    lenient: bool = False

    @cached_property
    def by_id(self) -> dict[str, StepResult]:
        return {step.outline.id: step for step in (*self.support, *self.steps)}

    @cached_property
    def statuses(self) -> Counter[Status]:
        return Counter(step.status for step in self.steps)

    @cached_property
    def evidence(self) -> Counter[Evidence | None]:
        return Counter(step.evidence for step in self.steps if step.status is Status.PASS)

    @cached_property
    def roots(self) -> tuple[StepResult, ...]:
        """The steps that are broken by a fault of their own. Links come last, gravest first."""
        own = BROKEN - {Status.BLOCKED}
        causes = {step.caused_by for step in self.steps}
        outside = [step for step in self.support if step.outline.id in causes]
        roots = [step for step in (*outside, *self.steps) if step.status in own]
        links = [step for step in roots if step.outline.is_link]
        links.sort(key=lambda link: (_GRAVEST_FIRST.index(link.status), -link.suspicion))
        return (*(step for step in roots if not step.outline.is_link), *links)

    @cached_property
    def links(self) -> tuple[StepResult, ...]:
        """The steps that were read from manuscripts."""
        return tuple(step for step in self.steps if step.outline.is_link)

    @cached_property
    def suspects(self) -> tuple[StepResult, ...]:
        """The links that look wrong and do not fail, likeliest first."""
        found = [step for step in self.steps if step.suspicion]
        return tuple(sorted(found, key=lambda step: -step.suspicion))

    @cached_property
    def mere_suspects(self) -> tuple[StepResult, ...]:
        """Without the undecided ones, which are told among the roots."""
        return tuple(step for step in self.suspects if step.status not in BROKEN)

    @cached_property
    def blocked(self) -> dict[str | None, list[StepResult]]:
        """The blocked steps, by the id of their root."""
        groups: dict[str | None, list[StepResult]] = {}
        for step in self.steps:
            if step.status is Status.BLOCKED:
                groups.setdefault(step.caused_by, []).append(step)
        return groups

    @cached_property
    def assumptions(self) -> dict[str, int]:
        """A number for each assumption that some step inherits, in the order of the texts."""
        inherited = dict.fromkeys(name for step in self.steps for name in step.assumes)
        ordered = dict.fromkeys([*(name for name in self.by_id if name in inherited), *inherited])
        return {name: number for number, name in enumerate(ordered, start=1)}

    @property
    def is_of_manuscripts(self) -> bool:
        return bool(self.links) and len(self.links) == len(self.steps)

    @property
    def checked(self) -> int:
        """How many steps were found true or false, or to agree with their counterparts."""
        return sum(bool(step.outcome.verdict) for step in self.steps) + self.statuses[Status.FAIL]

    @property
    def below_strict(self) -> int:
        """How many steps --strict does not accept although nothing is wrong with them."""
        unproved = self.statuses[Status.PASS] - self.evidence[Evidence.PROVED]
        return unproved + self.statuses[Status.SKIPPED]

    def label(self, identifier: str, seen_from: StepResult) -> str:
        """A step's short name, as seen from another step: its id if that is in another text."""
        step = self.by_id.get(identifier)
        home = seen_from.outline.section.derivation
        if step is None:
            return identifier.removeprefix(f"{home}.")
        return step.outline.label if step.outline.section.derivation == home else identifier
