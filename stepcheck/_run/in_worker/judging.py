"""Hand a step or a statement to the judge of its kind."""

import sys
import time
from collections.abc import Callable, Mapping

from sympy.core.random import seed as seed_sympy

from stepcheck._diagnose.repairs.diagnosis import DIAGNOSER
from stepcheck._judge.claim import judge_alone
from stepcheck._judge.step import judge_step
from stepcheck._manuscript.step import ManuscriptStep
from stepcheck._model.quantity import Definitions
from stepcheck._model.steps import StepRecord
from stepcheck._results import Result, Settings
from stepcheck._run.cache.store import Judged
from stepcheck._run.in_worker import loaded
from stepcheck._run.workers.job import Provisional
from stepcheck._time_limit import silence_interrupted_destructors

Steps = Mapping[str, StepRecord]

silence_interrupted_destructors()


def judge(name: str, settings: Settings, provisional: Provisional) -> Judged:
    steps, start = loaded.steps(), time.monotonic()
    seed_sympy(settings.seed)  # it draws random points, and asks about assumptions in random order
    if isinstance(step := steps[name], ManuscriptStep):
        from stepcheck._manuscript.judge.verdict import judge_link

        outcome = judge_link(step, settings, provisional)
    else:
        outcome = judge_step(step, steps, settings, provisional, diagnoser=DIAGNOSER)
    held, seconds = loaded.current(), time.monotonic() - start
    return Judged(outcome, held.digest(name), held.sources(name), held.news(), seconds)


def verdict_under(settings: Settings) -> Callable[[StepRecord, Steps, Definitions], Result]:
    """The judge for steps with a planted typo. They need no diagnosis."""
    from stepcheck._manuscript.judge.verdict import judge_link

    def verdict(step: StepRecord, steps: Steps, changed: Definitions) -> Result:
        if isinstance(step, ManuscriptStep):
            return judge_link(step, settings).verdict
        return judge_step(step, steps, settings, changed=changed).verdict

    return verdict


def judge_packed(
    packed: bytes, settings: Settings, search_path: list[str], provisional: Provisional
) -> Result:
    """The other end of `stepcheck.check`."""
    from stepcheck._run.workers.transport import unpack

    sys.path += [entry for entry in search_path if entry not in sys.path]
    seed_sympy(settings.seed)
    return judge_alone(unpack(packed), settings, provisional, DIAGNOSER.claim)
