"""Explain a false statement."""

from stepcheck._evaluate.observation import Observation
from stepcheck._judge.context import Context
from stepcheck._results import Diagnosis
from stepcheck._state.chain import Claim
from stepcheck._state.quantity import Definition


def diagnose(claim: Claim, seen: Observation, context: Context) -> Diagnosis | None:
    return None


def diagnose_definition(
    definition: Definition, seen: Observation, context: Context
) -> Diagnosis | None:
    return None
