"""Judge floating-point code in this process."""

from stepcheck import Derivation
from stepcheck._diagnose.repairs.diagnosis import DIAGNOSER
from stepcheck._judge.step import judge_step
from stepcheck._results import Settings


def held(formula, function, *given, diagnose=False, timeout=30, **options):
    step = Derivation("code").implements("it", formula, function, given, **options)._record
    diagnoser = DIAGNOSER if diagnose else None
    return judge_step(step, {step.id: step}, Settings(timeout=timeout), diagnoser=diagnoser).verdict


def fault(*arguments, **options):
    """How it fails, or else its status."""
    result = held(*arguments, **options)
    return result.code.fault if result.status == "fail" else result.status
