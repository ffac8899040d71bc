"""The jobs of `stepcheck mutate`, as a worker runs them."""

from collections.abc import Sequence

from stepcheck._judge import mutation
from stepcheck._mutation import Trial
from stepcheck._results import Settings
from stepcheck._run.worker import provisional


def count(steps: mutation.Steps, name: str) -> int:
    return mutation.count(steps, name)


def trial(
    steps: mutation.Steps, name: str, index: int, later: Sequence[str], settings: Settings
) -> Trial:
    return mutation.trial(steps, name, index, later, settings, provisional)
